//! The equivalences as their definitions state them.

use crate::verify::equivalence::Equivalence;
use crate::verify::graph::{Graph, Label, State, TAU};
use std::collections::BTreeSet;

pub type States = BTreeSet<State>;

pub fn step(graph: &Graph, from: &States, label: Label) -> States {
    let edges = from.iter().flat_map(|&state| graph.edges(state));
    edges.filter(|edge| edge.label == label).map(|edge| edge.target).collect()
}

pub fn silently(graph: &Graph, from: &States) -> States {
    let more = from | &step(graph, from, TAU);
    if more == *from { more } else { silently(graph, &more) }
}

pub fn weak_step(graph: &Graph, from: &States, label: Label) -> States {
    let before = silently(graph, from);
    if label == TAU { before } else { silently(graph, &step(graph, &before, label)) }
}

/// The pairs of equivalent states.
pub fn relation(graph: &Graph, by: Equivalence) -> BTreeSet<(State, State)> {
    let all = graph.states().flat_map(|one| graph.states().map(move |other| (one, other)));
    let mut related: BTreeSet<_> = all.collect();
    if let Equivalence::Trace | Equivalence::WeakTrace = by {
        related.retain(|&(one, other)| lone_trace_length(graph, one, other, by).is_none());
        return related;
    }
    loop {
        let answers = |one: State, other: State| {
            graph.edges(one).iter().all(|edge| {
                let matched =
                    |ends: States| ends.iter().any(|&end| related.contains(&(edge.target, end)));
                let other = States::from([other]);
                match by {
                    Equivalence::Strong => matched(step(graph, &other, edge.label)),
                    Equivalence::Weak => matched(weak_step(graph, &other, edge.label)),
                    _ => {
                        let mut ready = silently(graph, &other);
                        ready.retain(|&state| related.contains(&(one, state)));
                        edge.label == TAU && matched(other)
                            || matched(step(graph, &ready, edge.label))
                    }
                }
            })
        };
        let mut kept = related.clone();
        kept.retain(|&(one, other)| answers(one, other) && answers(other, one));
        if kept == related {
            return kept;
        }
        related = kept;
    }
}

/// The length of the shortest trace that only one of the states has.
pub fn lone_trace_length(
    graph: &Graph,
    one: State,
    other: State,
    by: Equivalence,
) -> Option<usize> {
    let weak = by == Equivalence::WeakTrace;
    let advance = if weak { weak_step } else { step };
    let mut level = vec![[States::from([one]), States::from([other])]];
    let mut seen = BTreeSet::new();
    let mut length = 0;
    while !level.is_empty() {
        if level.iter().any(|[one, other]| one.is_empty() != other.is_empty()) {
            return Some(length);
        }
        let next = level.iter().flat_map(|pair| {
            (u32::from(weak)..3)
                .map(move |label| pair.each_ref().map(|set| advance(graph, set, label)))
        });
        level = next.filter(|pair| seen.insert(pair.clone())).collect();
        length += 1;
    }
    None
}
