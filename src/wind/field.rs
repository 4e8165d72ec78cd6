//! Velocities that differ from place to place, and a series of them in time.

use crate::space::{Period, Solids, World, chunk};
use glam::{DVec3, IVec3, Vec3};
use rstar::RTree;
use rstar::primitives::GeomWithData;
use std::sync::Arc;

/// The velocity between points is a mean of so many that are in sight, from among so many near by.
const POINTS_USED: usize = 8;
const POINTS_TRIED: usize = 40;

type Points = RTree<GeomWithData<[f64; 3], u32>>;

#[derive(Debug)]
pub struct WindField {
    places: Places,
    /// In m/s.
    velocities: Vec<Vec3>,
    mean: DVec3,
    mean_speed: f64,
}

#[derive(Debug)]
enum Places {
    /// The centres of so many cells, stretched over the world. x runs fastest.
    Grid(IVec3),
    Points(Arc<Points>),
}

#[derive(Clone, Debug)]
pub struct Series {
    /// There is at least one.
    pub frames: Arc<[WindField]>,
    /// Seconds from one frame to the next, if there are several.
    pub interval: Option<f64>,
    /// Whether the first follows the last. If not, the last is held.
    pub repeats: bool,
}

impl WindField {
    /// There must be a cell on each axis, and each velocity must be finite.
    pub fn on_grid(cells: IVec3, velocity_of: impl Fn(IVec3) -> Vec3) -> Self {
        let velocities = chunk::coordinates(IVec3::ZERO, cells - 1).map(velocity_of);
        Self::new(Places::Grid(cells), velocities.collect())
    }

    /// Each point is in metres. It shares the work of finding them with `earlier`, if that has the same.
    pub fn at_points(points: &[DVec3], velocities: Vec<Vec3>, earlier: Option<&Self>) -> Self {
        let is_same = |tree: &Points| {
            tree.size() == points.len()
                && tree.iter().all(|it| *it.geom() == points[it.data as usize].to_array())
        };
        let tree = match earlier.map(|earlier| &earlier.places) {
            Some(Places::Points(tree)) if is_same(tree) => tree.clone(),
            _ => {
                let numbered = points.iter().zip(0..);
                let all =
                    numbered.map(|(point, number)| GeomWithData::new(point.to_array(), number));
                Arc::new(RTree::bulk_load(all.collect()))
            }
        };
        Self::new(Places::Points(tree), velocities)
    }

    fn new(places: Places, velocities: Vec<Vec3>) -> Self {
        let all = || velocities.iter().map(|velocity| velocity.as_dvec3());
        let count = velocities.len() as f64;
        let mean = all().sum::<DVec3>() / count;
        let mean_speed = all().map(DVec3::length).sum::<f64>() / count;
        Self { places, velocities, mean, mean_speed }
    }

    pub(super) fn samples(&self) -> usize {
        self.velocities.len()
    }

    /// Its mean along each axis on which it blows mainly one way, and zero along the others.
    pub(super) fn prevailing(&self) -> DVec3 {
        self.mean.map(|part| if part.abs() > 0.5 * self.mean_speed { part } else { 0.0 })
    }

    pub(super) fn at(&self, solids: &Solids, position: DVec3) -> DVec3 {
        match &self.places {
            Places::Grid(cells) => self.between_cells(*cells, solids.world(), position),
            Places::Points(tree) => self.between_points(tree, solids, position),
        }
    }

    /// Linear between the centres of cells. Past the last centre it stays the same, or wraps.
    fn between_cells(&self, cells: IVec3, world: &World, position: DVec3) -> DVec3 {
        let size = world.size.expect("only a world with a size has a wind field");
        let mut place = position / size * cells.as_dvec3() - 0.5;
        if world.planar {
            place.z = 0.0;
        }
        let first = place.floor().as_ivec3();
        let share = place - place.floor();
        let fit = |cell: IVec3| {
            Period::new(world.wrapping(), cells).wrap(cell).clamp(IVec3::ZERO, cells - 1)
        };
        let low = fit(first);
        let high = fit(first.saturating_add(IVec3::ONE));
        let cell = |x, y, z| self.velocities[((z * cells.y + y) * cells.x + x) as usize].as_dvec3();
        let mix = |from: DVec3, to: DVec3, share: f64| from + (to - from) * share;
        let row = |y, z| mix(cell(low.x, y, z), cell(high.x, y, z), share.x);
        let layer = |z| mix(row(low.y, z), row(high.y, z), share.y);
        mix(layer(low.z), layer(high.z), share.z)
    }

    /// Shepard's mean with Franke and Little's weights. A point behind a solid is in other air.
    fn between_points(&self, tree: &Points, solids: &Solids, position: DVec3) -> DVec3 {
        let mut seen = Vec::with_capacity(POINTS_USED);
        for point in tree.nearest_neighbor_iter(position.to_array()).take(POINTS_TRIED) {
            let velocity = self.velocities[point.data as usize].as_dvec3();
            let offset = DVec3::from(*point.geom()) - position;
            if offset.length() < 1e-6 * solids.world().voxel {
                return velocity;
            }
            if solids.is_in_sight(position, offset) {
                seen.push((offset.length(), velocity));
            }
            if seen.len() == POINTS_USED {
                break;
            }
        }
        let Some(&(farthest, _)) = seen.last() else { return DVec3::ZERO };
        let (sum, weights) = seen.iter().fold((DVec3::ZERO, 0.0), |all, (distance, velocity)| {
            let root = 1.1 * farthest / distance - 1.0;
            (all.0 + velocity * (root * root), all.1 + root * root)
        });
        sum / weights
    }
}

impl Series {
    pub(super) fn mean_speed(&self) -> f64 {
        self.frames.iter().map(|frame| frame.mean_speed).fold(0.0, f64::max)
    }

    /// The frames before and after a moment, each with its share.
    pub(super) fn frames_at(&self, seconds: f64) -> [(f64, usize); 2] {
        let count = self.frames.len();
        let turns = self.interval.map_or(0.0, |interval| seconds / interval);
        let place = match self.repeats {
            true => turns.rem_euclid(count as f64),
            false => turns.clamp(0.0, (count - 1) as f64),
        };
        let before = place as usize;
        [(1.0 - place.fract(), before % count), (place.fract(), (before + 1) % count)]
    }
}
