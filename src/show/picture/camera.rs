//! What the picture takes in, and from where.

use super::legend::Layout;
use super::{Picture, glow};
use crate::scene::Shape;
use crate::show::rig::{Lens, axes};
use crate::space::{Bounds, chunk};
use glam::{DMat3, DVec2, DVec3, IVec3, Vec2, Vec3Swizzles};

/// Samples along the edge of a pixel.
pub const SAMPLES: usize = 2;
const USUAL_SIZE: Size = Size { width: 1100, height: None };
/// In widths: the least and the greatest height that is chosen, that of an aimed camera, and the margin.
const HEIGHT: (f64, f64) = (0.364, 0.782);
const AIMED_HEIGHT: f64 = 0.5625;
const MARGIN: f64 = 0.0255;
/// Nothing is drawn that is nearer to the eye than this share of the way to the focus.
const NEAREST: f64 = 0.02;
/// From the south-east and above.
const GAZE: DVec3 = DVec3::new(-0.40, 0.84, -0.37);
/// In diagonals of the stage.
const EYE_DISTANCE: f64 = 2.2;
/// The whole floor of a world is shown if what is in it spans this share.
const WORTH_THE_WORLD: f64 = 0.2;

/// In pixels. Without a height, it has the one that suits what it shows.
#[derive(Clone, Copy)]
pub struct Size {
    pub width: u32,
    pub height: Option<u32>,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Camera {
    /// The box that is shown. Its bottom is the floor.
    pub stage: Bounds,
    pub planar: bool,
    /// It is one of the scene's, which sees past the edges of the world.
    pub is_aimed: bool,
    /// In samples.
    pub width: usize,
    pub height: usize,
    /// Samples to a voxel, at the focus.
    pub scale: f64,
    /// The point from which depths are measured.
    focus: DVec3,
    /// To the right, down, and away.
    axes: DMat3,
    /// One over the distance to the eye; zero for a view from straight above.
    convergence: f64,
    /// Where the focus falls, in samples.
    middle: DVec2,
}

impl Camera {
    pub fn framing(picture: &Picture) -> Self {
        Self::fitting(picture, USUAL_SIZE)
    }

    pub fn fitting(picture: &Picture, size: Size) -> Self {
        let scents = picture.scents.iter().map(|scent| glow::extent(scent.field));
        let world =
            picture.world.voxels().map(|size| Bounds { low: DVec3::ZERO, high: size.as_dvec3() });
        let layers = picture.layers.iter().map(|layer| {
            world.map_or(layer.cells.bounds, |world| layer.cells.bounds.intersection(world))
        });
        let fixed: Vec<_> = scents
            .chain(layers)
            .chain([picture.solids.extent()])
            .chain(picture.water.zip(world).map(|(water, world)| Bounds {
                high: world.high.with_z(water.level / picture.world.voxel),
                ..world
            }))
            .filter(|bounds| !bounds.is_empty())
            .collect();
        let stage = stage(picture, &fixed);
        let planar = picture.world.planar;
        let away = if planar { DVec3::NEG_Z } else { GAZE.normalize() };
        let convergence = if planar { 0.0 } else { 1.0 / (EYE_DISTANCE * stage.size().length()) };
        let mut camera = Self {
            stage,
            planar,
            is_aimed: false,
            width: 0,
            height: 0,
            scale: 1.0,
            focus: stage.centre(),
            axes: axes(away),
            convergence,
            middle: DVec2::ZERO,
        };

        let floor = Bounds { high: stage.high.with_z(stage.low.z), ..stage };
        let outline =
            fixed.into_iter().chain([floor]).flat_map(corners).chain(moving_points(picture));
        let seen = Bounds::of(outline.map(|point| camera.project(point)));
        let width = f64::from(size.width);
        let given = size.height.map(f64::from);
        let (least, most) = given.map_or((HEIGHT.0 * width, HEIGHT.1 * width), |it| (it, it));
        // The scales of scents go under the stage.
        let scales =
            Layout::new(size.width as usize, least as usize, picture.scents.len()).height() as f64;
        let margins = 2.0 * MARGIN * width.min(most / HEIGHT.1);
        let pixels_per_voxel =
            ((DVec2::new(width, most - scales) - margins) / seen.size().xy()).min_element();
        let height = (seen.size().y * pixels_per_voxel + margins + scales).max(least).min(most);
        camera.width = size.width as usize * SAMPLES;
        camera.height = height as usize * SAMPLES;
        camera.scale = pixels_per_voxel * SAMPLES as f64;
        camera.middle = 0.5
            * DVec2::new(camera.width as f64, camera.height as f64 - scales * SAMPLES as f64)
            - seen.centre().xy() * camera.scale;
        camera
    }

    /// The same stage through a lens, which is placed in voxels.
    pub fn aimed(self, lens: Lens, size: Size) -> Self {
        let height = size.height.unwrap_or((AIMED_HEIGHT * f64::from(size.width)) as u32);
        let [width, height] = [size.width, height].map(|side| side as usize * SAMPLES);
        let away = (lens.towards - lens.at).normalize_or(DVec3::Y);
        let distance = lens.towards.distance(lens.at).max(1e-3);
        Self {
            stage: self.stage,
            planar: false,
            is_aimed: true,
            width,
            height,
            scale: 0.5 * height as f64 / (distance * libm::tan(0.5 * lens.angle)),
            focus: lens.at + away * distance,
            axes: axes(away),
            convergence: 1.0 / distance,
            middle: 0.5 * DVec2::new(width as f64, height as f64),
        }
    }

    /// The least depth that is drawn.
    #[inline]
    pub fn nearest(&self) -> f64 {
        (NEAREST - 1.0) / self.convergence
    }

    /// Samples to a voxel, at a depth.
    #[inline]
    pub fn scale_at(&self, depth: f64) -> f64 {
        self.scale / (1.0 + depth * self.convergence).max(NEAREST)
    }

    /// Where a point falls, in samples, and for z its depth beyond the focus.
    #[inline]
    pub fn project(&self, point: DVec3) -> DVec3 {
        let view = self.axes.transpose_mul_vec3(point - self.focus);
        (self.middle + view.xy() * self.scale_at(view.z)).extend(view.z)
    }

    /// The origin and direction of the line through a sample. Along it, `t` is depth.
    #[inline]
    pub fn ray(&self, place: Vec2) -> (DVec3, DVec3) {
        let aside = self.axes * ((place.as_dvec2() - self.middle) / self.scale).extend(0.0);
        (self.focus + aside, self.axes.z_axis + aside * self.convergence)
    }

    /// Only a view from straight above has none.
    pub fn eye(&self) -> Option<DVec3> {
        (self.convergence > 0.0).then(|| self.focus - self.axes.z_axis / self.convergence)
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
    let bodies = picture.bodies.iter().flat_map(|body| {
        let reach = if body.guise.shape == Shape::Cube || body.guise.figure.is_some() {
            0.5 * body.guise.length
        } else {
            body.radius
        };
        [-reach, reach].map(|reach| body.position + f64::from(reach))
    });
    let trails = picture.trails.iter().flat_map(|trail| trail.points.iter().copied());
    bodies.chain(trails).map(|point| point / picture.world.voxel)
}

/// `fixed` bounds the solids, each scent and each layer.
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
        stage.low.z = 0.0;
        stage.high.z = 1.0;
    }
    stage
}
