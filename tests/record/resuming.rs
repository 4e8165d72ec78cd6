//! Checkpoints, signals, `resume` and `fork`.

use super::{Home, column, until};
use std::fs;
use std::time::Duration;

pub const BUSY: &str = "--set record={every=3,rows_per_file=900,scents={every=50}}";

pub fn checkpoints(home: &Home, folder: &str) -> Vec<u64> {
    let entries =
        fs::read_dir(home.path(folder).join("checkpoints")).into_iter().flatten().flatten();
    let tick = |entry: fs::DirEntry| entry.path().file_stem()?.to_str()?.parse().ok();
    let mut ticks: Vec<_> = entries.filter_map(tick).collect();
    ticks.sort_unstable();
    ticks
}

#[test]
fn killed_at_50_random_moments_a_run_ends_with_the_hash_and_tables_of_an_unbroken_one() {
    let home = Home::new();
    // It could not end by itself before the last kill, however fast the machine.
    let endless = format!("{BUSY} --ticks 100000000 --set run.checkpoint_every=11");
    let mut child = home.start(&format!("run scenes/a.toml --no-picture --out broken {endless}"));
    until(&mut child, || home.path("broken/hashes.json").exists());
    for kill in 0..50u64 {
        let chance = xxhash_rust::xxh3::xxh3_64(&kill.to_le_bytes());
        // Some kills come while it is still starting up and cutting back, and the rest once it is under way.
        if kill % 3 != 0 {
            let last = checkpoints(&home, "broken").pop();
            until(&mut child, || checkpoints(&home, "broken").pop() > last);
        }
        std::thread::sleep(Duration::from_micros(chance % 15_000));
        assert!(child.try_wait().unwrap().is_none(), "{:?}", super::outcome(child));
        child.kill().and_then(|()| child.wait()).unwrap();
        if kill == 49 {
            break;
        }
        child = home.start(&format!("resume broken --threads {}", 1 + kill % 3));
    }
    let last = checkpoints(&home, "broken").pop().unwrap();
    let resumed = home.ok(&format!("resume broken --threads 4 --ticks {}", last + 20));
    let unbroken = home.run(&format!("--out unbroken --threads 1 {BUSY} --ticks {}", last + 20));
    assert!(last >= 33 * 11 && resumed["resumed_from"] == last);
    for key in ["state_hash", "actor_steps", "voxel_updates", "metrics", "scents"] {
        assert_eq!(resumed[key], unbroken[key]);
    }
    assert!(home.results("broken") == home.results("unbroken"));
}

#[test]
fn the_wall_clock_brings_checkpoints_too_and_two_are_kept() {
    let home = Home::new();
    home.run("--out a --ticks 5 --set run.checkpoint_seconds=1e-12");
    assert_eq!(checkpoints(&home, "a"), [4, 5]);
}

#[test]
fn ticks_is_a_new_total_and_the_tables_and_picture_are_those_of_one_long_run() {
    let home = Home::new();
    let scene = format!(
        "run scenes/a.toml {BUSY} --set actors.stone.trails=2 --set actors.stone.speed=0.1"
    );
    home.ok(&format!("{scene} --out whole"));
    home.ok(&format!("{scene} --out parts --ticks 41"));
    home.refused("resume parts --ticks 40", "at tick 41");
    assert_eq!(home.ok("resume parts --ticks 100")["resumed_from"], 41);
    assert_eq!(home.ok("resume parts")["ticks"], 100);
    assert!(home.results("parts") == home.results("whole"));
}

#[test]
fn a_damaged_checkpoint_falls_back_to_the_one_before_and_says_so() {
    let home = Home::new();
    let hash =
        home.run(&format!("{BUSY} --out a --set run.checkpoint_every=30"))["state_hash"].clone();
    let expected = home.results("a");
    let name = "a/checkpoints/0000000100.checkpoint";
    let sound = home.read(name);
    let flipped = |at: usize| [&sound[..at], &[sound[at] ^ 4], &sound[at + 1..]].concat();
    let cuts = [0, 20, sound.len() - 1].map(|length| sound[..length].to_vec());
    for damaged in [0, 9, 16, 25, sound.len() / 2].map(flipped).into_iter().chain(cuts) {
        home.write(name, damaged);
        let (status, report, complaints) = home.ask("resume a");
        assert!(status == 0 && complaints.contains("0100.checkpoint is damaged"), "{complaints}");
        assert_eq!((&report["resumed_from"], &report["state_hash"]), (&90.into(), &hash));
        assert!(home.results("a") == expected);
    }
    home.write(name, "");
    home.write("a/checkpoints/0000000090.checkpoint", "");
    home.refused("resume a", "no checkpoint is sound");
    assert!(home.results("a") == expected);
}

#[test]
fn a_fork_goes_on_with_another_seed_or_parameter_and_leaves_its_parent_alone() {
    let home = Home::new();
    home.run("--out parent --ticks 50 --set run.checkpoint_every=45 --set record.every=20");
    let before = home.results("parent");
    let fork = |rest: &str| home.ok(&format!("fork {rest} --no-picture"))["state_hash"].clone();
    let same = home.run("")["state_hash"].clone();
    assert_eq!(fork("parent --ticks 100"), same);
    assert_eq!(fork("parent/checkpoints/0000000045.checkpoint --ticks 100 --out early"), same);
    assert_eq!(column(&home.table("early", "metrics"), "tick"), ["45", "60", "80", "100"]);
    assert_ne!(fork("parent --ticks 100 --seed 6"), same);

    let by_event = home.run("--set events=[{at=50,set={params.pace=2.0}}]")["state_hash"].clone();
    fork("parent --ticks 70 --set params.pace=2.0 --out faster");
    home.refused("fork parent --set actors.stone.count=9", "cannot change during a run");
    assert!(home.results("parent") == before);
    fs::remove_dir_all(home.path("parent")).unwrap();
    assert_eq!(home.ok("resume faster --ticks 100")["state_hash"], by_event);
    assert_ne!(by_event, same);
}
