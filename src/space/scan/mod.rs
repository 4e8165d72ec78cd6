//! Scan conversion: from a scene graph to chunks of solid voxels.
//!
//! A probe runs along each row of voxel centres, on all three axes. Shapes and cuts are met and
//! subtracted exactly along it, and only what remains is rounded to voxels. So a thick shape keeps
//! its size, and a thin one has no gap.

mod convex;
mod flatten;
mod imported;
mod mesh;
mod paint;
mod primitive;
mod probe;
mod shapes;
mod survey;

pub use shapes::Shapes;

use super::chunk::{self, EDGE, Mask};
use super::solid_chunks::SolidChunk;
use super::{Bounds, Node, Up, World};
use crate::base::pool::Pool;
use dashmap::DashMap;
use flatten::Pieces;
use glam::{DAffine3, DVec3, IVec3};
use rustc_hash::FxBuildHasher;
use std::sync::Arc;
use survey::Survey;

const PIECES_PER_TASK: usize = 64;
const CHUNKS_PER_TASK: usize = 64;

/// Why the solids cannot be built.
#[derive(Clone, Debug, PartialEq)]
pub struct Refusal {
    /// The root that is to blame.
    pub root: usize,
    pub cause: Cause,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Cause {
    /// Too many shapes or chunks, or too far from the origin.
    TooLarge,
    /// The search for its chunks takes too long.
    TooManyTests,
    TooManyTriangles,
    NoVoxel(Box<Unseen>),
}

/// A mesh that takes no voxel, and where it was put, in metres.
#[derive(Clone, Debug, PartialEq)]
pub struct Unseen {
    pub name: String,
    pub up: Up,
    pub bounds: Bounds,
    pub with_other_up: Bounds,
}

/// The number of a piece that may reach a chunk, and the whole periods from the chunk to it.
type Visit = (usize, DVec3);

/// The chunks that hold solid, in spatial order, and the shapes that they came from.
pub(super) fn convert(
    world: World,
    roots: &[Arc<Node>],
    meshes_must_show: bool,
    pool: &Pool,
) -> Result<(Vec<SolidChunk>, Shapes), Refusal> {
    let pieces = Pieces::new(world, roots)?;
    // Counting first refuses a scene before it has taken any memory.
    let mut count = Survey::new(world, &pieces);
    for (root, piece) in &pieces.solid {
        count.chunks_of(piece, &mut |_, _| {}).ok_or_else(|| {
            let cause = if count.is_spent() { Cause::TooManyTests } else { Cause::TooLarge };
            Refusal { root: *root, cause }
        })?;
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
    if meshes_must_show {
        every_mesh_shows(world, &pieces, &reached)?;
    }

    let painted = pool.map(reached.chunks_mut(CHUNKS_PER_TASK), |batch| {
        let chunks =
            batch.iter_mut().map(|(coordinate, visits)| fill(world, &pieces, *coordinate, visits));
        chunks.filter(|chunk| !chunk.solid.is_empty()).collect::<Vec<_>>()
    });
    Ok((painted.into_iter().flatten().collect(), Shapes::new(world, pieces)))
}

/// Each mesh must take a voxel, even if a later solid then covers it.
fn every_mesh_shows(
    world: World,
    pieces: &Pieces,
    reached: &[(IVec3, Vec<Visit>)],
) -> Result<(), Refusal> {
    let mut unseen: Vec<_> =
        pieces.solid.iter().map(|(_, piece)| piece.primitive.imported()).collect();
    for (coordinate, visits) in reached {
        for (number, shift) in visits {
            unseen[*number].take_if(|_| {
                let corner = (coordinate * EDGE).as_dvec3() + shift;
                let inside = world.voxels_of_chunk(*coordinate);
                !paint::paint(pieces, &pieces.solid[*number].1, corner, inside, world.planar)
                    .is_empty()
            });
        }
    }
    pieces.solid.iter().zip(unseen).try_for_each(|((root, piece), mesh)| {
        let Some(mesh) = mesh else { return Ok(()) };
        let placed = DAffine3::from_scale(DVec3::splat(world.voxel)) * piece.primitive.transform;
        Err(Refusal { root: *root, cause: Cause::NoVoxel(Box::new(mesh.unseen(placed))) })
    })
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
        let piece = &pieces.solid[*number].1;
        let corner = (coordinate * EDGE).as_dvec3() + shift;
        chunk.add(paint::paint(pieces, piece, corner, free, world.planar), piece.material);
    }
    chunk
}
