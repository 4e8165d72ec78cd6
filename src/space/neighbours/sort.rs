//! Putting points in (bucket, id) order, in parallel.
//!
//! That order is total, so how the work is cut makes no difference to it.

use super::{Grid, Points};
use crate::pool::Pool;
use crate::space::World;
use fearless_simd::{Level, dispatch};
use glam::DVec3;
use std::ops::Range;

const CHUNK: usize = 8192;
const MOST_BANDS: usize = 64;
const LEFT_OUT: u32 = u32::MAX;

/// Working memory, kept from one sort to the next.
#[derive(Default)]
pub struct Sorter {
    buckets: Vec<u32>,
    /// An id in the high half and a row in the low.
    entries: Vec<u64>,
}

/// A run of buckets, and the part of each output that belongs to it.
struct Band<'a> {
    index: usize,
    first_bucket: usize,
    first_row: usize,
    starts: &'a mut [u32],
    entries: &'a mut [u64],
    order: &'a mut [u32],
}

impl Sorter {
    /// Lays out `grid`, and fills `order` with the rows in sorted order, less those in `left_out`.
    pub fn sort(
        &mut self,
        (grid, order): (&mut Grid, &mut Vec<u32>),
        (points, ids): (&Points, &[u32]),
        left_out: &[u32],
        radii: Option<(f64, f64)>,
        (world, pool, level): (&World, &Pool, Level),
    ) {
        let count = ids.len() - left_out.len();
        grid.lay_out(world, points, count, radii);
        let bucket_count = grid.buckets.iter().product::<i64>() as usize;
        let bands = (count / CHUNK).clamp(1, MOST_BANDS.min(4 * pool.size()));
        let shift = bucket_count.div_ceil(bands).next_power_of_two().trailing_zeros();

        self.buckets.resize(ids.len(), 0);
        let mut tallies =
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
            tallies[row as usize / CHUNK][(bucket >> shift) as usize] -= 1;
        }

        grid.starts.resize(bucket_count + 1, 0);
        grid.starts[bucket_count] = count as u32;
        self.entries.resize(count, 0);
        order.resize(count, 0);
        let (mut entries, mut order, mut next_row) = (&mut self.entries[..], &mut order[..], 0);
        let bands = grid.starts[..bucket_count].chunks_mut(1 << shift).enumerate().map(
            |(index, starts)| {
                let rows: usize = tallies.iter().map(|tally| tally[index] as usize).sum();
                next_row += rows;
                let (entries, order) = (entries.split_off_mut(..rows), order.split_off_mut(..rows));
                let (entries, order) = entries.zip(order).expect("the tallies add up to the count");
                Band {
                    index,
                    first_bucket: index << shift,
                    first_row: next_row - rows,
                    starts,
                    entries,
                    order,
                }
            },
        );
        pool.map(bands, |band| {
            let chunks = (0..tallies.len()).filter(|chunk| tallies[*chunk][band.index] > 0);
            let chunks: Vec<_> =
                chunks.map(|chunk| chunk * CHUNK..ids.len().min((chunk + 1) * CHUNK)).collect();
            band.sort(&chunks, &self.buckets, ids);
        });
    }
}

/// Finds each point's bucket, and counts the points of each band.
#[inline(always)]
fn assign<const AXES: usize>(
    grid: &Grid,
    points: &Points,
    first: usize,
    buckets: &mut [u32],
    shift: u32,
) -> [u32; MOST_BANDS] {
    let mut tally = [0; MOST_BANDS];
    let columns: [&[f64]; AXES] =
        std::array::from_fn(|axis| &points.0[axis][first..first + buckets.len()]);
    for (index, bucket) in buckets.iter_mut().enumerate() {
        *bucket = grid.bucket::<AXES>(DVec3::new(
            columns[0][index],
            columns[1][index],
            columns[AXES - 1][index],
        ));
    }
    // The rows are nearly in order already, so a band's come in long runs.
    for run in buckets.chunk_by(|a, b| a >> shift == b >> shift) {
        tally[(run[0] >> shift) as usize] += run.len() as u32;
    }
    tally
}

impl Band<'_> {
    fn sort(self, chunks: &[Range<usize>], buckets: &[u32], ids: &[u32]) {
        let Self { first_bucket, first_row, starts, entries, order, .. } = self;
        let own = |bucket: u32| (bucket as usize).wrapping_sub(first_bucket);
        starts.fill(0);
        for bucket in chunks.iter().flat_map(|rows| &buckets[rows.clone()]) {
            if let Some(count) = starts.get_mut(own(*bucket)) {
                *count += 1;
            }
        }
        let mut end = 0;
        for start in starts.iter_mut() {
            end += *start;
            *start = end;
        }
        for rows in chunks {
            for row in rows.clone() {
                if let Some(start) = starts.get_mut(own(buckets[row])) {
                    *start -= 1;
                    entries[*start as usize] = u64::from(ids[row]) << 32 | row as u64;
                }
            }
        }
        for start in starts.iter_mut().rev() {
            let rows = *start as usize..end as usize;
            order_by_id(&mut entries[rows.clone()], &mut order[rows]);
            end = *start;
            *start += first_row as u32;
        }
    }
}

#[inline]
fn order_by_id(entries: &mut [u64], order: &mut [u32]) {
    // Counting the smaller entries has no branch to guess wrongly, which pays for a few of them.
    if entries.len() <= 16 {
        for entry in &*entries {
            order[entries.iter().filter(|other| *other < entry).count()] = *entry as u32;
        }
    } else {
        entries.sort_unstable();
        order.iter_mut().zip(entries).for_each(|(row, entry)| *row = *entry as u32);
    }
}
