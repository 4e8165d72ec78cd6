//! The wind: a pure function of the seed, the time and the place.

use super::WindField;
use crate::base::limits;
use crate::base::math::{Key, Stream};
use crate::space::World;
use glam::DVec3;
use std::sync::Arc;

#[derive(Clone, Debug, Default)]
pub struct Wind {
    /// In m/s, the same everywhere.
    pub velocity: DVec3,
    /// Added to `velocity`.
    pub field: Option<Arc<WindField>>,
    /// The share by which the speed rises and falls.
    pub gusts: Option<Swing>,
    /// The angle by which `velocity` turns about z, each way.
    pub meander: Option<Swing>,
}

/// A number that eases from one random value to the next.
#[derive(Clone, Copy, Debug)]
pub struct Swing {
    /// The values are uniform between minus this and this.
    pub most: f64,
    /// Seconds from one to the next.
    pub interval: f64,
}

/// The wind at one moment.
#[derive(Clone, Copy)]
pub struct Flow<'a> {
    pub(super) uniform: DVec3,
    /// With the factor that gusts give it.
    pub(super) field: Option<(&'a WindField, f64)>,
}

impl Wind {
    pub fn steady(velocity: DVec3) -> Self {
        Self { velocity, ..Self::default() }
    }

    pub fn flow(&self, seed: u64, seconds: f64) -> Flow<'_> {
        let key = Key::new(seed, Stream::Wind);
        let strength = 1.0 + self.gusts.map_or(0.0, |gusts| gusts.at(key.with(0), seconds));
        let turned = self.meander.map_or(self.velocity, |meander| {
            let (sin, cos) = libm::sincos(meander.at(key.with(1), seconds));
            let DVec3 { x, y, z } = self.velocity;
            DVec3::new(cos * x - sin * y, sin * x + cos * y, z)
        });
        Flow {
            uniform: turned * strength,
            field: self.field.as_deref().map(|field| (field, strength)),
        }
    }

    /// Into how many legs a tick is cut, so that in none a voxel gives more than it holds.
    /// `None` is past the limit.
    pub fn legs(&self, world: &World, dt: f64) -> Option<u32> {
        let mut fastest = self.velocity.abs();
        if self.meander.is_some() {
            fastest = fastest.max(DVec3::splat(self.velocity.truncate().length()).with_z(0.0));
        }
        // A field can blow out of a voxel through both faces of an axis.
        fastest += self.field.as_ref().map_or(DVec3::ZERO, |field| 2.0 * field.fastest);
        let strength = 1.0 + self.gusts.map_or(0.0, |gusts| gusts.most);
        let count = (fastest.max_element() * strength * dt / world.voxel - 1e-9).ceil().max(1.0);
        (count <= f64::from(limits::SUB_STEPS)).then_some(count as u32)
    }
}

impl Swing {
    fn at(self, key: Key, seconds: f64) -> f64 {
        let turns = seconds / self.interval;
        let last = turns.floor() as i64 as u64;
        let share = turns - turns.floor();
        let [from, to] = [last, last.wrapping_add(1)].map(|turn| key.with(turn).fine_unit());
        let eased = share * share * (3.0 - 2.0 * share);
        self.most * (2.0 * (from + (to - from) * eased) - 1.0)
    }
}

impl Flow<'_> {
    /// In m/s.
    pub fn at(&self, world: &World, position: DVec3) -> DVec3 {
        match self.field {
            Some((field, strength)) => self.uniform + field.at(world, position) * strength,
            None => self.uniform,
        }
    }

    /// The axes along which it blows, the fastest first, so that their names make no difference.
    pub(super) fn axes(&self, world: &World) -> Vec<usize> {
        let varying = self.field.map_or(DVec3::ZERO, |(field, strength)| field.fastest * strength);
        let speeds = self.uniform.abs() + varying;
        let mut axes: Vec<_> = (0..world.axes()).filter(|axis| speeds[*axis] > 0.0).collect();
        axes.sort_by(|first, second| speeds[*second].total_cmp(&speeds[*first]));
        axes
    }
}
