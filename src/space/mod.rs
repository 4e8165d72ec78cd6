//! Where things are: the world's extent, sparse solids, rays and neighbours. It knows no process.

mod bounds;
mod box_tree;
pub mod chunk;
mod directory;
mod graph;
mod gridded;
mod ground;
mod hull;
pub mod neighbours;
mod path;
mod rays;
mod regions;
mod route;
mod scan;
mod sides;
mod sight;
mod skin;
mod solid_chunks;
mod solids;
mod surfaces;
mod sweep;
#[cfg(test)]
pub mod tests;
mod triangles;
mod voxel_list;
mod voxel_walk;
mod walking;
mod world;

pub use bounds::Bounds;
pub use box_tree::BoxTree;
pub use graph::{Node, Shape, Up, placement};
pub use gridded::{Cells, FloorPlan, Gridded, Terrain};
pub use hull::{Hull, Legs};
pub use path::{Path, hermite};
pub use rays::Entry;
pub use route::{DistanceField, Goal, NoRoute, Router, Stretch};
pub use scan::{Cause, Refusal, Unseen};
pub use sides::{outward, step_across};
pub use sight::{Sighting, Viewpoint};
pub use skin::Facet;
pub use solids::{Solids, floor};
pub use surfaces::SURE_SHARE_OF_RADIUS;
pub use sweep::Contact;
pub use triangles::{Triangle, Triangles};
pub use voxel_list::VoxelList;
pub use world::{Boundary, Period, World};
