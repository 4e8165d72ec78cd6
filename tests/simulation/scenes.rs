//! Params, draws, metrics, events and expectations.

use crate::support::*;
use sillage::{Options, Simulation, Value};

const DRIFT: &str = "param pace = 1.0\nvar mood = 0\nA = move!([pace, 0, 0]).tick.A";

#[test]
fn numbers_are_expressions_over_params_in_any_order() {
    let scene = "[params]\nrest = '50 - n'\nn = 10\n[actors.few]\ncount = 'n'\n[actors.many]\ncount = 'rest'";
    let counts = |options: Options| {
        try_load(scene, "", &options)
            .unwrap()
            .summary()
            .kinds
            .iter()
            .map(|kind| kind.1)
            .collect::<Vec<_>>()
    };
    assert_eq!(counts(Options::new()), [10, 40]);
    assert_eq!(counts(Options::new().set("params.n=2 * 3").set("+actors.new.count=1")), [6, 44, 1]);
}

#[test]
fn a_number_in_a_kind_is_drawn_for_each_actor() {
    let scene = kind(
        "one",
        "A",
        "count = 4000; at = [0, 0, 0]; mass = 'normal(2, 0.3)'; params = { pace = 'uniform(1, 3)' }",
    ) + "[metrics]\nheavy = 'mean(a.mass for a in one)'\nspread = 'sqrt(mean((a.mass - mean(b.mass for b in one)) ^ 2 for a in one))'\n\
           slow = 'mean(if a.position.x < 3 then 1 else 0 for a in one)'";
    let simulation = after(2, &scene, DRIFT);
    let found = ["heavy", "spread", "slow"].map(|name| metric(&simulation, name));
    assert!(distance(found, [2.0, 0.3, 0.25]) < 0.03, "{found:?}");
}

#[test]
fn last_lets_a_metric_add_up_in_full_precision() {
    let scene = "[metrics]\ntotal = 'if now == 0 then 1e9 else last.total + 0.5'\nticks = 'now'\nbefore = 'last.ticks'\nlate = 'ever(now == 3)'";
    let simulation = after(5, scene, "");
    assert_eq!(
        ["total", "before", "late"].map(|name| metric(&simulation, name)),
        [1e9 + 2.5, 4.0, 1.0]
    );
}

#[test]
fn ever_remembers_for_each_actor() {
    let scene = kind("one", "A", "count = 3; at = [0, 0, 0]")
        + "[metrics]\nmet = 'count(ever(a.position.x == a.id + 2) for a in one)'";
    assert_eq!(
        [1, 2, 3, 9].map(|ticks| metric(&after(ticks, &scene, DRIFT), "met")),
        [0.0, 1.0, 2.0, 3.0]
    );
}

#[test]
fn a_metric_without_a_value_does_not_stop_the_run() {
    let simulation = after(2, "[actors.none]\ncount = 0\n[metrics]\nshare = '1 / count(none)'", "");
    assert_eq!(simulation.summary().metrics, [("share".into(), None)]);
    assert!(simulation.metric("share").unwrap_err().to_string().contains("division by zero"));
}

#[test]
fn an_event_sets_a_param_and_all_that_depends_on_it() {
    let scene = "[params]\ngear = 1\n".to_owned()
        + &kind("one", "A", "at = [0, 0, 0]; params = { pace = '10 * gear' }")
        + "[[events]]\nat = 2\nset = { params.gear = 'gear + count(one)' }\n[[events]]\nat = 3\nset = { 'actors.one.vars.mood' = 7, 'actors.one.max_speed' = 1 }";
    let simulation = after(4, &scene, DRIFT);
    let actor = simulation.actors().next().unwrap();
    assert_eq!(
        (actor.position()[0], actor.var("mood")),
        (10.0 + 10.0 + 20.0 + 1.0, Some(Value::Integer(7)))
    );
}

#[test]
fn an_event_turns_a_source_off() {
    let scene = "[scents.musk]\n[[sources]]\nname = 'vent'\nscent = 'musk'\nat = [0, 0, 0]\nrate = 2\namount = 1\n[[events]]\nat = 3\nset = { sources.vent.rate = 0 }";
    assert!((after(9, scene, "").summary().scents[0].1.emitted - 7.0).abs() < 1e-6);
}

#[test]
fn a_condition_fires_once_unless_it_repeats() {
    let scene = |repeat: bool| {
        format!(
            "[actors.one]\ncount = 0\n[[events]]\nwhen = 'now % 2 == 1'\nrepeat = {repeat}\nadd = {{ kind = 'one', count = 3 }}"
        )
    };
    assert_eq!([false, true].map(|repeat| after(6, &scene(repeat), "").actors().len()), [3, 9]);
}

#[test]
fn an_event_places_actors_apart_and_they_keep_their_state() {
    let scene = kind("one", "A", "count = 30; radius = 0.5; vars = { mood = 4 }")
        + "[run]\nticks = 3\n[[events]]\nat = 3\nplace = { kind = 'one', region = { at = [100, 0, 0], radius = 4 } }";
    let mut simulation = after(0, &scene, DRIFT);
    simulation.run_checked().unwrap();
    assert!(simulation.actors().all(|actor| distance(actor.position(), [100.0, 0.0, 0.0]) <= 4.0));
    assert_eq!(numbers(&simulation, "mood"), [4.0; 30]);
}

#[test]
fn expectations_name_the_first_tick_at_which_they_fail() {
    let scene =
        "[run]\nticks = 9\n[expect]\nalways = ['now != 4', 'now >= 0']\nfinally = 'now == 8'";
    let messages = |simulation: &Simulation| {
        simulation
            .unmet_expectations()
            .into_iter()
            .map(|problem| problem.message)
            .collect::<Vec<_>>()
    };
    assert_eq!(messages(&after(8, scene, "")), ["this does not hold at tick 4"]);
    assert_eq!(
        messages(&after(9, scene, "")),
        ["this does not hold at tick 4", "this does not hold at tick 9"]
    );
    let mut checked = after(0, scene, "");
    assert!(checked.run_checked().is_err() && checked.now() == 4);
}

#[test]
fn groups_and_children_are_placed_in_their_parents_frames() {
    let scene = "[groups.arm]\nchildren = [{ shape = 'box', size = [1, 1, 1], at = [4.5, 0.5, 0.5] }]\n\
                 [[solids]]\nat = [10, 0, 0]\nchildren = [{ group = 'arm' }, { group = 'arm', rotate = 90, at = [0, 0, 3] }]";
    let simulation = after(0, scene, "");
    let is_solid = |point| !simulation.parcels(point).is_empty();
    assert_eq!(
        [[14.5, 0.5, 0.5], [9.5, 4.5, 3.5], [14.5, 0.5, 3.5], [4.5, 0.5, 0.5]].map(is_solid),
        [true, true, false, false]
    );
}

#[test]
fn a_solid_is_never_turned_by_radians_that_were_meant_as_degrees() {
    let load = |rotate: &str| {
        let scene = format!(
            "params = {{ turn = '90deg', a2deg = 5 }}\n\
             solids = [{{ shape = 'box', size = [4, 1, 1], rotate = {rotate} }}]"
        );
        crate::support::try_load(&scene, "", &sillage::Options::new())
    };
    for rotate in ["'90deg'", "'2 * 22.5deg'", "[0, '-30deg', 0]"] {
        let error = load(rotate).err().unwrap().to_string();
        assert!(
            error.contains("`rotate` is in degrees, and `deg` has turned this into radians"),
            "{error}"
        );
    }
    for rotate in ["90", "'turn / 1deg'", "'a2deg'"] {
        load(rotate).unwrap();
    }
}
