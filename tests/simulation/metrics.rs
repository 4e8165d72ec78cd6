//! `ever`, metrics with no value, and compiled metrics against interpreted ones.

use crate::support::*;
use sillage::{Engine, Options, Simulation, Vectors};

const MARCH: &str = "var load = uniform(1, 2)\nvar rank_of = id % 7\n\
    March = when (now == 30) die!.0 else move!([1, 0, 0]).tick.March\nStand = 0";

fn troop(rest: &str) -> String {
    kind("scout", "March", "count = 20; at = [0, 0, 0]; tags = 'all'")
        + "[actors.rock]\ntags = 'all'\n"
        + rest
}

fn finished(scene: &str) -> Simulation {
    let mut simulation = try_load(scene, MARCH, &Options::new()).unwrap();
    simulation.run().unwrap();
    simulation
}

#[test]
fn ever_holds_whatever_stands_around_it() {
    let at_four = "ever(s.position.x == 4)";
    let metrics = [
        ("ever(now == 9) and ever(now == 2)".to_owned(), 1.0),
        ("now < 12 or ever(now == 2)".into(), 1.0),
        ("if now > 10 then (if ever(now == 2) then 5 else 6) else 7".into(), 5.0),
        ("now > 10 and (let (n: now * 2) ever(n == 6))".into(), 1.0),
        ("now > 10 and ever(now == 6 and ever(now == 2))".into(), 1.0),
        ("ever(now == 2 and ever(now == 6))".into(), 0.0),
        ("now > 10 and ever(1 / (now - 3) == 1)".into(), 1.0),
        (format!("count({at_four} for s in scout if s.position.x > 10)"), 20.0),
        (format!("count(s.position.x > 10 and {at_four} for s in scout)"), 20.0),
        (format!("if now > 10 then count({at_four} for s in all) else 0"), 20.0),
        ("count(s.kind == scout and now > 10 and ever(s.rank_of == now) for s in all)".into(), 20.0),
        ("let (far: mean(t.position.x for t in scout)) count(now > 10 and ever(far == 3 and s.id < 4) for s in scout)".into(), 4.0),
    ];
    let lines = (0..).zip(&metrics).map(|(index, (text, _))| format!("m{index} = '{text}'\n"));
    let simulation =
        finished(&troop(&format!("[run]\nticks = 15\n[metrics]\n{}", lines.collect::<String>())));
    for (index, (text, expected)) in metrics.iter().enumerate() {
        assert_eq!(metric(&simulation, &format!("m{index}")), *expected, "{text}");
    }
}

#[test]
fn ever_is_watched_in_ends_expectations_and_events() {
    let ended = finished(&troop("[run]\nuntil = 'count(scout) == 0 and ever(count(scout) > 0)'"));
    assert_eq!(ended.now(), 31);
    let expecting =
        finished(&troop("[run]\nticks = 9\n[expect]\nalways = ['now < 8 or not ever(now == 1)']"));
    assert_eq!(expecting.unmet_expectations()[0].message, "this does not hold at tick 8");
    let events = "[run]\nticks = 9\n[[events]]\nwhen = 'now == 7 and ever(now == 1)'\nadd = { kind = 'rock', count = 3 }";
    assert_eq!(finished(&troop(events)).summary().kinds[1].1, 4);
}

#[test]
fn a_metric_with_no_value_passes_that_on_and_is_named_once() {
    let scene = "[metrics]\nratio = '6 / (now % 4 - 3)'\nsum_of = 'last.sum_of + ratio'\nearlier = 'last.ratio'";
    let mut simulation = after(4, scene, "");
    assert_eq!(metric(&simulation, "ratio"), -2.0);
    assert!(simulation.metric("earlier").is_err() && simulation.metric("sum_of").is_err());
    simulation.advance(10).unwrap();
    assert_eq!(metric(&simulation, "earlier"), -3.0);
    assert!(simulation.metric("sum_of").is_err());
    let said: Vec<_> = simulation.missing_values().into_iter().map(|it| it.message).collect();
    let first =
        |(name, tick)| format!("`{name}` first had no value at tick {tick}: division by zero");
    assert_eq!(said, [("ratio", 3), ("sum_of", 3), ("earlier", 4)].map(first));
}

#[test]
fn a_condition_with_no_value_does_not_hold() {
    let simulation = finished(&troop(
        "[run]\nticks = 40\nuntil = 'min(s.load for s in scout) > 9'\n\
         [[events]]\nwhen = '1 / count(scout) > 2'\nadd = { kind = 'rock', count = 1 }",
    ));
    assert_eq!((simulation.now(), simulation.summary().actors), (40, 1));
    let said = simulation.missing_values();
    assert!(said[0].message.starts_with("an event's `when` first had no value at tick 31"));
    assert!(said[1].message.starts_with("`run.until` first had no value at tick 31"));
}

#[test]
fn compiled_metrics_equal_interpreted_ones_on_any_threads() {
    let metrics = [
        "mean(a.velocity * a.load for a in all if a.kind != rock)",
        "sum(a.heading.x * exp(-9 * a.mass) for a in all)",
        "mean(length(a.position - mean(b.position for b in all)) ^ 2 for a in all)",
        "sum(a.id * a.id * 1000 for a in all)",
        "sum(a.id + 3000000000 for a in all)",
        "max(a.rank_of for a in scout) + min(a.radius - a.mass for a in all)",
        "argmax(a.rank_of for a in scout if a.id > 40).id",
        "count(a.load > last.m7 / 20000 + 1 for a in scout)",
        "sum(uniform(0, a.mass) for a in all)",
        "mean(min(length(between(p.position, q.position)) for q in all if q.id != p.id) for p in flag)",
        "count(ever(a.position.x > 50) for a in all)",
        "sum(if a.id < 0 then 1 / (now - now) else 2 for a in all)",
        "sum(1 / (a.id % 5000 - 77) + sqrt(9000 - a.id) for a in all)",
        "sum(a.load for a in all)",
    ];
    let lines = (0..).zip(metrics).map(|(index, text)| format!("m{index} = '{text}'\n"));
    let scene = "[world]\nsize = [90, 70, 5]\n".to_owned()
        + &kind("scout", "March", "count = 18000; tags = 'all'; mass = 'uniform(0.1, 9)'")
        + &kind("flag", "Stand", "count = 3; tags = 'all'")
        + "[actors.rock]\ntags = 'all'\ncount = 30\n[metrics]\n"
        + &lines.collect::<String>();
    let results = |options: Options| {
        let mut simulation = try_load(&scene, MARCH, &options).unwrap();
        simulation.advance(2).unwrap();
        let value = |index| simulation.metric(&format!("m{index}")).map_err(|it| it.to_string());
        (0..metrics.len()).map(value).collect::<Vec<_>>()
    };
    let expected = results(Options::new().threads(1).engine(Engine::Reference));
    assert!(expected[..12].iter().all(Result::is_ok), "{expected:?}");
    assert!(expected[12].as_ref().unwrap_err().contains("division by zero"));
    assert!(expected[13].as_ref().unwrap_err().contains("rock 18003 has no var"));
    for (threads, vectors) in (1..).zip(Vectors::ALL) {
        assert_eq!(results(Options::new().threads(threads).vectors(vectors)), expected);
    }
}
