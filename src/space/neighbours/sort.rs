//! Putting points in the order of their buckets, in parallel.
//!
//! Those of one bucket stay in the order that they had, so how the work is cut makes no difference.

use super::{Grid, Points};
use crate::base::pool::Pool;
use crate::space::World;
use fearless_simd::{Level, dispatch};
use glam::DVec3;
use std::ops::Range;

const CHUNK: usize = 8192;
const MOST_BANDS: usize = 64;
const LEFT_OUT: u32 = u32::MAX;
/// Rows that are tested at once for being in one band.
const RUN: usize = 32;

/// How many of a chunk's points are in one band, and the rows that they lie among.
#[derive(Clone, Default)]
struct Share {
    count: usize,
    rows: Range<usize>,
}

pub struct Unsorted<'a> {
    pub world: &'a World,
    pub points: &'a Points,
    /// Rows that get no place in the order.
    pub left_out: &'a [u32],
    /// Those that will be searched.
    pub radii: &'a [f64],
}

/// Working memory, kept from one sort to the next.
#[derive(Default)]
pub struct Sorter {
    buckets: Vec<u32>,
    /// Band by band, how many points of its bucket came before each.
    turns: Vec<u32>,
}

/// A run of buckets, and the part of each output that belongs to it.
struct Band<'a> {
    index: usize,
    first_bucket: usize,
    first_row: usize,
    starts: &'a mut [u32],
    turns: &'a mut [u32],
    order: &'a mut [u32],
}

impl Sorter {
    /// Lays out `grid`, and fills `order` with the rows in sorted order.
    pub fn sort(
        &mut self,
        unsorted: &Unsorted<'_>,
        grid: &mut Grid,
        order: &mut Vec<u32>,
        pool: &Pool,
        level: Level,
    ) {
        let Unsorted { world, points, left_out, radii } = *unsorted;
        let rows = points.0[0].len();
        let count = rows - left_out.len();
        grid.lay_out(world, points, count, radii);
        let bucket_count = grid.buckets.iter().product::<i64>() as usize;
        let bands = (count / CHUNK).clamp(1, MOST_BANDS.min(4 * pool.size()));
        let shift = bucket_count.div_ceil(bands).next_power_of_two().trailing_zeros();

        self.buckets.resize(rows, 0);
        let mut shares =
            pool.map(self.buckets.chunks_mut(CHUNK).enumerate(), |(chunk, buckets)| {
                let first = chunk * CHUNK;
                // Rounding down is one instruction only with the wider vectors.
                dispatch!(level, _ => match world.planar {
                    true => assign::<2>(grid, points, first, buckets, shift),
                    false => assign::<3>(grid, points, first, buckets, shift),
                })
            });
        for &row in left_out {
            let bucket = std::mem::replace(&mut self.buckets[row as usize], LEFT_OUT);
            shares[row as usize / CHUNK][(bucket >> shift) as usize].count -= 1;
        }

        grid.starts.resize(bucket_count + 1, 0);
        grid.starts[bucket_count] = count as u32;
        self.turns.resize(count, 0);
        order.resize(count, 0);
        let mut room = &mut self.turns[..];
        let mut order = &mut order[..];
        let mut next_row = 0;
        let bands = grid.starts[..bucket_count].chunks_mut(1 << shift).enumerate().map(
            |(index, starts)| {
                let rows: usize = shares.iter().map(|shares| shares[index].count).sum();
                next_row += rows;
                let parts = room.split_off_mut(..rows).zip(order.split_off_mut(..rows));
                let (turns, order) = parts.expect("the shares add up to the count");
                let first_bucket = index << shift;
                let first_row = next_row - rows;
                Band { index, first_bucket, first_row, starts, turns, order }
            },
        );
        pool.map(bands, |band| {
            let parts: Vec<_> = shares.iter().map(|it| it[band.index].rows.clone()).collect();
            band.sort(&parts, &self.buckets);
        });
        debug_assert!(grid.starts.is_sorted() && grid.rows() == count);
    }
}

/// Finds each point's bucket, and each band's share of the points.
#[inline(always)]
fn assign<const AXES: usize>(
    grid: &Grid,
    points: &Points,
    first: usize,
    buckets: &mut [u32],
    shift: u32,
) -> [Share; MOST_BANDS] {
    let columns: [&[f64]; AXES] =
        std::array::from_fn(|axis| &points.0[axis][first..first + buckets.len()]);
    let point =
        |index: usize| DVec3::new(columns[0][index], columns[1][index], columns[AXES - 1][index]);
    let mut folds = false;
    for (index, bucket) in buckets.iter_mut().enumerate() {
        let unfolded = grid.unfolded_bucket::<AXES>(point(index));
        *bucket = unfolded.unwrap_or(0);
        folds |= unfolded.is_none();
    }
    if folds {
        for (index, bucket) in buckets.iter_mut().enumerate() {
            *bucket = grid.bucket::<AXES>(point(index));
        }
    }
    let mut shares: [Share; MOST_BANDS] = std::array::from_fn(|_| Share::default());
    let mut note = |bucket: u32, rows: Range<usize>| {
        let share = &mut shares[(bucket >> shift) as usize];
        let start = if share.count == 0 { rows.start } else { share.rows.start };
        *share = Share { count: share.count + rows.len(), rows: start..rows.end };
    };
    // The rows are nearly in order already, so a band's come in long runs.
    for (row, run) in (first..).step_by(RUN).zip(buckets.chunks(RUN)) {
        if run.iter().fold(0, |odd, bucket| odd | (bucket ^ run[0])) >> shift == 0 {
            note(run[0], row..row + run.len());
        } else {
            (row..).zip(run).for_each(|(row, bucket)| note(*bucket, row..row + 1));
        }
    }
    shares
}

impl Band<'_> {
    /// `parts` hold all of its rows.
    fn sort(self, parts: &[Range<usize>], buckets: &[u32]) {
        let Self { first_bucket, first_row, starts, turns, order, .. } = self;
        let own = |bucket: u32| (bucket as usize).wrapping_sub(first_bucket);
        starts.fill(0);
        // With each point's turn noted, only this pass waits on a count.
        let mut unset = turns.iter_mut();
        for rows in parts {
            for bucket in &buckets[rows.clone()] {
                if let Some(count) = starts.get_mut(own(*bucket))
                    && let Some(turn) = unset.next()
                {
                    *turn = *count;
                    *count += 1;
                }
            }
        }
        let mut end = 0;
        for start in starts.iter_mut() {
            end += std::mem::replace(start, end);
        }
        let mut turns = turns.iter();
        for rows in parts {
            for (row, bucket) in rows.clone().zip(&buckets[rows.clone()]) {
                if let Some(start) = starts.get(own(*bucket))
                    && let Some(turn) = turns.next()
                {
                    order[(start + turn) as usize] = row as u32;
                }
            }
        }
        starts.iter_mut().for_each(|start| *start += first_row as u32);
    }
}
