//! Readers of what other programs write: meshes, wind fields, rasters, floor plans, height maps and tables.

pub mod csv;
pub mod floor_plan;
pub mod height_map;
pub mod mesh;
pub mod polyline;
pub mod raster;
pub mod wind;
