//! The transition system of a pure CCS process.

mod actions;
mod moves;
mod nodes;
mod origins;

use super::budget::Budget;
use super::explore::{Visit, explore};
use super::{Exceeded, StateSpace};
use crate::lang::ccs::Program;
use moves::Semantics;
use nodes::Sharing;
use origins::Replay;
use std::rc::Rc;

pub fn generate(
    program: &Rc<Program>,
    definition: u32,
    budget: Budget,
) -> Result<StateSpace, Exceeded> {
    let mut semantics = Semantics::new(program, Sharing::EqualText, budget);
    let start = semantics.node_of(program.body(definition))?;
    let exploration = explore(start, budget, |node, edges| {
        semantics.each_move(node, |edge, _| edges.push(edge))?;
        Ok(Visit::GoOn)
    });
    let replay = Replay { program: program.clone(), definition, budget, shared: semantics.nodes };
    Ok(StateSpace::new(exploration, actions::labels(program), Some(Box::new(replay))))
}
