//! Reactions between scents, and how they take turns with the scents' movement.
//!
//! A tick is cut into rounds in which no concentration changes much. In a round, each voxel reacts
//! before the scents move, and again after: see [`tile`].

mod changes;
mod sub_steps;
mod tile;

use super::inputs::{in_order, kept_tiles};
use super::rule::{Rule, RuleFault, work_out};
use crate::actor::Engine;
use crate::base::diagnostic::{Diagnostic, Error};
use crate::base::limits;
use crate::base::pool::Pool;
use crate::environment::{Environment, Interval, View, overflowed};
use crate::lang::{Vocabulary, VoxelField, VoxelInput, VoxelRule};
use crate::scene::Scene;
use crate::scent::Overflow;
use changes::Changes;
use fearless_simd::dispatch;
use glam::IVec3;
use tile::{Estimate, Task};

/// The share of a concentration by which one step of Euler's may be off.
const ONE_STEP_ERROR: f32 = 0.01;
/// The most decay in a round. A balance of reaction and decay is then within 0.4%.
const DECAY_IN_A_ROUND: f64 = 0.2;
/// About the most that a source adds in a round, as a share of the scent's greatest concentration.
const RISE_IN_A_ROUND: f64 = 0.5;
/// With rounds this many times too long, a balance of a source and a reaction is off by 2%.
const MOST_PARTS_LACKING: u32 = 5;
/// If a voxel is sure to keep less of its scent than this, its reactions do not wait for diffusion.
const LEAST_KEPT: f64 = 0.15;

pub struct Reactions {
    /// It gives each one's rate.
    pub rule: Rule,
    /// Each scent that has a reaction, and its place among the inputs.
    scents: Vec<(usize, usize)>,
}

/// What the voxels gain before the scents move, and what is first added after.
struct Opening {
    early: Changes,
    late: Changes,
    estimates: Vec<Estimate>,
}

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

    /// Whether a scent reacts, or a reaction reads it.
    pub fn involve(&self, scent: usize) -> bool {
        self.rule.inputs.iter().any(|it| it.field() == Some(VoxelField::Scent(scent as u32)))
    }

    /// One tick of the reactions, and of the scents that they involve.
    pub fn step(
        &self,
        scene: &Scene,
        environment: &mut Environment,
        tick: i64,
        engine: Engine,
        pool: &Pool,
    ) -> Result<(), Error> {
        let now = environment.now;
        let fail = |error: Diagnostic| scene.sources.fault(error).during_run(now);
        let open = |environment: &mut Environment, rounds: u32| {
            let seconds = scene.dt / f64::from(rounds);
            work_out(environment, fail, |view| self.open(scene, seconds, (view, engine, pool)))
        };
        let involved = || (0..scene.scents.len()).filter(|scent| self.involve(*scent));

        let whole = Interval::of_tick(tick, scene.dt);
        let mut rounds = 1;
        for scent in involved() {
            let fewest = self.fewest_rounds(scene, environment, scent, whole);
            rounds = rounds
                .max(fewest.ok_or_else(|| overflowed(scene, scent, now, Overflow::SubSteps))?);
        }
        let mut first = loop {
            let trial = open(environment, rounds)?;
            let estimates = environment.ranks.reduce(trial.estimates.clone(), worst_of);
            let parts = estimates.iter().map(Estimate::parts_needed).fold(1, u32::max);
            if parts == 1 || rounds >= limits::REACTION_ROUNDS {
                if parts > MOST_PARTS_LACKING {
                    environment.air.too_fast.get_or_insert_with(|| self.too_fast(now));
                }
                break Some(trial);
            }
            rounds = rounds.saturating_mul(parts).min(limits::REACTION_ROUNDS);
        };

        for round in whole.parts(rounds) {
            let Opening { early, late, .. } =
                first.take().map_or_else(|| open(environment, rounds), Ok)?;
            early.add_to(scene, environment)?;
            involved().try_for_each(|scent| environment.step_scent(scene, scent, round, pool))?;
            late.add_to(scene, environment)?;
            environment.outdate_voxels();
            environment.fetch_voxels()?;
            let close = |view: View<'_>| self.close(&late, round.seconds, (view, engine, pool));
            work_out(environment, fail, close)?.add_to(scene, environment)?;
            for scent in involved() {
                let held = environment.hold_concentrations(scene, scent);
                held.map_err(|overflow| overflowed(scene, scent, now, overflow))?;
            }
            environment.outdate_voxels();
            if round.end < whole.end {
                environment.fetch_voxels()?;
            }
        }
        Ok(())
    }

    /// The rounds that a scent needs whatever the rates are. `None` is past the limit.
    fn fewest_rounds(
        &self,
        scene: &Scene,
        environment: &mut Environment,
        scent: usize,
        tick: Interval,
    ) -> Option<u32> {
        let physics = &scene.scents[scent].physics;
        let for_wind = scene.wind_of(scent).usual_speed() * scene.dt / scene.world.voxel;
        let for_decay = physics.decay * scene.dt / DECAY_IN_A_ROUND;
        // The rates of now say little of those that there will be once a source has raised the scent.
        let legs = for_wind.max(physics.sub_steps(&scene.world, scene.dt)?.into());
        let for_sources =
            (environment.rise_from_sources(scene, scent, tick, legs) / RISE_IN_A_ROUND).floor();
        let capped = for_wind.max(for_decay).max(for_sources).min(limits::REACTION_ROUNDS.into());
        let reacts = self.scents.iter().any(|(own, _)| *own == scent);
        let rounds = if reacts { capped.max(for_decay) } else { capped }.ceil();
        (rounds <= f64::from(limits::SUB_STEPS)).then_some(rounds as u32)
    }

    fn too_fast(&self, tick: u64) -> Diagnostic {
        let message = format!(
            "at tick {tick}, the reactions were too fast to keep in step with the sources and the moving scents"
        );
        let hint = "no mole is lost, but a scent that is used up so fast may read too low; lower `world.dt`";
        Diagnostic::new(self.rule.span, message, hint)
    }

    fn open(
        &self,
        scene: &Scene,
        seconds: f64,
        (view, engine, pool): (View<'_>, Engine, &Pool),
    ) -> Result<Opening, RuleFault> {
        let kept = self.scents.iter().map(|(scent, _)| share_that_stays(scene, *scent, seconds));
        let kept = Some(kept.fold(1.0, f64::min)).filter(|kept| *kept >= LEAST_KEPT);
        let tasks = self.rule.each_tile(
            &self.tiles(view, engine)?,
            (view, engine, pool),
            |worker, tile, task: &mut Task| dispatch!(view.level(), _ => self.open_tile(worker, tile, seconds, kept, task)),
        )?;
        let none = vec![Estimate::default(); self.scents.len()];
        let estimates = tasks.iter().map(|task| task.estimates.clone()).fold(none, worst_of);
        let (early, late) = tasks.into_iter().map(|task| (task.at_once, task.late)).unzip();
        Ok(Opening { early: Changes(early), late: Changes(late), estimates })
    }

    fn close(
        &self,
        late: &Changes,
        seconds: f64,
        (view, engine, pool): (View<'_>, Engine, &Pool),
    ) -> Result<Changes, RuleFault> {
        let late = late.by_tile();
        let mut tiles = self.tiles(view, engine)?;
        tiles.extend(late.keys().map(|(tile, _)| *tile));
        let tasks = self.rule.each_tile(
            &in_order(tiles),
            (view, engine, pool),
            |worker, tile, task: &mut Task| dispatch!(view.level(), _ => self.close_tile(worker, tile, seconds, &late, task)),
        )?;
        Ok(Changes(tasks.into_iter().map(|task| task.at_once).collect()))
    }

    /// Those in which anything may happen.
    fn tiles(&self, view: View<'_>, engine: Engine) -> Result<Vec<IVec3>, Diagnostic> {
        let mut worker = self.rule.worker(view, engine);
        let makes_nothing = worker.run_on_the_background()
            && worker.outputs[..self.scents.len()]
                .as_flattened()
                .iter()
                .all(|it| f32::from_bits(*it) <= 0.0);
        match Rule::plain_tiles(view, engine) {
            Some(tiles) => Ok(tiles),
            None if makes_nothing => {
                Ok(in_order(self.rule.readers(view, |field| kept_tiles(view, field))))
            }
            None => self.rule.every_tile(view),
        }
    }
}

fn worst_of(mut all: Vec<Estimate>, more: Vec<Estimate>) -> Vec<Estimate> {
    all.iter_mut().zip(more).for_each(|(all, more)| all.include(more));
    all
}

/// The least share of a voxel's scent that is still in it after so many seconds. It is zero if anything
/// but diffusion takes any.
fn share_that_stays(scene: &Scene, scent: usize, seconds: f64) -> f64 {
    let wind = scene.wind_of(scent);
    let physics = &scene.scents[scent].physics;
    let is_held = scene.emitters.iter().any(|it| it.scent == scent && it.concentration.is_some());
    let is_blown = wind.usual_speed() > 0.0 || !wind.openings.vents.is_empty();
    if is_held || is_blown || physics.decay > 0.0 {
        0.0
    } else {
        1.0 - physics.load(&scene.world, seconds)
    }
}
