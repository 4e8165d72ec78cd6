//! Watching a run: what `last` and `ever` remember, and what has gone wrong so far.

use super::context::MetricContext;
use super::evaluation::{Evaluation, Held, Values};
use crate::base::diagnostic::Diagnostic;
use crate::lang::eval::Fault;
use crate::lang::{Datum, Expr, Value};
use rustc_hash::FxHashSet;
use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

/// A metric that nothing remembers is worked out only when it is asked for, and once an instant.
#[derive(Default)]
pub struct Observer {
    pub(super) last: Values,
    /// The metrics that `last` reads, as they were before this tick's events.
    pub(super) current: Values,
    /// For each `always` that has failed: its place, the first such tick, and its fault if it had one.
    pub(super) broken: Vec<(usize, u64, Option<Fault>)>,
    /// Whether `run.until` holds.
    pub has_ended: bool,
    notes: Mutex<Notes>,
}

/// What looking adds to.
#[derive(Clone, Default)]
pub(super) struct Notes {
    pub known: Values,
    pub held: Held,
    /// The first tick at which each of these was found to have no value, and why.
    pub gaps: BTreeMap<Valued, (u64, Fault)>,
}

/// What may be without a value, while the run goes on.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
pub enum Valued {
    Metric(usize),
    /// The `when` of this event.
    When(usize),
    Until,
}

impl Clone for Observer {
    fn clone(&self) -> Self {
        let Self { last, current, broken, has_ended, notes: _ } = self;
        Self {
            last: last.clone(),
            current: current.clone(),
            broken: broken.clone(),
            has_ended: *has_ended,
            notes: self.notes().clone().into(),
        }
    }
}

impl Observer {
    /// Must be called once when each tick is settled, and once before the first.
    pub fn observe(&mut self, context: MetricContext<'_>) {
        let measures = &context.model.measures;
        self.last = std::mem::take(&mut self.current);
        self.notice_change(context);
        let remember = |look: &mut Evaluation<'_>| {
            measures.remembered.iter().map(|index| (*index, look.measure(*index))).collect()
        };
        self.current = self.look(context, remember);
        for (index, condition) in measures.always.iter().enumerate() {
            if self.broken.iter().all(|broken| broken.0 != index) {
                let failure = self.look(context, |look| look.fails(condition));
                self.broken.extend(failure.map(|fault| (index, context.view.now(), fault)));
            }
        }
        self.forget_the_dead(context);
    }

    /// Must be called when an event or a fork has changed the world within a tick.
    pub fn notice_change(&mut self, context: MetricContext<'_>) {
        self.notes().known = self.current.clone();
        self.look(context, |look| {
            look.unwatched = context.model.measures.evers.keys().copied().collect();
            while let Some(site) = look.unwatched.last().copied() {
                look.watch(site);
            }
        });
    }

    /// Must be called once a tick's events have fired.
    pub fn judge_end(&mut self, context: MetricContext<'_>) {
        let until = context.model.measures.until.as_ref();
        self.has_ended = until.is_some_and(|until| self.holds(Valued::Until, until, context));
    }

    /// Done now and then, when enough may be dead to pay for it.
    fn forget_the_dead(&mut self, MetricContext { view, .. }: MetricContext<'_>) {
        let held = &mut self.notes().held;
        if view.now() % 256 == 255 && held.len() > view.living() / view.ranks().count() {
            let living: FxHashSet<_> =
                view.populations().iter().flat_map(|population| &population.ids).collect();
            held.retain(|(_, id)| id.is_none_or(|id| living.contains(&id)));
        }
    }

    pub(super) fn notes(&self) -> MutexGuard<'_, Notes> {
        self.notes.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn look<T>(
        &self,
        context: MetricContext<'_>,
        read: impl FnOnce(&mut Evaluation<'_>) -> T,
    ) -> T {
        let Notes { known, held, gaps } = &mut *self.notes();
        let before = known.len();
        let result =
            read(&mut Evaluation { context, last: &self.last, known, held, unwatched: Vec::new() });
        for (index, value) in known.iter().filter(|_| known.len() > before) {
            if let Err(fault) = value {
                gaps.entry(Valued::Metric(*index))
                    .or_insert_with(|| (context.view.now(), fault.clone()));
            }
        }
        result
    }

    /// A metric or a probe, by its place among the vocabulary's measures.
    pub fn measure(&self, index: usize, context: MetricContext<'_>) -> Result<Datum, Fault> {
        self.look(context, |look| look.measure(index))
    }

    /// What `last` gives a spec or a voxel's rule until the next tick is settled.
    pub fn for_specs(&self) -> impl Iterator<Item = (usize, Result<Datum, String>)> {
        self.current
            .iter()
            .map(|(index, value)| (*index, value.clone().map_err(|it| it.failure.what)))
    }

    /// One of the model's own expressions.
    pub fn value(&self, expr: &Expr, context: MetricContext<'_>) -> Result<Value, Fault> {
        self.look(context, |look| look.value(expr))
    }

    /// A condition with no value does not hold.
    pub fn holds(&self, what: Valued, condition: &Expr, context: MetricContext<'_>) -> bool {
        let note = |fault| _ = self.notes().gaps.entry(what).or_insert((context.view.now(), fault));
        self.value(condition, context).map_err(note).is_ok_and(Value::is_true)
    }

    /// Each metric and condition that has been found without a value, once.
    pub fn gaps(&self, context: MetricContext<'_>) -> Vec<Diagnostic> {
        let describe = |(what, (tick, fault)): (&Valued, &(u64, Fault))| {
            let name = match what {
                Valued::Metric(index) => {
                    format!("`{}`", context.model.vocabulary.measures[*index].0)
                }
                Valued::When(_) => "an event's `when`".into(),
                Valued::Until => "`run.until`".into(),
            };
            let message =
                format!("{name} first had no value at tick {tick}: {}", fault.failure.what);
            Diagnostic::new(fault.span, message, &*fault.failure.hint)
        };
        self.notes().gaps.iter().map(describe).collect()
    }

    /// Each `always` that has failed, and at the end of the run each `finally` that does.
    pub fn unmet(&self, context: MetricContext<'_>) -> Vec<Diagnostic> {
        let MetricContext { model, view, .. } = context;
        let always = self
            .broken
            .iter()
            .map(|(index, tick, fault)| (&model.measures.always[*index], *tick, fault.clone()));
        let is_over = self.has_ended || view.now() >= model.scene.run.ticks;
        let finally = model.measures.finally.iter().filter(|_| is_over).filter_map(|expr| {
            Some((expr, view.now(), self.look(context, |look| look.fails(expr))?))
        });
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
        always.chain(finally).map(describe).collect()
    }
}
