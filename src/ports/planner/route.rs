//! One actor's planned route, kept up to date as the actor and the solids move.

use crate::space::{Goal, Hull, NoRoute, Router, Solids, Stretch};
use glam::{DVec3, IVec3};
use serde::{Deserialize, Serialize};

/// How far ahead, in voxels, a body cuts straight across its route.
const HORIZON: usize = 32;
/// Points by which a body that has been pushed aside goes back, before it plans again.
const RETREAT: usize = 8;
/// The points at a time that an actor of a large crowd takes from their field.
pub const STRETCH: usize = 2 * HORIZON;

/// What a `plan` asks for. Distances are in metres.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RouteRequest {
    pub goal: Goal,
    pub clearance: f64,
    pub leg: Option<f64>,
    pub budget: u32,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Route {
    pub request: RouteRequest,
    /// Each with the length of the route beyond it. There are none while a search is due.
    pub points: Vec<(DVec3, f64)>,
    /// The point to head for.
    pub next: usize,
    /// Of the whole, as it was planned.
    pub length: f64,
    pub failure: Option<NoRoute>,
    /// The voxels that the last search expanded.
    pub searched: u32,
    /// The searches since the `plan`, its own included.
    pub searches: u32,
    /// Whether it came from a field that several share.
    pub is_shared: bool,
    /// Where in that field it goes on, if it has more points than these.
    pub rest: Option<IVec3>,
}

/// A body among the solids.
#[derive(Clone, Copy)]
pub struct Traveller<'a> {
    pub solids: &'a Solids,
    pub hull: Hull,
    pub position: DVec3,
}

impl Route {
    pub fn new(request: RouteRequest) -> Self {
        Self {
            request,
            points: Vec::new(),
            next: 0,
            length: 0.0,
            failure: None,
            searched: 0,
            searches: 0,
            is_shared: false,
            rest: None,
        }
    }

    pub fn size(&self) -> usize {
        self.points.len()
    }

    /// The point to head for, and the length of the route beyond it.
    pub fn way(&self) -> Option<(DVec3, f64)> {
        self.points.get(self.next).copied()
    }

    pub fn needs_a_search(&self) -> bool {
        self.points.is_empty() && self.failure.is_none()
    }

    /// The voxel from which it needs more points, if it is running out of them.
    pub fn needs_more(&self) -> Option<IVec3> {
        self.rest.filter(|_| self.next + 1 == self.points.len())
    }

    /// Keeps up with the body, and drops the points if they no longer serve.
    pub fn update(&mut self, traveller: Traveller<'_>, do_solids_move: bool) {
        let Traveller { solids, hull, position } = traveller;
        if self.failure.is_none() && self.request.goal.holds(solids, hull, position) {
            self.points = vec![(position, 0.0)];
            self.next = 0;
            self.rest = None;
            return;
        }
        let is_open = |from: DVec3, to: DVec3| solids.leads_straight(hull, from, to);
        let ahead = self.points.get(self.next..).unwrap_or_default();
        let is_cut = do_solids_move && ahead.windows(2).any(|two| !is_open(two[0].0, two[1].0));
        let mut recent = (0..self.points.len().min(self.next + 1)).rev().take(RETREAT);
        match recent.find(|index| !is_cut && is_open(position, self.points[*index].0)) {
            Some(index) => self.next = index,
            None => self.points.clear(),
        }
        self.look_ahead(traveller);
    }

    /// Moves on to the farthest point in a straight line.
    pub fn look_ahead(&mut self, traveller: Traveller<'_>) {
        let Traveller { solids, hull, position } = traveller;
        let world = solids.world();
        let is_in_reach = |(point, _): &&(DVec3, f64)| {
            let voxels = hull.level(world.offset(position, *point)).length() / world.voxel;
            let radius = if voxels < 2.0 { hull.radius } else { self.request.clearance };
            // A walker's position is a radius above the ground.
            let raised = DVec3::Z * hull.legs.map_or(0.0, |_| radius - hull.radius);
            voxels <= HORIZON as f64
                && solids.leads_straight(
                    Hull { radius, ..hull },
                    position + raised,
                    *point + raised,
                )
        };
        self.next += self.points.iter().skip(self.next + 1).take_while(is_in_reach).count();
    }

    /// By A*, for this body alone.
    pub fn search(&mut self, traveller: Traveller<'_>) {
        let Traveller { solids, hull, position } = traveller;
        let RouteRequest { ref goal, clearance, leg, budget } = self.request;
        let mut router = Router::new(solids, hull, clearance, budget);
        let found = router.find(position, goal, leg).map(|points| {
            let mut points: Vec<_> = points.into_iter().map(|point| (point, 0.0)).collect();
            for index in (1..points.len()).rev() {
                let (point, beyond) = points[index];
                let before = &mut points[index - 1];
                before.1 = beyond + hull.level(solids.world().offset(before.0, point)).length();
            }
            Stretch { points, rest: None, searched: 0 }
        });
        self.begin(found, false);
        self.searched = budget - router.budget;
    }

    /// Takes the outcome of a search.
    pub fn begin(&mut self, found: Result<Stretch, NoRoute>, is_shared: bool) {
        let searches = self.searches.saturating_add(1);
        let blank = Self { searches, is_shared, ..Self::new(self.request.clone()) };
        *self = match found {
            Ok(Stretch { points, rest, searched }) => {
                Self { length: points[0].1, points, rest, searched, ..blank }
            }
            Err(failure) => Self { failure: Some(failure), ..blank },
        };
    }

    /// Takes the stretch that follows its points, and forgets those that are well behind.
    pub fn extend(&mut self, more: Stretch) {
        let behind = self.next.saturating_sub(RETREAT);
        self.points.drain(..behind);
        self.next -= behind;
        self.points.extend(more.points);
        self.rest = more.rest;
    }
}
