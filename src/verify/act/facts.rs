//! Questions whose answers stay the same until the clock ticks, or until a cell they read is set.

use super::behaviour::Behaviour;
use super::situation::Situation;
use crate::base::diagnostic::Span;
use crate::base::intern::Interner;
use crate::lang::{Binder, Cell, Expr, Field, Form, Precision, Sensor, Type, Value};
use rustc_hash::FxHashMap;
use std::fmt::Write;
use std::sync::Arc;

pub type Fact = u32;

#[derive(Clone, PartialEq, Eq, Hash)]
enum Subject {
    /// An expression, written out so that two that mean the same are equal.
    Expression(String),
    /// Whether one is less than another.
    Less(Fact, Fact),
    Offer(Sensor, Vec<Argument>),
    /// Whom an offer holds, or which of its values a changing param has.
    Members(Fact),
    /// Whether a sensor that reading uses up has been read.
    Read(Sensor),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Argument {
    Lanes([u32; 3]),
    Untracked(Fact),
}

#[derive(Clone, Default)]
pub struct Facts {
    subjects: Interner<Subject>,
    /// For each, the cells that it reads.
    reads: Vec<Vec<Cell>>,
    /// For each, whether it outlasts the tick, as what is known of `id` does.
    lasts: Vec<bool>,
    /// The range of each offer that grows with it, and the same offer with no range.
    ranges: FxHashMap<Fact, (Fact, f32)>,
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
        let fact = is_steady.then(|| self.add(Subject::Expression(text), reads, is_lifelong(expr)));
        self.seen.insert(address, (expr.clone(), fact));
        fact
    }

    pub fn of_less(&mut self, left: &Arc<Expr>, right: &Arc<Expr>) -> Option<Fact> {
        let [left, right] = [self.of_expression(left)?, self.of_expression(right)?];
        let reads = [self.reads(left), self.reads(right)].concat();
        Some(self.add(Subject::Less(left, right), reads, self.lasts(left) && self.lasts(right)))
    }

    pub fn of_reading(&mut self, sensor: Sensor) -> Fact {
        self.add(Subject::Read(sensor), Vec::new(), false)
    }

    pub fn of_members(&mut self, offer: Fact) -> Fact {
        self.add(Subject::Members(offer), self.reads(offer).to_vec(), false)
    }

    /// Whether a sensor is offered, given each argument and its value if that is known.
    pub fn of_offer(
        &mut self,
        behaviour: &Behaviour,
        sensor: Sensor,
        given: &[(&Arc<Expr>, Option<Value>)],
        span: Span,
    ) -> Option<Fact> {
        let mut arguments = Vec::new();
        let mut reads = Vec::new();
        for (expr, value) in given {
            if let Some(value) = value {
                let mut lanes = value.lanes(Precision::Single);
                arguments.push(Argument::Lanes([(); 3].map(|()| lanes.next().unwrap_or(0))));
            } else {
                let fact = self.of_expression(expr)?;
                reads.extend(self.reads(fact));
                arguments.push(Argument::Untracked(fact));
            }
        }
        let count = self.reads.len();
        let fact = self.add(Subject::Offer(sensor, arguments.clone()), reads, false);
        if self.reads.len() > count {
            self.offers.push((fact, span));
            self.note_range(behaviour, fact, sensor, arguments);
        }
        Some(fact)
    }

    fn note_range(
        &mut self,
        behaviour: &Behaviour,
        fact: Fact,
        sensor: Sensor,
        given: Vec<Argument>,
    ) {
        let Sensor::Port(port) = sensor else { return };
        let range = behaviour.place_of(port, "range").and_then(|place| given.get(place));
        let (Some(Argument::Lanes([range, ..])), true) =
            (range, behaviour.ports[port].grows_with_range)
        else {
            return;
        };
        let range = f32::from_bits(*range);
        let others = given.into_iter().zip(behaviour.parameters(port));
        let others =
            others.filter(|(_, it)| it.is_some_and(|it| !["range", "closest"].contains(&it.name)));
        let family =
            self.add(Subject::Offer(sensor, others.map(|it| it.0).collect()), Vec::new(), false);
        self.ranges.insert(fact, (family, range));
    }

    /// Whether a sensor is offered, if that is known or follows from the same one at another range.
    pub fn offer_in(&self, now: &Situation, fact: Fact) -> Option<bool> {
        now.knows(fact).or_else(|| {
            let (family, range) = self.ranges.get(&fact)?;
            now.facts.iter().find_map(|(other, truth)| {
                let (_, theirs) = self.ranges.get(other).filter(|it| it.0 == *family)?;
                let is_offered = truth.low != 0.0;
                (if is_offered { theirs <= range } else { theirs >= range }).then_some(is_offered)
            })
        })
    }

    fn add(&mut self, subject: Subject, reads: Vec<Cell>, lasts: bool) -> Fact {
        let fact = self.subjects.intern(subject);
        if fact as usize == self.reads.len() {
            self.bytes += 2 * size_of::<Subject>() + size_of_val(&reads[..]);
            self.reads.push(reads);
            self.lasts.push(lasts);
        }
        fact
    }

    pub fn lasts(&self, fact: Fact) -> bool {
        self.lasts[fact as usize]
    }

    pub fn reads(&self, fact: Fact) -> &[Cell] {
        &self.reads[fact as usize]
    }
}

/// Whether it reads nothing but the actor's own `id` and `kind`.
fn is_lifelong(expr: &Expr) -> bool {
    use Form::{Apply, Bound, Const, If, Let, Me, Overlap, Unknowable};
    !expr.has(&mut |part| {
        let is_plain = matches!(
            part.form,
            Const(_) | Unknowable | Apply(_) | If | Let(_) | Bound(_) | Overlap
        );
        !is_plain && !matches!(part.form, Me | Form::Field(Field::Id | Field::Kind))
    })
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
        // An event may change the param that gave a range its end, or a quantile its share.
        Form::Range { .. } | Form::Reduce(crate::lang::Reduction::Quantile(_), _) => return false,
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
