//! From a state to all its transitions.

use super::Behaviour;
use super::controls::{Control, Controls, Plan};
use super::facts::{Fact, Facts};
use super::guess::{Choices, Doubt, Guess};
use super::situation::{Situation, encode};
use super::transition::{Answers, Leaning, Stored, Transition, Watched};
use crate::base::intern::{Interner, SliceInterner};
use crate::lang::Cell;
use crate::lang::control::Config;
use crate::lang::eval::Fault;
use crate::verify::budget::{Budget, Exceeded, Meter};
use crate::verify::explore::Key;
use crate::verify::graph::Edge;
use std::rc::Rc;

/// Where a fault leads. It has no transition.
const FAULTED: &[i32] = &[];
/// The steps of work that a guess or a transition counts as, and a part of what they look at.
const STEPS_OF_A_MOVE: usize = 48;
const STEPS_OF_A_PART: usize = 2;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    /// Only the order that a run takes.
    AsRun,
    /// The same, but of the transitions that lean on untracked data, only some.
    AsRunWithoutData,
    EveryOrder,
    /// Every order, and channels that are not restricted lead outside.
    Open,
    /// The same, keeping the values that are sent.
    Observed,
}

pub struct Explorer {
    pub behaviour: Rc<Behaviour>,
    mode: Mode,
    /// The sensors that the world answers for as each tick opens. Others are asked when needed.
    pub world: Vec<Fact>,
    pub facts: Facts,
    pub controls: Controls,
    /// An edge's label is an index into these.
    pub transitions: Interner<Transition>,
    situations: SliceInterner<i32>,
    words: Vec<i32>,
    meter: Meter,
}

impl Explorer {
    pub fn new(behaviour: &Rc<Behaviour>, mode: Mode, budget: Budget) -> Self {
        Self {
            behaviour: behaviour.clone(),
            mode,
            world: Vec::new(),
            facts: Facts::default(),
            controls: Controls::new(behaviour.clone()),
            transitions: Interner::default(),
            situations: SliceInterner::default(),
            words: Vec::new(),
            meter: budget.meter("building the system"),
        }
    }

    pub fn control(&self, number: u32) -> &Rc<Control> {
        &self.controls.all[number as usize]
    }

    /// The state in which an actor is born as this process.
    pub fn start(&mut self, definition: usize) -> Result<Key, Fault> {
        let behaviour = self.behaviour.clone();
        let program = &behaviour.program;
        let given = behaviour.given_at_birth();
        let number = self.controls.number(&Config::start(program, definition)?)?;
        let control = self.control(number).clone();
        let values = vec![None; control.cells.len()];
        let unanswered = self.world.len() as u32;
        let mut now = Situation { control: number, unanswered, values, ..Situation::default() };
        for (place, cell) in control.cells.iter().enumerate() {
            let Cell::Var(var) = *cell else { continue };
            let mut choices = Choices::default();
            let mut guess = self.answers(&control, now.clone(), &mut choices).guess;
            let value = guess.value(&program.vars[var].initial, Doubt::GiveUp);
            // A value that is only one of several, or that may be replaced, is not known.
            if guess.leanings.is_empty() && !given.contains(&var) {
                now.values[place] = value?.and_then(|value| encode(value, program));
            }
        }
        Ok(self.key(&now))
    }

    fn key(&mut self, situation: &Situation) -> Key {
        situation.pack(&mut self.words);
        self.situations.intern(&self.words)
    }

    /// `None` after a fault.
    pub fn situation(&self, key: Key) -> Option<Situation> {
        let words = &self.situations[key];
        (words != FAULTED).then(|| Situation::unpack(words, |it| self.control(it).cells.len()))
    }

    fn answers<'a>(
        &'a mut self,
        control: &'a Control,
        now: Situation,
        choices: &'a mut Choices,
    ) -> Answers<'a> {
        Answers::new(&self.behaviour, &mut self.facts, control, now, choices)
    }

    /// Whether some guess lets a node begin, if no branch stood above it.
    pub fn could_begin(&mut self, now: &Situation, node: usize) -> Result<bool, Exceeded> {
        let control = self.control(now.control).clone();
        let mut choices = Choices::default();
        loop {
            let mut answers = self.answers(&control, now.clone(), &mut choices);
            if control.unfolded.could_begin(node, &mut answers) == Ok(true) {
                return Ok(true);
            }
            let work = answers.guess.work + control.unfolded.all_nodes().len();
            self.meter.spend(STEPS_OF_A_MOVE + STEPS_OF_A_PART * work)?;
            if !choices.advance() {
                return Ok(false);
            }
        }
    }

    pub fn expand(
        &mut self,
        key: Key,
        watched: &[Watched<'_>],
        edges: &mut Vec<Edge>,
    ) -> Result<(), Exceeded> {
        let Some(now) = self.situation(key) else { return Ok(()) };
        if now.unanswered > 0 {
            let fact = self.world[self.world.len() - now.unanswered as usize];
            for offered in [false, true] {
                let mut next = Situation { unanswered: now.unanswered - 1, ..now.clone() };
                next.learn(fact, offered);
                let leanings = vec![Leaning::Sensor(fact, offered)];
                let label = self.transitions.intern(Transition { leanings, ..Default::default() });
                edges.push(Edge { label, target: self.key(&next) });
            }
            return self.meter.hold(self.bytes());
        }
        let control = self.control(now.control).clone();
        let mut choices = Choices::new(self.mode == Mode::AsRunWithoutData);
        for way in 0.. {
            let blank = Transition { control: now.control, way, ..Transition::default() };
            self.add_moves(&control, now.clone(), &blank, watched, &mut choices, edges)?;
            self.meter.hold(self.bytes() + size_of_val(&edges[..]))?;
            if !choices.advance() {
                break;
            }
        }
        Ok(())
    }

    /// The transitions that one guess allows. All are worked out first, as each may add to it.
    fn add_moves(
        &mut self,
        control: &Control,
        now: Situation,
        blank: &Transition,
        watched: &[Watched<'_>],
        choices: &mut Choices,
        edges: &mut Vec<Edge>,
    ) -> Result<(), Exceeded> {
        let mut answers = Answers::new(&self.behaviour, &mut self.facts, control, now, choices);
        let options = match self.mode {
            Mode::AsRun | Mode::AsRunWithoutData => {
                control.unfolded.choose(&mut answers).map(|chosen| vec![chosen])
            }
            Mode::EveryOrder => control.unfolded.options(&mut answers, true),
            Mode::Open | Mode::Observed => control.unfolded.open_options(&mut answers),
        };
        let mut moves = Vec::new();
        for chosen in options.as_deref().unwrap_or_default() {
            let mut transition = Transition { chosen: Some(chosen.clone()), ..blank.clone() };
            let effect = self.controls.plan(control, chosen).and_then(|plan| {
                Ok((answers.perform(&plan, self.mode == Mode::Observed, &mut transition)?, plan))
            });
            moves.push((transition, effect));
            self.meter.hold(self.controls.bytes)?;
        }
        moves.extend(options.err().map(|fault| (blank.clone(), Err(fault))));
        for (transition, _) in &mut moves {
            for (bit, event) in watched.iter().enumerate() {
                match answers.is_event(event, transition) {
                    Ok(is_event) => transition.events |= u8::from(is_event) << bit,
                    Err(fault) => transition.undecided = Some(fault),
                }
            }
        }
        let Guess { now, leanings, work, .. } = answers.guess;
        let parts = work + control.unfolded.all_nodes().len() + now.values.len() * moves.len();
        self.meter.spend(STEPS_OF_A_MOVE * (1 + moves.len()) + STEPS_OF_A_PART * parts)?;
        for (mut transition, effect) in moves {
            let target = match effect {
                Ok((stored, plan)) => {
                    let next = self.after(&now, &plan, &stored, transition.read);
                    self.key(&next)
                }
                Err(fault) => {
                    transition.fault = Some(fault);
                    self.situations.intern(FAULTED)
                }
            };
            transition.leanings.clone_from(&leanings);
            edges.push(Edge { label: self.transitions.intern(transition), target });
        }
        Ok(())
    }

    fn after(
        &mut self,
        now: &Situation,
        plan: &Plan,
        stored: &Stored,
        read: Option<Fact>,
    ) -> Situation {
        let step = &plan.step;
        let is_last = plan.step.ticks && now.dying;
        let control = match is_last {
            true => self.controls.number(&Config::FINISHED).expect("`0` has no fault"),
            false => plan.next,
        };
        let behaviour = &self.behaviour;
        let before = &self.control(now.control).cells;
        let value = |cell: &Cell| match (cell, stored.iter().rfind(|store| store.0 == *cell)) {
            (Cell::Var(var), _) if step.ticks && behaviour.disturbed.contains(var) => None,
            (_, Some((_, value))) => *value,
            _ => now.values[before.iter().position(|other| other == cell)?],
        };
        let values = self.control(control).cells.iter().map(value).collect();
        let mut next = Situation { control, values, ..Situation::default() };
        if step.ticks {
            next.unanswered = self.world.len() as u32;
            return next;
        }
        next.dying = now.dying || step.request.as_ref().is_some_and(|it| behaviour.is_fatal(it.0));
        let stands = |(fact, _): &&(Fact, bool)| {
            !stored.iter().any(|(cell, _)| self.facts.reads(*fact).contains(cell))
        };
        next.facts = now.facts.iter().filter(stands).copied().collect();
        if let Some((sensor, fact)) = step.read.zip(read)
            && behaviour.is_consumed(sensor)
        {
            next.learn(fact, false);
        }
        next
    }

    fn bytes(&self) -> usize {
        // A transition owns about as much again as its own size.
        2 * self.transitions.bytes()
            + self.situations.bytes()
            + self.controls.bytes
            + self.facts.bytes
    }
}
