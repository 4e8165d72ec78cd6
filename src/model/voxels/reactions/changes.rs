//! What reactions add to the scents.

use crate::base::diagnostic::Error;
use crate::environment::layers::{Square, TILE, Tiling};
use crate::environment::{Environment, overflowed};
use crate::scene::Scene;
use crate::scent::{Airborne, Overflow, ScentField};
use crate::space::Solids;
use fearless_simd::dispatch;
use glam::IVec3;
use rustc_hash::FxHashMap;

pub type Numbers = [f32; TILE];
/// A tile, a scent, and what each voxel gains of it.
pub type Change = (IVec3, usize, Numbers);
pub type ByTile<'a> = FxHashMap<(IVec3, usize), &'a Numbers>;

/// Those of each task.
pub struct Changes(pub Vec<Vec<Change>>);

impl Changes {
    pub fn by_tile(&self) -> ByTile<'_> {
        self.0.iter().flatten().map(|(tile, scent, gains)| ((*tile, *scent), gains)).collect()
    }

    pub fn add_to(&self, scene: &Scene, environment: &mut Environment) -> Result<(), Error> {
        let Environment { air, solids, world, now, level, .. } = environment;
        let tiling = Tiling::of(world);
        for (tile, scent, gains) in self.0.iter().flatten() {
            let Airborne::Voxels(field) = &mut air.scents[*scent] else {
                unreachable!("filaments do not react")
            };
            dispatch!(*level, _ => add_to_tile(field, solids, tiling.squares(*tile), gains))
                .map_err(|overflow| overflowed(scene, *scent, *now, overflow))?;
        }
        Ok(())
    }
}

#[inline(always)]
fn add_to_tile(
    field: &mut ScentField,
    solids: &Solids,
    squares: [Square; 8],
    gains: &Numbers,
) -> Result<(), Overflow> {
    let places = squares.each_ref().map(|square| field.place_of(square.chunk));
    for (square, place) in squares.iter().zip(places) {
        let mut own = [[0.0; 8]; 8];
        for (row, first) in own.iter_mut().zip(square.rows) {
            row.copy_from_slice(&gains[first..first + 8]);
        }
        if has_any(own.as_flattened()) {
            let place = place.map_or_else(|| field.make_place(solids, square.chunk), Ok)?;
            field.react(place, square.z, &own)?;
        }
    }
    Ok(())
}

#[inline(always)]
pub fn has_any(gains: &[f32]) -> bool {
    gains.iter().fold(0, |any, gain| any | gain.to_bits() << 1) != 0
}
