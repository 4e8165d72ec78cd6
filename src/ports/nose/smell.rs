//! `smell`: what a nose reports, with its noise and its threshold.

use super::Nose;
use crate::base::math::{Key, Stream};
use crate::lang::{Member, Parameter, Record, RecordType, Role, Signature, Takes, Type};
use crate::ports::reports::{number_lane, place_lanes, vector_lanes};
use crate::ports::{Call, Port, Report, Reports, Work};
use glam::DVec3;

static CELL: RecordType = RecordType {
    name: "cell of a nose",
    fields: &[("offset", Type::Vector), ("distance", Type::Number), ("intensity", Type::Number)],
};

static SNIFF: RecordType = RecordType {
    name: "smell",
    fields: &[
        ("intensity", Type::Number),
        ("gradient", Type::Vector),
        ("cells", Type::Group(Member::Record(Record::Report(&CELL)))),
    ],
};

pub(in crate::ports) static SMELL: Port = Port {
    signature: Signature {
        name: "smell",
        role: Role::Sensor(Type::Record(Record::Report(&SNIFF))),
        parameters: &[Parameter::required("nose", Takes::Device("olfaction"))],
    },
    work: Work::Sense { read: smell, casts_rays: true, searches: None },
};

fn smell(call: Call<'_>, reports: &mut Reports) -> Report {
    let view = call.view;
    let nose = Nose::of(call)?;
    let mut cells = nose.cells(view, call.me);
    if nose.noise > 0.0 {
        let key = Key::new(view.seed, Stream::Nose).with(view.now).with(view.id(call.me).into());
        for (index, cell) in (0..).zip(&mut cells) {
            let draw = key.with(nose.serial.into()).with(index).normal() as f32;
            let factor = (1.0 + f64::from(nose.noise) * f64::from(draw)).max(0.0);
            cell.intensity = ((f64::from(cell.intensity) * factor) as f32).min(f32::MAX);
        }
    }
    cells.retain(|cell| !cell.is_walled_off);
    for cell in cells.iter_mut().filter(|cell| cell.intensity < nose.threshold) {
        cell.intensity = 0.0;
    }
    let strongest = cells.iter().map(|cell| cell.intensity).fold(0.0, f32::max);
    if strongest == 0.0 {
        return Ok(None);
    }
    // Cells that tie share the gradient, so that even air has none.
    let (sum, ties) = (cells.iter().filter(|cell| cell.intensity == strongest))
        .fold((DVec3::ZERO, 0.0), |(sum, ties), cell| (sum + cell.offset, ties + 1.0));
    let start = reports.mark();
    for cell in &cells {
        reports.add_member(place_lanes(cell.offset.as_vec3()).chain([number_lane(cell.intensity)]));
    }
    let middle = cells.iter().find(|cell| cell.offset == DVec3::ZERO);
    let lanes = [number_lane(middle.map_or(0.0, |cell| cell.intensity))]
        .into_iter()
        .chain(vector_lanes((sum / ties).as_vec3()));
    Ok(Some([reports.record(lanes.chain([start as u32, cells.len() as u32])), 0, 0]))
}
