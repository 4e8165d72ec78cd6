//! Running over groups: members are laid out in blocks of eight lanes, and folded into their owners.

use super::{Faulted, Lanes, Machine, Reduce, WIDTH};
use crate::lang::Reduction;
use crate::lang::eval::{SUM_LANES, add_lanes};
use fearless_simd::{Level, dispatch, f32x8, prelude::*, u32x8};

pub const BLOCK: usize = SUM_LANES;
/// Blocks are laid out this many at a time, needed or not, since a group's size is hard to guess.
const AT_ONCE: usize = 4;

/// Up to eight members of one group.
#[derive(Clone, Copy, Default)]
pub struct Block {
    /// Where they are among the reports, and in their group.
    pub source: u32,
    pub place: u32,
    /// The lane of the level above whose group it is.
    pub owner: u8,
    pub members: u8,
}

pub type Blocks = [Block];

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
            let (start, length) = (starts[owner], lengths[owner]);
            for first in (0..length).step_by(AT_ONCE * BLOCK) {
                for (block, place) in
                    blocks[filled..][..AT_ONCE].iter_mut().zip((first..).step_by(BLOCK))
                {
                    let members = length.wrapping_sub(place).min(BLOCK as u32) as u8;
                    *block = Block { source: start + place, place, owner: owner as u8, members };
                }
                filled += ((length - first) as usize).div_ceil(BLOCK).min(AT_ONCE);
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
            let owner = usize::from(block.owner);
            let counted = (first..first + usize::from(block.members))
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
    let places = u32x8::from_slice(simd, &[0, 1, 2, 3, 4, 5, 6, 7]);
    // A group's sum so far stays in a register. Only the first block can go on from an earlier fold.
    let (zero, mut sum) =
        (u32x8::splat(simd, 0), f32x8::load_array_ref(simd, &sums[usize::from(blocks[0].owner)]));
    for (index, (values, block)) in values.as_chunks::<BLOCK>().0.iter().zip(blocks).enumerate() {
        let values = u32x8::load_array_ref(simd, values);
        let terms = match filter {
            Some(filter) => values & u32x8::load_array_ref(simd, &filter.as_chunks().0[index]),
            None => places.simd_lt(u32::from(block.members)).select(values, zero),
        };
        let goes_on = u32x8::splat(simd, block.place).simd_ne(0);
        sum = goes_on.select(sum, zero.bitcast()) + terms.bitcast::<f32x8<S>>();
        sum.store_array(&mut sums[usize::from(block.owner)]);
    }
}
