//! A scene's numbers and vectors, any of which may be an expression.

use super::document::{Data, Item};
use super::reader::{Entry, Reader};
use crate::base::diagnostic::Diagnostic;
use crate::base::math::{Key, Stream};
use crate::lang::Precision;
use crate::lang::eval::{Evaluator, Fault, Host};
use crate::lang::syntax::{self, Expression, ExpressionForm};
use crate::lang::{Datum, Draw, Expr, Form, Setting, Type, Value, Vocabulary, check_formula};
use crate::space::World;
use glam::DVec3;
use std::sync::Arc;

/// What a quantity must be.
#[derive(Clone, Copy, Debug)]
pub enum Rule {
    Any,
    Truth,
    Number,
    Positive,
    NotNegative,
    /// An integer from 0 to this.
    Count(u64),
    /// Three parts, even in a plane.
    Triple,
    /// As many parts as the world has axes.
    Vector,
    /// A vector within the world.
    Position(World),
    /// A vector with no part below zero.
    Size,
}

/// A checked expression, which gives another value for each key if it draws.
#[derive(Clone, Debug)]
pub struct Quantity {
    expr: Arc<Expr>,
    rule: Rule,
    fixed: Option<Value>,
}

struct Dice(Key);

impl Host for Dice {
    fn read(&mut self, leaf: &Expr) -> Result<Datum, Fault> {
        unreachable!("{:?} does not stand in a scene's number", leaf.form)
    }

    fn key(&mut self, draw: Draw) -> Key {
        self.0.with(draw.site)
    }
}

impl Quantity {
    /// Its value, if it does not draw.
    pub fn fixed(&self) -> Option<Value> {
        self.fixed
    }

    pub fn draw(&self, key: Key, vocabulary: &Vocabulary) -> Result<Value, Diagnostic> {
        if let Some(value) = self.fixed {
            return Ok(value);
        }
        let value = Evaluator::new(Dice(key), Setting::Scene, vocabulary).finite(&self.expr)?;
        self.rule
            .admit(value, vocabulary.planar)
            .map_err(|(message, hint)| Diagnostic::new(self.expr.span, message, hint))
    }
}

impl Rule {
    fn ty(self) -> Type {
        match self {
            Self::Any => Type::Unknown,
            Self::Truth => Type::Boolean,
            Self::Number | Self::Positive | Self::NotNegative | Self::Count(_) => Type::Number,
            Self::Triple | Self::Vector | Self::Position(_) | Self::Size => Type::Vector,
        }
    }

    fn admit(self, value: Value, planar: bool) -> Result<Value, (String, String)> {
        let refuse = |message: String, hint: &str| Err((message, hint.to_owned()));
        match (self, value) {
            (Self::Any, _) => Ok(value),
            _ if !Precision::Single.fit(value).is_finite() => {
                refuse("this is too large".into(), "numbers go up to 3.4e38")
            }
            (Self::Positive, Value::Number(number)) if number as f32 <= 0.0 => refuse(
                format!("{number} is not above zero"),
                "give a positive number; bound a draw with `max`",
            ),
            (Self::NotNegative | Self::Count(_), Value::Number(number)) if number < 0.0 => refuse(
                format!("{number} is negative"),
                "give zero or more; bound a draw with `max`",
            ),
            (Self::Count(_), Value::Number(number)) if number.fract() != 0.0 => {
                refuse(format!("{number} is not whole"), "use `round`")
            }
            (Self::Count(most), Value::Number(number)) if number > most as f64 => {
                refuse(format!("{number} is too many"), &format!("the limit is {most}"))
            }
            (Self::Vector | Self::Position(_) | Self::Size, Value::Vector(vector))
                if planar && vector.z != 0.0 =>
            {
                refuse(
                    "the world is a plane, and this has a z".into(),
                    "give two numbers, or make the world a volume",
                )
            }
            (Self::Size, Value::Vector(vector)) if vector.min_element() < 0.0 => {
                refuse("this size is negative".into(), "give zero or more")
            }
            (Self::Position(world @ World { size: Some(size), .. }), Value::Vector(point)) => {
                if point.min_element() < 0.0 || point.cmpgt(size).any() {
                    let size = &size.to_array()[..world.axes()];
                    return refuse(
                        "this is outside the world".into(),
                        &format!("the world runs from the origin to {size:?}"),
                    );
                }
                // The far edge belongs to the last voxel.
                Ok(Value::Vector(world.wrap(point).min(size.map(f64::next_down)).max(DVec3::ZERO)))
            }
            _ => Ok(value),
        }
    }
}

impl Reader<'_> {
    /// An item as the expression that it stands for.
    pub fn expression(&mut self, item: &Item) -> Option<Expression> {
        let form = match &item.data {
            Data::Integer(integer) => i64::try_from(*integer)
                .map_or(ExpressionForm::Number(*integer as f64), ExpressionForm::Integer),
            Data::Number(number) if (*number as f32).is_finite() => ExpressionForm::Number(*number),
            Data::Number(_) => {
                return self.error(
                    item.span,
                    "this is not a finite number",
                    "numbers go up to 3.4e38",
                );
            }
            Data::Boolean(truth) => ExpressionForm::Boolean(*truth),
            Data::Text(text, span) => {
                return syntax::parse_expression(text, *span)
                    .map_err(|error| self.errors.push(error))
                    .ok();
            }
            Data::List(parts) => ExpressionForm::Vector(
                parts.iter().map(|part| self.expression(part)).collect::<Option<_>>()?,
            ),
            Data::Table(_) | Data::Date => {
                return self.mistyped(
                    item,
                    "a value",
                    "write a number, `[x, y, z]`, or an expression in quotes",
                );
            }
        };
        Some(Expression { form, span: item.span })
    }

    pub fn quantity(&mut self, entry: Option<Entry<'_>>, rule: Rule) -> Option<Quantity> {
        let Entry { item, site } = entry?;
        let needs_three =
            matches!(rule, Rule::Triple) || (rule.ty() == Type::Vector && !self.world.planar);
        if needs_three && item.items().len() == 2 {
            return self.error(item.span, "this needs three numbers, not two", "write `[x, y, z]`");
        }
        let checked = check_formula(
            &self.expression(item)?,
            rule.ty(),
            Setting::Scene,
            site,
            self.prelude,
            &self.vocabulary,
        );
        let expr = checked.map_err(|errors| self.errors.extend(errors)).ok()?;
        if matches!(expr.ty, Type::Array(..) | Type::Layer | Type::Link) {
            let message =
                format!("a scene's own value cannot be {}", self.vocabulary.describe(expr.ty));
            return self.error(item.span, message, "give it to a kind, as `actors.NAME.params`");
        }
        let mut quantity = Quantity { expr: expr.at(item.span), rule, fixed: None };
        if !expr.has(&mut |part| matches!(part.form, Form::Draw(_))) {
            quantity.fixed = Some(self.once(&quantity)?);
        }
        Some(quantity)
    }

    fn once(&mut self, quantity: &Quantity) -> Option<Value> {
        quantity
            .draw(Key::new(self.seed, Stream::Scene), &self.vocabulary)
            .map_err(|error| self.errors.push(error))
            .ok()
    }

    /// A quantity that is worked out once for the whole run, with its type.
    pub fn value(&mut self, entry: Option<Entry<'_>>, rule: Rule) -> Option<(Value, Type)> {
        let quantity = self.quantity(entry, rule)?;
        self.has_drawn |= quantity.fixed.is_none();
        Some((self.once(&quantity)?, quantity.expr.ty))
    }

    /// Reads a part of the scene, and notes its key if that drew anything.
    pub fn noting_draws<T>(&mut self, key: &str, read: impl FnOnce(&mut Self) -> T) -> T {
        let had_drawn = std::mem::take(&mut self.has_drawn);
        let found = read(self);
        self.drawn.extend(self.has_drawn.then(|| key.to_owned()));
        self.has_drawn |= had_drawn;
        found
    }

    pub fn number(&mut self, entry: Option<Entry<'_>>, rule: Rule) -> Option<f64> {
        self.value(entry, rule).map(|(value, _)| value.number())
    }

    pub fn count(&mut self, entry: Option<Entry<'_>>, most: u64) -> Option<u64> {
        self.number(entry, Rule::Count(most)).map(|count| count as u64)
    }

    pub fn vector(&mut self, entry: Option<Entry<'_>>, rule: Rule) -> Option<DVec3> {
        self.value(entry, rule).map(|(value, _)| value.vector())
    }

    pub fn flag(&mut self, entry: Option<Entry<'_>>) -> Option<bool> {
        self.value(entry, Rule::Truth).map(|(value, _)| value.is_true())
    }
}
