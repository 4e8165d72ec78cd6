//! A process as an observer sees it, for `equiv`, `lts` and formulas.
//!
//! Each tick opens with the world's answer for every sensor, in one fixed order. So what was
//! offered is visible even where the process never asks, and the order of asking is not.

use super::answers::Kept;
use super::behaviour::Behaviour;
use super::explorer::{Explorer, Mode};
use super::system::System;
use super::tracking::Tracking;
use super::transition::{Leaning, Transition};
use crate::lang::control::{Move, Order, Unfolded};
use crate::lang::eval::Fault;
use crate::lang::syntax::Spelling;
use crate::lang::{Action, Precision, Type, Value, Var};
use crate::verify::budget::{Budget, Exceeded};
use crate::verify::explore::Exploration;
use crate::verify::graph::{Edge, Graph, Label, State};
use crate::verify::lts::Labels;
use crate::verify::state_space::{Origins, Reliance, StateSpace, Step};
use std::collections::BTreeSet;
use std::rc::Rc;

#[derive(Clone, Copy)]
pub struct Viewpoint<'a> {
    /// The world answers for the sensors of all these processes.
    pub compared: &'a [usize],
    pub order: Order,
    /// Whether each tick shows the vars that they set, as other actors would read them.
    pub shows_vars: bool,
}

pub fn observe(
    behaviour: &Rc<Behaviour>,
    definition: usize,
    viewpoint: Viewpoint<'_>,
    budget: Budget,
) -> Result<Result<StateSpace, Exceeded>, Fault> {
    let program = &behaviour.program;
    let actions = |definition: &usize| program.reachable_actions(*definition).map(|it| it.1);
    let mut vars = BTreeSet::new();
    for action in viewpoint.compared.iter().flat_map(actions) {
        if let (Action::Set(pairs), true) = (action, viewpoint.shows_vars) {
            vars.extend(pairs.iter().map(|(var, _)| *var));
        }
    }
    let mode = Mode { is_open: true, ..Mode::closed(viewpoint.order) };
    let kept = Kept { sent: true, vars: vars.into_iter().collect(), spawns: false };
    let new = |mode| Explorer::new(behaviour, mode, Tracking::default(), budget);
    let mut explorer = new(Mode { kept, ..mode.clone() });
    for other in viewpoint.compared {
        if actions(other).any(|action| matches!(action, Action::Sense { .. })) {
            let mut scout = new(mode.clone());
            scout.facts = explorer.facts;
            let system = System::build(scout, *other, None, budget)?;
            if let Some(exceeded) = system.exceeded() {
                return Ok(Err(exceeded));
            }
            explorer.facts = system.explorer.facts;
        }
    }
    explorer.world = explorer.facts.offers.iter().map(|(fact, _)| *fact).collect();
    let system = System::build(explorer, definition, None, budget)?;
    if let Some(exceeded) = system.exceeded() {
        return Ok(Err(exceeded));
    }

    let mut labels = Labels::default();
    labels.intern("tick");
    let transitions = system.explorer.transitions.values();
    let label_of: Vec<_> = transitions.iter().map(|it| labels.intern(&system.label(it))).collect();
    let relabelled = |graph: &Graph| {
        let mut relabelled = Graph::default();
        for state in graph.states() {
            let edges = graph.edges(state).iter();
            relabelled.push_state(
                &mut edges.map(|it| Edge { label: label_of[it.label as usize], ..*it }).collect(),
            );
        }
        relabelled
    };
    let graph = relabelled(&system.found.graph);
    let guesses = transitions.iter().any(|it| !it.is_birth && !it.is_sure());
    let sure_part = guesses.then(|| relabelled(&system.sure_part().graph));
    let keys = graph.states().collect();
    let expanded = system.found.expanded;
    let reliance = system.reliance_of(|_| true).and(system.unseen());
    let found = Exploration { graph, keys, expanded, outcome: Ok(None) };
    let mut space = StateSpace::new(found, labels, Some(Box::new(Observed { system, label_of })));
    space.reliance = reliance;
    space.sure_part = sure_part;
    Ok(Ok(space))
}

impl System {
    fn label(&self, transition: &Transition) -> String {
        let behaviour = &self.explorer.behaviour;
        let unfolded = self.unfolded(transition);
        let node = match (&transition.chosen, &transition.leanings[..]) {
            _ if transition.fault.is_some() => return "fault".into(),
            (None, [Leaning::Sensor(fact, offered)]) => return self.answer(*fact, *offered),
            (Some(Move::Tick(_)), _) => {
                let vars =
                    self.explorer.mode.kept.vars.iter().map(|var| &behaviour.program.vars[*var]);
                let shown = |(var, lanes): (&Var, _)| {
                    format!("{}: {}", var.name, self.spell(lanes, var.ty))
                };
                return with_values("tick".into(), vars.zip(&transition.sent).map(shown).collect());
            }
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
        with_values(
            name,
            transition.sent.iter().zip(types).map(|(it, ty)| self.spell(it, ty)).collect(),
        )
    }

    fn spell(&self, lanes: &Option<Vec<u32>>, ty: Type) -> String {
        let Some(lanes) = lanes else { return "_".into() };
        let value = Value::from_lanes(ty, Precision::Double, |lane| lanes[lane]);
        self.explorer.behaviour.vocabulary.spell(value, ty)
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
        for tick in self.explorer.transitions.values().iter().filter(|it| it.ticks()) {
            for (var, _) in
                self.explorer.mode.kept.vars.iter().zip(&tick.sent).filter(|it| it.1.is_none())
            {
                let name = &self.explorer.behaviour.program.vars[*var].name;
                reliance.untracked.insert(format!("the values of `{name}`"));
            }
        }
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

fn with_values(name: String, values: Vec<String>) -> String {
    if values.is_empty() { name } else { format!("{name}({})", values.join(", ")) }
}

/// An outward half in a branch above this node, which a partner outside could make it take instead.
fn outranked_by(unfolded: &Unfolded, node: usize) -> Option<usize> {
    let is_outward = |other: &usize| unfolded.outer_channel(*other).is_some();
    unfolded.branches(node).find_map(|branch| (branch.of..branch.node).find(is_outward))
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
