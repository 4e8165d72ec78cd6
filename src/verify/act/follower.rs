//! Follows a run through its system, which is built only along the way.

use super::Behaviour;
use super::explorer::{Explorer, Mode};
use super::situation::encode;
use crate::lang::control::{Move, Unfolded};
use crate::lang::{Cell, Value};
use crate::verify::explore::Key;
use crate::verify::{Budget, Edge, Exceeded};
use rustc_hash::FxHashMap;
use std::rc::Rc;

pub struct Follower {
    explorer: Explorer,
    edges: FxHashMap<Key, Vec<Edge>>,
    /// Every state that the run could be in.
    states: Vec<Key>,
}

impl Follower {
    pub fn new(behaviour: &Rc<Behaviour>, budget: Budget) -> Self {
        let mut explorer = Explorer::new(behaviour, Mode::EveryOrder, budget);
        let states = vec![explorer.start(behaviour.program.start).unwrap()];
        Self { explorer, edges: FxHashMap::default(), states }
    }

    /// Whether the system has this move, from this control state.
    pub fn follow(&mut self, unfolded: &Unfolded, chosen: &Move) -> Result<bool, Exceeded> {
        for state in std::mem::take(&mut self.states) {
            if !self.edges.contains_key(&state) {
                let mut edges = Vec::new();
                self.explorer.expand(state, &[], &mut edges)?;
                self.edges.insert(state, edges);
            }
            let is_same = |edge: &&Edge| {
                let transition = &self.explorer.transitions[edge.label];
                transition.chosen.as_ref() == Some(chosen)
                    && transition.fault.is_none()
                    && self.explorer.control(transition.control).unfolded.config == unfolded.config
            };
            self.states.extend(self.edges[&state].iter().filter(is_same).map(|edge| edge.target));
        }
        self.states.sort_unstable();
        self.states.dedup();
        Ok(!self.states.is_empty())
    }

    /// Whether a var can have this value here.
    pub fn observe(&mut self, var: usize, value: Value) -> bool {
        let explorer = &self.explorer;
        self.states.retain(|state| {
            let now = explorer.situation(*state).unwrap();
            let mut cells = explorer.control(now.control).cells.iter().zip(now.values);
            let tracked = cells.find(|(cell, _)| **cell == Cell::Var(var)).and_then(|it| it.1);
            tracked.is_none() || tracked == encode(value, &explorer.behaviour.program)
        });
        !self.states.is_empty()
    }
}
