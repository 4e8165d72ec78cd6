//! A shortest run that shows why a formula has its value.
//!
//! Take a false formula; a true one is the mirror image. One false operand explains an `and`, and
//! one step explains a box, so the search follows those. It ends at a part that no single run
//! explains: `ff`, a diamond, or an `or`. It does go on through an `or` that has just one
//! operand to follow, if the others are free of recursion.

use super::solve::Solution;
use super::{Ending, Evidence, Formula, Node, NodeId, Operator};
use crate::base::intern::Interner;
use crate::verify::budget::Budget;
use crate::verify::components::components;
use crate::verify::explore::{Exploration, Visit, explore};
use crate::verify::graph::{Edge, Graph, State, TAU};

/// `None` if no run adds anything, or if the search is beyond the budget.
pub fn find(
    formula: &Formula,
    graph: &Graph,
    solution: &Solution,
    budget: Budget,
) -> Option<Evidence> {
    let verdict = solution.holds(formula.root, 0);
    let agrees = |node: NodeId, state: State| solution.holds(node, state) == verdict;
    let leads_on = leads_on(formula, verdict);
    let mut meter = budget.meter("finding a trace");
    let mut pairs = Interner::<(State, NodeId)>::default();
    let mut pending = Vec::new();
    let mut settled = formula.root;
    let mut last_visit = vec![None; formula.nodes.len()];
    let start = pairs.intern((0, formula.root));
    let search = explore(start, budget.for_search(), |key, edges| {
        let (state, node) = pairs[key];
        pending.push(node);
        while let Some(id) = pending.pop() {
            if last_visit[id as usize].replace(key) == Some(key) {
                continue;
            }
            let node = &formula.nodes[id as usize];
            meter.spend(node.operands().len() + graph.edges(state).len())?;
            let operands = node.operands().iter().copied().filter(|&each| agrees(each, state));
            if !leads_on[id as usize] {
                settled = id;
                return Ok(Visit::Found);
            }
            let (labels, onward) = match node.operator {
                Operator::Junction(_) => {
                    let one_suffices = node.every != verdict || node.operands().len() == 1;
                    pending
                        .extend(operands.filter(|&each| one_suffices || leads_on[each as usize]));
                    continue;
                }
                Operator::Step(set, body) => (Some(&solution.label_sets[set as usize]), body),
                Operator::Silently(_) => {
                    pending.extend(operands);
                    (None, id)
                }
            };
            for edge in graph.edges(state) {
                let allowed = labels.map_or(edge.label == TAU, |set| set.contains(edge.label));
                if allowed && agrees(onward, edge.target) {
                    edges.push(Edge { target: pairs.intern((edge.target, onward)), ..*edge });
                }
            }
        }
        Ok(Visit::GoOn)
    });
    let pair = |state: State| pairs[search.keys[state as usize]];
    let (mut path, ending) = match search.outcome.ok()? {
        Some(found) => (
            search.graph.shortest_path(0, |state| state == found)?,
            Ending::Settled(formula.nodes[settled as usize].span),
        ),
        None => {
            // Going round for ever refutes a `min=` and proves a `max=`.
            let stratum = |state| formula.strata[pair(state).1 as usize];
            let recurs = |state| formula.greatest[stratum(state) as usize] == Some(verdict);
            // Silent steps within one weak modality are not a turn of the recursion.
            let is_turn = |from, to| {
                let node = &formula.nodes[pair(from).1 as usize];
                pair(from).1 != pair(to).1 || !matches!(node.operator, Operator::Silently(_))
            };
            lasso(&search, |from, to| recurs(from) && is_turn(from, to))?
        }
    };
    path.iter_mut().for_each(|edge| edge.target = pair(edge.target).0);
    let is_whole =
        settled == formula.root || formula.nodes[formula.root as usize].operands() == [settled];
    (!path.is_empty() || !is_whole).then_some(Evidence { path, ending })
}

/// For each node, whether a single run can go on to explain it.
fn leads_on(formula: &Formula, verdict: bool) -> Vec<bool> {
    let is_variable =
        |node: &Node| matches!(&node.operator, Operator::Junction(it) if it.len() == 1);
    // Operands come before their parents, except for variables.
    let mut leads_on: Vec<bool> = formula.nodes.iter().map(is_variable).collect();
    let mut has_variable = leads_on.clone();
    for (id, node) in formula.nodes.iter().enumerate() {
        let operands = node.operands().iter().map(|&operand| operand as usize);
        has_variable[id] |= operands.clone().any(|each| has_variable[each]);
        leads_on[id] |= match &node.operator {
            Operator::Junction(_) if node.every == verdict => {
                let mut open = operands.filter(|&each| leads_on[each] || has_variable[each]);
                open.next().is_some_and(|only| leads_on[only]) && open.next().is_none()
            }
            _ => node.every != verdict && !node.operands().is_empty(),
        };
    }
    leads_on
}

/// A shortest path to a cycle through an edge that `counts`, and then round that cycle.
fn lasso(
    search: &Exploration,
    counts: impl Fn(State, State) -> bool,
) -> Option<(Vec<Edge>, Ending)> {
    let graph = &search.graph;
    let targets = |state| graph.edges(state).iter().map(|edge| edge.target);
    let component = components(graph.state_count(), targets);
    let (entry, first) = graph.transitions().find(|&(state, edge)| {
        component[state as usize] == component[edge.target as usize] && counts(state, edge.target)
    })?;
    let mut path = graph.shortest_path(0, |state| state == entry)?;
    let ending = Ending::Loop(path.len());
    path.push(first);
    path.extend(graph.shortest_path(first.target, |state| state == entry)?);
    Some((path, ending))
}
