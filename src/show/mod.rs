//! Pictures of a run.

mod picture;

pub use picture::{Dot, Paint, Picture, Trail, draw};
