//! The rules of CCS. The moves of each subtree are worked out once and kept.
//!
//! Terms can grow to any depth while a process runs, so nothing here recurses on them.

use super::actions::{self, Filter, IDENTITY, Table};
use super::nodes::{NIL, NodeId, Nodes, Shape, Sharing};
use crate::lang::ccs::{Program, Term, TermId};
use crate::verify::budget::{Budget, Exceeded, Meter};
use crate::verify::graph::{Edge, TAU};
use std::convert::identity;
use std::ops::Range;

/// Finding a node takes a trip to main memory, which is worth several steps of work.
const STEPS_PER_MOVE: usize = 8;

/// The rule that gives a node one of its moves.
#[derive(Clone, Copy)]
pub enum Cause {
    Prefix(TermId),
    /// This move of an operand.
    Operand(NodeId, Edge),
    Handshake([(NodeId, Edge); 2]),
}

pub struct Semantics<'a> {
    program: &'a Program,
    pub nodes: Nodes,
    node_of_term: Vec<Option<NodeId>>,
    known: KnownMoves,
    meter: Meter,
}

/// The moves of nodes that have been operands, in the order of their labels.
#[derive(Default)]
struct KnownMoves {
    rows: Vec<Range<u32>>,
    edges: Vec<Edge>,
}

impl KnownMoves {
    const UNKNOWN: Range<u32> = u32::MAX..u32::MAX;

    fn has(&self, node: NodeId) -> bool {
        self.rows.get(node as usize).is_some_and(|row| *row != Self::UNKNOWN)
    }

    fn of(&self, node: NodeId) -> &[Edge] {
        let row = &self.rows[node as usize];
        &self.edges[row.start as usize..row.end as usize]
    }

    fn insert(&mut self, node: NodeId, edges: &mut Vec<Edge>) {
        edges.sort_unstable();
        edges.dedup();
        self.rows.resize(self.rows.len().max(node as usize + 1), Self::UNKNOWN);
        let start = self.edges.len() as u32;
        self.edges.append(edges);
        self.rows[node as usize] = start..self.edges.len() as u32;
    }

    fn bytes(&self) -> usize {
        size_of_val(&self.rows[..]) + size_of_val(&self.edges[..])
    }
}

impl<'a> Semantics<'a> {
    pub fn new(program: &'a Program, sharing: Sharing, budget: Budget) -> Self {
        Self {
            program,
            nodes: Nodes::new(program, sharing),
            node_of_term: vec![None; program.terms.len()],
            known: KnownMoves::default(),
            meter: budget.meter("building the states"),
        }
    }

    /// Unfolds calls down to prefixes and choices, so that a name and its body are one state.
    pub fn node_of(&mut self, term: TermId) -> Result<NodeId, Exceeded> {
        let mut pending = Vec::new();
        loop {
            if let Some(node) = self.node_of_term[term as usize] {
                return Ok(node);
            }
            let next = pending.pop().unwrap_or(term);
            if self.node_of_term[next as usize].is_some() {
                continue;
            }
            let operands = match &self.program.terms[next as usize] {
                Term::Nil | Term::Prefix(..) | Term::Choice(_) => &[],
                Term::Parallel(operands) => &operands[..],
                Term::Restrict(operand, _) | Term::Relabel(operand, _) => &[*operand],
                Term::Call(definition) => &[self.program.body(*definition)],
            };
            let built = operands.iter().map(|&operand| self.node_of_term[operand as usize]);
            if let Some(built) = built.collect::<Option<Vec<_>>>() {
                self.node_of_term[next as usize] = Some(self.build(next, &built));
                self.meter.hold(self.nodes.bytes())?;
            } else {
                pending.push(next);
                pending.extend(operands);
            }
        }
    }

    fn build(&mut self, term: TermId, operands: &[NodeId]) -> NodeId {
        let table = match &self.program.terms[term as usize] {
            Term::Nil => return NIL,
            Term::Prefix(..) | Term::Choice(_) => return self.nodes.sequential(term, IDENTITY),
            Term::Parallel(_) | Term::Call(_) => return self.balanced(operands),
            Term::Restrict(_, set) => Table::restriction(&self.program.sets[*set as usize]),
            Term::Relabel(_, pairs) => Table::relabelling(pairs),
        };
        let filter = self.nodes.filters.intern(table);
        self.nodes.filtered(operands[0], filter)
    }

    /// Even halves have the fewest states between them.
    fn balanced(&mut self, operands: &[NodeId]) -> NodeId {
        if let [only] = operands {
            return *only;
        }
        let (left, right) = operands.split_at(operands.len() / 2);
        let left = self.balanced(left);
        let right = self.balanced(right);
        self.nodes.parallel(left, right, IDENTITY)
    }

    /// Calls `visit` on each move of `node`, perhaps more than once.
    #[inline]
    pub fn each_move(
        &mut self,
        node: NodeId,
        visit: impl FnMut(Edge, Cause),
    ) -> Result<(), Exceeded> {
        let mut pending = Vec::new();
        let mut edges = Vec::new();
        self.push_unknown_operands(node, &mut pending)?;
        while let Some(&operand) = pending.last() {
            if self.known.has(operand) {
                pending.pop();
            } else if !self.push_unknown_operands(operand, &mut pending)? {
                self.apply_rules(operand, |edge, _| edges.push(edge))?;
                self.known.insert(operand, &mut edges);
            }
        }
        self.apply_rules(node, visit)
    }

    /// Returns whether there were any.
    fn push_unknown_operands(
        &mut self,
        node: NodeId,
        pending: &mut Vec<NodeId>,
    ) -> Result<bool, Exceeded> {
        let before = pending.len();
        match self.nodes.get(node).0 {
            Shape::Nil => {}
            Shape::Parallel(left, right) => {
                pending.extend([left, right].into_iter().filter(|&half| !self.known.has(half)));
            }
            Shape::Sequential(term) => {
                if let Term::Choice(branches) = &self.program.terms[term as usize] {
                    self.meter.spend(branches.len())?;
                    for &branch in branches {
                        let branch = self.node_of(branch)?;
                        pending.extend((!self.known.has(branch)).then_some(branch));
                    }
                }
            }
        }
        Ok(pending.len() > before)
    }

    /// The moves of the operands must be known.
    #[inline]
    fn apply_rules(
        &mut self,
        node: NodeId,
        mut visit: impl FnMut(Edge, Cause),
    ) -> Result<(), Exceeded> {
        let (term, filter) = match self.nodes.get(node) {
            (Shape::Nil, _) => return Ok(()),
            (Shape::Parallel(left, right), filter) => {
                return self.parallel_rules(left, right, filter, visit);
            }
            (Shape::Sequential(term), filter) => (term, filter),
        };
        let mut offer = |nodes: &mut Nodes, inner: Edge, cause| {
            if let Some(label) = nodes.filters.apply(filter, inner.label) {
                visit(Edge { label, target: nodes.filtered(inner.target, filter) }, cause);
            }
        };
        let mut offered = 0;
        match &self.program.terms[term as usize] {
            Term::Prefix(action, rest) => {
                let inner = Edge { label: actions::label(*action), target: self.node_of(*rest)? };
                offer(&mut self.nodes, inner, Cause::Prefix(term));
            }
            Term::Choice(branches) => {
                for &branch in branches {
                    let branch = self.node_of(branch)?;
                    for &inner in self.known.of(branch) {
                        offer(&mut self.nodes, inner, Cause::Operand(branch, inner));
                        offered += 1;
                        charge(&mut self.meter, &self.nodes, &self.known, offered)?;
                    }
                }
            }
            _ => unreachable!("a sequential node is a prefix or a choice"),
        }
        charge(&mut self.meter, &self.nodes, &self.known, offered)
    }

    #[inline]
    fn parallel_rules(
        &mut self,
        left: NodeId,
        right: NodeId,
        filter: Filter,
        mut visit: impl FnMut(Edge, Cause),
    ) -> Result<(), Exceeded> {
        let Self { nodes, known, meter, .. } = self;
        let left_moves = known.of(left);
        let right_moves = known.of(right);
        meter.spend(left_moves.len() + right_moves.len())?;
        let mut offered = 0;
        // As a call, it costs a tenth of the rate. Only an argument can take the attribute.
        let mut offer = identity(
            #[inline(always)]
            |label, left, right, cause| {
                let Some(label) = nodes.filters.apply(filter, label) else { return Ok(()) };
                visit(Edge { label, target: nodes.parallel(left, right, filter) }, cause);
                offered += 1;
                charge(meter, nodes, known, offered)
            },
        );
        for &own in left_moves {
            offer(own.label, own.target, right, Cause::Operand(left, own))?;
        }
        for &own in right_moves {
            offer(own.label, left, own.target, Cause::Operand(right, own))?;
        }
        for &own in left_moves.iter().filter(|own| own.label != TAU) {
            let wanted = actions::complement(own.label);
            let from = right_moves.partition_point(|other| other.label < wanted);
            for &other in right_moves[from..].iter().take_while(|other| other.label == wanted) {
                let cause = Cause::Handshake([(left, own), (right, other)]);
                offer(TAU, own.target, other.target, cause)?;
            }
        }
        Ok(())
    }
}

/// Pays for one more move of a node, which has `offered` so far.
#[inline]
fn charge(
    meter: &mut Meter,
    nodes: &Nodes,
    known: &KnownMoves,
    offered: usize,
) -> Result<(), Exceeded> {
    meter.spend(STEPS_PER_MOVE)?;
    meter.hold(nodes.bytes() + known.bytes() + offered * size_of::<Edge>())
}
