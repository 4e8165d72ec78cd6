//! Which cells a system follows, and how closely.

use super::interval::{Interval, is_numeric};
use crate::base::limits;
use crate::lang::assertion::Atom;
use crate::lang::monitor::Monitor;
use crate::lang::{Action, Cell, Expr, Field, Form, Local, Member, Op, Program, Record, Type};
use rustc_hash::FxHashMap;

#[derive(Clone, Default)]
pub struct Tracking {
    /// The constants that each number is compared with.
    constants: FxHashMap<Name, Vec<f64>>,
    /// Whether the other actors are known, and so references, groups and messages too.
    pub has_company: bool,
    /// In company, the integer vars that nothing counts with, such as one that holds an id.
    labels: Vec<usize>,
    pub closeness: Closeness,
}

/// How a number that is compared with constants is followed.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Closeness {
    #[default]
    Intervals,
    /// Value by value, for as long as it is known. The system may have no end.
    Exact,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Name {
    Var(usize),
    Local(Local),
}

impl Tracking {
    /// It follows each number between the constants that the text, or one claim, compares it with.
    pub fn of(program: &Program, monitor: Option<&Monitor>) -> Self {
        let mut tracking = Self::default();
        tracking.heed_text(program, program);
        for atom in monitor.into_iter().flat_map(Monitor::atoms) {
            if let Atom::Holds(expr) = atom {
                tracking.heed(expr, program);
            }
        }
        tracking
    }

    /// The same among other actors, who read its vars, and with conditions on them all.
    pub fn in_company<'a>(
        mut self,
        program: &Program,
        others: impl Iterator<Item = &'a Program>,
        conditions: &[&Expr],
    ) -> Self {
        self.has_company = true;
        others.for_each(|other| self.heed_text(other, program));
        conditions.iter().for_each(|condition| self.heed(condition, program));
        let mut labels: Vec<_> = (0..program.vars.len()).collect();
        let counts =
            |part: &Expr| matches!(part.form, Form::Apply(Op::Add | Op::Subtract | Op::Multiply));
        for (action, _) in program.actions() {
            if let Action::Set(pairs) = action {
                labels.retain(|var| {
                    !pairs.iter().any(|it| it.0 == *var && it.1.has(&mut { counts }))
                });
            }
        }
        Self { labels, ..self }
    }

    pub fn follows_numbers(&self) -> bool {
        !self.constants.is_empty()
    }

    pub fn without_numbers(&self) -> Self {
        Self { constants: FxHashMap::default(), ..self.clone() }
    }

    fn heed_text(&mut self, text: &Program, own: &Program) {
        let is_own = std::ptr::eq(text, own);
        for expr in text.terms.iter().flat_map(|info| info.term.expressions()) {
            self.heed_parts(expr, own, is_own);
        }
    }

    fn heed(&mut self, expr: &Expr, program: &Program) {
        self.heed_parts(expr, program, true);
    }

    fn heed_parts(&mut self, expr: &Expr, program: &Program, is_own: bool) {
        let has_company = self.has_company;
        let mut add = |number: &Expr, constants: Vec<f64>| {
            let name = match without_widening(number).form {
                Form::Cell(Cell::Var(var)) if is_own => Some(Name::Var(var)),
                Form::Local(local) if is_own => Some(Name::Local(local)),
                Form::Field(Field::Var(field)) if has_company => {
                    program.vars.iter().position(|it| it.field == Some(field)).map(Name::Var)
                }
                _ => None,
            };
            if let Some(name) = name.filter(|_| is_numeric(number.ty) && !constants.is_empty()) {
                let known = self.constants.entry(name).or_default();
                known.extend(constants);
                known.sort_by(f64::total_cmp);
                known.dedup();
            }
        };
        expr.walk(&mut |part| match (part.form, &part.operands[..]) {
            (Form::Apply(Op::Less | Op::AtMost | Op::Equal), [left, right]) => {
                add(left, constants_of(right));
                add(right, constants_of(left));
            }
            (Form::Apply(Op::Divide | Op::Remainder), [_, divisor]) => {
                add(without_widening(divisor), vec![0.0]);
            }
            (Form::Apply(Op::Within(low, high)), [value]) => {
                add(value, vec![low.into(), high.into()])
            }
            (Form::Apply(Op::Index(len)), [value]) => add(value, vec![0.0, (len - 1).into()]),
            _ => {}
        });
    }

    pub fn follows(&self, cell: Cell, ty: Type, program: &Program) -> bool {
        match (ty, cell) {
            (Type::Boolean | Type::Enum(_) | Type::Kind, _) | (Type::Integer, Cell::Kept(..)) => {
                true
            }
            (Type::Integer, Cell::Var(var))
                if program.vars[var].range.is_some() || self.labels.contains(&var) =>
            {
                true
            }
            (Type::Integer | Type::Number, _) => !self.constants_of(cell).is_empty(),
            (Type::Actor | Type::Record(Record::Message(_)), _)
            | (Type::Group(Member::Actor | Member::Record(Record::Message(_))), _) => {
                self.has_company
            }
            _ => false,
        }
    }

    fn constants_of(&self, cell: Cell) -> &[f64] {
        let name = match cell {
            Cell::Var(var) => Name::Var(var),
            Cell::Kept(_, local) => Name::Local(local),
            Cell::Sensed(_) => return &[],
        };
        self.constants.get(&name).map_or(&[], Vec::as_slice)
    }

    /// What a cell keeps of a value. There are only so many, so that a count cannot go on for ever.
    pub fn keep(
        &self,
        held: Interval,
        cell: Cell,
        ty: Type,
        program: &Program,
    ) -> Option<Interval> {
        let range = if let Cell::Var(var) = cell { program.vars[var].range } else { None };
        let stays_exact = match (ty, cell) {
            _ if self.closeness == Closeness::Exact && !self.constants_of(cell).is_empty() => true,
            (Type::Number, _) => false,
            (Type::Integer, Cell::Var(var)) if !self.labels.contains(&var) => range.is_some(),
            (Type::Integer, _) => is_small(held.low, program),
            _ => true,
        };
        if stays_exact && held.exact().is_some() {
            return Some(held);
        }
        let whole = range.map_or(Interval::whole(ty), |(low, high)| Interval::new(low, high));
        held.widened(self.constants_of(cell), ty)
            .meet(whole)
            .filter(|it| is_numeric(ty) && *it != whole)
    }
}

/// Whether an integer with no range of its own is followed exactly.
pub fn is_small(integer: f64, program: &Program) -> bool {
    let small = (-limits::TRACKED_INTEGER, limits::TRACKED_INTEGER);
    let mut ranges = program.vars.iter().filter_map(|var| var.range).chain([small]);
    ranges.any(|(low, high)| Interval::new(low, high).contains(integer))
}

/// The integer itself, if it is one that stands for a number or for each part of a vector.
pub fn without_widening(expr: &Expr) -> &Expr {
    match (expr.form, &expr.operands[..]) {
        (Form::Apply(Op::ToNumber | Op::Vector), [inner]) => without_widening(inner),
        _ => expr,
    }
}

fn constants_of(expr: &Expr) -> Vec<f64> {
    match without_widening(expr) {
        Expr { form: Form::Const(value), ty, .. } if is_numeric(*ty) => vec![value.number()],
        Expr { form: Form::OneOf { .. }, operands, .. } => {
            operands.iter().flat_map(|operand| constants_of(operand)).collect()
        }
        _ => Vec::new(),
    }
}
