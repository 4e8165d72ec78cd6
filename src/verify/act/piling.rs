//! Recursion that piles components up.

use super::behaviour::Behaviour;
use super::explorer::{Explorer, Mode};
use super::findings::{Finding, Sort};
use super::story::Story;
use super::system::System;
use super::tracking::Tracking;
use crate::base::diagnostic::Diagnostic;
use crate::base::limits;
use crate::lang::control::{Order, PILES_UP};
use crate::lang::{Program, Term, TermId};
use crate::verify::budget::Budget;
use crate::verify::components::components;
use crate::verify::explore::Key;
use crate::verify::graph::Edge;
use rustc_hash::FxHashMap;
use std::collections::BinaryHeap;
use std::rc::Rc;

/// Each `|` that a process can come back to. Without one, nothing piles up.
pub fn recurs_through_parallel(program: &Program, definition: usize) -> Vec<TermId> {
    let mut parallels = program.reachable(definition);
    parallels.retain(|term| matches!(program.info(*term).term, Term::Parallel(_)));
    if parallels.is_empty() {
        return parallels;
    }
    let parts = |term| program.parts(TermId(term)).iter().map(|part| part.0);
    let cycle = components(program.terms.len(), parts);
    parallels
        .retain(|term| parts(term.0).any(|part| cycle[part as usize] == cycle[term.0 as usize]));
    parallels
}

/// Looks for a run that comes to too many components, always going on from the state with the
/// most. It soon gives up if they stop growing. Unless it may `guess`, it leans on no untracked data.
pub fn piles_up(behaviour: &Rc<Behaviour>, definition: usize, guess: bool) -> Option<Finding> {
    let program = &behaviour.program;
    let suspects = recurs_through_parallel(program, definition);
    let first_suspect = *suspects.first()?;
    let mode = Mode { shuns_data: !guess, ..Mode::closed(Order::AsRun) };
    let budget = Budget { states: limits::PILING_BUDGET };
    let mut explorer = Explorer::new(behaviour, mode, Tracking::default(), budget);
    let control = explorer.first_control(definition).ok()?;
    let start = explorer.any_birth(control).ok()?;
    let mut pending = BinaryHeap::from([(1, start)]);
    let mut edges = Vec::new();
    let mut way_back: FxHashMap<Key, Option<Edge>> = [(start, None)].into_iter().collect();
    let mut most = 0;
    let mut patience = 0;
    let last = 'search: loop {
        let (count, key) = pending.pop()?;
        if count > most {
            most = count;
            patience = limits::PILING_PATIENCE * (count + 4);
        }
        patience = usize::checked_sub(patience, 1)?;
        explorer.expand(key, None, &mut edges).ok()?;
        for edge in edges.drain(..) {
            let transition = &explorer.transitions[edge.label];
            if !guess && !transition.is_sure() {
                continue;
            }
            let back = Edge { target: key, ..edge };
            if transition.fault.as_ref().is_some_and(|fault| fault.failure.hint == PILES_UP) {
                break 'search back;
            }
            if let Some(next) = explorer.situation(edge.target)
                && !way_back.contains_key(&edge.target)
            {
                way_back.insert(edge.target, Some(back));
                let config = &explorer.control(next.control).unfolded.config;
                pending.push((config.components().len(), edge.target));
            }
        }
    };
    let path = std::iter::successors(Some(last), |edge| way_back[&edge.target]);
    let system = System::unexplored(explorer);
    let transition = system.transition(last);
    let owner = |node| program.info(system.unfolded(transition).term(node)).owner;
    let movers: Vec<_> = transition.nodes().into_iter().map(owner).collect();
    let nearest = suspects.iter().find(|term| movers.contains(&program.info(**term).owner));
    let diagnostic = Diagnostic::new(
        program.info(*nearest.unwrap_or(&first_suspect)).span,
        format!(
            "recursion piles up components here, to more than {} in one actor",
            limits::COMPONENTS
        ),
        "let each component end in `0` before the next begins, or move the `|` out of the loop",
    );
    // The run that was found is long, and not the shortest.
    let story = Story { leans_on: system.reliance(path), ..system.story(&[], None) };
    Some(Finding { sort: Sort::PilesUp, diagnostic, story: Some(story) })
}
