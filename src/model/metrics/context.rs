//! What metrics are worked out from, and with what.

use super::plan::Plan;
use crate::actor::{Automaton, ControlColumns, Engine};
use crate::base::math::{Key, Stream};
use crate::base::pool::Pool;
use crate::environment::View;
use crate::lang::operation::Failure;
use crate::lang::{Draw, Expr, Query, Value};
use crate::model::Model;
use std::sync::Arc;

#[derive(Clone, Copy)]
pub struct MetricContext<'a> {
    pub model: &'a Model,
    pub view: View<'a>,
    /// By kind, the control states and who is in which.
    pub automata: &'a [Automaton],
    pub controls: &'a [ControlColumns],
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
        let len = kinds.map(|kind| self.view.populations()[*kind as usize].census() as u32).sum();
        Value::Group { start: target, len }
    }

    pub(super) fn query(&self, query: Query, operands: &[Value]) -> Result<Value, Failure> {
        let Query::IsIn(process) = query else { return self.view.query(query, operands) };
        let actor = self.view.existing(operands[0])?;
        let automaton = &self.automata[actor.kind()];
        let state = automaton.state(self.controls[actor.kind()].state(actor.row()));
        let program = &automaton.program;
        let name = &self.view.vocabulary().processes[process as usize];
        let is_in = |(term, _)| program.definitions[program.whereabouts(term)].name == *name;
        Ok(Value::Boolean(state.unfolded.config.components().into_iter().any(is_in)))
    }

    pub(super) fn key(&self, draw: Draw) -> Key {
        Key::new(self.view.seed(), Stream::Scene).with(self.view.now()).with(draw.site)
    }
}
