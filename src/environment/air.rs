//! The scents of a scene, and their sources.

use super::Environment;
use crate::diagnostic::{Diagnostic, Error};
use crate::pool::Pool;
use crate::scene::{Emitter, Scene, Source};
use crate::scent::{Field, Overflow};
use crate::space::Solids;

pub struct Air {
    /// One for each of the scene's scents.
    pub fields: Vec<Field>,
    pub voxel_updates: u64,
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
        let mut fields: Vec<_> =
            scene.scents.iter().map(|scent| Field::new(scene.world, scent.tracked)).collect();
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
        Ok(Self { fields, voxel_updates: 0 })
    }
}

impl Environment {
    /// What happens before tick 0: each source's `amount`, then the warm-up.
    pub fn prepare_air(&mut self, scene: &Scene, pool: &Pool) -> Result<(), Error> {
        self.emit(scene, |source| source.amount)?;
        (0..scene.run.warmup).try_for_each(|_| self.step_air(scene, pool))?;
        self.air.voxel_updates = 0;
        Ok(())
    }

    /// The last part of a tick: sources emit, then every scent spreads.
    pub fn step_air(&mut self, scene: &Scene, pool: &Pool) -> Result<(), Error> {
        self.emit(scene, |source| source.rate * scene.dt)?;
        for (index, (field, scent)) in self.air.fields.iter_mut().zip(&scene.scents).enumerate() {
            let stepped = field.step(&scent.physics, scene.dt, &self.solids, pool, self.level);
            self.air.voxel_updates +=
                stepped.map_err(|overflow| overflowed(scene, index, self.now, &overflow))?;
        }
        Ok(())
    }

    fn emit(&mut self, scene: &Scene, moles_of: impl Fn(&Source) -> f64) -> Result<(), Error> {
        for (source, moles) in scene
            .emitters
            .iter()
            .map(|source| (source, moles_of(source)))
            .filter(|pair| pair.1 > 0.0)
        {
            let mut deposit = |point, id| {
                let deposited = self.air.fields[source.scent].deposit(
                    &self.solids,
                    self.world.voxel_at(point),
                    moles,
                    id,
                );
                deposited.map_err(|overflow| overflowed(scene, source.scent, self.now, &overflow))
            };
            match source.from {
                Emitter::Point(point, _) => deposit(point, None)?,
                Emitter::Carriers(target) => {
                    for herd in self
                        .vocabulary
                        .kinds_of(target)
                        .iter()
                        .map(|kind| &self.herds[*kind as usize])
                    {
                        (0..herd.living).try_for_each(|row| {
                            deposit(herd.positions.get(row), Some(herd.ids[row]))
                        })?;
                    }
                }
            }
        }
        Ok(())
    }
}

fn overflowed(scene: &Scene, scent: usize, tick: u64, overflow: &Overflow) -> Error {
    let name = &scene.scents[scent].name;
    scene.sources.fault(Diagnostic::new(
        name.span,
        format!("scent `{}` at tick {tick}: {overflow}", name.text),
        overflow.hint(),
    ))
}
