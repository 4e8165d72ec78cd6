//! The trail of hashes, and folders from other semantics.

use super::Home;
use serde_json::{Value, json};
use std::fs;

fn trail(home: &Home, folder: &str) -> Vec<u64> {
    let hashes = home.json(&format!("{folder}/hashes.json"));
    hashes.as_object().unwrap().keys().map(|tick| tick.parse().unwrap()).collect()
}

/// Makes a folder look as if a Sillage of these semantics had written it.
fn relabel(home: &Home, folder: &str, semantics: u64) {
    let name = format!("{folder}/manifest.json");
    let mut manifest = home.json(&name);
    manifest["semantics"] = semantics.into();
    home.write(&name, manifest.to_string());
    for entry in fs::read_dir(home.path(folder).join("checkpoints")).unwrap() {
        let path = entry.unwrap().path();
        let mut bytes = fs::read(&path).unwrap();
        bytes[32..40].copy_from_slice(&semantics.to_le_bytes());
        let checksum = xxhash_rust::xxh3::xxh3_64(&bytes[16..]);
        bytes[8..16].copy_from_slice(&checksum.to_le_bytes());
        fs::write(path, bytes).unwrap();
    }
}

fn seams(home: &Home, folder: &str) -> Value {
    home.json(&format!("{folder}/manifest.json"))["seams"].clone()
}

#[test]
fn the_trail_has_tick_0_powers_of_two_frames_and_the_end() {
    let home = Home::new();
    home.run("--out bare --ticks 21 --set record=false");
    assert_eq!(trail(&home, "bare"), [0, 1, 2, 4, 8, 16, 21]);
    home.run("--out framed --ticks 21 --set record.every=6");
    assert_eq!(trail(&home, "framed"), [0, 1, 2, 4, 6, 8, 12, 16, 18, 21]);
    for tick in [0, 6, 16, 21] {
        let report = home.run(&format!("--ticks {tick}"));
        assert_eq!(home.json("framed/hashes.json")[tick.to_string()], report["state_hash"]);
    }
    // Next to a frame of two actors, a hash of everyone is dear.
    home.run("--out few --ticks 21 --set record={every=6,trajectories={kinds='stone'}}");
    assert_eq!(trail(&home, "few"), trail(&home, "bare"));
}

#[test]
fn the_trail_of_a_long_run_stays_short() {
    let home = Home::new();
    home.write("b.toml", "record.every = 1\nactors.rock.count = 1");
    home.ok("run b.toml --ticks 20000 --no-picture --threads 1 --out a");
    let ticks = trail(&home, "a");
    assert!(ticks.len() < 5000 && ticks.contains(&16384), "{}", ticks.len());
}

#[test]
fn the_trail_survives_a_resume_and_a_fork_shares_its_past() {
    let home = Home::new();
    home.run("--out whole --ticks 30 --set record.every=5");
    home.run("--out parts --ticks 13 --set record.every=5");
    home.ok("fork parts --ticks 20 --seed 9 --no-picture --out fork");
    home.write("parts/hashes.json", "{");
    home.ok("resume parts --ticks 30");
    assert_eq!(home.read("parts/hashes.json"), home.read("whole/hashes.json"));

    assert_eq!(trail(&home, "fork"), [0, 1, 2, 4, 5, 8, 10, 13, 15, 16, 20]);
    let whole = home.json("whole/hashes.json");
    let fork = home.json("fork/hashes.json");
    assert!(fork["10"] == whole["10"] && fork["15"] != whole["15"]);
}

#[test]
fn resume_and_fork_go_on_from_other_semantics_and_mark_the_seam() {
    let home = Home::new();
    home.run("--out a --ticks 12");
    let ours = home.json("a/manifest.json")["semantics"].clone();
    assert!(ours.as_u64() >= Some(2) && seams(&home, "a").is_null());
    relabel(&home, "a", 77);
    let seam = json!([{ "tick": 12, "from": 77, "to": ours }]);
    // The first resume runs no tick, so the second starts from the old checkpoint again.
    let lines = [
        ("b", "fork a --ticks 12 --no-picture --out b"),
        ("a", "resume a"),
        ("a", "resume a --ticks 15"),
    ];
    for (folder, line) in lines {
        let (status, _, said) = home.ask(line);
        assert!(status == 0 && said.contains("up to tick 12 this run had semantics 77"), "{said}");
        assert_eq!(seams(&home, folder), seam, "{line}");
    }
    for (folder, line) in [("b", "resume b --ticks 14"), ("c", "fork a --no-picture --out c")] {
        let (status, _, said) = home.ask(line);
        assert!(status == 0 && !said.contains("semantics"), "{said}");
        assert_eq!(seams(&home, folder), seam, "{line}");
        assert_eq!(home.json(&format!("{folder}/manifest.json"))["semantics"], 77);
    }
}

#[test]
fn other_semantics_with_no_checkpoint_are_not_started_again_over_the_old_tables() {
    let home = Home::new();
    home.run("--out a --ticks 12");
    relabel(&home, "a", 77);
    fs::remove_dir_all(home.path("a/checkpoints")).unwrap();
    let before = home.results("a");
    home.refused("resume a", "would give another run");
    assert!(home.results("a") == before);
}

#[test]
fn a_released_table_keeps_its_columns_when_it_is_resumed() {
    let home = Home::new();
    let mut files = std::collections::BTreeMap::new();
    super::gather("tests/data/format-1/stopped".as_ref(), "".as_ref(), &mut files);
    files.iter().for_each(|(name, bytes)| home.write(&format!("a/{}", name.display()), bytes));
    let before = home.table("a", "trajectories");
    let (status, report, said) = home.ask("resume a --ticks 14");
    assert!(status == 0 && said.contains("had semantics 1"), "{said}");
    assert_eq!(home.table("a", "trajectories")[..before.len()], before);
    let manifest = home.json("a/manifest.json");
    assert_eq!((&manifest["format"], &manifest["semantics"]), (&2.into(), &1.into()));
    assert_eq!(
        (&manifest["seams"][0]["tick"], &manifest["seams"][0]["from"]),
        (&10.into(), &1.into())
    );
    assert_eq!(home.json("a/hashes.json")["14"], report["state_hash"]);
}
