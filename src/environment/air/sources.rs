//! What a scene's sources give off.

use super::lines::{Line, along};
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
    /// Where a carrier was when the time in question began.
    start: DVec3,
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

    /// With one that follows on from it.
    pub(super) fn joined(self, next: Self) -> Self {
        Self { start: self.start, end: next.end, seconds: self.seconds + next.seconds }
    }
}

impl Environment {
    /// Each source's `amount`.
    pub(super) fn release_amounts(&mut self, scene: &Scene, scent: usize) -> Result<(), Overflow> {
        let shedding = scene.scents[scent].shedding;
        self.each_nozzle(
            scene,
            scent,
            None,
            |it| it.amount > 0.0,
            |airborne, solids, source, nozzle| {
                nozzle.give(airborne, solids, shedding, source.amount, nozzle.key, (0.0, 0.0))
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
            Some(leg),
            |it| it.rate > 0.0,
            |airborne, solids, source, nozzle| {
                let moles = |part| nozzle.moles(source, part);
                let Some(Shedding { per_second, .. }) = shedding else {
                    return nozzle.give(airborne, solids, None, moles(leg), nozzle.key, (0.0, 0.0));
                };
                // One falls anywhere in each slot of time, so that no tick keeps step with them.
                for slot in
                    (leg.start * per_second).floor() as i64 - 1..=(leg.end * per_second) as i64
                {
                    let key = nozzle.key.with(Stream::Filaments as u64).with(slot as u64);
                    let time = (slot as f64 + key.fine_unit()) / per_second;
                    if (leg.start..leg.end).contains(&time) {
                        let moles = moles(Interval::of_tick(slot, 1.0 / per_second));
                        let delay = time - leg.start;
                        nozzle.give(
                            airborne,
                            solids,
                            shedding,
                            moles,
                            key,
                            (delay, delay / leg.seconds),
                        )?;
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
            None,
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

    /// The most that a source is about to add to a voxel in one of so many legs, against the scent's
    /// greatest concentration. It is 0 for filaments.
    pub fn rise_from_sources(
        &mut self,
        scene: &Scene,
        scent: usize,
        time: Interval,
        legs: f64,
    ) -> f64 {
        if scene.emitters.iter().all(|it| it.scent != scent) {
            return 0.0;
        }
        let Airborne::Voxels(field) = &self.air.scents[scent] else { return 0.0 };
        let peak = f64::from(field.peak());
        let volume = self.world.voxel * self.world.voxel * self.world.voxel;
        let mut most = 0.0_f64;
        let looked = self.each_nozzle(
            scene,
            scent,
            None,
            |_| true,
            |_, _, source, nozzle| {
                let given =
                    nozzle.moles(source, time) / (nozzle.voxels.len() as f64 * volume * legs);
                most = most.max(source.concentration.map_or(given, |held| held - peak));
                Ok(())
            },
        );
        looked.expect("looking changes nothing");
        self.ranks.reduce(most, f64::max) / peak.max(f64::MIN_POSITIVE)
    }

    /// A voxel rounds after each deposit, so carriers come in the order of their ids. Without a time
    /// within the tick, each is where the tick leaves it.
    fn each_nozzle(
        &mut self,
        scene: &Scene,
        scent: usize,
        time: Option<Interval>,
        counts: impl Fn(&Source) -> bool,
        mut visit: impl FnMut(&mut Airborne, &Solids, &Source, &Nozzle) -> Result<(), Overflow>,
    ) -> Result<(), Overflow> {
        for (number, source) in
            (0..).zip(&scene.emitters).filter(|(_, it)| it.scent == scent && counts(it))
        {
            let key = Key::new(self.seed, Stream::Puffs).with(number);
            let mut nozzle = Nozzle {
                point: DVec3::ZERO,
                start: DVec3::ZERO,
                voxels: vec![IVec3::ZERO],
                is_box: false,
                carrier: None,
                key,
            };
            match source.from {
                Emitter::Place { at, size, .. } => {
                    let voxels = size.map_or_else(Vec::new, |bounds| air_in(bounds, &self.solids));
                    nozzle.move_along(at, at, &self.solids);
                    if !voxels.is_empty() {
                        nozzle = Nozzle { voxels, is_box: true, ..nozzle };
                    }
                    visit(&mut self.air.scents[scent], &self.solids, source, &nozzle)?;
                }
                Emitter::Carriers(target) => {
                    let left = |seconds: f64| (self.now + 1) as f64 - seconds / scene.dt;
                    // Nobody moves in the warm-up.
                    let shares_left = time.filter(|it| it.start >= 0.0).map_or([0.0; 2], |it| {
                        [it.start, it.end].map(|it| left(it).clamp(0.0, 1.0))
                    });
                    let mut carriers = self.lines_of(target, shares_left);
                    let mut ranks = self.ranks.clone();
                    // A voxel hears only of those that are in it, but filaments are numbered on all ranks alike.
                    if matches!(self.air.scents[scent], Airborne::Voxels(_)) {
                        carriers = self.route_along(carriers, |line| *line);
                        ranks = Default::default();
                    }
                    carriers.sort_unstable_by_key(|line| line.id);
                    ranks.in_order(
                        carriers,
                        |line| line.id,
                        Audience::Everyone,
                        |lot| {
                            lot.into_iter().try_for_each(|Line { id, start, end }| {
                                (nozzle.carrier, nozzle.key) = (Some(id), key.with(id.into()));
                                nozzle.move_along(start, end, &self.solids);
                                visit(&mut self.air.scents[scent], &self.solids, source, &nozzle)
                            })
                        },
                    )?;
                }
            }
        }
        Ok(())
    }
}

impl Nozzle {
    fn move_along(&mut self, start: DVec3, end: DVec3, solids: &Solids) {
        (self.start, self.point) = (start, end);
        self.voxels[0] = solids.world().voxel_at(end);
    }

    /// What it gives off in some time, by its source's `rate`.
    fn moles(&self, source: &Source, time: Interval) -> f64 {
        let puffed = |puffs: Puffs| puffs.released(self.key, time.start, time.end);
        source.rate * source.puffs.map_or(time.seconds, puffed)
    }

    /// A box shares the moles among its voxels, or sheds a filament from a point drawn with `key`. A
    /// filament comes after a delay, when a carrier has gone some share of its way.
    fn give(
        &self,
        airborne: &mut Airborne,
        solids: &Solids,
        shedding: Option<Shedding>,
        moles: f64,
        key: Key,
        (delay, share): (f64, f64),
    ) -> Result<(), Overflow> {
        let world = solids.world();
        match airborne {
            Airborne::Voxels(field) if self.start != self.point => {
                along(world, self.start, self.point, |voxel, [from, to]| {
                    field.deposit(solids, voxel, moles * (to - from), self.carrier)
                })
            }
            Airborne::Voxels(field) => {
                let each = moles / self.voxels.len() as f64;
                self.voxels
                    .iter()
                    .try_for_each(|voxel| field.deposit(solids, *voxel, each, self.carrier))
            }
            Airborne::Filaments(filaments) => {
                let mut position =
                    world.wrap(self.start + world.offset(self.start, self.point) * share);
                if self.is_box {
                    let voxel = self.voxels[key.with(3).below(self.voxels.len())];
                    for axis in 0..world.axes() {
                        let within = key.with(axis as u64).open_unit();
                        position[axis] = (f64::from(voxel[axis]) + within) * world.voxel;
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
