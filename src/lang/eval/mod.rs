//! The meaning of an expression: a plain walk over its tree.
//!
//! It works out scenes, metrics and newborns, and it is the oracle for compiled rules.

mod array;
mod group;

use super::expr::{Binder, Draw, Expr, Field, Form, Query, Setting};
use super::operation::Failure;
use super::precision::Precision;
use super::types::{Datum, Member, Type, Value};
use super::vocabulary::Vocabulary;
use crate::base::diagnostic::{Diagnostic, Span};
use crate::base::math::Key;
use std::sync::Arc;

#[derive(Clone, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub struct Fault {
    pub span: Span,
    pub failure: Failure,
}

impl From<Fault> for Diagnostic {
    fn from(fault: Fault) -> Self {
        Self::new(fault.span, fault.failure.what, fault.failure.hint)
    }
}

/// What an expression can ask of its surroundings. The type checker keeps it from asking more
/// than its host can give, so a host leaves out what it has no use for.
pub trait Host {
    /// The value of a part without operands, such as `Me` or a `Cell`.
    fn read(&mut self, leaf: &Expr) -> Result<Datum, Fault>;

    fn key(&mut self, draw: Draw) -> Key;

    fn field(&mut self, field: Field, _of: u32, _ty: Type) -> Result<Value, Failure> {
        unreachable!("{field:?} was read where there is no actor")
    }

    /// One element of an actor's array, which is a var by its index in the vocabulary.
    fn element(&mut self, _var: u32, _of: u32, _index: usize) -> Result<Value, Failure> {
        Err(Failure::new("no other actor can be read here", "read it in a process"))
    }

    fn query(&mut self, _query: Query, _operands: &[Value]) -> Result<Value, Failure> {
        let hint = "layers and scents can be read in specs, in metrics and in their own rules";
        Err(Failure::new("this is worked out before any voxel has a value", hint))
    }

    /// The members of a query that gives a group.
    fn neighbours(&mut self, query: Query, _operands: &[Value]) -> Result<Vec<u32>, Failure> {
        unreachable!("{query:?} stands outside a metric")
    }

    fn member(&mut self, start: u32, _place: u32) -> u32 {
        unreachable!("group {start} was read where there is none")
    }

    /// Makes a group of records, each `width` lanes.
    fn collect(&mut self, _lanes: &[u32], width: usize) -> Value {
        unreachable!("records of {width} lanes were made where there is no signal")
    }

    /// Whether the condition at `site` has held so far, for the actor with this id if it is an actor's.
    fn ever(&mut self, site: u64, _id: Option<u32>) -> bool {
        unreachable!("`ever` {site} stands outside a metric")
    }

    /// If the host does a run over a group itself, the parts of it that are the same for each member.
    fn inputs_of(&mut self, _run: &Expr) -> Option<Arc<[Arc<Expr>]>> {
        None
    }

    /// Does that run, given its group and the values of those parts.
    fn run(
        &mut self,
        run: &Expr,
        _group: Value,
        _inputs: &[Result<Datum, Fault>],
    ) -> Result<Value, Fault> {
        unreachable!("{:?} has no inputs", run.form)
    }
}

pub struct Evaluator<'a, H> {
    pub host: H,
    setting: Setting,
    vocabulary: &'a Vocabulary,
    /// Each name in scope, with its place in its group if it is a member.
    bound: Vec<(Binder, Datum, u32)>,
    /// The runs over a group that are under way, and what is the same for each of their members.
    runs: usize,
    kept: Vec<array::Kept>,
}

impl<'a, H: Host> Evaluator<'a, H> {
    pub fn new(host: H, setting: Setting, vocabulary: &'a Vocabulary) -> Self {
        Self { host, setting, vocabulary, bound: Vec::new(), runs: 0, kept: Vec::new() }
    }

    /// A value that is fit to be stored.
    pub fn finite(&mut self, expr: &Expr) -> Result<Value, Fault> {
        self.finite_in(expr, Precision::Double)
    }

    /// The same, of any type.
    pub fn stored(&mut self, expr: &Expr) -> Result<Datum, Fault> {
        if expr.ty.is_array() { self.datum(expr) } else { self.finite(expr).map(Datum::One) }
    }

    /// The lanes of a value that is fit to be sent.
    pub fn lanes(&mut self, expr: &Expr, precision: Precision) -> Result<Vec<u32>, Fault> {
        Ok(match expr.ty.is_array() {
            true => self.datum(expr)?.lanes().collect(),
            false => self.finite_in(expr, precision)?.lanes(precision).collect(),
        })
    }

    pub fn datum(&mut self, expr: &Expr) -> Result<Datum, Fault> {
        if expr.ty.is_array() { self.array(expr) } else { self.value(expr).map(Datum::One) }
    }

    pub fn finite_in(&mut self, expr: &Expr, precision: Precision) -> Result<Value, Fault> {
        let value = precision.fit(self.value(expr)?);
        if value.is_finite() {
            Ok(value)
        } else {
            Err(Fault { span: expr.span, failure: Failure::overflow() })
        }
    }

    pub fn value(&mut self, expr: &Expr) -> Result<Value, Fault> {
        let operands = &expr.operands[..];
        let here = |failure| Fault { span: expr.span, failure };
        let precision = expr.working_precision();
        Ok(match expr.form {
            Form::Const(value) => value,
            Form::Bound(binder) => self.lookup(binder).1.one(),
            Form::Place(binder) => Value::Integer(self.lookup(binder).2.into()),
            Form::Time(clock) => Value::Number(clock.at(self.value(&operands[0])?.number() as u64)),
            Form::Apply(op) => {
                let mut values = [Value::Index(0); 3];
                for (value, operand) in values.iter_mut().zip(operands) {
                    *value = self.value(operand)?;
                }
                let value = precision.apply(op, &values[..operands.len()]);
                value.and_then(|value| self.setting.admit(value)).map_err(here)?
            }
            Form::If => {
                let branch = if self.value(&operands[0])?.is_true() { 1 } else { 2 };
                precision.fit(self.value(&operands[branch])?)
            }
            // A run over an array starts by naming it.
            Form::Let(binder) if operands[0].ty.is_array() => {
                let run = |this: &mut Self| {
                    let array = this.datum(&operands[0])?;
                    this.binding((binder, array, 0), |this| this.datum(&operands[1]))
                };
                self.once(expr, run)?.one()
            }
            Form::Let(binder) => {
                let value = self.datum(&operands[0])?;
                self.binding((binder, value, 0), |this| this.value(&operands[1]))?
            }
            Form::Field(field) => {
                let of = self.value(&operands[0])?.index();
                self.host.field(field, of, expr.ty).map_err(here)?
            }
            Form::Overlap => {
                let first = self.value(&operands[0])?;
                let second = self.value(&operands[1])?;
                Value::Boolean(self.vocabulary.overlap(first.index(), second.index()))
            }
            Form::Draw(draw) => {
                let mut key = self.host.key(draw);
                for member in operands {
                    key = key.with(self.value(member)?.number() as u64);
                }
                Value::Number(if draw.normal { key.normal() } else { key.open_unit() })
            }
            Form::Element => self.element(expr)?,
            Form::Query(query) => {
                let values = self.values(operands)?;
                self.host.query(query, &values).map_err(here)?
            }
            Form::Reduce(reduction, binder) if operands[0].ty == Type::Group(Member::Integer) => {
                self.once(expr, |this| this.reduce(expr, reduction, binder).map(Datum::One))?.one()
            }
            Form::Reduce(reduction, binder) if operands[0].ty == Type::Group(Member::Neighbour) => {
                self.reduce(expr, reduction, binder)?
            }
            Form::Reduce(reduction, binder) => match self.host.inputs_of(expr) {
                Some(inputs) => {
                    let group = self.value(&operands[0])?;
                    let inputs: Vec<_> = inputs.iter().map(|input| self.datum(input)).collect();
                    self.host.run(expr, group, &inputs)?
                }
                None => self.reduce(expr, reduction, binder)?,
            },
            Form::Ever(site) => {
                let id = operands.get(1).map(|id| self.value(id)).transpose()?;
                Value::Boolean(self.host.ever(site, id.map(|id| id.number() as u32)))
            }
            _ => self.host.read(expr)?.one(),
        })
    }

    fn values(&mut self, exprs: &[Arc<Expr>]) -> Result<Vec<Value>, Fault> {
        exprs.iter().map(|expr| self.finite(expr)).collect()
    }

    fn lookup(&self, binder: Binder) -> &(Binder, Datum, u32) {
        self.bound.iter().rfind(|entry| entry.0 == binder).expect("a name is used inside its scope")
    }

    fn binding<T>(&mut self, entry: (Binder, Datum, u32), body: impl FnOnce(&mut Self) -> T) -> T {
        self.bound.push(entry);
        let result = body(self);
        self.bound.pop();
        let names = self.bound.len();
        self.kept.retain(|kept| kept.names <= names);
        result
    }
}
