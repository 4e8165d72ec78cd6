//! A velocity is how the body really moved, and the summary counts those that cannot.

use crate::support::*;
use proptest::prelude::*;
use sillage::Options;

const YARD: &str = "[world]\nsize = [8, 8]\ndt = 0.1\n";

#[test]
fn a_body_that_is_wedged_has_no_speed_and_is_stuck_until_it_gets_free() {
    let scene = YARD.to_owned()
        + &kind("one", "A", "at = [4, 1]; radius = 0.3")
        + "[actors.left]\nat = [3.41, 2]\nradius = 0.3\n[actors.right]\nat = [4.59, 2]\nradius = 0.3\n";
    let mut simulation = after(40, &scene, "A = move!([0, if now < 80 then 1 else -0.1]).tick.A");
    assert_near(simulation.actors().next().unwrap().velocity().map(f64::from), [0.0; 3]);
    let stuck = [0, 40, 3].map(|ticks| {
        simulation.advance(ticks).unwrap();
        simulation.summary().stuck
    });
    assert_eq!(stuck, [0, 1, 0]);
}

#[test]
fn a_point_at_a_wall_is_stuck_only_if_it_keeps_asking_and_does_not_slide() {
    let stuck = |spec| {
        after(100, &(YARD.to_owned() + &kind("one", "A", "at = [7, 1]")), spec).summary().stuck
    };
    assert_eq!(stuck("A = move!([1, 0]).tick.A"), 1);
    assert_eq!(stuck("A = push!([3, 0]).tick.A"), 1);
    assert_eq!(stuck("A = move!([1, 0]).0"), 0);
    assert_eq!(stuck("A = move!([1, 0.3]).tick.A"), 0);
    assert_eq!(stuck("A = move!([0, 0]).tick.A"), 0);
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn each_velocity_is_the_way_made_in_the_tick(seed: u32, walks: bool, radius in prop::sample::select(&[0.0, 0.3])) {
        let scene = "[world]\nsize = [6, 6, 3]\nvoxel = 0.25\ndt = 0.2\n[[solids]]\nshape = 'cone'
            radius = 2\nheight = 1.4\nat = [3, 3, 0.7]\n".to_owned()
            + &kind("one", "A", &format!("count = 30; radius = {radius}; walks = {walks}"));
        let spec = "A = move!(1.5 * unit([3, 3, 0] - position) + 2 * random_direction()).tick.A";
        let mut simulation = try_load(&scene, spec, &Options::new().seed(seed.into())).unwrap();
        for _ in 0..30 {
            let before: Vec<_> = simulation.actors().map(|actor| actor.position()).collect();
            simulation.step().unwrap();
            for (actor, from) in simulation.actors().zip(before) {
                let moved = [0, 1, 2].map(|axis| (actor.position()[axis] - from[axis]) / 0.2);
                assert_near(actor.velocity().map(f64::from), moved);
            }
        }
    }
}
