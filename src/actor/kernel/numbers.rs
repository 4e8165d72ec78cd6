//! Instructions for numbers of either precision, and for going from one to the other.
//!
//! A number is given as its registers: one for 32 bits, and the low and the high half for 64.

use super::{Arithmetic as A, Compiler, Opcode, Register, Wide};
use crate::lang::operation::Math;
use crate::lang::precision::{from_halves, halves};
use crate::lang::{Op, Precision, Type};

const SIGN: u32 = 1 << 31;

type Number = Vec<Register>;

impl Compiler<'_> {
    /// A value of this type in whichever precision it has, to the one that is wanted.
    pub(super) fn convert(
        &mut self,
        lanes: Vec<Register>,
        ty: Type,
        to: Precision,
    ) -> Vec<Register> {
        match to {
            _ if lanes.len() == ty.lanes(to) => lanes,
            Precision::Double => lanes.into_iter().flat_map(|single| self.widen(single)).collect(),
            Precision::Single => lanes.as_chunks().0.iter().map(|it| self.narrow(*it)).collect(),
        }
    }

    fn widen(&mut self, single: Register) -> [Register; 2] {
        if let Some(bits) = self.bits_of(single) {
            return halves(f32::from_bits(bits).into()).map(|half| self.constant(half));
        }
        let low = self.arithmetic(A::Wide(Wide::FromSingle), &[single]);
        self.singles.insert([low, low + 1], single);
        [low, low + 1]
    }

    fn narrow(&mut self, number: [Register; 2]) -> Register {
        self.known_single(number)
            .unwrap_or_else(|| self.arithmetic(A::Wide(Wide::ToSingle), &number))
    }

    fn known_single(&mut self, [low, high]: [Register; 2]) -> Option<Register> {
        match self.bits_of(low).zip(self.bits_of(high)) {
            Some((low, high)) => Some(self.constant((from_halves(low, high) as f32).to_bits())),
            None => self.singles.get(&[low, high]).copied(),
        }
    }

    /// Whichever of the two forms goes unused is pruned.
    pub(super) fn number_of_integer(&mut self, integer: Register) -> Number {
        let low = self.arithmetic(A::Wide(Wide::FromInteger), &[integer]);
        let single = self.arithmetic(A::ToNumber, &[integer]);
        self.singles.insert([low, low + 1], single);
        vec![low, low + 1]
    }

    /// Likewise, a choice between constants costs no 64-bit work where only 32 bits are read.
    pub(super) fn select_wide(
        &mut self,
        condition: Register,
        yes: [Register; 2],
        no: [Register; 2],
    ) -> [Register; 2] {
        let chosen =
            [0, 1].map(|half| self.arithmetic(A::Select, &[condition, yes[half], no[half]]));
        if let Some((yes, no)) = self.known_single(yes).zip(self.known_single(no)) {
            let single = self.arithmetic(A::Select, &[condition, yes, no]);
            self.singles.insert(chosen, single);
        }
        chosen
    }

    pub(super) fn must_be_finite(&mut self, number: &[Register]) {
        let is_not_finite = match *number {
            [_, 0] => 0,
            [_, high] => self.arithmetic(A::Wide(Wide::IsNotFinite), &[high]),
            _ => self.arithmetic(A::IsNotFinite, number),
        };
        self.fault_if(is_not_finite);
    }

    pub(super) fn canonical(&mut self, number: &[Register]) -> Number {
        self.either(A::Canonical, Wide::Canonical, number, number)
    }

    /// An operation on two numbers of one precision. One that takes a single number is given it twice.
    pub(super) fn numbers(
        &mut self,
        op: Op,
        left: &[Register],
        right: &[Register],
    ) -> Vec<Register> {
        let is_zero = left.iter().all(|half| *half == 0);
        let (single, wide) = match op {
            Op::Add => (A::Add, Wide::Add),
            Op::Subtract => (A::Subtract, Wide::Subtract),
            Op::Multiply => (A::Multiply, Wide::Multiply),
            Op::Min => (A::Min, Wide::Min),
            Op::Max => (A::Max, Wide::Max),
            Op::Less => (A::Less, Wide::Less),
            Op::AtMost => (A::AtMost, Wide::AtMost),
            Op::Equal => (A::Equal, Wide::Equal),
            Op::Negate | Op::Abs if is_zero => return left.to_vec(),
            Op::Negate => return self.change_sign(left, A::Xor, SIGN),
            Op::Abs => return self.change_sign(left, A::And, !SIGN),
            Op::Divide if is_zero => {
                let size = self.numbers(Op::Abs, right, right);
                let is_safe = self.numbers(Op::Less, left, &size)[0];
                let is_unsafe = self.not(is_safe);
                self.fault_if(is_unsafe);
                return left.to_vec();
            }
            Op::Divide => (A::Divide, Wide::Divide),
            Op::Math(Math::Sqrt) => (A::Sqrt, Wide::Sqrt),
            _ => return self.scalar(op, left, right),
        };
        let result = self.either(single, wide, left, right);
        if matches!(op, Op::Divide | Op::Math(_)) {
            self.must_be_finite(&result);
        }
        result
    }

    /// Zeros are folded away here too, for a plane's z.
    pub(super) fn either(
        &mut self,
        single: A,
        wide: Wide,
        left: &[Register],
        right: &[Register],
    ) -> Vec<Register> {
        match (wide, left, right) {
            (Wide::Canonical, &[number], _) => vec![self.arithmetic(single, &[number])],
            (_, &[left], &[right]) => vec![self.arithmetic(single, &[left, right])],
            (Wide::Add | Wide::Subtract, other, [0, 0]) | (Wide::Add, [0, 0], other) => {
                other.to_vec()
            }
            (Wide::Multiply, _, [0, 0]) | (Wide::Multiply | Wide::Canonical, [0, 0], _) => {
                vec![0, 0]
            }
            _ => {
                let first = self.arithmetic(A::Wide(wide), &[left, right].concat());
                (first..first + wide.results()).collect()
            }
        }
    }

    fn change_sign(&mut self, number: &[Register], how: A, bits: u32) -> Number {
        let mut number = number.to_vec();
        let signed = number.len() - 1;
        let bits = self.constant(bits);
        number[signed] = self.arithmetic(how, &[number[signed], bits]);
        number
    }

    fn scalar(&mut self, op: Op, left: &[Register], right: &[Register]) -> Vec<Register> {
        let precision = if left.len() == 1 { Precision::Single } else { Precision::Double };
        let operands = [&[self.mask], left, right].concat();
        let first = self.emit(Opcode::Scalar(op, Type::Number, precision), &operands);
        (first..first + if op == Op::Floor { 1 } else { left.len() }).collect()
    }
}
