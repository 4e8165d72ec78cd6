//! Whether two processes of a spec are equivalent.

use super::behaviour::Behaviour;
use super::observed::{Viewpoint, observe};
use crate::lang::control::Order;
use crate::lang::eval::Fault;
use crate::verify::budget::{Budget, Exceeded};
use crate::verify::equivalence::{Difference, Equivalence, compare};
use crate::verify::graph::{Graph, SilentClosure, TAU};
use crate::verify::lts::{Labels, Lts};
use crate::verify::state_space::{Reliance, StateSpace};
use rustc_hash::FxHashSet;
use std::rc::Rc;

pub struct Likeness {
    pub difference: Option<Difference>,
    /// If it is not empty, the answer may be another.
    pub leans_on: Reliance,
    /// In which the difference shows.
    pub order: Order,
}

/// They must be so in any order of their components, and in the one that a run takes.
pub fn compare_processes(
    behaviour: &Rc<Behaviour>,
    processes: [usize; 2],
    by: Equivalence,
    budget: Budget,
) -> Result<Result<Likeness, Exceeded>, Fault> {
    let in_order = |order| {
        let viewpoint = Viewpoint { compared: &processes, order, shows_vars: true };
        let look = |process| observe(behaviour, process, viewpoint, budget);
        Ok(match look(processes[0])? {
            Ok(first) => {
                look(processes[1])?.and_then(|second| likeness([first, second], by, order, budget))
            }
            Err(exceeded) => Err(exceeded),
        })
    };
    if processes[0] == processes[1] {
        return Ok(Ok(Likeness {
            difference: None,
            leans_on: Reliance::default(),
            order: Order::Any,
        }));
    }
    let has_components = processes.iter().any(|it| behaviour.program.has_components(*it));
    match in_order(Order::Any)? {
        Ok(Likeness { difference: None, .. }) if has_components => in_order(Order::AsRun),
        settled => Ok(settled),
    }
}

/// Both see each sensor's answer, so only untracked data can leave a doubt.
fn likeness(
    spaces: [StateSpace; 2],
    by: Equivalence,
    order: Order,
    budget: Budget,
) -> Result<Likeness, Exceeded> {
    let mut untracked = spaces[0].reliance.clone().and(spaces[1].reliance.clone()).untracked;
    let both = [spaces[0].lts()?, spaces[1].lts()?];
    let difference = compare(both[0].clone(), both[1].clone(), by, budget)?;
    if difference.is_some() && !untracked.is_empty() {
        let guesses = spaces.iter().any(|space| space.sure_part.is_some());
        let mistakes_one =
            |name: &str| both[1].labels.names().any(|it| it != name && may_be_one(name, it));
        let has_own_trace = |own: usize| {
            let sure = spaces[own].sure_part.as_ref().unwrap_or(&both[own].graph);
            has_a_trace_of_its_own(sure, &both[own].labels, both[1 - own], budget)
        };
        if !guesses && !both[0].labels.names().any(mistakes_one)
            || has_own_trace(0)
            || has_own_trace(1)
        {
            untracked.clear();
        }
    }
    Ok(Likeness { difference, leans_on: Reliance { untracked, ..Reliance::default() }, order })
}

/// Whether two labels differ at most in values that are not tracked.
fn may_be_one(first: &str, second: &str) -> bool {
    let is_vague = |label: &str| label.split(['(', ')', ',', ' ']).any(|part| part == "_");
    first == second
        || (is_vague(first) || is_vague(second))
            && first.split('(').next() == second.split('(').next()
}

/// Whether a graph has a weak trace that another system lacks, whatever its untracked values are.
fn has_a_trace_of_its_own(graph: &Graph, labels: &Labels, other: &Lts, budget: Budget) -> bool {
    let mut meter = budget.meter("comparing traces");
    let mut closure = SilentClosure::new(&other.graph);
    let mut seen = FxHashSet::default();
    let mut pending = vec![(0, vec![0])];
    while let Some((state, mut followers)) = pending.pop() {
        let work = closure.close(&other.graph, &mut followers, |_| true);
        followers.sort_unstable();
        if followers.is_empty() || meter.spend(64 * work).is_err() {
            return followers.is_empty();
        }
        if !seen.insert((state, followers.clone())) {
            continue;
        }
        for edge in graph.edges(state) {
            let theirs = followers.iter().flat_map(|it| other.graph.edges(*it));
            let alike = theirs
                .filter(|it| may_be_one(labels.name(edge.label), other.labels.name(it.label)));
            let next = if edge.label == TAU {
                followers.clone()
            } else {
                alike.map(|it| it.target).collect()
            };
            pending.push((edge.target, next));
        }
    }
    false
}
