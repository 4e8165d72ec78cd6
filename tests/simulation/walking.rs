//! Bodies that keep to the ground, and bodies that the wind carries.

use crate::support::*;
use proptest::prelude::*;
use sillage::Options;

const WORLD: &str = "[world]\nsize = [12, 6, 5]\nvoxel = 0.25\n";

/// A block across the world, from `from` to `to` in x.
fn block(from: f64, to: f64, height: f64) -> String {
    let length = to - from;
    let middle = (from + to) / 2.0;
    let half = height / 2.0;
    format!(
        "[[solids]]\nshape = 'box'\nsize = [{length}, 6, {height}]\nat = [{middle}, 3, {half}]\n"
    )
}

fn end(ticks: u64, solids: &str, body: &str, velocity: &str) -> [f64; 3] {
    let scene = WORLD.to_owned() + solids + &kind("one", "A", &format!("walks = true; {body}"));
    let spec = format!("A = move!({velocity}).tick.A");
    after(ticks, &scene, &spec).actors().next().unwrap().position()
}

#[test]
fn a_walker_starts_on_the_ground_and_stays_there_whatever_it_asks_for() {
    for z in [0.0, 0.4, 4.0] {
        let body = format!("at = [1, 3, {z}]; radius = 0.4");
        assert_near(end(0, "", &body, "[0, 0, 0]"), [1.0, 3.0, 0.4]);
        assert_near(end(5, "", &body, "[1, 0, 9]"), [6.0, 3.0, 0.4]);
    }
}

#[test]
fn a_walker_takes_stairs_up_and_down_at_any_speed() {
    let stairs: String = (0..4)
        .map(f64::from)
        .map(|n| block(3.0 + n / 2.0, 9.0 - n / 2.0, 0.25 + n / 4.0))
        .collect();
    for radius in [0.0, 0.2, 0.45] {
        for ticks in [1, 50] {
            let body = format!("at = [1, 3, 0]; radius = {radius}");
            let velocity = format!("[5 / {ticks}, 0, 0]");
            assert_near(end(ticks, &stairs, &body, &velocity), [6.0, 3.0, 1.0 + radius]);
            assert_near(end(2 * ticks, &stairs, &body, &velocity), [11.0, 3.0, radius]);
        }
    }
}

#[test]
fn a_walker_slides_along_a_step_too_high_and_a_drop_too_deep() {
    let ledge = block(6.0, 12.0, 0.5);
    let velocity = "[0.1, 0.02, 0]";
    for radius in [0.0, 0.45] {
        let body = format!("at = [4, 1, 0]; radius = {radius}; step_height = 0.4");
        assert_near(end(50, &ledge, &body, velocity), [6.0 - radius, 2.0, radius]);
        let taller = body.replace("height = 0.4", "height = 0.5");
        assert_near(end(50, &ledge, &taller, velocity), [9.0, 2.0, 0.5 + radius]);

        let [x, y, z] = end(50, &ledge, &body.replace("[4, 1, 0]", "[8, 1, 3]"), "[-0.1, 0.02, 0]");
        assert!((5.999..6.101).contains(&x), "{x}");
        assert_near([0.0, y, z], [0.0, 2.0, 0.5 + radius]);
    }
}

#[test]
fn a_lift_takes_a_walker_up_and_down() {
    let lift = block(2.0, 6.0, 0.5)
        + "keyframes = [{ time = 0 }, { time = 10, at = [4, 3, 3.25] }, { time = 12, at = [4, 3, 1.25] }]\n";
    for (ticks, z) in [(10, 3.8), (12, 1.8)] {
        assert_near(end(ticks, &lift, "at = [4, 3, 2]; radius = 0.3", "[0, 0, 0]"), [4.0, 3.0, z]);
    }
}

#[test]
fn a_body_drifts_with_its_share_of_the_wind_and_keeps_its_own_velocity() {
    for radius in [0.0, 0.5] {
        let body = format!("at = [0, 0, 0]; radius = {radius}; drift = 0.5");
        let scene = "[wind]\nvelocity = [2, 0, 1]\n".to_owned() + &kind("one", "A", &body);
        for (spec, y) in [("A = 0", 0.0), ("A = move!([0, 1, 0]).0", 1.0)] {
            let simulation = after(4, &scene, spec);
            let actor = simulation.actors().next().unwrap();
            assert_near(actor.position(), [4.0, 4.0 * y, 2.0]);
            assert_near(actor.velocity().map(f64::from), [0.0, y, 0.0]);
        }
    }
}

#[test]
fn a_gait_that_makes_no_sense_is_a_located_error() {
    for (scene, complaint) in [
        ("[world]\nsize = [9, 9]\n[actors.a]\nwalks = true", "no ground"),
        ("[actors.a]\nwalks = true", "ground below"),
        ("[actors.a]\nstep_height = 1", "only a body that walks"),
        ("[actors.a]\nheight = 1", "only a body that walks"),
        ("[actors.a]\ndrift = 2", "at most 1"),
    ] {
        let error = try_load(scene, "", &Options::new()).err().unwrap();
        let problem = &error.problems()[0];
        assert!(problem.message.contains(complaint) && problem.location.is_some(), "{error}");
    }
}

proptest! {
    #![proptest_config(seeded(16))]

    #[test]
    fn on_rough_ground_each_of_a_crowd_touches_it_and_none_is_in_it(
        seed: u32,
        speed in 0.05..2.0f64,
        step_height in 0.0..0.8f64,
    ) {
        let scene = WORLD.to_owned()
            + "[[solids]]\nshape = 'scatter'\nshare = 0.3\nsize = [12, 6, 0.5]\nat = [6, 3, 0.25]\n"
            + "[[solids]]\nshape = 'cone'\nradius = 3\nheight = 1.5\nat = [6, 3, 0.75]\n"
            + &kind("one", "A", &format!(
                "count = 30; walks = true; step_height = {step_height}; radius = 'uniform(0.1, 0.35)'"
            ));
        // Its feet are on the cone, or else on the floor or on a layer of the rubble.
        let spec = format!(
            "var gap = 0.0
            fn off(feet, cone) = min(abs(feet - cone), abs(feet - round(4 * feet) / 4))
            A = move!({speed} * wander(60deg)).surface(9)?s.set(gap: max(max(gap, s.distance - radius),
                off(position.z - radius, 1.5 - length([position.x - 6, position.y - 3]) / 2))).tick.A"
        );
        let mut simulation = try_load(&scene, &spec, &Options::new().seed(seed.into()).ticks(40)).unwrap();
        simulation.run_checked().unwrap();
        prop_assert!(numbers(&simulation, "gap").iter().all(|gap| *gap < 1e-4));
    }
}
