//! The value of each part of a formula in each state, in time linear in both.
//!
//! Strata are solved from the bottom. In a least fixed point everything starts false, and a node
//! flips in a state once enough of its operands are true; a greatest one is the mirror image.
//! `Silently` is solved for a whole silent cycle at once. That leaves it no cycle of its own, so
//! it means the same inside either kind of fixed point.

use super::{Formula, LabelSet, NodeId, Operator};
use crate::verify::budget::{Budget, Exceeded};
use crate::verify::components::components;
use crate::verify::graph::{Edge, Graph, Rows, State, TAU};
use crate::verify::lts::Lts;

pub struct Solution {
    states: usize,
    /// A bit for each node and state.
    values: Vec<u64>,
    pub label_sets: Vec<LabelSet>,
}

impl Solution {
    pub fn new(formula: &Formula, lts: &Lts, budget: Budget) -> Result<Self, Exceeded> {
        let graph = &lts.graph;
        let nodes = formula.nodes.len();
        let states = graph.state_count();
        let strata = Rows::gather(nodes, formula.strata.iter().copied().zip(0..));
        let mut meter = budget.meter("checking the formula");
        for node in &formula.nodes {
            meter.spend(match &node.operator {
                Operator::Junction(operands) => states * (operands.len() + 1) / 2,
                _ => states + graph.transition_count() / 2,
            })?;
        }
        let widest = (0..nodes as u32).map(|stratum| strata.row(stratum).len()).max().unwrap_or(0);
        meter.hold(states * (nodes / 8 + widest * size_of::<u32>()))?;

        let sets = formula.action_sets.iter().map(|actions| LabelSet::new(actions, &lts.labels));
        let values = vec![0; (nodes * states).div_ceil(64)];
        let mut solution = Self { states, values, label_sets: sets.collect() };
        let cycle_of = components(states, |state| graph.silent_targets(state));
        let system = System {
            graph,
            incoming: graph.incoming(),
            cycles: Rows::gather(states, cycle_of.iter().copied().zip(0..)),
            cycle_of,
        };
        for (stratum, greatest) in (0..).zip(&formula.greatest) {
            let mut solver = Solver {
                formula,
                system: &system,
                members: strata.row(stratum),
                goal: *greatest != Some(true),
                missing: Vec::new(),
                flipped: Vec::new(),
            };
            solver.solve(&mut solution);
        }
        Ok(solution)
    }

    pub fn holds(&self, node: NodeId, state: State) -> bool {
        let bit = node as usize * self.states + state as usize;
        self.values[bit / 64] >> (bit % 64) & 1 == 1
    }

    fn set(&mut self, node: NodeId, state: State, value: bool) {
        let bit = node as usize * self.states + state as usize;
        self.values[bit / 64] |= u64::from(value) << (bit % 64);
    }
}

struct System<'a> {
    graph: &'a Graph,
    incoming: Rows<Edge>,
    /// States that reach each other silently.
    cycles: Rows<State>,
    cycle_of: Vec<u32>,
}

/// Solves one stratum. A member is a node's index in `members`.
struct Solver<'a> {
    formula: &'a Formula,
    system: &'a System<'a>,
    /// In ascending order.
    members: &'a [NodeId],
    /// The value that nodes flip to.
    goal: bool,
    /// For each member and state (or silent cycle), the operands that must yet flip before it does.
    missing: Vec<u32>,
    /// Members and states that have flipped, and not yet told those that depend on them.
    flipped: Vec<(u32, State)>,
}

impl Solver<'_> {
    fn solve(&mut self, solution: &mut Solution) {
        let graph = self.system.graph;
        let nodes = &self.formula.nodes;
        let members = self.members;
        let uses = (0..).zip(members).flat_map(|(member, &node)| {
            let operands = nodes[node as usize].operands().iter();
            operands.map(move |operand| (*operand, member, members.binary_search(operand).ok()))
        });
        let inner = uses.clone().filter_map(|(_, user, operand)| Some((operand? as u32, user)));
        let users = Rows::gather(members.len(), inner);
        members.iter().for_each(|&node| self.count_operands(node, &solution.label_sets));
        // Each count is one too high, so that a node with no operand flips like any other.
        for member in 0..members.len() as u32 {
            for slot in graph.states() {
                self.count_down(member, slot);
                self.spread(&users, &solution.label_sets);
            }
        }
        let goal = self.goal;
        for (solved, user, _) in uses.filter(|(.., member)| member.is_none()) {
            for state in graph.states().filter(|&state| solution.holds(solved, state) == goal) {
                self.operand_flipped(user, state, &solution.label_sets);
                self.spread(&users, &solution.label_sets);
            }
        }
        for (missing, &node) in self.missing.chunks(graph.state_count()).zip(members) {
            let by_cycle = matches!(nodes[node as usize].operator, Operator::Silently(_));
            for state in graph.states() {
                let slot = if by_cycle { self.system.cycle_of[state as usize] } else { state };
                solution.set(node, state, (missing[slot as usize] == 0) == self.goal);
            }
        }
    }

    fn count_operands(&mut self, node: NodeId, label_sets: &[LabelSet]) {
        let System { graph, cycles, cycle_of, .. } = self.system;
        let node = &self.formula.nodes[node as usize];
        let operands = |slot: u32| match &node.operator {
            _ if node.every != self.goal => 1,
            Operator::Junction(operands) => operands.len(),
            Operator::Step(set, _) => {
                let labels = &label_sets[*set as usize];
                graph.edges(slot).iter().filter(|edge| labels.contains(edge.label)).count()
            }
            Operator::Silently(_) => {
                let states = cycles.row(slot);
                let targets = states.iter().flat_map(|&state| graph.silent_targets(state));
                states.len() + targets.filter(|&target| cycle_of[target as usize] != slot).count()
            }
        };
        self.missing.extend(graph.states().map(|slot| operands(slot) as u32 + 1));
    }

    fn operator(&self, member: u32) -> &Operator {
        &self.formula.nodes[self.members[member as usize] as usize].operator
    }

    fn count_down(&mut self, member: u32, slot: u32) {
        let at = member as usize * self.system.graph.state_count() + slot as usize;
        let missing = self.missing[at];
        self.missing[at] = missing.saturating_sub(1);
        match self.operator(member) {
            _ if missing != 1 => {}
            Operator::Silently(_) => {
                self.flipped.extend(self.system.cycles.row(slot).iter().map(|&it| (member, it)));
            }
            _ => self.flipped.push((member, slot)),
        }
    }

    fn operand_flipped(&mut self, member: u32, state: State, label_sets: &[LabelSet]) {
        match *self.operator(member) {
            Operator::Junction(_) => self.count_down(member, state),
            Operator::Silently(_) => self.count_down(member, self.system.cycle_of[state as usize]),
            Operator::Step(set, _) => {
                for back in self.system.incoming.row(state) {
                    if label_sets[set as usize].contains(back.label) {
                        self.count_down(member, back.target);
                    }
                }
            }
        }
    }

    fn spread(&mut self, users: &Rows<u32>, label_sets: &[LabelSet]) {
        let System { incoming, cycle_of, .. } = self.system;
        while let Some((member, state)) = self.flipped.pop() {
            users
                .row(member)
                .iter()
                .for_each(|&user| self.operand_flipped(user, state, label_sets));
            if let Operator::Silently(_) = self.operator(member) {
                for back in incoming.row(state).iter().filter(|back| back.label == TAU) {
                    let cycle = cycle_of[back.target as usize];
                    if cycle != cycle_of[state as usize] {
                        self.count_down(member, cycle);
                    }
                }
            }
        }
    }
}
