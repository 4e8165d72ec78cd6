//! A run folder of format 1 opens and goes on. Every release must pass this with the files as they are.
//!
//! `stopped` is `sillage run scene.toml --ticks 10 --no-picture`, and `final.csv` is that of the
//! same run to tick 20. A saved memory of format 1 is tested in tests/walker/files.rs.

use super::Home;
use std::{fs, path::Path};

const FIXTURES: &str = "tests/data/format-1";

fn copy(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        let (from, to) = (entry.path(), to.join(entry.file_name()));
        if from.is_dir() {
            copy(&from, &to)
        } else {
            fs::write(to, fs::read(from).unwrap()).unwrap()
        }
    }
}

fn home() -> Home {
    let home = Home::new();
    copy(Path::new(FIXTURES), &home.path(""));
    home
}

#[test]
fn it_resumes_from_its_checkpoint_to_the_recorded_end() {
    let home = home();
    let checkpoint = fs::read(home.path("stopped/checkpoints/0000000010.checkpoint")).unwrap();
    assert_eq!(checkpoint[16..24], 1u64.to_le_bytes());
    assert_eq!(home.ok("resume stopped --ticks 15 --threads 1")["resumed_from"], 10);
    assert_eq!(home.ok("resume stopped --ticks 20 --threads 2")["resumed_from"], 15);
    assert_eq!(home.read("stopped/final.csv"), home.read("final.csv"));
    home.ok("export stopped --table metrics -o metrics.csv");
    assert_eq!(home.read("metrics.csv").lines().count(), 1 + 21);
}

#[test]
fn it_forks_and_replays() {
    let home = home();
    home.ok("fork stopped --ticks 20 --threads 1 --no-picture --out fork");
    assert_eq!(home.read("fork/final.csv"), home.read("final.csv"));
    home.ok("render stopped -o end.png --width 64 --height 64 --threads 1");
}

#[test]
fn a_run_goes_on_with_the_library_and_the_manifest_that_it_began_with() {
    let home = Home::new();
    home.write("a.toml", "world.size = [9, 9]\nactors.ant = { spec = 'a.act', at = [1, 1] }");
    home.write("a.act", "A = move!(mix(0, 1, 0.5) * [1, 0]).tick.A");
    home.ok(&format!("{} --ticks 0", super::RUN));
    // As if another version had begun it, whose `mix` was another and whose manifest had more.
    let name = ".library/std/prelude.act";
    let prelude = home.read(&format!("out/inputs/{name}"));
    let prelude = prelude.replace("fn mix(", "fn mix(a, b, share) = 3\nfn mixed(");
    home.write(&format!("out/inputs/{name}"), &prelude);
    let mut manifest: serde_json::Value =
        serde_json::from_str(&home.read("out/manifest.json")).unwrap();
    manifest["inputs"]["files"][name] =
        format!("{:032x}", xxhash_rust::xxh3::xxh3_128(prelude.as_bytes())).into();
    manifest["run"]["novelty"] = true.into();
    home.write("out/manifest.json", manifest.to_string());
    fs::remove_dir_all(home.path("out/checkpoints")).unwrap();
    home.ok("resume out --ticks 1 --threads 1");
    assert_eq!(home.ok("resume out --ticks 2 --threads 1")["resumed_from"], 1);
    assert!(home.read("out/final.csv").contains("0,ant,7"), "{}", home.read("out/final.csv"));
    assert!(home.read("out/manifest.json").contains("novelty"));
}
