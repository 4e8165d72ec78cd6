//! A run in the formats of other programs.

mod gltf;
mod grid;
mod html;
mod take;
mod usd;
mod vtk;

use super::frames::Frames;
use super::{Playhead, Selection};
use crate::diagnostic::Error;
use serde::Serialize;
use std::path::Path;
use take::Take;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Html,
    Usda,
    Glb,
    Pvd,
    Vti,
    Npy,
}

pub struct Request {
    pub selection: Selection,
    /// Only actors whose id is a multiple of this.
    pub one_in: u32,
    /// Without it, a second of the animation is a second of the run.
    pub fps: Option<f64>,
    pub is_y_up: bool,
    pub scent: Option<String>,
}

#[derive(Serialize)]
pub struct Written {
    pub frames: u64,
    /// Ticks.
    pub first: u64,
    pub every: u64,
    #[serde(flatten)]
    pub grid: Option<Placement>,
}

/// Where an array of voxels lies, in metres.
#[derive(Serialize)]
pub struct Placement {
    pub origin: [f64; 3],
    pub voxel: f64,
}

impl Written {
    pub(super) fn of(frames: Frames, count: u64) -> Self {
        Self { frames: count, first: frames.first, every: frames.every, grid: None }
    }
}

impl Format {
    pub fn of_extension(extension: &str) -> Option<Self> {
        Some(match extension {
            "html" => Self::Html,
            "usda" => Self::Usda,
            "glb" => Self::Glb,
            "pvd" => Self::Pvd,
            "vti" => Self::Vti,
            "npy" => Self::Npy,
            _ => return None,
        })
    }

    pub fn write(
        self,
        playhead: &mut Playhead,
        request: &Request,
        path: &Path,
    ) -> Result<Written, Error> {
        match self {
            Self::Html => html::write(playhead, request, path),
            Self::Usda => usd::write(&Take::of(playhead, request)?, request.is_y_up, path),
            Self::Glb => gltf::write(&Take::of(playhead, request)?, path),
            Self::Pvd => vtk::write_series(playhead, request, path),
            Self::Vti | Self::Npy => {
                request.selection.wind(playhead)?;
                let (simulation, grid) =
                    (&playhead.simulation, grid::Grid::of(&playhead.simulation)?);
                match self {
                    Self::Vti => vtk::write_image(simulation, &grid, path)?,
                    _ => grid.write_npy(simulation, request.scent.as_deref(), path)?,
                }
                let grid = Some(grid.placement(simulation));
                Ok(Written { frames: 1, first: simulation.now(), every: 1, grid })
            }
        }
    }
}

const FEWER: &str = "raise --every or --one-in, or narrow --from and --to";
