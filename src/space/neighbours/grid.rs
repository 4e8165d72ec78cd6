//! Cells, and the buckets that they fold into.
//!
//! Cell `c` of an axis lies in bucket `c mod n`. There are about as many buckets as points, so a
//! world of any size costs the same memory. Points that share a bucket but not a cell are far
//! apart, and the distance test drops them.

use super::Points;
use crate::space::World;
use glam::DVec3;
use std::ops::Range;

/// Covers the rounding of a distance that is worked out in `f32`.
const MARGIN: f64 = 1.0 + 1e-6;

#[derive(Clone, Debug)]
pub struct Grid {
    /// A factor on the side of a cell. It changes the speed, and no result.
    pub scale: f64,
    /// The points that lie in other parts of the world, in other grids. They count for the size of a cell.
    pub elsewhere: usize,
    origin: DVec3,
    per_metre: DVec3,
    pub(super) buckets: [i64; 3],
    /// The first row of each bucket, then the number of rows.
    pub(super) starts: Vec<u32>,
}

/// The first and last cell in reach, along each axis. They are whole numbers.
pub(super) type Window = [[f64; 2]; 3];

/// How a window meets the seam of a wrapped axis, from the cheapest to search.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Crossing {
    None,
    /// It spans half the axis at most, so its points lie together once the upper half is moved down.
    Narrow,
    /// The short way must be chosen for each pair.
    Wide,
}

/// The cells along one axis.
#[derive(Clone, Copy)]
pub(super) struct Ruler {
    origin: f64,
    per_metre: f64,
}

impl Ruler {
    #[inline(always)]
    fn cell(self, coordinate: f64) -> f64 {
        ((coordinate - self.origin) * self.per_metre).floor()
    }

    /// The first and last cell that a search reaches. It has no branch.
    #[inline(always)]
    pub fn span(self, centre: f64, radius: f32) -> [f64; 2] {
        let radius = f64::from(if radius > 0.0 { radius } else { 0.0 });
        let reach = radius * MARGIN + centre.abs() * 1e-15;
        let first = self.cell(centre - reach);
        let last = self.cell(centre + reach);
        // Where most points of a cell reach both cells beside it, all take the same window.
        let beside = if radius * self.per_metre > 0.7 { 1.0 } else { 0.0 };
        let low = self.cell(centre) - beside;
        let high = self.cell(centre) + beside;
        [if low < first { low } else { first }, if high > last { high } else { last }]
    }
}

impl Default for Grid {
    fn default() -> Self {
        Self {
            scale: 1.0,
            elsewhere: 0,
            origin: DVec3::ZERO,
            per_metre: DVec3::ZERO,
            buckets: [1; 3],
            starts: vec![0, 0],
        }
    }
}

impl Grid {
    /// Lays out cells for `count` points. `radii` are those that will be searched.
    pub(super) fn lay_out(&mut self, world: &World, points: &Points, count: usize, radii: &[f64]) {
        let axes = world.axes();
        let (origin, extent) =
            world.size.map_or_else(|| bounds(points), |size| (DVec3::ZERO, size));
        // A wrapped axis holds whole cells. If it is a whole number of sides, a margin would cost one.
        let margin = if world.period().is_some() { 1.0 } else { MARGIN * MARGIN };
        let crowd = count + world.size.map_or(0, |_| self.elsewhere);
        let side = fitted(spacing(&extent.to_array()[..axes], crowd), radii) * margin * self.scale;
        let side = side.max(extent.max_element() * 1e-12).max(1e-30);
        let mut cells = [1; 3];
        (0..axes).for_each(|axis| {
            cells[axis] = ((extent[axis] / side) as i64 + i64::from(!world.wraps(axis))).max(1)
        });

        let mut folds = [1; 3];
        let buckets = |folds: [i64; 3]| [0, 1, 2].map(|axis| cells[axis] / folds[axis]);
        while buckets(folds).iter().map(|count| *count as f64).product::<f64>()
            > (4 * count + 64) as f64
        {
            folds[(0..3).max_by_key(|axis| buckets(folds)[*axis]).unwrap_or(0)] *= 2;
        }
        self.buckets = buckets(folds);
        self.origin = origin;
        self.per_metre = DVec3::ZERO;
        for axis in 0..axes {
            // A whole number of folds must fit a wrapped axis, for buckets to agree across the seam.
            let fitted = (self.buckets[axis] * folds[axis]) as f64 / extent[axis];
            self.per_metre[axis] = if world.wraps(axis) { fitted } else { 1.0 / side };
        }
    }

    /// How many points it covers. They are the first rows.
    pub fn rows(&self) -> usize {
        self.starts.last().map_or(0, |end| *end as usize)
    }

    /// Makes it that of the same points, after so many other rows.
    pub fn move_rows(&mut self, first: usize) {
        self.starts.iter_mut().for_each(|start| *start += first as u32);
    }

    /// The rows of each bucket.
    pub fn rows_of_buckets(&self) -> impl Iterator<Item = Range<usize>> {
        self.starts.windows(2).map(|ends| ends[0] as usize..ends[1] as usize)
    }

    /// The edge of a cell, in metres.
    pub fn cell_size(&self) -> f64 {
        1.0 / self.per_metre.x
    }

    #[inline(always)]
    pub(super) fn ruler(&self, axis: usize) -> Ruler {
        Ruler { origin: self.origin[axis], per_metre: self.per_metre[axis] }
    }

    #[inline(always)]
    fn fold(&self, axis: usize, cell: i64) -> usize {
        let count = self.buckets[axis];
        (if (0..count).contains(&cell) { cell } else { cell.rem_euclid(count) }) as usize
    }

    /// The bucket of a point, if that needs no folding. It has no branch, so a loop over it is vectorised.
    #[inline(always)]
    pub(super) fn unfolded_bucket<const AXES: usize>(&self, point: DVec3) -> Option<u32> {
        let mut bucket = 0.0;
        let mut is_inside = true;
        for axis in (0..AXES).rev() {
            let cell = self.ruler(axis).cell(point[axis]);
            let count = self.buckets[axis] as f64;
            is_inside &= (cell >= 0.0) & (cell < count);
            bucket = bucket * count + cell;
        }
        // Beside 2^52 a whole number fills the lowest bits.
        is_inside.then_some((bucket + (1u64 << 52) as f64).to_bits() as u32)
    }

    #[inline(always)]
    pub(super) fn bucket<const AXES: usize>(&self, point: DVec3) -> u32 {
        let along = |axis| self.fold(axis, self.ruler(axis).cell(point[axis]) as i64);
        (0..AXES).rev().fold(0, |bucket, axis| bucket * self.buckets[axis] as usize + along(axis))
            as u32
    }

    #[inline(always)]
    pub(super) fn window<const AXES: usize>(&self, centre: [f64; AXES], radius: f32) -> Window {
        let mut window = [[0.0; 2]; 3];
        for axis in 0..AXES {
            window[axis] = self.ruler(axis).span(centre[axis], radius);
        }
        window
    }

    /// How a window meets the seam of an axis with this period. One with a period of 0 has none.
    #[inline(always)]
    pub(super) fn crossing(&self, window: &Window, axis: usize, period: f64) -> Crossing {
        let [first, last] = window[axis];
        let cells = period * self.per_metre[axis];
        if (period == 0.0) | ((first >= 0.0) & (last + 0.5 <= cells)) {
            Crossing::None
        } else if 2.0 * (last - first) + 1.5 < cells {
            Crossing::Narrow
        } else {
            Crossing::Wide
        }
    }

    /// Visits the rows of a window's buckets in rising order, each once.
    #[inline(always)]
    pub(super) fn runs<const AXES: usize>(
        &self,
        window: &Window,
        mut visit: impl FnMut(Range<usize>),
    ) {
        let mut is_inside = true;
        for ([first, last], count) in window.iter().zip(self.buckets).take(AXES) {
            is_inside &= (*first >= 0.0) & (*last < count as f64);
        }
        if !is_inside {
            return self.folded_runs(window, &mut visit);
        }
        let [across, along, up] =
            window.map(|[first, last]| first as u32 as usize..last as u32 as usize + 1);
        for z in up {
            for y in along.clone() {
                visit(self.run(y, z, &across));
            }
        }
    }

    fn folded_runs(&self, window: &Window, visit: &mut impl FnMut(Range<usize>)) {
        let across = self.folded(0, window[0]);
        let along = self.folded(1, window[1]);
        let up = self.folded(2, window[2]);
        for z in up.into_iter().flatten() {
            for along in &along {
                for y in along.clone() {
                    visit(self.run(y, z, &across[0]));
                    if !across[1].is_empty() {
                        visit(self.run(y, z, &across[1]));
                    }
                }
            }
        }
    }

    #[inline(always)]
    fn run(&self, y: usize, z: usize, across: &Range<usize>) -> Range<usize> {
        let line = (z * self.buckets[1] as usize + y) * self.buckets[0] as usize;
        self.starts[line + across.start] as usize..self.starts[line + across.end] as usize
    }

    #[inline(always)]
    fn folded(&self, axis: usize, [first, last]: [f64; 2]) -> [Range<usize>; 2] {
        let first = first as i64;
        let last = last as i64;
        let count = self.buckets[axis];
        if last.saturating_sub(first) >= count - 1 {
            return [0..count as usize, 0..0];
        }
        let first = self.fold(axis, first);
        let last = self.fold(axis, last);
        if first <= last { [first..last + 1, 0..0] } else { [0..last + 1, first..count as usize] }
    }
}

fn bounds(points: &Points) -> (DVec3, DVec3) {
    let ends = points.0.each_ref().map(|column| {
        let first = column.first().copied().unwrap_or(0.0);
        let widen = |(low, high): (f64, f64), &value: &f64| {
            (if value < low { value } else { low }, if value > high { value } else { high })
        };
        column.iter().fold((first, first), widen)
    });
    (
        DVec3::from_array(ends.map(|(low, _)| low)),
        DVec3::from_array(ends.map(|(low, high)| high - low)),
    )
}

/// The side of a cell that holds two points, if they are spread evenly. A thin axis counts for one cell.
fn spacing(extent: &[f64], count: usize) -> f64 {
    let mut sides = extent.to_vec();
    sides.sort_by(|a, b| b.total_cmp(a));
    let over = |axes: usize| {
        libm::pow(
            2.0 * sides[..axes].iter().product::<f64>() / count.max(1) as f64,
            1.0 / axes as f64,
        )
    };
    (1..=sides.len()).map(over).fold(0.0, f64::max)
}

/// A side near the spacing that suits the searches. Those that reach no further than one cell
/// share their candidates, so a radius a little over the spacing is taken in its place.
fn fitted(spacing: f64, radii: &[f64]) -> f64 {
    let radii = || radii.iter().copied();
    let Some((least, greatest)) = radii().reduce(f64::min).zip(radii().reduce(f64::max)) else {
        return spacing;
    };
    let side = spacing.clamp(least, 2.0 * greatest);
    radii().filter(|radius| (side..2.0 * side).contains(radius)).reduce(f64::min).unwrap_or(side)
}
