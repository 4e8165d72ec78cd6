//! Moving bodies that have a radius, so that none ever enters a solid or another body.
//!
//! In each of a fixed number of rounds, every body with some way still to go proposes a straight
//! step that is clear of solids and of where the others stand. The step is accepted unless it meets
//! the proposal of a body with right of way, which is drawn afresh each tick. So bodies are apart
//! after every round, and a round needs nothing but the neighbours' state from before it.

use super::hindrance::Attempt;
use super::sliding::along;
use crate::base::math::{Key, Stream};
use crate::base::pool::Pool;
use crate::environment::{Environment, Handle, Nearby, View};
use glam::DVec3;
use std::ops::Range;

const ROUNDS: usize = 6;
/// In the first rounds, a body waits for one ahead that is leaving, instead of sliding round it.
const PATIENT_ROUNDS: usize = 2;
const CHUNK: usize = 512;
/// Bodies stop this share short of touching, so that rounding never makes an overlap.
const SKIN: f64 = 1e-6;

/// What the neighbours' proposals read of a body. It is kept apart, so that little memory is touched.
#[derive(Clone, Copy, Default)]
struct Sphere {
    position: DVec3,
    /// Zero for a point and for the dying, which take no part.
    radius: f64,
}

/// Likewise, what their verdicts read.
#[derive(Clone, Copy, Default)]
struct Proposal {
    step: DVec3,
    right_of_way: u64,
}

/// How far a body has got in this tick.
#[derive(Clone, Copy, Default)]
struct Progress {
    moved: DVec3,
    to_go: DVec3,
    /// How much further it may go, climbing included. Its neighbours were sought no further.
    leash: f64,
}

/// Every body that may have a radius, a column for each thing that is known of it.
#[derive(Default)]
struct Crowd {
    handles: Vec<Handle>,
    spheres: Vec<Sphere>,
    progress: Vec<Progress>,
}

/// The members of one chunk that still have some way to go.
#[derive(Default)]
struct Movers {
    /// Each with where its neighbours are among `others`, and what it comes to if its step is accepted.
    movers: Vec<(usize, Range<usize>, Progress)>,
    others: Vec<u32>,
}

/// Gives those that were hindered.
pub fn settle(environment: &mut Environment, pool: &Pool) -> Vec<Handle> {
    let view = environment.view();
    if !view.populations().iter().any(|population| population.widest > 0.0 && population.has_moved)
    {
        return Vec::new();
    }
    let mut crowd = Crowd::default();
    let mut attempts = Vec::new();
    let mut proposals = Vec::new();
    let mut firsts = Vec::new();
    let order = Key::new(view.seed(), Stream::RightOfWay).with(view.now());
    for population in view.populations() {
        firsts.push(crowd.handles.len());
        for row in 0..if population.widest > 0.0 { population.living } else { 0 } {
            attempts.push(crowd.add(view, Handle::new(population.kind, row)));
            let right_of_way = order.with(population.ids[row].into()).bits();
            proposals.push(Proposal { step: DVec3::ZERO, right_of_way });
        }
    }
    let longest = crowd.progress.iter().map(|progress| progress.leash).fold(0.0, f64::max);
    let chunks = (0..crowd.handles.len()).step_by(CHUNK);
    let mut chunks = pool.map(chunks, |first| crowd.movers(view, first, longest, &firsts));
    for round in 0..ROUNDS {
        if chunks.iter().all(|chunk| chunk.movers.is_empty()) {
            break;
        }
        pool.map(chunks.iter_mut().zip(proposals.chunks_mut(CHUNK)), |(chunk, proposals)| {
            for (own, others, after) in &mut chunk.movers {
                let others = &chunk.others[others.clone()];
                (proposals[*own % CHUNK].step, *after) =
                    crowd.propose(view, *own, others, round < PATIENT_ROUNDS);
            }
        });
        let verdicts = pool.map(&chunks, |Movers { movers, others }| {
            let is_accepted = |(own, near, _): &(usize, Range<usize>, _)| {
                !crowd.yields(view, *own, &others[near.clone()], &proposals)
            };
            movers.iter().map(is_accepted).collect::<Vec<_>>()
        });
        for (chunk, verdicts) in chunks.iter_mut().zip(verdicts) {
            let mut verdicts = verdicts.into_iter();
            chunk.movers.retain(|&(own, _, after)| {
                let step = std::mem::take(&mut proposals[own].step);
                if verdicts.next() == Some(true) {
                    let position = &mut crowd.spheres[own].position;
                    *position = view.world().wrap(*position + step);
                    crowd.progress[own] = after;
                }
                crowd.progress[own].to_go != DVec3::ZERO
            });
        }
    }
    environment.farthest_step = longest;
    crowd.finish(environment, &attempts)
}

impl Crowd {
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
        let attempt = Attempt::new(gait, velocity, view.vocabulary().dt, || view.wind_at(position));
        let length = attempt.step.length();
        let voxel = view.world().voxel;
        // It can climb a step or a slope at each line of the grid that it crosses.
        let climb = |height: f64| height.max(voxel) * (2.0 * (length / voxel).ceil());
        let leash = length + gait.step_height.map_or(0.0, climb);
        self.spheres.push(Sphere { position, radius: view.radius(handle) });
        self.progress.push(Progress { moved: DVec3::ZERO, to_go: attempt.step, leash });
        attempt
    }

    /// `firsts` has the place of each kind's first member.
    fn movers(&self, view: View<'_>, first: usize, longest: f64, firsts: &[usize]) -> Movers {
        let mut nearby = Nearby::default();
        let mut chunk = Movers::default();
        let members = first..self.handles.len().min(first + CHUNK);
        for own in members.filter(|own| self.progress[*own].to_go != DVec3::ZERO) {
            let Sphere { position, radius } = self.spheres[own];
            let reach = radius + self.progress[own].leash + longest;
            let start = chunk.others.len();
            view.each_obstacle(position, reach, self.handles[own], &mut nearby, |other, _, _| {
                let other = firsts[other.kind()] + other.row();
                chunk.others.extend((self.spheres[other].radius > 0.0).then_some(other as u32));
            });
            chunk.movers.push((own, start..chunk.others.len(), Progress::default()));
        }
        chunk
    }

    /// A step, and what comes of it.
    fn propose(
        &self,
        view: View<'_>,
        own: usize,
        others: &[u32],
        is_patient: bool,
    ) -> (DVec3, Progress) {
        let Sphere { position, radius } = self.spheres[own];
        let before = self.progress[own];
        let gait = view.population(self.handles[own]).info.gait;
        let world = view.world();
        // A longer step could meet another body the other way round the world.
        let stride = world.period().map_or(f64::INFINITY, |period| {
            (0..world.axes())
                .filter(|axis| world.wraps(*axis))
                .map(|axis| period[axis] / 8.0 / before.to_go[axis].abs())
                .fold(f64::INFINITY, f64::min)
        });
        let wanted = before.to_go * stride.min(1.0);
        let advance = |step| view.solids().advance(gait.hull(radius), position, step);
        let (mut step, solid) = advance(wanted);
        let mut share = solid.map_or(1.0, |contact| contact.fraction);
        let mut obstacle = solid.map(|contact| (contact.normal, None));
        if let Some((part, other)) = self.first_met(view, own, others, step) {
            step *= part;
            share *= part;
            let offset = world.offset(position, self.spheres[other].position);
            let normal = gait.level((step - offset).normalize_or_zero()).normalize_or_zero();
            obstacle = Some((normal, Some(other)));
            // The ground is not straight, so a shorter walk is no part of the longer one.
            if gait.step_height.is_some() {
                step = advance(wanted * share).0;
                if self.first_met(view, own, others, step).is_some() {
                    step = DVec3::ZERO;
                }
            }
        }
        if gait.step_height.is_some() && step.length() > before.leash * (1.0 + SKIN) {
            return (DVec3::ZERO, Progress { to_go: DVec3::ZERO, ..before });
        }
        let to_go = before.to_go - wanted * share;
        let to_go = match obstacle {
            Some((normal, Some(other)))
                if is_patient && self.progress[other].to_go.dot(normal) < 0.0 =>
            {
                to_go
            }
            Some((normal, _)) => along(to_go, normal),
            None => to_go,
        };
        (step, Progress { moved: before.moved + step, to_go, leash: before.leash - step.length() })
    }

    /// After what share of a way it first meets one of the others, and which.
    #[inline]
    fn first_met(
        &self,
        view: View<'_>,
        own: usize,
        others: &[u32],
        way: DVec3,
    ) -> Option<(f64, usize)> {
        let offset_to = view.world().offsets_from(self.spheres[own].position);
        let radius = self.spheres[own].radius;
        let id = |member: usize| view.id(self.handles[member]);
        let mut first: Option<(f64, usize)> = None;
        for other in others.iter().map(|other| *other as usize) {
            let theirs = self.spheres[other];
            if let Some(part) = meeting(offset_to(theirs.position), way, radius + theirs.radius)
                && first.is_none_or(|it| {
                    part.total_cmp(&it.0).then_with(|| id(other).cmp(&id(it.1))).is_lt()
                })
            {
                first = Some((part, other));
            }
        }
        first
    }

    fn yields(&self, view: View<'_>, own: usize, others: &[u32], proposals: &[Proposal]) -> bool {
        let Proposal { step, right_of_way } = proposals[own];
        let Sphere { position, radius } = self.spheres[own];
        let offset_to = view.world().offsets_from(position);
        let is_in_the_way = |other: &u32| {
            let theirs = self.spheres[*other as usize];
            let proposal = proposals[*other as usize];
            // This test nearly always fails, so it goes before those that cannot be guessed.
            meeting(offset_to(theirs.position), step - proposal.step, radius + theirs.radius)
                .is_some()
                && proposal.right_of_way > right_of_way
                && proposal.step != DVec3::ZERO
        };
        step != DVec3::ZERO && others.iter().any(is_in_the_way)
    }

    fn finish(self, environment: &mut Environment, attempts: &[Attempt]) -> Vec<Handle> {
        let dt = environment.vocabulary.dt;
        let voxel = environment.world.voxel;
        let mut hindered = Vec::new();
        for (own, sphere) in self.spheres.iter().enumerate().filter(|(_, it)| it.radius > 0.0) {
            let handle = self.handles[own];
            let moved = self.progress[own].moved;
            let population = &mut environment.populations[handle.kind()];
            let velocity = attempts[own].velocity_after(population.info.gait, moved, dt, voxel);
            population.positions.set(handle.row(), sphere.position);
            population.set_velocity(handle.row(), velocity.as_vec3());
            hindered.extend(attempts[own].is_hindered(moved, voxel).then_some(handle));
        }
        hindered
    }
}

/// The share of `step` after which a point comes within `apart` of one at `offset`, if it does.
/// One that is that close already may move along the other or away, but no closer.
#[inline(always)]
pub fn meeting(offset: DVec3, step: DVec3, apart: f64) -> Option<f64> {
    let toward = offset.dot(step);
    let length_squared = step.length_squared();
    // Most are missed by so much that no root is needed to tell.
    let wide = offset.length_squared() * (1.0 - 1e-9) - 1.01 * apart * apart;
    if (toward <= 0.0) | (wide * length_squared > toward * toward) {
        return None;
    }
    near_meeting(offset, step, apart)
}

fn near_meeting(offset: DVec3, step: DVec3, apart: f64) -> Option<f64> {
    let toward = offset.dot(step);
    let length_squared = step.length_squared();
    let closest = (offset - step * (toward / length_squared).min(1.0)).length();
    if closest >= (apart * (1.0 + SKIN / 2.0)).min(offset.length() * (1.0 - 1e-14)) {
        return None;
    }
    let stop = apart * (1.0 + SKIN);
    let miss_squared = (offset - step * (toward / length_squared)).length_squared();
    let short = (stop * stop - miss_squared).max(0.0).sqrt();
    Some((toward / length_squared - short / length_squared.sqrt()).clamp(0.0, 1.0))
}
