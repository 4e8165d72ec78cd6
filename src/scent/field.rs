//! One scent: where it is, who gave it off, and its ledger.

use super::carry::carry;
use super::carry_around::{Leg, carry_around};
use super::cloud::Cloud;
use super::kernel::Layer;
use super::physics::Rates;
use super::sharing::Role;
use super::transport::{self, Losses};
use super::{Ledger, Overflow, Physics};
use crate::base::limits;
use crate::base::math::ExactSum;
use crate::base::pool::Pool;
use crate::base::ranks::Ranks;
use crate::space::chunk::{self, EDGE};
use crate::space::{Copies, Owners, Period, Solids, World};
use crate::wind::{Flow, Openings};
use fearless_simd::Level;
use glam::{DVec3, IVec3};
use std::collections::BTreeMap;
use xxhash_rust::xxh3::xxh3_64;

/// Sub-steps between two looks for chunks to drop.
const TIDY_EVERY: u64 = 16;

/// Every call on one field must be given the same solids, until [`ScentField::displace`] changes them.
pub struct ScentField {
    pub(super) whole: Cloud,
    /// Each contributor's own part, moved as the whole is, if contributors are tracked.
    pub(super) shares: Option<BTreeMap<u32, Cloud>>,
    pub(super) chunks_in_shares: usize,
    pub(super) period: Option<Period>,
    /// All but `present`, which is added up when it is asked for.
    pub(super) ledger: Ledger,
    pub(super) sub_steps: u64,
    pub(super) copies: Copies,
}

impl ScentField {
    pub fn new(world: World, openings: Openings, tracked: bool) -> Self {
        Self::shared(world, openings, tracked, None)
    }

    /// With `owners`, it is this rank's part. What is given to any other voxel is then left to its owner.
    pub fn shared(world: World, openings: Openings, tracked: bool, owners: Option<Owners>) -> Self {
        Self {
            whole: Cloud::new(world, openings, owners),
            copies: Copies::default(),
            shares: tracked.then(BTreeMap::new),
            chunks_in_shares: 0,
            period: world.voxel_period(),
            ledger: Ledger::default(),
            sub_steps: 0,
        }
    }

    /// Adds scent to a voxel. If that is solid or outside the world, the scent is counted as pruned.
    pub fn deposit(
        &mut self,
        solids: &Solids,
        voxel: IVec3,
        moles: f64,
        contributor: Option<u32>,
    ) -> Result<(), Overflow> {
        if moles == 0.0 {
            return Ok(());
        }
        if !(moles > 0.0 && moles.is_finite()) {
            return Err(Overflow::Concentration);
        }
        let voxel = self.wrap(voxel);
        if !self.whole.owns(voxel) {
            return Ok(());
        }
        let concentration = moles / self.voxel_volume();
        let coordinate = chunk::holding(voxel);
        let index = chunk::index_of(voxel);
        let place = self.whole.reach(solids, coordinate, limits::SCENT_CHUNKS)?;
        self.ledger.emitted += moles;
        if !self.whole.sites[place].air.has(index) {
            self.ledger.pruned += moles;
            return Ok(());
        }
        self.whole.add(place, index, concentration, self.sub_steps)?;
        if let (Some(shares), Some(contributor)) = (&mut self.shares, contributor) {
            let share = shares.entry(contributor).or_insert_with(|| self.whole.emptied());
            let others = self.chunks_in_shares - share.len();
            let place = share
                .reach(solids, coordinate, limits::SCENT_CHUNKS - others)
                .map_err(Overflow::of_shares)?;
            self.chunks_in_shares = others + share.len();
            share.add(place, index, concentration, self.sub_steps)?;
        }
        Ok(())
    }

    /// Takes up to this many moles from a voxel, and returns how many it got.
    pub fn absorb(&mut self, voxel: IVec3, moles: f64) -> f64 {
        let voxel = self.wrap(voxel);
        let volume = self.voxel_volume();
        let Some(held) = self.whole.held(voxel).filter(|held| **held > 0.0) else { return 0.0 };
        let before = *held;
        let least = (f64::from(*held) - moles / volume).max(0.0);
        // Rounded up, so that nobody gets more than they ask for.
        let after = least as f32;
        *held = if f64::from(after) < least { after.next_up() } else { after };
        let kept = *held / before;
        let got = (f64::from(before) - f64::from(*held)) * volume;
        for share in self.shares.iter_mut().flat_map(BTreeMap::values_mut) {
            if let Some(own) = share.held(voxel) {
                *own *= kept;
            }
        }
        self.ledger.absorbed += got;
        got
    }

    /// Gives or takes what brings a voxel of air to a concentration.
    pub fn hold(
        &mut self,
        solids: &Solids,
        voxel: IVec3,
        concentration: f64,
        contributor: Option<u32>,
    ) -> Result<(), Overflow> {
        if !self.whole.owns(voxel) {
            return Ok(());
        }
        let lack = (concentration - f64::from(self.concentration(voxel))) * self.voxel_volume();
        if lack < 0.0 {
            self.absorb(voxel, -lack);
            return Ok(());
        }
        self.deposit(solids, voxel, lack, contributor)
    }

    /// Adds a concentration to every voxel of air. A world without a size has too many.
    pub fn fill(&mut self, solids: &Solids, concentration: f64) -> Result<(), Overflow> {
        if concentration == 0.0 {
            return Ok(());
        }
        let last = chunk::holding(self.whole.world.voxels().ok_or(Overflow::Chunks)? - 1);
        if (last + 1).as_dvec3().element_product()
            > (limits::SCENT_CHUNKS * self.ranks().count()) as f64
        {
            return Err(Overflow::Chunks);
        }
        let mut voxels = 0;
        for coordinate in chunk::coordinates(IVec3::ZERO, last) {
            if !self.whole.owns(coordinate * EDGE) || solids.air_in(coordinate).is_empty() {
                continue;
            }
            let place = self.whole.reach(solids, coordinate, limits::SCENT_CHUNKS)?;
            let air = self.whole.sites[place].air;
            let mut outcome = Ok(());
            air.for_each(|index| {
                outcome = outcome.and(self.whole.add(place, index, concentration, self.sub_steps))
            });
            outcome?;
            voxels += u64::from(air.count());
        }
        self.ledger.emitted += concentration * self.voxel_volume() * voxels as f64;
        // Fresh memory is slow to touch, and the first tick would touch it all on one thread.
        self.whole.spare.clone_from(&self.whole.layers);
        Ok(())
    }

    /// Moves and fades the scent for `dt` seconds, and returns the number of voxel updates.
    /// With wind, `dt` is at most one of [`Flow::legs`].
    pub fn step(
        &mut self,
        physics: &Physics,
        flow: &Flow,
        dt: f64,
        solids: &Solids,
        pool: &Pool,
        level: Level,
    ) -> Result<u64, Overflow> {
        let world = self.whole.world;
        let volume = self.voxel_volume();
        let count = physics.sub_steps(&world, dt).ok_or(Overflow::SubSteps)?;
        let sub_steps = self.sub_steps..self.sub_steps + u64::from(count);
        self.sub_steps = sub_steps.end;
        let mut rates = physics.rates(&world, dt / f64::from(count));
        let mut axes = flow.axes(&world);
        // Wind keeps up steady trickles however fast the scent spreads.
        rates.is_careful |= !axes.is_empty();
        // What one order of the axes gets wrong, the opposite one puts right.
        if (sub_steps.start / u64::from(count)) % 2 == 1 {
            axes.reverse();
        }
        let tick = Tick { rates, flow, axes, dt, sub_steps, solids, pool, level };

        let (losses, mut updates) = tick.apply(&mut self.whole, limits::SCENT_CHUNKS)?;
        self.ledger.decayed += losses.decayed * volume;
        self.ledger.escaped += losses.escaped * volume;
        self.ledger.pruned += losses.pruned * volume;
        if let Some(shares) = &mut self.shares {
            for share in shares.values_mut() {
                let others = self.chunks_in_shares - share.len();
                let outcome = tick.apply(share, limits::SCENT_CHUNKS - others);
                self.chunks_in_shares = others + share.len();
                updates += outcome.map_err(Overflow::of_shares)?.1;
            }
            shares.retain(|_, share| share.len() > 0);
        }
        Ok(updates)
    }

    /// Forgets whose scent is whose for all but so many of the dead, who are those with the highest ids.
    pub fn forget_the_dead(&mut self, most: usize, is_alive: impl Fn(u32) -> bool) {
        let Some(shares) = self.shares.as_mut().filter(|shares| shares.len() > most) else {
            return;
        };
        let dead: Vec<_> =
            shares.keys().rev().copied().filter(|id| !is_alive(*id)).skip(most).collect();
        for share in dead.iter().filter_map(|id| shares.remove(id)) {
            self.chunks_in_shares -= share.len();
        }
    }

    /// Voxels that take memory, those of the contributors' shares included.
    pub fn voxels_held(&self) -> u64 {
        let copies = self.whole.roles.iter().filter(|role| matches!(role, Role::Copy)).count();
        (chunk::VOLUME * (self.whole.len() - copies + self.chunks_in_shares)) as u64
    }

    /// In mol/m³.
    #[inline]
    pub fn concentration(&self, voxel: IVec3) -> f32 {
        let voxel = self.wrap(voxel);
        if let Some(owners) = self.whole.owners.as_ref().filter(|owners| !owners.owns(voxel)) {
            self.copies.note(voxel, &owners.ranks);
        }
        self.whole.concentration(voxel)
    }

    /// The ids, in order, of those whose own scent in a voxel is above the floor.
    pub fn contributors(&self, voxel: IVec3) -> Vec<u32> {
        let shares = self.shares.iter().flatten();
        shares
            .filter(|(_, share)| share.concentration(self.wrap(voxel)) > 0.0)
            .map(|(id, _)| *id)
            .collect()
    }

    /// Visits each voxel that holds scent, with its concentration.
    pub fn for_each_voxel(&self, mut visit: impl FnMut(IVec3, f32)) {
        self.voxels().for_each(|(voxel, concentration)| visit(voxel, concentration));
    }

    /// The same as a list.
    pub fn voxels(&self) -> impl Iterator<Item = (IVec3, f32)> {
        self.whole.scented().flat_map(|(coordinate, layers)| {
            let scented = values(layers).enumerate().filter(|(_, value)| *value > 0.0);
            scented.map(move |(index, value)| (coordinate * EDGE + chunk::offset_of(index), value))
        })
    }

    pub(super) fn ranks(&self) -> Ranks {
        self.whole.owners.as_ref().map_or_else(Ranks::default, |owners| owners.ranks.clone())
    }

    /// The greatest concentration, on all ranks.
    pub fn peak(&self) -> f32 {
        // As whole numbers, the bits of concentrations are in order.
        let of_chunks =
            self.whole.scented().filter_map(|(_, layers)| values(layers).map(f32::to_bits).max());
        f32::from_bits(self.ranks().reduce(of_chunks.max().unwrap_or(0), u32::max))
    }

    /// It reads every voxel that holds scent.
    pub fn ledger(&self) -> Ledger {
        let mut sum = ExactSum::default();
        self.whole.scented().for_each(|(_, layers)| sum.add(values(layers).map(f64::from).sum()));
        self.ledger.of_all(sum, self.voxel_volume(), &self.ranks())
    }

    /// Hashes the concentrations alone, so tracking contributors changes no hash.
    pub fn digest(&self) -> u64 {
        let mut bytes = Vec::new();
        let chunks = self.whole.scented().filter(|(_, layers)| layers.iter().any(Layer::holds_any));
        let hashes = chunks.map(|(coordinate, layers)| {
            bytes.clear();
            bytes.extend(coordinate.to_array().into_iter().flat_map(i32::to_le_bytes));
            bytes.extend(values(layers).flat_map(f32::to_le_bytes));
            xxh3_64(&bytes)
        });
        hashes.fold(0, u64::wrapping_add)
    }

    #[inline]
    fn wrap(&self, voxel: IVec3) -> IVec3 {
        self.period.map_or(voxel, |period| period.wrap(voxel))
    }

    pub(super) fn voxel_volume(&self) -> f64 {
        let edge = self.whole.world.voxel;
        edge * edge * edge
    }
}

struct Tick<'a> {
    rates: Rates,
    flow: &'a Flow,
    /// Those along which the wind carries the scent, in turn, before it spreads.
    axes: Vec<usize>,
    dt: f64,
    /// Their numbers, counted from the start of the run.
    sub_steps: std::ops::Range<u64>,
    solids: &'a Solids,
    pool: &'a Pool,
    level: Level,
}

impl Tick<'_> {
    /// Returns what was lost and the number of voxel updates. The cloud may grow to `room` chunks.
    fn apply(&self, cloud: &mut Cloud, room: usize) -> Result<(Losses, u64), Overflow> {
        let mut losses = Losses::default();
        let mut updates = 0;
        let Self { flow, solids, pool, level, dt, .. } = *self;
        // The quicker sweep lets scent out only where it could spread out.
        let is_open = |velocity: &DVec3| {
            let passes = |side: usize| {
                velocity[side / 2] == 0.0
                    || cloud.openings.sides[side]
                    || cloud.world.wraps(side / 2)
            };
            cloud.openings.vents.is_empty() && (cloud.world.walls().is_none() || (0..6).all(passes))
        };
        let even = flow.even().filter(is_open);
        for (done, axis) in self.axes.iter().enumerate() {
            cloud.copy_borders(solids)?;
            cloud.spread(solids, pool, room)?;
            losses.escaped += match even {
                Some(velocity) => {
                    let drift = velocity[*axis] * (dt / cloud.world.voxel);
                    carry(cloud, *axis, drift as f32, pool, level)
                }
                None => {
                    let leg = Leg { flow, solids, axes: &self.axes[..=done], seconds: dt };
                    carry_around(cloud, &leg, pool, level)
                }
            };
        }
        for number in self.sub_steps.clone() {
            cloud.copy_borders(solids)?;
            if number.is_multiple_of(TIDY_EVERY) {
                cloud.tidy();
            }
            cloud.spread(self.solids, self.pool, room)?;
            losses += transport::advance(cloud, &self.rates, self.pool, self.level)?;
            updates += cloud.voxels;
        }
        Ok((losses, updates))
    }
}

fn values(layers: &[Layer]) -> impl Iterator<Item = f32> {
    layers.iter().flat_map(|layer| layer.0.as_flattened()).copied()
}
