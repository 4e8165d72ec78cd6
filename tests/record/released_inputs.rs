//! A sweep, a snapshot and a run with doubtful inputs, as Sillage 0.1.0 stored them.

use super::{Home, Row, column, gather};
use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

const SWEEP: &str = "sweep snapshot/scene.toml --set +actors.stone.count=2 \
                     --vary params.pace=0.5,1,2 --replicates 2";

fn home() -> Home {
    let home = Home::new();
    let mut files = BTreeMap::new();
    for folder in ["sweep", "snapshot", "loose-inputs"] {
        gather(Path::new("tests/data/format-1"), Path::new(folder), &mut files);
    }
    files.iter().for_each(|(name, bytes)| home.write(name.to_str().unwrap(), bytes));
    home
}

/// As if the sweep had been killed. Gives the results that it would have tabled.
fn lose_the_table(home: &Home) -> Vec<Row> {
    let table = results(home, "sweep/results.csv");
    assert_eq!(table.len(), 3);
    for name in ["sweep/results.csv", "sweep/results.parquet"] {
        fs::remove_file(home.path(name)).unwrap();
    }
    table
}

/// Without the numbers of the runs, which depend on the replicates that were asked for.
fn results(home: &Home, name: &str) -> Vec<Row> {
    let mut rows = home.rows(name);
    rows.iter_mut().for_each(|row| _ = row.remove("run"));
    rows
}

#[test]
fn a_half_done_sweep_keeps_its_results_and_takes_no_run_of_other_semantics() {
    let home = home();
    let stored =
        || ["manifest.json", "journals/0-of-2.journal"].map(|it| home.read(&format!("sweep/{it}")));
    let before = stored();
    let table = lose_the_table(&home);
    for shard in ["", "--shard 1/2"] {
        let (status, _, said) = home.ask(&format!("{SWEEP} --out sweep {shard}"));
        assert_eq!(status, 2, "{said}");
        assert!(said.contains("holds 3 runs of semantics 1"), "{said}");
        assert!(said.contains("another --out") && said.contains("Sillage 0.1.0"), "{said}");
        assert_eq!(results(&home, "sweep/results.csv"), table);
    }
    assert_eq!(stored(), before);
    assert_eq!(home.ok(&format!("{SWEEP} --out anew"))["ran"], 6);
    assert_eq!(home.json("anew/manifest.json")["semantics"], 2);
}

#[test]
fn a_killed_sweep_exports_what_its_journals_hold() {
    let home = home();
    let table = lose_the_table(&home);
    home.ok("export sweep --table results -o table.csv");
    assert_eq!(results(&home, "sweep/results.csv"), table);
    let hashes = column(&table, "state_hash");
    assert_eq!(column(&home.rows("table.csv"), "state_hash"), hashes);
}

#[test]
fn a_snapshot_says_that_it_must_be_recorded_again() {
    let home = home();
    let test = "test snapshot/scene.toml --seeds 2";
    let (status, report, said) = home.ask(test);
    assert!(status == 1 && said.contains("must be recorded again"), "{said}");
    assert_eq!(report["scenes"][0]["compared"], 0);
    home.ok(&format!("{test} --record"));
    assert_eq!(home.ok(test)["scenes"][0]["compared"], 2);
}

#[test]
fn a_run_goes_on_with_inputs_that_a_new_one_would_refuse_or_round() {
    let home = home();
    let expected = home.rows("loose-inputs/final.csv");
    assert_eq!(home.ok("resume loose-inputs --ticks 3")["resumed_from"], 2);
    home.ok("fork loose-inputs --ticks 4 --no-picture --out fork");
    home.ok("render fork -o end.png --width 64 --height 64");
    home.refused("render fork -o end.png --set actors.midg.length=2", "did you mean `midge`");
    for folder in ["fork", "loose-inputs"] {
        let rows = home.rows(&format!("{folder}/final.csv"));
        assert_eq!(column(&rows, "kind"), column(&expected, "kind"));
        assert_eq!(column(&rows, "x")[..3], ["1.0", "3.0", "6.2"]);
        assert_eq!(column(&rows, "load")[..2], ["1.25", "4.0"]);
    }
}
