//! What metrics are worked out from, and with what.

use super::plan::Plan;
use crate::actor::Engine;
use crate::environment::View;
use crate::lang::{Draw, Expr, Value};
use crate::math::{Key, Stream};
use crate::model::Model;
use crate::pool::Pool;
use std::sync::Arc;

#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub model: &'a Model,
    pub view: View<'a>,
    pub pool: &'a Pool,
    pub engine: Engine,
}

impl Subject<'_> {
    /// That of one of the model's own runs, which stay where they are for as long as it lives.
    pub(super) fn plan(&self, run: &Expr) -> Arc<Plan> {
        let (plans, address) = (&self.model.measures.plans, std::ptr::from_ref(run).addr());
        let known = plans.get(&address).map(|plan| plan.clone());
        known.unwrap_or_else(|| {
            let plan = || Arc::new(Plan::new(run, self.view.world.planar));
            plans.entry(address).or_insert_with(plan).clone()
        })
    }

    /// The living of a kind or a tag, as a group.
    pub(super) fn everyone(&self, target: u32) -> Value {
        let kinds = self.view.vocabulary.kinds_of(target).iter();
        let len = kinds.map(|kind| self.view.herds[*kind as usize].living() as u32).sum();
        Value::Group { start: target, len }
    }

    pub(super) fn key(&self, draw: Draw) -> Key {
        Key::new(self.view.seed, Stream::Scene).with(self.view.now).with(draw.site)
    }
}
