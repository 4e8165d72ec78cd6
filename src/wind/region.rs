//! The chunks in which a wind is solved: a whole world, or the air round its solids.

use crate::base::limits;
use crate::space::chunk::{self, EDGE};
use crate::space::{Solids, World, outward};
use glam::IVec3;
use rustc_hash::{FxHashMap, FxHashSet};

/// A solid is given room of so many times its own width on each side, in a volume and in a plane.
/// Beyond that it changes the wind by about a hundredth.
const ROOM: [i32; 2] = [2, 4];
/// Solids get less room where all of it would pass this many voxels.
pub(super) const ROOMY_VOXELS: usize = 1 << 23;

#[derive(Default)]
pub(super) struct Region {
    /// In spatial order.
    chunks: Vec<IVec3>,
    places: FxHashMap<IVec3, u32>,
    links: Vec<[Link; 6]>,
}

/// How a chunk meets the next.
#[derive(Clone, Copy, Default)]
struct Link {
    place: Option<u32>,
    /// The planes that face each other, in this chunk and in that.
    near: u8,
    far: u8,
}

/// A voxel of a region.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Spot {
    pub place: usize,
    pub index: usize,
}

impl Region {
    fn of(world: &World, mut chunks: Vec<IVec3>) -> Self {
        chunks.sort_unstable_by_key(|coordinate| chunk::spatial_order(*coordinate));
        let places: FxHashMap<_, _> = chunks.iter().copied().zip(0..).collect();
        let link = |coordinate: IVec3, side: usize| {
            let next = world.chunk_across(coordinate, side);
            Link {
                place: places.get(&next).copied(),
                near: world.border(coordinate, side) as u8,
                far: world.border(next, side ^ 1) as u8,
            }
        };
        let links = chunks.iter().map(|own| std::array::from_fn(|side| link(*own, side))).collect();
        Self { chunks, places, links }
    }

    /// Whether the world has bounds, and at most so many voxels.
    pub fn fits(world: &World, most_voxels: usize) -> bool {
        let chunks = |voxels: IVec3| (chunk::holding(voxels - 1) + 1).as_dvec3().element_product();
        let most_chunks = most_voxels as f64 / world.chunk_volume() as f64;
        world.voxels().is_some_and(|voxels| chunks(voxels) <= most_chunks)
    }

    /// `None` unless the world [fits](Self::fits).
    pub fn whole(world: &World, most_voxels: usize) -> Option<Self> {
        let last = chunk::holding(world.voxels()? - 1);
        Self::fits(world, most_voxels)
            .then(|| Self::of(world, chunk::coordinates(IVec3::ZERO, last).collect()))
    }

    /// These chunks and the room round them. `None` is past the limit.
    pub fn round(world: &World, seeds: &[IVec3]) -> Option<Self> {
        let mut frontier = with_room(world, seeds);
        let mut all: FxHashSet<_> = seeds.iter().copied().collect();
        let mut most_voxels = limits::WIND_VOXELS;
        while !frontier.is_empty() {
            let mut next = FxHashMap::default();
            for (&coordinate, &room) in frontier.iter().filter(|(_, room)| **room > 0) {
                for other in touching(world, coordinate).filter(|other| !all.contains(other)) {
                    let left = next.entry(other).or_insert(0);
                    *left = (room - 1).max(*left);
                }
            }
            if (all.len() + next.len()) * world.chunk_volume() > most_voxels {
                // Only the first ring is a must.
                (most_voxels == ROOMY_VOXELS).then_some(())?;
                break;
            }
            all.extend(next.keys());
            frontier = next;
            most_voxels = ROOMY_VOXELS;
        }
        Some(Self::of(world, all.into_iter().collect()))
    }

    pub fn chunks(&self) -> &[IVec3] {
        &self.chunks
    }

    #[inline]
    pub fn place_of(&self, coordinate: IVec3) -> Option<usize> {
        self.places.get(&coordinate).map(|place| *place as usize)
    }

    #[inline]
    pub fn voxel(&self, spot: Spot) -> IVec3 {
        self.chunks[spot.place] * EDGE + chunk::offset_of(spot.index)
    }

    /// The voxel across a side, if the region has its chunk.
    #[inline]
    pub fn across(&self, spot: Spot, side: usize) -> Option<Spot> {
        let shift = 3 * (side / 2);
        let Link { place, near, far } = self.links[spot.place][side];
        if spot.index >> shift & 7 != usize::from(near) {
            let index = spot.index.wrapping_add_signed((outward(side) as isize) << shift);
            return Some(Spot { index, ..spot });
        }
        let index = spot.index & !(7 << shift) | usize::from(far) << shift;
        place.map(|place| Spot { place: place as usize, index })
    }
}

/// The chunks in which a solid stands in the way of a wind along any of these axes.
pub(super) fn obstacles(solids: &Solids, axes: [bool; 3]) -> Vec<IVec3> {
    let world = solids.world();
    let blocks = |coordinate: &IVec3| {
        let solid = world.voxels_of_chunk(*coordinate).without(solids.air_in(*coordinate));
        world.sides().filter(|side| axes[side / 2]).any(|side| {
            !world.facing(*coordinate, side, |it| solids.air_in(it)).and(solid).is_empty()
        })
    };
    solids.coordinates().filter(blocks).collect()
}

/// Each chunk with the chunks of room that it gets, by the width of the cluster that it is in.
fn with_room(world: &World, seeds: &[IVec3]) -> FxHashMap<IVec3, i32> {
    let mut left: FxHashSet<_> = seeds.iter().copied().collect();
    let mut rooms = FxHashMap::default();
    for seed in seeds {
        let mut cluster = Vec::from_iter(left.take(seed));
        let mut visited = 0;
        while let Some(&coordinate) = cluster.get(visited) {
            cluster.extend(touching(world, coordinate).filter(|other| left.remove(other)));
            visited += 1;
        }
        let low = cluster.iter().fold(*seed, |low, each| low.min(*each));
        let high = cluster.iter().fold(*seed, |high, each| high.max(*each));
        let room = ROOM[usize::from(world.planar)] * ((high - low).max_element() + 1) + 1;
        rooms.extend(cluster.into_iter().map(|coordinate| (coordinate, room)));
    }
    rooms
}

/// The chunks of the world that share a corner with one.
fn touching(world: &World, coordinate: IVec3) -> impl Iterator<Item = IVec3> {
    let reach = IVec3::ONE.with_z(i32::from(!world.planar));
    let last = world.voxels().map(|voxels| chunk::holding(voxels - 1));
    let is_inside = move |other: &IVec3| {
        last.is_none_or(|last| other.cmpge(IVec3::ZERO).all() && other.cmple(last).all())
    };
    let around = chunk::coordinates(coordinate - reach, coordinate + reach);
    around.map(|other| world.wrap_chunk(other)).filter(is_inside)
}
