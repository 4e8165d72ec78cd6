//! How a filament moves: with the wind and by a random walk, along solids and out by openings.

use super::{Filament, Step};
use crate::base::limits;
use crate::base::math::Key;
use crate::scent::{Ledger, Overflow};
use crate::space::{World, step_across};
use crate::wind::Openings;
use glam::{DVec3, IVec3};
use std::f32::consts::TAU;

/// Where the wind varies, it is looked at again after carrying a filament this many voxels.
const STRIDE: f64 = 0.5;
/// A filament keeps this share of a voxel from a face that it has met, so that rounding cannot put it
/// on the other side.
const CLEARANCE: f64 = 1e-6;

pub(super) struct Drift<'a> {
    step: &'a Step<'a>,
    openings: &'a Openings,
    key: Key,
    /// In seconds. In a longer leg the random walk could jump a door or a change of the wind.
    longest_leg: f64,
}

impl<'a> Drift<'a> {
    pub fn new(step: &'a Step<'a>, openings: &'a Openings, key: Key) -> Self {
        let voxel = step.solids.world().voxel;
        let is_plain =
            step.solids.is_empty() && openings.vents.is_empty() && step.flow.even().is_some();
        let longest_leg = match is_plain {
            true => f64::INFINITY,
            false => voxel * voxel / (2.0 * step.physics.diffusivity),
        };
        Self { step, openings, key, longest_leg }
    }

    /// It leaves one that is gone with no moles.
    pub fn advance(&self, filament: &mut Filament, losses: &mut Ledger) -> Result<(), Overflow> {
        let Step { physics, growth, solids, seconds, .. } = *self.step;
        let world = solids.world();
        let seconds = (seconds - std::mem::take(&mut filament.delay)).max(0.0);
        let Some(end) = self.carried(filament.position, seconds, self.key.with(filament.serial))
        else {
            losses.escaped += std::mem::take(&mut filament.moles);
            return Ok(());
        };
        check_distance(world, end)?;
        filament.position = end;
        filament.variance += growth * seconds;
        if physics.decay > 0.0 {
            let decayed = -filament.moles * libm::expm1(-physics.decay * seconds);
            filament.moles -= decayed;
            losses.decayed += decayed;
        }
        if filament.peak(world) < physics.floor.max(f32::MIN_POSITIVE.into()) {
            losses.pruned += std::mem::take(&mut filament.moles);
        }
        Ok(())
    }

    /// Where it is after so many seconds, unless it has left.
    fn carried(&self, mut position: DVec3, mut seconds: f64, key: Key) -> Option<DVec3> {
        let Step { physics, flow, solids, .. } = *self.step;
        let world = solids.world();
        let mut number = 0;
        while seconds > 0.0 {
            let mut leg = seconds.min(self.longest_leg);
            let mut velocity = flow.even().unwrap_or_default();
            if flow.even().is_none() {
                let (first, fastest) = flow.within(solids, position);
                leg = leg.min(STRIDE * world.voxel / fastest);
                let halfway = self.travel(position, first * (0.5 * leg));
                velocity = halfway.map_or(first, |halfway| flow.within(solids, halfway).0);
            }
            let mut way = velocity * leg;
            if physics.diffusivity > 0.0 {
                way += normals(key.with(number), world) * (2.0 * physics.diffusivity * leg).sqrt();
            }
            position = self.travel(position, way)?;
            seconds -= leg;
            number += 1;
        }
        Some(position)
    }

    /// Goes from voxel to voxel. A wall turns back the part of the way that leads into it, so a random
    /// walk neither shuns walls nor sticks to them.
    fn travel(&self, from: DVec3, way: DVec3) -> Option<DVec3> {
        let Step { flow, solids, .. } = *self.step;
        let world = solids.world();
        if solids.is_empty() && world.holds(from + way) {
            return Some(world.wrap(from + way));
        }
        let mut voxel = world.voxel_at(from);
        let mut within = from / world.voxel - voxel.as_dvec3();
        let mut way = way / world.voxel;
        loop {
            let share_to_face = |axis: usize| match way[axis] {
                0.0 => f64::INFINITY,
                part => (f64::from(part > 0.0) - within[axis]) / part,
            };
            let shares = DVec3::from_array([0, 1, 2].map(share_to_face));
            let axis = shares.min_position();
            if shares[axis] >= 1.0 {
                return Some(point_in(world, voxel, within + way));
            }
            within += way * shares[axis];
            way *= 1.0 - shares[axis];
            let goes_up = way[axis] > 0.0;
            let side = 2 * axis + usize::from(goes_up);
            if solids.is_air(voxel + step_across(side)) {
                voxel = solids.wrap(voxel + step_across(side));
                within[axis] = f64::from(!goes_up);
            } else if self.openings.is_open(solids, voxel, side)
                || flow.outflow(solids, voxel, side) > 0.0
            {
                return None;
            } else {
                way[axis] = -way[axis];
            }
        }
    }
}

/// The point that is `within` a voxel, from 0 to 1.
pub(super) fn point_in(world: &World, voxel: IVec3, within: DVec3) -> DVec3 {
    let within = within.clamp(DVec3::splat(CLEARANCE), DVec3::splat(1.0 - CLEARANCE));
    let point = (voxel.as_dvec3() + within) * world.voxel;
    if world.planar { point.with_z(0.0) } else { point }
}

pub(super) fn check_distance(world: &World, point: DVec3) -> Result<(), Overflow> {
    let most = f64::from(limits::VOXEL_COORDINATE) * world.voxel;
    if point.abs().cmple(DVec3::splat(most)).all() { Ok(()) } else { Err(Overflow::Distance) }
}

/// A standard normal draw along each axis, by Box and Muller's transform. A step of a walk needs no
/// more than 32 bits.
#[inline]
fn normals(key: Key, world: &World) -> DVec3 {
    let pair = |key: Key| {
        let unit = |bits: u64| ((bits & 0xff_ffff) as f32 + 1.0) / (1 << 24) as f32;
        let radius = (-2.0 * libm::logf(unit(key.bits()))).sqrt();
        let (sin, cos) = libm::sincosf(TAU * unit(key.bits() >> 32));
        (f64::from(radius * cos), f64::from(radius * sin))
    };
    let (x, y) = pair(key);
    DVec3::new(x, y, if world.planar { 0.0 } else { pair(key.with(0)).0 })
}
