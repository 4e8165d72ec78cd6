//! From a state to all its transitions.

use super::answers::{Answers, Kept, Stored};
use super::behaviour::{Behaviour, Birth};
use super::company::Company;
use super::controls::{Control, Controls, Plan};
use super::facts::{Fact, Facts};
use super::guess::{Choices, Context, Doubt, Guess};
use super::interval::Interval;
use super::situation::{Life, Situation};
use super::tracking::Tracking;
use super::transition::{Leaning, Transition};
use crate::base::intern::{Interner, SliceInterner};
use crate::lang::control::{Config, Order};
use crate::lang::eval::Fault;
use crate::lang::monitor::Monitor;
use crate::lang::operation::Failure;
use crate::lang::{Cell, Type};
use crate::verify::budget::{Budget, Exceeded, Meter};
use crate::verify::explore::Key;
use crate::verify::graph::Edge;
use std::rc::Rc;

/// Where a fault leads. It has no transition.
const FAULTED: &[i32] = &[];
/// The steps of work that a guess or a transition counts as, and a part of what they look at.
const STEPS_OF_A_MOVE: usize = 48;
const STEPS_OF_A_PART: usize = 1;

#[derive(Clone)]
pub struct Mode {
    pub order: Order,
    /// Whether channels that are not restricted lead outside.
    pub is_open: bool,
    /// Of the transitions that lean on untracked data, it needs only some.
    pub shuns_data: bool,
    pub kept: Kept,
}

impl Mode {
    pub fn closed(order: Order) -> Self {
        Self { order, is_open: false, shuns_data: false, kept: Kept::default() }
    }
}

pub struct Explorer {
    pub behaviour: Rc<Behaviour>,
    pub mode: Mode,
    pub tracking: Rc<Tracking>,
    /// The sensors that the world answers for as each tick opens. Others are asked when needed.
    pub world: Vec<Fact>,
    pub company: Option<Company>,
    pub facts: Facts,
    pub controls: Controls,
    /// An edge's label is an index into these.
    pub transitions: Interner<Transition>,
    situations: SliceInterner<i32>,
    words: Vec<i32>,
    pub meter: Meter,
}

impl Explorer {
    pub fn new(behaviour: &Rc<Behaviour>, mode: Mode, tracking: Tracking, budget: Budget) -> Self {
        let tracking = Rc::new(tracking);
        Self {
            behaviour: behaviour.clone(),
            mode,
            controls: Controls::new(behaviour.clone(), tracking.clone()),
            tracking,
            world: Vec::new(),
            company: None,
            facts: Facts::default(),
            transitions: Interner::default(),
            situations: SliceInterner::default(),
            words: Vec::new(),
            meter: budget.meter("building the system"),
        }
    }

    pub fn control(&self, number: u32) -> &Rc<Control> {
        &self.controls.all[number as usize]
    }

    /// The control state in which an actor starts as this process.
    pub fn first_control(&mut self, definition: usize) -> Result<u32, Fault> {
        self.controls.number(&Config::start(&self.behaviour.program, definition)?)
    }

    /// An edge to each state in which an actor can be born, by the scene or by any `spawn`.
    pub fn births(&mut self, control: u32) -> Result<Vec<Edge>, Exceeded> {
        let behaviour = self.behaviour.clone();
        let placed = (behaviour.is_placed || behaviour.births.is_empty()).then_some(None);
        let mut edges = Vec::new();
        for birth in placed.into_iter().chain(behaviour.births.iter().map(Some)) {
            self.add_birth(control, birth, &mut edges)?;
        }
        Ok(edges)
    }

    /// The one state that stands for all of those: what they do not share could be anything.
    pub fn any_birth(&mut self, control: u32) -> Result<Key, Exceeded> {
        let births = self.births(control)?;
        let merged =
            births.iter().filter_map(|it| self.situation(it.target)).reduce(|mut all, one| {
                let pairs = all.values.iter_mut().zip(one.values);
                pairs.for_each(|(value, other)| *value = value.filter(|it| Some(*it) == other));
                all
            });
        Ok(merged.map_or(births[0].target, |merged| self.key(&merged)))
    }

    pub fn add_birth(
        &mut self,
        number: u32,
        birth: Option<&Birth>,
        edges: &mut Vec<Edge>,
    ) -> Result<(), Exceeded> {
        let control = self.control(number).clone();
        let tracking = self.tracking.clone();
        let unanswered = self.world.len() as u32;
        let mut choices = Choices::new(self.mode.shuns_data);
        loop {
            let values = vec![None; control.cells.len()];
            let blank = Situation { control: number, unanswered, values, ..Situation::default() };
            let mut guess = self.guess(&control, blank, &mut choices);
            let fault = give_first_values(&mut guess, birth, &tracking).err();
            let Guess { mut now, mut leanings, risks, work, .. } = guess;
            now.facts.clear();
            leanings.extend(birth.map(|it| match it.is_sure {
                true => Leaning::AsItStarts(it.spawn),
                false => Leaning::Untracked(it.spawn),
            }));
            let target =
                if fault.is_some() { self.situations.intern(FAULTED) } else { self.key(&now) };
            let label = self.transitions.intern(Transition {
                control: number,
                is_birth: true,
                spawn: birth.map(|it| it.spawn),
                way: edges.len() as u32,
                fault,
                risks,
                leanings,
                ..Transition::default()
            });
            edges.push(Edge { label, target });
            self.meter.spend(STEPS_OF_A_MOVE + STEPS_OF_A_PART * work)?;
            self.meter.hold(self.bytes())?;
            if !choices.advance() {
                return Ok(());
            }
        }
    }

    pub fn key(&mut self, situation: &Situation) -> Key {
        situation.pack(&mut self.words);
        self.situations.intern(&self.words)
    }

    /// A key of no situation, for the moment before a birth.
    pub fn unborn(&mut self) -> Key {
        self.situations.intern(&[0])
    }

    /// `None` before a birth, and after a fault.
    pub fn situation(&self, key: Key) -> Option<Situation> {
        let words = &self.situations[key];
        (words.len() > 1).then(|| Situation::unpack(words, |it| self.control(it).cells.len()))
    }

    pub fn guess<'a>(
        &'a mut self,
        control: &'a Control,
        now: Situation,
        choices: &'a mut Choices,
    ) -> Guess<'a> {
        let company = self.company.as_ref();
        let context = Context { behaviour: &self.behaviour, cells: &control.cells, company };
        Guess::new(context, &mut self.facts, choices, now)
    }

    /// Whether some guess lets a node begin, if no branch stood above it.
    pub fn could_begin(&mut self, now: &Situation, node: usize) -> Result<bool, Exceeded> {
        let control = self.control(now.control).clone();
        let mut choices = Choices::default();
        loop {
            let mut answers =
                Answers::new(self.guess(&control, now.clone(), &mut choices), &control);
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
        monitor: Option<&Monitor>,
        edges: &mut Vec<Edge>,
    ) -> Result<(), Exceeded> {
        let Some(now) = self.situation(key) else { return Ok(()) };
        if now.unanswered > 0 {
            let fact = self.world[self.world.len() - now.unanswered as usize];
            let implied = self.facts.offer_in(&now, fact);
            for offered in [false, true].into_iter().filter(|it| implied != Some(!it)) {
                let mut next = Situation { unanswered: now.unanswered - 1, ..now.clone() };
                next.learn(fact, Interval::at(offered));
                let leanings = vec![Leaning::Sensor(fact, offered)];
                let label = self.transitions.intern(Transition { leanings, ..Default::default() });
                edges.push(Edge { label, target: self.key(&next) });
            }
            return self.meter.hold(self.bytes());
        }
        let control = self.control(now.control).clone();
        let mut choices = Choices::new(self.mode.shuns_data);
        for way in 0.. {
            let blank = Transition { control: now.control, way, ..Transition::default() };
            self.add_moves(&control, now.clone(), &blank, monitor, &mut choices, edges)?;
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
        monitor: Option<&Monitor>,
        choices: &mut Choices,
        edges: &mut Vec<Edge>,
    ) -> Result<(), Exceeded> {
        let company = self.company.as_ref();
        let context = Context { behaviour: &self.behaviour, cells: &control.cells, company };
        let mut answers = Answers::new(Guess::new(context, &mut self.facts, choices, now), control);
        let Mode { order, is_open, ref kept, .. } = self.mode;
        let mut moves = Vec::new();
        let options =
            control.unfolded.options(&mut answers, order, is_open).unwrap_or_else(|fault| {
                moves.push((blank.clone(), Err(fault)));
                // A run may move before it comes to the guard that has the fault.
                let as_run = (order == Order::Any)
                    .then(|| control.unfolded.options(&mut answers, Order::AsRun, false));
                as_run.and_then(Result::ok).unwrap_or_default()
            });
        for chosen in options {
            let plan = self.controls.plan(control, &chosen);
            let mut transition = Transition { chosen: Some(chosen), ..blank.clone() };
            let effect = plan.and_then(|plan| {
                Ok((answers.perform(&plan, &self.tracking, kept, &mut transition)?, plan))
            });
            moves.push((transition, effect));
            self.meter.hold(self.controls.bytes)?;
        }
        for (transition, _) in &mut moves {
            for (bit, event) in monitor.iter().flat_map(|it| &it.events).enumerate() {
                match answers.is_event(event, transition) {
                    Ok(is_event) => transition.events |= u8::from(is_event) << bit,
                    Err(fault) => transition.undecided = Some(fault),
                }
            }
        }
        let Guess { now, leanings, risks, work, .. } = answers.guess;
        let parts = work + control.unfolded.all_nodes().len() + now.values.len() * moves.len();
        self.meter.spend(STEPS_OF_A_MOVE * (1 + moves.len()) + STEPS_OF_A_PART * parts)?;
        for (mut transition, effect) in moves {
            let target = match effect {
                Ok((stored, plan)) => {
                    let next = self.after(&now, &plan, &stored);
                    self.key(&next)
                }
                Err(fault) => {
                    transition.fault = Some(fault);
                    self.situations.intern(FAULTED)
                }
            };
            transition.leanings.clone_from(&leanings);
            transition.risks.clone_from(&risks);
            edges.push(Edge { label: self.transitions.intern(transition), target });
        }
        Ok(())
    }

    fn after(&mut self, now: &Situation, plan: &Plan, stored: &Stored) -> Situation {
        let step = &plan.step;
        let behaviour = self.behaviour.clone();
        let dies = step.request.as_ref().is_some_and(|it| behaviour.is_port(it.0, "die"));
        let life = match now.life {
            Life::Dying if step.ticks => Life::Dead,
            Life::Alive if dies => Life::Dying,
            same => same,
        };
        let control = match life {
            Life::Dead => self.controls.number(&Config::FINISHED).expect("`0` has no fault"),
            _ => plan.next,
        };
        let before = &self.control(now.control).cells;
        let value =
            |(cell, ty): &(Cell, Type)| match (cell, stored.iter().rfind(|it| it.0 == *cell)) {
                (Cell::Var(var), _) if step.ticks && behaviour.is_set_from_outside(*var) => None,
                (_, Some((_, value))) => *value,
                _ => {
                    let held = now.values[before.iter().position(|other| other.0 == *cell)?]?;
                    if step.ticks {
                        self.tracking.keep(held, *cell, *ty, &behaviour.program)
                    } else {
                        Some(held)
                    }
                }
            };
        let values = self.control(control).cells.iter().map(value).collect();
        let stands = |(fact, _): &&(Fact, Interval)| match step.ticks {
            true => self.facts.lasts(*fact) && life != Life::Dead,
            false => !stored.iter().any(|(cell, _)| self.facts.reads(*fact).contains(cell)),
        };
        let facts = now.facts.iter().filter(stands).copied().collect();
        let unanswered = if step.ticks { self.world.len() as u32 } else { 0 };
        let mut next = Situation { control, life, unanswered, values, facts };
        if let Some(sensor) = step.read.filter(|sensor| behaviour.is_consumed(*sensor)) {
            next.learn(self.facts.of_reading(sensor), Interval::at(true));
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

/// Fills a newborn's tracked vars in order, since each first value may read those above it.
fn give_first_values(
    guess: &mut Guess<'_>,
    birth: Option<&Birth>,
    tracking: &Tracking,
) -> Result<(), Fault> {
    let Context { behaviour, cells, .. } = guess.context;
    let program = &behaviour.program;
    let given = || {
        birth
            .iter()
            .flat_map(|birth| birth.vars.iter().map(|(field, held)| (*field, *held, birth.spawn)))
    };
    if let Some((field, _, span)) =
        given().find(|it| program.vars.iter().all(|var| var.field != Some(it.0)))
    {
        let what = format!(
            "the newborn has no var `{}`",
            behaviour.vocabulary.fields[field as usize].name
        );
        return Err(Fault { span, failure: Failure::new(what, "declare it in that kind's spec") });
    }
    for (index, var) in program.vars.iter().enumerate() {
        let cell = Cell::Var(index);
        let held = match (given().find(|it| Some(it.0) == var.field), var.range) {
            (Some((_, held, span)), Some(range)) => {
                Some(guess.stay_within(held.unwrap_or(Interval::whole(var.ty)), range, span)?)
            }
            (Some((_, held, _)), None) => held,
            (None, _) => guess.value(&var.initial, Doubt::GiveUp)?.held(),
        };
        // An event can fire before tick 0.
        let is_replaced = behaviour.is_set_from_outside(index)
            || birth.is_none() && behaviour.listed.contains(&index);
        if let Some(place) = cells.iter().position(|it| it.0 == cell).filter(|_| !is_replaced) {
            guess.now.values[place] =
                held.and_then(|held| tracking.keep(held, cell, var.ty, program));
        }
    }
    Ok(())
}
