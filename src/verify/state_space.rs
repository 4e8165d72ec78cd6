//! What a front end returns: as much of a system as the budget allowed, tied to its text.

use super::budget::Exceeded;
use super::explore::{Exploration, Key};
use super::graph::{Edge, Graph, State};
use super::lts::{Labels, Lts};
use serde::Serialize;
use std::collections::BTreeSet;

/// One step of a trace, in the file's own words.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Step {
    pub action: String,
    /// For a `tau`, the channel of the handshake, or the one that was hidden.
    pub channel: Option<String>,
    /// The prefixes that fired: two for a handshake.
    pub sites: Vec<Site>,
    /// What it takes of the world: `offered S` or `absent S`, for each sensor that is first asked.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub given: Vec<String>,
    /// The untracked data that it leans on.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub untracked: Vec<String>,
}

/// What an answer leans on that the checker cannot know, in words.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Reliance {
    pub sensors: BTreeSet<String>,
    pub untracked: BTreeSet<String>,
}

impl Reliance {
    pub fn is_empty(&self) -> bool {
        self.sensors.is_empty() && self.untracked.is_empty()
    }

    pub fn and(mut self, other: Self) -> Self {
        self.sensors.extend(other.sensors);
        self.untracked.extend(other.untracked);
        self
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Site {
    /// As written, before any relabelling.
    pub action: String,
    /// The definition that holds it.
    pub process: String,
    pub line: u32,
}

/// Knows where in a text each move comes from.
pub trait Origins {
    /// Fills in the channel and sites of each step of `path`, which leaves the first state and
    /// has keys as its targets. Steps past the budget keep only their action.
    fn annotate(&mut self, path: &[Edge], steps: &mut [Step]);
}

pub struct StateSpace {
    lts: Lts,
    keys: Vec<Key>,
    expanded: State,
    exceeded: Option<Exceeded>,
    origins: Option<Box<dyn Origins>>,
    /// If it is not empty, the system has every run that can happen, and may have more.
    pub reliance: Reliance,
    /// If some of its edges lean on untracked data, what is reached without them.
    pub sure_part: Option<Graph>,
}

impl StateSpace {
    pub fn new(found: Exploration, labels: Labels, origins: Option<Box<dyn Origins>>) -> Self {
        let Exploration { graph, keys, expanded, outcome } = found;
        let lts = Lts { labels, graph };
        let exceeded = outcome.err();
        Self {
            lts,
            keys,
            expanded,
            exceeded,
            origins,
            reliance: Reliance::default(),
            sure_part: None,
        }
    }

    /// The system, if all of it was built. No answer can be drawn from a part by mistake.
    pub fn lts(&self) -> Result<&Lts, Exceeded> {
        self.exceeded.map_or(Ok(&self.lts), Err)
    }

    /// As much as was built, for a question that looks at most so many steps ahead.
    pub fn lts_to_depth(&self, steps: Option<usize>) -> Result<&Lts, Exceeded> {
        let to_the_edge = || self.lts.graph.shortest_path(0, |state| state >= self.expanded);
        self.lts().or_else(|exceeded| match steps.zip(to_the_edge()) {
            Some((steps, path)) if steps <= path.len() => Ok(&self.lts),
            _ => Err(exceeded),
        })
    }

    pub fn into_lts(self) -> Result<Lts, Exceeded> {
        self.exceeded.map_or(Ok(self.lts), Err)
    }

    /// A shortest path to a state with no move. One that is found within the budget is real,
    /// however large the rest of the system.
    pub fn deadlock(&self) -> Result<Option<Vec<Edge>>, Exceeded> {
        let graph = &self.lts.graph;
        let stuck = (0..self.expanded).find(|&state| graph.edges(state).is_empty());
        match stuck {
            Some(stuck) => Ok(graph.shortest_path(0, |state| state == stuck)),
            None => self.lts().map(|_| None),
        }
    }

    /// Puts a path from the first state into words.
    pub fn trace(&mut self, path: &[Edge]) -> Vec<Step> {
        let action = |edge: &Edge| self.lts.labels.name(edge.label).to_owned();
        let mut steps: Vec<_> =
            path.iter().map(|edge| Step { action: action(edge), ..Step::default() }).collect();
        if let Some(origins) = &mut self.origins {
            let keyed = |edge: &Edge| Edge { target: self.keys[edge.target as usize], ..*edge };
            origins.annotate(&path.iter().map(keyed).collect::<Vec<_>>(), &mut steps);
        }
        steps
    }
}
