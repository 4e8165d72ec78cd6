//! The environment's sections of a checkpoint. What the scene alone decides is not saved.
//!
//! Nothing in them depends on how the engine is laid out: columns go by name, references by id,
//! and the grids are made again.

use super::air::Air;
use super::bodies::population::{BODY_COLUMNS, RADIUS, VARS};
use super::signals::inboxes::{Inboxes, Message};
use super::{Column, Environment, Handle, Payload, Population, View};
use crate::base::archive::{CorruptState, Saver, Sections, fits};
use crate::lang::{NOBODY, Type};
use crate::scene::Scene;
use crate::scent::Airborne;
use crate::space::neighbours::Points;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use std::borrow::Cow;
use std::cell::OnceCell;
use std::collections::BTreeMap;

pub const CLOCK: &str = "clock";
pub const SIGNALS: &str = "signals";
pub const CATCHES: &str = "catches";
pub const AIR: &str = "air";
const WINDS: &str = "winds";
pub const MOVING_SOLIDS: &str = "moving solids";

pub fn bodies_of(kind: &str) -> String {
    format!("bodies/{kind}")
}

pub fn scent_of(name: &str) -> String {
    format!("scent/{name}")
}

#[derive(Serialize, Deserialize)]
pub struct SavedBodies<'a> {
    /// The living, then those that died in the last tick.
    pub ids: Cow<'a, [u32]>,
    pub living: usize,
    pub widest: f32,
    pub positions: Cow<'a, Points>,
    /// A column for each lane. A quantity of the body that is missing is zero.
    pub body: BTreeMap<String, Cow<'a, [Column]>>,
    pub vars: BTreeMap<String, Cow<'a, [Column]>>,
}

/// One actor's messages are in the order in which it reads them.
#[derive(Serialize, Deserialize)]
pub struct SavedMessage<'a> {
    pub to: u32,
    pub signal: Cow<'a, str>,
    pub sender: u32,
    pub loudness: f32,
    pub value: Payload,
}

/// Finds actors by id. Only a state that holds references pays for it.
pub struct IdIndex<'a> {
    view: View<'a>,
    handles: OnceCell<FxHashMap<u32, u32>>,
}

impl<'a> IdIndex<'a> {
    pub fn new(view: View<'a>) -> Self {
        Self { view, handles: OnceCell::new() }
    }

    pub fn handle(&self, id: u32) -> u32 {
        let of_population = |population: &'a Population| {
            population
                .ids
                .iter()
                .enumerate()
                .map(|(row, id)| (*id, Handle::new(population.kind, row).0))
        };
        let all = || self.view.0.populations.iter().flat_map(of_population).collect();
        if id == NOBODY {
            id
        } else {
            self.handles.get_or_init(all).get(&id).copied().unwrap_or(NOBODY)
        }
    }
}

impl Environment {
    pub fn save(&self, saver: &mut Saver) {
        let Self {
            world: _,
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
            layers,
            links,
            vocabulary,
            moving_solids,
            air: Air { scents, voxel_updates, intakes, winds },
            populations,
            seed,
            now,
            ids_used,
            inboxes,
            catches,
        } = self;
        let view = self.view();
        saver.value(CLOCK, 1, &(seed, now, ids_used));
        for (population, kind) in populations.iter().zip(&vocabulary.targets) {
            saver.value(&bodies_of(&kind.name), 1, &population.saved(view));
        }
        let saved_message = |message: Message| {
            let message = message.renamed(view, |actor| view.id_or_nobody(Handle(actor)));
            let Message { to: Handle(to), signal, sender: Handle(sender), loudness, value } =
                message;
            let signal = Cow::from(&vocabulary.signals[signal as usize].0);
            SavedMessage { to, signal, sender, loudness, value }
        };
        saver.section(SIGNALS, 1, |saver| {
            inboxes.by_recipient().flatten().for_each(|it| saver.put(&saved_message(it)))
        });
        let ids =
            |(winner, prey): &(Handle, Handle)| [*winner, *prey].map(|it| view.id_or_nobody(it));
        saver.value(CATCHES, 1, &catches.iter().map(ids).collect::<Vec<_>>());
        saver.section(MOVING_SOLIDS, 1, |saver| moving_solids.save(saver));
        saver.value(AIR, 1, &(voxel_updates, intakes));
        saver.section(WINDS, 1, |saver| winds.save(saver));
        for (scent, name) in scents.iter().zip(&vocabulary.scents) {
            saver.section(&scent_of(name), 1, |saver| scent.save(saver));
            if let Airborne::Voxels(field) = scent
                && field.reacted() != 0.0
            {
                saver.value(&format!("reacted/{name}"), 1, &field.reacted());
            }
        }
        for (layer, (name, _)) in layers.iter().zip(&vocabulary.layers) {
            saver.section(&format!("layer/{name}"), 1, |saver| layer.save(saver));
        }
        for (links, name) in links.iter().zip(&vocabulary.links) {
            saver.value(&format!("links/{name}"), 1, &links.pairs().collect::<Vec<_>>());
        }
    }

    /// For a new environment of the same scene. A sort and [`Self::follow_wind`] must follow.
    pub fn restore(&mut self, scene: &Scene, sections: &Sections<'_>) -> Result<(), CorruptState> {
        (self.seed, self.now, self.ids_used) = sections.get(CLOCK, 1)?.ok_or(CorruptState)?;
        for (population, kind) in self.populations.iter_mut().zip(&self.vocabulary.targets) {
            sections
                .get(&bodies_of(&kind.name), 1)?
                .map_or(Ok(()), |saved| population.restore(saved))?;
        }
        let mut ids: Vec<_> =
            self.populations.iter().flat_map(|population| &population.ids).copied().collect();
        ids.sort_unstable();
        fits(ids.is_sorted_by(|low, high| low < high) && ids.last() < Some(&self.ids_used))?;
        self.restore_references(sections)?;
        sections.open(MOVING_SOLIDS, 1, |restorer| self.restore_moving_solids(scene, restorer))?;
        (self.air.voxel_updates, self.air.intakes) = sections.get(AIR, 1)?.unwrap_or_default();
        sections.open(WINDS, 1, |restorer| self.air.winds.restore(restorer))?;
        for (scent, name) in self.air.scents.iter_mut().zip(&self.vocabulary.scents) {
            sections.open(&scent_of(name), 1, |restorer| scent.restore(restorer, &self.solids))?;
            if let Airborne::Voxels(field) = scent {
                field.restore_reacted(sections.get(&format!("reacted/{name}"), 1)?.unwrap_or(0.0));
            }
        }
        for (layer, (name, _)) in self.layers.iter_mut().zip(&self.vocabulary.layers) {
            sections.open(&format!("layer/{name}"), 1, |restorer| layer.restore(restorer))?;
        }
        for (links, name) in self.links.iter_mut().zip(&self.vocabulary.links) {
            let pairs: Vec<(u32, u32)> =
                sections.get(&format!("links/{name}"), 1)?.unwrap_or_default();
            pairs.into_iter().for_each(|(from, to)| links.set(from, to, true));
        }
        Ok(())
    }

    fn restore_references(&mut self, sections: &Sections<'_>) -> Result<(), CorruptState> {
        let view = self.view();
        let id_index = IdIndex::new(view);
        let mut inboxes = Inboxes::default();
        sections.open(SIGNALS, 1, |restorer| {
            while !restorer.0.is_empty() {
                let SavedMessage { to, signal, sender, loudness, value } = restorer.take()?;
                let signal = view.vocabulary().signals.iter().position(|known| known.0 == signal);
                let signal = signal.ok_or(CorruptState)? as u32;
                let message =
                    Message { to: Handle(to), signal, sender: Handle(sender), loudness, value };
                inboxes.restore(message.renamed(view, |id| id_index.handle(id)));
            }
            Ok(())
        })?;
        let catches: Vec<[u32; 2]> = sections.get(CATCHES, 1)?.unwrap_or_default();
        let handles = |ids: [u32; 2]| ids.map(|id| Handle(id_index.handle(id))).into();
        let catches = catches.into_iter().map(handles).collect();
        let mut vars = Vec::new();
        for population in &self.populations {
            for (var, _) in
                population.info.vars.iter().enumerate().filter(|(_, it)| it.0 == Type::Actor)
            {
                let place = VARS + population.var_lanes[var];
                vars.push((
                    population.kind,
                    place,
                    population.columns[place].mapped(|id| id_index.handle(id)),
                ));
            }
        }
        vars.into_iter()
            .for_each(|(kind, place, column)| self.populations[kind].columns[place] = column);
        self.inboxes = inboxes;
        self.catches = catches;
        Ok(())
    }
}

impl Population {
    fn saved(&self, view: View<'_>) -> SavedBodies<'_> {
        let Self {
            kind: _,
            axes: _,
            grid: _,
            // Between two ticks, these follow from the rest.
            remains: _,
            keeps_remains: _,
            dying: _,
            has_moved: _,
            info,
            var_lanes,
            ids,
            positions,
            columns,
            living,
            widest,
        } = self;
        let var = |(var, name): (usize, &String)| {
            let columns = &columns[VARS + var_lanes[var]..VARS + var_lanes[var + 1]];
            let columns = match info.vars[var].0 {
                Type::Actor => vec![columns[0].mapped(|it| view.id_or_nobody(Handle(it)))].into(),
                _ => columns.into(),
            };
            (name.clone(), columns)
        };
        SavedBodies {
            ids: ids.into(),
            living: *living,
            widest: *widest,
            positions: Cow::Borrowed(positions),
            body: BODY_COLUMNS.map(|(name, lanes)| (name.into(), columns[lanes].into())).into(),
            vars: info.var_names.iter().enumerate().map(var).collect(),
        }
    }

    /// Its references are left as ids.
    fn restore(&mut self, mut saved: SavedBodies<'_>) -> Result<(), CorruptState> {
        let rows = saved.ids.len();
        let body = BODY_COLUMNS
            .into_iter()
            .filter_map(|(name, lanes)| Some((lanes, Some(saved.body.remove(name)?))));
        let vars = self.info.var_names.iter().zip(self.var_lanes.windows(2));
        let vars =
            vars.map(|(name, ends)| (VARS + ends[0]..VARS + ends[1], saved.vars.remove(name)));
        for (lanes, columns) in body.chain(vars) {
            let mut columns = columns.ok_or(CorruptState)?.into_owned();
            fits(columns.len() == lanes.len() && columns.iter().all(|column| column.fits(rows)))?;
            self.columns[lanes].swap_with_slice(&mut columns);
        }
        self.ids = saved.ids.into_owned();
        self.positions = saved.positions.into_owned();
        self.living = saved.living;
        self.remains = rows.checked_sub(saved.living).ok_or(CorruptState)?;
        self.widest = saved.widest;
        self.has_moved = rows > 0;
        let (used, unused) = self.positions.0.split_at(self.axes);
        fits(used.iter().all(|axis| axis.len() == rows && axis.iter().all(|it| it.is_finite())))?;
        let is_within = |row| self.columns[RADIUS].number(row) <= self.widest;
        fits(
            unused.iter().all(Vec::is_empty) && self.widest.is_finite() && (0..rows).all(is_within),
        )
    }
}
