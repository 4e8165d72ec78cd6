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
use crate::scene::Gait;
use glam::DVec3;

const ROUNDS: usize = 6;
/// In the first rounds, a body waits for one ahead that is leaving, instead of sliding round it.
const PATIENT_ROUNDS: usize = 2;
const CHUNK: usize = 512;
/// Bodies stop this share short of touching, so that rounding never makes an overlap.
const SKIN: f64 = 1e-6;

#[derive(Clone, Copy, Default)]
struct Member {
    id: u32,
    position: DVec3,
    /// The way that it has made in this tick.
    moved: DVec3,
    /// What is left of this tick's step.
    to_go: DVec3,
    /// Zero for a point and for the dying, which take no part.
    radius: f64,
    right_of_way: u64,
    gait: Gait,
    /// How much further it may go, climbing included. Its neighbours were sought no further.
    leash: f64,
}

/// A step, and the member after it.
#[derive(Clone, Copy, Default)]
struct Proposal {
    step: DVec3,
    after: Member,
}

/// Each member's neighbours, for one chunk of members.
struct Neighbours {
    ends: Vec<usize>,
    others: Vec<usize>,
}

impl Neighbours {
    fn of(&self, index: usize) -> &[usize] {
        &self.others[self.ends[index]..self.ends[index + 1]]
    }
}

/// Gives those that were hindered.
pub fn settle(environment: &mut Environment, pool: &Pool) -> Vec<Handle> {
    let view = environment.view();
    if !view.populations().iter().any(|population| population.widest > 0.0 && population.has_moved)
    {
        return Vec::new();
    }
    let mut handles = Vec::new();
    let mut firsts = Vec::new();
    for population in view.populations() {
        firsts.push(handles.len());
        handles.extend(
            (0..if population.widest > 0.0 { population.living } else { 0 })
                .map(|row| Handle::new(population.kind, row)),
        );
    }
    let (mut members, attempts): (Vec<_>, Vec<_>) =
        handles.iter().map(|handle| Member::new(view, *handle)).unzip();
    let longest = members.iter().map(|member| member.leash).fold(0.0, f64::max);
    let neighbours =
        pool.map(members.chunks(CHUNK).zip(handles.chunks(CHUNK)), |(chunk, handles)| {
            let mut nearby = Nearby::default();
            let mut lists = Neighbours { ends: vec![0], others: Vec::new() };
            for (member, handle) in chunk.iter().zip(handles) {
                if member.to_go != DVec3::ZERO {
                    let found = view.obstacles(
                        member.position,
                        member.radius + member.leash + longest,
                        *handle,
                        &mut nearby,
                    );
                    let indices = found.iter().map(|(other, _)| firsts[other.kind()] + other.row());
                    lists.others.extend(indices.filter(|other| members[*other].radius > 0.0));
                }
                lists.ends.push(lists.others.len());
            }
            lists
        });
    let mut proposals = vec![Proposal::default(); members.len()];
    for round in 0..ROUNDS {
        if members.iter().all(|member| member.to_go == DVec3::ZERO) {
            break;
        }
        pool.map(
            proposals.chunks_mut(CHUNK).zip(members.chunks(CHUNK)).zip(&neighbours),
            |((proposals, chunk), lists)| {
                for (index, (proposal, member)) in proposals.iter_mut().zip(chunk).enumerate() {
                    *proposal = member.propose(
                        view,
                        lists.of(index).iter().map(|other| &members[*other]),
                        round < PATIENT_ROUNDS,
                    );
                }
            },
        );
        let accepted = pool.map(neighbours.iter().enumerate(), |(chunk, lists)| {
            let is_accepted = |index: usize| {
                let own = chunk * CHUNK + index;
                !lists.of(index).iter().any(|other| {
                    members[own].yields(view, &proposals[own], &members[*other], &proposals[*other])
                })
            };
            (0..lists.ends.len() - 1).map(is_accepted).collect::<Vec<_>>()
        });
        for ((member, proposal), _) in
            members.iter_mut().zip(&proposals).zip(accepted.iter().flatten()).filter(|pair| *pair.1)
        {
            *member = proposal.after;
        }
    }
    environment.farthest_step = longest;
    let dt = environment.vocabulary.dt;
    let voxel = environment.world.voxel;
    let mut hindered = Vec::new();
    let moves = members.iter().zip(attempts).zip(handles);
    for ((member, attempt), handle) in moves.filter(|((member, _), _)| member.radius > 0.0) {
        let velocity = attempt.velocity_after(member.gait, member.moved, dt, voxel);
        let population = &mut environment.populations[handle.kind()];
        population.positions.set(handle.row(), member.position);
        population.set_velocity(handle.row(), velocity.as_vec3());
        hindered.extend(attempt.is_hindered(member.moved, voxel).then_some(handle));
    }
    hindered
}

impl Member {
    fn new(view: View<'_>, handle: Handle) -> (Self, Attempt) {
        let population = view.population(handle);
        let row = handle.row();
        if population.radius(row) == 0.0 || population.is_dying(row) {
            return Default::default();
        }
        let velocity = population.velocity(row).as_dvec3();
        let right_of_way = Key::new(view.seed(), Stream::RightOfWay)
            .with(view.now())
            .with(population.ids[row].into())
            .bits();
        let position = view.position(handle);
        let gait = population.info.gait;
        let attempt = Attempt::new(gait, velocity, view.vocabulary().dt, || view.wind_at(position));
        let to_go = attempt.step;
        let voxel = view.world().voxel;
        // It can climb a step or a slope at each line of the grid that it crosses.
        let lines = 2.0 * (to_go.length() / voxel).ceil();
        let leash =
            to_go.length() + gait.step_height.map_or(0.0, |height| height.max(voxel) * lines);
        let radius = view.radius(handle);
        let id = population.ids[row];
        let moved = DVec3::ZERO;
        (Self { id, position, moved, to_go, radius, right_of_way, gait, leash }, attempt)
    }

    fn propose<'a>(
        &self,
        view: View<'_>,
        others: impl Iterator<Item = &'a Self> + Clone,
        is_patient: bool,
    ) -> Proposal {
        if self.to_go == DVec3::ZERO {
            return Proposal { step: DVec3::ZERO, after: *self };
        }
        let world = view.world();
        // A longer step could meet another body the other way round the world.
        let stride = world.period().map_or(f64::INFINITY, |period| {
            (0..world.axes())
                .filter(|axis| world.wraps(*axis))
                .map(|axis| period[axis] / 8.0 / self.to_go[axis].abs())
                .fold(f64::INFINITY, f64::min)
        });
        let wanted = self.to_go * stride.min(1.0);
        let advance =
            |step| view.solids().advance(self.gait.hull(self.radius), self.position, step);
        let (way, solid) = advance(wanted);
        let mut share = solid.map_or(1.0, |contact| contact.fraction);
        let mut obstacle = solid.map(|contact| (contact.normal, None));
        let first_met = |way: DVec3| {
            let met = others.clone().filter_map(|other| {
                let offset = world.offset(self.position, other.position);
                let part = meeting(offset, way, self.radius + other.radius)?;
                Some((part, (way * part - offset).normalize_or_zero(), other))
            });
            met.min_by(|a, b| a.0.total_cmp(&b.0).then(a.2.id.cmp(&b.2.id)))
        };
        let mut step = way;
        if let Some((part, normal, other)) = first_met(way) {
            step = way * part;
            share *= part;
            obstacle = Some((self.gait.level(normal).normalize_or_zero(), Some(other)));
            // The ground is not straight, so a shorter walk is no part of the longer one.
            if self.gait.step_height.is_some() {
                step = advance(wanted * share).0;
                if first_met(step).is_some() {
                    step = DVec3::ZERO;
                }
            }
        }
        if self.gait.step_height.is_some() && step.length() > self.leash * (1.0 + SKIN) {
            return Proposal { step: DVec3::ZERO, after: Self { to_go: DVec3::ZERO, ..*self } };
        }
        let mut after = Self {
            position: world.wrap(self.position + step),
            moved: self.moved + step,
            to_go: self.to_go - wanted * share,
            leash: self.leash - step.length(),
            ..*self
        };
        match obstacle {
            Some((normal, Some(other))) if is_patient && other.to_go.dot(normal) < 0.0 => {}
            Some((normal, _)) => after.to_go = along(after.to_go, normal),
            None => {}
        }
        Proposal { step, after }
    }

    fn yields(&self, view: View<'_>, own: &Proposal, other: &Self, theirs: &Proposal) -> bool {
        let offset = || view.world().offset(self.position, other.position);
        other.right_of_way > self.right_of_way
            && own.step != DVec3::ZERO
            && theirs.step != DVec3::ZERO
            && meeting(offset(), own.step - theirs.step, self.radius + other.radius).is_some()
    }
}

/// The share of `step` after which a point comes within `apart` of one at `offset`, if it does.
/// One that is that close already may move along the other or away, but no closer.
#[inline]
pub fn meeting(offset: DVec3, step: DVec3, apart: f64) -> Option<f64> {
    let toward = offset.dot(step);
    let length_squared = step.length_squared();
    // Most are missed by so much that no root is needed to tell.
    let wide = offset.length_squared() * (1.0 - 1e-9) - 1.01 * apart * apart;
    if toward <= 0.0 || wide * length_squared > toward * toward {
        return None;
    }
    let closest = (offset - step * (toward / length_squared).min(1.0)).length();
    if closest >= (apart * (1.0 + SKIN / 2.0)).min(offset.length() * (1.0 - 1e-14)) {
        return None;
    }
    let stop = apart * (1.0 + SKIN);
    let miss_squared = (offset - step * (toward / length_squared)).length_squared();
    let short = (stop * stop - miss_squared).max(0.0).sqrt();
    Some((toward / length_squared - short / length_squared.sqrt()).clamp(0.0, 1.0))
}
