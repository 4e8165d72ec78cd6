//! A process as an observer sees it, for `equiv`, `lts` and formulas.
//!
//! Each tick opens with the world's answer for every sensor, in one fixed order. So what was
//! offered is visible even where the process never asks, and the order of asking is not.

use super::explorer::{Explorer, Mode};
use super::system::System;
use super::transition::{Leaning, Transition, outranked_by};
use super::{Behaviour, reachable_actions};
use crate::lang::control::Move;
use crate::lang::eval::Fault;
use crate::lang::syntax::Spelling;
use crate::lang::{Action, Precision, Type, Value};
use crate::verify::budget::{Budget, Exceeded};
use crate::verify::explore::Exploration;
use crate::verify::graph::{Edge, Graph, Label, State};
use crate::verify::lts::Labels;
use crate::verify::state_space::{Origins, Reliance, StateSpace, Step};
use std::rc::Rc;

/// The world answers for the sensors of all that are `compared`, which include this process.
pub fn observe(
    behaviour: &Rc<Behaviour>,
    definition: usize,
    compared: &[usize],
    budget: Budget,
) -> Result<Result<StateSpace, Exceeded>, Fault> {
    let mut explorer = Explorer::new(behaviour, Mode::Observed, budget);
    for other in compared {
        let mut actions = reachable_actions(&behaviour.program, *other);
        if actions.any(|(_, action, _)| matches!(action, Action::Sense { .. })) {
            let mut scout = Explorer::new(behaviour, Mode::Open, budget);
            scout.facts = explorer.facts;
            let system = System::build(scout, *other, &[], budget)?;
            if let Some(exceeded) = system.exceeded() {
                return Ok(Err(exceeded));
            }
            explorer.facts = system.explorer.facts;
        }
    }
    explorer.world = explorer.facts.offers.iter().map(|(fact, _)| *fact).collect();
    let system = System::build(explorer, definition, &[], budget)?;
    if let Some(exceeded) = system.exceeded() {
        return Ok(Err(exceeded));
    }

    let mut labels = Labels::default();
    labels.intern("tick");
    let transitions = system.explorer.transitions.values();
    let label_of: Vec<_> = transitions.iter().map(|it| labels.intern(&system.label(it))).collect();
    let mut graph = Graph::default();
    let mut edges = Vec::new();
    for state in system.found.graph.states() {
        let relabelled = |edge: &Edge| Edge { label: label_of[edge.label as usize], ..*edge };
        edges.extend(system.found.graph.edges(state).iter().map(relabelled));
        graph.push_state(&mut edges);
    }
    let keys = graph.states().collect();
    let expanded = system.found.expanded;
    let reliance = system.reliance_of(|_| true).and(system.unseen());
    let found = Exploration { graph, keys, expanded, outcome: Ok(None) };
    let mut space = StateSpace::new(found, labels, Some(Box::new(Observed { system, label_of })));
    space.reliance = reliance;
    Ok(Ok(space))
}

impl System {
    fn label(&self, transition: &Transition) -> String {
        let behaviour = &self.explorer.behaviour;
        let unfolded = self.unfolded(transition);
        let node = match (&transition.chosen, &transition.leanings[..]) {
            _ if transition.fault.is_some() => return "fault".into(),
            (None, [Leaning::Sensor(fact, offered)]) => return self.answer(*fact, *offered),
            (Some(Move::Tick(_)), _) => return "tick".into(),
            (Some(Move::Alone(node)), _) => *node,
            _ => return "tau".into(),
        };
        let channel = || {
            unfolded.outer_channel(node).map_or("", |it| &behaviour.program.channels[it.0 as usize])
        };
        let (name, types): (_, Vec<_>) = match unfolded.action(node) {
            Some(Action::Sense { .. }) => {
                let name = transition.read.map(|fact| self.sensor(fact));
                return name.unwrap_or_else(|| self.sensor_at(unfolded.span(node))) + "?";
            }
            Some(Action::Input { .. }) => return format!("{}?", channel()),
            Some(Action::Output { value, .. }) => {
                (format!("{}!", channel()), value.iter().map(|value| value.ty).collect())
            }
            Some(Action::Act { arguments, .. }) => (
                Spelling::of(behaviour.sources.excerpt(unfolded.span(node))).name,
                arguments.iter().map(|argument| argument.ty).collect(),
            ),
            _ => return "tau".into(),
        };
        let shown = |(lanes, ty): (&Option<Vec<u32>>, Type)| match lanes {
            Some(lanes) => behaviour
                .vocabulary
                .spell(Value::from_lanes(ty, Precision::Double, |lane| lanes[lane]), ty),
            None => "_".into(),
        };
        let values: Vec<_> = transition.sent.iter().zip(types).map(shown).collect();
        if values.is_empty() { name } else { format!("{name}({})", values.join(", ")) }
    }

    /// What an observer could tell, but the labels do not.
    fn unseen(&self) -> Reliance {
        let facts = &self.explorer.facts;
        let mut places = Vec::new();
        places
            .extend(facts.offers.iter().filter(|it| !facts.reads(it.0).is_empty()).map(|it| it.1));
        let mut outranking = Vec::new();
        for transition in self.explorer.transitions.values().iter().filter(|it| !it.ticks()) {
            let unfolded = self.unfolded(transition);
            for node in transition.nodes() {
                let receives =
                    matches!(unfolded.action(node), Some(Action::Input { binder: Some(_), .. }));
                if transition.sent.contains(&None) || (transition.outward && receives) {
                    places.push(unfolded.span(node));
                }
                outranking.extend(outranked_by(unfolded, node).map(|half| unfolded.span(half)));
            }
        }
        let mut reliance = Reliance::default();
        for (mut spans, what) in [(places, "the values in"), (outranking, "the priority of")] {
            spans.sort_unstable();
            spans.dedup();
            reliance
                .untracked
                .extend(spans.into_iter().map(|it| format!("{what} {}", self.quote(it))));
        }
        reliance
    }
}

struct Observed {
    system: System,
    /// For each transition.
    label_of: Vec<Label>,
}

impl Origins for Observed {
    fn annotate(&mut self, path: &[Edge], steps: &mut [Step]) {
        let (system, mut state): (_, State) = (&self.system, 0);
        for (edge, step) in path.iter().zip(steps) {
            let is_same =
                |own: &&Edge| Edge { label: self.label_of[own.label as usize], ..**own } == *edge;
            let alike = system.found.graph.edges(state).iter().filter(is_same);
            let surest =
                alike.map(|own| system.transition(*own)).min_by_key(|it| it.leanings.len());
            if let Some(transition) = surest.filter(|it| it.chosen.is_some()) {
                *step =
                    Step { action: std::mem::take(&mut step.action), ..system.step(transition) };
            }
            state = edge.target;
        }
    }
}
