//! A labelled transition system: a graph, and the names of its labels.

use super::graph::{Edge, Graph, Label, State};
use crate::base::intern::Interner;

/// The names of actions. `tau` is always there, as [`TAU`](super::graph::TAU).
#[derive(Clone, Debug)]
pub struct Labels(Interner<String>);

impl Default for Labels {
    fn default() -> Self {
        Self::of(Vec::new())
    }
}

impl Labels {
    /// Those that follow `tau`, in the order of their numbers.
    pub fn of(visible: Vec<String>) -> Self {
        let mut names = Interner::with_capacity(visible.len() + 1);
        ["tau".to_owned()].into_iter().chain(visible).for_each(|name| _ = names.intern(name));
        Self(names)
    }

    pub fn intern(&mut self, name: &str) -> Label {
        self.find(name).unwrap_or_else(|| self.0.intern(name.to_owned()))
    }

    pub fn find(&self, name: &str) -> Option<Label> {
        self.0.find(name)
    }

    pub fn name(&self, label: Label) -> &str {
        &self.0[label]
    }

    /// In the order of their numbers.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.values().iter().map(String::as_str)
    }
}

/// It starts in state 0.
#[derive(Clone, Debug)]
pub struct Lts {
    pub labels: Labels,
    pub graph: Graph,
}

impl Lts {
    /// Adds the states of `other`, matching labels by name. Returns where `other` starts.
    pub fn append(&mut self, other: Self) -> State {
        let start = self.graph.state_count() as State;
        let labels: Vec<_> = other.labels.names().map(|name| self.labels.intern(name)).collect();
        let mut edges = Vec::new();
        for state in other.graph.states() {
            edges.extend(other.graph.edges(state).iter().map(|edge| Edge {
                label: labels[edge.label as usize],
                target: start + edge.target,
            }));
            self.graph.push_state(&mut edges);
        }
        start
    }
}
