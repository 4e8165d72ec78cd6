//! Reactions between scents.
//!
//! Where rates barely change in a tick, a voxel takes one step of Euler's, from the same state as
//! diffusion does. Any other takes steps of Heun's, each as long as its error allows.

use super::inputs::{in_order, kept_tiles};
use super::rule::{Rule, RuleFault, TILES_PER_TASK, Worker};
use crate::actor::Engine;
use crate::base::diagnostic::{Diagnostic, Error};
use crate::base::limits;
use crate::base::pool::Pool;
use crate::environment::layers::{Square, TILE, Tiling};
use crate::environment::{Environment, View, overflowed};
use crate::lang::eval::Fault;
use crate::lang::operation::Failure;
use crate::lang::{Vocabulary, VoxelField, VoxelInput, VoxelRule};
use crate::scene::Scene;
use crate::scent::{Airborne, Overflow, ScentField};
use crate::space::Solids;
use fearless_simd::dispatch;
use glam::IVec3;

/// The share of a concentration by which one step for the whole tick may be off.
const ONE_STEP_ERROR: f32 = 0.01;
/// That by which the first guess of a sub-step may be. The sub-step itself is far closer.
const SUB_STEP_ERROR: f64 = 2e-3;
/// A scent with this share of the most of any in its voxel is as good as gone.
const TRACE: f64 = 1e-6;

type Numbers = [f32; TILE];

pub struct Reactions {
    /// It gives each one's rate.
    pub rule: Rule,
    /// Each scent that has a reaction, and its place among the inputs.
    scents: Vec<(usize, usize)>,
}

/// What a tick's reactions add, before the scents move and after.
#[derive(Default)]
pub struct Reacted {
    pub before: Changes,
    pub after: Changes,
}

/// For some tiles, a scent and what each voxel gains of it.
#[derive(Default)]
pub struct Changes(Vec<Vec<(IVec3, usize, Numbers)>>);

impl Reactions {
    pub fn new(rules: Vec<(u32, VoxelRule)>, vocabulary: &Vocabulary) -> Option<Self> {
        let mut inputs = rules.last()?.1.inputs.clone();
        let mut place_of = |scent| {
            let own = VoxelInput::Own(VoxelField::Scent(scent));
            inputs.iter().position(|input| *input == own).unwrap_or_else(|| {
                inputs.push(own);
                inputs.len() - 1
            })
        };
        let scents = rules.iter().map(|(scent, _)| (*scent as usize, place_of(*scent))).collect();
        let rates = rules.into_iter().map(|(_, rule)| rule.expr).collect();
        Some(Self { rule: Rule::new(rates, inputs, vocabulary), scents })
    }

    pub fn work_out(
        &self,
        scene: &Scene,
        view: View<'_>,
        engine: Engine,
        pool: &Pool,
    ) -> Result<Reacted, RuleFault> {
        let mut worker = self.rule.worker(view, engine);
        let makes_nothing = worker.run_on_the_background()
            && worker.outputs[..self.scents.len()]
                .as_flattened()
                .iter()
                .all(|it| f32::from_bits(*it) <= 0.0);
        let tiles = match Rule::plain_tiles(view, engine) {
            Some(tiles) => tiles,
            None if makes_nothing => {
                in_order(self.rule.readers(view, |field| kept_tiles(view, field)))
            }
            None => self.rule.every_tile(view)?,
        };
        let kept: Vec<_> =
            self.scents.iter().map(|(scent, _)| share_that_stays(scene, *scent)).collect();
        let found = self.rule.each_tile(
            &tiles,
            (view, engine, pool),
            |worker, tile, found: &mut Task| dispatch!(view.level(), _ => self.react(worker, tile, scene.dt, &kept, found)),
        )?;
        let (before, after) = found.into_iter().map(|task| (task.before, task.after)).unzip();
        Ok(Reacted { before: Changes(before), after: Changes(after) })
    }

    #[inline(always)]
    fn react(
        &self,
        worker: &mut Worker<'_>,
        tile: IVec3,
        dt: f64,
        kept: &[f32],
        task: &mut Task,
    ) -> Result<(), Diagnostic> {
        let Task { before, after, start, gain } = task;
        // Growing the list would copy all that it holds.
        after.reserve((self.scents.len() * TILES_PER_TASK).saturating_sub(after.len()));
        start.resize(self.scents.len(), [0.0; TILE]);
        gain.resize(self.scents.len(), [0.0; TILE]);
        let seconds = dt as f32;
        worker.load(tile)?;
        worker.run(tile)?;
        // All ones where one step will not do, and where its change cannot wait for diffusion.
        let (mut is_hard, mut is_early) = ([0; TILE], [0; TILE]);
        for (at, (_, place)) in self.scents.iter().enumerate() {
            let (start, gain, rates) = (&mut start[at], &mut gain[at], &worker.outputs[at]);
            let input = &mut worker.scratch.input_mut(*place, 0)[..TILE];
            for lane in 0..TILE {
                start[lane] = f32::from_bits(input[lane]);
                gain[lane] = possible(start[lane], rates[lane]) * seconds;
                let end = start[lane] + gain[lane];
                let is_sound = (0.0..=limits::CONCENTRATION).contains(&end);
                is_hard[lane] |= mask(!is_sound);
                is_early[lane] |=
                    mask(kept[at] <= 0.0) | mask(gain[lane] < -kept[at] * start[lane]);
                input[lane] = if is_sound { end } else { start[lane] }.to_bits();
            }
        }
        worker.run(tile)?;
        for ((start, gain), rates) in start.iter().zip(&*gain).zip(&worker.outputs) {
            for lane in 0..TILE {
                let end = start[lane] + gain[lane];
                let error = 0.5 * (possible(end, rates[lane]) * seconds - gain[lane]).abs();
                is_hard[lane] |= mask(
                    error > ONE_STEP_ERROR * if end > start[lane] { end } else { start[lane] },
                );
            }
        }
        is_hard.iter_mut().zip(&*worker.counted()).for_each(|(is_hard, is_air)| *is_hard &= is_air);
        if any(is_hard) {
            self.take_sub_steps(worker, tile, dt, start, &is_hard, gain)?;
            is_early.iter_mut().zip(is_hard).for_each(|(is_early, is_hard)| *is_early |= is_hard);
        }
        let has_early = any(is_early);
        for ((scent, _), gain) in self.scents.iter().zip(gain) {
            if has_early {
                let early =
                    std::array::from_fn(|it| f32::from_bits(gain[it].to_bits() & is_early[it]));
                gain.iter_mut().zip(early).for_each(|(gain, early)| *gain -= early);
                before.push((tile, *scent, early));
            }
            if has_any(gain) {
                after.push((tile, *scent, *gain));
            }
        }
        Ok(())
    }

    /// Each of the hard voxels goes at its own pace, so none depends on the others in its tile.
    fn take_sub_steps(
        &self,
        worker: &mut Worker<'_>,
        tile: IVec3,
        dt: f64,
        start: &[Numbers],
        is_hard: &[u32; TILE],
        gain: &mut [Numbers],
    ) -> Result<(), Diagnostic> {
        let begin = |lane: usize| {
            let held: Vec<_> = start.iter().map(|it| f64::from(it[lane])).collect();
            Progress {
                lane,
                left: dt,
                step: dt / 4.0,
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

/// What one task has found, and its working memory: each scent's concentrations and gains in a tile.
#[derive(Default)]
struct Task {
    before: Vec<(IVec3, usize, Numbers)>,
    after: Vec<(IVec3, usize, Numbers)>,
    start: Vec<Numbers>,
    gain: Vec<Numbers>,
}

/// One voxel on its way through a tick. Each list has a number for each scent.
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
fn possible(concentration: f32, rate: u32) -> f32 {
    let rate = f32::from_bits(rate);
    if (concentration <= 0.0) & (rate < 0.0) { 0.0 } else { rate }
}

#[inline(always)]
fn mask(truth: bool) -> u32 {
    u32::from(truth).wrapping_neg()
}

#[inline(always)]
fn any(lanes: [u32; TILE]) -> bool {
    lanes.into_iter().fold(0, |any, lane| any | lane) != 0
}

/// The least share of a voxel's scent that is still in it after a tick, so that a reaction can take it then.
fn share_that_stays(scene: &Scene, scent: usize) -> f32 {
    let wind = scene.wind_of(scent);
    let is_held = scene.emitters.iter().any(|it| it.scent == scent && it.concentration.is_some());
    if is_held || wind.usual_speed() > 0.0 || !wind.openings.vents.is_empty() {
        return 0.0;
    }
    let physics = &scene.scents[scent].physics;
    let faces = 2.0 * scene.world.axes() as f64;
    (1.0 - (faces * physics.diffusivity / (scene.world.voxel * scene.world.voxel) + physics.decay)
        * scene.dt) as f32
}

impl Changes {
    pub fn add_to(&self, scene: &Scene, environment: &mut Environment) -> Result<(), Error> {
        let Environment { air, solids, world, now, level, .. } = environment;
        let tiling = Tiling::of(world);
        for (tile, scent, gains) in self.0.iter().flatten() {
            let Airborne::Voxels(field) = &mut air.scents[*scent] else {
                unreachable!("filaments do not react")
            };
            dispatch!(*level, _ => add_to_tile(field, solids, tiling.squares(*tile), gains))
                .map_err(|overflow| overflowed(scene, *scent, *now, overflow))?;
        }
        Ok(())
    }
}

#[inline(always)]
fn add_to_tile(
    field: &mut ScentField,
    solids: &Solids,
    squares: [Square; 8],
    gains: &Numbers,
) -> Result<(), Overflow> {
    let places = squares.each_ref().map(|square| field.place_of(square.chunk));
    for (square, place) in squares.iter().zip(places) {
        let mut own = [[0.0; 8]; 8];
        for (row, first) in own.iter_mut().zip(square.rows) {
            row.copy_from_slice(&gains[first..first + 8]);
        }
        if has_any(own.as_flattened()) {
            let place = place.map_or_else(|| field.make_place(solids, square.chunk), Ok)?;
            field.react(place, square.z, &own)?;
        }
    }
    Ok(())
}

#[inline(always)]
fn has_any(gains: &[f32]) -> bool {
    gains.iter().fold(0, |any, gain| any | gain.to_bits() << 1) != 0
}
