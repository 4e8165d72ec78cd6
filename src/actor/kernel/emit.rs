//! Writing instructions: each once, and at the outermost level where it can stand.

use super::optimise::{arrange, lighten, prune};
use super::{Arithmetic, Instruction, Kernel, Opcode, Operands, Register, TRUE};
use crate::lang::{Binder, Cell};
use rustc_hash::FxHashMap;

pub struct Compiler<'a> {
    /// The place in a tile of each lane of a cell.
    pub(super) place: &'a dyn Fn(Cell, usize) -> usize,
    pub(super) planar: bool,
    /// The code of each level that is open, outermost first, with the register of its member.
    pub(super) levels: Vec<(Register, Vec<Instruction>)>,
    origins: Vec<Origin>,
    constants: FxHashMap<u32, Register>,
    known: FxHashMap<(Opcode, Operands), Register>,
    /// The square of each distance.
    pub(super) roots: FxHashMap<Register, Register>,
    /// For some numbers of 64 bits, by their halves, a shorter way to the nearest of 32.
    pub(super) singles: FxHashMap<[Register; 2], Register>,
    pub(super) bound: Vec<(Binder, Vec<Register>)>,
    /// For each range that is being written out, the place of the member at hand.
    pub(super) places: Vec<(Binder, u32)>,
    /// The members of ranges that have been written out so far.
    pub(super) unrolled: usize,
    pub(super) is_given_up: bool,
    /// Whether a lane is a voxel, and not an actor.
    pub is_for_voxels: bool,
    /// The lanes for which the expression at hand is really being worked out.
    pub(super) mask: Register,
}

#[derive(Clone, Copy)]
enum Origin {
    /// It is the same in every lane, so it serves at any level.
    Constant(u32),
    Level(usize),
}

impl<'a> Compiler<'a> {
    /// Registers 0 and 1 hold zero and true. An operand that is not used is register 0.
    pub fn new(place: &'a dyn Fn(Cell, usize) -> usize, planar: bool) -> Self {
        let origins = vec![Origin::Constant(0), Origin::Constant(TRUE)];
        let constants = [(0, 0), (TRUE, 1)].into_iter().collect();
        Self {
            place,
            planar,
            levels: vec![(0, Vec::new())],
            origins,
            constants,
            known: FxHashMap::default(),
            roots: FxHashMap::default(),
            singles: FxHashMap::default(),
            bound: Vec::new(),
            places: Vec::new(),
            unrolled: 0,
            is_given_up: false,
            is_for_voxels: false,
            mask: 1,
        }
    }

    pub(super) fn constant(&mut self, bits: u32) -> Register {
        *self.constants.entry(bits).or_insert_with(|| {
            self.origins.push(Origin::Constant(bits));
            self.origins.len() - 1
        })
    }

    pub(super) fn bits_of(&self, register: Register) -> Option<u32> {
        if let Origin::Constant(bits) = self.origins[register] { Some(bits) } else { None }
    }

    pub(super) fn registers(&self) -> usize {
        self.origins.len()
    }

    pub(super) fn level_of(&self, register: Register) -> usize {
        if let Origin::Level(level) = self.origins[register] { level } else { 0 }
    }

    pub(super) fn allocate(&mut self, level: usize, count: usize) -> Register {
        self.origins.extend(vec![Origin::Level(level); count]);
        self.origins.len() - count
    }

    fn write(&mut self, level: usize, opcode: Opcode, from: Operands) -> Register {
        if let Some(register) = self.known.get(&(opcode, from)) {
            return *register;
        }
        let to = self.allocate(level, opcode.results());
        self.levels[level].1.push(Instruction::Simple { opcode, to, from });
        self.known.insert((opcode, from), to);
        to
    }

    /// The register's value in the lanes of a level at or below its own.
    pub(super) fn bring(&mut self, register: Register, level: usize) -> Register {
        if self.bits_of(register).is_some() {
            return register;
        }
        (self.level_of(register) + 1..=level).fold(register, |above, level| {
            self.write(level, Opcode::Broadcast, [above, self.levels[level].0, 0, 0, 0, 0, 0])
        })
    }

    pub(super) fn emit(&mut self, opcode: Opcode, operands: &[Register]) -> Register {
        let level = operands.iter().map(|operand| self.level_of(*operand)).max().unwrap_or(0);
        let mut from = Operands::default();
        for (slot, operand) in from.iter_mut().zip(operands) {
            *slot = self.bring(*operand, level);
        }
        self.write(level, opcode, from)
    }

    /// Zeros are folded away, so that a plane pays nothing for its z. This can change the sign of
    /// a zero, which no program can tell.
    pub(super) fn arithmetic(&mut self, op: Arithmetic, operands: &[Register]) -> Register {
        use Arithmetic::{
            Add, And, AtMost, Canonical, IsNotFinite, Less, Multiply, Select, Subtract,
        };
        match (op, operands) {
            (Add | Subtract, [other, 0]) | (Add, [0, other]) | (And, [other, 1] | [1, other]) => {
                *other
            }
            (Multiply | And, [_, 0] | [0, _]) | (Canonical | IsNotFinite, [0]) => 0,
            (Select, [_, yes, no]) if yes == no => *yes,
            (Select, [condition, 1, 0]) => *condition,
            (Less | AtMost, &[left, right])
                if let Some(pair) = self.without_root(op, left, right) =>
            {
                self.emit(Opcode::Arithmetic(op), &pair)
            }
            _ => self.emit(Opcode::Arithmetic(op), operands),
        }
    }

    /// A square root only rises, so comparing it with a constant is comparing its operand with another.
    fn without_root(
        &mut self,
        op: Arithmetic,
        left: Register,
        right: Register,
    ) -> Option<[Register; 2]> {
        let is_left = self.roots.contains_key(&left);
        let (root, other) = if is_left { (left, right) } else { (right, left) };
        let square = *self.roots.get(&root)?;
        let limit = f32::from_bits(self.bits_of(other)?);
        if !(1e-15..1e15).contains(&limit) {
            return None;
        }
        // Of the squares whose root is the limit, the least or the greatest.
        let step = if is_left == (op == Arithmetic::Less) { f32::next_down } else { f32::next_up };
        let squares = std::iter::successors(Some(limit * limit), |square| Some(step(*square)));
        let edge = squares.take_while(|square| square.sqrt() == limit).last()?;
        let edge = self.constant(edge.to_bits());
        Some(if is_left { [square, edge] } else { [edge, square] })
    }

    pub(super) fn not(&mut self, condition: Register) -> Register {
        self.arithmetic(Arithmetic::Xor, &[condition, 1])
    }

    pub(super) fn fault_if(&mut self, condition: Register) {
        if condition != 0 {
            self.emit(Opcode::Check, &[condition, self.mask]);
        }
    }

    pub(super) fn finish(mut self, outputs: Vec<Register>) -> Kernel {
        let mut uses = vec![0; self.origins.len()];
        outputs.iter().for_each(|output| uses[*output] += 1);
        let mut code = self.levels.swap_remove(0).1;
        prune(&mut code, &mut uses);
        arrange(&mut code, &uses);
        lighten(&mut code, &mut uses, &|register| self.bits_of(register));
        let constants = self
            .constants
            .into_iter()
            .map(|(bits, register)| (register, bits))
            .filter(|pair| uses[pair.0] > 0)
            .collect();
        let has_groups = code.iter().any(|it| matches!(it, Instruction::Reduce(_)));
        Kernel {
            registers: self.origins.len(),
            constants,
            code,
            has_groups,
            is_given_up: self.is_given_up,
            outputs,
        }
    }
}

impl Opcode {
    pub(super) fn results(self) -> usize {
        match self {
            Self::Arithmetic(Arithmetic::Wide(op)) => op.results(),
            Self::Key(_) | Self::VoxelKey(_) | Self::Mix | Self::MemberField(..) => 2,
            Self::Scalar(..) | Self::Draw { .. } | Self::Quantile(_) => 2,
            _ => 1,
        }
    }
}
