//! `path`: where an actor stands beside one of the scene's paths.

use super::reports::{number_lane, place_lanes, vector_lanes};
use super::{Call, Port, Report, Reports, Work};
use crate::lang::operation::Failure;
use crate::lang::{Parameter, Record, RecordType, Role, Signature, Takes, Type, Value};

static PLACE: RecordType = RecordType {
    name: "place on a path",
    fields: &[
        ("offset", Type::Vector),
        ("distance", Type::Number),
        ("direction", Type::Vector),
        ("ahead", Type::Vector),
        ("remaining", Type::Number),
    ],
};

pub(super) static PATH: Port = Port {
    signature: Signature {
        name: "path",
        role: Role::Sensor(Type::Record(Record::Report(&PLACE))),
        parameters: &[
            Parameter::required("name", Takes::Path),
            Parameter::optional("ahead", Takes::Amount, Value::Number(1.0)),
        ],
    },
    work: Work::Sense { read: path, casts_rays: false, searches: None },
};

fn path(call: Call<'_>, reports: &mut Reports) -> Report {
    let world = &call.view.world;
    let position = call.view.position(call.me);
    let Some((_, path)) = call.view.paths.iter().find(|(name, _)| *name == call.arguments[0])
    else {
        return Err(Failure::new("this is not a path", "name one of the scene's `[paths]`"));
    };
    let along = path.nearest(position, world);
    let (nearest, direction) = path.at(along, world);
    let (ahead, _) = path.at(along + f64::from(call.amount(1, "ahead")?), world);
    let lanes = place_lanes(world.offset(position, nearest).as_vec3())
        .chain(vector_lanes(direction.as_vec3()))
        .chain(vector_lanes(world.offset(position, ahead).as_vec3()))
        .chain([number_lane((path.length() - along).max(0.0) as f32)]);
    Ok(Some([reports.record(lanes), 0, 0]))
}
