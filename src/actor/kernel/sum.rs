//! Sums of numbers over groups. Each is the exact sum, rounded once, as [`ExactSum`] gives it.
//!
//! Plain additions in 64 bits are exact while the terms are of a like size. Both ways here add
//! first, and then make sure of that. What fails the test is added again by [`ExactSum`].

use super::layout::{BLOCK, Piece, STRIDE};
use super::{Lanes, ROOM, WIDTH};
use crate::base::math::{ExactSum, Splitter};
use crate::lang::Precision;
use crate::lang::precision::{from_halves, halves};
use fearless_simd::{Level, dispatch, prelude::*};

#[cfg(test)]
mod tests;

/// Sums that are added side by side.
pub const TOGETHER: usize = 3;
/// The bits that the terms of one column can add to the largest of them.
const GROWTH: u32 = WIDTH.ilog2();
/// How far apart the exponents of `f32`s may be, for an `f64` to hold every sum of them.
const SPREAD: u32 = f64::MANTISSA_DIGITS - f32::MANTISSA_DIGITS - GROWTH;

const _: () = assert!(WIDTH <= crate::base::math::MOST_SPLIT_TERMS);

type Terms<'a> = &'a [u32; ROOM];

/// Each piece's owner gets the sums of its group so far.
pub struct Sums<'a> {
    pub level: Level,
    pub pieces: &'a [Piece],
    pub filter: Option<Terms<'a>>,
    pub results: &'a mut [Lanes],
    /// The sums of a column's last piece, whose group may go on in the next.
    pub carries: &'a mut [ExactSum],
}

pub fn add_singles<const COUNT: usize>(mut sums: Sums<'_>, terms: [Terms<'_>; COUNT]) {
    let Sums { level, pieces, filter, .. } = sums;
    let results = sums.results.first_chunk_mut().expect("each term has a sum");
    let ends = dispatch!(level, simd => match filter {
        Some(_) => add_alike(simd, results, terms, filter, pieces),
        None => add_alike(simd, results, terms, None, pieces),
    });
    for (index, terms) in terms.into_iter().enumerate() {
        let Some([first, last]) = ends else {
            sums.add_unlike(index, Precision::Single, [terms; 2]);
            continue;
        };
        if pieces[0].goes_on() || pieces.len() == 1 {
            sums.finish(index, Precision::Single, pieces[0], [first[index]]);
        }
        if pieces.len() > 1 {
            sums.carries[index] = ExactSum::of(last[index]);
        }
    }
}

pub fn add_doubles(mut sums: Sums<'_>, low: Terms<'_>, high: Terms<'_>) {
    sums.add_unlike(0, Precision::Double, [low, high]);
}

/// Runs `$work` for each vector of a piece's lanes. `$read` gives a column's, and zero where none counts.
macro_rules! by_vector {
    ($simd:ident, $piece:expr, $filter:expr, |$read:ident| $work:block) => {
        let mut piece: Piece = $piece;
        loop {
            for first in (0..STRIDE).step_by(S::u32s::LEN) {
                let lanes = piece.lane() + first..piece.lane() + first + S::u32s::LEN;
                let mut counts = piece.members_from($simd, first);
                if let Some(filter) = $filter {
                    counts &= S::u32s::from_slice($simd, &filter[lanes.clone()]).simd_ne(0);
                }
                let $read = Reader { simd: $simd, lanes, counts };
                $work
            }
            if !piece.advance() {
                break;
            }
        }
    };
}

struct Reader<S: Simd> {
    simd: S,
    lanes: std::ops::Range<usize>,
    counts: S::mask32s,
}

impl<S: Simd> Reader<S> {
    #[inline(always)]
    fn bits(&self, column: Terms<'_>) -> S::u32s {
        let all = S::u32s::from_slice(self.simd, &column[self.lanes.clone()]);
        self.counts.select(all, S::u32s::splat(self.simd, 0))
    }

    #[inline(always)]
    fn numbers(&self, precision: Precision, [low, high]: [Terms<'_>; 2]) -> [S::f64s; 2] {
        match precision {
            Precision::Single => self.bits(low).bitcast::<S::f32s>().widen().into(),
            Precision::Double => super::wide::join::<S>(self.bits(low), self.bits(high)),
        }
    }
}

/// The sums of the first piece and of the last, unless a sum may have been rounded.
#[inline(always)]
fn add_alike<S: Simd, const COUNT: usize>(
    simd: S,
    results: &mut [Lanes; COUNT],
    terms: [Terms<'_>; COUNT],
    filter: Option<Terms<'_>>,
    pieces: &[Piece],
) -> Option<[[f64; COUNT]; 2]> {
    // Sizes are bits without the sign. The least is kept less one, so that a zero counts as greatest.
    let mut greatest = S::u32s::splat(simd, 0);
    let mut least = S::u32s::splat(simd, u32::MAX);
    let mut ends = [[0.0; COUNT]; 2];
    for (index, piece) in pieces.iter().enumerate() {
        let mut sums = [S::f64s::splat(simd, 0.0); COUNT];
        by_vector!(simd, *piece, filter, |read| {
            for (sum, terms) in sums.iter_mut().zip(terms) {
                let terms = read.bits(terms);
                let sizes = terms + terms;
                greatest = greatest.max(sizes);
                least = least.min(sizes - 1);
                let (low, high) = terms.bitcast::<S::f32s>().widen();
                *sum += low + high;
            }
        });
        for (term, (result, sum)) in results.iter_mut().zip(sums).enumerate() {
            let total = sum.reduce_sum();
            result[piece.owner()] = (total as f32).to_bits();
            ends[usize::from(index > 0)][term] = total;
        }
    }
    let top = greatest.reduce_max() >> 24;
    let bottom = least.reduce_min() >> 24;
    (top < 255 && top <= bottom + SPREAD).then_some(ends)
}

impl Sums<'_> {
    /// Adds a piece's terms to its group's sum, and gives the owner that.
    #[inline(always)]
    fn finish(
        &mut self,
        index: usize,
        precision: Precision,
        piece: Piece,
        terms: impl IntoIterator<Item = f64>,
    ) {
        let sum = &mut self.carries[index];
        if !piece.goes_on() {
            *sum = ExactSum::default();
        }
        terms.into_iter().for_each(|term| sum.add(term));
        let owner = piece.owner();
        match precision {
            Precision::Single => self.results[index][owner] = sum.single().to_bits(),
            Precision::Double => {
                [self.results[0][owner], self.results[1][owner]] = halves(sum.double())
            }
        }
    }

    /// For terms of any size. In 32 bits, both columns are the same one.
    #[inline(never)]
    fn add_unlike(&mut self, index: usize, precision: Precision, terms: [Terms<'_>; 2]) {
        let Self { level, pieces, filter, .. } = *self;
        let mut totals = [None; WIDTH / BLOCK];
        dispatch!(level, simd => match precision {
            Precision::Single => add_in_two_parts(simd, Precision::Single, terms, filter, pieces, &mut totals),
            Precision::Double => add_in_two_parts(simd, Precision::Double, terms, filter, pieces, &mut totals),
        });
        let term = |lane: usize| match precision {
            Precision::Single => f32::from_bits(terms[0][lane]).into(),
            Precision::Double => from_halves(terms[0][lane], terms[1][lane]),
        };
        for (place, (piece, total)) in pieces.iter().zip(&totals).enumerate() {
            let counted = piece.lanes().filter(|lane| filter.is_none_or(|it| it[*lane] != 0));
            let is_whole_group = !piece.goes_on() && place + 1 < pieces.len();
            match *total {
                // One addition rounds once, and nothing is carried on.
                Some([high, low]) if is_whole_group && precision == Precision::Double => {
                    let owner = piece.owner();
                    [self.results[0][owner], self.results[1][owner]] = halves(0.0 + high + low);
                }
                Some(parts) => self.finish(index, precision, *piece, parts),
                None => self.finish(index, precision, *piece, counted.map(term)),
            }
        }
    }
}

/// Gives each piece two numbers that add up to just what its terms do, where it can.
#[inline(always)]
fn add_in_two_parts<S: Simd>(
    simd: S,
    precision: Precision,
    terms: [Terms<'_>; 2],
    filter: Option<Terms<'_>>,
    pieces: &[Piece],
    totals: &mut [Option<[f64; 2]>],
) {
    let mut greatest = S::u32s::splat(simd, 0);
    for piece in pieces {
        by_vector!(simd, *piece, filter, |read| {
            greatest = greatest.max(read.bits(terms[1]) << 1);
        });
    }
    let greatest = match precision {
        Precision::Single => f32::from_bits(greatest.reduce_max() >> 1).into(),
        Precision::Double => from_halves(0, greatest.reduce_max() >> 1),
    };
    let Some(fresh) = Splitter::new(simd, greatest) else { return };
    for (piece, total) in pieces.iter().zip(totals) {
        let mut splitter = fresh;
        by_vector!(simd, *piece, filter, |read| {
            let [first, second] = read.numbers(precision, terms);
            splitter.add(first);
            splitter.add(second);
        });
        *total = splitter.parts();
    }
}
