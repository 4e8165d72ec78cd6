//! The control states of one kind, numbered and compiled as actors first reach them.

use super::plan::Plan;
use crate::lang::control::{Config, Stand};
use crate::lang::eval::Fault;
use crate::lang::operation::Failure;
use crate::lang::{Cell, Program, Type};
use crate::limits;
use dashmap::DashMap;
use rustc_hash::FxHashMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

pub struct State {
    pub stand: Stand,
    /// The locals that it needs.
    pub cells: Vec<(Cell, Type)>,
    /// The same in every run.
    pub fingerprint: u64,
    pub(super) plan: OnceLock<Plan>,
}

pub struct Automaton {
    pub program: Arc<Program>,
    numbers: DashMap<Config, u32>,
    /// Workers read it without a lock, for which their cores would compete.
    states: boxcar::Vec<Arc<State>>,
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
        Self::with_states(program, self.states().iter().map(|state| state.stand.config.clone()))
    }

    pub(super) fn with_states(
        program: Arc<Program>,
        configs: impl IntoIterator<Item = Config>,
    ) -> Result<Self, Fault> {
        let var_lanes =
            program.vars.iter().enumerate().flat_map(|(index, var)| {
                (0..var.ty.lanes()).map(move |lane| (Cell::Var(index), lane))
            });
        let places = Mutex::new(var_lanes.zip(0..).collect());
        let automaton =
            Self { program, numbers: DashMap::new(), states: boxcar::Vec::new(), places };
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
        state.stand.config == Config::FINISHED
            || state.plan.get().is_some_and(|plan| plan.only_waits_in(number))
    }

    pub(super) fn number(&self, config: Config) -> Result<u32, Fault> {
        let add = || {
            let components = config.components();
            let bytes: Vec<_> = components
                .iter()
                .flat_map(|(term, slot)| term.0.to_le_bytes().into_iter().chain([*slot]))
                .collect();
            let (cells, fingerprint) =
                (config.cells(&self.program), xxhash_rust::xxh3::xxh3_64(&bytes));
            let stand = Stand::new(self.program.clone(), config.clone())?;
            let state = State { stand, cells, fingerprint, plan: OnceLock::new() };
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

    pub(super) fn place(&self, cell: Cell, lane: usize) -> usize {
        let mut places = self.places.lock().unwrap_or_else(PoisonError::into_inner);
        let next = places.len();
        *places.entry((cell, lane)).or_insert(next)
    }
}
