//! One tick of a flyer. Thrust acts along the way that it goes, and lift across it: first against
//! weight, then to turn.

use super::stroke::Stroke;
use super::turning::{SHARPEST, by_way_of_level, pitch, pitched, rotation, yaw};
use crate::base::limits;
use glam::DVec3;

/// The speed that a flyer keeps to, over its speed of stall. That leaves it the lift to turn.
const SPEED_MARGIN: f64 = 1.2;
/// The seconds that a flyer looks ahead, to see where a push or a climb would leave it.
const FORESIGHT: f64 = 1.0;
/// The seconds in which one that is only pushed comes most of the way back to level.
const LEVELLING: f64 = 2.0;
/// A longer tick is flown in legs of at most so many seconds, since lift and drag follow the speed.
const LONGEST_LEG: f64 = 0.1;

/// A flyer's velocity and bank after a tick. One that `is_striving` named the velocity that it wants,
/// and did not just push.
pub fn fly(
    stroke: &Stroke<'_>,
    (lift, min_speed): (f64, Option<f64>),
    mut bank: f64,
    wanted: Option<DVec3>,
    is_striving: bool,
) -> (DVec3, f64) {
    let legs = (stroke.dt / LONGEST_LEG - 1e-9).ceil().clamp(1.0, limits::SUB_STEPS.into());
    let mut leg = Stroke { dt: stroke.dt / legs, ..*stroke };
    let mut velocity = stroke.velocity;
    for _ in 0..legs as u32 {
        let flyer = Flyer::new(&leg, lift, min_speed, bank);
        (velocity, bank) = match wanted {
            None => flyer.glide(),
            Some(wanted) if is_striving || legs == 1.0 => flyer.pursue(wanted, is_striving),
            Some(pushed) => flyer.pursue(leg.velocity + (pushed - stroke.velocity) / legs, false),
        };
        leg.velocity = velocity.clamp_length_max(stroke.max_speed);
        leg.heading = velocity.normalize_or(leg.heading);
    }
    (velocity, bank)
}

struct Flyer<'a> {
    stroke: &'a Stroke<'a>,
    lift: f64,
    min_speed: f64,
    bank: f64,
    speed: f64,
    ahead: DVec3,
    left: DVec3,
}

impl<'a> Flyer<'a> {
    fn new(stroke: &'a Stroke<'a>, lift: f64, min_speed: Option<f64>, bank: f64) -> Self {
        let stall = (stroke.mass * stroke.physique.gravity / lift).sqrt();
        let usual = if stall.is_finite() { SPEED_MARGIN * stall } else { 0.0 };
        let ahead = stroke.velocity.normalize_or(stroke.heading);
        Self {
            stroke,
            lift,
            min_speed: min_speed.unwrap_or(usual).min(stroke.max_speed),
            bank,
            speed: stroke.velocity.length(),
            ahead,
            left: DVec3::Z.cross(ahead).normalize_or(DVec3::Y),
        }
    }

    /// With no request, it holds its height for as long as it can. It gives its velocity and its bank.
    fn glide(&self) -> (DVec3, f64) {
        self.fly(self.ahead.with_z(0.0).normalize_or(self.stroke.heading), 0.0)
    }

    /// Likewise, toward a velocity.
    fn pursue(&self, wanted: DVec3, is_striving: bool) -> (DVec3, f64) {
        let Stroke { physique, dt, .. } = *self.stroke;
        let wanted = if is_striving { wanted } else { self.turning_for_braking(wanted) };
        let to_hold = |speed: f64| {
            speed * self.stroke.braking() - self.speed + physique.gravity * dt * self.ahead.z
        };
        let thrust =
            if is_striving { to_hold(wanted.length()) } else { wanted.length() - self.speed };
        let course = by_way_of_level(self.ahead, wanted.normalize_or(self.ahead));
        if self.min_speed == 0.0 {
            return self.fly(course, thrust);
        }
        let now = pitch(self.ahead);
        let righting = if is_striving { 0.0 } else { now * -libm::expm1(-dt / LEVELLING) };
        // If it could dive more sharply than it can pull up, uneven urges would bring it down.
        let lowest = now - self.sharpest_pull_up();
        let aim = (pitch(course) - righting).max(lowest).min(self.steepest_climb());
        let course = if aim == pitch(course) { course } else { pitched(course, aim) };
        self.fly(course, thrust.max(to_hold(self.min_speed)))
    }

    /// A push that would soon send it backward turns it round.
    fn turning_for_braking(&self, wanted: DVec3) -> DVec3 {
        let change = wanted - self.stroke.velocity;
        let reversal = -change.dot(self.ahead) - self.speed * self.stroke.dt / FORESIGHT;
        if self.min_speed == 0.0 || reversal <= 0.0 {
            return wanted;
        }
        let side = if yaw(self.ahead, change) < 0.0 { -self.left } else { self.left };
        wanted - self.ahead * change.dot(self.ahead) + side * reversal
    }

    /// In radians a tick.
    fn sharpest_pull_up(&self) -> f64 {
        let Stroke { physique, dt, mass, .. } = *self.stroke;
        let spare = self.lift * self.speed * self.speed / mass - physique.gravity;
        libm::atan2(spare.max(0.0) * dt, self.speed)
    }

    /// The pitch above which it would soon be too slow.
    fn steepest_climb(&self) -> f64 {
        let Stroke { physique, dt, mass, .. } = *self.stroke;
        let drag = physique.drag * self.speed * self.speed / mass;
        let spare =
            self.stroke.most_effort() / dt - drag + (self.speed - self.min_speed) / FORESIGHT;
        libm::asin((spare / physique.gravity).clamp(-1.0, 1.0))
    }

    fn fly(&self, course: DVec3, thrust: f64) -> (DVec3, f64) {
        let Self { stroke, speed, ahead, left, .. } = *self;
        let Stroke { physique, dt, velocity, mass, .. } = *stroke;
        let up = ahead.cross(left);
        let fall = DVec3::NEG_Z * (physique.gravity * dt);
        let most_lift = self.lift * speed * speed / mass * dt;
        let most_swerve = physique.gravity * libm::tan(physique.max_bank);
        let (axis, angle) = rotation(ahead, course).normalize_and_length();
        let whole = axis.cross(ahead) * (speed * libm::tan(angle.min(SHARPEST)));
        let swerve = whole.clamp_length_max(
            physique.max_acceleration.min(most_swerve.max(physique.gravity)) * dt,
        );
        let raise = (swerve - fall).dot(up).clamp(-most_lift, most_lift);
        let mut spare = (most_lift * most_lift - raise * raise).sqrt().min(most_swerve * dt);
        if whole.dot(left).abs() > spare {
            spare = spare.min(self.easing_off(yaw(ahead, course).abs()) * dt);
        }
        let bank = stroke.bank(self.bank, swerve.dot(left).clamp(-spare, spare) / dt);
        let aside = (-physique.gravity * libm::tan(bank) * dt).clamp(-most_lift, most_lift);

        let free =
            velocity + fall + ahead * thrust.clamp(-stroke.most_effort(), stroke.most_effort());
        let lifted = free + up * raise + left * aside;
        // Lift does no work, so the sideways part must not add to the speed.
        let borne = free + up * raise.min(-fall.dot(up)).max(0.0);
        let velocity = lifted.clamp_length_max(borne.length()) / stroke.braking();
        (stroke.within_top_speed(velocity, stroke.most_effort() + physique.gravity * dt), bank)
    }

    /// The sideways acceleration from which it can still roll level within a turn of this angle.
    fn easing_off(&self, angle: f64) -> f64 {
        let physique = self.stroke.physique;
        let load = libm::exp(angle * self.speed * physique.max_roll / physique.gravity);
        physique.gravity * (load * load - 1.0).sqrt()
    }
}
