//! From a typed expression to instructions. It mirrors `lang::eval` and `lang::operation`.

use super::{
    Arithmetic as A, Compiler, Instruction, Kernel, LONGEST_ARRAY, Opcode, Reduce, Register, Wide,
};
use crate::lang::{
    Binder, Cell, Draw, Expr, Field, Form, Member, NOBODY, Op, Precision, Reduction, Setting, Type,
    Value,
};
use std::ops::Range;
use std::sync::Arc;

impl Compiler<'_> {
    /// A kernel that gives these values, each in its precision and fit to be stored or sent.
    pub fn compile(mut self, exprs: impl IntoIterator<Item = (Arc<Expr>, Precision)>) -> Kernel {
        let outputs = exprs.into_iter().flat_map(|(expr, to)| self.finite(&expr, to)).collect();
        self.finish(outputs)
    }

    pub(super) fn finite(&mut self, expr: &Expr, to: Precision) -> Vec<Register> {
        if let Some(value) = expr.constant().map(|it| to.fit(it)).filter(|it| it.is_finite()) {
            return value.lanes(to).map(|bits| self.constant(bits)).collect();
        }
        let is_clean = matches!(expr.form, Form::Cell(Cell::Var(_))) && to == Precision::Double;
        if is_clean || !expr.ty.has_numbers() {
            return self.value_in(expr, to);
        }
        // Widening spoils nothing, so it can come last.
        let tested = expr.working_precision().min(to);
        let mut clean = Vec::new();
        for number in self.value_in(expr, tested).chunks(tested.width()) {
            self.must_be_finite(number);
            clean.extend(self.canonical(number));
        }
        self.convert(clean, expr.ty, to)
    }

    pub(super) fn value_in(&mut self, expr: &Expr, precision: Precision) -> Vec<Register> {
        let lanes = self.value(expr);
        self.convert(lanes, expr.ty, precision)
    }

    /// In whichever precision comes first. The number of registers tells.
    pub(super) fn value(&mut self, expr: &Expr) -> Vec<Register> {
        let operands = &expr.operands[..];
        let precision = expr.working_precision();
        match expr.form {
            _ if expr.ty.elements().1 > LONGEST_ARRAY => self.give_up(expr),
            Form::Const(value) => self.literal(value),
            Form::Place(binder)
                if let Some(&(_, at)) = self.places.iter().rfind(|it| it.0 == binder) =>
            {
                vec![self.constant(at)]
            }
            Form::Cell(cell) => (0..expr.ty.lanes(cell.precision()))
                .map(|lane| self.emit(Opcode::Cell((self.place)(cell, lane)), &[]))
                .collect(),
            Form::Bound(binder) => self.lookup(binder),
            Form::Place(binder) => vec![self.emit(Opcode::Place, &self.lookup(binder))],
            Form::Me => vec![self.emit(Opcode::Me, &[])],
            Form::Now => vec![self.emit(Opcode::Now, &[])],
            Form::Time(clock) => {
                let now = self.value(&operands[0])[0];
                let now = self.number_of_integer(now);
                let [seconds, ticks] = clock.fraction().map(|it| self.literal(Value::Number(it)));
                let product = self.numbers(Op::Multiply, &now, &seconds);
                self.numbers(Op::Divide, &product, &ticks)
            }
            Form::Apply(op) => {
                let values: Vec<_> =
                    operands.iter().map(|it| self.value_in(it, precision)).collect();
                self.apply(op, operands[0].ty, precision, &values)
            }
            Form::If => self.conditional(expr),
            Form::Let(binder) => {
                let value = self.value(&operands[0]);
                self.bound.push((binder, value));
                let body = self.value(&operands[1]);
                self.bound.pop();
                body
            }
            Form::Field(field) => {
                let of = self.value(&operands[0])[0];
                self.field(field, of, expr.ty, 0..expr.ty.lanes(field.precision()))
            }
            Form::Overlap => {
                let kinds = [self.value(&operands[0])[0], self.value(&operands[1])[0]];
                vec![self.emit(Opcode::Overlap, &kinds)]
            }
            Form::Draw(draw) => self.draw(draw, operands),
            Form::Array => {
                operands.iter().flat_map(|it| self.finite(it, Precision::Double)).collect()
            }
            Form::Element => self.element(expr),
            Form::Replace => self.replace(expr),
            Form::Query(query) => {
                let point = self.value_in(&operands[0], Precision::Double);
                vec![self.emit(Opcode::Query(query), &[&[self.mask], &point[..]].concat())]
            }
            Form::Measure { index: measure, .. } => (0..expr.ty.lanes(Precision::Double))
                .map(|lane| self.emit(Opcode::Last { measure, lane }, &[self.mask]))
                .collect(),
            Form::Reduce(how, binder) if let Form::Range { first, len } = operands[0].form => {
                self.unroll(expr, how, binder, (first..=i32::MAX).take(len as usize))
            }
            Form::Reduce(Reduction::Quantile(share), binder) => {
                let values = self.reduce(expr, Reduction::Collect, binder);
                let low = self.emit(Opcode::Quantile(share), &[values[0], values[1], self.mask]);
                vec![low, low + 1]
            }
            Form::Reduce(how, binder) => self.reduce(expr, how, binder),
            other => unreachable!("{other:?} does not stand in a rule"),
        }
    }

    fn literal(&mut self, value: Value) -> Vec<Register> {
        value.lanes(Precision::Double).map(|bits| self.constant(bits)).collect()
    }

    fn lookup(&self, binder: Binder) -> Vec<Register> {
        self.bound
            .iter()
            .rfind(|entry| entry.0 == binder)
            .expect("a name is used inside its scope")
            .1
            .clone()
    }

    pub(super) fn masked<T>(
        &mut self,
        condition: Register,
        inner: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer = self.mask;
        self.mask = self.arithmetic(A::And, &[outer, condition]);
        let result = inner(self);
        self.mask = outer;
        result
    }

    fn conditional(&mut self, expr: &Expr) -> Vec<Register> {
        let precision = expr.working_precision();
        let condition = self.value(&expr.operands[0])[0];
        let otherwise = self.not(condition);
        let yes =
            self.masked(condition, |compiler| compiler.value_in(&expr.operands[1], precision));
        let no = self.masked(otherwise, |compiler| compiler.value_in(&expr.operands[2], precision));
        if expr.ty.has_numbers() && precision == Precision::Double {
            let numbers = yes.as_chunks().0.iter().zip(no.as_chunks().0);
            return numbers.flat_map(|(yes, no)| self.select_wide(condition, *yes, *no)).collect();
        }
        yes.into_iter()
            .zip(no)
            .map(|(yes, no)| self.arithmetic(A::Select, &[condition, yes, no]))
            .collect()
    }

    fn draw(&mut self, draw: Draw, members: &[Arc<Expr>]) -> Vec<Register> {
        let opcode = if self.is_for_voxels { Opcode::VoxelKey } else { Opcode::Key };
        let mut key = self.emit(opcode(draw), &[]);
        for member in members {
            let member = self.value(member)[0];
            key = self.emit(Opcode::Mix, &[key, key + 1, member]);
        }
        let low = self.emit(Opcode::Draw { normal: draw.normal }, &[key, key + 1]);
        vec![low, low + 1]
    }

    pub(super) fn field(
        &mut self,
        field: Field,
        of: Register,
        ty: Type,
        lanes: Range<usize>,
    ) -> Vec<Register> {
        let me = self.emit(Opcode::Me, &[]);
        let is_member = self.levels[1..].iter().any(|(member, _)| *member == of);
        if !is_member && of != me && field != Field::Alive && field.first_lane().is_none() {
            let nobody = self.constant(NOBODY);
            let is_nobody = self.arithmetic(A::SameBits, &[of, nobody]);
            self.fault_if(is_nobody);
        }
        let lane = |lane| match field {
            Field::Position | Field::Velocity | Field::Heading | Field::Offset
                if self.planar && lane >= 2 * field.precision().width() =>
            {
                0
            }
            Field::Offset if is_member => self.emit(Opcode::MemberOffset(lane), &[of]),
            Field::Offset => self.emit(Opcode::Field(field, ty, lane), &[of, me]),
            Field::Var(_) if is_member && self.level_of(self.mask) <= self.level_of(of) => {
                self.emit(Opcode::MemberField(field, ty, lane), &[of, self.mask])
            }
            Field::Var(_) => self.emit(Opcode::Field(field, ty, lane), &[of, self.mask]),
            Field::Lane(_) | Field::Payload(_) => self.emit(Opcode::Field(field, ty, lane), &[of]),
            _ if is_member => self.emit(Opcode::MemberField(field, ty, lane), &[of]),
            _ => self.emit(Opcode::Field(field, ty, lane), &[of]),
        };
        lanes.map(lane).collect()
    }

    fn apply(
        &mut self,
        op: Op,
        ty: Type,
        precision: Precision,
        values: &[Vec<Register>],
    ) -> Vec<Register> {
        let first = &values[0];
        let last = &values[values.len() - 1];
        let width = precision.width();
        let pairs = first.chunks(width).zip(last.chunks(width));
        match op {
            Op::Vector => [&first[..], &values[values.len() / 2], last].concat(),
            Op::Part(axis) => first[axis * width..][..width].to_vec(),
            Op::ToNumber => self.number_of_integer(first[0]),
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
            Op::Equal if !ty.has_numbers() => {
                vec![self.arithmetic(A::SameBits, &[first[0], last[0]])]
            }
            Op::Equal => vec![pairs.fold(1, |all, (left, right)| {
                let same = self.numbers(op, left, right)[0];
                self.arithmetic(A::And, &[all, same])
            })],
            _ if ty == Type::Integer => vec![self.integers(op, first[0], last[0])],
            _ => pairs.flat_map(|(left, right)| self.numbers(op, left, right)).collect(),
        }
    }

    pub(super) fn integers(&mut self, op: Op, left: Register, right: Register) -> Register {
        // An index into an array is mostly known, once its range is written out.
        let known = [left, right]
            .map(|it| self.bits_of(it).map(|bits| Value::Integer(bits.cast_signed().into())));
        if let [Some(left), Some(right)] = known
            && let Ok(value) =
                Precision::Double.apply(op, &[left, right]).and_then(|it| Setting::Rule.admit(it))
        {
            return self.literal(value)[0];
        }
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
            _ => self.emit(
                Opcode::Scalar(op, Type::Integer, Precision::Single),
                &[self.mask, left, right],
            ),
        }
    }

    fn reduce(&mut self, expr: &Expr, how: Reduction, binder: Binder) -> Vec<Register> {
        let operands = &expr.operands[..];
        let above = self.levels.len() - 1;
        let group = self.value(&operands[0]);
        let takes_all = operands[1].constant().is_some_and(|filter| filter.is_true());
        if takes_all && how == Reduction::Count {
            return vec![group[1]];
        }
        let group = [group[0], group[1], self.mask].map(|register| self.bring(register, above));

        let member = self.allocate(above + 1, 1);
        self.levels.push((
            member,
            vec![Instruction::Simple { opcode: Opcode::Member, to: member, from: [0; _] }],
        ));
        self.bound.push((binder, vec![member]));
        let is_member = self.emit(Opcode::IsMember, &[member]);
        let outer = std::mem::replace(&mut self.mask, is_member);
        let filter = self.value(&operands[1])[0];
        self.mask = self.arithmetic(A::And, &[is_member, filter]);
        let is_sum = matches!(how, Reduction::Sum | Reduction::Mean);
        let precision =
            if how == Reduction::Collect { Precision::Double } else { expr.working_precision() };
        let has_numbers = operands.get(2).is_some_and(|value| value.ty.has_numbers());
        let width = if has_numbers { precision.width() } else { 1 };
        let part = |part: &Arc<Expr>| match is_sum {
            true => self.value_in(part, precision),
            false => self.finite(part, precision),
        };
        let lanes: Vec<_> = operands[2..].iter().flat_map(part).collect();
        let is_needed = |number: &&[Register]| !is_sum || number.iter().any(|half| *half != 0);
        let needed = lanes.chunks(width).filter(is_needed).flatten();
        let mut values: Vec<_> = needed.map(|lane| self.bring(*lane, above + 1)).collect();
        if let Reduction::Best { member: true, .. } = how {
            values.push(member);
        }
        let filter = Some(std::mem::replace(&mut self.mask, outer)).filter(|_| !takes_all);
        self.bound.pop();
        let code = self.levels.pop().map(|level| level.1).unwrap_or_default();

        let count = self.allocate(above, 1 + values.len().max(1));
        self.levels[above].1.push(Instruction::Reduce(Box::new(Reduce {
            how,
            group,
            code,
            filter,
            values,
            precision: has_numbers.then_some(precision),
            has_ids: operands[0].ty == Type::Group(Member::Actor),
            to: count,
        })));
        let mut results = count + 1..;
        let mut totals = Vec::new();
        for number in lanes.chunks(width) {
            match is_needed(&number) {
                true => totals.extend(results.by_ref().take(number.len())),
                false => totals.extend(number),
            }
        }
        match how {
            Reduction::Count => vec![count],
            Reduction::Sum | Reduction::Best { member: false, .. } => totals,
            Reduction::Mean => self.divide_by_count(&totals, count, precision),
            Reduction::Best { member: true, .. } => vec![results.start],
            Reduction::Collect => vec![count + 1, count],
            Reduction::Array | Reduction::Quantile(_) => unreachable!("{how:?} is no fold"),
        }
    }

    pub(super) fn divide_by_count(
        &mut self,
        totals: &[Register],
        count: Register,
        precision: Precision,
    ) -> Vec<Register> {
        let one = self.constant(1);
        let count = self.integers(Op::Max, count, one);
        let divisor = self.number_of_integer(count);
        let divisor = self.convert(divisor, Type::Number, precision);
        let mean = |total: &[Register]| match total {
            [0, ..] => total.to_vec(),
            _ => self.either(A::Divide, Wide::Divide, total, &divisor),
        };
        totals.chunks(precision.width()).flat_map(mean).collect()
    }
}
