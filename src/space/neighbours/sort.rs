//! Putting points in (bucket, id) order, in parallel.
//!
//! That order is total, so how the work is cut makes no difference to it.

use super::{Grid, Points};
use crate::pool::Pool;
use crate::space::World;
use fearless_simd::{Level, dispatch, prelude::*};
use glam::DVec3;
use std::ops::Range;

const CHUNK: usize = 8192;
const MOST_BANDS: usize = 64;
const LEFT_OUT: u32 = u32::MAX;
const LANES: usize = 16;
/// In a bucket with no more points than this, it is quickest for each to count the smaller ids.
const FEW: usize = 128;

/// How many of a chunk's points are in one band, and the rows that they lie among.
#[derive(Clone, Default)]
struct Share {
    count: usize,
    rows: Range<usize>,
}

/// Working memory, kept from one sort to the next.
#[derive(Default)]
pub struct Sorter {
    buckets: Vec<u32>,
    /// Bucket by bucket, each as its [`signed`], and after each band a vector's worth of room.
    ids: Vec<i32>,
}

/// A run of buckets, and the part of each output that belongs to it.
struct Band<'a> {
    index: usize,
    first_bucket: usize,
    first_row: usize,
    starts: &'a mut [u32],
    ids: &'a mut [i32],
    order: &'a mut [u32],
}

impl Sorter {
    /// Lays out `grid`, and fills `order` with the rows in sorted order, less those in `left_out`.
    pub fn sort(
        &mut self,
        (grid, order): (&mut Grid, &mut Vec<u32>),
        (points, ids): (&Points, &[u32]),
        left_out: &[u32],
        radii: &[f64],
        (world, pool, level): (&World, &Pool, Level),
    ) {
        let count = ids.len() - left_out.len();
        grid.lay_out(world, points, count, radii);
        let bucket_count = grid.buckets.iter().product::<i64>() as usize;
        let bands = (count / CHUNK).clamp(1, MOST_BANDS.min(4 * pool.size()));
        let shift = bucket_count.div_ceil(bands).next_power_of_two().trailing_zeros();

        self.buckets.resize(ids.len(), 0);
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
        self.ids.resize(count + MOST_BANDS * LANES, 0);
        order.resize(count, 0);
        let (mut room, mut order, mut next_row) = (&mut self.ids[..], &mut order[..], 0);
        let bands = grid.starts[..bucket_count].chunks_mut(1 << shift).enumerate().map(
            |(index, starts)| {
                let rows: usize = shares.iter().map(|shares| shares[index].count).sum();
                next_row += rows;
                let (ids, order) =
                    (room.split_off_mut(..rows + LANES), order.split_off_mut(..rows));
                let (ids, order) = ids.zip(order).expect("the shares add up to the count");
                let (first_bucket, first_row) = (index << shift, next_row - rows);
                Band { index, first_bucket, first_row, starts, ids, order }
            },
        );
        pool.map(bands, |band| {
            let parts: Vec<_> = shares.iter().map(|it| it[band.index].rows.clone()).collect();
            dispatch!(level, simd => band.sort(simd, &parts, &self.buckets, ids));
        });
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
        (*bucket, folds) = (unfolded.unwrap_or(0), folds | unfolded.is_none());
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
    for (row, run) in (first..).step_by(2 * LANES).zip(buckets.chunks(2 * LANES)) {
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
    #[inline(always)]
    fn sort<S: Simd>(self, simd: S, parts: &[Range<usize>], buckets: &[u32], all_ids: &[u32]) {
        let Self { first_bucket, first_row, starts, ids, order, .. } = self;
        let own = |bucket: u32| (bucket as usize).wrapping_sub(first_bucket);
        starts.fill(0);
        // For now `order` holds each point's turn in its bucket, so that only this pass waits on a count.
        let mut turns = order.iter_mut();
        for rows in parts {
            for bucket in &buckets[rows.clone()] {
                if let Some(count) = starts.get_mut(own(*bucket))
                    && let Some(turn) = turns.next()
                {
                    (*turn, *count) = (*count, *count + 1);
                }
            }
        }
        let (mut end, mut most) = (0, 0);
        for start in starts.iter_mut() {
            (*start, end, most) = (end, end + *start, most.max(*start));
        }
        let mut turns = order.iter();
        for rows in parts {
            for (bucket, id) in buckets[rows.clone()].iter().zip(&all_ids[rows.clone()]) {
                if let Some(start) = starts.get(own(*bucket))
                    && let Some(turn) = turns.next()
                {
                    ids[(start + turn) as usize] = signed(*id);
                }
            }
        }
        let places = |bucket: usize| {
            Some(*starts.get(bucket)? as usize..*starts.get(bucket + 1).unwrap_or(&end) as usize)
        };
        if most as usize > FEW {
            let crowded = (0..starts.len()).filter_map(places).filter(|it| it.len() > FEW);
            crowded.for_each(|places| ids[places].sort_unstable());
        }
        for rows in parts {
            let points = buckets[rows.clone()].iter().zip(&all_ids[rows.clone()]);
            for (row, (bucket, id)) in rows.clone().zip(points) {
                if let Some(places) = places(own(*bucket)) {
                    order[places.start + count_below(simd, signed(*id), ids, places)] = row as u32;
                }
            }
        }
        starts.iter_mut().for_each(|start| *start += first_row as u32);
    }
}

/// It keeps the order of ids. Before AVX-512, vectors compare only signed numbers quickly.
#[inline(always)]
fn signed(id: u32) -> i32 {
    id as i32 ^ i32::MIN
}

/// How many of the ids in these places are less than this one. Up to a vector of them, it has no
/// branch to guess wrongly.
#[inline(always)]
fn count_below<S: Simd>(simd: S, id: i32, ids: &[i32], places: Range<usize>) -> usize {
    if places.end > places.start + FEW {
        return ids[places].partition_point(|other| *other < id);
    }
    let (mut count, mut first) = (0, places.start);
    loop {
        let (others, left, mut are_below) = (&ids[first..][..LANES], places.end - first, 0);
        for lane in (0..LANES).step_by(S::i32s::LEN) {
            let others = S::i32s::from_slice(simd, &others[lane..lane + S::i32s::LEN]);
            are_below |= others.simd_lt(id).to_bitmask() << lane;
        }
        count += (are_below & !(u64::MAX << left.min(LANES))).count_ones() as usize;
        if left <= LANES {
            return count;
        }
        first += LANES;
    }
}
