//! The types of literals, operators and conditionals.

use super::Checker;
use crate::base::diagnostic::Span;
use crate::base::limits;
use crate::lang::expr::{Expr, Form};
use crate::lang::operation::{Math, Op};
use crate::lang::precision::Precision;
use crate::lang::syntax::{Expression, ExpressionForm as Syntax, Name};
use crate::lang::types::{Member, Type, Value};
use std::sync::Arc;

impl Checker<'_> {
    pub(super) fn expression(&mut self, expression: &Expression) -> Arc<Expr> {
        self.effort = if self.depth == 0 { 1 } else { self.effort + 1 };
        if self.depth >= limits::EXPANDED_DEPTH {
            self.effort += limits::EXPANDED_SIZE;
        }
        if self.effort > limits::EXPANDED_SIZE {
            self.effort = limits::EXPANDED_SIZE + 1;
            return self.unknown(expression.span);
        }
        self.depth += 1;
        let value = self.form(&expression.form, expression.span);
        self.depth -= 1;
        if value.is_too_large() {
            self.effort = limits::EXPANDED_SIZE + 1;
        }
        if self.effort <= limits::EXPANDED_SIZE {
            value
        } else if self.depth > 0 {
            self.unknown(expression.span)
        } else {
            let message =
                "with its functions written out, this expression is too large or too deep";
            self.error(
                expression.span,
                message,
                "work out a part of it first, with `let` in the process",
            )
        }
    }

    fn form(&mut self, form: &Syntax, span: Span) -> Arc<Expr> {
        match form {
            Syntax::Integer(integer) => match self.setting.admit(Value::Integer(*integer)) {
                Ok(value) => self.constant(value, Type::Integer, span),
                Err(failure) => self.error(span, "this integer is too large", failure.hint),
            },
            Syntax::Number(number) => self.constant(Value::Number(*number), Type::Number, span),
            Syntax::Boolean(truth) => self.truth(*truth, span),
            Syntax::Name(name) => self.name(name, span, Type::Unknown),
            Syntax::Vector(parts) => self.vector(parts, span),
            Syntax::Negate(operand) => {
                let operand = self.expression(operand);
                self.arithmetic(Op::Negate, "-", vec![operand], span)
            }
            Syntax::Not(operand) => {
                let operand = self.expecting(operand, Type::Boolean);
                self.not(operand)
            }
            Syntax::Binary(operator, operands) => {
                if let Some(test) = self.state_test(operator, operands, span) {
                    return test;
                }
                let left = self.expression(&operands[0]);
                let right = self.hoping_for(&operands[1], left.ty);
                self.binary(operator, left, right, span)
            }
            Syntax::If(parts) => {
                let condition = self.expecting(&parts[0], Type::Boolean);
                let yes = self.expression(&parts[1]);
                let no = self.expression(&parts[2]);
                self.conditional(condition, yes, no, span)
            }
            Syntax::Let(bindings, body) => self.bindings(bindings, body),
            Syntax::Field(of, field) => self.field(of, field, span),
            Syntax::Call(name, arguments) => self.call(name, arguments, span),
            Syntax::Element(parts) => self.element(parts, span),
            Syntax::Replace(parts) => self.replace(parts, span),
        }
    }

    fn vector(&mut self, parts: &[Expression], span: Span) -> Arc<Expr> {
        if !matches!(parts.len(), 2 | 3) {
            return self.error(
                span,
                format!("a vector has two or three parts, not {}", parts.len()),
                "write `[x, y, z]`, with decimal points and not commas; a list is `array(a, b, …)`",
            );
        }
        let mut parts: Vec<_> =
            parts.iter().map(|part| self.expecting(part, Type::Number)).collect();
        parts.resize(3, self.constant(Value::Number(0.0), Type::Number, span));
        self.apply(Op::Vector, parts, Type::Vector, span)
    }

    fn bindings(&mut self, bindings: &[(Name, Expression)], body: &Expression) -> Arc<Expr> {
        let Some(((name, value), rest)) = bindings.split_first() else {
            return self.expression(body);
        };
        let value = self.expression(value);
        self.sharing(value, |checker, value| {
            checker.scope.push((name.text.clone(), value));
            checker.depth += 1;
            let body = checker.bindings(rest, body);
            checker.depth -= 1;
            checker.scope.pop();
            body
        })
    }

    /// Lets `body` use a value many times, while it is worked out once.
    pub(super) fn sharing(
        &mut self,
        value: Arc<Expr>,
        body: impl FnOnce(&mut Self, Arc<Expr>) -> Arc<Expr>,
    ) -> Arc<Expr> {
        let is_plain = value.operands.is_empty() && !matches!(value.form, Form::Draw(_));
        // No value stands for a metric's neighbours, so they are found where they are run over.
        if is_plain || value.ty == Type::Group(Member::Neighbour) {
            return body(self, value);
        }
        let binder = self.binder();
        self.note_time_in(Form::Bound(binder), &value);
        self.note_origin(binder, &value);
        let body = body(self, value.rewritten(Form::Bound(binder), Vec::new()));
        let ty = body.ty;
        let span = body.span;
        self.node(Form::Let(binder), vec![value, body], ty, span)
    }

    /// An operation, worked out now if it can be. One that would fail is left to fail if it is reached.
    pub(super) fn apply(
        &self,
        op: Op,
        operands: Vec<Arc<Expr>>,
        ty: Type,
        span: Span,
    ) -> Arc<Expr> {
        let values: Option<Vec<_>> = operands.iter().map(|operand| operand.constant()).collect();
        let value = values.and_then(|values| Precision::Double.apply(op, &values).ok());
        match value.and_then(|value| self.setting.admit(value).ok()) {
            Some(value) => self.constant(value, ty, span),
            None => self.node(Form::Apply(op), operands, ty, span),
        }
    }

    pub(super) fn not(&self, operand: Arc<Expr>) -> Arc<Expr> {
        let span = operand.span;
        self.apply(Op::Not, vec![operand], Type::Boolean, span)
    }

    pub(super) fn conditional(
        &mut self,
        condition: Arc<Expr>,
        yes: Arc<Expr>,
        no: Arc<Expr>,
        span: Span,
    ) -> Arc<Expr> {
        let types = [yes.ty, no.ty].map(|ty| self.vocabulary.describe(ty));
        let Some(([yes, no], ty)) = self.unify(yes, no) else {
            let message = format!("one branch is {}, and the other {}", types[0], types[1]);
            return self.error(
                span,
                message,
                "give both branches one type; the zero vector is `[0, 0, 0]`",
            );
        };
        match condition.constant() {
            Some(known) if known.is_true() => yes,
            Some(_) => no,
            None => self.node(Form::If, vec![condition, yes, no], ty, span),
        }
    }

    pub(super) fn binary(
        &mut self,
        operator: &str,
        left: Arc<Expr>,
        right: Arc<Expr>,
        span: Span,
    ) -> Arc<Expr> {
        let mut both_as = |ty| [&left, &right].map(|side| self.coerce(side.clone(), ty, side.span));
        match operator {
            "and" | "or" => {
                let [left, right] = both_as(Type::Boolean);
                let settled = self.truth(operator == "or", span);
                let (yes, no) = if operator == "or" { (settled, right) } else { (right, settled) };
                self.conditional(left, yes, no, span)
            }
            "^" => {
                let operands = both_as(Type::Number).to_vec();
                self.apply(Op::Math(Math::Power), operands, Type::Number, span)
            }
            "==" => self.equal(left, right, span),
            "!=" => {
                let equal = self.equal(left, right, span);
                self.not(equal)
            }
            "<" => self.arithmetic(Op::Less, operator, vec![left, right], span),
            "<=" => self.arithmetic(Op::AtMost, operator, vec![left, right], span),
            ">" => self.arithmetic(Op::Less, operator, vec![right, left], span),
            ">=" => self.arithmetic(Op::AtMost, operator, vec![right, left], span),
            "+" => self.arithmetic(Op::Add, operator, vec![left, right], span),
            "-" => self.arithmetic(Op::Subtract, operator, vec![left, right], span),
            "*" => self.arithmetic(Op::Multiply, operator, vec![left, right], span),
            "/" => self.arithmetic(Op::Divide, operator, vec![left, right], span),
            _ => self.arithmetic(Op::Remainder, operator, vec![left, right], span),
        }
    }

    fn equal(&mut self, left: Arc<Expr>, right: Arc<Expr>, span: Span) -> Arc<Expr> {
        let types = [left.ty, right.ty].map(|ty| self.vocabulary.describe(ty));
        match self.unify(left, right) {
            Some((operands, Type::Kind)) => {
                self.node(Form::Overlap, operands.to_vec(), Type::Boolean, span)
            }
            Some((operands, ty)) if !ty.is_fleeting() && !ty.is_array() => {
                self.apply_on_paper(Op::Equal, operands.to_vec(), Type::Boolean, span)
            }
            _ => {
                let message = format!("cannot compare {} with {}", types[0], types[1]);
                self.error(
                    span,
                    message,
                    "compare two values of one type, other than groups, reports and arrays",
                )
            }
        }
    }

    pub(super) fn arithmetic(
        &mut self,
        op: Op,
        spelling: &str,
        operands: Vec<Arc<Expr>>,
        span: Span,
    ) -> Arc<Expr> {
        let first = operands[0].ty;
        let last = operands[operands.len() - 1].ty;
        let Some(ty) = operand_type(op, first, last) else {
            let found: Vec<_> =
                operands.iter().map(|operand| self.vocabulary.describe(operand.ty)).collect();
            let hint = match (op, first, last) {
                (Op::Multiply, Type::Vector, Type::Vector) => "use `dot` or `cross`",
                (_, Type::Layer | Type::Scent, _) | (_, _, Type::Layer | Type::Scent) => {
                    "for its value here, write `field(name, position)`"
                }
                (_, Type::Array(..), _) | (_, _, Type::Array(..)) => {
                    "work on each element, as in `array(2 * x for x in w)`"
                }
                (_, Type::Vector, _) | (_, _, Type::Vector) => {
                    "a vector adds to a vector and scales by a number; `length` gives its size"
                }
                _ => "it works on numbers",
            };
            return self.error(
                span,
                format!("`{spelling}` cannot take {}", found.join(" and ")),
                hint,
            );
        };
        let mut fit = |operand: Arc<Expr>| match (operand.ty, ty) {
            (Type::Integer | Type::Number, Type::Vector) => {
                let scale = self.coerce(operand, Type::Number, span);
                self.apply(Op::Vector, vec![scale], ty, span)
            }
            _ => self.coerce(operand, ty, span),
        };
        let operands = operands.into_iter().map(&mut fit).collect();
        self.apply_on_paper(
            op,
            operands,
            if matches!(op, Op::Less | Op::AtMost) { Type::Boolean } else { ty },
            span,
        )
    }
}

/// The one type to which an operation's operands are fitted.
fn operand_type(op: Op, first: Type, last: Type) -> Option<Type> {
    use Type::{Integer, Number, Unknown, Vector};
    let is_scalar = |ty| matches!(ty, Integer | Number | Unknown);
    let ty = match op {
        Op::Multiply | Op::Divide if first == Vector && is_scalar(last) => Vector,
        Op::Multiply if last == Vector && is_scalar(first) => Vector,
        Op::Multiply | Op::Divide | Op::Remainder | Op::Less | Op::AtMost
            if !is_scalar(first) || !is_scalar(last) =>
        {
            return None;
        }
        // What is not known yet may turn out to be a vector.
        Op::Multiply | Op::Divide if first == Unknown || last == Unknown => Unknown,
        Op::Divide => Number,
        _ => first.join(last)?,
    };
    (ty == Vector || is_scalar(ty)).then_some(ty)
}
