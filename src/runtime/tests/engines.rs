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

#[test]
fn listing_what_may_hide_something_changes_nothing_that_is_seen() {
    let worlds = [
        "[30, 30]",
        "[14, 14, 14]",
        "[9, 9, 9]\nboundary = 'wrap'",
        "[8, 8]\nboundary = 'wrap'\nvoxel = 0.5",
    ];
    for (size, share) in worlds.into_iter().flat_map(|size| [0.0, 0.02, 0.3].map(|it| (size, it))) {
        let scene = format!(
            "[world]\nsize = {size}\n[run]\nticks = 3
            [[solids]]\nshape = 'scatter'\nsize = 'extent'\nat = 'extent / 2'\nshare = {share}
            [actors.bug]\nspec = 'spec.act'\ncount = 60\nradius = 'if chance(0.3) then 0 else uniform(0, 0.3)'"
        );
        let spec = "sensor eye = vision(range: 7, angle: 300deg)  sensor wide = vision(range: 5, samples: 4)
            var seen = 0  var glimpsed = 0
            Main = see(eye, bug)?some.see(wide, bug)?more.move!(wander())
                .set(seen: sum(o.id for o in some), glimpsed: sum(o.id for o in more)).tick.Main else tick.Main";
        assert_engines_agree(&scene, spec, Vectors::Widest, 1);
    }
}

#[test]
fn one_index_for_a_tag_finds_what_its_kinds_do() {
    let kind = |kind: usize| {
        format!(
            "[actors.k{kind}]\nspec = 'spec.act'\ntags = 'bug'\nspeed = 1\nmass = {}\ncount = {}\n",
            kind + 1,
            9 * kind
        )
    };
    let spec = "var found = 0  var weight = 0.0
        Main = near(bug, 4)?others.move!(wander()).set(found: sum(o.id for o in others),
            weight: mean(o.mass + o.weight + dot(o.offset, o.velocity) for o in others))
            .(when (chance(0.05)) die!.0 else tick.Main) else tick.Main";
    for world in ["size = [30, 20]\nboundary = 'wrap'", "size = [12, 12, 12]", "dimensions = 2"] {
        let scene =
            format!("[world]\n{world}\n[run]\nticks = 6\n") + &(0..7).map(kind).collect::<String>();
        assert_engines_agree(&scene, spec, Vectors::Widest, 2);
    }
}

#[test]
fn a_change_that_no_rule_reads_keeps_the_kernels() {
    let scene = "params.pace = 1.0\nworld.size = [9, 9]\nscents.musk = {}
        actors.bug = { spec = 'spec.act', params = { pace = 'pace' } }
        events = [{ at = 2, set = { scents.musk.decay = 0.5 } }, { at = 4, set = { params.pace = 2.0 } }]";
    let spec = "param pace = 0.0\nMain = move!([pace, 0]).tick.Main";
    let mut run =
        Simulation::from_texts(&[("a.toml", scene), ("spec.act", spec)], &Options::new()).unwrap();
    let first = std::sync::Arc::clone(run.automata[0].state(0));
    let is_kept = [3, 2].map(|ticks| {
        run.advance(ticks).unwrap();
        std::sync::Arc::ptr_eq(&first, run.automata[0].state(0))
    });
    assert_eq!(is_kept, [true, false]);
}

#[test]
fn a_tracked_scent_forgets_all_but_the_youngest_of_the_dead() {
    let mut run = Simulation::load("scenes/bench/footprints.toml", &Options::new()).unwrap();
    run.advance(300).unwrap();
    let known =
        run.view().scents()[0].contributors(run.view().solids(), glam::dvec3(16.0, 16.0, 0.0));
    let born = run.environment.ids_used;
    assert!(born > 200 && (40..=74).contains(&known.len()), "{known:?} of {born}");
    assert!(known.iter().filter(|id| **id < born - 80).count() <= 10);
}
