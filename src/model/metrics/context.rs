//! What metrics are worked out from, and with what.

use super::plan::Plan;
use crate::actor::Engine;
use crate::base::math::{Key, Stream};
use crate::base::pool::Pool;
use crate::environment::View;
use crate::lang::{Draw, Expr, Value};
use crate::model::Model;
use std::sync::Arc;

#[derive(Clone, Copy)]
pub struct MetricContext<'a> {
    pub model: &'a Model,
    pub view: View<'a>,
    pub pool: &'a Pool,
    pub engine: Engine,
}

impl MetricContext<'_> {
    /// That of one of the model's own runs, which stay where they are for as long as it lives.
    pub(super) fn plan(&self, run: &Expr) -> Arc<Plan> {
        let plans = &self.model.measures.plans;
        let address = std::ptr::from_ref(run).addr();
        let known = plans.get(&address).map(|plan| plan.clone());
        known.unwrap_or_else(|| {
            let plan = || Arc::new(Plan::new(run, self.view.world().planar));
            plans.entry(address).or_insert_with(plan).clone()
        })
    }

    /// The living of a kind or a tag, as a group.
    pub(super) fn everyone(&self, target: u32) -> Value {
        let kinds = self.view.vocabulary().kinds_of(target).iter();
        let len = kinds.map(|kind| self.view.populations()[*kind as usize].living() as u32).sum();
        Value::Group { start: target, len }
    }

    pub(super) fn key(&self, draw: Draw) -> Key {
        Key::new(self.view.seed(), Stream::Scene).with(self.view.now()).with(draw.site)
    }
}
