//! The environment service. It owns the solids, the scents, the bodies and their published vars.
//! It gives actors a read-only view, and settles their requests. It never calls into an actor.

mod air;
mod bodies;
mod clusters;
mod colours;
mod digest;
mod domain;
mod invariants;
mod lattice;
pub mod layers;
mod life;
mod links;
mod motion;
mod parcel;
mod query;
mod references;
mod replayed;
mod requests;
pub mod saving;
mod signals;
mod view;

pub use air::exchange::{Exchange, ExchangeKind};
pub use air::{Interval, overflowed};
pub use bodies::column::{Column, Patches};
pub use bodies::placement::FreeSpace;
pub use bodies::population::{Body, Handle, KindInfo, Population};
pub use bodies::reorder::Reorderer;
pub use bodies::search::{FieldLane, Handles, Nearby, Searchers};
pub use bodies::selection::{as_run, fill, scatter};
pub use bodies::sort::{Layout, Permutation};
pub use digest::sum_of_hashes;
pub use lattice::{Hop, Occupancy};
pub use layers::writing::Mark;
pub use life::events::{LifeEvent, LifeEventKind};
pub use links::{Linking, Links};
pub use motion::kinematics_simd::LANES as MOVED_TOGETHER;
pub use motion::meeting::meeting;
pub use motion::requests::Motions;
pub use parcel::{Parcel, ParcelKind};
pub use references::Distant;
pub use replayed::Stride;
pub use requests::{Birth, Payload, Recipients, Requests, Sending};
pub use signals::inboxes::Message;
pub use signals::sound::Sound;
pub use view::View;

use crate::base::diagnostic::Error;
use crate::base::pool::Pool;
use crate::base::ranks::Ranks;
use crate::lang::{Datum, Vocabulary};
use crate::scene::Scene;
use crate::space::{Bounds, Path, Solids, World};
use fearless_simd::Level;
use rustc_hash::FxHashMap;
use std::sync::{Arc, OnceLock};

pub struct Environment {
    pub world: World,
    pub ranks: Ranks,
    /// One process has none.
    pub domain: Option<Box<domain::Domain>>,
    pub distant: Distant,
    /// As they stand now.
    pub solids: Solids,
    pub moving_solids: motion::moving_solids::MovingSolids,
    /// For each material, the place of its solid in the scene.
    solid_of: Vec<u32>,
    /// Each with its place among the vocabulary's targets.
    pub paths: Vec<(u32, Path)>,
    pub regions: Vec<(u32, Arc<[Bounds]>)>,
    has_walkers: bool,
    pub colours: colours::Colours,
    pub air: air::Air,
    pub layers: Vec<layers::Layer>,
    pub links: Vec<Links>,
    /// The metrics that specs and rules read, as last measured, or why one had no value.
    pub last_measures: FxHashMap<usize, Result<Datum, String>>,
    pub populations: Vec<Population>,
    lookups: Lookups,
    pub vocabulary: Arc<Vocabulary>,
    pub level: Level,
    pub seed: u64,
    /// The ticks so far.
    pub now: u64,
    /// The ids given out so far.
    pub ids_used: u32,
    /// What the last tick brought. Nothing in a run depends on it.
    pub life_events: Vec<LifeEvent>,
    pub inboxes: signals::inboxes::Inboxes,
    /// This tick's signals, from the actors' turn until they are delivered.
    outgoing: Vec<Sending>,
    /// Each winner of last tick's contests and its prey, in the order of the winners.
    catches: Vec<(Handle, Handle)>,
    sort_scratch: bodies::sort::SortScratch,
    /// No body has gone further than this since the last sort, unless a solid pushed it.
    farthest_step: f64,
}

/// What follows from the bodies as they were last sorted, made when it is first needed.
#[derive(Default)]
struct Lookups {
    occupancy: OnceLock<Occupancy>,
    /// The living, by id.
    handles: OnceLock<FxHashMap<u32, Handle>>,
    /// By target. Only the actors' own searches use these.
    tags: OnceLock<Vec<OnceLock<bodies::tag_index::TagIndex>>>,
}

impl Environment {
    /// The scene's solids and air, with no body yet. `scanned` spares the scan of solids that stay put.
    pub fn new(
        scene: &Scene,
        vocabulary: Arc<Vocabulary>,
        kind_infos: Vec<KindInfo>,
        scanned: Option<Solids>,
        level: Level,
        (ranks, pool): (&Ranks, &Pool),
    ) -> Result<Self, Error> {
        let (moving_solids, solids) = match scanned {
            Some(solids) => (Default::default(), solids),
            None => motion::moving_solids::MovingSolids::new(scene, pool)?,
        };
        let domain = domain::Domain::new(ranks, &scene.world, kind_infos.len());
        let owners = domain.as_ref().map(|domain| &domain.voxel_owners);
        Ok(Self {
            world: scene.world,
            ranks: ranks.clone(),
            distant: Distant::default(),
            outgoing: Vec::new(),
            air: air::Air::new(scene, &solids, ranks, owners)?,
            solids,
            moving_solids,
            solid_of: scene.materials.iter().map(|material| material.solid).collect(),
            paths: scene.paths.clone(),
            regions: scene.regions.clone(),
            has_walkers: kind_infos.iter().any(|info| info.gait.step_height.is_some()),
            colours: colours::Colours::of(scene),
            layers: vocabulary
                .layers
                .iter()
                .map(|it| layers::Layer::new(&scene.world, it.1, owners.cloned()))
                .collect(),
            links: scene.links.iter().map(|link| Links::new(link.is_directed)).collect(),
            last_measures: FxHashMap::default(),
            lookups: Lookups::default(),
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
            inboxes: signals::inboxes::Inboxes::default(),
            catches: Vec::new(),
            sort_scratch: bodies::sort::SortScratch::default(),
            farthest_step: 0.0,
            domain,
        })
    }

    pub fn view(&self) -> View<'_> {
        View(self)
    }

    /// On all ranks.
    pub fn living(&self) -> usize {
        self.populations.iter().map(Population::census).sum()
    }

    /// The values in the vars of all the living.
    pub fn values(&self) -> u64 {
        self.populations.iter().map(|population| population.values_of(population.census())).sum()
    }

    /// The first part of settling a tick: vars, contests, deaths, moves, collisions, hops and links.
    /// Births, [`Self::move_solids`], [`Self::sort_bodies`], [`Self::deliver`] and [`Self::step_scent`] follow.
    pub fn settle_bodies(&mut self, requests: &[&Requests], pool: &Pool) -> Result<(), Error> {
        self.inboxes.clear();
        self.populations.iter_mut().for_each(Population::forget_remains);
        for batch in requests {
            self.populations[batch.kind].publish(&batch.vars);
        }
        let prey;
        (self.catches, prey) = life::contests::settle(self, requests);
        prey.iter().for_each(|prey| self.populations[prey.kind()].dying.push(prey.row() as u32));
        for batch in requests {
            self.populations[batch.kind].dying.extend(&batch.deaths);
        }
        for population in &mut self.populations {
            population.dying.sort_unstable();
            population.dying.dedup();
        }
        let mut hindered = motion::settle(self, requests, pool)?;
        hindered.extend(motion::collisions::settle(self, pool));
        motion::hindrance::note(self, requests, hindered);
        self.hop(requests);
        self.note_meals_and_deaths();
        self.post(requests);
        self.relink(requests)
    }

    /// Must come just before each sort.
    pub fn forget_the_dying(&mut self) {
        self.lookups = Lookups::default();
        for links in &mut self.links {
            self.populations.iter().flat_map(Population::dying_ids).for_each(|id| links.cut(id));
        }
    }
}
