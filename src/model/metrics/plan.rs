//! A metric's run over a kind, split into what is the same for every member and what is not.

use crate::actor::Formula;
use crate::lang::{Binder, Cell, Expr, Form, Member, Precision, Query, Type, Value};
use std::sync::Arc;

/// In `filter` and `value`, `Me` is the member and `Cell::Var` is one of the inputs.
pub struct Plan {
    /// Each is worked out once. Without that, the spread of a flock about its mean would take the
    /// square of its size.
    pub inputs: Arc<[Arc<Expr>]>,
    /// The inputs that stand for an `ever` of the member, each with its site.
    pub evers: Vec<(usize, u64)>,
    pub filter: Arc<Expr>,
    pub value: Option<Arc<Expr>>,
    /// It gives the filter, then the value or zero. A plan that draws or runs over other actors has none.
    pub formula: Option<Formula>,
}

struct Splitter {
    /// The member, then the names that are bound inside the run.
    varying: Vec<Binder>,
    inputs: Vec<Arc<Expr>>,
    evers: Vec<(usize, u64)>,
}

impl Plan {
    pub fn new(run: &Expr, planar: bool) -> Self {
        let Form::Reduce(_, member) = run.form else { unreachable!("only a run has a plan") };
        let mut splitter =
            Splitter { varying: vec![member], inputs: Vec::new(), evers: Vec::new() };
        let filter = splitter.split(&run.operands[1]);
        let value = run.operands.get(2).map(|value| splitter.split(value));
        let is_plain = |expr: &Arc<Expr>| {
            !expr.has(&mut |part| {
                let is_interpreted = match part.form {
                    Form::Reduce(..) => !matches!(part.operands[0].form, Form::Range { .. }),
                    Form::Query(query) => !matches!(query, Query::Value(_) | Query::Slope(..)),
                    Form::Cell(_) => part.ty.is_array(),
                    form => matches!(form, Form::Draw(_) | Form::Everyone(_)),
                };
                is_interpreted || part.constant().is_some_and(|value| !fits_a_lane(value))
            })
        };
        let formula = (is_plain(&filter) && value.iter().all(is_plain)).then(|| {
            let or_zero = |value: &Arc<Expr>| {
                let zero = Expr::leaf(Form::Const(Value::zero(value.ty)), value.ty, value.span);
                let masked = value.rewritten(Form::If, vec![filter.clone(), value.clone(), zero]);
                (masked, run.working_precision())
            };
            let filter = (filter.clone(), Precision::Single);
            Formula::compile([filter].into_iter().chain(value.iter().map(or_zero)), planar)
        });
        Self { inputs: splitter.inputs.into(), evers: splitter.evers, filter, value, formula }
    }
}

/// Kernels hold an integer in 32 bits.
pub fn fits_a_lane(value: Value) -> bool {
    !matches!(value, Value::Integer(integer) if i32::try_from(integer).is_err())
}

impl Splitter {
    fn split(&mut self, expr: &Arc<Expr>) -> Arc<Expr> {
        let varies = |part: &Expr| matches!(part.form, Form::Bound(name) | Form::Place(name) if self.varying.contains(&name));
        match expr.form {
            Form::Const(_) | Form::Everyone(_) | Form::Range { .. } => expr.clone(),
            // No value stands for neighbours.
            _ if !expr.has(&mut |part| varies(part))
                && expr.ty != Type::Group(Member::Neighbour) =>
            {
                self.input(expr.clone())
            }
            Form::Bound(name) if name == self.varying[0] => expr.rewritten(Form::Me, Vec::new()),
            Form::Ever(site) => {
                // Reading it for nobody brings it up to date.
                self.evers.push((self.inputs.len(), site));
                self.input(Expr::leaf(expr.form, Type::Boolean, expr.span))
            }
            Form::Let(name) | Form::Reduce(_, name) => {
                let mut operands = vec![self.split(&expr.operands[0])];
                self.varying.push(name);
                operands.extend(expr.operands[1..].iter().map(|operand| self.split(operand)));
                self.varying.pop();
                expr.rewritten(expr.form, operands)
            }
            form => expr.rewritten(form, expr.operands.iter().map(|it| self.split(it)).collect()),
        }
    }

    fn input(&mut self, expr: Arc<Expr>) -> Arc<Expr> {
        let cell = expr.rewritten(Form::Cell(Cell::Var(self.inputs.len())), Vec::new());
        self.inputs.push(expr);
        cell
    }
}
