//! Adding vectors of numbers without error, by the extraction of Rump, Ogita and Oishi.
//!
//! Adding a large power of two and taking it away again rounds a term to a fixed place. Terms so
//! rounded add up exactly, in any order. What they lost is treated likewise, at a finer place.

use fearless_simd::prelude::*;

pub const MOST_SPLIT_TERMS: usize = 512;
/// The powers of two between the greatest term and the number that rounds it.
const HEADROOM: u64 = MOST_SPLIT_TERMS.ilog2() as u64 + 2;

#[derive(Clone, Copy)]
pub struct Splitter<S: Simd> {
    coarse: S::f64s,
    fine: S::f64s,
    high: S::f64s,
    low: S::f64s,
    /// The bits of what even the finer place could not hold.
    lost: S::u64s,
}

impl<S: Simd> Splitter<S> {
    /// For terms whose exponent is no more than that of `greatest`, unless it is near overflow.
    #[inline(always)]
    pub fn new(simd: S, greatest: f64) -> Option<Self> {
        let exponent = (greatest.to_bits() << 1 >> 53).max(128);
        if exponent > 1900 {
            return None;
        }
        let zero = S::f64s::splat(simd, 0.0);
        Some(Self {
            coarse: zero + f64::from_bits((exponent + HEADROOM) << 52),
            fine: zero + f64::from_bits((exponent + 2 * HEADROOM - 53) << 52),
            high: zero,
            low: zero,
            lost: zero.bitcast(),
        })
    }

    #[inline(always)]
    pub fn add(&mut self, terms: S::f64s) {
        let high = (terms + self.coarse) - self.coarse;
        let low = ((terms - high) + self.fine) - self.fine;
        self.high += high;
        self.low += low;
        self.lost |= ((terms - high) - low).bitcast::<S::u64s>();
    }

    /// Two numbers that add up to just what the terms do, unless those were too unlike in size.
    #[inline(always)]
    pub fn parts(&self) -> Option<[f64; 2]> {
        let parts = [self.high.reduce_sum(), self.low.reduce_sum()];
        (self.lost << 1).simd_eq(0).all_true().then_some(parts)
    }

    /// The same for a whole number of vectors.
    #[inline(always)]
    pub fn sum(simd: S, terms: &[f64]) -> Option<[f64; 2]> {
        let mut greatest = 0;
        for term in terms {
            greatest = greatest.max((term.to_bits() >> 32) as u32 & (u32::MAX >> 1));
        }
        let mut splitter = Self::new(simd, f64::from_bits(u64::from(greatest) << 32))?;
        for vector in terms.chunks_exact(S::f64s::LEN) {
            splitter.add(S::f64s::from_slice(simd, vector));
        }
        splitter.parts()
    }
}
