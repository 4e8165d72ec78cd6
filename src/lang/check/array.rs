//! Arrays and ranges.

use super::Checker;
use super::group::Comprehension;
use crate::base::diagnostic::Span;
use crate::base::limits;
use crate::lang::syntax::{Argument, Expression};
use crate::lang::types::Element;
use crate::lang::{Expr, Form, Member, Op, Reduction, Type, Value};
use std::sync::Arc;

impl Checker<'_> {
    /// `first..last`.
    pub(super) fn fixed_range(&mut self, first: &Expression, last: &Expression) -> Arc<Expr> {
        let span = first.span.to(last.span);
        let ends = [first, last].map(|end| self.expecting(end, Type::Integer));
        let whole = |end| match self.first_value(end)? {
            Value::Integer(end) => i32::try_from(end).ok(),
            _ => None,
        };
        match (whole(&ends[0]), whole(&ends[1])) {
            (Some(first), Some(last)) if first <= last => {
                self.range_of(first, i64::from(last) - i64::from(first) + 1, span)
            }
            _ if ends.iter().any(|end| end.is_unknowable()) => self.unknown(span),
            _ => {
                let hint =
                    "give two fixed integers, the lower first; to stop sooner, add `if i < n`";
                self.error(span, "this is not a range that is known before the run", hint)
            }
        }
    }

    pub(super) fn range_of(&mut self, first: i32, len: i64, span: Span) -> Arc<Expr> {
        if len > limits::ARRAY.into() {
            let message = format!("a range or an array has at most {} members", limits::ARRAY);
            return self.error(span, message, "shorten it, or keep the values in a layer");
        }
        let form = Form::Range { first, len: len as u32 };
        self.node(form, Vec::new(), Type::Group(Member::Integer), span)
    }

    pub(super) fn over_array(&mut self, array: Arc<Expr>) -> Comprehension {
        let span = array.span;
        let (element, len) = array.ty.elements();
        let indices = self.range_of(0, len as i64, span);
        let indices = self.whole(indices);
        let name = self.binder();
        let operands = vec![array.rewritten(Form::Bound(name), Vec::new()), indices.member.clone()];
        let member = self.node(Form::Element, operands, element, span);
        Comprehension { array: Some((name, array)), value: member.clone(), member, ..indices }
    }

    /// The type of an array, unless its elements will not do.
    fn array_type(&mut self, element: Type, len: usize, span: Span) -> Option<Type> {
        let found = Element::of(element).map(|element| Type::Array(element, len as u32));
        if found.is_none() && element != Type::Unknown {
            let message = format!("an array cannot hold {}", self.vocabulary.describe(element));
            let hint = "it holds numbers, integers, booleans or vectors; for rows of n, \
                        index one array as `w[n * row + column]`";
            self.error(span, message, hint);
        }
        found
    }

    /// `array(a, b, …)`.
    pub(super) fn listed_array<'e>(
        &mut self,
        parts: impl Iterator<Item = &'e Expression>,
        span: Span,
    ) -> Arc<Expr> {
        let parts: Vec<_> = parts.map(|part| self.expression(part)).collect();
        let element = parts.iter().fold(Type::Unknown, |ty, part| ty.join(part.ty).unwrap_or(ty));
        let Some(ty) = self.array_type(element, parts.len(), span) else {
            return self.unknown(span);
        };
        let parts =
            parts.iter().map(|part| self.coerce(part.clone(), element, part.span)).collect();
        self.node(Form::Array, parts, ty, span)
    }

    /// `array(value for i in range)`.
    pub(super) fn array_of(&mut self, argument: &Argument, span: Span) -> Arc<Expr> {
        let each = self.comprehension(argument);
        let len = match each.group.form {
            Form::Range { len, .. } if each.filter.constant().is_some_and(Value::is_true) => len,
            _ if each.group.ty == Type::Unknown => return self.unknown(span),
            _ => {
                let hint = "run over a range or an array, and move any `if` before the `for`";
                return self.error(span, "an array's length must be known before the run", hint);
            }
        };
        let value = each.value.clone();
        match self.array_type(value.ty, len as usize, value.span) {
            Some(ty) => self.reduce(Reduction::Array, each, &[value], ty, span),
            None => self.unknown(span),
        }
    }

    /// An array of integers, as one of numbers.
    pub(super) fn widened_array(&mut self, array: Arc<Expr>, ty: Type) -> Arc<Expr> {
        let span = array.span;
        let each = self.over_array(array);
        let value = self.coerce(each.value.clone(), Type::Number, span);
        self.reduce(Reduction::Array, each, &[value], ty, span)
    }

    /// An array and an index that is tested to be within it, unless they are wrong or not known yet.
    fn indexed(&mut self, array: &Expression, index: &Expression) -> Option<[Arc<Expr>; 2]> {
        let array = self.expression(array);
        let index = self.expecting(index, Type::Integer);
        let hint = match array.ty {
            Type::Array(_, len) => return Some([array, self.checked(Op::Index(len), index)]),
            Type::Unknown => return None,
            Type::Vector => "read `.x`, `.y` or `.z`; an array is written `array(a, b, …)`",
            Type::Group(_) => {
                "a group has no order; pick a member with `nearest`, `argmax` or `one_of`"
            }
            _ => "make one with `array(…)`",
        };
        let message = format!("expected an array, found {}", self.vocabulary.describe(array.ty));
        self.error(array.span, message, hint);
        None
    }

    /// `array[index]`.
    pub(super) fn element(&mut self, [array, index]: &[Expression; 2], span: Span) -> Arc<Expr> {
        let Some(operands) = self.indexed(array, index) else { return self.unknown(span) };
        let ty = operands[0].ty.elements().0;
        self.node(Form::Element, operands.into(), ty, span)
    }

    pub(super) fn replace(&mut self, parts: &[Expression; 3], span: Span) -> Arc<Expr> {
        let indexed = self.indexed(&parts[0], &parts[1]);
        let (element, len) = indexed.as_ref().map_or((Type::Unknown, 0), |it| it[0].ty.elements());
        let (value, element) = self.flow(&parts[2], element);
        let Some(([array, index], element)) = indexed.zip(Element::of(element)) else {
            return self.unknown(span);
        };
        let ty = Type::Array(element, len as u32);
        let array = self.coerce(array, ty, span);
        self.node(Form::Replace, vec![array, index, value], ty, span)
    }
}
