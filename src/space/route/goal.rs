//! Where a route is to end, and the voxels that this comes to.

use super::STEP;
use super::roadmap::{Roadmap, position_in};
use crate::base::limits;
use crate::space::{Bounds, Hull, Solids, chunk, floor};
use glam::{DVec3, IVec3};
use serde::{Deserialize, Serialize};
use std::hash::{Hash, Hasher};
use std::sync::Arc;

/// How far into a region a route leads, in voxels, where it cannot end at a voxel's centre there.
const INSETS: [f64; 2] = [0.25, 1e-3];
/// A region of up to so many voxels is looked through for room.
const SMALL_REGION: f64 = 65_536.0;

/// In metres. No part of it is NaN.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Goal {
    Point(DVec3),
    /// Any point of any of them.
    Regions(Arc<[Bounds]>),
}

/// Blocks of voxels, each by its lowest and its highest.
pub struct Blocks {
    blocks: Vec<[IVec3; 2]>,
    /// Height is then no part of a distance.
    walks: bool,
}

impl Eq for Goal {}

impl Hash for Goal {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let point = match self {
            Self::Point(point) => *point,
            Self::Regions(regions) => regions.first().map_or(DVec3::ZERO, |first| first.low),
        };
        (point + 0.0).to_array().map(f64::to_bits).hash(state);
    }
}

impl Goal {
    /// Whether a body is in one of its regions.
    pub fn holds(&self, solids: &Solids, body: Hull, position: DVec3) -> bool {
        let Self::Regions(regions) = self else { return false };
        regions.iter().map(|region| for_feet(solids, body, *region)).any(|region| {
            let feet = position - DVec3::Z * body.legs.map_or(0.0, |_| body.radius);
            let offset = solids.world().offset(solids.world().wrap(region.centre()), feet);
            offset.abs().cmple(0.5 * region.size()).all()
        })
    }

    /// The point itself, or one just inside a region, if the body can go straight to it from the last
    /// voxel of its route and is not there yet.
    pub(super) fn last_point(&self, solids: &Solids, body: Hull, last: IVec3) -> Option<DVec3> {
        let from = position_in(solids, body, last);
        let reached = |point: DVec3| {
            let point = if body.legs.is_some() { solids.footing(body, point)? } else { point };
            solids.leads_straight(body, from, point).then_some(point)
        };
        match self {
            Self::Point(point) => reached(*point),
            Self::Regions(_) if self.holds(solids, body, from) => None,
            Self::Regions(regions) => {
                let world = solids.world();
                let way_in = |region: &Bounds, inset: f64| {
                    let offset = world.offset(world.wrap(region.centre()), from);
                    let half = (0.5 * region.size() - inset * world.voxel).max(DVec3::ZERO);
                    body.level(offset.clamp(-half, half) - offset)
                };
                let ways = regions.iter().flat_map(|it| INSETS.map(|inset| way_in(it, inset)));
                ways.filter(|way| way.abs().max_element() <= 2.0 * world.voxel)
                    .filter_map(|way| reached(world.wrap(from + way)))
                    .find(|point| self.holds(solids, body, *point))
            }
        }
    }

    /// `None` for a point that has no voxel with room.
    pub(super) fn blocks(
        &self,
        solids: &Solids,
        body: Hull,
        roadmap: &mut Roadmap,
    ) -> Option<Blocks> {
        let blocks = match self {
            Self::Point(point) => {
                let speck = Hull { radius: 0.0, ..body };
                let point =
                    if body.legs.is_some() { solids.footing(speck, *point)? } else { *point };
                vec![[roadmap.doorstep(solids, speck, point)?; 2]]
            }
            Self::Regions(regions) => regions
                .iter()
                .filter_map(|it| voxels_of(solids, for_feet(solids, body, *it)))
                .flat_map(|block| self.ways_into(block, solids, body, roadmap))
                .collect(),
        };
        (!blocks.is_empty()).then_some(Blocks { blocks, walks: body.legs.is_some() })
    }

    /// A region's own block. If the body fits at none of its centres, as in a strip along a wall, then
    /// each voxel beside it from which the body can step in.
    fn ways_into(
        &self,
        [low, high]: [IVec3; 2],
        solids: &Solids,
        body: Hull,
        roadmap: &mut Roadmap,
    ) -> Vec<[IVec3; 2]> {
        if (high - low + 1).as_dvec3().element_product() > SMALL_REGION
            || chunk::coordinates(low, high).any(|voxel| roadmap.fits(solids, voxel))
        {
            return vec![[low, high]];
        }
        let margin = IVec3::new(1, 1, i32::from(!solids.world().planar));
        let beside = chunk::coordinates(low - margin, high + margin).map(|it| solids.wrap(it));
        let fitting = beside.filter(|voxel| roadmap.fits(solids, *voxel));
        fitting
            .filter(|it| self.last_point(solids, body, *it).is_some())
            .map(|it| [it; 2])
            .collect()
    }
}

/// A walker is in a region if any of its height is, give or take a voxel.
fn for_feet(solids: &Solids, body: Hull, region: Bounds) -> Bounds {
    let voxel = solids.world().voxel;
    body.legs.map_or(region, |legs| Bounds {
        low: region.low - DVec3::Z * (legs.height + voxel),
        high: region.high + DVec3::Z * 1.5 * voxel,
    })
}

/// Those whose centres are in it. Along an axis where none is, that which holds its middle.
fn voxels_of(solids: &Solids, region: Bounds) -> Option<[IVec3; 2]> {
    let world = solids.world();
    let far = DVec3::splat(limits::ROUTE_COORDINATE);
    let voxel_at = |point: DVec3| floor(point.clamp(-far, far));
    let low = -voxel_at(0.5 - region.low / world.voxel);
    let high = voxel_at(region.high / world.voxel - 0.5);
    let middle = voxel_at(region.centre() / world.voxel);
    let [mut low, mut high] = [low, high].map(|end| IVec3::select(low.cmpgt(high), middle, end));
    if let Some(size) = world.voxels() {
        low = IVec3::select(world.wrapping(), low, low.max(IVec3::ZERO));
        high = high.min(IVec3::select(world.wrapping(), low, IVec3::ZERO) + size - 1);
    }
    low.cmple(high).all().then_some([low, high])
}

impl Blocks {
    pub fn of_one(voxel: IVec3, walks: bool) -> Self {
        Self { blocks: vec![[voxel; 2]], walks }
    }

    pub fn volume(&self) -> f64 {
        self.blocks.iter().map(|[low, high]| (high - low + 1).as_dvec3().element_product()).sum()
    }

    pub fn voxels(&self) -> impl Iterator<Item = IVec3> {
        self.blocks.iter().flat_map(|[low, high]| chunk::coordinates(*low, *high))
    }

    pub fn hold(&self, solids: &Solids, voxel: IVec3) -> bool {
        self.ways_from(solids, voxel).any(|way| way == IVec3::ZERO)
    }

    /// The cost from a voxel if nothing were in the way.
    pub fn estimate(&self, solids: &Solids, from: IVec3) -> u64 {
        self.ways_from(solids, from).map(|way| self.cost_of(way)).min().unwrap_or(0)
    }

    /// To the nearest of its voxels.
    pub fn way_from(&self, solids: &Solids, from: IVec3) -> IVec3 {
        self.ways_from(solids, from).min_by_key(|way| self.cost_of(*way)).unwrap_or_default()
    }

    fn ways_from(&self, solids: &Solids, from: IVec3) -> impl Iterator<Item = IVec3> {
        let half = solids.period.map_or(IVec3::ZERO, |period| period.cells() / 2);
        self.blocks.iter().map(move |[low, high]| {
            let to = |end: IVec3| solids.wrap(end - from + half) - half;
            let past_low = solids.wrap(from - low);
            let is_within = past_low.cmpge(IVec3::ZERO) & past_low.cmple(high - low);
            let nearer = IVec3::select(to(*low).abs().cmple(to(*high).abs()), to(*low), to(*high));
            IVec3::select(is_within, IVec3::ZERO, nearer)
        })
    }

    fn cost_of(&self, way: IVec3) -> u64 {
        let way = if self.walks { way.with_z(0) } else { way };
        let mut sides = way.to_array().map(|side| side.unsigned_abs().into());
        sides.sort_unstable();
        let [short, middle, long]: [u64; 3] = sides;
        short * STEP[3] + (middle - short) * STEP[2] + (long - middle) * STEP[1]
    }
}
