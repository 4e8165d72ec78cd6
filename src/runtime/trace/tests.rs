use crate::actor::Obstacle;
use crate::fuzzing::programs::{generate, scene};
use crate::verify::act::Follower;
use crate::verify::{Budget, Exceeded};
use crate::{Options, Simulation};
use proptest::{prelude::*, test_runner::RngSeed};
use std::cell::Cell;

fn load(scene: &str, spec: &str) -> Simulation {
    let files = [("scene.toml", scene), ("spec.act", spec)];
    Simulation::from_texts(&files, &Options::new().threads(1)).unwrap()
}

/// Runs the scene, holding one actor to a system. Returns how many of its steps were followed, or
/// `None` at the first that the system lacks.
fn follow(mut run: Simulation, id: u32, model_of: &Simulation) -> Result<Option<usize>, Exceeded> {
    let kind = run.living_actor(id).unwrap().kind();
    let mut follower = Follower::new(&model_of.model.behaviour(kind).into(), Budget { states: 1 });
    let mut steps = 0;
    while let Some(actor) = run.living_actor(id).filter(|_| run.ticks_left() > 0) {
        let population = run.environment.view().population(actor);
        let turns = run.rehearse(actor).0;
        if !(0..population.info.vars.len())
            .all(|var| follower.observe(var, population.var(var, actor.row())))
        {
            return Ok(None);
        }
        for turn in turns {
            if !follower.follow(turn.unfolded(), &turn.chosen)?
                || !turn
                    .assigned
                    .iter()
                    .all(|(var, value)| follower.observe(*var, value.elements()[0]))
            {
                return Ok(None);
            }
            steps += 1;
        }
        if run.step().is_err() {
            break;
        }
    }
    Ok(Some(steps))
}

#[test]
fn every_run_of_a_generated_program_is_a_path_in_its_transition_system() {
    const CASES: u32 = 150;
    let steps = Cell::new(0);
    let finished = Cell::new(0);
    let config = ProptestConfig {
        cases: CASES,
        rng_seed: RngSeed::Fixed(4),
        failure_persistence: None,
        max_shrink_iters: 0,
        ..ProptestConfig::default()
    };
    proptest!(config, |(seed in any::<u64>(), id in 0..82u32)| {
    let scene = scene(seed);
    let spec = generate(seed);
            if let Ok(followed) = follow(load(&scene, &spec), id, &load(&scene, &spec)) {
                prop_assert!(followed.is_some(), "{spec}");
                steps.set(steps.get() + followed.unwrap_or(0));
                finished.set(finished.get() + 1);
            }
        });
    // A few programs branch too widely for the budget.
    assert!(finished.get() >= CASES * 8 / 10 && steps.get() > 3000, "{finished:?} {steps:?}");
}

const ALONE: &str =
    "[world]\ndimensions = 2\n[run]\nticks = 5\n[actors.ant]\nspec = 'spec.act'\ncount = 1";

#[test]
fn a_run_of_another_program_is_no_such_path() {
    let counter = |step| load(ALONE, &format!("var n: 0..20 = 0\nP = set(n: n + {step}).tick.P"));
    assert_eq!(follow(counter(1), 0, &counter(1)), Ok(Some(10)));
    assert_eq!(follow(counter(2), 0, &counter(1)), Ok(None));
    let guarded = |on| load(ALONE, &format!("var on = {on}\nP = when (on) tau.tick.P else tick.P"));
    assert_eq!(follow(guarded(true), 0, &guarded(false)), Ok(None));
}

#[test]
fn a_trace_says_why_each_branch_above_could_not_begin() {
    let spec = "var n = 0\nP = (Q | done?.0) \\ {done, c}\nQ = when (n > 0) done!.0\n\
        else near(ant, 5)?.tick.Q\nelse c?.0\nelse set(n: n + 7).tick.Q\nelse tau.0";
    let trace = load(ALONE, spec).trace(0).unwrap();
    let [first, last] = &trace.steps[..] else { panic!("it sets, then ticks") };
    let skipped: Vec<_> = first.passed_over.iter().map(|(at, why)| (at.line, *why)).collect();
    assert_eq!(
        skipped,
        [(3, Obstacle::GuardIsFalse), (4, Obstacle::NotOffered), (5, Obstacle::NoPartner)]
    );
    assert_eq!(
        (&*first.taken[0].text, &first.assigned[0]),
        ("set(n: n + 7)", &("n".into(), "7".into()))
    );
    assert_eq!((&*last.waits[0].0.text, last.waits[0].1), ("done?", Obstacle::NoPartner));
    assert!(load(ALONE, spec).trace(1).is_none());
}

#[test]
fn tracing_and_assertions_change_no_result() {
    for seed in 0..6 {
        let scene = scene(seed);
        let spec = generate(seed);
        let asserted = format!("assert never (chance(0.5)) and offered near(ant, 3)\n{spec}");
        let mut plain = load(&scene, &spec);
        let mut traced = load(&scene, &asserted);
        while plain.ticks_left() > 0 && plain.step().is_ok() {
            (0..82).for_each(|id| drop(traced.trace(id)));
            traced.step().unwrap();
            assert_eq!(plain.state_hash(), traced.state_hash());
        }
    }
}

#[test]
fn piling_up_is_an_error_before_tick_0_but_a_subroutine_is_none() {
    let loaded = |spec| {
        Simulation::from_texts(&[("scene.toml", ALONE), ("spec.act", spec)], &Options::new())
    };
    for spec in ["P = tick.(P | P)", "P = near(ant, 1)?.(W | tick.P) else tick.P\nW = tau.tick.W"] {
        assert!(loaded(spec).err().unwrap().to_string().contains("piles up"), "{spec}");
    }
    for spec in [
        "use timing\nP = (Sleep(500) | awake?.P) \\ {awake}",
        "P = Fork(40)\nFork(n) = when (n > 0) tau.(W | Fork(n - 1)) else tick.0\nW = tick.W",
        "var fuel = 3.0\nP = when (fuel > 0) set(fuel: fuel - 1).(W | P) else tick.P\nW = tick.W",
    ] {
        loaded(spec).unwrap().run().unwrap();
    }
}

#[test]
fn a_run_is_warned_of_what_the_text_shows() {
    let spec = "param idle = 1\nsignal call\nP = c!.P else call?.P else tick.P else tau.P";
    let warnings = load(ALONE, spec).model.warnings();
    let expected = ["`idle` is unused", "no partner", "sends the signal `call`", "unreachable"];
    assert_eq!(warnings.len(), expected.len());
    assert!(warnings.iter().zip(expected).all(|(warning, words)| warning.message.contains(words)));
}
