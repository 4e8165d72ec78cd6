//! Turns between unit directions, for bodies that know which way is up.

use glam::DVec3;
use std::f64::consts::PI;

/// The most that a flyer or a swimmer tries to turn in one tick, in radians.
pub const SHARPEST: f64 = 1.0;

/// The shortest turn between two directions, as its axis times its angle. An about-turn goes left.
pub fn rotation(from: DVec3, to: DVec3) -> DVec3 {
    let axis = from.cross(to);
    let angle = libm::atan2(axis.length(), from.dot(to));
    // Nearer to an about-turn than this, rounding to `f32` would choose the side.
    if angle < PI - 1e-5 {
        return axis.normalize_or_zero() * angle;
    }
    DVec3::Z.reject_from_normalized(from).normalize_or(DVec3::X) * angle
}

/// The turn to the left that a compass would show.
pub fn yaw(from: DVec3, to: DVec3) -> f64 {
    let [from, to] = [from, to].map(|direction| direction.with_z(0.0).try_normalize());
    from.zip(to).map_or(0.0, |(from, to)| rotation(from, to).z)
}

/// In radians above level.
pub fn pitch(direction: DVec3) -> f64 {
    libm::atan2(direction.z, direction.truncate().length())
}

/// The direction with the same bearing and this pitch.
pub fn pitched(direction: DVec3, pitch: f64) -> DVec3 {
    let (sin, cos) = libm::sincos(pitch);
    (direction.with_z(0.0).normalize_or(DVec3::X) * cos).with_z(sin)
}

/// What to aim at on the way to `to`, so as to go round and not over the top.
pub fn by_way_of_level(from: DVec3, to: DVec3) -> DVec3 {
    let yaw = yaw(from, to);
    if yaw.abs() <= SHARPEST {
        return to;
    }
    pitched(yawed(from, SHARPEST.copysign(yaw)), pitch(to))
}

/// The heading of a body that goes along `course` with at most this pitch. The steeper the course,
/// the more slowly it leaves the bearing that it is `facing`, so that it does not spin as it rises.
pub fn levelled(course: DVec3, facing: DVec3, max_pitch: f64) -> DVec3 {
    let pitch = pitch(course);
    if pitch.abs() <= max_pitch {
        return course;
    }
    let share = course.truncate().length() / libm::cos(max_pitch);
    pitched(yawed(facing, share * yaw(facing, course)), max_pitch.copysign(pitch))
}

/// Its bearing is turned to the left, and its pitch is lost.
fn yawed(direction: DVec3, angle: f64) -> DVec3 {
    let (sin, cos) = libm::sincos(angle);
    direction.with_z(0.0) * cos + DVec3::Z.cross(direction) * sin
}
