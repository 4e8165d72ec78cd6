//! A sphere that keeps to the ground.

use super::solids::Solids;
use super::sweep::Contact;
use crate::base::limits;
use glam::DVec3;

/// The ground is tried at least this often, in voxels, so that no step is missed.
const STRIDE: f64 = 0.5;
/// In voxels. It is well above the gap at which a sweep stops.
const SLACK: f64 = 1e-3;

#[derive(Clone, Copy)]
struct Stance {
    centre: DVec3,
    /// The height at which it touches, which on an edge is above its lowest point.
    support: f64,
    /// The height of the ground straight below the centre.
    ground: f64,
}

struct Legs<'a> {
    solids: &'a Solids,
    radius: f64,
    step_height: f64,
}

impl Solids {
    /// Where a sphere comes to rest below a point. One whose centre is on the ground is lifted.
    pub fn stand(&self, point: DVec3, radius: f64) -> Option<DVec3> {
        let lifted = point + DVec3::Z * (radius + SLACK * self.world.voxel);
        let start = [point, lifted].into_iter().find(|centre| self.is_clear(*centre, radius))?;
        let depth = match self.world.size {
            Some(size) => size.z,
            None => start.z - self.extent.low.z * self.world.voxel,
        };
        let fall = DVec3::NEG_Z * (depth.max(0.0) + self.world.voxel);
        let contact = self.sweep(start, fall, radius, &[])?;
        Some(self.world.wrap(start + fall * contact.fraction))
    }

    /// Whether a sphere touches something below it.
    pub fn is_standing(&self, centre: DVec3, radius: f64) -> bool {
        self.sweep(centre, DVec3::NEG_Z * SLACK * self.world.voxel, radius, &[]).is_some()
    }

    /// How far a standing sphere gets along a level `step`, rise or fall included, and what stops it:
    /// a wall or a drop of more than `step_height`.
    pub fn walk(
        &self,
        from: DVec3,
        step: DVec3,
        radius: f64,
        step_height: f64,
    ) -> (DVec3, Option<Contact>) {
        let legs = Legs { solids: self, radius, step_height };
        let stopped = |fraction| Some(Contact { fraction, normal: -step.normalize_or_zero() });
        let Some(mut stance) = legs.land(from, 0.0) else { return (DVec3::ZERO, stopped(0.0)) };
        let strides = (step.length() / (STRIDE * self.world.voxel)).ceil();
        for done in 0..strides.min(limits::REACH_VOXELS / STRIDE) as u32 {
            match legs.stride(stance, step / strides) {
                Ok(next) => stance = next,
                Err((last, Contact { fraction, normal })) => {
                    let fraction = (f64::from(done) + fraction) / strides;
                    return (last.centre - from, Some(Contact { fraction, normal }));
                }
            }
        }
        let share = limits::REACH_VOXELS / STRIDE / strides;
        (stance.centre - from, if share < 1.0 { stopped(share) } else { None })
    }
}

impl Legs<'_> {
    fn sweep(&self, from: DVec3, step: DVec3) -> Option<Contact> {
        self.solids.sweep(from, step, self.radius, &[])
    }

    /// Comes down from a point that is `raised` above where the sphere stood.
    fn land(&self, top: DVec3, raised: f64) -> Option<Stance> {
        let depth = raised + self.step_height + self.radius + self.solids.world.voxel;
        let contact = self.sweep(top, DVec3::NEG_Z * depth)?;
        let centre = top + DVec3::NEG_Z * (depth * contact.fraction);
        let below = self.solids.sweep(centre, DVec3::NEG_Z * 2.0 * depth, 0.0, &[]);
        Some(Stance {
            centre,
            support: centre.z - contact.normal.z * self.radius,
            ground: below.map_or(f64::MIN, |below| centre.z - 2.0 * depth * below.fraction),
        })
    }

    /// The stance after going across at this much above `from`, if the ground there is within a step.
    fn cross(&self, from: Stance, raised: f64, across: DVec3) -> Option<Stance> {
        let most = self.step_height + SLACK * self.solids.world.voxel;
        self.land(from.centre + across + DVec3::Z * raised, raised).filter(|to| {
            (to.support - from.support).abs() <= most && to.ground >= from.ground - most
        })
    }

    fn stride(&self, from: Stance, across: DVec3) -> Result<Stance, (Stance, Contact)> {
        let Some(wall) = self.sweep(from.centre, across) else {
            let brink = || Contact { fraction: 0.0, normal: self.brink(from, across) };
            return self.cross(from, 0.0, across).ok_or_else(|| (from, brink()));
        };
        let lift = self.step_height + 0.5 * SLACK * self.solids.world.voxel;
        let headroom = self.sweep(from.centre, DVec3::Z * lift);
        let raised = lift * headroom.map_or(1.0, |ceiling| ceiling.fraction);
        if self.sweep(from.centre + DVec3::Z * raised, across).is_none()
            && let Some(above) = self.cross(from, raised, across)
        {
            return Ok(above);
        }
        let normal = wall.normal.with_z(0.0).normalize_or(-across.normalize_or_zero());
        Err(match self.cross(from, 0.0, across * wall.fraction) {
            Some(beside) => (beside, Contact { fraction: wall.fraction, normal }),
            None => (from, Contact { fraction: 0.0, normal }),
        })
    }

    /// A brink lies along the grid, so it faces the axis along which there is no going on.
    fn brink(&self, from: Stance, across: DVec3) -> DVec3 {
        let is_shut = |axis: &DVec3| {
            let part = across * *axis;
            self.sweep(from.centre, part).is_some() || self.cross(from, 0.0, part).is_none()
        };
        let shut = [DVec3::X, DVec3::Y].into_iter().find(is_shut).unwrap_or(DVec3::X);
        (-across * shut).normalize_or(-across.normalize_or_zero())
    }
}
