//! Sums of numbers over groups, in the order of `eval::add_lanes`.

use super::layout::{BLOCK, Piece, STRIDE};
use super::{Lanes, ROOM};
use fearless_simd::{Level, dispatch, f32x4, f32x8, f64x2, prelude::*, u32x8};

/// Sums that are added side by side.
pub const TOGETHER: usize = 3;

/// The eight lanes of the sum of a column's last piece, whose group may go on in the next.
pub type Carry = [f32; BLOCK];

/// Gives each piece's owner the sums of its group so far.
pub fn add<const COUNT: usize>(
    level: Level,
    (results, carries): (&mut [Lanes], &mut [Carry]),
    terms: [&[u32; ROOM]; COUNT],
    filter: Option<&[u32; ROOM]>,
    pieces: &[Piece],
) {
    let sums = results.first_chunk_mut().zip(carries.first_chunk_mut());
    let sums = sums.expect("each term has a sum");
    dispatch!(level, simd => match filter {
        Some(_) => add_with(simd, sums, terms, filter, pieces),
        None => add_with(simd, sums, terms, None, pieces),
    });
}

#[inline(always)]
fn add_with<S: Simd, const COUNT: usize>(
    simd: S,
    (results, carries): (&mut [Lanes; COUNT], &mut [Carry; COUNT]),
    terms: [&[u32; ROOM]; COUNT],
    filter: Option<&[u32; ROOM]>,
    pieces: &[Piece],
) {
    let zero = f32x8::splat(simd, 0.0);
    let (mut sums, mut last) = ([zero; COUNT], [zero; COUNT]);
    if pieces[0].goes_on() {
        for (sum, carry) in sums.iter_mut().zip(&*carries) {
            *sum = f32x8::load_array_ref(simd, carry);
        }
    }
    for mut piece in pieces.iter().copied() {
        loop {
            for block in 0..STRIDE / BLOCK {
                let lanes = piece.lane() + block * BLOCK..piece.lane() + (block + 1) * BLOCK;
                let mut counts = piece.members(simd, block);
                if let Some(filter) = filter {
                    counts &= u32x8::from_slice(simd, &filter[lanes.clone()]).simd_ne(0);
                }
                for (sum, terms) in sums.iter_mut().zip(terms) {
                    let terms = u32x8::from_slice(simd, &terms[lanes.clone()]);
                    *sum += counts.select(terms.bitcast(), zero);
                }
            }
            if !piece.advance() {
                break;
            }
        }
        let totals = add_across(simd, sums);
        for (index, result) in results.iter_mut().enumerate() {
            result[piece.owner()] = totals[index].to_bits();
        }
        (last, sums) = (sums, [zero; COUNT]);
    }
    for (sum, carry) in last.iter().zip(carries) {
        sum.store_array(carry);
    }
}

/// Adds up the lanes of each sum: the two halves, then even lanes with even and odd with odd.
#[inline(always)]
fn add_across<S: Simd, const COUNT: usize>(simd: S, sums: [f32x8<S>; COUNT]) -> f32x4<S> {
    let mut halved = [f32x4::splat(simd, 0.0); 4];
    for (halved, sum) in halved.iter_mut().zip(sums) {
        let (low, high) = sum.split();
        *halved = low + high;
    }
    let [a, b, c, d] = halved;
    let (first, second) = (a.zip_low(b) + a.zip_high(b), c.zip_low(d) + c.zip_high(d));
    let (first, second) = (first.bitcast::<f64x2<S>>(), second.bitcast::<f64x2<S>>());
    first.zip_low(second).bitcast::<f32x4<S>>() + first.zip_high(second).bitcast::<f32x4<S>>()
}
