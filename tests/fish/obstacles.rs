//! Traps, and Parent's warnings about force fields. Each has the way that fails beside one that works.

use super::*;
use crate::support::*;
use glam::DVec3;

const SEEKERS: &str = "
    use steering
    param goal = [35, 20]
    sensor eye = vision(range: 8, angle: 240deg, cells: 49)
    sensor pilot = planner(margin: 0.2)
    fn onward() = arrive(goal - position, 1, 1)
    Forces = surface(3)?wall.push!(onward() + repel(wall, 3, 3)).tick.Forces else push!(onward()).tick.Forces
    Rays = blocked(eye, ahead: min(3, length(goal - position)) + 0.01)?gap.push!(9 * seek(gap, 1)).tick.Rays
        else push!(onward()).tick.Rays
    Routes = plan!(pilot, goal).tick.Go
    Go = route(pilot)?way.push!(4 * seek(way.offset, min(way.remaining, 1))).tick.Go";

/// Where a seeker is after each tick, among boxes given by their centres and sizes.
fn track(process: &str, boxes: &[[f64; 4]], start: &str) -> Vec<DVec3> {
    let mut scene = "[world]\nsize = [40, 40]\nvoxel = 0.25\ndt = 0.1\n".to_owned();
    for [x, y, long, wide] in boxes {
        scene += &format!("[[solids]]\nshape = 'box'\nat = [{x}, {y}]\nsize = [{long}, {wide}]\n");
    }
    scene +=
        &kind("one", process, &format!("at = {start}; heading = [1, 0]; speed = 1; radius = 0.3"));
    series(after(0, &scene, SEEKERS), 900, place)
}

fn arrives(process: &str, boxes: &[[f64; 4]], start: &str) -> bool {
    track(process, boxes, start).iter().any(|at| at.distance(DVec3::new(35.0, 20.0, 0.0)) < 1.0)
}

#[test]
fn neither_a_corner_nor_a_u_holds_a_seeker_with_a_route() {
    let u = [[20.0, 20.0, 1.0, 16.0], [14.0, 12.5, 12.0, 1.0], [14.0, 27.5, 12.0, 1.0]];
    let corner = [[20.0, 9.0, 1.0, 14.0], [13.0, 15.5, 14.0, 1.0]];
    for (trap, start) in [(&u[..], "[4, 20]"), (&u, "[18, 26]"), (&corner, "[12, 9]")] {
        assert!(arrives("Routes", trap, start) && !arrives("Forces", trap, start), "{start}");
    }
}

#[test]
fn rays_pass_a_narrow_opening_where_forces_cannot() {
    let door = [[20.0, 9.625, 1.0, 19.25], [20.0, 30.375, 1.0, 19.25]];
    for start in ["[5, 20]", "[5, 23]"] {
        assert!(arrives("Rays", &door, start) && !arrives("Forces", &door, start), "{start}");
    }
}

#[test]
fn rays_turn_from_a_wall_met_head_on_where_forces_only_stop() {
    let wall = [[20.0, 20.0, 1.0, 4.0]];
    assert!(arrives("Rays", &wall, "[5, 20]") && !arrives("Forces", &wall, "[5, 20]"));
}

#[test]
fn rays_fly_along_a_wall_where_forces_veer_off() {
    let veer = |process| {
        let track = track(process, &[[20.0, 18.5, 20.0, 1.0]], "[5, 20]");
        track.iter().map(|at| (at.y - 20.0).abs()).fold(0.0, f64::max)
    };
    assert!(veer("Rays") < 1e-6 && veer("Forces") > 1.0);
}

#[test]
fn prey_hides_in_a_force_field_but_not_from_rays() {
    let nook = [[36.0, 20.0, 1.0, 8.0]];
    assert!(arrives("Rays", &nook, "[5, 20]") && !arrives("Forces", &nook, "[5, 20]"));
}
