//! The scents of a scene, their sources, and the winds that carry them.

pub mod exchange;
mod lines;
mod sources;
mod winds;

use super::Environment;
use crate::base::diagnostic::{Diagnostic, Error};
use crate::base::limits;
use crate::base::math::{Key, Stream};
use crate::base::pool::Pool;
use crate::base::ranks::Ranks;
use crate::scene::{Scene, Scent};
use crate::scent::{Airborne, Filaments, Overflow, ScentField, Step};
use crate::space::{Owners, Solids};
use crate::wind::Flow;
use exchange::Intake;
pub use sources::Interval;
use winds::Winds;

pub struct Air {
    /// One for each of the scene's scents.
    pub scents: Vec<Airborne>,
    pub voxel_updates: u64,
    pub winds: Winds,
    /// The warning, once the reactions have needed more rounds than a tick can have.
    pub too_fast: Option<Diagnostic>,
    /// What was absorbed in the last tick, in order.
    pub(super) intakes: Vec<Intake>,
}

impl Air {
    /// Those of one actor.
    pub(super) fn intakes_of(&self, id: u32) -> impl Iterator<Item = &Intake> {
        let first = self.intakes.partition_point(|((taker, _), _)| *taker < id);
        self.intakes[first..].iter().take_while(move |((taker, _), _)| *taker == id)
    }

    /// [`Environment::follow_wind`] must come before its wind is read.
    pub(super) fn new(
        scene: &Scene,
        solids: &Solids,
        ranks: &Ranks,
        owners: Option<&Owners>,
    ) -> Result<Self, Error> {
        let misplaced =
            [sources::buried(scene, solids), winds::faceless_vents(scene, solids)].concat();
        if !misplaced.is_empty() {
            return Err(scene.sources.error(misplaced));
        }
        let start = |scent: &Scent| {
            let openings = scent.openings.clone();
            if scent.shedding.is_some() {
                return Ok(Airborne::Filaments(Filaments::new(
                    openings,
                    scent.tracked,
                    ranks.clone(),
                )));
            }
            let mut field =
                ScentField::shared(scene.world, openings, scent.tracked, owners.cloned());
            field.fill(solids, scent.initial).map_err(|overflow| {
                let problem =
                    Diagnostic::new(scent.name.span, overflow.to_string(), overflow.hint());
                scene.sources.error(vec![problem])
            })?;
            Ok(Airborne::Voxels(field))
        };
        Ok(Self {
            scents: scene.scents.iter().map(start).collect::<Result<_, Error>>()?,
            voxel_updates: 0,
            winds: Winds::new(scene),
            too_fast: None,
            intakes: Vec::new(),
        })
    }
}

impl Environment {
    pub fn scent_voxels(&self) -> u64 {
        self.air.scents.iter().map(Airborne::voxels_held).sum()
    }

    /// What happens before tick 0: each source's `amount`, then each tick of the warm-up.
    pub fn prepare_air(
        &mut self,
        scene: &Scene,
        pool: &Pool,
        mut step: impl FnMut(&mut Self, i64) -> Result<(), Error>,
    ) -> Result<(), Error> {
        self.follow_wind(scene, pool)?;
        for scent in 0..scene.scents.len() {
            self.release_amounts(scene, scent)
                .and_then(|()| self.hold_concentrations(scene, scent))
                .map_err(|overflow| overflowed(scene, scent, self.now, overflow))?;
        }
        self.outdate_voxels();
        (-(scene.run.warmup as i64)..0).try_for_each(|tick| step(self, tick))?;
        self.air.voxel_updates = 0;
        self.follow_wind(scene, pool)
    }

    /// The last part of a tick: the wind becomes the next one's.
    pub fn turn_wind(&mut self, scene: &Scene, pool: &Pool) -> Result<(), Error> {
        self.blow(scene, None, (self.now + 1) as f64 * scene.dt, pool).map(drop)
    }

    /// Makes the wind that actors meet the scene's at this tick. It follows any change to either.
    pub fn follow_wind(&mut self, scene: &Scene, pool: &Pool) -> Result<(), Error> {
        self.blow(scene, None, self.now as f64 * scene.dt, pool).map(drop)
    }

    /// The wind of a scent, or else the world's, at a moment.
    fn blow(
        &mut self,
        scene: &Scene,
        scent: Option<usize>,
        seconds: f64,
        pool: &Pool,
    ) -> Result<&Flow, Error> {
        let flow = self.air.winds.follow(scene, scent, self.seed, seconds, &self.solids, pool);
        flow.map_err(|problem| match self.now {
            0 => scene.sources.error(vec![problem]),
            now => scene.sources.fault(problem).during_run(now),
        })
    }

    /// A scent's sources emit, and it moves. The time is cut into spells, in each of which the wind is steady.
    pub fn step_scent(
        &mut self,
        scene: &Scene,
        scent: usize,
        time: Interval,
        pool: &Pool,
    ) -> Result<(), Error> {
        for spell in time.parts(scene.wind_of(scent).spells(time.seconds) as u32) {
            let flow =
                self.blow(scene, Some(scent), 0.5 * (spell.start + spell.end), pool)?.clone();
            self.step_in_a_steady_wind(scene, scent, &flow, spell, pool)
                .map_err(|overflow| overflowed(scene, scent, self.now, overflow))?;
        }
        Ok(())
    }

    /// Bounds the cost of `track`.
    pub fn forget_dead_carriers(&mut self) {
        let mut scents = std::mem::take(&mut self.air.scents);
        for scent in &mut scents {
            if let Airborne::Voxels(field) = scent {
                field.forget_the_dead(limits::DEAD_CARRIERS, |id| {
                    self.view().handle_of(id).is_some()
                });
            }
        }
        self.air.scents = scents;
    }

    fn step_in_a_steady_wind(
        &mut self,
        scene: &Scene,
        scent: usize,
        flow: &Flow,
        spell: Interval,
        pool: &Pool,
    ) -> Result<(), Overflow> {
        let Scent { physics, shedding, .. } = &scene.scents[scent];
        let mut legs = flow.legs(&self.world, spell.seconds).ok_or(Overflow::SubSteps)?;
        let sources = || scene.emitters.iter().filter(|it| it.scent == scent);
        if shedding.is_some() {
            // Each filament cuts its own way into legs.
            legs = 1;
        } else if sources().any(|it| it.rate > 0.0 || it.concentration.is_some()) {
            let for_sources = physics.legs_for_a_source(&self.world, spell.seconds);
            legs = legs.max(for_sources.ok_or(Overflow::SubSteps)?);
            if sources().any(|it| it.puffs.is_some()) {
                legs = legs.max(physics.legs_for_puffs(spell.seconds));
            }
        }
        // Sources emit between the legs, or their scent would come in pulses, and a wind would string it out in beads.
        let halves = |leg: Interval| leg.split(physics.early_share(leg.seconds));
        let mut legs = spell.parts(legs).peekable();
        // A filament knows when in the spell it was shed.
        let first = legs.peek().filter(|_| shedding.is_none()).map_or(spell, |leg| halves(*leg)[0]);
        self.release_rates(scene, scent, first)?;
        while let Some(leg) = legs.next() {
            let Self { air, solids, seed, level, .. } = self;
            let seconds = leg.seconds;
            match &mut air.scents[scent] {
                Airborne::Voxels(field) => {
                    air.voxel_updates +=
                        field.step(physics, flow, seconds, solids, pool, *level)?;
                    let late = halves(leg)[1];
                    let between = legs.peek().map_or(late, |next| late.joined(halves(*next)[0]));
                    self.release_rates(scene, scent, between)?;
                }
                Airborne::Filaments(filaments) => {
                    let growth = shedding.map_or(0.0, |shedding| shedding.growth);
                    let key = Key::new(*seed, Stream::Filaments).with(scent as u64);
                    filaments.step(Step { physics, growth, flow, solids, seconds, key }, pool)?;
                }
            }
            self.hold_concentrations(scene, scent)?;
        }
        Ok(())
    }
}

pub fn overflowed(scene: &Scene, scent: usize, tick: u64, overflow: Overflow) -> Error {
    let name = &scene.scents[scent].name;
    scene.sources.fault(Diagnostic::new(
        name.span,
        format!("scent `{}` at tick {tick}: {overflow}", name.text),
        overflow.hint(),
    ))
}
