//! A quantile of the values of all ranks.

use crate::base::ranks::Ranks;
use crate::lang::{between, quantile};

/// No value leaves its rank. The two that count are found bit by bit, by counting those below a guess.
pub fn quantile_of_all(own: &mut [f64], share: f64, ranks: &Ranks) -> Option<f64> {
    if ranks.is_alone() {
        return quantile(own, share);
    }
    let last = ranks.sum(own.len() as u64).checked_sub(1)?;
    let place = share * last as f64;
    let places = [place as u64, last.min(place as u64 + 1)];
    own.sort_unstable_by(f64::total_cmp);
    let mut found = [0u64; 2];
    for bit in (0..u64::BITS).rev() {
        let guesses = found.map(|found| found | 1 << bit);
        let below = |guess| own.partition_point(|value| ordinal(*value) < guess) as u64;
        let below = ranks.sums(guesses.map(below).into());
        found = [0, 1].map(|at| if below[at] <= places[at] { guesses[at] } else { found[at] });
    }
    let [low, high] = found.map(|it| f64::from_bits(if it & SIGN == 0 { !it } else { it ^ SIGN }));
    Some(between(low, high, place))
}

const SIGN: u64 = 1 << 63;

/// A number's place among all numbers.
fn ordinal(value: f64) -> u64 {
    if value.is_sign_negative() { !value.to_bits() } else { value.to_bits() ^ SIGN }
}
