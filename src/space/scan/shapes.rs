//! The shapes themselves, kept beside their voxels, so that a ray can find their true surface.
//!
//! All is in voxels.

use super::flatten::{Piece, Pieces};
use super::paint::{SLICE_HEIGHT, remaining};
use super::probe::Probe;
use crate::space::box_tree::BoxTree;
use crate::space::solids::floor;
use crate::space::{Bounds, Period, World, chunk};
use glam::DVec3;
use std::sync::OnceLock;

/// A ray starts this little off its true place, so that it runs along no edge.
const NUDGE: DVec3 = DVec3::new(1.414_213_7e-7, 1.732_050_9e-7, 0.0);
/// Of two surfaces that are this close along a ray, the later solid's shows.
const FLUSH: f64 = 1e-5;
/// In a wrapped world, a shape that reaches over more laps than this has too many copies to try.
const LAPS: f64 = 4.0;
/// A normal is measured by two more rays, this far aside, which start this far before the surface.
const ASIDE: f64 = 1e-5;
const RUN_UP: f64 = 0.05;

pub struct Shapes {
    world: World,
    period: Option<Period>,
    pieces: Pieces,
    /// For each material, whether its shapes are known. Those of the rest are just their voxels.
    is_exact: Vec<bool>,
    has_inexact: bool,
    /// The places of the pieces that are terrain.
    terrains: Vec<usize>,
    tree: OnceLock<BoxTree<1>>,
}

/// Where a ray enters a shape.
#[derive(Clone, Copy, Debug)]
pub struct Strike {
    pub distance: f64,
    pub material: u16,
    piece: usize,
    /// In the copy of the world that holds the piece.
    point: DVec3,
}

impl Shapes {
    pub fn none(world: World) -> Self {
        Self::new(world, Pieces::default())
    }

    pub(super) fn new(world: World, pieces: Pieces) -> Self {
        let is_near = |piece: &Piece| {
            let Bounds { low, high } = piece.primitive.bounds;
            let far = low.abs().max(high.abs());
            world.voxel_period().is_none_or(|period| period.laps(far).max_element() <= LAPS)
        };
        let materials = pieces.solid.iter().map(|(_, piece)| usize::from(piece.material) + 1);
        let mut is_exact = vec![false; materials.max().unwrap_or(0)];
        pieces.solid.iter().for_each(|(_, piece)| is_exact[usize::from(piece.material)] = true);
        let mut has_inexact = false;
        for (_, piece) in pieces.solid.iter().filter(|(_, it)| !it.is_exact || !is_near(it)) {
            is_exact[usize::from(piece.material)] = false;
            has_inexact = true;
        }
        let is_terrain = |place: &usize| pieces.solid[*place].1.primitive.is_terrain(&world);
        let terrains = (0..pieces.solid.len()).filter(is_terrain).collect();
        Self {
            world,
            period: world.voxel_period(),
            pieces,
            is_exact,
            has_inexact,
            terrains,
            tree: OnceLock::new(),
        }
    }

    #[inline]
    pub fn is_exact(&self, material: u16) -> bool {
        self.is_exact.get(usize::from(material)) == Some(&true)
    }

    pub fn has_inexact(&self) -> bool {
        self.has_inexact
    }

    pub fn has_terrain(&self) -> bool {
        !self.terrains.is_empty()
    }

    /// The first entry into a shape, within `range` along a unit direction.
    pub fn first_strike(&self, origin: DVec3, direction: DVec3, range: f64) -> Option<Strike> {
        let origin = self.nudged(origin);
        let Some(period) = self.period else { return self.in_one_copy(origin, direction, range) };
        let lap = f64::from(period.ends().min_element());
        let mut start = 0.0;
        while start < range {
            let length = lap.min(range - start);
            let from = origin + start * direction;
            let copies = self.copies_meeting(Bounds::of([from, from + length * direction]));
            let strikes =
                copies.filter_map(|shift| self.in_one_copy(from - shift, direction, length));
            if let Some(strike) = strikes.min_by(|a, b| a.distance.total_cmp(&b.distance)) {
                return Some(Strike { distance: start + strike.distance, ..strike });
            }
            start += lap;
        }
        None
    }

    /// The unit normal at a strike, against the ray that made it.
    pub fn normal(&self, strike: Strike, direction: DVec3) -> DVec3 {
        let piece = &self.pieces.solid[strike.piece].1;
        if let Some(normal) =
            piece.primitive.normal_of_box(strike.point).filter(|_| piece.is_whole())
        {
            return normal;
        }
        let (left, up) = direction.any_orthonormal_pair();
        let tangent = |aside: DVec3| {
            let from = strike.point + ASIDE * aside - RUN_UP * direction;
            let depth = self.entry(piece, from, direction, 2.0 * RUN_UP)? - RUN_UP;
            Some(aside + depth / ASIDE * direction)
        };
        let normal = tangent(left).zip(tangent(up)).map(|(left, up)| left.cross(up).normalize());
        normal.map_or(-direction, |normal| -normal * normal.dot(direction).signum())
    }

    /// Whether a point is inside a shape.
    pub fn holds(&self, point: DVec3) -> bool {
        let point = self.nudged(point);
        let mut spans = Vec::new();
        self.copies_meeting(Bounds::of([point])).any(|shift| {
            let probe = Probe { origin: point - shift, direction: DVec3::X, length: 1 };
            let is_inside = |place: usize| {
                remaining(&self.pieces, &self.pieces.solid[place].1, &probe, &mut spans);
                spans.iter().any(|(start, end)| *start < 0.0 && *end > 0.0)
            };
            self.tree().any(|bounds| bounds.meets(Bounds::of([probe.origin])), is_inside)
        })
    }

    /// The height of the highest terrain that is over a point, and whether that is a mere sheet.
    pub fn terrain_over(&self, point: DVec3) -> Option<(f64, bool)> {
        let over = |place: &usize| {
            let piece = &self.pieces.solid[*place].1;
            let top = piece.primitive.bounds.high.z + 1.0;
            let from = self.nudged(point).with_z(top);
            let depth = self.entry(piece, from, DVec3::NEG_Z, top - point.z)?;
            Some((top - depth, piece.primitive.imported().is_some()))
        };
        self.terrains.iter().filter_map(over).max_by(|a, b| a.0.total_cmp(&b.0))
    }

    fn nudged(&self, point: DVec3) -> DVec3 {
        if self.world.planar { (point + NUDGE).with_z(SLICE_HEIGHT) } else { point + NUDGE }
    }

    /// Over the pieces that are exact.
    fn tree(&self) -> &BoxTree<1> {
        self.tree.get_or_init(|| {
            let exact = self.pieces.solid.iter().map(|(_, piece)| self.is_exact(piece.material));
            let places = (0..).zip(exact).filter(|(_, is_exact)| *is_exact).map(|(place, _)| place);
            BoxTree::over(places.collect(), |place| {
                self.pieces.solid[place].1.primitive.bounds.grown(DVec3::splat(FLUSH))
            })
        })
    }

    /// The whole periods by which the shapes can be moved to meet a block.
    fn copies_meeting(&self, block: Bounds) -> impl Iterator<Item = DVec3> {
        let all = self.tree().bounds();
        let period = self.period.filter(|_| !all.is_empty());
        let laps = |way: DVec3| period.map_or(glam::IVec3::ZERO, |it| floor(it.laps(way)));
        let cells = period.map_or(DVec3::ZERO, |period| period.cells().as_dvec3());
        chunk::coordinates(-laps(all.high - block.low), laps(block.high - all.low))
            .map(move |lap| lap.as_dvec3() * cells)
    }

    fn in_one_copy(&self, origin: DVec3, direction: DVec3, range: f64) -> Option<Strike> {
        let mut first: Option<Strike> = None;
        self.tree().along_ray(origin, direction, 0.0, range, |place, left| {
            let piece = &self.pieces.solid[place].1;
            let shows = |distance: &f64| {
                first.is_none_or(|first| place > first.piece || *distance < first.distance - FLUSH)
            };
            let Some(distance) = self.entry(piece, origin, direction, left).filter(shows) else {
                return left;
            };
            let point = origin + distance * direction;
            first = Some(Strike { distance, material: piece.material, piece: place, point });
            range.min(distance + FLUSH)
        });
        first
    }

    fn entry(&self, piece: &Piece, origin: DVec3, direction: DVec3, range: f64) -> Option<f64> {
        let probe = Probe { origin, direction, length: range as i32 };
        if piece.is_whole()
            && let Some(crossing) = piece.primitive.first_crossing(&probe, range)
        {
            return crossing;
        }
        let mut spans = Vec::new();
        remaining(&self.pieces, piece, &probe, &mut spans);
        let starts = spans.into_iter().map(|(start, _)| start);
        starts.filter(|start| (0.0..=range).contains(start)).min_by(f64::total_cmp)
    }
}
