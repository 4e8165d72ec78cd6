//! Layers, links and the metrics that specs read all outlast a checkpoint.

use super::Home;

fn ants(count: usize, rest: &str) -> String {
    format!("world.size = [12, 10]\nactors.ant = {{ spec = 'spec.act', count = {count} }}\n{rest}")
}

#[test]
fn a_raster_gives_first_values_and_a_stored_run_keeps_it() {
    let home = Home::new();
    home.write("land.asc", "ncols 3\nnrows 2\nxllcorner 0\nyllcorner 0\ncellsize 1\nNODATA_value -9\n1 2 -9\n4 5.5 6\n");
    let scene = |size| {
        format!(
            "world.size = {size}\nlayers.land = {{ initial.file = 'land.asc', next = 'land + 1' }}
        scents.mist = {{ initial.file = 'land.asc', diffusivity = 0 }}
        metrics = {{ north_west = 'field(land, [0.5, 1.5])', mist = 'total(mist)' }}"
        )
    };
    home.write("a.toml", scene("[3, 2]"));
    home.ok("run a.toml --no-picture --ticks 2 --out first");
    std::fs::remove_file(home.path("land.asc")).unwrap();
    let metrics = &home.ok("resume first --ticks 5")["metrics"];
    assert_eq!([metrics["north_west"].as_f64(), metrics["mist"].as_f64()], [Some(6.0), Some(18.5)]);

    home.write("land.asc", "ncols 1\nnrows 1\nxllcorner 0\nyllcorner 0\ncellsize 1\n7\n");
    let (_, said) = home.ask("run a.toml");
    assert!(
        said.contains("has 1 × 1 values, and the world has 3 × 2 voxels")
            && said.contains("a.toml:2"),
        "{said}"
    );
}

#[test]
fn links_are_made_and_cut_and_outlast_a_checkpoint() {
    let home = Home::new();
    home.write(
        "a.toml",
        ants(
            60,
            "links.pal.directed = true\nmetrics.ends = 'sum(count(linked(a, pal)) for a in ant)'",
        ),
    );
    home.write(
        "spec.act",
        "A = move!(wander()).(linked(pal)?old if (count(old) == 3).unlink!(pal, one_of(old)).tick.A
             else near(ant, 3)?all.link!(pal, one_of(all)).tick.A else tick.A)",
    );
    let unbroken = home.ok("run a.toml --no-picture --ticks 20 --out whole");
    home.ok("run a.toml --no-picture --ticks 9 --out part");
    assert_eq!(home.ok("resume part --ticks 20")["state_hash"], unbroken["state_hash"]);
    assert!((120..=180).contains(&unbroken["metrics"]["ends"].as_i64().unwrap()));
}

#[test]
fn a_spec_reads_the_last_measurement_also_after_a_checkpoint() {
    let home = Home::new();
    home.write("a.toml", ants(5, "[metrics]\nall = 'sum(a.n for a in ant)'\nbins = 'histogram(0, 1e6, 2, a.n for a in ant)'\nis_odd = 'all % 2 == 1'"));
    home.write(
        "spec.act",
        "var n = 1\nA = set(n: if last.is_odd then last.all + last.bins[0] else n + 1).tick.A",
    );
    home.ok("run a.toml --no-picture --ticks 2 --out part");
    // 1, then 10, 11, 60 and 61.
    assert_eq!(home.ok("resume part --ticks 4")["metrics"]["all"], 305);
}
