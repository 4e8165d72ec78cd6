//! Scent as a glow: the logarithm of how much lies along each line of sight.

use super::camera::Camera;
use super::colour;
use crate::scent::ScentField;
use crate::space::{Bounds, World};
use glam::{DVec3, Vec2, Vec3, Vec3Swizzles};

/// Powers of ten from the brightest line of sight down to the faintest that shows.
pub const DECADES: f32 = 4.0;
const BRIGHTEST_OPACITY: f32 = 0.5;
/// A scent that is everywhere is dimmed to this opacity on average, lest it hide the rest.
const MEAN_OPACITY: f32 = 0.045;
const SLICES: usize = 32;
/// The least width of a cell, in samples.
const FINEST_CELL: f64 = 6.0;
/// A voxel counts as at most this many times as wide as one at the focus, since it is added to one cell.
const NEAREST_SIZE: f64 = 1.5;
/// Cells beyond each edge of the picture.
const BORDER: f32 = 3.0;

pub struct Glow {
    /// The amount on the brightest line of sight, in mol/m². In a plane it is in mol/m³.
    pub brightest: f64,
    colour: Vec3,
    opacity: f32,
    /// For each cell of the picture and each depth, the brightness of the scent in front, up to 1.
    brightness: Vec<f32>,
    /// Columns, rows and depths.
    counts: [usize; 3],
    /// From a place in samples and a depth to a place among the cells.
    scale: Vec3,
    offset: Vec3,
}

/// The box around the scent that is bright enough to be worth framing.
pub fn extent(field: &ScentField) -> Bounds {
    let mut peak = 0f32;
    let mut bounds = Bounds::EMPTY;
    field.for_each_voxel(|_, concentration| peak = peak.max(concentration));
    let faintest = peak * libm::exp10f(-0.6 * DECADES);
    field.for_each_voxel(|voxel, concentration| {
        if concentration >= faintest {
            bounds = bounds.union(Bounds { low: voxel.as_dvec3(), high: voxel.as_dvec3() + 1.0 });
        }
    });
    bounds
}

impl Glow {
    pub fn new(field: &ScentField, colour: [u8; 3], camera: &Camera, world: World) -> Self {
        let cell = (camera.scale * if camera.planar { 1.0 } else { 0.6 }).max(FINEST_CELL) as f32;
        let slices = if camera.planar { 1 } else { SLICES };
        let [columns, rows] = [camera.width, camera.height]
            .map(|side| (side as f32 / cell + 2.0 * BORDER) as usize + 2);
        let scale =
            Vec2::splat(1.0 / cell).extend(slices as f32 / (2.0 * camera.half_depth()) as f32);
        // In a plane this puts each voxel on one cell, so that no scent is smeared through a wall.
        let anchor = camera.project(camera.stage.centre().floor() + 0.5).xy().as_vec2() / cell;
        let middle = camera.project(camera.stage.centre()).z as f32;
        let offset = (BORDER - anchor.fract_gl()).extend(0.5 * slices as f32 - middle * scale.z);
        let counts = [columns, rows, slices + 1];
        let brightness = vec![0.0; counts.iter().product()];
        let mut glow = Self {
            brightest: 0.0,
            colour: colour::to_light(colour),
            opacity: 0.0,
            brightness,
            counts,
            scale,
            offset,
        };

        field.for_each_voxel(|voxel, concentration| {
            let at = camera.project(voxel.as_dvec3() + DVec3::splat(0.5));
            if at.z > camera.nearest() {
                // A nearer voxel covers more of the picture.
                let size = (camera.scale_at(at.z) / camera.scale).min(NEAREST_SIZE) as f32;
                glow.add(at.as_vec3(), concentration * size * size);
            }
        });
        if !camera.planar {
            // This hides the pattern that the grid of voxels makes against the grid of cells.
            for stride in [counts[2], counts[2] * columns].repeat(3) {
                glow.blur(stride);
            }
        }
        for line in glow.brightness.chunks_mut(counts[2]) {
            (1..line.len()).for_each(|depth| line[depth] += line[depth - 1]);
        }
        let most = glow.brightness.iter().fold(0f32, |most, amount| most.max(*amount));
        for amount in glow.brightness.iter_mut().filter(|amount| **amount > 0.0) {
            *amount = (1.0 + libm::log10f(*amount / most) / DECADES).max(0.0);
        }
        let whole_lines = glow.brightness.iter().skip(slices).step_by(counts[2]);
        let mean =
            whole_lines.map(|line| line * line * line).sum::<f32>() / (columns * rows) as f32;
        let width = camera.scale / f64::from(cell);
        let brightest =
            f64::from(most) * width * width * if world.planar { 1.0 } else { world.voxel };
        Self { brightest, opacity: BRIGHTEST_OPACITY.min(MEAN_OPACITY / mean), ..glow }
    }

    /// A colour at some depth, seen through the scent in front of it.
    #[inline]
    pub fn over(&self, colour: Vec3, place: Vec2, depth: f32) -> Vec3 {
        let at = place.extend(depth) * self.scale + self.offset;
        let Some(corners) = self.corners(at.xy()) else { return colour };
        let slices = self.counts[2] - 1;
        let along = at.z.max(0.0).min(slices as f32);
        let slice = (along as usize).min(slices - 1);
        let brightness = corners.iter().fold(0.0, |sum, (line, weight)| {
            let near = self.brightness[line + slice];
            let far = self.brightness[line + slice + 1];
            sum + weight * (near + (far - near) * (along - slice as f32))
        });
        self.lit(colour, brightness)
    }

    /// A colour behind scent of a brightness from 0 to 1.
    #[inline]
    pub fn lit(&self, colour: Vec3, brightness: f32) -> Vec3 {
        let square = brightness * brightness;
        let light = self.colour.lerp(Vec3::ONE, 0.12 * square * square * square);
        colour + (Vec3::ONE - colour) * light * (self.opacity * square * brightness)
    }

    fn add(&mut self, projected: Vec3, amount: f32) {
        let at = projected * self.scale + self.offset;
        let slice = (at.z as usize).saturating_add(1).min(self.counts[2] - 1);
        for (line, weight) in self.corners(at.xy()).into_iter().flatten() {
            self.brightness[line + slice] += weight * amount;
        }
    }

    /// The four cells around a place: where each one's depths begin, and its weight.
    #[inline]
    fn corners(&self, at: Vec2) -> Option<[(usize, f32); 4]> {
        let [columns, rows, depths] = self.counts;
        if !(at.min_element() >= 0.0 && at.x < (columns - 1) as f32 && at.y < (rows - 1) as f32) {
            return None;
        }
        let column = at.x as u32;
        let row = at.y as u32;
        let across = at.x - column as f32;
        let down = at.y - row as f32;
        let first = (row as usize * columns + column as usize) * depths;
        Some([
            (first, (1.0 - across) * (1.0 - down)),
            (first + depths, across * (1.0 - down)),
            (first + columns * depths, (1.0 - across) * down),
            (first + (columns + 1) * depths, across * down),
        ])
    }

    fn blur(&mut self, stride: usize) {
        let sharp = self.brightness.clone();
        let around = sharp.iter().zip(&sharp[2 * stride..]);
        for (middle, (before, after)) in self.brightness[stride..].iter_mut().zip(around) {
            *middle = 0.5 * *middle + 0.25 * (before + after);
        }
    }
}
