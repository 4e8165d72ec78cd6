//! `smell`: what a nose reports, with its noise and its threshold.

use super::{Nose, NoseCell, Olfaction};
use crate::base::math::{Key, Stream};
use crate::environment::Handle;
use crate::lang::{Field, Member, Program, Record, RecordType, Type};
use crate::ports::arguments::arguments;
use crate::ports::device::Declared;
use crate::ports::port::{ReadAll, Report, Sense};
use crate::ports::reports::{number_lane, place_lanes, vector_lanes};
use crate::ports::{Call, Calls, Reports};
use crate::scent::Airborne;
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
    const READ_ALL: Option<ReadAll> = Some(intensities);

    fn read(self, call: Call<'_>, reports: &mut Reports) -> Report {
        let view = call.view;
        let nose = self.nose.settings;
        if needs_only_the_middle(nose, reports) {
            let middle = Nose::new(nose, view)?.middle_if_offered(view, call.me);
            return Ok(middle.map(|middle| [reports.record([number_lane(middle)]), 0, 0]));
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

/// If so, a report is cut short after its intensity.
fn needs_only_the_middle(nose: Olfaction, reports: &Reports) -> bool {
    reports.reads_only_intensity && nose.lag == 0.0 && nose.noise == 0.0
}

/// Answers all calls at once, if they use the same nose and it needs only the voxel that it is in.
fn intensities(
    calls: &Calls<'_>,
    _: &[(Field, Type)],
    reports: &mut Reports,
    [records, offered]: [&mut [u32]; 2],
) -> bool {
    let view = calls.view;
    let is_alike = |column: &&[u32]| column.iter().fold(0, |odd, it| odd | (it ^ column[0])) == 0;
    if !reports.reads_only_intensity || !calls.arguments.iter().all(is_alike) {
        return false;
    }
    let lanes: Vec<_> = calls.arguments.iter().map(|column| column[0]).collect();
    let Ok(nose) = Declared::from_lanes(&lanes).and_then(|it| Nose::new(it.settings, view)) else {
        return false;
    };
    let settings = nose.settings;
    let Airborne::Voxels(field) = &view.scents()[settings.scent as usize] else { return false };
    if settings.interpolate || !needs_only_the_middle(settings, reports) {
        return false;
    }
    let positions = &view.population(calls.first).positions;
    for ((place, record), offered) in calls.places.iter().zip(records).zip(offered) {
        let me = Handle(calls.first.0 + u32::from(*place));
        let here = field.concentration(view.world().voxel_at(view.in_air(positions.get(me.row()))));
        let is_smelt = here > 0.0 && here >= settings.threshold;
        if let Some(middle) = if is_smelt { Some(here) } else { nose.middle_if_offered(view, me) } {
            *record = reports.record([number_lane(middle)]);
            *offered = 1;
        }
    }
    true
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
