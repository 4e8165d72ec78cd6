//! The params that a slider can set: the scene's and the specs', if they are one number or a boolean.

use crate::lang::Value;
use crate::model::Model;
use serde_json::json;

pub struct Slider {
    /// As `--set` takes it.
    pub key: String,
    value: Value,
}

pub fn sliders(model: &Model) -> Vec<Slider> {
    let of_scene =
        model.vocabulary.settings.iter().map(|(name, _, value)| (format!("params.{name}"), *value));
    let of_specs = model.scene.kinds.iter().zip(&model.programs).flat_map(|(kind, program)| {
        let key = |name| format!("actors.{}.params.{name}", kind.name.text);
        program.params.iter().map(move |(name, value)| (key(name), *value))
    });
    let is_plain =
        |value: &Value| matches!(value, Value::Number(_) | Value::Integer(_) | Value::Boolean(_));
    let all = of_scene.chain(of_specs).filter(|(_, value)| is_plain(value));
    all.map(|(key, value)| Slider { key, value }).collect()
}

impl Slider {
    pub fn describe(&self) -> serde_json::Value {
        let (sort, value) = match self.value {
            Value::Boolean(truth) => ("boolean", f64::from(truth)),
            Value::Integer(integer) => ("integer", integer as f64),
            other => ("number", other.number()),
        };
        json!({ "key": self.key, "sort": sort, "value": value })
    }

    /// `KEY=VALUE`, with a value of the type that the param has.
    pub fn change(&self, to: f64) -> String {
        match self.value {
            Value::Boolean(_) => format!("{}={}", self.key, to != 0.0),
            Value::Integer(_) => format!("{}={}", self.key, to.round() as i64),
            _ => format!("{}={to:?}", self.key),
        }
    }
}
