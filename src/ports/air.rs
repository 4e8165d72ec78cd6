//! `wind`, and the ports that give scent to the air or take it: `emit`, `lay`, `absorb`, `absorbed`.

use super::reports::{number_lane, vector_lanes};
use super::{Call, Port, Report, Reports, Work};
use crate::environment::{Exchange, ExchangeKind, Requests};
use crate::lang::operation::Failure;
use crate::lang::{Parameter, Role, Signature, Takes, Type};
use glam::Vec3;

const SCENT: Parameter = Parameter::required("scent", Takes::Value(Type::Scent));
const SOME_SCENT: &[Parameter] =
    &[SCENT, Parameter::required("amount", Takes::Value(Type::Number))];

pub(super) static WIND: Port = Port {
    signature: Signature { name: "wind", role: Role::Sensor(Type::Vector), parameters: &[] },
    work: Work::Sense { read: wind, casts_rays: false, searches: None },
};

pub(super) static EMIT: Port = Port {
    signature: Signature { name: "emit", role: Role::Actuator, parameters: SOME_SCENT },
    work: Work::Act(|call, requests| exchange(call, ExchangeKind::Emit, requests)),
};

pub(super) static LAY: Port = Port {
    signature: Signature { name: "lay", role: Role::Actuator, parameters: SOME_SCENT },
    work: Work::Act(|call, requests| exchange(call, ExchangeKind::Lay, requests)),
};

pub(super) static ABSORB: Port = Port {
    signature: Signature { name: "absorb", role: Role::Actuator, parameters: SOME_SCENT },
    work: Work::Act(|call, requests| exchange(call, ExchangeKind::Absorb, requests)),
};

pub(super) static ABSORBED: Port = Port {
    signature: Signature {
        name: "absorbed",
        role: Role::Sensor(Type::Number),
        parameters: &[SCENT],
    },
    work: Work::Sense { read: absorbed, casts_rays: false, searches: None },
};

fn wind(call: Call<'_>, _: &mut Reports) -> Report {
    let velocity = call.view.wind_at(call.view.position(call.me)).as_vec3();
    if !velocity.is_finite() {
        return Err(Failure::overflow());
    }
    Ok((velocity != Vec3::ZERO).then(|| vector_lanes(velocity)))
}

fn absorbed(call: Call<'_>, _: &mut Reports) -> Report {
    match call.view.absorbed_by(call.me, call.arguments[0]) {
        Some(moles) if !moles.is_finite() => Err(Failure::overflow()),
        moles => Ok(moles.map(|moles| [number_lane(moles), 0, 0])),
    }
}

fn exchange(call: Call<'_>, kind: ExchangeKind, requests: &mut Requests) -> Result<(), Failure> {
    let moles = call.number(1);
    if moles < 0.0 {
        return Err(Failure::new(
            format!("an amount of {moles} mol is negative"),
            "give zero or more; bound it with `max`",
        ));
    }
    if moles > 0.0 {
        let actor = call.me;
        let from = call.view.position(call.me);
        requests.exchanges.push(Exchange { actor, from, scent: call.arguments[0], kind, moles });
    }
    Ok(())
}
