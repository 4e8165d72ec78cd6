//! Expressions that run over a group.

use super::Checker;
use crate::base::diagnostic::Span;
use crate::lang::expr::{Binder, Expr, Form, Reduction};
use crate::lang::syntax::{Argument, Name};
use crate::lang::types::{Member, Type, Value};
use std::sync::Arc;

pub const REDUCTIONS: [&str; 14] = [
    "sum", "mean", "min", "max", "count", "any", "all", "nearest", "argmin", "argmax", "rank",
    "variance", "median", "one_of",
];

const GROUP: Type = Type::Group(Member::Actor);

/// `value for member in group if filter`, checked. A bare group is `each for each in group`.
#[derive(Clone)]
pub struct Comprehension {
    pub(super) binder: Binder,
    pub(super) group: Arc<Expr>,
    pub(super) filter: Arc<Expr>,
    /// If it runs over an array: that, and its name. The group is then the range of its indices.
    pub(super) array: Option<(Binder, Arc<Expr>)>,
    pub member: Arc<Expr>,
    pub value: Arc<Expr>,
}

impl Comprehension {
    /// What tells one member from another: itself, or its index.
    pub(super) fn identity(&self) -> Arc<Expr> {
        if self.array.is_some() { &self.member.operands[1] } else { &self.member }.clone()
    }
}

impl Checker<'_> {
    pub(super) fn comprehension(&mut self, argument: &Argument) -> Comprehension {
        let Some(over) = &argument.over else {
            let group = self.hoping_for(&argument.value, GROUP);
            return self.whole(group);
        };
        let group = match &over.end {
            Some(end) => self.fixed_range(&over.group, end),
            None => self.hoping_for(&over.group, GROUP),
        };
        let mut each = self.whole(group);
        self.scope.push((over.member.text.clone(), each.member.clone()));
        self.members.push(each.identity());
        if let Some(filter) = &over.filter {
            each.filter = self.expecting(filter, Type::Boolean);
        }
        each.value = self.expression(&argument.value);
        self.members.pop();
        self.scope.pop();
        each
    }

    pub(super) fn whole(&mut self, group: Arc<Expr>) -> Comprehension {
        let span = group.span;
        let ty = match group.ty {
            Type::Group(member) => member.ty(),
            Type::Array(..) => return self.over_array(group),
            Type::Unknown => Type::Unknown,
            other => {
                let message =
                    format!("expected a group, found {}", self.vocabulary.describe(other));
                self.error(
                    span,
                    message,
                    "a group comes from a sensor, as in `near(kind, 5)?group`; a range is `0..9`",
                )
                .ty
            }
        };
        let binder = self.binder();
        self.note_origin(binder, &group);
        let member = self.node(Form::Bound(binder), Vec::new(), ty, span);
        Comprehension {
            array: None,
            binder,
            group,
            filter: self.truth(true, span),
            value: member.clone(),
            member,
        }
    }

    pub(super) fn reduce(
        &self,
        how: Reduction,
        each: Comprehension,
        values: &[Arc<Expr>],
        ty: Type,
        span: Span,
    ) -> Arc<Expr> {
        let operands =
            [each.group, each.filter].into_iter().chain(values.iter().cloned()).collect();
        let form = Form::Reduce(how, each.binder);
        let Some((name, array)) = each.array else { return self.node(form, operands, ty, span) };
        let result = match how {
            Reduction::Best { member: true, .. } => {
                let index = self.node(form, operands, Type::Integer, span);
                self.node(Form::Element, vec![each.member.operands[0].clone(), index], ty, span)
            }
            _ => self.node(form, operands, ty, span),
        };
        self.node(Form::Let(name), vec![array, result], ty, span)
    }

    pub(super) fn reduction(&mut self, name: &Name, argument: &Argument, span: Span) -> Arc<Expr> {
        if name.text == "median" {
            return self.quantile(None, argument, span);
        }
        let each = self.comprehension(argument);
        match name.text.as_str() {
            "variance" => self.variance(each, span),
            "one_of" => self.any_one(each, span),
            "count" | "any" | "all" => self.counting(&name.text, each, span),
            "rank" => self.own_rank(each, argument, span),
            "nearest" => {
                if !each.value.is_like(&each.member) {
                    let hint = "write `nearest(each for each in group if …)`, then read a field of the result";
                    return self.error(
                        argument.value.span,
                        "`nearest` picks a member, not a value",
                        hint,
                    );
                }
                let field = Name { text: "distance".into(), span };
                let distance = self.field_of(each.member.clone(), &field, span);
                let ty = each.member.ty;
                self.reduce(
                    Reduction::Best { greatest: false, member: true },
                    each,
                    &[distance],
                    ty,
                    span,
                )
            }
            _ => self.numeric(name, each, span),
        }
    }

    fn numeric(&mut self, name: &Name, each: Comprehension, span: Span) -> Arc<Expr> {
        let text = name.text.as_str();
        let how = match text {
            "sum" => Reduction::Sum,
            "mean" => Reduction::Mean,
            _ => {
                Reduction::Best { greatest: text.ends_with("max"), member: text.starts_with("arg") }
            }
        };
        let value = match (each.value.ty, how) {
            (Type::Integer, Reduction::Mean) => self.coerce(each.value.clone(), Type::Number, span),
            (Type::Integer | Type::Number | Type::Unknown, _)
            | (Type::Vector, Reduction::Sum | Reduction::Mean) => each.value.clone(),
            (other, _) => {
                let hint = match other {
                    Type::Boolean => "use `count`, `any` or `all`".into(),
                    _ => format!(
                        "give a number for each member, as in `{text}(each.mass for each in group)`"
                    ),
                };
                let message = format!("`{text}` cannot take {}", self.vocabulary.describe(other));
                return self.error(each.value.span, message, hint);
            }
        };
        let ty = if text.starts_with("arg") { each.member.ty } else { value.ty };
        self.reduce(how, each, &[value], ty, span)
    }

    /// A value that is a condition counts only where it holds.
    fn counting(&mut self, name: &str, mut each: Comprehension, span: Span) -> Arc<Expr> {
        if name == "all" || each.value.ty == Type::Boolean || !each.value.is_like(&each.member) {
            let condition = self.coerce(each.value.clone(), Type::Boolean, each.value.span);
            let counted = if name == "all" { self.not(condition) } else { condition };
            each.filter = self.binary("and", each.filter, counted, span);
        }
        let count = match (each.group.form, each.filter.constant()) {
            // An array's length is fixed, so that a range can end at it.
            (Form::Range { len, .. }, Some(Value::Boolean(true))) => self.integer(len.into(), span),
            _ => self.reduce(Reduction::Count, each, &[], Type::Integer, span),
        };
        let zero = self.integer(0, span);
        match name {
            "any" => self.binary(">", count, zero, span),
            "all" => self.binary("==", count, zero, span),
            _ => count,
        }
    }

    /// How many members have a lower value than the actor itself. Of equals, the lower id is lower.
    fn own_rank(&mut self, mut each: Comprehension, argument: &Argument, span: Span) -> Arc<Expr> {
        let is_of_actors = matches!(each.member.ty, Type::Actor | Type::Unknown);
        let Some(over) =
            argument.over.as_ref().filter(|_| is_of_actors && self.setting == super::Setting::Rule)
        else {
            let hint = "in a spec, write `rank(member, group)` or `rank(value for each in group)`";
            return self.error(span, "`rank` has nothing to place here", hint);
        };
        self.scope.push((over.member.text.clone(), self.me(span)));
        let own = self.expression(&argument.value);
        self.scope.pop();
        self.sharing(own, |checker, own| {
            let id = Name { text: "id".into(), span };
            let ids = [each.member.clone(), checker.me(span)]
                .map(|actor| checker.field_of(actor, &id, span));
            let is_before = checker.sharing(each.value.clone(), |checker, theirs| {
                let is_older = checker.binary("<", ids[0].clone(), ids[1].clone(), span);
                let [at_most, below] =
                    ["<=", "<"].map(|test| checker.binary(test, theirs.clone(), own.clone(), span));
                checker.conditional(is_older, at_most, below, span)
            });
            each.filter = checker.binary("and", each.filter, is_before, span);
            checker.reduce(Reduction::Count, each, &[], Type::Integer, span)
        })
    }
}
