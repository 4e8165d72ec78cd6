//! From a typed expression to instructions. It mirrors `lang::eval` and `lang::operation`.

use super::{Arithmetic as A, Compiler, Instruction, Kernel, Opcode, Reduce, Register};
use crate::lang::operation::Math;
use crate::lang::{Binder, Draw, Expr, Field, Form, NOBODY, Op, Reduction, Type};
use std::sync::Arc;

const SIGN: u32 = 1 << 31;

impl Compiler<'_> {
    /// A kernel that gives these values, fit to be stored or sent.
    pub fn compile(mut self, exprs: &[Arc<Expr>]) -> Kernel {
        let outputs = exprs.iter().flat_map(|expr| self.finite(expr)).collect();
        self.finish(outputs)
    }

    fn finite(&mut self, expr: &Expr) -> Vec<Register> {
        let lanes = self.value(expr);
        let is_clean = expr.constant().is_some_and(|value| value.is_finite())
            || matches!(expr.form, Form::Cell(crate::lang::Cell::Var(_)));
        if is_clean || !matches!(expr.ty, Type::Number | Type::Vector) {
            return lanes;
        }
        let clean = |lane| {
            self.must_be_finite(lane);
            self.arithmetic(A::Canonical, &[lane])
        };
        lanes.into_iter().map(clean).collect()
    }

    fn must_be_finite(&mut self, number: Register) -> Register {
        let is_not_finite = self.arithmetic(A::IsNotFinite, &[number]);
        self.fault_if(is_not_finite);
        number
    }

    fn value(&mut self, expr: &Expr) -> Vec<Register> {
        let operands = &expr.operands[..];
        match expr.form {
            Form::Const(value) => value.lanes().map(|bits| self.constant(bits)).collect(),
            Form::Cell(cell) => (0..expr.ty.lanes())
                .map(|lane| self.emit(Opcode::Cell(self.automaton.place(cell, lane)), &[]))
                .collect(),
            Form::Bound(binder) => self.lookup(binder),
            Form::Place(binder) => vec![self.emit(Opcode::Place, &self.lookup(binder))],
            Form::Me => vec![self.emit(Opcode::Me, &[])],
            Form::Now => vec![self.emit(Opcode::Now, &[])],
            Form::Apply(op) => {
                let values: Vec<_> = operands.iter().map(|operand| self.value(operand)).collect();
                self.apply(op, operands[0].ty, &values)
            }
            Form::If => self.conditional(operands),
            Form::Let(binder) => {
                let value = self.value(&operands[0]);
                self.bound.push((binder, value));
                let body = self.value(&operands[1]);
                self.bound.pop();
                body
            }
            Form::Field(field) => {
                let of = self.value(&operands[0])[0];
                self.field(field, of, expr.ty)
            }
            Form::Overlap => {
                let kinds = [self.value(&operands[0])[0], self.value(&operands[1])[0]];
                vec![self.emit(Opcode::Overlap, &kinds)]
            }
            Form::Draw(draw) => vec![self.draw(draw, operands)],
            Form::Reduce(how, binder) => self.reduce(expr, how, binder),
            other => unreachable!("{other:?} does not stand in a rule"),
        }
    }

    fn lookup(&self, binder: Binder) -> Vec<Register> {
        self.bound
            .iter()
            .rfind(|entry| entry.0 == binder)
            .expect("a name is used inside its scope")
            .1
            .clone()
    }

    fn masked<T>(&mut self, condition: Register, inner: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.mask;
        self.mask = self.arithmetic(A::And, &[outer, condition]);
        let result = inner(self);
        self.mask = outer;
        result
    }

    fn conditional(&mut self, operands: &[Arc<Expr>]) -> Vec<Register> {
        let condition = self.value(&operands[0])[0];
        let otherwise = self.not(condition);
        let yes = self.masked(condition, |compiler| compiler.value(&operands[1]));
        let no = self.masked(otherwise, |compiler| compiler.value(&operands[2]));
        yes.into_iter()
            .zip(no)
            .map(|(yes, no)| self.arithmetic(A::Select, &[condition, yes, no]))
            .collect()
    }

    fn draw(&mut self, draw: Draw, places: &[Arc<Expr>]) -> Register {
        let mut key = self.emit(Opcode::Key(draw), &[]);
        for place in places {
            let place = self.value(place)[0];
            key = self.emit(Opcode::Mix, &[key, key + 1, place]);
        }
        self.emit(Opcode::Draw { normal: draw.normal }, &[key, key + 1])
    }

    fn field(&mut self, field: Field, of: Register, ty: Type) -> Vec<Register> {
        let me = self.emit(Opcode::Me, &[]);
        let is_member = self.levels[1..].iter().any(|(member, _)| *member == of);
        if !is_member && of != me && !matches!(field, Field::Alive | Field::Lane(_)) {
            let nobody = self.constant(NOBODY);
            let is_nobody = self.arithmetic(A::SameBits, &[of, nobody]);
            self.fault_if(is_nobody);
        }
        let lane = |lane| match field {
            Field::Position | Field::Velocity | Field::Heading | Field::Offset
                if self.planar && lane == 2 =>
            {
                0
            }
            Field::Offset if is_member => self.emit(Opcode::MemberOffset(lane), &[of]),
            Field::Offset => self.emit(Opcode::Field(field, ty, lane), &[of, me]),
            Field::Var(_) if is_member && self.level_of(self.mask) <= self.level_of(of) => {
                self.emit(Opcode::MemberField(field, ty, lane), &[of, self.mask])
            }
            Field::Var(_) => self.emit(Opcode::Field(field, ty, lane), &[of, self.mask]),
            Field::Lane(_) => self.emit(Opcode::Field(field, ty, lane), &[of]),
            _ if is_member => self.emit(Opcode::MemberField(field, ty, lane), &[of]),
            _ => self.emit(Opcode::Field(field, ty, lane), &[of]),
        };
        (0..ty.lanes()).map(lane).collect()
    }

    fn apply(&mut self, op: Op, ty: Type, values: &[Vec<Register>]) -> Vec<Register> {
        let (first, last) = (&values[0], &values[values.len() - 1]);
        match op {
            Op::Vector => vec![first[0], values[values.len() / 2][0], last[0]],
            Op::Part(axis) => vec![first[axis]],
            Op::Not => vec![self.not(first[0])],
            Op::Distance => {
                let squared = first.iter().fold(0, |sum, part| {
                    let square = self.arithmetic(A::Multiply, &[*part, *part]);
                    self.arithmetic(A::Add, &[sum, square])
                });
                let distance = self.arithmetic(A::Sqrt, &[squared]);
                self.roots.insert(distance, squared);
                vec![distance]
            }
            Op::Equal => {
                let test =
                    if matches!(ty, Type::Number | Type::Vector) { A::Equal } else { A::SameBits };
                vec![first.iter().zip(last).fold(1, |all, (left, right)| {
                    let same = self.arithmetic(test, &[*left, *right]);
                    self.arithmetic(A::And, &[all, same])
                })]
            }
            _ if ty == Type::Integer => vec![self.integers(op, first[0], last[0])],
            _ => first
                .iter()
                .zip(last)
                .map(|(left, right)| self.numbers(op, *left, *right))
                .collect(),
        }
    }

    fn numbers(&mut self, op: Op, left: Register, right: Register) -> Register {
        let (arithmetic, right) = match op {
            Op::Add => (A::Add, right),
            Op::Subtract => (A::Subtract, right),
            Op::Multiply => (A::Multiply, right),
            Op::Min => (A::Min, right),
            Op::Max => (A::Max, right),
            Op::Less => (A::Less, right),
            Op::AtMost => (A::AtMost, right),
            Op::Negate | Op::Abs if left == 0 => return 0,
            Op::Negate => (A::Xor, self.constant(SIGN)),
            Op::Abs => (A::And, self.constant(!SIGN)),
            Op::Divide if left == 0 => {
                let size = self.numbers(Op::Abs, right, right);
                let is_safe = self.arithmetic(A::Less, &[0, size]);
                let is_unsafe = self.not(is_safe);
                self.fault_if(is_unsafe);
                return 0;
            }
            Op::Divide | Op::Math(Math::Sqrt) => {
                let result = self
                    .arithmetic(if op == Op::Divide { A::Divide } else { A::Sqrt }, &[left, right]);
                return self.must_be_finite(result);
            }
            _ => return self.emit(Opcode::Scalar(op, Type::Number), &[left, right, self.mask]),
        };
        self.arithmetic(arithmetic, &[left, right])
    }

    fn integers(&mut self, op: Op, left: Register, right: Register) -> Register {
        let mut less = |left, right| self.arithmetic(A::IntegerLess, &[left, right]);
        match op {
            Op::Less => less(left, right),
            Op::AtMost => {
                let is_more = less(right, left);
                self.not(is_more)
            }
            Op::Min | Op::Max => {
                let is_first = if op == Op::Min { less(left, right) } else { less(right, left) };
                self.arithmetic(A::Select, &[is_first, left, right])
            }
            Op::ToNumber => self.arithmetic(A::ToNumber, &[left]),
            Op::Add | Op::Subtract => {
                let result = self.arithmetic(
                    if op == Op::Add { A::IntegerAdd } else { A::IntegerSubtract },
                    &[left, right],
                );
                // It has overflowed if it moved the other way than the sign of `right` says.
                let went_down = self.arithmetic(A::IntegerLess, &[result, left]);
                let should = self.arithmetic(
                    A::IntegerLess,
                    &if op == Op::Add { [right, 0] } else { [0, right] },
                );
                let overflowed = self.arithmetic(A::Xor, &[went_down, should]);
                self.fault_if(overflowed);
                result
            }
            _ => self.emit(Opcode::Scalar(op, Type::Integer), &[left, right, self.mask]),
        }
    }

    fn reduce(&mut self, expr: &Expr, how: Reduction, binder: Binder) -> Vec<Register> {
        let (operands, above) = (&expr.operands[..], self.levels.len() - 1);
        let group = self.value(&operands[0]);
        let takes_all = operands[1].constant().is_some_and(|filter| filter.is_true());
        if takes_all && how == Reduction::Count {
            return vec![group[1]];
        }
        let group = [group[0], group[1], self.mask].map(|register| self.bring(register, above));

        let member = self.allocate(above + 1, 1);
        self.levels.push((
            member,
            vec![Instruction::Simple { opcode: Opcode::Member, to: member, from: [0; 3] }],
        ));
        self.bound.push((binder, vec![member]));
        let is_member = self.emit(Opcode::IsMember, &[member]);
        let outer = std::mem::replace(&mut self.mask, is_member);
        let filter = self.value(&operands[1])[0];
        self.mask = self.arithmetic(A::And, &[is_member, filter]);
        let part = |part: &Arc<Expr>| {
            if how == Reduction::Collect { self.finite(part) } else { self.value(part) }
        };
        let lanes: Vec<_> = operands[2..].iter().flat_map(part).collect();
        let is_sum = matches!(how, Reduction::Sum | Reduction::Mean);
        let is_needed = |lane: &Register| !is_sum || *lane != 0;
        let mut values: Vec<_> = lanes
            .iter()
            .copied()
            .filter(is_needed)
            .map(|lane| self.bring(lane, above + 1))
            .collect();
        if let Reduction::Best { member: true, .. } = how {
            values.push(member);
        }
        let filter = Some(std::mem::replace(&mut self.mask, outer)).filter(|_| !takes_all);
        self.bound.pop();
        let code = self.levels.pop().map(|level| level.1).unwrap_or_default();

        let count = self.allocate(above, 1 + values.len().max(1));
        let integers = operands.get(2).is_some_and(|value| value.ty == Type::Integer);
        self.levels[above].1.push(Instruction::Reduce(Box::new(Reduce {
            how,
            group,
            code,
            filter,
            values,
            integers,
            to: count,
        })));
        let mut results = count + 1..;
        let totals: Vec<_> = lanes
            .iter()
            .map(|lane| if is_needed(lane) { results.next().unwrap_or(0) } else { 0 })
            .collect();
        match how {
            Reduction::Count => vec![count],
            Reduction::Sum => totals,
            Reduction::Mean => self.divide_by_count(totals, count),
            Reduction::Best { member, .. } => vec![count + 1 + usize::from(member)],
            Reduction::Collect => vec![count + 1, count],
        }
    }

    fn divide_by_count(&mut self, totals: Vec<Register>, count: Register) -> Vec<Register> {
        let (count, one) = (self.arithmetic(A::ToNumber, &[count]), self.constant(1f32.to_bits()));
        let divisor = self.arithmetic(A::Max, &[count, one]);
        totals
            .into_iter()
            .map(|total| if total == 0 { 0 } else { self.arithmetic(A::Divide, &[total, divisor]) })
            .collect()
    }
}
