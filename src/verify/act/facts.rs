//! Questions whose answers stay the same until the clock ticks, or until a cell they read is set.

use crate::base::diagnostic::Span;
use crate::base::intern::Interner;
use crate::lang::{Binder, Cell, Expr, Form, Precision, Sensor, Type, Value};
use rustc_hash::FxHashMap;
use std::fmt::Write;
use std::sync::Arc;

pub type Fact = u32;

#[derive(Clone, PartialEq, Eq, Hash)]
enum Subject {
    /// An expression, written out so that two that mean the same are equal.
    Expression(String),
    Offer(Sensor, Vec<Argument>),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Argument {
    Lane(u32),
    Untracked(Fact),
}

#[derive(Clone, Default)]
pub struct Facts {
    subjects: Interner<Subject>,
    /// For each, the cells that it reads.
    reads: Vec<Vec<Cell>>,
    /// Each offer, with the place where it was first asked about.
    pub offers: Vec<(Fact, Span)>,
    /// By address. Holding the expression keeps its address from being used again.
    seen: FxHashMap<usize, (Arc<Expr>, Option<Fact>)>,
    /// Roughly.
    pub bytes: usize,
}

impl Facts {
    /// `None` if it can change within a tick all the same, as a draw does.
    pub fn of_expression(&mut self, expr: &Arc<Expr>) -> Option<Fact> {
        let address = Arc::as_ptr(expr).addr();
        if let Some((_, fact)) = self.seen.get(&address) {
            return *fact;
        }
        let mut text = String::new();
        let mut reads = Vec::new();
        let is_steady = write_out(expr, &mut Vec::new(), &mut text, &mut reads);
        self.bytes += text.len() + size_of::<Expr>();
        let fact = is_steady.then(|| self.add(Subject::Expression(text), reads));
        self.seen.insert(address, (expr.clone(), fact));
        fact
    }

    /// Whether a sensor is offered, given each argument and its value if that is known.
    pub fn of_offer(
        &mut self,
        sensor: Sensor,
        given: &[(&Arc<Expr>, Option<Value>)],
        span: Span,
    ) -> Option<Fact> {
        let mut arguments = Vec::new();
        let mut reads = Vec::new();
        for (expr, value) in given {
            if let Some(value) = value {
                arguments.extend(value.lanes(Precision::Single).map(Argument::Lane));
            } else {
                let fact = self.of_expression(expr)?;
                reads.extend(self.reads(fact));
                arguments.push(Argument::Untracked(fact));
            }
        }
        let count = self.reads.len();
        let fact = self.add(Subject::Offer(sensor, arguments), reads);
        self.offers.extend((self.reads.len() > count).then_some((fact, span)));
        Some(fact)
    }

    fn add(&mut self, subject: Subject, reads: Vec<Cell>) -> Fact {
        let fact = self.subjects.intern(subject);
        if fact as usize == self.reads.len() {
            self.bytes += 2 * size_of::<Subject>() + size_of_val(&reads[..]);
            self.reads.push(reads);
        }
        fact
    }

    pub fn reads(&self, fact: Fact) -> &[Cell] {
        &self.reads[fact as usize]
    }
}

/// Returns whether the expression is steady. Names that it binds are written as their depths.
fn write_out(
    expr: &Expr,
    bound: &mut Vec<Binder>,
    text: &mut String,
    reads: &mut Vec<Cell>,
) -> bool {
    let outer = bound.len();
    // Writing to a string cannot fail.
    let _ = match expr.form {
        Form::Draw(_) | Form::Cell(Cell::Sensed(_)) => return false,
        // Two of these may differ and read alike. A word of the scene is known by its type.
        Form::Unknowable if expr.ty == Type::Unknown || !expr.operands.is_empty() => return false,
        Form::Bound(binder) => match bound.iter().rposition(|known| *known == binder) {
            Some(depth) => write!(text, "{depth}"),
            None => return false,
        },
        Form::Let(binder) => {
            bound.push(binder);
            write!(text, "let")
        }
        Form::Reduce(reduction, binder) => {
            bound.push(binder);
            write!(text, "{reduction:?}")
        }
        form => {
            reads.extend(if let Form::Cell(cell) = form { Some(cell) } else { None });
            write!(text, "{form:?}:{:?}", expr.ty)
        }
    };
    text.push('(');
    let is_steady = expr.operands.iter().all(|operand| write_out(operand, bound, text, reads));
    text.push(')');
    bound.truncate(outer);
    is_steady
}
