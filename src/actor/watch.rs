//! The claims of a spec, compiled to be judged on each step that a run takes.

use super::automaton::{Automaton, State};
use super::kernel::{Compiler, Kernel};
use super::plan::Sense;
use crate::lang::assertion::{Atom, Claim, Condition};
use crate::lang::control::Move;
use crate::lang::eval::Fault;
use crate::lang::monitor::{Monitor, Query};
use crate::lang::{Expr, Form, Precision, Sensor};
use std::sync::Arc;

/// Those of one kind. There are none unless a run asks for them.
#[derive(Default)]
pub struct Monitors {
    pub all: Vec<Monitor>,
    /// The sensors that they ask about, with arguments that last the tick. An answer that the process
    /// has had is kept, since asking again may cast rays.
    offers: Vec<(Sensor, Vec<Arc<Expr>>)>,
}

/// An actor has broken a claim, or its condition has this fault.
pub struct Breach {
    pub monitor: usize,
    pub row: usize,
    pub fault: Option<Fault>,
}

/// What one step means for one claim.
pub struct Watch {
    pub monitor: usize,
    pub claim: Claim,
    /// For each of its events, what makes the step that event, if anything can.
    pub events: Vec<Option<Condition<Probe>>>,
}

pub enum Probe {
    Holds(Kernel),
    Offered(Sense),
}

impl Monitors {
    pub fn new(all: Vec<Monitor>) -> Self {
        let mut monitors = Self::default();
        let changes = |part: &Expr| matches!(part.form, Form::Cell(_) | Form::Draw(_));
        for atom in all.iter().flat_map(Monitor::atoms) {
            if let Atom::Offered(sensor, arguments, _) = atom
                && !arguments.iter().any(|argument| argument.has(&mut { changes }))
                && monitors.offer(*sensor, arguments).is_none()
            {
                monitors.offers.push((*sensor, arguments.clone()));
            }
        }
        Self { all, ..monitors }
    }

    pub fn offer_count(&self) -> usize {
        self.offers.len()
    }

    /// Its place among those whose answers are kept.
    pub fn offer(&self, sensor: Sensor, arguments: &[Arc<Expr>]) -> Option<usize> {
        self.offers.iter().position(|(own, given)| {
            *own == sensor
                && given.iter().zip(arguments).all(|(first, second)| first.is_like(second))
        })
    }
}

/// For each claim on which this move has a bearing.
pub fn watches(automaton: &Automaton, state: &State, chosen: &Move, planar: bool) -> Vec<Watch> {
    let place = |cell, lane| automaton.place(cell, lane);
    let compile = |exprs: &[Arc<Expr>]| {
        Compiler::new(&place, planar)
            .compile(exprs.iter().map(|it| (it.clone(), Precision::Single)))
    };
    let mut probe = |query: &Query| match query {
        Query::Holds(expr) => Probe::Holds(compile(std::slice::from_ref(expr))),
        Query::Offered(sensor, arguments, _) => Probe::Offered(Sense {
            kernel: compile(arguments),
            sensor: *sensor,
            places: Vec::new(),
            fields: Vec::new(),
            offer: automaton.monitors.offer(*sensor, arguments),
        }),
    };
    let mut watches = Vec::new();
    for (index, monitor) in automaton.monitors.all.iter().enumerate() {
        let conditions = monitor
            .events
            .iter()
            .map(|it| it.condition_of(&automaton.program, &state.unfolded, Some(chosen)));
        let events: Vec<_> = conditions.map(|it| it.map(|it| it.map(&mut probe))).collect();
        let counts = matches!((monitor.claim, chosen), (Claim::Within(_), Move::Tick(_)));
        if counts || events.iter().any(Option::is_some) {
            watches.push(Watch { monitor: index, claim: monitor.claim, events });
        }
    }
    watches
}
