//! What is read from a camera: `frame` and `corners`.

use super::{Camera, Shot};
use crate::image::Outlook;
use crate::lang::{Member, Record, RecordType, Type};
use crate::ports::arguments::arguments;
use crate::ports::device::Declared;
use crate::ports::port::{Report, Sense};
use crate::ports::reports::{number_lane, truth_lane};
use crate::ports::{Call, Reports};

static PIXEL: RecordType = RecordType {
    name: "pixel",
    fields: &[
        ("column", Type::Integer),
        ("row", Type::Integer),
        ("colour", Type::Vector),
        ("depth", Type::Number),
    ],
};

static STREET: RecordType = RecordType {
    name: "view of a street",
    fields: &[
        ("left", Type::Boolean),
        ("right", Type::Boolean),
        ("left_corner", Type::Number),
        ("right_corner", Type::Number),
        ("left_wall", Type::Number),
        ("right_wall", Type::Number),
        ("ahead", Type::Number),
        ("bearing", Type::Number),
    ],
};

arguments! {
    pub struct Pixels {
        camera: Declared<Camera>,
    }
}

impl Sense for Pixels {
    const NAME: &str = "frame";
    const REPORTS: Type = Type::Group(Member::Record(Record::Report(&PIXEL)));
    const CASTS_RAYS: bool = true;

    fn read(self, call: Call<'_>, reports: &mut Reports) -> Report {
        let camera = Shot::new(call.view, call.me, self.camera.settings)?;
        let frame = camera.frame(&mut reports.nearby);
        let start = reports.mark();
        let rows =
            frame.colours.chunks(frame.lens.width).zip(frame.depths.chunks(frame.lens.width));
        for (row, (colours, depths)) in (0..).zip(rows) {
            for (column, (colour, depth)) in (0..).zip(colours.iter().zip(depths)) {
                let [red, green, blue] =
                    colour.map(|channel| number_lane(f32::from(channel) / 255.0));
                let depth = number_lane(depth.min(camera.lens.range as f32));
                reports.add_member([column, row, red, green, blue, depth]);
            }
        }
        Ok(reports.group_since(start))
    }
}

arguments! {
    pub struct Corners {
        camera: Declared<Camera>,
    }
}

impl Sense for Corners {
    const NAME: &str = "corners";
    const REPORTS: Type = Type::Record(Record::Report(&STREET));
    const CASTS_RAYS: bool = true;

    fn read(self, call: Call<'_>, reports: &mut Reports) -> Report {
        let camera = Shot::new(call.view, call.me, self.camera.settings)?;
        let depths = camera.middle_depths(&mut reports.nearby);
        if depths.iter().all(|depth| depth.is_infinite()) {
            return Ok(None);
        }
        let Outlook { bearing, ahead, corners, walls } =
            Outlook::of(&camera.lens, &depths, camera.gap);
        let found = corners.into_iter().map(|corner| truth_lane(corner.is_finite()));
        let distances = corners.into_iter().chain(walls).chain([ahead]);
        let numbers =
            distances.map(|distance| distance.min(camera.lens.range as f32)).chain([bearing]);
        Ok(Some([reports.record(found.chain(numbers.map(number_lane))), 0, 0]))
    }
}
