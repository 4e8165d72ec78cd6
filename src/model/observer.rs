//! Watching a run: metrics, probes and expectations. Watching changes nothing.

use super::Model;
use super::measures::has_ever;
use crate::diagnostic::{Diagnostic, Error};
use crate::environment::{Handle, View};
use crate::lang::eval::{Evaluator, Fault, Host};
use crate::lang::operation::{Failure, Precision};
use crate::lang::{Draw, Expr, Field, Form, Type, Value};
use crate::math::{Key, Stream};
use rustc_hash::{FxHashMap, FxHashSet};

/// What `last` and `ever` remember. Any other metric is worked out only when it is asked for.
#[derive(Default)]
pub struct Observer {
    pub(super) last: FxHashMap<usize, Value>,
    pub(super) current: FxHashMap<usize, Result<Value, Fault>>,
    /// Each site of an `ever`, with the id for which it has held, or -1.
    pub(super) ever: FxHashSet<(u64, i64)>,
    /// For each `always` that has failed: its place, the first such tick, and its fault if it had one.
    pub(super) broken: Vec<(usize, u64, Option<Fault>)>,
    /// Whether `run.until` holds.
    pub has_ended: bool,
}

/// One look at the world.
struct Look<'a> {
    model: &'a Model,
    view: View<'a>,
    observer: &'a Observer,
    known: FxHashMap<usize, Result<Value, Fault>>,
    newly_held: Vec<(u64, i64)>,
}

impl Observer {
    /// Must be called once when each tick is settled, and once before the first.
    pub fn observe(&mut self, model: &Model, view: View<'_>) {
        let measures = &model.measures;
        self.last
            .extend(self.current.drain().filter_map(|(index, value)| Some((index, value.ok()?))));
        let mut look = self.look(model, view);
        measures.remembered.iter().for_each(|index| drop(look.measure(*index)));
        let conditions =
            measures.conditions.iter().chain(measures.values.iter().flatten()).flatten();
        conditions
            .chain(&measures.finally)
            .chain(&measures.until)
            .filter(|expr| has_ever(expr))
            .for_each(|expr| drop(look.value(expr)));
        let unbroken = measures
            .always
            .iter()
            .enumerate()
            .filter(|(index, _)| self.broken.iter().all(|broken| broken.0 != *index));
        let broken: Vec<_> = unbroken
            .filter_map(|(index, expr)| Some((index, view.now, look.fails(expr)?)))
            .collect();
        let Look { mut known, newly_held, .. } = look;
        known.retain(|index, _| measures.remembered.contains(index));
        self.current = known;
        self.broken.extend(broken);
        self.ever.extend(newly_held);
        self.forget_the_dead(view);
    }

    /// Must be called once a tick's events have fired.
    pub fn judge_end(&mut self, model: &Model, view: View<'_>) -> Result<(), Error> {
        if let Some(until) = &model.measures.until {
            let value = self.value(until, model, view);
            self.has_ended =
                value.map_err(|fault| model.failure(view.now, fault.into()))?.is_true();
        }
        Ok(())
    }

    /// Done now and then, when enough may be dead to pay for it.
    fn forget_the_dead(&mut self, view: View<'_>) {
        if view.now % 256 == 255 && self.ever.len() > view.living() {
            let living: FxHashSet<_> =
                view.herds.iter().flat_map(|herd| &herd.ids).map(|id| i64::from(*id)).collect();
            self.ever.retain(|(_, id)| *id < 0 || living.contains(id));
        }
    }

    fn look<'a>(&'a self, model: &'a Model, view: View<'a>) -> Look<'a> {
        Look { model, view, observer: self, known: self.current.clone(), newly_held: Vec::new() }
    }

    /// A metric or a probe, by its place among the vocabulary's measures.
    pub fn measure(&self, index: usize, model: &Model, view: View<'_>) -> Result<Value, Fault> {
        self.look(model, view).measure(index)
    }

    pub(super) fn value(&self, expr: &Expr, model: &Model, view: View<'_>) -> Result<Value, Fault> {
        self.look(model, view).value(expr)
    }

    /// Each `always` that has failed, and at the end of the run each `finally` that does.
    pub fn unmet(&self, model: &Model, view: View<'_>) -> Vec<Diagnostic> {
        let (measures, mut look) = (&model.measures, self.look(model, view));
        let always = self
            .broken
            .iter()
            .map(|(index, tick, fault)| (&measures.always[*index], *tick, fault.clone()));
        let finally =
            measures.finally.iter().filter(|_| self.has_ended || view.now >= model.scene.run.ticks);
        let failures: Vec<_> = always
            .chain(finally.filter_map(|expr| Some((expr, view.now, look.fails(expr)?))))
            .collect();
        let describe =
            |(expr, tick, fault): (&std::sync::Arc<Expr>, u64, Option<Fault>)| match fault {
                Some(Fault { span, failure }) => Diagnostic::new(
                    span,
                    format!("an expectation has no value at tick {tick}: {}", failure.what),
                    failure.hint,
                ),
                None => {
                    Diagnostic::new(expr.span, format!("this does not hold at tick {tick}"), "")
                }
            };
        failures.into_iter().map(describe).collect()
    }
}

impl Look<'_> {
    fn measure(&mut self, index: usize) -> Result<Value, Fault> {
        if let Some(known) = self.known.get(&index) {
            return known.clone();
        }
        let (metrics, view) = (&self.model.measures.metrics, self.view);
        let value = match metrics.get(index) {
            Some(metric) => self.value(metric),
            None => {
                let probe = &self.model.scene.probes[index - metrics.len()];
                Ok(Value::Number(
                    view.air.fields[probe.scent]
                        .concentration(view.world.voxel_at(probe.at))
                        .into(),
                ))
            }
        };
        self.known.insert(index, value.clone());
        value
    }

    fn value(&mut self, expr: &Expr) -> Result<Value, Fault> {
        let vocabulary = &self.model.vocabulary;
        Evaluator::new(self, Precision::Double, vocabulary).finite(expr)
    }

    /// Nothing if a condition holds, and otherwise its fault if it had one.
    fn fails(&mut self, condition: &Expr) -> Option<Option<Fault>> {
        self.value(condition)
            .map_or_else(|fault| Some(Some(fault)), |value| (!value.is_true()).then_some(None))
    }
}

impl Host for &mut Look<'_> {
    fn read(&mut self, leaf: &Expr) -> Result<Value, Fault> {
        Ok(match leaf.form {
            Form::Now => Value::Integer(self.view.now as i64),
            Form::Measure { index, last: false } => self.measure(index)?,
            Form::Measure { index, .. } => {
                self.observer.last.get(&index).copied().unwrap_or(Value::from_lanes(leaf.ty, |_| 0))
            }
            Form::Everyone(target) => {
                let herds = self
                    .view
                    .vocabulary
                    .kinds_of(target)
                    .iter()
                    .map(|kind| &self.view.herds[*kind as usize]);
                Value::Group { start: target, len: herds.map(|herd| herd.living() as u32).sum() }
            }
            other => unreachable!("{other:?} does not stand in a metric"),
        })
    }

    fn key(&mut self, draw: Draw) -> Key {
        Key::new(self.view.seed, Stream::Scene).with(self.view.now).with(draw.site)
    }

    fn field(&mut self, field: Field, of: u32, ty: Type) -> Result<Value, Failure> {
        self.view.field(field, Handle(of), Handle::NOBODY, ty)
    }

    fn member(&mut self, target: u32, place: u32) -> u32 {
        let mut row = place as usize;
        for herd in self
            .view
            .vocabulary
            .kinds_of(target)
            .iter()
            .map(|kind| &self.view.herds[*kind as usize])
        {
            if row < herd.living() {
                return Handle::new(herd.kind, row).0;
            }
            row -= herd.living();
        }
        Handle::NOBODY.0
    }

    fn ever(&mut self, site: u64, id: i64, holds: bool) -> bool {
        let held = self.observer.ever.contains(&(site, id));
        self.newly_held.extend((holds && !held).then_some((site, id)));
        holds || held
    }
}
