//! The commands `run` and `test`.

use serde_json::Value;
use sillage::{Options, Simulation};
use std::path::Path;
use std::process::Command;
use tempfile::TempDir;

const SCENE: &str = "[world]\nsize = [9, 9]\n[run]\nticks = 12\n[scents.musk]\n[[sources]]\nscent = 'musk'\nat = [1, 1]\nrate = 1\n\
                     [probes.corner]\nscent = 'musk'\nat = [0, 0]\n[actors.ant]\nspec = 'ant.act'\ncount = 3\n[actors.crumb]\n\
                     [metrics]\nants = 'count(ant)'\n[expect]\nalways = 'ants == 3'";
const SPEC: &str = "enum Mood = {calm, cross}\nvar mood = cross\nvar x = uniform(0, 1)\nvar home = position\nAnt = move!(random_direction() / 3).tick.Ant";

struct Project(TempDir);

impl Project {
    fn new() -> Self {
        let project = Self(TempDir::new().unwrap());
        project.write("my ants.toml", SCENE);
        project.write("ant.act", SPEC);
        project
    }

    fn write(&self, name: &str, text: &str) {
        std::fs::write(self.0.path().join(name), text).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.0.path().join(name)).unwrap()
    }

    /// The exit status, and what was printed, with standard error first.
    fn sillage(&self, command: &str, rest: &[&str]) -> (i32, String) {
        let output = Command::new(env!("CARGO_BIN_EXE_sillage"))
            .current_dir(&self.0)
            .args([command, "my ants.toml"])
            .args(rest)
            .output()
            .unwrap();
        (
            output.status.code().unwrap(),
            String::from_utf8([output.stderr, output.stdout].concat()).unwrap(),
        )
    }

    fn json(&self, command: &str, rest: &[&str]) -> (i32, Value) {
        let (status, text) = self.sillage(command, &[rest, &["--json"]].concat());
        (status, serde_json::from_str(text.lines().last().unwrap()).unwrap())
    }
}

#[test]
fn each_run_gets_a_new_folder_with_a_picture_and_reports_the_agreed_keys() {
    let project = Project::new();
    let [(status, first), (_, second)] = [(); 2].map(|()| project.json("run", &[]));
    assert_eq!((status, &first["state_hash"]), (0, &second["state_hash"]));
    assert_ne!(first["folder"], second["folder"]);
    assert!(
        project
            .read(&format!("{}/picture.png", second["folder"].as_str().unwrap()))
            .starts_with(b"\x89PNG")
    );
    let exact = [
        "/ticks",
        "/actors",
        "/actor_steps",
        "/metrics/ants",
        "/scents/musk/emitted",
        "/scents/musk/escaped",
    ];
    assert_eq!(
        exact.map(|key| first.pointer(key).unwrap().as_f64().unwrap().round()),
        [12.0, 4.0, 48.0, 3.0, 12.0, 0.0]
    );
    for key in ["/voxel_updates", "/step_seconds", "/probes/corner", "/scents/musk/present"] {
        assert!(first.pointer(key).unwrap().as_f64().unwrap() > 0.0, "{key}");
    }
}

#[test]
fn the_final_table_reads_back_to_the_same_bits() {
    let project = Project::new();
    assert_eq!(project.sillage("run", &["--out", "out", "--no-picture"]).0, 0);
    let table = String::from_utf8(project.read("out/final.csv")).unwrap();
    let mut simulation =
        Simulation::load(project.0.path().join("my ants.toml"), &Options::new()).unwrap();
    simulation.run().unwrap();
    for (row, actor) in table
        .lines()
        .skip(1)
        .map(|line| line.split(',').collect::<Vec<_>>())
        .zip(simulation.actors())
    {
        assert_eq!([2, 3, 4].map(|column| row[column].parse::<f64>().unwrap()), actor.position());
        assert_eq!([5, 6, 7].map(|column| row[column].parse::<f32>().unwrap()), actor.velocity());
    }
    insta::assert_snapshot!(table);
}

#[test]
fn bad_input_exits_with_2_and_a_fault_with_1() {
    let project = Project::new();
    let (status, report) = project.json("run", &["--set", "actors.ant.count=many"]);
    assert_eq!(
        (status, &report["errors"][0]["file"], &report["errors"][0]["column"]),
        (2, &"--set".into(), &18.into())
    );
    assert_eq!(project.sillage("run", &["--threads", "0"]).0, 2);
    assert!(!project.0.path().join("runs").exists());
    project.write("ant.act", "Ant = move!([1 / (3 - now), 0]).tick.Ant");
    let (status, text) = project.sillage("run", &[]);
    assert!(status == 1 && text.contains("at tick 3: division by zero"), "{text}");
}

#[test]
fn a_test_names_the_first_failing_seed_and_tick_and_its_replay_shows_the_same() {
    let project = Project::new();
    assert_eq!(
        project.sillage("test", &[]),
        (0, "ok      my ants.toml: 10 seeds\n\n1 passed, 0 failed\n".into())
    );
    let change = "expect.always=all(a.position.x > 0.3 for a in ant)";
    let (status, report) = project.json("test", &["--seeds", "50", "--set", change]);
    let seed = report["scenes"][0]["seed"].as_u64().unwrap();
    let tick = report["scenes"][0]["tick"].as_u64().unwrap();
    assert_eq!(
        (status, &report["scenes"][0]["replay"]),
        (
            1,
            &format!("sillage run 'my ants.toml' --seed {seed} --ticks {tick} --set '{change}'")
                .into()
        )
    );
    assert_eq!(
        project.sillage("test", &["--seeds", &(seed - 1).to_string(), "--set", change]).0,
        0
    );
    let (_, replay) = project.sillage(
        "run",
        &[
            "--seed",
            &seed.to_string(),
            "--ticks",
            &tick.to_string(),
            "--set",
            change,
            "--no-picture",
        ],
    );
    assert!(replay.contains(&format!("this does not hold at tick {tick}")), "{replay}");
}

#[test]
fn a_recorded_snapshot_catches_a_change_of_behaviour() {
    let project = Project::new();
    assert_eq!(project.sillage("test", &["--seeds", "3", "--record"]).0, 0);
    let (status, report) = project.json("test", &["--seeds", "4", "--threads", "3"]);
    assert_eq!((status, &report["scenes"][0]["compared"]), (0, &3.into()));
    project.write("ant.act", &SPEC.replace("/ 3", "/ 4"));
    let (status, text) = project.sillage("test", &[]);
    assert!(
        status == 1
            && text.contains("state_hash was")
            && text.contains("seed 1 differs from the snapshot"),
        "{text}"
    );
}

#[test]
fn a_column_of_remarks_is_left_out_with_a_warning() {
    let project = Project::new();
    project.write("start.csv", "x,Seen by,y\n1,Ada,2\n3,,4\n");
    let (status, text) = project.sillage("run", &["--set", "actors.crumb.from=start.csv"]);
    assert!(status == 0 && text.contains("2 crumb"), "{text}");
    assert!(text.contains("`Seen by` is unknown and holds no values"), "{text}");
}

#[test]
fn a_snapshot_of_other_seeds_does_not_pass() {
    let project = Project::new();
    assert_eq!(project.sillage("test", &["--seeds", "2", "--seed", "40", "--record"]).0, 0);
    let (status, text) = project.sillage("test", &["--seeds", "2"]);
    assert!(status == 1 && text.contains("none of the seeds"), "{text}");
    assert!(text.contains("--seed 40"), "{text}");
}

#[test]
fn a_world_with_voxels_is_rounded_to_whole_ones_and_the_run_says_so() {
    let project = Project::new();
    project.write(
        "my ants.toml",
        "world = { size = [2.04, 0.29, 0.3], voxel = 0.1 }\nrun.ticks = 0\nscents.fume.initial = 50",
    );
    let out = ["--no-picture", "--out", "out"];
    let (status, text) = project.sillage("run", &out);
    assert!(status == 0 && text.contains("rounded to whole voxels: [2.0, 0.3, 0.3]"), "{text}");
    assert!(text.contains("9 present"), "{text}");
    let manifest: Value = serde_json::from_slice(&project.read("out/manifest.json")).unwrap();
    assert_eq!(manifest["overrides"][0], "world.size=[2.0, 0.3, 0.3]");
    for whole in ["world.size=[2.1, 0.7]", "scents={}"] {
        let (status, text) = project.sillage("run", &["--no-picture", "--set", whole]);
        assert!(status == 0 && !text.contains("rounded"), "{text}");
    }
}

#[test]
fn no_scent_passes_a_wall_that_spans_a_world_of_part_voxels() {
    for width in [4.2, 4.5, 4.8] {
        let scene = format!(
            "world.size = [9, {width}]\nscents.fume.diffusivity = 0.2\n\
             solids = [{{ shape = 'box', size = [1, {width}], at = [4.5, '{width} / 2'] }}]\n\
             sources = [{{ scent = 'fume', at = [1, 1], rate = 1 }}]\n\
             probes.beyond = {{ scent = 'fume', at = [5.5, 3.5] }}\nmetrics.leak = 'beyond'"
        );
        let simulation = crate::support::after(40, &scene, "");
        assert_eq!(crate::support::metric(&simulation, "leak"), 0.0, "{width}");
    }
}

#[test]
fn the_examples_beside_the_project_work_as_written() {
    let Ok(examples) = Path::new("../shared/examples").canonicalize() else {
        return eprintln!("skipped: there is no ../shared");
    };
    let digifly = format!("actors.digifly.spec='{}'", examples.join("digifly.act").display());
    let scenes = ["flocking.toml", "leaky-box.toml", "wolf-sheep/wolf-sheep.toml"]
        .map(|name| (examples.join(name), Options::new()));
    for (scene, options) in
        scenes.into_iter().chain([("scenes/digiflies.toml".into(), Options::new().set(digifly))])
    {
        let mut simulation = Simulation::load(scene, &options).unwrap();
        simulation.run_checked().unwrap();
        assert!(simulation.actors().any(|actor| actor.velocity() != [0.0; 3]));
    }
}

#[test]
fn a_profile_names_the_phases_and_the_lines_and_changes_nothing() {
    let project = Project::new();
    let [(_, plain), (status, profiled)] =
        [&[][..], &["--profile"]].map(|it| project.json("run", it));
    assert_eq!((status, &profiled["state_hash"]), (0, &plain["state_hash"]));
    let phases = &profiled["profile"]["phases"];
    let line = &profiled["profile"]["lines"][0];
    assert_eq!((&phases[0]["name"], &line["line"]), (&"actors".into(), &5.into()));
    assert!(plain.get("profile").is_none());
    assert!(project.sillage("run", &["--profile"]).1.contains("ant.act:5  Ant = move!("));
}
