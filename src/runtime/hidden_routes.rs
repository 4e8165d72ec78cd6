//! Finding out that a route was lost only because the voxels are too coarse for a door.

use super::Simulation;
use crate::base::diagnostic::Diagnostic;
use crate::ports::{RouteRequest, Traveller};
use crate::scene::Change;
use crate::space::Router;

/// These keep a second look to about a second.
const MOST_SOLID_VOXELS: u64 = 1 << 18;
const SEARCH_BUDGET: u32 = 1 << 18;

impl Simulation {
    /// A warning, if an actor now has no route and would have one on finer voxels.
    pub(super) fn hidden_route(&self) -> Option<Diagnostic> {
        let scene = self.scene();
        let (traveller, request) = self.devices.first_without_a_route(self.view())?;
        // Solids that move, or that are drawn voxel by voxel, would not be the same ones.
        if !scene.tracks.is_empty()
            || scene.follows_seed
            || traveller.solids.voxel_count() > MOST_SOLID_VOXELS
        {
            return None;
        }
        let mut finer = [2.0, 4.0].into_iter().map(|parts| scene.world.voxel / parts);
        let voxel =
            finer.find(|voxel| self.has_route_at(*voxel, traveller, request) == Some(true))?;
        let place = &traveller.position.to_array().map(|it| (it * 100.0).round() / 100.0)
            [..scene.world.axes()];
        let message = format!(
            "an actor at {place:?} has no route only because voxels of {} m close or narrow its way",
            scene.world.voxel
        );
        let hint = format!("set `world.voxel = {voxel}` or less");
        Some(Diagnostic::new(*scene.solid_spans.first()?, message, hint))
    }

    fn has_route_at(
        &self,
        voxel: f64,
        traveller: Traveller<'_>,
        request: &RouteRequest,
    ) -> Option<bool> {
        let mut sources = self.scene().sources.clone();
        let change =
            Change::parse(&mut sources, "--set", &format!("world.voxel={voxel:?}")).ok()?;
        let scene = self.scene().changed_from(sources, &[change]).ok()?;
        let solids = scene.scan_solids(&self.pool).ok()?;
        let mut router = Router::new(&solids, traveller.hull, request.clearance, SEARCH_BUDGET);
        Some(router.find(traveller.position, &request.goal, None).is_ok())
    }
}
