//! Arithmetic and random numbers that give the same bits on every machine.

mod packer;
mod random;
mod simd;

pub use packer::Packer;
#[cfg(target_arch = "x86_64")]
pub use packer::narrower_for_packing;
pub use random::{Key, Stream};
pub use simd::{LANE_NUMBERS, Vectors};
