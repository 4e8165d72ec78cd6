//! The concentration round one filament: a Gaussian, folded back by the walls near it.

use super::Filament;
use crate::space::{Bounds, Solids, World};
use glam::DVec3;
use std::f64::consts::TAU;

/// A filament ends this many standard deviations from its centre. That leaves out a thousandth of it.
pub(super) const REACH: f64 = 4.0;

/// What lies within a filament's reach, if anything does.
#[derive(Clone, Copy)]
pub(super) struct Surroundings {
    /// For each axis, the distance to a wall straight down it and up it. It may be infinite.
    walls: [[f64; 2]; 3],
}

impl Filament {
    pub(super) fn reach(&self) -> f64 {
        REACH * self.variance.sqrt()
    }

    /// The concentration at its centre, in free air. A plane is one voxel thick.
    #[inline]
    pub(super) fn peak(&self, world: &World) -> f64 {
        let area = TAU * self.variance;
        self.moles / (area * if world.planar { world.voxel } else { area.sqrt() })
    }

    /// `None` if it reaches no solid and no edge, nor itself round a wrapped world.
    #[inline]
    pub(super) fn surroundings(&self, solids: &Solids) -> Option<Surroundings> {
        let world = solids.world();
        let reach = self.reach();
        let half = DVec3::splat(reach).with_z(if world.planar { 0.0 } else { reach });
        let Bounds { low, high } = Bounds::around(self.position, half);
        let laps = |period: DVec3| ((2.0 * half).cmpgt(period) & world.wrapping()).any();
        let is_free = world.holds(low)
            && world.holds(high)
            && !world.period().is_some_and(laps)
            && (solids.is_empty()
                || !solids.any_in(Bounds { low: low / world.voxel, high: high / world.voxel }));
        let distance = |axis: usize, sign: f64| {
            let cast = || solids.cast(self.position, DVec3::AXES[axis] * sign, reach, &[]);
            (axis < world.axes()).then(cast).flatten().map_or(f64::INFINITY, |hit| hit.distance)
        };
        let walls = || [0, 1, 2].map(|axis| [distance(axis, -1.0), distance(axis, 1.0)]);
        (!is_free).then(|| Surroundings { walls: walls() })
    }
}

impl Surroundings {
    /// The concentration at an offset from a filament, as a share of its peak in free air.
    pub fn share(&self, solids: &Solids, centre: DVec3, variance: f64, offset: DVec3) -> f64 {
        let world = solids.world();
        if !world.holds(centre + offset) || !solids.is_in_sight(centre, offset) {
            return 0.0;
        }
        let along = |axis: usize| {
            let [below, above] = self.walls[axis];
            let own = offset[axis];
            let gaussian = |distance: f64| libm::exp(-0.5 * distance * distance / variance);
            let mirrors = |wall: f64| is_mirror(solids, centre, offset, axis, wall);
            match (mirrors(-below), mirrors(above), world.period().filter(|_| world.wraps(axis))) {
                (true, true, _) => {
                    let copies = |distance| repeated(distance, 2.0 * (below + above), variance);
                    copies(own) + copies(2.0 * above - own)
                }
                (true, false, _) => gaussian(own) + gaussian(2.0 * below + own),
                (false, true, _) => gaussian(own) + gaussian(2.0 * above - own),
                (_, _, Some(period)) if (below + above).is_infinite() => {
                    repeated(own, period[axis], variance)
                }
                _ => gaussian(own),
            }
        };
        (0..world.axes()).map(along).product()
    }
}

/// Whether the wall that lies so far along an axis sends scent back to a point: it must reach to where
/// light would bounce off it. So a post gives back just what it hides.
fn is_mirror(solids: &Solids, centre: DVec3, offset: DVec3, axis: usize, wall: f64) -> bool {
    let world = solids.world();
    if wall.is_infinite() || offset[axis] * wall.signum() > wall.abs() {
        return false;
    }
    let whole = 2.0 * wall - offset[axis];
    let mut bounce = offset * if whole == 0.0 { 0.0 } else { wall / whole };
    bounce[axis] = wall + (0.5 * world.voxel).copysign(wall);
    !solids.is_air(world.voxel_at(centre + bounce))
}

/// The sum of Gaussians that are 1 at their peaks and a period apart.
fn repeated(distance: f64, period: f64, variance: f64) -> f64 {
    let width = variance.sqrt();
    if width >= period {
        return TAU.sqrt() * width / period;
    }
    let copies = (REACH * width / period) as i32 + 1;
    let copy = |number: i32| distance + f64::from(number) * period;
    (-copies..=copies).map(|it| libm::exp(-0.5 * copy(it) * copy(it) / variance)).sum()
}
