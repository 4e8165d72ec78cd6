//! The fast checker against plain twins written from the definitions.

mod equivalences;
mod formulas;
mod laws;
mod naive;

use super::equivalence::{Equivalence, compare};
use super::explore::{Visit, explore};
use super::formula::{Formula, Verdict};
use super::graph::{Edge, State};
use super::lts::Labels;
use super::{Budget, Lts};
use crate::base::diagnostic::Sources;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const ACTIONS: [&str; 3] = ["tau", "a", "b"];

fn config(cases: u32) -> ProptestConfig {
    let rng_seed = RngSeed::Fixed(1980);
    ProptestConfig { cases, rng_seed, failure_persistence: None, ..ProptestConfig::default() }
}

/// Small systems, rich in silent steps and cycles. Not every state is reachable.
fn systems() -> impl Strategy<Value = Lts> {
    (2..12u32).prop_flat_map(|states| {
        let label = prop_oneof![3 => Just(0), 2 => Just(1), 1 => Just(2)];
        let edge = (label, 0..states).prop_map(|(label, target)| Edge { label, target });
        let rows = prop::collection::vec(prop::collection::vec(edge, 0..4), states as usize);
        (rows, any::<bool>()).prop_map(move |(rows, acyclic)| {
            let mut lts = Lts { labels: Labels::default(), graph: Default::default() };
            ACTIONS.iter().for_each(|action| _ = lts.labels.intern(action));
            for (state, mut edges) in (0..).zip(rows) {
                // Cycles merge most states, and so hide the finer differences.
                edges.retain(|edge| !acyclic || edge.target > state);
                lts.graph.push_state(&mut edges);
            }
            lts
        })
    })
}

fn starting_at(lts: &Lts, start: State) -> Lts {
    let reached = explore(start, Budget::default(), |state, edges| {
        edges.extend(lts.graph.edges(state));
        Ok(Visit::GoOn)
    });
    Lts { labels: lts.labels.clone(), graph: reached.graph }
}

fn equivalent(first: &Lts, second: &Lts, by: Equivalence) -> bool {
    compare(first.clone(), second.clone(), by, Budget::default()).unwrap().is_none()
}

fn verdict(lts: &Lts, formula: &str) -> Verdict {
    let mut sources = Sources::default();
    let file = sources.add("formula", formula);
    Formula::parse(&sources, file).unwrap().check(lts, Budget::default()).unwrap()
}
