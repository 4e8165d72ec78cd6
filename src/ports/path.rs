//! `path`: where an actor stands beside one of the scene's paths.

use super::arguments::{Amount, PathName, arguments};
use super::port::{Port, Report, Sense};
use super::reports::{number_lane, place_lanes, vector_lanes};
use super::{Call, Reports};
use crate::lang::operation::Failure;
use crate::lang::{Record, RecordType, Type};

pub static PORTS: &[Port] = &[Port::sensor::<OnPath>()];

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

arguments! {
    struct OnPath {
        name: PathName,
        ahead: Amount = 1.0,
    }
}

impl Sense for OnPath {
    const NAME: &str = "path";
    const REPORTS: Type = Type::Record(Record::Report(&PLACE));

    fn read(self, call: Call<'_>, reports: &mut Reports) -> Report {
        let world = call.view.world();
        let position = call.view.position(call.me);
        let Some(path) = call.view.path(self.name) else {
            return Err(Failure::new("this is not a path", "name one of the scene's `[paths]`"));
        };
        let along = path.nearest(position, world);
        let (nearest, direction) = path.at(along, world);
        let (ahead, _) = path.at(along + f64::from(self.ahead), world);
        let lanes = place_lanes(world.offset(position, nearest).as_vec3())
            .chain(vector_lanes(direction.as_vec3()))
            .chain(vector_lanes(world.offset(position, ahead).as_vec3()))
            .chain([number_lane((path.length() - along).max(0.0) as f32)]);
        Ok(Some([reports.record(lanes), 0, 0]))
    }
}
