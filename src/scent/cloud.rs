//! The chunks that a scent occupies: a pool in spatial order, each linked to its six neighbours.

use super::Overflow;
use super::carry::Outbox;
use super::kernel::{Layer, value, value_mut};
use super::sharing::Role;
use super::site::Site;
use crate::base::limits;
use crate::base::pool::Pool;
use crate::space::chunk::{self, EDGE, Mask};
use crate::space::{Owners, Solids, World};
use crate::wind::Openings;
use dashmap::DashMap;
use glam::IVec3;
use rustc_hash::{FxBuildHasher, FxHashMap};

/// A link to no chunk, where there is no scent.
pub const NOWHERE: u32 = u32::MAX;
/// The pool is put in order once one chunk in this many is out of place or no longer needed.
const UNTIDY_ONE_IN: usize = 8;
const CHUNKS_PER_TASK: usize = 512;

pub struct Cloud {
    pub world: World,
    /// Through which scent spreads out of the world.
    pub openings: Openings,
    /// Layers in a chunk.
    pub depth: usize,
    pub sites: Vec<Site>,
    pub links: Vec<[u32; 6]>,
    /// Whether each chunk holds any scent.
    pub is_scented: Vec<bool>,
    pub layers: Vec<Layer>,
    /// Where a sub-step writes.
    pub spare: Vec<Layer>,
    /// Where wind leaves what passes between chunks.
    pub outboxes: Vec<Outbox>,
    /// The voxels of its own chunks that are in the world.
    pub voxels: u64,
    pub(super) directory: FxHashMap<IVec3, u32>,
    /// Chunks that may have a door to a missing neighbour.
    pub(super) frontier: Vec<u32>,
    /// The chunks before this are in spatial order. Newer ones follow.
    pub(super) sorted: usize,
    /// On several ranks: who owns which voxels, and what each chunk is to this one.
    pub(super) owners: Option<Owners>,
    pub(super) roles: Vec<Role>,
}

impl Cloud {
    pub fn new(world: World, openings: Openings, owners: Option<Owners>) -> Self {
        Self {
            world,
            openings,
            depth: if world.planar { 1 } else { EDGE as usize },
            sites: Vec::new(),
            links: Vec::new(),
            is_scented: Vec::new(),
            layers: Vec::new(),
            spare: Vec::new(),
            outboxes: Vec::new(),
            voxels: 0,
            directory: FxHashMap::default(),
            frontier: Vec::new(),
            sorted: 0,
            owners,
            roles: Vec::new(),
        }
    }

    /// A cloud with no scent, in the same world.
    pub fn emptied(&self) -> Self {
        Self::new(self.world, self.openings.clone(), self.owners.clone())
    }

    pub fn len(&self) -> usize {
        self.sites.len()
    }

    #[inline]
    pub fn chunk(&self, place: usize) -> &[Layer] {
        &self.layers[place * self.depth..][..self.depth]
    }

    #[inline]
    pub fn concentration(&self, voxel: IVec3) -> f32 {
        match self.directory.get(&chunk::holding(voxel)) {
            Some(place) if !self.world.planar || voxel.z == 0 => {
                value(self.chunk(*place as usize), chunk::index_of(voxel))
            }
            _ => 0.0,
        }
    }

    /// Its own chunks that hold scent, in spatial order.
    pub fn scented(&self) -> impl Iterator<Item = (IVec3, &[Layer])> {
        let places =
            self.in_order(|place| self.is_scented[place] && self.is_own(place)).into_iter();
        places.map(|place| (self.sites[place].coordinate, self.chunk(place)))
    }

    /// The place of a chunk, which is made if there is `room` for it.
    #[inline]
    pub fn reach(
        &mut self,
        solids: &Solids,
        coordinate: IVec3,
        room: usize,
    ) -> Result<usize, Overflow> {
        match self.directory.get(&coordinate) {
            Some(place) => Ok(*place as usize),
            None if self.len() >= room => Err(Overflow::Chunks),
            None => check_distance(coordinate)
                .map(|()| self.insert(Site::new(&self.world, &self.openings, solids, coordinate))),
        }
    }

    /// Adds to one voxel of air, before the sub-step with this number.
    #[inline]
    pub fn add(
        &mut self,
        place: usize,
        index: usize,
        concentration: f64,
        sub_step: u64,
    ) -> Result<(), Overflow> {
        let held = value_mut(&mut self.layers[place * self.depth..], index);
        let sum = dithered_sum(*held, concentration, sub_step);
        if !(concentration >= 0.0 && sum <= limits::CONCENTRATION) {
            return Err(Overflow::Concentration);
        }
        *held = sum;
        self.is_scented[place] |= sum > 0.0;
        Ok(())
    }

    /// The concentration in a voxel, if its chunk is here.
    pub fn held(&mut self, voxel: IVec3) -> Option<&mut f32> {
        let place = *self.directory.get(&chunk::holding(voxel))? as usize;
        Some(value_mut(&mut self.layers[place * self.depth..], chunk::index_of(voxel)))
    }

    /// Makes each chunk that the next sub-step can carry scent into, up to `room` in all.
    pub fn spread(&mut self, solids: &Solids, pool: &Pool, room: usize) -> Result<(), Overflow> {
        let mut frontier = std::mem::take(&mut self.frontier);
        frontier.retain(|place| self.unlinked_doors(*place as usize).next().is_some());
        self.frontier = frontier;
        if self.frontier.is_empty() {
            return Ok(());
        }
        let reached: DashMap<IVec3, Site, _> =
            DashMap::with_hasher_and_shard_amount(FxBuildHasher, 16);
        pool.map(self.frontier.chunks(CHUNKS_PER_TASK), |places| {
            for place in
                places.iter().map(|place| *place as usize).filter(|place| self.is_scented[*place])
            {
                for side in self.unlinked_doors(place).filter(|side| self.is_at_door(place, *side))
                {
                    let next = self.world.chunk_across(self.sites[place].coordinate, side);
                    if self.owns(next * EDGE) {
                        reached.entry(next).or_insert_with(|| {
                            Site::new(&self.world, &self.openings, solids, next)
                        });
                    }
                }
            }
        });
        if self.len() + reached.len() > room {
            return Err(Overflow::Chunks);
        }
        let mut sites: Vec<_> = reached.into_iter().map(|(_, site)| site).collect();
        sites.sort_unstable_by_key(|site| chunk::spatial_order(site.coordinate));
        for site in sites {
            check_distance(site.coordinate)?;
            self.insert(site);
        }
        Ok(())
    }

    /// Drops the chunks that scent has left and sorts the rest, if enough has changed to pay for it.
    pub fn tidy(&mut self) {
        let is_needed = |place: usize| {
            let mut beside = self.links[place].iter().filter(|link| **link != NOWHERE);
            self.is_scented[place] || beside.any(|link| self.is_scented[*link as usize])
        };
        let untidy =
            (0..self.len()).filter(|place| *place >= self.sorted || !is_needed(*place)).count();
        if untidy * UNTIDY_ONE_IN <= self.len() {
            return;
        }
        let kept = self.in_order(is_needed);
        let mut old = std::mem::replace(self, self.emptied());
        old.spare = Vec::new();
        let mut sites: Vec<_> = old.sites.drain(..).map(Some).collect();
        self.layers.reserve_exact(kept.len() * self.depth);
        for (from, site) in kept.into_iter().filter_map(|from| Some((from, sites[from].take()?))) {
            let place = self.insert(site);
            self.is_scented[place] = old.is_scented[from];
            self.layers[place * self.depth..].copy_from_slice(old.chunk(from));
        }
    }

    fn in_order(&self, keep: impl Fn(usize) -> bool) -> Vec<usize> {
        let mut places: Vec<_> = (0..self.len()).filter(|place| keep(*place)).collect();
        places.sort_by_key(|place| chunk::spatial_order(self.sites[*place].coordinate));
        places
    }

    fn insert(&mut self, site: Site) -> usize {
        let place = self.len();
        let coordinate = site.coordinate;
        let follows =
            |last: &Site| chunk::spatial_order(last.coordinate) < chunk::spatial_order(coordinate);
        self.sorted += usize::from(self.sorted == place && self.sites.last().is_none_or(follows));
        self.directory.insert(coordinate, place as u32);
        self.links.push([NOWHERE; 6]);
        for side in 0..2 * self.world.axes() {
            if let Some(&other) = self.directory.get(&self.world.chunk_across(coordinate, side)) {
                self.links[place][side] = other;
                self.links[other as usize][side ^ 1] = place as u32;
            }
        }
        self.roles.extend(self.owners.as_ref().map(|it| Role::of(coordinate, self.depth, it)));
        if self.is_own(place) {
            self.voxels += u64::from(self.world.voxels_of_chunk(coordinate).count());
        }
        self.frontier.push(place as u32);
        self.sites.push(site);
        self.is_scented.push(false);
        self.layers.resize((place + 1) * self.depth, Layer::EMPTY);
        place
    }

    fn unlinked_doors(&self, place: usize) -> impl Iterator<Item = usize> {
        (0..6).filter(move |side| {
            self.links[place][*side] == NOWHERE && self.sites[place].doors >> side & 1 != 0
        })
    }

    /// Whether scent lies against an open face on that side.
    fn is_at_door(&self, place: usize, side: usize) -> bool {
        let site = &self.sites[place];
        let layers = self.chunk(place);
        let mut found = false;
        let plane = Mask::plane(side / 2, self.world.border(site.coordinate, side));
        plane
            .and(site.air)
            .for_each(|index| found |= value(layers, index) > 0.0 && site.is_open(index, side));
        found
    }
}

/// A steady trickle into a full voxel would round the same way every time, and the errors would
/// pile up. So the point where it rounds up moves on by the golden ratio with each `turn`.
#[inline]
fn dithered_sum(held: f32, added: f64, turn: u64) -> f32 {
    let sum = f64::from(held) + added;
    if f64::from(held) < 16.0 * added {
        return sum as f32;
    }
    let dither = (turn.wrapping_mul(0x9e37_79b9_7f4a_7c15) as i64 >> 40) as f64 + 0.5;
    (sum + f64::from(held.next_up() - held) * dither / f64::from(1 << 24)) as f32
}

fn check_distance(coordinate: IVec3) -> Result<(), Overflow> {
    let is_near =
        coordinate.as_i64vec3().abs().max_element() <= i64::from(limits::VOXEL_COORDINATE / EDGE);
    if is_near { Ok(()) } else { Err(Overflow::Distance) }
}
