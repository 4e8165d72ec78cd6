//! A still picture of the world, drawn without a GPU.
//!
//! Solids are ray-cast, at four samples a pixel. Trails and bodies are then painted from far to
//! near, each seen through the glass and the glow in front of it. Lengths here are in voxels.

mod camera;
mod colour;
mod glow;
mod layers;
mod legend;
mod marks;
mod meshes;
mod renderer;
mod scenery;
#[cfg(test)]
mod tests;
mod water;

pub use camera::{Camera, Size};
pub use layers::PaintedLayer;
pub use renderer::{Renderer, render};

use super::bitmap::encode_png;
use super::figures::Triangle;
use super::set::Standing;
use crate::base::diagnostic::Error;
use crate::base::pool::Pool;
use crate::scene::{Shape, Water};
use crate::scent::ScentField;
use crate::space::{Solids, World};
use crate::wind::Flow;
use glam::{DVec3, Quat, Vec3};
use std::path::Path;

pub struct Picture<'a> {
    pub world: World,
    pub solids: &'a Solids,
    pub set: Standing,
    /// By material.
    pub paints: Vec<Paint>,
    pub scents: Vec<Plume<'a>>,
    pub layers: Vec<PaintedLayer>,
    /// The ends of each line, in metres.
    pub links: Vec<[DVec3; 2]>,
    pub bodies: Vec<Dot>,
    /// By kind. Only those of users' meshes are used.
    pub figures: Vec<Vec<Triangle>>,
    pub trails: Vec<Trail>,
    pub wind: Option<&'a Flow>,
    pub water: Option<Water>,
    /// In seconds, for the waves.
    pub time: f64,
}

pub struct Plume<'a> {
    pub name: &'a str,
    pub field: &'a ScentField,
    pub colour: [u8; 3],
}

impl<'a> Picture<'a> {
    /// Of solids alone, as their voxels.
    pub fn bare(world: World, solids: &'a Solids, paints: Vec<Paint>) -> Self {
        Self {
            world,
            solids,
            set: Standing::default(),
            paints,
            scents: Vec::new(),
            layers: Vec::new(),
            links: Vec::new(),
            bodies: Vec::new(),
            figures: Vec::new(),
            trails: Vec::new(),
            wind: None,
            water: None,
            time: 0.0,
        }
    }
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
    /// Its place among the picture's figures, if it has one of those in place of a shape.
    pub figure: Option<u8>,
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
