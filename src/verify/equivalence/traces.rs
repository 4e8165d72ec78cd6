//! Trace equivalence, by the subset construction on both sides at once.

use super::LoneTrace;
use crate::base::intern::{Interner, SliceInterner};
use crate::verify::budget::{Budget, Exceeded};
use crate::verify::explore::{Visit, explore};
use crate::verify::graph::{Edge, Graph, SilentClosure, State, TAU};
use crate::verify::lts::Labels;

/// An edge here is gathered, sorted and hashed.
const STEPS_PER_EDGE: usize = 4;

pub fn lone_trace(
    graph: &Graph,
    labels: &Labels,
    starts: [State; 2],
    weak: bool,
    budget: Budget,
) -> Result<Option<LoneTrace>, Exceeded> {
    const TASK: &str = "comparing the traces";
    let mut meter = budget.meter(TASK);
    let mut closure = SilentClosure::new(graph);
    let mut close = |states: &mut Vec<State>| {
        let steps = if weak { closure.close(graph, states, |_| true) } else { 0 };
        states.sort_unstable();
        states.dedup();
        steps
    };
    // A state of the search is the pair of sets that one trace leads to.
    let mut sets = SliceInterner::default();
    let mut pairs = Interner::default();
    let start = pairs.intern(starts.map(|start| {
        let mut states = vec![start];
        close(&mut states);
        sets.intern(&states)
    }));
    let mut moves = Vec::new();
    let mut sides = [Vec::new(), Vec::new()];
    let search = explore(start, budget.for_search(), |key, edges| {
        let pair: [u32; 2] = pairs[key];
        if pair[0] == pair[1] {
            return Ok(Visit::GoOn);
        }
        if pair.iter().any(|&set| sets[set].is_empty()) {
            return Ok(Visit::Found);
        }
        moves.clear();
        for (side, set) in pair.into_iter().enumerate() {
            let all = sets[set].iter().flat_map(|&state| graph.edges(state));
            moves.extend(all.filter(|edge| !weak || edge.label != TAU).map(|&edge| (edge, side)));
        }
        meter.spend(STEPS_PER_EDGE * moves.len())?;
        moves.sort_unstable_by_key(|(edge, _)| edge.label);
        for same in moves.chunk_by(|one, other| one.0.label == other.0.label) {
            sides.iter_mut().for_each(Vec::clear);
            same.iter().for_each(|&(edge, side)| sides[side].push(edge.target));
            meter.spend(STEPS_PER_EDGE * sides.iter_mut().map(&mut close).sum::<usize>())?;
            let target = pairs.intern(sides.each_ref().map(|states| sets.intern(states)));
            edges.push(Edge { label: same[0].0.label, target });
            meter.hold(sets.bytes() + pairs.bytes())?;
        }
        Ok(Visit::GoOn)
    });
    let found = search.outcome.map_err(|exceeded| match exceeded {
        Exceeded::States(_) | Exceeded::Transitions(_) => Exceeded::Memory(TASK),
        other => other,
    })?;
    Ok(found.and_then(|found| {
        let path = search.graph.shortest_path(0, |state| state == found)?;
        let actions = path.iter().map(|edge| labels.name(edge.label).to_owned()).collect();
        let of_first = sets[pairs[search.keys[found as usize]][1]].is_empty();
        Some(LoneTrace { actions, of_first })
    }))
}
