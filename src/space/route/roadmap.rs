//! The voxels at whose centres a body fits, and the steps between them.
//!
//! A sphere steps to any of the 8 or 26 neighbours, if it fits at every corner of the box that the
//! step spans. The gap to a voxel is least at such a corner, so the whole step is clear. A walker
//! steps likewise from floor to floor. Every step can also be taken backward.

use super::tiles::Tiles;
use crate::base::limits;
use crate::space::ground::Floor;
use crate::space::walking::Walker;
use crate::space::{Hull, Solids, chunk};
use glam::{DVec3, IVec2, IVec3};

/// In voxels. A body cannot pass where it would only just touch.
const SPARE: f64 = 1e-3;
const WAYS: [IVec2; 4] = [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y];

/// A step's way, which for a walker is level, and the voxel that it ends in.
pub type Step = (IVec3, IVec3);

/// Worked out as it is needed. Every call must be given the same solids.
pub struct Roadmap {
    /// With the clearance for its radius.
    hull: Hull,
    /// A bit for each point of a voxel at which the body fits: see [`point_bit`].
    room: Tiles<Option<u16>>,
    /// For each of the [`WAYS`] that a walker can go, by how many levels it rises.
    exits: Tiles<Option<[Option<i16>; 4]>>,
}

/// For the point that is half of `way` from a voxel's centre.
fn point_bit(way: IVec2) -> u16 {
    1 << (way + 1).dot(IVec2::new(1, 3))
}

/// The widest clearance, in metres, that has the same roadmap as a hull's own. The gap from a point
/// of the roadmap to a voxel is a whole number of half voxels along each axis.
pub fn widest_alike(hull: Hull, solids: &Solids) -> f64 {
    let world = solids.world();
    let own = 2.0 * (hull.radius / world.voxel + SPARE);
    let gaps = (0..=own as u32 + 2).filter(|gap| hull.legs.is_some() || *gap == 0 || gap % 2 == 1);
    let is_flat = world.planar || hull.legs.is_some();
    let mut least = u32::MAX;
    for x in gaps.clone() {
        for y in gaps.clone() {
            let squares = gaps
                .clone()
                .take(if is_flat { 1 } else { usize::MAX })
                .map(|z| x * x + y * y + z * z);
            least = squares.filter(|square| f64::from(*square) > own * own).fold(least, u32::min);
        }
    }
    (0.5 * f64::from(least).sqrt() - 2.0 * SPARE) * world.voxel
}

impl Roadmap {
    pub fn new(solids: &Solids, hull: Hull) -> Self {
        let hull = Hull { radius: hull.radius + SPARE * solids.world().voxel, ..hull };
        Self { hull, room: Tiles::default(), exits: Tiles::default() }
    }

    pub fn walks(&self) -> bool {
        self.hull.legs.is_some()
    }

    #[inline]
    pub fn fits(&mut self, solids: &Solids, voxel: IVec3) -> bool {
        self.room(solids, voxel) & point_bit(IVec2::ZERO) != 0
    }

    /// Fills `steps` with those from a voxel that fits.
    pub fn steps(&mut self, solids: &Solids, at: IVec3, steps: &mut Vec<Step>) {
        steps.clear();
        if self.walks() {
            return self.strides(solids, at, steps);
        }
        let reach = IVec3::new(1, 1, i32::from(!solids.world().planar));
        let bit = |way: IVec3| 1u32 << (way + 1).dot(IVec3::new(1, 3, 9));
        let ways = || chunk::coordinates(-reach, reach);
        let free =
            ways().filter(|way| self.fits(solids, at + *way)).fold(0, |all, way| all | bit(way));
        let is_all_free = free.count_ones() as i32 == (2 * reach + 1).element_product();
        for way in ways().filter(|way| *way != IVec3::ZERO) {
            let mut corners = chunk::coordinates(way.min(IVec3::ZERO), way.max(IVec3::ZERO));
            if is_all_free || corners.all(|corner| free & bit(corner) != 0) {
                steps.push((way, solids.wrap(at + way)));
            }
        }
    }

    /// The nearest voxel that fits, of those that a body at this position can go straight to.
    pub fn doorstep(&mut self, solids: &Solids, body: Hull, position: DVec3) -> Option<IVec3> {
        let world = solids.world();
        if position.abs().max_element() > limits::ROUTE_COORDINATE * world.voxel {
            return None;
        }
        let walker = body.walker(solids);
        let home = match walker {
            Some(walker) => walker.floor_at(position)?.voxel,
            None => solids.is_clear(position, 0.0).then(|| world.voxel_at(position))?,
        };
        let widest = (self.hull.radius / world.voxel) as i32 + 2;
        [0, 1, widest].into_iter().find_map(|side| {
            let reach = IVec3::new(side, side, if world.planar { 0 } else { side });
            let mut around: Vec<_> = chunk::coordinates(home - reach, home + reach)
                .map(|voxel| solids.wrap(voxel))
                .filter(|voxel| self.fits(solids, *voxel))
                .map(|voxel| (position_in(solids, body, voxel), voxel))
                .collect();
            let distance = |point: DVec3| world.offset(position, point).length_squared();
            around.sort_by(|a, b| distance(a.0).total_cmp(&distance(b.0)));
            let is_open =
                |(point, _): &(DVec3, IVec3)| solids.leads_straight(body, position, *point);
            around.into_iter().find(is_open).map(|(_, voxel)| voxel)
        })
    }

    #[inline]
    fn room(&mut self, solids: &Solids, voxel: IVec3) -> u16 {
        let voxel = solids.wrap(voxel);
        let hull = self.hull;
        *self.room.at(voxel).get_or_insert_with(|| match hull.walker(solids) {
            Some(walker) => walker.ground.floor(voxel).map_or(0, |floor| room_on(walker, floor)),
            None if solids.is_clear(position_in(solids, hull, voxel), hull.radius) => u16::MAX,
            None => 0,
        })
    }

    /// Across a corner, a walker must be able to pass on either side of it.
    fn strides(&mut self, solids: &Solids, at: IVec3, steps: &mut Vec<Step>) {
        for (first, second) in (0..4).zip([1, 2, 3, 0]) {
            let Some(one) = self.exit(solids, at, first) else { continue };
            steps.push((WAYS[first].extend(0), one));
            let Some(other) = self.exit(solids, at, second) else { continue };
            let Some(across) = self.exit(solids, one, second) else { continue };
            let way = WAYS[first] + WAYS[second];
            let turned = WAYS[second] - WAYS[first];
            let mut corners =
                [(at, way), (one, turned), (other, -turned), (across, -way)].into_iter();
            if self.exit(solids, other, first) == Some(across)
                && corners.all(|(voxel, corner)| self.room(solids, voxel) & point_bit(corner) != 0)
            {
                steps.push((way.extend(0), across));
            }
        }
    }

    fn exit(&mut self, solids: &Solids, at: IVec3, way: usize) -> Option<IVec3> {
        let exits = match *self.exits.at(at) {
            Some(exits) => exits,
            None => {
                let exits = WAYS.map(|way| self.rise_along(solids, at, way));
                *self.exits.at(at).insert(exits)
            }
        };
        Some(solids.wrap(at + WAYS[way].extend(exits[way]?.into())))
    }

    fn rise_along(&mut self, solids: &Solids, at: IVec3, way: IVec2) -> Option<i16> {
        let ground = self.hull.walker(solids)?.ground;
        let from = ground.floor(at)?;
        let to = ground.step(from, way)?;
        let is_open = self.room(solids, at) & point_bit(way) != 0
            && self.room(solids, to.voxel) & point_bit(-way) != 0
            && self.fits(solids, to.voxel)
            && ground.step(to, -way) == Some(from);
        i16::try_from(to.voxel.z - at.z).ok().filter(|_| is_open)
    }
}

fn room_on(walker: Walker<'_>, floor: Floor) -> u16 {
    let ways: [_; 9] = std::array::from_fn(|at| IVec2::new(at as i32 % 3, at as i32 / 3) - 1);
    if !walker.ground.has_headroom(floor) {
        return 0;
    }
    let is_clear = walker.is_clear(floor, ways.map(|way| floor.centre() + 0.5 * way.as_dvec2()));
    ways.into_iter().zip(is_clear).filter(|it| it.1).fold(0, |all, (way, _)| all | point_bit(way))
}

/// The position of a body that is at a voxel of its roadmap.
pub fn position_in(solids: &Solids, body: Hull, voxel: IVec3) -> DVec3 {
    let world = solids.world();
    let standing = body.walker(solids).and_then(|walker| {
        walker.ground.floor(voxel).map(|floor| world.wrap(walker.position_over(floor)))
    });
    standing.unwrap_or(world.centre_of(voxel))
}
