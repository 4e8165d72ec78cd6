//! A balanced tree of boxes over numbered things, such as the faces of a mesh.

use super::Bounds;
use super::voxel_walk::inverse_of;
use glam::{DVec3, Vec3};

/// `LEAF` is the most things in a leaf.
pub struct BoxTree<const LEAF: usize> {
    /// The things' numbers, leaf by leaf.
    order: Vec<u32>,
    /// The boxes under the one at `n` are at `2n + 1` and `2n + 2`.
    nodes: Vec<Bounds>,
}

impl<const LEAF: usize> BoxTree<LEAF> {
    pub fn new(count: usize, bounds_of: impl Fn(usize) -> Bounds) -> Self {
        Self::over((0..count as u32).collect(), bounds_of)
    }

    /// Over just the things with these numbers.
    pub fn over(numbers: Vec<u32>, bounds_of: impl Fn(usize) -> Bounds) -> Self {
        // Measured from the first, things far from the origin still sort well in f32.
        let anchor = numbers.first().map_or(DVec3::ZERO, |first| bounds_of(*first as usize).low);
        let centre = |number: u32| (bounds_of(number as usize).centre() - anchor).as_vec3();
        let mut centres: Vec<_> = numbers.into_iter().map(|it| (centre(it), it)).collect();
        let nodes = vec![Bounds::EMPTY; 2 * centres.len().div_ceil(LEAF).next_power_of_two()];
        let mut tree = Self { order: Vec::new(), nodes };
        tree.build(0, &mut centres, &bounds_of);
        Self { order: centres.iter().map(|(_, number)| *number).collect(), ..tree }
    }

    fn build(
        &mut self,
        node: usize,
        centres: &mut [(Vec3, u32)],
        bounds_of: &impl Fn(usize) -> Bounds,
    ) {
        if centres.len() <= LEAF {
            let boxes = centres.iter().map(|(_, number)| bounds_of(*number as usize));
            self.nodes[node] = boxes.fold(Bounds::EMPTY, Bounds::union);
            return;
        }
        // A sample is enough to find the longest side.
        let sample = centres.iter().step_by(centres.len().div_ceil(64));
        let axis = Bounds::of(sample.map(|(centre, _)| centre.as_dvec3())).size().max_position();
        let middle = centres.len() / 2;
        centres.select_nth_unstable_by(middle, |first, second| {
            first.0[axis].total_cmp(&second.0[axis])
        });
        let (first, second) = centres.split_at_mut(middle);
        self.build(2 * node + 1, first, bounds_of);
        self.build(2 * node + 2, second, bounds_of);
        self.nodes[node] = self.nodes[2 * node + 1].union(self.nodes[2 * node + 2]);
    }

    pub fn bounds(&self) -> Bounds {
        self.nodes[0]
    }

    /// Tests the things of each leaf whose boxes are all near, until one passes.
    pub fn any(
        &self,
        is_near: impl Fn(Bounds) -> bool,
        mut test: impl FnMut(usize) -> bool,
    ) -> bool {
        !self.order.is_empty() && self.any_under(0, &self.order, &is_near, &mut test)
    }

    /// Visits the things of each leaf that a ray meets within a range, the nearer box first. `visit` is
    /// given the range, and gives what is left of it. Boxes count as wider by `margin`.
    #[inline]
    pub fn along_ray(
        &self,
        origin: DVec3,
        direction: DVec3,
        margin: f64,
        mut range: f64,
        mut visit: impl FnMut(usize, f64) -> f64,
    ) {
        let inverse = inverse_of(direction);
        let entry = |node: usize| {
            let low = (self.nodes[node].low - margin - origin) * inverse;
            let high = (self.nodes[node].high + margin - origin) * inverse;
            let enter = low.min(high).max_element();
            if enter.max(0.0) <= low.max(high).min_element() { enter } else { f64::INFINITY }
        };
        // For each level, a box that is still to be looked in: its entry, its node and its things.
        let mut waiting = [(0.0, 0, &[][..]); u32::BITS as usize];
        waiting[0] = (entry(0), 0, &self.order[..]);
        let mut count = usize::from(!self.order.is_empty());
        while count > 0 {
            count -= 1;
            let (mut enter, mut node, mut numbers) = waiting[count];
            while enter <= range && numbers.len() > LEAF {
                let (first, second) = numbers.split_at(numbers.len() / 2);
                let first = (entry(2 * node + 1), 2 * node + 1, first);
                let second = (entry(2 * node + 2), 2 * node + 2, second);
                let (near, far) =
                    if first.0 <= second.0 { (first, second) } else { (second, first) };
                waiting[count] = far;
                count += usize::from(far.0 <= range);
                (enter, node, numbers) = near;
            }
            if enter <= range {
                range = numbers.iter().fold(range, |range, number| visit(*number as usize, range));
            }
        }
    }

    fn any_under(
        &self,
        node: usize,
        numbers: &[u32],
        is_near: &impl Fn(Bounds) -> bool,
        test: &mut impl FnMut(usize) -> bool,
    ) -> bool {
        if !is_near(self.nodes[node]) {
            return false;
        }
        if numbers.len() <= LEAF {
            return numbers.iter().any(|number| test(*number as usize));
        }
        let (first, second) = numbers.split_at(numbers.len() / 2);
        self.any_under(2 * node + 1, first, is_near, test)
            || self.any_under(2 * node + 2, second, is_near, test)
    }
}
