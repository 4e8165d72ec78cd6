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
        search: Search<AXES>,
        period: DVec3,
        found: &mut Columns<'_, AXES, CARGO>,
        len: usize,
    ) -> usize {
        match const { S::u32s::LEN } {
            4 => self.vectors::<4>().pack::<S, WRAPS>(simd, search, period, found, len),
            8 => self.vectors::<8>().pack::<S, WRAPS>(simd, search, period, found, len),
            _ => self.vectors::<16>().pack::<S, WRAPS>(simd, search, period, found, len),
        }
    }

    #[inline(always)]
    fn vectors<const LANES: usize>(&self) -> Vectors<'_, AXES, CARGO, LANES> {
        let names = self.names.as_chunks().0;
        let mut vectors = Vectors { coordinates: [&[]; AXES], names, cargo: [&[]; CARGO] };
        for (vectors, column) in vectors.coordinates.iter_mut().zip(self.coordinates) {
            *vectors = &column.as_chunks().0[..names.len()];
        }
        for (vectors, column) in vectors.cargo.iter_mut().zip(self.cargo) {
            *vectors = &column.as_chunks().0[..names.len()];
        }
        vectors
    }
}

/// The same columns, cut so that an index into them needs no check.
#[derive(Clone, Copy)]
struct Vectors<'a, const AXES: usize, const CARGO: usize, const LANES: usize> {
    coordinates: [&'a [[f64; LANES]]; AXES],
    names: &'a [[u32; LANES]],
    cargo: [&'a [[u32; LANES]]; CARGO],
}

/// A vector of candidates: the bits of their offsets, and which of them pass.
#[derive(Clone, Copy)]
struct Tested<S: Simd, const AXES: usize> {
    offsets: [S::u32s; AXES],
    packer: Packer<S>,
}

impl<const AXES: usize, const CARGO: usize, const LANES: usize> Vectors<'_, AXES, CARGO, LANES> {
    #[inline(always)]
    fn part(mut self, first: usize, count: usize) -> Self {
        for column in &mut self.coordinates {
            *column = &column[first..][..count];
        }
        for column in &mut self.cargo {
            *column = &column[first..][..count];
        }
        Self { names: &self.names[first..][..count], ..self }
    }

    #[inline(always)]
    fn pack<S: Simd, const WRAPS: bool>(
        &self,
        simd: S,
        search: Search<AXES>,
        period: DVec3,
        found: &mut Columns<'_, AXES, CARGO>,
        mut len: usize,
    ) -> usize {
        let Some(last) = self.names.len().checked_sub(1) else { return len };
        // A test takes long to give its answer, so it is begun a vector ahead.
        let mut tested = self.test::<S, WRAPS>(simd, search, period, 0);
        let (ahead, behind) = (self.part(1, last), self.part(0, last));
        for index in 0..last {
            let next = ahead.test::<S, WRAPS>(simd, search, period, index);
            len += behind.keep(simd, (tested, index), search.keeps_names, found, len as u32);
            tested = next;
        }
        len + self.keep(simd, (tested, last), search.keeps_names, found, len as u32)
    }

    #[inline(always)]
    fn test<S: Simd, const WRAPS: bool>(
        &self,
        simd: S,
        Search { centre, limit, except, .. }: Search<AXES>,
        period: DVec3,
        index: usize,
    ) -> Tested<S, AXES> {
        let (mut offsets, mut squared) =
            ([S::u32s::splat(simd, 0); AXES], S::f32s::splat(simd, 0.0));
        for axis in 0..AXES {
            let (low, high) = self.coordinates[axis][index].split_at(LANES / 2);
            let low = way::<S, WRAPS>(simd, centre[axis], low, period[axis]);
            let part = low.narrow(way::<S, WRAPS>(simd, centre[axis], high, period[axis]));
            squared = if axis == 0 { part * part } else { squared + part * part };
            offsets[axis] = part.to_bits();
        }
        let is_other = S::u32s::from_slice(simd, &self.names[index]).simd_ne(except);
        Tested { offsets, packer: Packer::new(simd, is_other & squared.simd_le(limit)) }
    }

    /// Writes those that passed from `place` on, and counts them.
    #[inline(always)]
    fn keep<S: Simd>(
        &self,
        simd: S,
        (Tested { offsets, packer }, index): (Tested<S, AXES>, usize),
        keeps_names: bool,
        found: &mut Columns<'_, AXES, CARGO>,
        place: u32,
    ) -> usize {
        let to = place as usize..place as usize + LANES;
        // All are loaded before any is stored, so that no load waits for a store.
        let mut values = [S::u32s::splat(simd, 0); CARGO];
        for (values, cargo) in values.iter_mut().zip(self.cargo) {
            *values = packer.pack(S::u32s::from_slice(simd, &cargo[index]));
        }
        if keeps_names {
            let names = S::u32s::from_slice(simd, &self.names[index]);
            packer.pack(names).store_slice(&mut found.names[to.clone()]);
        }
        for (offsets, found) in offsets.iter().zip(&mut found.offsets) {
            packer.pack(*offsets).store_slice(&mut found[to.clone()]);
        }
        for (values, found) in values.iter().zip(&mut found.cargo) {
            values.store_slice(&mut found[to.clone()]);
        }
        packer.count()
    }
}

/// The twin of [`crate::space::World::offset`]. From any one centre, the way round the world has one sign.
#[inline(always)]
fn way<S: Simd, const WRAPS: bool>(simd: S, from: f64, to: &[f64], period: f64) -> S::f64s {
    let to = S::f64s::from_slice(simd, to);
    let direct = to - from;
    if !WRAPS {
        return direct;
    }
    let (down, up) = if from < 0.5 * period { (period, 0.0) } else { (0.0, period) };
    direct.abs().simd_gt(0.5 * period).select((to - down) - (from - up), direct)
}
