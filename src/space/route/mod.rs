//! Routes from voxel to voxel: by A* for one body, or down a field of distances that many share.

mod field;
mod goal;
mod roadmap;
mod search;
mod tiles;

pub use field::{DistanceField, Stretch};
pub use goal::Goal;
pub use search::Router;

/// The cost of a step along one, two and three axes. Integers make ties exact.
const STEP: [u64; 4] = [0, 1_000_000, 1_414_214, 1_732_051];

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum NoRoute {
    Unreachable,
    OverBudget,
}

fn cost_of(step: glam::IVec3) -> u64 {
    STEP[step.abs().element_sum() as usize]
}
