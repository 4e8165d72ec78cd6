//! Readers of what other programs write: meshes, wind fields and tables.

pub mod csv;
pub mod mesh;
pub mod wind;
