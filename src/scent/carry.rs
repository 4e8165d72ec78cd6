//! An even wind carries a whole cloud along one axis, by at most a voxel.
//!
//! Each voxel's scent is taken to follow a parabola through its neighbours, as far as that makes no new
//! peak or trough, and what the wind sweeps across a face moves on (Leonard's ULTIMATE QUICKEST).
//! Only the giver works out what crosses, so nothing is made or lost.

use super::cloud::{Cloud, NOWHERE};
use super::kernel::{Layer, only, value, value_mut};
use super::transport::LAYERS_PER_TASK;
use crate::base::pool::Pool;
use crate::space::chunk::VOLUME;
use fearless_simd::{Level, dispatch, f32x16, prelude::*};
use std::mem;

pub const PLANE: usize = 64;

/// What a chunk sends to the chunks before and after it, for each voxel of the plane facing them.
pub type Outbox = [[f32; PLANE]; 2];

/// A number for each voxel of a chunk, with room on each side so that it can be read a plane off.
type Padded = [f32; PLANE + VOLUME + PLANE];

/// `drift` is the voxels crossed. Returns the sum of the concentrations that left the world.
pub fn carry(cloud: &mut Cloud, axis: usize, drift: f32, pool: &Pool, level: Level) -> f64 {
    let mut next = mem::take(&mut cloud.spare);
    let depth = cloud.depth;
    next.resize(cloud.layers.len(), Layer::EMPTY);
    let mut outboxes = mem::take(&mut cloud.outboxes);
    let mut is_scented = cloud.is_scented.clone();
    outboxes.resize(cloud.len(), [[0.0; PLANE]; 2]);
    let chunks = LAYERS_PER_TASK / depth;
    let sweep = Sweep { cloud, axis };

    let tasks = next.chunks_mut(LAYERS_PER_TASK).zip(outboxes.chunks_mut(chunks)).enumerate();
    let escaped = pool.map(tasks, |(number, (next, outboxes))| {
        dispatch!(level, simd => sweep.send_all(simd, drift, number * chunks, next, outboxes))
    });
    let tasks = next.chunks_mut(LAYERS_PER_TASK).zip(is_scented.chunks_mut(chunks)).enumerate();
    pool.map(tasks, |(number, (next, is_scented))| {
        for (place, (next, is_scented)) in
            (number * chunks..).zip(next.chunks_mut(depth).zip(is_scented))
        {
            *is_scented |= sweep.receive(place, &outboxes, next);
        }
    });
    cloud.spare = mem::replace(&mut cloud.layers, next);
    cloud.outboxes = outboxes;
    cloud.is_scented = is_scented;
    escaped.iter().sum()
}

pub struct Sweep<'a> {
    pub cloud: &'a Cloud,
    pub axis: usize,
}

/// One task's working memory. Each pair is for the low side, then the high one.
pub struct Scratch {
    pub neighbours: [Padded; 2],
    pub given: [Padded; 2],
}

impl Scratch {
    const BLANK: [Padded; 2] = [[0.0; PLANE + VOLUME + PLANE]; 2];
    pub const EMPTY: Self = Self { neighbours: Self::BLANK, given: Self::BLANK };
}

impl Sweep<'_> {
    #[inline(always)]
    fn send_all<S: Simd>(
        &self,
        simd: S,
        drift: f32,
        first: usize,
        next: &mut [Layer],
        outboxes: &mut [Outbox],
    ) -> f64 {
        let mut scratch = Scratch::EMPTY;
        let mut escaped = 0.0;
        for (place, (next, outbox)) in
            (first..).zip(next.chunks_mut(self.cloud.depth).zip(outboxes))
        {
            if self.cloud.is_scented[place] {
                self.look_around(place, &mut scratch);
                self.give(simd, drift, place, &mut scratch, next);
                let left = self.send_out(place, &mut scratch, outbox);
                escaped += if self.cloud.is_own(place) { left } else { 0.0 };
                self.pass_within(simd, &scratch, next);
            } else {
                next.fill(Layer::EMPTY);
            }
        }
        escaped
    }

    #[inline(always)]
    pub fn look_around(&self, place: usize, scratch: &mut Scratch) {
        let starts = [PLANE + self.stride(), PLANE - self.stride()];
        for (end, (neighbours, start)) in scratch.neighbours.iter_mut().zip(starts).enumerate() {
            for (z, layer) in self.cloud.chunk(place).iter().enumerate() {
                neighbours[start + z * PLANE..][..PLANE].copy_from_slice(layer.0.as_flattened());
            }
            let near = self.border(place, end);
            let link = self.link(place, end);
            let theirs = link.map(|other| (self.cloud.chunk(other), self.border(other, end ^ 1)));
            self.across_plane(|_, index| {
                neighbours[PLANE + near + index] =
                    theirs.map_or(0.0, |(layers, far)| value(layers, far + index));
            });
        }
    }

    /// Works out what each voxel gives each way, and writes what it keeps.
    #[inline(always)]
    fn give<S: Simd>(
        &self,
        simd: S,
        drift: f32,
        place: usize,
        scratch: &mut Scratch,
        next: &mut [Layer],
    ) {
        let cloud = self.cloud;
        let site = &self.cloud.sites[place];
        let low = 2 * self.axis;
        let high = 2 * self.axis + 1;
        let zero = f32x16::splat(simd, 0.0);
        let drift = zero + drift;
        let own = cloud.chunk(place);
        for strip in 0..4 * cloud.depth {
            let z = strip / 4;
            let row = strip % 4;
            let at = PLANE + 16 * strip;
            let centre = f32x16::load_array_ref(simd, &own[z].0[row]);
            let open = &site.open[strip];
            let before = load(simd, &scratch.neighbours[0], at);
            let after = load(simd, &scratch.neighbours[1], at);
            let low_rise = only(open[low], centre - before);
            let high_rise = only(open[high], after - centre);
            let back = only(
                open[low],
                swept(centre, before, [zero - high_rise, zero - low_rise], zero - drift),
            );
            let on = only(open[high], swept(centre, after, [low_rise, high_rise], drift))
                .min(centre - back);
            back.store_slice(&mut scratch.given[0][at..][..16]);
            on.store_slice(&mut scratch.given[1][at..][..16]);
            (centre - back - on).max(zero).store_array(&mut next[z].0[row]);
        }
    }

    /// Takes what leaves the chunk out of the scratch, and returns how much of it leaves the world.
    #[inline(always)]
    pub fn send_out(&self, place: usize, scratch: &mut Scratch, outbox: &mut Outbox) -> f64 {
        let mut escaped = 0.0;
        for (end, (given, outbox)) in scratch.given.iter_mut().zip(outbox).enumerate() {
            if let Some(exits) = &self.cloud.sites[place].exits {
                exits[2 * self.axis + end]
                    .for_each(|index| escaped += f64::from(mem::take(&mut given[PLANE + index])));
            }
            let near = PLANE + self.border(place, end);
            self.across_plane(|slot, index| outbox[slot] = mem::take(&mut given[near + index]));
        }
        escaped
    }

    #[inline(always)]
    fn pass_within<S: Simd>(&self, simd: S, scratch: &Scratch, next: &mut [Layer]) {
        for (strip, kept) in next.iter_mut().flat_map(|layer| &mut layer.0).enumerate() {
            let at = PLANE + 16 * strip;
            let gain = load(simd, &scratch.given[0], at + self.stride())
                + load(simd, &scratch.given[1], at - self.stride());
            (f32x16::load_array_ref(simd, kept) + gain).store_array(kept);
        }
    }

    /// Adds what the chunks before and after have sent, and says whether there was any.
    fn receive(&self, place: usize, outboxes: &[Outbox], next: &mut [Layer]) -> bool {
        let mut any = false;
        for end in 0..2 {
            if let Some(other) = self.sender(place, end) {
                let near = self.border(place, end);
                let sent = &outboxes[other][end ^ 1];
                self.across_plane(|slot, index| {
                    *value_mut(next, near + index) += sent[slot];
                    any |= sent[slot] > 0.0;
                });
            }
        }
        any
    }

    /// How far apart the numbers of two neighbours on the axis are.
    #[inline(always)]
    pub fn stride(&self) -> usize {
        1 << (3 * self.axis)
    }

    /// The number of the first voxel of the plane at one end of a chunk.
    #[inline(always)]
    pub fn border(&self, place: usize, end: usize) -> usize {
        let site = &self.cloud.sites[place];
        let plane = match site.is_at_seam {
            true => self.cloud.world.border(site.coordinate, 2 * self.axis + end) as usize,
            false => 7 * end,
        };
        plane * self.stride()
    }

    #[inline(always)]
    fn link(&self, place: usize, end: usize) -> Option<usize> {
        let link = self.cloud.links[place][2 * self.axis + end];
        (link != NOWHERE).then_some(link as usize)
    }

    /// The chunk at one end, if it holds any scent.
    #[inline(always)]
    pub fn sender(&self, place: usize, end: usize) -> Option<usize> {
        self.link(place, end).filter(|other| self.cloud.is_scented[*other])
    }

    /// Visits the first plane across the axis, with each voxel's place in it and in the chunk.
    #[inline(always)]
    pub fn across_plane(&self, mut visit: impl FnMut(usize, usize)) {
        let (inner, outer) = [(8, 64), (1, 64), (1, 8)][self.axis];
        for row in 0..self.cloud.depth {
            (0..8).for_each(|column| visit(8 * row + column, row * outer + column * inner));
        }
    }
}

#[inline(always)]
pub fn load<S: Simd>(simd: S, values: &Padded, at: usize) -> f32x16<S> {
    f32x16::from_slice(simd, &values[at..][..16])
}

/// What a wind that crosses `drift` voxels takes out through a face. It is rounded down to the last
/// digit of the two voxels' sum, so that both can hold it exactly.
#[inline(always)]
fn swept<S: Simd>(
    giver: f32x16<S>,
    taker: f32x16<S>,
    rises: [f32x16<S>; 2],
    drift: f32x16<S>,
) -> f32x16<S> {
    let zero = f32x16::splat(giver.simd, 0.0);
    let both = giver + taker;
    let drift = drift.max(zero);
    let amount = drift * giver + beyond_upwind(rises, drift, (zero + 1.0) - drift);
    (((amount + both) * 1f32.next_down()).max(both) - both).min(giver)
}

/// How much more crosses a face than if the voxel's scent were even, given the rises across the
/// opposite face and that one. `kept` is the share of the voxel's air that stays in it.
#[inline(always)]
pub fn beyond_upwind<S: Simd>(
    [behind, ahead]: [f32x16<S>; 2],
    drift: f32x16<S>,
    kept: f32x16<S>,
) -> f32x16<S> {
    let zero = f32x16::splat(drift.simd, 0.0);
    let rest = (zero + 1.0) - drift;
    let curved = (ahead * (rest + 1.0) + behind * (drift + 1.0)) * (drift * rest * (1.0 / 6.0));
    let by_ahead = ahead * drift;
    let by_behind = behind * kept;
    by_ahead.min(by_behind).min(curved).max(zero) + by_ahead.max(by_behind).max(curved).min(zero)
}
