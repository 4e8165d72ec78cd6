//! The reactions of one tile in one round. Either way of taking them is of the second order.
//!
//! Where it can, a voxel takes a step of Euler's from the same state as diffusion does, and Heun's
//! correction follows from the state after both. That keeps a steady state exactly. Any other voxel
//! reacts alone for half the round before the scents move, and for half after.

use super::changes::{ByTile, Change, Numbers, has_any};
use super::sub_steps::possible;
use super::{ONE_STEP_ERROR, Reactions};
use crate::base::diagnostic::Diagnostic;
use crate::base::limits;
use crate::environment::layers::{Lanes, TILE};
use crate::model::voxels::rule::{TILES_PER_TASK, Worker};
use glam::IVec3;
use serde::{Deserialize, Serialize};

/// What one task has found, and its working memory. That has a tile's numbers for each scent.
#[derive(Default)]
pub struct Task {
    pub at_once: Vec<Change>,
    /// To be added once the scents have moved.
    pub late: Vec<Change>,
    pub estimates: Vec<Estimate>,
    start: Vec<Numbers>,
    /// By a step of Euler's.
    gain: Vec<Numbers>,
    /// What Heun's method adds to that.
    correction: Vec<Numbers>,
}

/// How far off a step of Euler's is for one scent, at worst, and the most that there is of it.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Estimate {
    error: f32,
    peak: f32,
}

impl Estimate {
    pub fn include(&mut self, other: Self) {
        *self = Self { error: self.error.max(other.error), peak: self.peak.max(other.peak) };
    }

    /// Into how many the step must be cut. The error goes by the square of its length.
    pub fn parts_needed(&self) -> u32 {
        let allowed = (ONE_STEP_ERROR * self.peak).max(f32::MIN_POSITIVE);
        (self.error / allowed).sqrt().ceil() as u32
    }
}

impl Reactions {
    /// Before the scents move. `kept` is the least share that diffusion leaves, if a gain can wait for it.
    #[inline(always)]
    pub(super) fn open_tile(
        &self,
        worker: &mut Worker<'_>,
        tile: IVec3,
        seconds: f64,
        kept: Option<f64>,
        task: &mut Task,
    ) -> Result<(), Diagnostic> {
        let air = self.load(worker, tile, task)?;
        let mut is_alone = self.try_a_step(worker, tile, seconds, &air, task)?;
        for (at, estimate) in task.estimates.iter_mut().enumerate() {
            let (start, gain, correction) = (&task.start[at], &task.gain[at], &task.correction[at]);
            // As whole numbers, the bits of magnitudes are in order.
            let (mut error, mut peak) = (0, 0);
            let share = kept.unwrap_or(0.0) as f32;
            for lane in 0..TILE {
                let off = correction[lane].abs();
                let end = start[lane] + gain[lane];
                error = error.max(off.to_bits() & air[lane]);
                peak = peak.max(larger(start[lane], end + off).to_bits() & air[lane]);
                is_alone[lane] |=
                    air[lane] & (mask(kept.is_none()) | mask(gain[lane] < -share * start[lane]));
            }
            estimate.include(Estimate { error: f32::from_bits(error), peak: f32::from_bits(peak) });
        }
        // Growing the list would copy all that it holds.
        let room = if kept.is_some() { self.scents.len() * TILES_PER_TASK } else { 0 };
        task.late.reserve(room.saturating_sub(task.late.len()));
        for ((scent, _), gain) in self.scents.iter().zip(&task.gain) {
            let mut late = [0.0; TILE];
            (0..TILE).for_each(|lane| late[lane] = only(!is_alone[lane], gain[lane]));
            if has_any(&late) {
                task.late.push((tile, *scent, late));
            }
        }
        if any(&is_alone) {
            self.react_alone(worker, tile, 0.5 * seconds, &is_alone, task)?;
            let gains = self.scents.iter().zip(&task.gain).filter(|(_, gain)| has_any(*gain));
            task.at_once.extend(gains.map(|((scent, _), gain)| (tile, *scent, *gain)));
        }
        Ok(())
    }

    /// After the scents have moved, and the late gains have been added.
    #[inline(always)]
    pub(super) fn close_tile(
        &self,
        worker: &mut Worker<'_>,
        tile: IVec3,
        seconds: f64,
        late_gains: &ByTile<'_>,
        task: &mut Task,
    ) -> Result<(), Diagnostic> {
        let late_gain_of =
            |scent| late_gains.get(&(tile, scent)).map_or(&[0.0; TILE], |gains| *gains);
        let air = self.load(worker, tile, task)?;
        worker.run(tile)?;
        task.at_once
            .reserve((self.scents.len() * TILES_PER_TASK).saturating_sub(task.at_once.len()));
        let first = task.at_once.len();
        let (mut has_waited, mut reacts, mut is_hard) = ([0; TILE], [0; TILE], [0; TILE]);
        for (at, (scent, _)) in self.scents.iter().enumerate() {
            let (held, late, rates) = (&task.start[at], late_gain_of(*scent), &worker.outputs[at]);
            let mut correction = [0.0; TILE];
            for lane in 0..TILE {
                let gain = possible(held[lane], rates[lane]) * seconds as f32;
                correction[lane] = 0.5 * (gain - late[lane]);
                has_waited[lane] |= mask(late[lane] != 0.0);
                reacts[lane] |= mask(gain != 0.0);
                is_hard[lane] |= mask(!is_close(held[lane], held[lane], correction[lane]));
            }
            task.at_once.push((tile, *scent, correction));
        }
        let mut is_alone = air;
        (0..TILE)
            .for_each(|lane| is_alone[lane] &= is_hard[lane] | (reacts[lane] & !has_waited[lane]));
        if !any(&is_alone) {
            return Ok(());
        }
        // These give back half of any late gain, and go on alone from the middle of the round.
        for ((scent, _), start) in self.scents.iter().zip(&mut task.start) {
            let late = late_gain_of(*scent);
            (0..TILE).for_each(|lane| start[lane] = larger(start[lane] - 0.5 * late[lane], 0.0));
        }
        self.react_alone(worker, tile, 0.5 * seconds, &is_alone, task)?;
        for ((_, scent, change), gain) in task.at_once[first..].iter_mut().zip(&task.gain) {
            let late = late_gain_of(*scent);
            for lane in 0..TILE {
                change[lane] =
                    if is_alone[lane] == 0 { change[lane] } else { gain[lane] - 0.5 * late[lane] };
            }
        }
        Ok(())
    }

    /// Reads the tile's concentrations into `task.start`, and says which voxels are air.
    #[inline(always)]
    fn load(
        &self,
        worker: &mut Worker<'_>,
        tile: IVec3,
        task: &mut Task,
    ) -> Result<Lanes, Diagnostic> {
        for numbers in [&mut task.start, &mut task.gain, &mut task.correction] {
            numbers.resize(self.scents.len(), [0.0; TILE]);
        }
        task.estimates.resize(self.scents.len(), Estimate::default());
        worker.load(tile)?;
        let air = Lanes::try_from(&worker.counted()[..TILE]).expect("it is a tile long");
        for ((_, place), start) in self.scents.iter().zip(&mut task.start) {
            let input = &worker.scratch.input_mut(*place, 0)[..TILE];
            (0..TILE).for_each(|lane| start[lane] = f32::from_bits(input[lane] & air[lane]));
        }
        Ok(air)
    }

    /// Leaves in `task.gain` what some voxels gain in so many seconds, and zero for the rest.
    #[inline(always)]
    fn react_alone(
        &self,
        worker: &mut Worker<'_>,
        tile: IVec3,
        seconds: f64,
        voxels: &Lanes,
        task: &mut Task,
    ) -> Result<(), Diagnostic> {
        let is_hard = self.try_a_step(worker, tile, seconds, voxels, task)?;
        for (gain, correction) in task.gain.iter_mut().zip(&task.correction) {
            (0..TILE).for_each(|lane| gain[lane] += correction[lane]);
        }
        if any(&is_hard) {
            self.take_sub_steps(worker, tile, seconds, &task.start, &is_hard, &mut task.gain)?;
        }
        Ok(())
    }

    /// One step of Heun's from `task.start`, for some voxels. It gives those for which that will not do.
    #[inline(always)]
    fn try_a_step(
        &self,
        worker: &mut Worker<'_>,
        tile: IVec3,
        seconds: f64,
        voxels: &Lanes,
        Task { start, gain, correction, .. }: &mut Task,
    ) -> Result<Lanes, Diagnostic> {
        let seconds = seconds as f32;
        worker.counted().copy_from_slice(voxels);
        for ((_, place), start) in self.scents.iter().zip(&*start) {
            let input = &mut worker.scratch.input_mut(*place, 0)[..TILE];
            (0..TILE).for_each(|lane| input[lane] = start[lane].to_bits());
        }
        worker.run(tile)?;
        for (at, (_, place)) in self.scents.iter().enumerate() {
            let (start, gain, rates) = (&start[at], &mut gain[at], &worker.outputs[at]);
            let input = &mut worker.scratch.input_mut(*place, 0)[..TILE];
            for lane in 0..TILE {
                gain[lane] = possible(start[lane], rates[lane]) * seconds;
                let end = start[lane] + gain[lane];
                input[lane] = if is_sound(end) { end } else { start[lane] }.to_bits();
            }
        }
        worker.run(tile)?;
        let mut is_hard = [0; TILE];
        for (at, rates) in worker.outputs[..self.scents.len()].iter().enumerate() {
            let (start, gain, correction) = (&start[at], &gain[at], &mut correction[at]);
            for lane in 0..TILE {
                let end = start[lane] + gain[lane];
                let second = if is_sound(end) { possible(end, rates[lane]) * seconds } else { 0.0 };
                correction[lane] = 0.5 * (second - gain[lane]);
                is_hard[lane] |= voxels[lane] & mask(!is_close(start[lane], end, correction[lane]));
            }
        }
        Ok(is_hard)
    }
}

#[inline(always)]
fn is_sound(concentration: f32) -> bool {
    (0.0..=limits::CONCENTRATION).contains(&concentration)
}

/// Whether a step from `start` to `end` needs only a small correction.
#[inline(always)]
fn is_close(start: f32, end: f32, correction: f32) -> bool {
    is_sound(end)
        & is_sound(end + correction)
        & (correction.abs() <= ONE_STEP_ERROR * larger(start, end))
}

/// Unlike `max`, it is one instruction.
#[inline(always)]
fn larger(one: f32, other: f32) -> f32 {
    if other > one { other } else { one }
}

#[inline(always)]
fn mask(truth: bool) -> u32 {
    u32::from(truth).wrapping_neg()
}

#[inline(always)]
fn only(mask: u32, number: f32) -> f32 {
    f32::from_bits(number.to_bits() & mask)
}

#[inline(always)]
fn any(lanes: &Lanes) -> bool {
    lanes.iter().fold(0, |any, lane| any | lane) != 0
}
