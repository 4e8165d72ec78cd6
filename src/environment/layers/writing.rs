//! What actors write to layers, a voxel at a time.

use super::{Layer, TILE};
use crate::base::diagnostic::Error;
use crate::base::limits;
use crate::base::math::{Key, Stream};
use crate::environment::{Column, Environment, Requests};
use crate::lang::Type;
use crate::space::Solids;
use glam::IVec3;

/// A `mark!`.
#[derive(Clone, Copy, Debug, serde::Serialize, serde::Deserialize)]
pub struct Mark {
    pub id: u32,
    pub layer: u32,
    /// Where the actor began the tick.
    pub voxel: IVec3,
    pub lane: u32,
}

/// What is wrong, and what to change.
pub type Excess = (String, &'static str);

impl Layer {
    /// A voxel that is not air is left as it is.
    fn set(&mut self, solids: &Solids, voxel: IVec3, lane: u32) -> Result<(), Excess> {
        let voxel = solids.wrap(voxel);
        if voxel.as_dvec3().abs().max_element() > limits::VOXEL_COORDINATE.into() {
            let what = format!(
                "it is written more than {} voxels from the origin",
                limits::VOXEL_COORDINATE
            );
            return Err((what, "use larger voxels, or keep actors nearer the origin"));
        }
        if !solids.is_air(voxel) || self.lane(solids, voxel) == lane {
            return Ok(());
        }
        let tile = self.tiling.holding(voxel);
        let lanes = self.tiles.entry(tile).or_insert(Column::filled(self.background));
        lanes.spread(TILE)[self.tiling.lane_of(voxel)] = lane;
        self.changed.insert(tile);
        self.fits_memory()
    }

    pub fn fits_memory(&self) -> Result<(), Excess> {
        if self.tiles.len() <= limits::LAYER_TILES {
            return Ok(());
        }
        let what = format!("it fills more than {} tiles of 512 voxels", limits::LAYER_TILES);
        Err((what, "use larger voxels or a smaller world"))
    }

    pub(in crate::environment) fn add(
        &mut self,
        solids: &Solids,
        voxel: IVec3,
        amount: f64,
    ) -> Result<(), Excess> {
        if !self.owns(voxel) {
            return Ok(());
        }
        let sum = self.number_of(self.lane(solids, voxel)) + amount;
        match self.ty {
            Type::Integer if sum <= i32::MAX.into() => {
                self.set(solids, voxel, (sum.round() as i32).cast_unsigned())
            }
            Type::Number if (sum as f32).is_finite() => {
                self.set(solids, voxel, (sum as f32 + 0.0).to_bits())
            }
            _ => Err((
                "a value grew too large to hold".into(),
                "give less, or let its rule take some away",
            )),
        }
    }

    /// Takes up to so much from a voxel of a layer of numbers, and gives how much that was.
    pub(in crate::environment) fn absorb(
        &mut self,
        solids: &Solids,
        voxel: IVec3,
        amount: f64,
    ) -> f64 {
        let held = self.number_of(self.lane(solids, voxel));
        let least = held - amount.min(held.max(0.0));
        // Rounded up, so that nobody gets more than they ask for, or more than the voxel loses.
        let left = match (self.ty, least as f32) {
            (Type::Integer, _) => least.ceil(),
            (_, left) if f64::from(left) < least => left.next_up().into(),
            (_, left) => left.into(),
        };
        self.add(solids, voxel, left - held).map_or(0.0, |()| held - left)
    }
}

impl Environment {
    pub fn layer_fault(&self, layer: usize, (what, hint): Excess) -> Error {
        let name = &self.vocabulary.layers[layer].0;
        Error::fault(format!("layer `{name}` at tick {}: {what}", self.now), hint)
    }

    /// They are made in a drawn order, so of several actors in a voxel a draw picks one.
    pub(in crate::environment) fn mark(&mut self, requests: &[&Requests]) -> Result<(), Error> {
        let order = Key::new(self.seed, Stream::Mark).with(self.now);
        let marks = requests.iter().flat_map(|batch| &batch.marks).copied().collect();
        let mut marks =
            self.ranks.route(marks, |mark: &Mark| self.view().owner_of_voxel(mark.voxel));
        marks.sort_by_cached_key(|mark| order.with(mark.id.into()));
        marks.into_iter().try_for_each(|Mark { layer, voxel, lane, .. }| {
            let set = self.layers[layer as usize].set(&self.solids, voxel, lane);
            set.map_err(|excess| self.layer_fault(layer as usize, excess))
        })
    }
}
