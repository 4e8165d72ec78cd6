//! Running over groups: members are laid out in lanes, and folded into their owners.

use super::aliases::Aliases;
use super::layout::{GroupLayout, Piece};
use super::load::copy_members;
use super::sum::{self, Sums, TOGETHER};
use super::{Faulted, Instruction, Machine, Opcode, Reduce, Register};
use crate::base::math::ExactSum;
use crate::environment::Handle;
use crate::lang::precision::from_halves;
use crate::lang::{Precision, Reduction};
use crate::space::neighbours::ColumnIndex;

impl Reduce {
    fn is_sum(&self) -> bool {
        matches!(self.how, Reduction::Sum | Reduction::Mean)
    }

    fn adds_numbers(&self) -> bool {
        self.is_sum() && self.precision.is_some()
    }

    fn adds_integers(&self) -> bool {
        self.is_sum() && self.precision.is_none()
    }

    /// The value that members are ranked by, from its lanes.
    fn rank(&self, lane: impl Fn(usize) -> u32) -> f64 {
        match self.precision {
            None => lane(0).cast_signed().into(),
            Some(Precision::Single) => f32::from_bits(lane(0)).into(),
            Some(Precision::Double) => from_halves(lane(0), lane(1)),
        }
    }

    /// Whether all that reads a register of its level can read it through an alias.
    fn can_alias(&self, register: Register) -> bool {
        let controls = |instruction: &Instruction| match instruction {
            Instruction::Simple { from, .. } => from.contains(&register),
            Instruction::Arithmetic(_) => false,
            Instruction::Reduce(_) => true,
        };
        let is_folded = !self.adds_numbers() && self.values.contains(&register);
        let adds_finds = self.how == Reduction::Collect;
        !(is_folded
            || adds_finds
            || self.filter == Some(register)
            || self.code.iter().any(controls))
    }
}

impl Machine<'_> {
    // Its arrays would weigh on the frame of every instruction.
    #[inline(never)]
    pub(super) fn reduce(&mut self, reduce: &Reduce, owners: usize) -> Result<(), Faulted> {
        let sums = if reduce.adds_numbers() { reduce.values.len() } else { 0 };
        let mut carries = vec![ExactSum::default(); sums];
        let mut integer_sums = vec![0; if reduce.adds_integers() { owners } else { 0 }];
        let [starts, lengths, mask] = reduce.group.map(|it| self.registers[it][..owners].to_vec());
        for result in &mut self.registers[reduce.to..][..1 + sums.max(1)] {
            result[..owners].fill(0);
        }
        let is_counted_already = reduce.adds_numbers() && reduce.filter.is_none();
        if is_counted_already {
            self.registers[reduce.to][..owners].copy_from_slice(&lengths);
        }

        let level = self.view.level();
        let mut layout = GroupLayout::new(level, [&starts, &lengths, &mask]);
        let mut aliased = Vec::new();
        let mut copies = Vec::new();
        let mut code = Vec::new();
        for instruction in &reduce.code {
            match self.ready_made(instruction, &layout) {
                Some(alias) if layout.are_adjacent && reduce.can_alias(alias.0) => {
                    aliased.push(alias)
                }
                Some(copy) => copies.push(copy),
                None => code.push(instruction),
            }
        }
        let mut aliases = Aliases::new(&aliased, &self.reports.nearby.found);
        while let Some(filling) = layout.next() {
            let pieces = filling.pieces;
            aliases.find = pieces[0].source();
            if !copies.is_empty() {
                copy_members(level, &copies, self.registers, &self.reports.nearby.found, pieces);
            }
            self.run_code(code.iter().copied(), &filling, &aliases)?;
            self.add_numbers(reduce, pieces, &aliases, &mut carries);
            if !is_counted_already {
                self.fold(reduce, pieces, &mut integer_sums);
            }
        }

        let (counts, results) = self.registers[reduce.to..].split_at_mut(1);
        for (result, sum) in results[0].iter_mut().zip(integer_sums) {
            *result = i32::try_from(sum).map_err(|_| Faulted)? as u32;
        }
        let has_none = || (0..owners).any(|owner| mask[owner] != 0 && counts[0][owner] == 0);
        if matches!(reduce.how, Reduction::Best { .. }) && has_none() {
            Err(Faulted)
        } else {
            Ok(())
        }
    }

    /// An instruction's register, and the column of the finds that has its values already.
    fn ready_made(
        &self,
        instruction: &Instruction,
        layout: &GroupLayout<'_>,
    ) -> Option<(Register, ColumnIndex)> {
        let Instruction::Simple { opcode, to, .. } = *instruction else { return None };
        match opcode {
            Opcode::MemberOffset(axis) => Some((to, ColumnIndex::offset(axis))),
            Opcode::MemberField(field, ty, part) => {
                Some((to, self.reports.nearby.field_column((field, ty, part), &layout.finds)?))
            }
            _ => None,
        }
    }

    fn add_numbers(
        &mut self,
        reduce: &Reduce,
        pieces: &[Piece],
        aliases: &Aliases,
        carries: &mut [ExactSum],
    ) {
        let (inner, results) = self.registers.split_at_mut(reduce.to + 1);
        let level = self.view.level();
        let filter = reduce.filter.map(|filter| &inner[filter].0);
        let read =
            |register: &Register| aliases.read(*register, inner, self.reports.nearby.found.lanes());
        let together = if reduce.precision == Some(Precision::Double) { 2 } else { TOGETHER };
        let parts = results.chunks_mut(together).zip(carries.chunks_mut(together));
        for ((results, carries), values) in parts.zip(reduce.values.chunks(together)) {
            let sums = Sums { level, pieces, filter, results, carries };
            match values {
                [low, high] if together == 2 => sum::add_doubles(sums, read(low), read(high)),
                [x, y, z] => sum::add_singles(sums, [read(x), read(y), read(z)]),
                [x, y] => sum::add_singles(sums, [read(x), read(y)]),
                _ => sum::add_singles(sums, [read(&values[0])]),
            }
        }
    }

    /// All but the sums of numbers, a lane at a time.
    fn fold(&mut self, reduce: &Reduce, pieces: &[Piece], integer_sums: &mut [i64]) {
        let (inner, outer) = self.registers.split_at_mut(reduce.to);
        let (counts, results) = outer.split_first_mut().expect("the count has a register");
        let filter = reduce.filter.map(|filter| &inner[filter]);
        for piece in pieces {
            let owner = piece.owner();
            let counted =
                piece.lanes().filter(|lane| filter.is_none_or(|filter| filter[*lane] != 0));
            let values = |lane: usize| {
                reduce
                    .values
                    .iter()
                    .map(move |value| (value, lane))
                    .map(|(value, lane)| inner[*value][lane])
            };
            match reduce.how {
                Reduction::Best { greatest, member } => {
                    let last = reduce.values.len() - 1;
                    for lane in counted {
                        let new = reduce.rank(|part| inner[reduce.values[part]][lane]);
                        let old = reduce.rank(|part| results[part][owner]);
                        let id = |member: u32| self.view.id(Handle(member));
                        let beats = match greatest {
                            _ if new == old && counts[owner] > 0 && member && reduce.has_ids => {
                                id(inner[reduce.values[last]][lane]) < id(results[last][owner])
                            }
                            true => old < new,
                            false => new < old,
                        };
                        if beats || counts[owner] == 0 {
                            results
                                .iter_mut()
                                .zip(values(lane))
                                .for_each(|(result, value)| result[owner] = value);
                        }
                        counts[owner] += 1;
                    }
                }
                Reduction::Collect => {
                    for lane in counted {
                        results[0][owner] = self.reports.mark() as u32 - counts[owner];
                        self.reports.add_member(values(lane));
                        counts[owner] += 1;
                    }
                }
                Reduction::Sum if reduce.adds_integers() => {
                    integer_sums[owner] +=
                        counted.flat_map(values).map(|term| i64::from(term as i32)).sum::<i64>();
                }
                _ => counts[owner] += counted.count() as u32,
            }
        }
    }
}
