//! Readers of what other programs write: meshes, NumPy arrays and tables of actors.

pub mod csv;
pub mod mesh;
pub mod npy;
