//! The fast sums against the plain one, over groups that are cut into columns as a run cuts them.

use super::*;
use crate::actor::kernel::layout::GroupLayout;
use crate::base::math::{Key, Stream, Vectors};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// Each member's two terms, and whether it passes the filter.
type Group = Vec<([f64; 2], bool)>;

/// `spread` is in powers of two. Terms with few digits often add up to a tie.
fn groups(seed: u64, sizes: &[usize], spread: usize, precision: Precision) -> Vec<Group> {
    let digits = if seed.is_multiple_of(3) { 60 } else { 11 };
    let term = |key: Key| {
        let whole = (key.bits().cast_signed() >> digits) as f64;
        precision.round(libm::scalbn(whole, key.with(0).below(spread + 1) as i32 - 150))
    };
    let group = |(owner, size): (u64, &usize)| {
        let key = Key::new(seed, Stream::Rule).with(owner);
        let member = |key: Key| ([1, 2].map(|part| term(key.with(part))), key.below(4) > 0);
        (0..*size as u64).map(|place| member(key.with(place))).collect()
    };
    (0..).zip(sizes).map(group).collect()
}

/// Both sums in 32 bits, or the first in 64, as two lanes for each group.
fn fast(groups: &[Group], precision: Precision, filters: bool, level: Level) -> Vec<[u32; 2]> {
    let lengths: Vec<_> = groups.iter().map(|group| group.len() as u32).collect();
    let starts = vec![0; groups.len()];
    let masks = vec![u32::MAX; groups.len()];
    let mut layout = GroupLayout::new(level, [&starts, &lengths, &masks]);
    let mut results = vec![Lanes::default(); 2];
    let mut carries = vec![ExactSum::default(); 2];
    while let Some(filling) = layout.next() {
        // Lanes between the groups may hold anything.
        let mut columns = [[f32::NAN.to_bits() | 0x7ff << 20; ROOM]; 3];
        for piece in filling.pieces {
            for (lane, (terms, passes)) in
                piece.lanes().zip(&groups[piece.owner()][piece.source()..])
            {
                [columns[0][lane], columns[1][lane]] = match precision {
                    Precision::Single => terms.map(|term| (term as f32).to_bits()),
                    Precision::Double => halves(terms[0]),
                };
                columns[2][lane] = if *passes { u32::MAX } else { 0 };
            }
        }
        let [first, second, filter] = &columns;
        let pieces = filling.pieces;
        let filter = filters.then_some(filter);
        let sums = Sums { level, pieces, filter, results: &mut results, carries: &mut carries };
        match precision {
            Precision::Single => add_singles(sums, [first, second]),
            Precision::Double => add_doubles(sums, first, second),
        }
    }
    (0..groups.len()).map(|owner| [results[0][owner], results[1][owner]]).collect()
}

fn exact(group: &Group, precision: Precision, filters: bool) -> [u32; 2] {
    let sums = [0, 1].map(|part| {
        let mut sum = ExactSum::default();
        let counted = group.iter().rev().filter(|(_, passes)| *passes || !filters);
        counted.for_each(|(terms, _)| sum.add(terms[part]));
        sum
    });
    match precision {
        Precision::Single => sums.map(|sum| sum.single().to_bits()),
        Precision::Double => halves(sums[0].double()),
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 400,
        rng_seed: RngSeed::Fixed(5),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_fast_sum_is_the_exact_one_rounded_once(
        seed: u64,
        sizes in prop::collection::vec(prop_oneof![8 => 0..50usize, 1 => 400..1700usize], 1..40),
        spread in prop::sample::select(vec![0, 4, 15, 19, 22, 30, 60, 200]),
        precision in prop::sample::select(vec![Precision::Single, Precision::Double]),
        filters: bool,
    ) {
        let groups = groups(seed, &sizes, spread, precision);
        let expected: Vec<_> = groups.iter().map(|it| exact(it, precision, filters)).collect();
        for vectors in Vectors::ALL {
            prop_assert_eq!(&fast(&groups, precision, filters, vectors.level()), &expected);
        }
    }
}
