//! What is known of a transition, and how one guess gives all those that it allows.

use super::Behaviour;
use super::controls::{Control, Plan};
use super::facts::{Fact, Facts};
use super::guess::{Choices, Doubt, Guess};
use super::situation::{Situation, encode, is_tracked};
use crate::base::diagnostic::Span;
use crate::lang::assertion::{Atom, Condition};
use crate::lang::control::{Move, Oracle, Question, Unfolded};
use crate::lang::eval::Fault;
use crate::lang::{Cell, Precision, TermId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Leaning {
    /// It is offered, or it is not.
    Sensor(Fact, bool),
    Untracked(Span),
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Transition {
    /// The control state that it leaves.
    pub control: u32,
    /// `None` for an answer of the world, or for a fault in choosing.
    pub chosen: Option<Move>,
    pub fault: Option<Fault>,
    /// Which of the state's guesses allows it.
    pub way: u32,
    pub leanings: Vec<Leaning>,
    /// As a set of bits, the slots of the components that move.
    pub moved: u64,
    /// For a tick that the actor outlives, the halves of handshakes that go on waiting.
    pub waiting: Vec<usize>,
    /// As a set of bits, the watched events that it is.
    pub events: u8,
    /// A fault in the condition of one of them.
    pub undecided: Option<Fault>,
    /// Whether it is a handshake with a partner outside.
    pub outward: bool,
    /// The sensor that it reads.
    pub read: Option<Fact>,
    /// The lanes of each value that it sends out, if it is known. Kept only for an observer.
    pub sent: Vec<Option<Vec<u32>>>,
}

impl Transition {
    pub fn ticks(&self) -> bool {
        matches!(self.chosen, Some(Move::Tick(_)))
    }

    /// The nodes that move.
    pub fn nodes(&self) -> Vec<usize> {
        self.chosen.as_ref().map_or(Vec::new(), Move::nodes)
    }
}

/// An event of an assertion, with its actions found in the text.
pub struct Watched<'a> {
    /// Sorted. `None` is any step.
    pub prefixes: Option<Vec<TermId>>,
    pub ticks: bool,
    pub condition: &'a Condition,
}

/// The values that a step stores in tracked cells.
pub type Stored = Vec<(Cell, Option<i32>)>;

/// Answers the questions of one control state.
pub struct Answers<'a> {
    pub guess: Guess<'a>,
    control: &'a Control,
    /// The guards that were found to hold.
    passed: Vec<usize>,
    /// The sensors that were found to be offered, by their nodes.
    offers: Vec<(usize, Fact)>,
}

impl Oracle for Answers<'_> {
    type Stop = Fault;

    fn answer(&mut self, question: Question) -> Result<usize, Fault> {
        Ok(match question {
            Question::Passes { node, partner } => {
                let holds = self.guess.truth(&self.control.condition(node, partner)?)?;
                self.passed.extend(holds.then_some(node));
                holds.into()
            }
            Question::Offered { node } => {
                let reading = self.control.reading(node)?;
                let (offered, fact) =
                    self.guess.offered(reading.sensor, &reading.arguments, reading.span)?;
                self.offers.extend(fact.map(|fact| (node, fact)));
                offered.into()
            }
            Question::Pick { ways, .. } => self.guess.choices.choose(ways),
        })
    }
}

impl<'a> Answers<'a> {
    pub fn new(
        behaviour: &'a Behaviour,
        facts: &'a mut Facts,
        control: &'a Control,
        now: Situation,
        choices: &'a mut Choices,
    ) -> Self {
        let cells = &control.cells[..];
        let leanings = Vec::new();
        let bound = Vec::new();
        let guess = Guess { behaviour, facts, choices, cells, now, leanings, bound, work: 0 };
        Self { guess, control, passed: Vec::new(), offers: Vec::new() }
    }

    /// Works out a planned move, and fills in what its transition lacks.
    pub fn perform(
        &mut self,
        plan: &Plan,
        is_observed: bool,
        transition: &mut Transition,
    ) -> Result<Stored, Fault> {
        let unfolded = &self.control.unfolded;
        let program = &*self.guess.behaviour.program;
        let mut stored = Vec::new();
        for (cell, expr) in &plan.step.stores {
            if is_tracked(*cell, expr.ty, program) {
                let value = self.guess.value(expr, Doubt::TryBoth)?;
                stored.push((*cell, value.and_then(|value| encode(value, program))));
            } else {
                self.guess.value(expr, Doubt::GiveUp)?;
                stored.push((*cell, None));
            }
        }
        for expr in &plan.sent {
            let value = self.guess.value(expr, Doubt::GiveUp)?;
            transition
                .sent
                .extend(is_observed.then(|| value.map(|it| it.lanes(Precision::Double).collect())));
        }
        transition.moved = plan.step.moved.iter().fold(0, |slots, slot| slots | 1 << slot);
        if let Some(Move::Alone(node)) = transition.chosen {
            transition.outward = unfolded.half(node).is_some();
            transition.read = self.offers.iter().find(|offer| offer.0 == node).map(|offer| offer.1);
        }
        if plan.step.ticks && !self.guess.now.dying {
            let is_held = |half: usize| {
                unfolded
                    .lineage(half)
                    .all(|node| !unfolded.is_guard(node) || self.passed.contains(&node))
            };
            let waits = |node: &usize| {
                unfolded.half(*node).is_some()
                    && transition.moved >> unfolded.slot(*node) & 1 == 0
                    && is_held(*node)
            };
            transition.waiting = unfolded.all_nodes().filter(waits).collect();
        }
        Ok(stored)
    }

    /// Whether a transition is a watched event. Its condition is of the state that it leaves.
    pub fn is_event(
        &mut self,
        watched: &Watched<'_>,
        transition: &Transition,
    ) -> Result<bool, Fault> {
        let unfolded = &self.control.unfolded;
        let movers: Vec<_> =
            transition.nodes().into_iter().map(|node| unfolded.term(node)).collect();
        let is_meant = watched.prefixes.as_ref().is_none_or(|prefixes| {
            (watched.ticks && transition.ticks())
                || movers.iter().any(|mover| prefixes.binary_search(mover).is_ok())
        });
        Ok(is_meant && self.holds(watched.condition, transition)?)
    }

    fn holds(&mut self, condition: &Condition, transition: &Transition) -> Result<bool, Fault> {
        let program = &self.guess.behaviour.program;
        match condition {
            Condition::Not(inner) => Ok(!self.holds(inner, transition)?),
            Condition::All(parts) => {
                parts.iter().try_fold(true, |all, part| Ok(all && self.holds(part, transition)?))
            }
            Condition::Any(parts) => {
                parts.iter().try_fold(false, |any, part| Ok(any || self.holds(part, transition)?))
            }
            Condition::Test(Atom::Holds(expr)) => self.guess.truth(expr),
            Condition::Test(Atom::Offered(sensor, arguments, span)) => {
                Ok(self.guess.offered(*sensor, arguments, *span)?.0)
            }
            Condition::Test(Atom::In(definition)) => {
                let unfolded = &self.control.unfolded;
                let resting = unfolded.config.components().into_iter().map(|(term, _)| term);
                let moving =
                    transition.nodes().into_iter().flat_map(|node| unfolded.terms_down_to(node));
                Ok(resting.chain(moving).any(|term| program.whereabouts(term) == *definition))
            }
        }
    }
}

/// An outward half in a branch above this node, which a partner outside could make it take instead.
pub fn outranked_by(unfolded: &Unfolded, node: usize) -> Option<usize> {
    let is_outward = |other: &usize| unfolded.outer_channel(*other).is_some();
    unfolded.branches(node).find_map(|branch| (branch.of..branch.node).find(is_outward))
}
