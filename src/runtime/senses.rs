//! What each of one actor's sensors would report now, whether or not its process asks.

use super::Simulation;
use crate::base::math::Key;
use crate::environment::{Handle, View};
use crate::lang::eval::{Evaluator, Fault, Host};
use crate::lang::operation::Failure;
use crate::lang::syntax::on_one_line;
use crate::lang::{
    Action, Cell, Datum, Draw, Expr, Field, Form, Member, Precision, Query, Setting, Type, Value,
};
use crate::ports::{EyeImage, Reports, uses};
use glam::DVec3;
use std::sync::Arc;

/// Members of a group that are named, and that are located.
const NAMED: usize = 4;
const LOCATED: usize = 200;

pub struct Senses {
    /// Each use of a sensor as the spec writes it, and its report in words.
    pub reports: Vec<(String, Sensation)>,
    /// The offsets of the actors that any of them reports.
    pub noticed: Vec<DVec3>,
    /// One for each eye.
    pub images: Vec<EyeImage>,
}

pub enum Sensation {
    Offered(String),
    NotOffered,
    /// Its arguments are known only within the tick, or it fails.
    Unknown(String),
}

impl Simulation {
    pub(crate) fn senses(&self, me: Handle) -> Senses {
        let view = self.environment.view();
        let sources = &self.model.scene.sources;
        let mut senses = Senses { reports: Vec::new(), noticed: Vec::new(), images: Vec::new() };
        let mut actions: Vec<_> = self.model.programs[me.kind()].actions().collect();
        actions.sort_by_key(|(_, span)| *span);
        for eye in uses::devices(&self.model.programs[me.kind()], "vision") {
            let settings = Resting { view, me }.lanes(eye);
            senses.images.extend(settings.and_then(|settings| EyeImage::new(view, me, &settings)));
        }
        for (action, span) in actions {
            let Action::Sense { sensor, arguments, ty, .. } = action else { continue };
            let text = on_one_line(sources.excerpt(span).split('?').next().unwrap_or_default());
            if senses.reports.iter().any(|(known, _)| *known == text) {
                continue;
            }
            let mut reports = Reports::default();
            let read = Resting { view, me }
                .lanes(arguments)
                .map(|arguments| self.call(me).sense(*sensor, &arguments, &mut reports));
            let sensation = match read {
                None => Sensation::Unknown("it depends on a local name or a draw".into()),
                Some(Err(failure)) => Sensation::Unknown(failure.what),
                Some(Ok(None)) => Sensation::NotOffered,
                Some(Ok(Some(lanes))) => {
                    let mut speaker =
                        Speaker { view, me, reports: &reports, noticed: &mut senses.noticed };
                    Sensation::Offered(speaker.say(
                        Value::from_lanes(*ty, Precision::Single, |at| lanes[at]),
                        *ty,
                        true,
                    ))
                }
            };
            senses.reports.push((text, sensation));
        }
        senses
    }
}

/// An actor between two ticks.
#[derive(Clone, Copy)]
pub(super) struct Resting<'a> {
    pub view: View<'a>,
    pub me: Handle,
}

impl Resting<'_> {
    fn lanes(self, arguments: &[Arc<Expr>]) -> Option<Vec<u32>> {
        let mut is_unknown =
            |part: &Expr| matches!(part.form, Form::Local(_) | Form::Draw(_) | Form::Unknowable);
        let mut evaluator = Evaluator::new(self, Setting::Rule, self.view.vocabulary());
        let mut lanes = Vec::new();
        for argument in arguments {
            if argument.has(&mut is_unknown) {
                return None;
            }
            lanes.extend(evaluator.lanes(argument, Precision::Single).ok()?);
        }
        Some(lanes)
    }
}

impl Host for Resting<'_> {
    fn read(&mut self, leaf: &Expr) -> Result<Datum, Fault> {
        match leaf.form {
            Form::Cell(Cell::Var(var)) => {
                Ok(self.view.population(self.me).datum(var, self.me.row()))
            }
            Form::Me => Ok(Datum::One(Value::Index(self.me.0))),
            _ => self.view.read(leaf),
        }
    }

    fn query(&mut self, query: Query, operands: &[Value]) -> Result<Value, Failure> {
        self.view.query(query, operands)
    }

    fn key(&mut self, _: Draw) -> Key {
        unreachable!("an argument that draws is not worked out")
    }

    fn field(&mut self, field: Field, of: u32, ty: Type) -> Result<Value, Failure> {
        self.view.field(field, Handle(of), self.me, ty)
    }
}

/// Puts a report into words.
struct Speaker<'a> {
    view: View<'a>,
    me: Handle,
    reports: &'a Reports,
    noticed: &'a mut Vec<DVec3>,
}

impl Speaker<'_> {
    fn say(&mut self, value: Value, ty: Type, is_outermost: bool) -> String {
        match (ty, value) {
            (Type::Group(member), Value::Group { start, len }) => {
                let members =
                    &self.reports.nearby.found.handles()[start as usize..][..len as usize];
                let visited = match member {
                    Member::Record(_) => usize::from(is_outermost),
                    _ => LOCATED,
                };
                let say = |name: &u32| self.say(Value::Index(*name), member.ty(), false);
                let mut said: Vec<_> = members.iter().take(visited).map(say).collect();
                said.truncate(NAMED);
                match said.len() {
                    0 => len.to_string(),
                    all if all == members.len() => said.join("; "),
                    some => format!("{}; and {} more", said.join("; "), members.len() - some),
                }
            }
            (Type::Record(record), Value::Index(start)) => {
                let fields = self.view.vocabulary().record_fields(record);
                let field = |(name, ty, field): (&str, Type, Field)| {
                    let value = self.reports.field(field, start, ty)?;
                    Some(format!("{name}: {}", self.say(value, ty, false)))
                };
                fields.into_iter().filter_map(field).collect::<Vec<_>>().join(", ")
            }
            (Type::Actor, Value::Index(name)) if self.view.is_alive(Handle(name)) => {
                let offset = self.view.offset(self.me, Handle(name));
                self.noticed.push(offset);
                format!("{} at {} m", self.view.describe(Handle(name)), brief(offset.length()))
            }
            (_, Value::Number(number)) => brief(number),
            (_, Value::Vector(vector)) => format!("[{}]", vector.to_array().map(brief).join(", ")),
            _ => self.view.vocabulary().spell(value, ty),
        }
    }
}

/// To three significant digits.
fn brief(number: f64) -> String {
    super::Value::Number(format!("{number:.2e}").parse().unwrap_or(number)).to_string()
}
