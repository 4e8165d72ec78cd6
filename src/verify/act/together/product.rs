//! From all the actors before a tick to all that they can be after it.

use super::Group;
use super::state::{Actor, sort_alike};
use super::turn::{Doubt, Turn, doubt_of, turns};
use crate::base::diagnostic::Span;
use crate::base::intern::{Interner, SliceInterner};
use crate::base::limits;
use crate::lang::control::Order;
use crate::lang::eval::Fault;
use crate::lang::monitor::Monitor;
use crate::lang::{Action, Actuator, NOBODY, Sensor, Term};
use crate::verify::act::answers::Kept;
use crate::verify::act::behaviour::Behaviour;
use crate::verify::act::company::{Company, Message, Peer};
use crate::verify::act::explorer::{Explorer, Mode};
use crate::verify::act::guess::{Choices, Context, Guess};
use crate::verify::act::situation::Situation;
use crate::verify::act::tracking::Tracking;
use crate::verify::act::transition::Deed;
use crate::verify::budget::{Budget, Exceeded, Meter};
use crate::verify::explore::Key;
use crate::verify::graph::Edge;
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;
use std::rc::Rc;

const TASK: &str = "following the actors together";
/// The steps of work that settling a tick counts as, for each actor.
const STEPS_OF_AN_ACTOR: usize = 16;

/// What is known of an edge.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Tick {
    pub doubt: Doubt,
    /// It is no tick, but says that this condition is false in the state that it leaves.
    pub broken: Option<usize>,
    pub is_breach: bool,
    pub fault: Option<Fault>,
    pub waits: BTreeSet<Wait>,
    /// Each kind and signal that one of that kind reads.
    pub reads: BTreeSet<(usize, u32)>,
    pub spawn: Option<Span>,
}

/// One of this kind lets the tick pass for want of a signal that another still has to send.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Wait {
    pub kind: usize,
    pub signal: u32,
    pub span: Span,
}

/// One way that a tick can go.
pub struct Outcome<'a> {
    pub edge: Edge,
    pub turns: &'a [Option<&'a Turn>],
    /// Each taker and its prey.
    pub meals: &'a [(u32, u32)],
    /// In their old places.
    pub after: &'a [Actor],
    /// For each new place, the old one.
    pub order: Vec<usize>,
}

pub struct Product {
    pub group: Rc<Group>,
    pub has_ids: bool,
    /// For each kind.
    pub explorers: Vec<Explorer>,
    pub ticks: Interner<Tick>,
    monitor: Option<(usize, Rc<Monitor>)>,
    actors: Interner<Actor>,
    states: SliceInterner<u32>,
    /// By kind and control state, the signals that its text can still send.
    to_send: FxHashMap<(usize, u32), Vec<u32>>,
    budget: Budget,
    meter: Meter,
}

impl Product {
    pub fn new(
        group: Rc<Group>,
        monitor: Option<(usize, Rc<Monitor>)>,
        follows_numbers: bool,
        budget: Budget,
    ) -> Self {
        let mode =
            Mode { kept: Kept { spawns: true, ..Kept::default() }, ..Mode::closed(Order::AsRun) };
        let explorer = |(kind, (_, behaviour, _)): (usize, &(_, Rc<Behaviour>, _))| {
            let own = monitor.as_ref().filter(|it| it.0 == kind).map(|it| &*it.1);
            let programs = group.kinds.iter().map(|kind| &*kind.1.program);
            let tracking = Tracking::of(&behaviour.program, own).in_company(
                &behaviour.program,
                programs,
                &group.expressions(),
            );
            let tracking = if follows_numbers { tracking } else { tracking.without_numbers() };
            Explorer::new(behaviour, mode.clone(), tracking, budget)
        };
        Self {
            explorers: group.kinds.iter().enumerate().map(explorer).collect(),
            has_ids: group.reads_ids(monitor.as_ref().map(|it| &*it.1)),
            group,
            monitor,
            ticks: Interner::default(),
            actors: Interner::default(),
            states: SliceInterner::default(),
            to_send: FxHashMap::default(),
            budget,
            meter: budget.meter(TASK),
        }
    }

    /// The state before any is born. A fault leads back to it.
    pub fn unborn(&mut self) -> Key {
        self.states.intern(&[])
    }

    /// So that a path can be gone over again, however much the search spent.
    pub fn renew_budget(&mut self) {
        let ample = Budget { states: 2 * self.budget.for_search().states };
        self.meter = ample.meter(TASK);
        self.explorers.iter_mut().for_each(|explorer| explorer.meter = ample.meter(TASK));
    }

    pub fn actors_in(&self, key: Key) -> Vec<Actor> {
        self.states[key].iter().map(|actor| self.actors[*actor].clone()).collect()
    }

    pub fn expand(&mut self, key: Key, edges: &mut Vec<Edge>) -> Result<(), Exceeded> {
        self.each_outcome(key, &mut |outcome| edges.push(outcome.edge))
    }

    pub fn each_outcome(
        &mut self,
        key: Key,
        visit: &mut dyn FnMut(Outcome<'_>),
    ) -> Result<(), Exceeded> {
        let before = self.actors_in(key);
        if before.is_empty() {
            return self.each_start(visit);
        }
        let peers: Rc<[Peer]> =
            before.iter().map(|it| it.as_peer(&self.explorers[it.kind])).collect();
        for (condition, doubt) in self.broken_conditions(&self.company(&peers, 0))? {
            let label =
                self.ticks.intern(Tick { broken: Some(condition), doubt, ..Tick::default() });
            let order = (0..before.len()).collect();
            visit(Outcome {
                edge: Edge { label, target: key },
                turns: &[],
                meals: &[],
                after: &before,
                order,
            });
        }
        let mut ways = Vec::new();
        for (me, actor) in before.iter().enumerate() {
            self.explorers[actor.kind].company = Some(self.company(&peers, me));
            let monitor = self.monitor.as_ref().filter(|it| it.0 == actor.kind).map(|it| &*it.1);
            let own = actor.key.filter(|_| actor.is_alive);
            ways.push(
                own.map(|key| turns(&mut self.explorers[actor.kind], key, actor.owed, monitor))
                    .transpose()?,
            );
        }
        let mut choices = Choices::default();
        // An actor that never reaches `tick` stops the clock. That is found when it is checked alone.
        while !ways.iter().flatten().any(Vec::is_empty) {
            let chosen: Vec<_> = ways
                .iter()
                .map(|own| own.as_ref().map(|own| &own[choices.choose(own.len())]))
                .collect();
            let doubt = chosen.iter().flatten().find_map(|it| it.1);
            let turns: Vec<_> = chosen.iter().map(|it| it.map(|it| &it.0)).collect();
            let meals = contest(&before, &turns, &mut choices);
            let tick = Tick { doubt, ..self.tick(&before, &turns) };
            let after = if tick.fault.is_some() {
                Vec::new()
            } else {
                self.settle(&before, &turns, &meals)?
            };
            let (edge, order) = self.edge(tick, &after)?;
            visit(Outcome { edge, turns: &turns, meals: &meals, after: &after, order });
            if !choices.advance() {
                break;
            }
        }
        Ok(())
    }

    fn company(&self, peers: &Rc<[Peer]>, me: usize) -> Company {
        let Group { is_apart, ref metrics, .. } = *self.group;
        Company {
            peers: peers.clone(),
            me,
            is_apart,
            has_ids: self.has_ids,
            metrics: metrics.clone(),
        }
    }

    fn each_start(&mut self, visit: &mut dyn FnMut(Outcome<'_>)) -> Result<(), Exceeded> {
        let counts = self.group.kinds.iter().enumerate();
        let kinds: Vec<_> =
            counts.flat_map(|(kind, own)| std::iter::repeat_n(kind, own.2)).collect();
        let blank = |kind: &usize| {
            Actor { key: None, ..Actor::born(*kind, 0) }.as_peer(&self.explorers[*kind])
        };
        let peers: Rc<[Peer]> = kinds.iter().map(blank).collect();
        let mut ways = vec![Vec::new(); kinds.len()];
        for (me, kind) in kinds.iter().enumerate() {
            let company = self.company(&peers, me);
            let explorer = &mut self.explorers[*kind];
            explorer.company = Some(company);
            if let Ok(control) = explorer.first_control(explorer.behaviour.program.start) {
                explorer.add_birth(control, None, &mut ways[me])?;
            }
        }
        let mut choices = Choices::default();
        while !ways.iter().any(Vec::is_empty) {
            let mut tick = Tick::default();
            let mut born = Vec::new();
            for (kind, ways) in kinds.iter().zip(&ways) {
                let edge = ways[choices.choose(ways.len())];
                let birth = &self.explorers[*kind].transitions[edge.label];
                tick.doubt = tick.doubt.or(doubt_of(&birth.leanings));
                tick.fault = tick.fault.or(birth.fault.clone());
                born.push(Actor::born(*kind, edge.target));
            }
            born.retain(|_| tick.fault.is_none());
            let (edge, order) = self.edge(tick, &born)?;
            visit(Outcome { edge, turns: &[], meals: &[], after: &born, order });
            if !choices.advance() {
                break;
            }
        }
        Ok(())
    }

    fn edge(&mut self, tick: Tick, actors: &[Actor]) -> Result<(Edge, Vec<usize>), Exceeded> {
        let mut actors = actors.to_vec();
        let order = match self.has_ids {
            true => (0..actors.len()).collect(),
            false => sort_alike(&mut actors, &mut self.explorers),
        };
        self.meter.spend(STEPS_OF_AN_ACTOR * (1 + actors.len()))?;
        self.meter.hold(self.states.bytes() + 3 * self.actors.bytes() + 2 * self.ticks.bytes())?;
        let numbers: Vec<_> = actors.into_iter().map(|actor| self.actors.intern(actor)).collect();
        Ok((Edge { label: self.ticks.intern(tick), target: self.states.intern(&numbers) }, order))
    }

    /// Each condition that is false for some guess. One with no value does not hold.
    fn broken_conditions(&mut self, company: &Company) -> Result<Vec<(usize, Doubt)>, Exceeded> {
        let mut broken = Vec::new();
        let explorer = &mut self.explorers[0];
        for (index, condition) in self.group.conditions.iter().enumerate() {
            let mut choices = Choices::default();
            loop {
                let context =
                    Context { behaviour: &explorer.behaviour, cells: &[], company: Some(company) };
                let mut guess =
                    Guess::new(context, &mut explorer.facts, &mut choices, Situation::default());
                if guess.truth(condition) != Ok(true) {
                    broken.push((index, doubt_of(&guess.leanings)));
                }
                self.meter.spend(guess.work)?;
                if !choices.advance() {
                    break;
                }
            }
        }
        Ok(broken)
    }

    fn tick(&mut self, actors: &[Actor], turns: &[Option<&Turn>]) -> Tick {
        let mut tick = Tick::default();
        for (me, turn) in turns.iter().enumerate().filter_map(|(me, turn)| Some((me, (*turn)?))) {
            let kind = actors[me].kind;
            tick.is_breach |= turn.is_breach;
            tick.fault = tick.fault.or(turn.fault.clone());
            tick.reads.extend(turn.reads.iter().map(|signal| (kind, *signal)));
            let spawn =
                |it: &Deed| if let Deed::Spawn { span, .. } = it { Some(*span) } else { None };
            tick.spawn = tick.spawn.or(turn.deeds.iter().find_map(spawn));
            for &(signal, span) in &turn.waits {
                let mut others =
                    actors.iter().enumerate().filter(|(other, it)| *other != me && it.is_alive);
                let is_owed = others.any(|(_, other)| self.can_still_send(other, signal));
                tick.waits.extend(is_owed.then_some(Wait { kind, signal, span }));
            }
        }
        tick
    }

    fn can_still_send(&mut self, actor: &Actor, signal: u32) -> bool {
        let explorer = &self.explorers[actor.kind];
        let Some(now) = actor.key.and_then(|key| explorer.situation(key)) else { return false };
        let signals = self.to_send.entry((actor.kind, now.control)).or_insert_with(|| {
            let program = &explorer.behaviour.program;
            let components = explorer.control(now.control).unfolded.config.components();
            let sent = |term| match program.info(term).term {
                Term::Prefix(Action::Act { actuator: Actuator::Signal(signal, _), .. }, _) => {
                    Some(signal)
                }
                _ => None,
            };
            let terms = program.reachable_from(components.into_iter().map(|it| it.0).collect());
            terms.into_iter().filter_map(sent).collect()
        });
        signals.contains(&signal)
    }

    /// Deaths, and then the signals. Whoever was dead already is `nobody` from now on.
    fn settle(
        &mut self,
        before: &[Actor],
        turns: &[Option<&Turn>],
        meals: &[(u32, u32)],
    ) -> Result<Vec<Actor>, Exceeded> {
        let moved = |(me, (actor, turn)): (u32, (&Actor, &Option<&Turn>))| {
            let is_alive = turn.is_some_and(|it| !it.dies) && meals.iter().all(|meal| meal.1 != me);
            Actor {
                kind: actor.kind,
                key: turn.map(|turn| turn.key),
                is_alive,
                inbox: Vec::new(),
                catch: meals.iter().find(|meal| meal.0 == me && is_alive).map(|meal| meal.1),
                owed: turn.filter(|_| is_alive).map_or(0, |turn| turn.owed),
            }
        };
        let mut after: Vec<_> = (0..).zip(before.iter().zip(turns)).map(moved).collect();
        for (sender, turn) in (0..).zip(turns) {
            for deed in turn.iter().flat_map(|turn| &turn.deeds) {
                if let Deed::Send { signal, to, value } = *deed
                    && let Some(to) = after.get_mut(to as usize).filter(|to| to.is_alive)
                    && hears(&self.explorers[to.kind], signal)
                {
                    to.inbox.push(Message { signal, sender, value });
                }
            }
        }
        if after.iter().any(|actor| actor.inbox.len() > limits::SIGNALS_TOGETHER) {
            return Err(Exceeded::Signals);
        }
        if before.iter().any(|actor| !actor.is_alive) {
            let rename = |other: u32| if before[other as usize].is_alive { other } else { NOBODY };
            after =
                after.iter().map(|it| it.renamed(&mut self.explorers[it.kind], rename)).collect();
        }
        Ok(after)
    }
}

fn hears(explorer: &Explorer, signal: u32) -> bool {
    let mut actions = explorer.behaviour.program.actions();
    actions.any(
        |(it, _)| matches!(it, Action::Sense { sensor: Sensor::Signal(own), .. } if *own == signal),
    )
}

/// Each taker that wins and its prey, for one order in which the claims are heard.
fn contest(actors: &[Actor], turns: &[Option<&Turn>], choices: &mut Choices) -> Vec<(u32, u32)> {
    let claim = |(taker, turn): (u32, &Option<&Turn>)| {
        let mut deeds = (*turn)?.deeds.iter().rev();
        let target =
            deeds.find_map(|it| if let Deed::Take(target) = it { Some(*target) } else { None })?;
        (target != taker && actors.get(target as usize)?.is_alive).then_some((taker, target))
    };
    let mut claims: Vec<_> = (0..).zip(turns).filter_map(claim).collect();
    let mut meals = Vec::new();
    while !claims.is_empty() {
        let (taker, prey) = claims.remove(choices.choose(claims.len()));
        claims.retain(|(other, target)| *other != prey && *target != prey);
        meals.push((taker, prey));
    }
    meals
}
