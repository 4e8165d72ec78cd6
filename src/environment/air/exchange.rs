//! What actors take from scents and layers, and give to them.

use super::lines::{Line, along};
use super::overflowed;
use crate::base::diagnostic::Error;
use crate::base::ranks::Audience;
use crate::environment::{Environment, Handle, Requests, View};
use crate::lang::VoxelField;
use crate::scene::Scene;
use crate::scent::{Airborne, Overflow, Release};
use glam::{DVec3, IVec3};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug)]
pub struct Exchange {
    pub actor: Handle,
    /// Where it began the tick.
    pub from: DVec3,
    /// The index of a scent or a layer.
    pub scent: u32,
    pub kind: ExchangeKind,
    pub moles: f32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ExchangeKind {
    /// From the voxel where the actor began the tick, whose air it could smell.
    Absorb,
    /// Into the voxel where it ends the tick.
    Emit,
    /// Evenly along the line between the two.
    Lay,
}

/// An actor's id and a scent, and the moles of it that the actor got.
pub type Intake = ((u32, u32), f32);

/// What an actor asks of a voxel.
#[derive(Serialize, Deserialize)]
struct Claim {
    scent: u32,
    voxel: IVec3,
    id: u32,
    moles: f32,
}

/// What an actor gives, evenly along a line.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Gift {
    line: Line,
    scent: u32,
    moles: f32,
}

impl Environment {
    /// Follows [`Self::settle_bodies`]. All absorbing is done first, then the marks, and then actors
    /// give in the order of their ids.
    pub fn exchange_scent(&mut self, scene: &Scene, requests: &[&Requests]) -> Result<(), Error> {
        let is_asked = requests.iter().any(|it| !it.exchanges.is_empty() || !it.marks.is_empty());
        self.air.intakes.clear();
        if self.air.scents.is_empty() && self.layers.is_empty() || !self.ranks.any(is_asked) {
            return Ok(());
        }
        let mut exchanges: Vec<_> = requests.iter().flat_map(|batch| &batch.exchanges).collect();
        exchanges.sort_by_cached_key(|exchange| self.view().id(exchange.actor));
        let (taking, giving): (Vec<_>, Vec<_>) =
            exchanges.into_iter().partition(|exchange| exchange.kind == ExchangeKind::Absorb);
        self.absorb(taking);
        self.mark(requests)?;
        let gifts = giving.into_iter().map(|exchange| self.gift(exchange));
        let (to_filaments, to_voxels) = gifts.partition(|gift| self.is_in_filaments(gift.scent));
        let to_voxels = self.route_along(to_voxels, |gift: &Gift| gift.line);
        to_voxels.iter().try_for_each(|gift| self.give(scene, gift))?;
        let ranks = self.ranks.clone();
        let give = |lot: Vec<_>| lot.iter().try_for_each(|gift| self.give(scene, gift));
        ranks.in_order::<Gift, _, _>(
            to_filaments,
            |gift| gift.line.id,
            Audience::Everyone,
            give,
        )?;
        self.outdate_voxels();
        Ok(())
    }

    fn is_in_filaments(&self, index: u32) -> bool {
        matches!(VoxelField::from_index(index), VoxelField::Scent(scent) if matches!(self.air.scents[scent as usize], Airborne::Filaments(_)))
    }

    fn gift(&self, &Exchange { actor, from, scent, kind, moles }: &Exchange) -> Gift {
        let end = self.view().in_air(self.view().position(actor));
        let start = if kind == ExchangeKind::Lay { from } else { end };
        Gift { line: Line { id: self.view().id(actor), start, end }, scent, moles }
    }

    fn give(&mut self, scene: &Scene, gift: &Gift) -> Result<(), Error> {
        let given = match VoxelField::from_index(gift.scent) {
            VoxelField::Layer(layer) => self.add_to_layer(layer as usize, gift),
            VoxelField::Scent(scent) => (self.give_off(scene, gift))
                .map_err(|overflow| overflowed(scene, scent as usize, self.now, overflow)),
        };
        given.inspect_err(|_| self.ranks.blame(gift.line.id))
    }

    fn add_to_layer(&mut self, layer: usize, gift: &Gift) -> Result<(), Error> {
        let added = along(&self.world, gift.line.start, gift.line.end, |voxel, [from, to]| {
            self.layers[layer].add(&self.solids, voxel, f64::from(gift.moles) * (to - from))
        });
        added.map_err(|excess| self.layer_fault(layer, excess))
    }

    fn absorb(&mut self, mut claims: Vec<&Exchange>) {
        claims.sort_by_key(|claim| claim.scent);
        let (of_filaments, of_voxels): (Vec<_>, Vec<_>) =
            claims.into_iter().partition(|claim| self.is_in_filaments(claim.scent));
        let taker = |claim: &&Exchange| (self.view().id(claim.actor), claim.scent);
        let takers: Vec<_> = of_voxels.iter().chain(&of_filaments).map(taker).collect();

        let claim =
            |(&&Exchange { scent, from, moles, .. }, &(id, _)): (&&Exchange, &(u32, u32))| Claim {
                scent,
                voxel: self.world.voxel_at(from),
                id,
                moles,
            };
        let claims = of_voxels.iter().zip(&takers).map(claim).collect();
        let owners = self.view().voxel_owners().cloned();
        let owner = |claim: &Claim| owners.as_ref().map_or(0, |owners| owners.owner(claim.voxel));
        let mut got =
            self.ranks.clone().ask(claims, owner, |claims| self.absorb_from_voxels(&claims));
        for index in 0..self.air.scents.len() {
            let own = of_filaments.iter().filter(|claim| claim.scent as usize == index);
            let own: Vec<_> =
                own.map(|it| (self.view().id(it.actor), it.from, f64::from(it.moles))).collect();
            if let Airborne::Filaments(filaments) = &mut self.air.scents[index]
                && self.ranks.any(!own.is_empty())
            {
                got.extend(filaments.absorb(&self.solids, &own));
            }
        }

        let mut intakes: Vec<_> = takers.into_iter().zip(got).collect();
        intakes.sort_by_key(|(taker, _)| *taker);
        self.air.intakes = intakes
            .chunk_by(|first, second| first.0 == second.0)
            .map(|parts| (parts[0].0, parts.iter().map(|part| part.1).sum::<f64>() as f32))
            .filter(|(_, moles)| *moles > 0.0)
            .collect();
    }

    /// Those who ask one voxel for more than it holds each get the same share of what they ask.
    fn absorb_from_voxels(&mut self, claims: &[Claim]) -> Vec<f64> {
        let source = |at: &usize| (claims[*at].scent, claims[*at].voxel.to_array());
        let mut order: Vec<_> = (0..claims.len()).collect();
        order.sort_by_cached_key(|at| (source(at), claims[*at].id));
        let mut got = vec![0.0; claims.len()];
        for rivals in order.chunk_by(|first, second| source(first) == source(second)) {
            let Claim { scent, voxel, .. } = claims[rivals[0]];
            let asked: f64 = rivals.iter().map(|at| f64::from(claims[*at].moles)).sum();
            let taken = match VoxelField::from_index(scent) {
                VoxelField::Layer(layer) => {
                    self.layers[layer as usize].absorb(&self.solids, voxel, asked)
                }
                VoxelField::Scent(scent) => match &mut self.air.scents[scent as usize] {
                    Airborne::Voxels(field) => field.absorb(voxel, asked),
                    Airborne::Filaments(_) => unreachable!("these claims are on voxels"),
                },
            };
            rivals.iter().for_each(|at| got[*at] = f64::from(claims[*at].moles) * (taken / asked));
        }
        got
    }

    fn give_off(
        &mut self,
        scene: &Scene,
        &Gift { line: Line { id, start, end }, scent, moles }: &Gift,
    ) -> Result<(), Overflow> {
        let Self { air, solids, world, .. } = self;
        let scent = scent as usize;
        along(world, start, end, |voxel, [from, to]| {
            let moles = f64::from(moles) * (to - from);
            match &mut air.scents[scent] {
                Airborne::Voxels(field) => field.deposit(solids, voxel, moles, Some(id)),
                Airborne::Filaments(filaments) => {
                    let position = start + world.offset(start, end) * (0.5 * (from + to));
                    let width = scene.scents[scent].shedding.expect("it is in filaments").width;
                    let release =
                        Release { position, moles, width, contributor: Some(id), delay: 0.0 };
                    filaments.release(solids, release)
                }
            }
        })
    }
}

impl View<'_> {
    /// The moles of a scent that an actor absorbed in the last tick, if any.
    pub fn absorbed_by(self, actor: Handle, scent: u32) -> Option<f32> {
        let intakes = &self.0.air.intakes;
        let found = intakes.binary_search_by_key(&(self.id(actor), scent), |(taker, _)| *taker);
        found.ok().map(|index| intakes[index].1)
    }
}
