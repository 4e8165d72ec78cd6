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
    Town = 40,
}

/// The name of one random draw, built up a part at a time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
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

    /// Uniform in [0, 1), and exact as an `f32`.
    #[inline]
    pub fn unit(self) -> f32 {
        (self.0 >> 40) as f32 / (1 << 24) as f32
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
    pub fn normal(self) -> f32 {
        let radius = (-2.0 * libm::log(1.0 - self.fine_unit())).sqrt();
        (radius * libm::cos(TAU * self.with(0).fine_unit())) as f32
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
            (key.bits(), key.unit(), key.normal(), key.below(10), key.direction(false))
        ));
    }
}
