//! What an actor knows of the others, when several are checked together.
//!
//! An actor is its place among them. A group is a set of bits: of actors, or of places in an inbox.

use super::behaviour::GivenVars;
use super::facts::Fact;
use super::guess::{Doubt, Guess};
use super::interval::{Interval, Known};
use super::tracking::is_small;
use super::transition::Deed;
use crate::lang::eval::Fault;
use crate::lang::operation::Failure;
use crate::lang::{
    Actuator, Address, Expr, Field, Form, Member, NOBODY, Reduction, Role, Sensor, Type, Value,
};
use std::{rc::Rc, sync::Arc};

#[derive(Clone)]
pub struct Company {
    pub peers: Rc<[Peer]>,
    pub me: usize,
    /// Whether any two may be out of each other's range.
    pub is_apart: bool,
    /// Whether an actor's place is its id. If not, no spec reads one.
    pub has_ids: bool,
    /// The scene's, for a condition to read.
    pub metrics: Rc<[Arc<Expr>]>,
}

/// An actor as the last tick left it.
pub struct Peer {
    pub kind: u32,
    pub is_alive: bool,
    pub vars: GivenVars,
    pub inbox: Vec<Message>,
    pub catch: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Message {
    pub signal: u32,
    pub sender: u32,
    pub value: Option<Interval>,
}

pub fn members(group: u32) -> impl Iterator<Item = u32> {
    (0..u32::BITS).filter(move |place| group >> place & 1 == 1)
}

fn group_of(places: impl Iterator<Item = usize>) -> u32 {
    places.fold(0, |group, place| group | 1 << place)
}

impl Company {
    /// The living of these kinds.
    fn of_kinds(&self, kinds: &[u32]) -> u32 {
        let is_one = |peer: &Peer| peer.is_alive && kinds.contains(&peer.kind);
        group_of((0..self.peers.len()).filter(|place| is_one(&self.peers[*place])))
    }

    fn others(&self) -> u32 {
        group_of((0..self.peers.len()).filter(|it| *it != self.me && self.peers[*it].is_alive))
    }

    pub fn field(&self, field: Field, index: u32, of: Type, ty: Type) -> Result<Known, Failure> {
        if of != Type::Actor {
            let message = self.peers[self.me].inbox[index as usize];
            return Ok(match field {
                Field::Lane(0) => Known::Exactly(Value::Index(message.sender)),
                Field::Payload(_) => Known::of(message.value, ty),
                _ => Known::Anything,
            });
        }
        Ok(match (field, self.peers.get(index as usize)) {
            (Field::Alive, peer) => {
                Known::Exactly(Value::Boolean(peer.is_some_and(|it| it.is_alive)))
            }
            (_, None) => {
                return Err(Failure::new(
                    "this is `nobody`, who has no fields",
                    "test with `alive` first",
                ));
            }
            (Field::Id, _) if self.has_ids => Known::Exactly(Value::Integer(index.into())),
            (Field::Kind, Some(peer)) => Known::Exactly(Value::Index(peer.kind)),
            (Field::Var(var), Some(peer)) => {
                Known::of(peer.vars.iter().find(|it| it.0 == var).and_then(|it| it.1), ty)
            }
            _ => Known::Anything,
        })
    }
}

impl Guess<'_> {
    pub fn word_in_company(&mut self, expr: &Expr) -> Result<Known, Fault> {
        let Some(company) = self.context.company else { return Ok(Known::Anything) };
        Ok(match expr.form {
            Form::Me => Known::Exactly(Value::Index(company.me as u32)),
            Form::Everyone(target) => {
                let start = company.of_kinds(self.context.behaviour.vocabulary.kinds_of(target));
                Known::Exactly(Value::Group { start, len: 0 })
            }
            Form::Measure { index, last: false }
                if let Some(metric) = company.metrics.get(index) =>
            {
                self.value(metric, Doubt::TryBoth)?
            }
            _ => Known::Anything,
        })
    }

    /// What a sensor reports, if it is one that tells of the other actors.
    pub fn report_in_company(
        &mut self,
        sensor: Sensor,
        arguments: &[Option<Value>],
        fact: Option<Fact>,
    ) -> Option<Option<Value>> {
        let company = self.context.company?;
        let behaviour = self.context.behaviour;
        let own = &company.peers[company.me];
        let group = match sensor {
            Sensor::Signal(signal) => {
                group_of((0..own.inbox.len()).filter(|place| own.inbox[*place].signal == signal))
            }
            Sensor::Port(port) if behaviour.ports[port].name == "took" => {
                return Some(own.catch.map(Value::Index));
            }
            Sensor::Port(port) => {
                let signature = behaviour.ports[port];
                (signature.role == Role::Sensor(Type::Group(Member::Actor))).then_some(())?;
                let argument = |name| arguments[behaviour.place_of(port, name)?];
                let kinds = behaviour.vocabulary.kinds_of(argument("kind")?.index());
                let all = company.of_kinds(kinds) & company.others();
                let most = argument("closest")?.number() as u32;
                let finds_all = signature.name == "near" && !company.is_apart;
                self.some_of(all, finds_all, most, fact)
            }
        };
        Some((group != 0).then_some(Value::Group { start: group, len: 0 }))
    }

    /// Those whom the world lets it reach, and no more than `most` unless that is 0.
    fn some_of(&mut self, all: u32, reaches_all: bool, most: u32, fact: Option<Fact>) -> u32 {
        let fact = fact.map(|fact| self.facts.of_members(fact));
        if let Some(known) = fact.and_then(|fact| self.now.bounds_of(fact)) {
            return known.low as u32;
        }
        let most = if most == 0 { all.count_ones() } else { most.min(all.count_ones()) };
        let fits = |group: &u32| {
            group & !all == 0
                && (group.count_ones() == most || !reaches_all && group.count_ones() < most)
        };
        let groups: Vec<_> = (0..=all).rev().filter(fits).collect();
        let group = groups[self.choices.choose(groups.len())];
        fact.into_iter().for_each(|fact| self.now.learn(fact, Interval::at(group)));
        group
    }

    /// `None` if it would take a guess that is not wanted.
    pub fn reduce_in_company(
        &mut self,
        expr: &Expr,
        group: u32,
        doubt: Doubt,
    ) -> Result<Option<Known>, Fault> {
        let Form::Reduce(reduction, _) = expr.form else { return Ok(None) };
        let Some(passed) = self.passing(expr, group, doubt)? else { return Ok(None) };
        let terms = || passed.iter().map(|(_, terms)| terms[0].exact().map(Value::number));
        Ok(Some(match reduction {
            Reduction::Count => Known::Exactly(Value::Integer(passed.len() as i64)),
            Reduction::Sum if expr.ty == Type::Integer => {
                Known::of(terms().sum::<Option<f64>>().map(Interval::at), expr.ty)
            }
            Reduction::Best { .. } if passed.is_empty() => {
                return Err(Fault { span: expr.span, failure: Failure::no_member() });
            }
            Reduction::Best { greatest, member } => {
                let pick = if greatest { f64::max } else { f64::min };
                let best =
                    terms().collect::<Option<Vec<_>>>().and_then(|it| it.into_iter().reduce(pick));
                if !member {
                    return Ok(Some(Known::of(best.map(Interval::at), expr.ty)));
                }
                let ties =
                    passed.iter().zip(terms()).filter(|(_, term)| best.is_none() || *term == best);
                let ties: Vec<_> = ties.map(|((place, _), _)| *place).collect();
                let is_settled =
                    best.is_some() && self.context.company.is_some_and(|it| it.has_ids);
                let which = if is_settled { 0 } else { self.choose_data(ties.len(), expr.span) };
                Known::Exactly(Value::Index(ties[which]))
            }
            _ => Known::Anything,
        }))
    }

    /// Each member that passes the filter of a run over a group, with its terms.
    fn passing(&mut self, run: &Expr, group: u32, doubt: Doubt) -> Result<Option<Passed>, Fault> {
        let (Form::Reduce(_, binder), [_, filter, terms @ ..]) = (run.form, &run.operands[..])
        else {
            return Ok(None);
        };
        let mut passed = Vec::new();
        for place in members(group) {
            let is_known = self.binding(binder, Known::Exactly(Value::Index(place)), |guess| {
                let passes = match doubt {
                    Doubt::TryBoth => Some(guess.truth(filter)?),
                    Doubt::GiveUp => guess.value(filter, doubt)?.exact().map(Value::is_true),
                };
                if passes == Some(true) {
                    let terms = terms.iter().map(|term| guess.value(term, Doubt::GiveUp));
                    passed.push((place, terms.collect::<Result<_, _>>()?));
                }
                Ok(passes.is_some())
            })?;
            if !is_known {
                return Ok(None);
            }
        }
        Ok(Some(passed))
    }

    /// What a request does to the others.
    pub fn deeds(
        &mut self,
        actuator: Actuator,
        arguments: &[Arc<Expr>],
    ) -> Result<Vec<Deed>, Fault> {
        let Some(company) = self.context.company else { return Ok(Vec::new()) };
        let behaviour = self.context.behaviour;
        let Actuator::Signal(signal, address) = actuator else {
            if !behaviour.is_port(actuator, "take") {
                return Ok(Vec::new());
            }
            let target = self.value(&arguments[0], Doubt::TryBoth)?;
            return Ok(vec![Deed::Take(self.some_actor(target, &arguments[0]))]);
        };
        let payload = behaviour.vocabulary.signals[signal as usize].1;
        let send = |to: u32, value: Known| {
            let is_kept = |it: &Interval| match payload {
                Some(Type::Number | Type::Integer) => {
                    is_small(it.low, &behaviour.program) && it.low.fract() == 0.0
                }
                other => other.is_some(),
            };
            Deed::Send {
                signal,
                to,
                value: value.held().filter(|it| it.exact().is_some() && is_kept(it)),
            }
        };
        let (first, last) = (&arguments[0], &arguments[arguments.len() - 1]);
        if address == Address::Each {
            let passed = match self.value(&first.operands[0], Doubt::TryBoth)?.exact() {
                Some(Value::Group { start, .. }) => self.passing(first, start, Doubt::TryBoth)?,
                _ => None,
            };
            let Some(passed) = passed else {
                let some =
                    members(company.others()).filter(|_| self.choose_data(2, first.span) == 1);
                return Ok(some.map(|to| send(to, Known::Anything)).collect());
            };
            let letter = |(_, terms): (u32, Vec<Known>)| {
                send(
                    self.some_actor(terms[0], first),
                    terms.get(1).copied().unwrap_or(Known::Anything),
                )
            };
            return Ok(passed.into_iter().map(letter).collect());
        }
        let value =
            if payload.is_some() { self.value(last, Doubt::TryBoth)? } else { Known::Anything };
        if address == Address::One {
            let to = self.value(first, Doubt::TryBoth)?;
            return Ok(vec![send(self.some_actor(to, first), value)]);
        }
        let reached = self.some_of(company.others(), !company.is_apart, 0, None);
        Ok(members(reached).map(|to| send(to, value)).collect())
    }

    /// The actor that a value is, or else each in turn, and nobody.
    fn some_actor(&mut self, actor: Known, written: &Expr) -> u32 {
        let count = self.context.company.map_or(0, |company| company.peers.len());
        actor.exact().map_or_else(
            || {
                Some(self.choose_data(count + 1, written.span))
                    .filter(|it| *it < count)
                    .map_or(NOBODY, |it| it as u32)
            },
            Value::index,
        )
    }
}

type Passed = Vec<(u32, Vec<Known>)>;
