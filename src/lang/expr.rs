//! Typed expressions, with every name resolved and every function written out.

use super::operation::Op;
use super::types::{Type, Value};
use crate::diagnostic::Span;
use std::sync::Arc;

/// A name that a process binds: a parameter, an input or a `let`.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize,
)]
pub struct Local(pub u32);

/// A name that an expression binds: a function's argument, a `let`, or a group's member.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Binder(pub u32);

/// Where a running actor holds a value.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize,
)]
pub enum Cell {
    Var(usize),
    /// A local of the component in this slot.
    Kept(u8, Local),
    /// What the sensor at this node of a [`Stand`](super::control::Stand) has just reported.
    Sensed(usize),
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
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Draw {
    /// Standard normal, or else uniform in [0, 1).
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
    /// The first least or greatest value, or the member that has it.
    Best {
        greatest: bool,
        member: bool,
    },
    /// A group of records, each made of one member's values.
    Collect,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    Const(Value),
    /// What only a scene could tell, in a spec that is checked without one. No run meets it.
    /// One that stands for a `field` has the point as its operand.
    Unknowable,
    /// Stands only in a program's text; a running actor has a [`Cell`] in its place.
    Local(Local),
    Cell(Cell),
    Bound(Binder),
    /// Where the member that a binder names comes in its group.
    Place(Binder),
    Me,
    Now,
    Apply(Op),
    /// Operands: the condition and both branches.
    If,
    /// Operands: the value and the body.
    Let(Binder),
    Field(Field),
    /// Whether two kinds or tags have a kind in common.
    Overlap,
    /// Operands: the place of each member that it is drawn for.
    Draw(Draw),
    /// Operands: the group, the filter, then the values of a member.
    Reduce(Reduction, Binder),
    /// Every actor of a kind or tag. This and the next two stand only in a metric.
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
    pub span: Span,
    /// Parts and levels, counting a shared part each time that it is used.
    pub size: u32,
    pub depth: u32,
}

impl Expr {
    pub fn new(form: Form, operands: Vec<Arc<Self>>, ty: Type, span: Span) -> Arc<Self> {
        let size = operands.iter().fold(1u32, |size, operand| size.saturating_add(operand.size));
        let depth = 1 + operands.iter().map(|operand| operand.depth).max().unwrap_or(0);
        Arc::new(Self { form, operands, ty, span, size, depth })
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

    pub fn is_too_large(&self) -> bool {
        self.size > crate::limits::EXPANDED_SIZE || self.depth > crate::limits::EXPANDED_DEPTH
    }
}
