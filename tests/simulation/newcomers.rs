//! What a first scene gets wrong, and what it is then told or given.

use crate::support::*;
use sillage::Options;

fn refusal(scene: &str, spec: &str) -> String {
    try_load(scene, spec, &Options::new()).err().expect("it was accepted").to_string()
}

fn warnings(ticks: u64, scene: &str, spec: &str) -> Vec<String> {
    after(ticks, scene, spec).warnings().iter().map(ToString::to_string).collect()
}

#[test]
fn a_crowd_is_refused_ticks_in_which_it_would_jam() {
    let spec = "use crowd\nGo = Stride(kind, [1, 0], 1.3) | tick.Go";
    let scene = |world: &str| {
        format!(
            "world = {{ size = [9, 9]{world} }}\nactors.fan = {{ spec = 'spec.act', count = 3 }}"
        )
    };
    assert!(refusal(&scene(""), spec).contains("set `world.dt = 0.1`"));
    assert_eq!(after(2, &scene(", dt = 0.1"), spec).now(), 2);
}

#[test]
fn a_requirement_binds_the_scene_and_its_events() {
    let spec =
        "param legs = 6\nrequire \"legs come in pairs\" legs % 2 == 0\nvar require = 1\nA = tick.A";
    let scene = |rest: &str| format!("actors.bug = {{ spec = 'spec.act', at = [0, 0, 0]{rest}");
    assert_eq!(after(1, &scene(" }"), spec).now(), 1);
    let event = " }\nevents = [{ at = 5, set = { actors.bug.params.legs = 5 } }]";
    for odd in [", params.legs = 5 }", event] {
        let said = refusal(&scene(odd), spec);
        assert!(said.contains("legs come in pairs") && said.contains("spec.act:2"), "{said}");
    }
    let drawn = scene(", params.legs = 'if chance(0.5) then 4 else 6' }");
    assert!(refusal(&drawn, spec).contains("must be known before the run"));
    assert!(refusal(&scene(" }"), "require dt < 1\nA = 0").contains("a reason in quotes"));
}

#[test]
fn a_kind_that_steers_with_no_speed_is_warned_of() {
    let said = |rest: &str, spec: &str| {
        warnings(
            0,
            &format!("world.size = [9, 9]\nactors.cow = {{ spec = 'spec.act'{rest} }}"),
            spec,
        )
    };
    let steers = "A = steer!([1, 0]).tick.A";
    assert!(said("", steers)[0].contains("set `actors.cow.speed`"));
    assert!(said(", speed = 0", steers).is_empty());
    assert!(said(", drift = 1", steers).is_empty());
    assert!(said("", "A = move!([1, 1]).tick.steer!([1, 0]).tick.A").is_empty());
}

#[test]
fn a_door_that_only_the_voxels_close_is_warned_of() {
    let spec = "sensor pilot = planner()
        A = plan!(pilot, [14, 5]).tick.B
        B = route(pilot)?way.move!(limit(way.offset, 1)).tick.B";
    let room = |voxel: f64, door: f64| {
        format!(
            "world = {{ size = [16, 10], voxel = {voxel:?} }}
             actors.guest = {{ spec = 'spec.act', at = [3, 3], radius = 0.2 }}
             [[solids]]
             shape = 'box'
             at = [10, 5]
             size = [0.2, 10]
             children = [{{ shape = 'box', size = [1, {door:?}], cut = true }}]"
        )
    };
    assert!(warnings(2, &room(1.0, 0.9), spec)[0].contains("set `world.voxel = 0.5`"));
    assert!(warnings(2, &room(0.5, 0.9), spec).is_empty());
    assert!(after(30, &room(0.5, 0.9), spec).actors().all(|it| it.position()[0] > 13.0));
    assert!(warnings(2, &room(1.0, 0.1), spec).is_empty(), "no voxels would let it through");
}

#[test]
fn an_event_can_give_a_fraction_to_what_started_whole() {
    let spec = "param pace = 1\nvar fuel = 4\nvar gone = 0\nA = set(gone: gone + pace).tick.A";
    let ran = |kind: &str, set: &str| {
        let scene = format!(
            "params.p = 1
             actors.car = {{ spec = 'spec.act', at = [0, 0, 0]{kind} }}
             events = [{{ at = 2, set = {{ {set} }} }}]"
        );
        let ran = after(4, &scene, spec);
        [numbers(&ran, "gone")[0], numbers(&ran, "fuel")[0]]
    };
    assert_eq!(ran(", params.pace = 'p'", "params.p = 0.5"), [3.0, 4.0]);
    assert_eq!(ran(", params.pace = 'p'", "params.p = 'p / (2 * now)'"), [2.5, 4.0]);
    assert_eq!(ran("", "actors.car.params.pace = 0.5"), [3.0, 4.0]);
    assert_eq!(ran("", "actors.car.vars.fuel = 0.25"), [4.0, 0.25]);
}

#[test]
fn a_number_can_be_set_to_a_whole_one_during_a_run() {
    let spec = "param pace = 0.5\nvar gone = 0\nA = set(gone: gone + pace).tick.A";
    for (kind, change) in [(", params.pace = 'p'", "params.p=2"), ("", "actors.car.params.pace=2")]
    {
        let scene =
            format!("params.p = 0.5\nactors.car = {{ spec = 'spec.act', at = [0, 0, 0]{kind} }}");
        let mut ran = after(1, &scene, spec);
        ran.set(&[change]).unwrap();
        let mut copy = ran.try_clone().unwrap();
        for simulation in [&mut ran, &mut copy] {
            simulation.step().unwrap();
            assert_eq!(numbers(simulation, "gone"), [2.5]);
        }
    }
}

#[test]
fn radians_are_not_taken_for_the_degrees_of_a_solid() {
    let scene = |rotate: &str| {
        format!(
            "params = {{ turn = '90deg', same = 'turn', tilt = '90deg * 180 / pi' }}
             world.size = [9, 9]
             solids = [{{ shape = 'box', at = [4.5, 4.5], size = [7, 1], rotate = '{rotate}' }}]
             layers.air.initial = 'position.x > 0'
             metrics.is_upright = 'not field(air, [4.5, 2]) and field(air, [2, 4.5])'"
        )
    };
    for rotate in ["90deg", "turn", "-same", "turn / 2"] {
        assert!(refusal(&scene(rotate), "").contains("`rotate` is in degrees"), "{rotate}");
    }
    for rotate in ["90", "turn / 1deg", "90deg / 1deg", "tilt"] {
        assert_eq!(metric(&after(0, &scene(rotate), ""), "is_upright"), 1.0, "{rotate}");
    }
}

#[test]
fn a_point_on_a_face_is_in_the_voxel_above_it() {
    let scene = "world = { size = [1, 1], voxel = 0.1 }
        layers.column.initial = 'floor(position.x * 10)'
        scents.gas.diffusivity = 0
        sources = [{ scent = 'gas', at = [0.7, 0.3], amount = 1 }, { scent = 'gas', at = [1, 1], amount = 1 }]
        metrics.wrong = 'count(x for x in 0..9 if field(column, [x / 10, 0.05]) != x)'
        metrics.found = 'field(gas, [0.75, 0.35]) + field(gas, [0.95, 0.95])'";
    let ran = after(0, scene, "");
    assert_eq!((metric(&ran, "wrong"), metric(&ran, "found").round()), (0.0, 2000.0));
}
