//! What a film or an export says of the file that it has written.

use super::frames::Frames;
use serde::Serialize;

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
