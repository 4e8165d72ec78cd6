//! The meaning of an expression: a plain walk over its tree.
//!
//! It works out scenes, metrics and newborns, and it is the oracle for compiled rules.

use super::expr::{Binder, Draw, Expr, Field, Form, Reduction, Setting};
use super::operation::Failure;
use super::precision::Precision;
use super::total::{Best, Total};
use super::types::{Member, Type, Value};
use super::vocabulary::Vocabulary;
use crate::base::diagnostic::{Diagnostic, Span};
use crate::base::math::Key;
use std::sync::Arc;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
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
    fn read(&mut self, leaf: &Expr) -> Result<Value, Fault>;

    fn key(&mut self, draw: Draw) -> Key;

    fn field(&mut self, field: Field, _of: u32, _ty: Type) -> Result<Value, Failure> {
        unreachable!("{field:?} was read where there is no actor")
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
        _inputs: &[Result<Value, Fault>],
    ) -> Result<Value, Fault> {
        unreachable!("{:?} has no inputs", run.form)
    }
}

pub struct Evaluator<'a, H> {
    pub host: H,
    setting: Setting,
    vocabulary: &'a Vocabulary,
    /// Each name in scope, with its place in its group if it is a member.
    bound: Vec<(Binder, Value, u32)>,
}

impl<'a, H: Host> Evaluator<'a, H> {
    pub fn new(host: H, setting: Setting, vocabulary: &'a Vocabulary) -> Self {
        Self { host, setting, vocabulary, bound: Vec::new() }
    }

    /// A value that is fit to be stored.
    pub fn finite(&mut self, expr: &Expr) -> Result<Value, Fault> {
        self.finite_in(expr, Precision::Double)
    }

    /// The lanes of a value that is fit to be sent.
    pub fn lanes(
        &mut self,
        expr: &Expr,
        precision: Precision,
    ) -> Result<impl Iterator<Item = u32> + use<H>, Fault> {
        Ok(self.finite_in(expr, precision)?.lanes(precision))
    }

    fn finite_in(&mut self, expr: &Expr, precision: Precision) -> Result<Value, Fault> {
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
            Form::Bound(binder) => self.lookup(binder).1,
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
            Form::Let(binder) => {
                let value = self.value(&operands[0])?;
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
            Form::Reduce(reduction, binder) => match self.host.inputs_of(expr) {
                Some(inputs) => {
                    let group = self.value(&operands[0])?;
                    let inputs: Vec<_> = inputs.iter().map(|input| self.value(input)).collect();
                    self.host.run(expr, group, &inputs)?
                }
                None => self.reduce(expr, reduction, binder)?,
            },
            Form::Ever(site) => {
                let id = operands.get(1).map(|id| self.value(id)).transpose()?;
                Value::Boolean(self.host.ever(site, id.map(|id| id.number() as u32)))
            }
            _ => self.host.read(expr)?,
        })
    }

    fn lookup(&self, binder: Binder) -> (Binder, Value, u32) {
        *self
            .bound
            .iter()
            .rfind(|entry| entry.0 == binder)
            .expect("a name is used inside its scope")
    }

    fn binding<T>(&mut self, entry: (Binder, Value, u32), body: impl FnOnce(&mut Self) -> T) -> T {
        self.bound.push(entry);
        let result = body(self);
        self.bound.pop();
        result
    }

    /// Visits each member that passes the filter, and counts them.
    fn each(
        &mut self,
        operands: &[Arc<Expr>],
        binder: Binder,
        mut visit: impl FnMut(&mut Self, Value) -> Result<(), Fault>,
    ) -> Result<i64, Fault> {
        let Value::Group { start, len } = self.value(&operands[0])? else {
            unreachable!("a group is checked")
        };
        let mut count = 0;
        for place in 0..len {
            let member = Value::Index(self.host.member(start, place));
            self.binding((binder, member, place), |this| {
                if this.value(&operands[1])?.is_true() {
                    count += 1;
                    visit(this, member)?;
                }
                Ok(())
            })?;
        }
        Ok(count)
    }

    fn reduce(
        &mut self,
        expr: &Expr,
        reduction: Reduction,
        binder: Binder,
    ) -> Result<Value, Fault> {
        let operands = &expr.operands[..];
        let here = |failure| Fault { span: expr.span, failure };
        match reduction {
            Reduction::Count if operands[1].constant().is_some_and(Value::is_true) => {
                Ok(Value::Integer(self.value(&operands[0])?.members().len() as i64))
            }
            Reduction::Count => self.each(operands, binder, |_, _| Ok(())).map(Value::Integer),
            Reduction::Sum | Reduction::Mean => {
                let mut total = Total::default();
                let count = self.each(operands, binder, |this, _| {
                    this.value(&operands[2]).map(|term| total.add(term))
                })?;
                total.result(expr, count).and_then(|it| self.setting.admit(it)).map_err(here)
            }
            Reduction::Best { greatest, .. } => {
                let mut best = Best::new(greatest);
                let has_ids = operands[0].ty == Type::Group(Member::Actor);
                self.each(operands, binder, |this, member| {
                    let value = this.finite(&operands[2])?;
                    let id =
                        has_ids.then(|| this.host.field(Field::Id, member.index(), Type::Integer));
                    let id = id.transpose().map_err(here)?.map_or(0, |id| id.number() as u32);
                    best.offer(value, id, member);
                    Ok(())
                })?;
                best.result(expr).map_err(here)
            }
            Reduction::Collect => {
                let mut lanes = Vec::new();
                self.each(operands, binder, |this, _| {
                    operands[2..].iter().try_for_each(|part| {
                        this.lanes(part, Precision::Double).map(|own| lanes.extend(own))
                    })
                })?;
                let width = operands[2..].iter().map(|part| part.ty.lanes(Precision::Double)).sum();
                Ok(self.host.collect(&lanes, width))
            }
        }
    }
}
