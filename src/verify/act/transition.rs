//! What is known of a transition.

use super::behaviour::GivenVars;
use super::facts::Fact;
use super::interval::Interval;
use crate::base::diagnostic::Span;
use crate::lang::control::Move;
use crate::lang::eval::Fault;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Leaning {
    /// It is offered, or it is not.
    Sensor(Fact, bool),
    Untracked(Span),
    /// No event has changed this param, or this `spawn` gives the vars. Both happen in some run.
    AsItStarts(Span),
}

/// What a step does to other actors.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Deed {
    Send {
        signal: u32,
        to: u32,
        value: Option<Interval>,
    },
    Take(u32),
    /// Of a kind, if that is known.
    Spawn {
        kind: Option<u32>,
        vars: GivenVars,
        span: Span,
    },
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Transition {
    /// The control state that it leaves.
    pub control: u32,
    /// `None` for a birth, an answer of the world, or a fault in choosing.
    pub chosen: Option<Move>,
    pub is_birth: bool,
    /// The `spawn` that this birth comes of.
    pub spawn: Option<Span>,
    pub fault: Option<Fault>,
    /// The faults that it may have instead.
    pub risks: Vec<Fault>,
    /// Which of the state's guesses allows it.
    pub way: u32,
    pub leanings: Vec<Leaning>,
    /// As a set of bits, the slots of the components that move.
    pub moved: u64,
    /// For a tick that the actor outlives, the halves of handshakes that go on waiting. In company,
    /// the inputs of signals too.
    pub waiting: Vec<usize>,
    /// Whether it is a tick that the actor does not outlive.
    pub is_last: bool,
    /// As a set of bits, the watched events that it is.
    pub events: u8,
    /// A fault in the condition of one of them.
    pub undecided: Option<Fault>,
    /// Whether it is a handshake with a partner outside.
    pub outward: bool,
    /// The sensor that it reads.
    pub read: Option<Fact>,
    /// The lanes of each value that it sends out, if it is known, or at a tick those of the vars that
    /// are shown. Kept only for an observer.
    pub sent: Vec<Option<Vec<u32>>>,
    /// Kept only where they are followed.
    pub deeds: Vec<Deed>,
}

impl Transition {
    pub fn ticks(&self) -> bool {
        matches!(self.chosen, Some(Move::Tick(_)))
    }

    /// The nodes that move.
    pub fn nodes(&self) -> Vec<usize> {
        self.chosen.as_ref().map_or(Vec::new(), Move::nodes)
    }

    /// Whether it leans on no untracked data, so that some world has it.
    pub fn is_sure(&self) -> bool {
        !self.leanings.iter().any(|leaning| matches!(leaning, Leaning::Untracked(_)))
    }
}
