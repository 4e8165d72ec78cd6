//! A run folder stands alone, and is safe to point at.

use super::{Home, SCENE, until};
use serde_json::{Value, json};
use std::fs;

#[test]
fn a_folder_resumes_and_reruns_after_it_is_moved_and_its_inputs_are_gone() {
    let home = Home::new();
    let absolute = home.path("shared/still.act");
    home.write("shared/still.act", "var age = 0\nOld = set(age: age + 1).tick.Old");
    home.write(
        "meshes/wedge.obj",
        "v 2 2 -1\nv 6 2 -1\nv 2 6 1\nv 2 2 1\nf 1 2 3\nf 1 2 4\nf 1 3 4\nf 2 3 4\n",
    );
    home.write(
        "scenes/a.toml",
        format!("{SCENE}\n[[solids]]\nmesh = '../meshes/wedge.obj'\nup = 'z'\n"),
    );
    let change = format!("--set actors.stone.spec={}", absolute.display());
    let whole = home.run(&format!("{change} --out whole"));
    let plain = home.run("--ticks 40 --out plain");
    home.run(&format!("{change} --ticks 40 --out half"));
    for folder in ["scenes", "specs", "shared", "meshes"] {
        fs::remove_dir_all(home.path(folder)).unwrap();
    }
    fs::rename(home.path("half"), home.path("moved")).unwrap();
    assert_eq!(home.ok("resume moved --ticks 100")["state_hash"], whole["state_hash"]);
    let again = home.ok("run plain/inputs/scenes/a.toml --ticks 40 --no-picture");
    assert_eq!(again["state_hash"], plain["state_hash"]);
}

#[test]
fn the_manifest_has_the_version_the_seed_the_overrides_and_the_hashes() {
    let home = Home::new();
    home.run("--seed 18446744073709551615 --set params.pace=2.0 --out a");
    let manifest: Value = serde_json::from_slice(&home.read("a/manifest.json")).unwrap();
    assert_eq!(manifest["sillage"], env!("CARGO_PKG_VERSION"));
    assert_eq!(manifest["seed"], u64::MAX);
    assert_eq!(manifest["overrides"], json!(["params.pace=2.0", format!("run.seed={}", u64::MAX)]));
    for name in ["scenes/a.toml", "specs/critter.act", "shared/pace.act"] {
        let hash = xxhash_rust::xxh3::xxh3_128(&home.read(name));
        assert_eq!(manifest["inputs"]["files"][name], format!("{hash:032x}"));
    }
    home.write("a/inputs/shared/pace.act", "param pace = 3.0");
    home.refused("resume a", "pace.act has changed");
}

#[test]
fn force_is_needed_and_removes_only_what_a_run_wrote() {
    let home = Home::new();
    home.run("--out a --set record.scents=true --set record.rows_per_file=500");
    let theirs =
        ["a/notes.txt", "a/trajectories/mine.parquet", "a/inputs/specs/mine.act", "a/picture.png"];
    theirs.iter().for_each(|name| home.write(name, "mine"));
    let before = home.results("a");
    home.refused("run scenes/a.toml --out a", "--force");
    home.refused("run scenes/a.toml --out a --force", "picture.png is in the way");
    home.refused("run scenes/a.toml --out a --force --set record.metrics.names=totl", "total");
    assert!(home.results("a") == before);

    home.run("--out a --force --ticks 3");
    assert!(theirs.iter().all(|name| home.read(name) == b"mine"));
    assert!(
        !home.path("a/scents").exists()
            && !home.path("a/checkpoints/0000000100.checkpoint").exists()
    );
    assert_eq!(home.table("a", "trajectories").last().unwrap()["tick"], "3");
}

#[test]
fn a_folder_of_someone_elses_files_is_never_written_over() {
    let home = Home::new();
    home.write("a/final.csv", "mine");
    home.write("b/manifest.json", "{}");
    home.refused("run scenes/a.toml --out a", "is not empty");
    home.refused("run scenes/a.toml --out a --force", "final.csv is in the way");
    home.refused("run scenes/a.toml --out b --force", "manifest.json");
    assert_eq!(
        (home.read("a/final.csv"), home.read("b/manifest.json")),
        (b"mine".into(), b"{}".into())
    );

    home.run("--out c");
    let manifest = String::from_utf8(home.read("c/manifest.json")).unwrap();
    home.write("c/manifest.json", manifest.replace("shared/pace.act", "../../shared/pace.act"));
    home.refused("run scenes/a.toml --no-picture --out c --force", "lists `../../shared/pace.act`");
    assert!(home.path("shared/pace.act").exists());
}

#[test]
fn two_processes_cannot_write_one_folder() {
    let home = Home::new();
    let mut first = home.start("run scenes/a.toml --out a --ticks 100000000 --threads 1");
    until(&mut first, || home.path("a/inputs/specs/critter.act").exists());
    let others =
        ["run scenes/a.toml --out a --force", "resume a", "sweep scenes/a.toml --out a --force"];
    let outcomes = others.map(|line| home.ask(line));
    first.kill().and_then(|()| first.wait()).unwrap();
    for (status, _, complaints) in outcomes {
        assert!(status == 2 && complaints.contains("another process is writing"), "{complaints}");
    }
    home.run("--out a --force");
}

#[test]
fn a_folder_of_a_newer_format_is_refused() {
    let home = Home::new();
    home.run("--out a");
    home.write("a/manifest.json", r#"{ "format": 3, "all": "different" }"#);
    for line in ["resume a", "fork a", "export a -o a.csv", "run scenes/a.toml --out a --force"] {
        home.refused(line, "from a newer Sillage");
    }
}
