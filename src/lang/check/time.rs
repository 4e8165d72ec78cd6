//! Conditions on `time`, which hold at the tick that arithmetic on paper gives.
//!
//! `time - 0.4` is a hair under 0.3 when `time` is 0.7. So wherever a step would turn on such a
//! hair (a comparison, `floor` or `%`), a value that comes from `time` is given a little slack.

use super::Checker;
use crate::base::diagnostic::Span;
use crate::lang::expr::{Expr, Form};
use crate::lang::operation::Op;
use crate::lang::types::{Type, Value};
use std::sync::Arc;

/// The slack as a share of the time, which covers the rounding of a million sums.
const SHARE_OF_TIME: f64 = 1e-10;
/// The most slack, as a share of a tick.
const SHARE_OF_TICK: f64 = 1e-3;

impl Checker<'_> {
    /// How far a value moves when `time` moves by one, as far as sums and constant factors tell.
    fn rate_in_time(&self, expr: &Expr) -> f64 {
        let rate = |place: usize| self.rate_in_time(&expr.operands[place]);
        let factor = |place: usize| Some(expr.operands[place].constant()?.number().abs());
        match expr.form {
            _ if expr.ty != Type::Number => 0.0,
            Form::Time(_) => 1.0,
            Form::Bound(_) | Form::Local(_) => {
                self.timed_names.iter().find(|it| it.0 == expr.form).map_or(0.0, |it| it.1)
            }
            Form::Let(_) => rate(1),
            Form::If => rate(1).max(rate(2)),
            Form::Apply(Op::Add | Op::Subtract | Op::Min | Op::Max) => rate(0).max(rate(1)),
            Form::Apply(Op::Negate | Op::Abs | Op::Remainder) => rate(0),
            Form::Apply(Op::Multiply) if let Some(factor) = factor(0) => factor * rate(1),
            Form::Apply(Op::Multiply) if let Some(factor) = factor(1) => factor * rate(0),
            Form::Apply(Op::Divide) if let Some(divisor) = factor(1).filter(|it| *it > 0.0) => {
                rate(0) / divisor
            }
            _ => 0.0,
        }
    }

    /// Lets a name stand for a value that may come from `time`.
    pub(super) fn note_time_in(&mut self, name: Form, value: &Expr) {
        let rate = self.rate_in_time(value);
        self.timed_names.extend((rate > 0.0).then_some((name, rate)));
    }

    fn slack(&mut self, rate: f64, span: Span) -> Option<Arc<Expr>> {
        let time = self.word("time", span)?;
        let number = |number| self.constant(Value::Number(number), Type::Number, span);
        let apply = |op, operands: [_; 2]| self.apply(op, operands.into(), Type::Number, span);
        let share = apply(Op::Multiply, [time, number(rate * SHARE_OF_TIME)]);
        Some(apply(Op::Min, [share, number(rate * SHARE_OF_TICK * self.vocabulary.dt)]))
    }

    /// [`Self::apply`], with slack if the operation needs any.
    pub(super) fn apply_on_paper(
        &mut self,
        op: Op,
        operands: Vec<Arc<Expr>>,
        ty: Type,
        span: Span,
    ) -> Arc<Expr> {
        let timed = match op {
            Op::Less | Op::AtMost | Op::Equal => &operands[..],
            Op::Floor | Op::Remainder => &operands[..1],
            _ => &[],
        };
        let rate = timed.iter().map(|operand| self.rate_in_time(operand)).fold(0.0, f64::max);
        let slack = if rate > 0.0 && rate.is_finite() { self.slack(rate, span) } else { None };
        let Some(slack) = slack else { return self.apply(op, operands, ty, span) };
        let left = operands[0].clone();
        let right = operands[operands.len() - 1].clone();
        let number = |op, operands: Vec<_>| self.apply(op, operands, Type::Number, span);
        match op {
            Op::Less | Op::AtMost if self.rate_in_time(&left) > 0.0 => {
                let shift = if op == Op::Less { Op::Add } else { Op::Subtract };
                self.apply(op, vec![number(shift, vec![left, slack]), right], ty, span)
            }
            Op::Less | Op::AtMost => {
                let shift = if op == Op::Less { Op::Subtract } else { Op::Add };
                self.apply(op, vec![left, number(shift, vec![right, slack])], ty, span)
            }
            Op::Equal => {
                let gap = number(Op::Abs, vec![number(Op::Subtract, vec![left, right])]);
                self.apply(Op::AtMost, vec![gap, slack], ty, span)
            }
            Op::Floor => self.apply(op, vec![number(Op::Add, vec![left, slack])], ty, span),
            _ => self.remainder_on_paper(left, right, slack, span),
        }
    }

    /// One that is within the slack of nothing, or of a whole period, is zero.
    fn remainder_on_paper(
        &mut self,
        time: Arc<Expr>,
        period: Arc<Expr>,
        slack: Arc<Expr>,
        span: Span,
    ) -> Arc<Expr> {
        self.sharing(period, |checker, period| {
            let plain =
                checker.apply(Op::Remainder, vec![time, period.clone()], Type::Number, span);
            checker.sharing(plain, |checker, plain| {
                let number = |op, operands: Vec<_>| checker.apply(op, operands, Type::Number, span);
                let to_go =
                    number(Op::Subtract, vec![number(Op::Abs, vec![period]), plain.clone()]);
                let gap = number(Op::Min, vec![plain.clone(), to_go]);
                let is_whole = checker.apply(Op::AtMost, vec![gap, slack], Type::Boolean, span);
                let zero = checker.constant(Value::Number(0.0), Type::Number, span);
                checker.conditional(is_whole, zero, plain, span)
            })
        })
    }
}
