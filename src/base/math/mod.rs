//! Arithmetic and random numbers that give the same bits on every machine.

mod clock;
mod exact_sum;
mod packer;
mod random;
mod simd;
mod splitter;

pub use clock::Clock;
pub use exact_sum::ExactSum;
pub use packer::Packer;
#[cfg(target_arch = "x86_64")]
pub use packer::narrower_for_packing;
pub use random::{Key, Stream};
pub use simd::{LANE_NUMBERS, Vectors};
pub use splitter::{MOST_SPLIT_TERMS, Splitter};
