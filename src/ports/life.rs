//! `spawn`, `die`, `take` and `took`.

use super::{Call, Port, Work};
use crate::environment::{Handle, Requests, Spawn};
use crate::lang::operation::Failure;
use crate::lang::{Parameter, Precision, Role, Signature, Takes, Type, Value};
use glam::DVec3;

pub(super) static SPAWN: Port = Port {
    signature: Signature {
        name: "spawn",
        role: Role::Actuator,
        parameters: &[
            Parameter::required("kind", Takes::Actors),
            Parameter::optional("offset", Takes::Value(Type::Vector), Value::Vector(DVec3::ZERO)),
            Parameter::optional("heading", Takes::Value(Type::Vector), Value::Vector(DVec3::ZERO)),
            Parameter::required("vars", Takes::Vars),
        ],
    },
    work: Work::Act(spawn),
};

pub(super) static DIE: Port = Port {
    signature: Signature { name: "die", role: Role::Actuator, parameters: &[] },
    work: Work::Act(|call, requests| {
        requests.deaths.push(call.me.row() as u32);
        Ok(())
    }),
};

pub(super) static TAKE: Port = Port {
    signature: Signature {
        name: "take",
        role: Role::Actuator,
        parameters: &[Parameter::required("target", Takes::Value(Type::Actor))],
    },
    work: Work::Act(|call, requests| {
        requests.takes.push((call.me, Handle(call.arguments[0])));
        Ok(())
    }),
};

pub(super) static TOOK: Port = Port {
    signature: Signature { name: "took", role: Role::Notice(Type::Actor), parameters: &[] },
    work: Work::Sense {
        read: |call, _| Ok(call.view.catch_of(call.me).map(|prey| [prey.0, 0, 0])),
        casts_rays: false,
        searches: None,
    },
};

fn spawn(call: Call<'_>, requests: &mut Requests) -> Result<(), Failure> {
    let vocabulary = &call.view.vocabulary;
    let name = vocabulary.name_of(Type::Kind, call.arguments[0]).unwrap_or_default();
    let &[kind] = vocabulary.kinds_of(call.arguments[0]) else {
        return Err(Failure::new(
            format!("`{name}` is not one kind, so it cannot be born"),
            "name a kind, not a tag",
        ));
    };
    let mut vars = Vec::new();
    let mut rest = &call.arguments[7..];
    while let Some((field, lanes)) = rest.split_first() {
        let shared = &vocabulary.fields[*field as usize];
        let ty = shared.ty.expect("the type checker refuses a var of two types");
        let missing = || {
            Failure::new(
                format!("a {name} has no var `{}`", shared.name),
                "declare it in that kind's spec",
            )
        };
        let var = call.view.populations[kind as usize].var_of_field(*field).ok_or_else(missing)?;
        vars.push((var, Value::from_lanes(ty, Precision::Double, |lane| lanes[lane])));
        rest = &lanes[ty.lanes(Precision::Double)..];
    }
    requests.vars_given += vars.len();
    requests.spawns.push(Spawn {
        parent: call.me,
        kind: kind as usize,
        offset: call.vector(1),
        heading: call.vector(4),
        vars: vars.into(),
    });
    Ok(())
}
