//! A formula that tells two states apart, from the rounds of the refinement that parted them.
//!
//! The formula for two states that round N parted is true in the whole block that the first had
//! after that round, and false in the whole block of the second. It is made of formulas for
//! states that were parted earlier.

use crate::verify::budget::{Budget, Exceeded, Meter};
use crate::verify::formula::{Text, Writer};
use crate::verify::graph::{Graph, Label, SilentClosure, State, TAU};
use crate::verify::lts::Labels;
use crate::verify::reduce::Partition;
use rustc_hash::FxHashMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Logic {
    /// `<a>` and `[a]`.
    Strong,
    /// `<<a>>` and `[[a]]`, for a graph whose edges are weak steps.
    Weak,
    /// "F holds along silent steps, and then comes `a`": what branching bisimilarity can see.
    Until,
}

type Pair = [State; 2];

/// A move that one state of a pair has and the other cannot match.
struct Plan {
    /// Whether the second state has it, so that the formula is the dual.
    every: bool,
    label: Label,
    /// Rules out each silent step by which the other leaves the block.
    before: Vec<Pair>,
    /// Rules out each answer that the other has.
    after: Vec<Pair>,
}

/// A label, the block that it leads to, and a state of that block.
type Reach = (Label, u32, State);

struct Planner<'a> {
    graph: &'a Graph,
    partition: &'a Partition,
    logic: Logic,
    closure: SilentClosure,
    meter: Meter,
}

pub fn distinguish(
    graph: &Graph,
    labels: &Labels,
    partition: &Partition,
    logic: Logic,
    starts: Pair,
    budget: Budget,
) -> Result<String, Exceeded> {
    let closure = SilentClosure::new(graph);
    let meter = budget.meter("writing the formula");
    let mut planner = Planner { graph, partition, logic, closure, meter };
    let blocks = |pair: &Pair| {
        let round = partition.parting_round(pair[0], pair[1]);
        pair.map(|state| partition.block_after(round, state))
    };
    let mut writer = Writer::default();
    let (mut written, mut bytes) = (FxHashMap::<[u32; 2], Text>::default(), 0);
    let mut pending = vec![starts];
    while let Some(&pair) = pending.last() {
        if written.contains_key(&blocks(&pair)) {
            pending.pop();
            continue;
        }
        let Plan { every, label, before, after } = planner.plan(pair)?;
        let waiting = pending.len();
        let parts = before.iter().chain(&after);
        pending.extend(parts.filter(|part| !written.contains_key(&blocks(part))));
        if pending.len() == waiting {
            let [before, after] = [before, after].map(|pairs| {
                let parts = pairs.iter().map(|part| written[&blocks(part)].clone()).collect();
                writer.junction(!every, parts)
            });
            let text = match logic {
                Logic::Until => writer.until(every, &before, labels.name(label), &after),
                _ => writer.modality(every, logic == Logic::Weak, labels.name(label), &after),
            };
            bytes += text.bytes();
            written.insert(blocks(&pair), text);
        }
        planner.meter.hold(bytes + writer.bytes() + size_of_val(&pending[..]))?;
    }
    Ok(writer.finish(&written[&blocks(&starts)]))
}

impl Planner<'_> {
    fn plan(&mut self, pair: Pair) -> Result<Plan, Exceeded> {
        let round = self.partition.parting_round(pair[0], pair[1]) - 1;
        let signatures = [self.signature(pair[0], round)?, self.signature(pair[1], round)?];
        let answers = |side: usize, label: Label| {
            let other = &signatures[1 - side];
            let from = other.partition_point(|reach| reach.0 < label);
            &other[from..other.partition_point(|reach| reach.0 <= label)]
        };
        let all = (0..2).flat_map(|side| signatures[side].iter().map(move |&reach| (side, reach)));
        let (side, (label, _, target)) = all
            .filter(|&(side, (label, block, _))| {
                answers(side, label).binary_search_by_key(&block, |reach| reach.1).is_err()
            })
            .min_by_key(|&(side, (label, ..))| answers(side, label).len())
            .expect("states are parted by their signatures");
        let against =
            |own: State, rival: State| if side == 0 { [own, rival] } else { [rival, own] };
        let rivals = |own, label| answers(side, label).iter().map(move |it| against(own, it.2));
        let (mut before, mut after): (_, Vec<_>) = (Vec::new(), rivals(target, label).collect());
        if self.logic == Logic::Until {
            before.extend(rivals(pair[side], TAU));
            // Staying put is an answer to a silent step.
            after.extend((label == TAU).then(|| against(target, pair[1 - side])));
        }
        Ok(Plan { every: side == 1, label, before, after })
    }

    /// What the refinement saw of `state` once `round` was over, sorted.
    fn signature(&mut self, state: State, round: u32) -> Result<Vec<Reach>, Exceeded> {
        let block = |state| self.partition.block_after(round, state);
        let own = block(state);
        let skips_inert = self.logic == Logic::Until;
        let mut sources = vec![state];
        if skips_inert {
            let within = |other| block(other) == own;
            self.meter.spend(self.closure.close(self.graph, &mut sources, within))?;
        }
        let mut reaches: Vec<Reach> = (sources.iter().flat_map(|&source| self.graph.edges(source)))
            .map(|edge| (edge.label, block(edge.target), edge.target))
            .filter(|&(label, block, _)| !(skips_inert && label == TAU && block == own))
            .collect();
        self.meter.spend(8 * (reaches.len() + 1))?;
        reaches.sort_unstable();
        reaches.dedup_by_key(|&mut (label, block, _)| (label, block));
        Ok(reaches)
    }
}
