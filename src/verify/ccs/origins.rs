//! Which prefixes fire along a path.
//!
//! A state forgets which of several equal terms it came from, so the path is run again with
//! every term kept apart.

use super::actions::{self, Filter};
use super::moves::{Cause, Semantics};
use super::nodes::{NIL, NodeId, Nodes, Shape, Sharing};
use crate::lang::ccs::{Program, Term};
use crate::verify::budget::{Budget, Exceeded};
use crate::verify::graph::{Edge, TAU};
use crate::verify::lts::Labels;
use crate::verify::state_space::{Origins, Site, Step};
use std::rc::Rc;

pub struct Replay {
    pub program: Rc<Program>,
    pub definition: u32,
    pub budget: Budget,
    /// The nodes that the path's keys refer to.
    pub shared: Nodes,
}

impl Origins for Replay {
    fn annotate(&mut self, path: &[Edge], steps: &mut [Step]) {
        // The trace is true without its line numbers, so running out of budget is no failure.
        let _ = self.replay(path, steps);
    }
}

impl Replay {
    fn replay(&mut self, path: &[Edge], steps: &mut [Step]) -> Result<(), Exceeded> {
        let program = &*self.program;
        let labels = actions::labels(program);
        let mut exact = Semantics::new(program, Sharing::None, self.budget);
        let mut twins = Twins::default();
        let mut node = exact.node_of(program.body(self.definition))?;
        for (wanted, step) in path.iter().zip(steps) {
            let mut moves = Vec::new();
            exact.each_move(node, |edge, _| moves.push(edge))?;
            twins.catch_up(&exact.nodes, &mut self.shared);
            let twin = |edge: &Edge| Edge { target: twins.nodes[edge.target as usize], ..*edge };
            let taken = moves.into_iter().find(|edge| twin(edge) == *wanted);
            let taken = taken.expect("equal terms have equal moves");
            describe(program, &labels, &mut exact, (node, taken), step)?;
            node = taken.target;
        }
        Ok(())
    }
}

/// For each exact node and filter, the shared one that reads the same.
#[derive(Default)]
struct Twins {
    nodes: Vec<NodeId>,
    filters: Vec<Filter>,
}

impl Twins {
    fn catch_up(&mut self, exact: &Nodes, shared: &mut Nodes) {
        let new_tables = &exact.filters.tables()[self.filters.len()..];
        self.filters.extend(new_tables.iter().map(|table| shared.filters.intern(table.clone())));
        for node in self.nodes.len()..exact.len() {
            let (shape, filter) = exact.get(node as NodeId);
            let filter = self.filters[filter as usize];
            self.nodes.push(match shape {
                Shape::Nil => NIL,
                Shape::Sequential(term) => shared.sequential(term, filter),
                Shape::Parallel(left, right) => {
                    shared.parallel(self.nodes[left as usize], self.nodes[right as usize], filter)
                }
            });
        }
    }
}

/// Follows a move down through the rules that gave it.
fn describe(
    program: &Program,
    labels: &Labels,
    exact: &mut Semantics,
    whole: (NodeId, Edge),
    step: &mut Step,
) -> Result<(), Exceeded> {
    let mut pending = vec![whole];
    let mut sites = Vec::new();
    while let Some((node, taken)) = pending.pop() {
        let mut found = None;
        exact.each_move(node, |edge, cause| found = found.or((edge == taken).then_some(cause)))?;
        let inner_label = match found.expect("a move has a cause") {
            Cause::Operand(operand, edge) => {
                pending.push((operand, edge));
                edge.label
            }
            Cause::Handshake([left, right]) => {
                pending.extend([right, left]);
                left.1.label
            }
            Cause::Prefix(term) => {
                let Term::Prefix(action, _) = program.terms[term as usize] else { continue };
                let label = actions::label(action);
                let place = program.places[term as usize];
                let process = program.definitions[place.definition as usize].name.clone();
                sites.push(Site { action: labels.name(label).into(), process, line: place.line });
                label
            }
        };
        if let (TAU, Some(channel)) = (taken.label, actions::channel(inner_label)) {
            step.channel = Some(program.channels[channel as usize].clone());
        }
    }
    step.sites = sites;
    Ok(())
}
