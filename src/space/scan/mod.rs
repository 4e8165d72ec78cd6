//! Scan conversion: from a scene graph to chunks of solid voxels.
//!
//! A probe runs along each row of voxel centres, on all three axes. Shapes and cuts are met and
//! subtracted exactly along it, and only what remains is rounded to voxels. So a thick shape keeps
//! its size, and a thin one has no gap.

mod convex;
mod flatten;
mod mesh;
mod paint;
mod primitive;
mod probe;
mod survey;

use super::chunk::{self, EDGE, Mask};
use super::solids::SolidChunk;
use super::{Node, World};
use crate::pool::Pool;
use dashmap::DashMap;
use flatten::Pieces;
use glam::{DVec3, IVec3};
use rustc_hash::FxBuildHasher;
use std::sync::Arc;
use survey::Survey;

const PIECES_PER_TASK: usize = 64;
const CHUNKS_PER_TASK: usize = 64;

/// The solids are past a limit: too many shapes or chunks, or too far from the origin.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TooLarge {
    /// The root that went past it.
    pub root: usize,
}

/// The number of a piece that may reach a chunk, and the whole periods from the chunk to it.
type Visit = (usize, DVec3);

/// The chunks that hold solid, in spatial order.
pub(super) fn convert(
    world: World,
    roots: &[Arc<Node>],
    pool: &Pool,
) -> Result<Vec<SolidChunk>, TooLarge> {
    let pieces = Pieces::new(world, roots)?;
    // Counting first refuses a scene before it has taken any memory.
    let mut count = Survey::new(world, &pieces);
    for (root, piece) in &pieces.solid {
        count.chunks_of(piece, &mut |_, _| {}).ok_or(TooLarge { root: *root })?;
    }

    let directory: DashMap<IVec3, Vec<Visit>, FxBuildHasher> = DashMap::default();
    pool.map(pieces.solid.chunks(PIECES_PER_TASK).enumerate(), |(task, batch)| {
        let mut survey = Survey::new(world, &pieces);
        for (number, (_, piece)) in (task * PIECES_PER_TASK..).zip(batch) {
            survey.chunks_of(piece, &mut |coordinate, shift| {
                let mut visits =
                    directory.entry(coordinate).or_insert_with(|| Vec::with_capacity(1));
                visits.push((number, shift));
            });
        }
    });
    let mut reached: Vec<_> = directory.into_iter().collect();
    reached.sort_unstable_by_key(|(coordinate, _)| chunk::spatial_order(*coordinate));

    let painted = pool.map(reached.chunks_mut(CHUNKS_PER_TASK), |batch| {
        let chunks =
            batch.iter_mut().map(|(coordinate, visits)| fill(world, &pieces, *coordinate, visits));
        chunks.filter(|chunk| !chunk.solid.is_empty()).collect::<Vec<_>>()
    });
    Ok(painted.into_iter().flatten().collect())
}

fn fill(world: World, pieces: &Pieces, coordinate: IVec3, visits: &mut [Visit]) -> SolidChunk {
    let mut chunk = SolidChunk::new(coordinate);
    let inside: Mask = world.voxels_of_chunk(coordinate);
    visits.sort_by_key(|(number, _)| *number);
    // The last piece is painted first, and the earlier ones take only what it leaves.
    for (number, shift) in visits.iter().rev() {
        let free = inside.without(chunk.solid);
        if free.is_empty() {
            break;
        }
        let (piece, corner) = (&pieces.solid[*number].1, (coordinate * EDGE).as_dvec3() + shift);
        chunk.add(paint::paint(pieces, piece, corner, free, world.planar), piece.material);
    }
    chunk
}
