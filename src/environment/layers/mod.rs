//! Layers: a number, an integer or a boolean in each voxel.
//!
//! Only the tiles that differ from a layer's background are kept, and one that holds a single value
//! takes next to no memory. A solid hides the values under it, which read as zero.

mod sharing;
mod sums;
mod tiling;
pub(super) mod writing;

pub use sums::sum_of_neighbours;
pub use tiling::{Lanes, Square, TILE, Tiling};

use super::Column;
use crate::base::archive::{CorruptState, Restorer, fits};
use crate::base::limits;
use crate::base::math::ExactSum;
use crate::base::ranks::encode;
use crate::lang::operation::Failure;
use crate::lang::{Precision, Type, Value};
use crate::space::{Copies, Owners, Solids, World, chunk};
use glam::IVec3;
use rustc_hash::{FxHashMap, FxHashSet};
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

const TILES_IN_A_BLOCK: usize = if cfg!(test) { 8 } else { 1024 };

pub struct Layer {
    pub ty: Type,
    pub tiling: Tiling,
    /// The lane of every voxel that has no tile.
    pub background: u32,
    tiles: FxHashMap<IVec3, Column>,
    /// The rest only spares work, so it is neither hashed nor saved. These tiles have changed since
    /// the rules last read them.
    pub changed: FxHashSet<IVec3>,
    /// The tiles where its rule may give another value, though no layer changes. `None` is not known.
    pub restless: Option<Vec<IVec3>>,
    /// One process has none.
    owners: Option<Owners>,
    pub(super) copies: Copies,
}

impl Layer {
    pub(super) fn new(world: &World, ty: Type, owners: Option<Owners>) -> Self {
        let (tiles, changed, copies) = Default::default();
        Self {
            ty,
            tiling: Tiling::of(world),
            background: 0,
            tiles,
            changed,
            restless: None,
            owners,
            copies,
        }
    }

    /// Those that are kept, in no order.
    pub fn tiles(&self) -> impl ExactSizeIterator<Item = IVec3> {
        self.tiles.keys().copied()
    }

    fn own(&self) -> impl Iterator<Item = (&IVec3, &Column)> {
        self.tiles.iter().filter(|(tile, _)| self.owns(self.tiling.voxel(**tile, 0)))
    }

    /// The lane of a voxel, which need not be wrapped.
    #[inline]
    pub fn lane(&self, solids: &Solids, voxel: IVec3) -> u32 {
        let voxel = solids.wrap(voxel);
        if let Some(owners) = self.owners.as_ref().filter(|owners| !owners.owns(voxel)) {
            self.copies.note(voxel, &owners.ranks);
        }
        let tile = self.tiles.get(&self.tiling.holding(voxel));
        match tile {
            _ if !solids.is_air(voxel) => 0,
            Some(lanes) => lanes.get(self.tiling.lane_of(voxel)),
            None => self.background,
        }
    }

    #[inline]
    pub fn value(&self, solids: &Solids, voxel: IVec3) -> Value {
        self.value_of(self.lane(solids, voxel))
    }

    #[inline]
    pub fn value_of(&self, lane: u32) -> Value {
        Value::from_lanes(self.ty, Precision::Single, |_| lane)
    }

    /// True counts as 1.
    #[inline]
    pub fn number_of(&self, lane: u32) -> f64 {
        match self.value_of(lane) {
            Value::Boolean(truth) => u8::from(truth).into(),
            value => value.number(),
        }
    }

    /// A tile's lanes, or else none and the one that they all are. It must be this rank's, or beside one that is.
    #[inline]
    pub fn lanes_of(&self, tile: IVec3) -> (&[u32], u32) {
        if let Some(owners) = self.owners.as_ref().filter(|_| !self.copies.are_fresh())
            && !owners.owns(self.tiling.voxel(tile, 0))
        {
            owners.ranks.miss();
        }
        self.tiles.get(&tile).map_or((&[], self.background), Column::parts)
    }

    /// With what solids hide.
    #[inline]
    pub fn read(&self, tile: IVec3, out: &mut [u32]) {
        match self.tiles.get(&tile) {
            Some(lanes) => lanes.copy_to(0, out),
            None => out.fill(self.background),
        }
    }

    pub fn write(&mut self, tile: IVec3, lanes: Column) {
        self.changed.insert(tile);
        if lanes.common() == Some(self.background) {
            self.tiles.remove(&tile);
        } else {
            self.tiles.insert(tile, lanes);
        }
    }

    /// The sum over all air, which is exact but for one product, and rounded once.
    pub fn total(&self, solids: &Solids) -> Result<Value, Failure> {
        let (mut sum, mut whole, mut others) = (ExactSum::default(), 0i128, 0i128);
        for (tile, lanes) in self.own() {
            let air = self.tiling.air(*tile, solids);
            let lanes = (0..TILE).filter(|at| air[*at] != 0).map(|at| lanes.get(at));
            for lane in lanes.filter(|lane| *lane != self.background) {
                others += 1;
                match self.ty {
                    Type::Number => sum.add(self.number_of(lane)),
                    _ => whole += self.number_of(lane) as i128,
                }
            }
        }
        if let Some(owners) = &self.owners {
            (sum, whole, others) = owners.ranks.reduce((sum, whole, others), |mut all, more| {
                all.0.merge(&more.0);
                (all.0, all.1 + more.1, all.2 + more.2)
            });
        }
        let voxels = solids
            .world()
            .voxels()
            .map(|size| size.to_array().map(i128::from).iter().product::<i128>());
        let rest = match voxels {
            Some(voxels) => voxels - i128::from(solids.voxel_count()) - others,
            None if self.background == 0 => 0,
            None => {
                return Err(Failure::new(
                    "this layer fills a world without bounds",
                    "give the world a `size`",
                ));
            }
        };
        if self.ty == Type::Number {
            sum.add(self.number_of(self.background) * rest as f64);
            return Ok(Value::Number(sum.double()));
        }
        let whole = whole + self.number_of(self.background) as i128 * rest;
        whole.try_into().map(Value::Integer).map_err(|_| Failure::integer_overflow())
    }

    /// Gives the sum of its tiles' hashes.
    pub(super) fn digest(&self, hasher: &mut Xxh3) -> u64 {
        hasher.update(&self.background.to_le_bytes());
        let hash = |(tile, column): (&IVec3, &Column)| {
            let mut lanes = [0; TILE];
            column.copy_to(0, &mut lanes);
            let words = tile.to_array().map(i32::cast_unsigned).into_iter().chain(lanes);
            let bytes: Vec<_> = words.flat_map(u32::to_le_bytes).collect();
            (lanes != [self.background; TILE]).then(|| xxh3_64(&bytes))
        };
        self.own().filter_map(hash).fold(0, u64::wrapping_add)
    }

    /// Its own tiles.
    pub(super) fn blocks(&self) -> impl Iterator<Item = Vec<u8>> {
        let mut tiles: Vec<_> = self.own().collect();
        tiles.sort_unstable_by_key(|(tile, _)| chunk::spatial_order(**tile));
        let firsts = (0..tiles.len()).step_by(TILES_IN_A_BLOCK);
        firsts.map(move |first| encode(&tiles[first..tiles.len().min(first + TILES_IN_A_BLOCK)]))
    }

    /// On several ranks, [`Self::deal_out`] must follow the last.
    pub(super) fn add_block(&mut self, block: &mut Restorer<'_>) -> Result<(), CorruptState> {
        self.owners = None;
        let farthest = self.tiling.holding(self.tiling.reach() * limits::VOXEL_COORDINATE)
            + self.tiling.reach();
        for (tile, lanes) in block.take::<Vec<(IVec3, Column)>>()? {
            let is_near = tile.cmple(farthest).all() && tile.cmpge(-farthest).all();
            fits(lanes.fits(TILE) && is_near && self.tiling.contains(self.tiling.voxel(tile, 0)))?;
            self.tiles.insert(tile, lanes);
        }
        Ok(())
    }
}
