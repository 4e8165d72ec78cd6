//! What a film or an export says of the file that it has written.

use super::frames::Frames;
use serde::Serialize;

#[derive(Serialize)]
pub struct Written {
    pub frames: usize,
    /// Ticks.
    pub first: u64,
    pub last: u64,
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
    pub(super) fn of(frames: &Frames) -> Self {
        Self {
            frames: frames.count(),
            first: frames.first(),
            last: frames.last(),
            every: frames.every,
            grid: None,
        }
    }

    pub(super) fn of_tick(tick: u64) -> Self {
        Self { frames: 1, first: tick, last: tick, every: 1, grid: None }
    }
}
