//! Minimisation modulo strong and branching bisimilarity.

mod partition;
mod refine;

pub use partition::Partition;
pub use refine::{Signature, refine};

use super::budget::{Budget, Exceeded};
use super::components::components;
use super::graph::{Graph, State};
use super::lts::Lts;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Reduction {
    Strong,
    Branching,
}

/// A graph with no two equivalent states.
pub struct Quotient {
    pub graph: Graph,
    /// What became of each state. State 0 stays 0.
    pub classes: Vec<State>,
}

pub fn minimize(lts: Lts, by: Reduction, budget: Budget) -> Result<Lts, Exceeded> {
    Ok(Lts { graph: quotient(lts.graph, by, budget)?.graph, labels: lts.labels })
}

pub fn quotient(graph: Graph, by: Reduction, budget: Budget) -> Result<Quotient, Exceeded> {
    let (graph, mut classes, signature) = match by {
        Reduction::Strong => {
            let classes = graph.states().collect();
            (graph, classes, Signature::Strong)
        }
        Reduction::Branching => {
            // States on one silent cycle are equivalent, and the refinement needs them merged.
            let cycles = components(graph.state_count(), |state| graph.silent_targets(state));
            let merged = graph.quotient(&cycles, false);
            drop(graph);
            (merged, cycles, Signature::Inductive)
        }
    };
    let mut blocks = refine(&graph, signature, None, budget)?.into_blocks();
    // Number the blocks by their first state, so that the start stays first.
    let mut numbers = vec![None; blocks.len()];
    let mut unused = 0..;
    for &state in &classes {
        let number = &mut numbers[blocks[state as usize] as usize];
        *number = number.or_else(|| unused.next());
    }
    blocks.iter_mut().for_each(|block| *block = numbers[*block as usize].unwrap_or_default());
    classes.iter_mut().for_each(|class| *class = blocks[*class as usize]);
    Ok(Quotient { graph: graph.quotient(&blocks, by == Reduction::Strong), classes })
}
