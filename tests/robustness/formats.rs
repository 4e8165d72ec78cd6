//! The run folders of format 1 open and go on. Every release must pass this with the files as they are.
//!
//! tests/data/format-1/README.md says what they hold. A saved memory of format 1 is tested in
//! tests/walker/files.rs.

use super::Home;
use serde_json::Value;
use std::collections::BTreeMap;
use std::{fs, path::Path};

const FIXTURES: &str = "tests/data/format-1";

fn copy(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        let from = entry.path();
        let to = to.join(entry.file_name());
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

/// Each with the tick of its checkpoint, and the ticks that can be shown of it.
const RUNS: [(&str, u64, &[u64]); 8] = [
    ("flock", 12, &[0, 3, 6, 9, 12]),
    ("forked", 12, &[8, 9, 12]),
    ("hunt", 12, &[0, 2, 4, 6, 8, 10, 12]),
    ("yard", 12, &[0, 4, 8, 12]),
    ("sampled", 12, &[0, 5, 10, 12]),
    ("unrecorded", 12, &[12]),
    ("stopped", 10, &[0, 2, 4, 6, 8, 10]),
    ("loose-inputs", 2, &[0, 2]),
];

type Row = BTreeMap<String, String>;

fn rows(home: &Home, file: &str) -> Vec<Row> {
    let mut reader = csv::Reader::from_path(home.path(file)).unwrap();
    reader.deserialize().map(Result::unwrap).collect()
}

/// The id and the position of each actor that 0.1.0 wrote down for a tick, in 32 bits.
fn recorded(home: &Home, run: &str, tick: u64, is_last: bool) -> Vec<(u32, Vec<f32>)> {
    let mut rows = rows(home, &format!("{run}{}", if is_last { "/final.csv" } else { ".csv" }));
    rows.retain(|row| is_last || row["tick"] == tick.to_string());
    let place = |row: &Row| ["x", "y", "z"].map(|axis| row[axis].parse::<f64>().unwrap() as f32);
    rows.iter().map(|row| (row["id"].parse().unwrap(), place(row).into())).collect()
}

/// The numbers of each frame of an attribute in a `.usda`.
fn samples(layer: &str, attribute: &str) -> Vec<Vec<f32>> {
    let (_, rest) = layer.split_once(&format!(" {attribute}.timeSamples = {{\n")).unwrap();
    let numbers = |line: &str| {
        let words = line.split([' ', ',', '[', ']', '(', ')']);
        words.filter_map(|word| word.parse().ok()).collect()
    };
    rest.lines().take_while(|line| line.contains(':')).map(numbers).collect()
}

#[test]
fn each_renders_and_exports_and_the_exported_positions_are_the_recorded_ones() {
    let home = home();
    for (run, last, ticks) in RUNS {
        let film = home.ok(&format!("render {run} -o {run}.gif --width 32 --threads 1"));
        assert_eq!([&film["first"], &film["last"]], [ticks[0], last], "{run}");
        assert_eq!(film["frames"], ticks.len(), "{run}");
        assert!(film["notes"].to_string().contains("has semantics 1"), "{film}");
        home.ok(&format!("render {run} -o {run}.png --width 32 --threads 1"));
        for format in ["usda", "glb", "html", "pvd", "vti"] {
            let said = home.ok(&format!("export {run} -o {run}.{format} --threads 1"));
            assert_eq!(said["last"], last, "{run}.{format}");
        }
        if ticks.len() > 1 {
            home.ok(&format!("export {run} --table trajectories -o {run}.csv"));
        }
        let layer = home.read(&format!("{run}.usda"));
        let frames = samples(&layer, "ids").into_iter().zip(samples(&layer, "positions"));
        assert_eq!(frames.len(), ticks.len(), "{run}");
        for ((ids, positions), tick) in frames.zip(ticks) {
            let exported = ids.iter().zip(positions.chunks(3));
            let exported: Vec<_> = exported.map(|(id, at)| (*id as u32, at.to_vec())).collect();
            assert!(!exported.is_empty());
            assert_eq!(exported, recorded(&home, run, *tick, *tick == last), "{run} at {tick}");
        }
    }
}

#[test]
fn each_resumes_and_forks_alike_and_then_plays_across_its_seam() {
    let home = home();
    for (run, last, ticks) in RUNS {
        let end = last + 4;
        let quietly = format!("--ticks {end} --threads 1 --no-picture");
        let fork = home.ok(&format!("fork {run} {quietly} --out {run}-fork"));
        let midway = home.ok(&format!("resume {run} --ticks {} --threads 2", last + 1));
        let resumed = home.ok(&format!("resume {run} --ticks {end} --threads 1"));
        assert_eq!([&midway["resumed_from"], &fork["resumed_from"]], [last, last], "{run}");
        assert_eq!(resumed["state_hash"], fork["state_hash"], "{run}");
        for (folder, first) in [(run.to_owned(), ticks[0]), (format!("{run}-fork"), last)] {
            let said = home.ok(&format!("export {folder} -o a.usda --threads 1"));
            let first = if ticks.len() > 1 { first } else { end };
            assert_eq!([&said["first"], &said["last"]], [first, end], "{folder}");
            assert!(said["notes"].to_string().contains(&format!("seam at tick {last}")), "{said}");
            let positions = samples(&home.read("a.usda"), "positions").pop().unwrap();
            let truth = recorded(&home, &folder, end, true).into_iter().flat_map(|actor| actor.1);
            assert_eq!(positions, truth.collect::<Vec<_>>(), "{folder}");
        }
    }
}

/// Semantics differ in their last bits and their draws, so one tick on, all else must agree.
#[test]
fn each_goes_on_from_the_state_that_it_stopped_in() {
    let home = home();
    let agree =
        |ours: &str, theirs: &str| match ours.parse::<f64>().ok().zip(theirs.parse::<f64>().ok()) {
            Some((ours, theirs)) => f64::abs(ours - theirs) <= 1e-4 * ours.abs().max(1.0),
            None => ours == theirs,
        };
    for run in ["flock", "forked", "hunt", "yard", "sampled", "unrecorded"] {
        home.ok(&format!("resume {run} --ticks 12 --threads 1"));
        let before = rows(&home, &format!("{run}/final.csv"));
        let summary = home.ok(&format!("resume {run} --ticks 13 --threads 1"));
        let old: Value = serde_json::from_str(&home.read(&format!("{run}.next.json"))).unwrap();
        for key in ["ticks", "seed", "kinds", "actor_steps", "held_up", "expectations_met"] {
            assert_eq!(summary[key], old[key], "{run}: {key}");
        }
        for (name, value) in
            old["metrics"].as_object().unwrap().iter().filter(|it| !it.1.is_array())
        {
            let ours = &summary["metrics"][name];
            assert!(agree(&ours.to_string(), &value.to_string()), "{run}: {name} is {ours}");
        }
        let ours = rows(&home, &format!("{run}/final.csv"));
        let theirs = rows(&home, &format!("{run}.next.csv"));
        assert_eq!(ours.len(), theirs.len());
        for (ours, theirs) in ours.iter().zip(theirs) {
            let wanders =
                |name: &str| ours["kind"] == "vole" && ["x", "y", "vx", "vy"].contains(&name);
            for (name, value) in theirs.iter().filter(|(name, _)| !wanders(name)) {
                // Where a body was hindered, the old velocity was not the way that it made. Those runs have ticks of 1 s.
                let is_the_way_made = name.strip_prefix('v').is_some_and(|axis| {
                    let was =
                        before.iter().find(|it| it["id"] == ours["id"]).and_then(|it| it.get(axis));
                    let at = |text: &String| text.parse::<f64>().unwrap();
                    was.is_some_and(|was| {
                        agree(&ours[name], &(at(&theirs[axis]) - at(was)).to_string())
                    })
                });
                assert!(
                    agree(&ours[name], value) || is_the_way_made,
                    "{run}: {name} is not {value} in {ours:?}"
                );
            }
        }
    }
}

#[test]
fn a_table_and_an_event_go_on_past_the_seam() {
    let home = home();
    let checkpoint = fs::read(home.path("stopped/checkpoints/0000000010.checkpoint")).unwrap();
    assert_eq!(checkpoint[16..24], 1u64.to_le_bytes());
    home.ok("resume stopped --ticks 20 --threads 1");
    let ids = |file| rows(&home, file).into_iter().map(|row| row["id"].clone()).collect::<Vec<_>>();
    assert_eq!(ids("stopped/final.csv"), ids("final.csv"));
    home.ok("export stopped --table metrics -o metrics.csv");
    assert_eq!(home.read("metrics.csv").lines().count(), 1 + 21);
}

#[test]
fn a_recorded_scent_is_exported_as_it_was_recorded() {
    let home = home();
    home.ok("export hunt --table scents -o scents.csv");
    for tick in ["6", "12"] {
        home.ok(&format!("export hunt --scent musk --at {tick} -o musk.npy"));
        let array = npyz::NpyFile::new(fs::File::open(home.path("musk.npy")).unwrap()).unwrap();
        let mut expected = vec![0f32; 64];
        for row in rows(&home, "scents.csv") {
            let [x, y] = ["x", "y"].map(|axis| row[axis].parse::<f64>().unwrap() as usize);
            if row["tick"] == tick && row["scent"] == "musk" {
                expected[x + 8 * y] = row["concentration"].parse().unwrap();
            }
        }
        assert!(expected.iter().any(|amount| *amount > 1.0));
        assert_eq!(array.into_vec::<f32>().unwrap(), expected);
    }
    let (status, said) = home.ask("export hunt --at 8 -o musk.npy");
    assert!(status == 2 && said.contains("the nearest ticks are 6 and 12"), "{said}");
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
