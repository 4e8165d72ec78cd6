//! Readers of what other programs write: meshes, wind fields, rasters and tables.

pub mod csv;
pub mod mesh;
pub mod raster;
pub mod wind;
