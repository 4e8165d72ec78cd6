//! States as binary trees in which equal subtrees are stored once.
//!
//! A move rebuilds only the path to the component that moved, and most of that path is already
//! there, so a state costs about one node however many components it has.

use super::actions::{Filter, Filters, IDENTITY};
use crate::base::intern::Interner;
use crate::lang::ccs::{Program, Term, TermId};

/// A node's children have lower numbers than it has.
pub type NodeId = u32;

/// The process `0`.
pub const NIL: NodeId = 0;
const NO_CHILD: u32 = u32::MAX;

/// A [`Shape`] under a filter, packed.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Node {
    filter: Filter,
    left: u32,
    right: u32,
}

#[derive(Clone, Copy)]
pub enum Shape {
    Nil,
    /// A prefix or a choice.
    Sequential(TermId),
    Parallel(NodeId, NodeId),
}

/// Which terms count as one state.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sharing {
    /// Those that read the same. This gives the fewest states.
    EqualText,
    /// Each term stands for itself, so that it has one line.
    None,
}

pub struct Nodes {
    pub filters: Filters,
    nodes: Interner<Node>,
    /// The term that stands for each term.
    representatives: Vec<TermId>,
}

impl Nodes {
    pub fn new(program: &Program, sharing: Sharing) -> Self {
        let mut nodes = Interner::default();
        nodes.intern(Node { filter: IDENTITY, left: NO_CHILD, right: NO_CHILD });
        let representatives = match sharing {
            Sharing::EqualText => first_equal_terms(program),
            Sharing::None => (0..program.terms.len() as TermId).collect(),
        };
        Self { filters: Filters::default(), nodes, representatives }
    }

    pub fn get(&self, id: NodeId) -> (Shape, Filter) {
        let Node { filter, left, right } = self.nodes[id];
        let shape = match (left, right) {
            (NO_CHILD, _) => Shape::Nil,
            (term, NO_CHILD) => Shape::Sequential(term),
            _ => Shape::Parallel(left, right),
        };
        (shape, filter)
    }

    pub fn sequential(&mut self, term: TermId, filter: Filter) -> NodeId {
        self.nodes.intern(Node {
            filter,
            left: self.representatives[term as usize],
            right: NO_CHILD,
        })
    }

    /// `P | 0` is `P`.
    pub fn parallel(&mut self, left: NodeId, right: NodeId, filter: Filter) -> NodeId {
        match (left, right) {
            (NIL, only) | (only, NIL) => self.filtered(only, filter),
            _ => self.nodes.intern(Node { filter, left, right }),
        }
    }

    pub fn filtered(&mut self, id: NodeId, outer: Filter) -> NodeId {
        if id == NIL || outer == IDENTITY {
            return id;
        }
        let node = self.nodes[id];
        let filter = self.filters.compose(node.filter, outer);
        self.nodes.intern(Node { filter, ..node })
    }

    pub fn len(&self) -> usize {
        self.nodes.values().len()
    }

    pub fn bytes(&self) -> usize {
        self.nodes.bytes() + self.filters.bytes()
    }
}

fn first_equal_terms(program: &Program) -> Vec<TermId> {
    let mut sets = Interner::default();
    let equal_sets: Vec<u32> = program.sets.iter().map(|set| sets.intern(set)).collect();
    let mut distinct = Interner::with_capacity(program.terms.len());
    let mut first_of_each = vec![];
    let mut first: Vec<TermId> = Vec::with_capacity(program.terms.len());
    for (id, term) in (0..).zip(&program.terms) {
        let mut term = term.clone();
        let operands = match &mut term {
            Term::Nil | Term::Call(_) => &mut [],
            Term::Choice(operands) | Term::Parallel(operands) => &mut operands[..],
            Term::Prefix(_, operand) | Term::Relabel(operand, _) => std::slice::from_mut(operand),
            Term::Restrict(operand, set) => {
                *set = equal_sets[*set as usize];
                std::slice::from_mut(operand)
            }
        };
        operands.iter_mut().for_each(|operand| *operand = first[*operand as usize]);
        let number = distinct.intern(term) as usize;
        if number == first_of_each.len() {
            first_of_each.push(id);
        }
        first.push(first_of_each[number]);
    }
    first
}
