//! A* over a body's roadmap.

use super::goal::{Blocks, Goal};
use super::roadmap::{Roadmap, position_in};
use super::{NoRoute, STEP, cost_of};
use crate::space::{Hull, Solids};
use glam::{DVec3, IVec3};
use rustc_hash::FxHashMap;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// A midpoint is reached from this share of a leg away.
const NEAR_ENOUGH: f64 = 0.5;

/// One search. Distances are in metres.
pub struct Router<'a> {
    solids: &'a Solids,
    body: Hull,
    roadmap: Roadmap,
    /// How many more voxels it may expand.
    pub budget: u32,
}

impl<'a> Router<'a> {
    /// The route keeps `clearance` from the solids, which is no less than the body's radius.
    pub fn new(solids: &'a Solids, body: Hull, clearance: f64, budget: u32) -> Self {
        let roadmap = Roadmap::new(solids, Hull { radius: clearance, ..body });
        Self { solids, body, roadmap, budget }
    }

    /// The points of a route, with a midpoint for each `leg` if one is given.
    pub fn find(
        &mut self,
        from: DVec3,
        to: &Goal,
        leg: Option<f64>,
    ) -> Result<Vec<DVec3>, NoRoute> {
        let Self { solids, body, .. } = *self;
        let start = self.roadmap.doorstep(solids, body, from);
        let ends = start.zip(to.blocks(solids, body, &mut self.roadmap));
        let (start, goal) = ends.ok_or(NoRoute::Unreachable)?;
        let direct = goal.way_from(solids, start).as_dvec3();
        let leg = leg.map(|leg| leg / solids.world().voxel);
        let stages = leg.map_or(1.0, |leg| (direct.length() / leg.max(1.0)).ceil()) as u32;
        // Half of the budget is kept for the last stage, which cannot be skipped.
        let share = self.budget / 2 / stages.max(1);
        let mut voxels = vec![start];
        for stage in (1..stages).take_while(|_| share > 0) {
            let along = direct * f64::from(stage) / f64::from(stages);
            let midpoint = solids.wrap(start + along.round().as_ivec3());
            let midpoint = Blocks::of_one(midpoint, self.roadmap.walks());
            let slack = (NEAR_ENOUGH * leg.unwrap_or(0.0) * STEP[1] as f64) as u64;
            match self.search(voxels[voxels.len() - 1], Some((&midpoint, slack)), &goal, share) {
                Ok(stage) => voxels.extend(stage),
                Err(NoRoute::OverBudget) => {}
                Err(unreachable) => return Err(unreachable),
            }
        }
        voxels.extend(self.search(voxels[voxels.len() - 1], None, &goal, self.budget)?);
        let last = to.last_point(solids, body, voxels[voxels.len() - 1]);
        let voxels = if stages > 1 { self.without_loops(&voxels) } else { voxels };
        Ok(voxels.into_iter().map(|at| position_in(solids, body, at)).chain(last).collect())
    }

    /// The voxels after `start` on a cheapest way to the goal, or to within some slack of a midpoint.
    fn search(
        &mut self,
        start: IVec3,
        midpoint: Option<(&Blocks, u64)>,
        goal: &Blocks,
        most: u32,
    ) -> Result<Vec<IVec3>, NoRoute> {
        let solids = self.solids;
        let (aim, slack) = midpoint.unwrap_or((goal, 0));
        let estimate = |from: IVec3| aim.estimate(solids, from).saturating_sub(slack);
        let least_left = self.budget.saturating_sub(most);
        // For each voxel, its cost so far and the voxel before it.
        let mut reached = FxHashMap::from_iter([(start, (0, start))]);
        let left = estimate(start);
        let mut open = BinaryHeap::from([Reverse((left, left, start.to_array()))]);
        let mut steps = Vec::new();
        while let Some(Reverse((total, left, at))) = open.pop() {
            let at = IVec3::from_array(at);
            let cost = total - left;
            if cost > reached[&at].0 {
                continue;
            }
            if midpoint.is_some() && left == 0 || goal.hold(solids, at) {
                let back = std::iter::successors(Some(at), |at| Some(reached[at].1));
                let mut way: Vec<_> = back.take_while(|at| *at != start).collect();
                way.reverse();
                return Ok(way);
            }
            if self.budget == least_left {
                return Err(NoRoute::OverBudget);
            }
            self.budget -= 1;
            self.roadmap.steps(solids, at, &mut steps);
            for &(way, next) in &steps {
                let cost = cost + cost_of(way);
                if reached.get(&next).is_none_or(|(known, _)| cost < *known) {
                    reached.insert(next, (cost, at));
                    let left = estimate(next);
                    open.push(Reverse((cost + left, left, next.to_array())));
                }
            }
        }
        Err(NoRoute::Unreachable)
    }

    /// A stage may go up a blind alley that the next comes back down, on the same voxels or beside them.
    fn without_loops(&mut self, voxels: &[IVec3]) -> Vec<IVec3> {
        let last_visit: FxHashMap<_, _> = voxels.iter().copied().zip(0..).collect();
        let mut steps = Vec::new();
        let onward = |index: &usize| {
            self.roadmap.steps(self.solids, voxels[*index], &mut steps);
            let straight = steps.iter().filter(|(way, _)| cost_of(*way) == STEP[1]);
            let beside = straight.filter_map(|(_, voxel)| last_visit.get(voxel));
            let next = last_visit[&voxels[*index]] + 1;
            (next < voxels.len()).then(|| beside.copied().fold(next, usize::max))
        };
        std::iter::successors(Some(0), onward).map(|index| voxels[index]).collect()
    }
}
