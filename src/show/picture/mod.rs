//! A still picture of the world, drawn without a GPU.
//!
//! Solids are ray-cast, at four samples a pixel. Trails and bodies are then painted from far to
//! near, each seen through the glass and the glow in front of it. Lengths here are in voxels.

mod camera;
mod colour;
mod glow;
mod layers;
mod marks;
mod scenery;
#[cfg(test)]
mod tests;

pub use camera::{Camera, Lens, Size};
pub use layers::PaintedLayer;

use super::bitmap::encode_png;
use crate::base::diagnostic::Error;
use crate::base::pool::Pool;
use crate::scene::Shape;
use crate::scent::ScentField;
use crate::space::{Solids, World};
use crate::wind::Flow;
use camera::SAMPLES;
use glam::{DVec3, Quat, Vec2, Vec3};
use glow::Glow;
use marks::Mark;
use scenery::{Scenery, Sight};
use std::path::Path;

/// Rows of samples in one task.
const BAND: usize = 8 * SAMPLES;

pub struct Picture<'a> {
    pub world: World,
    pub solids: &'a Solids,
    /// By material.
    pub paints: Vec<Paint>,
    pub scents: Vec<(&'a ScentField, [u8; 3])>,
    pub layers: Vec<PaintedLayer>,
    /// The ends of each line, in metres.
    pub links: Vec<[DVec3; 2]>,
    pub bodies: Vec<Dot>,
    pub trails: Vec<Trail>,
    pub wind: Option<&'a Flow>,
}

#[derive(Clone, Copy, Debug)]
pub struct Paint {
    pub colour: [u8; 3],
    pub glass: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Dot {
    pub position: DVec3,
    pub heading: Vec3,
    pub radius: f32,
    pub colour: [u8; 3],
    pub guise: Guise,
}

#[derive(Clone, Copy, Debug)]
pub struct Guise {
    pub shape: Shape,
    /// In metres.
    pub length: f32,
    pub rotation: Quat,
    pub phase: f32,
}

#[derive(Clone, Debug)]
pub struct Trail {
    /// The oldest first.
    pub points: Vec<DVec3>,
    pub colour: [u8; 3],
}

pub struct Image {
    pub width: usize,
    pub height: usize,
    /// By rows, from the top.
    pub pixels: Vec<[u8; 3]>,
}

/// Writes the picture as a PNG.
pub fn draw(picture: &Picture, path: &Path, pool: &Pool) -> Result<(), Error> {
    render(picture, &Camera::framing(picture), pool).write(path)
}

impl Image {
    /// As a PNG.
    pub fn write(&self, path: &Path) -> Result<(), Error> {
        let bytes = encode_png(self.width as u32, self.height as u32, &self.pixels)
            .map_err(|cause| Error::unwritable(path, cause))?;
        crate::record::write_file(path, &bytes)
    }
}

pub fn render(picture: &Picture, camera: &Camera, pool: &Pool) -> Image {
    let glows: Vec<_> =
        pool.map(&picture.scents, |(field, colour)| Glow::new(field, *colour, camera));
    let scenery = Scenery::new(picture, camera);
    let marks = marks::of(picture, camera);
    let mut bands = vec![Vec::new(); camera.height.div_ceil(BAND)];
    for mark in &marks {
        let rows = mark.extent(1, 0..camera.height);
        bands[rows.start / BAND..rows.end.div_ceil(BAND)]
            .iter_mut()
            .for_each(|band| band.push(mark));
    }
    let pixels = pool.map(bands.into_iter().enumerate(), |(number, marks)| {
        let rows = number * BAND..camera.height.min((number + 1) * BAND);
        render_band(rows, camera.width, &scenery, &glows, marks)
    });
    Image {
        width: camera.width / SAMPLES,
        height: camera.height / SAMPLES,
        pixels: pixels.concat(),
    }
}

fn render_band(
    rows: std::ops::Range<usize>,
    width: usize,
    scenery: &Scenery,
    glows: &[Glow],
    mut marks: Vec<&Mark>,
) -> Vec<[u8; 3]> {
    let centre = |x: usize, y: usize| Vec2::new(x as f32, y as f32) + 0.5;
    let mut panes = Vec::new();
    let places = || rows.clone().flat_map(|y| (0..width).map(move |x| centre(x, y)));
    let sights: Vec<Sight> = places().map(|place| scenery.look(place, &mut panes)).collect();
    let seen = |sight: &Sight, place: Vec2, colour: Vec3, depth: f32| {
        let glazed = sight.through_glass(&panes, colour, depth);
        glows.iter().fold(glazed, |colour, glow| glow.over(colour, place, depth))
    };
    let mut samples: Vec<_> = sights
        .iter()
        .zip(places())
        .map(|(sight, place)| seen(sight, place, sight.colour, sight.depth))
        .collect();

    marks.sort_by(|first, second| second.depth.total_cmp(&first.depth));
    for mark in marks {
        let columns = mark.extent(0, 0..width);
        for y in mark.extent(1, rows.clone()) {
            for x in columns.clone() {
                let index = (y - rows.start) * width + x;
                let place = centre(x, y);
                let (colour, opacity) = mark.ink(place);
                if opacity > 0.0 && mark.depth < sights[index].depth {
                    samples[index] = samples[index]
                        .lerp(seen(&sights[index], place, colour, mark.depth), opacity);
                }
            }
        }
    }

    let pixel = |rows: &[Vec3], x: usize| {
        let sum: Vec3 = rows.chunks(width).flat_map(|row| &row[x..x + SAMPLES]).sum();
        colour::to_bytes(sum / (SAMPLES * SAMPLES) as f32)
    };
    let pixel_rows = samples.chunks(width * SAMPLES);
    pixel_rows.flat_map(|rows| (0..width).step_by(SAMPLES).map(move |x| pixel(rows, x))).collect()
}
