//! What comes of a body's not going where it meant to: its velocity, and the count of those stuck.

use crate::environment::bodies::population::HINDERED;
use crate::environment::{Column, Environment, Handle, Requests};
use crate::scene::Gait;
use glam::DVec3;

/// A body is hindered in a tick if it makes less than this share of its step.
const SCANT_SHARE: f64 = 0.1;
/// It is stuck once it has been so for this many seconds and this many ticks.
const STUCK_SECONDS: f64 = 5.0;
const STUCK_TICKS: f64 = 5.0;
/// A step is made if it is missed by less than this share of it and of a voxel.
const ROUNDING: f64 = 1e-6;
/// A step of under this many voxels is that of a body which has arrived.
const NEGLIGIBLE: f64 = 1e-4;

/// What a body means to do in one tick.
#[derive(Clone, Copy, Default)]
pub struct Attempt {
    /// Its own, through the air.
    pub velocity: DVec3,
    /// With its share of the wind.
    pub step: DVec3,
}

impl Attempt {
    #[inline]
    pub fn new(gait: Gait, velocity: DVec3, dt: f64, wind: impl FnOnce() -> DVec3) -> Self {
        let velocity = gait.level(velocity);
        Self { velocity, step: gait.over_ground(velocity, wind) * dt }
    }

    /// How it really moved. One that got its way keeps the very velocity that it asked for.
    #[inline]
    pub fn velocity_after(self, gait: Gait, moved: DVec3, dt: f64, voxel: f64) -> DVec3 {
        let missed = gait.level(moved) - self.step;
        let own = match missed.length() <= ROUNDING * (self.step.length() + voxel) {
            true => self.velocity,
            // One that the wind holds against a wall is not flying into the wind.
            false if self.step != self.velocity * dt => {
                (self.velocity + missed / dt).clamp_length_max(self.velocity.length())
            }
            false => moved / dt,
        };
        if gait.step_height.is_some() { own.with_z(moved.z / dt) } else { own }
    }

    #[inline]
    pub fn is_hindered(self, moved: DVec3, voxel: f64) -> bool {
        moved.length_squared() < SCANT_SHARE * SCANT_SHARE * self.step.length_squared()
            && self.velocity != DVec3::ZERO
            && self.step.length() > NEGLIGIBLE * voxel
    }
}

/// Counts a tick for each hindered body that asked to move. Any other tick halves a body's count, so
/// that a mere jolt does not clear it.
pub fn note(environment: &mut Environment, requests: &[&Requests], mut hindered: Vec<Handle>) {
    hindered.sort_unstable();
    let mut counts = Vec::new();
    for batch in requests.iter().filter(|_| !hindered.is_empty()) {
        let first = hindered.partition_point(|it| *it < Handle::new(batch.kind, batch.rows.start));
        let is_own = |it: &&Handle| it.kind() == batch.kind && it.row() < batch.rows.end;
        let column = &environment.populations[batch.kind].columns[HINDERED];
        let own = hindered[first..].iter().take_while(is_own);
        let asked = own.filter(|it| batch.motions.get(it.row() - batch.rows.start).asks_to_move());
        counts.extend(asked.map(|it| (*it, column.get(it.row()).saturating_add(1))));
    }
    for population in &mut environment.populations {
        let column = &mut population.columns[HINDERED];
        column.update(|ticks| ticks / 2);
        column.collapse();
    }
    for (body, ticks) in counts {
        let population = &mut environment.populations[body.kind()];
        population.columns[HINDERED].write(body.row(), &[ticks], population.ids.len());
    }
}

impl Environment {
    /// The living that have long asked to move and could not.
    pub fn stuck(&self) -> usize {
        let long = (STUCK_SECONDS / self.vocabulary.dt).round().max(STUCK_TICKS);
        let among = |column: &Column, living: usize| match column.common() {
            Some(0) => 0,
            _ => (0..living).filter(|row| f64::from(column.get(*row)) >= long).count(),
        };
        self.populations.iter().map(|it| among(&it.columns[HINDERED], it.living())).sum()
    }
}
