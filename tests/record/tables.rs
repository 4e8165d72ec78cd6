//! What is recorded, and `export`.

use super::{Home, Row, column};
use std::collections::BTreeSet;

fn ticks(rows: &[Row]) -> Vec<u64> {
    let mut ticks: Vec<_> = rows.iter().map(|row| row["tick"].parse().unwrap()).collect();
    ticks.dedup();
    ticks
}

#[test]
fn every_7_of_100_ticks_gives_the_multiples_and_the_last() {
    let home = Home::new();
    let report = home.run("--out a --set record={every=7,scents=true,rows_per_file=1000}");
    let expected: Vec<_> = (0..100).step_by(7).chain([100]).collect();
    for table in ["trajectories", "metrics", "probes", "ledgers"] {
        assert_eq!(ticks(&home.table("a", table)), expected, "{table}");
    }
    let last =
        |table, name: &str| home.table("a", table).last().unwrap()[name].parse::<f64>().unwrap();
    assert_eq!(last("metrics", "total"), report["metrics"]["total"]);
    assert_eq!(last("metrics", "centre.y"), report["metrics"]["centre"][1]);
    assert_eq!(last("probes", "middle"), report["probes"]["middle"]);
    assert_eq!(last("ledgers", "present"), report["scents"]["musk"]["present"]);

    let voxels = home.table("a", "scents");
    assert_eq!(ticks(&voxels), expected[1..]);
    let at_end = voxels.iter().filter(|row| row["tick"] == "100");
    let moles: f64 = at_end.map(|row| row["concentration"].parse::<f64>().unwrap()).sum();
    assert!((moles / last("ledgers", "present") - 1.0).abs() < 1e-6);
}

#[test]
fn the_last_rows_of_the_trajectories_are_the_final_state_bit_for_bit() {
    let home = Home::new();
    home.run("--out a");
    let mut recorded = home.table("a", "trajectories");
    let last = home.rows("a/final.csv");
    recorded.retain(|row| row["tick"] == "100");
    assert!(last.len() > 2 && last.iter().any(|row| row["meals"].is_empty()));
    for name in last[0].keys().filter(|name| *name != "mass") {
        assert_eq!(column(&recorded, name), column(&last, name), "{name}");
    }
}

#[test]
fn the_events_account_for_every_change_in_who_is_there() {
    let home = Home::new();
    home.run("--out a --set record.every=1 --set events=[{at=9,add={kind='stone',count=3}}]");
    let bodies = home.table("a", "trajectories");
    let events = home.table("a", "events");
    let ids = |rows: &[Row], tick: u64, event: &str, name: &str| -> BTreeSet<String> {
        let fits = |row: &&Row| {
            row["tick"] == tick.to_string() && row.get("event").is_none_or(|own| own == event)
        };
        rows.iter().filter(fits).map(|row| row[name].clone()).collect()
    };
    for tick in 1..=100 {
        let before = ids(&bodies, tick - 1, "", "id");
        let after = ids(&bodies, tick, "", "id");
        assert_eq!(&after - &before, ids(&events, tick, "birth", "id"));
        assert_eq!(&before - &after, ids(&events, tick, "death", "id"));
        assert_eq!(&before - &after, ids(&events, tick, "meal", "other"));
    }
    let orphans = events.iter().filter(|row| row["event"] == "birth" && row["other"].is_empty());
    assert!(events.len() > 100 && orphans.count() == 3);
}

#[test]
fn a_scene_chooses_kinds_ids_vars_and_metrics() {
    let home = Home::new();
    let bodies = "record.trajectories={kinds='critter',one_in=4,vars=['meals']}";
    home.run(&format!(
        "--out a --set {bodies} --set record.metrics.names=total --set record.events=false"
    ));
    let rows = home.table("a", "trajectories");
    assert!(
        rows.iter()
            .all(|row| row["kind"] == "critter" && row["id"].parse::<u32>().unwrap() % 4 == 0)
    );
    assert!(rows[0].contains_key("meals") && !rows[0].contains_key("home.x"));
    assert_eq!(home.table("a", "metrics")[0].keys().collect::<Vec<_>>(), ["tick", "time", "total"]);
    home.refused("export a --table events -o a.csv", "no table `events`");
    home.refused("run scenes/a.toml --set record.every=0", "at least 1");
    home.refused("run scenes/a.toml --set record.trajectories.vars=meal", "`meals`");
    assert!(!home.path("runs").exists());
}

#[test]
fn no_rows_and_extinction_still_give_valid_files() {
    let home = Home::new();
    home.run(
        "--out none --set params.critters=0 --set actors.stone.count=0 --set record.scents=true",
    );
    for table in ["trajectories", "events", "scents"] {
        assert!(
            home.table("none", table).is_empty()
                && home.read("table.csv").starts_with(b"tick,time,")
        );
    }
    home.write("b.act", "Brief = tick.tick.die!.0");
    home.write(
        "b.toml",
        "actors.fly = { spec = 'b.act', count = 4 }\nmetrics.left = 'min(f.id for f in fly)'",
    );
    home.ok("run b.toml --no-picture --out gone --ticks 4 --set record.every=1");
    assert_eq!(column(&home.table("gone", "metrics"), "left"), ["0", "0", "0", "", ""]);
    assert_eq!(column(&home.table("gone", "events"), "event"), ["death"; 4]);
    assert!(home.rows("gone/final.csv").is_empty());
}

#[test]
fn recording_never_changes_the_result() {
    let home = Home::new();
    let settings =
        ["record=false", "record.every=1", "record.scents=true", "run.checkpoint_every=33"];
    let hashes =
        settings.map(|setting| home.run(&format!("--set {setting}"))["state_hash"].to_string());
    assert_eq!(BTreeSet::from(hashes).len(), 1);
}

#[test]
fn a_run_ends_on_its_condition_and_records_that_tick() {
    let home = Home::new();
    let report = home
        .run("--out a --set run.until=now>=13 --set record.every=10 --set expect.finally=now<5");
    assert_eq!((&report["ticks"], &report["expectations_met"]), (&13.into(), &false.into()));
    assert_eq!(ticks(&home.table("a", "metrics")), [0, 10, 13]);
    assert_eq!(home.ok("resume a --ticks 200")["ticks"], 13);
}

#[test]
fn a_fault_leaves_the_rows_that_led_up_to_it() {
    let home = Home::new();
    home.write("b.act", "var x = 0.0\nBad = set(x: 1 / (5 - now)).tick.Bad");
    home.write("b.toml", "record.every = 1\nactors.fly = { spec = 'b.act' }");
    assert_eq!(home.ask("run b.toml --out a").0, 1);
    assert_eq!(ticks(&home.table("a", "trajectories")), [0, 1, 2, 3, 4, 5]);
}

#[test]
fn text_from_a_scene_is_never_a_formula_and_never_takes_a_columns_name() {
    let home = Home::new();
    let names = ["=1+1", "+a", "-a", "@a", " =a", "\\t=a", "a;=b", "tick"];
    let metrics: Vec<_> = names.iter().map(|name| format!("\"{name}\" = \"-2.5\"")).collect();
    home.write("b.toml", format!("run.ticks = 0\n[metrics]\n{}", metrics.join("\n")));
    home.ok("run b.toml --no-picture --out a");
    home.ok("export a --table metrics -o a.csv");
    let expected = "tick,time,'=1+1,'+a,'-a,'@a, '=a,\t'=a,a;'=b,metrics.tick\n0,0.0,-2.5,";
    assert_eq!(String::from_utf8_lossy(&home.read("a.csv")[..expected.len()]), expected);

    home.ok("sweep b.toml --vary metrics.other=1,-2+abs(1) --out s");
    assert_eq!(column(&home.rows("s/results.csv"), "metrics.other"), ["1", "'-2+abs(1)"]);
}

#[test]
fn a_damaged_table_is_reported_and_the_old_export_is_kept() {
    let home = Home::new();
    home.run("--out a --set record={every=1,rows_per_file=1000}");
    home.write("a.csv", "old");
    let name = "a/trajectories/0000000001.parquet";
    home.write(name, &home.read(name)[..5000]);
    home.refused("export a -o a.csv", "0000000001.parquet");
    std::fs::remove_file(home.path(name)).unwrap();
    home.refused("export a -o a.csv", "0000000001.parquet is missing");
    assert_eq!(home.read("a.csv"), b"old");
}

#[test]
fn the_final_state_carries_all_that_from_takes() {
    let home = Home::new();
    home.write("b.act", "var Mass = 1\nvar hX = 0.5\nvar k = 2\nvar K = [1, 2]\nvar pq = 3\nvar Pq = 4\nIdle = tick.Idle");
    home.write(
        "first.csv",
        "x,y,hx,hy,mass,radius,Mass,hX,k,K.x,K.y,pq,Pq\n\
         4,4,-3,4,7.5,0.25,11,1.5,12,5,6,13,14\n9,9,1,-7,0.125,1.5,21,2.5,22,7,8,23,24\n",
    );
    home.write("b.toml", "world.size = [20, 20]\nrun.ticks = 1\nactors.crab = { spec = 'b.act', from = 'first.csv' }");
    home.ok("run b.toml --no-picture --out a");
    let rows = home.rows("a/final.csv");
    let names = ["hx", "hy", "mass", "radius", "var.Mass", "var.hX", "var.1.pq", "var.2.Pq"];
    let expected = ["-0.6", "0.8", "7.5", "0.25", "11", "1.5", "13", "14"];
    assert_eq!(names.map(|name| &rows[0][name]), expected);
    home.ok("run b.toml --no-picture --out b --seed 8 --set actors.crab.from=a/final.csv");
    assert_eq!(home.rows("b/final.csv"), rows);
}

#[test]
fn no_two_columns_differ_in_their_capitals_alone() {
    let home = Home::new();
    home.write("b.toml", "run.ticks = 0\nmetrics = { S = '1', TICK = '2', s = '3', R0 = '4' }");
    home.ok("run b.toml --no-picture --out a");
    home.ok("export a --table metrics -o a.csv");
    let expected = "tick,time,metrics.1.S,metrics.TICK,metrics.2.s,R0\n0,0.0,1,2,3,4\n";
    assert_eq!(String::from_utf8(home.read("a.csv")).unwrap(), expected);
}

#[test]
fn the_reported_time_and_the_profile_include_the_recording() {
    let home = Home::new();
    let report = home.ok("run scenes/a.toml --ticks 5 --profile --out a");
    let phases = report["profile"]["phases"].as_array().unwrap();
    let seconds = |value: &serde_json::Value| value["seconds"].as_f64().unwrap();
    for name in ["set-up", "recording", "picture"] {
        assert!(phases.iter().any(|phase| phase["name"] == name && seconds(phase) > 0.0), "{name}");
    }
    assert!((phases.iter().map(seconds).sum::<f64>() - seconds(&report)).abs() < 1e-6);
    assert!(report["step_seconds"].as_f64().unwrap() < seconds(&report));
    let resumed = home.ok("resume a");
    assert!(resumed["step_seconds"].as_f64().unwrap() < seconds(&resumed));
}
