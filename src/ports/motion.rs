//! `move`, `steer` and `push`.

use super::Calls;
use super::port::Port;
use crate::environment::{Motions, Requests, fill, scatter};
use crate::lang::operation::Failure;
use crate::lang::{Parameter, Takes, Type};

pub static PORTS: &[Port] = &[
    Port::bulk_actuator("move", &[vector("velocity")], |calls, requests| {
        intend(calls, requests, Motions::MOVE)
    }),
    Port::bulk_actuator("steer", &[vector("direction")], |calls, requests| {
        intend(calls, requests, Motions::STEER)
    }),
    Port::bulk_actuator("push", &[vector("force")], push),
];

const fn vector(name: &'static str) -> Parameter {
    Parameter::required(name, Takes::Value(Type::Vector))
}

fn intend(calls: &Calls<'_>, requests: &mut Requests, mode: u32) -> Result<(), Failure> {
    let first = calls.first.row() - requests.rows.start;
    let (modes, vectors) = requests.motions.intents_mut(requests.rows.len());
    fill(mode, calls.places, &mut modes[first..]);
    for (column, values) in vectors.into_iter().zip(&calls.arguments) {
        scatter(values, calls.places, &mut column[first..]);
    }
    Ok(())
}

fn push(calls: &Calls<'_>, requests: &mut Requests) -> Result<(), Failure> {
    let first = calls.first.row() - requests.rows.start;
    let mut is_finite = true;
    let forces = requests.motions.forces_mut(requests.rows.len());
    for (column, parts) in forces.into_iter().zip(&calls.arguments) {
        for (place, part) in calls.places.iter().zip(*parts) {
            let force = &mut column[first + usize::from(*place)];
            let sum = f32::from_bits(*force) + f32::from_bits(*part);
            *force = sum.to_bits();
            is_finite &= sum.is_finite();
        }
    }
    if is_finite { Ok(()) } else { Err(Failure::overflow()) }
}
