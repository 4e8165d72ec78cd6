//! What a scene's sources give off.

use crate::base::diagnostic::Diagnostic;
use crate::base::math::{Key, Stream};
use crate::base::ranks::Audience;
use crate::environment::Environment;
use crate::scene::{Emitter, Scene, Source};
use crate::scent::{Airborne, Overflow, Puffs, Release, Shedding};
use crate::space::{Bounds, Solids, chunk, floor};
use glam::{DVec3, IVec3};

/// A stretch of time, in seconds.
#[derive(Clone, Copy)]
pub struct Interval {
    pub start: f64,
    pub end: f64,
    /// Its length, which late in a run is more exact than the difference of its ends.
    pub seconds: f64,
}

/// Where a source is now, or one of its carriers.
struct Nozzle {
    point: DVec3,
    /// The voxels of air in its box, or else the point's own.
    voxels: Vec<IVec3>,
    is_box: bool,
    carrier: Option<u32>,
    key: Key,
}

impl Interval {
    pub fn of_tick(tick: i64, dt: f64) -> Self {
        Self { start: tick as f64 * dt, end: (tick + 1) as f64 * dt, seconds: dt }
    }

    pub fn parts(self, count: u32) -> impl Iterator<Item = Self> {
        let seconds = self.seconds / f64::from(count);
        let at = move |part: u32| match part == count {
            true => self.end,
            false => self.start + f64::from(part) * seconds,
        };
        (0..count).map(move |part| Self { start: at(part), end: at(part + 1), seconds })
    }

    /// That share of it, and the rest.
    pub(super) fn split(self, share: f64) -> [Self; 2] {
        let seconds = share * self.seconds;
        let middle = (self.start + seconds).min(self.end);
        [
            Self { end: middle, seconds, ..self },
            Self { start: middle, seconds: self.seconds - seconds, ..self },
        ]
    }
}

impl Environment {
    /// Each source's `amount`.
    pub(super) fn release_amounts(&mut self, scene: &Scene, scent: usize) -> Result<(), Overflow> {
        let shedding = scene.scents[scent].shedding;
        self.each_nozzle(
            scene,
            scent,
            |it| it.amount > 0.0,
            |airborne, solids, source, nozzle| {
                nozzle.give(airborne, solids, shedding, source.amount, nozzle.key, 0.0)
            },
        )
    }

    pub(super) fn release_rates(
        &mut self,
        scene: &Scene,
        scent: usize,
        leg: Interval,
    ) -> Result<(), Overflow> {
        let shedding = scene.scents[scent].shedding;
        self.each_nozzle(
            scene,
            scent,
            |it| it.rate > 0.0,
            |airborne, solids, source, nozzle| {
                let moles = |part: Interval| {
                    let puffed = |puffs: Puffs| puffs.released(nozzle.key, part.start, part.end);
                    source.rate * source.puffs.map_or(part.seconds, puffed)
                };
                let Some(Shedding { per_second, .. }) = shedding else {
                    return nozzle.give(airborne, solids, None, moles(leg), nozzle.key, 0.0);
                };
                // One falls anywhere in each slot of time, so that no tick keeps step with them.
                for slot in
                    (leg.start * per_second).floor() as i64 - 1..=(leg.end * per_second) as i64
                {
                    let key = nozzle.key.with(Stream::Filaments as u64).with(slot as u64);
                    let time = (slot as f64 + key.fine_unit()) / per_second;
                    if (leg.start..leg.end).contains(&time) {
                        let moles = moles(Interval::of_tick(slot, 1.0 / per_second));
                        nozzle.give(airborne, solids, shedding, moles, key, time - leg.start)?;
                    }
                }
                Ok(())
            },
        )
    }

    pub fn hold_concentrations(&mut self, scene: &Scene, scent: usize) -> Result<(), Overflow> {
        self.each_nozzle(
            scene,
            scent,
            |it| it.concentration.is_some(),
            |airborne, solids, source, nozzle| {
                let (Airborne::Voxels(field), Some(level)) = (airborne, source.concentration)
                else {
                    unreachable!("only a scent in voxels is held");
                };
                let mut voxels = nozzle.voxels.iter().filter(|voxel| solids.is_air(**voxel));
                voxels.try_for_each(|voxel| field.hold(solids, *voxel, level, nozzle.carrier))
            },
        )
    }

    /// A voxel rounds after each deposit, so carriers come in the order of their ids.
    fn each_nozzle(
        &mut self,
        scene: &Scene,
        scent: usize,
        counts: impl Fn(&Source) -> bool,
        mut visit: impl FnMut(&mut Airborne, &Solids, &Source, &Nozzle) -> Result<(), Overflow>,
    ) -> Result<(), Overflow> {
        for (number, source) in
            (0..).zip(&scene.emitters).filter(|(_, it)| it.scent == scent && counts(it))
        {
            let key = Key::new(self.seed, Stream::Puffs).with(number);
            let mut nozzle = Nozzle {
                point: DVec3::ZERO,
                voxels: vec![IVec3::ZERO],
                is_box: false,
                carrier: None,
                key,
            };
            match source.from {
                Emitter::Place { at, size, .. } => {
                    let voxels = size.map_or_else(Vec::new, |bounds| air_in(bounds, &self.solids));
                    nozzle.move_to(at, &self.solids);
                    if !voxels.is_empty() {
                        nozzle = Nozzle { voxels, is_box: true, ..nozzle };
                    }
                    visit(&mut self.air.scents[scent], &self.solids, source, &nozzle)?;
                }
                Emitter::Carriers(target) => {
                    let mut carriers = self.carriers(target);
                    let view = self.view();
                    let mut ranks = self.ranks.clone();
                    // A voxel hears only of those that are in it, but filaments are numbered on all ranks alike.
                    if matches!(self.air.scents[scent], Airborne::Voxels(_)) {
                        carriers = ranks
                            .route(carriers, |it| view.owner_of_voxel(view.world().voxel_at(it.1)));
                        ranks = Default::default();
                    }
                    carriers.sort_unstable_by_key(|(id, _)| *id);
                    ranks.in_order(
                        carriers,
                        |(id, _)| *id,
                        Audience::Everyone,
                        |lot| {
                            lot.into_iter().try_for_each(|(id, point)| {
                                (nozzle.carrier, nozzle.key) = (Some(id), key.with(id.into()));
                                nozzle.move_to(point, &self.solids);
                                visit(&mut self.air.scents[scent], &self.solids, source, &nozzle)
                            })
                        },
                    )?;
                }
            }
        }
        Ok(())
    }

    fn carriers(&self, target: u32) -> Vec<(u32, DVec3)> {
        let mut carriers = Vec::new();
        for kind in self.vocabulary.kinds_of(target) {
            let population = &self.populations[*kind as usize];
            let rows = 0..population.living;
            let place = |row| self.view().in_air(population.positions.get(row));
            carriers.extend(rows.map(|row| (population.ids[row], place(row))));
        }
        carriers
    }
}

impl Nozzle {
    fn move_to(&mut self, point: DVec3, solids: &Solids) {
        self.point = point;
        self.voxels[0] = solids.world().voxel_at(point);
    }

    /// A box shares the moles among its voxels, or sheds a filament from a point drawn with `key`.
    fn give(
        &self,
        airborne: &mut Airborne,
        solids: &Solids,
        shedding: Option<Shedding>,
        moles: f64,
        key: Key,
        delay: f64,
    ) -> Result<(), Overflow> {
        match airborne {
            Airborne::Voxels(field) => {
                let each = moles / self.voxels.len() as f64;
                self.voxels
                    .iter()
                    .try_for_each(|voxel| field.deposit(solids, *voxel, each, self.carrier))
            }
            Airborne::Filaments(filaments) => {
                let mut position = self.point;
                if self.is_box {
                    let voxel = self.voxels[key.with(3).below(self.voxels.len())];
                    for axis in 0..solids.world().axes() {
                        let within = key.with(axis as u64).open_unit();
                        position[axis] = (f64::from(voxel[axis]) + within) * solids.world().voxel;
                    }
                }
                let width = shedding.expect("it is a scent in filaments").width;
                filaments.release(
                    solids,
                    Release { position, moles, width, contributor: self.carrier, delay },
                )
            }
        }
    }
}

/// The voxels of air whose centres lie in a box, which is in voxels. Along an axis on which it is too
/// thin for any, they are those at its middle.
fn air_in(bounds: Bounds, solids: &Solids) -> Vec<IVec3> {
    let [first, past] = [bounds.low, bounds.high].map(|end| (end - 0.5).ceil().as_ivec3());
    let mut middle = floor(bounds.centre());
    if let Some(voxels) = solids.world().walls().and(solids.world().voxels()) {
        middle = IVec3::select(solids.world().wrapping(), middle, middle.min(voxels - 1));
    }
    let is_thin = first.cmpge(past);
    let all = chunk::coordinates(
        IVec3::select(is_thin, middle, first),
        IVec3::select(is_thin, middle, past - 1),
    );
    all.filter(|voxel| solids.is_air(*voxel)).collect()
}

pub(super) fn buried(scene: &Scene, solids: &Solids) -> Vec<Diagnostic> {
    let problem = |source: &Source| {
        let Emitter::Place { at, size, span } = source.from else { return None };
        let is_buried = solids.material_at(scene.world.voxel_at(at)).is_some()
            && size.is_none_or(|bounds| air_in(bounds, solids).is_empty());
        is_buried
            .then(|| Diagnostic::new(span, "this source is inside a solid", "move it into the air"))
    };
    scene.emitters.iter().filter_map(problem).collect()
}
