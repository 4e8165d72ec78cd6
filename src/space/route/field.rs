//! Each voxel's distance from one goal, by Dijkstra's search outward from it.
//!
//! The search goes on only as far as someone asks. The order in which it settles the voxels is fixed,
//! so no answer depends on what was asked before, and a field can be thrown away at any time.

use super::goal::{Blocks, Goal};
use super::roadmap::{Roadmap, Step, position_in, widest_alike};
use super::tiles::Tiles;
use super::{NoRoute, STEP, cost_of};
use crate::base::limits;
use crate::space::{Hull, Solids};
use glam::{DVec3, IVec3};
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// The golden ratio's fraction, whose multiples are spread as evenly as any can be.
const GOLDEN: f64 = 0.618_033_988_749_895;

pub struct DistanceField {
    goal: Goal,
    blocks: Option<Blocks>,
    roadmap: Roadmap,
    nodes: Vec<Node>,
    places: Tiles<Option<u32>>,
    open: BinaryHeap<Reverse<(u64, u32)>>,
    settled: u32,
    steps: Vec<Step>,
}

#[derive(Clone, Copy)]
struct Node {
    voxel: IVec3,
    cost: u64,
    /// Its place, from 1, in the order of settling. It is 0 until then, and what follows is not yet known.
    rank: u32,
    /// The next node of its route, unless it is in the goal.
    onward: Option<u32>,
    /// The way to where that route next has to bend.
    to_bend: IVec3,
}

/// The first part of a route, or the whole.
pub struct Stretch {
    /// Each with the metres that the route goes on beyond it.
    pub points: Vec<(DVec3, f64)>,
    /// The voxel after the last of them, unless they reach the goal.
    pub rest: Option<IVec3>,
    /// The voxels that the search had settled when it came to the first.
    pub searched: u32,
}

impl DistanceField {
    /// The hull for a field that serves every body which has the same roadmap as this one.
    pub fn hull_for(solids: &Solids, hull: Hull) -> Hull {
        Hull { radius: widest_alike(hull, solids), ..hull }
    }

    pub fn new(solids: &Solids, hull: Hull, goal: Goal) -> Self {
        let mut roadmap = Roadmap::new(solids, hull);
        let blocks = goal.blocks(solids, hull, &mut roadmap);
        Self {
            goal,
            blocks,
            roadmap,
            nodes: Vec::new(),
            places: Tiles::default(),
            open: BinaryHeap::new(),
            settled: 0,
            steps: Vec::new(),
        }
    }

    /// In voxels.
    pub fn size(&self) -> usize {
        self.nodes.len()
    }

    /// The voxel at which a body joins the field.
    pub fn doorstep(&mut self, solids: &Solids, body: Hull, position: DVec3) -> Option<IVec3> {
        self.roadmap.doorstep(solids, body, position)
    }

    /// Grows with the distance from a voxel to the goal, if nothing were in the way.
    pub fn remoteness(&self, solids: &Solids, voxel: IVec3) -> u64 {
        self.blocks.as_ref().map_or(0, |blocks| blocks.estimate(solids, voxel))
    }

    /// At most `points` of the route from a voxel, if that is among the first `most` to be settled.
    pub fn route(
        &mut self,
        solids: &Solids,
        body: Hull,
        start: IVec3,
        most: u32,
        points: usize,
    ) -> Result<Stretch, NoRoute> {
        let first = self.search(solids, start, most.min(limits::ROUTE_SEARCH as u32))?;
        let onward = |node: &Node| node.onward.map(|next| self.nodes[next as usize]);
        let mut nodes = std::iter::successors(Some(first), onward);
        let taken: Vec<_> = nodes.by_ref().take(points).collect();
        let rest = nodes.next().map(|node| node.voxel);

        let world = solids.world();
        let any_end = self.blocks.as_ref().and_then(|blocks| blocks.voxels().next());
        let end = taken.last().filter(|_| rest.is_none()).map(|it| it.voxel).or(any_end);
        let end = end.unwrap_or(start);
        let last = self.goal.last_point(solids, body, end);
        let tail = |last| body.level(world.offset(position_in(solids, body, end), last)).length();
        let tail = last.map_or(0.0, tail);
        let point = |node: Node| {
            let metres = node.cost as f64 / STEP[1] as f64 * world.voxel;
            (position_in(solids, body, node.voxel), metres + tail)
        };
        let last = last.filter(|_| rest.is_none()).map(|last| (last, 0.0));
        let points = taken.into_iter().map(point).chain(last).collect();
        Ok(Stretch { points, rest, searched: first.rank })
    }

    fn search(&mut self, solids: &Solids, start: IVec3, most: u32) -> Result<Node, NoRoute> {
        let blocks = self.blocks.as_ref().ok_or(NoRoute::Unreachable)?;
        if blocks.volume() > f64::from(most) {
            return Err(NoRoute::OverBudget);
        }
        if self.nodes.is_empty() {
            let seeds: Vec<_> =
                blocks.voxels().filter(|it| self.roadmap.fits(solids, *it)).collect();
            for seed in seeds {
                self.offer(solids.wrap(seed), 0);
            }
        }
        let mut found = self.settled_at(start);
        while found.is_none() && self.settled <= most {
            let Reverse((_, place)) = self.open.pop().ok_or(NoRoute::Unreachable)?;
            if self.nodes[place as usize].rank == 0 {
                self.settle(solids, place);
                found = Some(self.nodes[place as usize]).filter(|node| node.voxel == start);
            }
        }
        found.filter(|node| node.rank <= most).ok_or(NoRoute::OverBudget)
    }

    fn settled_at(&mut self, voxel: IVec3) -> Option<Node> {
        self.places.at(voxel).map(|place| self.nodes[place as usize]).filter(|node| node.rank > 0)
    }

    fn offer(&mut self, voxel: IVec3, cost: u64) -> u32 {
        let place = *self.places.at(voxel).get_or_insert_with(|| {
            let node = Node { voxel, cost: u64::MAX, rank: 0, onward: None, to_bend: IVec3::ZERO };
            self.nodes.push(node);
            self.nodes.len() as u32 - 1
        });
        let node = &mut self.nodes[place as usize];
        if cost < node.cost {
            node.cost = cost;
            self.open.push(Reverse((cost, place)));
        }
        place
    }

    fn settle(&mut self, solids: &Solids, place: u32) {
        let Node { voxel, cost, .. } = self.nodes[place as usize];
        let mut steps = std::mem::take(&mut self.steps);
        self.roadmap.steps(solids, voxel, &mut steps);
        let mut cheapest = [(IVec3::ZERO, 0); 26];
        let mut count = 0;
        for &(way, next) in &steps {
            let next = self.offer(next, cost + cost_of(way));
            if self.nodes[next as usize].cost + cost_of(way) == cost {
                cheapest[count] = (way, next);
                count += 1;
            }
        }
        self.steps = steps;
        self.settled += 1;
        let (onward, to_bend) = self.straightest(&cheapest[..count]).unzip();
        let node = &mut self.nodes[place as usize];
        *node = Node { rank: self.settled, onward, to_bend: to_bend.unwrap_or_default(), ..*node };
    }

    /// Of steps that are equally cheap, the one that keeps to the straight line to the next bend, and
    /// the way to that bend. Always taking the first would draw a crowd onto the axes and diagonals.
    fn straightest(&self, steps: &[(IVec3, u32)]) -> Option<(u32, IVec3)> {
        let to_bend = |(way, next): &(IVec3, u32)| {
            let beyond = self.nodes[*next as usize].to_bend;
            let goes_on =
                steps.len() > 1 || beyond.signum() == *way && beyond.cross(*way) == IVec3::ZERO;
            if goes_on { way + beyond } else { *way }
        };
        let to_bend =
            steps.iter().map(to_bend).min_by_key(|way| way.as_i64vec3().length_squared())?;
        let longest = f64::from(to_bend.abs().max_element());
        let dither = (longest * GOLDEN).fract();
        let wanted = (to_bend.abs().as_dvec3() / longest + dither).as_ivec3() * to_bend.signum();
        let (_, next) = steps.iter().min_by_key(|(way, _)| way.distance_squared(wanted))?;
        Some((*next, to_bend))
    }
}
