//! As much of a process's system as the budget allows, and what can be reached in it.

use super::explorer::Explorer;
use super::transition::{Transition, Watched};
use crate::lang::control::Unfolded;
use crate::lang::eval::Fault;
use crate::verify::budget::{Budget, Exceeded};
use crate::verify::explore::{Exploration, Visit, explore};
use crate::verify::graph::{Edge, Graph, Rows, State};
use rustc_hash::FxHashSet;
use std::cell::OnceCell;

pub struct System {
    pub explorer: Explorer,
    /// Its labels are the numbers of the explorer's transitions.
    pub found: Exploration,
    incoming: OnceCell<Rows<Edge>>,
}

/// For which answers of the world and of untracked data something is to be within reach.
#[derive(Clone, Copy, PartialEq)]
pub enum Answered {
    Kindly,
    Anyhow,
}

impl System {
    pub fn build(
        mut explorer: Explorer,
        definition: usize,
        watched: &[Watched<'_>],
        budget: Budget,
    ) -> Result<Self, Fault> {
        let found = explore(explorer.start(definition)?, budget, |key, edges| {
            explorer.expand(key, watched, edges).map(|()| Visit::GoOn)
        });
        Ok(Self { explorer, found, incoming: OnceCell::new() })
    }

    /// For putting transitions into words, after a search of another kind.
    pub fn unexplored(explorer: Explorer) -> Self {
        let found = Exploration {
            graph: Graph::default(),
            keys: Vec::new(),
            expanded: 0,
            outcome: Ok(None),
        };
        Self { explorer, found, incoming: OnceCell::new() }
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

    /// The nearest transition that passes the test, with the state that it leaves.
    pub fn first(&self, test: impl Fn(State, &Transition) -> bool) -> Option<(State, Edge)> {
        self.found.graph.transitions().find(|(state, edge)| test(*state, self.transition(*edge)))
    }

    pub fn path_to(&self, goal: State) -> Vec<Edge> {
        self.found.graph.shortest_path(0, |state| state == goal).expect("each state was reached")
    }

    pub fn path_through(&self, (state, last): (State, Edge)) -> Vec<Edge> {
        self.path_to(state).into_iter().chain([last]).collect()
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
