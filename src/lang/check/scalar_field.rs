//! `field(name, point)`: one of a scene's `[fields]`, written out in place like a function.

use super::{Checker, Setting};
use crate::base::diagnostic::{Diagnostic, Span, suggest};
use crate::lang::expr::{Expr, Form};
use crate::lang::syntax::{Argument, Expression, ExpressionForm};
use crate::lang::{Spec, Type, Value, Vocabulary};
use std::sync::Arc;

/// What is wrong with a field's formula, wherever it may be read.
pub fn check_field(formula: &Expression, prelude: &Spec, words: &Vocabulary) -> Vec<Diagnostic> {
    let mut vocabulary = words.clone();
    let mut checker = Checker::new(prelude, &mut vocabulary, Setting::Scene);
    let any = |ty| Expr::leaf(Form::Unknowable, ty, formula.span);
    let value = checker.field_formula(formula, any(Type::Vector), any(Type::Number));
    if value.has(&mut |part| matches!(part.form, Form::Draw(_))) {
        let message = "a field has one value at each place and time, so it cannot draw";
        checker.error(formula.span, message, "draw under `[params]`, or in the spec that reads it");
    }
    checker.errors
}

impl Checker<'_> {
    pub(super) fn scalar_field(&mut self, [name, point]: &[Argument; 2], span: Span) -> Arc<Expr> {
        let point = self.expecting(&point.value, Type::Vector);
        let ExpressionForm::Name(text) = &name.value.form else {
            let hint = "write `field(temperature, position)`";
            return self.error(name.value.span, "expected the name of a field", hint);
        };
        let fields = &self.vocabulary.scalar_fields;
        let formula = match fields.iter().find(|field| field.name == *text) {
            Some(field) => field.formula.clone(),
            None if self.vocabulary.open => None,
            None => {
                let hint = suggest(text, fields.iter().map(|field| field.name.as_str()))
                    .unwrap_or_else(|| {
                        "give it under `[fields]`, above any field that reads it".into()
                    });
                return self.error(name.value.span, format!("there is no field `{text}`"), hint);
            }
        };
        let Some(formula) = formula else {
            return self.node(Form::Unknowable, vec![point], Type::Number, span);
        };
        // Within another field, the time is that field's.
        let outer = self.scope.iter().find(|(name, _)| name == "time" && self.module.is_none());
        let time = (outer.map(|(_, time)| time.clone()))
            .or_else(|| self.word("time", span))
            .unwrap_or_else(|| self.constant(Value::Number(0.0), Type::Number, span));
        self.sharing(point, |checker, point| checker.field_formula(&formula, point, time))
    }

    fn field_formula(&mut self, formula: &Expression, at: Arc<Expr>, time: Arc<Expr>) -> Arc<Expr> {
        self.within(None, |checker| {
            checker.scope = vec![("position".into(), at), ("time".into(), time)];
            checker.expecting(formula, Type::Number)
        })
    }
}
