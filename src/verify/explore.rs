//! Breadth-first search of any system, within a budget.

use super::budget::{Budget, Exceeded};
use super::graph::{Edge, Graph, State};

/// A system's own number for a state. Keys index an array, so take them from an interner.
pub type Key = u32;

/// What to do after looking at a state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Visit {
    GoOn,
    /// It is what the search is for.
    Found,
}

/// What a search reached. States are numbered from 0 in the order of their distance.
pub struct Exploration {
    pub graph: Graph,
    /// The key of each state.
    pub keys: Vec<Key>,
    /// States below this have all their edges. The others have none, whatever they can do.
    pub expanded: State,
    /// The state that was [`Visit::Found`], if any.
    pub outcome: Result<Option<State>, Exceeded>,
}

impl Exploration {
    /// What is reached by only some of its edges. The keys of that are this one's states.
    pub fn part(&self, keeps: impl Fn(Edge) -> bool) -> Self {
        let states = self.graph.state_count().max(self.graph.transition_count());
        explore(0, Budget { states }, |state, edges| {
            edges.extend(self.graph.edges(state).iter().filter(|edge| keeps(**edge)));
            Ok(Visit::GoOn)
        })
    }
}

/// `expand` adds a state's moves, with keys as their targets, to an empty list.
pub fn explore(
    start: Key,
    budget: Budget,
    mut expand: impl FnMut(Key, &mut Vec<Edge>) -> Result<Visit, Exceeded>,
) -> Exploration {
    let mut numbering = Numbering::default();
    numbering.state(start);
    let mut graph = Graph::default();
    let mut edges = Vec::new();
    let outcome = loop {
        let Some(&key) = numbering.keys.get(graph.state_count()) else { break Ok(None) };
        match expand(key, &mut edges) {
            Ok(Visit::GoOn) => {}
            Ok(Visit::Found) => break Ok(Some(graph.state_count() as State)),
            Err(exceeded) => break Err(exceeded),
        }
        edges.iter_mut().for_each(|edge| edge.target = numbering.state(edge.target));
        graph.push_state(&mut edges);
        if numbering.keys.len() > budget.states {
            break Err(Exceeded::States(budget.states));
        }
        if graph.transition_count() > budget.transitions() {
            break Err(Exceeded::Transitions(budget.transitions()));
        }
    };
    let expanded = graph.state_count() as State;
    while graph.state_count() < numbering.keys.len() {
        graph.push_state(&mut Vec::new());
    }
    Exploration { graph, keys: numbering.keys, expanded, outcome }
}

#[derive(Default)]
struct Numbering {
    keys: Vec<Key>,
    states: Vec<State>,
}

impl Numbering {
    fn state(&mut self, key: Key) -> State {
        const UNSEEN: State = State::MAX;
        if self.states.len() <= key as usize {
            self.states.resize(key as usize + 1, UNSEEN);
        }
        let state = &mut self.states[key as usize];
        if *state == UNSEEN {
            *state = self.keys.len() as State;
            self.keys.push(key);
        }
        *state
    }
}
