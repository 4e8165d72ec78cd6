//! The choice of vector instructions, made at run time.

use fearless_simd::Level;

/// Each lane of the widest vector, by its number.
pub const LANE_NUMBERS: [u32; 16] = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15];

/// Which vector instructions a run may use. Results are the same for each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Vectors {
    /// The widest that this processor has.
    #[default]
    Widest,
    /// Nothing wider than AVX2.
    Avx2,
    /// Nothing wider than SSE4.2.
    Sse4,
    /// Only what every processor of this family has: SSE2 on x86-64.
    Baseline,
}

impl Vectors {
    /// Each of them, for tests that compare them.
    pub const ALL: [Self; 4] = [Self::Widest, Self::Avx2, Self::Sse4, Self::Baseline];

    pub(crate) fn level(self) -> Level {
        match self {
            Self::Baseline => Level::baseline(),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Self::Avx2 => Level::new().as_avx2().map_or_else(Level::new, Level::Avx2),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Self::Sse4 => Level::new().as_sse4_2().map_or_else(Level::new, Level::Sse4_2),
            _ => Level::new(),
        }
    }
}
