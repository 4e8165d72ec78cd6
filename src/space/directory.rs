//! From a chunk's coordinate to its place in a pool, without a lock.

use glam::IVec3;
use rustc_hash::{FxHashMap, FxHashSet};

/// A table is used while it has no more cells than this for each chunk, beyond `FREE_CELLS`.
const CELLS_PER_CHUNK: u64 = 16;
const FREE_CELLS: u64 = 1 << 15;
/// The sizes of the empty cubes that a hashed directory knows of, as powers of two chunks.
const COARSE_LEVELS: [u32; 4] = [4, 9, 15, 21];
const NONE: u32 = u32::MAX;

pub enum Directory {
    /// For chunks that are close together.
    Table {
        low: IVec3,
        size: IVec3,
        places: Vec<u32>,
    },
    Hashed {
        places: FxHashMap<IVec3, u32>,
        occupied: [FxHashSet<IVec3>; 4],
    },
}

impl Directory {
    /// `low` and `high` bound the coordinates.
    pub fn new(coordinates: &[IVec3], low: IVec3, high: IVec3) -> Self {
        let size = (high - low + 1).max(IVec3::ZERO);
        let cells =
            size.to_array().iter().fold(1u64, |cells, side| cells.saturating_mul(*side as u64));
        if cells > FREE_CELLS + CELLS_PER_CHUNK * coordinates.len() as u64 {
            return Self::Hashed {
                places: coordinates.iter().copied().zip(0..).collect(),
                occupied: COARSE_LEVELS
                    .map(|level| coordinates.iter().map(|each| *each >> level).collect()),
            };
        }
        let mut places = vec![NONE; cells as usize];
        for (coordinate, place) in coordinates.iter().zip(0..) {
            places[cell(coordinate - low, size)] = place;
        }
        Self::Table { low, size, places }
    }

    #[inline(always)]
    pub fn find(&self, coordinate: IVec3) -> Option<usize> {
        let place = match self {
            Self::Table { low, size, places } => {
                let offset = coordinate - *low;
                let is_inside = offset.as_uvec3().cmplt(size.as_uvec3()).all();
                if is_inside { places[cell(offset, *size)] } else { NONE }
            }
            Self::Hashed { places, .. } => places.get(&coordinate).copied().unwrap_or(NONE),
        };
        (place != NONE).then_some(place as usize)
    }

    pub fn memory_bytes(&self) -> usize {
        match self {
            Self::Table { places, .. } => size_of_val(places.as_slice()),
            Self::Hashed { places, occupied } => {
                let cubes: usize = occupied.iter().map(FxHashSet::capacity).sum();
                places.capacity() * size_of::<(IVec3, u32)>() + cubes * size_of::<IVec3>()
            }
        }
    }

    /// Around a missing chunk, the aligned cube of two to this power chunks is empty too.
    #[inline(always)]
    pub fn empty_level(&self, coordinate: IVec3) -> u32 {
        match self {
            Self::Table { low, size, .. } => {
                let gap = (*low - coordinate).max(coordinate - (*low + *size - 1)).max_element();
                gap.max(1).ilog2().min(COARSE_LEVELS[3])
            }
            Self::Hashed { occupied, .. } => {
                let levels = COARSE_LEVELS.into_iter().zip(occupied);
                let empty =
                    levels.take_while(|(level, cubes)| !cubes.contains(&(coordinate >> *level)));
                empty.last().map_or(0, |(level, _)| level)
            }
        }
    }
}

#[inline(always)]
fn cell(offset: IVec3, size: IVec3) -> usize {
    ((offset.z * size.y + offset.y) * size.x + offset.x) as usize
}
