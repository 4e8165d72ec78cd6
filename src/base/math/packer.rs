//! Moving the chosen lanes of vectors to the front.

use fearless_simd::prelude::*;

/// One choice of lanes, for several vectors.
#[derive(Clone, Copy)]
pub struct Packer<S: Simd> {
    simd: S,
    chosen: S::mask32s,
    bits: u64,
}

impl<S: Simd> Packer<S> {
    #[inline(always)]
    pub fn new(simd: S, chosen: S::mask32s) -> Self {
        Self { simd, chosen, bits: chosen.to_bitmask() }
    }

    #[inline(always)]
    pub fn count(self) -> usize {
        self.bits.count_ones() as usize
    }

    /// The lanes past the count may hold anything.
    #[inline(always)]
    pub fn pack(self, values: S::u32s) -> S::u32s {
        #[cfg(target_arch = "x86_64")]
        if let (8, Some(avx2)) = (S::u32s::LEN, self.simd.level().as_avx2()) {
            let values = fearless_simd::u32x8::from_slice(avx2, values.as_slice());
            let packed = avx2::pack(avx2, values, self.bits as u8);
            return S::u32s::from_slice(self.simd, packed.as_slice());
        }
        // One `compress` finds the order for all the vectors, and takes twice as long as a shuffle.
        #[cfg(target_arch = "x86_64")]
        if let (16, Some(avx512)) = (S::u32s::LEN, self.simd.level().as_avx512()) {
            let values = fearless_simd::u32x16::from_slice(avx512, values.as_slice());
            let packed = avx512::pack(avx512, values, self.bits as u16);
            return S::u32s::from_slice(self.simd, packed.as_slice());
        }
        #[cfg(target_arch = "x86_64")]
        if let (4, Some(sse)) = (S::u32s::LEN, self.simd.level().as_sse4_2()) {
            let values = fearless_simd::u32x4::from_slice(sse, values.as_slice());
            let packed = sse::pack(sse, values, self.bits as u8);
            return S::u32s::from_slice(self.simd, packed.as_slice());
        }
        values.compress(self.chosen)
    }
}

/// Vectors of 128 bits, where the processor works on those of 256 in halves. There a shuffle across
/// the halves takes eight times as long as one within them.
#[cfg(target_arch = "x86_64")]
#[inline(always)]
pub fn narrower_for_packing<S: Simd>(simd: S) -> Option<fearless_simd::Sse4_2> {
    use std::arch::x86_64::__cpuid;
    // AMD's leaf of performance hints, whose first bit says so.
    const HINTS: u32 = 0x8000_001a;
    static HAS_HALVES: std::sync::LazyLock<bool> = std::sync::LazyLock::new(|| {
        __cpuid(0x8000_0000).eax >= HINTS && __cpuid(HINTS).eax & 1 != 0
    });
    simd.level().as_sse4_2().filter(|_| S::u32s::LEN == 8 && *HAS_HALVES)
}

/// For each choice of lanes, the shuffle that moves them to the front.
#[cfg(target_arch = "x86_64")]
#[repr(align(64))]
struct Orders<const LANES: usize, const CHOICES: usize>([[u32; LANES]; CHOICES]);

#[cfg(target_arch = "x86_64")]
impl<const LANES: usize, const CHOICES: usize> Orders<LANES, CHOICES> {
    /// The shuffle names lane `n` as `first + n * step`. Places past the chosen hold `spare`.
    const fn new(first: u32, step: u32, spare: u32) -> Self {
        let mut orders = [[spare; LANES]; CHOICES];
        let mut choice = 0;
        while choice < CHOICES {
            let mut bits = choice as u32;
            let mut place = 0;
            while bits != 0 {
                orders[choice][place] = first + bits.trailing_zeros() * step;
                bits = bits & (bits - 1);
                place = place + 1;
            }
            choice += 1;
        }
        Self(orders)
    }
}

#[cfg(target_arch = "x86_64")]
mod avx512 {
    use crate::base::math::LANE_NUMBERS;
    use fearless_simd::{Avx512, prelude::*, u32x16};
    use std::arch::x86_64::{_mm512_mask_compress_epi32, _mm512_permutexvar_epi32};

    fearless_simd::kernel!(
        #[inline(always)]
        pub fn pack(avx512: Avx512, values: u32x16<Avx512>, chosen: u16) -> u32x16<Avx512> {
            let lanes = u32x16::load_array(avx512, LANE_NUMBERS).into();
            let order = _mm512_mask_compress_epi32(lanes, chosen, lanes);
            _mm512_permutexvar_epi32(order, values.into()).simd_into(avx512)
        }
    );
}

/// Here `compress` takes twice the instructions, since it also clears the other lanes.
#[cfg(target_arch = "x86_64")]
mod avx2 {
    use super::Orders;
    use fearless_simd::{Avx2, prelude::*, u32x8};
    use std::arch::x86_64::_mm256_permutevar8x32_epi32;

    static ORDERS: Orders<8, 256> = Orders::new(0, 1, 0);

    fearless_simd::kernel!(
        #[inline(always)]
        pub fn pack(avx2: Avx2, values: u32x8<Avx2>, chosen: u8) -> u32x8<Avx2> {
            let order = u32x8::load_array_ref(avx2, &ORDERS.0[usize::from(chosen)]);
            _mm256_permutevar8x32_epi32(values.into(), order.into()).simd_into(avx2)
        }
    );
}

#[cfg(target_arch = "x86_64")]
mod sse {
    use super::Orders;
    use fearless_simd::{Sse4_2, prelude::*, u32x4};
    use std::arch::x86_64::_mm_shuffle_epi8;

    /// A lane is named by its four bytes. The spare ones are cleared, since stray bytes could make
    /// subnormal numbers, which are slow.
    static ORDERS: Orders<4, 16> = Orders::new(0x0302_0100, 0x0404_0404, 0x8080_8080);

    fearless_simd::kernel!(
        #[inline(always)]
        pub fn pack(sse: Sse4_2, values: u32x4<Sse4_2>, chosen: u8) -> u32x4<Sse4_2> {
            let order = u32x4::load_array_ref(sse, &ORDERS.0[usize::from(chosen & 15)]);
            _mm_shuffle_epi8(values.into(), order.into()).simd_into(sse)
        }
    );
}
