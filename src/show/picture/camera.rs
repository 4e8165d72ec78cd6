//! What the picture takes in, and from where.

use super::{Picture, glow};
use crate::space::{Bounds, chunk};
use glam::{DMat3, DVec2, DVec3, IVec3, Vec2, Vec3Swizzles};

/// Samples along the edge of a pixel.
pub const SAMPLES: usize = 2;
const WIDTH_PIXELS: f64 = 1100.0;
const HEIGHT_PIXELS: (f64, f64) = (400.0, 860.0);
const MARGIN_PIXELS: f64 = 28.0;
/// From the south-east and above.
const GAZE: DVec3 = DVec3::new(-0.40, 0.84, -0.37);
/// In diagonals of the stage.
const EYE_DISTANCE: f64 = 2.2;
/// The whole floor of a world is shown if what is in it spans this share.
const WORTH_THE_WORLD: f64 = 0.2;

pub struct Camera {
    /// The box that is shown. Its bottom is the floor.
    pub stage: Bounds,
    pub planar: bool,
    /// In samples.
    pub width: usize,
    pub height: usize,
    /// Samples to a voxel, at the centre of the stage.
    pub scale: f64,
    /// To the right, down, and away.
    axes: DMat3,
    /// One over the distance to the eye; zero for a view from straight above.
    convergence: f64,
    /// Where the centre of the stage falls, in samples.
    middle: DVec2,
}

impl Camera {
    pub fn framing(picture: &Picture) -> Self {
        let scents = picture.scents.iter().map(|(field, _)| glow::extent(field));
        let fixed: Vec<_> =
            scents.chain([picture.solids.extent()]).filter(|bounds| !bounds.is_empty()).collect();
        let (stage, planar) = (stage(picture, &fixed), picture.world.planar);
        let away = if planar { DVec3::NEG_Z } else { GAZE.normalize() };
        let right = away.cross(DVec3::Z).normalize_or(DVec3::X);
        let axes = DMat3::from_cols(right, away.cross(right), away);
        let convergence = if planar { 0.0 } else { 1.0 / (EYE_DISTANCE * stage.size().length()) };
        let mut camera = Self {
            stage,
            planar,
            width: 0,
            height: 0,
            scale: 1.0,
            axes,
            convergence,
            middle: DVec2::ZERO,
        };

        let floor = Bounds { high: stage.high.with_z(stage.low.z), ..stage };
        let outline =
            fixed.into_iter().chain([floor]).flat_map(corners).chain(moving_points(picture));
        let seen = Bounds::of(outline.map(|point| camera.project(point)));
        let room = DVec2::new(WIDTH_PIXELS, HEIGHT_PIXELS.1) - 2.0 * MARGIN_PIXELS;
        let pixels_per_voxel = (room / seen.size().xy()).min_element();
        let height = (seen.size().y * pixels_per_voxel + 2.0 * MARGIN_PIXELS)
            .max(HEIGHT_PIXELS.0)
            .min(HEIGHT_PIXELS.1);
        camera.width = WIDTH_PIXELS as usize * SAMPLES;
        camera.height = height as usize * SAMPLES;
        camera.scale = pixels_per_voxel * SAMPLES as f64;
        camera.middle = 0.5 * DVec2::new(camera.width as f64, camera.height as f64)
            - seen.centre().xy() * camera.scale;
        camera
    }

    /// Where a point falls, in samples, and for z its depth beyond the centre of the stage.
    #[inline]
    pub fn project(&self, point: DVec3) -> DVec3 {
        let view = self.axes.transpose_mul_vec3(point - self.stage.centre());
        (self.middle + view.xy() * (self.scale / (1.0 + view.z * self.convergence))).extend(view.z)
    }

    /// The origin and direction of the line through a sample. Along it, `t` is depth.
    #[inline]
    pub fn ray(&self, place: Vec2) -> (DVec3, DVec3) {
        let aside = self.axes * ((place.as_dvec2() - self.middle) / self.scale).extend(0.0);
        (self.stage.centre() + aside, self.axes.z_axis + aside * self.convergence)
    }

    /// Half the depth of the stage.
    pub fn half_depth(&self) -> f64 {
        0.5 * self.stage.size().dot(self.axes.z_axis.abs())
    }
}

fn corners(bounds: Bounds) -> impl Iterator<Item = DVec3> {
    chunk::coordinates(IVec3::ZERO, IVec3::ONE)
        .map(move |corner| bounds.low + corner.as_dvec3() * bounds.size())
}

/// The points of the trails, and two corners of each body.
fn moving_points(picture: &Picture) -> impl Iterator<Item = DVec3> {
    let bodies = picture
        .bodies
        .iter()
        .flat_map(|body| [-body.radius, body.radius].map(|reach| body.position + f64::from(reach)));
    let trails = picture.trails.iter().flat_map(|trail| trail.points.iter().copied());
    bodies.chain(trails).map(|point| point / picture.world.voxel)
}

/// `fixed` bounds the solids and each scent.
fn stage(picture: &Picture, fixed: &[Bounds]) -> Bounds {
    let world = picture.world;
    let content = fixed.iter().copied().fold(Bounds::of(moving_points(picture)), Bounds::union);
    let whole = world.size.map(|size| Bounds { low: DVec3::ZERO, high: size / world.voxel });
    let mut stage = match whole {
        _ if content.is_empty() => whole.unwrap_or(Bounds::around(DVec3::ZERO, DVec3::splat(5.0))),
        Some(whole)
            if content.size().max_element() >= WORTH_THE_WORLD * whole.size().max_element() =>
        {
            Bounds { low: whole.low, high: whole.high.with_z(content.high.z) }
        }
        _ => {
            let margin = (0.08 * content.size().max_element()).max(0.5);
            let roomy = content.grown(DVec3::new(margin, margin, 0.0));
            whole.map_or(roomy, |whole| roomy.intersection(whole))
        }
    };
    if world.planar {
        (stage.low.z, stage.high.z) = (0.0, 1.0);
    }
    stage
}
