//! Whatever may hide something from one eye, listed once for all its rays.
//!
//! Each is a sphere, in columns, so that a ray is tried against eight at a time. The test errs toward
//! a hit, and those that pass it get the exact one.

use fearless_simd::{Level, dispatch, f32x8, prelude::*};
use glam::Vec3;

const LANES: usize = 8;
/// Room for the rounding of 32 bits, as a share of a radius and of a squared distance.
const WIDER: f32 = 1.01;
const ROUNDING: f32 = 1e-5;

#[derive(Default)]
pub struct Occluders {
    count: usize,
    blocks: Vec<Block>,
}

#[derive(Clone, Copy)]
struct Block {
    offsets: [[f32; LANES]; 3],
    /// A ray's line meets the sphere only if the centre is at least this far along it.
    least_along: [f32; LANES],
    /// No part of the sphere is nearer to the eye.
    gaps: [f32; LANES],
}

impl Occluders {
    pub fn clear(&mut self) {
        self.count = 0;
        self.blocks.clear();
    }

    #[inline]
    pub fn add(&mut self, offset: Vec3, radius: f32) {
        let lane = self.count % LANES;
        if lane == 0 {
            let never = [f32::INFINITY; LANES];
            self.blocks.push(Block { offsets: [[0.0; LANES]; 3], least_along: never, gaps: never });
        }
        let block = &mut self.blocks[self.count / LANES];
        let radius = WIDER * radius;
        let squared = offset.length_squared() * (1.0 - ROUNDING);
        let tangent = squared - radius * radius;
        // One that holds the eye, or is too far or too small to tell, is in the way of every ray.
        let is_sure = tangent.is_normal() && tangent > 0.0;
        for (column, part) in block.offsets.iter_mut().zip(offset.to_array()) {
            column[lane] = if is_sure { part } else { 0.0 };
        }
        block.least_along[lane] = if is_sure { tangent.sqrt() } else { -1.0 };
        block.gaps[lane] = if is_sure { squared.sqrt() - radius } else { -1.0 };
        self.count += 1;
    }

    /// Whether any that may lie on a way passes a test. They are numbered as they were added.
    #[inline]
    pub fn any_on(&self, level: Level, way: Vec3, mut test: impl FnMut(usize) -> bool) -> bool {
        let length = way.length();
        if !length.is_normal() || length < 1e-15 {
            return (0..self.count).any(test);
        }
        let [x, y, z] = (way / length).to_array();
        dispatch!(level, simd => {
            for (first, block) in (0..).step_by(LANES).zip(&self.blocks) {
                let along = f32x8::from_slice(simd, &block.offsets[0]) * x
                    + f32x8::from_slice(simd, &block.offsets[1]) * y
                    + f32x8::from_slice(simd, &block.offsets[2]) * z;
                let is_met = along.simd_ge(f32x8::from_slice(simd, &block.least_along))
                    & f32x8::from_slice(simd, &block.gaps).simd_le(length);
                let mut lanes = is_met.to_bitmask();
                while lanes != 0 {
                    if test(first + lanes.trailing_zeros() as usize) {
                        return true;
                    }
                    lanes &= lanes - 1;
                }
            }
            false
        })
    }
}
