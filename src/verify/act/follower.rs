//! Follows a run through its system, which is built only along the way.

use super::behaviour::Behaviour;
use super::explorer::{Explorer, Mode};
use super::interval::Known;
use super::tracking::Tracking;
use crate::lang::control::{Move, Order, Unfolded};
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
        let tracking = Tracking::of(&behaviour.program, None);
        let mut explorer = Explorer::new(behaviour, Mode::closed(Order::Any), tracking, budget);
        let control = explorer.first_control(behaviour.program.start).unwrap();
        let states = explorer.births(control).unwrap().iter().map(|edge| edge.target).collect();
        Self { explorer, edges: FxHashMap::default(), states }
    }

    /// Whether the system has this move, from this control state.
    pub fn follow(&mut self, unfolded: &Unfolded, chosen: &Move) -> Result<bool, Exceeded> {
        for state in std::mem::take(&mut self.states) {
            if !self.edges.contains_key(&state) {
                let mut edges = Vec::new();
                self.explorer.expand(state, None, &mut edges)?;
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
            let Some(now) = explorer.situation(*state) else { return false };
            let mut cells = explorer.control(now.control).cells.iter().zip(now.values);
            let tracked = cells.find(|(cell, _)| cell.0 == Cell::Var(var)).and_then(|it| it.1);
            tracked
                .zip(Known::Exactly(value).held())
                .is_none_or(|(own, real)| own.contains(real.low))
        });
        !self.states.is_empty()
    }
}
