//! What is wrong with a process, with no assertion written.

use super::behaviour::Behaviour;
use super::explorer::Mode;
use super::faults::{empty_choices, faults, long_tick};
use super::lint::{is_switch, shadowed};
use super::piling::piles_up;
use super::story::Story;
use super::system::{Answered, System};
use super::tracking::{Closeness, Tracking};
use super::transition::Transition;
use crate::base::diagnostic::Diagnostic;
use crate::lang::Term;
use crate::lang::control::Order;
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
    MayDeadlock,
    MayFault,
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
    fn only(finding: Finding) -> Self {
        Self { findings: vec![finding], ..Self::default() }
    }

    /// `None` if too little of the system was built to tell, or if it leans on untracked data.
    pub fn deadlock(&self) -> Option<bool> {
        let has = |sort| self.findings.iter().any(|finding| finding.sort == sort);
        (has(Sort::Deadlock) || self.size.is_some() && !has(Sort::MayDeadlock))
            .then(|| has(Sort::Deadlock))
    }
}

/// With `is_open`, a channel that is not restricted has a partner outside.
pub fn survey(
    behaviour: &Rc<Behaviour>,
    definition: usize,
    is_open: bool,
    budget: Budget,
) -> Survey {
    // Every order of so many components would be far beyond any budget.
    if let Some(finding) = piles_up(behaviour, definition, true) {
        return Survey::only(finding);
    }
    let rough = survey_as(behaviour, definition, is_open, Closeness::Intervals, budget);
    let is_doubt =
        |it: &Finding| matches!(it.sort, Sort::MayDeadlock | Sort::MayFault | Sort::MayNotTick);
    if !rough.findings.iter().any(is_doubt)
        || !Tracking::of(&behaviour.program, None).follows_numbers()
    {
        return rough;
    }
    let mut exact = survey_as(behaviour, definition, is_open, Closeness::Exact, budget);
    if exact.exceeded.is_none() {
        return exact;
    }
    exact.findings.retain(|finding| finding.severity() == Severity::Error);
    let is_new = |it: &Finding| {
        exact.findings.iter().all(|known| known.diagnostic.span != it.diagnostic.span)
    };
    let others: Vec<_> = rough.findings.into_iter().filter(is_new).collect();
    Survey { findings: exact.findings.into_iter().chain(others).collect(), ..rough }
}

fn survey_as(
    behaviour: &Rc<Behaviour>,
    definition: usize,
    is_open: bool,
    closeness: Closeness,
    budget: Budget,
) -> Survey {
    let build = |order, budget| {
        System::of(
            behaviour,
            definition,
            Mode { is_open, ..Mode::closed(order) },
            None,
            closeness,
            budget,
        )
    };
    let mut system = match build(Order::Any, budget) {
        Ok(system) => system,
        Err(fault) => return Survey::only(Finding::new(Sort::Fault, fault.into())),
    };
    let mut survey = Survey { exceeded: system.exceeded(), ..Survey::default() };
    let second_budget = if survey.exceeded.is_some() { budget.for_a_first_try() } else { budget };
    let as_run = behaviour
        .program
        .has_components(definition)
        .then(|| build(Order::AsRun, second_budget).ok())
        .flatten();
    let stuck = [Some(&system), as_run.as_ref()].into_iter().flatten();
    let stuck: Vec<_> = stuck.filter_map(|it| deadlock(it, &mut survey.waits_on)).collect();
    survey.findings.extend(stuck.into_iter().min_by_key(|it| it.sort != Sort::Deadlock));
    let runs = as_run.as_ref().unwrap_or(&system);
    survey.findings.extend(faults(runs, &system));
    let loops = [Some(&system), as_run.as_ref()].into_iter().flatten().filter_map(timeless_loop);
    let endless = loops.min_by_key(|it| it.sort != Sort::NeverTicks);
    survey.findings.extend(endless.or_else(|| long_tick(runs)));
    let known: Vec<_> = survey.findings.iter().map(|it| it.diagnostic.span).collect();
    let empty = empty_choices(&behaviour.program, definition).into_iter();
    survey.findings.extend(empty.filter(|it| !known.contains(&it.diagnostic.span)));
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
fn deadlock(system: &System, waits_on: &mut Reliance) -> Option<Finding> {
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
        let frees = |it: &Transition| it.moved >> slot & 1 == 1 || it.fault.is_some() || it.is_last;
        let waits_unless = |free: &[bool]| {
            system.witness(|state, it| !free[state as usize] && waiting_in(it, slot).is_some())
        };
        if let Some(witness) = waits_unless(&system.reaches(Answered::Kindly, frees)) {
            stuck.extend(
                waiting_in(system.transition(witness.last), slot).map(|node| (witness, node)),
            );
        } else {
            let surely = system.reaches(Answered::Anyhow, frees);
            if waits_unless(&surely).is_some() {
                *waits_on =
                    std::mem::take(waits_on).and(system.reliance_of(|state| !surely[state]));
            }
        }
    }
    let (witness, node) =
        stuck.into_iter().min_by_key(|(it, node)| (!it.is_sure, it.path.len(), *node))?;
    let behaviour = &system.explorer.behaviour;
    let unfolded = system.unfolded(system.transition(witness.last));
    let owner = &behaviour.program.definitions[behaviour.program.info(unfolded.term(node)).owner];
    let half = behaviour.text(unfolded.span(node));
    let (sort, what) = if witness.is_sure {
        (Sort::Deadlock, "deadlock")
    } else {
        (Sort::MayDeadlock, "there may be a deadlock")
    };
    let when = if system.explorer.mode.order == Order::AsRun {
        " in the order that a run takes"
    } else {
        ""
    };
    let diagnostic = Diagnostic::new(
        unfolded.span(node),
        format!("{what}: `{}` waits at `{half}`, and can never pass{when}", owner.name),
        "give it a partner that comes to the other half, or another way on with `else`",
    );
    Some(Finding { sort, diagnostic, story: Some(system.story(&witness.path, Some(witness.last))) })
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
    let is_trap = |state: State| {
        !escapes[state as usize] && timeless.edges(state).iter().any(|it| loops(&(state, *it)))
    };
    let trap = system.witness(|state, _| is_trap(state));
    let entry = trap.as_ref().map_or(nearest.0, |it| it.path.last().map_or(0, |edge| edge.target));
    let first = *timeless.edges(entry).iter().find(|edge| loops(&(entry, **edge)))?;
    let is_sure = trap.as_ref().is_some_and(|it| it.is_sure);
    let mut path = trap.map_or_else(
        || system.found.graph.shortest_path(0, |it| it == entry),
        |it| Some(it.path),
    )?;
    path.push(first);
    let loop_from = Some(system.story(&path, None).length - 1);
    path.extend(timeless.shortest_path(first.target, |state| state == entry)?);
    let (sort, message, hint) = match is_sure {
        true => (Sort::NeverTicks, "this loop never ticks", "put `tick.` in it"),
        false => (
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
