//! What is known of an expression's value under one guess, and the faults that it has or may have.

use super::guess::{Doubt, Guess};
use super::interval::{Interval, Known, is_numeric};
use super::tracking::without_widening;
use super::transition::Leaning;
use crate::base::diagnostic::Span;
use crate::base::limits;
use crate::lang::eval::Fault;
use crate::lang::operation::Failure;
use crate::lang::{Binder, Cell, Expr, Field, Form, Op, Reduction, Setting, Type, Value};
use std::sync::Arc;

impl Guess<'_> {
    pub fn value(&mut self, expr: &Arc<Expr>, doubt: Doubt) -> Result<Known, Fault> {
        self.work += 1;
        Ok(match (expr.form, &expr.operands[..]) {
            _ if expr.ty == Type::Unknown => Known::Anything,
            (Form::Const(value), _) => Known::Exactly(value),
            (Form::Cell(cell), _) => self.read(cell, expr),
            (Form::Bound(binder), _) => {
                self.bound.iter().rfind(|it| it.0 == binder).map_or(Known::Anything, |it| it.1)
            }
            (Form::Apply(op), _) => self.apply(op, expr, doubt)?,
            (Form::If, _) => self.conditional(expr, doubt)?,
            (Form::Let(binder), [value, body]) => {
                let value = self.value(value, doubt)?;
                self.binding(binder, value, |guess| guess.value(body, doubt))?
            }
            (Form::Overlap, [first, second]) => {
                let words = &self.context.behaviour.vocabulary;
                let pair =
                    self.value(first, doubt)?.exact().zip(self.value(second, doubt)?.exact());
                // Without a scene, one name may be a tag of the other.
                let pair = pair.filter(|(first, second)| first == second || !words.open);
                let overlap =
                    pair.map(|(first, second)| words.overlap(first.index(), second.index()));
                overlap.map_or(Known::Anything, |it| Known::Exactly(Value::Boolean(it)))
            }
            (Form::OneOf { is_open: false, .. }, values) => {
                let place = self.value_in_this_tick(expr);
                self.value(&values[place], doubt)?
            }
            (Form::Now, _) => Known::Between(Interval::UNSIGNED),
            (Form::Time(_), _) => Known::Between(Interval::new(0, f64::MAX)),
            (Form::Draw(draw), _) if !draw.normal => {
                Known::Between(Interval::new(0f64.next_up(), 1f64.next_down()))
            }
            (Form::Field(field), [of]) => self.field(field, of, expr)?,
            (Form::Array | Form::Element | Form::Replace | Form::Query(_), operands) => {
                // Arrays and the world are not tracked, but an index may have a fault.
                operands.iter().try_for_each(|it| self.value(it, Doubt::GiveUp).map(drop))?;
                Known::Anything
            }
            (Form::Reduce(how, binder), [group, rest @ ..])
                if matches!(group.form, Form::Range { .. })
                    || matches!(how, Reduction::Quantile(_)) =>
            {
                self.binding(binder, Known::Anything, |guess| {
                    rest.iter().for_each(|part| _ = guess.speculate(part))
                });
                Known::Anything
            }
            (Form::Reduce(reduction, binder), _) => self.reduce(reduction, binder, expr, doubt)?,
            _ => self.word_in_company(expr)?,
        })
    }

    pub fn binding<T>(
        &mut self,
        binder: Binder,
        value: Known,
        body: impl FnOnce(&mut Self) -> T,
    ) -> T {
        self.bound.push((binder, value));
        let result = body(self);
        self.bound.pop();
        result
    }

    /// The value of what may not be reached, or `None` if it then has a fault.
    pub fn speculate(&mut self, expr: &Arc<Expr>) -> Option<Known> {
        let was_speculating = std::mem::replace(&mut self.is_speculating, true);
        let value = self.value(expr, Doubt::GiveUp);
        self.is_speculating = was_speculating;
        value.map_err(|fault| self.risks.push(fault)).ok()
    }

    fn apply(&mut self, op: Op, expr: &Expr, doubt: Doubt) -> Result<Known, Fault> {
        let operands = &expr.operands[..];
        let mut known = [Known::Anything; 3];
        for (known, operand) in known.iter_mut().zip(operands) {
            *known = self.value(operand, doubt)?;
        }
        let known = &known[..operands.len()];
        let precision = expr.working_precision();
        let exactly = |values: &[Value]| {
            let value = precision.apply(op, values).and_then(|it| Setting::Rule.admit(it));
            value.map_err(|failure| Fault { span: expr.span, failure })
        };
        if let Some(values) = known.iter().map(|it| it.exact()).collect::<Option<Vec<_>>>() {
            return exactly(&values).map(Known::Exactly);
        }
        let last = operands.len() - 1;
        if let Op::Divide | Op::Remainder = op {
            let zero = Value::zero(expr.ty);
            known[last].exact().map(|divisor| exactly(&[zero, divisor])).transpose()?;
            let count = without_widening(&operands[last]);
            if let (Form::Cell(cell), Type::Integer, false) =
                (count.form, count.ty, self.is_speculating)
                && self.read(cell, count).bounds(count.ty).contains(0.0)
            {
                self.risks.extend(exactly(&[zero, zero]).err());
            }
        }
        if !operands.iter().all(|operand| is_numeric(operand.ty)) {
            let is_length = op == Op::Distance;
            return Ok(Known::of(is_length.then(|| Interval::new(0, f64::MAX)), expr.ty));
        }
        let [left, right] = [0, last].map(|at| match operands[at].ty {
            Type::Number => known[at].bounds(Type::Number).rounded(precision),
            ty => known[at].bounds(ty),
        });
        if matches!(op, Op::Less | Op::AtMost | Op::Equal) {
            return Ok(Known::of(left.compared(op, right).map(Interval::at), Type::Boolean));
        }
        if let Op::Index(len) = op {
            let inside = left.meet(Interval::new(0, len - 1));
            let fault = || Fault { span: expr.span, failure: Failure::no_element("this", len) };
            let is_bounded = left.high < f64::from(i32::MAX) && left.low > f64::from(i32::MIN);
            let may_miss = is_bounded && inside.is_some_and(|it| it != left);
            self.risks.extend((may_miss && !self.is_speculating).then(fault));
            return Ok(Known::of(Some(inside.ok_or_else(fault)?), expr.ty));
        }
        if let Op::Within(low, high) = op {
            self.stay_within(left, (low, high), expr.span)?;
        }
        let bounds = left.apply(op, right, expr.ty).filter(|_| is_numeric(expr.ty));
        let bounds =
            bounds.map(|it| if expr.ty == Type::Number { it.rounded(precision) } else { it });
        Ok(Known::of(bounds.and_then(|it| it.meet(Interval::whole(expr.ty))), expr.ty))
    }

    /// The part of a value that is in a range. To have none is a fault, and to have more is a risk.
    pub fn stay_within(
        &mut self,
        value: Interval,
        (low, high): (i32, i32),
        span: Span,
    ) -> Result<Interval, Fault> {
        let inside = value.meet(Interval::new(low, high));
        let what = value.exact().map_or("this".into(), |it| it.to_string());
        let fault = || {
            let hint = "widen the range, or keep the value inside it with `clamp`";
            Fault {
                span,
                failure: Failure::new(format!("{what} is outside the range {low}..{high}"), hint),
            }
        };
        self.risks.extend(inside.is_some_and(|it| it != value && !self.is_speculating).then(fault));
        inside.ok_or_else(fault)
    }

    fn conditional(&mut self, expr: &Expr, doubt: Doubt) -> Result<Known, Fault> {
        let [condition, yes, no] = &expr.operands[..] else {
            unreachable!("an `if` has three parts")
        };
        let is_worth_a_guess = doubt == Doubt::TryBoth
            && (!expr.ty.has_numbers() || self.facts.of_expression(condition).is_some());
        let holds = match is_worth_a_guess {
            true => Some(self.truth(condition)?),
            false => self.value(condition, Doubt::GiveUp)?.exact().map(Value::is_true),
        };
        let value = match holds {
            Some(holds) => self.value(if holds { yes } else { no }, doubt)?,
            None => {
                let both = [self.speculate(yes), self.speculate(no)].into_iter().flatten();
                both.reduce(|yes, no| yes.or(no, expr.ty)).unwrap_or(Known::Anything)
            }
        };
        Ok(match value {
            Known::Exactly(value) => Known::Exactly(expr.working_precision().fit(value)),
            Known::Between(bounds) if expr.ty == Type::Number => {
                Known::of(Some(bounds.rounded(expr.working_precision())), expr.ty)
            }
            other => other,
        })
    }

    /// Which of a changing param's values it has. Only the first is sure to come.
    fn value_in_this_tick(&mut self, param: &Arc<Expr>) -> usize {
        let fact = self.facts.of_expression(param).map(|fact| self.facts.of_members(fact));
        if let Some(known) = fact.and_then(|fact| self.now.bounds_of(fact)) {
            return known.low as usize;
        }
        let place = self.choices.choose_data(param.operands.len());
        self.leanings.push(match place {
            0 => Leaning::AsItStarts(param.span),
            _ => Leaning::Untracked(param.span),
        });
        fact.into_iter().for_each(|fact| self.now.learn(fact, Interval::at(place as u32)));
        place
    }

    fn field(&mut self, field: Field, of: &Arc<Expr>, expr: &Expr) -> Result<Known, Fault> {
        let whose = self.value(of, Doubt::GiveUp)?.exact();
        if let (Some(company), Some(whose)) = (self.context.company, whose) {
            let known = company.field(field, whose.index(), of.ty, expr.ty);
            return known.map_err(|failure| Fault { span: expr.span, failure });
        }
        Ok(match (field, of.form, self.context.behaviour.kind) {
            (Field::Kind, Form::Me, Some(kind)) => Known::Exactly(Value::Index(kind)),
            (Field::Id, ..) => Known::Between(Interval::UNSIGNED),
            _ => Known::Anything,
        })
    }

    /// A group from a sensor has a member, so what is worked out for each is reached.
    fn reduce(
        &mut self,
        reduction: Reduction,
        binder: Binder,
        expr: &Arc<Expr>,
        doubt: Doubt,
    ) -> Result<Known, Fault> {
        let [group, filter, terms @ ..] = &expr.operands[..] else {
            unreachable!("it has a group")
        };
        if let Some(Value::Group { start: members, .. }) = self.value(group, doubt)?.exact()
            && let Some(known) = self.reduce_in_company(expr, members, doubt)?
        {
            return Ok(known);
        }
        self.binding(binder, Known::Anything, |guess| {
            let passes = guess.value(filter, Doubt::GiveUp)?.exact().map(Value::is_true);
            let mut last = Known::Anything;
            for term in terms.iter().filter(|_| passes != Some(false)) {
                last = match passes {
                    Some(_) => guess.value(term, Doubt::GiveUp)?,
                    None => guess.speculate(term).unwrap_or(Known::Anything),
                };
            }
            Ok(match (reduction, passes) {
                (Reduction::Count, Some(false)) => Known::Exactly(Value::Integer(0)),
                (Reduction::Count, _) => {
                    let has_one = passes.is_some() && guess.context.company.is_none();
                    Known::Between(Interval { low: has_one.into(), ..Interval::UNSIGNED })
                }
                (Reduction::Best { .. }, Some(false)) => {
                    return Err(Fault { span: expr.span, failure: Failure::no_member() });
                }
                (Reduction::Best { member: false, .. }, _) if expr.ty == Type::Integer => last,
                _ => Known::Anything,
            })
        })
    }

    /// A cell that was given untracked data takes each of its values in turn, once it is read.
    fn read(&mut self, cell: Cell, expr: &Expr) -> Known {
        let Some(place) = self.context.cells.iter().position(|known| known.0 == cell) else {
            return self.sensed.iter().rfind(|it| it.0 == cell).map_or(Known::Anything, |it| it.1);
        };
        let behaviour = self.context.behaviour;
        let range = match (expr.ty, cell) {
            (Type::Boolean, _) => Some((0, 1)),
            (Type::Enum(which), _) => {
                Some((0, behaviour.vocabulary.enums[which as usize].variants.len() as i32 - 1))
            }
            (_, Cell::Var(var)) => behaviour.program.vars[var].range,
            _ => None,
        };
        let mut held = self.now.values[place];
        if let Some((low, high)) = range {
            let bounds = *held.get_or_insert(Interval::new(low, high));
            let ways = bounds.high - bounds.low + 1.0;
            if ways > 1.0 && ways <= limits::GUESSED_VALUES as f64 {
                let step = self.choose_data(ways as usize, expr.span);
                held = Some(Interval::at(bounds.low + step as f64));
                self.now.values[place] = held;
            }
        }
        Known::of(held, expr.ty)
    }
}
