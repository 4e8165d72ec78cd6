//! Sums that lose nothing, so that the order of their terms cannot matter.

use super::splitter::{MOST_SPLIT_TERMS, Splitter};
use fearless_simd::prelude::*;

/// Above this, two partial sums might overflow where the whole would not.
const LARGE: f64 = 1e280;
/// Digits of 32 bits: enough for every `f64`, and for the carries of 2³¹ of them.
const DIGITS: usize = 68;

/// The exact sum of up to 2³¹ numbers. It is rounded only when it is read.
#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
pub struct ExactSum {
    high: f64,
    /// What rounding took from `high`.
    low: f64,
    /// What the two cannot hold. Few sums have any.
    rest: Option<Box<FixedPoint>>,
}

/// A whole number of the least `f64`, 2⁻¹⁰⁷⁴. Carries wait in the digits until it is read.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
struct FixedPoint {
    /// There are [`DIGITS`].
    digits: Vec<i64>,
    /// The sum of the terms that are not finite, which no order changes either.
    unbounded: f64,
}

/// A rounded sum, and exactly what the rounding lost (Knuth).
#[inline(always)]
fn two_sum(first: f64, second: f64) -> (f64, f64) {
    let sum = first + second;
    let part = sum - first;
    (sum, (first - (sum - part)) + (second - part))
}

impl ExactSum {
    #[inline(always)]
    pub fn of(term: f64) -> Self {
        let mut sum = Self::default();
        sum.add(term);
        sum
    }

    #[inline(always)]
    pub fn add(&mut self, term: f64) {
        let mut left = term;
        if term.abs() < LARGE {
            (self.high, left) = two_sum(self.high, left);
            (self.low, left) = two_sum(self.low, left);
        }
        if left != 0.0 {
            self.spill(left);
        }
    }

    /// The same as adding each, and quicker.
    #[inline(always)]
    pub fn add_all<S: Simd>(&mut self, simd: S, terms: &[f64]) {
        for terms in terms.chunks(MOST_SPLIT_TERMS) {
            let (whole, rest) = terms.split_at(terms.len() - terms.len() % S::f64s::LEN);
            match Splitter::sum(simd, whole) {
                Some(parts) => parts.iter().chain(rest).for_each(|part| self.add(*part)),
                None => terms.iter().for_each(|term| self.add(*term)),
            }
        }
    }

    #[cold]
    fn spill(&mut self, term: f64) {
        self.rest.get_or_insert_default().add(term);
    }

    pub fn merge(&mut self, other: &Self) {
        self.add(other.high);
        self.add(other.low);
        if let Some(theirs) = &other.rest {
            let rest = self.rest.get_or_insert_default();
            rest.digits.iter_mut().zip(&theirs.digits).for_each(|(digit, more)| *digit += more);
            rest.unbounded += theirs.unbounded;
        }
    }

    /// The nearest `f64`. A tie goes to the even one.
    #[inline]
    pub fn double(&self) -> f64 {
        self.nearest().0
    }

    /// The nearest `f32`. A tie goes to the even one.
    #[inline]
    pub fn single(&self) -> f32 {
        let (nearest, lost) = self.nearest();
        // An inexact sum takes an odd last bit, so that it cannot pass for a tie.
        let odd = match nearest.to_bits() & 1 {
            0 if lost > 0.0 => nearest.next_up(),
            0 if lost < 0.0 => nearest.next_down(),
            _ => nearest,
        };
        odd as f32
    }

    /// With a number that has the sign of what the rounding lost.
    #[inline]
    fn nearest(&self) -> (f64, f64) {
        let Some(rest) = &self.rest else { return two_sum(self.high, self.low) };
        let mut whole = rest.clone();
        whole.add(self.high);
        whole.add(self.low);
        whole.nearest()
    }
}

impl Default for FixedPoint {
    fn default() -> Self {
        Self { digits: vec![0; DIGITS], unbounded: 0.0 }
    }
}

impl FixedPoint {
    fn add(&mut self, term: f64) {
        if !term.is_finite() {
            self.unbounded += term;
            return;
        }
        let exponent = (term.to_bits() >> 52) as usize & 0x7ff;
        let significand = term.to_bits() & ((1 << 52) - 1) | u64::from(exponent > 0) << 52;
        let shift = exponent.saturating_sub(1);
        let shifted = u128::from(significand) << (shift % 32);
        let sign = if term < 0.0 { -1 } else { 1 };
        for (place, digit) in self.digits[shift / 32..][..3].iter_mut().enumerate() {
            *digit += sign * i64::from((shifted >> (32 * place)) as u32);
        }
    }

    /// The digits of its product with `sign`, and whether that is below zero.
    fn carried(&self, sign: i64) -> ([u32; DIGITS], bool) {
        let mut carry = 0;
        let digits = std::array::from_fn(|place| {
            let sum = sign * self.digits[place] + carry;
            carry = sum >> 32;
            sum as u32
        });
        (digits, carry < 0)
    }

    fn nearest(&self) -> (f64, f64) {
        if self.unbounded != 0.0 {
            return (self.unbounded, 0.0);
        }
        let sign = if self.carried(1).1 { -1 } else { 1 };
        let (digits, _) = self.carried(sign);
        let top = digits.iter().rposition(|digit| *digit != 0).unwrap_or(0).max(2);
        let (below, leading) = digits[..=top].split_at(top - 2);
        let leading = leading.iter().rfold(0, |sum, digit| sum << 32 | u128::from(*digit));
        // If there are digits below, this last bit is far past the 53 that are kept.
        let leading = leading | u128::from(below.iter().any(|digit| *digit != 0));
        let rounded = leading as f64;
        let lost = leading as i128 - rounded as i128;
        let size = libm::scalbn(rounded, 32 * below.len() as i32 - 1074);
        (sign as f64 * size, (i128::from(sign) * lost) as f64)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::math::{Key, Stream, Vectors};

    fn sum(terms: impl IntoIterator<Item = f64>) -> ExactSum {
        let mut sum = ExactSum::default();
        terms.into_iter().for_each(|term| sum.add(term));
        sum
    }

    /// The oracle is a 128-bit integer, whose conversions round correctly.
    #[test]
    fn it_equals_a_sum_of_integers_at_any_scale_and_in_any_order() {
        let mut spills = 0;
        for case in 0..4000 {
            let key = Key::new(case, Stream::Rule);
            let whole = |term: u64| {
                let key = key.with(term);
                i128::from(key.bits() as i64 >> (11 + key.with(0).below(52)))
                    << key.with(1).below(68)
            };
            let terms: Vec<_> = (0..key.below(40) as u64).map(whole).collect();
            let total: i128 = terms.iter().sum();
            let power = [0, -1074, -500, 890][case as usize % 4];
            let scaled = |whole: &i128| libm::scalbn(*whole as f64, power);
            let forward = sum(terms.iter().map(scaled));
            let (first, second) = terms.split_at(terms.len() / 2);
            let mut backward = sum(second.iter().rev().map(scaled));
            backward.merge(&sum(first.iter().map(scaled)));
            let mut at_once = ExactSum::default();
            let all: Vec<_> = terms.iter().map(scaled).collect();
            let level = Vectors::ALL[case as usize / 4 % 4].level();
            fearless_simd::dispatch!(level, simd => at_once.add_all(simd, &all));
            for found in [&forward, &backward, &at_once] {
                assert_eq!(found.double(), scaled(&total), "case {case}");
                assert!(power != 0 || found.single() == total as f32, "case {case}");
            }
            spills += usize::from(power == 0 && forward.rest.is_some());
        }
        assert!(spills > 100, "only {spills} sums outgrew two numbers");
    }

    #[test]
    fn a_tiny_term_breaks_a_tie() {
        let half = f64::from(f32::EPSILON) / 2.0;
        assert_eq!(sum([1.0, half]).single(), 1.0);
        assert_eq!(sum([1.0, half, 1e-40]).single(), 1f32.next_up());
        assert_eq!(sum([-1.0, -half, -1e-40, 1e-300]).single(), -1f32.next_up());
        assert_eq!(sum([1.0, f64::EPSILON / 2.0, 1e-300]).double(), 1f64.next_up());
    }

    #[test]
    fn only_the_whole_can_overflow() {
        assert_eq!(sum([f64::MAX, f64::MAX, -f64::MAX]).double(), f64::MAX);
        assert_eq!(sum([f64::MAX, f64::MAX]).double(), f64::INFINITY);
        assert!(sum([f64::INFINITY, 1.0, f64::NEG_INFINITY]).double().is_nan());
    }
}
