//! What is wrong with a process, with no assertion written.

use super::explorer::{Explorer, Mode};
use super::lint::{is_switch, shadowed};
use super::story::Story;
use super::system::{Answered, System};
use super::transition::Transition;
use super::{Behaviour, piles_up};
use crate::base::diagnostic::Diagnostic;
use crate::lang::Term;
use crate::lang::eval::Fault;
use crate::verify::budget::{Budget, Exceeded};
use crate::verify::components::components;
use crate::verify::graph::{Edge, Graph, State};
use crate::verify::state_space::Reliance;
use rustc_hash::FxHashSet;
use std::collections::BTreeSet;
use std::rc::Rc;

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Sort {
    Deadlock,
    Fault,
    NeverTicks,
    PilesUp,
    MayNotTick,
    UnreachableBranch,
    NoPartner,
    Unused,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Severity {
    Error,
    Warning,
}

#[derive(Debug)]
pub struct Finding {
    pub sort: Sort,
    pub diagnostic: Diagnostic,
    pub story: Option<Story>,
}

impl Finding {
    pub(super) fn new(sort: Sort, diagnostic: Diagnostic) -> Self {
        Self { sort, diagnostic, story: None }
    }

    pub fn severity(&self) -> Severity {
        match self.sort {
            Sort::Deadlock | Sort::Fault | Sort::NeverTicks | Sort::PilesUp => Severity::Error,
            _ => Severity::Warning,
        }
    }
}

#[derive(Debug, Default)]
pub struct Survey {
    /// States and transitions, if the whole system was built.
    pub size: Option<(usize, usize)>,
    pub exceeded: Option<Exceeded>,
    /// Each is real, however much of the system was built.
    pub findings: Vec<Finding>,
    /// What it takes for every wait on a channel to end.
    pub waits_on: Reliance,
}

impl Survey {
    /// `None` if too little of the system was built to tell.
    pub fn deadlock(&self) -> Option<bool> {
        let is_found = self.findings.iter().any(|finding| finding.sort == Sort::Deadlock);
        (is_found || self.size.is_some()).then_some(is_found)
    }
}

/// With `open`, a channel that is not restricted has a partner outside.
pub fn survey(behaviour: &Rc<Behaviour>, definition: usize, open: bool, budget: Budget) -> Survey {
    let only = |finding| Survey { findings: vec![finding], ..Survey::default() };
    // Every order of so many components would be far beyond any budget.
    if let Some(finding) = piles_up(behaviour, definition, true) {
        return only(finding);
    }
    let explorer =
        Explorer::new(behaviour, if open { Mode::Open } else { Mode::EveryOrder }, budget);
    let mut system = match System::build(explorer, definition, &[], budget) {
        Ok(system) => system,
        Err(fault) => return only(Finding::new(Sort::Fault, fault.into())),
    };
    let mut survey = Survey { exceeded: system.exceeded(), ..Survey::default() };
    deadlocks(&system, &mut survey);
    survey.findings.extend(faults(&system).chain(timeless_loop(&system)));
    if survey.exceeded.is_none() {
        let graph = &system.found.graph;
        survey.size = Some((graph.state_count(), graph.transition_count()));
        match unreachable_branches(&mut system) {
            Ok(findings) => survey.findings.extend(findings),
            Err(exceeded) => survey.exceeded = Some(exceeded),
        }
    }
    survey
}

/// A component keeps its slot until it moves, so it is stuck if its slot can never move again.
fn deadlocks(system: &System, survey: &mut Survey) {
    let waiting_in = |transition: &Transition, slot: u8| {
        transition
            .waiting
            .iter()
            .copied()
            .find(|node| system.unfolded(transition).slot(*node) == slot)
    };
    let transitions = system.explorer.transitions.values();
    let mut stuck = Vec::new();
    let slots = transitions.iter().flat_map(|transition| {
        transition.waiting.iter().map(|node| system.unfolded(transition).slot(*node))
    });
    for slot in slots.collect::<BTreeSet<_>>() {
        let frees = |it: &Transition| it.moved >> slot & 1 == 1 || it.fault.is_some();
        let waits_unless = |free: &[bool]| {
            system.first(|state, it| !free[state as usize] && waiting_in(it, slot).is_some())
        };
        if let Some((state, tick)) = waits_unless(&system.reaches(Answered::Kindly, frees)) {
            stuck.extend(waiting_in(system.transition(tick), slot).map(|node| (state, tick, node)));
        } else {
            let surely = system.reaches(Answered::Anyhow, frees);
            if waits_unless(&surely).is_some() {
                let more = system.reliance_of(|state| !surely[state]);
                survey.waits_on = std::mem::take(&mut survey.waits_on).and(more);
            }
        }
    }
    let Some((state, tick, node)) = stuck.into_iter().min() else { return };
    let behaviour = &system.explorer.behaviour;
    let unfolded = system.unfolded(system.transition(tick));
    let owner = &behaviour.program.definitions[behaviour.program.info(unfolded.term(node)).owner];
    let half = behaviour.text(unfolded.span(node));
    let diagnostic = Diagnostic::new(
        unfolded.span(node),
        format!("deadlock: `{}` waits at `{half}`, and can never pass", owner.name),
        "give it a partner that comes to the other half, or another way on with `else`",
    );
    let story = Some(system.story(&system.path_to(state), Some(tick)));
    survey.findings.push(Finding { sort: Sort::Deadlock, diagnostic, story });
}

/// The nearest fault at each place.
fn faults(system: &System) -> impl Iterator<Item = Finding> {
    let mut places = FxHashSet::default();
    let found = system.found.graph.transitions().filter_map(move |(state, edge)| {
        let Fault { span, failure } = system.transition(edge).fault.as_ref()?;
        places.insert(*span).then(|| Finding {
            sort: Sort::Fault,
            diagnostic: Diagnostic::new(
                *span,
                format!("a run can fault: {}", failure.what),
                failure.hint,
            ),
            story: Some(system.story(&system.path_through((state, edge)), None)),
        })
    });
    found.take(crate::base::limits::PROBLEMS_SHOWN)
}

/// A loop with no way out to a tick, or else any loop without a tick.
fn timeless_loop(system: &System) -> Option<Finding> {
    let ends = |it: &Transition| it.ticks() || it.outward || it.fault.is_some();
    let mut timeless = Graph::default();
    let mut edges = Vec::new();
    for state in system.found.graph.states() {
        edges.extend(
            system.found.graph.edges(state).iter().filter(|it| !ends(system.transition(**it))),
        );
        timeless.push_state(&mut edges);
    }
    let targets = |state| timeless.edges(state).iter().map(|edge| edge.target);
    let cycle = components(timeless.state_count(), targets);
    let loops =
        |(state, edge): &(State, Edge)| cycle[*state as usize] == cycle[edge.target as usize];
    let nearest = timeless.transitions().find(loops)?;
    let escapes = system.reaches(Answered::Kindly, ends);
    let trap = timeless.transitions().filter(loops).find(|(state, _)| !escapes[*state as usize]);
    let (entry, first) = trap.unwrap_or(nearest);
    let mut path = system.path_through((entry, first));
    let loop_from = Some(path.len() - 1);
    path.extend(timeless.shortest_path(first.target, |state| state == entry)?);
    let (sort, message, hint) = match trap {
        Some(_) => (Sort::NeverTicks, "this loop never ticks", "put `tick.` in it"),
        None => (
            Sort::MayNotTick,
            "this loop has no `tick`, and nothing shows that it ends",
            "put `tick.` in it, or count its turns in a var with a range",
        ),
    };
    let transition = system.transition(first);
    let span = system.unfolded(transition).span(*transition.nodes().first()?);
    let story = Some(Story { loop_from, ..system.story(&path, None) });
    Some(Finding { sort, diagnostic: Diagnostic::new(span, message, hint), story })
}

/// Those that are never taken, but that could begin if no branch stood above them.
fn unreachable_branches(system: &mut System) -> Result<Vec<Finding>, Exceeded> {
    let mut taken = FxHashSet::default();
    let mut entered = FxHashSet::default();
    for transition in system.explorer.transitions.values() {
        let unfolded = system.unfolded(transition);
        for branch in transition.nodes().into_iter().flat_map(|node| unfolded.branches(node)) {
            taken.insert((unfolded.term(branch.of), branch.place));
            entered.insert(unfolded.term(branch.of));
        }
    }
    let program = system.explorer.behaviour.program.clone();
    let mut findings = Vec::new();
    for key in &system.found.keys {
        let Some(now) = system.explorer.situation(*key) else { continue };
        let control = system.explorer.control(now.control).clone();
        let unfolded = &control.unfolded;
        for branch in unfolded.all_nodes().filter_map(|node| unfolded.as_branch(node)) {
            let term = unfolded.term(branch.of);
            let Term::Else(operands) = &program.info(term).term else { continue };
            if !taken.contains(&(term, branch.place))
                && entered.contains(&term)
                && !operands[..branch.place].iter().any(|above| is_switch(&program, *above))
                && system.explorer.could_begin(&now, branch.node)?
            {
                taken.insert((term, branch.place));
                findings.push(shadowed(&program, operands[branch.place]));
            }
        }
    }
    Ok(findings)
}
