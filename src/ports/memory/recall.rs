//! What is read from a memory: `recall` and `unexplored`.

use super::Memory;
use super::occupancy::{Content, OccupancyMap, Place, Retention, wrapped};
use crate::lang::{NOBODY, Record, RecordType, Type};
use crate::ports::arguments::{Vector, arguments};
use crate::ports::device::Declared;
use crate::ports::port::{Report, Sense};
use crate::ports::reports::{number_lane, place_lanes, truth_lane, vector_lanes};
use crate::ports::{Call, Reports};
use crate::space::Period;
use glam::{DVec3, IVec3};

/// Places of a route that `unexplored` may cut across.
const SHORT_CUT: usize = 6;

static PLACE: RecordType = RecordType {
    name: "remembered place",
    fields: &[
        ("solid", Type::Boolean),
        ("kind", Type::Kind),
        ("age", Type::Number),
        ("strength", Type::Number),
    ],
};

static UNKNOWN: RecordType = RecordType {
    name: "way to an unknown place",
    fields: &[("offset", Type::Vector), ("distance", Type::Number), ("direction", Type::Vector)],
};

/// One actor's memory at this instant.
struct Recollection<'a> {
    memory: Option<&'a OccupancyMap>,
    retention: Retention,
    /// In places, if the world wraps.
    period: Option<Period>,
    now: u64,
}

impl<'a> Recollection<'a> {
    fn new(call: Call<'a>, map: &Declared<Memory>) -> Self {
        let retention = map.settings.retention(call.view);
        Self {
            memory: call.state(map),
            retention,
            period: call
                .view
                .world()
                .voxel_period()
                .map(|it| it.coarser(|at| retention.place_of(at))),
            now: call.view.now(),
        }
    }

    fn recall(&self, coordinate: IVec3) -> Option<(usize, &'a Place)> {
        self.memory?.recall(wrapped(coordinate, self.period), &self.retention, self.now)
    }

    /// The places on a shortest way through known air to an unknown one, which comes last.
    fn route_to_unknown(&self, start: IVec3, steps: &[IVec3]) -> Option<Vec<IVec3>> {
        let mut is_reached = vec![false; self.memory.map_or(0, OccupancyMap::size)];
        // Each with the index of the one before it.
        let mut reached = vec![(start, 0)];
        let mut index = 0;
        while let Some(&(from, _)) = reached.get(index) {
            for next in steps.iter().map(|step| from.saturating_add(*step)) {
                match self.recall(next) {
                    Some((number, place)) if place.content != Content::Solid => {
                        if !std::mem::replace(&mut is_reached[number], true) {
                            reached.push((next, index));
                        }
                    }
                    Some(_) => {}
                    None if next == start => {}
                    None => {
                        let back = std::iter::successors(Some(index), |at| Some(reached[*at].1));
                        let back = back.take_while(|at| *at > 0).map(|at| reached[at].0);
                        let mut route: Vec<_> = [next].into_iter().chain(back).collect();
                        route.reverse();
                        return Some(route);
                    }
                }
            }
            index += 1;
        }
        None
    }

    /// Whether the box between two places is known air but for them, and so any line between them.
    fn is_clear_between(&self, from: IVec3, to: IVec3) -> bool {
        let low = from.min(to);
        let high = from.max(to);
        let is_clear = |at: IVec3| {
            at == from
                || at == to
                || self.recall(at).is_some_and(|(_, place)| place.content != Content::Solid)
        };
        (low.z..=high.z).all(|z| {
            (low.y..=high.y).all(|y| (low.x..=high.x).all(|x| is_clear(IVec3::new(x, y, z))))
        })
    }
}

arguments! {
    pub struct Recall {
        map: Declared<Memory>,
        offset: Vector,
    }
}

impl Sense for Recall {
    const NAME: &str = "recall";
    const REPORTS: Type = Type::Record(Record::Report(&PLACE));

    fn read(self, call: Call<'_>, reports: &mut Reports) -> Report {
        let view = call.view;
        let map = Recollection::new(call, &self.map);
        let offset = self.offset.as_dvec3();
        let offset = if view.world().planar { offset.with_z(0.0) } else { offset };
        let voxel =
            view.world().voxel_at(view.world().wrap(view.position_on_voxels(call.me) + offset));
        Ok(map.recall(map.retention.place_of(voxel)).map(|(_, place)| {
            let kind = if let Content::Body(kind) = place.content { kind.into() } else { NOBODY };
            let age = (view.now() as f64 - f64::from(place.seen)) * view.vocabulary().dt;
            let numbers = [age, map.retention.strength(place, view.now())];
            let lanes = [truth_lane(place.content == Content::Solid), kind].into_iter();
            [reports.record(lanes.chain(numbers.map(|number| number_lane(number as f32)))), 0, 0]
        }))
    }
}

arguments! {
    pub struct Unexplored {
        map: Declared<Memory>,
    }
}

impl Sense for Unexplored {
    const NAME: &str = "unexplored";
    const REPORTS: Type = Type::Record(Record::Report(&UNKNOWN));
    const CASTS_RAYS: bool = true;

    fn read(self, call: Call<'_>, reports: &mut Reports) -> Report {
        let world = call.view.world();
        let map = Recollection::new(call, &self.map);
        let position = call.view.position_on_voxels(call.me);
        let heading = call.view.population(call.me).heading(call.me.row());
        let mut steps: Vec<_> =
            IVec3::AXES[..world.axes()].iter().flat_map(|axis| [*axis, -*axis]).collect();
        // Of ways that tie, the one most nearly ahead is found first.
        steps.sort_by(|a, b| heading.dot(b.as_vec3()).total_cmp(&heading.dot(a.as_vec3())));
        let start = map.retention.place_of(world.voxel_at(position));
        let offset_of = |place: IVec3| -> DVec3 {
            let centre = (place.as_dvec3() + 0.5) * f64::from(map.retention.grain) * world.voxel;
            if world.planar { (centre - position).with_z(0.0) } else { centre - position }
        };
        Ok(map.route_to_unknown(start, &steps).map(|route| {
            let straight =
                route.iter().take(SHORT_CUT).rfind(|to| map.is_clear_between(start, **to));
            let direction = offset_of(*straight.unwrap_or(&route[0])).normalize_or_zero();
            let goal = offset_of(route[route.len() - 1]).as_vec3();
            [reports.record(place_lanes(goal).chain(vector_lanes(direction.as_vec3()))), 0, 0]
        }))
    }
}
