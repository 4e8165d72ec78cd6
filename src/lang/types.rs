//! Types and values.

use glam::DVec3;
use std::sync::Arc;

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
    Layer,
    Link,
    Actor,
    /// With its length, which is at least 1.
    Array(Element, u32),
    Record(Record),
    Group(Member),
    /// Not inferred yet, or already reported. It fits anywhere.
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Member {
    Actor,
    Record(Record),
    /// Of a range, which also counts off an array.
    Integer,
    /// An actor that a metric finds by way of another.
    Neighbour,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Element {
    Number,
    Integer,
    Boolean,
    Vector,
}

impl Element {
    pub fn of(ty: Type) -> Option<Self> {
        [Self::Number, Self::Integer, Self::Boolean, Self::Vector]
            .into_iter()
            .find(|it| it.ty() == ty)
    }

    pub fn ty(self) -> Type {
        match self {
            Self::Number => Type::Number,
            Self::Integer => Type::Integer,
            Self::Boolean => Type::Boolean,
            Self::Vector => Type::Vector,
        }
    }
}

/// What has a value in each voxel, by its place among the scene's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum VoxelField {
    Scent(u32),
    Layer(u32),
}

impl VoxelField {
    const LAYER: u32 = 1 << 31;

    /// As a value holds it. A port that takes either sort can tell them apart.
    pub fn index(self) -> u32 {
        match self {
            Self::Scent(scent) => scent,
            Self::Layer(layer) => layer | Self::LAYER,
        }
    }

    pub fn from_index(index: u32) -> Self {
        if index & Self::LAYER == 0 { Self::Scent(index) } else { Self::Layer(index ^ Self::LAYER) }
    }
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

    pub fn name(self) -> &'static str {
        match self {
            Self::Report(report) => report.name,
            Self::Message(_) => "message",
        }
    }
}

impl Member {
    pub fn ty(self) -> Type {
        match self {
            Self::Actor | Self::Neighbour => Type::Actor,
            Self::Integer => Type::Integer,
            Self::Record(record) => Type::Record(record),
        }
    }
}

impl Type {
    /// Whether a value of this type means nothing once the clock has ticked.
    pub fn is_fleeting(self) -> bool {
        matches!(self, Self::Group(_) | Self::Record(_))
    }

    /// The type of an array's elements and their number. Any other value is its own one element.
    #[inline]
    pub fn elements(self) -> (Self, usize) {
        match self {
            Self::Array(element, len) => (element.ty(), len as usize),
            other => (other, 1),
        }
    }

    #[inline]
    pub fn is_array(self) -> bool {
        matches!(self, Self::Array(..))
    }

    /// The narrowest type that holds both.
    pub fn join(self, other: Self) -> Option<Self> {
        match (self, other) {
            (Self::Unknown, known) | (known, Self::Unknown) => Some(known),
            (Self::Integer, Self::Number) | (Self::Number, Self::Integer) => Some(Self::Number),
            (Self::Array(own, len), Self::Array(theirs, their_len)) if len == their_len => {
                Some(Self::Array(Element::of(own.ty().join(theirs.ty())?)?, len))
            }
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

pub type Array = Arc<[Value]>;

/// What an expression of any type gives.
#[derive(Clone, Debug, PartialEq)]
pub enum Datum {
    One(Value),
    Array(Array),
}

impl Datum {
    /// From its elements, in order.
    pub fn collect(ty: Type, element: impl Fn(usize) -> Value) -> Self {
        match ty {
            Type::Array(_, len) => Self::Array((0..len as usize).map(element).collect()),
            _ => Self::One(element(0)),
        }
    }

    pub fn elements(&self) -> &[Value] {
        match self {
            Self::One(value) => std::slice::from_ref(value),
            Self::Array(array) => array,
        }
    }

    #[inline]
    pub fn one(&self) -> Value {
        match self {
            Self::One(value) => *value,
            Self::Array(_) => unreachable!("the type checker let an array pass for one value"),
        }
    }

    #[inline]
    pub fn array(self) -> Array {
        match self {
            Self::Array(array) => array,
            Self::One(value) => unreachable!("the type checker let {value:?} pass for an array"),
        }
    }
}
