//! Steps of Heun's for the voxels whose rates change fast, each as long as its error allows.

use super::Reactions;
use super::changes::Numbers;
use crate::base::diagnostic::Diagnostic;
use crate::base::limits;
use crate::environment::layers::TILE;
use crate::lang::eval::Fault;
use crate::lang::operation::Failure;
use crate::model::voxels::rule::Worker;
use glam::IVec3;

/// The share of a concentration by which a sub-step's first guess may be off. The sub-step itself is far closer.
const SUB_STEP_ERROR: f64 = 2e-3;
/// A scent with this share of the most of any in its voxel is as good as gone.
const TRACE: f64 = 1e-6;

impl Reactions {
    /// Each of the hard voxels goes at its own pace, so none depends on the others in its tile.
    pub(super) fn take_sub_steps(
        &self,
        worker: &mut Worker<'_>,
        tile: IVec3,
        seconds: f64,
        start: &[Numbers],
        is_hard: &[u32; TILE],
        gain: &mut [Numbers],
    ) -> Result<(), Diagnostic> {
        let begin = |lane: usize| {
            let held: Vec<_> = start.iter().map(|it| f64::from(it[lane])).collect();
            Progress {
                lane,
                left: seconds,
                step: seconds / 4.0,
                rates: held.clone(),
                guess: held.clone(),
                held,
            }
        };
        let mut voxels: Vec<_> = (0..TILE).filter(|lane| is_hard[*lane] != 0).map(begin).collect();
        for _ in 0..limits::SUB_STEPS {
            self.rates_at(worker, tile, voxels.iter().map(|it| (it.lane, &it.held[..])))?;
            voxels.iter_mut().for_each(|voxel| voxel.make_a_guess(&worker.outputs));
            self.rates_at(worker, tile, voxels.iter().map(|it| (it.lane, &it.guess[..])))?;
            voxels.iter_mut().for_each(|voxel| voxel.try_the_step(&worker.outputs, start));
            for Progress { lane, held, .. } in voxels.extract_if(.., |voxel| voxel.left <= 0.0) {
                for (at, held) in held.into_iter().enumerate() {
                    gain[at][lane] = held as f32 - start[at][lane];
                }
            }
            if voxels.is_empty() {
                return Ok(());
            }
        }
        let what =
            format!("the reactions need more than {} sub-steps in a tick", limits::SUB_STEPS);
        let failure = Failure::new(
            what,
            "lower `world.dt` or the fastest rate, and see that nothing grows without bound",
        );
        Err(worker.blame(tile, voxels[0].lane, Fault { span: self.rule.span, failure }))
    }

    fn rates_at<'a>(
        &self,
        worker: &mut Worker<'_>,
        tile: IVec3,
        voxels: impl Iterator<Item = (usize, &'a [f64])>,
    ) -> Result<(), Diagnostic> {
        worker.counted().fill(0);
        for (lane, held) in voxels {
            worker.counted()[lane] = u32::MAX;
            for ((_, place), held) in self.scents.iter().zip(held) {
                worker.scratch.input_mut(*place, 0)[lane] = (*held as f32).to_bits();
            }
        }
        worker.run(tile)
    }
}

/// One voxel on its way through its sub-steps. Each list has a number for each scent.
struct Progress {
    lane: usize,
    /// In seconds.
    left: f64,
    step: f64,
    held: Vec<f64>,
    rates: Vec<f64>,
    guess: Vec<f64>,
}

impl Progress {
    fn make_a_guess(&mut self, rates: &[[u32; TILE]]) {
        self.step = self.step.min(self.left);
        for (at, held) in self.held.iter().enumerate() {
            self.rates[at] = possible(*held as f32, rates[at][self.lane]).into();
            self.guess[at] =
                (held + self.step * self.rates[at]).clamp(0.0, limits::CONCENTRATION.into());
        }
    }

    /// Takes it if it is close enough, and sets the length of the next.
    fn try_the_step(&mut self, at_guess: &[[u32; TILE]], start: &[Numbers]) {
        let scents = 0..self.held.len();
        let later = |at: usize| f64::from(possible(self.guess[at] as f32, at_guess[at][self.lane]));
        let most = scents
            .clone()
            .map(|at| self.guess[at].max(start[at][self.lane].into()))
            .fold(1e-30, f64::max);
        let excess = |at: usize| {
            let allowed = SUB_STEP_ERROR * self.held[at].max(self.guess[at]) + TRACE * most;
            0.5 * self.step * (later(at) - self.rates[at]).abs() / allowed
        };
        let excess = scents.clone().map(excess).fold(0.0, f64::max);
        if excess <= 1.0 {
            for at in scents {
                self.held[at] =
                    (self.held[at] + 0.5 * self.step * (self.rates[at] + later(at))).max(0.0);
            }
            self.left -= self.step;
        }
        self.step *= (0.9 / excess.sqrt()).clamp(0.1, 4.0);
    }
}

/// What is not there cannot be used up.
#[inline(always)]
pub fn possible(concentration: f32, rate: u32) -> f32 {
    let rate = f32::from_bits(rate);
    if (concentration <= 0.0) & (rate < 0.0) { 0.0 } else { rate }
}
