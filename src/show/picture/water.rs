//! Water in a picture: a haze that grows with the way through it, a surface, and rippled sunlight.
//!
//! From above, it is a block over the stage. From within, it has no end.

use super::Picture;
use super::camera::Camera;
use super::colour::to_light;
use crate::scene::Water;
use crate::show::waves::swell;
use crate::space::Bounds;
use glam::{DVec3, Vec3, Vec3Swizzles};

/// The opacity of the surface in a trough and on a crest, from above and from below.
const FROM_ABOVE: (f32, f32) = (0.15, 0.4);
const FROM_BELOW: (f32, f32) = (0.25, 0.9);
const SKY: Vec3 = to_light([190, 228, 245]);
/// As good as endless, in voxels.
const FAR: f64 = 1e12;

pub struct Sea {
    water: Water,
    time: f64,
    voxel: f64,
    /// In voxels.
    bounds: Bounds,
    pub holds_the_eye: bool,
    nearest: f64,
}

/// The part of a ray that is in the water.
#[derive(Clone, Copy, Default)]
pub struct Haze {
    depths: [f32; 2],
    /// Halvings of contrast in a unit of depth.
    rate: f32,
    colour: Vec3,
}

impl Haze {
    /// A colour at some depth, seen through the water in front of it.
    #[inline]
    pub fn over(&self, colour: Vec3, depth: f32) -> Vec3 {
        let way = depth.min(self.depths[1]) - self.depths[0];
        if way > 0.0 { self.colour.lerp(colour, libm::exp2f(-self.rate * way)) } else { colour }
    }
}

impl Sea {
    pub fn of(picture: &Picture, camera: &Camera) -> Option<Self> {
        let (water, voxel) = (picture.water?, picture.world.voxel);
        let holds_the_eye = camera.is_aimed && camera.eye()?.z < water.level / voxel;
        let around =
            if holds_the_eye { camera.stage.grown(DVec3::splat(FAR)) } else { camera.stage };
        let bounds = Bounds { high: around.high.with_z(water.level / voxel), ..around };
        Some(Self {
            water,
            time: picture.time,
            voxel,
            bounds,
            holds_the_eye,
            nearest: camera.nearest(),
        })
    }

    /// `end` is the depth at which the ray meets the floor. The water is brighter toward the sky.
    pub fn haze(&self, origin: DVec3, direction: DVec3, end: f64) -> Haze {
        let Some((enter, leave)) = self.bounds.crossing(origin, direction) else {
            return Haze::default();
        };
        let rise = if self.holds_the_eye { direction.normalize().z as f32 } else { 0.0 };
        Haze {
            depths: [enter.max(self.nearest) as f32, leave.min(end) as f32],
            rate: (direction.length() * self.voxel / self.water.visibility) as f32,
            colour: to_light(self.water.colour) * libm::exp2f(2.0 * rise),
        }
    }

    /// Where a ray goes through the surface, its colour there, and its opacity.
    pub fn surface(&self, origin: DVec3, direction: DVec3) -> Option<(f32, Vec3, f32)> {
        let depth = (self.bounds.high.z - origin.z) / direction.z;
        let point = (origin + depth * direction).with_z(self.bounds.high.z);
        (depth > self.nearest && self.bounds.nearest(point) == point).then_some(())?;
        let (trough, crest) = if self.holds_the_eye { FROM_BELOW } else { FROM_ABOVE };
        let height = 0.5 + 0.5 * swell(&self.water, point.xy() * self.voxel, self.time) as f32;
        let sky = if self.holds_the_eye { 0.15 + 0.85 * height * height } else { 0.2 * height };
        let colour = to_light(self.water.colour).lerp(SKY, sky);
        Some((depth as f32, colour, trough + (crest - trough) * height))
    }

    /// The share of the sun's light that the waves bring to a point.
    pub fn ripple(&self, point: DVec3) -> f32 {
        if point.z >= self.bounds.high.z || self.water.waves == 0.0 {
            return 1.0;
        }
        let focus = 1.0 - swell(&self.water, 2.0 * point.xy() * self.voxel, self.time).abs() as f32;
        0.85 + 0.5 * (focus * focus) * (focus * focus) * (focus * focus)
    }
}
