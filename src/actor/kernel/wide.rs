//! Arithmetic on numbers of 64 bits, each of which lies in two registers.
//!
//! So only arithmetic knows of them. All that moves values about sees two lanes of 32 bits.

use super::{Lanes, ROOM, TRUE};
use fearless_simd::prelude::*;

/// In the upper half.
const EXPONENT: u32 = 0x7ff << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Wide {
    Add,
    Subtract,
    Multiply,
    Divide,
    Sqrt,
    Min,
    Max,
    /// Turns negative zero into zero.
    Canonical,
    FromSingle,
    FromInteger,
    /// From here on, the result is one register.
    ToSingle,
    Less,
    AtMost,
    Equal,
    /// Of the upper half alone.
    IsNotFinite,
}

impl Wide {
    pub fn results(self) -> usize {
        match self {
            Self::ToSingle | Self::Less | Self::AtMost | Self::Equal | Self::IsNotFinite => 1,
            _ => 2,
        }
    }
}

/// The numbers that have these halves, in order.
#[inline(always)]
pub fn join<S: Simd>(low: S::u32s, high: S::u32s) -> [S::f64s; 2] {
    const { assert!(cfg!(target_endian = "little")) }
    let (first, second) = low.interleave(high);
    [first.bitcast(), second.bitcast()]
}

#[inline(always)]
fn part<S: Simd>([first, second]: [S::f64s; 2]) -> [S::u32s; 2] {
    first.bitcast::<S::u32s>().deinterleave(second.bitcast::<S::u32s>()).into()
}

#[inline(always)]
pub fn lanewise<S: Simd>(
    simd: S,
    op: Wide,
    to: &mut [Lanes],
    from: [&[u32; ROOM]; 4],
    count: usize,
) {
    let [first, second, ..] = to else { unreachable!("one register is spare") };
    let size = S::u32s::LEN;
    let no = S::u32s::splat(simd, 0);
    let yes = S::u32s::splat(simd, TRUE);
    let never = no.bitcast::<S::f64s>();
    let always = yes.bitcast::<S::f64s>();
    macro_rules! vectors {
        (|$a:pat_param, $b:pat_param, $c:pat_param, $d:pat_param| $result:expr) => {
            for start in (0..count.div_ceil(size)).map(|vector| vector * size) {
                let $a = S::u32s::from_slice(simd, &from[0][start..start + size]);
                let $b = S::u32s::from_slice(simd, &from[1][start..start + size]);
                let $c = S::u32s::from_slice(simd, &from[2][start..start + size]);
                let $d = S::u32s::from_slice(simd, &from[3][start..start + size]);
                let [low, high]: [S::u32s; 2] = $result;
                low.store_slice(&mut first.0[start..start + size]);
                if op.results() == 2 {
                    high.store_slice(&mut second.0[start..start + size]);
                }
            }
        };
    }
    macro_rules! numbers {
        (|$left:pat_param, $right:pat_param| $result:expr) => {
            vectors!(|a, b, c, d| {
                let lefts = join::<S>(a, b);
                let rights = join::<S>(c, d);
                let $left = lefts[0];
                let $right = rights[0];
                let earlier = $result;
                let $left = lefts[1];
                let $right = rights[1];
                part::<S>([earlier, $result])
            })
        };
    }
    match op {
        Wide::Add => numbers!(|a, b| a + b),
        Wide::Subtract => numbers!(|a, b| a - b),
        Wide::Multiply => numbers!(|a, b| a * b),
        Wide::Divide => numbers!(|a, b| a / b),
        Wide::Sqrt => numbers!(|a, _| a.sqrt()),
        Wide::Min => numbers!(|a, b| a.simd_lt(b).select(a, b)),
        Wide::Max => numbers!(|a, b| b.simd_lt(a).select(a, b)),
        Wide::Canonical => numbers!(|a, _| a + 0.0),
        Wide::Less => numbers!(|a, b| a.simd_lt(b).select(always, never)),
        Wide::AtMost => numbers!(|a, b| a.simd_le(b).select(always, never)),
        Wide::Equal => numbers!(|a, b| a.simd_eq(b).select(always, never)),
        Wide::FromSingle => vectors!(|a, _, _, _| part::<S>(a.bitcast::<S::f32s>().widen().into())),
        Wide::FromInteger => vectors!(|a, _, _, _| {
            // With its sign flipped, an integer is the low half of itself plus 2^52 + 2^31.
            let [earlier, later] = join::<S>(a ^ (1 << 31), no | 0x4330_0000);
            let bias = ((1u64 << 52) + (1 << 31)) as f64;
            part::<S>([earlier - bias, later - bias])
        }),
        Wide::ToSingle => vectors!(|a, b, _, _| {
            let [earlier, later] = join::<S>(a, b);
            [earlier.narrow(later).bitcast(), no]
        }),
        Wide::IsNotFinite => {
            vectors!(|high, _, _, _| [(high & EXPONENT).simd_eq(EXPONENT).select(yes, no), no])
        }
    }
}
