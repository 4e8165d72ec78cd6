//! The nose: a ball of cells, each of which reads the voxel that it is in.

use super::reports::{number_lane, place_lanes, vector_lanes};
use super::{Call, Port, Report, Reports, Work};
use crate::lang::{Member, Parameter, Record, RecordType, Role, Signature, Takes, Type, Value};
use glam::{DVec3, IVec3};

/// Cells from the middle of a nose to its edge, at most. A larger nose spaces them out.
const CELLS_OUT: f64 = 4.0;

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

pub(super) static OLFACTION: Port = Port {
    signature: Signature {
        name: "olfaction",
        role: Role::Device,
        parameters: &[
            Parameter::required("scent", Takes::Value(Type::Scent)),
            Parameter::optional("reach", Takes::Positive, Value::Number(0.0)),
        ],
    },
    work: Work::None,
};

pub(super) static SMELL: Port = Port {
    signature: Signature {
        name: "smell",
        role: Role::Sensor(Type::Record(Record::Report(&SNIFF))),
        parameters: &[Parameter::required("nose", Takes::Device("olfaction"))],
    },
    work: Work::Sense { read: smell, casts_rays: true, searches: None },
};

fn smell(call: Call<'_>, reports: &mut Reports) -> Report {
    let (world, solids) = (&call.view.world, &call.view.solids);
    let (field, position) =
        (&call.view.air.fields[call.arguments[0] as usize], call.view.position(call.me));
    let voxels = (call.reach(1)? / world.voxel).max(1.0) * (1.0 + 1e-6);
    let spacing = (voxels / CELLS_OUT - 1e-3).ceil().max(1.0) as i32;
    let out = voxels as i32 / spacing;
    let up = if world.planar { 0 } else { out };
    let steps = (-up..=up).flat_map(|z| {
        (-out..=out).flat_map(move |y| (-out..=out).map(move |x| IVec3::new(x, y, z) * spacing))
    });
    let home = world.voxel_at(position);
    let read = |step: IVec3| {
        (step.as_dvec3() * world.voxel, field.concentration(home.saturating_add(step)))
    };
    let mut cells: Vec<_> =
        steps.filter(|step| step.as_dvec3().length() <= voxels).map(read).collect();
    if cells.iter().all(|(_, intensity)| *intensity == 0.0) {
        return Ok(None);
    }
    // A cell beyond a wall would draw the actor into the wall.
    if solids.nearest_surface(position, voxels * world.voxel, None).is_some() {
        cells.retain(|(offset, _)| {
            *offset == DVec3::ZERO
                || solids.cast(position, offset.normalize(), offset.length(), &[]).is_none()
        });
    }
    let strongest = cells.iter().map(|cell| cell.1).fold(0.0, f32::max);
    if strongest == 0.0 {
        return Ok(None);
    }
    // Cells that tie share the gradient, so that even air has none.
    let (sum, ties) = (cells.iter().filter(|cell| cell.1 == strongest))
        .fold((DVec3::ZERO, 0.0), |(sum, ties), cell| (sum + cell.0, ties + 1.0));
    let start = reports.mark();
    for (offset, intensity) in &cells {
        reports.add_member(place_lanes(offset.as_vec3()).chain([number_lane(*intensity)]));
    }
    let lanes = [number_lane(field.concentration(home))]
        .into_iter()
        .chain(vector_lanes((sum / ties).as_vec3()));
    Ok(Some([reports.record(lanes.chain([start as u32, cells.len() as u32])), 0, 0]))
}
