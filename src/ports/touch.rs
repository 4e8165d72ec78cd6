//! `touch` and `surface`: the nearest surface, in contact or within a range.

use super::arguments::{Positive, Target, arguments};
use super::port::{Port, Report, Sense};
use super::reports::{place_lanes, vector_lanes};
use super::{Call, Reports};
use crate::environment::Handle;
use crate::lang::{NOBODY, Record, RecordType, Type, Value};
use glam::DVec3;

pub static PORTS: &[Port] = &[Port::sensor::<Touch>(), Port::sensor::<Surface>()];

/// The gap that still counts as contact, in voxels, unless a spec gives one.
const MARGIN: f64 = 0.1;
const ANYTHING: Value = Value::Index(NOBODY);

static CONTACT: RecordType = RecordType {
    name: "surface",
    fields: &[
        ("offset", Type::Vector),
        ("distance", Type::Number),
        ("normal", Type::Vector),
        ("actor", Type::Actor),
    ],
};

struct Nearest {
    /// To the closest point of the surface.
    offset: DVec3,
    normal: DVec3,
    actor: Handle,
}

arguments! {
    struct Touch {
        of: Target = ANYTHING,
        margin: Positive = 0.0,
    }
}

impl Sense for Touch {
    const NAME: &str = "touch";
    const REPORTS: Type = Type::Record(Record::Report(&CONTACT));

    fn read(self, call: Call<'_>, reports: &mut Reports) -> Report {
        let view = call.view;
        let target = self.of;
        let margin = if self.margin > 0.0 {
            view.walkable(self.margin)?
        } else {
            MARGIN * view.world().voxel
        };
        let reach = view.radius(call.me) + margin;
        let position = view.position(call.me);
        let start = reports.mark();
        let is_meant = |kind: usize, widest: f32| {
            if target == NOBODY {
                widest > 0.0
            } else {
                view.vocabulary().kinds_of(target).contains(&(kind as u32))
            }
        };
        for population in view
            .populations()
            .iter()
            .filter(|population| is_meant(population.kind, population.widest))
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
}

arguments! {
    struct Surface {
        range: Positive,
        of: Target = ANYTHING,
    }
}

impl Sense for Surface {
    const NAME: &str = "surface";
    const GROWS_WITH_RANGE: bool = true;
    const REPORTS: Type = Type::Record(Record::Report(&CONTACT));
    const CASTS_RAYS: bool = true;

    fn read(self, call: Call<'_>, reports: &mut Reports) -> Report {
        Ok(report(nearest_solid(call, self.of, call.view.walkable(self.range)?), reports))
    }
}

fn nearest_solid(call: Call<'_>, target: u32, reach: f64) -> Option<Nearest> {
    let only = (target != NOBODY).then(|| call.view.vocabulary().materials_of(target));
    if only.is_some_and(<[u16]>::is_empty) {
        return None;
    }
    let position = call.view.position_on_voxels(call.me);
    let offset = call.view.solids().nearest_surface(position, reach, only)?.offset;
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
