//! One sub-step of a whole cloud, shared out over the pool.

use super::Overflow;
use super::cloud::{Cloud, NOWHERE};
use super::kernel::{self, Layer, Stencil, value, value_mut};
use super::physics::Rates;
use super::prefetch::{LEAD, Upcoming};
use crate::base::limits;
use crate::base::pool::Pool;
use crate::space::chunk::{EDGE, Mask};
use fearless_simd::{Level, dispatch, f32x8, f32x16, f64x8, prelude::*};
use std::mem;

pub const LAYERS_PER_TASK: usize = 1024;

/// Sums of concentrations that left the air.
#[derive(Clone, Copy, Default)]
pub struct Losses {
    pub decayed: f64,
    pub escaped: f64,
    pub pruned: f64,
}

impl std::ops::AddAssign for Losses {
    fn add_assign(&mut self, more: Self) {
        self.decayed += more.decayed;
        self.escaped += more.escaped;
        self.pruned += more.pruned;
    }
}

/// A run of chunks, and where their next state goes.
struct Task<'a> {
    cloud: &'a Cloud,
    rates: &'a Rates,
    first: usize,
    next: &'a mut [Layer],
    is_scented: &'a mut [bool],
}

pub fn advance(
    cloud: &mut Cloud,
    rates: &Rates,
    pool: &Pool,
    level: Level,
) -> Result<Losses, Overflow> {
    let mut next = mem::take(&mut cloud.spare);
    let mut is_scented = mem::take(&mut cloud.is_scented);
    next.resize(cloud.layers.len(), Layer::EMPTY);
    let chunks = LAYERS_PER_TASK / cloud.depth;
    let tasks = next.chunks_mut(LAYERS_PER_TASK).zip(is_scented.chunks_mut(chunks)).enumerate();
    let results = pool.map(tasks, |(number, (next, is_scented))| {
        let task = Task { cloud, rates, first: number * chunks, next, is_scented };
        match (cloud.world.planar, rates.is_careful) {
            (false, false) if rates.decay == 0.0 => {
                dispatch!(level, simd => task.run::<_, 8, false, false>(simd))
            }
            (false, false) => dispatch!(level, simd => task.run::<_, 8, false, true>(simd)),
            (false, true) => dispatch!(level, simd => task.run::<_, 8, true, true>(simd)),
            (true, false) => dispatch!(level, simd => task.run::<_, 1, false, true>(simd)),
            (true, true) => dispatch!(level, simd => task.run::<_, 1, true, true>(simd)),
        }
    });
    cloud.spare = mem::replace(&mut cloud.layers, next);
    cloud.is_scented = is_scented;
    let mut losses = Losses::default();
    for result in results {
        losses += result?;
    }
    Ok(losses)
}

impl Task<'_> {
    #[inline(always)]
    fn run<S: Simd, const LAYERS: usize, const CAREFUL: bool, const DECAYS: bool>(
        self,
        simd: S,
    ) -> Result<Losses, Overflow> {
        let cloud = self.cloud;
        let rates = *self.rates;
        let chunks = cloud.layers.as_chunks::<LAYERS>().0;
        let nothing = const { &[Layer::EMPTY; LAYERS] };
        let mut seam = None;
        let mut decayed = f64x8::splat(simd, 0.0);
        let mut pruned = f64x8::splat(simd, 0.0);
        let mut peak = f32x8::splat(simd, 0.0);
        let mut escaped = 0.0;
        let outputs = self.next.as_chunks_mut::<LAYERS>().0;
        for (number, is_scented) in self.is_scented.iter_mut().enumerate() {
            let place = self.first + number;
            let (done, later) = outputs.split_at_mut(number + 1);
            let upcoming =
                later.get(LEAD - 1).and_then(|output| Upcoming::of(cloud, place + LEAD, output));
            let site = &cloud.sites[place];
            let own = &chunks[place];
            let mut stencil = Stencil { own, within: own, beside: [nothing; 6], open: &site.open };
            for (beside, link) in stencil.beside.iter_mut().zip(cloud.links[place]) {
                *beside = chunks.get(link as usize).unwrap_or(nothing);
            }
            if site.is_at_seam {
                seam.get_or_insert_with(Seam::new).join(cloud, place, &mut stencil);
            }
            let totals = kernel::advance::<S, LAYERS, CAREFUL, DECAYS>(
                simd,
                &stencil,
                &rates,
                &mut done[number],
                #[inline(always)]
                |z| {
                    if let Some(upcoming) = &upcoming {
                        upcoming.fetch(simd, z);
                    }
                },
            );
            *is_scented = totals.peak.simd_gt(0.0).any_true();
            if !cloud.is_own(place) {
                continue;
            }
            decayed += folded(totals.decayed);
            pruned += folded(totals.pruned);
            peak = peak.max(totals.peak);
            if let Some(exits) = &site.exits {
                escaped += leaving(own, exits, &rates);
            }
        }
        // The limit is so far below the largest `f32` that no sub-step can jump from it to infinity.
        if peak.simd_gt(limits::CONCENTRATION).any_true() {
            return Err(Overflow::Concentration);
        }
        Ok(Losses {
            decayed: decayed.to_array().iter().sum(),
            escaped,
            pruned: pruned.to_array().iter().sum(),
        })
    }
}

#[inline(always)]
fn folded<S: Simd>(lanes: f32x16<S>) -> f64x8<S> {
    let (low, high) = lanes.widen();
    low + high
}

fn leaving(layers: &[Layer], exits: &[Mask; 6], rates: &Rates) -> f64 {
    let mut sum = 0.0;
    for exit in exits {
        exit.for_each(|index| sum += f64::from(value(layers, index) * rates.spread));
    }
    sum
}

/// Where a wrapped world ends within a chunk, the voxels across the seam are copied to where the
/// kernel looks for them.
struct Seam<const LAYERS: usize> {
    within: [Layer; LAYERS],
    before: [[Layer; LAYERS]; 3],
}

impl<const LAYERS: usize> Seam<LAYERS> {
    fn new() -> Box<Self> {
        Box::new(Self { within: [Layer::EMPTY; LAYERS], before: [[Layer::EMPTY; LAYERS]; 3] })
    }

    fn join<'a>(&'a mut self, cloud: &Cloud, place: usize, stencil: &mut Stencil<'a, LAYERS>) {
        let last_plane = |place: usize, axis: usize| {
            cloud.world.border(cloud.sites[place].coordinate, 2 * axis + 1)
        };
        self.within = *stencil.own;
        for (axis, before) in self.before.iter_mut().enumerate().take(cloud.world.axes()) {
            let previous = cloud.links[place][2 * axis];
            let last = last_plane(place, axis);
            if last < EDGE - 1 {
                copy_plane(axis, stencil.beside[2 * axis + 1], 0, &mut self.within, last + 1);
            }
            if previous != NOWHERE && last_plane(previous as usize, axis) < EDGE - 1 {
                copy_plane(
                    axis,
                    stencil.beside[2 * axis],
                    last_plane(previous as usize, axis),
                    before,
                    EDGE - 1,
                );
                stencil.beside[2 * axis] = before;
            }
        }
        stencil.within = &self.within;
    }
}

fn copy_plane(axis: usize, source: &[Layer], from: i32, target: &mut [Layer], to: i32) {
    let mut plane = Mask::plane(axis, 0);
    let stride = 1 << (3 * axis);
    plane.0[source.len()..].fill(0);
    plane.for_each(|index| {
        *value_mut(target, index + stride * to as usize) =
            value(source, index + stride * from as usize);
    });
}
