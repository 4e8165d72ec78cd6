//! Laying groups out in lanes. Each begins on a whole block of eight, and may go on in the next column.

use super::WIDTH;
use crate::base::math::LANE_NUMBERS;
use fearless_simd::{Level, dispatch, i32x8, mask32x8, prelude::*, u32x8};
use std::ops::Range;

pub const BLOCK: usize = crate::space::neighbours::BLOCK;
/// Members are visited this many at a time, needed or not, since a group's size is hard to guess.
pub const STRIDE: usize = 4 * BLOCK;

/// The members of one group that lie in one column. There is at least one.
#[derive(Clone, Copy, Default)]
pub struct Piece {
    /// Where the first is among the reports, in its group, and in the column.
    source: u32,
    place: u32,
    lane: u32,
    len: u32,
    owner: u32,
}

/// What fills the lanes of a level.
pub struct Filling<'a> {
    pub pieces: &'a [Piece],
    pub lanes: usize,
}

/// Cuts the groups of a level into columns.
pub struct GroupLayout<'a> {
    /// For each owner, its group's start and length, and its mask.
    groups: [&'a [u32]; 3],
    /// All their members lie in this part of the reports.
    pub finds: Range<usize>,
    /// Whether they lie there just as they will in the lanes.
    pub are_adjacent: bool,
    /// The owner to go on with, and how many of its members are done.
    next: (usize, u32),
    pieces: [Piece; WIDTH / BLOCK],
}

impl<'a> GroupLayout<'a> {
    pub fn new(level: Level, groups: [&'a [u32]; 3]) -> Self {
        let (finds, are_adjacent) = dispatch!(level, _ => survey(groups));
        Self { groups, finds, are_adjacent, next: (0, 0), pieces: [Piece::default(); _] }
    }

    #[inline(always)]
    pub fn next(&mut self) -> Option<Filling<'_>> {
        let [starts, lengths, masks] = self.groups;
        let (mut owner, mut place) = self.next;
        let lengths = &lengths[..starts.len()];
        let masks = &masks[..starts.len()];
        let mut count = 0;
        let mut lane = 0;
        while owner < starts.len() && lane < WIDTH as u32 {
            let len = (lengths[owner] & masks[owner]) - place;
            let room = WIDTH as u32 - lane;
            let source = starts[owner].wrapping_add(place);
            let piece = &mut self.pieces[count % (WIDTH / BLOCK)];
            *piece = Piece { source, place, lane, len, owner: owner as u32 };
            count += usize::from(len > 0);
            if len > room {
                piece.len = room;
                place += room;
                lane = WIDTH as u32;
                break;
            }
            owner += 1;
            place = 0;
            lane += whole_blocks(len);
        }
        self.next = (owner, place);
        (count > 0).then(|| Filling { pieces: &self.pieces[..count], lanes: lane as usize })
    }
}

#[inline(always)]
fn whole_blocks(members: u32) -> u32 {
    members.wrapping_add(BLOCK as u32 - 1) & !(BLOCK as u32 - 1)
}

/// The part of the reports that the groups lie in, and whether they follow each other block by block.
#[inline(always)]
fn survey([starts, lengths, masks]: [&[u32]; 3]) -> (Range<usize>, bool) {
    let mut low = u32::MAX;
    let mut high = 0;
    let mut all = u32::MAX;
    let mut odd = 0;
    for ((start, length), mask) in starts.iter().zip(lengths).zip(masks) {
        low = low.min(start | !mask);
        high = high.max(start.wrapping_add(*length) & mask);
        all &= mask;
    }
    for ((start, length), next) in starts.iter().zip(lengths).zip(starts.iter().skip(1)) {
        odd |= start.wrapping_add(whole_blocks(*length)) ^ next;
    }
    (low as usize..high as usize, odd == 0 && all != 0)
}

impl Piece {
    /// The lane of the level above whose group it is.
    #[inline(always)]
    pub fn owner(&self) -> usize {
        self.owner as usize % WIDTH
    }

    #[inline(always)]
    pub fn source(&self) -> usize {
        self.source as usize
    }

    #[inline(always)]
    pub fn lane(&self) -> usize {
        self.lane as usize % WIDTH
    }

    pub fn lanes(&self) -> Range<usize> {
        self.lane()..self.lane() + self.len as usize
    }

    /// Whether its group began in an earlier column.
    #[inline(always)]
    pub fn goes_on(&self) -> bool {
        self.place > 0
    }

    /// Leaves out its first [`STRIDE`] members, and says whether it has any more.
    #[inline(always)]
    pub fn advance(&mut self) -> bool {
        let step = STRIDE as u32;
        let len = self.len;
        (self.source, self.place) = (self.source + step, self.place + step);
        self.lane += step;
        self.len = len.wrapping_sub(step);
        len > step
    }

    /// The places in the group of one of its blocks.
    #[inline(always)]
    pub fn places<S: Simd>(&self, simd: S, block: usize) -> u32x8<S> {
        numbers(simd, block) + self.place
    }

    /// The lanes of a whole vector, from this one of its own on, that hold a member.
    #[inline(always)]
    pub fn members_from<S: Simd>(&self, simd: S, first: usize) -> S::mask32s {
        let numbers = S::u32s::from_slice(simd, &LANE_NUMBERS[..S::u32s::LEN]) + first as u32;
        numbers.bitcast::<S::i32s>().simd_lt(self.len as i32)
    }

    /// The lanes of one of its blocks that hold a member.
    #[inline(always)]
    pub fn members<S: Simd>(&self, simd: S, block: usize) -> mask32x8<S> {
        numbers(simd, block).bitcast::<i32x8<S>>().simd_lt(self.len as i32)
    }
}

#[inline(always)]
fn numbers<S: Simd>(simd: S, block: usize) -> u32x8<S> {
    u32x8::from_slice(simd, &LANE_NUMBERS[..BLOCK]) + (block * BLOCK) as u32
}
