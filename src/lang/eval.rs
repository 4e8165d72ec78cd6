//! The meaning of an expression: a plain walk over its tree.
//!
//! It works out scenes, metrics and newborns, and it is the oracle for compiled rules.

use super::expr::{Binder, Draw, Expr, Field, Form, Reduction};
use super::operation::{Failure, Op, Precision};
use super::types::{Type, Value};
use super::vocabulary::Vocabulary;
use crate::diagnostic::{Diagnostic, Span};
use crate::math::Key;
use std::sync::Arc;

/// A sum puts the k-th member in lane k mod 8, then adds up the lanes by [`add_lanes`].
pub const SUM_LANES: usize = 8;

#[inline(always)]
pub fn add_lanes<T: Copy>(lanes: [T; SUM_LANES], add: impl Fn(T, T) -> T) -> T {
    let [a, b, c, d] = [0, 1, 2, 3].map(|lane| add(lanes[lane], lanes[lane + 4]));
    add(add(a, c), add(b, d))
}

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

    /// Whether the condition at `site` holds now or ever did, for this id.
    fn ever(&mut self, site: u64, _id: i64, _holds: bool) -> bool {
        unreachable!("`ever` {site} stands outside a metric")
    }
}

pub struct Evaluator<'a, H> {
    pub host: H,
    precision: Precision,
    vocabulary: &'a Vocabulary,
    /// Each name in scope, with its place in its group if it is a member.
    bound: Vec<(Binder, Value, u32)>,
    /// The outermost of those names that has been read.
    outermost: usize,
    /// In a metric, each inner run over a group that reads no outer name, by its address. Without
    /// this, the spread of a flock about its mean would take the square of its size.
    invariants: Vec<(usize, Value)>,
}

impl<'a, H: Host> Evaluator<'a, H> {
    pub fn new(host: H, precision: Precision, vocabulary: &'a Vocabulary) -> Self {
        Self {
            host,
            precision,
            vocabulary,
            bound: Vec::new(),
            outermost: 0,
            invariants: Vec::new(),
        }
    }

    /// A value that is fit to be stored or sent.
    pub fn finite(&mut self, expr: &Expr) -> Result<Value, Fault> {
        let value = self.value(expr)?;
        if value.is_finite() {
            Ok(value)
        } else {
            Err(Fault { span: expr.span, failure: Failure::overflow() })
        }
    }

    pub fn value(&mut self, expr: &Expr) -> Result<Value, Fault> {
        let operands = &expr.operands[..];
        let here = |failure| Fault { span: expr.span, failure };
        Ok(match expr.form {
            Form::Const(value) => value,
            Form::Bound(binder) => self.lookup(binder).1,
            Form::Place(binder) => Value::Index(self.lookup(binder).2),
            Form::Apply(op) => {
                let mut values = [Value::Index(0); 3];
                for (value, operand) in values.iter_mut().zip(operands) {
                    *value = self.value(operand)?;
                }
                self.precision.apply(op, &values[..operands.len()]).map_err(here)?
            }
            Form::If => {
                let branch = if self.value(&operands[0])?.is_true() { 1 } else { 2 };
                self.value(&operands[branch])?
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
                let (first, second) = (self.value(&operands[0])?, self.value(&operands[1])?);
                Value::Boolean(self.vocabulary.overlap(first.index(), second.index()))
            }
            Form::Draw(draw) => {
                let mut key = self.host.key(draw);
                for place in operands {
                    key = key.with(self.value(place)?.index().into());
                }
                Value::Number(f64::from(if draw.normal { key.normal() } else { key.unit() }))
            }
            Form::Reduce(reduction, binder) => self.reduce_once(expr, reduction, binder)?,
            Form::Ever(site) => {
                let holds = self.value(&operands[0])?.is_true();
                let id = operands.get(1).map(|id| self.value(id)).transpose()?;
                Value::Boolean(self.host.ever(site, id.map_or(-1, |id| id.number() as i64), holds))
            }
            _ => self.host.read(expr)?,
        })
    }

    fn lookup(&mut self, binder: Binder) -> (Binder, Value, u32) {
        let index = self
            .bound
            .iter()
            .rposition(|entry| entry.0 == binder)
            .expect("a name is used inside its scope");
        self.outermost = self.outermost.min(index);
        self.bound[index]
    }

    fn reduce_once(
        &mut self,
        expr: &Expr,
        reduction: Reduction,
        binder: Binder,
    ) -> Result<Value, Fault> {
        let (address, depth) = (std::ptr::from_ref(expr).addr(), self.bound.len());
        if let Some((_, value)) = self.invariants.iter().find(|known| known.0 == address) {
            return Ok(*value);
        }
        let before = std::mem::replace(&mut self.outermost, depth);
        let value = self.reduce(expr, reduction, binder)?;
        if self.precision == Precision::Double && depth > 0 && self.outermost >= depth {
            self.invariants.push((address, value));
        }
        self.outermost = self.outermost.min(before);
        Ok(value)
    }

    fn binding<T>(&mut self, entry: (Binder, Value, u32), body: impl FnOnce(&mut Self) -> T) -> T {
        self.bound.push(entry);
        let result = body(self);
        self.bound.pop();
        result
    }

    /// Visits each member that passes the filter, with its place, and counts them.
    fn each(
        &mut self,
        operands: &[Arc<Expr>],
        binder: Binder,
        mut visit: impl FnMut(&mut Self, usize, Value) -> Result<(), Fault>,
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
                    visit(this, place as usize, member)?;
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
        let (operands, precision) = (&expr.operands[..], self.precision);
        let here = |failure| Fault { span: expr.span, failure };
        match reduction {
            Reduction::Count if operands[1].constant().is_some_and(Value::is_true) => {
                Ok(Value::Integer(self.value(&operands[0])?.lanes().last().map_or(0, i64::from)))
            }
            Reduction::Count => self.each(operands, binder, |_, _, _| Ok(())).map(Value::Integer),
            Reduction::Sum if expr.ty == Type::Integer => {
                let mut total = Some(0i64);
                self.each(operands, binder, |this, _, _| {
                    let Value::Integer(term) = this.value(&operands[2])? else {
                        unreachable!("a sum is checked")
                    };
                    total = total.and_then(|total| total.checked_add(term));
                    Ok(())
                })?;
                precision.integer(total).map_err(here)
            }
            Reduction::Sum | Reduction::Mean => {
                self.sum(expr, binder, reduction == Reduction::Mean)
            }
            Reduction::Best { greatest, member: wants_member } => {
                let mut best: Option<(Value, Value)> = None;
                self.each(operands, binder, |this, _, member| {
                    let value = this.value(&operands[2])?;
                    let beats = |old: Value| {
                        if greatest {
                            old.number() < value.number()
                        } else {
                            value.number() < old.number()
                        }
                    };
                    if best.is_none_or(|(old, _)| beats(old)) {
                        best = Some((value, member));
                    }
                    Ok(())
                })?;
                let empty =
                    || Failure::new("there is no member to choose from", "test with `any` first");
                best.map(|(value, member)| if wants_member { member } else { value })
                    .ok_or_else(|| here(empty()))
            }
            Reduction::Collect => {
                let mut lanes = Vec::new();
                self.each(operands, binder, |this, _, _| {
                    operands[2..].iter().try_for_each(|part| {
                        this.finite(part).map(|value| lanes.extend(value.lanes()))
                    })
                })?;
                Ok(self
                    .host
                    .collect(&lanes, operands[2..].iter().map(|part| part.ty.lanes()).sum()))
            }
        }
    }

    fn sum(&mut self, expr: &Expr, binder: Binder, mean: bool) -> Result<Value, Fault> {
        let precision = self.precision;
        let add = |left, right| {
            precision.apply(Op::Add, &[left, right]).expect("adding numbers cannot fail")
        };
        let mut lanes = [Value::from_lanes(expr.ty, |_| 0); SUM_LANES];
        let count = self.each(&expr.operands, binder, |this, place, _| {
            lanes[place % SUM_LANES] =
                add(lanes[place % SUM_LANES], this.value(&expr.operands[2])?);
            Ok(())
        })?;
        let divisor = if mean { precision.round(count.max(1) as f64) } else { 1.0 };
        Ok(match add_lanes(lanes, add) {
            Value::Vector(total) => {
                Value::Vector(total.map(|part| precision.round(part / divisor)))
            }
            total => Value::Number(precision.round(total.number() / divisor)),
        })
    }
}
