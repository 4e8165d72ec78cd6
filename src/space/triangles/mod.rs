//! An imported surface: triangles under a tree of boxes, built once for all its placements.

mod lines;
mod overlap;

pub use lines::Crossing;

use super::Bounds;
use glam::{DAffine3, DVec3, Vec3};
use std::{fmt, sync::OnceLock};

/// Triangles in a leaf of the tree, at most.
const LEAF: usize = 8;

pub type Triangle = [DVec3; 3];

pub struct Triangles {
    /// The file that they came from.
    pub name: String,
    all: Vec<Triangle>,
    /// Places in `all`, leaf by leaf.
    order: Vec<u32>,
    /// Balanced over `order`: the boxes under the one at `n` are at `2n + 1` and `2n + 2`.
    tree: Vec<Bounds>,
    openness: OnceLock<f64>,
}

/// By identity, so that comparing two scenes does not walk their meshes.
impl PartialEq for Triangles {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl fmt::Debug for Triangles {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} triangles of {}", self.all.len(), self.name)
    }
}

impl Triangles {
    /// There must be at least one, and every corner must be finite.
    pub fn new(name: String, all: Vec<Triangle>) -> Self {
        // Measured from the first corner, a mesh far from its origin still sorts well in f32.
        let centre = |triangle: &Triangle| (Bounds::of(*triangle).centre() - all[0][0]).as_vec3();
        let mut centres: Vec<_> = all.iter().map(centre).zip(0..).collect();
        let mut tree = vec![Bounds::EMPTY; 2 * all.len().div_ceil(LEAF).next_power_of_two()];
        build_tree(&all, &mut centres, &mut tree, 0);
        let order = centres.iter().map(|(_, place)| *place).collect();
        Self { name, all, order, tree, openness: OnceLock::new() }
    }

    pub fn count(&self) -> usize {
        self.all.len()
    }

    pub fn bounds(&self) -> Bounds {
        self.tree[0]
    }

    /// Whether the surface, once placed, passes through a block.
    pub fn meets(&self, placed: DAffine3, block: Bounds) -> bool {
        self.any_near(placed, block, |triangle| overlap::meets(triangle, block))
    }

    /// Tests the placed triangles of each leaf that meets a block, until one passes.
    fn any_near(
        &self,
        placed: DAffine3,
        block: Bounds,
        mut test: impl FnMut(Triangle) -> bool,
    ) -> bool {
        let is_near =
            |node: Bounds| node.mapped(placed.matrix3).moved(placed.translation).meets(block);
        self.any_under(0, &self.order, &is_near, &mut |[first, second, third]| {
            let place = |corner| placed.transform_point3(corner);
            test([place(first), place(second), place(third)])
        })
    }

    fn any_under(
        &self,
        node: usize,
        places: &[u32],
        is_near: &impl Fn(Bounds) -> bool,
        test: &mut impl FnMut(Triangle) -> bool,
    ) -> bool {
        if !is_near(self.tree[node]) {
            return false;
        }
        if places.len() <= LEAF {
            return places.iter().any(|place| test(self.all[*place as usize]));
        }
        let (first, second) = places.split_at(places.len() / 2);
        self.any_under(2 * node + 1, first, is_near, test)
            || self.any_under(2 * node + 2, second, is_near, test)
    }
}

fn build_tree(all: &[Triangle], centres: &mut [(Vec3, u32)], tree: &mut [Bounds], node: usize) {
    if centres.len() <= LEAF {
        tree[node] = Bounds::of(centres.iter().flat_map(|(_, place)| all[*place as usize]));
        return;
    }
    // A sample is enough to find the longest side.
    let sample = centres.iter().step_by(centres.len().div_ceil(64));
    let axis = Bounds::of(sample.map(|(centre, _)| centre.as_dvec3())).size().max_position();
    let middle = centres.len() / 2;
    centres
        .select_nth_unstable_by(middle, |first, second| first.0[axis].total_cmp(&second.0[axis]));
    let (first, second) = centres.split_at_mut(middle);
    build_tree(all, first, tree, 2 * node + 1);
    build_tree(all, second, tree, 2 * node + 2);
    tree[node] = tree[2 * node + 1].union(tree[2 * node + 2]);
}
