//! Running over every actor of a kind or a tag, on all threads.
//!
//! Kernels do the rows that they can. The interpreter does the rest, and says what a fault is.

use super::context::MetricContext;
use super::plan::{Plan, fits_a_lane};
use super::quantile::quantile_of_all;
use crate::actor::{Engine, ROWS_AT_ONCE, Scratch};
use crate::base::math::Key;
use crate::base::pool::Pool;
use crate::environment::{Handle, Nearby, Population};
use crate::lang::eval::{Evaluator, Fault, Host};
use crate::lang::operation::Failure;
use crate::lang::precision::from_halves;
use crate::lang::total::{Best, Total};
use crate::lang::{
    Cell, Datum, Draw, Expr, Field, Form, Precision, Query, Reduction, Setting, Type, Value,
};
use fearless_simd::{Simd, dispatch};
use std::ops::Range;
use std::sync::Arc;

/// The rows of a task, if a kernel does them, and if the interpreter does.
const COMPILED_ROWS: usize = 16 * ROWS_AT_ONCE;
const INTERPRETED_ROWS: usize = 256;
/// Fewer rows are quicker to interpret than to set a kernel up for.
const FEW_ROWS: usize = 8;

pub struct Scan<'a> {
    pub context: MetricContext<'a>,
    pub run: &'a Expr,
    pub plan: &'a Plan,
    pub inputs: &'a [Result<Datum, Fault>],
    /// Whether the `ever` at a site has held for an id.
    pub has_held: &'a (dyn Fn(u64, u32) -> bool + Sync),
    /// Whether to list the members that pass the filter. One with a fault then does not pass.
    pub lists: bool,
}

/// What some of the members came to.
#[derive(serde::Serialize, serde::Deserialize)]
pub struct Findings {
    count: i64,
    total: Total,
    best: Best,
    /// Each value, for a quantile. They stay on their rank.
    #[serde(skip)]
    values: Vec<f64>,
    pub ids: Vec<u32>,
    /// That of the member with the lowest id.
    fault: Option<(u32, Fault)>,
}

impl Scan<'_> {
    pub fn of(&self, group: Value) -> Findings {
        let Value::Group { start: target, .. } = group else { unreachable!("a group is checked") };
        let view = self.context.view;
        let fits = |input: &Result<Datum, Fault>| matches!(input, Ok(Datum::One(it)) if fits_a_lane(*it) && it.is_finite());
        let is_compiled = self.context.engine == Engine::Compiled
            && self.plan.formula.is_some()
            && self.inputs.iter().all(fits);
        let size = if is_compiled { COMPILED_ROWS } else { INTERPRETED_ROWS };
        let populations = view
            .vocabulary()
            .kinds_of(target)
            .iter()
            .map(|kind| &view.populations()[*kind as usize]);
        let tasks = populations.flat_map(|population| {
            parts(0..population.living(), size).map(move |rows| (population, rows))
        });
        let work = |(population, rows): (&Population, Range<usize>)| {
            let mut findings = self.nothing();
            let mut scratch = Scratch::default();
            let mut nearby = Nearby::default();
            for rows in parts(rows, ROWS_AT_ONCE) {
                let tries = is_compiled && rows.len() >= FEW_ROWS;
                if !tries
                    || self.compute(population, rows.clone(), &mut scratch, &mut findings).is_none()
                {
                    rows.for_each(|row| {
                        self.interpret(
                            Handle::new(population.kind, row),
                            &mut nearby,
                            &mut findings,
                        )
                    });
                }
            }
            findings
        };
        let members = group.members().len();
        let parts = if members > size {
            self.context.pool.map(tasks, work)
        } else {
            tasks.map(work).collect()
        };
        parts.into_iter().reduce(Findings::merged).unwrap_or_else(|| self.nothing())
    }

    fn reduction(&self) -> Reduction {
        let Form::Reduce(reduction, _) = self.run.form else { unreachable!("it has a plan") };
        reduction
    }

    fn nothing(&self) -> Findings {
        let greatest = matches!(self.reduction(), Reduction::Best { greatest: true, .. });
        Findings {
            count: 0,
            total: Total::default(),
            best: Best::new(greatest),
            values: Vec::new(),
            ids: Vec::new(),
            fault: None,
        }
    }

    fn compute(
        &self,
        population: &Population,
        rows: Range<usize>,
        scratch: &mut Scratch,
        findings: &mut Findings,
    ) -> Option<()> {
        let view = self.context.view;
        let ids = &population.ids[rows.clone()];
        for (input, value) in self.inputs.iter().enumerate() {
            for (lane, bits) in value.as_ref().ok()?.lanes().enumerate() {
                scratch.input_mut(input, lane)[..rows.len()].fill(bits);
            }
        }
        for &(input, site) in &self.plan.evers {
            for (lane, id) in scratch.input_mut(input, 0).iter_mut().zip(ids) {
                *lane = if (self.has_held)(site, *id) { u32::MAX } else { 0 };
            }
        }
        let columns =
            self.plan.formula.as_ref()?.run(view, population.kind, rows.clone(), scratch)?;
        let (passes, values) = columns.split_first()?;
        let passing = || (0..rows.len()).filter(|lane| passes[*lane] != 0);
        findings.count += passes.iter().map(|passes| passes & 1).sum::<u32>() as i64;
        findings
            .ids
            .extend(self.lists.then(|| passing().map(|lane| ids[lane])).into_iter().flatten());
        let Some(ty) = self.plan.value.as_ref().map(|value| value.ty) else { return Some(()) };
        let precision = self.run.working_precision();
        match self.reduction() {
            Reduction::Best { .. } => passing().for_each(|lane| {
                let value = Value::from_lanes(ty, precision, |part| values[part][lane]);
                let member = Handle::new(population.kind, rows.start + lane);
                findings.best.offer(value, ids[lane], Value::Index(member.0));
            }),
            Reduction::Quantile(_) => findings
                .values
                .extend(passing().map(|lane| from_halves(values[0][lane], values[1][lane]))),
            _ if ty == Type::Integer => {
                let terms = values[0].iter().map(|term| i64::from(term.cast_signed()));
                findings.total.integer += i128::from(terms.sum::<i64>());
            }
            _ => {
                dispatch!(view.level(), simd => add_numbers(simd, values, precision, &mut findings.total))
            }
        }
        Some(())
    }

    fn interpret(&self, me: Handle, nearby: &mut Nearby, findings: &mut Findings) {
        let id = self.context.view.id(me);
        if findings.fault.as_ref().is_some_and(|(first, _)| *first < id) {
            return;
        }
        let host = Member { scan: self, me, nearby };
        let mut evaluator = Evaluator::new(host, Setting::Metric, &self.context.model.vocabulary);
        let mut visit = || {
            if !evaluator.value(&self.plan.filter)?.is_true() {
                return Ok(());
            }
            findings.count += 1;
            findings.ids.extend(self.lists.then_some(id));
            match (self.reduction(), &self.plan.value) {
                (Reduction::Best { .. }, Some(value)) => {
                    findings.best.offer(evaluator.finite(value)?, id, Value::Index(me.0));
                }
                (Reduction::Quantile(_), Some(value)) => {
                    findings.values.push(evaluator.finite(value)?.number())
                }
                (_, Some(value)) => findings.total.add(evaluator.value(value)?),
                (_, None) => {}
            }
            Ok(())
        };
        if let Err(fault) = visit()
            && !self.lists
        {
            findings.fault = Some((id, fault));
        }
    }

    pub fn value(&self, group: Value) -> Result<Value, Fault> {
        if self.reduction() == Reduction::Count
            && self.plan.filter.constant().is_some_and(Value::is_true)
        {
            return Ok(Value::Integer(group.members().len() as i64));
        }
        let ranks = self.context.view.ranks();
        let mut findings = self.of(group);
        let mut values = std::mem::take(&mut findings.values);
        let mut findings = ranks.reduce(findings, Findings::merged);
        if let Some((_, fault)) = findings.fault {
            return Err(fault);
        }
        let value = match self.reduction() {
            Reduction::Count => Ok(Value::Integer(findings.count)),
            Reduction::Best { member, .. } => {
                if member && !ranks.is_alone() {
                    findings.best.rename(|id| Value::Index(self.context.view.find(id).0));
                }
                findings.best.result(self.run)
            }
            Reduction::Quantile(share) => {
                quantile_of_all(&mut values, f64::from_bits(share), ranks)
                    .map(Value::Number)
                    .ok_or_else(Failure::no_member)
            }
            _ => findings.total.result(self.run, findings.count),
        };
        value.map_err(|failure| Fault { span: self.run.span, failure })
    }
}

fn parts(rows: Range<usize>, size: usize) -> impl Iterator<Item = Range<usize>> {
    rows.clone().step_by(size).map(move |start| start..rows.end.min(start + size))
}

#[inline(always)]
fn add_numbers<S: Simd>(simd: S, columns: &[&[u32]], precision: Precision, total: &mut Total) {
    let mut terms = [0.0; ROWS_AT_ONCE];
    for (number, sum) in columns.chunks(precision.width()).zip(&mut total.parts) {
        let terms = &mut terms[..number[0].len()];
        let halves = number[0].iter().zip(number[number.len() - 1]);
        for (term, (low, high)) in terms.iter_mut().zip(halves) {
            *term = match precision {
                Precision::Single => f32::from_bits(*low).into(),
                Precision::Double => from_halves(*low, *high),
            };
        }
        sum.add_all(simd, terms);
    }
}

impl Findings {
    fn merged(mut self, other: Self) -> Self {
        self.count += other.count;
        self.total.merge(&other.total);
        self.best.merge(&other.best);
        self.values.extend(other.values);
        self.ids.extend(other.ids);
        self.fault = self.fault.into_iter().chain(other.fault).min_by_key(|(id, _)| *id);
        self
    }
}

/// One member, as the interpreter sees it.
struct Member<'a> {
    scan: &'a Scan<'a>,
    me: Handle,
    nearby: &'a mut Nearby,
}

impl Host for Member<'_> {
    fn read(&mut self, leaf: &Expr) -> Result<Datum, Fault> {
        let Scan { context, plan, inputs, has_held, .. } = self.scan;
        match leaf.form {
            Form::Me => Ok(Datum::One(Value::Index(self.me.0))),
            Form::Cell(Cell::Var(input)) => match plan.evers.iter().find(|ever| ever.0 == input) {
                Some((_, site)) => {
                    Ok(Datum::One(Value::Boolean(has_held(*site, context.view.id(self.me)))))
                }
                None => inputs[input].clone(),
            },
            Form::Everyone(target) => Ok(Datum::One(context.everyone(target))),
            other => unreachable!("{other:?} is the same for every member"),
        }
    }

    fn key(&mut self, draw: Draw) -> Key {
        self.scan.context.key(draw)
    }

    fn field(&mut self, field: Field, of: u32, ty: Type) -> Result<Value, Failure> {
        self.scan.context.view.field(field, Handle(of), Handle::NOBODY, ty)
    }

    fn element(&mut self, var: u32, of: u32, index: usize) -> Result<Value, Failure> {
        self.scan.context.view.element(var, Handle(of), index)
    }

    fn query(&mut self, query: Query, operands: &[Value]) -> Result<Value, Failure> {
        self.scan.context.query(query, operands)
    }

    fn neighbours(&mut self, query: Query, operands: &[Value]) -> Result<Vec<u32>, Failure> {
        self.scan.context.view.neighbours(query, operands, self.nearby)
    }

    fn inputs_of(&mut self, run: &Expr) -> Option<Arc<[Arc<Expr>]>> {
        Some(self.scan.context.plan(run).inputs.clone())
    }

    /// The outer run has the threads.
    fn run(
        &mut self,
        run: &Expr,
        group: Value,
        inputs: &[Result<Datum, Fault>],
    ) -> Result<Value, Fault> {
        let context = MetricContext { pool: &Pool::serial(), ..self.scan.context };
        let has_held = self.scan.has_held;
        Scan { context, run, plan: &context.plan(run), inputs, has_held, lists: false }.value(group)
    }
}
