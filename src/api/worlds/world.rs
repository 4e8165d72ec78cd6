//! One world of many: which actor is in which slot, and its part of a step.

use super::task::{Task, Wiring};
use crate::base::diagnostic::Error;
use crate::base::math::Key;
use crate::environment::Handle;
use crate::runtime::{Simulation, Workspace};

pub struct World {
    pub simulation: Simulation,
    /// That of the episode, also if it could not begin.
    pub seed: u64,
    /// The living agents in the order of their ids, and the id and the slot of each.
    actors: Vec<Handle>,
    seats: Vec<(u32, usize)>,
    /// The slots from here on have not been used in this episode.
    next_slot: usize,
    /// Those whose agents died in earlier steps.
    vacated: Vec<usize>,
    is_over: bool,
}

/// A world's part of a [`Step`](super::Step), which begins as that of a world with no agent.
pub struct Outputs<'a> {
    pub observations: &'a mut [f32],
    pub rewards: &'a mut [f64],
    pub ids: &'a mut [i64],
    pub alive: &'a mut [bool],
    pub status: &'a mut Status,
}

#[derive(Clone, Copy, Default)]
pub struct Status {
    pub is_terminated: bool,
    pub is_truncated: bool,
    pub seed: u64,
    pub left_out: usize,
}

/// What the worlds on one thread have in common.
pub struct Means<'a> {
    pub task: &'a Task,
    pub wiring: &'a Wiring,
    pub workspace: &'a mut Workspace,
    pub numbers: &'a mut Vec<f64>,
}

impl World {
    pub fn new(simulation: Simulation) -> Self {
        let (actors, seats, vacated) = Default::default();
        Self { simulation, seed: 0, actors, seats, next_slot: 0, vacated, is_over: false }
    }

    pub fn reset(
        &mut self,
        seed: u64,
        means: &mut Means<'_>,
        out: &mut Outputs<'_>,
    ) -> Result<(), Error> {
        self.simulation.finish_recording()?;
        self.seed = seed;
        self.simulation.reset(Some(seed))?;
        if self.simulation.scene().follows_seed
            && Wiring::new(&self.simulation, means.task)? != *means.wiring
        {
            let message =
                "another seed gives the observations or the inputs another shape or range";
            return Err(Error::input(
                message,
                "draw no param that sets the length of an array, or a range",
            ));
        }
        self.actors.clear();
        self.seats.clear();
        self.vacated.clear();
        self.next_slot = 0;
        self.conclude(means, out)?;
        // An episode has at least one step.
        self.is_over = false;
        *out.status = Status { is_terminated: false, is_truncated: false, ..*out.status };
        Ok(())
    }

    /// `actions` has a row for each slot. The step after an episode's last begins the next episode.
    pub fn step(
        &mut self,
        actions: &[f64],
        means: &mut Means<'_>,
        out: &mut Outputs<'_>,
    ) -> Result<(), Error> {
        if self.is_over {
            // It must fit a signed integer of NumPy's.
            let seed = Key::from_bits(self.seed).with(0).bits() >> 1;
            return self.reset(seed, means, out);
        }
        let Means { task, wiring, .. } = *means;
        let mut first = 0;
        for input in &wiring.inputs {
            let width = input.info.width();
            means.numbers.clear();
            for (_, slot) in &self.seats {
                means
                    .numbers
                    .extend_from_slice(&actions[slot * wiring.action_width + first..][..width]);
            }
            self.simulation.put_admitted(&task.kind, input, &self.actors, false, means.numbers)?;
            first += width;
        }
        let mut vacated = Vec::new();
        for _ in 0..task.ticks_per_step {
            self.simulation.step_in(means.workspace)?;
            self.follow_the_sort(&wiring.kinds);
            means.numbers.resize(self.actors.len(), 0.0);
            wiring.reward.read(&self.simulation, &self.actors, means.numbers, 1)?;
            self.seats
                .iter()
                .zip(&*means.numbers)
                .for_each(|((_, slot), it)| out.rewards[*slot] += it);
            if !self.actors.iter().all(|actor| self.simulation.view().is_alive(*actor)) {
                // The dead can be read for this one tick.
                self.observe(means, out)?;
                self.unseat_the_dead(&mut vacated);
            }
            if self.simulation.ticks_left() == 0 {
                break;
            }
        }
        self.conclude(means, out)?;
        self.vacated.extend(vacated.into_iter().filter(|_| task.reuses_slots));
        Ok(())
    }

    /// Finds the row of each agent, living or just dead.
    fn follow_the_sort(&mut self, kinds: &[u32]) {
        for kind in kinds.iter().map(|kind| *kind as usize) {
            for (row, id) in self.simulation.view().populations()[kind].ids.iter().enumerate() {
                if let Ok(place) = self.seats.binary_search_by_key(id, |(id, _)| *id) {
                    self.actors[place] = Handle::new(kind, row);
                }
            }
        }
    }

    fn unseat_the_dead(&mut self, vacated: &mut Vec<usize>) {
        let view = self.simulation.view();
        let mut are_alive = self.actors.iter().map(|actor| view.is_alive(*actor));
        let dead = self.seats.extract_if(.., |_| are_alive.next() == Some(false));
        vacated.extend(dead.map(|(_, slot)| slot));
        self.actors.retain(|actor| view.is_alive(*actor));
    }

    /// Gives a free slot to each actor without one, the oldest first. Says how many got none.
    fn seat_newcomers(&mut self, kinds: &[u32], slots: usize) -> usize {
        let view = self.simulation.view();
        let living: usize = kinds.iter().map(|it| view.populations()[*it as usize].living()).sum();
        if living > self.seats.len() && (self.next_slot < slots || !self.vacated.is_empty()) {
            // Slots go by age, so all who wait are younger than all who have one.
            for actor in self.simulation.living_of(kinds).into_iter().skip(self.seats.len()) {
                let fresh = || Some(self.next_slot).filter(|slot| *slot < slots);
                let Some(slot) = self.vacated.pop().or_else(fresh) else { break };
                self.next_slot = self.next_slot.max(slot + 1);
                self.actors.push(actor);
                self.seats.push((view.id(actor), slot));
            }
        }
        living - self.seats.len()
    }

    fn observe(&self, means: &mut Means<'_>, out: &mut Outputs<'_>) -> Result<(), Error> {
        let width = means.wiring.observation_width;
        means.numbers.resize(self.actors.len() * width, 0.0);
        let mut first = 0;
        for reading in means.wiring.observed.iter().filter(|_| !self.actors.is_empty()) {
            reading.read(&self.simulation, &self.actors, &mut means.numbers[first..], width)?;
            first += reading.info().width();
        }
        for ((id, slot), row) in self.seats.iter().zip(means.numbers.chunks(width)) {
            out.ids[*slot] = (*id).into();
            out.observations[slot * width..]
                .iter_mut()
                .zip(row)
                .for_each(|(to, it)| *to = *it as f32);
        }
        Ok(())
    }

    fn conclude(&mut self, means: &mut Means<'_>, out: &mut Outputs<'_>) -> Result<(), Error> {
        let left_out = self.seat_newcomers(&means.wiring.kinds, out.ids.len());
        self.observe(means, out)?;
        self.seats.iter().for_each(|(_, slot)| out.alive[*slot] = true);
        let simulation = &self.simulation;
        let is_terminated = self.seats.is_empty() || simulation.has_ended();
        let is_truncated = !is_terminated && simulation.ticks_left() == 0;
        self.is_over = is_terminated || is_truncated;
        *out.status = Status { is_terminated, is_truncated, seed: self.seed, left_out };
        if self.is_over && simulation.now() > 0 {
            self.simulation.finish_recording()
        } else {
            Ok(())
        }
    }
}
