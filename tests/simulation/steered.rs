//! A simulation that a program reads, steers, resets and copies.

use crate::support::*;
use sillage::{Array, Engine, ErrorKind, Layout, Options, Simulation, Task, Values, Worlds};
use std::path::Path;

const SCENE: &str = "
params.pace = 1.0
world = { size = [30, 30], boundary = 'wrap' }
actors.bug = { spec = 'spec.act', count = 700, params.pace = 'pace' }
metrics.pushes = 'sum(length(b.way) for b in bug)'
";
const SPEC: &str = "
param pace = 1.0
input way = [0, 0]
input fate: 0..2 = 0
var felt = [0, 0]
Bug = when (fate == 1) die!.0 else when (fate == 2) spawn!(bug).Go else Go
Go = near(bug, 2)?others.set(felt: mean(o.way for o in others)).move!(pace * way).tick.Bug else tick.Bug
";

fn ids(simulation: &Simulation) -> Vec<i64> {
    let Values::Integers(ids) = simulation.get("bug", "id").unwrap().values else { panic!() };
    ids
}

/// Each bug's inputs follow from its id and the tick.
fn steer(simulation: &mut Simulation, ticks: u64) {
    for _ in 0..ticks {
        let (ids, now) = (ids(simulation), simulation.now() as i64);
        let ways = ids.iter().flat_map(|id| [(id % 7 - 3) as f64 / 4.0, (now % 3) as f64]);
        let ways = Array::of_numbers([ids.len(), 2], ways.collect::<Vec<_>>());
        simulation.put("bug", "way", &ways).unwrap();
        let fates =
            ids.iter().map(|id| Some((id * 31 + now) % 9).filter(|it| *it < 3).unwrap_or(0));
        let fates = Array { shape: vec![ids.len()], values: Values::Integers(fates.collect()) };
        simulation.put("bug", "fate", &fates).unwrap();
        assert_eq!(simulation.get("bug", "way").unwrap(), ways);
        simulation.advance_while(1, |_| true).unwrap();
    }
}

#[test]
fn inputs_give_one_hash_in_both_engines_on_any_threads_and_in_any_order_of_rows() {
    let hash = |options: Options| {
        let mut simulation = try_load(SCENE, SPEC, &options).unwrap();
        steer(&mut simulation, 6);
        let listed: Vec<i64> = simulation.actors().map(|actor| actor.id().into()).collect();
        assert!(ids(&simulation) == listed && listed.last() > Some(&700) && listed[0] > 0);
        simulation.state_hash()
    };
    let expected = hash(Options::new().threads(1).engine(Engine::Reference));
    assert_eq!(hash(Options::new().threads(3)), expected);
    let shuffled = Layout { cell_scale: 3.0, shuffles_rows: true };
    assert_eq!(hash(Options::new().threads(1).layout(shuffled)), expected);
}

#[test]
fn ids_that_lie_far_apart_come_in_order_too() {
    let mut simulation = after(0, SCENE, SPEC);
    simulation.put("bug", "fate", &Array::of_numbers([], [1.0])).unwrap();
    simulation.put_for("bug", "fate", &[699, 3, 250], &Array::of_numbers([], [0.0])).unwrap();
    simulation.step().unwrap();
    assert_eq!(ids(&simulation), [3, 250, 699]);
}

#[test]
fn a_metric_sees_an_input_at_once_and_a_refused_one_changes_nothing() {
    let mut simulation = after(1, SCENE, SPEC);
    assert_eq!(metric(&simulation, "pushes"), 0.0);
    simulation.put("bug", "way", &Array::of_numbers([2], [3.0, 4.0])).unwrap();
    assert_eq!(metric(&simulation, "pushes"), 3500.0);
    let hash = simulation.state_hash();
    for wrong in [Array::of_numbers([2], [1.0, f64::NAN]), Array::of_numbers([700, 2], [1.0; 9])] {
        assert_eq!(simulation.put("bug", "way", &wrong).unwrap_err().kind(), ErrorKind::Input);
    }
    assert_eq!(simulation.state_hash(), hash);
}

#[test]
fn input_is_still_a_name() {
    let spec = "var input = 2\ninput more = 3\nvar sum = input\nA = (input!(input).0 | input?input.set(sum: input + more).0)";
    assert_eq!(numbers(&after(1, &kind("a", "A", ""), spec), "sum"), [5.0]);
    let unfinished = try_load(&kind("a", "A", ""), "A = tick.\ninput more = 3", &Options::new());
    assert_eq!(unfinished.err().unwrap().problems()[0].location.as_ref().unwrap().line, 1);
}

#[test]
fn a_reset_of_any_shipped_scene_is_a_load_with_that_seed() {
    let scenes = files(Path::new("scenes"), "toml").into_iter();
    for scene in scenes.filter(|scene| !scene.starts_with("scenes/bench")) {
        let options = Options::new().threads(1).set("run.warmup=0");
        let mut reset = Simulation::load(&scene, &options).unwrap();
        reset.step().and_then(|()| reset.reset(Some(77))).unwrap();
        let mut loaded = Simulation::load(&scene, &options.seed(77)).unwrap();
        reset.advance(2).and_then(|()| loaded.advance(2)).unwrap();
        assert_eq!(reset.state_hash(), loaded.state_hash(), "{}", scene.display());
    }
}

#[test]
fn what_a_scene_draws_follows_a_reset_and_so_does_what_a_change_draws() {
    let scatter = "solids = [{ shape = 'scatter', size = [20, 20], at = [15, 15], share = 0.3 }]";
    for more in ["", scatter, "actors.stone.count = '1 + random(99)'"] {
        let hash = |mut simulation: Simulation| {
            simulation.set(&["params.pace='uniform(0.1, 1)'"]).unwrap();
            simulation.add("{ kind = 'bug', count = '1 + random(99)' }").unwrap();
            steer(&mut simulation, 2);
            let mut copy =
                Simulation::from_bytes(&simulation.to_bytes().unwrap(), &Options::new()).unwrap();
            steer(&mut copy, 1);
            steer(&mut simulation, 1);
            assert_eq!(copy.state_hash(), simulation.state_hash(), "{more}");
            simulation.state_hash()
        };
        let scene = format!("{SCENE}{more}");
        let mut reset = after(1, &scene, SPEC);
        reset.reset(Some(5)).unwrap();
        let loaded = try_load(&scene, SPEC, &Options::new().seed(5)).unwrap();
        assert_eq!(hash(reset), hash(loaded), "{more}");
    }
}

#[test]
fn setting_one_key_over_and_over_keeps_only_its_last_value() {
    let mut simulation = after(0, SCENE, SPEC);
    let mut size_after = |times: usize| {
        (0..times).for_each(|_| simulation.set(&["params.pace=0.5"]).unwrap());
        simulation.to_bytes().unwrap().len()
    };
    assert_eq!(size_after(1), size_after(20));
}

#[test]
fn a_fault_in_one_of_many_worlds_names_it_and_needs_a_reset() {
    let spec = "input n = 1.0\nvar pay = 0.0\nA = set(pay: 1 / n).tick.A";
    let task = Task::new("a", &["id"], "pay");
    let mut worlds = Worlds::new(&after(0, &kind("a", "A", ""), spec), &task, 3).unwrap();
    worlds.reset(&[7, 8, 9]).unwrap();
    let error = worlds.step(&[1.0, 0.0, 1.0]).unwrap_err();
    assert!(error.to_string().contains("in world 1 with seed 8, a 0 at tick 0"), "{error}");
    assert_eq!(worlds.step(&[1.0; 3]).unwrap_err().kind(), ErrorKind::Input);
    worlds.reset(&[7, 8, 9]).unwrap();
    assert_eq!(worlds.step(&[1.0, 2.0, 4.0]).unwrap().rewards, [1.0, 0.5, 0.25]);
}
