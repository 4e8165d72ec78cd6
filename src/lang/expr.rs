//! Typed expressions, with every name resolved and every function written out.

use super::operation::{Failure, Op};
use super::precision::Precision;
use super::types::{Type, Value, VoxelField};
use crate::base::diagnostic::Span;
use crate::base::math::Clock;
use std::sync::Arc;

/// Where an expression stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Setting {
    /// In a spec, worked out by one actor.
    Rule,
    /// In a scene, worked out before the run.
    Scene,
    /// In a metric, an event or an expectation, over the whole world.
    Metric,
    /// In a layer's or a scent's rule, worked out for one voxel.
    Voxel,
}

impl Setting {
    /// An actor holds an integer in 32 bits. A count over the whole world may need 64.
    #[inline]
    pub fn admit(self, value: Value) -> Result<Value, Failure> {
        match value {
            Value::Integer(integer)
                if matches!(self, Self::Rule | Self::Voxel) && i32::try_from(integer).is_err() =>
            {
                Err(Failure::integer_overflow())
            }
            _ => Ok(value),
        }
    }
}

/// A name that a process binds: a parameter, an input or a `let`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Local(pub u32);

/// A name that an expression binds: a function's argument, a `let`, or a group's member.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Binder(pub u32);

/// Where a running actor holds a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Cell {
    Var(usize),
    /// A local of the component in this slot.
    Kept(u8, Local),
    /// What the sensor at this node of a [`Unfolded`](super::control::Stand) has just reported.
    Sensed(usize),
}

impl Cell {
    /// That in which its lanes are held.
    #[inline]
    pub fn precision(self) -> Precision {
        match self {
            Self::Var(_) | Self::Kept(..) => Precision::Double,
            Self::Sensed(_) => Precision::Single,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Field {
    Id,
    Kind,
    Position,
    Velocity,
    Heading,
    Mass,
    Radius,
    Bank,
    TailBeat,
    TailPhase,
    /// The one field that can be read of `nobody`.
    Alive,
    /// From the actor that asks.
    Offset,
    /// A published `var`, by its index in the vocabulary.
    Var(u32),
    /// A record's field, by its first lane.
    Lane(usize),
    /// A message's value, likewise.
    Payload(usize),
}

impl Field {
    #[inline]
    pub fn precision(self) -> Precision {
        match self {
            Self::Position | Self::Var(_) | Self::Payload(_) => Precision::Double,
            _ => Precision::Single,
        }
    }

    /// Where it lies in a record, if it is a record's.
    #[inline]
    pub fn first_lane(self) -> Option<usize> {
        match self {
            Self::Lane(first) | Self::Payload(first) => Some(first),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Draw {
    /// Standard normal, or else uniform between 0 and 1.
    pub normal: bool,
    pub site: u64,
    /// The component that draws.
    pub slot: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reduction {
    Count,
    Sum,
    Mean,
    /// The least or greatest value, or the member that has it: of equals, the actor with the lowest
    /// id, or the first record.
    Best {
        greatest: bool,
        member: bool,
    },
    /// A group of records, each made of one member's values.
    Collect,
    /// An array of each member's value.
    Array,
    /// With the bits of its share, from 0 to 1.
    Quantile(u64),
}

/// What an expression asks of the world.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Query {
    /// Operand: a point.
    Value(VoxelField),
    /// Likewise, along one axis.
    Slope(VoxelField, usize),
    /// This and the rest stand only in a metric.
    Total(VoxelField),
    /// Of a kind or a tag. Operand: the range.
    Clusters(u32),
    /// A group, of a kind or a tag. Operands: an actor, the range, and how many at most or else 0.
    Near(u32),
    /// A group. Operand: an actor.
    Linked(u32),
    /// Operands: two actors.
    Offset,
    /// Whether a component stands in one of the vocabulary's processes. Operand: an actor.
    IsIn(u32),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    Const(Value),
    /// What only a scene could tell, in a spec that is checked without one. No run meets it.
    /// One that stands for a `field` has the point as its operand.
    Unknowable,
    /// A param that events change, in a program that is made for the checker. In each tick it is one
    /// of its operands, of which the first is how it starts, or if it `is_open` anything at all.
    OneOf {
        key: u32,
        is_open: bool,
    },
    /// Stands only in a program's text; a running actor has a [`Cell`] in its place.
    Local(Local),
    Cell(Cell),
    Bound(Binder),
    /// Where the record that a binder names comes in its group.
    Place(Binder),
    Me,
    Now,
    /// Operand: the tick.
    Time(Clock),
    Apply(Op),
    /// Operands: the condition and both branches.
    If,
    /// Operands: the value and the body.
    Let(Binder),
    Field(Field),
    /// Whether two kinds or tags have a kind in common.
    Overlap,
    /// Operands: each member that it is drawn for, as its id or else its place.
    Draw(Draw),
    /// Operands: the group, the filter, then the values of a member.
    Reduce(Reduction, Binder),
    /// A group of so many integers.
    Range {
        first: i32,
        len: u32,
    },
    /// Operands: the elements.
    Array,
    /// Operands: an array, and an index that is known to be within it.
    Element,
    /// A copy with one element changed. Operands: the same, then the new value.
    Replace,
    Query(Query),
    /// Every actor of a kind or tag. This and the next two stand only in a metric, but for `last`.
    Everyone(u32),
    Measure {
        index: usize,
        last: bool,
    },
    /// Operands: the condition, then the id of the member that it is remembered for, if any.
    Ever(u64),
}

#[derive(Debug, PartialEq)]
pub struct Expr {
    pub form: Form,
    pub operands: Vec<Arc<Expr>>,
    pub ty: Type,
    /// That of its numbers, or of those that it compares. Constants and integers have none of their
    /// own: they are worked out in 64 bits, and fit in with whatever they meet.
    pub precision: Option<Precision>,
    pub span: Span,
    /// Parts and levels, counting a shared part each time that it is used.
    pub size: u32,
    pub depth: u32,
}

impl Expr {
    pub fn new(form: Form, operands: Vec<Arc<Self>>, ty: Type, span: Span) -> Arc<Self> {
        let precision = precision_of(form, &operands);
        Self::with_precision(form, operands, ty, precision, span)
    }

    pub fn with_precision(
        form: Form,
        operands: Vec<Arc<Self>>,
        ty: Type,
        precision: Option<Precision>,
        span: Span,
    ) -> Arc<Self> {
        let size = operands.iter().fold(1u32, |size, operand| size.saturating_add(operand.size));
        let depth = 1 + operands.iter().map(|operand| operand.depth).max().unwrap_or(0);
        Arc::new(Self { form, operands, ty, precision, span, size, depth })
    }

    /// The same, for errors to point elsewhere.
    pub fn at(&self, span: Span) -> Arc<Self> {
        Self::with_precision(self.form, self.operands.clone(), self.ty, self.precision, span)
    }

    /// Another way to the same value.
    pub fn rewritten(&self, form: Form, operands: Vec<Arc<Self>>) -> Arc<Self> {
        Self::with_precision(form, operands, self.ty, self.precision, self.span)
    }

    /// The precision in which it is worked out.
    #[inline]
    pub fn working_precision(&self) -> Precision {
        self.precision.unwrap_or(Precision::Double)
    }

    pub fn leaf(form: Form, ty: Type, span: Span) -> Arc<Self> {
        Self::new(form, Vec::new(), ty, span)
    }

    pub fn constant(&self) -> Option<Value> {
        match self.form {
            Form::Const(value) => Some(value),
            _ => None,
        }
    }

    /// Whether any part of it passes the test.
    pub fn has(&self, test: &mut impl FnMut(&Self) -> bool) -> bool {
        test(self) || self.operands.iter().any(|operand| operand.has(test))
    }

    /// Whether it waits for a scene or for a type, or holds a mistake that has been reported.
    pub fn is_unknowable(&self) -> bool {
        self.has(&mut |part| part.ty == Type::Unknown || part.form == Form::Unknowable)
    }

    /// Visits it and each of its parts.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Self)) {
        visit(self);
        self.operands.iter().for_each(|operand| operand.walk(visit));
    }

    /// Whether the two differ only in where they were written.
    pub fn is_like(&self, other: &Self) -> bool {
        self.form == other.form
            && self.operands.len() == other.operands.len()
            && self.operands.iter().zip(&other.operands).all(|(own, other)| own.is_like(other))
    }

    pub fn is_too_large(&self) -> bool {
        self.size > crate::base::limits::EXPANDED_SIZE
            || self.depth > crate::base::limits::EXPANDED_DEPTH
    }
}

fn precision_of(form: Form, operands: &[Arc<Expr>]) -> Option<Precision> {
    let numbers = |from: usize| {
        operands.iter().skip(from).filter(|it| it.ty.has_numbers()).filter_map(|it| it.precision)
    };
    let fits_32_bits = |number: f64| number == 0.0 || (number as f32).is_normal();
    match form {
        Form::Const(Value::Number(number)) if !fits_32_bits(number) => Some(Precision::Double),
        Form::Const(Value::Vector(vector)) if !fits_32_bits(vector.abs().max_element()) => {
            Some(Precision::Double)
        }
        Form::Const(_) | Form::Unknowable | Form::OneOf { .. } => None,
        Form::Field(field) => Some(field.precision()),
        Form::Cell(cell) => Some(cell.precision()),
        Form::Query(Query::Value(_) | Query::Slope(..) | Query::Offset) => Some(Precision::Single),
        Form::Reduce(Reduction::Quantile(_), _) => Some(Precision::Double),
        Form::Apply(Op::Less | Op::AtMost | Op::Equal) => numbers(0).min(),
        Form::Apply(_) => numbers(0).max(),
        Form::If | Form::Let(_) | Form::Reduce(..) => numbers(1).max(),
        _ => Some(Precision::Double),
    }
}
