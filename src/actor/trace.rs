//! One actor's tick, step by step, and why it went that way.

use super::automaton::State;
use super::{Batch, Outcome, reference};
use crate::base::diagnostic::Span;
use crate::environment::Handle;
use crate::lang::control::{Move, Question, Unfolded};
use crate::lang::eval::Fault;
use crate::lang::{Action, Datum};
use crate::ports::Reports;
use std::sync::Arc;

/// One step of one actor.
pub struct TakenStep {
    pub(super) state: Arc<State>,
    pub chosen: Move,
    pub(super) answers: Vec<(Question, usize)>,
    /// Each var that it sets, with its new value.
    pub assigned: Vec<(usize, Datum)>,
}

/// Why a part of a process could not begin.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Obstacle {
    GuardIsFalse,
    NotOffered,
    FilterRefuses,
    NoPartner,
    /// It is half of a handshake, and another component's turn came first.
    Preempted,
    DoesNothing,
}

impl Obstacle {
    pub fn reason(self) -> &'static str {
        match self {
            Self::GuardIsFalse => "the guard is false",
            Self::NotOffered => "not offered",
            Self::FilterRefuses => "the value does not pass its `if`",
            Self::NoPartner => "no partner is ready",
            Self::Preempted => "a component to the left moves first, with another partner",
            Self::DoesNothing => "it has no action",
        }
    }
}

impl Batch<'_> {
    /// The steps that an actor of this batch is about to take, and the fault that ends them if one
    /// does. Nothing is changed.
    pub fn rehearse(&self, me: Handle) -> (Vec<TakenStep>, Option<Fault>) {
        let mut turns = Vec::new();
        let mut outcome = Outcome::default();
        self.begin(&mut outcome);
        let ran = reference::run(self, me, &mut Reports::default(), &mut outcome, Some(&mut turns));
        (turns, ran.err())
    }
}

impl TakenStep {
    pub fn unfolded(&self) -> &Unfolded {
        &self.state.unfolded
    }

    /// What stopped each branch above those that were taken, in the order of priority.
    pub fn passed_over(&self) -> Vec<(Span, Obstacle)> {
        let unfolded = self.unfolded();
        let mut obstacles = Vec::new();
        let movers = self.chosen.nodes();
        let branches = movers.iter().flat_map(|node| unfolded.branches(*node));
        let mut above: Vec<_> =
            branches.flat_map(|it| &unfolded.children(it.of)[..it.place]).collect();
        above.sort_unstable();
        above.dedup();
        above.into_iter().for_each(|node| self.explain(*node, &mut obstacles));
        obstacles
    }

    /// At a tick, what stops each component that lets it pass.
    pub fn waits(&self) -> Vec<(Span, Obstacle)> {
        let unfolded = self.unfolded();
        let mut obstacles = Vec::new();
        if let Move::Tick(movers) = &self.chosen {
            let waits =
                |node: &usize| movers.iter().all(|it| unfolded.slot(*it) != unfolded.slot(*node));
            let components = unfolded.all_nodes().filter(|node| unfolded.is_component(*node));
            components.filter(waits).for_each(|node| self.explain(node, &mut obstacles));
        }
        obstacles
    }

    fn explain(&self, node: usize, obstacles: &mut Vec<(Span, Obstacle)>) {
        let unfolded = self.unfolded();
        let is_refused = self.answers.iter().any(|(question, answer)| {
            *answer == 0
                && matches!(question, Question::Passes { node: asked, .. } if *asked == node)
        });
        let obstacle = match (unfolded.action(node), &self.chosen) {
            (None, _) if is_refused => Obstacle::GuardIsFalse,
            (None, _) if unfolded.children(node).is_empty() => Obstacle::DoesNothing,
            (None, _) => {
                return unfolded.children(node).iter().for_each(|it| self.explain(*it, obstacles));
            }
            _ if is_refused => Obstacle::FilterRefuses,
            (Some(Action::Sense { .. }), _) => Obstacle::NotOffered,
            (_, Move::Handshake(first, second))
                if unfolded.slot(node) == unfolded.slot(*second)
                    && unfolded.slot(node) != unfolded.slot(*first)
                    && unfolded.has_possible_partner(node) =>
            {
                Obstacle::Preempted
            }
            _ => Obstacle::NoPartner,
        };
        obstacles.push((unfolded.span(node), obstacle));
    }
}
