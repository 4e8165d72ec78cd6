//! Whether an `assert` line holds.

use super::behaviour::Behaviour;
use super::explorer::Mode;
use super::likeness::{Likeness, compare_processes};
use super::story::Story;
use super::system::{Answered, System};
use super::tracking::{Closeness, Tracking};
use super::transition::Transition;
use crate::base::diagnostic::Diagnostic;
use crate::base::intern::Interner;
use crate::lang::assertion::{Assertion, Claim};
use crate::lang::control::Order;
use crate::lang::monitor::Monitor;
use crate::verify::budget::{Budget, Exceeded};
use crate::verify::equivalence::Equivalence;
use crate::verify::explore::{Visit, explore};
use crate::verify::graph::Edge;
use crate::verify::state_space::Reliance;
use clap::ValueEnum;
use std::rc::Rc;

#[derive(Debug)]
pub enum Verdict {
    /// In every world.
    Proved,
    /// It holds in the system, which has more runs than any one world.
    Depends(Reliance),
    /// As for a failure, but the run leans on untracked data, so perhaps no world has it.
    MayFail(String, Story),
    /// Why, as the end of a sentence, and a run that shows it.
    Fails(String, Story),
    Unknown(Exceeded),
}

/// The error is a mistake in the assertion itself.
pub type Judgement = Result<Verdict, Diagnostic>;

impl Verdict {
    fn against(is_sure: bool, why: &str, story: Story) -> Self {
        if is_sure { Self::Fails(why.into(), story) } else { Self::MayFail(why.into(), story) }
    }

    fn gravity(&self) -> u8 {
        match self {
            Self::Proved => 0,
            Self::Depends(_) => 1,
            Self::MayFail(..) => 2,
            Self::Unknown(_) => 3,
            Self::Fails(..) => 4,
        }
    }
}

pub fn judge(behaviour: &Rc<Behaviour>, assertion: &Assertion, budget: Budget) -> Judgement {
    if let Claim::Equivalent(relation) = assertion.claim {
        let by = Equivalence::from_str(relation, false).expect("the parser knows the same names");
        return equivalence(
            behaviour,
            [assertion.processes[0], assertion.processes[1]],
            by,
            budget,
        );
    }
    let subject = assertion.processes[0];
    let monitor = Monitor::new(assertion, &behaviour.program, &behaviour.sources)?;
    let rough = judge_as(behaviour, subject, &monitor, Closeness::Intervals, budget)?;
    let is_in_doubt = matches!(rough, Verdict::Depends(_) | Verdict::MayFail(..));
    if !is_in_doubt || !Tracking::of(&behaviour.program, Some(&monitor)).follows_numbers() {
        return Ok(rough);
    }
    Ok(match judge_as(behaviour, subject, &monitor, Closeness::Exact, budget)? {
        settled @ (Verdict::Proved | Verdict::Fails(..)) => settled,
        _ => rough,
    })
}

fn judge_as(
    behaviour: &Rc<Behaviour>,
    subject: usize,
    monitor: &Monitor,
    closeness: Closeness,
    budget: Budget,
) -> Judgement {
    let in_order = |order| {
        let system =
            System::of(behaviour, subject, Mode::closed(order), Some(monitor), closeness, budget)?;
        let undecided = system.witness(|_, it| it.undecided.is_some());
        if let Some(fault) = undecided.and_then(|it| system.transition(it.last).undecided.clone()) {
            return Err(Diagnostic::from(fault));
        }
        let verdict = match monitor.claim.is_of_every_run() {
            true => safety(&system, monitor, budget).unwrap_or_else(Verdict::Unknown),
            false => possibility(&system, monitor.claim == Claim::AlwaysPossible, order),
        };
        Ok(match (verdict, system.exceeded()) {
            (verdict @ Verdict::Fails(..), _) | (verdict, None) => verdict,
            (_, Some(exceeded)) => Verdict::Unknown(exceeded),
        })
    };
    let verdict = in_order(Order::Any)?;
    if monitor.claim.is_of_every_run() || !behaviour.program.has_components(subject) {
        return Ok(verdict);
    }
    // What some order can do, the one that a run takes may not.
    let as_run = in_order(Order::AsRun)?;
    Ok(if as_run.gravity() > verdict.gravity() { as_run } else { verdict })
}

fn safety(system: &System, monitor: &Monitor, budget: Budget) -> Result<Verdict, Exceeded> {
    let Some(unsure) = breach(system, monitor.claim, |_| true, budget)? else {
        return Ok(Verdict::Proved);
    };
    let sure = breach(system, monitor.claim, Transition::is_sure, budget)?;
    let comes_anyhow = || {
        let is_whole = system.exceeded().is_none();
        monitor.claim == Claim::Never
            && is_whole
            && system.reaches(Answered::Anyhow, |it| it.events != 0)[0]
    };
    let is_sure = sure.is_some() || comes_anyhow();
    let mut path = sure.unwrap_or(unsure);
    let unshown = path.pop_if(|_| monitor.ends_in_a_state());
    let mut story = system.story(&path, unshown);
    story.leans_on.untracked.retain(|_| !is_sure);
    Ok(Verdict::against(is_sure, "", story))
}

/// A shortest path that breaks a claim, by only the transitions that are allowed.
fn breach(
    system: &System,
    claim: Claim,
    is_allowed: impl Fn(&Transition) -> bool,
    budget: Budget,
) -> Result<Option<Vec<Edge>>, Exceeded> {
    let mut last = None;
    // Each is a state, and what is owed in it.
    let mut pairs = Interner::default();
    let twice = Budget { states: 2 * budget.for_search().states };
    let search = explore(pairs.intern((0, 0)), twice, |key, edges| {
        let (state, owed) = pairs[key];
        for &edge in system.found.graph.edges(state) {
            let step = system.transition(edge);
            match claim.after_step(owed, step.events, step.ticks()) {
                _ if !is_allowed(step) => {}
                Some(owed) => {
                    let owed = if step.is_last { 0 } else { owed };
                    edges.push(Edge { target: pairs.intern((edge.target, owed)), ..edge });
                }
                None => {
                    last = Some(edge);
                    return Ok(Visit::Found);
                }
            }
        }
        Ok(Visit::GoOn)
    });
    let path =
        search.outcome?.and_then(|found| search.graph.shortest_path(0, |state| state == found));
    Ok(path.map(|path| path.into_iter().chain(last).collect()))
}

fn possibility(system: &System, always: bool, order: Order) -> Verdict {
    let is_event = |transition: &Transition| transition.events != 0;
    let asked = if always { system.found.graph.state_count() } else { 1 };
    let can = system.reaches(Answered::Kindly, is_event);
    let when = if order == Order::AsRun { ", in the order that a run takes" } else { "" };
    if !can[0] {
        return Verdict::Fails(format!("it can never happen{when}"), system.story(&[], None));
    }
    if let Some(lost) = system.witness_of_state(|state| always && !can[state as usize]) {
        let why = format!("after this it can never happen{when}");
        return Verdict::against(lost.is_sure, &why, system.story(&lost.whole_path(), None));
    }
    let surely = system.reaches(Answered::Anyhow, is_event);
    if surely[..asked].contains(&false) {
        Verdict::Depends(system.reliance_of(|state| !surely[state]))
    } else {
        Verdict::Proved
    }
}

fn equivalence(
    behaviour: &Rc<Behaviour>,
    processes: [usize; 2],
    by: Equivalence,
    budget: Budget,
) -> Judgement {
    Ok(match compare_processes(behaviour, processes, by, budget)? {
        Err(exceeded) => Verdict::Unknown(exceeded),
        Ok(Likeness { difference: None, leans_on, .. }) if leans_on.is_empty() => Verdict::Proved,
        Ok(Likeness { difference: None, leans_on, .. }) => Verdict::Depends(leans_on),
        Ok(Likeness { difference: Some(difference), leans_on, order }) => {
            let name = &behaviour.program.definitions[processes[0]].name;
            let when = if order == Order::AsRun { "in the order that a run takes, " } else { "" };
            let why = difference.formula.map(|it| format!("{when}only `{name}` satisfies {it}"));
            let is_sure = leans_on.is_empty();
            let story = Story { steps: Vec::new(), length: 0, loop_from: None, leans_on };
            Verdict::against(is_sure, &why.unwrap_or_default(), story)
        }
    })
}
