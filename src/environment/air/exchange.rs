//! What actors take from scents and layers, and give to them.

use super::overflowed;
use crate::base::diagnostic::Error;
use crate::environment::{Environment, Handle, Requests, View};
use crate::lang::VoxelField;
use crate::scene::Scene;
use crate::scent::{Airborne, Overflow, Release};
use crate::space::World;
use glam::{DVec3, IVec3};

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

impl Environment {
    /// Follows [`Self::settle_bodies`]. All absorbing is done first, then the marks, and then actors
    /// give in the order of their ids.
    pub fn exchange_scent(&mut self, scene: &Scene, requests: &[&Requests]) -> Result<(), Error> {
        let mut exchanges: Vec<_> = requests.iter().flat_map(|batch| &batch.exchanges).collect();
        exchanges.sort_by_cached_key(|exchange| self.view().id(exchange.actor));
        let (taking, giving): (Vec<_>, Vec<_>) =
            exchanges.into_iter().partition(|exchange| exchange.kind == ExchangeKind::Absorb);
        self.absorb(taking);
        self.mark(requests)?;
        giving.into_iter().try_for_each(|exchange| match VoxelField::from_index(exchange.scent) {
            VoxelField::Layer(layer) => self.add_to_layer(layer as usize, exchange),
            VoxelField::Scent(scent) => (self.give_off(scene, exchange))
                .map_err(|overflow| overflowed(scene, scent as usize, self.now, overflow)),
        })
    }

    /// Where what an actor gives starts and ends.
    fn stretch(&self, exchange: &Exchange) -> (DVec3, DVec3) {
        let end = self.view().in_air(self.view().position(exchange.actor));
        (if exchange.kind == ExchangeKind::Lay { exchange.from } else { end }, end)
    }

    fn add_to_layer(&mut self, layer: usize, exchange: &Exchange) -> Result<(), Error> {
        let (start, end) = self.stretch(exchange);
        let added = along(&self.world, start, end, |voxel, [from, to]| {
            self.layers[layer].add(&self.solids, voxel, f64::from(exchange.moles) * (to - from))
        });
        added.map_err(|excess| self.layer_fault(layer, excess))
    }

    fn absorb(&mut self, mut claims: Vec<&Exchange>) {
        let world = self.world;
        claims.sort_by_cached_key(|claim| (claim.scent, world.voxel_at(claim.from).to_array()));
        let mut intakes = Vec::new();
        for claims in claims.chunk_by(|first, second| first.scent == second.scent) {
            let asked: Vec<_> = claims.iter().map(|it| (it.from, f64::from(it.moles))).collect();
            let got = match VoxelField::from_index(claims[0].scent) {
                VoxelField::Layer(layer) => absorb_by_voxel(&world, &asked, |voxel, amount| {
                    self.layers[layer as usize].absorb(&self.solids, voxel, amount)
                }),
                VoxelField::Scent(scent) => match &mut self.air.scents[scent as usize] {
                    Airborne::Voxels(field) => {
                        absorb_by_voxel(&world, &asked, |voxel, moles| field.absorb(voxel, moles))
                    }
                    Airborne::Filaments(filaments) => filaments.absorb(&self.solids, &asked),
                },
            };
            let takers = claims.iter().map(|claim| (self.view().id(claim.actor), claim.scent));
            intakes.extend(takers.zip(got));
        }
        intakes.sort_by_key(|(taker, _)| *taker);
        self.air.intakes = intakes
            .chunk_by(|first, second| first.0 == second.0)
            .map(|parts| (parts[0].0, parts.iter().map(|part| part.1).sum::<f64>() as f32))
            .filter(|(_, moles)| *moles > 0.0)
            .collect();
    }

    fn give_off(&mut self, scene: &Scene, exchange: &Exchange) -> Result<(), Overflow> {
        let id = self.view().id(exchange.actor);
        let (start, end) = self.stretch(exchange);
        let Self { air, solids, world, .. } = self;
        let scent = exchange.scent as usize;
        along(world, start, end, |voxel, [from, to]| {
            let moles = f64::from(exchange.moles) * (to - from);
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

/// Those who ask one voxel for more than it holds each get the same share of what they ask. They must
/// be listed together.
fn absorb_by_voxel(
    world: &World,
    claims: &[(DVec3, f64)],
    mut take: impl FnMut(IVec3, f64) -> f64,
) -> Vec<f64> {
    let mut got = Vec::new();
    for rivals in
        claims.chunk_by(|first, second| world.voxel_at(first.0) == world.voxel_at(second.0))
    {
        let asked: f64 = rivals.iter().map(|(_, moles)| moles).sum();
        let share = take(world.voxel_at(rivals[0].0), asked) / asked;
        got.extend(rivals.iter().map(|(_, moles)| moles * share));
    }
    got
}

impl View<'_> {
    /// The moles of a scent that an actor absorbed in the last tick, if any.
    pub fn absorbed_by(self, actor: Handle, scent: u32) -> Option<f32> {
        let intakes = &self.0.air.intakes;
        let found = intakes.binary_search_by_key(&(self.id(actor), scent), |(taker, _)| *taker);
        found.ok().map(|index| intakes[index].1)
    }
}

/// Visits the voxels on the short line between two points, with the shares of it that are
/// behind as it enters and leaves each.
fn along<E>(
    world: &World,
    start: DVec3,
    end: DVec3,
    mut visit: impl FnMut(IVec3, [f64; 2]) -> Result<(), E>,
) -> Result<(), E> {
    let first = world.voxel_at(start);
    let mut done = 0.0;
    for (step, exit) in world.voxels_along(start, world.offset(start, end)) {
        let reached = exit.clamp(done, 1.0);
        visit(first.saturating_add(step), [done, reached])?;
        done = reached;
        if done >= 1.0 {
            break;
        }
    }
    Ok(())
}
