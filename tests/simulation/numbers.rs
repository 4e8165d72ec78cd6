//! Precision, clocks, draws and ties.

use crate::support::*;
use sillage::{Engine, Layout, Options, Simulation, Value};

fn truth(simulation: &Simulation, name: &str) -> bool {
    simulation.metric(name).unwrap() == Value::Boolean(true)
}

/// The same run by each engine and in each layout.
fn every_way(ticks: u64, scene: &str, spec: &str) -> Vec<Simulation> {
    let layouts = [(1.0, false), (0.5, true), (3.0, true)];
    let ways = layouts.map(|(cell_scale, shuffles_rows)| Layout { cell_scale, shuffles_rows });
    let ways = ways.map(|layout| Options::new().layout(layout));
    let run = |options: Options| {
        let mut simulation = try_load(scene, spec, &options).unwrap();
        simulation.advance(ticks).unwrap();
        simulation
    };
    let runs: Vec<_> =
        ways.into_iter().chain([Options::new().engine(Engine::Reference)]).map(run).collect();
    assert!(runs.iter().all(|run| run.state_hash() == runs[0].state_hash()), "{spec}");
    runs
}

#[test]
fn a_kind_that_only_looks_changes_nobody() {
    let spec = "param reach = 1.0\nvar seen = 0\n\
        Swim = near(krill, 4)?g.move!(unit(velocity + 0.1 * sum(o.offset * uniform(0, 1) for o in g))).tick.Swim else tick.Swim\n\
        Spy = near(krill, reach)?g.set(seen: count(g)).tick.Spy else tick.Spy";
    let places = |reach: f64| {
        let scene = "[world]\nsize = [30, 30, 9]\nboundary = 'wrap'\n".to_owned()
            + &kind("krill", "Swim", "count = 500; speed = 1")
            + &kind("buoy", "Spy", &format!("count = 40; params.reach = {reach:?}"));
        let simulation = after(60, &scene, spec);
        simulation.actors().take(500).map(|krill| krill.position()).collect::<Vec<_>>()
    };
    assert!(places(2.5) == places(7.0));
}

#[test]
fn a_tie_goes_to_the_lower_id() {
    // Ids run against the order of the cells, and all four posts are 2 m from the hub.
    let post = |(name, at)| format!("[actors.{name}]\nat = {at}\ntags = 'post'\nradius = 1\n");
    let posts = [("north", "[5, 7]"), ("east", "[7, 5]"), ("west", "[3, 5]"), ("south", "[5, 3]")];
    let scene = "[world]\nsize = [10, 10]\n".to_owned()
        + &posts.map(post).concat()
        + &kind("hub", "Pick", "at = [5, 5]; radius = 1")
        + "[metrics]\nfirst = 'argmax(p.mass for p in post).id'";
    let spec = "var picks = [9, 9, 9]\nvar touched = 9\n\
        Pick = near(post, 3)?g.touch?t.set(touched: t.actor.id, \
        picks: [nearest(g).id, argmax(p.radius for p in g).id, argmin(p.mass for p in g if p.id > 0).id]).0";
    for run in every_way(1, &scene, spec) {
        let hub = run.actors().last().unwrap();
        assert_eq!(hub.var("picks"), Some(Value::Vector([0.0, 0.0, 1.0])));
        assert_eq!((numbers(&run, "touched"), metric(&run, "first")), (vec![0.0], 0.0));
    }
}

#[test]
fn deposits_placing_and_shoving_follow_no_layout() {
    let scene = "[world]\nsize = [24, 12]\n[scents.sweat]\n\
        [[sources]]\nscent = 'sweat'\ncarried_by = 'fan'\nrate = 0.1\n\
        [[solids]]\nshape = 'box'\nsize = [1, 8]\nat = [2, 6]\nkeyframes = [{ time = 0 }, { time = 30, at = [14, 6] }]\n\
        [[events]]\nat = 12\nplace = { kind = 'fan', region = { at = [14, 6], size = [12, 10] } }\n".to_owned()
        + &kind("fan", "Mill", "count = 150; radius = 'uniform(0.15, 0.3)'; speed = 0.2");
    let spec = "sensor eye = vision(range: 3, cells: 7)\nvar first = nobody\n\
        Mill = look(eye)?cells.set(first: nearest(cells).actor).steer!(wander()).tick.Mill else tick.Mill";
    assert!(every_way(25, &scene, spec)[0].summary().scents[0].1.present > 300.0);
}

#[test]
fn a_sum_is_exact() {
    let scene = kind("weight", "Add", "count = 3; at = [0, 0, 0]")
        + &kind("scale", "Add", "at = [0, 0, 0]")
        + "[metrics]\nall = 'sum(w.load for w in weight)'";
    let spec = "var load = if id == 1 then 0.5 else (id - 1) * 1e30\nvar total = 0.0\n\
        Add = near(weight, 1)?g.set(total: sum(w.load for w in g)).0";
    for run in every_way(1, &scene, spec) {
        assert_eq!((numbers(&run, "total")[3], metric(&run, "all")), (0.5, 0.5));
    }
}

#[test]
fn draws_are_right_in_their_tails() {
    let spec = "use timing\nvar hits = 0\nvar ends = 0\nvar misses = 0\n\
        A = let (fine: uniform(1, 1.0000000000000009)) \
        set(hits: hits + (if chance(1e-15) or at_rate(1e-15) then 1 else 0), \
            ends: ends + (if fine <= 1 or fine >= 1.0000000000000009 then 1 else 0), \
            misses: misses + (if chance(mass) then 0 else 1)).tick.A";
    let simulation = after(2500, &kind("die", "A", "count = 8000"), spec);
    for var in ["hits", "ends", "misses"] {
        assert_eq!(mean(&numbers(&simulation, var)), 0.0, "{var}");
    }
}

#[test]
fn clocks_and_running_totals_stay_right() {
    let scene = "[world]\ndt = 0.1\n".to_owned() + &kind("timer", "Start", "speed = 0.25");
    let spec = "var spent = 0.0\nvar way = 0.0\nvar before = -1.0\nvar stalls = 0\n\
        Start = Count(0.0)\n\
        Count(gone) = set(spent: spent + dt, way: gone, before: time, stalls: stalls + (if time > before then 0 else 1))\
        .tick.Count(gone + length(velocity) * dt)";
    let simulation = after(200_001, &scene, spec);
    let found = ["spent", "way", "before", "stalls"].map(|var| numbers(&simulation, var)[0]);
    assert!((found[0] - 20_000.1).abs() < 1e-6, "{found:?}");
    assert!((found[1] / 5000.0 - 1.0).abs() < 1e-6, "{found:?}");
    assert_eq!(found[2..], [20_000.0, 0.0]);
}

#[test]
fn a_condition_on_time_holds_when_it_does_on_paper() {
    for (dt, condition, tick) in [
        ("0.3", "time >= 0.9", 3),
        ("0.1", "time > 0.3", 4),
        ("0.1", "time == 0.7", 7),
        ("0.1", "time - 0.4 >= 0.3", 7),
        ("0.1", "0.1 + 0.2 <= time", 3),
        ("0.1", "not (time < 3 * 0.1)", 3),
        ("0.1", "now > 3 and time % 0.3 == 0", 6),
        ("0.1", "floor(time / 0.1) == 3", 3),
        ("0.1", "let (age: time - 0.4) age >= 0.3", 7),
        ("0.1", "time >= 0.3000001", 4),
        ("'1 / 49'", "time >= 1", 49),
        ("0.7", "time / 60 >= 0.035", 3),
    ] {
        let scene = format!("[world]\ndt = {dt}\n[run]\nticks = 99\nuntil = '{condition}'\n");
        let mut simulation = try_load(&scene, "", &Options::new()).unwrap();
        simulation.run().unwrap();
        assert_eq!(simulation.now(), tick, "`{condition}` in a metric");
        let spec =
            format!("var rang = -1\nWait = when ({condition}) set(rang: now).0 else tick.Wait");
        let scene = format!("[world]\ndt = {dt}\n") + &kind("bell", "Wait", "");
        for run in every_way(60, &scene, &spec) {
            assert_eq!(numbers(&run, "rang"), [tick as f64], "`{condition}` in a spec");
        }
    }
}

#[test]
fn a_timer_rings_at_each_period() {
    let spec = "var due = 0.2\nvar rings = 0\nvar late = 0\n\
        A = when (time >= due) set(due: due + 0.2, rings: rings + 1, late: late + now % 2).tick.A else tick.A";
    let simulation =
        after(20_001, &("[world]\ndt = 0.1\n".to_owned() + &kind("bell", "A", "")), spec);
    assert_eq!(
        (numbers(&simulation, "rings"), numbers(&simulation, "late")),
        (vec![1e4], vec![0.0])
    );
}

#[test]
fn specs_and_metrics_agree() {
    for condition in [
        "#.level <= 0.3 and #.level == 0.3 and not (#.level < 0.3)",
        "#.level + 1e-12 > 0.3",
        "#.radius <= 0.3 and #.radius >= 0.3 and #.radius == #.level",
        "#.mass * 1e-60 > 0",
        "#.position.x == 100000.001",
        "#.velocity.x == 0.7",
    ] {
        let spec = format!(
            "var level = 0.3\nvar holds = false\nA = set(holds: {}).0",
            condition.replace('#', "self")
        );
        let scene = kind(
            "a",
            "A",
            "at = [100000.001, 0, 0]; radius = 0.3; heading = [1, 0, 0]; speed = 0.7",
        ) + &format!(
            "[metrics]\nnow_holds = 'all({} for x in a)'\n",
            condition.replace('#', "x")
        ) + "size = 'max(x.radius for x in a)'\nfits = 'size <= 0.3'";
        let start = after(0, &scene, &spec);
        assert!(truth(&start, "now_holds") && truth(&start, "fits"), "{condition}");
        assert!(
            every_way(1, &scene, &spec).iter().all(|run| numbers(run, "holds") == [1.0]),
            "{condition}"
        );
    }
}

#[test]
fn a_number_is_passed_on_whole() {
    let spec = "signal word: number\nvar own = 0.1 + 1e-12\nvar got = [0, 0, 0]\n\
        A = word!(own, range: 2).spawn!(child, own: own).tick.word?words.near(a, 2)?g.near(child, 2)?c.\
        set(got: [nearest(words).value, max(o.own for o in g), mean(o.own for o in c)]).0\nIdle = 0";
    let scene = kind("a", "A", "count = 2; at = [0, 0, 0]")
        + &kind("child", "Idle", "count = 0; vars.own = 0.0");
    for run in every_way(2, &scene, spec) {
        assert_eq!(vector(&run, "got"), [0.1 + 1e-12; 3]);
    }
}

#[test]
fn bodies_that_just_touch_can_start_and_go_no_deeper() {
    for radius in [0.1, 0.2, 0.3, 0.5, 1.1] {
        let ball = |name, at: String| kind(name, "Press", &format!("at = {at}; radius = {radius}"));
        let scene = "[world]\nsize = [30, 9, 9]\n[run]\nticks = 12\n\
            [[solids]]\nshape = 'box'\nsize = [30, 4, 4]\nat = [15, 7, 2]\n"
            .to_owned()
            + &ball("first", format!("[3, 3, {radius}]"))
            + &ball("second", format!("['3 + 2 * {radius}', 3, {radius}]"))
            + &ball("third", format!("[3, 7, '4 + {radius}']"));
        let mut simulation =
            try_load(&scene, "Press = move!([0.5, 0, -1]).tick.Press", &Options::new()).unwrap();
        simulation.run_checked().unwrap();
        assert!(simulation.actors().all(|ball| ball.position()[0] > 7.0), "they slide at {radius}");
        let closer = scene.replace("3 + 2 *", "3 + 1.9999 *");
        assert!(try_load(&closer, "Press = 0", &Options::new()).is_err());
    }
}
