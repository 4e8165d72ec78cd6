//! The primitive operations, and what each gives.

use super::precision::Precision;
use super::types::Value;
use glam::DVec3;
use std::borrow::Cow;

/// Arithmetic takes operands of one type, and works on a vector a part at a time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Add,
    Subtract,
    Multiply,
    Divide,
    /// Never negative.
    Remainder,
    Min,
    Max,
    Negate,
    Abs,
    Less,
    AtMost,
    Equal,
    Not,
    ToNumber,
    Floor,
    Math(Math),
    /// From three numbers, or from one for all three parts.
    Vector,
    Part(usize),
    /// The length of an offset. Unlike `length`, it cannot fail.
    Distance,
    /// An integer, which must lie between these two.
    Within(i32, i32),
    /// An integer, which must be an index of an array of this length.
    Index(u32),
    /// A port's setting, which must be above zero in the 32 bits that the port takes.
    Positive,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Math {
    Sqrt,
    Sin,
    Cos,
    Tan,
    Asin,
    Acos,
    Tanh,
    Exp,
    Log,
    Atan2,
    Power,
    /// The count that a mean gives for a uniform draw.
    Poisson,
}

impl Math {
    /// A function of one number ignores `second`. The sign of a zero never matters.
    pub fn of(self, first: f64, second: f64) -> f64 {
        let first = first + 0.0;
        let second = second + 0.0;
        match self {
            Self::Sqrt => first.sqrt(),
            Self::Sin => libm::sin(first),
            Self::Cos => libm::cos(first),
            Self::Tan => libm::tan(first),
            Self::Asin => libm::asin(first),
            Self::Acos => libm::acos(first),
            Self::Tanh => libm::tanh(first),
            Self::Exp => libm::exp(first),
            Self::Log => libm::log(first),
            Self::Atan2 => libm::atan2(first, second),
            Self::Power => libm::pow(first, second),
            Self::Poisson => super::statistics::poisson(first, second),
        }
    }
}

/// Why an expression has no value, and what to change.
#[derive(Clone, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub struct Failure {
    pub what: String,
    pub hint: Cow<'static, str>,
}

impl Failure {
    pub fn new(what: impl Into<String>, hint: &'static str) -> Self {
        Self { what: what.into(), hint: hint.into() }
    }

    pub fn overflow() -> Self {
        Self::new("a number grew too large to hold", "bound it, with `clamp` or `limit` for one")
    }

    pub fn integer_overflow() -> Self {
        let hint = "integers go up to 2147483647; for a number instead, write one operand with a point, as in `1.0`";
        Self::new("an integer grew too large to hold", hint)
    }

    pub fn no_element(index: &str, len: u32) -> Self {
        let what = format!("{index} is outside this array, whose indices are 0..{}", len - 1);
        Self::new(what, "indices start at 0, and a range counts both its ends; `%` wraps an index")
    }

    pub fn no_member() -> Self {
        Self::new("there is no member to choose from", "test with `any` first")
    }
}

impl Precision {
    /// The operands are rounded to this precision first.
    pub fn apply(self, op: Op, operands: &[Value]) -> Result<Value, Failure> {
        use Value::{Boolean, Integer, Number, Vector};
        let first = self.fit(operands[0]);
        let last = self.fit(operands[operands.len() - 1]);
        Ok(match (op, first, last) {
            (Op::Equal, ..) => Boolean(first == last),
            (Op::Not, ..) => Boolean(!first.is_true()),
            (Op::Less, Integer(left), Integer(right)) => Boolean(left < right),
            (Op::AtMost, Integer(left), Integer(right)) => Boolean(left <= right),
            (Op::Less, ..) => Boolean(first.number() < last.number()),
            (Op::AtMost, ..) => Boolean(first.number() <= last.number()),
            (Op::ToNumber, ..) => Number(self.round(first.number())),
            (Op::Floor, ..) => {
                let floor = first.number().floor();
                integer((floor.abs() < 9e18).then_some(floor as i64))?
            }
            (Op::Vector, ..) => Vector(DVec3::new(
                first.number(),
                self.round(operands[operands.len() / 2].number()),
                last.number(),
            )),
            (Op::Part(axis), ..) => Number(first.vector()[axis]),
            (Op::Distance, ..) => {
                let [x, y, z] = first.vector().to_array().map(|part| self.round(part * part));
                Number(self.round(self.round(self.round(x + y) + z).sqrt()))
            }
            (Op::Within(low, high), Integer(value), _)
                if !(low.into()..=high.into()).contains(&value) =>
            {
                let hint = "widen the var's range, or keep the value inside it with `clamp`";
                return Err(Failure::new(
                    format!("{value} is outside the range {low}..{high}"),
                    hint,
                ));
            }
            (Op::Positive, Number(value), _) if value as f32 <= 0.0 || value.is_nan() => {
                return Err(Failure::new(
                    format!("{} is not above zero", value as f32),
                    "this setting must be positive",
                ));
            }
            (Op::Index(len), Integer(index), _) if !(0..len.into()).contains(&index) => {
                return Err(Failure::no_element(&index.to_string(), len));
            }
            (Op::Within(..) | Op::Index(_) | Op::Positive, ..) => first,
            (_, Integer(left), Integer(right)) => integers(op, left, right)?,
            (_, Vector(left), Vector(right)) => {
                let part = |axis: usize| self.numbers(op, left[axis], right[axis]);
                Vector(DVec3::new(part(0)?, part(1)?, part(2)?))
            }
            _ => Number(self.numbers(op, first.number(), last.number())?),
        })
    }

    fn numbers(self, op: Op, left: f64, right: f64) -> Result<f64, Failure> {
        let result = self.round(match op {
            Op::Add => left + right,
            Op::Subtract => left - right,
            Op::Multiply => left * right,
            Op::Divide => left / right,
            Op::Remainder => left.rem_euclid(right),
            Op::Min if left < right => left,
            Op::Max if right < left => left,
            Op::Min | Op::Max => right,
            Op::Negate => -left,
            Op::Abs => left.abs(),
            Op::Math(function) => function.of(left, right),
            _ => unreachable!("{op:?} takes no numbers"),
        });
        match op {
            _ if result.is_finite() => Ok(result),
            Op::Divide | Op::Remainder if right == 0.0 => Err(division_by_zero()),
            Op::Divide | Op::Remainder => Err(Failure::overflow()),
            Op::Math(function) => Err(Failure::new(
                format!(
                    "{} has no finite value at {}",
                    format!("`{function:?}`").to_lowercase(),
                    self.spell(left)
                ),
                "guard it with `if`, or bound its argument with `clamp`",
            )),
            // A sum or a product that overflows is caught where it would be stored or sent.
            _ => Ok(result),
        }
    }
}

fn division_by_zero() -> Failure {
    Failure::new("division by zero", "guard it with `if`; `unit` of a zero vector is safe")
}

fn integers(op: Op, left: i64, right: i64) -> Result<Value, Failure> {
    integer(match op {
        Op::Add => left.checked_add(right),
        Op::Subtract => left.checked_sub(right),
        Op::Multiply => left.checked_mul(right),
        Op::Remainder if right == 0 => return Err(division_by_zero()),
        Op::Remainder => left.checked_rem_euclid(right),
        Op::Min => Some(left.min(right)),
        Op::Max => Some(left.max(right)),
        Op::Negate => left.checked_neg(),
        Op::Abs => left.checked_abs(),
        _ => unreachable!("{op:?} takes no integers"),
    })
}

fn integer(integer: Option<i64>) -> Result<Value, Failure> {
    integer.map(Value::Integer).ok_or_else(Failure::integer_overflow)
}
