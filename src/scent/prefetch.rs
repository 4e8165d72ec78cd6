//! Asking for memory before the kernel needs it.
//!
//! A chunk reads scraps of neighbours that lie far ahead in the pool, and the processor cannot
//! foresee those. It changes no result.

use super::cloud::Cloud;
use super::kernel::Layer;
use fearless_simd::Simd;

/// How many chunks ahead of the kernel.
pub const LEAD: usize = 3;
/// A cloud with fewer layers than this stays in the cache.
const FEWEST_LAYERS: usize = 16 << 10;

/// What a later chunk will be the first in a long while to touch.
#[derive(Clone, Copy)]
pub struct Upcoming<'a, const LAYERS: usize> {
    north: &'a [Layer; LAYERS],
    output: &'a [Layer; LAYERS],
    below_and_above: [&'a Layer; 2],
}

impl<'a, const LAYERS: usize> Upcoming<'a, LAYERS> {
    /// `output` is where the chunk at `place` will be written.
    #[inline(always)]
    pub fn of(cloud: &'a Cloud, place: usize, output: &'a [Layer; LAYERS]) -> Option<Self> {
        if LAYERS == 1 || cloud.layers.len() < FEWEST_LAYERS {
            return None;
        }
        let chunks = cloud.layers.as_chunks::<LAYERS>().0;
        let links = cloud.links[place];
        let beside = |side: usize| chunks.get(links[side] as usize).unwrap_or(&chunks[place]);
        Some(Self {
            north: beside(3),
            output,
            below_and_above: [&beside(4)[LAYERS - 1], &beside(5)[0]],
        })
    }

    /// One layer's share of it: asking for all at once would stall.
    #[inline(always)]
    pub fn fetch<S: Simd>(&self, simd: S, z: usize) {
        for strip in 0..4 {
            prefetch(simd, &self.north[z].0[strip]);
            prefetch(simd, &self.output[z].0[strip]);
        }
        prefetch(simd, &self.below_and_above[z / 4].0[z % 4]);
    }
}

#[cfg(target_arch = "x86_64")]
#[inline(always)]
fn prefetch<S: Simd>(simd: S, strip: &[f32; 16]) {
    use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
    fearless_simd::kernel!(
        #[inline(always)]
        fn fetch(sse2: Sse2, strip: &[f32; 16]) {
            _mm_prefetch::<_MM_HINT_T0>(strip.as_ptr().cast());
        }
    );
    if let Some(sse2) = simd.level().as_sse2() {
        fetch(sse2, strip);
    }
}

#[cfg(not(target_arch = "x86_64"))]
fn prefetch<S: Simd>(_: S, _: &[f32; 16]) {}
