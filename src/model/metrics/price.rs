//! Roughly what a metric costs, judged from its text and from how many actors there are.

use super::measures::Measures;
use super::plan::Plan;
use crate::environment::View;
use crate::environment::layers::TILE;
use crate::lang::{Expr, Form, Member, Query, Reduction, Type, Value, VoxelField};

/// Nanoseconds for one part of an expression and one member.
const COMPILED_PART: f64 = 0.3;
/// A guess at how many a search finds.
const NEIGHBOURS: u32 = 16;
const INTERPRETED_PART: f64 = 15.0;

struct Pricer<'a> {
    measures: &'a Measures,
    view: View<'a>,
    known: Vec<Option<f64>>,
}

impl Measures {
    /// For each metric, the nanoseconds that asking for it adds to a tick.
    pub fn prices(&self, view: View<'_>) -> Vec<f64> {
        let mut pricer = Pricer { measures: self, view, known: vec![None; self.metrics.len()] };
        // These are worked out at every tick in any case.
        for index in self.remembered.iter().filter(|index| **index < self.metrics.len()) {
            pricer.known[*index] = Some(0.0);
        }
        (0..self.metrics.len()).map(|index| pricer.metric(index)).collect()
    }
}

impl Pricer<'_> {
    fn metric(&mut self, index: usize) -> f64 {
        let Some(metric) = self.measures.metrics.get(index) else { return 0.0 };
        let price = self.known[index].unwrap_or_else(|| self.of(metric));
        *self.known[index].insert(price)
    }

    fn of(&mut self, expr: &Expr) -> f64 {
        match expr.form {
            Form::Measure { index, last: false } => self.metric(index),
            Form::Ever(_) => 0.0,
            Form::Reduce(Reduction::Count, _)
                if expr.operands[1].constant().is_some_and(Value::is_true) =>
            {
                0.0
            }
            Form::Reduce(..) if expr.operands[0].ty == Type::Group(Member::Actor) => {
                self.of_run(expr)
            }
            Form::Reduce(..) => {
                let members = if let Form::Range { len, .. } = expr.operands[0].form {
                    len
                } else {
                    NEIGHBOURS
                };
                let each = expr.operands[1..]
                    .iter()
                    .map(|it| INTERPRETED_PART * f64::from(it.size) + self.of(it));
                f64::from(members) * each.sum::<f64>()
            }
            Form::Query(Query::Clusters(_)) => {
                INTERPRETED_PART * f64::from(NEIGHBOURS) * self.view.living() as f64
            }
            Form::Query(Query::Total(VoxelField::Layer(at))) => {
                let own = self.view.layers()[at as usize].own_tiles().count();
                COMPILED_PART * self.view.ranks().sum((TILE * own) as u64) as f64
            }
            _ => expr.operands.iter().map(|operand| self.of(operand)).sum(),
        }
    }

    fn of_run(&mut self, run: &Expr) -> f64 {
        let view = self.view;
        let members = match run.operands[0].form {
            Form::Everyone(target) => view
                .vocabulary()
                .kinds_of(target)
                .iter()
                .map(|kind| view.populations()[*kind as usize].census())
                .sum(),
            _ => view.living(),
        };
        let plan = Plan::new(run, view.world().planar);
        let part = if plan.formula.is_some() { COMPILED_PART } else { INTERPRETED_PART };
        let own = [&plan.filter].into_iter().chain(&plan.value);
        let each: f64 = own.map(|expr| part * f64::from(expr.size) + self.of(expr)).sum();
        members as f64 * each + plan.inputs.iter().map(|input| self.of(input)).sum::<f64>()
    }
}
