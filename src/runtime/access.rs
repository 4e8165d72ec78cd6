//! What the rest of the crate may read of a simulation, beside what the library shows to all.

use super::Simulation;
use crate::base::diagnostic::Problem;
use crate::base::pool::Pool;
use crate::environment::{Handle, LifeEvent, View};
use crate::lang::Expr;
use crate::model::Model;
use crate::ports::{Call, Instruments};
use crate::scene::Scene;
use std::sync::Arc;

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

    /// Whether each condition of `expect.likely` holds now. One with no value does not.
    pub(crate) fn likely_outcomes(&self) -> Vec<bool> {
        let holds =
            |it: &Arc<Expr>| self.observer.value(it, self.context()).is_ok_and(|it| it.is_true());
        self.model.measures.likely.iter().map(holds).collect()
    }

    /// Whether any device holds anything.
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

    pub(super) fn call(&self, me: Handle) -> Call<'_> {
        Call { view: self.view(), devices: &self.devices, me }
    }
}
