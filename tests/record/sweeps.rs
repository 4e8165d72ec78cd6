//! `sweep`.

use super::{Home, column, outcome};
use std::collections::BTreeSet;
use std::process::Command;

const SWEEP: &str =
    "sweep scenes/a.toml --ticks 20 --vary params.pace=0.5,1.5 --vary params.critters=10..30:10";

fn tables(home: &Home, folder: &str) -> [Vec<u8>; 2] {
    ["csv", "parquet"].map(|extension| home.read(&format!("{folder}/results.{extension}")))
}

#[test]
fn replicates_differ_and_any_row_reruns_alone() {
    let home = Home::new();
    home.ok(&format!("{SWEEP} --replicates 2 --out a"));
    let rows = home.rows("a/results.csv");
    assert_eq!(column(&rows, "params.critters"), ["10", "10", "20", "20", "30", "30"].repeat(2));
    assert_eq!(column(&rows, "state_hash").into_iter().collect::<BTreeSet<_>>().len(), 12);
    for row in &rows {
        let values = format!(
            "--set params.pace={} --set params.critters={}",
            row["params.pace"], row["params.critters"]
        );
        let alone = home.run(&format!("--ticks 20 --seed {} {values}", row["seed"]));
        assert_eq!(
            (&*row["status"], &*row["state_hash"]),
            ("ok", alone["state_hash"].as_str().unwrap())
        );
        assert_eq!(alone["metrics"]["centre"][0], row["centre.x"].parse::<f64>().unwrap());
    }
    assert_eq!(home.table("a", "results"), rows);
}

#[test]
fn a_failing_run_is_marked_and_the_others_finish() {
    let home = Home::new();
    home.write("b.act", "param fatal = 0\nvar x = 0.0\nBad = set(x: 1 / (fatal - now)).tick.Bad");
    home.write("b.toml", "run.ticks = 5\nactors.fly = { spec = 'b.act' }");
    for ran in [3, 0] {
        let (status, report, complaints) =
            home.ask("sweep b.toml --vary actors.fly.params.fatal=2,3,9 --out a");
        assert_eq!((status, &report["failed"], &report["ran"]), (1, &2.into(), &ran.into()));
        assert!(complaints.contains("sillage run b.toml --seed 1 --set actors.fly.params.fatal=2"));
    }
    let rows = home.rows("a/results.csv");
    assert_eq!(column(&rows, "status"), ["failed", "failed", "ok"]);
    assert!(rows[1]["error"].contains("at tick 3") && rows[1]["state_hash"].is_empty());
    assert!(rows[1]["error"].starts_with("b.act:3:"), "{}", rows[1]["error"]);
}

#[test]
fn values_that_fail_only_together_are_run_and_marked() {
    let home = Home::new();
    home.write(
        "b.toml",
        "params = { all = 1, gone = 0 }\nrun.ticks = 1\nactors.fly.count = 'all - gone'",
    );
    assert_eq!(home.ask("sweep b.toml --vary params.all=1,5 --vary params.gone=0,3 --out a").0, 1);
    let rows = home.rows("a/results.csv");
    assert_eq!(column(&rows, "status"), ["ok", "failed", "ok", "ok"]);
    assert_eq!(rows[1]["error"], "b.toml:3:20: -2 is negative");
}

#[test]
fn the_specs_warnings_come_once_and_unmet_expectations_are_counted() {
    let home = Home::new();
    home.write("calm.act", "Idle = tick.Idle");
    home.write("deaf.act", "signal alarm\nIdle = alarm?.tick.Idle else tick.Idle");
    home.write(
        "b.toml",
        "run.ticks = 1\nactors.fly.spec = 'calm.act'\nexpect.finally = 'count(fly) < 3'",
    );
    let values = "--vary actors.fly.spec=calm.act,deaf.act --vary actors.fly.count=2,3";
    let (status, report, said) = home.ask(&format!("sweep b.toml {values} --out a"));
    assert_eq!((status, &report["unmet"], &report["failed"]), (0, &2.into(), &0.into()), "{said}");
    assert_eq!(said.matches("sends the signal `alarm`").count(), 1, "{said}");
    assert!(said.contains("run 1 left an expectation unmet: b.toml:3:"), "{said}");
}

#[test]
fn fewer_replicates_leave_the_table_whole() {
    let home = Home::new();
    home.ok(&format!("{SWEEP} --replicates 2 --out a"));
    let whole = tables(&home, "a");
    for rest in ["", "--shard 1/4"] {
        let report = home.ok(&format!("{SWEEP} --out a {rest}"));
        assert_eq!((&report["runs"], &report["ran"]), (&12.into(), &0.into()));
        assert!(tables(&home, "a") == whole);
    }
}

#[test]
fn an_export_has_the_runs_of_a_shard_that_was_killed() {
    let home = Home::new();
    home.ok(&format!("{SWEEP} --shard 0/2 --out a"));
    let [csv, parquet] = tables(&home, "a");
    home.ok(&format!("{SWEEP} --shard 1/2 --out a"));
    let whole = home.rows("a/results.csv");
    home.write("a/results.csv", csv);
    home.write("a/results.parquet", parquet);
    assert_eq!((whole.len(), home.table("a", "results")), (6, whole));
}

#[test]
fn a_kind_is_added_only_on_purpose() {
    let home = Home::new();
    home.ok("sweep scenes/a.toml --ticks 0 --vary +actors.stones.count=1,4 --out a");
    let rows = home.rows("a/results.csv");
    assert_eq!(column(&rows, "actors.stones.count"), ["1", "4"]);
    assert_eq!(column(&rows, "actors"), ["33", "36"]);
}

#[test]
fn the_manuals_job_array_can_be_submitted_again_in_part() {
    let home = Home::new();
    let task = |shard: &str, array: [&str; 3]| {
        let names = ["MIN", "MAX", "COUNT"].map(|name| format!("SLURM_ARRAY_TASK_{name}"));
        let mut command = Command::new(env!("CARGO_BIN_EXE_sillage"));
        command.current_dir(home.path("")).envs(names.into_iter().zip(array));
        command.args(SWEEP.split(' ')).args(["--out", "a", "--shard", shard]).output().unwrap()
    };
    let manual = std::fs::read_to_string("docs/sweeps.md").unwrap();
    let recipe = manual.split("--shard \"").nth(1).unwrap().split('"').next().unwrap();
    let shard = |id| recipe.replace("$SLURM_ARRAY_TASK_ID", id);
    for id in ["1", "3", "4", "5"] {
        assert!(task(&shard(id), ["0", "63", "64"]).status.success());
    }
    let counted = task("2/2", ["0", "2", "2"]);
    assert!(String::from_utf8_lossy(&counted.stderr).contains("the same one of 2 shards"));
    for id in ["0", "2"] {
        assert!(task(&shard(id), ["0", "2", "2"]).status.success());
    }
    assert_eq!(column(&home.rows("a/results.csv"), "run"), ["0", "1", "2", "3", "4", "5"]);
}

#[test]
fn the_same_command_does_only_what_is_missing() {
    let home = Home::new();
    home.ok(&format!("{SWEEP} --replicates 3 --out whole --threads 1"));
    assert_eq!(home.ok(&format!("{SWEEP} --replicates 2 --out a"))["ran"], 12);
    let name = "a/journals/0-of-1.journal";
    let journal = home.read(name);
    home.write(name, &journal[..journal.len() - 9]);
    assert_eq!(home.ok(&format!("{SWEEP} --replicates 3 --out a"))["ran"], 7);
    assert_eq!(home.ok(&format!("{SWEEP} --replicates 3 --out a"))["ran"], 0);
    assert!(tables(&home, "a") == tables(&home, "whole"));

    home.refused(&format!("{SWEEP} --seed 9 --out a"), "--force");
    home.write("shared/pace.act", "param pace = 2.0");
    home.refused(&format!("{SWEEP} --out a"), "--force");
    assert_eq!(home.ok(&format!("{SWEEP} --out a --force"))["ran"], 6);
}

#[test]
fn shards_that_run_at_once_give_the_table_of_one_sweep() {
    let home = Home::new();
    home.ok(&format!("{SWEEP} --replicates 3 --out whole"));
    for (folder, first) in [("from0", 0), ("from1", 1)] {
        let start =
            |index| home.start(&format!("{SWEEP} --replicates 3 --out {folder} --shard {index}/4"));
        let shards: Vec<_> = (first..first + 4).map(start).collect();
        let ran = shards
            .into_iter()
            .map(outcome)
            .map(|(_, report, complaints)| report["ran"].as_u64().expect(&complaints));
        assert_eq!(ran.sum::<u64>(), 18);
        assert!(tables(&home, folder) == tables(&home, "whole"));
    }
    assert_eq!(home.ok(&format!("{SWEEP} --shard 1/4 --out part"))["missing"], 4);
    assert_eq!(column(&home.rows("part/results.csv"), "run"), ["1", "5"]);
}

#[test]
fn a_latin_hypercube_has_one_sample_in_each_slice_of_each_side() {
    let home = Home::new();
    let sides = "--sample params.pace=1..3 --sample params.critters=1..20:1 --samples 20";
    home.ok(&format!("sweep scenes/a.toml --ticks 0 {sides} --out a"));
    let rows = home.rows("a/results.csv");
    let slices = |name, width: f64| -> Vec<u32> {
        column(&rows, name)
            .iter()
            .map(|text| ((text.parse::<f64>().unwrap() - 1.0) / width) as u32)
            .collect()
    };
    let paces = slices("params.pace", 0.1);
    let counts = slices("params.critters", 1.0);
    assert!(paces != counts && !paces.is_sorted());
    for side in [paces, counts] {
        assert_eq!(BTreeSet::from_iter(side), (0..20).collect());
    }
}

#[test]
fn values_may_be_ranges_vectors_expressions_and_files() {
    let home = Home::new();
    home.write("specs/other.act", "param pace = 1.0\nRest = 0");
    let values = |vary: &str| {
        home.ok(&format!("sweep scenes/a.toml --ticks 1 --out a --force --vary {vary}"));
        column(&home.rows("a/results.csv"), vary.split_once('=').unwrap().0).join(" ")
    };
    assert_eq!(values("params.pace=-0.1..0.3:0.1"), "-0.1 0.0 0.1 0.2 0.3");
    assert_eq!(values("params.critters=1..3,7"), "1 2 3 7");
    assert_eq!(values("scents.musk.wind=[0,1],[1,0]"), "[0,1] [1,0]");
    assert_eq!(values("actors.stone.mass=uniform(1,2),3"), "uniform(1,2) 3");
    let specs = "../specs/critter.act,../specs/other.act";
    assert_eq!(values(&format!("actors.critter.spec={specs}")), specs.replace(',', " "));
}

#[test]
fn a_wrong_command_is_refused_before_anything_is_written() {
    let home = Home::new();
    for (rest, words) in [
        ("--vary params.pase=1,2", "`pace`"),
        ("--vary actors.critters.speed=1,2", "did you mean `critter`"),
        ("--sample scents.must.decay=0..1 --samples 2", "did you mean `musk`"),
        ("--vary params.pace=1,fast,2", "`fast`"),
        ("--vary actors.stone.count=3,2.5", "2.5"),
        ("--vary actors.stone.count=0..5000,-1", "-1 is negative"),
        ("--vary actors.critter.spec=../specs/critter.act,lost.act", "lost.act"),
        ("--vary actors.ant={from='../shared/pace.act'}", "there is no column `x`"),
        ("--vary params.pace", "KEY=VALUES"),
        ("--vary params.pace=1,,2", "a value is missing"),
        ("--vary params.pace=0.5..2", "needs a step"),
        ("--vary params.pace=2..1", "not a range"),
        ("--vary params.pace=1..2:0", "not a range"),
        ("--vary params.pace=0..1:1e-300", "more than"),
        ("--vary params.pace=1 --vary params.pace=2", "varied already"),
        ("--vary run.seed=1,2", "--replicates"),
        ("--vary params.pace=1..1000 --replicates 100000000", "at most"),
        ("--sample params.pace=1,2 --samples 3", "not a range"),
        ("--shard 5/4", "3/10"),
        ("--threads 0", "0 threads"),
    ] {
        home.refused(&format!("sweep scenes/a.toml --out a {rest}"), words);
        assert!(!home.path("a").exists());
    }
}

#[test]
fn a_sweep_and_a_test_pass_on_what_the_ticks_warn_of() {
    let home = Home::new();
    home.write(
        "vat.toml",
        "params.k = 2\nworld.size = [1, 1]\nrun.ticks = 2\nscents.a.reaction = '-k * a'\n\
         sources = [{ scent = 'a', at = [0.5, 0.5], rate = 1 }]",
    );
    for (line, is_warned) in [
        ("sweep vat.toml --vary params.k=2,3 --out slow", false),
        ("sweep vat.toml --vary params.k=2,1000 --out fast", true),
        ("test vat.toml --seeds 2", false),
        ("test vat.toml --seeds 2 --set params.k=1000", true),
    ] {
        assert_eq!(home.ask(line).2.contains("too fast"), is_warned, "{line}");
    }
}
