//! `smell`: what a nose reports, with its noise and its threshold.

use super::{Nose, NoseCell, Olfaction};
use crate::base::math::{Key, Stream};
use crate::lang::{Member, Program, Record, RecordType, Type};
use crate::ports::arguments::arguments;
use crate::ports::device::Declared;
use crate::ports::port::{Report, Sense};
use crate::ports::reports::{number_lane, place_lanes, vector_lanes};
use crate::ports::{Call, Reports};
use glam::{DMat3, DVec3};

static CELL: RecordType = RecordType {
    name: "cell of a nose",
    fields: &[("offset", Type::Vector), ("distance", Type::Number), ("intensity", Type::Number)],
};

static SNIFF: RecordType = RecordType {
    name: "smell",
    fields: &[
        ("intensity", Type::Number),
        ("gradient", Type::Vector),
        ("slope", Type::Vector),
        ("cells", Type::Group(Member::Record(Record::Report(&CELL)))),
    ],
};

arguments! {
    pub struct Smell {
        nose: Declared<Olfaction>,
    }
}

impl Sense for Smell {
    const NAME: &str = "smell";
    const REPORTS: Type = Type::Record(Record::Report(&SNIFF));
    const CASTS_RAYS: bool = true;

    fn read(self, call: Call<'_>, reports: &mut Reports) -> Report {
        let view = call.view;
        let nose = self.nose.settings;
        if reports.reads_only_intensity && nose.lag == 0.0 && nose.noise == 0.0 {
            return Ok(Nose::new(nose, view)?.middle_if_offered(view, call.me).map(|middle| {
                let unread = std::iter::repeat_n(0, 8);
                [reports.record([number_lane(middle)].into_iter().chain(unread)), 0, 0]
            }));
        }
        let held = if nose.lag > 0.0 { call.state(&self.nose) } else { None };
        let mut cells = Nose::new(nose, view)?.cells(view, call.me, held);
        if nose.noise > 0.0 {
            let key =
                Key::new(view.seed(), Stream::Nose).with(view.now()).with(view.id(call.me).into());
            for (index, cell) in (0..).zip(&mut cells) {
                let draw = key.with(self.nose.serial.into()).with(index).normal() as f32;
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
            reports.add_member(
                place_lanes(cell.offset.as_vec3()).chain([number_lane(cell.intensity)]),
            );
        }
        let middle = cells.iter().find(|cell| cell.offset == DVec3::ZERO);
        let lanes = [number_lane(middle.map_or(0.0, |cell| cell.intensity))]
            .into_iter()
            .chain(vector_lanes((sum / ties).as_vec3()))
            .chain(vector_lanes(slope(&cells).clamp_length_max(f32::MAX.into()).as_vec3()));
        Ok(Some([reports.record(lanes.chain([start as u32, cells.len() as u32])), 0, 0]))
    }
}

pub fn reads_only_intensity(program: &Program) -> bool {
    program.reads.iter().all(|(report, field)| *report != SNIFF.name || *field == "intensity")
}

/// That of the plane which fits the cells best, in mol/m³ a metre. It has no part along a direction in
/// which walls leave the cells no extent.
fn slope(cells: &[NoseCell]) -> DVec3 {
    let middle = cells.iter().map(|cell| cell.offset).sum::<DVec3>() / cells.len() as f64;
    let mut spread = DMat3::ZERO;
    let mut rise = DVec3::ZERO;
    for cell in cells {
        let offset = cell.offset - middle;
        spread += DMat3::from_cols(offset * offset.x, offset * offset.y, offset * offset.z);
        // Measured from one cell, so that even air has exactly none.
        rise += offset * (f64::from(cell.intensity) - f64::from(cells[0].intensity));
    }
    let size = spread.x_axis.x + spread.y_axis.y + spread.z_axis.z;
    if size == 0.0 {
        return DVec3::ZERO;
    }
    (spread / size + DMat3::IDENTITY * 1e-9).inverse() * (rise / size)
}
