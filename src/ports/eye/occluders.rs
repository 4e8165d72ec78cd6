//! Whatever may hide something from one eye, listed once for all its rays.
//!
//! Each is a sphere, in columns, so that a ray is tried against eight at a time. The test errs toward
//! a hit, and those that pass it get the exact one.

use fearless_simd::{Level, dispatch, f32x8, prelude::*};
use glam::Vec3;

const LANES: usize = 8;
const WORD: usize = u64::BITS as usize;
/// Room for the rounding of 32 bits, as a share of a radius and of a squared distance.
const WIDER: f32 = 1.01;
const ROUNDING: f32 = 1e-5;

#[derive(Default)]
pub struct Occluders {
    count: usize,
    /// Lanes past the count hold anything.
    blocks: Vec<Block>,
}

#[derive(Clone, Copy, Default)]
struct Block {
    offsets: [[f32; LANES]; 3],
    radii: [f32; LANES],
    /// A ray's line meets the sphere only if the centre is at least this far along it.
    least_along: [f32; LANES],
    /// No part of the sphere is nearer to the eye.
    gaps: [f32; LANES],
}

impl Occluders {
    /// Lists these spheres, each an offset and a radius, in place of any earlier ones.
    #[inline]
    pub fn list(&mut self, level: Level, spheres: impl Iterator<Item = (Vec3, f32)>) {
        let blocks = &mut self.blocks;
        let mut count = 0;
        spheres.for_each(|(offset, radius)| {
            if count == blocks.len() * LANES {
                blocks.push(Block::default());
            }
            let block = &mut blocks[count / LANES];
            for (column, part) in block.offsets.iter_mut().zip(offset.to_array()) {
                column[count % LANES] = part;
            }
            block.radii[count % LANES] = radius;
            count += 1;
        });
        self.count = count;
        let used = &mut blocks[..count.div_ceil(LANES)];
        dispatch!(level, simd => for block in used {
            block.measure(simd);
        });
    }

    /// Whether any that may lie on a way passes a test. They are numbered as they were listed.
    #[inline]
    pub fn any_on(&self, level: Level, way: Vec3, mut test: impl FnMut(usize) -> bool) -> bool {
        let length = way.length();
        if !length.is_normal() || length < 1e-15 {
            return (0..self.count).any(test);
        }
        let direction = way / length;
        // A word of answers at a time, since where the next hit lies cannot be guessed.
        for first in (0..self.count).step_by(WORD) {
            let count = WORD.min(self.count - first);
            let blocks = &self.blocks[first / LANES..][..count.div_ceil(LANES)];
            let mut met = dispatch!(level, simd => {
                let mut met = 0;
                for block in blocks.iter().rev() {
                    met = met << LANES | block.may_meet(simd, direction, length);
                }
                met
            });
            met &= u64::MAX >> (WORD - count);
            while met != 0 {
                if test(first + met.trailing_zeros() as usize) {
                    return true;
                }
                met &= met - 1;
            }
        }
        false
    }
}

impl Block {
    #[inline(always)]
    fn measure<S: Simd>(&mut self, simd: S) {
        let x = f32x8::load_array(simd, self.offsets[0]);
        let y = f32x8::load_array(simd, self.offsets[1]);
        let z = f32x8::load_array(simd, self.offsets[2]);
        let radius = f32x8::load_array(simd, self.radii) * WIDER;
        let squared = (x * x + y * y + z * z) * (1.0 - ROUNDING);
        let tangent = squared - radius * radius;
        // One that holds the eye, or is too far or too small to tell, is in the way of every ray.
        let is_sure = tangent.simd_ge(f32::MIN_POSITIVE) & tangent.simd_le(f32::MAX);
        let always = f32x8::splat(simd, f32::NEG_INFINITY);
        self.least_along = is_sure.select(tangent.sqrt(), always).into();
        self.gaps = is_sure.select(squared.sqrt() - radius, always).into();
    }

    /// A bit for each lane.
    #[inline(always)]
    fn may_meet<S: Simd>(&self, simd: S, direction: Vec3, length: f32) -> u64 {
        let along = f32x8::load_array(simd, self.offsets[0]) * direction.x
            + f32x8::load_array(simd, self.offsets[1]) * direction.y
            + f32x8::load_array(simd, self.offsets[2]) * direction.z;
        let is_missed = along.simd_lt(f32x8::load_array(simd, self.least_along))
            | f32x8::load_array(simd, self.gaps).simd_gt(length);
        is_missed.to_bitmask() ^ ((1 << LANES) - 1)
    }
}
