//! The ground as one body's legs find it: floors, their true heights, and the steps between them.
//!
//! A floor is a voxel of air on top of a solid one, or on the bottom of the world. The voxels say
//! where the floors, walls and ceilings are, and the shapes say just how high each floor is. Walking
//! and routes both go by [`Ground::step`], so a route is one that the body can follow. All is in voxels.

use super::solids::floor as whole;
use super::{Bounds, Legs, Solids};
use glam::{DVec2, DVec3, IVec2, IVec3};

/// Heights that differ by less than this are equal.
pub(super) const SLACK: f64 = 1e-3;
/// The true ground at a floor's centre is at most this far below the floor's base, and above it.
const SUNK: f64 = 1.0;
const RAISED: f64 = 0.5;
/// Into so many parts is the way from one floor to the next cut, to tell a slope from a step.
const PARTS: u8 = 8;
/// Halvings in the search for the top of something thin.
const HALVINGS: u8 = 12;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Floor {
    /// It runs on past the seam of a wrapped world.
    pub voxel: IVec3,
    /// Of the true ground at its centre.
    pub height: f64,
}

#[derive(Clone, Copy)]
pub(super) struct Ground<'a> {
    pub solids: &'a Solids,
    step_height: f64,
    body_height: f64,
}

impl Floor {
    pub fn corner(self) -> DVec2 {
        self.voxel.truncate().as_dvec2()
    }

    pub fn centre(self) -> DVec2 {
        self.corner() + 0.5
    }
}

impl<'a> Ground<'a> {
    pub fn new(solids: &'a Solids, legs: Legs) -> Self {
        let world = solids.world;
        // No step is higher than all the solids, and this keeps each search for a floor short.
        let tallest = world.size.map_or(solids.extent.size().z, |size| size.z / world.voxel);
        let step_height = (legs.step_height / world.voxel).min(tallest.max(0.0) + 2.0);
        Self { solids, step_height, body_height: legs.height / world.voxel }
    }

    /// The most that the ground may rise from one floor to the next: a step, or a slope of 45°.
    fn most_rise(self) -> f64 {
        self.step_height.max(1.0) + SLACK
    }

    /// The most by which the levels of two floors differ, if one leads to the other.
    fn most_levels(self) -> i32 {
        (self.most_rise() + SUNK + RAISED) as i32
    }

    pub fn floor(self, voxel: IVec3) -> Option<Floor> {
        let is_floor = self.solids.is_air(voxel) && !self.solids.is_air(voxel - IVec3::Z);
        is_floor.then(|| Floor { voxel, height: f64::from(voxel.z) + self.solids.rise(voxel) })
    }

    /// The floor of a body whose feet are at a point.
    pub fn floor_at(self, feet: DVec3) -> Option<Floor> {
        let voxel = whole(feet);
        let levels = -self.most_levels()..=self.most_levels();
        let mut floors = levels.filter_map(|up| self.floor(voxel.saturating_add(up * IVec3::Z)));
        let Some(first) = floors.next() else { return self.floor_below(feet) };
        let misfit = |floor: Floor| {
            (!self.has_headroom(floor), (self.height_at(floor, feet.truncate()) - feet.z).abs())
        };
        Some(floors.fold(first, |best, next| if misfit(next) < misfit(best) { next } else { best }))
    }

    /// The floor on which something lands from a point, unless the point is under the true ground.
    pub fn floor_below(self, point: DVec3) -> Option<Floor> {
        let voxel = whole(point);
        self.floor_around(point).or_else(|| {
            let world = self.solids.world;
            let centre = world.centre_of(voxel);
            let depth = world.size.map_or(f64::MAX, |size| size.z + world.voxel);
            let hit = self.solids.cast(world.wrap(centre), DVec3::NEG_Z, depth, &[])?;
            self.floor(voxel.saturating_sub(IVec3::Z * (hit.distance / world.voxel) as i32))
        })
    }

    /// The floor whose base is above a point, but whose true ground is not.
    pub fn floor_around(self, point: DVec3) -> Option<Floor> {
        let above =
            (1..=self.most_levels() + 1).map(|up| whole(point).saturating_add(up * IVec3::Z));
        let mut floors = above.filter_map(|voxel| self.floor(voxel));
        floors.next().filter(|floor| self.height_at(*floor, point.truncate()) <= point.z + SLACK)
    }

    /// The height of the true ground at a point of a floor. Where the true edge of a wall or a drop
    /// cuts across the floor, that of its centre stands in.
    pub fn height_at(self, floor: Floor, point: DVec2) -> f64 {
        let solids = self.solids;
        let below = solids.material_at(floor.voxel - IVec3::Z);
        if solids.is_empty() || below.is_some_and(|material| !solids.shapes.is_exact(material)) {
            return floor.height;
        }
        let highest = floor.height + self.most_rise();
        let mut above = floor.voxel.z + 1..=highest as i32;
        let ceiling = above.find(|level| !solids.is_air(floor.voxel.with_z(*level)));
        let top = ceiling.map_or(highest, |level| f64::from(level) - SLACK);
        solids.surface_between(point, top, floor.height - self.most_rise()).unwrap_or(floor.height)
    }

    pub fn has_headroom(self, floor: Floor) -> bool {
        self.is_clear_up_to(floor, floor.height + self.body_height)
    }

    /// The floor that the body comes to by going one voxel along x or y.
    pub fn step(self, from: Floor, way: IVec2) -> Option<Floor> {
        let beside = from.voxel + way.extend(0);
        let levels = self.most_levels();
        let leads_to = |to: &Floor| self.leads_to(from, *to);
        let mut down = (0..=levels).map(|down| beside - down * IVec3::Z);
        let lower =
            down.by_ref().take_while(|it| self.solids.is_air(*it)).find_map(|it| self.floor(it));
        lower.filter(leads_to).or_else(|| {
            (1..=levels).find_map(|up| self.floor(beside + up * IVec3::Z)).filter(leads_to)
        })
    }

    /// Whether the column at a voxel's x and y stops the side of a body on this floor. Rising ground
    /// that it could walk up does not.
    pub fn is_wall(self, floor: Floor, column: IVec2) -> bool {
        let centre = column.as_dvec2() + 0.5;
        let way = column - floor.voxel.truncate();
        let steps =
            |part: IVec2| std::iter::repeat_n(part.signum(), part.abs().element_sum() as usize);
        let is_reached = |first: IVec2| {
            steps(first)
                .chain(steps(way - first))
                .try_fold(floor, |at, way| self.step(at, way))
                .is_some()
        };
        self.solids.any_in(self.at_body_height(floor, centre, centre))
            && !is_reached(way.with_y(0))
            && (way.x == 0 || way.y == 0 || !is_reached(way.with_x(0)))
    }

    /// The columns that meet a rectangle and may be walls to a body on this floor.
    pub fn columns_in(self, floor: Floor, low: DVec2, high: DVec2) -> impl Iterator<Item = IVec2> {
        let block = self.at_body_height(floor, low, high);
        let columns = || super::chunk::coordinates(whole(low.extend(0.0)), whole(high.extend(0.0)));
        self.solids.any_in(block).then(columns).into_iter().flatten().map(IVec3::truncate)
    }

    fn at_body_height(self, floor: Floor, low: DVec2, high: DVec2) -> Bounds {
        let base = f64::from(floor.voxel.z) + 0.5;
        let top = base.max(floor.height + self.body_height - SLACK);
        Bounds { low: low.extend(base), high: high.extend(top) }
    }

    fn leads_to(self, from: Floor, to: Floor) -> bool {
        let rise = (to.height - from.height).abs();
        let top = (from.height.max(to.height) + self.body_height)
            .max(f64::from(from.voxel.z.max(to.voxel.z) + 1));
        rise <= self.most_rise()
            && self.is_clear_up_to(from, top)
            && self.is_clear_up_to(to, top)
            && (rise <= self.step_height + SLACK || self.is_slope(from, to))
    }

    /// Whether the ground between two floors rises by low steps or by none.
    fn is_slope(self, from: Floor, to: Floor) -> bool {
        let height = |part: u8| {
            let point = from.centre().lerp(to.centre(), f64::from(part) / f64::from(PARTS));
            let is_first = point.floor() == from.corner();
            self.height_at(if is_first { from } else { to }, point)
        };
        let most = self.step_height.max(1.0 / f64::from(PARTS)) + SLACK;
        let onward = |before: f64, here: f64| ((here - before).abs() <= most).then_some(here);
        (1..=PARTS).map(height).try_fold(from.height, onward).is_some()
    }

    fn is_clear_up_to(self, floor: Floor, top: f64) -> bool {
        let world = self.solids.world;
        let base = f64::from(floor.voxel.z) + 1.0;
        let top = top - SLACK;
        let column = Bounds { low: floor.centre().extend(base), high: floor.centre().extend(top) };
        let is_in_the_world =
            world.wraps(2) || world.size.is_none_or(|it| top * world.voxel < it.z);
        top < base || is_in_the_world && !self.solids.any_in(column)
    }
}

impl Solids {
    /// How far the true ground at a floor's centre is above the floor's base.
    fn rise(&self, floor: IVec3) -> f64 {
        let floor = self.wrap(floor);
        let below = self.material_at(floor - IVec3::Z);
        if self.is_empty() || below.is_some_and(|material| !self.shapes.is_exact(material)) {
            return 0.0;
        }
        self.rises.get(&floor).map(|known| *known).unwrap_or_else(|| {
            let rise = self.true_height(floor).map_or(0.0, |height| height - f64::from(floor.z));
            self.rises.insert(floor, rise);
            rise
        })
    }

    /// That of the surface at its centre, unless a rail or a thin wall stands across it.
    fn true_height(&self, floor: IVec3) -> Option<f64> {
        let base = f64::from(floor.z);
        let centre = floor.truncate().as_dvec2() + 0.5;
        let height_at = |point| self.surface_between(point, base + RAISED, base - SUNK - SLACK);
        let Some(height) = height_at(centre) else { return self.crest(floor) };
        let edges = [DVec2::X, DVec2::Y, DVec2::NEG_X, DVec2::NEG_Y].into_iter();
        let stands_out = |crest: &f64| {
            let heights = edges.filter_map(|edge| height_at(centre + (0.5 + SLACK) * edge));
            heights.fold(height, f64::max) < crest - SLACK
        };
        let is_below_the_middle = height < base - 0.5;
        is_below_the_middle.then(|| self.crest(floor)).flatten().filter(stands_out).or(Some(height))
    }

    /// The highest true surface at a point that is between two heights. The world's bottom is one.
    fn surface_between(&self, point: DVec2, top: f64, bottom: f64) -> Option<f64> {
        let has_bottom = self.world.size.is_some() && !self.world.wraps(2) && bottom <= 0.0;
        let depth = top - if has_bottom { 0.0 } else { bottom };
        let strike = self.shapes.first_strike(point.extend(top), DVec3::NEG_Z, depth);
        strike.map(|strike| top - strike.distance).or(has_bottom.then_some(0.0))
    }

    /// The top of whatever crosses the middle of the voxel under a floor.
    fn crest(&self, floor: IVec3) -> Option<f64> {
        let is_met = |height: f64| {
            let centre = (floor.truncate().as_dvec2() + 0.5).extend(height);
            [DVec3::X, DVec3::Y].into_iter().any(|across| {
                let from = centre - (0.5 + SLACK) * across;
                self.shapes.first_strike(from, across, 1.0 + 2.0 * SLACK).is_some()
            })
        };
        let low = f64::from(floor.z) - 0.5 - SLACK;
        let halve = |(low, high): (f64, f64), _| match is_met(0.5 * (low + high)) {
            true => (0.5 * (low + high), high),
            false => (low, 0.5 * (low + high)),
        };
        is_met(low).then(|| (0..HALVINGS).fold((low, low + 1.0), halve).0)
    }
}
