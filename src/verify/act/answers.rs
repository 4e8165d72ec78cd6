//! How one guess gives all the transitions that it allows.

use super::controls::{Control, Plan};
use super::facts::Fact;
use super::guess::{Doubt, Guess};
use super::interval::{Interval, Known};
use super::situation::Life;
use super::tracking::Tracking;
use super::transition::{Deed, Transition};
use crate::lang::control::{Move, Oracle, Question};
use crate::lang::eval::Fault;
use crate::lang::monitor::{Query, Watched};
use crate::lang::operation::Failure;
use crate::lang::{Action, Actuator, Cell, Precision, Sensor, Type};

/// The values that a step stores.
pub type Stored = Vec<(Cell, Option<Interval>)>;

/// What transitions keep beyond their moves.
#[derive(Clone, Default)]
pub struct Kept {
    /// The values that are sent out.
    pub sent: bool,
    /// The vars whose values each tick shows.
    pub vars: Vec<usize>,
    pub spawns: bool,
}

/// Answers the questions of one control state.
pub struct Answers<'a> {
    pub guess: Guess<'a>,
    control: &'a Control,
    /// The guards that were found to hold.
    passed: Vec<usize>,
    /// The sensors that were found to be offered, by their nodes.
    offers: Vec<(usize, Fact)>,
}

impl Oracle for Answers<'_> {
    type Stop = Fault;

    fn answer(&mut self, question: Question) -> Result<usize, Fault> {
        Ok(match question {
            Question::Passes { node, partner } => {
                let holds = self.guess.truth(&self.control.condition(node, partner)?)?;
                self.passed.extend(holds.then_some(node));
                holds.into()
            }
            Question::Offered { node } => {
                let reading = self.control.reading(node)?;
                let guess = &mut self.guess;
                if guess.context.behaviour.is_consumed(reading.sensor)
                    && guess.now.knows(guess.facts.of_reading(reading.sensor)).is_some()
                {
                    return Ok(0);
                }
                let (offered, fact, report) =
                    guess.offered(reading.sensor, &reading.arguments, reading.span)?;
                guess.sensed.push((reading.cell, report));
                self.offers.extend(fact.map(|fact| (node, fact)));
                offered.into()
            }
            Question::Pick { ways, .. } => self.guess.choices.choose(ways),
        })
    }
}

impl<'a> Answers<'a> {
    pub fn new(guess: Guess<'a>, control: &'a Control) -> Self {
        Self { guess, control, passed: Vec::new(), offers: Vec::new() }
    }

    /// Works out a planned move, and fills in what its transition lacks.
    pub fn perform(
        &mut self,
        plan: &Plan,
        tracking: &Tracking,
        kept: &Kept,
        transition: &mut Transition,
    ) -> Result<Stored, Fault> {
        let program = &*self.guess.context.behaviour.program;
        let mut stored = Vec::new();
        for (cell, expr) in &plan.step.stores {
            let is_tracked = tracking.follows(*cell, expr.ty, program);
            let value =
                self.guess.value(expr, if is_tracked { Doubt::TryBoth } else { Doubt::GiveUp })?;
            if value.exact().is_some_and(|value| !value.is_finite()) {
                return Err(Fault { span: expr.span, failure: Failure::overflow() });
            }
            let held = value.held().filter(|_| is_tracked);
            stored.push((*cell, held.and_then(|it| tracking.keep(it, *cell, expr.ty, program))));
        }
        let sent = plan.sent.iter().map(|expr| self.guess.value(expr, Doubt::GiveUp));
        let mut sent: Vec<_> = sent.collect::<Result<_, _>>()?;
        if let Some((actuator, arguments)) = &plan.step.request {
            let spawn = self.request(*actuator, &sent, plan)?;
            transition.deeds = self.guess.deeds(*actuator, arguments)?;
            transition.deeds.extend(spawn.filter(|_| kept.spawns));
        }
        if plan.step.ticks {
            sent.extend(kept.vars.iter().map(|var| self.published(*var)));
        }
        let lanes = |known: &Known| known.exact().map(|it| it.lanes(Precision::Double).collect());
        transition.sent.extend(sent.iter().filter(|_| kept.sent).map(lanes));
        transition.moved = plan.step.moved.iter().fold(0, |slots, slot| slots | 1 << slot);
        if let Some(Move::Alone(node)) = transition.chosen {
            transition.outward = self.control.unfolded.half(node).is_some();
            transition.read = self.offers.iter().find(|offer| offer.0 == node).map(|offer| offer.1);
        }
        transition.is_last = plan.step.ticks && self.guess.now.life == Life::Dying;
        if plan.step.ticks && !transition.is_last {
            transition.waiting = self.waiting(transition.moved);
        }
        Ok(stored)
    }

    fn published(&self, var: usize) -> Known {
        let mut cells = self.guess.context.cells.iter().zip(&self.guess.now.values);
        let own = cells.find(|((cell, _), _)| *cell == Cell::Var(var));
        own.map_or(Known::Anything, |((_, ty), held)| Known::of(*held, *ty))
    }

    /// The fault of a request that its port would refuse, or else the birth that it asks for.
    fn request(
        &self,
        actuator: Actuator,
        sent: &[Known],
        plan: &Plan,
    ) -> Result<Option<Deed>, Fault> {
        let behaviour = self.guess.context.behaviour;
        let Actuator::Port(port) = actuator else { return Ok(None) };
        let span = plan.step.span;
        self.guess.admit(port, &Vec::from_iter(sent.iter().map(|it| it.exact())), span)?;
        let Some(first_var) = behaviour.place_of(port, "vars") else { return Ok(None) };
        let words = &behaviour.vocabulary;
        let kind = match sent[0].exact().filter(|_| !words.open).map(|it| it.index()) {
            None => None,
            Some(target) if let [kind] = words.kinds_of(target) => Some(*kind),
            Some(target) => {
                let name = words.name_of(Type::Kind, target).unwrap_or_default();
                let what = format!("`{name}` is not one kind, so it cannot be born");
                return Err(Fault { span, failure: Failure::new(what, "name a kind, not a tag") });
            }
        };
        let given =
            |[field, value]: &[Known; 2]| Some((field.exact()?.number() as u32, value.held()));
        let vars = sent
            .get(first_var..)
            .unwrap_or_default()
            .as_chunks()
            .0
            .iter()
            .filter_map(given)
            .collect();
        Ok(Some(Deed::Spawn { kind, vars, span }))
    }

    fn waiting(&self, moved: u64) -> Vec<usize> {
        let unfolded = &self.control.unfolded;
        let is_held = |node: usize| {
            unfolded.lineage(node).all(|it| !unfolded.is_guard(it) || self.passed.contains(&it))
        };
        let has_a_partner = |node: usize| match unfolded.action(node) {
            Some(Action::Sense { sensor: Sensor::Signal(_), .. }) => {
                self.guess.context.company.is_some()
            }
            _ => unfolded.half(node).is_some(),
        };
        let waits =
            |it: &usize| has_a_partner(*it) && moved >> unfolded.slot(*it) & 1 == 0 && is_held(*it);
        unfolded.all_nodes().filter(waits).collect()
    }

    /// Whether a transition is a watched event. Its condition is of the state that it leaves.
    pub fn is_event(&mut self, watched: &Watched, transition: &Transition) -> Result<bool, Fault> {
        let program = &self.guess.context.behaviour.program;
        let condition =
            watched.condition_of(program, &self.control.unfolded, transition.chosen.as_ref());
        let Some(condition) = condition.filter(|_| self.guess.now.life != Life::Dead) else {
            return Ok(false);
        };
        condition.holds(&mut |query| match query {
            Query::Holds(expr) => self.guess.truth(expr),
            Query::Offered(sensor, arguments, span) => {
                Ok(self.guess.offered(*sensor, arguments, *span)?.0)
            }
        })
    }
}
