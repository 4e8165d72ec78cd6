//! The types of a scene's metrics, expectations and event conditions.

use super::ever::{self, Watched};
use super::plan::Plan;
use crate::base::diagnostic::{Diagnostic, Span};
use crate::base::limits;
use crate::lang::syntax::Name;
use crate::lang::{Expr, Form, Member, Precision, Query, Setting, Type, Vocabulary, check_formula};
use crate::scene::{Formula, Scene, Trigger};
use dashmap::DashMap;
use std::collections::BTreeMap;
use std::sync::Arc;

#[derive(Default)]
pub struct Measures {
    pub metrics: Vec<Arc<Expr>>,
    /// The metrics and probes that must be worked out at every tick, because `last` reads them.
    pub remembered: Vec<usize>,
    pub always: Vec<Arc<Expr>>,
    pub finally: Vec<Arc<Expr>>,
    pub likely: Vec<Arc<Expr>>,
    /// The condition that ends the run.
    pub until: Option<Arc<Expr>>,
    /// For each event: its condition, and the value of each change that reads the world.
    pub conditions: Vec<Option<Arc<Expr>>>,
    pub values: Vec<Vec<Option<Arc<Expr>>>>,
    /// By site.
    pub(super) evers: BTreeMap<u64, Watched>,
    /// For each run over a group that has been done, by its address.
    pub(super) plans: DashMap<usize, Arc<Plan>>,
}

impl Measures {
    /// Adds their names to the vocabulary, and gives an error for each that stands twice.
    pub fn declare(scene: &Scene, vocabulary: &mut Vocabulary) -> Vec<Diagnostic> {
        let mut errors = Vec::new();
        let names: Vec<_> = scene
            .metrics
            .iter()
            .map(|(name, _)| name)
            .chain(scene.probes.iter().map(|probe| &probe.name))
            .collect();
        for (index, name) in names.iter().enumerate() {
            if names[..index].iter().any(|other| other.text == name.text) {
                errors.push(Diagnostic::new(
                    name.span,
                    format!("`{}` is a metric already", name.text),
                    "rename one of them",
                ));
            }
            let ty = if index < scene.metrics.len() { Type::Unknown } else { Type::Number };
            Arc::make_mut(&mut vocabulary.measures).push((name.text.clone(), ty));
        }
        errors
    }

    /// Metrics read each other, so their types widen until none changes.
    pub fn widen_types(scene: &Scene, vocabulary: &mut Vocabulary) {
        loop {
            let before = vocabulary.measures.clone();
            for (index, (_, formula)) in scene.metrics.iter().enumerate() {
                let known = before[index].1;
                let found = typed(formula, Type::Unknown, scene, vocabulary);
                Arc::make_mut(&mut vocabulary.measures)[index].1 =
                    found.ok().and_then(|expr| known.join(expr.ty)).unwrap_or(known);
            }
            if vocabulary.measures == before {
                return;
            }
        }
    }

    /// Takes the first whose type is still unknown for a number, and says whether there was any.
    pub fn settle_a_type(vocabulary: &mut Vocabulary) -> bool {
        let mut measures = Arc::make_mut(&mut vocabulary.measures).iter_mut();
        measures.find(|it| it.1 == Type::Unknown).map(|it| it.1 = Type::Number).is_some()
    }

    /// Follows [`Self::declare`], and the checking of every spec.
    pub fn check(scene: &Scene, vocabulary: &mut Vocabulary, errors: &mut Vec<Diagnostic>) -> Self {
        Self::widen_types(scene, vocabulary);
        while Self::settle_a_type(vocabulary) {
            Self::widen_types(scene, vocabulary);
        }
        infer_precisions(scene, vocabulary);

        let mut check = |formula: &Formula, wanted: Type| {
            typed(formula, wanted, scene, vocabulary).unwrap_or_else(|found| {
                errors.extend(found);
                Expr::leaf(Form::Unknowable, wanted, formula.expression.span)
            })
        };
        let mut measures = Self {
            metrics: scene
                .metrics
                .iter()
                .zip(vocabulary.measures.iter())
                .map(|((_, formula), (_, ty))| check(formula, *ty))
                .collect(),
            always: scene
                .expect
                .always
                .iter()
                .map(|formula| check(formula, Type::Boolean))
                .collect(),
            likely: scene.expect.likely.iter().map(|it| check(&it.0, Type::Boolean)).collect(),
            finally: scene
                .expect
                .finally
                .iter()
                .map(|formula| check(formula, Type::Boolean))
                .collect(),
            until: scene.until.as_ref().map(|formula| check(formula, Type::Boolean)),
            ..Self::default()
        };
        for event in &scene.events {
            let condition = if let Trigger::When { condition, .. } = &event.trigger {
                Some(condition)
            } else {
                None
            };
            measures.conditions.push(condition.map(|condition| check(condition, Type::Boolean)));
            let value = |(change, formula): &(crate::scene::Change, Option<Formula>)| {
                let setting = vocabulary
                    .settings
                    .iter()
                    .find(|setting| change.keys().last() == Some(&setting.0.as_str()))?;
                // A kind is set by its name, which stands as it is.
                formula
                    .as_ref()
                    .filter(|_| !matches!(setting.1, Type::Kind | Type::Scent))
                    .map(|formula| check(formula, setting.1))
            };
            measures.values.push(event.changes.iter().map(value).collect());
        }
        for ((name, _), metric) in scene.metrics.iter().zip(&measures.metrics) {
            if metric.ty.is_fleeting() || metric.ty == Type::Actor {
                let message = format!(
                    "`{}` is {}, which cannot be recorded",
                    name.text,
                    vocabulary.describe(metric.ty)
                );
                errors.push(Diagnostic::new(
                    metric.span,
                    message,
                    "take its `count`, or one of its fields",
                ));
            }
        }
        errors.extend(measures.tangle(scene));
        measures.remembered = (0..vocabulary.measures.len())
            .filter(|index| {
                vocabulary.measures_read.contains(index) || measures.is_remembered(*index)
            })
            .collect();
        let mut evers = BTreeMap::new();
        measures.all().for_each(|expr| ever::gather(expr, &mut Vec::new(), &mut evers));
        Self { evers, ..measures }
    }

    /// Where a run over actors needs a result of all ranks that differs from member to member.
    pub fn nested_runs(&self, planar: bool) -> Vec<Span> {
        let mut spans = Vec::new();
        let mut within = |run: &Expr| {
            let plan = Plan::new(run, planar);
            for own in [&plan.filter].into_iter().chain(&plan.value) {
                own.walk(&mut |part| {
                    let is_of_all =
                        matches!(part.form, Form::Everyone(_) | Form::Query(Query::Clusters(_)));
                    spans.extend(is_of_all.then_some(part.span));
                });
            }
        };
        let is_a_run = |part: &Expr| {
            matches!(part.form, Form::Reduce(..))
                && part.operands[0].ty == Type::Group(Member::Actor)
        };
        self.all().for_each(|expr| {
            expr.walk(&mut |part| {
                if is_a_run(part) {
                    within(part)
                }
            })
        });
        spans.sort_unstable();
        spans.dedup();
        spans
    }

    pub fn all(&self) -> impl Iterator<Item = &Arc<Expr>> {
        let of_events = self.conditions.iter().chain(self.values.iter().flatten()).flatten();
        let conditions =
            self.always.iter().chain(&self.finally).chain(&self.likely).chain(&self.until);
        self.metrics.iter().chain(conditions).chain(of_events)
    }

    fn is_remembered(&self, index: usize) -> bool {
        self.all()
            .any(|expr| expr.has(&mut |part| part.form == Form::Measure { index, last: true }))
    }

    /// The error for a metric that needs its own present value, or that heads too long a chain.
    fn tangle(&self, scene: &Scene) -> Option<Diagnostic> {
        let awaited = |metric: &Expr, is_settled: &[bool]| {
            let mut found = None;
            metric.has(&mut |part| {
                if let Form::Measure { index, last: false } = part.form
                    && is_settled.get(index) == Some(&false)
                {
                    found = Some(index);
                }
                found.is_some()
            });
            found
        };
        let mut is_settled = vec![false; self.metrics.len()];
        for _ in 0..self.metrics.len().min(limits::METRIC_CHAIN) {
            is_settled =
                self.metrics.iter().map(|metric| awaited(metric, &is_settled).is_none()).collect();
        }
        let first = is_settled.iter().position(|is_settled| !is_settled)?;
        // What each waits for leads either round a circle or to the end of a chain.
        let mut is_passed = vec![false; self.metrics.len()];
        let circular =
            std::iter::successors(Some(first), |at| awaited(&self.metrics[*at], &is_settled))
                .find(|at| std::mem::replace(&mut is_passed[*at], true));
        let Name { text, span } = &scene.metrics[circular.unwrap_or(first)].0;
        Some(match circular {
            Some(_) => Diagnostic::new(
                *span,
                format!("`{text}` needs its own value"),
                format!("for its value a tick ago, write `last.{text}`"),
            ),
            None => Diagnostic::new(
                *span,
                format!("`{text}` heads a chain of more than {} metrics", limits::METRIC_CHAIN),
                "write some of them out in those that read them",
            ),
        })
    }
}

fn typed(
    formula: &Formula,
    wanted: Type,
    scene: &Scene,
    vocabulary: &Vocabulary,
) -> Result<Arc<Expr>, Vec<Diagnostic>> {
    let expr = check_formula(
        &formula.expression,
        wanted,
        Setting::Metric,
        formula.site,
        &scene.prelude,
        vocabulary,
    )?;
    Ok(expr.at(formula.expression.span))
}

/// A metric that another reads has the precision of its own expression. A probe has 32 bits.
fn infer_precisions(scene: &Scene, vocabulary: &mut Vocabulary) {
    let probes = scene.metrics.len()..vocabulary.measures.len();
    vocabulary.single_measures = probes.collect();
    for _ in 0..limits::METRIC_CHAIN {
        let before = vocabulary.single_measures.len();
        for (index, (_, formula)) in scene.metrics.iter().enumerate() {
            let expr = typed(formula, Type::Unknown, scene, vocabulary);
            if expr.is_ok_and(|it| it.ty.has_numbers() && it.precision == Some(Precision::Single)) {
                vocabulary.single_measures.insert(index);
            }
        }
        if vocabulary.single_measures.len() == before {
            return;
        }
    }
}

/// `None` if it has an error.
pub fn type_of(formula: &Formula, scene: &Scene, vocabulary: &Vocabulary) -> Option<Type> {
    typed(formula, Type::Unknown, scene, vocabulary).ok().map(|expr| expr.ty)
}
