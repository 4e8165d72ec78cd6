//! `move`, `steer` and `push`.

use super::{Calls, Port, Work};
use crate::environment::{Requests, Wish};
use crate::lang::{Parameter, Role, Signature, Takes, Type};
use glam::Vec3;

const VECTOR: Takes = Takes::Value(Type::Vector);

pub(super) static MOVE: Port = Port {
    signature: Signature {
        name: "move",
        role: Role::Actuator,
        parameters: &[Parameter::required("velocity", VECTOR)],
    },
    work: Work::Wish(Wish::Move, |calls, requests| wish_all(calls, requests, Wish::Move)),
};

pub(super) static STEER: Port = Port {
    signature: Signature {
        name: "steer",
        role: Role::Actuator,
        parameters: &[Parameter::required("direction", VECTOR)],
    },
    work: Work::Wish(Wish::Steer, |calls, requests| wish_all(calls, requests, Wish::Steer)),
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

#[inline(always)]
fn wish_all(calls: &Calls<'_>, requests: &mut Requests, wish: impl Fn(Vec3) -> Wish) {
    let (first, [x, y, z]) = (calls.first.row(), [0, 1, 2].map(|axis| calls.arguments[axis]));
    let motions = requests.motions_from(first);
    for (((place, x), y), z) in calls.places.iter().zip(x).zip(y).zip(z) {
        let vector = Vec3::new(f32::from_bits(*x), f32::from_bits(*y), f32::from_bits(*z));
        motions[usize::from(*place)].wish = wish(vector);
    }
}
