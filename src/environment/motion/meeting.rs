//! When a sphere that moves in a straight line meets one that stands still.

use fearless_simd::{f64x4, prelude::*};
use glam::DVec3;

/// Bodies stop this share short of touching, so that rounding never makes an overlap.
pub(super) const SKIN: f64 = 1e-6;
/// One that is that close already meets the other if it comes nearer than this share of its distance.
const NO_CLOSER: f64 = 1.0 - 1e-14;
pub(super) const LANES: usize = 4;

/// The share of `step` after which a point comes within `apart` of one at `offset`, if it does.
/// One that is that close already may move along the other or away, but no closer.
#[inline(always)]
pub fn meeting(offset: DVec3, step: DVec3, apart: f64) -> Option<f64> {
    let toward = offset.dot(step);
    // Most are missed by so much that no root is needed to tell.
    let wide = offset.length_squared() * (1.0 - 1e-9) - 1.01 * apart * apart;
    if (toward <= 0.0) | (wide * step.length_squared() > toward * toward) {
        return None;
    }
    near_meeting(offset, step, apart)
}

fn near_meeting(offset: DVec3, step: DVec3, apart: f64) -> Option<f64> {
    let length_squared = step.length_squared();
    let abreast = offset.dot(step) / length_squared;
    let closest = (offset - step * abreast.min(1.0)).length();
    if closest >= (apart * (1.0 + SKIN / 2.0)).min(offset.length() * NO_CLOSER) {
        return None;
    }
    let stop = apart * (1.0 + SKIN);
    let miss_squared = (offset - step * abreast).length_squared();
    let short = (stop * stop - miss_squared).max(0.0).sqrt();
    Some((abreast - short / length_squared.sqrt()).clamp(0.0, 1.0))
}

/// The arguments of four calls of [`meeting`], of which this is the fast twin.
#[derive(Clone, Copy)]
pub(super) struct Approaches<S: Simd, const AXES: usize> {
    pub offset: [f64x4<S>; AXES],
    pub step: [f64x4<S>; AXES],
    pub apart: f64x4<S>,
}

impl<S: Simd, const AXES: usize> Approaches<S, AXES> {
    /// A bit for each lane that is plainly a miss.
    #[inline(always)]
    pub fn wide_misses(self) -> u64 {
        let Self { offset, step, apart } = self;
        let toward = dot(offset, step);
        let wide = dot(offset, offset) * (1.0 - 1e-9) - apart * 1.01 * apart;
        (toward.simd_le(0.0) | (wide * dot(step, step)).simd_gt(toward * toward)).to_bitmask()
    }

    /// For the other lanes: the shares, and a bit for each that misses after all.
    #[inline(always)]
    pub fn shares(self, simd: S) -> ([f64; LANES], u64) {
        let Self { offset, step, apart } = self;
        let zero = f64x4::splat(simd, 0.0);
        let one = f64x4::splat(simd, 1.0);
        let length_squared = dot(step, step);
        let abreast = dot(offset, step) / length_squared;
        let closest = squared_gap(offset, step, abreast.simd_lt(one).select(abreast, one)).sqrt();
        let misses = closest.simd_ge(apart * (1.0 + SKIN / 2.0))
            | closest.simd_ge(dot(offset, offset).sqrt() * NO_CLOSER);
        let stop = apart * (1.0 + SKIN);
        let spare = stop * stop - squared_gap(offset, step, abreast);
        let share =
            abreast - spare.simd_gt(zero).select(spare, zero).sqrt() / length_squared.sqrt();
        let share = share.simd_lt(zero).select(zero, share.simd_gt(one).select(one, share));
        (share.into(), misses.to_bitmask())
    }
}

#[inline(always)]
fn dot<S: Simd, const AXES: usize>(one: [f64x4<S>; AXES], other: [f64x4<S>; AXES]) -> f64x4<S> {
    let mut sum = one[0] * other[0];
    for axis in 1..AXES {
        sum += one[axis] * other[axis];
    }
    sum
}

/// After a share of the step.
#[inline(always)]
fn squared_gap<S: Simd, const AXES: usize>(
    mut offset: [f64x4<S>; AXES],
    step: [f64x4<S>; AXES],
    share: f64x4<S>,
) -> f64x4<S> {
    for axis in 0..AXES {
        offset[axis] -= step[axis] * share;
    }
    dot(offset, offset)
}
