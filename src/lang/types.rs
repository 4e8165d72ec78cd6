//! Types, values, and how a value is laid out in 32-bit lanes.

use glam::DVec3;

/// The actor that a reference to the dead stands for, and the kind that matches none.
pub const NOBODY: u32 = u32::MAX;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Number,
    Integer,
    Boolean,
    Vector,
    Enum(u32),
    /// A kind, a tag, or the name of a solid.
    Kind,
    Scent,
    Actor,
    Record(Record),
    Group(Member),
    /// Not inferred yet, or already reported. It fits anywhere.
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Member {
    Actor,
    Record(Record),
}

/// A sensor's report with several parts. Its fields lie in order, a lane after a lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Record {
    Report(&'static RecordType),
    /// What arrives of a signal: the fields of [`Record::MESSAGE`], then the signal's `value`.
    Message(u32),
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct RecordType {
    pub name: &'static str,
    pub fields: &'static [(&'static str, Type)],
}

impl Record {
    pub const MESSAGE: [(&str, Type); 4] = [
        ("sender", Type::Actor),
        ("offset", Type::Vector),
        ("distance", Type::Number),
        ("loudness", Type::Number),
    ];
}

impl Member {
    pub fn ty(self) -> Type {
        match self {
            Self::Actor => Type::Actor,
            Self::Record(record) => Type::Record(record),
        }
    }
}

impl Type {
    pub fn lanes(self) -> usize {
        match self {
            Self::Vector => 3,
            Self::Group(_) => 2,
            _ => 1,
        }
    }

    /// Whether a value of this type means nothing once the clock has ticked.
    pub fn is_fleeting(self) -> bool {
        matches!(self, Self::Group(_) | Self::Record(_))
    }

    /// The narrowest type that holds both.
    pub fn join(self, other: Self) -> Option<Self> {
        match (self, other) {
            (Self::Unknown, known) | (known, Self::Unknown) => Some(known),
            (Self::Integer, Self::Number) | (Self::Number, Self::Integer) => Some(Self::Number),
            _ => (self == other).then_some(self),
        }
    }
}

/// A value. In a rule, a number is always exactly an `f32` and an integer fits an `i32`.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub enum Value {
    Number(f64),
    Integer(i64),
    Boolean(bool),
    Vector(DVec3),
    /// A variant, a kind, a scent, an actor or a record, by its index.
    Index(u32),
    Group {
        start: u32,
        len: u32,
    },
}

impl Value {
    pub fn from_lanes(ty: Type, lane: impl Fn(usize) -> u32) -> Self {
        let number = |index| f64::from(f32::from_bits(lane(index)));
        match ty {
            Type::Number => Self::Number(number(0)),
            Type::Integer => Self::Integer(i64::from(lane(0) as i32)),
            Type::Boolean => Self::Boolean(lane(0) != 0),
            Type::Vector => Self::Vector(DVec3::new(number(0), number(1), number(2))),
            Type::Group(_) => Self::Group { start: lane(0), len: lane(1) },
            _ => Self::Index(lane(0)),
        }
    }

    /// True is all ones, so that it can serve as a mask. Negative zero becomes zero.
    pub fn lanes(self) -> impl Iterator<Item = u32> {
        let bits = |number: f64| (number as f32 + 0.0).to_bits();
        let (lanes, count) = match self {
            Self::Number(number) => ([bits(number), 0, 0], 1),
            Self::Integer(integer) => ([integer as u32, 0, 0], 1),
            Self::Boolean(truth) => ([if truth { u32::MAX } else { 0 }, 0, 0], 1),
            Self::Vector(vector) => (vector.to_array().map(bits), 3),
            Self::Index(index) => ([index, 0, 0], 1),
            Self::Group { start, len } => ([start, len, 0], 2),
        };
        lanes.into_iter().take(count)
    }

    pub fn is_finite(self) -> bool {
        match self {
            Self::Number(number) => number.is_finite(),
            Self::Vector(vector) => vector.is_finite(),
            _ => true,
        }
    }

    pub fn number(self) -> f64 {
        match self {
            Self::Number(number) => number,
            Self::Integer(integer) => integer as f64,
            _ => unreachable!("the type checker let {self:?} pass for a number"),
        }
    }

    pub fn vector(self) -> DVec3 {
        match self {
            Self::Vector(vector) => vector,
            _ => unreachable!("the type checker let {self:?} pass for a vector"),
        }
    }

    pub fn index(self) -> u32 {
        match self {
            Self::Index(index) => index,
            _ => unreachable!("the type checker let {self:?} pass for an index"),
        }
    }

    pub fn is_true(self) -> bool {
        self == Self::Boolean(true)
    }
}
