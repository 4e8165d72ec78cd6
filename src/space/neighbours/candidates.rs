//! The points of the cells in reach, copied side by side. The searches of a query group share them.
//!
//! Several query groups are served at once, so that no search waits for the copy that it reads.

use super::aligned_columns::AlignedColumns;
use super::grid::{Crossing, Window};
use super::pack::Reading;
use super::query_groups::QueryGroups;
use super::{PointSet, Searches};
use crate::base::math::LANE_NUMBERS;
use fearless_simd::{prelude::*, u32x8};
use std::hint::select_unpredictable;
use std::ops::Range;

/// Rows are copied this many at a time, needed or not.
const AT_ONCE: usize = 8;
const WIDEST: usize = LANE_NUMBERS.len();
/// With this many, no more query groups are served. They stay in the first cache.
const ENOUGH: usize = 512;

#[derive(Default)]
pub struct Candidates {
    all: QueryGroups,
    /// Those that are served now, and how many have been so far.
    query_groups: Vec<QueryGroup>,
    served: usize,
    /// Kept if they are for one search of one source. They serve any later one inside it too.
    window: Option<Window>,
    /// For each source, what to copy.
    runs: Vec<Vec<Run>>,
    room: usize,
    coordinates: AlignedColumns<f64>,
    /// The handles, then the fields.
    lanes: AlignedColumns<u32>,
}

pub(super) struct QueryGroup {
    /// The search after its last.
    pub end: usize,
    /// Whether the way round the world must be chosen for each pair.
    pub wraps: bool,
    /// If not, the axes along which it lies on the seam. Its coordinates there are [`lowered`].
    pub is_lowered: [bool; 3],
    places: Range<usize>,
}

/// Rows of a source, and their place among the candidates.
#[derive(Clone, Copy)]
struct Run {
    row: usize,
    len: usize,
    place: usize,
}

impl QueryGroup {
    #[inline(always)]
    fn new<const AXES: usize>(
        end: usize,
        crossings: [Crossing; AXES],
        places: Range<usize>,
    ) -> Self {
        let wraps = crossings.contains(&Crossing::Wide);
        let mut is_lowered = [false; 3];
        for (is_lowered, crossing) in is_lowered.iter_mut().zip(crossings) {
            *is_lowered = !wraps & (crossing == Crossing::Narrow);
        }
        Self { end, wraps, is_lowered, places }
    }

    /// Filled up to whole vectors of this width, with points that no search finds.
    #[inline(always)]
    pub fn places(&self, width: usize) -> Range<usize> {
        self.places.start..(self.places.end + width - 1) & !(width - 1)
    }
}

impl Candidates {
    /// Must be called when the points have moved.
    pub fn forget(&mut self) {
        self.window = None;
    }

    #[inline(always)]
    pub(super) fn query_groups(&self) -> &[QueryGroup] {
        &self.query_groups
    }

    /// No search writes further than this.
    #[inline(always)]
    pub(super) fn room(&self) -> usize {
        self.room
    }

    #[inline(always)]
    pub(super) fn reading<const AXES: usize, const FIELDS: usize>(
        &self,
    ) -> Reading<'_, AXES, FIELDS> {
        let handles = &self.lanes.column(0)[..self.room];
        let mut reading = Reading { coordinates: [&[]; AXES], handles, fields: [&[]; FIELDS] };
        for (axis, column) in reading.coordinates.iter_mut().enumerate() {
            *column = &self.coordinates.column(axis)[..self.room];
        }
        for (index, column) in reading.fields.iter_mut().enumerate() {
            *column = &self.lanes.column(1 + index)[..self.room];
        }
        reading
    }

    #[inline(always)]
    pub(super) fn begin<const AXES: usize>(
        &mut self,
        sources: &[PointSet<'_>],
        searches: &Searches<'_>,
    ) {
        let window = match (sources, searches.radii) {
            ([source], [_]) => {
                Some(source.grid.window::<AXES>(searches.centre(0), searches.radius(0)))
            }
            _ => None,
        };
        let holds = |[old, new]: [[f64; 2]; 2]| (old[0] <= new[0]) & (new[1] <= old[1]);
        if let (Some(old), Some(new)) = (&self.window, &window)
            && (0..AXES).fold(true, |all, axis| all & holds([old[axis], new[axis]]))
        {
            return;
        }
        self.all.cut::<AXES>(sources, searches);
        self.query_groups.clear();
        self.served = 0;
        self.window = window;
        if self.runs.len() < sources.len() {
            self.runs.resize_with(sources.len(), Vec::new);
        }
    }

    /// Makes them serve this search, and some that follow it.
    #[inline(always)]
    pub(super) fn prepare<S: Simd, const AXES: usize, const FIELDS: usize>(
        &mut self,
        simd: S,
        sources: &[PointSet<'_>],
        mut search: usize,
    ) {
        if self.query_groups.last().is_some_and(|query_group| search < query_group.end) {
            return;
        }
        self.query_groups.clear();
        self.runs[..sources.len()].iter_mut().for_each(Vec::clear);
        let period = sources[0].world.period();
        let mut place = 0;
        for end in &self.all.ends[self.served..] {
            let start = place;
            let mut crossings = [Crossing::Wide; AXES];
            for (index, (source, runs)) in sources.iter().zip(&mut self.runs).enumerate() {
                let window = self.all.window::<AXES>(index, search);
                // Any one source's window holds all that is in reach.
                for (axis, least) in crossings.iter_mut().enumerate() {
                    let own =
                        period.map(|period| source.grid.crossing(&window, axis, period[axis]));
                    *least = own.unwrap_or(Crossing::None).min(*least);
                }
                source.grid.runs::<AXES>(&window, |rows| {
                    let len = rows.end - rows.start;
                    let kept = runs.len() + usize::from(len > 0);
                    runs.push(Run { row: rows.start, len, place });
                    runs.truncate(kept);
                    place += len;
                });
            }
            search = *end as usize;
            self.query_groups.push(QueryGroup::new(search, crossings, start..place));
            // A search may read a vector past its last one.
            place = (place + 2 * WIDEST - 1) & !(WIDEST - 1);
            if place >= ENOUGH {
                break;
            }
        }
        self.served += self.query_groups.len();
        self.room = place;
        self.copy::<S, AXES, FIELDS>(simd, sources);
    }

    #[inline(always)]
    fn copy<S: Simd, const AXES: usize, const FIELDS: usize>(
        &mut self,
        simd: S,
        sources: &[PointSet<'_>],
    ) {
        let room = self.room;
        let mut coordinates = unpaired::<_, AXES>();
        let mut next = self.coordinates.open(AXES, room);
        coordinates.iter_mut().for_each(|(_, to)| *to = &mut next()[..room]);
        let mut fields = unpaired::<_, FIELDS>();
        let mut next = self.lanes.open(1 + FIELDS, room);
        let handles = &mut next()[..room];
        fields.iter_mut().for_each(|(_, to)| *to = &mut next()[..room]);

        for (source, runs) in sources.iter().zip(&self.runs) {
            let rows = source.points.0[0].len();
            for ((from, _), column) in coordinates.iter_mut().zip(&source.points.0) {
                *from = &column[..rows];
            }
            for (index, (from, _)) in fields.iter_mut().enumerate() {
                // The loop may be built for more fields than there is.
                *from = &source.fields[index.min(source.fields.len() - 1)][..rows];
            }
            // One loop for all the runs, since their lengths are hard to guess.
            let mut run = 0;
            let mut done = 0;
            while let Some(&Run { row, len, place }) = runs.get(run) {
                let row = (row + done) as u32 as usize;
                let place = (place + done) as u32 as usize;
                let own = match source.handles.get(row..row + AT_ONCE) {
                    Some(listed) => u32x8::from_slice(simd, listed),
                    None => {
                        u32x8::from_slice(simd, &LANE_NUMBERS[..AT_ONCE])
                            + (source.first_handle + row as u32)
                    }
                };
                own.store_slice(&mut handles[place..place + AT_ONCE]);
                if row + AT_ONCE <= rows {
                    copy_rows(&mut coordinates, row, place, AT_ONCE);
                    copy_rows(&mut fields, row, place, AT_ONCE);
                } else {
                    copy_rows(&mut coordinates, row, place, rows - row);
                    copy_rows(&mut fields, row, place, rows - row);
                }
                let is_over = done + AT_ONCE >= len;
                run += usize::from(is_over);
                done = select_unpredictable(is_over, 0, done + AT_ONCE);
            }
        }
        let period = sources[0].world.period().unwrap_or_default();
        for query_group in &self.query_groups {
            for axis in (0..AXES).filter(|axis| query_group.is_lowered[*axis]) {
                for run in
                    coordinates[axis].1[query_group.places(AT_ONCE)].as_chunks_mut::<AT_ONCE>().0
                {
                    run.iter_mut().for_each(|it| *it = lowered(*it, period[axis]));
                }
            }
            coordinates[0].1[query_group.places.end..][..WIDEST].fill(f64::NAN);
        }
    }
}

/// A coordinate in the upper half of a wrapped axis, as one below zero. It is exact.
#[inline(always)]
pub(super) fn lowered(coordinate: f64, period: f64) -> f64 {
    coordinate - if coordinate >= 0.5 * period { period } else { 0.0 }
}

/// In each pair of columns, from the first's `row` on to the second's `place` on.
#[inline(always)]
fn copy_rows<T: Copy>(pairs: &mut [(&[T], &mut [T])], row: usize, place: usize, count: usize) {
    for (from, to) in pairs {
        to[place..place + count].copy_from_slice(&from[row..row + count]);
    }
}

#[inline(always)]
fn unpaired<'a, T, const COUNT: usize>() -> [(&'a [T], &'a mut [T]); COUNT] {
    std::array::from_fn(|_| Default::default())
}
