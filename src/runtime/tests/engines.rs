//! The compiled engine against the reference interpreter.

use crate::fuzzing::engines::{assert_engines_agree, history};
use crate::fuzzing::programs::{generate, scene};
use crate::{Options, Simulation, Vectors};
use proptest::{prelude::*, test_runner::RngSeed};

proptest! {
    #![proptest_config(ProptestConfig { cases: 300, rng_seed: RngSeed::Fixed(2), failure_persistence: None, max_shrink_iters: 0, ..ProptestConfig::default() })]

    #[test]
    fn compiled_equals_interpreted(
        seed in any::<u64>(),
        vectors in prop::sample::select(&Vectors::ALL[..]),
        threads in 1..4usize,
    ) {
        assert_engines_agree(&scene(seed), &generate(seed), vectors, threads);
    }
}

#[test]
fn generated_programs_live_die_and_mostly_run_to_the_end() {
    let runs: Vec<_> = (0..40)
        .map(|seed| history(&scene(seed), &generate(seed), &Options::new().threads(1)).1)
        .collect();
    let count = |test: fn(&Simulation) -> bool| runs.iter().filter(|run| test(run)).count();
    assert!(count(|run| run.now() == 8) >= 30);
    assert!(count(|run| run.environment.ids_used > 82) >= 5);
    assert!(count(|run| run.environment.living() < run.environment.ids_used as usize) >= 5);
}

#[test]
fn both_engines_have_the_same_faults() {
    let values = [
        "1 / (id - 50)",
        "0 / (id - 50)",
        "sqrt(49 - id)",
        "log(abs(id - 50))",
        "id % (id - 50)",
        "2147483598 + id",
        "-2147483599 - id",
        "id * 43000000",
        "floor(id * 4.3e7)",
        "5.2e306 * id * 0.7",
        "nobody.mass",
        "(if id == 50 then nobody else self).distance",
        "min(o.mass for o in others if id != 50)",
        "sum(1 / (o.id - 50) for o in others)",
        "sum(1000000000 for o in others)",
    ];
    for value in values {
        let spec = format!(
            "var x = 0.0\nMain = near(bug, 3)?others.set(x: {value}).tick.Main else tick.Main"
        );
        assert_eq!(
            assert_engines_agree(
                &scene(0).replace("params = { pace = 'uniform(0, 2)' }", ""),
                &spec,
                Vectors::Widest,
                2
            )
            .now(),
            0,
            "{value}"
        );
    }
}

#[test]
fn a_rule_may_begin_late_to_ask_who_its_neighbours_are() {
    let scene =
        "[world]\nsize = [60, 60]\n[run]\nticks = 4\n[actors.bug]\nspec = 'spec.act'\ncount = 900";
    // The first reads only what a search brings along. No column holds a mass that all share.
    for late in ["sum(o.id for o in all)", "nearest(all).id", "floor(sum(o.mass for o in all))"] {
        let spec = format!(
            "var x = 0\nvar turns = 0\n\
             Main = near(bug, 4)?all.set(turns: turns + 1).move!(mean(o.offset for o in all) / 9).(\
             when (turns > 2 and id > 700) set(x: {late}).tick.Main else tick.Main) else tick.Main"
        );
        let ran = assert_engines_agree(scene, &spec, Vectors::Widest, 2);
        assert!(ran.actors().any(|actor| actor.var("x").and_then(|x| x.as_number()) > Some(0.0)));
    }
}

#[test]
fn fused_arithmetic_takes_a_constant_in_any_place() {
    let scene =
        "[world]\nsize = [9, 9, 9]\n[run]\nticks = 2\n[actors.bug]\nspec = 'spec.act'\ncount = 90";
    let x = "o.offset.x";
    let y = "o.offset.y";
    let z = "o.offset.z";
    let terms = [
        format!("{x} * {x} + {y}"),
        format!("{x} * {x} + {y} * {y}"),
        format!("{x} * 0.3 + {y}"),
        format!("{y} + 0.3 * {x}"),
        format!("0.3 * {x} + {y} * {z}"),
        format!("{y} * {z} + {x} * 0.3"),
        // The constant is also needed as a column.
        format!("{x} * 0.3 + {y} * 0.3"),
        format!("(if {x} < 0.3 then 0.7 else 0.3) - 0.3"),
        format!("(if {x} < 0.0 then 0.0 else 0.7) * {y}"),
        format!("if 0.3 < {x} then 0.7 else {y}"),
    ];
    for term in terms {
        let spec = format!(
            "var x = 0.0\nMain = near(bug, 3)?all.set(x: sum({term} for o in all)).tick.Main else tick.Main"
        );
        let ran = assert_engines_agree(scene, &spec, Vectors::Widest, 1);
        assert_eq!((ran.now(), ran.slow_batches), (2, 0), "{term}");
    }
}

#[test]
fn groups_larger_than_a_column_are_summed_alike() {
    let scene =
        "[world]\nsize = [9, 9, 9]\n[run]\nticks = 2\n[actors.bug]\nspec = 'spec.act'\ncount = 700";
    let spec = "var place = 0\nMain = near(bug, 99)?all.move!(mean(o.offset for o in all) / 9).set(place: rank(o.position.x for o in all)).tick.Main";
    assert_eq!(assert_engines_agree(scene, spec, Vectors::Widest, 2).now(), 2);
}
