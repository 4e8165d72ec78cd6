//! Actions: assignments, channels, signals and ports.

use super::Checker;
use super::names::{Meaning, is_value};
use crate::base::diagnostic::{Span, suggest, suggest_or_list};
use crate::lang::expr::{Expr, Local, Reduction};
use crate::lang::precision::Precision;
use crate::lang::program::{Action, Actuator, Address, Channel, Sensor};
use crate::lang::signature::{Parameter, Role, Takes};
use crate::lang::syntax::{Argument, Declaration, Expression, Name, Prefix};
use crate::lang::types::{Member, Record, Type, Value};
use std::sync::Arc;

const LOUDNESS: Parameter = Parameter::required("loudness", Takes::Amount);
const MUFFLING: Parameter = Parameter::required("muffling", Takes::Share);
/// The share of a sound that a metre of solid takes, unless the sender says.
const USUAL_MUFFLING: Value = Value::Number(0.9);

impl Checker<'_> {
    pub(super) fn action(&mut self, prefix: &Prefix) -> Action {
        match prefix {
            Prefix::Tau => Action::Tau,
            Prefix::Tick => Action::Tick,
            Prefix::Set(assignments) => {
                self.distinct(assignments.iter().map(|(name, _)| name));
                Action::Set(
                    assignments
                        .iter()
                        .filter_map(|(name, value)| self.assignment(name, value))
                        .collect(),
                )
            }
            Prefix::Output { name, arguments } => self.output(name, arguments),
            Prefix::Input { name, arguments, binder, filter } => {
                self.input(name, arguments, binder.as_ref(), filter.as_ref())
            }
        }
    }

    fn assignment(&mut self, name: &Name, value: &Expression) -> Option<(usize, Arc<Expr>)> {
        let is_var = |declaration: &Declaration| matches!(declaration, Declaration::Var { .. });
        let Some(Meaning::Var(index)) = self.meaning(&name.text, is_var) else {
            let hint = match self.find(&name.text, is_value) {
                Some(_) => "declare it with `var` to let it change".into(),
                None => (self.hint_for_setting(&name.text))
                    .unwrap_or_else(|| suggest_or_list(&name.text, self.names_in_sight(is_var))),
            };
            self.error(name.span, format!("`{}` is not a var", name.text), hint);
            return None;
        };
        let declared = self.program.vars[index].ty;
        let range = self.program.vars[index].range;
        if range.is_some() {
            let value = self.expression(value);
            return Some((index, self.bounded(value, declared, range)));
        }
        let known = self.inferred.vars.get(&name.text).and_then(|ty| ty.join(declared));
        let (value, ty) = self.flow(value, known.unwrap_or(declared));
        if ty.is_fleeting() {
            return None;
        }
        self.inferred.vars.insert(name.text.clone(), ty);
        Some((index, value))
    }

    pub(super) fn signal_named(&self, name: &Name) -> Option<u32> {
        match self
            .meaning(&name.text, |declaration| matches!(declaration, Declaration::Signal { .. }))
        {
            Some(Meaning::Signal(index)) => Some(index),
            _ => None,
        }
    }

    pub(super) fn channel(&mut self, name: &Name) -> Channel {
        let channels = &mut self.program.channels;
        *self.channels.entry(name.text.clone()).or_insert_with(|| {
            channels.push(name.text.clone());
            Channel(channels.len() as u32 - 1)
        })
    }

    pub(super) fn channel_type(&self, name: &Name) -> Type {
        self.inferred.channels.get(&name.text).copied().unwrap_or(Type::Unknown)
    }

    fn output(&mut self, name: &Name, arguments: &[Argument]) -> Action {
        if let Some(port) = self.port_named(name, arguments) {
            if self.ports[port].role != Role::Actuator {
                return self.misused(name, port);
            }
            let arguments = self.port_arguments(self.ports[port], name, arguments);
            return Action::Act { actuator: Actuator::Port(port), arguments };
        }
        if let Some(signal) = self.signal_named(name) {
            return self.send(signal, name, arguments);
        }
        let value = match arguments {
            [] => None,
            [Argument { label: None, value, over: None }] => {
                let (value, ty) = self.flow(value, self.channel_type(name));
                self.inferred.channels.insert(name.text.clone(), ty);
                Some(value)
            }
            _ => return self.no_such_port(name, "actuator or signal"),
        };
        if value.is_none() && self.channel_type(name) != Type::Unknown {
            let message = format!("`{}` carries a value elsewhere, but none here", name.text);
            self.error(name.span, message, format!("write `{}!(value)`", name.text));
        }
        Action::Output { channel: self.channel(name), value }
    }

    fn input(
        &mut self,
        name: &Name,
        arguments: &[Argument],
        binder: Option<&Name>,
        filter: Option<&Expression>,
    ) -> Action {
        let port = self.port_named(name, arguments);
        let (sensor, arguments, ty) =
            match (port.map(|port| (port, self.ports[port].role)), self.signal_named(name)) {
                (Some((port, Role::Sensor(ty) | Role::Notice(ty))), _) => {
                    (Sensor::Port(port), self.port_arguments(self.ports[port], name, arguments), ty)
                }
                (None, Some(signal)) if arguments.is_empty() => (
                    Sensor::Signal(signal),
                    Vec::new(),
                    Type::Group(Member::Record(Record::Message(signal))),
                ),
                (None, None) if arguments.is_empty() => {
                    let (binder, filter) =
                        self.received(self.channel_type(name), Precision::Double, binder, filter);
                    return Action::Input { channel: self.channel(name), binder, filter };
                }
                (port, _) => {
                    self.received(Type::Unknown, Precision::Double, binder, filter);
                    return if let Some((port, _)) = port {
                        self.misused(name, port)
                    } else {
                        self.no_such_port(name, "sensor")
                    };
                }
            };
        let (binder, filter) = self.received(ty, Precision::Single, binder, filter);
        Action::Sense { sensor, arguments, ty, binder, filter }
    }

    fn received(
        &mut self,
        ty: Type,
        precision: Precision,
        binder: Option<&Name>,
        filter: Option<&Expression>,
    ) -> (Option<Local>, Option<Arc<Expr>>) {
        (
            binder.map(|name| self.local(name, ty, Some(precision))),
            filter.map(|filter| self.expecting(filter, Type::Boolean)),
        )
    }

    fn misused(&mut self, name: &Name, port: usize) -> Action {
        let text = &name.text;
        let (role, hint) = match self.ports[port].role {
            Role::Actuator => ("an actuator", format!("write `{text}!(…)`")),
            Role::Device => ("a device", format!("declare it first: `sensor name = {text}(…)`")),
            _ => ("a sensor", format!("write `{text}(…)?value`")),
        };
        self.error(name.span, format!("`{text}` is {role}"), hint);
        Action::Tau
    }

    fn no_such_port(&mut self, name: &Name, role: &str) -> Action {
        let similar = || suggest(&name.text, self.ports.iter().map(|port| port.name));
        let hint = super::hints::for_foreign(&name.text).or_else(similar).unwrap_or_else(|| {
            "a channel or a signal is read as `name?x`, and a channel carries one value".into()
        });
        self.error(name.span, format!("there is no {role} `{}`", name.text), hint);
        Action::Tau
    }

    fn send(&mut self, signal: u32, name: &Name, arguments: &[Argument]) -> Action {
        let payload = self.vocabulary.signals[signal as usize].1;
        let act = |address, arguments| Action::Act {
            actuator: Actuator::Signal(signal, address),
            arguments,
        };
        if let ([argument @ Argument { label: None, over: Some(_), .. }], Some(payload)) =
            (arguments, payload)
        {
            let each = self.comprehension(argument);
            let value = self.coerce(each.value.clone(), payload, argument.value.span);
            return act(Address::Each, vec![self.letters(each, Some(value), name.span)]);
        }
        let is_labelled = |argument: &Argument, name: &str| {
            argument.label.as_ref().is_some_and(|label| label.text == name)
        };
        if let ([argument @ Argument { over: Some(_), .. }], None) = (arguments, payload)
            && is_labelled(argument, "to")
        {
            let each = self.comprehension(argument);
            if !each.value.is_like(&each.member) {
                return self.misaddressed(name, false, argument.value.span);
            }
            return act(Address::Each, vec![self.letters(each, None, name.span)]);
        }
        let (arguments, muffling) = match arguments {
            [.., loudness, last @ Argument { over: None, .. }]
                if is_labelled(loudness, LOUDNESS.name) && is_labelled(last, MUFFLING.name) =>
            {
                (&arguments[..arguments.len() - 1], Some(&last.value))
            }
            _ => (arguments, None),
        };
        let (value, label, target) = match (arguments, payload) {
            ([Argument { label: Some(label), value: target, over: None }], None) => {
                (None, label, target)
            }
            (
                [
                    Argument { label: None, value, over: None },
                    Argument { label: Some(label), value: target, over: None },
                ],
                Some(ty),
            ) => (Some(self.expecting(value, ty)), label, target),
            _ => return self.misaddressed(name, payload.is_some(), name.span),
        };
        match label.text.as_str() {
            "range" => act(
                Address::Within,
                [self.expecting(target, Type::Number)].into_iter().chain(value).collect(),
            ),
            "loudness" => {
                let mut sound = self.port_argument(&LOUDNESS, target);
                match muffling {
                    Some(given) => sound.extend(self.port_argument(&MUFFLING, given)),
                    None => sound.push(self.constant(USUAL_MUFFLING, Type::Number, label.span)),
                }
                act(Address::Aloud, sound.into_iter().chain(value).collect())
            }
            "to" => {
                let to = self.expression(target);
                if !matches!(to.ty, Type::Group(_)) {
                    return act(
                        Address::One,
                        [self.coerce(to, Type::Actor, target.span)]
                            .into_iter()
                            .chain(value)
                            .collect(),
                    );
                }
                let each = self.whole(to);
                act(Address::Each, vec![self.letters(each, value, name.span)])
            }
            _ => self.misaddressed(name, payload.is_some(), label.span),
        }
    }

    /// A record for each member: whom it is for, then the value. A message stands for its sender.
    fn letters(
        &mut self,
        each: super::group::Comprehension,
        value: Option<Arc<Expr>>,
        span: Span,
    ) -> Arc<Expr> {
        let to = match each.member.ty {
            Type::Record(Record::Message(_)) => {
                self.field_of(each.member.clone(), &Name { text: "sender".into(), span }, span)
            }
            _ => self.coerce(each.member.clone(), Type::Actor, each.member.span),
        };
        let parts: Vec<_> = [to].into_iter().chain(value).collect();
        self.reduce(Reduction::Collect, each, &parts, Type::Group(Member::Actor), span)
    }

    fn misaddressed(&mut self, name: &Name, has_value: bool, span: Span) -> Action {
        let text = &name.text;
        let hint = if has_value {
            format!(
                "write `{text}!(value, range: 5)`, `{text}!(value, loudness: 100, muffling: 0.9)`, `{text}!(value, to: other)` or `{text}!(value for each in group)`"
            )
        } else {
            format!(
                "write `{text}!(range: 5)`, `{text}!(loudness: 100, muffling: 0.9)` or `{text}!(to: other)`"
            )
        };
        self.error(span, format!("`{text}` cannot be sent like this"), hint);
        Action::Tau
    }
}
