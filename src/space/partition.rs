//! The world cut into a box for each rank, by halving it again and again.

use super::{Bounds, World};
use crate::base::ranks::Ranks;
use glam::DVec3;
use std::ops::Range;

/// For each rank, the points that stand for all.
const SAMPLES: u64 = 1024;
/// Points lie in the order of z, then y, then x, so a cut across a later axis meets fewer runs of them.
/// An earlier axis is taken only if it is this much longer.
const LONGER: f64 = 1.25;

/// The outer boxes have no end, so every point is in just one.
pub struct Partition {
    boxes: Vec<Bounds>,
    /// The axis and the place of the cut between each rank and the one before it.
    cuts: Vec<(usize, f64)>,
}

impl Partition {
    /// Into about equal parts of a box.
    pub fn even(count: usize, bounds: Bounds) -> Self {
        // Multiples of these spread evenly over a cube.
        let steps = DVec3::new(0.819_172_513_396, 0.671_043_606_704, 0.549_700_477_902);
        let point = |at: u64| bounds.low + (steps * at as f64).fract() * bounds.size();
        Self::among(count, &mut (0..SAMPLES * count as u64).map(point).collect::<Vec<_>>())
    }

    /// Into about equal shares of the points of all ranks, which are `total` in all.
    pub fn balanced(ranks: &Ranks, total: u64, own: impl Iterator<Item = DVec3>) -> Self {
        let stride = (total / (SAMPLES * ranks.count() as u64)).max(1);
        let sample: Vec<_> = own.step_by(stride as usize).collect();
        Self::among(ranks.count(), &mut ranks.gather(sample).concat())
    }

    fn among(count: usize, points: &mut [DVec3]) -> Self {
        let all = Bounds { low: DVec3::NEG_INFINITY, high: DVec3::INFINITY };
        let mut partition = Self { boxes: vec![all; count], cuts: vec![(0, 0.0); count] };
        partition.cut(0..count, points);
        partition
    }

    fn cut(&mut self, ranks: Range<usize>, points: &mut [DVec3]) {
        if ranks.len() == 1 {
            return;
        }
        let middle = ranks.start.midpoint(ranks.end);
        let size = Bounds::of(points.iter().copied()).size();
        let longer =
            |best: usize, axis: usize| if size[axis] > LONGER * size[best] { axis } else { best };
        let axis = [1, 0].into_iter().fold(2, longer);
        points.sort_unstable_by(|one, other| one[axis].total_cmp(&other[axis]));
        let below = points.len() * (middle - ranks.start) / ranks.len();
        let at = points.get(below).map_or(self.boxes[middle].low[axis], |point| point[axis]);
        self.cuts[middle] = (axis, at);
        self.boxes[ranks.start..middle].iter_mut().for_each(|it| it.high[axis] = at);
        self.boxes[middle..ranks.end].iter_mut().for_each(|it| it.low[axis] = at);
        let (low, high) = points.split_at_mut(points.partition_point(|point| point[axis] < at));
        self.cut(ranks.start..middle, low);
        self.cut(middle..ranks.end, high);
    }

    pub fn owner(&self, point: DVec3) -> usize {
        let mut ranks = 0..self.boxes.len();
        while ranks.len() > 1 {
            let middle = ranks.start.midpoint(ranks.end);
            let (axis, at) = self.cuts[middle];
            ranks = if point[axis] < at { ranks.start..middle } else { middle..ranks.end };
        }
        ranks.start
    }

    /// It has its lower faces, and not its upper ones.
    #[inline]
    pub fn region(&self, rank: usize) -> Bounds {
        self.boxes[rank]
    }

    /// The part of a rank's region that is further than `reach` from every other.
    pub fn interior(&self, rank: usize, reach: f64, world: &World) -> Bounds {
        let mut region = self.boxes[rank];
        for axis in (0..world.axes()).filter(|axis| world.wraps(*axis)) {
            if region.low[axis] > f64::NEG_INFINITY || region.high[axis] < f64::INFINITY {
                region.low[axis] = region.low[axis].max(0.0);
                region.high[axis] = region.high[axis].min(world.size.unwrap_or_default()[axis]);
            }
        }
        let inward = |end: f64| if end.is_finite() { (end + reach).next_up() } else { end };
        Bounds { low: region.low.map(inward), high: -(-region.high).map(inward) }
    }

    /// The other ranks whose regions are within `reach` of this one's, with those regions.
    pub fn neighbours(&self, rank: usize, reach: f64, world: &World) -> Vec<(usize, Bounds)> {
        let is_near = |(other, region): &(usize, Bounds)| {
            *other != rank && world.gap(*region, self.boxes[rank]) <= reach
        };
        self.boxes.iter().copied().enumerate().filter(is_near).collect()
    }
}

impl World {
    /// How far apart two boxes are, along the axis on which that is most. A box may have no end.
    #[inline]
    pub fn gap(&self, one: Bounds, other: Bounds) -> f64 {
        let along = |axis: usize| {
            let apart = (one.low[axis] - other.high[axis]).max(other.low[axis] - one.high[axis]);
            let Some(size) = self.size.filter(|_| self.wraps(axis)) else { return apart };
            let first = one.low[axis].min(other.low[axis]).max(0.0);
            let last = one.high[axis].max(other.high[axis]).min(size[axis]);
            apart.min(first + (size[axis] - last))
        };
        (0..self.axes()).map(along).fold(0.0, f64::max)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::math::Key;
    use crate::space::Boundary;

    #[test]
    fn regions_share_the_points_evenly_and_know_their_neighbours_across_a_seam() {
        let size = DVec3::new(90.0, 60.0, 0.0);
        let world =
            World { planar: true, size: Some(size), boundary: [Boundary::Wrap; 3], voxel: 1.0 };
        let unit = |at: u64, axis: u64| Key::from_bits(at).with(axis).fine_unit();
        let point = |at: u64| size * DVec3::new(unit(at, 0) * unit(at, 2), unit(at, 1), 0.0);
        let points: Vec<_> = (0..700).map(point).collect();
        let partition = Partition::among(7, &mut points.clone());
        for rank in 0..7 {
            let own: Vec<_> = points.iter().filter(|it| partition.owner(**it) == rank).collect();
            assert_eq!(own.len(), 100);
            assert!(own.iter().all(|point| partition.region(rank).has(**point)));
            let neighbours = partition.neighbours(rank, 4.0, &world);
            for other in points.iter().filter(|it| partition.owner(**it) != rank) {
                for point in own.iter().filter(|it| world.offset(***it, *other).length() <= 4.0) {
                    assert!(!partition.interior(rank, 4.0, &world).has(**point));
                    let (_, region) =
                        neighbours.iter().find(|it| it.0 == partition.owner(*other)).unwrap();
                    assert!(world.gap(*region, Bounds::at(**point)) <= 4.0);
                }
            }
        }
    }
}
