//! Types and values.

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

/// A value. In a rule, an integer fits an `i32`.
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

    /// Where a group's members lie among the reports.
    pub fn members(self) -> std::ops::Range<usize> {
        match self {
            Self::Group { start, len } => start as usize..start as usize + len as usize,
            _ => unreachable!("the type checker let {self:?} pass for a group"),
        }
    }

    pub fn is_true(self) -> bool {
        self == Self::Boolean(true)
    }
}
