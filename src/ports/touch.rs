//! `touch` and `surface`: the nearest surface, in contact or within a range.

use super::reports::{place_lanes, vector_lanes};
use super::{Call, Port, Report, Reports, Work};
use crate::environment::Handle;
use crate::lang::{NOBODY, Parameter, Record, RecordType, Role, Signature, Takes, Type, Value};
use glam::DVec3;

/// The gap that still counts as contact, in voxels, unless a spec gives one.
const MARGIN: f64 = 0.1;
const ANYTHING: Parameter =
    Parameter::optional("of", Takes::Value(Type::Kind), Value::Index(NOBODY));

static CONTACT: RecordType = RecordType {
    name: "surface",
    fields: &[
        ("offset", Type::Vector),
        ("distance", Type::Number),
        ("normal", Type::Vector),
        ("actor", Type::Actor),
    ],
};

pub(super) static TOUCH: Port = Port {
    signature: Signature {
        name: "touch",
        role: Role::Sensor(Type::Record(Record::Report(&CONTACT))),
        parameters: &[ANYTHING, Parameter::optional("margin", Takes::Positive, Value::Number(0.0))],
    },
    work: Work::Sense { read: touch, casts_rays: false, searches: None },
};

pub(super) static SURFACE: Port = Port {
    signature: Signature {
        name: "surface",
        role: Role::Sensor(Type::Record(Record::Report(&CONTACT))),
        parameters: &[Parameter::required("range", Takes::Positive), ANYTHING],
    },
    work: Work::Sense { read: surface, casts_rays: true, searches: None },
};

struct Nearest {
    /// To the closest point of the surface.
    offset: DVec3,
    normal: DVec3,
    actor: Handle,
}

fn touch(call: Call<'_>, reports: &mut Reports) -> Report {
    let view = call.view;
    let target = call.arguments[0];
    let margin =
        Some(call.reach(1)?).filter(|given| *given > 0.0).unwrap_or(MARGIN * view.world.voxel);
    let reach = view.radius(call.me) + margin;
    let position = view.position(call.me);
    let start = reports.mark();
    let is_meant = |kind: usize, widest: f32| {
        if target == NOBODY {
            widest > 0.0
        } else {
            view.vocabulary.kinds_of(target).contains(&(kind as u32))
        }
    };
    for population in
        view.populations.iter().filter(|population| is_meant(population.kind, population.widest))
    {
        view.search(
            population.kind,
            position,
            (reach as f32 + population.widest) * 1.001,
            call.me,
            &mut reports.nearby,
        );
    }
    let bodies = reports.nearby.found.split_off(start).into_iter().map(|(name, _)| {
        let actor = Handle(name);
        let centre = view.offset(call.me, Handle(name));
        let toward = centre.normalize_or_zero();
        let depth = (centre.length() - view.radius(actor)).max(0.0);
        Nearest { offset: toward * depth, normal: -toward, actor }
    });
    let surfaces = bodies
        .filter(|body| body.offset.length() <= reach)
        .chain(nearest_solid(call, target, reach));
    let order = |it: &Nearest| (it.offset.length().to_bits(), view.id_or_nobody(it.actor));
    Ok(report(surfaces.min_by_key(order), reports))
}

fn surface(call: Call<'_>, reports: &mut Reports) -> Report {
    Ok(report(nearest_solid(call, call.arguments[1], call.reach(0)?), reports))
}

fn nearest_solid(call: Call<'_>, target: u32, reach: f64) -> Option<Nearest> {
    let only = (target != NOBODY).then(|| call.view.vocabulary.materials_of(target));
    if only.is_some_and(<[u16]>::is_empty) {
        return None;
    }
    let offset = call.view.solids.nearest_surface(call.view.position(call.me), reach, only)?.offset;
    Some(Nearest { offset, normal: -offset.normalize_or_zero(), actor: Handle::NOBODY })
}

fn report(nearest: Option<Nearest>, reports: &mut Reports) -> Option<[u32; 3]> {
    let Nearest { offset, normal, actor } = nearest?;
    Some([
        reports.record(
            place_lanes(offset.as_vec3()).chain(vector_lanes(normal.as_vec3())).chain([actor.0]),
        ),
        0,
        0,
    ])
}
