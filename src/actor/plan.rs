//! A control state's choice as a tree of compiled questions, grown as actors give new answers.

use super::automaton::{Automaton, State};
use super::kernel::{Compiler, Kernel};
use super::watch::{Watch, watches};
use crate::base::diagnostic::Span;
use crate::lang::control::{Oracle, Question, Step};
use crate::lang::eval::Fault;
use crate::lang::{Actuator, Cell, Draw, Field, Precision, Sensor, Type};
use crate::ports;
use std::sync::OnceLock;

pub enum Plan {
    /// The plan for each answer follows, once an actor has given it.
    Ask {
        ask: Ask,
        span: Span,
        answers: Vec<usize>,
        then: Vec<OnceLock<Plan>>,
    },
    Take(Take),
    Fault,
}

pub enum Ask {
    /// The kernel gives the condition.
    Passes(Kernel),
    Offered(Sense),
    Pick(Draw),
}

pub struct Sense {
    /// It gives the arguments.
    pub kernel: Kernel,
    pub sensor: Sensor,
    /// Where in the tile the report goes.
    pub places: Vec<usize>,
    /// What will be read of the members, if it reports a group.
    pub fields: Vec<(Field, Type)>,
    /// Its place among the offers that monitors ask about.
    pub offer: Option<usize>,
}

pub struct Take {
    /// It gives the lanes to store, then the request's arguments.
    pub kernel: Kernel,
    pub stores: Vec<Store>,
    pub request: Option<Actuator>,
    pub consumes: Option<Sensor>,
    pub moved: Vec<u8>,
    pub ticks: bool,
    pub span: Span,
    pub next: u32,
    pub watches: Vec<Watch>,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Store {
    pub cell: Cell,
    pub lane: usize,
    pub place: usize,
}

/// Gives the answers so far, and stops at the first question beyond them.
struct Replay<'a>(std::slice::Iter<'a, usize>);

impl Oracle for Replay<'_> {
    type Stop = Question;

    fn answer(&mut self, question: Question) -> Result<usize, Question> {
        self.0.next().copied().ok_or(question)
    }
}

impl Plan {
    /// What to do in a state after these answers.
    pub fn new(automaton: &Automaton, state: &State, answers: Vec<usize>, planar: bool) -> Self {
        let place = |cell, lane| automaton.place(cell, lane);
        let compiler = Compiler::new(&place, planar);
        let plan = match state.unfolded.choose(&mut Replay(answers.iter())) {
            Ok(chosen) => state
                .unfolded
                .step(&chosen)
                .and_then(|step| Take::new(automaton, step, compiler))
                .map(|take| {
                    Self::Take(Take { watches: watches(automaton, state, &chosen, planar), ..take })
                }),
            Err(question) => Ask::new(automaton, state, question, compiler).map(|ask| {
                let ways = if let Question::Pick { ways, .. } = question { ways } else { 2 };
                let (Question::Pick { node, .. }
                | Question::Passes { node, .. }
                | Question::Offered { node }) = question;
                Self::Ask {
                    ask,
                    span: state.unfolded.span(node),
                    answers,
                    then: (0..ways).map(|_| OnceLock::new()).collect(),
                }
            }),
        };
        plan.unwrap_or(Self::Fault)
    }

    pub fn only_waits_in(&self, state: u32) -> bool {
        matches!(self, Self::Take(take) if take.ticks && take.stores.is_empty() && take.next == state)
    }
}

impl Ask {
    fn new(
        automaton: &Automaton,
        state: &State,
        question: Question,
        compiler: Compiler<'_>,
    ) -> Result<Self, Fault> {
        Ok(match question {
            Question::Passes { node, partner } => Self::Passes(
                compiler.compile([(state.unfolded.condition(node, partner)?, Precision::Single)]),
            ),
            Question::Pick { node, .. } => Self::Pick(state.unfolded.pick(node)),
            Question::Offered { node } => {
                let reading = state.unfolded.reading(node)?;
                let places = (0..reading.ty.lanes(Precision::Single))
                    .map(|lane| automaton.place(reading.cell, lane))
                    .collect();
                Self::Offered(Sense {
                    offer: automaton.monitors.offer(reading.sensor, &reading.arguments),
                    kernel: compiler
                        .compile(reading.arguments.into_iter().map(|it| (it, Precision::Single))),
                    sensor: reading.sensor,
                    places,
                    fields: automaton.program.fields_of_members(state.unfolded.term(node)),
                })
            }
        })
    }
}

impl Take {
    fn new(automaton: &Automaton, step: Step, compiler: Compiler<'_>) -> Result<Self, Fault> {
        let lanes = step.stores.iter().flat_map(|(cell, expr)| {
            (0..expr.ty.lanes(Precision::Double)).map(|lane| (*cell, lane))
        });
        let stores = lanes
            .map(|(cell, lane)| Store { cell, lane, place: automaton.place(cell, lane) })
            .collect();
        let mut exprs: Vec<_> =
            step.stores.into_iter().map(|(_, expr)| (expr, Precision::Double)).collect();
        let request = step.request.map(|(actuator, arguments)| {
            exprs.extend(arguments.into_iter().zip(ports::precisions(actuator)));
            actuator
        });
        Ok(Self {
            kernel: compiler.compile(exprs),
            stores,
            request,
            consumes: step.read.filter(|sensor| ports::is_consumed(*sensor)),
            moved: step.moved,
            ticks: step.ticks,
            span: step.span,
            next: automaton.number(step.next)?,
            watches: Vec::new(),
        })
    }
}
