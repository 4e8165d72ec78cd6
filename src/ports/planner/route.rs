//! One actor's planned route, kept up to date as the actor and the solids move.

use crate::space::{NoRoute, Router, Solids};
use glam::DVec3;
use serde::{Deserialize, Serialize};

/// How far ahead, in voxels, a body cuts straight across its route.
const HORIZON: f64 = 32.0;
/// Points by which a body that has been pushed aside goes back, before it plans again.
const RETREAT: usize = 8;

/// What a `plan` asks for. Distances are in metres.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct RouteRequest {
    pub goal: DVec3,
    pub clearance: f64,
    pub leg: Option<f64>,
    pub budget: u32,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Route {
    request: RouteRequest,
    /// Each with the length of the route beyond it.
    points: Vec<(DVec3, f64)>,
    /// The point to head for.
    next: usize,
    pub failure: Option<NoRoute>,
    /// The voxels that the last search expanded.
    pub searched: u32,
    /// The searches since the `plan`, its own included.
    pub searches: u32,
}

impl Route {
    pub fn new(request: RouteRequest) -> Self {
        Self { request, points: Vec::new(), next: 0, failure: None, searched: 0, searches: 0 }
    }

    pub fn size(&self) -> usize {
        self.points.len()
    }

    /// The point to head for, the length of the route beyond it, and the whole length as planned.
    pub fn way(&self) -> Option<(DVec3, f64, f64)> {
        self.points.get(self.next).map(|(point, beyond)| (*point, *beyond, self.points[0].1))
    }

    /// Moves on to the farthest point in a straight line, and searches if the route does not serve.
    pub fn update(&mut self, solids: &Solids, position: DVec3, radius: f64, do_solids_move: bool) {
        if self.failure.is_some() {
            return;
        }
        let clearance = self.request.clearance;
        let is_open = |from: DVec3, to: DVec3, radius: f64| {
            solids.sweep(from, solids.world().offset(from, to), radius, &[]).is_none()
        };
        let is_cut = do_solids_move
            && (self.points[self.next..].windows(2))
                .any(|pair| !is_open(pair[0].0, pair[1].0, radius));
        let mut recent = (0..self.points.len().min(self.next + 1)).rev().take(RETREAT);
        match recent.find(|index| !is_cut && is_open(position, self.points[*index].0, radius)) {
            Some(index) => self.next = index,
            None => self.search(solids, position, radius),
        }
        let world = solids.world();
        let is_in_reach = |(point, _): &&(DVec3, f64)| {
            let distance = world.offset(position, *point).length();
            let width = if distance < 2.0 * world.voxel { radius } else { clearance };
            distance <= HORIZON * world.voxel && is_open(position, *point, width)
        };
        self.next += self.points.iter().skip(self.next + 1).take_while(is_in_reach).count();
    }

    fn search(&mut self, solids: &Solids, position: DVec3, radius: f64) {
        let RouteRequest { goal, clearance, leg, budget } = self.request;
        let mut router = Router::new(solids, clearance, budget);
        let found = router.find(position, radius, goal, leg);
        (self.searched, self.searches) = (budget - router.budget, self.searches.saturating_add(1));
        self.failure = found.as_ref().err().copied();
        self.next = 0;
        self.points = found.into_iter().flatten().map(|point| (point, 0.0)).collect();
        for index in (1..self.points.len()).rev() {
            let (point, beyond) = self.points[index];
            let before = &mut self.points[index - 1];
            before.1 = beyond + solids.world().offset(before.0, point).length();
        }
    }
}
