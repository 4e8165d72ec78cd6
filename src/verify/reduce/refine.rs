//! Partition refinement by signatures.
//!
//! Each round splits blocks by what their states can do. The largest part keeps the block's
//! number, and only states that can see a new number are looked at again: those are dirty. So a
//! long chain takes many rounds, but each is cheap. A dirty state never has the signature of a
//! clean one, which sees no new number.
//!
//! A silent step within a block is called inert.

use super::Partition;
use crate::base::intern::SliceInterner;
use crate::verify::budget::{Budget, Exceeded, Meter};
use crate::verify::graph::{Edge, Graph, Label, Rows, SilentClosure, State, TAU};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Signature {
    /// The blocks that each label leads to. Round N parts what a formula of depth N can.
    Strong,
    /// The same, after any inert steps. It gives branching bisimilarity in rounds that a formula
    /// can explain.
    Branching,
    /// Branching bisimilarity, faster: a signature names those of its inert successors and does
    /// not copy them. Silent steps must lead to lower states.
    Inductive,
}

/// The group of a state that is not dirty.
const CLEAN: u32 = u32::MAX;
/// In a signature, the label of an inert step. Its target is a group and not a block.
const INERT: Label = Label::MAX - 1;
/// In a signature, the label of the last entry, which names the state's own block.
const OWN_BLOCK: Label = Label::MAX;

fn entry(label: Label, target: u32) -> u64 {
    u64::from(label) << 32 | u64::from(target)
}

/// Refines until nothing splits, or until the two states `until_parted` are in different blocks.
pub fn refine(
    graph: &Graph,
    signature: Signature,
    until_parted: Option<[State; 2]>,
    budget: Budget,
) -> Result<Partition, Exceeded> {
    let mut refiner = Refiner {
        graph,
        incoming: graph.incoming(),
        signature,
        partition: Partition::new(graph.state_count()),
        groups: vec![CLEAN; graph.state_count()],
        is_dirty: vec![false; graph.state_count()],
        closure: SilentClosure::new(graph),
        meter: budget.meter("comparing the states"),
    };
    let mut dirty: Vec<State> = graph.states().collect();
    for round in 1.. {
        let signatures = refiner.sign(&dirty)?;
        let moved = refiner.split(&dirty, &signatures, round);
        let block = |state| refiner.partition.block(state);
        if moved.is_empty() || until_parted.is_some_and(|[one, other]| block(one) != block(other)) {
            break;
        }
        dirty = refiner.affected_by(&moved)?;
    }
    Ok(refiner.partition)
}

struct Refiner<'a> {
    graph: &'a Graph,
    incoming: Rows<Edge>,
    signature: Signature,
    partition: Partition,
    /// Within a round, the number of each dirty state's signature.
    groups: Vec<u32>,
    is_dirty: Vec<bool>,
    closure: SilentClosure,
    meter: Meter,
}

impl Refiner<'_> {
    /// Sorts the dirty states, which are in ascending order, into groups.
    fn sign(&mut self, dirty: &[State]) -> Result<SliceInterner<u64>, Exceeded> {
        let mut signatures = SliceInterner::default();
        let mut entries = Vec::new();
        let mut sources = Vec::new();
        for &state in dirty {
            let own = self.partition.block(state);
            sources.clear();
            sources.push(state);
            if self.signature == Signature::Branching {
                let within = |other| self.partition.block(other) == own;
                self.meter.spend(self.closure.close(self.graph, &mut sources, within))?;
            }
            entries.clear();
            for edge in sources.iter().flat_map(|&source| self.graph.edges(source)) {
                let block = self.partition.block(edge.target);
                if self.signature == Signature::Strong || edge.label != TAU || block != own {
                    entries.push(entry(edge.label, block));
                } else if self.signature == Signature::Inductive {
                    entries.push(entry(INERT, self.groups[edge.target as usize]));
                }
            }
            self.meter.spend(entries.len() + 1)?;
            entries.sort_unstable();
            entries.dedup();
            self.groups[state as usize] = inherited(&entries, &signatures).unwrap_or_else(|| {
                entries.push(entry(OWN_BLOCK, own));
                signatures.intern(&entries)
            });
            self.meter.hold(signatures.bytes())?;
        }
        Ok(signatures)
    }

    /// Gives each group a block. Returns the states whose block has a new number.
    fn split(
        &mut self,
        dirty: &[State],
        signatures: &SliceInterner<u64>,
        round: u32,
    ) -> Vec<State> {
        let grouped = dirty.iter().map(|&state| (self.groups[state as usize], state));
        let members = Rows::gather(signatures.len(), grouped);
        let block_of = |group| self.partition.block(members.row(group)[0]);
        let mut by_block: Vec<_> =
            (0..signatures.len() as u32).map(|group| (block_of(group), group)).collect();
        by_block.sort_unstable();
        let mut moved = Vec::new();
        for siblings in by_block.chunk_by(|one, other| one.0 == other.0) {
            let block = siblings[0].0;
            let parts = siblings.iter().map(|&(_, group)| members.row(group));
            let everyone = self.partition.members(block);
            let clean_count = everyone.len() - parts.clone().map(<[_]>::len).sum::<usize>();
            let largest = parts.clone().max_by_key(|part| part.len()).unwrap_or_default();
            let staying = (largest.len() > clean_count).then(|| largest[0]);
            let mut clean = Vec::new();
            if staying.is_some() && clean_count > 0 {
                clean.extend(everyone.iter().filter(|&&each| self.groups[each as usize] == CLEAN));
            }
            for part in parts.chain([&clean[..]]) {
                if part.first().is_some_and(|&first| Some(first) != staying) {
                    self.partition.split_off(block, part, round);
                    moved.extend(part);
                }
            }
        }
        dirty.iter().for_each(|&state| self.groups[state as usize] = CLEAN);
        moved
    }

    /// The states whose signature may have changed, in ascending order.
    fn affected_by(&mut self, moved: &[State]) -> Result<Vec<State>, Exceeded> {
        let Self { incoming, partition, is_dirty, meter, .. } = self;
        let mut dirty = Vec::new();
        let mut soil = |state: State, dirty: &mut Vec<State>| {
            let seen = &mut is_dirty[state as usize];
            if !*seen && partition.members(partition.block(state)).len() > 1 {
                *seen = true;
                dirty.push(state);
            }
        };
        for &state in moved {
            incoming.row(state).iter().for_each(|back| soil(back.target, &mut dirty));
        }
        if self.signature != Signature::Strong {
            // A moved state's silent steps to its old block are inert no more.
            moved.iter().for_each(|&state| soil(state, &mut dirty));
            let mut next = 0;
            while let Some(&state) = dirty.get(next) {
                next += 1;
                meter.spend(incoming.row(state).len() + 1)?;
                for back in incoming.row(state) {
                    if back.label == TAU && partition.block(back.target) == partition.block(state) {
                        soil(back.target, &mut dirty);
                    }
                }
            }
        }
        dirty.iter().for_each(|&state| is_dirty[state as usize] = false);
        dirty.sort_unstable();
        Ok(dirty)
    }
}

/// The group of an inert successor that can do all else that this state can. Only the newest of
/// those groups can, since it has to name the others.
fn inherited(entries: &[u64], signatures: &SliceInterner<u64>) -> Option<u32> {
    let newest = *entries.iter().rfind(|&&each| each != entry(INERT, CLEAN))?;
    let group = (newest >= entry(INERT, 0)).then_some(newest as u32)?;
    let covered = |each: &u64| *each == newest || signatures[group].binary_search(each).is_ok();
    entries.iter().all(covered).then_some(group)
}
