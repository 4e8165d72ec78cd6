//! Where a body fits and how far it gets, whether it walks or not.

use super::walking::Walker;
use super::{Contact, Solids};
use glam::DVec3;

/// What of a body decides where it can go. Lengths are in metres.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hull {
    pub radius: f64,
    /// Without these it is a sphere. With them it is an upright cylinder that keeps to the ground,
    /// and its position is a radius above its feet.
    pub legs: Option<Legs>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Legs {
    pub step_height: f64,
    /// From its feet to the top of its head.
    pub height: f64,
}

impl Hull {
    /// The part of a way that counts toward its length: all of it, or for a walker the level part.
    pub fn level(self, way: DVec3) -> DVec3 {
        if self.legs.is_some() { way.with_z(0.0) } else { way }
    }

    pub(super) fn walker(self, solids: &Solids) -> Option<Walker<'_>> {
        self.legs.map(|legs| Walker::new(solids, self.radius, legs))
    }
}

impl Solids {
    /// One straight try: the way that is made, and what cuts it short.
    #[inline]
    pub fn advance(&self, hull: Hull, from: DVec3, step: DVec3) -> (DVec3, Option<Contact>) {
        if let Some(walker) = hull.walker(self) {
            return walker.walk(from, step);
        }
        let contact = self.sweep(from, step, hull.radius, &[]);
        (contact.map_or(step, |contact| step * contact.fraction), contact)
    }

    /// Whether the body can go straight from one position to another.
    pub fn leads_straight(&self, hull: Hull, from: DVec3, to: DVec3) -> bool {
        let offset = self.world.offset(from, to);
        let (way, contact) = self.advance(hull, from, offset);
        // A walker may have passed over or under it, on another storey.
        contact.is_none() && (way.z - offset.z).abs() < 0.5 * self.world.voxel
    }

    /// Whether the body can be at a position. A walker must be standing there.
    pub fn admits(&self, hull: Hull, position: DVec3) -> bool {
        match hull.walker(self) {
            Some(walker) => walker.is_standing(position),
            None => self.is_clear(position, hull.radius),
        }
    }

    /// Where a body that is put at a point comes to be, if it has room there.
    pub fn footing(&self, hull: Hull, point: DVec3) -> Option<DVec3> {
        match hull.walker(self) {
            Some(walker) => walker.stand(self.above_terrain(point).unwrap_or(point)),
            None => self.is_clear(point, hull.radius).then_some(point),
        }
    }

    /// The point of the terrain's surface that is over a point, if that point is under the ground.
    /// One that has a solid between it and the world's bottom is not: it is on a storey.
    pub fn above_terrain(&self, point: DVec3) -> Option<DVec3> {
        if !self.shapes.has_terrain() {
            return None;
        }
        let (height, is_sheet) = self.shapes.terrain_over(point / self.world.voxel)?;
        let on_top = point.with_z(height * self.world.voxel);
        // The sheet's own voxels reach this far below it.
        let under = point.with_z(point.z.min(on_top.z - 2.0 * self.world.voxel));
        let has_floor =
            || self.trace(under / self.world.voxel, DVec3::NEG_Z, f64::MAX, Some).is_some();
        (!is_sheet && !self.is_air(self.world.voxel_at(point)) || !has_floor()).then_some(on_top)
    }
}
