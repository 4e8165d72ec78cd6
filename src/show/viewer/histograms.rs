//! The metrics that are arrays of numbers, which the page draws as bars.

use crate::lang::syntax::{Expression, ExpressionForm};
use crate::lang::{Datum, Type};
use crate::model::Model;
use crate::show::moment::Moment;
use crate::show::plottable::plotted;
use serde_json::{Value, json};

/// A longer array has more bars than a chart has pixels.
const MOST_BARS: usize = 1000;

/// Each by its place among the measures and its name.
fn arrays(model: &Model) -> impl Iterator<Item = (usize, &str)> {
    let is_drawn = |ty: Type| {
        let (element, length) = ty.elements();
        ty.is_array() && matches!(element, Type::Number | Type::Integer) && length <= MOST_BARS
    };
    let measures = model.vocabulary.measures.iter().enumerate();
    measures.filter(move |(_, (_, ty))| is_drawn(*ty)).map(|(index, (name, _))| (index, &**name))
}

/// Each one's name, and the ends of its bins if the scene states them.
pub fn histograms(model: &Model) -> Value {
    let ends = |name: &str| {
        let (_, formula) = model.scene.metrics.iter().find(|(known, _)| known.text == name)?;
        let ExpressionForm::Call(function, arguments) = &formula.expression.form else {
            return None;
        };
        let [low, high, ..] = &arguments[..] else { return None };
        let ends = [stated(model, &low.value)?, stated(model, &high.value)?];
        (function.text == "histogram").then_some(ends)
    };
    arrays(model).map(|(_, name)| json!({ "name": name, "ends": ends(name) })).collect()
}

/// For each, its elements, if they are known at this tick.
pub fn histogram_counts(moment: &Moment<'_>) -> Value {
    let counts = |(index, _)| match moment.simulation?.measure(index)? {
        Datum::Array(all) => Some(all.iter().map(|it| plotted(*it)).collect::<Vec<_>>()),
        Datum::One(_) => None,
    };
    arrays(moment.model).map(|array| json!(counts(array))).collect()
}

/// A number that is written out, or is one of `[params]`.
fn stated(model: &Model, expression: &Expression) -> Option<f64> {
    match &expression.form {
        ExpressionForm::Integer(integer) => Some(*integer as f64),
        ExpressionForm::Number(number) => Some(*number),
        ExpressionForm::Negate(inner) => stated(model, inner).map(|number| -number),
        ExpressionForm::Name(name) => {
            let mut settings = model.vocabulary.settings.iter();
            settings.find(|setting| setting.0 == *name).map(|setting| plotted(setting.2))
        }
        _ => None,
    }
}
