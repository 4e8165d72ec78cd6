//! Expressions as straight-line code, each instruction of which runs over a column of lanes.
//!
//! At the top a lane is an actor. Inside a run over a group, a lane is one member for one lane of
//! the level above. A number is one register in 32 bits and two in 64, and a vector is three
//! numbers. Both sides of an `if` are worked out, and a mask
//! says in which lanes a fault counts.

mod aliases;
mod arithmetic;
mod array;
mod compile;
mod emit;
mod layout;
mod load;
mod machine;
mod numbers;
mod optimise;
mod reduce;
mod sum;
mod wide;

pub use array::LONGEST_ARRAY;
pub use emit::Compiler;
pub use machine::{Faulted, Machine, Tile};

use crate::lang::{Draw, Field, Op, Precision, Query, Reduction, Type};
use wide::Wide;

/// Lanes in a column. The dozen or so that a run over a group uses fit the first cache.
pub const WIDTH: usize = 512;
/// A register has room past its lanes, for a stride that begins in the last of them.
const ROOM: usize = WIDTH + layout::STRIDE;
const TRUE: u32 = u32::MAX;

/// Actors by their place in a tile.
pub type Selection = Vec<u16>;

#[derive(Clone)]
#[repr(align(64))]
pub struct Lanes([u32; ROOM]);

impl Default for Lanes {
    fn default() -> Self {
        Self([0; ROOM])
    }
}

impl std::ops::Deref for Lanes {
    type Target = [u32; WIDTH];

    #[inline(always)]
    fn deref(&self) -> &Self::Target {
        self.0.first_chunk().expect("the room holds the lanes")
    }
}

impl std::ops::DerefMut for Lanes {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Self::Target {
        self.0.first_chunk_mut().expect("the room holds the lanes")
    }
}

/// Each is written once, and comes after those that it is made from.
type Register = usize;
/// Enough for a vector of 64 bits and a mask.
type Operands = [Register; 7];

pub struct Kernel {
    registers: usize,
    constants: Vec<(Register, u32)>,
    code: Vec<Instruction>,
    /// Whether it runs over any, and so may use more lanes than it has actors.
    has_groups: bool,
    /// It was too long to write out, so the reference interpreter must do its work.
    is_given_up: bool,
    /// The lanes of its expressions, in order.
    pub outputs: Vec<Register>,
}

enum Instruction {
    Simple {
        opcode: Opcode,
        to: Register,
        from: Operands,
    },
    /// Several in a row, which pay once for the choice of vector width.
    Arithmetic(Vec<(Arithmetic, Register, [Register; 4])>),
    Reduce(Box<Reduce>),
}

/// What the processor's vector units do well.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
    Sqrt,
    Min,
    Max,
    Less,
    AtMost,
    Equal,
    IsNotFinite,
    /// Turns negative zero into zero.
    Canonical,
    ToNumber,
    IntegerAdd,
    IntegerSubtract,
    IntegerLess,
    SameBits,
    And,
    Xor,
    Select,
    /// `a * b + c` and `a * b + c * d`, rounded at each step.
    AddProduct,
    AddProducts,
    /// `if a < b then c else d`.
    SelectIfLess,
    /// Those three again, with fewer columns to read. Each `k` is the bits of a constant.
    /// `a * a + b`, `a * a + b * b`, `a * k + b`, `a * k + b * c`, and `if a < k then k else k`.
    AddSquare,
    AddSquares,
    AddScaled(u32),
    AddScaledAndProduct(u32),
    Threshold([u32; 3]),
    Wide(Wide),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Opcode {
    Arithmetic(Arithmetic),
    /// Any other operation, a lane at a time: a mask, then two operands of this type.
    Scalar(Op, Type, Precision),
    /// Faults if a condition holds under a mask.
    Check,
    /// The same, if a number is not finite.
    CheckFinite,
    Overlap,
    Me,
    Now,
    /// From this place in the tile.
    Cell(usize),
    /// One lane of a field, as this type, under a mask. An offset also takes the reader.
    Field(Field, Type, usize),
    /// This and `Mix` fill two registers, with the halves of a key.
    Key(Draw),
    /// That of a voxel's draw, before its coordinates are mixed in.
    VoxelKey(Draw),
    Mix,
    /// Of a layer or a scent: a mask, then a point.
    Query(Query),
    /// One lane of a metric, under a mask.
    Last {
        measure: usize,
        lane: usize,
    },
    /// Of a group of records that are a number each: its start, its length and a mask.
    Quantile(u64),
    Draw {
        normal: bool,
    },
    /// The rest stand inside a [`Reduce`]. This one copies a register of the level above.
    Broadcast,
    Member,
    /// Whether a lane holds a member at all, since each group is padded to whole blocks.
    IsMember,
    Place,
    MemberOffset(usize),
    /// As `Field`, but the search may have brought it along. It has a second register to work in.
    MemberField(Field, Type, usize),
}

struct Reduce {
    how: Reduction,
    /// Of the level above: each group's start and length, and the mask.
    group: [Register; 3],
    code: Vec<Instruction>,
    /// Which lanes count, unless all members do.
    filter: Option<Register>,
    values: Vec<Register>,
    /// Of numbers. Integers have none.
    precision: Option<Precision>,
    /// Whether the members are actors, of whom the lower id wins a tie.
    has_ids: bool,
    /// The count, then a register for each of the results.
    to: Register,
}
