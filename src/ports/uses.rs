//! What a program's text asks of the ports.
//!
//! The type checker writes a device out in place: an expression for each setting, then its serial.

use super::port::Work;
use super::ports;
use crate::base::diagnostic::Span;
use crate::lang::{Action, Actuator, Expr, Parameter, Precision, Program, Sensor, Takes};
use std::collections::BTreeMap;
use std::sync::Arc;

/// The settings of each device of this sort that the program uses, in the order of the spec.
pub fn devices<'a>(program: &'a Program, sort: &'static str) -> Vec<&'a [Arc<Expr>]> {
    let mut found = BTreeMap::new();
    for (action, _) in program.actions() {
        let (Action::Sense { sensor: Sensor::Port(port), arguments, .. }
        | Action::Act { actuator: Actuator::Port(port), arguments }) = action
        else {
            continue;
        };
        for (parameter, settings) in by_parameter(ports()[*port].signature.parameters, arguments) {
            if parameter.takes == Takes::Device(sort) {
                let serial = constant_lanes(&settings[settings.len() - 1..]).ok();
                found.insert(serial, settings);
            }
        }
    }
    found.into_values().collect()
}

/// The kind and the reach of a sensor's neighbour search, if it makes one.
pub fn neighbour_search(sensor: Sensor, arguments: &[Arc<Expr>]) -> Option<(&Expr, &Expr)> {
    let Sensor::Port(port) = sensor else { return None };
    let port = ports()[port];
    let Work::Sense { search: Some(search), .. } = port.work else { return None };
    let named = |name| argument(port.signature.parameters, arguments, name);
    named(search.kind).zip(named(search.reach))
}

/// Whether a sensor's search widens from near by until it has found enough.
pub fn searches_outward(sensor: Sensor, arguments: &[Arc<Expr>]) -> bool {
    let Sensor::Port(port) = sensor else { return false };
    let signature = &ports()[port].signature;
    let closest = argument(signature.parameters, arguments, "closest");
    signature.name == "near"
        && closest.is_some_and(|it| it.constant().is_none_or(|it| it.number() > 0.0))
}

/// The argument of this name, or else the setting of this name in a device among them.
pub(super) fn argument<'a>(
    parameters: &'static [Parameter],
    arguments: &'a [Arc<Expr>],
    name: &str,
) -> Option<&'a Expr> {
    by_parameter(parameters, arguments).find_map(|(parameter, own)| match parameter.takes {
        Takes::Device(sort) => argument(settings_of(sort), own, name),
        _ => (parameter.name == name).then(|| &*own[0]),
    })
}

/// The error is the place of the first that is not a constant.
pub(super) fn constant_lanes(arguments: &[Arc<Expr>]) -> Result<Vec<u32>, Span> {
    let mut lanes = Vec::new();
    for argument in arguments {
        lanes.extend(argument.constant().ok_or(argument.span)?.lanes(Precision::Single));
    }
    Ok(lanes)
}

fn by_parameter<'a>(
    parameters: &'static [Parameter],
    mut arguments: &'a [Arc<Expr>],
) -> impl Iterator<Item = (&'static Parameter, &'a [Arc<Expr>])> {
    parameters.iter().map_while(move |parameter| {
        let count = match parameter.takes {
            Takes::Device(sort) => settings_of(sort).len() + 1,
            Takes::Goal => 2,
            _ => 1,
        };
        Some((parameter, arguments.split_off(..count)?))
    })
}

fn settings_of(device: &str) -> &'static [Parameter] {
    let port = ports().iter().find(|port| port.signature.name == device);
    port.expect("every device is in the table of ports").signature.parameters
}
