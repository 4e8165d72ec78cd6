//! Running over groups: members are laid out in blocks of eight lanes, and folded into their owners.

use super::block::{BLOCK, Block, Blocks};
use super::{Faulted, Lanes, Machine, Reduce, WIDTH};
use crate::lang::Reduction;
use crate::lang::eval::add_lanes;
use fearless_simd::{Level, dispatch, f32x8, prelude::*, u32x8};

/// Blocks are laid out this many at a time, needed or not, since a group's size is hard to guess.
const AT_ONCE: usize = 4;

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
                vec![[0.0; BLOCK]; owners];
                if is_sum && !reduce.integers { reduce.values.len() } else { 0 }
            ],
            integer_sums: vec![0; if is_sum && reduce.integers { owners } else { 0 }],
        };
        let [starts, lengths, mask] = reduce.group.map(|register| self.registers[register].clone());
        let is_counted_already = is_sum && !reduce.integers && reduce.filter.is_none();
        self.registers[reduce.to] =
            if is_counted_already { lengths.clone() } else { Lanes::default() };
        self.registers[reduce.to + 1].fill(0);

        const FULL: usize = WIDTH / BLOCK;
        let (mut blocks, mut filled) = ([Block::default(); FULL + AT_ONCE], 0);
        for owner in (0..owners).filter(|owner| mask[*owner] != 0) {
            let mut next = Block::first(owner, starts[owner], lengths[owner]);
            let mut left = (lengths[owner] as usize).div_ceil(BLOCK);
            while left > 0 {
                for (index, block) in blocks[filled % FULL..][..AT_ONCE].iter_mut().enumerate() {
                    *block = next.after(index);
                }
                let count = left.min(AT_ONCE);
                (next, left, filled) = (next.after(AT_ONCE), left - count, filled + count);
                if filled >= FULL {
                    self.fold(reduce, &blocks[..FULL], &mut totals, is_counted_already)?;
                    blocks.copy_within(FULL.., 0);
                    filled -= FULL;
                }
            }
        }
        if filled > 0 {
            self.fold(reduce, &blocks[..filled], &mut totals, is_counted_already)?;
        }

        let (counts, results) = self.registers[reduce.to..].split_at_mut(1);
        for (result, sums) in results.iter_mut().zip(&totals.sums) {
            result
                .iter_mut()
                .zip(sums)
                .for_each(|(result, lanes)| *result = add_lanes(*lanes, |a, b| a + b).to_bits());
        }
        for (result, sum) in results[0].iter_mut().zip(totals.integer_sums) {
            *result = i32::try_from(sum).map_err(|_| Faulted)? as u32;
        }
        let has_none = (0..owners).any(|owner| mask[owner] != 0 && counts[0][owner] == 0);
        if has_none && matches!(reduce.how, Reduction::Best { .. }) { Err(Faulted) } else { Ok(()) }
    }

    fn fold(
        &mut self,
        reduce: &Reduce,
        blocks: &Blocks,
        totals: &mut Totals,
        is_counted_already: bool,
    ) -> Result<(), Faulted> {
        self.run_code(&reduce.code, blocks.len() * BLOCK, blocks)?;
        let (inner, outer) = self.registers.split_at_mut(reduce.to);
        let (counts, results) = outer.split_first_mut().expect("the count has a register");
        let filter = reduce.filter.map(|filter| &inner[filter]);
        for (sums, value) in totals.sums.iter_mut().zip(&reduce.values) {
            add_blocks(self.view.level, sums, &inner[*value], filter, blocks);
        }
        if is_counted_already {
            return Ok(());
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
        Ok(())
    }
}

fn add_blocks(
    level: Level,
    sums: &mut [[f32; BLOCK]],
    values: &Lanes,
    filter: Option<&Lanes>,
    blocks: &Blocks,
) {
    dispatch!(level, simd => add_with(simd, sums, values, filter, blocks));
}

#[inline(always)]
fn add_with<S: Simd>(
    simd: S,
    sums: &mut [[f32; BLOCK]],
    values: &Lanes,
    filter: Option<&Lanes>,
    blocks: &Blocks,
) {
    // A group's sum so far stays in a register. Only the first block can go on from an earlier fold.
    let (zero, mut sum) =
        (u32x8::splat(simd, 0), f32x8::load_array_ref(simd, &sums[blocks[0].owner()]));
    for (index, (values, block)) in values.as_chunks::<BLOCK>().0.iter().zip(blocks).enumerate() {
        let values = u32x8::load_array_ref(simd, values);
        let terms = match filter {
            Some(filter) => values & u32x8::load_array_ref(simd, &filter.as_chunks().0[index]),
            None => block.members(simd).select(values, zero),
        };
        sum = block.goes_on(simd).select(sum, zero.bitcast()) + terms.bitcast::<f32x8<S>>();
        sum.store_array(&mut sums[block.owner()]);
    }
}
