//! What is seen from a point: the true surfaces of the shapes, and not the steps of their voxels.

use super::Solids;
use glam::DVec3;

/// A point that rays start from.
#[derive(Clone, Copy)]
pub struct Viewpoint<'a> {
    solids: &'a Solids,
    position: DVec3,
    /// A body that voxels stop can be up to half a voxel inside a shape. From there it sees the voxels.
    sees_shapes: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Sighting {
    pub distance: f64,
    /// `None` is the world's edge.
    pub material: Option<u16>,
    /// A unit vector square to the surface, to either side. It is zero unless it was asked for.
    pub normal: DVec3,
}

impl Solids {
    pub fn viewpoint(&self, position: DVec3) -> Viewpoint<'_> {
        let sees_shapes = !self.is_empty() && !self.shapes.holds(position / self.world.voxel);
        Viewpoint { solids: self, position, sees_shapes }
    }
}

impl Viewpoint<'_> {
    /// The first surface or stopping edge within `range` along a unit direction.
    pub fn cast(self, direction: DVec3, range: f64) -> Option<Sighting> {
        self.first_surface(direction, range, false)
    }

    pub fn cast_with_normal(self, direction: DVec3, range: f64) -> Option<Sighting> {
        self.first_surface(direction, range, true)
    }

    #[inline]
    fn first_surface(self, direction: DVec3, range: f64, wants_normal: bool) -> Option<Sighting> {
        let Self { solids, position, sees_shapes } = self;
        let shapes = &solids.shapes;
        let voxel = solids.world.voxel;
        let has_bare_voxels = !sees_shapes || solids.has_movers() || shapes.has_inexact();
        let is_bare = |material| !sees_shapes || !shapes.is_exact(material);
        let hit = match has_bare_voxels {
            true => solids.cast_at(position, direction, range, is_bare),
            false => solids.edge_hit(position, direction, range),
        };
        let reach = (hit.map_or(range, |hit| hit.distance) / voxel).min(solids.longest_path());
        let strike = sees_shapes.then(|| shapes.first_strike(position / voxel, direction, reach));
        if let Some(strike) = strike.flatten() {
            return Some(Sighting {
                distance: strike.distance * voxel,
                material: Some(strike.material),
                normal: if wants_normal { shapes.normal(strike, direction) } else { DVec3::ZERO },
            });
        }
        hit.map(|hit| {
            let point = position + hit.distance * direction;
            let normal = if wants_normal { solids.face_at(point) } else { DVec3::ZERO };
            Sighting { distance: hit.distance, material: hit.material, normal }
        })
    }
}

impl Solids {
    /// A point on a face is a whole number of voxels out along that face's axis.
    fn face_at(&self, point: DVec3) -> DVec3 {
        let place = self.world.wrap(point) / self.world.voxel;
        let within = place.abs().map(|part| part - part as i64 as f64);
        let off_face = within.min(1.0 - within);
        DVec3::AXES[if self.world.planar { off_face.with_z(1.0) } else { off_face }.min_position()]
    }
}
