//! The elasticity paper, through the shipped spec.

use super::*;
use crate::support::*;
use glam::DVec3;

/// A porgy at the origin that swims along x, and sharks that face it. Nobody wanders.
fn encounter(mass: f64, sharks: &[[f64; 3]], rest: &str) -> Simulation {
    let calm = "speed = 1; params = { whim = 0 }";
    let porgy = format!(
        "{calm}; tags = 'prey'; mass = {mass}; radius = 0.25; at = [0, 0, 0]; heading = [1, 0, 0]"
    );
    let mut scene = "[world]\ndt = 0.01\nvoxel = 0.25\n".to_owned()
        + &kind("porgy", "Prey", &(porgy + "; swimming = { drag = 0.2 }"));
    for (index, at) in sharks.iter().enumerate() {
        let body = format!(
            "{calm}; tags = 'predator'; radius = 0.8; at = {at:?}; heading = {:?}",
            at.map(|part| -part)
        );
        scene += &kind(&format!("shark{index}"), "Predator", &body);
    }
    after(0, &(scene + rest), include_str!("../../specs/porgy.act"))
}

/// The tick of the escape, and its velocity.
fn escape(simulation: Simulation) -> (usize, DVec3) {
    let states = series(simulation, 1500, |now| (numbers(now, "escapes")[0], velocity(now)));
    let tick = states.iter().position(|state| state.0 > 0.0).expect("it escapes");
    (tick, states[tick].1)
}

#[test]
fn the_three_rows_of_table_1() {
    // The shark perceives within 16 m, and the porgy within 5 m.
    let states = |distance: f64| {
        let mut simulation = encounter(1.0, &[[0.0, distance, 0.0]], "");
        simulation.advance(3).unwrap();
        let shark = glam::Vec3::from(simulation.actors().nth(1).unwrap().velocity());
        ((shark.length() * 10.0).round(), shark.x > 0.1, first(&simulation).state())
    };
    assert_eq!(states(17.0), (10.0, false, "Prey".into()));
    assert_eq!(states(15.0), (15.0, true, "Prey".into()));
    assert_eq!(states(4.9), (15.0, true, "Compressing".into()));
}

#[test]
fn the_preys_speed_is_steady_then_falls_then_leaps_then_fades() {
    let simulation = || encounter(1.0, &[[8.0, 0.0, 0.0]], "");
    let (leap, _) = escape(simulation());
    let speeds = series(simulation(), leap as u64 + 150, |now| velocity(now).length());
    let onset = speeds.iter().position(|speed| *speed < 0.9999).unwrap();
    assert!(onset > 100 && leap > onset + 30);
    assert!(speeds[..onset].iter().all(|speed| (speed - 1.0).abs() < 1e-4));
    let falls = |speeds: &[f64]| speeds.windows(2).all(|two| two[1] < two[0]);
    assert!(falls(&speeds[onset..leap]) && speeds[leap - 1] < 0.25 && falls(&speeds[leap..]));
}

#[test]
fn it_leaves_at_the_speed_of_equation_11_and_later_the_heavier_it_is() {
    let escapes = [0.5, 1.0, 2.0].map(|mass: f64| {
        let (tick, velocity) = escape(encounter(mass, &[[8.0, 0.0, 0.0]], ""));
        let expected = (mass * 4.0).sqrt() * 4.0 / 4.0 + 0.5;
        println!("{mass} kg: {} m/s for {expected}, at tick {tick}", velocity.length());
        assert_close(velocity.length(), expected, 1e-4);
        tick
    });
    assert!(escapes[0] + 10 < escapes[1] && escapes[1] + 10 < escapes[2]);
}

#[test]
fn it_leaves_away_from_the_predator_and_from_an_obstacle() {
    let way = |sharks: &[[f64; 3]], rest| escape(encounter(1.0, sharks, rest)).1.normalize();
    assert!(way(&[[8.0, 0.0, 0.0]], "").x < -0.999);
    assert!(way(&[[-6.0, 0.0, 0.0]], "").x > 0.999);
    assert!(way(&[[3.0, 0.0, 6.0]], "").z < -0.9);
    let wall = |y| format!("[[solids]]\nshape = 'box'\nsize = [30, 1, 9]\nat = [0, {y}, 0]");
    let close = wall(1.5);
    let far = wall(4.5);
    for wall in [&close, &far] {
        assert_near(way(&[[8.0, 0.0, 0.0]], wall).into(), [-0.5f64.sqrt(), -0.5f64.sqrt(), 0.0]);
    }
    // Between two predators, or a predator and a wall, the directions cancel.
    assert!(way(&[[4.0, 0.0, 0.0], [-4.0, 0.0, 0.0]], "").y.abs() > 0.999);
    let behind = "[[solids]]\nshape = 'box'\nsize = [1, 30, 9]\nat = [-2.5, 0, 0]";
    assert!(way(&[[8.0, 0.0, 0.0]], behind).y.abs() > 0.999);
}
