//! A grid of values that can tell at once how low and how high they go in any rectangle.

use crate::space::voxel_walk::VoxelWalk;
use glam::{DVec2, IVec2, IVec3, Vec3Swizzles};

/// Tiles that are read along each side of a rectangle, at most.
const TILES: i32 = 4;

#[derive(Debug)]
pub struct Cells<T> {
    size: IVec2,
    /// By x fastest.
    values: Vec<T>,
    /// The least and the greatest value in each tile of 2, 4, 8 … cells a side.
    levels: Vec<Vec<[T; 2]>>,
}

/// A scene is compared with itself at each event, so that must be quick.
impl<T: PartialEq> PartialEq for Cells<T> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other) || self.size == other.size && self.values == other.values
    }
}

impl<T: Copy + PartialOrd> Cells<T> {
    pub fn new([width, depth]: [usize; 2], values: Vec<T>) -> Self {
        assert!(!values.is_empty() && values.len() == width * depth);
        let size = IVec2::new(width as i32, depth as i32);
        let mut cells = Self { size, values, levels: Vec::new() };
        while cells.last_tile(cells.levels.len()) != IVec2::ZERO {
            let finer = cells.levels.len();
            let (end, last) = (cells.last_tile(finer), cells.last_tile(finer + 1));
            let tiles = (0..=last.y).flat_map(|y| (0..=last.x).map(move |x| IVec2::new(x, y)));
            let level = tiles.map(|it| cells.range_of_tiles(finer, 2 * it, (2 * it + 1).min(end)));
            cells.levels.push(level.collect());
        }
        cells
    }

    pub fn size(&self) -> IVec2 {
        self.size
    }

    /// Beyond an edge, that of the nearest cell.
    #[inline]
    pub fn get(&self, cell: IVec2) -> T {
        let cell = cell.clamp(IVec2::ZERO, self.size - 1);
        self.values[(cell.y * self.size.x + cell.x) as usize]
    }

    /// The least value and the greatest.
    pub fn extremes(&self) -> [T; 2] {
        self.tile(self.levels.len(), 0, 0)
    }

    /// Two values between which lie those of all the cells from one point to another.
    pub fn range(&self, low: DVec2, high: DVec2) -> [T; 2] {
        let [low, high] = [low, high].map(|it| it.as_ivec2().clamp(IVec2::ZERO, self.size - 1));
        let mut level = 0i32;
        while ((high >> level) - (low >> level)).max_element() >= TILES {
            level += 1;
        }
        self.range_of_tiles(level as usize, low >> level, high >> level)
    }

    fn last_tile(&self, level: usize) -> IVec2 {
        (self.size - 1) >> level as i32
    }

    fn tile(&self, level: usize, x: i32, y: i32) -> [T; 2] {
        let index = (y * (((self.size.x - 1) >> level) + 1) + x) as usize;
        if level == 0 { [self.values[index]; 2] } else { self.levels[level - 1][index] }
    }

    fn range_of_tiles(&self, level: usize, low: IVec2, high: IVec2) -> [T; 2] {
        let [mut least, mut most] = self.tile(level, low.x, low.y);
        for y in low.y..=high.y {
            for x in low.x..=high.x {
                let [lower, higher] = self.tile(level, x, y);
                least = if lower < least { lower } else { least };
                most = if higher > most { higher } else { most };
            }
        }
        [least, most]
    }
}

/// The stretch of a line that lies in one square of the unit grid.
pub(super) struct Leg {
    pub square: IVec2,
    pub start: f64,
    pub end: f64,
    /// That of the side by which the line came in, unless it began here.
    pub axis: Option<usize>,
}

/// Those that start within `length`. The last may end beyond it.
pub(super) fn legs(origin: DVec2, direction: DVec2, length: f64) -> impl Iterator<Item = Leg> {
    let mut walk = VoxelWalk::new(origin.extend(0.5), direction.extend(0.0));
    walk.voxel = crate::space::floor(origin.extend(0.0));
    let mut ahead = walk.distances_out_of(walk.voxel, walk.voxel + IVec3::ONE);
    std::iter::from_fn(move || {
        let (square, start, axis) = (walk.voxel.xy(), walk.distance, walk.axis);
        walk.step(&mut ahead);
        (start <= length && axis != Some(2)).then_some(Leg {
            square,
            start,
            end: walk.distance,
            axis,
        })
    })
}
