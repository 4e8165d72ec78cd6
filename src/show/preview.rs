//! The picture of a mesh's voxels, alone.

use super::picture::{Paint, Picture, draw};
use crate::base::diagnostic::Error;
use crate::base::pool::Pool;
use crate::space::{Solids, World};
use std::path::Path;

const CLAY: Paint = Paint { colour: [214, 196, 170], glass: false };

/// Writes a PNG of solids that are all of material 0.
pub fn preview(world: World, solids: &Solids, path: &Path, pool: &Pool) -> Result<(), Error> {
    draw(&Picture::bare(world, solids, vec![CLAY]), path, pool)
}
