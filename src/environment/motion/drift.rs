//! The wind that a drifting body meets in a tick.

use crate::scene::Gait;
use crate::space::Solids;
use crate::wind::Flow;
use glam::DVec3;

/// A tick is cut into legs of a voxel, but into no more than so many.
const MOST_LEGS: u32 = 64;

/// The mean along its way, by the midpoint of each leg. With the wind at its start alone, it would
/// spiral out of every eddy.
pub fn mean_wind(
    wind: &Flow,
    solids: &Solids,
    gait: Gait,
    from: DVec3,
    velocity: DVec3,
    dt: f64,
) -> DVec3 {
    let world = solids.world();
    let in_air = |point| if gait.step_height.is_some() { solids.in_air(point) } else { point };
    let mut last = wind.at(solids, in_air(from));
    if wind.even().is_some() {
        return last;
    }
    let sample = |point: DVec3| {
        let point = in_air(world.wrap(point));
        solids.is_air(world.voxel_at(point)).then(|| wind.at(solids, point))
    };
    let over_ground = |wind: DVec3| gait.over_ground(gait.level(velocity), || wind);
    let legs = ((over_ground(last).length() * dt / world.voxel).ceil() as u32).clamp(1, MOST_LEGS);
    let seconds = dt / f64::from(legs);
    let mut point = from;
    let mut sum = DVec3::ZERO;
    for leg in 0..legs {
        let first = if leg == 0 { Some(last) } else { sample(point) };
        // Past a solid, it keeps the last wind that it met.
        if let Some(middle) = first.and_then(|it| sample(point + over_ground(it) * (0.5 * seconds)))
        {
            last = middle;
            point += over_ground(last) * seconds;
        }
        sum += last;
    }
    sum / f64::from(legs)
}
