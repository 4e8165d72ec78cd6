//! Up to eight members of one group, which fill eight lanes.

use super::WIDTH;
use crate::lang::eval::SUM_LANES;
use fearless_simd::{i32x8, mask32x8, prelude::*, u32x8};
use std::ops::Range;

pub const BLOCK: usize = SUM_LANES;
const LANES: [u32; BLOCK] = [0, 1, 2, 3, 4, 5, 6, 7];

/// Whole words, which a vector can take straight from memory.
#[derive(Clone, Copy, Default)]
pub struct Block {
    /// Where the first is among the reports, and in its group.
    source: u32,
    place: u32,
    /// The members of the group from the first on.
    left: u32,
    owner: u32,
}

pub type Blocks = [Block];

impl Block {
    pub fn first(owner: usize, source: u32, length: u32) -> Self {
        Self { source, place: 0, left: length, owner: owner as u32 }
    }

    /// It means nothing if it is past the end of the group.
    #[inline(always)]
    pub fn after(self, blocks: usize) -> Self {
        let step = (blocks * BLOCK) as u32;
        Self {
            source: self.source.wrapping_add(step),
            place: self.place.wrapping_add(step),
            left: self.left.wrapping_sub(step),
            owner: self.owner,
        }
    }

    /// The lane of the level above whose group it is.
    #[inline(always)]
    pub fn owner(&self) -> usize {
        self.owner as usize % WIDTH
    }

    pub fn len(&self) -> usize {
        BLOCK.min(self.left as usize)
    }

    #[inline(always)]
    pub fn sources(&self) -> Range<usize> {
        self.source as usize..self.source as usize + BLOCK
    }

    #[inline(always)]
    pub fn places<S: Simd>(&self, simd: S) -> u32x8<S> {
        u32x8::load_array(simd, LANES) + self.place
    }

    /// The lanes that hold a member.
    #[inline(always)]
    pub fn members<S: Simd>(&self, simd: S) -> mask32x8<S> {
        lanes_below(simd, self.left)
    }

    /// All lanes, unless it is the first of its group.
    #[inline(always)]
    pub fn goes_on<S: Simd>(&self, simd: S) -> mask32x8<S> {
        lanes_below(simd, self.place)
    }
}

#[inline(always)]
fn lanes_below<S: Simd>(simd: S, count: u32) -> mask32x8<S> {
    u32x8::load_array(simd, LANES).bitcast::<i32x8<S>>().simd_lt(count as i32)
}
