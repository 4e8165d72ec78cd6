//! The instructions that treat every lane alike, built once for each vector width.

use super::aliases::Aliases;
use super::{Arithmetic, Lanes, ROOM, Register, TRUE, WIDTH, wide};
use fearless_simd::{Level, dispatch};

/// Two of the widest vectors. Lanes past the count are worked out too, and mean nothing.
const AT_ONCE: usize = 32;

pub fn run(
    level: Level,
    code: &[(Arithmetic, Register, [Register; 4])],
    registers: &mut [Lanes],
    aliases: &Aliases,
    finds: &[u32],
    count: usize,
) {
    dispatch!(level, simd => for &(op, to, operands) in code {
        let (earlier, later) = registers.split_at_mut(to);
        let mut from = [&earlier[0].0; 4];
        for (from, operand) in from.iter_mut().zip(operands) {
            *from = aliases.read(operand, earlier, finds);
        }
        match op {
            Arithmetic::Wide(op) => wide::lanewise(simd, op, later, from, count.min(WIDTH)),
            _ => lanewise(op, &mut later[0], from, count.min(WIDTH)),
        }
    });
}

/// Gives each of these registers its value, in at least `count` lanes.
pub fn fill(level: Level, values: &[(Register, u32)], registers: &mut [Lanes], count: usize) {
    dispatch!(level, _ => for &(register, bits) in values {
        registers[register].as_chunks_mut().0[..count.div_ceil(AT_ONCE)].fill([bits; AT_ONCE]);
    });
}

/// Whether a test of some values holds under a mask in any of the first lanes.
pub fn any(
    level: Level,
    test: impl Fn(u32) -> u32,
    values: &Lanes,
    mask: &Lanes,
    count: usize,
) -> bool {
    dispatch!(level, _ => {
        let mut any = 0;
        for (value, counts) in values[..count].iter().zip(mask.iter()) {
            any |= test(*value) & counts;
        }
        any != 0
    })
}

#[inline(always)]
pub fn is_not_finite(bits: u32) -> u32 {
    mask(!f32::from_bits(bits).is_finite())
}

#[inline(always)]
fn lanewise(op: Arithmetic, to: &mut Lanes, from: [&[u32; ROOM]; 4], count: usize) {
    macro_rules! each {
        (|$($name:ident),*| $read:expr => $write:expr, $result:expr) => {{
            let mut columns = from.into_iter();
            $(let $name = columns.next().map_or(&[][..], |lanes| lanes.as_chunks::<AT_ONCE>().0);)*
            for (block, to) in to.as_chunks_mut::<AT_ONCE>().0[..count.div_ceil(AT_ONCE)].iter_mut().enumerate() {
                $(let $name = $name[block];)*
                let mut result = [0; AT_ONCE];
                for (lane, result) in result.iter_mut().enumerate() {
                    $(let $name = $read($name[lane]);)*
                    *result = $write($result);
                }
                *to = result;
            }
        }};
    }
    let number = f32::from_bits;
    let bits = f32::to_bits;
    let same = std::convert::identity::<u32>;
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
        Arithmetic::IsNotFinite => each!(|a| same => same, is_not_finite(a)),
        Arithmetic::ToNumber => each!(|a| u32::cast_signed => bits, a as f32),
        Arithmetic::IntegerLess => each!(|a, b| u32::cast_signed => mask, a < b),
        Arithmetic::IntegerAdd => each!(|a, b| same => same, a.wrapping_add(b)),
        Arithmetic::IntegerSubtract => each!(|a, b| same => same, a.wrapping_sub(b)),
        Arithmetic::SameBits => each!(|a, b| same => mask, a == b),
        Arithmetic::And => each!(|a, b| same => same, a & b),
        Arithmetic::Xor => each!(|a, b| same => same, a ^ b),
        Arithmetic::Select => each!(|choice, a, b| same => same, (choice & a) | (!choice & b)),
        Arithmetic::AddProduct => each!(|a, b, c| number => bits, a * b + c),
        Arithmetic::AddProducts => each!(|a, b, c, d| number => bits, a * b + c * d),
        Arithmetic::SelectIfLess => each!(|a, b, c, d| number => bits, if a < b { c } else { d }),
        Arithmetic::AddSquare => each!(|a, b| number => bits, a * a + b),
        Arithmetic::AddSquares => each!(|a, b| number => bits, a * a + b * b),
        Arithmetic::AddScaled(k) => each!(|a, b| number => bits, a * number(k) + b),
        Arithmetic::AddScaledAndProduct(k) => {
            each!(|a, b, c| number => bits, a * number(k) + b * c)
        }
        Arithmetic::Wide(_) => unreachable!("it takes two registers"),
        Arithmetic::Threshold([limit, below, above]) => {
            each!(|a| number => same, above ^ ((above ^ below) & mask(a < number(limit))))
        }
    }
}

#[inline(always)]
pub fn mask(holds: bool) -> u32 {
    if holds { TRUE } else { 0 }
}
