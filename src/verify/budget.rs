//! How much the checker may build and do before it says "unknown".

use crate::base::interrupt::Interrupt;
use crate::base::limits;

/// Every bound grows with one number, the states allowed.
#[derive(Clone, Copy, Debug)]
pub struct Budget {
    pub states: usize,
}

/// Why the checker stopped short of an answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Exceeded {
    #[error("there are more than {0} states")]
    States(usize),
    #[error("there are more than {0} transitions")]
    Transitions(usize),
    #[error("{0} takes more memory than the limit on states allows")]
    Memory(&'static str),
    #[error("{0} takes more work than the limit on states allows")]
    Work(&'static str),
    #[error("an actor sends or gets more than {} signals in a tick", limits::SIGNALS_TOGETHER)]
    Signals,
}

impl Default for Budget {
    fn default() -> Self {
        Self { states: limits::STATES }
    }
}

impl Budget {
    /// A low limit on states must not starve a system that fits it.
    fn scale(self) -> usize {
        self.states.max(limits::LEAST_BUDGET_STATES)
    }

    pub fn transitions(self) -> usize {
        self.scale() * limits::TRANSITIONS_PER_STATE
    }

    /// For a search of the checker's own making, whose states are not the user's.
    pub fn for_search(self) -> Self {
        Self { states: self.scale() }
    }

    /// For a close look, after which a rougher one can still be taken.
    pub fn for_a_first_try(self) -> Self {
        Self { states: (self.states / 8).max(self.states.min(limits::LEAST_BUDGET_STATES)) }
    }

    /// For a system that may well have no end, once there is an answer of sorts.
    pub fn for_a_glance(self) -> Self {
        Self { states: self.for_a_first_try().states.div_ceil(8) }
    }

    /// `task` names what is measured, as the subject of a sentence.
    pub fn meter(self, task: &'static str) -> Meter {
        Meter {
            task,
            interrupt: Interrupt::default(),
            steps_left: self.scale() * limits::STEPS_PER_STATE,
            bytes: self.scale() * limits::BYTES_PER_STATE,
        }
    }
}

/// Counts the work of one task, and not its time, so that every machine gives the same answer.
pub struct Meter {
    task: &'static str,
    interrupt: Interrupt,
    steps_left: usize,
    bytes: usize,
}

impl Meter {
    /// A step is about one look at a transition.
    pub fn spend(&mut self, steps: usize) -> Result<(), Exceeded> {
        let left = self.steps_left.checked_sub(steps).filter(|_| !self.interrupt.is_raised());
        self.steps_left = left.ok_or(Exceeded::Work(self.task))?;
        Ok(())
    }

    /// Whether the task's tables may take `bytes` in all.
    pub fn hold(&self, bytes: usize) -> Result<(), Exceeded> {
        if bytes > self.bytes { Err(Exceeded::Memory(self.task)) } else { Ok(()) }
    }
}
