//! The step that each body proposes in a round, and whether it must yield.

use super::crowd::{Crowd, Progress};
use super::movers::{CHUNK, Movers};
use super::pairs::{Pair, Pairs, Sphere};
use crate::environment::View;
use crate::environment::motion::meeting::SKIN;
use crate::environment::motion::sliding::along;
use crate::space::Contact;
use glam::DVec3;

/// How far a body's step gets, before the other proposals are known.
#[derive(Clone, Copy)]
struct Trial {
    wanted: DVec3,
    step: DVec3,
    solid: Option<Contact>,
    /// After what share of that step it meets another body, and which.
    body: Option<(f64, usize)>,
}

impl Trial {
    /// Of what it wanted.
    #[inline]
    fn share(&self) -> f64 {
        self.solid.map_or(1.0, |contact| contact.fraction) * self.body.map_or(1.0, |body| body.0)
    }
}

impl Crowd {
    /// Fills in each mover's step, by its place in the chunk, and what comes of it.
    pub fn propose<const AXES: usize>(
        &self,
        view: View<'_>,
        chunk: &mut Movers,
        steps: &mut [DVec3],
        is_patient: bool,
    ) {
        let mut trials = Vec::with_capacity(chunk.movers.len());
        let mut places = [0; CHUNK];
        for (place, (own, _)) in (0u16..).zip(&chunk.movers) {
            let wanted = self.wanted(view, *own);
            let (step, solid) = self.advance(view, *own, wanted);
            trials.push(Trial { wanted, step, solid, body: None });
            steps[own % CHUNK] = step;
            places[own % CHUNK] = place;
        }
        let place = |pair: Pair| usize::from(places[pair.own as usize % CHUNK]);
        let id = |member: usize| self.id(view, member);
        for (pair, part) in self.in_the_way::<AXES>(view, &chunk.neighbours, steps) {
            let other = pair.other as usize;
            let first = &mut trials[place(pair)].body;
            let is_sooner = |(known, theirs): (f64, usize)| {
                part.total_cmp(&known).then_with(|| id(other).cmp(&id(theirs))).is_lt()
            };
            if first.is_none_or(is_sooner) {
                *first = Some((part, other));
            }
        }

        // The ground is not straight, so a shorter walk is no part of the longer one.
        let mut shorter_walks = Vec::new();
        for (&(own, _), trial) in chunk.movers.iter().zip(&trials) {
            let Some((part, _)) = trial.body else { continue };
            steps[own % CHUNK] *= part;
            if self.walks(view, own) {
                shorter_walks.resize(steps.len(), DVec3::ZERO);
                steps[own % CHUNK] = self.advance(view, own, trial.wanted * trial.share()).0;
                shorter_walks[own % CHUNK] = steps[own % CHUNK];
            }
        }
        if !shorter_walks.is_empty() {
            for (pair, _) in self.in_the_way::<AXES>(view, &chunk.neighbours, &shorter_walks) {
                steps[pair.own as usize % CHUNK] = DVec3::ZERO;
            }
        }
        for ((own, after), trial) in chunk.movers.iter_mut().zip(&trials) {
            *after = self.progress_after(view, *own, trial, &mut steps[*own % CHUNK], is_patient);
        }
    }

    /// All of its way, but for what could meet another body the other way round the world.
    #[inline]
    fn wanted(&self, view: View<'_>, own: usize) -> DVec3 {
        let to_go = self.progress[own].to_go;
        let world = view.world();
        let stride = world.period().map_or(f64::INFINITY, |period| {
            (0..world.axes())
                .filter(|axis| world.wraps(*axis))
                .map(|axis| period[axis] / 8.0 / to_go[axis].abs())
                .fold(f64::INFINITY, f64::min)
        });
        to_go * stride.min(1.0)
    }

    #[inline]
    fn advance(&self, view: View<'_>, own: usize, step: DVec3) -> (DVec3, Option<Contact>) {
        let Sphere { position, radius } = self.spheres[own];
        let hull = view.population(self.handles[own]).info.gait.hull(radius);
        view.solids().advance(hull, position, step)
    }

    #[inline]
    fn walks(&self, view: View<'_>, own: usize) -> bool {
        view.population(self.handles[own]).info.gait.step_height.is_some()
    }

    /// What comes of a step. It takes the step back if that is longer than the leash.
    #[inline]
    fn progress_after(
        &self,
        view: View<'_>,
        own: usize,
        trial: &Trial,
        step: &mut DVec3,
        is_patient: bool,
    ) -> Progress {
        let before = self.progress[own];
        let length = step.length();
        if self.walks(view, own) && length > before.leash * (1.0 + SKIN) {
            *step = DVec3::ZERO;
            return Progress { to_go: DVec3::ZERO, ..before };
        }
        let mut to_go = before.to_go - trial.wanted * trial.share();
        if let Some((part, other)) = trial.body {
            let gait = view.population(self.handles[own]).info.gait;
            let offset =
                view.world().offset(self.spheres[own].position, self.spheres[other].position);
            let normal = (trial.step * part - offset).normalize_or_zero();
            let normal = gait.level(normal).normalize_or_zero();
            let waits = is_patient && self.progress[other].to_go.dot(normal) < 0.0;
            if !waits {
                to_go = along(to_go, normal);
            }
        } else if let Some(contact) = trial.solid {
            to_go = along(to_go, contact.normal);
        }
        Progress { moved: before.moved + *step, to_go, leash: before.leash - length }
    }

    /// The pairs in which the other stands in the way of a step. Those are by place in the chunk.
    fn in_the_way<const AXES: usize>(
        &self,
        view: View<'_>,
        pairs: &Pairs,
        steps: &[DVec3],
    ) -> Vec<(Pair, f64)> {
        let step = move |pair: Pair| steps[pair.own as usize % CHUNK];
        pairs.meetings::<AXES>(view.level(), self.standing(view), step)
    }

    /// By place in the chunk, whether a step meets that of a body with right of way.
    pub fn yielding<const AXES: usize>(
        &self,
        view: View<'_>,
        chunk: &Movers,
        steps: &[DVec3],
    ) -> [bool; CHUNK] {
        let of = move |member: u32| steps[member as usize];
        let mut yields = [false; CHUNK];
        let closing = move |pair: Pair| of(pair.own) - of(pair.other);
        let meetings = chunk.rivals.meetings::<AXES>(view.level(), self.standing(view), closing);
        for (Pair { own, other }, _) in meetings {
            yields[own as usize % CHUNK] |= (of(own) != DVec3::ZERO) & (of(other) != DVec3::ZERO);
        }
        yields
    }
}
