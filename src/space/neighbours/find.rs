//! The distance test, eight candidates at a time: first a generous one in `f32`, then the exact one.

use super::candidates::{Candidates, LANES};
use super::{Grid, Points};
use crate::space::{World, world::shortest};
use fearless_simd::{Level, dispatch, f32x8, i32x8, mask32x8, prelude::*, u32x8};
use glam::{DVec3, Vec3};

/// So many blocks have a bit for each lane in one word.
const WORD: usize = 64 / LANES;

/// Names and offsets, a column each. The columns run at least a vector past `len`.
#[derive(Default)]
pub struct Found {
    pub names: Vec<u32>,
    pub offsets: [Vec<f32>; 3],
    pub len: usize,
}

impl Found {
    #[inline]
    fn make_room(&mut self, more: usize) {
        let needed = self.len + more + LANES;
        if needed > self.names.len() {
            self.names.resize(2 * needed, 0);
            self.offsets.iter_mut().for_each(|column| column.resize(2 * needed, 0.0));
        }
    }

    pub fn push(&mut self, name: u32, offset: Vec3) {
        self.make_room(1);
        self.names[self.len] = name;
        (0..3).for_each(|axis| self.offsets[axis][self.len] = offset[axis]);
        self.len += 1;
    }

    pub fn get(&self, index: usize) -> (u32, Vec3) {
        (self.names[index], Vec3::from_array(self.offsets.each_ref().map(|column| column[index])))
    }

    #[cold]
    fn keep_within(&mut self, start: usize, axes: usize, radius: f32) {
        for (name, offset) in self.split_off(start) {
            if (0..axes).map(|axis| offset[axis] * offset[axis]).sum::<f32>() <= radius * radius {
                self.push(name, offset);
            }
        }
    }

    /// Takes out everything from `start` on.
    pub fn split_off(&mut self, start: usize) -> Vec<(u32, Vec3)> {
        let taken = (start..self.len).map(|index| self.get(index)).collect();
        self.len = start;
        taken
    }
}

/// One search. A point's name is its row plus `first_name`.
pub struct Search<'a> {
    pub world: &'a World,
    pub grid: &'a Grid,
    pub points: &'a Points,
    pub first_name: u32,
    pub centre: DVec3,
    pub radius: f32,
    /// A name to leave out.
    pub except: u32,
}

impl Search<'_> {
    /// Adds every point within the radius to `found`, in row order. Its offset is the exact one,
    /// rounded to `f32`, so it does not depend on the cells or on the distance from the origin.
    #[inline]
    pub fn run(&self, level: Level, candidates: &mut Candidates, found: &mut Found) {
        if self.world.planar {
            dispatch!(level, simd => self.search::<_, 2>(simd, candidates, found));
        } else {
            dispatch!(level, simd => self.search::<_, 3>(simd, candidates, found));
        }
    }

    /// Runs `nth(0)`, `nth(1)` and so on in one grid, and notes in `ends` the length of `found`
    /// after each. It gives up once that is over `most`.
    #[inline]
    pub fn run_all(
        level: Level,
        nth: impl Fn(usize) -> Self,
        (candidates, found): (&mut Candidates, &mut Found),
        ends: &mut [u32],
        most: usize,
    ) {
        macro_rules! in_axes {
            ($axes:literal) => {
                dispatch!(level, simd => for (index, end) in ends.iter_mut().enumerate() {
                    if found.len <= most {
                        nth(index).search::<_, $axes>(simd, candidates, found);
                    }
                    *end = found.len as u32;
                })
            };
        }
        if nth(0).world.planar { in_axes!(2) } else { in_axes!(3) }
    }

    #[inline(always)]
    fn search<S: Simd, const AXES: usize>(
        &self,
        simd: S,
        candidates: &mut Candidates,
        found: &mut Found,
    ) {
        if !candidates.serves::<AXES>(self) {
            if self.radius < 0.0 {
                return;
            }
            candidates.prepare::<S, AXES>(simd, self);
        }
        found.make_room(candidates.len());
        let start = found.len;
        let is_exact = match candidates.scope.period {
            Some(period) => {
                self.shortlist::<S, AXES, true>(simd, candidates, period, found);
                self.measure::<S, AXES, true>(simd, period, start, found)
            }
            None => {
                self.shortlist::<S, AXES, false>(simd, candidates, DVec3::ZERO, found);
                self.measure::<S, AXES, false>(simd, DVec3::ZERO, start, found)
            }
        };
        if !is_exact {
            found.keep_within(start, AXES, self.radius);
        }
    }

    /// Adds the names of all that are within the radius, and perhaps of some just beyond it.
    #[inline(always)]
    fn shortlist<S: Simd, const AXES: usize, const WRAPS: bool>(
        &self,
        simd: S,
        candidates: &Candidates,
        period: DVec3,
        found: &mut Found,
    ) {
        let (limit, period) = (candidates.scope.limit, period.as_vec3());
        let centre = (self.centre - candidates.origin).as_vec3();
        let (names, columns) = candidates.blocks::<AXES>();
        let (room, mut len) = (&mut found.names[..], found.len);
        for first in (0..names.len()).step_by(WORD) {
            let blocks = first..names.len().min(first + WORD);
            // With the answers in a register, no load has to wait to learn where a store will go.
            let mut answers = 0;
            let names = &names[blocks.clone()];
            let columns: [_; AXES] = std::array::from_fn(|axis| &columns[axis][blocks.clone()]);
            for block in (0..names.len()).rev() {
                let mut squared = f32x8::splat(simd, 0.0);
                for axis in 0..AXES {
                    let mut part =
                        f32x8::load_array_ref(simd, &columns[axis][block]) - centre[axis];
                    if WRAPS {
                        part = part.abs().min(f32x8::splat(simd, period[axis]) - part.abs());
                    }
                    squared = if axis == 0 { part * part } else { squared + part * part };
                }
                let is_other = u32x8::load_array_ref(simd, &names[block]).simd_ne(self.except);
                answers = answers << LANES | (squared.simd_le(limit) & is_other).to_bitmask();
            }
            for names in names {
                let is_near = mask32x8::from_bitmask(simd, answers & 0xff);
                let chosen = u32x8::load_array_ref(simd, names).compress(is_near);
                chosen.store_slice(&mut room[len..][..LANES]);
                len += (answers as u8).count_ones() as usize;
                answers >>= LANES;
            }
        }
        found.len = len;
    }

    /// Fills in the offsets from `start` on, and says whether all are within the radius.
    #[inline(always)]
    fn measure<S: Simd, const AXES: usize, const WRAPS: bool>(
        &self,
        simd: S,
        period: DVec3,
        start: usize,
        found: &mut Found,
    ) -> bool {
        let (count, centre, first_name) = (found.len - start, self.centre, self.first_name);
        if count == 0 {
            return true;
        }
        let rows = self.points.0[0].len();
        // The last block is padded with the first point.
        u32x8::splat(simd, first_name).store_slice(&mut found.names[found.len..][..LANES]);
        let padded = start..start + count.next_multiple_of(LANES);
        let names = found.names[padded.clone()].as_chunks::<LANES>().0;
        let from: [_; AXES] = std::array::from_fn(|axis| &self.points.0[axis][..rows]);
        let [x, y, z] = &mut found.offsets;
        let (x, y, z) = (&mut x[padded.clone()], &mut y[padded.clone()], &mut z[padded]);
        let to = [x.as_chunks_mut::<LANES>().0, y.as_chunks_mut().0, z.as_chunks_mut().0];
        let (limit, mut beyond) = (self.radius * self.radius, mask32x8::splat(simd, false));
        let mut places = i32x8::from_slice(simd, &[0, 1, 2, 3, 4, 5, 6, 7]);
        for (block, names) in names.iter().enumerate() {
            let mut squared = f32x8::splat(simd, 0.0);
            let mut offsets = [squared; AXES];
            for axis in 0..AXES {
                let mut parts = [0.0; LANES];
                for (part, name) in parts.iter_mut().zip(names) {
                    let direct = from[axis][name.wrapping_sub(first_name) as usize] - centre[axis];
                    *part = if WRAPS { shortest(direct, period[axis]) } else { direct } as f32;
                }
                let part = f32x8::load_array(simd, parts);
                squared = if axis == 0 { part * part } else { squared + part * part };
                offsets[axis] = part;
            }
            for axis in 0..AXES {
                offsets[axis].store_array(&mut to[axis][block]);
            }
            beyond |= squared.simd_gt(limit) & places.simd_lt(count as i32);
            places += LANES as i32;
        }
        !beyond.any_true()
    }
}
