//! A checked spec: the processes of one kind of actor.

use super::addresses::Addresses;
use super::assertion::Assertion;
use super::expr::{Cell, Expr, Form, Local};
use super::types::{Type, Value};
use crate::base::diagnostic::{Diagnostic, Span};
use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TermId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Channel(pub u32);

/// Restriction and relabelling in one: what each listed channel is called outside, if anything.
/// It is sorted.
pub type Renaming = Arc<[(Channel, Option<Channel>)]>;

#[derive(Debug, Default)]
pub struct Program {
    pub terms: Vec<TermInfo>,
    pub definitions: Vec<Definition>,
    /// The definition that an actor starts as.
    pub start: usize,
    pub vars: Vec<Var>,
    /// The params that are the same for every actor.
    pub params: Vec<(String, Value)>,
    pub locals: Vec<(String, Type)>,
    pub channels: Vec<String>,
    pub assertions: Vec<Assertion>,
    /// The claims of the files that it uses.
    pub claims_elsewhere: Vec<Span>,
    /// An error for each `require` that does not hold. They bind a scene, and not a spec on its own.
    pub unmet: Vec<Diagnostic>,
    /// The names of the spec's own params, functions, sensors and signals that nothing mentions.
    pub unmentioned: Vec<Span>,
    /// Each field of a record that it reads, after the name of that record.
    pub reads: BTreeSet<(&'static str, &'static str)>,
    pub(super) addresses: OnceLock<Addresses>,
}

#[derive(Debug)]
pub struct Definition {
    pub name: String,
    pub span: Span,
    pub parameters: Vec<Local>,
    pub body: TermId,
}

#[derive(Debug, PartialEq)]
pub struct Var {
    pub name: String,
    pub ty: Type,
    pub range: Option<(i32, i32)>,
    pub initial: Arc<Expr>,
    /// Its index in the vocabulary. A `param` that is drawn for each actor has none.
    pub field: Option<u32>,
    /// Whether a program outside the run may write it between ticks.
    pub is_input: bool,
}

#[derive(Debug, PartialEq)]
pub struct TermInfo {
    pub term: Term,
    pub span: Span,
    /// The definition that it stands in.
    pub owner: usize,
    /// The locals that it needs from before it.
    pub free: Vec<Local>,
}

#[derive(Debug, PartialEq)]
pub enum Term {
    Stop,
    Call(usize, Vec<Arc<Expr>>),
    Else(Vec<TermId>),
    Choice(Vec<TermId>),
    Parallel(Vec<TermId>),
    When(Arc<Expr>, TermId),
    Let(Local, Arc<Expr>, TermId),
    Prefix(Action, TermId),
    Scope(Renaming, TermId),
}

#[derive(Debug, PartialEq)]
pub enum Action {
    Tau,
    Tick,
    Set(Vec<(usize, Arc<Expr>)>),
    Output {
        channel: Channel,
        value: Option<Arc<Expr>>,
    },
    Input {
        channel: Channel,
        binder: Option<Local>,
        filter: Option<Arc<Expr>>,
    },
    Sense {
        sensor: Sensor,
        arguments: Vec<Arc<Expr>>,
        ty: Type,
        binder: Option<Local>,
        filter: Option<Arc<Expr>>,
    },
    Act {
        actuator: Actuator,
        arguments: Vec<Arc<Expr>>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sensor {
    /// By its place among the signatures.
    Port(usize),
    Signal(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Actuator {
    /// By its place among the signatures.
    Port(usize),
    Signal(u32, Address),
}

/// Whom a signal is for, and so what its arguments are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Address {
    /// A range, then the value.
    Within,
    /// A loudness and a muffling, then the value.
    Aloud,
    /// An actor, then the value.
    One,
    /// A group of records, each an actor and then its value.
    Each,
}

impl Term {
    /// Its own, without those of the terms that follow it.
    pub fn expressions(&self) -> Vec<&Arc<Expr>> {
        match self {
            Self::Call(_, arguments) | Self::Prefix(Action::Act { arguments, .. }, _) => {
                arguments.iter().collect()
            }
            Self::When(expr, _) | Self::Let(_, expr, _) => vec![expr],
            Self::Prefix(Action::Set(pairs), _) => pairs.iter().map(|(_, expr)| expr).collect(),
            Self::Prefix(
                Action::Output { value: expr, .. } | Action::Input { filter: expr, .. },
                _,
            ) => expr.iter().collect(),
            Self::Prefix(Action::Sense { arguments, filter, .. }, _) => {
                arguments.iter().chain(filter).collect()
            }
            _ => Vec::new(),
        }
    }
}

impl Program {
    pub fn info(&self, term: TermId) -> &TermInfo {
        &self.terms[term.0 as usize]
    }

    pub fn local_type(&self, local: Local) -> Type {
        self.locals[local.0 as usize].1
    }

    /// The params that each actor holds, as it does an array, though constants alone decide them.
    /// They must be worked out again when an event changes those.
    pub fn derived_params(&self) -> Vec<usize> {
        let mut derived = Vec::new();
        for (index, var) in self.vars.iter().enumerate().filter(|(_, var)| var.field.is_none()) {
            let is_the_actors_own = var.initial.has(&mut |part| match part.form {
                Form::Cell(cell) => !derived.iter().any(|var| cell == Cell::Var(*var)),
                form => matches!(
                    form,
                    Form::Draw(_) | Form::Me | Form::Now | Form::Query(_) | Form::Measure { .. }
                ),
            });
            derived.extend((!is_the_actors_own).then_some(index));
        }
        derived
    }

    /// Every action in the text, with its place.
    pub fn actions(&self) -> impl Iterator<Item = (&Action, Span)> {
        self.terms.iter().filter_map(|info| match &info.term {
            Term::Prefix(action, _) => Some((action, info.span)),
            _ => None,
        })
    }

    /// Each term that these could come to, going by the text alone.
    pub fn reachable_from(&self, mut pending: Vec<TermId>) -> Vec<TermId> {
        let mut seen = vec![false; self.terms.len()];
        let mut terms = Vec::new();
        while let Some(term) = pending.pop() {
            if !std::mem::replace(&mut seen[term.0 as usize], true) {
                terms.push(term);
                pending.extend(self.parts(term));
            }
        }
        terms.sort_unstable();
        terms
    }

    pub fn reachable(&self, definition: usize) -> Vec<TermId> {
        self.reachable_from(vec![self.definitions[definition].body])
    }

    pub fn reachable_actions(
        &self,
        definition: usize,
    ) -> impl Iterator<Item = (TermId, &Action, Span)> {
        self.reachable(definition).into_iter().filter_map(|term| match &self.info(term).term {
            Term::Prefix(action, _) => Some((term, action, self.info(term).span)),
            _ => None,
        })
    }

    /// Whether a process can have several components, whose order may matter.
    pub fn has_components(&self, definition: usize) -> bool {
        self.reachable(definition).iter().any(|it| matches!(self.info(*it).term, Term::Parallel(_)))
    }

    /// The terms that a term can go on as, at once or after a step.
    pub fn parts(&self, term: TermId) -> &[TermId] {
        match &self.info(term).term {
            Term::Prefix(_, next) => std::slice::from_ref(next),
            other => self.openings(other),
        }
    }

    /// The definition that a component at this term is in, or is about to call.
    pub fn whereabouts(&self, term: TermId) -> usize {
        let info = self.info(term);
        if let Term::Call(callee, _) = info.term { callee } else { info.owner }
    }

    /// The terms that a term can begin as, without taking a step.
    pub fn openings<'a>(&'a self, term: &'a Term) -> &'a [TermId] {
        match term {
            Term::Stop | Term::Prefix(..) => &[],
            Term::Call(callee, _) => std::slice::from_ref(&self.definitions[*callee].body),
            Term::Else(operands) | Term::Choice(operands) | Term::Parallel(operands) => operands,
            Term::When(_, inner) | Term::Let(_, _, inner) | Term::Scope(_, inner) => {
                std::slice::from_ref(inner)
            }
        }
    }
}
