//! Moving eight points at once, when nothing is in their way and they turn freely.
//!
//! It is the twin of `Kinematics::obey` and of the move that follows it, and gives the same bits.

use super::requests::Motions;
use super::slices::MotionSlices;
use crate::environment::bodies::population::{MASS, MAX_SPEED, MAX_TURN, RADIUS};
use crate::space::World;
use fearless_simd::{f32x8, f64x8, mask64x8, prelude::*, u32x8};
use std::f64::consts::PI;

pub const LANES: usize = 8;

/// Moves the rows from `first` on. If any of them needs more care, it moves none and says so.
#[inline(always)]
pub fn move_lanes<S: Simd, const AXES: usize>(
    simd: S,
    rows: &mut MotionSlices<'_, AXES>,
    first: usize,
    world: &World,
    dt: f64,
) -> bool {
    let lanes = first..first + LANES;
    let zero = f64x8::splat(simd, 0.0);
    let own = |column: usize| rows.traits[column - MASS].parts();
    let row = rows.requests.rows.start + first;
    let mass = read(simd, own(MASS), row);
    let max_speed = read(simd, own(MAX_SPEED), row);
    let mut is_plain = read(simd, own(RADIUS), row).simd_eq(0.0);

    let mut velocity = [zero; AXES];
    let mut heading = [zero; AXES];
    for axis in 0..AXES {
        velocity[axis] = read(simd, (rows.velocity[axis], 0), first);
        heading[axis] = read(simd, (rows.heading[axis], 0), first);
    }
    let mut pace = read(simd, (rows.pace, 0), first);

    if let Some(Motions { modes, intents, forces }) = rows.motions {
        let mode = widened(bits(simd, (modes, 0), first).to_float());
        let moves = mode.simd_eq(f64::from(Motions::MOVE));
        let steers = mode.simd_eq(f64::from(Motions::STEER));
        let mut intent = [zero; AXES];
        let mut wanted = velocity;
        let mut facing = heading;
        for axis in 0..AXES {
            intent[axis] = read(simd, (&intents[axis], 0), first);
            wanted[axis] = moves.select(intent[axis], wanted[axis]);
        }
        if steers.any_true() {
            let scale = f64x8::splat(simd, 1.0) / length(intent);
            let turns = steers & scale.simd_lt(f64::INFINITY) & scale.simd_gt(0.0);
            for axis in 0..AXES {
                facing[axis] = turns.select(intent[axis] * scale, facing[axis]);
                wanted[axis] = steers.select(facing[axis] * pace, wanted[axis]);
            }
        }
        let mut asks = moves | steers;
        if !forces[0].is_empty() {
            let mut force = [zero; 3];
            let mut pushes = mask64x8::splat(simd, false);
            for axis in 0..3 {
                force[axis] = read(simd, (&forces[axis], 0), first);
                pushes |= force[axis].simd_ne(0.0);
            }
            let scale = f64x8::splat(simd, dt) / mass;
            for axis in 0..AXES {
                wanted[axis] = pushes.select(wanted[axis] + force[axis] * scale, wanted[axis]);
            }
            asks |= pushes;
        }
        let speed = length(wanted);
        let scale = f64x8::splat(simd, 1.0) / speed;
        let goes = speed.simd_gt(0.0);
        let is_too_fast = speed.simd_gt(max_speed);
        for axis in 0..AXES {
            let facing = goes.select(wanted[axis] * scale, facing[axis]);
            let allowed = is_too_fast.select(facing * max_speed, wanted[axis]);
            velocity[axis] = asks.select(widened(narrowed(allowed)), velocity[axis]);
            heading[axis] = asks.select(facing, heading[axis]);
        }
        pace = asks.select(is_too_fast.select(max_speed, speed), pace);
        let turns_freely = (read(simd, own(MAX_TURN), row) * dt).simd_ge(PI);
        is_plain &= !asks | turns_freely & speed.simd_le(f64::from(f32::MAX));
    }

    let mut goes = mask64x8::splat(simd, false);
    for velocity in velocity {
        goes |= velocity.simd_ne(0.0);
    }
    let mut to = [zero; AXES];
    for axis in 0..AXES {
        let from = f64x8::from_slice(simd, &rows.position[axis][lanes.clone()]);
        to[axis] = goes.select(from + velocity[axis] * dt, from);
        if let Some(size) = world.size.filter(|_| world.wraps(axis)) {
            let period = f64x8::splat(simd, size[axis]);
            let round = to[axis].simd_gt(period).select(to[axis] - period, to[axis]);
            to[axis] = to[axis].simd_lt(0.0).select(to[axis] + period, round);
        }
        if let Some(size) = world.size {
            // An edge stops a body a skin before it, and a voxel is far thicker than that.
            let margin = if world.wraps(axis) { 0.0 } else { 0.01 * world.voxel };
            is_plain &= to[axis].simd_gt(margin) & to[axis].simd_lt(size[axis] - margin);
        }
    }
    if !is_plain.all_true() {
        return false;
    }
    for axis in 0..AXES {
        to[axis].store_slice(&mut rows.position[axis][lanes.clone()]);
        write(velocity[axis], &mut rows.velocity[axis][lanes.clone()]);
        write(heading[axis], &mut rows.heading[axis][lanes.clone()]);
    }
    write(pace, &mut rows.pace[lanes]);
    true
}

/// The lanes of a column from `first` on, or its one value if it has no others.
#[inline(always)]
fn bits<S: Simd>(simd: S, (values, common): (&[u32], u32), first: usize) -> u32x8<S> {
    match values.get(first..first + LANES) {
        Some(values) => u32x8::from_slice(simd, values),
        None => u32x8::splat(simd, common),
    }
}

#[inline(always)]
fn read<S: Simd>(simd: S, column: (&[u32], u32), first: usize) -> f64x8<S> {
    widened(bits(simd, column, first).bitcast())
}

#[inline(always)]
fn write<S: Simd>(numbers: f64x8<S>, to: &mut [u32]) {
    (narrowed(numbers) + 0.0).to_bits().store_slice(to);
}

#[inline(always)]
fn widened<S: Simd>(numbers: f32x8<S>) -> f64x8<S> {
    let (low, high) = numbers.widen();
    low.combine(high)
}

#[inline(always)]
fn narrowed<S: Simd>(numbers: f64x8<S>) -> f32x8<S> {
    let (low, high) = numbers.split();
    low.narrow(high)
}

#[inline(always)]
fn length<S: Simd, const AXES: usize>(vector: [f64x8<S>; AXES]) -> f64x8<S> {
    let mut squared = vector[0] * vector[0];
    for part in &vector[1..] {
        squared += *part * *part;
    }
    squared.sqrt()
}
