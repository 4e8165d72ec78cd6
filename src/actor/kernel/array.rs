//! Arrays as runs of registers, and a `for` over a range written out member by member.

use super::{Arithmetic as A, Compiler, Register};
use crate::lang::{Binder, Expr, Form, Op, Precision, Reduction, Type};

/// Past any of these, the reference interpreter does the work in less memory.
pub const LONGEST_ARRAY: usize = 256;
const MOST_UNROLLED: usize = 1 << 14;
const MOST_REGISTERS: usize = 1 << 13;

impl Compiler<'_> {
    /// A stand-in for the value, in a kernel that will never run.
    pub(super) fn give_up(&mut self, expr: &Expr) -> Vec<Register> {
        self.is_given_up = true;
        vec![0; expr.ty.lanes(Precision::Double)]
    }

    /// An index, if it is the same in every lane and within the array.
    fn known_index(&self, index: Register, array: Type) -> Option<usize> {
        self.bits_of(index).map(|bits| bits as usize).filter(|at| *at < array.elements().1)
    }

    fn select(&mut self, condition: Register, yes: &[Register], no: &[Register]) -> Vec<Register> {
        let lane = |(yes, no): (&Register, &Register)| match condition {
            0 => *no,
            1 => *yes,
            _ => self.arithmetic(A::Select, &[condition, *yes, *no]),
        };
        yes.iter().zip(no).map(lane).collect()
    }

    fn is_index(&mut self, index: Register, at: usize) -> Register {
        match self.bits_of(index) {
            Some(bits) => Register::from(bits as usize == at),
            None => {
                let at = self.constant(at as u32);
                self.arithmetic(A::SameBits, &[index, at])
            }
        }
    }

    pub(super) fn element(&mut self, expr: &Expr) -> Vec<Register> {
        let array = &expr.operands[0];
        let index = self.value(&expr.operands[1])[0];
        let width = expr.ty.lanes(Precision::Double);
        match (self.known_index(index, array.ty), array.form) {
            (Some(at), Form::Field(field)) => {
                let of = self.value(&array.operands[0])[0];
                self.field(field, of, array.ty, at * width..(at + 1) * width)
            }
            (Some(at), _) => self.value(array)[at * width..][..width].to_vec(),
            (None, _) => {
                let lanes = self.value(array);
                let mut chosen = lanes[..width].to_vec();
                for (at, element) in lanes.chunks(width).enumerate().take(LONGEST_ARRAY).skip(1) {
                    let is_it = self.is_index(index, at);
                    chosen = self.select(is_it, element, &chosen);
                }
                chosen
            }
        }
    }

    pub(super) fn replace(&mut self, expr: &Expr) -> Vec<Register> {
        let old = self.value(&expr.operands[0]);
        let index = self.value(&expr.operands[1])[0];
        let new = self.finite(&expr.operands[2], Precision::Double);
        let element = |(at, old): (usize, &[Register])| {
            let is_it = self.is_index(index, at);
            self.select(is_it, &new, old)
        };
        old.chunks(new.len()).enumerate().flat_map(element).collect()
    }

    pub(super) fn unroll(
        &mut self,
        expr: &Expr,
        how: Reduction,
        binder: Binder,
        members: impl Iterator<Item = i32>,
    ) -> Vec<Register> {
        let precision = expr.working_precision();
        let mut count = 0;
        let mut so_far = match (how, expr.operands.get(2)) {
            (Reduction::Array, _) | (_, None) => Vec::new(),
            (Reduction::Quantile(_) | Reduction::Collect, _) => return self.give_up(expr),
            (_, Some(value)) => vec![0; value.ty.lanes(precision)],
        };
        let mut best = 0;
        for (place, member) in (0..).zip(members) {
            self.unrolled += 1;
            if self.unrolled > MOST_UNROLLED || self.registers() > MOST_REGISTERS {
                return self.give_up(expr);
            }
            let member = self.constant(member.cast_unsigned());
            self.bound.push((binder, vec![member]));
            self.places.push((binder, place));
            let passes = self.value(&expr.operands[1])[0];
            self.masked(passes, |this| match how {
                Reduction::Array => {
                    so_far.extend(this.finite(&expr.operands[2], Precision::Double))
                }
                Reduction::Sum | Reduction::Mean => {
                    let sum = this.plus(&so_far, &expr.operands[2], precision);
                    so_far = this.select(passes, &sum, &so_far);
                }
                Reduction::Best { greatest, .. } => {
                    let value = this.finite(&expr.operands[2], precision);
                    let (low, high) = if greatest { (&so_far, &value) } else { (&value, &so_far) };
                    let beats = match expr.operands[2].ty {
                        Type::Integer => this.integers(Op::Less, low[0], high[0]),
                        _ => this.numbers(Op::Less, low, high)[0],
                    };
                    let is_first = this.is_index(count, 0);
                    let leads = this.select(is_first, &[1], &[beats])[0];
                    let leads = this.arithmetic(A::And, &[passes, leads]);
                    so_far = this.select(leads, &value, &so_far);
                    best = this.select(leads, &[member], &[best])[0];
                }
                _ => {}
            });
            // True is all ones, which is minus one.
            count = self.integers(Op::Subtract, count, passes);
            self.places.pop();
            self.bound.pop();
        }
        match how {
            Reduction::Count => vec![count],
            Reduction::Mean => self.divide_by_count(&so_far, count, precision),
            Reduction::Best { member, .. } => {
                let has_none = self.is_index(count, 0);
                self.fault_if(has_none);
                if member { vec![best] } else { so_far }
            }
            _ => so_far,
        }
    }

    fn plus(&mut self, total: &[Register], term: &Expr, precision: Precision) -> Vec<Register> {
        let lanes = self.value_in(term, precision);
        if term.ty == Type::Integer {
            return vec![self.integers(Op::Add, total[0], lanes[0])];
        }
        let pairs = total.chunks(precision.width()).zip(lanes.chunks(precision.width()));
        pairs.flat_map(|(total, term)| self.numbers(Op::Add, total, term)).collect()
    }
}
