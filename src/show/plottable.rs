//! The values that a chart, a colour scale or an array can take as one number.

use crate::lang::{Type, Value, Var};
use crate::model::Model;

/// Each metric and probe that is one number, by its place among the measures and its name.
pub fn charted(model: &Model) -> impl Iterator<Item = (usize, &str)> {
    let measures = model.vocabulary.measures.iter().enumerate();
    measures
        .filter(|(_, (_, ty))| matches!(ty, Type::Number | Type::Integer | Type::Boolean))
        .map(|(index, (name, _))| (index, name.as_str()))
}

/// Whether a var is recorded, and is one number or one of a few names.
pub fn is_plottable(var: &Var) -> bool {
    var.field.is_some() && is_one_number(var.ty)
}

pub fn is_one_number(ty: Type) -> bool {
    matches!(ty, Type::Number | Type::Integer | Type::Boolean | Type::Enum(_))
}

/// A boolean is 0 or 1, and a name is its place among the others.
pub fn plotted(value: Value) -> f64 {
    match value {
        Value::Number(_) | Value::Integer(_) => value.number(),
        Value::Boolean(truth) => truth.into(),
        Value::Index(variant) => variant.into(),
        _ => f64::NAN,
    }
}
