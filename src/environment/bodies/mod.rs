//! Where bodies are kept, how they are put in order, and how they are found.

pub mod column;
pub mod ghosts;
pub mod placement;
pub mod point_grid;
pub mod population;
pub mod queries;
pub mod reorder;
pub mod search;
pub mod selection;
pub mod sort;
pub mod tag_index;
