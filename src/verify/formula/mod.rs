//! Hennessy-Milner logic with recursion, in CAAL's spelling.

mod evidence;
mod parser;
mod solve;
mod writer;

pub use writer::{Text, Writer};

use super::budget::{Budget, Exceeded};
use super::components::components;
use super::graph::{Edge, Label};
use super::lts::{Labels, Lts};
use crate::base::diagnostic::{Diagnostic, Error, FileId, Sources, Span, suggest};
use rustc_hash::FxHashSet;
use solve::Solution;

type NodeId = u32;

/// Each operator has two forms, so there is no need for negation.
#[derive(Clone, Debug)]
struct Node {
    /// `and` or a box, and not `or` or a diamond.
    every: bool,
    operator: Operator,
    span: Span,
}

#[derive(Clone, Debug)]
enum Operator {
    /// With no operand it is `tt` or `ff`. A variable has one, its body.
    Junction(Vec<NodeId>),
    /// One step, with an index into [`Formula::action_sets`].
    Step(u32, NodeId),
    /// Any number of silent steps. A weak modality is made of these and one step.
    Silently(NodeId),
}

impl Node {
    fn operands(&self) -> &[NodeId] {
        match &self.operator {
            Operator::Junction(operands) => operands,
            Operator::Step(_, body) | Operator::Silently(body) => std::slice::from_ref(body),
        }
    }
}

/// Names with their places, or `None` for any action.
type ActionSet = Option<Vec<(String, Span)>>;

/// An `X min= …` or `X max= …`.
struct Equation {
    variable: NodeId,
    greatest: bool,
}

/// A variable is a node that its uses point to, so recursion is a cycle.
#[derive(Debug)]
pub struct Formula {
    nodes: Vec<Node>,
    root: NodeId,
    action_sets: Vec<ActionSet>,
    /// Nodes on one cycle share a stratum. An operand's is never higher than its parent's.
    strata: Vec<u32>,
    /// For each stratum, whether it is a greatest fixed point; `None` if it has no variable.
    greatest: Vec<Option<bool>>,
}

pub struct Verdict {
    pub holds: bool,
    /// A counterexample, or an example if the formula holds, when one run is enough.
    pub evidence: Option<Evidence>,
}

/// A shortest run that settles a formula.
pub struct Evidence {
    pub path: Vec<Edge>,
    pub ending: Ending,
}

pub enum Ending {
    /// At the end of the path, this part of the formula has the value of the whole.
    Settled(Span),
    /// The path repeats for ever from this step on.
    Loop(usize),
}

impl Formula {
    pub fn parse(sources: &Sources, file: FileId) -> Result<Self, Error> {
        parser::parse(sources.text(file), file).map_err(|problems| sources.error(problems))
    }

    fn stratify(
        nodes: Vec<Node>,
        root: NodeId,
        action_sets: Vec<ActionSet>,
        equations: &[Equation],
    ) -> Result<Self, Diagnostic> {
        let strata = components(nodes.len(), |id| nodes[id as usize].operands().iter().copied());
        let mut greatest = vec![None; nodes.len()];
        for equation in equations {
            let sign = &mut greatest[strata[equation.variable as usize] as usize];
            if *sign.get_or_insert(equation.greatest) != equation.greatest {
                return Err(Diagnostic::new(
                    nodes[equation.variable as usize].span,
                    "a `min=` and a `max=` variable depend on each other",
                    "variables that depend on each other must be all `min=` or all `max=`",
                ));
            }
        }
        Ok(Self { nodes, root, action_sets, strata, greatest })
    }

    /// Warnings: an action that the system has never heard of is most likely misspelt.
    pub fn unknown_actions(&self, labels: &Labels) -> Vec<Diagnostic> {
        let named = self.action_sets.iter().flatten().flatten();
        let warning = |(name, span): &(String, Span)| {
            let hint = suggest(name, labels.names());
            let hint = hint.unwrap_or_else(|| "it counts as an action that never happens".into());
            Diagnostic::new(*span, format!("the file has no action `{name}`"), hint)
        };
        let unknown = named.filter(|(name, _)| named_by(name, labels).next().is_none());
        unknown.take(crate::base::limits::PROBLEMS_SHOWN).map(warning).collect()
    }

    /// Whether it says only what every run does, so that it stays true with fewer runs.
    pub fn is_universal(&self) -> bool {
        self.nodes.iter().all(|node| node.every || matches!(node.operator, Operator::Junction(_)))
    }

    /// Whether it says only what some run does, so that it stays false with fewer runs.
    pub fn is_existential(&self) -> bool {
        self.nodes.iter().all(|node| !node.every || matches!(node.operator, Operator::Junction(_)))
    }

    /// How many steps it looks ahead at most, if it has no recursion and no weak modality.
    pub fn depth(&self) -> Option<usize> {
        let mut nodes: Vec<_> = (0..self.nodes.len()).collect();
        nodes.sort_unstable_by_key(|id| self.strata[*id]);
        let mut depths = vec![None; nodes.len()];
        for id in nodes {
            let node = &self.nodes[id];
            let below = node
                .operands()
                .iter()
                .try_fold(0, |most, it| Some(most.max(depths[*it as usize]?)));
            depths[id] = match node.operator {
                Operator::Junction(_) => below,
                Operator::Step(..) => below.map(|steps: usize| steps + 1),
                Operator::Silently(_) => None,
            };
        }
        depths[self.root as usize]
    }

    /// Whether it names a tick with the vars that it shows, as `equiv` prints one.
    pub fn names_vars(&self) -> bool {
        self.action_sets.iter().flatten().flatten().any(|(name, _)| name.starts_with("tick("))
    }

    /// Whether it names a value of an action that also comes with an untracked one. That `_` may
    /// be the very value, though the two labels differ.
    pub fn names_untracked_value(&self, labels: &Labels) -> bool {
        let has_blank = |label: &&str| label.split(['(', ')', ',', ' ']).any(|part| part == "_");
        let vague = labels.names().filter(has_blank).filter_map(|label| label.split_once('('));
        let vague: FxHashSet<_> = vague.map(|(action, _)| action).collect();
        let mut named = self.action_sets.iter().flatten().flatten();
        named.any(|(name, _)| {
            name.split_once('(')
                .is_some_and(|(action, values)| values != "_)" && vague.contains(action))
        })
    }

    /// Whether the formula is true in the system's first state.
    pub fn check(&self, lts: &Lts, budget: Budget) -> Result<Verdict, Exceeded> {
        let solution = Solution::new(self, lts, budget)?;
        let holds = solution.holds(self.root, 0);
        Ok(Verdict { holds, evidence: evidence::find(self, &lts.graph, &solution, budget) })
    }
}

/// The label of this name. `steer!` also stands for `steer!(…)`, and `see?` for `see(…)?`.
fn named_by<'a>(name: &'a str, labels: &'a Labels) -> impl Iterator<Item = Label> + 'a {
    let has_arguments = move |label: &str| match name.strip_suffix('?') {
        Some(sensor) => label.ends_with('?') && label.split('(').next() == Some(sensor),
        None => label.split('(').next() == Some(name),
    };
    let candidates = name.ends_with(['!', '?']).then(|| (0..).zip(labels.names()));
    let variants = candidates.into_iter().flatten().filter(move |(_, label)| has_arguments(label));
    labels.find(name).into_iter().chain(variants.map(|(label, _)| label))
}

/// An [`ActionSet`] in one system's labels, sorted.
struct LabelSet(Option<Vec<Label>>);

impl LabelSet {
    fn new(actions: &ActionSet, labels: &Labels) -> Self {
        Self(actions.as_ref().map(|names| {
            let mut known: Vec<_> =
                names.iter().flat_map(|(name, _)| named_by(name, labels)).collect();
            known.sort_unstable();
            known
        }))
    }

    fn contains(&self, label: Label) -> bool {
        self.0.as_ref().is_none_or(|labels| labels.binary_search(&label).is_ok())
    }
}
