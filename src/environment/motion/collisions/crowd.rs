//! The bodies that have a radius, as the rounds of a tick see them.

use super::pairs::{Sphere, Standing};
use crate::base::math::{Key, Stream};
use crate::environment::motion::drift::mean_wind;
use crate::environment::motion::hindrance::Attempt;
use crate::environment::{Environment, Handle, View};
use glam::DVec3;

/// How far a body has got in this tick.
#[derive(Clone, Copy, Default)]
pub struct Progress {
    pub moved: DVec3,
    pub to_go: DVec3,
    /// How much further it may go, climbing included. Its neighbours were sought no further.
    pub leash: f64,
}

/// Every body that may have a radius, a column for each thing that is known of it.
#[derive(Default)]
pub struct Crowd {
    pub handles: Vec<Handle>,
    pub spheres: Vec<Sphere>,
    pub progress: Vec<Progress>,
    /// The greater goes first.
    pub rights_of_way: Vec<u64>,
    attempts: Vec<Attempt>,
    /// The place of each kind's first member.
    pub firsts: Vec<usize>,
    /// The ids of other ranks' bodies. They come last, and have no handle and no attempt.
    pub visitors: Vec<u32>,
}

impl Crowd {
    pub fn new(view: View<'_>) -> Self {
        let mut crowd = Self::default();
        let order = Key::new(view.seed(), Stream::RightOfWay).with(view.now());
        for population in view.populations() {
            crowd.firsts.push(crowd.handles.len());
            for row in 0..if population.widest > 0.0 { population.living } else { 0 } {
                let attempt = crowd.add(view, Handle::new(population.kind, row));
                crowd.attempts.push(attempt);
                crowd.rights_of_way.push(order.with(population.ids[row].into()).bits());
            }
        }
        crowd
    }

    fn add(&mut self, view: View<'_>, handle: Handle) -> Attempt {
        let population = view.population(handle);
        let row = handle.row();
        self.handles.push(handle);
        if population.radius(row) == 0.0 || population.is_dying(row) {
            self.spheres.push(Sphere::default());
            self.progress.push(Progress::default());
            return Attempt::default();
        }
        let position = view.position(handle);
        let gait = population.info.gait;
        let velocity = population.velocity(row).as_dvec3();
        let dt = view.vocabulary().dt;
        let wind = || mean_wind(view.wind(), view.solids(), gait, position, velocity, dt);
        let attempt = Attempt::new(gait, velocity, dt, wind);
        let length = attempt.step.length();
        let voxel = view.world().voxel;
        // It can climb a step or a slope at each line of the grid that it crosses.
        let climb = |height: f64| height.max(voxel) * (2.0 * (length / voxel).ceil());
        let leash = length + gait.step_height.map_or(0.0, climb);
        self.spheres.push(Sphere { position, radius: view.radius(handle) });
        self.progress.push(Progress { moved: DVec3::ZERO, to_go: attempt.step, leash });
        attempt
    }

    #[inline]
    pub fn id(&self, view: View<'_>, member: usize) -> u32 {
        self.handles
            .get(member)
            .map_or_else(|| self.visitors[member - self.handles.len()], |it| view.id(*it))
    }

    pub fn standing(&self, view: View<'_>) -> Standing<'_> {
        Standing { spheres: &self.spheres, period: view.world().period() }
    }

    /// Writes where each has got to, and gives those that were hindered.
    pub fn finish(self, environment: &mut Environment) -> Vec<Handle> {
        let dt = environment.vocabulary.dt;
        let voxel = environment.world.voxel;
        let mut hindered = Vec::new();
        for (own, sphere) in
            self.spheres[..self.handles.len()].iter().enumerate().filter(|(_, it)| it.radius > 0.0)
        {
            let handle = self.handles[own];
            let moved = self.progress[own].moved;
            let population = &mut environment.populations[handle.kind()];
            let velocity =
                self.attempts[own].velocity_after(population.info.gait, moved, dt, voxel);
            population.positions.set(handle.row(), sphere.position);
            population.set_velocity(handle.row(), velocity.as_vec3());
            hindered.extend(self.attempts[own].is_hindered(moved, voxel).then_some(handle));
        }
        hindered
    }
}
