//! Wind and scent among solids, inlets and outlets, and the slope that a nose finds.

use super::{FEEL, concentration, ledger};
use crate::support::*;
use sillage::Simulation;

/// Of all the voxels of a plane.
fn strongest(simulation: &Simulation, [wide, deep]: [u32; 2]) -> f64 {
    let centre = |at: u32| [f64::from(at % wide) + 0.5, f64::from(at / wide) + 0.5, 0.0];
    (0..wide * deep).map(|at| concentration(simulation, centre(at))).fold(0.0, f64::max)
}

#[test]
fn scent_piles_up_neither_at_a_solid_nor_at_the_worlds_edge() {
    for boundary in ["wall", "open", "wrap"] {
        let scene = format!(
            "world = {{ size = [40, 30], boundary = '{boundary}' }}\nscents.musk.initial = 1\n\
             wind = {{ velocity = [0.8, 0.5], gusts = {{ strength = 0.5, interval = 4 }} }}\n\
             solids = [{{ shape = 'box', size = [3, 14], at = [28, 20], rotate = 25 }}]"
        );
        let found = strongest(&after(12, &scene, ""), [40, 30]);
        assert!((found - 1.0).abs() < 1e-4, "{boundary}: {found}");
    }
}

const BARN: &str = "world = { size = [70, 40], boundary = 'open' }\nwind.velocity = [-1, 0]\nscents.musk = {}\n\
                    run.warmup = 200\nsources = [{ scent = 'musk', at = [60.5, 20.5], rate = 1 }]\n\
                    solids = [{ shape = 'box', size = [8, 13], at = [30, 20.5] }]\n";

#[test]
fn a_plume_parts_at_a_barn_and_all_of_it_passes() {
    let simulation = after(0, BARN, "");
    let at = |x, y| concentration(&simulation, [x, y, 0.0]);
    assert!(at(34.5, 20.5) < at(50.5, 20.5) && at(30.5, 27.5) > 0.1 * at(50.5, 20.5));
    assert!((at(30.5, 27.5) / at(30.5, 13.5) - 1.0).abs() < 0.05);
    let passing = (ledger(&after(20, BARN, "")).escaped - ledger(&simulation).escaped) / 20.0;
    assert!((passing - 1.0).abs() < 0.05, "{passing}");
}

#[test]
fn climbers_at_the_windward_wall_meet_no_false_peak() {
    let climbers = "count = 30; region = { at = [36, 20.5], size = [2, 10] }; speed = 1";
    let spec = "sensor nose = olfaction(musk)\nA = smell(nose)?air.move!(unit(air.slope)).tick.A";
    let simulation = after(60, &(BARN.to_owned() + &kind("robot", "A", climbers)), spec);
    assert!(simulation.actors().all(|it| distance(it.position(), [60.5, 20.5, 0.0]) < 3.0));
}

#[test]
fn a_drifting_leaf_goes_round_the_barn_in_the_wind_that_it_feels() {
    let scene = BARN.to_owned() + &kind("leaf", "Feel", "at = [50, 22]; drift = 1");
    let mut simulation = after(0, &scene, FEEL);
    let mut fastest: f64 = 0.0;
    for _ in 0..45 {
        simulation.step().unwrap();
        fastest = fastest.max(-vector(&simulation, "felt")[0]);
    }
    let leaf = simulation.actors().next().unwrap().position();
    assert!(leaf[0] < 24.0 && fastest > 1.2, "{leaf:?} at {fastest}");
}

/// Two rooms, with a door of 2 m between them.
const ROOMS: &str = "world.size = [30, 12]\nscents.musk.diffusivity = 0.05\n\
                     sources = [{ scent = 'musk', at = [5, 6], rate = 1 }]\n\
                     solids = [{ shape = 'box', size = [2, 10], at = [15, 5] }, { name = 'grille', shape = 'box', size = [1, 3], at = [29.5, 2.5] }]\n\
                     inlets = [{ name = 'fan', at = [0, 6], size = [1, 4], speed = 0.5 }]\noutlets = [{ solid = 'grille' }]\n";

#[test]
fn a_fan_drives_gas_through_a_door_and_out_until_an_event_stops_it() {
    let stop = "events = [{ at = 1500, set = { 'inlets.fan.speed' = 0.0 } }]\n";
    let scene = format!("{ROOMS}{stop}{}", kind("vane", "Feel", "at = [15, 11]"));
    let spec = "var felt = [0, 0, 0]\nFeel = (wind?it.set(felt: it).tick.Feel) else set(felt: [0, 0]).tick.Feel";
    let mut simulation = after(1500, &scene, spec);
    // 2 m³ a second pass the door, and each takes half a mole away.
    assert!((vector(&simulation, "felt")[0] - 1.0).abs() < 0.01);
    assert!((concentration(&simulation, [26.0, 4.0, 0.0]) - 0.5).abs() < 0.05);
    assert!(ledger(&simulation).drift() < 1e-4);
    simulation.advance(2).unwrap();
    assert_eq!(vector(&simulation, "felt"), [0.0; 3]);
}

#[test]
fn a_source_that_holds_a_concentration_gives_a_straight_profile_along_a_pipe() {
    let scene = "world.size = [21, 1]\nscents.musk.diffusivity = 2\nrun.warmup = 600\n\
                 sources = [{ scent = 'musk', at = [0.5, 0.5], concentration = 4 }, { scent = 'musk', at = [20.5, 0.5], concentration = 0 }]";
    let simulation = after(0, scene, "");
    for (x, expected) in [(0.5, 4.0), (5.5, 3.0), (10.5, 2.0), (20.5, 0.0)] {
        let found = concentration(&simulation, [x, 0.5, 0.0]);
        assert!((found - expected).abs() < 0.05, "{found} at {x}");
    }
    assert!(ledger(&simulation).drift() < 1e-4);
}

#[test]
fn the_slope_points_at_the_source_from_every_side() {
    let scene = "world.size = [31, 31, 31]\nrun.warmup = 150\nscents.musk = { diffusivity = 0.4, decay = 0.02 }\n\
                 sources = [{ scent = 'musk', at = [15.5, 15.5, 15.5], rate = 1 }]\n"
        .to_owned()
        + &kind("fly", "A", "count = 400; region = { at = [15.5, 15.5, 15.5], radius = 10 }");
    let spec = "sensor nose = olfaction(musk, interpolate: true)\nvar aim = 0.0\n\
                A = smell(nose)?air.set(aim: dot(unit(air.slope), unit([15.5, 15.5, 15.5] - position))).0";
    let degrees: Vec<_> = numbers(&after(1, &scene, spec), "aim")
        .iter()
        .map(|it| it.min(1.0).acos().to_degrees())
        .collect();
    assert!(mean(&degrees) < 2.0, "{}", mean(&degrees));
}

#[test]
fn an_inlet_blows_through_its_true_area_whatever_the_voxels() {
    let fan = |shape: &str| {
        format!(
            "solids = [{{ name = 'fan', at = [4, 4], {shape} }}]\ninlets = [{{ solid = 'fan', speed = 1 }}]"
        )
    };
    let slot = |at: f64, width: f64| {
        format!("inlets = [{{ at = [0, {at}], size = [0.1, {width}], speed = 1 }}]")
    };
    for (voxel, inlet, metres, error) in [
        (0.4, slot(4.0, 1.0), 1.0, 1e-3),
        (0.25, slot(4.0, 0.3), 0.3, 1e-3),
        (0.25, slot(3.93, 1.61), 1.61, 1e-3),
        // Only the part that is on the wall counts.
        (0.25, slot(0.2, 0.6), 0.5, 1e-3),
        (0.1, fan("shape = 'box', size = [2, 2]"), 8.0, 1e-3),
        (0.1, fan("shape = 'box', size = [2, 2], rotate = 45"), 8.0, 0.05),
        (0.1, fan("shape = 'circle', radius = 1"), std::f64::consts::TAU, 0.05),
    ] {
        let scene = format!(
            "world = {{ size = [24, 8], voxel = {voxel} }}\n{inlet}\noutlets = [{{ at = [24, 4], size = [0.1, 8] }}]\n{}",
            kind("vane", "Feel", "at = [22, 4]")
        );
        let flow = 8.0 * vector(&after(1, &scene, super::FEEL), "felt")[0];
        assert!((flow / metres - 1.0).abs() < error, "{flow} from {inlet}");
    }
}
