//! States and labelled transitions, as numbers in two flat arrays.

use std::collections::VecDeque;
use std::ops::Range;

pub type State = u32;
/// An index into a system's [`Labels`](super::lts::Labels).
pub type Label = u32;

/// The one silent label. It sorts first.
pub const TAU: Label = 0;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Edge {
    pub label: Label,
    pub target: State,
}

/// A list for each number from 0, end to end in one allocation.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rows<T> {
    starts: Vec<u32>,
    items: Vec<T>,
}

impl<T> Default for Rows<T> {
    fn default() -> Self {
        Self { starts: vec![0], items: Vec::new() }
    }
}

impl<T: Copy + Default> Rows<T> {
    /// Puts each item in its row, keeping their order.
    pub fn gather(rows: usize, items: impl Iterator<Item = (u32, T)> + Clone) -> Self {
        let mut starts = vec![0; rows + 2];
        items.clone().for_each(|(row, _)| starts[row as usize + 2] += 1);
        for row in 2..starts.len() {
            starts[row] += starts[row - 1];
        }
        let mut sorted = vec![T::default(); starts[rows + 1] as usize];
        items.for_each(|(row, item)| {
            let free = &mut starts[row as usize + 1];
            sorted[*free as usize] = item;
            *free += 1;
        });
        starts.pop();
        Self { starts, items: sorted }
    }

    pub fn row(&self, row: u32) -> &[T] {
        &self.items[self.starts[row as usize] as usize..self.starts[row as usize + 1] as usize]
    }

    pub fn len(&self) -> usize {
        self.starts.len() - 1
    }
}

/// A state's edges are in the order of their labels.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Graph(Rows<Edge>);

impl Graph {
    /// Adds the next state, with each of `edges` once, and empties `edges`.
    pub fn push_state(&mut self, edges: &mut Vec<Edge>) {
        edges.sort_unstable_by_key(|edge| u64::from(edge.label) << 32 | u64::from(edge.target));
        edges.dedup();
        self.0.items.append(edges);
        self.0.starts.push(self.0.items.len() as u32);
    }

    pub fn state_count(&self) -> usize {
        self.0.len()
    }

    pub fn transition_count(&self) -> usize {
        self.0.items.len()
    }

    pub fn states(&self) -> Range<State> {
        0..self.state_count() as State
    }

    pub fn edges(&self, state: State) -> &[Edge] {
        self.0.row(state)
    }

    pub fn transitions(&self) -> impl Iterator<Item = (State, Edge)> + Clone {
        self.states().flat_map(|state| self.edges(state).iter().map(move |&edge| (state, edge)))
    }

    pub fn silent_targets(&self, state: State) -> impl Iterator<Item = State> {
        self.edges(state).iter().take_while(|edge| edge.label == TAU).map(|edge| edge.target)
    }

    /// For each state, the edges that lead to it, turned round. They are in no order of label.
    pub fn incoming(&self) -> Rows<Edge> {
        let turned = |(source, edge): (State, Edge)| (edge.target, Edge { target: source, ..edge });
        Rows::gather(self.state_count(), self.transitions().map(turned))
    }

    /// Merges the states of each class. Classes are numbered from 0 without gaps.
    pub fn quotient(&self, classes: &[u32], keep_silent_loops: bool) -> Self {
        let count = classes.iter().max().map_or(0, |&last| last + 1);
        let members = Rows::gather(count as usize, classes.iter().copied().zip(0..));
        let mut merged = Self::default();
        let mut edges = Vec::new();
        for class in 0..count {
            for edge in members.row(class).iter().flat_map(|&member| self.edges(member)) {
                let target = classes[edge.target as usize];
                if keep_silent_loops || edge.label != TAU || target != class {
                    edges.push(Edge { target, ..*edge });
                }
            }
            merged.push_state(&mut edges);
        }
        merged
    }

    /// A shortest path whose last edge passes the test, if states are numbered by their distance.
    pub fn path_through(&self, test: impl Fn(State, Edge) -> bool) -> Option<Vec<Edge>> {
        let (goal, last) = self.transitions().find(|(state, edge)| test(*state, *edge))?;
        let mut path = self.shortest_path(0, |state| state == goal)?;
        path.push(last);
        Some(path)
    }

    /// A shortest path from `start` to a goal, empty if `start` is one.
    pub fn shortest_path(
        &self,
        start: State,
        is_goal: impl Fn(State) -> bool,
    ) -> Option<Vec<Edge>> {
        let mut way_back: Vec<Option<Edge>> = vec![None; self.state_count()];
        let mut queue = VecDeque::from([start]);
        let mut state = loop {
            let state = queue.pop_front()?;
            if is_goal(state) {
                break state;
            }
            for edge in self.edges(state) {
                let back = &mut way_back[edge.target as usize];
                if back.is_none() && edge.target != start {
                    *back = Some(Edge { target: state, ..*edge });
                    queue.push_back(edge.target);
                }
            }
        };
        let mut path = Vec::new();
        while let Some(back) = way_back[state as usize] {
            path.push(Edge { target: state, ..back });
            state = back.target;
        }
        path.reverse();
        Some(path)
    }
}

/// Follows silent steps, many times over, without allocating.
pub struct SilentClosure {
    seen: Vec<bool>,
}

impl SilentClosure {
    pub fn new(graph: &Graph) -> Self {
        Self { seen: vec![false; graph.state_count()] }
    }

    /// Adds to `states` what they reach silently through states that are `allowed`, and drops
    /// repeats. Returns the steps of work.
    pub fn close(
        &mut self,
        graph: &Graph,
        states: &mut Vec<State>,
        allowed: impl Fn(State) -> bool,
    ) -> usize {
        let mut steps = states.len();
        let mut is_new = |state: State| !std::mem::replace(&mut self.seen[state as usize], true);
        states.retain(|&state| is_new(state));
        let mut next = 0;
        while let Some(&state) = states.get(next) {
            next += 1;
            for target in graph.silent_targets(state) {
                steps += 1;
                if allowed(target) && is_new(target) {
                    states.push(target);
                }
            }
        }
        states.iter().for_each(|&state| self.seen[state as usize] = false);
        steps + states.len()
    }
}
