//! Control states and their steps, each worked out once however many states share it.

use super::behaviour::Behaviour;
use super::tracking::Tracking;
use crate::lang::control::{Config, Move, Reading, Step, Unfolded};
use crate::lang::eval::Fault;
use crate::lang::{Cell, Expr, Type};
use rustc_hash::FxHashMap;
use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

/// Roughly, what is kept for a node of a control state, and for a part of an expression.
const BYTES_OF_A_NODE: usize = 256;
const BYTES_OF_A_PART: usize = 128;

type Conditions = FxHashMap<(usize, Option<usize>), Arc<Expr>>;

/// A control state, and what has been worked out about it.
pub struct Control {
    pub unfolded: Unfolded,
    /// The tracked vars, and then the tracked locals.
    pub cells: Vec<(Cell, Type)>,
    conditions: RefCell<Conditions>,
    readings: RefCell<FxHashMap<usize, Rc<Reading>>>,
    plans: RefCell<FxHashMap<Move, Rc<Plan>>>,
}

pub struct Plan {
    pub step: Step,
    /// What goes to an actuator, or out on a channel.
    pub sent: Vec<Arc<Expr>>,
    pub next: u32,
}

impl Control {
    pub fn condition(&self, node: usize, partner: Option<usize>) -> Result<Arc<Expr>, Fault> {
        remembered(&self.conditions, &(node, partner), || self.unfolded.condition(node, partner))
    }

    pub fn reading(&self, node: usize) -> Result<Rc<Reading>, Fault> {
        remembered(&self.readings, &node, || self.unfolded.reading(node).map(Rc::new))
    }
}

fn remembered<K: Clone + Eq + std::hash::Hash, V: Clone>(
    table: &RefCell<FxHashMap<K, V>>,
    key: &K,
    make: impl FnOnce() -> Result<V, Fault>,
) -> Result<V, Fault> {
    if let Some(known) = table.borrow().get(key) {
        return Ok(known.clone());
    }
    let made = make()?;
    table.borrow_mut().insert(key.clone(), made.clone());
    Ok(made)
}

/// The control states, numbered as they are met.
pub struct Controls {
    behaviour: Rc<Behaviour>,
    tracking: Rc<Tracking>,
    numbers: FxHashMap<Config, u32>,
    pub all: Vec<Rc<Control>>,
    pub bytes: usize,
}

impl Controls {
    pub fn new(behaviour: Rc<Behaviour>, tracking: Rc<Tracking>) -> Self {
        Self { behaviour, tracking, numbers: FxHashMap::default(), all: Vec::new(), bytes: 0 }
    }

    pub fn number(&mut self, config: &Config) -> Result<u32, Fault> {
        if let Some(number) = self.numbers.get(config) {
            return Ok(*number);
        }
        let program = &self.behaviour.program;
        let unfolded = Unfolded::new(program.clone(), config.clone())?;
        let vars = program.vars.iter().enumerate().map(|(index, var)| (Cell::Var(index), var.ty));
        let cells = vars.chain(config.cells(program));
        let cells = cells.filter(|(cell, ty)| self.tracking.follows(*cell, *ty, program));
        self.bytes += BYTES_OF_A_NODE * unfolded.all_nodes().len();
        let (conditions, readings, plans) = Default::default();
        self.all.push(Rc::new(Control {
            unfolded,
            cells: cells.collect(),
            conditions,
            readings,
            plans,
        }));
        self.numbers.insert(config.clone(), self.all.len() as u32 - 1);
        Ok(self.all.len() as u32 - 1)
    }

    pub fn plan(&mut self, control: &Control, chosen: &Move) -> Result<Rc<Plan>, Fault> {
        remembered(&control.plans, chosen, || {
            let step = control.unfolded.step(chosen)?;
            let sent = match (&step.request, chosen) {
                (Some((_, arguments)), _) => arguments.clone(),
                (None, Move::Alone(node)) => control.unfolded.sent(*node)?.into_iter().collect(),
                _ => Vec::new(),
            };
            let exprs = sent.iter().chain(step.stores.iter().map(|(_, expr)| expr));
            let parts = exprs.map(|expr| expr.size as usize).sum::<usize>();
            self.bytes +=
                BYTES_OF_A_NODE + BYTES_OF_A_PART * (parts + step.next.components().len());
            Ok(Rc::new(Plan { next: self.number(&step.next)?, step, sent }))
        })
    }
}
