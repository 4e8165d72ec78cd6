//! Tables of more actors than they can hold.

use super::{Home, Row};
use serde_json::json;
use std::collections::BTreeSet;

fn ids(rows: &[Row], tick: &str, kind: &str) -> BTreeSet<u32> {
    let chosen = rows.iter().filter(|row| row["tick"] == tick && row["kind"] == kind);
    chosen.map(|row| row["id"].parse().unwrap()).collect()
}

#[test]
fn a_rare_kind_is_kept_whole_and_the_summary_and_the_export_say_what_is_not() {
    let home = Home::new();
    home.write(
        "b.toml",
        "world.size = [900, 900]\nrun.ticks = 3\n\
         actors = { krill.count = 23001, whale.count = 3, cod.count = 7000 }",
    );
    let report = home.ok("run b.toml --no-picture --out a");
    let thinned = json!({
        "cod": { "recorded": 4998, "living": 7000 },
        "krill": { "recorded": 4998, "living": 23001 },
    });
    assert_eq!(report["thinned"]["trajectories"]["kinds"], thinned);
    assert_eq!(home.ok("export a -o a.csv")["thinned"]["kinds"], thinned);
    for line in ["resume a", "export a -o a.csv"] {
        assert!(home.words(line).contains("4998 of 7000 cod, 4998 of 23001 krill"), "{line}");
    }
    let rows = home.rows("a.csv");
    assert_eq!(ids(&rows, "3", "whale").len(), 3);
    let krill = ids(&rows, "3", "krill");
    assert!(krill.len() == 4998 && krill == ids(&rows, "0", "krill"));
    let odd = krill.iter().filter(|id| *id % 2 == 1).count();
    assert!(odd.abs_diff(4998 / 2) < 50, "{odd}");

    let asked = home.ok("run b.toml --no-picture --set record.every=1");
    assert_eq!(asked["thinned"], json!({}));
}

#[test]
fn a_small_run_is_recorded_at_every_tick() {
    let home = Home::new();
    home.write(
        "b.toml",
        "world.size = [30, 20]\nactors.snail.count = 40\nscents.slime.initial = 1\nrecord.scents = true",
    );
    assert_eq!(home.ok("run b.toml --ticks 60 --no-picture --out a")["thinned"], json!({}));
    let rows = ["trajectories", "ledgers", "scents"].map(|table| home.table("a", table).len());
    assert_eq!(rows, [40 * 61, 61, 600 * 61]);
}

#[test]
fn the_sample_follows_a_population_that_grows_also_over_a_resume() {
    let home = Home::new();
    home.write("b.act", "Bud = when (now < 12) spawn!(kind).tick.Bud else tick.Bud");
    home.write("b.toml", "world.size = [500, 500]\nactors.yeast = { spec = 'b.act', count = 5 }");
    let report = home.ok("run b.toml --ticks 30 --no-picture --out whole");
    let share = json!({ "recorded": 10_000, "living": 5 << 12 });
    assert_eq!(report["thinned"]["trajectories"]["kinds"]["yeast"], share);
    let rows = home.table("whole", "trajectories");
    assert_eq!([ids(&rows, "0", "yeast").len(), ids(&rows, "30", "yeast").len()], [5, 10_000]);

    home.ok("run b.toml --ticks 23 --no-picture --out parts");
    assert_eq!(home.ok("resume parts --ticks 30")["thinned"], report["thinned"]);
    assert!(home.results("parts") == home.results("whole"));
}

#[test]
fn frames_come_less_often_once_a_long_run_would_have_too_many_rows() {
    let home = Home::new();
    home.write("b.act", "Bud = when (now < 9) spawn!(kind).tick.Bud else tick.Bud");
    home.write(
        "b.toml",
        "run = { ticks = 1000000, until = 'now == 400' }\nactors.yeast = { spec = 'b.act' }",
    );
    let report = home.ok("run b.toml --no-picture --out a");
    let thinned = &report["thinned"]["trajectories"];
    let widest = thinned["widest"].as_u64().unwrap();
    assert!(thinned["every"].as_u64() < Some(widest) && 512 * 1_000_000 / widest <= 10_000_000);
    let rows = home.table("a", "trajectories");
    let ticks: BTreeSet<u64> = rows.iter().map(|row| row["tick"].parse().unwrap()).collect();
    assert!(ticks.contains(&widest) && ticks.range(10..400).all(|tick| tick % widest == 0));
}

#[test]
fn metrics_are_recorded_at_every_tick_and_only_a_dear_one_is_thinned() {
    let home = Home::new();
    home.write("b.act", "var lit = false\nFlash = set(lit: now == 36).tick.Flash");
    home.write(
        "b.toml",
        "world.size = [300, 300]\nrun.ticks = 60\n\
         actors.firefly = { spec = 'b.act', count = 1500 }\n\
         [metrics]\nglow = 'count(f.lit for f in firefly)'\n\
         span = 'max(max(a.position.x - b.position.x for b in firefly) for a in firefly)'",
    );
    let report = home.ok("run b.toml --no-picture --out a");
    let thinned = report["thinned"]["metrics"]["metrics"].as_object().unwrap();
    assert_eq!(thinned.keys().collect::<Vec<_>>(), ["span"]);
    assert!(home.words("resume a").contains("`span` at one tick in"));

    let rows = home.table("a", "metrics");
    assert_eq!(rows.len(), 61);
    for (tick, row) in (0..).zip(&rows) {
        assert_eq!(row["glow"], if tick == 37 { "1500" } else { "0" });
        let is_due = tick % thinned["span"].as_u64().unwrap() == 0 || tick == 60;
        assert_eq!(!row["span"].is_empty(), is_due, "at tick {tick}");
    }

    home.ok("run b.toml --no-picture --ticks 33 --out parts");
    home.ok("resume parts --ticks 60");
    assert!(home.results("parts") == home.results("a"));
}
