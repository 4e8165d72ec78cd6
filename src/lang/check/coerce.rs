//! Fitting a value to the type that its place needs.

use super::Checker;
use crate::base::diagnostic::Span;
use crate::lang::expr::{Expr, Form};
use crate::lang::operation::Op;
use crate::lang::syntax::{Expression, ExpressionForm};
use crate::lang::types::Type;
use std::sync::Arc;

impl Checker<'_> {
    /// Checks an expression and fits it to `wanted`. Anything fits `Type::Unknown`.
    pub(super) fn expecting(&mut self, expression: &Expression, wanted: Type) -> Arc<Expr> {
        let value = self.hoping_for(expression, wanted);
        self.coerce(value, wanted, expression.span)
    }

    /// Checks an expression, reading a bare name as one of the type `wanted` if it can be.
    pub(super) fn hoping_for(&mut self, expression: &Expression, wanted: Type) -> Arc<Expr> {
        match &expression.form {
            ExpressionForm::Name(name) => self.name(name, expression.span, wanted),
            // A scene gives an array as a list.
            ExpressionForm::Vector(parts) if wanted.is_array() && !parts.is_empty() => {
                self.listed_array(parts.iter(), expression.span)
            }
            _ => self.expression(expression),
        }
    }

    pub(super) fn coerce(&mut self, value: Arc<Expr>, wanted: Type, span: Span) -> Arc<Expr> {
        let value = self.renamed(value, wanted);
        let hint = match (value.ty, wanted) {
            (Type::Integer, Type::Number) => {
                return self.apply(Op::ToNumber, vec![value], wanted, span);
            }
            (Type::Unknown, _) | (_, Type::Unknown) => return value,
            (found, _) if found == wanted => return value,
            (found @ Type::Array(..), _) if found.join(wanted) == Some(wanted) => {
                return self.widened_array(value, wanted);
            }
            (Type::Array(..), Type::Array(..)) => "an array keeps its length and its type for good",
            (Type::Array(..), _) => "read one element, as in `w[0]`, or run over it with `for`",
            (Type::Layer, Type::Scent) => "read a layer with `field` and `slope`",
            (Type::Layer | Type::Scent, Type::Number | Type::Integer | Type::Boolean) => {
                "for its value here, write `field(name, position)`"
            }
            (Type::Number, Type::Integer) => "make it whole with `round`, `floor` or `ceil`",
            (Type::Vector, Type::Number) => "take its `length`, or a part such as `.x`",
            (Type::Number | Type::Integer, Type::Vector) => {
                "multiply it by a direction, or write `[x, y, z]`"
            }
            (Type::Number | Type::Integer, Type::Boolean) => {
                "compare it with something, as in `x > 0`"
            }
            (Type::Group(_), Type::Actor) => "pick one member, with `nearest` for one",
            (Type::Group(_), _) => "run over its members with `sum`, `mean`, `count` or `any`",
            (Type::Actor | Type::Record(_), _) => "read one of its fields, such as `.offset`",
            _ => "change the value, or the place where it is used",
        };
        let wanted = self.vocabulary.describe(wanted);
        let found = self.vocabulary.describe(value.ty);
        self.error(span, format!("expected {wanted}, found {found}"), hint)
    }

    /// One name can be a kind, a scent and a variant at once; its place says which is meant.
    pub(super) fn renamed(&mut self, value: Arc<Expr>, wanted: Type) -> Arc<Expr> {
        let name = match (value.form, value.ty) {
            (_, ty) if ty == wanted => None,
            (Form::Everyone(target), _) => self.vocabulary.name_of(Type::Kind, target),
            (
                Form::Const(symbol),
                Type::Enum(_) | Type::Kind | Type::Scent | Type::Layer | Type::Link,
            ) => self.vocabulary.name_of(value.ty, symbol.index()),
            _ => None,
        };
        let name = name.map(str::to_owned);
        let trust = value.ty == Type::Kind;
        name.and_then(|name| self.symbol(&name, wanted, trust, value.span)).unwrap_or(value)
    }

    /// Fits two values to one type, if there is one.
    pub(super) fn unify(
        &mut self,
        left: Arc<Expr>,
        right: Arc<Expr>,
    ) -> Option<([Arc<Expr>; 2], Type)> {
        let right = self.renamed(right, left.ty);
        let left = self.renamed(left, right.ty);
        let ty = left.ty.join(right.ty)?;
        Some(([left, right].map(|value| self.coerce(value.clone(), ty, value.span)), ty))
    }

    /// Widens the inferred type `known` to hold a value too, and fits the value to it.
    pub(super) fn flow(&mut self, expression: &Expression, known: Type) -> (Arc<Expr>, Type) {
        let value = self.hoping_for(expression, known);
        let ty = known.join(value.ty).unwrap_or(known);
        (self.coerce(value, ty, expression.span), ty)
    }
}
