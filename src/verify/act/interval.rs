//! What is known of a value, and arithmetic on numbers that are known only by their bounds.
//!
//! Rounding never swaps two numbers. So bounds that are rounded as a run rounds are right to the bit.

use crate::lang::operation::Math;
use crate::lang::{Op, Precision, Type, Value};

/// Both ends count. A boolean, a variant or an actor is held as its index.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    pub low: f64,
    pub high: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Known {
    Exactly(Value),
    /// A number or an integer.
    Between(Interval),
    Anything,
}

impl Eq for Interval {}

impl std::hash::Hash for Interval {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        [self.low.to_bits(), self.high.to_bits()].hash(state);
    }
}

impl Interval {
    pub const UNSIGNED: Self = Self { low: 0.0, high: i32::MAX as f64 };

    pub fn new(low: impl Into<f64>, high: impl Into<f64>) -> Self {
        Self { low: low.into() + 0.0, high: high.into() + 0.0 }
    }

    pub fn at(value: impl Into<f64> + Copy) -> Self {
        Self::new(value, value)
    }

    pub fn whole(ty: Type) -> Self {
        match ty {
            Type::Integer => Self::new(i32::MIN, i32::MAX),
            _ => Self::new(f64::MIN, f64::MAX),
        }
    }

    pub fn exact(self) -> Option<f64> {
        (self.low == self.high).then_some(self.low)
    }

    pub fn contains(self, value: f64) -> bool {
        self.low <= value && value <= self.high
    }

    pub fn meet(self, other: Self) -> Option<Self> {
        Some(Self::new(self.low.max(other.low), self.high.min(other.high)))
            .filter(|both| both.low <= both.high)
    }

    pub fn join(self, other: Self) -> Self {
        Self::new(self.low.min(other.low), self.high.max(other.high))
    }

    /// All that a value of this type can be below a constant, at it, and above it.
    pub fn around(constant: f64, ty: Type) -> [Option<Self>; 3] {
        let (below, above) = match ty {
            Type::Integer => (constant.ceil() - 1.0, constant.floor() + 1.0),
            _ => (constant.next_down(), constant.next_up()),
        };
        let can_equal = ty != Type::Integer || constant.fract() == 0.0;
        let at = Some(Self::at(constant)).filter(|_| can_equal);
        [Some(Self::new(f64::MIN, below)), at, Some(Self::new(above, f64::MAX))]
            .map(|part| part?.meet(Self::whole(ty)))
    }

    /// The least that holds it and ends only at these constants, or next to them.
    pub fn widened(self, constants: &[f64], ty: Type) -> Self {
        let mut wide = Self::whole(ty);
        for part in constants.iter().flat_map(|it| Self::around(*it, ty)).flatten() {
            wide.low = if part.low <= self.low { wide.low.max(part.low) } else { wide.low };
            wide.high = if part.high >= self.high { wide.high.min(part.high) } else { wide.high };
        }
        wide
    }

    pub fn rounded(self, precision: Precision) -> Self {
        let round = |end: f64| precision.round(end).clamp(f64::MIN, f64::MAX);
        Self::new(round(self.low), round(self.high))
    }

    /// The answer of a comparison, if it is the same for every two values.
    pub fn compared(self, op: Op, other: Self) -> Option<bool> {
        match op {
            Op::Less if self.high < other.low => Some(true),
            Op::Less => (self.low >= other.high).then_some(false),
            Op::AtMost => other.compared(Op::Less, self).map(|is_above| !is_above),
            _ if self.meet(other).is_none() => Some(false),
            _ => self.exact().and(other.exact()).map(|_| true),
        }
    }

    /// Bounds on the result, before it is rounded. An operation on one number takes it twice.
    pub fn apply(self, op: Op, other: Self, ty: Type) -> Option<Self> {
        let corners = |combine: fn(f64, f64) -> f64| {
            let ends =
                [self.low, self.high].map(|it| [combine(it, other.low), combine(it, other.high)]);
            ends.into_iter().flatten().map(Self::at).reduce(Self::join)
        };
        let size = |it: Self| it.low.abs().max(it.high.abs());
        match op {
            Op::Add => corners(|left, right| left + right),
            Op::Subtract => corners(|left, right| left - right),
            Op::Multiply => corners(|left, right| left * right),
            Op::Divide if !other.contains(0.0) => corners(|left, right| left / right),
            Op::Min => corners(f64::min),
            Op::Max => corners(f64::max),
            Op::Negate => corners(|own, _| -own),
            Op::Abs if self.contains(0.0) => Some(Self::new(0, size(self))),
            Op::Abs => corners(|own, _| own.abs()),
            Op::Floor => corners(|own, _| own.floor()),
            Op::Remainder if self.low >= 0.0 && self.high < other.low => Some(self),
            Op::Remainder => Some(Self::new(0, size(other) - f64::from(ty == Type::Integer))),
            Op::ToNumber | Op::Positive => Some(self),
            Op::Within(low, high) => self.meet(Self::new(low, high)),
            Op::Math(Math::Sqrt | Math::Exp | Math::Poisson) => Some(Self::new(0, f64::MAX)),
            Op::Math(Math::Sin | Math::Cos | Math::Tanh) => Some(Self::new(-1, 1)),
            _ => None,
        }
    }
}

impl Known {
    pub fn exact(self) -> Option<Value> {
        if let Self::Exactly(value) = self { Some(value) } else { None }
    }

    /// As a cell holds it.
    pub fn held(self) -> Option<Interval> {
        match self {
            Self::Between(interval) => Some(interval),
            Self::Exactly(Value::Boolean(truth)) => Some(Interval::at(truth)),
            Self::Exactly(Value::Index(index) | Value::Group { start: index, .. }) => {
                Some(Interval::at(index))
            }
            Self::Exactly(Value::Vector(_)) | Self::Anything => None,
            Self::Exactly(value) => value.is_finite().then(|| Interval::at(value.number())),
        }
    }

    /// The other way. A group is a set of bits.
    pub fn of(held: Option<Interval>, ty: Type) -> Self {
        let Some(interval) = held else { return Self::Anything };
        match (interval.exact(), ty) {
            (None, Type::Number | Type::Integer) => Self::Between(interval),
            (None, _) | (_, Type::Vector | Type::Unknown) => Self::Anything,
            (Some(number), Type::Number) => Self::Exactly(Value::Number(number)),
            (Some(number), Type::Integer) => Self::Exactly(Value::Integer(number as i64)),
            (Some(number), Type::Boolean) => Self::Exactly(Value::Boolean(number != 0.0)),
            (Some(bits), Type::Group(_)) => {
                Self::Exactly(Value::Group { start: bits as u32, len: 0 })
            }
            (Some(index), _) => Self::Exactly(Value::Index(index as u32)),
        }
    }

    /// Of a number or an integer.
    pub fn bounds(self, ty: Type) -> Interval {
        self.held().unwrap_or(Interval::whole(ty))
    }

    /// What is known of one that is either.
    pub fn or(self, other: Self, ty: Type) -> Self {
        match self == other {
            true => self,
            false => {
                Self::of(self.held().zip(other.held()).map(|(own, other)| own.join(other)), ty)
            }
        }
    }
}

pub fn is_numeric(ty: Type) -> bool {
    matches!(ty, Type::Number | Type::Integer)
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    proptest! {
        #![proptest_config(Config { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn a_result_lies_within_its_bounds(
            numbers in proptest::array::uniform2(proptest::array::uniform3(-40..40)),
            op in prop::sample::select(vec![Op::Add, Op::Subtract, Op::Multiply, Op::Divide, Op::Remainder, Op::Min, Op::Max]),
            precision in prop::sample::select(vec![Precision::Single, Precision::Double]),
        ) {
            let [left, right] = numbers.map(|mut three| {
                three.sort_unstable();
                three.map(|tenths| f64::from(tenths) / 10.0)
            });
            let [first, second] = [left, right].map(|it| Interval::new(it[0], it[2]).rounded(precision));
            let operands = [left[1], right[1]].map(Value::Number);
            if let (Ok(found), Some(bounds)) = (precision.apply(op, &operands), first.apply(op, second, Type::Number)) {
                prop_assert!(bounds.rounded(precision).contains(found.number()));
            }
            for op in [Op::Less, Op::AtMost, Op::Equal] {
                let found = precision.apply(op, &operands).unwrap().is_true();
                prop_assert!(first.compared(op, second).is_none_or(|answer| answer == found));
            }
            prop_assert_eq!(first.widened(&right, Type::Number).meet(first), Some(first));
        }
    }
}
