//! As much of a process's system as the budget allows, and what can be reached in it.

use super::behaviour::Behaviour;
use super::explorer::{Explorer, Mode};
use super::tracking::{Closeness, Tracking};
use super::transition::Transition;
use crate::lang::control::Unfolded;
use crate::lang::eval::Fault;
use crate::lang::monitor::Monitor;
use crate::verify::budget::{Budget, Exceeded};
use crate::verify::explore::{Exploration, Visit, explore};
use crate::verify::graph::{Edge, Graph, Rows, State};
use rustc_hash::FxHashSet;
use std::{cell::OnceCell, rc::Rc};

pub struct System {
    pub explorer: Explorer,
    /// Its labels are the numbers of the explorer's transitions.
    pub found: Exploration,
    incoming: OnceCell<Rows<Edge>>,
    /// What is reached without leaning on untracked data. Its keys are the system's states.
    sure: OnceCell<Exploration>,
}

/// A shortest way to a transition. It leans on no untracked data, if any way does not.
pub struct Witness {
    pub path: Vec<Edge>,
    pub last: Edge,
    pub is_sure: bool,
}

/// For which answers of the world and of untracked data something is to be within reach.
#[derive(Clone, Copy, PartialEq)]
pub enum Answered {
    Kindly,
    Anyhow,
}

impl Witness {
    pub fn whole_path(&self) -> Vec<Edge> {
        self.path.iter().copied().chain([self.last]).collect()
    }
}

impl System {
    /// With its numbers followed, unless that makes it too large.
    pub fn of(
        behaviour: &Rc<Behaviour>,
        definition: usize,
        mode: Mode,
        monitor: Option<&Monitor>,
        closeness: Closeness,
        budget: Budget,
    ) -> Result<Self, Fault> {
        let build = |tracking, budget| {
            Self::build(
                Explorer::new(behaviour, mode.clone(), tracking, budget),
                definition,
                monitor,
                budget,
            )
        };
        let mut tracking = Tracking::of(&behaviour.program, monitor);
        tracking.closeness = closeness;
        if closeness == Closeness::Exact {
            return build(tracking, budget.for_a_glance());
        }
        if tracking.follows_numbers() {
            let system = build(tracking, budget.for_a_first_try())?;
            if system.exceeded().is_none() {
                return Ok(system);
            }
        }
        build(Tracking::default(), budget)
    }

    /// If an actor can be born in several ways, the first state is the moment before. An observer
    /// does not see which.
    pub fn build(
        mut explorer: Explorer,
        definition: usize,
        monitor: Option<&Monitor>,
        budget: Budget,
    ) -> Result<Self, Fault> {
        let control = explorer.first_control(definition)?;
        let unborn = explorer.unborn();
        let births = explorer.births(control);
        let is_plain = |it: &Transition| it.fault.is_none() && it.risks.is_empty() && it.is_sure();
        let start = match births.as_deref() {
            Ok([first, ..]) if explorer.mode.kept.sent => {
                if let Some(fault) = &explorer.transitions[first.label].fault {
                    return Err(fault.clone());
                }
                explorer.any_birth(control).unwrap_or(unborn)
            }
            Ok(all @ [first, ..])
                if is_plain(&explorer.transitions[first.label])
                    && all.iter().all(|it| {
                        it.target == first.target && explorer.transitions[it.label].risks.is_empty()
                    }) =>
            {
                first.target
            }
            _ => unborn,
        };
        let found = explore(start, budget, |key, edges| {
            match key == unborn {
                true => edges.extend(births.clone()?),
                false => explorer.expand(key, monitor, edges)?,
            }
            Ok(Visit::GoOn)
        });
        Ok(Self { explorer, found, incoming: OnceCell::new(), sure: OnceCell::new() })
    }

    /// For putting transitions into words, after a search of another kind.
    pub fn unexplored(explorer: Explorer) -> Self {
        let found = Exploration {
            graph: Graph::default(),
            keys: Vec::new(),
            expanded: 0,
            outcome: Ok(None),
        };
        Self { explorer, found, incoming: OnceCell::new(), sure: OnceCell::new() }
    }

    pub fn exceeded(&self) -> Option<Exceeded> {
        self.found.outcome.err()
    }

    pub fn transition(&self, edge: Edge) -> &Transition {
        &self.explorer.transitions[edge.label]
    }

    pub fn unfolded(&self, transition: &Transition) -> &Unfolded {
        &self.explorer.control(transition.control).unfolded
    }

    pub fn sure_part(&self) -> &Exploration {
        self.sure.get_or_init(|| self.found.part(|edge| self.transition(edge).is_sure()))
    }

    /// The nearest transition that passes the test, which is given the state that it leaves.
    pub fn witness(&self, test: impl Fn(State, &Transition) -> bool) -> Option<Witness> {
        self.nearest(|state, edge| test(state, self.transition(edge)))
    }

    /// The nearest transition to such a state.
    pub fn witness_of_state(&self, test: impl Fn(State) -> bool) -> Option<Witness> {
        self.nearest(|_, edge| test(edge.target))
    }

    fn nearest(&self, test: impl Fn(State, Edge) -> bool) -> Option<Witness> {
        let unsure = self.found.graph.path_through(&test)?;
        let sure = self.sure_part();
        let in_the_system = |edge: Edge| Edge { target: sure.keys[edge.target as usize], ..edge };
        let path = sure
            .graph
            .path_through(|state, edge| test(sure.keys[state as usize], in_the_system(edge)));
        let is_sure = path.is_some();
        let mut path = path.map_or(unsure, |path| path.into_iter().map(in_the_system).collect());
        Some(Witness { last: path.pop()?, path, is_sure })
    }

    /// For each state, whether it can come to a goal. One beyond the budget counts as able to.
    pub fn reaches(&self, answered: Answered, is_goal: impl Fn(&Transition) -> bool) -> Vec<bool> {
        let graph = &self.found.graph;
        let needed = |state| match answered {
            Answered::Kindly => 1,
            Answered::Anyhow => {
                graph.edges(state).iter().map(|edge| self.transition(*edge).way).max().unwrap_or(0)
                    + 1
            }
        };
        let (mut missing, mut met): (Vec<u32>, _) =
            (graph.states().map(needed).collect(), FxHashSet::default());
        let mut pending: Vec<_> = graph.states().skip(self.found.expanded as usize).collect();
        pending.iter().for_each(|state| missing[*state as usize] = 0);
        let mut meet = |state: State, edge: Edge, pending: &mut Vec<State>| {
            let missing = &mut missing[state as usize];
            let way = (state, self.transition(edge).way);
            if *missing == 1 && !met.contains(&way) || *missing > 1 && met.insert(way) {
                *missing -= 1;
                pending.extend((*missing == 0).then_some(state));
            }
        };
        for (state, edge) in graph.transitions().filter(|(_, it)| is_goal(self.transition(*it))) {
            meet(state, edge, &mut pending);
        }
        let incoming = self.incoming.get_or_init(|| graph.incoming());
        while let Some(state) = pending.pop() {
            incoming.row(state).iter().for_each(|back| meet(back.target, *back, &mut pending));
        }
        missing.into_iter().map(|missing| missing == 0).collect()
    }
}
