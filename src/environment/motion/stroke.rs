//! What one body with a physique can do in one tick.

use super::turning::rotation;
use crate::scene::Physique;
use glam::DVec3;
use std::f64::consts::PI;

/// Its changes of velocity are for the whole tick.
pub struct Stroke<'a> {
    pub physique: &'a Physique,
    pub dt: f64,
    pub mass: f64,
    pub max_speed: f64,
    pub velocity: DVec3,
    pub heading: DVec3,
}

impl Stroke<'_> {
    /// The heading after a turn toward `to` that eases off in time to stop there.
    pub fn turn(&self, to: DVec3, spin: DVec3, max_turn: f64) -> DVec3 {
        let dt = self.dt;
        let left = rotation(self.heading, to);
        let change = self.physique.max_turn_acceleration * dt;
        // Slowing by `change` each tick, it turns through just what is left.
        let stoppable = match change {
            0.0 | f64::INFINITY => change,
            _ => {
                let ticks = ((0.25 + 2.0 * left.length() / (change * dt)).sqrt() + 0.5).floor();
                left.length() / (ticks * dt) + 0.5 * change * (ticks - 1.0)
            }
        };
        let wanted = (left / dt).clamp_length_max(max_turn.min(stoppable));
        let spin = spin.reject_from_normalized(self.heading);
        let spin = (spin + (wanted - spin).clamp_length_max(change)).clamp_length_max(max_turn);
        let (axis, rate) = spin.normalize_and_length();
        let (sin, cos) = libm::sincos((rate * dt).min(PI));
        (self.heading * cos + axis.cross(self.heading) * sin).normalize()
    }

    /// What drag divides the velocity by. Applied last, it never reverses a body.
    pub fn braking(&self) -> f64 {
        1.0 + self.physique.drag * self.velocity.length() * self.dt / self.mass
    }

    pub fn most_effort(&self) -> f64 {
        self.physique.max_acceleration.min(self.physique.thrust / self.mass) * self.dt
    }

    /// Thrust acts any way. `rise` is the net upward force, in weights.
    pub fn swim(&self, wanted: DVec3, rise: f64, is_striving: bool) -> DVec3 {
        let lifting = DVec3::Z * (rise * self.physique.gravity * self.dt);
        let adrift = self.velocity + lifting;
        let effort =
            if is_striving { wanted * self.braking() - adrift } else { wanted - self.velocity };
        let made = effort.clamp_length_max(self.most_effort());
        let has_more_to_give = is_striving && made == effort;
        let drive = match has_more_to_give {
            true => self.most_effort() + lifting.length(),
            false => (made + lifting).length(),
        };
        self.within_top_speed((adrift + made) / self.braking(), drive)
    }

    /// Braking goes by the speed before the tick, so a light body would leap past the speed at which
    /// drag balances its forces. `drive` is the most that those add to its velocity.
    pub fn within_top_speed(&self, velocity: DVec3, drive: f64) -> DVec3 {
        if self.physique.drag == 0.0 {
            return velocity;
        }
        let top = (drive * self.mass / (self.physique.drag * self.dt)).sqrt();
        velocity.clamp_length_max(top.max(self.velocity.length()))
    }

    /// The roll at which lift would give this acceleration to the left. The right side down is positive.
    pub fn bank(&self, before: f64, leftward: f64) -> f64 {
        let Physique { max_bank, max_roll, gravity, .. } = *self.physique;
        let wanted = libm::atan(-leftward / gravity).clamp(-max_bank, max_bank);
        before + (wanted - before).clamp(-max_roll * self.dt, max_roll * self.dt)
    }
}
