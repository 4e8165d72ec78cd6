//! What the library offers a program on top of running a scene: folders, pictures, grids, and worlds to learn in.

mod grids;
mod recording;
mod worlds;

pub use grids::{Field, Picture};
pub use worlds::{Step, Task, Worlds};
