//! The environment's sections of a checkpoint. What the scene alone decides is not saved.
//!
//! Nothing in them depends on how the engine is laid out: columns go by name, references by id,
//! and the grids are made again.

mod actors;

pub use actors::{CATCHES, INTAKES, SIGNALS, SavedBodies, SavedMessage, bodies_of};

use super::Environment;
use super::air::Air;
use crate::base::archive::{CorruptState, Saver, Sections, fits};
use crate::scene::Scene;
use crate::scent::Airborne;

pub const CLOCK: &str = "clock";
pub const VOXEL_UPDATES: &str = "voxel updates";
const WIDEST: &str = "widest";
const WINDS: &str = "winds";
pub const MOVING_SOLIDS: &str = "moving solids";

pub fn scent_of(name: &str) -> String {
    format!("scent/{name}")
}

fn layer_of(name: &str) -> String {
    format!("layer/{name}")
}

impl Environment {
    /// All but the actors and the voxels, which are in blocks.
    pub fn save(&self, saver: &mut Saver) {
        let Self {
            world: _,
            ranks,
            domain: _,
            distant: _,
            solids: _,
            solid_of: _,
            paths: _,
            regions: _,
            has_walkers: _,
            colours: _,
            level: _,
            sort_scratch: _,
            farthest_step: _,
            life_events: _,
            lookups: _,
            // The observer has these.
            last_measures: _,
            // These go with their actors, as do the intakes.
            inboxes: _,
            outgoing: _,
            catches: _,
            layers,
            links,
            vocabulary,
            moving_solids,
            air: Air { scents, voxel_updates, intakes: _, too_fast: _, winds },
            populations,
            seed,
            now,
            ids_used,
        } = self;
        saver.value(CLOCK, 1, &(seed, now, ids_used));
        saver.list(WIDEST, populations.iter().map(|population| population.widest));
        saver.section(MOVING_SOLIDS, 1, |saver| moving_solids.save(saver));
        saver.value(VOXEL_UPDATES, 1, &ranks.sum(*voxel_updates));
        saver.section(WINDS, 1, |saver| winds.save(saver));
        for (scent, name) in scents.iter().zip(&vocabulary.scents) {
            saver.section(&scent_of(name), 1, |saver| scent.save(saver));
            if let Airborne::Voxels(field) = scent
                && let reacted = field.reacted()
                && reacted != 0.0
            {
                saver.value(&format!("reacted/{name}"), 1, &reacted);
            }
        }
        for (layer, (name, _)) in layers.iter().zip(&vocabulary.layers) {
            saver.value(&layer_of(name), 1, &layer.background);
        }
        for (links, name) in links.iter().zip(&vocabulary.links) {
            saver.value(&format!("links/{name}"), 1, &links.pairs().collect::<Vec<_>>());
        }
    }

    /// This rank's scents and layers.
    pub fn voxel_blocks(&self) -> impl Iterator<Item = Vec<u8>> {
        let block = |name: String, bytes: Vec<u8>| {
            let mut saver = Saver::default();
            saver.section(&name, 1, |saver| saver.put_bytes(&bytes));
            saver.0
        };
        let scents = self.air.scents.iter().zip(&self.vocabulary.scents);
        let scents =
            scents.flat_map(move |(it, name)| it.blocks().map(move |it| block(scent_of(name), it)));
        let layers = self.layers.iter().zip(&self.vocabulary.layers);
        scents.chain(
            layers.flat_map(move |(it, (name, _))| {
                it.blocks().map(move |it| block(layer_of(name), it))
            }),
        )
    }

    /// For a new environment of the same scene. The blocks, [`Self::finish_restoring`], a sort and
    /// [`Self::follow_wind`] must follow.
    pub fn restore(&mut self, scene: &Scene, sections: &Sections<'_>) -> Result<(), CorruptState> {
        (self.seed, self.now, self.ids_used) = sections.get(CLOCK, 1)?.ok_or(CorruptState)?;
        let widest: Vec<f32> = sections.get(WIDEST, 1)?.unwrap_or_default();
        fits(widest.iter().all(|it| it.is_finite()))?;
        self.populations.iter_mut().zip(widest).for_each(|(it, widest)| it.widest = widest);
        sections.open(MOVING_SOLIDS, 1, |restorer| self.restore_moving_solids(scene, restorer))?;
        // What has been added up so far is the leader's to keep.
        let keeps_sums = self.ranks.is_leader();
        self.air.voxel_updates =
            sections.get(VOXEL_UPDATES, 1)?.filter(|_| keeps_sums).unwrap_or(0);
        sections.open(WINDS, 1, |restorer| self.air.winds.restore(restorer))?;
        for (scent, name) in self.air.scents.iter_mut().zip(&self.vocabulary.scents) {
            sections.open(&scent_of(name), 1, |it| scent.restore(it, &self.solids, &self.ranks))?;
            if let Airborne::Voxels(field) = scent {
                let reacted = sections.get(&format!("reacted/{name}"), 1)?;
                field.restore_reacted(reacted.filter(|_| keeps_sums).unwrap_or(0.0));
            }
        }
        for (layer, (name, _)) in self.layers.iter_mut().zip(&self.vocabulary.layers) {
            layer.background = sections.get(&layer_of(name), 1)?.unwrap_or(0);
        }
        for (links, name) in self.links.iter_mut().zip(&self.vocabulary.links) {
            let pairs: Vec<(u32, u32)> =
                sections.get(&format!("links/{name}"), 1)?.unwrap_or_default();
            pairs.into_iter().for_each(|(from, to)| links.set(from, to, true));
        }
        Ok(())
    }

    pub fn add_voxels(&mut self, block: &Sections<'_>) -> Result<(), CorruptState> {
        for (scent, name) in self.air.scents.iter_mut().zip(&self.vocabulary.scents) {
            block.open(&scent_of(name), 1, |block| scent.add_block(block, &self.solids))?;
        }
        for (layer, (name, _)) in self.layers.iter_mut().zip(&self.vocabulary.layers) {
            block.open(&layer_of(name), 1, |block| layer.add_block(block))?;
        }
        Ok(())
    }

    pub fn finish_restoring(&mut self) -> Result<(), CorruptState> {
        self.finish_adding();
        for scent in &mut self.air.scents {
            if let Airborne::Filaments(filaments) = scent {
                filaments.deal_out();
            }
        }
        let mut ids: Vec<_> = self.populations.iter().flat_map(|it| &it.ids).copied().collect();
        ids.sort_unstable();
        fits(ids.is_sorted_by(|low, high| low < high) && ids.last() < Some(&self.ids_used))
    }
}
