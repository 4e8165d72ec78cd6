//! Where things are: the world's extent, sparse solids, rays and neighbours. It knows no process.

pub mod neighbours;
mod world;

pub use world::{Boundary, World};
