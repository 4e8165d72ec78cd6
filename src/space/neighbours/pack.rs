//! The distance test, a vector of candidates at a time. Those that pass are packed side by side.

use super::found::Columns;
use crate::math::Packer;
use fearless_simd::prelude::*;
use glam::DVec3;
use std::ops::Range;

#[derive(Clone, Copy)]
pub struct Search<const AXES: usize> {
    pub centre: [f64; AXES],
    /// The greatest squared distance that passes.
    pub limit: f32,
    pub except: u32,
    pub keeps_names: bool,
}

/// The candidates' columns, all of one length.
#[derive(Clone, Copy)]
pub struct Reading<'a, const AXES: usize, const CARGO: usize> {
    pub coordinates: [&'a [f64]; AXES],
    pub names: &'a [u32],
    pub cargo: [&'a [u32]; CARGO],
}

impl<const AXES: usize, const CARGO: usize> Reading<'_, AXES, CARGO> {
    #[inline(always)]
    pub fn part(mut self, places: Range<usize>) -> Self {
        for column in &mut self.coordinates {
            *column = &column[places.clone()];
        }
        for column in &mut self.cargo {
            *column = &column[places.clone()];
        }
        Self { names: &self.names[places], ..self }
    }

    /// Adds the finds among them to `len` others, and gives their new number.
    #[inline(always)]
    pub fn pack<S: Simd, const WRAPS: bool>(
        &self,
        simd: S,
        Search { centre, limit, except, keeps_names }: Search<AXES>,
        period: DVec3,
        found: &mut Columns<'_, AXES, CARGO>,
        mut len: usize,
    ) -> usize {
        let (Self { coordinates, names, cargo }, lanes) = (*self, S::u32s::LEN);
        let zero = S::u32s::splat(simd, 0);
        let mut row = 0u32;
        while row as usize + lanes <= names.len() {
            let rows = row as usize..row as usize + lanes;
            let (mut offsets, mut squared) = ([zero; AXES], S::f32s::splat(simd, 0.0));
            for axis in 0..AXES {
                let (low, high) = coordinates[axis][rows.clone()].split_at(lanes / 2);
                let mut low = S::f64s::from_slice(simd, low) - centre[axis];
                let mut high = S::f64s::from_slice(simd, high) - centre[axis];
                if WRAPS {
                    low = shortest(simd, low, centre[axis], period[axis]);
                    high = shortest(simd, high, centre[axis], period[axis]);
                }
                let part = low.narrow(high);
                squared = if axis == 0 { part * part } else { squared + part * part };
                offsets[axis] = part.to_bits();
            }
            let names = S::u32s::from_slice(simd, &names[rows.clone()]);
            let packer = Packer::new(simd, names.simd_ne(except) & squared.simd_le(limit));

            // All are loaded before any is stored, so that no load waits for a store.
            let mut values = [zero; CARGO];
            for offsets in &mut offsets {
                *offsets = packer.pack(*offsets);
            }
            for (values, cargo) in values.iter_mut().zip(cargo) {
                *values = packer.pack(S::u32s::from_slice(simd, &cargo[rows.clone()]));
            }
            let to = len as u32 as usize..len as u32 as usize + lanes;
            if keeps_names {
                packer.pack(names).store_slice(&mut found.names[to.clone()]);
            }
            for (offsets, found) in offsets.iter().zip(&mut found.offsets) {
                offsets.store_slice(&mut found[to.clone()]);
            }
            for (values, found) in values.iter().zip(&mut found.cargo) {
                values.store_slice(&mut found[to.clone()]);
            }
            (len, row) = (len + packer.count(), row.wrapping_add(lanes as u32));
        }
        len
    }
}

/// The twin of [`crate::space::World::offset`]. From any one centre, the way round the world has one sign.
#[inline(always)]
fn shortest<S: Simd>(simd: S, difference: S::f64s, centre: f64, period: f64) -> S::f64s {
    let round = S::f64s::splat(simd, period.copysign(centre - 0.5 * period));
    difference.abs().simd_gt(0.5 * period).select(difference + round, difference)
}
