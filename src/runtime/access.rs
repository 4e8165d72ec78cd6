//! What the rest of the crate may read of a simulation, beside what the library shows to all.

use super::Simulation;
use crate::base::diagnostic::Problem;
use crate::base::pool::Pool;
use crate::environment::layers::{Layer, TILE};
use crate::environment::{Handle, LifeEvent, View};
use crate::lang::Expr;
use crate::model::Model;
use crate::ports::{Call, Instruments};
use crate::scene::Scene;
use crate::space::Solids;
use glam::IVec3;
use std::sync::Arc;

/// A layer as numbers. True is 1.
#[derive(Clone, Copy)]
pub(crate) struct LayerVoxels<'a> {
    layer: &'a Layer,
    solids: &'a Solids,
}

impl LayerVoxels<'_> {
    /// The value of all air but the [`Self::others`].
    pub fn background(self) -> f64 {
        self.layer.number_of(self.layer.background)
    }

    /// Each of this rank's voxels of air with another value, in an order that depends on the state alone.
    pub fn others(self) -> impl Iterator<Item = (IVec3, f64)> {
        let Self { layer, solids } = self;
        let mut tiles: Vec<_> = layer.own_tiles().collect();
        tiles.sort_unstable_by_key(|tile| [tile.z, tile.y, tile.x]);
        tiles.into_iter().flat_map(move |tile| {
            let mut lanes = [0; TILE];
            layer.read(tile, &mut lanes);
            let air = layer.tiling.air(tile, solids);
            (0..TILE)
                .filter(move |at| air[*at] != 0 && lanes[*at] != layer.background)
                .map(move |at| (layer.tiling.voxel(tile, at), layer.number_of(lanes[at])))
        })
    }
}

impl Simulation {
    /// The scene and its specs, as events have left them.
    pub(crate) fn model(&self) -> &Model {
        &self.model
    }

    pub(crate) fn scene(&self) -> &Scene {
        &self.model.scene
    }

    /// The bodies, the solids and the air as they are now.
    pub(crate) fn view(&self) -> View<'_> {
        self.environment.view()
    }

    pub(crate) fn layer_voxels(&self, index: usize) -> LayerVoxels<'_> {
        LayerVoxels { layer: &self.view().layers()[index], solids: self.view().solids() }
    }

    /// The births, deaths and meals of the last tick.
    pub(crate) fn life_events(&self) -> &[LifeEvent] {
        &self.environment.life_events
    }

    pub(crate) fn instruments(&self, actor: Handle) -> Instruments<'_> {
        Instruments { call: self.call(actor), program: &self.model.programs[actor.kind()] }
    }

    /// What has been found amiss with the wind so far, the oldest first.
    pub(crate) fn wind_warnings(&self) -> Vec<Problem> {
        let remarks = self.environment.air.winds.remarks.iter().cloned();
        remarks.map(|remark| self.scene().sources.problem(remark)).collect()
    }

    /// What else has been found amiss in the ticks so far.
    pub(crate) fn late_warnings(&self) -> Vec<Problem> {
        let found = self.environment.air.too_fast.clone().into_iter().chain(self.hidden_route());
        found.map(|it| self.scene().sources.problem(it)).collect()
    }

    /// Whether each condition of `expect.likely` holds now. One with no value does not.
    pub(crate) fn likely_outcomes(&self) -> Vec<bool> {
        let holds =
            |it: &Arc<Expr>| self.observer.value(it, self.context()).is_ok_and(|it| it.is_true());
        self.model.measures.likely.iter().map(holds).collect()
    }

    /// Whether `run.until` holds.
    pub(crate) fn has_ended(&self) -> bool {
        self.observer.has_ended
    }

    /// Whether any device on this rank holds anything.
    pub(crate) fn has_device_states(&self) -> bool {
        !self.devices.are_empty()
    }

    /// How many the compiled code has left to the reference interpreter.
    #[cfg(any(test, feature = "fuzzing"))]
    pub(crate) fn slow_batches(&self) -> u64 {
        self.slow_batches
    }

    /// Its threads, which are free between two ticks.
    pub(crate) fn pool(&self) -> &Pool {
        &self.pool
    }

    pub(crate) fn shared_pool(&self) -> Arc<Pool> {
        self.pool.clone()
    }

    pub(super) fn call(&self, me: Handle) -> Call<'_> {
        Call { view: self.view(), devices: &self.devices, me }
    }
}
