//! Whether an `assert` line holds.

use super::explorer::{Explorer, Mode};
use super::story::Story;
use super::system::{Answered, System};
use super::transition::{Transition, Watched};
use super::{Behaviour, observe, reachable_actions};
use crate::base::diagnostic::{Diagnostic, Span, suggest};
use crate::lang::assertion::{Assertion, Claim, Event};
use crate::lang::eval::Fault;
use crate::lang::syntax::Spelling;
use crate::verify::budget::{Budget, Exceeded};
use crate::verify::equivalence::{Equivalence, compare};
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
    /// Why, as the end of a sentence, and a run that shows it.
    Fails(String, Story),
    Unknown(Exceeded),
}

/// The error is a mistake in the assertion itself.
pub type Judgement = Result<Verdict, Diagnostic>;

pub fn judge(behaviour: &Rc<Behaviour>, assertion: &Assertion, budget: Budget) -> Judgement {
    if let Claim::Equivalent(relation) = assertion.claim {
        let by = Equivalence::from_str(relation, false).expect("the parser knows the same names");
        return Ok(equivalence(behaviour, &assertion.processes, by, budget)?
            .unwrap_or_else(Verdict::Unknown));
    }
    let subject = assertion.processes[0];
    let watched = assertion.events.iter().map(|event| watch(behaviour, subject, event));
    let watched: Vec<_> = watched.collect::<Result<_, _>>()?;
    let is_open = super::is_compared(&behaviour.program, subject);
    let explorer =
        Explorer::new(behaviour, if is_open { Mode::Open } else { Mode::EveryOrder }, budget);
    let system = System::build(explorer, subject, &watched, budget)?;
    if let Some(fault) =
        system.explorer.transitions.values().iter().find_map(|it| it.undecided.clone())
    {
        return Err(fault.into());
    }
    let is_of_a_state = watched[watched.len() - 1].prefixes.is_none();
    let fails = |why: &str, mut path: Vec<Edge>| {
        let unshown = path.pop_if(|_| is_of_a_state);
        Verdict::Fails(why.into(), system.story(&path, unshown))
    };
    let verdict = match assertion.claim {
        Claim::Never => match system.first(|_, transition| transition.events != 0) {
            Some(last) => fails("", system.path_through(last)),
            None => Verdict::Proved,
        },
        Claim::Before => match out_of_order(&system, budget) {
            Ok(Some(path)) => fails("", path),
            Ok(None) => Verdict::Proved,
            Err(exceeded) => Verdict::Unknown(exceeded),
        },
        claim => possibility(&system, claim == Claim::AlwaysPossible),
    };
    Ok(match (verdict, system.exceeded()) {
        (Verdict::Proved | Verdict::Depends(_), Some(exceeded)) => Verdict::Unknown(exceeded),
        (verdict, _) => verdict,
    })
}

/// An action that the spec lacks would make `never` hold for no reason, so it is an error.
fn watch<'a>(
    behaviour: &Behaviour,
    subject: usize,
    event: &'a Event,
) -> Result<Watched<'a>, Diagnostic> {
    let program = &behaviour.program;
    let spell = |span: Span| Spelling::of(behaviour.sources.excerpt(span));
    let mut prefixes = Vec::new();
    let mut ticks = false;
    for span in &event.actions {
        let pattern = spell(*span);
        let before = prefixes.len();
        let matching =
            reachable_actions(program, subject).filter(|it| pattern.matches(&spell(it.2)));
        prefixes.extend(matching.map(|(term, ..)| term));
        ticks |= pattern.name == "tick";
        if prefixes.len() == before && pattern.name != "tick" {
            let text = behaviour.text(*span);
            let known: Vec<_> = reachable_actions(program, subject)
                .flat_map(|(.., span)| [behaviour.text(span), spell(span).name])
                .collect();
            let hint = suggest(&text, known.iter().map(String::as_str)).unwrap_or_else(|| {
                "write it as the process does, or without arguments to mean any".into()
            });
            let message = format!("`{}` has no action `{text}`", program.definitions[subject].name);
            return Err(Diagnostic::new(*span, message, hint));
        }
    }
    prefixes.sort_unstable();
    let prefixes = (!event.actions.is_empty()).then_some(prefixes);
    Ok(Watched { prefixes, ticks, condition: &event.condition })
}

/// A shortest path on which the third event follows the first, with no second between.
fn out_of_order(system: &System, budget: Budget) -> Result<Option<Vec<Edge>>, Exceeded> {
    let [first, second, third] =
        [0, 1, 2].map(|bit| move |edge| system.transition(edge).events >> bit & 1 == 1);
    let mut last = None;
    // A key is a state, and whether the second event is owed.
    let twice = Budget { states: 2 * budget.for_search().states };
    let search = explore(0, twice, |key, edges| {
        for &edge in system.found.graph.edges(key >> 1) {
            let is_owed = key & 1 == 1 && !second(edge);
            if is_owed && third(edge) {
                last = Some(edge);
                return Ok(Visit::Found);
            }
            edges.push(Edge {
                target: edge.target << 1 | u32::from(is_owed || first(edge)),
                ..edge
            });
        }
        Ok(Visit::GoOn)
    });
    let path =
        search.outcome?.and_then(|found| search.graph.shortest_path(0, |state| state == found));
    Ok(path.map(|path| path.into_iter().chain(last).collect()))
}

fn possibility(system: &System, always: bool) -> Verdict {
    let is_event = |transition: &Transition| transition.events != 0;
    let asked = if always { system.found.graph.state_count() } else { 1 };
    let can = system.reaches(Answered::Kindly, is_event);
    if let Some(lost) = can[..asked].iter().position(|can| !can) {
        let why = if lost == 0 { "it can never happen" } else { "after this it can never happen" };
        return Verdict::Fails(why.into(), system.story(&system.path_to(lost as u32), None));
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
    processes: &[usize],
    by: Equivalence,
    budget: Budget,
) -> Result<Result<Verdict, Exceeded>, Fault> {
    let first = match observe(behaviour, processes[0], processes, budget)? {
        Ok(first) => first,
        Err(exceeded) => return Ok(Err(exceeded)),
    };
    Ok(observe(behaviour, processes[1], processes, budget)?.and_then(|second| {
        let leans_on = first.reliance.clone().and(second.reliance.clone());
        let Some(difference) = compare(first.into_lts()?, second.into_lts()?, by, budget)? else {
            return Ok(if leans_on.is_empty() {
                Verdict::Proved
            } else {
                Verdict::Depends(leans_on)
            });
        };
        let name = &behaviour.program.definitions[processes[0]].name;
        let why = difference.formula.map(|formula| format!("only `{name}` satisfies {formula}"));
        let story = Story { steps: Vec::new(), length: 0, loop_from: None, leans_on };
        Ok(Verdict::Fails(why.unwrap_or_default(), story))
    }))
}
