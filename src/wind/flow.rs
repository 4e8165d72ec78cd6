//! The wind at one moment, as it blows among the solids.

use super::part::Part;
use crate::base::limits;
use crate::space::{Solids, World, outward, step_across};
use glam::{DVec3, IVec3};
use std::sync::Arc;

/// In a leg, no voxel loses more than this share of its air before any comes in.
const MOST_LOST: f64 = 0.95;

/// It must be given the solids that it was solved for.
#[derive(Clone, Default)]
pub struct Flow {
    /// The sum of the parts that nothing turns.
    even: DVec3,
    /// The others, each with its weight.
    parts: Vec<(f64, Arc<Part>)>,
}

impl Flow {
    pub(super) fn add(&mut self, weight: f64, part: &Arc<Part>) {
        match part.even() {
            Some(velocity) => self.even += velocity * weight,
            None => self.parts.push((weight, part.clone())),
        }
    }

    /// Its velocity, if that is the same in all the air.
    #[inline]
    pub fn even(&self) -> Option<DVec3> {
        self.parts.is_empty().then_some(self.even)
    }

    pub fn is_still(&self) -> bool {
        self.even() == Some(DVec3::ZERO)
    }

    /// In m/s. It is smooth from voxel to voxel, and takes nothing from beyond a solid.
    pub fn at(&self, solids: &Solids, position: DVec3) -> DVec3 {
        let (own, _) = self.within(solids, position);
        if !self.parts.iter().any(|(_, part)| part.is_solved()) {
            return own;
        }
        let world = solids.world();
        let voxel = world.voxel_at(position);
        let lean = position / world.voxel - voxel.as_dvec3() - 0.5;
        let mut velocity = own;
        for axis in 0..world.axes() {
            let step = step_across(2 * axis + usize::from(lean[axis] > 0.0));
            if solids.is_air(voxel.saturating_add(step)) {
                let beside = world.wrap(position + step.as_dvec3() * world.voxel);
                let mut rise = self.within(solids, beside).0 - own;
                rise[axis] = 0.0;
                velocity += rise * lean[axis].abs();
            }
        }
        velocity
    }

    /// The velocity that a point's own voxel gives it, which conserves air everywhere, and the
    /// greatest speed along an axis near by.
    #[inline]
    pub fn within(&self, solids: &Solids, position: DVec3) -> (DVec3, f64) {
        self.in_voxel(solids, solids.world().voxel_at(position), position)
    }

    #[inline]
    fn in_voxel(&self, solids: &Solids, voxel: IVec3, position: DVec3) -> (DVec3, f64) {
        let even = (self.even, self.even.abs().max_element());
        self.parts.iter().fold(even, |(sum, fastest), (weight, part)| {
            let (velocity, speed) = part.within(solids, voxel, position);
            (sum + velocity * weight, fastest + speed * weight.abs())
        })
    }

    /// The speed out of a voxel of air through one of its sides.
    pub fn outflow(&self, solids: &Solids, voxel: IVec3, side: usize) -> f64 {
        let middle = voxel.as_dvec3() + 0.5 * (step_across(side) + 1).as_dvec3();
        let (velocity, fastest) = self.in_voxel(solids, voxel, middle * solids.world().voxel);
        let outflow = velocity[side / 2] * f64::from(outward(side));
        // The middle of a wall is found only to within rounding.
        if outflow.abs() > 1e-6 * fastest { outflow } else { 0.0 }
    }

    /// For each voxel of a chunk, its velocity across one side, times `scale`. Those of voxels that are
    /// not air mean nothing.
    #[inline(always)]
    pub fn on_side(&self, out: &mut [f32], scale: f64, solids: &Solids, chunk: IVec3, side: usize) {
        out.fill((self.even[side / 2] * scale) as f32);
        for (weight, part) in &self.parts {
            part.add_to(out, (weight * scale) as f32, solids, chunk, side);
        }
    }

    /// The axes along which it may blow. Those of an even wind come fastest first, so that their
    /// names make no difference.
    pub fn axes(&self, world: &World) -> Vec<usize> {
        let Some(speeds) = self.even().map(DVec3::abs) else { return (0..world.axes()).collect() };
        let mut axes: Vec<_> = (0..world.axes()).filter(|axis| speeds[*axis] > 0.0).collect();
        axes.sort_by(|first, second| speeds[*second].total_cmp(&speeds[*first]));
        axes
    }

    /// Into how many legs so many seconds are cut, so that in none a voxel gives more than it holds.
    /// `None` is past the limit.
    pub fn legs(&self, world: &World, seconds: f64) -> Option<u32> {
        let outflows = self.parts.iter().map(|(weight, part)| weight.abs() * part.greatest_outflow);
        let speed = match self.even() {
            Some(velocity) => velocity.abs().max_element(),
            None => (self.even.abs().element_sum() + outflows.sum::<f64>()) / MOST_LOST,
        };
        let count = (speed * seconds / world.voxel - 1e-9).ceil().max(1.0);
        (count <= f64::from(limits::SUB_STEPS) && speed.is_finite()).then_some(count as u32)
    }
}
