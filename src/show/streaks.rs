//! The wind as short streamlines, each as long as its air is fast.

use crate::base::math::Key;
use crate::space::{Bounds, Solids, chunk};
use crate::wind::Flow;
use glam::{DVec3, IVec3};

pub const COLOUR: [u8; 3] = [110, 135, 170];
/// About so many are drawn, each in so many steps.
const STREAKS: f64 = 450.0;
const STEPS: usize = 8;
/// A streak in the usual wind is this share of the gap between two, and none is over `LONGEST` times that.
const LENGTH: f64 = 0.7;
const LONGEST: f64 = 2.5;

/// Each runs downwind. All is in metres.
pub fn streaks(flow: &Flow, solids: &Solids, stage: Bounds) -> Vec<Vec<DVec3>> {
    if flow.is_still() {
        return Vec::new();
    }
    let world = solids.world();
    let sides = stage.size().max(DVec3::splat(stage.size().max_element() / 20.0));
    let gap = match world.planar {
        true => (sides.x * sides.y / STREAKS).sqrt(),
        false => libm::cbrt(sides.element_product() / STREAKS),
    };
    let counts = (stage.size() / gap).round().as_ivec3().clamp(IVec3::ONE, IVec3::splat(100));
    let start = |(number, cell): (u64, IVec3)| {
        let shake = [0, 1, 2].map(|axis| 0.2 + 0.6 * Key::from_bits(number).with(axis).fine_unit());
        let point =
            stage.low + (cell.as_dvec3() + DVec3::from(shake)) / counts.as_dvec3() * stage.size();
        if world.planar { point.with_z(0.0) } else { point }
    };
    let starts = (0..).zip(chunk::coordinates(IVec3::ZERO, counts - 1)).map(start);
    let starts: Vec<_> = starts.filter(|point| is_in_air(solids, *point)).collect();
    let speeds = starts.iter().map(|point| flow.at(solids, *point).length()).filter(|it| *it > 0.0);
    let (sum, count) = speeds.fold((0.0, 0.0), |(sum, count), speed| (sum + speed, count + 1.0));
    let step = LENGTH * gap / STEPS as f64;
    let lines = starts.into_iter().map(|start| streamline(flow, solids, start, step, sum / count));
    lines.filter(|line| line.len() > 1).collect()
}

fn streamline(flow: &Flow, solids: &Solids, start: DVec3, step: f64, usual: f64) -> Vec<DVec3> {
    let next = |from: &DVec3| {
        let way = (flow.at(solids, *from) / usual).clamp_length_max(LONGEST) * step;
        let goes_on = way.length() > 0.02 * step && is_in_air(solids, from + way);
        (goes_on && solids.is_in_sight(*from, way)).then(|| from + way)
    };
    std::iter::successors(Some(start), next).take(STEPS + 1).collect()
}

/// No streak crosses the seam of a wrapped world.
fn is_in_air(solids: &Solids, point: DVec3) -> bool {
    let world = solids.world();
    world.holds(point) && world.wrap(point) == point && solids.is_air(world.voxel_at(point))
}
