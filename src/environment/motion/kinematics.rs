//! From a request to a velocity, for a body with no limit but on its speed and its turning.

use super::requests::{Intent, Motion};
use crate::environment::bodies::population::{MASS, MAX_SPEED, MAX_TURN};
use glam::DVec3;
use std::f64::consts::PI;

#[derive(Clone, Copy)]
pub struct Kinematics {
    pub velocity: DVec3,
    pub heading: DVec3,
    pub pace: f64,
}

impl Kinematics {
    #[inline(always)]
    pub fn obey<const AXES: usize>(
        self,
        motion: &Motion,
        dt: f64,
        own: impl Fn(usize) -> f64,
    ) -> Self {
        let flat =
            |vector: glam::Vec3| if AXES == 2 { vector.with_z(0.0) } else { vector }.as_dvec3();
        let (mut facing, mut wanted) = match motion.intent {
            Intent::CarryOn => (self.heading, self.velocity),
            Intent::Move(velocity) => (self.heading, flat(velocity)),
            Intent::Steer(direction) => {
                let facing = flat(direction).normalize_or(self.heading);
                (facing, facing * self.pace)
            }
        };
        if motion.force != glam::Vec3::ZERO {
            wanted += flat(motion.force) * (dt / own(MASS));
        }
        let speed = wanted.length();
        if speed > 0.0 {
            facing = wanted * (1.0 / speed);
        }
        let most = own(MAX_TURN) * dt;
        let heading = if most < PI { turn(self.heading, facing, most, AXES == 2) } else { facing };
        let pace = if speed > own(MAX_SPEED) { own(MAX_SPEED) } else { speed };
        // Within its limits, a body gets the very velocity that it asked for.
        Self {
            velocity: if heading == facing && pace == speed { wanted } else { heading * pace },
            heading,
            pace,
        }
    }
}

/// The direction nearest `to` that is at most `most` radians from `from`.
fn turn(from: DVec3, to: DVec3, most: f64, planar: bool) -> DVec3 {
    let from = from.normalize();
    let (sin, cos) = libm::sincos(most);
    if from.dot(to) >= cos {
        return to;
    }
    let side = to - from * from.dot(to);
    let is_about_turn = side.length_squared() < 1e-18;
    let left = DVec3::Z.cross(from).normalize_or(DVec3::X);
    from * cos
        + if is_about_turn { left } else { side.normalize() }
            * DVec3::new(sin, sin, if planar { 0.0 } else { sin })
}
