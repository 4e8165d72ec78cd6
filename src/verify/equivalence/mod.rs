//! Five equivalences, each with a reason for every "no".

mod distinguish;
mod traces;

use super::budget::{Budget, Exceeded};
use super::formula::Writer;
use super::graph::{Edge, Graph, SilentClosure, State, TAU};
use super::lts::{Labels, Lts};
use super::reduce::{Reduction, Signature, quotient, refine};
use distinguish::{Logic, distinguish};

/// None is rooted, and none sees divergence.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Equivalence {
    Strong,
    Branching,
    Weak,
    Trace,
    WeakTrace,
}

#[derive(Debug)]
pub struct Difference {
    /// True of the first system and false of the second, and of all that are equivalent to each.
    /// The systems differ even if the formula is beyond the budget.
    pub formula: Result<String, Exceeded>,
    /// For the trace equivalences.
    pub trace: Option<LoneTrace>,
}

/// A shortest trace that only one of two systems has.
#[derive(Debug)]
pub struct LoneTrace {
    pub actions: Vec<String>,
    pub of_first: bool,
}

/// `None` if they are equivalent.
pub fn compare(
    mut first: Lts,
    second: Lts,
    by: Equivalence,
    budget: Budget,
) -> Result<Option<Difference>, Exceeded> {
    let starts = [0, first.append(second)];
    let Lts { labels, graph } = first;
    let by_formula = |formula| Difference { formula, trace: None };
    let reduction = match by {
        Equivalence::Strong => {
            return Ok(bisimulate(&graph, &labels, starts, Logic::Strong, budget)?.map(by_formula));
        }
        Equivalence::Trace => Reduction::Strong,
        Equivalence::Branching | Equivalence::Weak | Equivalence::WeakTrace => Reduction::Branching,
    };
    // The reduction is finer than the equivalence, and makes the costly step that follows small.
    let reduced = quotient(graph, reduction, budget)?;
    let graph = reduced.graph;
    let starts = starts.map(|start| reduced.classes[start as usize]);
    if starts[0] == starts[1] {
        return Ok(None);
    }
    let weakly = || bisimulate(&saturate(&graph, budget)?, &labels, starts, Logic::Weak, budget);
    let by_traces = |weak| {
        let trace = traces::lone_trace(&graph, &labels, starts, weak, budget)?;
        Ok(trace.map(|it| Difference { formula: Ok(trace_formula(&it, weak)), trace: Some(it) }))
    };
    match by {
        Equivalence::Weak => Ok(weakly()?.map(by_formula)),
        Equivalence::Branching => {
            // What respects a coarser equivalence respects this one, and is easier to read.
            let weak_formula = match weakly() {
                Ok(formula) => formula,
                Err(_) => by_traces(true).ok().flatten().map(|difference| difference.formula),
            };
            let formula = weak_formula.filter(Result::is_ok).unwrap_or_else(|| {
                bisimulate(&graph, &labels, starts, Logic::Until, budget)?
                    .expect("the reduction told them apart")
            });
            Ok(Some(by_formula(formula)))
        }
        _ => by_traces(by == Equivalence::WeakTrace),
    }
}

/// `None` if the two states are bisimilar, and otherwise a formula that tells them apart.
fn bisimulate(
    graph: &Graph,
    labels: &Labels,
    starts: [State; 2],
    logic: Logic,
    budget: Budget,
) -> Result<Option<Result<String, Exceeded>>, Exceeded> {
    let signature = if logic == Logic::Until { Signature::Branching } else { Signature::Strong };
    let partition = refine(graph, signature, Some(starts), budget)?;
    let differ = partition.block(starts[0]) != partition.block(starts[1]);
    Ok(differ.then(|| distinguish(graph, labels, &partition, logic, starts, budget)))
}

/// The graph of weak steps: any silent steps, at most one visible one, and any silent steps.
fn saturate(graph: &Graph, budget: Budget) -> Result<Graph, Exceeded> {
    let mut meter = budget.meter("following the silent steps");
    let mut closure = SilentClosure::new(graph);
    let mut saturated = Graph::default();
    let mut edges = Vec::new();
    let mut reached = Vec::new();
    let mut visible = Vec::<Edge>::new();
    for state in graph.states() {
        reached.clear();
        reached.push(state);
        meter.spend(closure.close(graph, &mut reached, |_| true))?;
        edges.extend(reached.iter().map(|&target| Edge { label: TAU, target }));
        visible.clear();
        let next = reached.iter().flat_map(|&source| graph.edges(source));
        visible.extend(next.filter(|edge| edge.label != TAU));
        meter.spend(visible.len())?;
        visible.sort_unstable();
        for same in visible.chunk_by(|one, other| one.label == other.label) {
            reached.clear();
            reached.extend(same.iter().map(|edge| edge.target));
            meter.spend(closure.close(graph, &mut reached, |_| true))?;
            edges.extend(reached.iter().map(|&target| Edge { label: same[0].label, target }));
            // Refinement will hold each edge twice: forward and back.
            meter.hold(2 * size_of::<Edge>() * (saturated.transition_count() + edges.len()))?;
        }
        saturated.push_state(&mut edges);
        meter.hold(2 * size_of::<Edge>() * saturated.transition_count())?;
    }
    Ok(saturated)
}

fn trace_formula(trace: &LoneTrace, weak: bool) -> String {
    let mut writer = Writer::default();
    let every = !trace.of_first;
    let end = writer.junction(!every, Vec::new());
    let steps = trace.actions.iter().rev();
    let whole = steps.fold(end, |rest, action| writer.modality(every, weak, action, &rest));
    writer.finish(&whole)
}
