//! Params that a scene's events change, or that a run draws. The checker must allow for each of their values.

use super::{Checker, Instance, Setting};
use crate::base::diagnostic::Span;
use crate::base::math::Key;
use crate::lang::eval::{Evaluator, Fault, Host};
use crate::lang::expr::{Draw, Expr, Form};
use crate::lang::syntax::Name;
use crate::lang::types::{Type, Value};
use std::sync::Arc;

/// Gives each param the value with which it starts.
struct AtTheStart;

impl Checker<'_> {
    /// One of the scene's params, whose first value is `first`.
    pub(super) fn as_it_changes(&self, name: &str, first: Arc<Expr>) -> Arc<Expr> {
        let all = &self.vocabulary.changing;
        let Some(key) = all.iter().position(|it| it.name == name) else { return first };
        let (ty, span) = (first.ty, first.span);
        let later = all[key].values.iter().flatten().map(|value| self.constant(*value, ty, span));
        let form = Form::OneOf { key: key as u32, is_open: all[key].values.is_none() };
        self.node(form, [first].into_iter().chain(later).collect(), ty, span)
    }

    /// A spec's param that is declared at `place`, and that events give these other values.
    pub(super) fn one_of(&self, first: Arc<Expr>, later: Vec<Arc<Expr>>, place: Span) -> Arc<Expr> {
        if later.is_empty() || !is_fixed(&first) {
            return first;
        }
        let (ty, span) = (first.ty, first.span);
        let form = Form::OneOf { key: !place.start, is_open: false };
        self.node(form, [first].into_iter().chain(later).collect(), ty, span)
    }

    /// The first value of a spec's param or var, or anything if a test draws that from a range.
    pub(super) fn as_tested(
        &mut self,
        name: &Name,
        first: Arc<Expr>,
        instance: &Instance,
    ) -> Arc<Expr> {
        let range = instance.ranged.iter().find(|(known, _)| *known == name.text);
        let Some((_, is_whole)) = range.filter(|_| !first.ty.is_array()) else { return first };
        let span = first.span;
        let widens = first.ty == Type::Integer && !is_whole;
        let first = if widens { self.coerce(first, Type::Number, span) } else { first };
        let ty = first.ty;
        self.node(Form::OneOf { key: !name.span.end, is_open: true }, vec![first], ty, span)
    }

    /// The value of what is the same for every actor, before any event.
    pub(super) fn first_value(&self, expr: &Expr) -> Option<Value> {
        let mut evaluator = Evaluator::new(AtTheStart, Setting::Rule, self.vocabulary);
        (is_fixed(expr) && !expr.ty.is_array()).then(|| evaluator.value(expr).ok())?
    }
}

/// Whether it is a constant, or would be one but for events.
pub(super) fn is_fixed(expr: &Expr) -> bool {
    let is_own = |part: &Expr| {
        use Form::{Apply, Bound, Const, If, Let, OneOf};
        !matches!(part.form, Const(_) | OneOf { .. } | Apply(_) | If | Let(_) | Bound(_))
    };
    expr.constant().is_some()
        || expr.has(&mut |part| matches!(part.form, Form::OneOf { .. }))
            && !expr.has(&mut { is_own })
}

impl Host for AtTheStart {
    fn read(&mut self, leaf: &Expr) -> Result<crate::lang::Datum, Fault> {
        Evaluator::new(Self, Setting::Rule, &Default::default()).datum(&leaf.operands[0])
    }

    fn key(&mut self, draw: Draw) -> Key {
        unreachable!("{draw:?} is not fixed")
    }
}
