//! The instructions that treat every lane alike, built once for each vector width.

use super::{Arithmetic, Lanes, Register, TRUE};
use fearless_simd::{Level, dispatch};

/// The widest vector. Lanes past the count are worked out too, and mean nothing.
const STRIDE: usize = 16;

pub fn run(
    level: Level,
    code: &[(Arithmetic, Register, [Register; 3])],
    registers: &mut [Lanes],
    count: usize,
) {
    dispatch!(level, _ => for &(op, to, [a, b, c]) in code {
        let (earlier, later) = registers.split_at_mut(to);
        lanewise(op, &mut later[0], [&earlier[a], &earlier[b], &earlier[c]], count);
    });
}

/// Whether a condition holds under a mask in any of the first lanes.
pub fn any(level: Level, condition: &Lanes, mask: &Lanes, count: usize) -> bool {
    dispatch!(level, _ => any_of(&condition[..count], &mask[..count]))
}

#[inline(always)]
fn any_of(condition: &[u32], mask: &[u32]) -> bool {
    let mut any = 0;
    for (holds, counts) in condition.iter().zip(mask) {
        any |= holds & counts;
    }
    any != 0
}

#[inline(always)]
fn lanewise(op: Arithmetic, to: &mut Lanes, from: [&Lanes; 3], count: usize) {
    macro_rules! each {
        (|$($name:ident),*| $read:expr => $write:expr, $result:expr) => {{
            let mut columns = from.into_iter();
            $(let $name = columns.next().map_or(&[][..], |lanes| lanes.as_chunks::<STRIDE>().0);)*
            for (block, to) in to.as_chunks_mut::<STRIDE>().0[..count.div_ceil(STRIDE)].iter_mut().enumerate() {
                $(let $name = $name[block];)*
                let mut result = [0; STRIDE];
                for (lane, result) in result.iter_mut().enumerate() {
                    $(let $name = $read($name[lane]);)*
                    *result = $write($result);
                }
                *to = result;
            }
        }};
    }
    let (number, bits, same) = (f32::from_bits, f32::to_bits, std::convert::identity::<u32>);
    match op {
        Arithmetic::Add => each!(|a, b| number => bits, a + b),
        Arithmetic::Subtract => each!(|a, b| number => bits, a - b),
        Arithmetic::Multiply => each!(|a, b| number => bits, a * b),
        Arithmetic::Divide => each!(|a, b| number => bits, a / b),
        Arithmetic::Sqrt => each!(|a| number => bits, a.sqrt()),
        Arithmetic::Min => each!(|a, b| number => bits, if a < b { a } else { b }),
        Arithmetic::Max => each!(|a, b| number => bits, if b < a { a } else { b }),
        Arithmetic::Canonical => each!(|a| number => bits, a + 0.0),
        Arithmetic::Less => each!(|a, b| number => mask, a < b),
        Arithmetic::AtMost => each!(|a, b| number => mask, a <= b),
        Arithmetic::Equal => each!(|a, b| number => mask, a == b),
        Arithmetic::IsNotFinite => each!(|a| number => mask, !a.is_finite()),
        Arithmetic::ToNumber => each!(|a| u32::cast_signed => bits, a as f32),
        Arithmetic::IntegerLess => each!(|a, b| u32::cast_signed => mask, a < b),
        Arithmetic::IntegerAdd => each!(|a, b| same => same, a.wrapping_add(b)),
        Arithmetic::IntegerSubtract => each!(|a, b| same => same, a.wrapping_sub(b)),
        Arithmetic::SameBits => each!(|a, b| same => mask, a == b),
        Arithmetic::And => each!(|a, b| same => same, a & b),
        Arithmetic::Xor => each!(|a, b| same => same, a ^ b),
        Arithmetic::Select => each!(|choice, a, b| same => same, (choice & a) | (!choice & b)),
    }
}

#[inline(always)]
pub fn mask(holds: bool) -> u32 {
    if holds { TRUE } else { 0 }
}
