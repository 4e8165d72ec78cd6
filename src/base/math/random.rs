//! Keyed random numbers: a draw is a hash of who draws, when and where, so no order of work matters.

use glam::DVec3;
use std::f64::consts::TAU;

/// What a draw is for. Each purpose has numbers of its own, so adding one disturbs no other.
#[derive(Clone, Copy, Debug)]
pub enum Stream {
    Rule = 1,
    Choice = 2,
    Birth = 3,
    Placement = 4,
    Contest = 5,
    RightOfWay = 6,
    Scene = 7,
    Nose = 16,
    Wind = 10,
    Puffs = 11,
    Filaments = 12,
    Voxel = 13,
    Hop = 14,
    Mark = 15,
    Town = 40,
}

/// The name of one random draw, built up a part at a time.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize,
)]
pub struct Key(u64);

impl Key {
    pub fn new(seed: u64, stream: Stream) -> Self {
        Self(0).with(seed).with(stream as u64)
    }

    /// Adds a part to the name. The mixing is SplitMix64's finaliser.
    #[inline]
    #[must_use]
    pub fn with(self, part: u64) -> Self {
        let mut bits =
            self.0.wrapping_add(part.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15));
        bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        Self(bits ^ (bits >> 31))
    }

    #[inline]
    pub fn bits(self) -> u64 {
        self.0
    }

    #[inline]
    pub fn from_bits(bits: u64) -> Self {
        Self(bits)
    }

    /// Uniform between 0 and 1, and neither of them. Small ones have all their digits too, so it is
    /// below any `p` with just that probability.
    #[inline]
    pub fn open_unit(self) -> f64 {
        let mut key = self;
        let mut scale = 1.0;
        // Each zero in front halves it. Past eleven, too few bits are left for its digits.
        while key.0 >> 52 == 0 && scale > 1e-300 {
            key = key.with(0);
            scale /= 4096.0;
        }
        let exponent = u64::from(1022 - key.0.leading_zeros());
        scale * f64::from_bits(exponent << 52 | key.0 & ((1 << 52) - 1))
    }

    /// Uniform in [0, 1), with all the digits of an `f64`.
    pub fn fine_unit(self) -> f64 {
        (self.0 >> 11) as f64 / (1u64 << 53) as f64
    }

    /// Uniform in `0..count`.
    pub fn below(self, count: usize) -> usize {
        ((u128::from(self.0) * count as u128) >> 64) as usize
    }

    /// Standard normal, by Box and Muller's transform.
    pub fn normal(self) -> f64 {
        let radius = (-2.0 * libm::log(self.open_unit())).sqrt();
        radius * libm::cos(TAU * self.with(1).fine_unit())
    }

    /// Uniform on the unit circle of the plane, or on the unit sphere.
    pub fn direction(self, planar: bool) -> DVec3 {
        let (sin, cos) = libm::sincos(TAU * self.fine_unit());
        let z = if planar { 0.0 } else { 2.0 * self.with(0).fine_unit() - 1.0 };
        let ring = (1.0 - z * z).sqrt();
        DVec3::new(ring * cos, ring * sin, z)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The first three are SplitMix64's published outputs for the seed 0.
    #[test]
    fn the_generator_is_pinned() {
        let first = [0, 1, 2].map(|part| Key(0).with(part).bits());
        assert_eq!(first, [0xe220_a839_7b1d_cdaf, 0x6e78_9e6a_a1b9_65f4, 0x06c4_5d18_8009_454f]);
        let key = Key::new(1, Stream::Rule).with(2);
        insta::assert_snapshot!(format!(
            "{:?}",
            (key.bits(), key.open_unit(), key.normal(), key.below(10), key.direction(false))
        ));
    }

    #[test]
    fn a_draw_is_never_an_end_and_is_even_far_into_its_tail() {
        assert!(Key(u64::MAX).open_unit() < 1.0 && Key(0).open_unit() > 0.0);
        // One key in 4,096 begins with twelve zeros.
        let rare = (0..100_000).map(|part| Key(Key(1).with(part).0 >> 12).open_unit() * 4096.0);
        let common = (0..100_000).map(|part| Key(2).with(part).open_unit());
        for draws in [rare.collect::<Vec<_>>(), common.collect()] {
            for share in [0.003, 0.1, 0.5, 0.8, 1.0] {
                let below = draws.iter().filter(|draw| **draw < share).count() as f64;
                assert!((below - share * 1e5).abs() <= 4.0 * (share * (1.0 - share) * 1e5).sqrt());
            }
        }
    }
}
