//! The environment service. It owns the solids, the scents, the bodies and their published vars.
//! It gives actors a read-only view, and settles their requests. It never calls into an actor.

mod air;
mod census;
mod column;
mod contest;
mod course;
mod crowd;
mod digest;
mod dynamics;
mod exchange;
mod glide;
mod happening;
mod herd;
mod impressions;
mod invariants;
mod itinerary;
mod looks;
mod mail;
mod memory;
mod motion;
mod movers;
mod nearby;
mod parcel;
mod passage;
mod places;
mod reorder;
mod requests;
mod room;
mod routes;
mod rows;
pub mod saving;
mod shove;
mod sound;
mod view;
mod wishes;

pub use census::{Layout, Reordering};
pub use column::{Column, Patches};
pub use crowd::meeting;
pub use digest::sum_of_hashes;
pub use exchange::{Exchange, Manner};
pub use glide::LANES as MOVED_TOGETHER;
pub use happening::{Fate, Happening};
pub use herd::{Body, Breed, Handle, Herd};
pub use impressions::Organ;
pub use itinerary::{Errand, Itinerary};
pub use memory::{Content, Memory, Place, Retention};
pub use nearby::{FieldLane, Names, Nearby, Searchers};
pub use parcel::{Parcel, ParcelKind};
pub use places::{as_run, fill, scatter};
pub use reorder::Reorderer;
pub use requests::{Payload, Post, Recipients, Requests, Spawn};
pub use room::Room;
pub use sound::Sound;
pub use view::View;
pub use wishes::Motions;

use crate::atlas::Atlas;
use crate::diagnostic::Error;
use crate::lang::Vocabulary;
use crate::pool::Pool;
use crate::scene::Scene;
use crate::space::{Path, Solids, World};
use fearless_simd::Level;
use std::sync::Arc;

pub struct Environment {
    pub world: World,
    /// As they stand now.
    pub solids: Solids,
    pub movers: movers::Movers,
    /// For each material, the place of its solid in the scene.
    solid_of: Vec<u32>,
    /// Each with its place among the vocabulary's targets.
    pub paths: Vec<(u32, Path)>,
    pub looks: looks::Looks,
    /// For each kind, the atlas that its actors start with.
    pub first_atlases: Vec<Option<Arc<Atlas>>>,
    pub air: air::Air,
    pub herds: Vec<Herd>,
    pub vocabulary: Arc<Vocabulary>,
    pub level: Level,
    pub seed: u64,
    /// The ticks so far.
    pub now: u64,
    /// The ids given out so far.
    pub ids_used: u32,
    /// What the last tick brought. Nothing in a run depends on it.
    pub happenings: Vec<Happening>,
    pub impressions: impressions::Impressions,
    mail: mail::Mail,
    /// Each winner of last tick's contests and its prey, in the order of the winners.
    catches: Vec<(Handle, Handle)>,
    census: census::Census,
    /// No body has gone further than this since the last census, unless a solid pushed it.
    farthest_step: f64,
}

impl Environment {
    /// The scene's solids and air, with no body yet.
    pub fn new(
        scene: &Scene,
        vocabulary: Arc<Vocabulary>,
        breeds: Vec<Breed>,
        level: Level,
        pool: &Pool,
    ) -> Result<Self, Error> {
        let (movers, solids) = movers::Movers::new(scene, pool)?;
        Ok(Self {
            world: scene.world,
            air: air::Air::new(scene, &solids)?,
            solids,
            movers,
            solid_of: scene.materials.iter().map(|material| material.solid).collect(),
            paths: scene.paths.clone(),
            looks: looks::Looks::of(scene),
            first_atlases: scene.atlases.iter().map(|it| Some(it.as_ref()?.1.clone())).collect(),
            herds: (0..)
                .zip(breeds)
                .map(|(kind, breed)| Herd::new(kind, breed, scene.world.axes()))
                .collect(),
            vocabulary,
            level,
            seed: scene.run.seed,
            now: 0,
            ids_used: 0,
            happenings: Vec::new(),
            impressions: impressions::Impressions::default(),
            mail: mail::Mail::default(),
            catches: Vec::new(),
            census: census::Census::default(),
            farthest_step: 0.0,
        })
    }

    pub fn view(&self) -> View<'_> {
        View(self)
    }

    pub fn living(&self) -> usize {
        self.herds.iter().map(Herd::living).sum()
    }

    /// The values in the vars of all the living.
    pub fn values(&self) -> u64 {
        self.herds.iter().map(|herd| herd.values_of(herd.living())).sum()
    }

    /// The first part of settling a tick: vars, contests, deaths, moves and collisions.
    /// Births, [`Self::move_solids`], [`Self::take_census`], [`Self::deliver`] and [`Self::step_air`] follow.
    pub fn settle_bodies(&mut self, requests: &[&Requests], pool: &Pool) -> Result<(), Error> {
        self.mail.clear();
        self.herds.iter_mut().for_each(Herd::forget_remains);
        for batch in requests {
            self.herds[batch.kind].publish(&batch.vars);
        }
        self.catches = contest::settle(self, requests);
        for (_, prey) in &self.catches {
            self.herds[prey.kind()].dying.push(prey.row() as u32);
        }
        for batch in requests {
            self.herds[batch.kind].dying.extend(&batch.deaths);
        }
        for herd in &mut self.herds {
            herd.dying.sort_unstable();
            herd.dying.dedup();
        }
        motion::settle(self, requests, pool)?;
        crowd::settle(self, pool);
        self.note_meals_and_deaths();
        Ok(())
    }
}
