//! Statistics and whole draws. Most are written out as sums and counts.

use super::Checker;
use super::group::Comprehension;
use crate::base::diagnostic::Span;
use crate::base::limits;
use crate::lang::operation::Math;
use crate::lang::syntax::{Argument, Expression};
use crate::lang::types::Element;
use crate::lang::{Expr, Form, Op, Precision, Reduction, Type, Value};
use std::sync::Arc;

impl Checker<'_> {
    /// The same number or vector in 64 bits, so that what follows is worked out in those.
    pub(super) fn widened(&mut self, value: Arc<Expr>, ty: Type) -> Arc<Expr> {
        let span = value.span;
        let operands = vec![self.coerce(value, ty, span), self.constant(Value::zero(ty), ty, span)];
        Expr::with_precision(Form::Apply(Op::Add), operands, ty, Some(Precision::Double), span)
    }

    /// That of a sample, as in R, pandas and NetLogo. With fewer than two members it is zero.
    pub(super) fn variance(&mut self, each: Comprehension, span: Span) -> Arc<Expr> {
        let value = self.widened(each.value.clone(), Type::Number);
        let values = [value.clone()];
        let mean = self.reduce(Reduction::Mean, each.clone(), &values, Type::Number, span);
        self.sharing(mean, |checker, mean| {
            let apart = checker.binary("-", value, mean, span);
            let square =
                checker.sharing(apart, |checker, it| checker.binary("*", it.clone(), it, span));
            let sum = checker.reduce(Reduction::Sum, each.clone(), &[square], Type::Number, span);
            let count = checker.reduce(Reduction::Count, each, &[], Type::Integer, span);
            let one = checker.integer(1, span);
            let others = checker.binary("-", count, one.clone(), span);
            let divisor = checker.arithmetic(Op::Max, "max", vec![others, one], span);
            checker.binary("/", sum, divisor, span)
        })
    }

    /// With no share, the median.
    pub(super) fn quantile(
        &mut self,
        share: Option<&Expression>,
        each: &Argument,
        span: Span,
    ) -> Arc<Expr> {
        let given = share.map(|share| self.expecting(share, Type::Number));
        let each = self.comprehension(each);
        let value = self.coerce(each.value.clone(), Type::Number, each.value.span);
        let share = given.as_ref().map_or(Some(0.5), |it| self.first_value(it).map(Value::number));
        match (share.filter(|share| (0.0..=1.0).contains(share)), given) {
            (Some(share), _) => self.reduce(
                Reduction::Quantile(share.to_bits()),
                each,
                &[value],
                Type::Number,
                span,
            ),
            (None, Some(given)) if !given.is_unknowable() => {
                let hint = "give a fixed share from 0 to 1, such as 0.9 for the 90th percentile";
                self.error(given.span, "this will not do for a quantile", hint)
            }
            _ => self.unknown(span),
        }
    }

    /// As in NumPy, the last bin holds its upper edge too, and what lies outside is left out.
    pub(super) fn histogram(
        &mut self,
        bins: &[Argument],
        each: &Argument,
        span: Span,
    ) -> Arc<Expr> {
        let [low, high] = [0, 1].map(|at| self.expecting(&bins[at].value, Type::Number));
        let count = self.expecting(&bins[2].value, Type::Integer);
        let mut each = self.comprehension(each);
        let len = match self.first_value(&count) {
            Some(Value::Integer(len)) if (1..=limits::BINS.into()).contains(&len) => len,
            _ if count.is_unknowable() => return self.unknown(span),
            _ => {
                let hint = format!("give a fixed integer from 1 to {}", limits::BINS);
                return self.error(count.span, "this is not a number of bins", hint);
            }
        };
        if low
            .constant()
            .zip(high.constant())
            .is_some_and(|(low, high)| low.number() >= high.number())
        {
            let hint = "write `histogram(low, high, bins, …)`, the lower edge first";
            return self.error(low.span.to(high.span), "these edges hold nothing", hint);
        }
        let value = self.widened(each.value.clone(), Type::Number);
        let indices = self.range_of(0, len, span);
        let bins = self.whole(indices);
        let [first, last] = [0, 1].map(|step| {
            let place = self.binary("+", bins.member.clone(), self.integer(step, span), span);
            let width = self.binary("-", high.clone(), low.clone(), span);
            let width = self.binary("/", width, self.integer(len, span), span);
            let shift = self.binary("*", place, width, span);
            self.binary("+", low.clone(), shift, span)
        });
        let is_last = self.binary("==", bins.member.clone(), self.integer(len - 1, span), span);
        let is_inside = self.sharing(value, |checker, value| {
            let is_above = checker.binary(">=", value.clone(), first, span);
            let at_the_end = checker.binary("<=", value.clone(), high, span);
            let before_it = checker.binary("<", value, last, span);
            let is_below = checker.conditional(is_last, at_the_end, before_it, span);
            checker.binary("and", is_above, is_below, span)
        });
        each.filter = self.binary("and", each.filter, is_inside, span);
        let count = self.reduce(Reduction::Count, each, &[], Type::Integer, span);
        self.reduce(
            Reduction::Array,
            bins,
            &[count],
            Type::Array(Element::Integer, len as u32),
            span,
        )
    }

    /// `one_of`: the value of the member with the least draw.
    pub(super) fn any_one(&mut self, each: Comprehension, span: Span) -> Arc<Expr> {
        if !each.value.is_like(&each.member) {
            let hint =
                "write `one_of(each for each in group if …)`, then read a field of the result";
            return self.error(each.value.span, "`one_of` picks a member, not a value", hint);
        }
        self.members.push(each.identity());
        let draw = self.draw(false, span);
        self.members.pop();
        let ty = each.member.ty;
        self.reduce(Reduction::Best { greatest: false, member: true }, each, &[draw], ty, span)
    }

    /// `random(n)` or `poisson(mean)`.
    pub(super) fn whole_draw(&mut self, name: &str, given: &Arc<Expr>, span: Span) -> Arc<Expr> {
        let draw = self.draw(false, span);
        let number = if name == "poisson" {
            let mean = self.coerce(given.clone(), Type::Number, given.span);
            self.apply(Op::Math(Math::Poisson), vec![mean, draw], Type::Number, span)
        } else if given.ty == Type::Number {
            let hint = "for any number below it, write `uniform(0, x)`";
            return self.error(given.span, "`random` takes an integer", hint);
        } else {
            let ways = self.coerce(given.clone(), Type::Integer, given.span);
            let ways = self.coerce(ways, Type::Number, given.span);
            let ways = self.checked(Op::Positive, ways);
            self.binary("*", ways, draw, span)
        };
        self.apply(Op::Floor, vec![number], Type::Integer, span)
    }
}
