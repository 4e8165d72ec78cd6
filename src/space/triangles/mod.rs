//! An imported surface: triangles under a tree of boxes, built once for all its placements.

mod lines;
mod overlap;

pub use lines::Crossing;

use super::Bounds;
use super::box_tree::BoxTree;
use glam::{DAffine3, DMat3, DVec3};
use std::{fmt, sync::OnceLock};

/// Triangles in a leaf of the tree, at most.
const LEAF: usize = 8;
/// A triangle is a wall if the z of its normal is less than this.
const UPRIGHT: f64 = 0.1;
/// The share of a height field's area that may be walls or overhangs.
const STRAY_SHARE: f64 = 0.1;

pub type Triangle = [DVec3; 3];

pub struct Triangles {
    /// The file that they came from.
    pub name: String,
    all: Vec<Triangle>,
    /// By triangle, as far as the last that has one. Only pictures and exports show them.
    colours: Vec<Option<[u8; 3]>>,
    tree: BoxTree<LEAF>,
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
        let tree = BoxTree::new(all.len(), |number| Bounds::of(all[number]));
        Self { name, all, colours: Vec::new(), tree, openness: OnceLock::new() }
    }

    pub fn coloured(self, colours: Vec<Option<[u8; 3]>>) -> Self {
        Self { colours, ..self }
    }

    /// A triangle, with its colour if the file gives it one.
    pub fn face(&self, number: usize) -> (Triangle, Option<[u8; 3]>) {
        (self.all[number], self.colours.get(number).copied().flatten())
    }

    pub fn count(&self) -> usize {
        self.all.len()
    }

    pub fn bounds(&self) -> Bounds {
        self.tree.bounds()
    }

    /// Whether the surface, once turned, has one height at nearly every point, as land does.
    pub fn is_height_field(&self, turn: DMat3) -> bool {
        let [mut area, mut walls, mut plan] = [0.0; 3];
        for [first, second, third] in &self.all {
            let normal = 0.5 * (turn * (second - first)).cross(turn * (third - first));
            area += normal.length();
            plan += normal.z.abs();
            walls += if normal.z.abs() < UPRIGHT * normal.length() { normal.length() } else { 0.0 };
        }
        let extent = self.bounds().mapped(turn).size();
        walls <= STRAY_SHARE * area && plan <= (1.0 + STRAY_SHARE) * extent.x * extent.y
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
        self.tree.any(is_near, |number| {
            let [first, second, third] = self.all[number];
            let place = |corner| placed.transform_point3(corner);
            test([place(first), place(second), place(third)])
        })
    }
}
