//! A* through the centres of the voxels in which a sphere fits.
//!
//! A step goes to any of the 8 or 26 neighbours, if the sphere fits at every corner of the box that
//! the step spans. The gap to a voxel is least at such a corner, so the whole step is clear.

use super::{Solids, chunk};
use crate::base::limits;
use glam::{DVec3, IVec3};
use rustc_hash::FxHashMap;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// The cost of a step along one, two and three axes. Integers make ties exact.
const STEP: [u64; 4] = [0, 1_000_000, 1_414_214, 1_732_051];
/// In voxels. A body cannot pass where it would only just touch.
const SPARE: f64 = 1e-3;
/// A midpoint is reached from this share of a leg away.
const NEAR_ENOUGH: f64 = 0.5;

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum NoRoute {
    Unreachable,
    OverBudget,
}

/// One search. Distances are in metres.
pub struct Router<'a> {
    solids: &'a Solids,
    clearance: f64,
    /// How many more voxels it may expand.
    pub budget: u32,
    fits: FxHashMap<IVec3, bool>,
}

impl<'a> Router<'a> {
    pub fn new(solids: &'a Solids, clearance: f64, budget: u32) -> Self {
        Self { solids, clearance, budget, fits: FxHashMap::default() }
    }

    /// The points of a route for a body of this radius, with a midpoint for each `leg` if one is given.
    pub fn find(
        &mut self,
        from: DVec3,
        radius: f64,
        to: DVec3,
        leg: Option<f64>,
    ) -> Result<Vec<DVec3>, NoRoute> {
        let world = self.solids.world;
        let ends = self.doorstep(from, radius).zip(self.doorstep(to, 0.0));
        let (start, goal) = ends.ok_or(NoRoute::Unreachable)?;
        let direct = self.between(start, goal).as_dvec3();
        let leg = leg.map(|leg| leg / world.voxel);
        let stages = leg.map_or(1.0, |leg| (direct.length() / leg.max(1.0)).ceil()) as u32;
        // Half of the budget is kept for the last stage, which cannot be skipped.
        let share = self.budget / 2 / stages.max(1);
        let mut voxels = vec![start];
        for stage in (1..stages).take_while(|_| share > 0) {
            let along = direct * f64::from(stage) / f64::from(stages);
            let midpoint = self.wrapped(start + along.round().as_ivec3());
            let slack = (NEAR_ENOUGH * leg.unwrap_or(0.0) * STEP[1] as f64) as u64;
            match self.search(voxels[voxels.len() - 1], midpoint, slack, goal, share) {
                Ok(stage) => voxels.extend(stage),
                Err(NoRoute::OverBudget) => {}
                Err(unreachable) => return Err(unreachable),
            }
        }
        voxels.extend(self.search(voxels[voxels.len() - 1], goal, 0, goal, self.budget)?);
        let mut points: Vec<_> = self.without_loops(&voxels).map(|at| self.centre(at)).collect();
        let last = self.centre(goal);
        if self.solids.sweep(last, world.offset(last, to), radius, &[]).is_none() {
            points.push(to);
        }
        Ok(points)
    }

    /// The voxels after `start` on a cheapest way to within `slack` of `aim`, or to `goal`.
    fn search(
        &mut self,
        start: IVec3,
        aim: IVec3,
        slack: u64,
        goal: IVec3,
        most: u32,
    ) -> Result<Vec<IVec3>, NoRoute> {
        let reach = IVec3::new(1, 1, i32::from(!self.solids.world.planar));
        let least_left = self.budget.saturating_sub(most);
        // For each voxel, its cost so far and the voxel before it.
        let mut reached = FxHashMap::from_iter([(start, (0, start))]);
        let left = self.estimate(start, aim).saturating_sub(slack);
        let mut open = BinaryHeap::from([Reverse((left, left, start.to_array()))]);
        while let Some(Reverse((total, left, at))) = open.pop() {
            let at = IVec3::from_array(at);
            let cost = total - left;
            if cost > reached[&at].0 {
                continue;
            }
            if left == 0 || at == goal {
                let back = std::iter::successors(Some(at), |at| Some(reached[at].1));
                let mut way: Vec<_> = back.take_while(|at| *at != start).collect();
                way.reverse();
                return Ok(way);
            }
            if self.budget == least_left {
                return Err(NoRoute::OverBudget);
            }
            self.budget -= 1;
            let bit = |step: IVec3| 1u32 << (step + 1).dot(IVec3::new(1, 3, 9));
            let free = chunk::coordinates(-reach, reach)
                .filter(|step| self.fits(at + *step))
                .fold(0, |free, step| free | bit(step));
            for step in chunk::coordinates(-reach, reach) {
                let mut corners = chunk::coordinates(step.min(IVec3::ZERO), step.max(IVec3::ZERO));
                let next = self.wrapped(at + step);
                let cost = cost + STEP[step.abs().element_sum() as usize];
                if corners.all(|corner| free & bit(corner) != 0)
                    && reached.get(&next).is_none_or(|(known, _)| cost < *known)
                {
                    reached.insert(next, (cost, at));
                    let left = self.estimate(next, aim).saturating_sub(slack);
                    open.push(Reverse((cost + left, left, next.to_array())));
                }
            }
        }
        Err(NoRoute::Unreachable)
    }

    /// The cost if nothing were in the way.
    fn estimate(&self, from: IVec3, to: IVec3) -> u64 {
        let mut sides = self.between(from, to).to_array().map(|side| side.unsigned_abs().into());
        sides.sort_unstable();
        let [short, middle, long]: [u64; 3] = sides;
        short * STEP[3] + (middle - short) * STEP[2] + (long - middle) * STEP[1]
    }

    /// A stage may go up a blind alley that the next comes back down, on the same voxels or beside them.
    fn without_loops(&self, voxels: &[IVec3]) -> impl Iterator<Item = IVec3> {
        let last_visit: FxHashMap<_, _> = voxels.iter().copied().zip(0..).collect();
        let onward = move |index: &usize| {
            let steps = IVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
            let beside =
                steps.filter_map(|step| last_visit.get(&self.wrapped(voxels[*index] + step)));
            let next = last_visit[&voxels[*index]] + 1;
            (next < voxels.len()).then(|| beside.copied().fold(next, usize::max))
        };
        std::iter::successors(Some(0), onward).map(|index| voxels[index])
    }

    /// The nearest voxel that fits, of those that a body at this point can go straight to.
    fn doorstep(&mut self, point: DVec3, radius: f64) -> Option<IVec3> {
        let solids = self.solids;
        let world = self.solids.world;
        let is_far_out = point.abs().max_element() > limits::ROUTE_COORDINATE * world.voxel;
        if is_far_out || !solids.is_clear(point, 0.0) {
            return None;
        }
        let home = world.voxel_at(point);
        let widest = (self.clearance / world.voxel) as i32 + 2;
        [0, 1, widest].into_iter().find_map(|side| {
            let reach = IVec3::new(side, side, if world.planar { 0 } else { side });
            let mut around: Vec<_> = chunk::coordinates(home - reach, home + reach)
                .map(|voxel| self.wrapped(voxel))
                .map(|voxel| (world.offset(point, self.centre(voxel)), voxel))
                .collect();
            around.sort_by(|a, b| a.0.length_squared().total_cmp(&b.0.length_squared()));
            let is_open = |(way, voxel): &(DVec3, IVec3)| {
                self.fits(*voxel) && solids.sweep(point, *way, radius, &[]).is_none()
            };
            around.into_iter().find(is_open).map(|(_, voxel)| voxel)
        })
    }

    fn fits(&mut self, voxel: IVec3) -> bool {
        let voxel = self.wrapped(voxel);
        let solids = self.solids;
        let centre = self.centre(voxel);
        let radius = self.clearance + SPARE * solids.world.voxel;
        *self.fits.entry(voxel).or_insert_with(|| solids.is_clear(centre, radius))
    }

    fn centre(&self, voxel: IVec3) -> DVec3 {
        let centre = (voxel.as_dvec3() + 0.5) * self.solids.world.voxel;
        if self.solids.world.planar { centre.with_z(0.0) } else { centre }
    }

    fn wrapped(&self, voxel: IVec3) -> IVec3 {
        self.solids.wrap(voxel)
    }

    fn between(&self, from: IVec3, to: IVec3) -> IVec3 {
        let half = self.solids.period.map_or(IVec3::ZERO, |period| period.cells() / 2);
        self.wrapped(to - from + half) - half
    }
}
