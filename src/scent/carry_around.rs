//! A wind that differs from face to face carries a whole cloud along one axis.
//!
//! Such a wind conserves air only over all its axes together. So a sweep reckons with the air that the
//! sweeps before it have left in each voxel (Easter 1993), and mixes into it what comes in. Even air
//! then stays even to the last bit, and no concentration passes those round it.

use super::carry::{Outbox, PLANE, Scratch, Sweep, beyond_upwind, load};
use super::cloud::Cloud;
use super::kernel::{Layer, only, value_mut};
use super::transport::LAYERS_PER_TASK;
use crate::base::pool::Pool;
use crate::space::Solids;
use crate::space::chunk::VOLUME;
use crate::wind::Flow;
use fearless_simd::{Level, dispatch, f32x16, prelude::*};
use std::mem;

/// A leg, as far as one of its sweeps.
pub struct Leg<'a> {
    pub flow: &'a Flow,
    pub solids: &'a Solids,
    /// The axes that have been swept in this leg, and last this sweep's own.
    pub axes: &'a [usize],
    pub seconds: f64,
}

/// For each voxel of a chunk, in voxels of air.
struct Volumes {
    /// What crosses its low and its high face, up the axis.
    drifts: [[f32; VOLUME]; 2],
    /// What it holds: before the sweep, and then after it.
    air: [f32; VOLUME],
}

struct Task<'a> {
    sweep: Sweep<'a>,
    leg: &'a Leg<'a>,
}

/// Returns the sum of the concentrations that left the world.
pub fn carry_around(cloud: &mut Cloud, leg: &Leg<'_>, pool: &Pool, level: Level) -> f64 {
    let mut next = mem::take(&mut cloud.spare);
    let mut mail = mem::take(&mut cloud.outboxes);
    let mut is_scented = cloud.is_scented.clone();
    let depth = cloud.depth;
    let chunks = LAYERS_PER_TASK / depth;
    next.resize(cloud.layers.len(), Layer::EMPTY);
    mail.resize(2 * cloud.len(), [[0.0; PLANE]; 2]);
    // The second half is the air that is left in the voxels at each end of a chunk.
    let (outboxes, airs) = mail.split_at_mut(cloud.len());
    let axis = *leg.axes.last().expect("a sweep has an axis");
    let task = Task { sweep: Sweep { cloud, axis }, leg };

    let ends = outboxes.chunks_mut(chunks).zip(airs.chunks_mut(chunks));
    let tasks = next.chunks_mut(LAYERS_PER_TASK).zip(ends).enumerate();
    let escaped = pool.map(tasks, |(number, (next, (outboxes, airs)))| {
        dispatch!(level, simd => task.mix_all(simd, number * chunks, next, outboxes, airs))
    });
    let tasks = next.chunks_mut(LAYERS_PER_TASK).zip(is_scented.chunks_mut(chunks)).enumerate();
    pool.map(tasks, |(number, (next, is_scented))| {
        for (place, (next, is_scented)) in
            (number * chunks..).zip(next.chunks_mut(depth).zip(is_scented))
        {
            task.receive(place, outboxes, &airs[place], next);
            *is_scented = *is_scented || next.iter().any(Layer::holds_any);
        }
    });
    cloud.spare = mem::replace(&mut cloud.layers, next);
    cloud.outboxes = mail;
    cloud.is_scented = is_scented;
    escaped.iter().sum()
}

impl Task<'_> {
    #[inline(always)]
    fn mix_all<S: Simd>(
        &self,
        simd: S,
        first: usize,
        next: &mut [Layer],
        outboxes: &mut [Outbox],
        airs: &mut [Outbox],
    ) -> f64 {
        let Self { sweep, .. } = self;
        let mut scratch = Scratch::EMPTY;
        let mut volumes = Volumes { drifts: [[0.0; VOLUME]; 2], air: [0.0; VOLUME] };
        let mut escaped = 0.0;
        let outputs = next.chunks_mut(sweep.cloud.depth).zip(outboxes.iter_mut().zip(airs));
        for (place, (next, (outbox, air))) in (first..).zip(outputs) {
            if !sweep.cloud.is_scented[place] && (0..2).all(|it| sweep.sender(place, it).is_none())
            {
                next.fill(Layer::EMPTY);
                continue;
            }
            sweep.look_around(place, &mut scratch);
            self.measure(place, &mut volumes);
            let left = self.give(simd, place, &mut scratch, &mut volumes, next);
            escaped += if sweep.cloud.is_own(place) { left } else { 0.0 };
            sweep.send_out(place, &mut scratch, outbox);
            for (end, air) in air.iter_mut().enumerate() {
                let near = sweep.border(place, end);
                sweep.across_plane(|slot, index| air[slot] = volumes.air[near + index]);
            }
            self.mix_within(simd, place, &scratch, &volumes, next);
        }
        escaped
    }

    #[inline(always)]
    fn measure(&self, place: usize, volumes: &mut Volumes) {
        let Leg { flow, solids, axes, seconds } = *self.leg;
        let cloud = self.sweep.cloud;
        let count = PLANE * cloud.depth;
        let scale = seconds / cloud.world.voxel;
        let coordinate = cloud.sites[place].coordinate;
        let Volumes { drifts: [low, high], air } = volumes;
        air[..count].fill(1.0);
        for &axis in axes {
            flow.on_side(&mut low[..count], scale, solids, coordinate, 2 * axis);
            flow.on_side(&mut high[..count], scale, solids, coordinate, 2 * axis + 1);
            if axis != self.sweep.axis {
                (0..count).for_each(|index| air[index] += low[index] - high[index]);
            }
        }
    }

    /// Writes how much more scent each voxel holds than its new air would at its old concentration.
    /// What it gives beyond its own concentration goes to the scratch. Returns what left the world.
    #[inline(always)]
    fn give<S: Simd>(
        &self,
        simd: S,
        place: usize,
        scratch: &mut Scratch,
        volumes: &mut Volumes,
        next: &mut [Layer],
    ) -> f64 {
        let cloud = self.sweep.cloud;
        let site = &cloud.sites[place];
        let zero = f32x16::splat(simd, 0.0);
        let one = zero + 1.0;
        let mut escaped = zero;
        for strip in 0..4 * cloud.depth {
            let at = PLANE + 16 * strip;
            let lanes = 16 * strip..16 * strip + 16;
            let centre = f32x16::load_array_ref(simd, &cloud.chunk(place)[strip / 4].0[strip % 4]);
            let low_way = site.inner(strip, 2 * self.sweep.axis);
            let high_way = site.inner(strip, 2 * self.sweep.axis + 1);
            let is_air = site.air_bits(strip);
            let low = only(is_air, f32x16::from_slice(simd, &volumes.drifts[0][lanes.clone()]));
            let high = only(is_air, f32x16::from_slice(simd, &volumes.drifts[1][lanes.clone()]));
            let air =
                one + only(is_air, f32x16::from_slice(simd, &volumes.air[lanes.clone()]) - one);
            // Air that comes from anywhere but the next voxel is clean.
            let before = only(low_way, load(simd, &scratch.neighbours[0], at));
            let after = only(high_way, load(simd, &scratch.neighbours[1], at));
            let low_rise = only(low_way, centre - before);
            let high_rise = only(high_way, after - centre);
            let goes_back = (zero - low).max(zero);
            let goes_on = high.max(zero);
            let back_share = goes_back / air;
            let on_share = goes_on / air;
            let kept = one - back_share - on_share;
            let back = air * beyond_upwind([zero - high_rise, zero - low_rise], back_share, kept);
            let on = air * beyond_upwind([low_rise, high_rise], on_share, kept);
            back.store_slice(&mut scratch.given[0][at..][..16]);
            on.store_slice(&mut scratch.given[1][at..][..16]);
            let brought =
                low.max(zero) * (before - centre) + (zero - high).max(zero) * (after - centre);
            (brought - back - on).store_array(&mut next[strip / 4].0[strip % 4]);
            (air + (low - high)).store_slice(&mut volumes.air[lanes]);
            let leaves =
                (goes_back - only(low_way, goes_back)) + (goes_on - only(high_way, goes_on));
            escaped += leaves * centre;
        }
        escaped.to_array().into_iter().map(f64::from).sum()
    }

    #[inline(always)]
    fn mix_within<S: Simd>(
        &self,
        simd: S,
        place: usize,
        scratch: &Scratch,
        volumes: &Volumes,
        next: &mut [Layer],
    ) {
        let own = self.sweep.cloud.chunk(place).iter().flat_map(|layer| &layer.0);
        let stride = self.sweep.stride();
        let strips = next.iter_mut().flat_map(|layer| &mut layer.0).zip(own);
        for (strip, (next, own)) in strips.enumerate() {
            let at = PLANE + 16 * strip;
            let more = f32x16::load_array_ref(simd, next)
                + (load(simd, &scratch.given[0], at + stride)
                    + load(simd, &scratch.given[1], at - stride));
            let air = f32x16::from_slice(simd, &volumes.air[16 * strip..][..16]);
            let mixed = f32x16::load_array_ref(simd, own) + more / air;
            mixed.max(f32x16::splat(simd, 0.0)).store_array(next);
        }
    }

    /// Mixes in what the chunks before and after have given beyond their own concentrations.
    fn receive(&self, place: usize, outboxes: &[Outbox], airs: &Outbox, next: &mut [Layer]) {
        for (end, air) in airs.iter().enumerate() {
            let Some(other) = self.sweep.sender(place, end) else { continue };
            let near = self.sweep.border(place, end);
            let sent = &outboxes[other][end ^ 1];
            self.sweep.across_plane(|slot, index| {
                let held = value_mut(next, near + index);
                *held = (*held + sent[slot] / air[slot]).max(0.0);
            });
        }
    }
}
