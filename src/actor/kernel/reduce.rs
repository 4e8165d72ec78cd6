//! Running over groups: members are laid out in blocks of eight lanes, and folded into their owners.

use super::block::{BLOCK, Block, FULL, Layout};
use super::load::copy_members;
use super::{Faulted, Instruction, Lanes, Machine, Opcode, Reduce, Register};
use crate::lang::Reduction;
use crate::space::neighbours::Column;
use fearless_simd::{Level, dispatch, f32x4, f32x8, f64x2, prelude::*, u32x8};

/// What has been gathered so far, for each lane of the level above.
struct Totals {
    /// For each value, the eight lanes of a sum of numbers.
    sums: Vec<Vec<[f32; BLOCK]>>,
    integer_sums: Vec<i64>,
}

impl Machine<'_> {
    // Its arrays would weigh on the frame of every instruction.
    #[inline(never)]
    pub(super) fn reduce(&mut self, reduce: &Reduce, owners: usize) -> Result<(), Faulted> {
        let is_sum = matches!(reduce.how, Reduction::Sum | Reduction::Mean);
        let mut totals = Totals {
            sums: vec![
                vec![[0.0; BLOCK]; owners.next_multiple_of(4)];
                if is_sum && !reduce.integers { reduce.values.len() } else { 0 }
            ],
            integer_sums: vec![0; if is_sum && reduce.integers { owners } else { 0 }],
        };
        let [starts, lengths, mask] = reduce.group.map(|register| self.registers[register].clone());
        let is_counted_already = is_sum && !reduce.integers && reduce.filter.is_none();
        self.registers[reduce.to] =
            if is_counted_already { lengths.clone() } else { Lanes::default() };
        self.registers[reduce.to + 1].fill(0);

        let level = self.view.level;
        let mut layout = Layout::new(level, [&starts, &lengths, &mask], owners);
        let (mut copies, mut code) = (Vec::new(), Vec::new());
        for instruction in &reduce.code {
            match self.ready_made(instruction, &layout) {
                Some(copy) => copies.push(copy),
                None => code.push(instruction),
            }
        }
        while let Some(blocks) = layout.next(level) {
            copy_members(level, &copies, self.registers, &self.reports.nearby.found, &blocks);
            self.run_code(code.iter().copied(), blocks.list.len() * BLOCK, &blocks)?;
            self.fold(reduce, blocks.list, &mut totals, is_counted_already);
        }

        let (counts, results) = self.registers[reduce.to..].split_at_mut(1);
        for (result, sums) in results.iter_mut().zip(&totals.sums) {
            dispatch!(level, simd => add_across(simd, result, sums));
        }
        for (result, sum) in results[0].iter_mut().zip(totals.integer_sums) {
            *result = i32::try_from(sum).map_err(|_| Faulted)? as u32;
        }
        let has_none = (0..owners).any(|owner| mask[owner] != 0 && counts[0][owner] == 0);
        if has_none && matches!(reduce.how, Reduction::Best { .. }) { Err(Faulted) } else { Ok(()) }
    }

    /// An instruction's register, and the column of the finds that has its values already.
    fn ready_made(
        &self,
        instruction: &Instruction,
        layout: &Layout<'_>,
    ) -> Option<(Register, Column)> {
        let Instruction::Simple { opcode, to, .. } = *instruction else { return None };
        match opcode {
            Opcode::MemberOffset(axis) => Some((to, Column::offset(axis))),
            Opcode::MemberField(field, ty, part) => {
                Some((to, self.reports.nearby.cargo((field, ty, part), &layout.finds)?))
            }
            _ => None,
        }
    }

    fn fold(
        &mut self,
        reduce: &Reduce,
        blocks: &[Block],
        totals: &mut Totals,
        is_counted_already: bool,
    ) {
        let (inner, outer) = self.registers.split_at_mut(reduce.to);
        let (counts, results) = outer.split_first_mut().expect("the count has a register");
        let filter = reduce.filter.map(|filter| &inner[filter]);
        let level = self.view.level;
        for (sums, values) in totals.sums.chunks_mut(3).zip(reduce.values.chunks(3)) {
            match sums {
                [x, y, z] => add_blocks(level, [x, y, z], values, inner, filter, blocks),
                [x, y] => add_blocks(level, [x, y], values, inner, filter, blocks),
                _ => add_blocks(level, [&mut sums[0]], values, inner, filter, blocks),
            }
        }
        if is_counted_already {
            return;
        }
        for (first, block) in (0..).step_by(BLOCK).zip(blocks) {
            let owner = block.owner();
            let counted = (first..first + block.len())
                .filter(|lane| filter.is_none_or(|filter| filter[*lane] != 0));
            let values = |lane: usize| {
                reduce
                    .values
                    .iter()
                    .map(move |value| (value, lane))
                    .map(|(value, lane)| inner[*value][lane])
            };
            match reduce.how {
                Reduction::Best { greatest, .. } => {
                    for lane in counted {
                        let (new, old) = (inner[reduce.values[0]][lane], results[0][owner]);
                        let (low, high) = if greatest { (old, new) } else { (new, old) };
                        let beats = if reduce.integers {
                            (low as i32) < high as i32
                        } else {
                            f32::from_bits(low) < f32::from_bits(high)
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
                Reduction::Sum if reduce.integers => {
                    totals.integer_sums[owner] +=
                        counted.flat_map(values).map(|term| i64::from(term as i32)).sum::<i64>();
                }
                _ => counts[owner] += counted.count() as u32,
            }
        }
    }
}

/// Adds the lanes of some registers, side by side, so that no sum waits for its last addition.
fn add_blocks<const COUNT: usize>(
    level: Level,
    sums: [&mut [[f32; BLOCK]]; COUNT],
    values: &[Register],
    registers: &[Lanes],
    filter: Option<&Lanes>,
    blocks: &[Block],
) {
    let values = std::array::from_fn(|index| &registers[values[index]]);
    dispatch!(level, simd => match filter {
        Some(_) => add_with(simd, sums, values, filter, blocks),
        None => add_with(simd, sums, values, None, blocks),
    });
}

#[inline(always)]
fn add_with<S: Simd, const COUNT: usize>(
    simd: S,
    sums: [&mut [[f32; BLOCK]]; COUNT],
    values: [&Lanes; COUNT],
    filter: Option<&Lanes>,
    blocks: &[Block],
) {
    // A group's sum so far stays in a register. Only the first block can go on from an earlier fold.
    let (zero, owners) = (f32x8::splat(simd, 0.0), sums[0].len());
    let mut sums = sums.map(|sums| &mut sums[..owners]);
    let mut running = [zero; COUNT];
    for (running, sums) in running.iter_mut().zip(&sums) {
        *running = f32x8::load_array_ref(simd, &sums[blocks[0].owner()]);
    }
    for (index, block) in blocks[..blocks.len().min(FULL)].iter().enumerate() {
        let load = |lanes: &Lanes| u32x8::load_array_ref(simd, &lanes.as_chunks().0[index]);
        let counts = match filter {
            Some(filter) => load(filter).simd_ne(0),
            None => block.members(simd),
        };
        let (goes_on, owner) = (block.goes_on(simd), block.owner());
        for ((running, sums), values) in running.iter_mut().zip(&mut sums).zip(values) {
            *running = goes_on.select(*running, zero) + counts.select(load(values).bitcast(), zero);
            running.store_array(&mut sums[owner]);
        }
    }
}

/// Adds up the lanes of each sum, four sums at a time.
#[inline(always)]
fn add_across<S: Simd>(simd: S, results: &mut Lanes, sums: &[[f32; BLOCK]]) {
    for (results, sums) in results.as_chunks_mut::<4>().0.iter_mut().zip(sums.as_chunks::<4>().0) {
        let mut halved = [f32x4::splat(simd, 0.0); 4];
        for (halved, sum) in halved.iter_mut().zip(sums) {
            let (low, high) = f32x8::load_array_ref(simd, sum).split();
            *halved = low + high;
        }
        // The tree of `eval::add_lanes`: even lanes meet even lanes, and then the odd ones.
        let [a, b, c, d] = halved;
        let (first, second) = (a.zip_low(b) + a.zip_high(b), c.zip_low(d) + c.zip_high(d));
        let (first, second) = (first.bitcast::<f64x2<S>>(), second.bitcast::<f64x2<S>>());
        let even = first.zip_low(second).bitcast::<f32x4<S>>();
        (even + first.zip_high(second).bitcast::<f32x4<S>>()).to_bits().store_array(results);
    }
}
