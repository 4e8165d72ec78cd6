//! `move`, `steer` and `push`.

use super::{Port, Work};
use crate::environment::Wish;
use crate::lang::{Parameter, Role, Signature, Takes, Type};

const VECTOR: Takes = Takes::Value(Type::Vector);

pub(super) static MOVE: Port = Port {
    signature: Signature {
        name: "move",
        role: Role::Actuator,
        parameters: &[Parameter::required("velocity", VECTOR)],
    },
    work: Work::Act(|call, requests| {
        requests.motion(call.me.row()).wish = Wish::Move(call.vector(0));
        Ok(())
    }),
};

pub(super) static STEER: Port = Port {
    signature: Signature {
        name: "steer",
        role: Role::Actuator,
        parameters: &[Parameter::required("direction", VECTOR)],
    },
    work: Work::Act(|call, requests| {
        requests.motion(call.me.row()).wish = Wish::Steer(call.vector(0));
        Ok(())
    }),
};

pub(super) static PUSH: Port = Port {
    signature: Signature {
        name: "push",
        role: Role::Actuator,
        parameters: &[Parameter::required("force", VECTOR)],
    },
    work: Work::Act(|call, requests| {
        let force = &mut requests.motion(call.me.row()).force;
        *force += call.vector(0);
        if force.is_finite() { Ok(()) } else { Err(crate::lang::operation::Failure::overflow()) }
    }),
};
