//! How many bits a number has, and how values lie in lanes of 32 bits.
//!
//! Numbers have 64 bits, but what a body holds and what a sensor measures has 32. An operation on
//! those alone, with any constants and integers, stays in 32. So does a comparison with one of them.

use super::types::{Datum, Type, Value};
use glam::DVec3;

/// The lanes of a vector in 64 bits.
pub const MOST_LANES: usize = 6;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Precision {
    Single,
    Double,
}

/// The lanes of an `f64`, the low one first.
#[inline(always)]
pub fn halves(number: f64) -> [u32; 2] {
    [number.to_bits() as u32, (number.to_bits() >> 32) as u32]
}

#[inline(always)]
pub fn from_halves(low: u32, high: u32) -> f64 {
    f64::from_bits(u64::from(high) << 32 | u64::from(low))
}

impl Precision {
    /// An `f64` sum, product, quotient or root of `f32`s rounds to just what `f32` arithmetic gives.
    #[inline]
    pub fn round(self, number: f64) -> f64 {
        match self {
            Self::Single => f64::from(number as f32),
            Self::Double => number,
        }
    }

    #[inline]
    pub fn fit(self, value: Value) -> Value {
        match value {
            Value::Number(number) => Value::Number(self.round(number)),
            Value::Vector(vector) => Value::Vector(vector.map(|part| self.round(part))),
            other => other,
        }
    }

    /// With the digits that tell it from its neighbours, and no more.
    pub fn spell(self, number: f64) -> String {
        let text = match self {
            Self::Single => format!("{:?}", number as f32),
            Self::Double => format!("{number:?}"),
        };
        text.trim_end_matches(".0").into()
    }

    /// The lanes of one number.
    #[inline]
    pub fn width(self) -> usize {
        match self {
            Self::Single => 1,
            Self::Double => 2,
        }
    }
}

impl Type {
    pub fn has_numbers(self) -> bool {
        matches!(self, Self::Number | Self::Vector)
    }

    /// What it counts for against `run.max_values`. A vector is three.
    pub fn values(self) -> usize {
        let (element, len) = self.elements();
        element.lanes(Precision::Single) * len
    }

    #[inline]
    pub fn lanes(self, precision: Precision) -> usize {
        match self {
            Self::Number => precision.width(),
            Self::Vector => 3 * precision.width(),
            Self::Group(_) => 2,
            // An array's numbers always have 64 bits.
            Self::Array(element, len) => element.ty().lanes(Precision::Double) * len as usize,
            _ => 1,
        }
    }
}

impl Datum {
    /// From lanes that hold its numbers in 64 bits.
    pub fn from_lanes(ty: Type, lane: impl Fn(usize) -> u32) -> Self {
        let element = ty.elements().0;
        let width = element.lanes(Precision::Double);
        Self::collect(ty, |at| {
            Value::from_lanes(element, Precision::Double, |it| lane(at * width + it))
        })
    }

    pub fn lanes(&self) -> impl Iterator<Item = u32> {
        self.elements().iter().flat_map(|element| element.lanes(Precision::Double))
    }
}

impl Value {
    #[inline]
    pub fn from_lanes(ty: Type, precision: Precision, lane: impl Fn(usize) -> u32) -> Self {
        let number = |index: usize| match precision {
            Precision::Single => f64::from(f32::from_bits(lane(index))),
            Precision::Double => from_halves(lane(2 * index), lane(2 * index + 1)),
        };
        match ty {
            Type::Number => Self::Number(number(0)),
            Type::Integer => Self::Integer(i64::from(lane(0) as i32)),
            Type::Boolean => Self::Boolean(lane(0) != 0),
            Type::Vector => Self::Vector(DVec3::new(number(0), number(1), number(2))),
            Type::Group(_) => Self::Group { start: lane(0), len: lane(1) },
            _ => Self::Index(lane(0)),
        }
    }

    /// Zero, false, or the first of its sort.
    pub fn zero(ty: Type) -> Self {
        Self::from_lanes(ty, Precision::Single, |_| 0)
    }

    /// True is all ones, so that it can serve as a mask. Negative zero becomes zero.
    #[inline]
    pub fn lanes(self, precision: Precision) -> impl Iterator<Item = u32> {
        let mut lanes = [0; MOST_LANES];
        let mut count = 0;
        let mut push = |lane: u32| {
            lanes[count] = lane;
            count += 1;
        };
        let mut push_number = |number: f64| match precision {
            Precision::Single => push((number as f32 + 0.0).to_bits()),
            Precision::Double => halves(number + 0.0).into_iter().for_each(&mut push),
        };
        match self {
            Self::Number(number) => push_number(number),
            Self::Vector(vector) => vector.to_array().into_iter().for_each(push_number),
            Self::Integer(integer) => push(integer as u32),
            Self::Boolean(truth) => push(if truth { u32::MAX } else { 0 }),
            Self::Index(index) => push(index),
            Self::Group { start, len } => [start, len].into_iter().for_each(push),
        }
        lanes.into_iter().take(count)
    }
}
