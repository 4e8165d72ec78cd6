//! Where things are: the world's extent, sparse solids, rays and neighbours. It knows no process.

mod bounds;
pub mod chunk;
mod directory;
mod graph;
pub mod neighbours;
mod rays;
mod scan;
mod solids;
mod surfaces;
mod sweep;
#[cfg(test)]
pub mod tests;
mod world;

pub use bounds::Bounds;
pub use graph::{Node, Shape, placement};
pub use rays::Entry;
pub use scan::TooLarge;
pub use solids::Solids;
pub use world::{Boundary, World};
