//! A run in the formats of other programs.

mod animation;
mod drivers;
mod gltf;
mod grid;
mod html;
mod surface;
mod usd;
mod vtk;

use super::frames::Frames;
use super::moment::Moment;
use super::{Placement, Playhead, Selection, Written};
use crate::base::diagnostic::Error;
use crate::scene::Scene;
use animation::Animation;
pub use grid::Grid;
use std::path::Path;

/// The hint for an export that is too large.
const FEWER: &str = "raise --every or --one-in, or narrow --from and --to";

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
    pub layer: Option<String>,
}

impl Request {
    fn asks_for_a_layer(&self, scene: &Scene) -> bool {
        let has_only_layers = scene.scents.is_empty() && !scene.layers.is_empty();
        self.layer.is_some() || self.scent.is_none() && has_only_layers
    }

    /// Unless an interval was asked for, they hold about `poses` poses at most, in `frames` frames.
    fn frames(&self, playhead: &mut Playhead, poses: usize, frames: u64) -> Result<Frames, Error> {
        let actors = playhead.moment().living().div_ceil(self.one_in as usize);
        self.selection.frames(playhead, frames.min((poses / actors.max(1)) as u64))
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
            Self::Usda => usd::write(&Animation::of(playhead, request)?, request.is_y_up, path),
            Self::Glb => gltf::write(&Animation::of(playhead, request)?, path),
            Self::Pvd => vtk::write_series(playhead, request, path),
            Self::Vti => {
                let scents: Vec<_> = (0..playhead.model().scene.scents.len()).collect();
                request.selection.wind_for_scents(playhead, &scents)?;
                write_voxels(&playhead.moment(), |moment, grid| {
                    vtk::write_image(moment, grid, path)
                })
            }
            Self::Npy if request.asks_for_a_layer(&playhead.model().scene) => {
                let layer = grid::layer_named(playhead.model(), request.layer.as_deref())?;
                request.selection.wind_for_scents(playhead, &[])?;
                write_voxels(&playhead.moment(), |moment, grid| {
                    grid.write_layer_npy(moment, layer, path)
                })
            }
            Self::Npy => {
                let scent = grid::scent_named(playhead.model(), request.scent.as_deref())?;
                request.selection.wind_for_scents(playhead, &[scent])?;
                write_voxels(&playhead.moment(), |moment, grid| grid.write_npy(moment, scent, path))
            }
        }
    }
}

fn write_voxels(
    moment: &Moment<'_>,
    write: impl FnOnce(&Moment<'_>, &Grid) -> Result<(), Error>,
) -> Result<Written, Error> {
    let grid = Grid::of(moment)?;
    write(moment, &grid)?;
    Ok(Written { grid: Some(grid.placement(moment)), ..Written::of_tick(moment.tick) })
}
