//! The params that a slider can set: those that something reads, if they are one number or a boolean.

use crate::lang::Value;
use crate::model::Model;
use crate::show::plottable::plotted;
use serde_json::json;

#[derive(Default)]
pub struct Sliders(Vec<Slider>);

struct Slider {
    /// As `--set` takes it.
    key: String,
    /// What the scene gives it.
    own: Value,
    ends: [f64; 2],
    /// The scene gives the ends too.
    is_ranged: bool,
}

impl Sliders {
    /// For a scene that no slider has changed. One that it had `before` keeps its ends, if they
    /// still hold its value.
    pub fn of(model: &Model, before: &Self) -> Self {
        let slider = |(key, own): (String, Value)| {
            let given = model.scene.sliders.iter().find(|range| range.key == key);
            let value = plotted(own);
            let old = before.0.iter().find(|old| old.key == key && !old.is_ranged);
            let kept = old.map(|old| old.ends).filter(|[low, high]| (low..=high).contains(&&value));
            let ends = given.map(|it| [it.low, it.high]).or(kept).unwrap_or(usual_ends(own));
            Slider { key, own, ends, is_ranged: given.is_some() }
        };
        let read = keys_read(model);
        let is_offered = |(key, value): &(String, Value)| {
            matches!(value, Value::Number(_) | Value::Integer(_) | Value::Boolean(_))
                && (read.contains(key) || model.scene.sliders.iter().any(|it| it.key == *key))
        };
        Self(params(model).filter(is_offered).map(slider).collect())
    }

    pub fn describe(&self) -> serde_json::Value {
        let describe = |Slider { key, own, ends, .. }: &Slider| {
            let sort = match own {
                Value::Boolean(_) => "boolean",
                Value::Integer(_) => "integer",
                _ => "number",
            };
            json!({ "key": key, "sort": sort, "ends": ends })
        };
        self.0.iter().map(describe).collect()
    }

    /// In the same order, as events and sliders have left them in this model.
    pub fn values(&self, model: &Model) -> serde_json::Value {
        let params: Vec<_> = params(model).collect();
        let value = |slider: &Slider| params.iter().find(|it| it.0 == slider.key);
        self.0.iter().map(|slider| json!(value(slider).map(|it| plotted(it.1)))).collect()
    }

    /// `KEY=VALUE`, with a value of the type that the param has.
    pub fn change(&self, key: &str, to: f64) -> Option<String> {
        Some(match self.0.iter().find(|slider| slider.key == key)?.own {
            Value::Boolean(_) => format!("{key}={}", to != 0.0),
            Value::Integer(_) => format!("{key}={}", to.round() as i64),
            _ => format!("{key}={to:?}"),
        })
    }
}

fn params(model: &Model) -> impl Iterator<Item = (String, Value)> {
    let settings = model.vocabulary.settings.iter();
    let of_specs = model.programs.iter().enumerate().flat_map(move |(kind, program)| {
        program.params.iter().map(move |(name, value)| (key_in_kind(model, kind, name), *value))
    });
    settings.map(|(name, _, value)| (format!("params.{name}"), *value)).chain(of_specs)
}

fn keys_read(model: &Model) -> Vec<String> {
    let of_scene = model.scene.params_read().into_iter().map(|name| format!("params.{name}"));
    let of_specs = model.params_read().into_iter().enumerate().flat_map(|(kind, names)| {
        names.into_iter().map(move |name| key_in_kind(model, kind, name))
    });
    of_scene.chain(of_specs).collect()
}

fn key_in_kind(model: &Model, kind: usize, param: &str) -> String {
    format!("actors.{}.params.{param}", model.scene.kinds[kind].name.text)
}

/// From zero, or as far below it, to a round number that is at least three times the value.
fn usual_ends(own: Value) -> [f64; 2] {
    let value = plotted(own);
    let least = match own {
        Value::Integer(_) => 10.0,
        // It may well be a share.
        _ if value == 0.0 || value.abs() >= 0.1 => 1.0,
        _ => 0.0,
    };
    let wanted = (3.0 * value.abs()).max(least);
    let power = libm::log10(wanted).floor();
    let round = [1, 2, 5].into_iter().filter_map(|digit| format!("{digit}e{power}").parse().ok());
    let reach = { round }.find(|reach| *reach >= wanted).unwrap_or(libm::exp10(power + 1.0));
    [if value < 0.0 { -reach } else { 0.0 }, reach]
}
