//! A body that keeps to the ground. Its feet follow the true surface, and walls stop its sides.

use super::ground::{Floor, Ground, SLACK};
use super::solids::Solids;
use super::sweep::{Contact, Path, SKIN};
use super::{Hull, Legs};
use crate::base::limits;
use glam::{DVec2, DVec3, IVec2};

/// A walk ends at least this many voxels inside its floor, so that rounding leaves it on that one.
const INSET: f64 = 1e-7;
/// In voxels: a change of height that is only rounding.
const ROUNDING: f64 = 1e-9;

#[derive(Clone, Copy)]
pub(super) struct Walker<'a> {
    pub ground: Ground<'a>,
    /// In voxels.
    pub radius: f64,
    voxel: f64,
}

impl Solids {
    /// A point, raised into the air if it is above the true ground but within that ground's voxels.
    pub fn in_air(&self, point: DVec3) -> DVec3 {
        let ground = Ground::new(self, Legs { step_height: 0.0, height: 0.0 });
        let floor = ground.floor_around(point / self.world.voxel);
        floor.map_or(point, |floor| {
            self.world.wrap(point.with_z((f64::from(floor.voxel.z) + SKIN) * self.world.voxel))
        })
    }

    /// Where a body would be if the ground were its voxels.
    pub fn on_voxels(&self, hull: Hull, position: DVec3) -> DVec3 {
        let level = hull.walker(self).and_then(|walker| walker.floor_at(position));
        level.map_or(position, |floor| {
            let base = (f64::from(floor.voxel.z) + SKIN) * self.world.voxel;
            self.world.wrap(position.with_z(base + hull.radius))
        })
    }
}

impl<'a> Walker<'a> {
    pub fn new(solids: &'a Solids, radius: f64, legs: Legs) -> Self {
        let voxel = solids.world.voxel;
        Self { ground: Ground::new(solids, legs), radius: radius / voxel, voxel }
    }

    pub fn floor_at(self, position: DVec3) -> Option<Floor> {
        self.ground.floor_at(position / self.voxel - DVec3::Z * (self.radius + SKIN))
    }

    /// The body's position, in metres, at a point of a floor.
    pub fn position(self, floor: Floor, point: DVec2) -> DVec3 {
        point.extend(self.ground.height_at(floor, point) + self.radius + SKIN) * self.voxel
    }

    /// The same at the floor's centre, whose height is known.
    pub fn position_over(self, floor: Floor) -> DVec3 {
        floor.centre().extend(floor.height + self.radius + SKIN) * self.voxel
    }

    /// Where it comes to rest below a point, if it has room there.
    pub fn stand(self, point: DVec3) -> Option<DVec3> {
        let place = point / self.voxel;
        let floor = self.ground.floor_below(place)?;
        let is_roomy =
            self.ground.has_headroom(floor) && self.is_clear(floor, [place.truncate()])[0];
        let position = point.with_z(self.position(floor, place.truncate()).z);
        is_roomy.then(|| self.ground.solids.world.wrap(position))
    }

    pub fn is_standing(self, position: DVec3) -> bool {
        let point = position.truncate() / self.voxel;
        self.floor_at(position).is_some_and(|floor| {
            (self.position(floor, point).z - position.z).abs() <= SLACK * self.voxel
                && self.ground.has_headroom(floor)
                && self.is_within_edges(point)
        })
    }

    /// For each of some points of a floor, whether the body's sides are clear there.
    pub fn is_clear<const N: usize>(self, floor: Floor, points: [DVec2; N]) -> [bool; N] {
        let reach = self.radius * super::SURE_SHARE_OF_RADIUS - ROUNDING;
        let mut is_clear = points.map(|point| self.is_within_edges(point));
        let corner = floor.corner();
        for column in self.ground.columns_in(floor, corner - reach, corner + 1.0 + reach) {
            let touches = points.map(|point| gap(point, column).length() < reach);
            if touches.contains(&true) && self.ground.is_wall(floor, column) {
                is_clear = std::array::from_fn(|at| is_clear[at] && !touches[at]);
            }
        }
        is_clear
    }

    fn is_within_edges(self, point: DVec2) -> bool {
        let world = self.ground.solids.world;
        let least = (self.radius * super::SURE_SHARE_OF_RADIUS - ROUNDING).max(0.0);
        let is_within = |axis: usize, size: f64| {
            world.wraps(axis) || (least..size / self.voxel - least).contains(&point[axis])
        };
        world.size.is_none_or(|size| is_within(0, size.x) && is_within(1, size.y))
    }

    /// How far it gets along the level part of `step`, rise or fall included, and what stops it: a
    /// wall, a ceiling, or a step or a drop that is too high.
    pub fn walk(self, from: DVec3, step: DVec3) -> (DVec3, Option<Contact>) {
        let step = step.with_z(0.0);
        let Some(direction) = (step / step.abs().max_element()).try_normalize() else {
            return (DVec3::ZERO, None);
        };
        let back = -direction;
        let Some(floor) = self.floor_at(from) else {
            return (DVec3::ZERO, Some(Contact { fraction: 0.0, normal: back }));
        };
        let whole = (step.dot(direction) / self.voxel).min(f64::MAX);
        let edge = self.ground.solids.sweep_to_edge(from, step, self.radius * self.voxel);
        let length = whole * edge.map_or(1.0, |edge| edge.fraction);
        let origin = from.truncate() / self.voxel;
        let tried = length.min(limits::REACH_VOXELS);
        let (floor, stop) = self.cross_floors(floor, origin, direction.truncate(), tried);
        let stop = stop.or((tried < length).then_some((tried, back)));
        let contact =
            stop.map(|(gone, normal)| Contact { fraction: gone / whole, normal }).or(edge);

        let mut way = step * contact.map_or(1.0, |contact| contact.fraction);
        let end = origin + way.truncate() / self.voxel;
        let inside = end.clamp(floor.corner() + INSET, floor.corner() + 1.0 - INSET);
        let moves = step.truncate().cmpne(DVec2::ZERO);
        way += DVec2::select(moves, inside - end, DVec2::ZERO).extend(0.0) * self.voxel;
        let rise = self.position(floor, origin + way.truncate() / self.voxel).z - from.z;
        (way.with_z(if rise.abs() < ROUNDING * self.voxel { 0.0 } else { rise }), contact)
    }

    /// The last floor that it comes to. If it is stopped, also after how far, and by what normal.
    fn cross_floors(
        self,
        mut floor: Floor,
        origin: DVec2,
        direction: DVec2,
        length: f64,
    ) -> (Floor, Option<(f64, DVec3)>) {
        let mut start = 0.0;
        loop {
            let exit_along = |axis: usize| match direction[axis] {
                0.0 => f64::INFINITY,
                rate => (floor.corner()[axis] + f64::from(rate > 0.0) - origin[axis]) / rate,
            };
            let axis = usize::from(exit_along(1) < exit_along(0));
            let exit = exit_along(axis).max(start);
            let within = exit.min(length) - start;
            if let Some((gone, normal)) =
                self.first_wall(floor, origin + start * direction, direction, within)
            {
                return (floor, Some((start + gone, normal)));
            }
            if exit > length {
                return (floor, None);
            }
            let way = IVec2::AXES[axis] * direction[axis].signum() as i32;
            let Some(next) = self.ground.step(floor, way) else {
                let gone = (exit - SKIN / direction[axis].abs()).max(start);
                return (floor, Some((gone, -way.as_dvec2().extend(0.0))));
            };
            floor = next;
            start = exit;
        }
    }

    /// As in a sweep, a body that is too close to a wall already may go along it or away.
    fn first_wall(
        self,
        floor: Floor,
        from: DVec2,
        direction: DVec2,
        length: f64,
    ) -> Option<(f64, DVec3)> {
        if self.radius == 0.0 {
            return None;
        }
        let reach = self.radius + SKIN;
        let to = from + length * direction;
        let path = Path::level(from, direction, length);
        let corner = |column: IVec2| column.as_dvec2().extend(0.0);
        let walls: Vec<_> =
            (self.ground.columns_in(floor, from.min(to) - reach, from.max(to) + reach))
                .filter(|column| gap(from, *column).length() < reach + length)
                .filter(|column| self.ground.is_wall(floor, *column))
                .collect();
        let clearance = walls.iter().map(|wall| gap(from, *wall).length()).fold(reach, f64::min);
        let closest_allowed = (clearance - ROUNDING).min(0.5 * (self.radius + clearance));
        let met = walls
            .into_iter()
            .filter(|it| path.first_within(corner(*it), closest_allowed).is_some());
        let stops = met.map(|wall| {
            let gone = path.first_within(corner(wall), reach).unwrap_or(0.0);
            (gone, gap(from + gone * direction, wall))
        });
        let order = |(gone, gap): &(f64, DVec2)| (gone.abs().to_bits(), gap.length().to_bits());
        let (gone, outward) = stops.min_by_key(order)?;
        let normal =
            if outward.dot(direction) < 0.0 { outward / outward.length() } else { -direction };
        Some((gone, normal.extend(0.0)))
    }
}

/// From the nearest point of a column to a point.
fn gap(point: DVec2, column: IVec2) -> DVec2 {
    point - point.clamp(column.as_dvec2(), column.as_dvec2() + 1.0)
}
