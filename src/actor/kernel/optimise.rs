//! Making a level's code shorter. It gives the same bits, and has the same faults.

use super::{Arithmetic, Instruction, Opcode, Operands, Register};
use crate::lang::Field;
use rustc_hash::FxHashMap;

/// Drops what gives nothing that is used and cannot fault, and counts the `uses` of each register.
pub fn prune(code: &mut Vec<Instruction>, uses: &mut [u32]) {
    code.reverse();
    code.retain_mut(|instruction| match instruction {
        Instruction::Simple { opcode, to, from } => {
            let is_used = uses[*to..*to + opcode.results()].iter().any(|count| *count > 0);
            let stays = is_used || opcode.can_fault();
            for (place, operand) in from.iter().enumerate() {
                uses[*operand] += u32::from(stays && opcode.unread() != Some(place));
            }
            stays
        }
        Instruction::Reduce(reduce) => {
            let read = reduce.values.iter().chain(&reduce.filter).chain(&reduce.group);
            read.for_each(|register| uses[*register] += 1);
            prune(&mut reduce.code, uses);
            true
        }
        Instruction::Arithmetic(_) => true,
    });
    code.reverse();
}

/// Puts loads first and checks last, so that the arithmetic between comes in long runs.
pub fn arrange(code: &mut Vec<Instruction>, uses: &[u32]) {
    code.sort_by_key(|instruction| match instruction {
        Instruction::Simple { opcode: Opcode::Check, .. } => 2,
        Instruction::Simple { opcode, from, .. } if opcode.reads_no_register(from) => 0,
        _ => 1,
    });
    let mut fuser = Fuser { single: FxHashMap::default(), absorbed: Vec::new() };
    for mut instruction in std::mem::take(code) {
        match &mut instruction {
            &mut Instruction::Simple { opcode: Opcode::Arithmetic(op), to, from } => {
                let (op, from) = fuser.fuse(op, from);
                fuser.single.extend((uses[to] == 1).then_some((to, (op, from))));
                if let Some(Instruction::Arithmetic(run)) = code.last_mut() {
                    run.push((op, to, from));
                    continue;
                }
                instruction = Instruction::Arithmetic(vec![(op, to, from)]);
            }
            Instruction::Simple { opcode: opcode @ Opcode::Check, from, .. } => {
                if let Some([number, _]) = fuser.absorb(from[0], Arithmetic::IsNotFinite) {
                    *opcode = Opcode::CheckFinite;
                    from[0] = number;
                }
            }
            Instruction::Reduce(reduce) => arrange(&mut reduce.code, uses),
            _ => {}
        }
        code.push(instruction);
    }
    fuser.absorbed.sort_unstable();
    for instruction in code {
        if let Instruction::Arithmetic(run) = instruction {
            run.retain(|(_, to, _)| fuser.absorbed.binary_search(to).is_err());
        }
    }
}

/// Spares the loads of an operand that is a constant or comes twice, where loads set the pace.
pub fn lighten(
    code: &mut [Instruction],
    uses: &mut [u32],
    bits_of: &impl Fn(Register) -> Option<u32>,
) {
    for instruction in code {
        match instruction {
            Instruction::Arithmetic(run) => {
                for (op, _, from) in run {
                    let Some((lighter, left)) = lighter(*op, *from, bits_of) else { continue };
                    from.iter().filter(|it| **it != 0).for_each(|it| uses[*it] -= 1);
                    left.iter().filter(|it| **it != 0).for_each(|it| uses[*it] += 1);
                    *op = lighter;
                    *from = left;
                }
            }
            Instruction::Reduce(reduce) => lighten(&mut reduce.code, uses, bits_of),
            Instruction::Simple { .. } => {}
        }
    }
}

fn lighter(
    op: Arithmetic,
    [a, b, c, d]: [Register; 4],
    bits_of: impl Fn(Register) -> Option<u32>,
) -> Option<(Arithmetic, [Register; 4])> {
    use Arithmetic::{
        AddProduct, AddProducts, AddScaled, AddScaledAndProduct, AddSquare, AddSquares,
        SelectIfLess, Threshold,
    };
    let scaled = |a, b| bits_of(b).map(|k| (a, k)).or_else(|| Some((b, bits_of(a)?)));
    Some(match op {
        AddProduct if a == b => (AddSquare, [a, c, 0, 0]),
        AddProduct if let Some((a, k)) = scaled(a, b) => (AddScaled(k), [a, c, 0, 0]),
        AddProducts if a == b && c == d => (AddSquares, [a, c, 0, 0]),
        AddProducts if let Some((a, k)) = scaled(a, b) => (AddScaledAndProduct(k), [a, c, d, 0]),
        AddProducts if let Some((c, k)) = scaled(c, d) => (AddScaledAndProduct(k), [c, a, b, 0]),
        SelectIfLess => (Threshold([bits_of(b)?, bits_of(c)?, bits_of(d)?]), [a, 0, 0, 0]),
        _ => return None,
    })
}

/// Lets an instruction do the work of those that only it uses, which spares a store and a load.
struct Fuser {
    /// How each register that has one use is made.
    single: FxHashMap<Register, (Arithmetic, [Register; 4])>,
    absorbed: Vec<Register>,
}

impl Fuser {
    fn fuse(&mut self, op: Arithmetic, from: Operands) -> (Arithmetic, [Register; 4]) {
        use Arithmetic::{Add, AddProduct, AddProducts, Less, Multiply, Select, SelectIfLess};
        let [first, second, third, fourth, ..] = from;
        match op {
            Add => match (self.absorb(first, Multiply), self.absorb(second, Multiply)) {
                (Some([a, b]), Some([c, d])) => (AddProducts, [a, b, c, d]),
                (Some([a, b]), None) => (AddProduct, [a, b, second, 0]),
                (None, Some([a, b])) => (AddProduct, [a, b, first, 0]),
                (None, None) => (Add, [first, second, 0, 0]),
            },
            Select if let Some([a, b]) = self.absorb(first, Less) => {
                (SelectIfLess, [a, b, second, third])
            }
            _ => (op, [first, second, third, fourth]),
        }
    }

    /// The operands of a register, if it is made by this operation and has no other use.
    fn absorb(&mut self, register: Register, wanted: Arithmetic) -> Option<[Register; 2]> {
        let (_, [a, b, ..]) = self.single.get(&register).filter(|(op, _)| *op == wanted)?;
        self.absorbed.push(register);
        Some([*a, *b])
    }
}

impl Opcode {
    fn can_fault(self) -> bool {
        match self {
            Self::Field(field, ..) | Self::MemberField(field, ..) => matches!(field, Field::Var(_)),
            Self::Query(_) | Self::Last { .. } | Self::Quantile(_) => true,
            _ => matches!(self, Self::Check | Self::Scalar(..)),
        }
    }

    /// The operand that only says whose level it stands in, and is never read.
    fn unread(self) -> Option<usize> {
        match self {
            Self::Broadcast => Some(1),
            Self::IsMember | Self::Place | Self::MemberOffset(_) | Self::MemberField(..) => Some(0),
            _ => None,
        }
    }

    /// Of its own level, that is.
    fn reads_no_register(self, from: &Operands) -> bool {
        let is_load = matches!(self, Self::Member | Self::Cell(_) | Self::Broadcast);
        is_load || self.unread() == Some(0) && from[1] == 0
    }
}
