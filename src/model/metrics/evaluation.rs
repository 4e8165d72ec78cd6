//! Working metrics out for one instant.

use super::context::MetricContext;
use super::ever::Watched;
use super::scan::Scan;
use crate::base::math::Key;
use crate::environment::{Handle, Nearby};
use crate::lang::eval::{Evaluator, Fault, Host};
use crate::lang::operation::Failure;
use crate::lang::{Datum, Draw, Expr, Field, Form, Query, Setting, Type, Value};
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::Arc;

/// Metrics and probes, by their places among the vocabulary's measures.
pub type Values = FxHashMap<usize, Result<Datum, Fault>>;
/// The site of an `ever` that has held, and the id for which it has if it is an actor's.
pub type Held = FxHashSet<(u64, Option<u32>)>;

pub struct Evaluation<'a> {
    pub context: MetricContext<'a>,
    /// Empty at tick 0.
    pub last: &'a Values,
    pub known: &'a mut Values,
    pub held: &'a mut Held,
    /// The `ever`s that have not seen this instant yet.
    pub unwatched: Vec<u64>,
}

impl Evaluation<'_> {
    pub fn measure(&mut self, index: usize) -> Result<Datum, Fault> {
        if let Some(known) = self.known.get(&index) {
            return known.clone();
        }
        let MetricContext { model, view, .. } = self.context;
        let value = match model.measures.metrics.get(index) {
            Some(metric) => {
                Evaluator::new(&mut *self, Setting::Metric, &model.vocabulary).stored(metric)
            }
            None => {
                let probe = &model.scene.probes[index - model.measures.metrics.len()];
                let found = view.scents()[probe.scent].concentration(view.solids(), probe.at);
                Ok(Datum::One(Value::Number(found.into())))
            }
        };
        self.known.insert(index, value.clone());
        value
    }

    pub fn value(&mut self, expr: &Expr) -> Result<Value, Fault> {
        let vocabulary = &self.context.model.vocabulary;
        Evaluator::new(self, Setting::Metric, vocabulary).finite(expr)
    }

    /// Nothing if a condition holds, and otherwise its fault if it had one.
    pub fn fails(&mut self, condition: &Expr) -> Option<Option<Fault>> {
        self.value(condition)
            .map_or_else(|fault| Some(Some(fault)), |value| (!value.is_true()).then_some(None))
    }

    /// Lets an `ever` see this instant, if it has not. A condition with no value does not hold.
    pub fn watch(&mut self, site: u64) {
        let Some(place) = self.unwatched.iter().rposition(|other| *other == site) else { return };
        self.unwatched.swap_remove(place);
        let context = self.context;
        match &context.model.measures.evers[&site] {
            Watched::Condition(_) if self.held.contains(&(site, None)) => {}
            Watched::Condition(condition) => {
                let holds = self.fails(condition).is_none();
                self.held.extend(holds.then_some((site, None)));
            }
            Watched::EachMember(run) => {
                let Ok(group) = self.value(&run.operands[0]) else { return };
                let plan = &context.plan(run);
                let mut evaluator =
                    Evaluator::new(&mut *self, Setting::Metric, &context.model.vocabulary);
                let inputs: Vec<_> = plan.inputs.iter().map(|it| evaluator.datum(it)).collect();
                let has_held = &|site, id| self.held.contains(&(site, Some(id)));
                let scan = Scan { context, run, plan, inputs: &inputs, has_held, lists: true };
                let ids = scan.of(group).ids;
                self.held.extend(ids.into_iter().map(|id| (site, Some(id))));
            }
        }
    }
}

impl Host for &mut Evaluation<'_> {
    fn read(&mut self, leaf: &Expr) -> Result<Datum, Fault> {
        let view = self.context.view;
        match leaf.form {
            Form::Now => view.read(leaf),
            Form::Measure { index, last: false } => self.measure(index),
            Form::Measure { index, last: true } => {
                let zero = || Ok(Datum::collect(leaf.ty, |_| Value::zero(leaf.ty.elements().0)));
                self.last.get(&index).cloned().unwrap_or_else(zero)
            }
            Form::Everyone(target) => Ok(Datum::One(self.context.everyone(target))),
            other => unreachable!("{other:?} does not stand in a metric"),
        }
    }

    fn key(&mut self, draw: Draw) -> Key {
        self.context.key(draw)
    }

    fn field(&mut self, field: Field, of: u32, ty: Type) -> Result<Value, Failure> {
        self.context.view.field(field, Handle(of), Handle::NOBODY, ty)
    }

    fn element(&mut self, var: u32, of: u32, index: usize) -> Result<Value, Failure> {
        self.context.view.element(var, Handle(of), index)
    }

    fn query(&mut self, query: Query, operands: &[Value]) -> Result<Value, Failure> {
        self.context.query(query, operands)
    }

    fn neighbours(&mut self, query: Query, operands: &[Value]) -> Result<Vec<u32>, Failure> {
        self.context.view.neighbours(query, operands, &mut Nearby::default())
    }

    fn ever(&mut self, site: u64, id: Option<u32>) -> bool {
        self.watch(site);
        self.held.contains(&(site, id))
    }

    fn inputs_of(&mut self, run: &Expr) -> Option<Arc<[Arc<Expr>]>> {
        Some(self.context.plan(run).inputs.clone())
    }

    fn run(
        &mut self,
        run: &Expr,
        group: Value,
        inputs: &[Result<Datum, Fault>],
    ) -> Result<Value, Fault> {
        let context = self.context;
        let has_held = &|site, id| self.held.contains(&(site, Some(id)));
        Scan { context, run, plan: &context.plan(run), inputs, has_held, lists: false }.value(group)
    }
}
