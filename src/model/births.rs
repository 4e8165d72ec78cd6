//! Making actors: a body from the kind's quantities, and vars from the spec's.

use super::Model;
use crate::base::diagnostic::Diagnostic;
use crate::base::math::{Key, Stream};
use crate::environment::{Body, Handle, View};
use crate::lang::eval::{Evaluator, Fault, Host};
use crate::lang::operation::Failure;
use crate::lang::{
    Cell, Datum, Draw, Expr, Field, Form, Op, Precision, Query, Setting, Type, Value, Var,
};
use crate::scene::Quantity;
use glam::DVec3;

/// A body and its vars so far, for a var's first value to read.
struct Newborn<'a> {
    body: &'a Body,
    me: Handle,
    view: View<'a>,
    key: Key,
    vars: Vec<Datum>,
}

impl Model {
    /// All that is drawn for an actor depends on its id alone, so it can be drawn again.
    fn birth_key(&self, id: u32) -> Key {
        let fork = self.forks.iter().rfind(|(first_id, _)| *first_id <= id);
        Key::new(fork.map_or(self.seed, |(_, seed)| *seed), Stream::Birth).with(id.into())
    }

    /// A body of this kind, with no place and no vars yet.
    pub(super) fn body(&self, kind: usize, id: u32) -> Result<Body, Diagnostic> {
        let own = &self.scene.kinds[kind];
        let key = self.birth_key(id);
        let draw = |quantity: &Option<Quantity>| {
            quantity.as_ref().map(|quantity| quantity.draw(key, &self.vocabulary)).transpose()
        };
        let number = |quantity, default: f32| {
            Ok::<_, Diagnostic>(draw(quantity)?.map_or(default, |value| value.number() as f32))
        };
        let heading =
            draw(&own.heading)?.and_then(|it| own.gait.level(it.vector()).try_normalize());
        let is_level = self.scene.world.planar || own.gait.step_height.is_some() || own.swims();
        let body = Body {
            id,
            position: DVec3::ZERO,
            heading: heading.unwrap_or_else(|| key.direction(is_level)).as_vec3(),
            speed: number(&own.speed, 0.0)?,
            mass: number(&own.mass, 1.0)?,
            radius: number(&own.radius, 0.0)?,
            max_speed: number(&own.max_speed, f32::INFINITY)?,
            max_turn: number(&own.max_turn, f32::INFINITY)?,
            vars: Vec::new(),
        };
        self.admit_radius(kind, body.radius).map(|()| body)
    }

    pub(super) fn admit_radius(&self, kind: usize, radius: f32) -> Result<(), Diagnostic> {
        let world = &self.scene.world;
        if world.period().is_some_and(|period| {
            (0..world.axes())
                .any(|axis| world.wraps(axis) && 8.0 * f64::from(radius) > period[axis])
        }) {
            let message = format!("a radius of {radius} is over an eighth of the wrapped world");
            return Err(Diagnostic::new(
                self.scene.kinds[kind].name.span,
                message,
                "make the world larger, or the body smaller",
            ));
        }
        Ok(())
    }

    /// The lanes of an actor's vars. Those not `given` get their first value, which may read earlier ones.
    pub(super) fn vars(
        &self,
        body: &Body,
        me: Handle,
        view: View<'_>,
        given: &[(usize, Datum)],
    ) -> Result<Vec<u32>, Diagnostic> {
        let vars = Vec::with_capacity(self.programs[me.kind()].vars.len());
        let newborn = Newborn { body, me, view, key: self.birth_key(body.id), vars };
        let mut evaluator = Evaluator::new(newborn, Setting::Rule, &self.vocabulary);
        for (index, var) in self.programs[me.kind()].vars.iter().enumerate() {
            let value = match given.iter().find(|(given, _)| *given == index) {
                Some((_, Datum::One(value))) => (fitted(*value, var).map(Datum::One))
                    .map_err(|failure| Fault { span: var.initial.span, failure }),
                Some((_, array)) => Ok(array.clone()),
                None => evaluator.stored(&var.initial),
            };
            let name = &self.scene.kinds[me.kind()].name.text;
            let blame = |error: Diagnostic| Diagnostic {
                message: format!("{name} {}: {}", body.id, error.message),
                ..error
            };
            evaluator.host.vars.push(value.map_err(|fault| blame(fault.into()))?);
        }
        let mut lanes = Vec::with_capacity(view.population(me).var_columns().len());
        evaluator.host.vars.iter().for_each(|var| lanes.extend(var.lanes()));
        Ok(lanes)
    }
}

/// A value from another kind's spec, where a var of this name may be a number or have no range.
fn fitted(value: Value, var: &Var) -> Result<Value, Failure> {
    let value = match (value, var.ty) {
        (Value::Number(number), Type::Integer) if number.fract() == 0.0 => {
            Setting::Rule.admit(Precision::Double.apply(Op::Floor, &[value])?)?
        }
        (Value::Number(number), Type::Integer) => {
            return Err(Failure::new(
                format!("`{}` is given {number}", var.name),
                "give it an integer",
            ));
        }
        _ => value,
    };
    var.range
        .map_or(Ok(value), |(low, high)| Precision::Single.apply(Op::Within(low, high), &[value]))
}

impl Host for Newborn<'_> {
    fn read(&mut self, leaf: &Expr) -> Result<Datum, Fault> {
        match leaf.form {
            Form::Cell(Cell::Var(index)) => Ok(self.vars[index].clone()),
            Form::Me => Ok(Datum::One(Value::Index(self.me.0))),
            _ => self.view.read(leaf),
        }
    }

    fn query(&mut self, query: Query, operands: &[Value]) -> Result<Value, Failure> {
        self.view.query(query, operands)
    }

    fn key(&mut self, draw: Draw) -> Key {
        self.key.with(draw.site)
    }

    fn field(&mut self, field: Field, of: u32, _: Type) -> Result<Value, Failure> {
        let (body, unknown) = (self.body, || {
            Failure::new(
                "a first value can read only the actor's own body",
                "set this var in a process",
            )
        });
        Ok(match field {
            Field::Alive => Value::Boolean(of != Handle::NOBODY.0),
            _ if of != self.me.0 => return Err(unknown()),
            Field::Id => Value::Integer(body.id.into()),
            Field::Kind => Value::Index(self.me.kind() as u32),
            Field::Position => Value::Vector(body.position),
            Field::Velocity => {
                Value::Vector((body.heading * body.speed.min(body.max_speed)).as_dvec3())
            }
            Field::Heading => Value::Vector(body.heading.as_dvec3()),
            Field::Mass => Value::Number(body.mass.into()),
            Field::Radius => Value::Number(body.radius.into()),
            Field::Bank | Field::TailBeat | Field::TailPhase => Value::Number(0.0),
            Field::Offset | Field::Var(_) | Field::Lane(_) | Field::Payload(_) => {
                return Err(unknown());
            }
        })
    }
}
