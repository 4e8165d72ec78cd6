//! `field(name, point)` and `slope(name, point)`. One of a scene's `[fields]` is written out in place
//! like a function, and a layer or a scent is asked of the world.

use super::{Checker, Setting};
use crate::base::diagnostic::{Diagnostic, Span, suggest};
use crate::lang::expr::{Expr, Form, Query};
use crate::lang::syntax::{Expression, ExpressionForm};
use crate::lang::{Op, Spec, Type, Value, Vocabulary, VoxelField};
use std::sync::Arc;

/// The step over which a formula's slope is taken, in voxels.
const SLOPE_STEP: f64 = 1.0 / 1024.0;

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

#[derive(Clone, Copy)]
enum Source<'a> {
    Formula(&'a str),
    Voxels(VoxelField),
    /// There is no scene, or it has been reported.
    Unknown,
}

impl Checker<'_> {
    pub(super) fn scalar_field(
        &mut self,
        of: &Expression,
        point: &Expression,
        span: Span,
    ) -> Arc<Expr> {
        let point = self.expecting(point, Type::Vector);
        match self.source(of) {
            Source::Formula(name) => self.field_at(name, point, span),
            Source::Voxels(field) => {
                let ty = self.vocabulary.about(field).1;
                self.node(Form::Query(Query::Value(field)), vec![point], ty, span)
            }
            Source::Unknown => self.node(Form::Unknowable, vec![point], Type::Unknown, span),
        }
    }

    pub(super) fn slope(&mut self, of: &Expression, point: &Expression, span: Span) -> Arc<Expr> {
        let point = self.expecting(point, Type::Vector);
        let source = self.source(of);
        self.sharing(point, |checker, point| {
            let along = |axis| match source {
                _ if axis == 2 && checker.vocabulary.planar => {
                    checker.constant(Value::Number(0.0), Type::Number, span)
                }
                Source::Formula(name) => checker.formula_slope(name, &point, axis, span),
                Source::Voxels(field) => checker.node(
                    Form::Query(Query::Slope(field, axis)),
                    vec![point.clone()],
                    Type::Number,
                    span,
                ),
                Source::Unknown => {
                    checker.node(Form::Unknowable, vec![point.clone()], Type::Number, span)
                }
            };
            let parts = [0, 1, 2].map(along).into();
            checker.apply(Op::Vector, parts, Type::Vector, span)
        })
    }

    fn formula_slope(
        &mut self,
        name: &str,
        point: &Arc<Expr>,
        axis: usize,
        span: Span,
    ) -> Arc<Expr> {
        let step = SLOPE_STEP * self.vocabulary.voxel;
        let shift =
            self.constant(Value::Vector(glam::DVec3::AXES[axis] * step), Type::Vector, span);
        let point = self.widened(point.clone(), Type::Vector);
        let [ahead, behind] = ["+", "-"].map(|sign| {
            let beside = self.binary(sign, point.clone(), shift.clone(), span);
            self.field_at(name, beside, span)
        });
        let rise = self.binary("-", ahead, behind, span);
        self.binary("/", rise, self.constant(Value::Number(2.0 * step), Type::Number, span), span)
    }

    fn source<'e>(&mut self, of: &'e Expression) -> Source<'e> {
        let ExpressionForm::Name(text) = &of.form else {
            let hint = "write `field(temperature, position)`";
            self.error(of.span, "expected the name of a field", hint);
            return Source::Unknown;
        };
        if self.vocabulary.scalar_fields.iter().any(|field| field.name == *text) {
            return Source::Formula(text);
        }
        let found = self.voxel_field(text, of.span);
        let words = &*self.vocabulary;
        match found {
            _ if words.open => {}
            Some(field) => return Source::Voxels(field),
            None => {
                let known = words.scalar_fields.iter().map(|field| &field.name);
                let known = known.chain(words.layers.iter().map(|it| &it.0)).chain(&words.scents);
                let hint = suggest(text, known.map(|name| name.as_str())).unwrap_or_else(|| {
                    "give it under `[fields]`, above any field that reads it".into()
                });
                self.error(of.span, format!("there is no field `{text}`"), hint);
            }
        }
        Source::Unknown
    }

    /// One of the scene's `[fields]`.
    pub(super) fn field_at(&mut self, name: &str, point: Arc<Expr>, span: Span) -> Arc<Expr> {
        let field = self.vocabulary.scalar_fields.iter().find(|field| field.name == name);
        let formula = field.and_then(|field| field.formula.clone());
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
