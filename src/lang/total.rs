//! What a run over a group gathers. The order of the members changes nothing.

use super::expr::{Expr, Form, Reduction};
use super::operation::Failure;
use super::precision::Precision;
use super::types::{Type, Value};
use crate::base::math::ExactSum;
use glam::DVec3;

/// A sum of integers, numbers or vectors.
#[derive(Default, serde::Serialize, serde::Deserialize)]
pub struct Total {
    pub integer: i128,
    pub parts: [ExactSum; 3],
}

/// The member with the least or the greatest value so far.
#[derive(serde::Serialize, serde::Deserialize)]
pub struct Best {
    greatest: bool,
    /// Its value, its id, and itself.
    leader: Option<(Value, u32, Value)>,
}

impl Precision {
    #[inline]
    pub fn round_sum(self, sum: &ExactSum) -> f64 {
        match self {
            Self::Single => sum.single().into(),
            Self::Double => sum.double(),
        }
    }
}

impl Total {
    pub fn add(&mut self, term: Value) {
        match term {
            Value::Integer(integer) => self.integer += i128::from(integer),
            Value::Vector(vector) => (0..3).for_each(|axis| self.parts[axis].add(vector[axis])),
            _ => self.parts[0].add(term.number()),
        }
    }

    pub fn merge(&mut self, other: &Self) {
        self.integer += other.integer;
        self.parts.iter_mut().zip(&other.parts).for_each(|(own, theirs)| own.merge(theirs));
    }

    /// The value of a `sum` or a `mean` that had so many terms.
    pub fn result(&self, run: &Expr, count: i64) -> Result<Value, Failure> {
        let precision = run.working_precision();
        let is_mean = matches!(run.form, Form::Reduce(Reduction::Mean, _));
        let divisor = if is_mean { precision.round(count.max(1) as f64) } else { 1.0 };
        let part = |axis: usize| precision.round(precision.round_sum(&self.parts[axis]) / divisor);
        Ok(match run.ty {
            Type::Integer => {
                Value::Integer(self.integer.try_into().map_err(|_| Failure::integer_overflow())?)
            }
            Type::Vector => Value::Vector(DVec3::new(part(0), part(1), part(2))),
            _ => Value::Number(part(0)),
        })
    }
}

impl Best {
    pub fn new(greatest: bool) -> Self {
        Self { greatest, leader: None }
    }

    /// Of equal values the lower id wins, and of equal ids the first.
    #[inline]
    pub fn offer(&mut self, value: Value, id: u32, member: Value) {
        let is_below = |low: Value, high: Value| match (low, high) {
            (Value::Integer(low), Value::Integer(high)) => low < high,
            _ => low.number() < high.number(),
        };
        let beats = |(old, old_id, _): (Value, u32, Value)| match self.greatest {
            _ if value == old => id < old_id,
            true => is_below(old, value),
            false => is_below(value, old),
        };
        if self.leader.is_none_or(beats) {
            self.leader = Some((value, id, member));
        }
    }

    pub fn merge(&mut self, other: &Self) {
        other.leader.into_iter().for_each(|(value, id, member)| self.offer(value, id, member));
    }

    /// Gives the member another name, by its id.
    pub fn rename(&mut self, name: impl FnOnce(u32) -> Value) {
        self.leader = self.leader.map(|(value, id, _)| (value, id, name(id)));
    }

    /// The value or the member, as the run asks.
    pub fn result(&self, run: &Expr) -> Result<Value, Failure> {
        let (value, _, member) = self.leader.ok_or_else(Failure::no_member)?;
        let wants_member =
            matches!(run.form, Form::Reduce(Reduction::Best { member: true, .. }, _));
        Ok(if wants_member { member } else { value })
    }
}
