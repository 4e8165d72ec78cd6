//! The environment service. It owns the solids, the scents, the bodies and their published vars.
//! It gives actors a read-only view, and settles their requests. It never calls into an actor.

mod air;
mod bodies;
mod colours;
mod digest;
mod invariants;
mod life;
mod motion;
mod parcel;
mod requests;
pub mod saving;
mod signals;
mod view;

pub use air::exchange::{Exchange, ExchangeKind};
pub use bodies::column::{Column, Patches};
pub use bodies::placement::FreeSpace;
pub use bodies::population::{Body, Handle, KindInfo, Population};
pub use bodies::reorder::Reorderer;
pub use bodies::search::{FieldLane, Handles, Nearby, Searchers};
pub use bodies::selection::{as_run, fill, scatter};
pub use bodies::sort::{Layout, Permutation};
pub use digest::sum_of_hashes;
pub use life::events::{LifeEvent, LifeEventKind};
pub use motion::collisions::meeting;
pub use motion::kinematics_simd::LANES as MOVED_TOGETHER;
pub use motion::requests::Motions;
pub use parcel::{Parcel, ParcelKind};
pub use requests::{Birth, Payload, Recipients, Requests, Sending};
pub use signals::delivery::Message;
pub use signals::sound::Sound;
pub use view::View;

use crate::base::diagnostic::Error;
use crate::base::pool::Pool;
use crate::lang::Vocabulary;
use crate::scene::Scene;
use crate::space::{Path, Solids, World};
use fearless_simd::Level;
use std::sync::Arc;

pub struct Environment {
    pub world: World,
    /// As they stand now.
    pub solids: Solids,
    pub moving_solids: motion::moving_solids::MovingSolids,
    /// For each material, the place of its solid in the scene.
    solid_of: Vec<u32>,
    /// Each with its place among the vocabulary's targets.
    pub paths: Vec<(u32, Path)>,
    pub colours: colours::Colours,
    pub air: air::Air,
    pub populations: Vec<Population>,
    pub vocabulary: Arc<Vocabulary>,
    pub level: Level,
    pub seed: u64,
    /// The ticks so far.
    pub now: u64,
    /// The ids given out so far.
    pub ids_used: u32,
    /// What the last tick brought. Nothing in a run depends on it.
    pub life_events: Vec<LifeEvent>,
    pub inboxes: signals::delivery::Inboxes,
    /// Each winner of last tick's contests and its prey, in the order of the winners.
    catches: Vec<(Handle, Handle)>,
    sort_scratch: bodies::sort::SortScratch,
    /// No body has gone further than this since the last sort, unless a solid pushed it.
    farthest_step: f64,
}

impl Environment {
    /// The scene's solids and air, with no body yet.
    pub fn new(
        scene: &Scene,
        vocabulary: Arc<Vocabulary>,
        kind_infos: Vec<KindInfo>,
        level: Level,
        pool: &Pool,
    ) -> Result<Self, Error> {
        let (moving_solids, solids) = motion::moving_solids::MovingSolids::new(scene, pool)?;
        Ok(Self {
            world: scene.world,
            air: air::Air::new(scene, &solids)?,
            solids,
            moving_solids,
            solid_of: scene.materials.iter().map(|material| material.solid).collect(),
            paths: scene.paths.clone(),
            colours: colours::Colours::of(scene),
            populations: (0..)
                .zip(kind_infos)
                .map(|(kind, info)| Population::new(kind, info, scene.world.axes()))
                .collect(),
            vocabulary,
            level,
            seed: scene.run.seed,
            now: 0,
            ids_used: 0,
            life_events: Vec::new(),
            inboxes: signals::delivery::Inboxes::default(),
            catches: Vec::new(),
            sort_scratch: bodies::sort::SortScratch::default(),
            farthest_step: 0.0,
        })
    }

    pub fn view(&self) -> View<'_> {
        View(self)
    }

    pub fn living(&self) -> usize {
        self.populations.iter().map(Population::living).sum()
    }

    /// The values in the vars of all the living.
    pub fn values(&self) -> u64 {
        self.populations.iter().map(|population| population.values_of(population.living())).sum()
    }

    /// The first part of settling a tick: vars, contests, deaths, moves and collisions.
    /// Births, [`Self::move_solids`], [`Self::sort_bodies`], [`Self::deliver`] and [`Self::step_air`] follow.
    pub fn settle_bodies(&mut self, requests: &[&Requests], pool: &Pool) -> Result<(), Error> {
        self.inboxes.clear();
        self.populations.iter_mut().for_each(Population::forget_remains);
        for batch in requests {
            self.populations[batch.kind].publish(&batch.vars);
        }
        self.catches = life::contests::settle(self, requests);
        for (_, prey) in &self.catches {
            self.populations[prey.kind()].dying.push(prey.row() as u32);
        }
        for batch in requests {
            self.populations[batch.kind].dying.extend(&batch.deaths);
        }
        for population in &mut self.populations {
            population.dying.sort_unstable();
            population.dying.dedup();
        }
        motion::settle(self, requests, pool)?;
        motion::collisions::settle(self, pool);
        self.note_meals_and_deaths();
        Ok(())
    }
}
