//! The scents of a scene, their sources, and the wind.

pub mod exchange;

use super::Environment;
use crate::base::diagnostic::{Diagnostic, Error};
use crate::base::math::{Key, Stream};
use crate::base::pool::Pool;
use crate::scene::{Emitter, Scene, Scent, Source};
use crate::scent::{Flow, Overflow, ScentField, Wind};
use crate::space::Solids;
use exchange::Intake;

pub struct Air {
    /// One for each of the scene's scents.
    pub fields: Vec<ScentField>,
    pub voxel_updates: u64,
    /// The scene's, as events have left it.
    pub wind: Wind,
    pub(super) dt: f64,
    /// What was absorbed in the last tick, in order.
    pub(super) intakes: Vec<Intake>,
}

impl Air {
    pub(super) fn new(scene: &Scene, solids: &Solids) -> Result<Self, Error> {
        let buried = scene.emitters.iter().filter_map(|source| match source.from {
            Emitter::Point(point, span)
                if solids.material_at(scene.world.voxel_at(point)).is_some() =>
            {
                Some(Diagnostic::new(span, "this source is inside a solid", "move it into the air"))
            }
            _ => None,
        });
        let buried: Vec<_> = buried.collect();
        if !buried.is_empty() {
            return Err(scene.sources.error(buried));
        }
        let mut fields: Vec<_> = scene
            .scents
            .iter()
            .map(|scent| ScentField::new(scene.world, scent.open_sides, scent.tracked))
            .collect();
        for (field, scent) in
            fields.iter_mut().zip(&scene.scents).filter(|(_, scent)| scent.initial > 0.0)
        {
            let too_much = |overflow: Overflow| {
                Diagnostic::new(scent.name.span, overflow.to_string(), overflow.hint())
            };
            field
                .fill(solids, scent.initial)
                .map_err(|overflow| scene.sources.error(vec![too_much(overflow)]))?;
        }
        Ok(Self {
            fields,
            voxel_updates: 0,
            wind: scene.wind.clone(),
            dt: scene.dt,
            intakes: Vec::new(),
        })
    }

    pub(super) fn flow(&self, seed: u64, tick: u64) -> Flow<'_> {
        self.wind.flow(seed, tick as f64 * self.dt)
    }

    pub(super) fn digest(&self, hasher: &mut xxhash_rust::xxh3::Xxh3) {
        self.fields.iter().for_each(|field| field.digest(hasher));
        let lanes =
            self.intakes.iter().flat_map(|((id, scent), moles)| [*id, *scent, moles.to_bits()]);
        lanes.for_each(|lane| hasher.update(&lane.to_le_bytes()));
    }
}

impl Environment {
    pub fn scent_voxels(&self) -> u64 {
        self.air.fields.iter().map(ScentField::voxels_held).sum()
    }

    /// What happens before tick 0: each source's `amount`, then the warm-up.
    pub fn prepare_air(&mut self, scene: &Scene, pool: &Pool) -> Result<(), Error> {
        for source in &scene.emitters {
            self.release(source, |_| source.amount)
                .map_err(|overflow| overflowed(scene, source.scent, self.now, overflow))?;
        }
        (-(scene.run.warmup as i64)..0).try_for_each(|tick| self.step_scents(scene, tick, pool))?;
        self.air.voxel_updates = 0;
        Ok(())
    }

    /// The last part of a tick: sources emit, then every scent moves.
    pub fn step_air(&mut self, scene: &Scene, pool: &Pool) -> Result<(), Error> {
        self.step_scents(scene, self.now as i64, pool)
    }

    fn step_scents(&mut self, scene: &Scene, tick: i64, pool: &Pool) -> Result<(), Error> {
        (0..scene.scents.len()).try_for_each(|index| {
            self.step_scent(scene, index, tick as f64, pool)
                .map_err(|overflow| overflowed(scene, index, self.now, overflow))
        })
    }

    /// Sources emit before each leg, or a fast wind would string their scent out in beads.
    fn step_scent(
        &mut self,
        scene: &Scene,
        index: usize,
        tick: f64,
        pool: &Pool,
    ) -> Result<(), Overflow> {
        let Scent { wind, physics, .. } = &scene.scents[index];
        let legs = wind.legs(&self.world, scene.dt).ok_or(Overflow::SubSteps)?;
        let seconds = scene.dt / f64::from(legs);
        for leg in 0..legs {
            let [start, end] =
                [leg, leg + 1].map(|leg| (tick + f64::from(leg) / f64::from(legs)) * scene.dt);
            for (number, source) in (0..).zip(&scene.emitters).filter(|(_, it)| it.scent == index) {
                let key = Key::new(self.seed, Stream::Puffs).with(number);
                self.release(source, |carrier| {
                    let key = carrier.map_or(key, |id| key.with(id.into()));
                    source.rate * source.puffs.map_or(seconds, |it| it.released(key, start, end))
                })?;
            }
            let flow = wind.flow(self.seed, 0.5 * (start + end));
            self.air.voxel_updates += self.air.fields[index].step(
                physics,
                flow,
                seconds,
                &self.solids,
                pool,
                self.level,
            )?;
        }
        Ok(())
    }

    /// `moles_of` is given the id of each carrier, if the source has any.
    fn release(
        &mut self,
        source: &Source,
        moles_of: impl Fn(Option<u32>) -> f64,
    ) -> Result<(), Overflow> {
        let field = &mut self.air.fields[source.scent];
        let mut deposit =
            |point, id| field.deposit(&self.solids, self.world.voxel_at(point), moles_of(id), id);
        match source.from {
            Emitter::Point(point, _) => deposit(point, None),
            Emitter::Carriers(target) => {
                let mut carriers = Vec::new();
                for kind in self.vocabulary.kinds_of(target) {
                    let population = &self.populations[*kind as usize];
                    carriers.extend(
                        (0..population.living)
                            .map(|row| (population.ids[row], population.positions.get(row))),
                    );
                }
                // A voxel rounds after each deposit, so their order counts.
                carriers.sort_unstable_by_key(|(id, _)| *id);
                carriers.into_iter().try_for_each(|(id, point)| deposit(point, Some(id)))
            }
        }
    }
}

pub(super) fn overflowed(scene: &Scene, scent: usize, tick: u64, overflow: Overflow) -> Error {
    let name = &scene.scents[scent].name;
    scene.sources.fault(Diagnostic::new(
        name.span,
        format!("scent `{}` at tick {tick}: {overflow}", name.text),
        overflow.hint(),
    ))
}
