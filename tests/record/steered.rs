//! Runs that a program steers, and sweeps over a table of points.

use super::{Home, column};
use sillage::{Array, Options, Simulation};

const SCENE: &str = "
world.size = [20, 20]
run = { ticks = 12, checkpoint_every = 5 }
actors.bug = { spec = 'bug.act', count = 4 }
";
const SPEC: &str = "input way = [0, 0]\nBug = move!(way + 0.1 * random_direction()).tick.Bug";

/// A home with the run in `run`, and its last hash.
fn recorded() -> (Home, String) {
    let home = Home::new();
    let texts = [("bugs.toml", SCENE), ("bug.act", SPEC)];
    let mut simulation = Simulation::from_texts(&texts, &Options::new()).unwrap();
    simulation.record(home.path("run"), false).unwrap();
    for tick in 0..12 {
        simulation
            .put("bug", "way", &Array::of_numbers([2], [0.1 * f64::from(tick), -0.3]))
            .unwrap();
        if tick == 7 {
            simulation.add("{ kind = 'bug' }").unwrap();
        }
        simulation.step().unwrap();
    }
    simulation.finish_recording().unwrap();
    (home, simulation.state_hash())
}

#[test]
fn a_steered_run_is_made_again_from_its_log_alone() {
    let (home, hash) = recorded();
    let results = home.results("run");
    home.ok("export run -o all.html --every 1");
    std::fs::remove_dir_all(home.path("run/checkpoints")).unwrap();
    let log = home.read("run/edits.log");
    home.write("run/edits.log", [&log[..], &log[..30]].concat());
    assert_eq!(home.ok("resume run")["state_hash"], hash);
    home.write("run/edits.log", log);
    assert!(home.results("run") == results);
}

#[test]
fn a_fork_has_the_edits_up_to_its_checkpoint() {
    let (home, hash) = recorded();
    let forked = home.ok("fork run/checkpoints/0000000010.checkpoint --out fork");
    assert_ne!(forked["state_hash"], hash);
    assert!(home.read("run/edits.log").starts_with(&home.read("fork/edits.log")));
    home.ok("export fork -o all.html --every 1");
    home.run("--ticks 1 --out fork --force");
    assert!(!home.path("fork/edits.log").exists());
}

#[test]
fn a_damaged_log_is_refused_by_name_and_left_as_it_is() {
    let (home, _) = recorded();
    let mut log = home.read("run/edits.log");
    log[200] ^= 1;
    home.write("run/edits.log", &log);
    for line in ["resume run --ticks 20", "fork run", "render run -o a.png"] {
        home.refused(line, "edits.log is missing or damaged");
    }
    assert!(home.read("run/edits.log") == log && home.path("run/final.csv").exists());
}

const SWEEP: &str = "sweep scenes/a.toml --ticks 2 --points p.csv --force --out a";

#[test]
fn a_table_of_points_gives_one_sweep_however_it_was_saved() {
    let home = Home::new();
    let tables = [
        "params.pace,params.critters\n0.5,10\n1.0,3\n",
        ",pace,critters\r\n0,0.5,10\r\n1,1,3\r\n",
        "\u{feff}My points\n\nparams.pace;params.critters;\n0,5;10;\n1;3;\n",
        "# pace critters\n5.0e-01 10\n1.0e+00 3\n",
    ];
    let results = tables.map(|table| {
        home.write("p.csv", table);
        home.ok(SWEEP);
        home.rows("a/results.csv")
    });
    assert!(results.iter().all(|rows| *rows == results[0]), "{results:#?}");
    assert_eq!(column(&results[0], "params.pace"), ["0.5", "1.0"]);
    let alone = home.run("--ticks 2 --set params.pace=1.0 --set params.critters=3");
    assert_eq!(alone["state_hash"], results[0][1]["state_hash"]);

    home.ok(&format!("{SWEEP} --vary world.dt=1,2"));
    assert_eq!(column(&home.rows("a/results.csv"), "params.critters"), ["10", "3", "10", "3"]);
}

#[test]
fn a_wrong_table_of_points_is_refused_at_its_cell() {
    let home = Home::new();
    for (table, words) in [
        ("", "has no points"),
        ("0.5,10\n1,3\n", "`0.5` is not a key"),
        ("pace,critters\n0.5,\n", "p.csv:2:5"),
        ("pace\n0,5\n", "no key above it"),
        ("pace;critters\n1.500;3\n", "may be thousands"),
        ("pace,params.pace\n1,2\n", "varied already"),
        ("run.seed\n1\n", "--replicates"),
        ("pase\n1\n", "did you mean `pace`"),
    ] {
        home.write("p.csv", table);
        home.refused(SWEEP, words);
    }
    assert!(!home.path("a").exists());
}
