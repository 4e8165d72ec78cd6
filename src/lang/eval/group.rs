//! The meaning of a run over a group, a range or an array.

use super::{Evaluator, Fault, Host};
use crate::lang::operation::Failure;
use crate::lang::total::{Best, Total};
use crate::lang::{
    Binder, Datum, Expr, Field, Form, Member, Op, Precision, Reduction, Type, Value, quantile,
};
use std::sync::Arc;

enum Members {
    Reported { start: u32, len: u32 },
    Integers { first: i32, len: u32 },
    Listed(Vec<u32>),
}

impl<H: Host> Evaluator<'_, H> {
    fn members(&mut self, group: &Expr) -> Result<Members, Fault> {
        let operands = &group.operands[..];
        match group.form {
            Form::Range { first, len } => Ok(Members::Integers { first, len }),
            Form::Query(query) => {
                let values = self.values(operands)?;
                let listed = self.host.neighbours(query, &values).map(Members::Listed);
                listed.map_err(|failure| Fault { span: group.span, failure })
            }
            Form::If => {
                let branch = if self.value(&operands[0])?.is_true() { 1 } else { 2 };
                self.members(&operands[branch])
            }
            Form::Let(binder) => {
                let value = self.datum(&operands[0])?;
                self.binding((binder, value, 0), |this| this.members(&operands[1]))
            }
            _ => match self.value(group)? {
                Value::Group { start, len } => Ok(Members::Reported { start, len }),
                _ => unreachable!("a group is checked"),
            },
        }
    }

    /// Visits each member that passes the filter, and counts them.
    pub(super) fn each(
        &mut self,
        operands: &[Arc<Expr>],
        binder: Binder,
        mut visit: impl FnMut(&mut Self, Value) -> Result<(), Fault>,
    ) -> Result<i64, Fault> {
        let members = self.members(&operands[0])?;
        let len = match &members {
            Members::Reported { len, .. } | Members::Integers { len, .. } => *len,
            Members::Listed(actors) => actors.len() as u32,
        };
        let mut count = 0;
        self.runs += 1;
        let visited = (0..len).try_for_each(|place| {
            let member = match &members {
                Members::Reported { start, .. } => Value::Index(self.host.member(*start, place)),
                Members::Integers { first, .. } => {
                    Value::Integer(i64::from(*first) + i64::from(place))
                }
                Members::Listed(actors) => Value::Index(actors[place as usize]),
            };
            self.binding((binder, Datum::One(member), place), |this| {
                if this.value(&operands[1])?.is_true() {
                    count += 1;
                    visit(this, member)?;
                }
                Ok(())
            })
        });
        self.runs -= 1;
        if self.runs == 0 {
            self.kept.clear();
        }
        visited.map(|()| count)
    }

    pub(super) fn reduce(
        &mut self,
        expr: &Expr,
        reduction: Reduction,
        binder: Binder,
    ) -> Result<Value, Fault> {
        let operands = &expr.operands[..];
        let here = |failure| Fault { span: expr.span, failure };
        let Type::Group(member) = operands[0].ty else { unreachable!("a group is checked") };
        match reduction {
            Reduction::Count => self.each(operands, binder, |_, _| Ok(())).map(Value::Integer),
            Reduction::Sum | Reduction::Mean if member == Member::Integer => {
                self.add_in_order(expr, reduction, binder)
            }
            Reduction::Sum | Reduction::Mean => {
                let mut total = Total::default();
                let count = self.each(operands, binder, |this, _| {
                    this.value(&operands[2]).map(|term| total.add(term))
                })?;
                total.result(expr, count).and_then(|it| self.setting.admit(it)).map_err(here)
            }
            Reduction::Best { greatest, .. } => {
                let mut best = Best::new(greatest);
                let has_ids = member.ty() == Type::Actor;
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
            Reduction::Quantile(share) => {
                let mut values = Vec::new();
                self.each(operands, binder, |this, _| {
                    this.finite(&operands[2]).map(|value| values.push(value.number()))
                })?;
                let value = quantile(&mut values, f64::from_bits(share));
                value.map(Value::Number).ok_or_else(|| here(Failure::no_member()))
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
            Reduction::Array => unreachable!("an array is not one value"),
        }
    }

    /// A range has one order, so its sum needs no more than plain addition to be the same anywhere.
    fn add_in_order(
        &mut self,
        expr: &Expr,
        how: Reduction,
        binder: Binder,
    ) -> Result<Value, Fault> {
        let precision = expr.working_precision();
        let mut total = Value::zero(expr.ty);
        let count = self.each(&expr.operands, binder, |this, _| {
            let term = this.value(&expr.operands[2])?;
            let sum =
                precision.apply(Op::Add, &[total, term]).and_then(|it| this.setting.admit(it));
            total = sum.map_err(|failure| Fault { span: expr.span, failure })?;
            Ok(())
        })?;
        let divisor = precision.round(count.max(1) as f64);
        Ok(precision.fit(match (how, total) {
            (Reduction::Mean, Value::Number(sum)) => Value::Number(sum / divisor),
            (Reduction::Mean, Value::Vector(sum)) => Value::Vector(sum.map(|part| part / divisor)),
            _ => total,
        }))
    }
}
