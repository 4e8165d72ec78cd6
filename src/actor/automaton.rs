//! The control states of one kind, numbered and compiled as actors first reach them.

use super::kernel::LONGEST_ARRAY;
use super::plan::Plan;
use super::watch::Monitors;
use crate::base::limits;
use crate::lang::control::{Config, Unfolded};
use crate::lang::eval::Fault;
use crate::lang::operation::Failure;
use crate::lang::{Cell, Precision, Program, Type};
use dashmap::DashMap;
use rustc_hash::FxHashMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

pub struct State {
    pub unfolded: Unfolded,
    /// The locals that it needs.
    pub cells: Vec<(Cell, Type)>,
    pub(super) plan: OnceLock<Plan>,
}

pub struct Automaton {
    pub program: Arc<Program>,
    /// They must be given before any actor takes a step.
    pub monitors: Monitors,
    /// If so, a tile of its actors would take too much memory, and they are interpreted.
    pub(super) has_long_arrays: bool,
    numbers: DashMap<Config, u32>,
    /// Workers read it without a lock, for which their cores would compete.
    states: boxcar::Vec<Arc<State>>,
    /// What each of a population's var columns holds.
    pub(super) var_lanes: Vec<(Cell, usize)>,
    /// The place in a tile of each lane of each cell. The vars come first, in order.
    places: Mutex<FxHashMap<(Cell, usize), usize>>,
}

impl Automaton {
    pub const START: u32 = 0;

    pub fn new(program: Arc<Program>) -> Result<Self, Fault> {
        let start = Config::start(&program, program.start)?;
        Self::with_states(program, [start])
    }

    /// The same states with the same numbers, for the same spec with other params.
    pub fn rebound(&self, program: Arc<Program>) -> Result<Self, Fault> {
        Self::with_states(program, self.states().iter().map(|state| state.unfolded.config.clone()))
    }

    /// The same in place, for one without monitors. It keeps its kernels if no rule reads what has changed.
    pub fn rebind(&mut self, program: Arc<Program>) -> Result<(), Fault> {
        if program.terms == self.program.terms {
            self.program = program;
        } else {
            *self = self.rebound(program)?;
        }
        Ok(())
    }

    pub(super) fn with_states(
        program: Arc<Program>,
        configs: impl IntoIterator<Item = Config>,
    ) -> Result<Self, Fault> {
        let var_lanes: Vec<_> = program
            .vars
            .iter()
            .enumerate()
            .flat_map(|(index, var)| {
                (0..var.ty.lanes(Precision::Double)).map(move |lane| (Cell::Var(index), lane))
            })
            .collect();
        let places = Mutex::new(var_lanes.iter().copied().zip(0..).collect());
        let types =
            program.vars.iter().map(|var| var.ty).chain(program.locals.iter().map(|it| it.1));
        let automaton = Self {
            has_long_arrays: types.into_iter().any(|ty| ty.elements().1 > LONGEST_ARRAY),
            program,
            monitors: Monitors::default(),
            numbers: DashMap::new(),
            states: boxcar::Vec::new(),
            var_lanes,
            places,
        };
        configs.into_iter().try_for_each(|config| automaton.number(config).map(drop))?;
        Ok(automaton)
    }

    pub fn state(&self, number: u32) -> &Arc<State> {
        &self.states[number as usize]
    }

    /// In the order of their numbers, between ticks.
    pub fn states(&self) -> Vec<&State> {
        self.states.iter().map(|(_, state)| &**state).collect()
    }

    /// Whether an actor in this state is known to do nothing, ever again.
    pub fn is_idle(&self, number: u32) -> bool {
        let state = self.state(number);
        let only_waits = state.unfolded.config == Config::FINISHED
            || state.plan.get().is_some_and(|plan| plan.only_waits_in(number));
        only_waits && self.monitors.all.is_empty()
    }

    pub(super) fn number(&self, config: Config) -> Result<u32, Fault> {
        let add = || {
            let cells = config.cells(&self.program);
            let unfolded = Unfolded::new(self.program.clone(), config.clone())?;
            let state = State { unfolded, cells, plan: OnceLock::new() };
            let number = self.states.push(Arc::new(state));
            if number >= limits::CONTROL_STATES {
                let what = format!(
                    "its kind has been in more than {} control states",
                    limits::CONTROL_STATES
                );
                let span = self.program.definitions[self.program.start].span;
                return Err(Fault {
                    span,
                    failure: Failure::new(
                        what,
                        "use fewer parallel components, and keep state in vars",
                    ),
                });
            }
            Ok(number as u32)
        };
        self.numbers.entry(config.clone()).or_try_insert_with(add).map(|number| *number)
    }

    /// Whether a lane is the first of its number, or of a value of another sort. Limits count those.
    pub(super) fn begins_value(&self, cell: Cell, lane: usize) -> bool {
        let ty = match cell {
            Cell::Var(var) => self.program.vars[var].ty,
            Cell::Kept(_, local) => self.program.local_type(local),
            Cell::Sensed(_) => return true,
        };
        !ty.elements().0.has_numbers() || lane.is_multiple_of(2)
    }

    pub(super) fn place(&self, cell: Cell, lane: usize) -> usize {
        let mut places = self.places.lock().unwrap_or_else(PoisonError::into_inner);
        let next = places.len();
        *places.entry((cell, lane)).or_insert(next)
    }
}
