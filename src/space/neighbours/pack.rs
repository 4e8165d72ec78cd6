//! The distance test, a vector of candidates at a time. Those that pass are packed side by side.

use super::found::Columns;
use crate::base::math::Packer;
use fearless_simd::prelude::*;
use glam::DVec3;
use std::ops::Range;

#[derive(Clone, Copy)]
pub struct Search<const AXES: usize> {
    pub centre: [f64; AXES],
    /// The greatest squared distance that passes.
    pub limit: f32,
    pub except: u32,
    pub keeps_handles: bool,
}

/// The candidates' columns, all of one length.
#[derive(Clone, Copy)]
pub struct Reading<'a, const AXES: usize, const FIELDS: usize> {
    pub coordinates: [&'a [f64]; AXES],
    pub handles: &'a [u32],
    pub fields: [&'a [u32]; FIELDS],
}

impl<const AXES: usize, const FIELDS: usize> Reading<'_, AXES, FIELDS> {
    /// The candidates at these places, and the [`lead`] that is read past them.
    #[inline(always)]
    pub fn part<S: Simd>(mut self, places: Range<usize>) -> Self {
        let places = places.start..places.end + lead::<S>() * S::u32s::LEN;
        for column in &mut self.coordinates {
            *column = &column[places.clone()];
        }
        for column in &mut self.fields {
            *column = &column[places.clone()];
        }
        Self { handles: &self.handles[places], ..self }
    }

    /// Adds the finds in a [`Self::part`] to `len` others, and gives their new number.
    #[inline(always)]
    pub fn pack<S: Simd, const WRAPS: bool>(
        &self,
        simd: S,
        search: Search<AXES>,
        period: DVec3,
        found: &mut Columns<'_, AXES, FIELDS>,
        len: usize,
    ) -> usize {
        match const { S::u32s::LEN } {
            4 => self.cut::<4>().pack::<S, WRAPS>(simd, search, period, found, len),
            8 => self.cut::<8>().pack::<S, WRAPS>(simd, search, period, found, len),
            _ => self.cut::<16>().pack::<S, WRAPS>(simd, search, period, found, len),
        }
    }

    #[inline(always)]
    fn cut<const LANES: usize>(&self) -> Cut<'_, AXES, FIELDS, LANES> {
        let handles = self.handles.as_chunks().0;
        let mut cut = Cut { coordinates: [&[]; AXES], handles, fields: [&[]; FIELDS] };
        for (vectors, column) in cut.coordinates.iter_mut().zip(self.coordinates) {
            *vectors = &column.as_chunks().0[..handles.len()];
        }
        for (vectors, column) in cut.fields.iter_mut().zip(self.fields) {
            *vectors = &column.as_chunks().0[..handles.len()];
        }
        cut
    }
}

/// By how many vectors the offsets are worked out ahead of their test. So many are read past the
/// last candidate, which is worth it only where they are narrow.
#[inline(always)]
fn lead<S: Simd>() -> usize {
    usize::from(S::u32s::LEN == 4)
}

/// The same columns, cut into vectors so that an index into them needs no check.
#[derive(Clone, Copy)]
struct Cut<'a, const AXES: usize, const FIELDS: usize, const LANES: usize> {
    coordinates: [&'a [[f64; LANES]]; AXES],
    handles: &'a [[u32; LANES]],
    fields: [&'a [[u32; LANES]]; FIELDS],
}

/// A vector of candidates: their offsets, and which of them pass.
#[derive(Clone, Copy)]
struct Tested<S: Simd, const AXES: usize> {
    offsets: [S::f32s; AXES],
    packer: Packer<S>,
}

impl<const AXES: usize, const FIELDS: usize, const LANES: usize> Cut<'_, AXES, FIELDS, LANES> {
    #[inline(always)]
    fn part(mut self, first: usize, count: usize) -> Self {
        for column in &mut self.coordinates {
            *column = &column[first..][..count];
        }
        for column in &mut self.fields {
            *column = &column[first..][..count];
        }
        Self { handles: &self.handles[first..][..count], ..self }
    }

    #[inline(always)]
    fn pack<S: Simd, const WRAPS: bool>(
        &self,
        simd: S,
        search: Search<AXES>,
        period: DVec3,
        found: &mut Columns<'_, AXES, FIELDS>,
        mut len: usize,
    ) -> usize {
        let lead = lead::<S>();
        let Some(last) = self.handles.len().checked_sub(1 + lead) else { return len };
        // Each stage takes long to give its answer, so it works ahead of the next.
        let first = self.offsets::<S, WRAPS>(simd, search, period, 0);
        let mut tested = self.test(simd, search, first, 0);
        let mut waiting = self.offsets::<S, WRAPS>(simd, search, period, lead);
        let to_measure = self.part(1 + lead, last);
        let to_test = self.part(1, last);
        let to_keep = self.part(0, last);
        for index in 0..last {
            let newest = to_measure.offsets::<S, WRAPS>(simd, search, period, index);
            let next = to_test.test(simd, search, if lead == 0 { newest } else { waiting }, index);
            len += to_keep.keep(simd, tested, index, search.keeps_handles, found, len as u32);
            tested = next;
            waiting = newest;
        }
        len + self.keep(simd, tested, last, search.keeps_handles, found, len as u32)
    }

    #[inline(always)]
    fn offsets<S: Simd, const WRAPS: bool>(
        &self,
        simd: S,
        Search { centre, .. }: Search<AXES>,
        period: DVec3,
        index: usize,
    ) -> [S::f32s; AXES] {
        let mut offsets = [S::f32s::splat(simd, 0.0); AXES];
        for axis in 0..AXES {
            let (low, high) = self.coordinates[axis][index].split_at(LANES / 2);
            let low = way::<S, WRAPS>(simd, centre[axis], low, period[axis]);
            offsets[axis] = low.narrow(way::<S, WRAPS>(simd, centre[axis], high, period[axis]));
        }
        offsets
    }

    #[inline(always)]
    fn test<S: Simd>(
        &self,
        simd: S,
        Search { limit, except, .. }: Search<AXES>,
        offsets: [S::f32s; AXES],
        index: usize,
    ) -> Tested<S, AXES> {
        let mut squared = offsets[0] * offsets[0];
        for part in &offsets[1..] {
            squared += *part * *part;
        }
        let is_other = S::u32s::from_slice(simd, &self.handles[index]).simd_ne(except);
        Tested { offsets, packer: Packer::new(simd, is_other & squared.simd_le(limit)) }
    }

    /// Writes those that passed from `place` on, and counts them.
    #[inline(always)]
    fn keep<S: Simd>(
        &self,
        simd: S,
        Tested { offsets, packer }: Tested<S, AXES>,
        index: usize,
        keeps_handles: bool,
        found: &mut Columns<'_, AXES, FIELDS>,
        place: u32,
    ) -> usize {
        let to = place as usize..place as usize + LANES;
        // All are loaded before any is stored, so that no load waits for a store.
        let mut values = [S::u32s::splat(simd, 0); FIELDS];
        for (values, fields) in values.iter_mut().zip(self.fields) {
            *values = packer.pack(S::u32s::from_slice(simd, &fields[index]));
        }
        if keeps_handles {
            let handles = S::u32s::from_slice(simd, &self.handles[index]);
            packer.pack(handles).store_slice(&mut found.handles[to.clone()]);
        }
        for (offsets, found) in offsets.iter().zip(&mut found.offsets) {
            packer.pack(offsets.to_bits()).store_slice(&mut found[to.clone()]);
        }
        for (values, found) in values.iter().zip(&mut found.fields) {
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
