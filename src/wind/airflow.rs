//! A wind through a run: the terms that have been solved, and their sum now.

use super::part::{Part, Remark, Solver, Unsolved};
use super::projection::Pressures;
use super::settings::Term;
use super::{Flow, Openings, Wind};
use crate::base::archive::{CorruptState, Restorer, Saver, fits};
use crate::base::pool::Pool;
use crate::space::Solids;
use std::sync::Arc;

/// Terms that are not in use are kept while all are no more than this, and hold no more voxels.
const KEPT_TERMS: usize = 1024;
const KEPT_VOXELS: usize = 1 << 26;

#[derive(Default)]
pub struct Airflow {
    pub flow: Flow,
    /// Those in use come last.
    terms: Vec<Solved>,
    in_use: usize,
    /// That they were solved for.
    openings: Openings,
    carries_scent: bool,
    /// If they do, a solve starts from the last one, whose pressures are then part of the state.
    solids_move: bool,
}

struct Solved {
    term: Term,
    part: Option<Arc<Part>>,
    pressures: Pressures,
}

impl Airflow {
    pub fn new(solids_move: bool) -> Self {
        Self { solids_move, ..Self::default() }
    }

    /// Makes `flow` the wind of a moment. It solves only the terms that it has not met.
    pub fn follow(
        &mut self,
        wind: &Wind,
        seed: u64,
        seconds: f64,
        solids: &Solids,
        pool: &Pool,
    ) -> Result<(), Unsolved> {
        if self.openings != wind.openings || self.carries_scent != wind.carries_scent {
            self.carries_scent = wind.carries_scent;
            self.openings = wind.openings.clone();
            self.terms.iter_mut().for_each(|solved| solved.part = None);
        }
        self.flow = Flow::default();
        self.in_use = 0;
        for (weight, term) in wind.terms(solids.world(), seed, seconds) {
            let known = self.terms.iter().rposition(|solved| solved.term == term);
            let mut solved = match known {
                Some(known) => self.terms.remove(known),
                None => Solved { term, part: None, pressures: Pressures::default() },
            };
            let part = match solved.part.take() {
                Some(part) => part,
                None => {
                    Arc::new(Solver::new(wind, term, solids, pool).solve(&mut solved.pressures)?)
                }
            };
            if !self.solids_move {
                solved.pressures = Pressures::default();
            }
            self.flow.add(weight, &part);
            self.terms.push(Solved { part: Some(part), ..solved });
            self.in_use = (self.in_use + 1).min(self.terms.len());
        }
        self.forget_the_oldest(solids.world().chunk_volume());
        Ok(())
    }

    /// What it forgets depends on saved state alone wherever that could change a bit.
    fn forget_the_oldest(&mut self, chunk_volume: usize) {
        let chunks = |solved: &Solved| match &solved.part {
            Some(part) if !self.solids_move => part.chunks(),
            _ => solved.pressures.0.len(),
        };
        while self.terms.len() > self.in_use
            && (self.terms.len() > KEPT_TERMS
                || self.terms.iter().map(chunks).sum::<usize>() * chunk_volume > KEPT_VOXELS)
        {
            self.terms.remove(0);
        }
    }

    /// [`Self::follow`] must come before the flow is used again.
    pub fn notice_moved_solids(&mut self) {
        self.terms.drain(..self.terms.len() - self.in_use);
        self.terms.iter_mut().for_each(|solved| solved.part = None);
    }

    fn parts_in_use(&self) -> impl Iterator<Item = &Part> {
        self.terms.iter().rev().take(self.in_use).filter_map(|solved| solved.part.as_deref())
    }

    pub fn remarks(&self) -> impl Iterator<Item = Remark> {
        self.parts_in_use().filter_map(|part| part.remark)
    }

    /// That the solver took for the terms in use.
    #[cfg(test)]
    pub fn iterations(&self) -> usize {
        self.parts_in_use().map(|part| part.iterations).sum()
    }

    pub fn save(&self, saver: &mut Saver) {
        let Self { flow: _, in_use: _, openings: _, carries_scent: _, solids_move, terms } = self;
        let kept = terms.iter().filter(|_| *solids_move);
        saver.put(&kept.map(|solved| (&solved.term, &solved.pressures)).collect::<Vec<_>>());
    }

    /// [`Self::follow`] must come next.
    pub fn restore(&mut self, restorer: &mut Restorer<'_>) -> Result<(), CorruptState> {
        let saved: Vec<(Term, Pressures)> = restorer.take()?;
        let mut values = saved.iter().flat_map(|(_, it)| &it.0).flat_map(|(_, values)| values);
        fits(values.all(|value| value.abs() < 1e15))?;
        let solved = |(term, pressures)| Solved { term, part: None, pressures };
        self.terms = saved.into_iter().map(solved).collect();
        self.in_use = 0;
        Ok(())
    }
}
