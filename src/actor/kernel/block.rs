//! Laying groups out in lanes. A block is up to eight members of one group, which fill eight lanes.

use super::{Lanes, WIDTH};
use crate::lang::eval::SUM_LANES;
use crate::math::LANE_NUMBERS;
use fearless_simd::{Level, dispatch, i32x8, mask32x8, prelude::*, u32x8};
use std::ops::Range;

pub const BLOCK: usize = SUM_LANES;
const _: () = assert!(BLOCK == crate::space::neighbours::BLOCK);
/// The blocks of a whole column.
pub const FULL: usize = WIDTH / BLOCK;
/// Blocks are laid out this many at a time, needed or not, since a group's size is hard to guess.
const AT_ONCE: usize = 8;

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

/// The blocks that fill the lanes of a level.
#[derive(Default)]
pub struct Blocks<'a> {
    pub list: &'a [Block],
    /// Whether each block comes just after the one before, among the reports.
    pub are_adjacent: bool,
}

impl Blocks<'_> {
    /// Where they lie among the reports, if that is in one piece.
    pub fn as_run(&self) -> Option<Range<usize>> {
        let start = self.list.first().filter(|_| self.are_adjacent)?.source as usize;
        Some(start..start + BLOCK * self.list.len())
    }
}

/// Cuts the groups of a level into columns of blocks.
pub struct Layout<'a> {
    /// For each owner, its group's start and length, and its mask.
    groups: [&'a [u32]; 3],
    /// All their members lie in this part of the reports.
    pub finds: Range<usize>,
    are_adjacent: bool,
    /// The owner to go on with, and how many of its members are done.
    next: (usize, u32),
    blocks: [Block; FULL + AT_ONCE],
}

impl<'a> Layout<'a> {
    pub fn new(level: Level, groups: [&'a Lanes; 3], owners: usize) -> Self {
        let groups = groups.map(|lanes| &lanes[..owners]);
        let (finds, are_adjacent) = dispatch!(level, _ => survey(groups));
        Self { groups, finds, are_adjacent, next: (0, 0), blocks: [Block::default(); _] }
    }

    pub fn next(&mut self, level: Level) -> Option<Blocks<'_>> {
        let list = ..dispatch!(level, _ => self.fill());
        let are_adjacent = self.are_adjacent;
        (list.end > 0).then(|| Blocks { list: &self.blocks[list], are_adjacent })
    }

    #[inline(always)]
    fn fill(&mut self) -> usize {
        let ([starts, lengths, masks], (mut owner, mut place), mut filled) =
            (self.groups, self.next, 0);
        while filled < FULL && owner < starts.len() {
            let (source, left) =
                (starts[owner].wrapping_add(place), (lengths[owner] & masks[owner]) - place);
            let first = Block { source, place, left, owner: owner as u32 };
            for (index, block) in self.blocks[filled..][..AT_ONCE].iter_mut().enumerate() {
                *block = first.after(index);
            }
            let (needed, room) = ((left as usize).div_ceil(BLOCK), AT_ONCE.min(FULL - filled));
            if needed <= room {
                (owner, place, filled) = (owner + 1, 0, filled + needed);
            } else {
                (place, filled) = (place + (room * BLOCK) as u32, filled + room);
            }
        }
        self.next = (owner, place);
        filled
    }
}

/// The part of the reports that the groups lie in, and whether they follow each other block by block.
#[inline(always)]
fn survey([starts, lengths, masks]: [&[u32]; 3]) -> (Range<usize>, bool) {
    let (mut low, mut high, mut all, mut odd) = (u32::MAX, 0, u32::MAX, 0);
    for ((start, length), mask) in starts.iter().zip(lengths).zip(masks) {
        low = low.min(start | !mask);
        high = high.max(start.wrapping_add(*length) & mask);
        all &= mask;
    }
    for ((start, length), next) in starts.iter().zip(lengths).zip(starts.iter().skip(1)) {
        odd |=
            start.wrapping_add(length.wrapping_add(BLOCK as u32 - 1) & !(BLOCK as u32 - 1)) ^ next;
    }
    (low as usize..high as usize, odd == 0 && all != 0)
}

impl Block {
    /// It means nothing if it is past the end of the group.
    #[inline(always)]
    fn after(self, blocks: usize) -> Self {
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
        u32x8::from_slice(simd, &LANE_NUMBERS[..BLOCK]) + self.place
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
    u32x8::from_slice(simd, &LANE_NUMBERS[..BLOCK]).bitcast::<i32x8<S>>().simd_lt(count as i32)
}
