//! `move`, `steer` and `push`.

use super::{Calls, Port, Work};
use crate::environment::{Motions, Requests, fill, scatter};
use crate::lang::operation::Failure;
use crate::lang::{Parameter, Role, Signature, Takes, Type};

const VECTOR: Takes = Takes::Value(Type::Vector);

pub(super) static MOVE: Port = Port {
    signature: Signature {
        name: "move",
        role: Role::Actuator,
        parameters: &[Parameter::required("velocity", VECTOR)],
    },
    work: Work::ActAll(|calls, requests| intent(calls, requests, Motions::MOVE)),
};

pub(super) static STEER: Port = Port {
    signature: Signature {
        name: "steer",
        role: Role::Actuator,
        parameters: &[Parameter::required("direction", VECTOR)],
    },
    work: Work::ActAll(|calls, requests| intent(calls, requests, Motions::STEER)),
};

pub(super) static PUSH: Port = Port {
    signature: Signature {
        name: "push",
        role: Role::Actuator,
        parameters: &[Parameter::required("force", VECTOR)],
    },
    work: Work::ActAll(push),
};

fn intent(calls: &Calls<'_>, requests: &mut Requests, mode: u32) -> Result<(), Failure> {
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
            is_finite = is_finite & sum.is_finite();
        }
    }
    if is_finite { Ok(()) } else { Err(Failure::overflow()) }
}
