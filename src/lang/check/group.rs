//! Expressions that run over a group.

use super::Checker;
use crate::base::diagnostic::Span;
use crate::lang::expr::{Binder, Expr, Form, Reduction};
use crate::lang::syntax::{Argument, Name};
use crate::lang::types::{Member, Type};
use std::sync::Arc;

pub const REDUCTIONS: [&str; 11] =
    ["sum", "mean", "min", "max", "count", "any", "all", "nearest", "argmin", "argmax", "rank"];

const GROUP: Type = Type::Group(Member::Actor);

/// `value for member in group if filter`, checked. A bare group is `each for each in group`.
pub struct Comprehension {
    binder: Binder,
    group: Arc<Expr>,
    filter: Arc<Expr>,
    pub member: Arc<Expr>,
    pub value: Arc<Expr>,
}

impl Checker<'_> {
    pub(super) fn comprehension(&mut self, argument: &Argument) -> Comprehension {
        let Some(over) = &argument.over else {
            let group = self.hoping_for(&argument.value, GROUP);
            return self.whole(group);
        };
        let group = self.hoping_for(&over.group, GROUP);
        let mut each = self.whole(group);
        self.scope.push((over.member.text.clone(), each.member.clone()));
        self.members.push(each.member.clone());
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
            Type::Unknown => Type::Unknown,
            other => {
                let message =
                    format!("expected a group, found {}", self.vocabulary.describe(other));
                self.error(
                    span,
                    message,
                    "a group comes from a sensor, as in `near(kind, 5)?group`",
                )
                .ty
            }
        };
        let binder = self.binder();
        let member = self.node(Form::Bound(binder), Vec::new(), ty, span);
        Comprehension {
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
        self.node(Form::Reduce(how, each.binder), operands, ty, span)
    }

    pub(super) fn reduction(&mut self, name: &Name, argument: &Argument, span: Span) -> Arc<Expr> {
        let each = self.comprehension(argument);
        match name.text.as_str() {
            "count" | "any" | "all" => self.counting(&name.text, each, span),
            "rank" => self.own_rank(each, argument, span),
            "nearest" => {
                if each.value.form != each.member.form {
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
        if name == "all" || each.value.form != each.member.form {
            let condition = self.coerce(each.value.clone(), Type::Boolean, each.value.span);
            let counted = if name == "all" { self.not(condition) } else { condition };
            each.filter = self.binary("and", each.filter, counted, span);
        }
        let count = self.reduce(Reduction::Count, each, &[], Type::Integer, span);
        let zero = self.constant(crate::lang::Value::Integer(0), Type::Integer, span);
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
