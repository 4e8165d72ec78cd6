//! What a move does: its effects, and the control state that it leaves.

use super::choose::Move;
use super::config::Config;
use super::frame::Frame;
use super::unfolded::{Shape, Unfolded};
use crate::base::diagnostic::Span;
use crate::base::limits;
use crate::lang::eval::Fault;
use crate::lang::expr::{Cell, Expr, Form};
use crate::lang::operation::Failure;
use crate::lang::program::{Action, Actuator, Program, Sensor, Term, TermId};
use std::sync::Arc;

/// The hint of the fault that too many components cause.
pub const PILES_UP: &str =
    "recursion through `|` piles components up; let each end in `0` before the next begins";

/// Every expression in a step is worked out before any of its effects takes place.
#[derive(Debug)]
pub struct Step {
    pub stores: Vec<(Cell, Arc<Expr>)>,
    pub request: Option<(Actuator, Vec<Arc<Expr>>)>,
    /// The sensor whose report was taken.
    pub read: Option<Sensor>,
    /// The slots of the components that moved, whose later draws are fresh ones.
    pub moved: Vec<u8>,
    pub ticks: bool,
    pub span: Span,
    pub next: Config,
}

/// Builds the control state after a step, and the stores that give its components their locals.
struct Successor<'a> {
    program: &'a Program,
    stores: Vec<(Cell, Arc<Expr>)>,
    /// As sets of bits: the slots in use, and those that a component has been put in by this step.
    taken: u128,
    refilled: u128,
}

impl Config {
    /// The control state in which a process without parameters starts.
    pub fn start(program: &Program, definition: usize) -> Result<Self, Fault> {
        let mut successor = Successor { program, stores: Vec::new(), taken: 1, refilled: 0 };
        successor.enter(program.definitions[definition].body, &Frame::of(0))
    }
}

impl Unfolded {
    pub fn step(&self, chosen: &Move) -> Result<Step, Fault> {
        let movers: Vec<(usize, Option<usize>)> = match chosen {
            Move::Alone(node) => vec![(*node, None)],
            Move::Handshake(first, second) => {
                vec![(*first, Some(*second)), (*second, Some(*first))]
            }
            Move::Tick(nodes) => nodes.iter().map(|node| (*node, None)).collect(),
        };
        let taken = self.config.components().iter().fold(0, |slots, (_, slot)| slots | 1 << slot);
        let mut successor =
            Successor { program: &self.program, stores: Vec::new(), taken, refilled: 0 };
        let next = self.after(0, &movers, &mut successor)?;
        let mut step = Step {
            stores: successor.stores,
            request: None,
            read: None,
            moved: movers.iter().map(|(node, _)| self.text(*node).1.slot).collect(),
            ticks: matches!(chosen, Move::Tick(_)),
            span: movers.first().map(|(node, _)| self.span(*node)).unwrap_or_default(),
            next,
        };
        step.moved.dedup();
        match chosen {
            Move::Alone(node) => self.add_effect(*node, &mut step)?,
            Move::Tick(_) => self.rests_with_nothing_fleeting(&step.next)?,
            Move::Handshake(..) => {}
        }
        Ok(step)
    }

    fn add_effect(&self, node: usize, step: &mut Step) -> Result<(), Fault> {
        let frame = &self.text(node).1;
        match self.action(node) {
            Some(Action::Set(assignments)) => {
                for (var, value) in assignments {
                    step.stores.push((Cell::Var(*var), frame.close(value)?));
                }
            }
            Some(Action::Act { actuator, arguments }) => {
                step.request = Some((*actuator, frame.close_all(arguments)?))
            }
            Some(Action::Sense { sensor, .. }) => step.read = Some(*sensor),
            _ => {}
        }
        Ok(())
    }

    fn rests_with_nothing_fleeting(&self, config: &Config) -> Result<(), Fault> {
        for info in config.components().into_iter().map(|(term, _)| self.program.info(term)) {
            if let Some(local) =
                info.free.iter().find(|local| self.program.local_type(**local).is_fleeting())
            {
                let what = format!(
                    "`{}` does not outlive its tick, but the actor waits here with it",
                    self.program.locals[local.0 as usize].0
                );
                let hint = "add an `else` branch, or keep only what you need of it with `let`";
                return Err(Fault { span: info.span, failure: Failure::new(what, hint) });
            }
        }
        Ok(())
    }

    /// What is left of a node once the movers have moved.
    fn after(
        &self,
        index: usize,
        movers: &[(usize, Option<usize>)],
        successor: &mut Successor<'_>,
    ) -> Result<Config, Fault> {
        let node = &self.nodes[index];
        let Some(&(mover, partner)) = movers.iter().find(|(mover, _)| self.contains(index, *mover))
        else {
            return match (&node.component, &node.text) {
                (Some(component), _) => Ok(component.clone()),
                (None, Some((term, frame))) => successor.enter(*term, frame),
                (None, None) => self.after_operator(index, movers, successor),
            };
        };
        match node.shape {
            Shape::Parallel | Shape::Scope(_) => self.after_operator(index, movers, successor),
            Shape::Else | Shape::Choice | Shape::When => {
                let taken = node.children.iter().find(|child| self.contains(**child, mover));
                self.after(*taken.expect("a mover is under one branch"), movers, successor)
            }
            Shape::Bind => {
                let (term, frame) = self.text(index);
                let (inner, frame) = self.bind(*term, frame)?;
                successor.enter(inner, &frame)
            }
            Shape::Prefix => {
                let Term::Prefix(_, next) = self.program.info(self.text(index).0).term else {
                    unreachable!("it is a prefix")
                };
                successor.enter(next, &self.frame_after(index, partner)?)
            }
        }
    }

    fn after_operator(
        &self,
        index: usize,
        movers: &[(usize, Option<usize>)],
        successor: &mut Successor<'_>,
    ) -> Result<Config, Fault> {
        let node = &self.nodes[index];
        let parts = node
            .children
            .iter()
            .map(|child| self.after(*child, movers, successor))
            .collect::<Result<_, _>>()?;
        Ok(match &node.shape {
            Shape::Scope(renaming) => Config::scope(renaming, Config::parallel(parts)),
            _ => Config::parallel(parts),
        })
    }
}

impl Successor<'_> {
    /// Goes through all that needs no data: `0`, `|`, scopes, and calls without arguments.
    fn enter(&mut self, id: TermId, frame: &Frame) -> Result<Config, Fault> {
        let program = self.program;
        Ok(match &program.info(id).term {
            Term::Stop => Config::FINISHED,
            Term::Parallel(parts) => Config::parallel(
                parts.iter().map(|part| self.enter(*part, frame)).collect::<Result<_, _>>()?,
            ),
            Term::Scope(renaming, inner) => Config::scope(renaming, self.enter(*inner, frame)?),
            Term::Call(callee, arguments) if arguments.is_empty() => {
                self.enter(program.definitions[*callee].body, frame)?
            }
            _ => self.component(id, frame)?,
        })
    }

    /// The first component to come of another keeps its slot, and the rest get the lowest free.
    fn component(&mut self, term: TermId, frame: &Frame) -> Result<Config, Fault> {
        let info = self.program.info(term);
        let slot = if self.refilled >> frame.slot & 1 == 0 {
            frame.slot
        } else {
            self.taken.trailing_ones() as u8
        };
        if usize::from(slot) >= limits::COMPONENTS {
            let what = format!(
                "this would make more than {} parallel components in one actor",
                limits::COMPONENTS
            );
            return Err(Fault { span: info.span, failure: Failure::new(what, PILES_UP) });
        }
        self.taken |= 1 << slot;
        self.refilled |= 1 << slot;
        for local in &info.free {
            let cell = Cell::Kept(slot, *local);
            let value = frame.value_of(*local, self.program, term);
            if value.form != Form::Cell(cell) {
                self.stores.push((cell, value));
            }
        }
        Ok(Config::Component { term, slot })
    }
}
