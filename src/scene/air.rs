//! `[scents]`, `[[sources]]` and `[probes]`.

use super::quantity::Rule;
use super::reader::{Entry, Reader, Table};
use crate::diagnostic::Span;
use crate::lang::syntax::Name;
use crate::scent::{Overflow, Physics};
use glam::DVec3;

pub struct Scent {
    pub name: Name,
    pub physics: Physics,
    /// Whether each voxel knows which carriers' scent it holds.
    pub tracked: bool,
    /// The concentration in all the air at the start.
    pub initial: f64,
    pub colour: [u8; 3],
}

pub struct Source {
    pub scent: usize,
    pub from: Emitter,
    /// Moles a second.
    pub rate: f64,
    /// Moles, once, before the first tick.
    pub amount: f64,
}

pub enum Emitter {
    Point(DVec3, Span),
    /// Every actor of a kind or a tag.
    Carriers(u32),
}

pub struct Probe {
    pub name: Name,
    pub scent: usize,
    pub at: DVec3,
}

impl Reader<'_> {
    pub fn scents(&mut self, top: &Table<'_>, dt: f64) -> Vec<Scent> {
        let entries = self.named(top.get("scents")).into_iter().enumerate();
        entries.map(|(index, (name, entry))| self.scent(name, entry, index, dt)).collect()
    }

    fn scent(&mut self, name: &Name, entry: Entry<'_>, index: usize, dt: f64) -> Scent {
        let table = self.table(
            Some(entry),
            &["diffusivity", "decay", "wind", "floor", "initial", "track", "colour"],
        );
        let physics = Physics {
            diffusivity: self.number(table.get("diffusivity"), Rule::NotNegative).unwrap_or(0.1),
            decay: self.number(table.get("decay"), Rule::NotNegative).unwrap_or(0.0),
            wind: self.vector(table.get("wind"), Rule::Vector).unwrap_or_default(),
            floor: self
                .number(table.get("floor"), Rule::NotNegative)
                .unwrap_or(Physics::DEFAULT_FLOOR),
        };
        if physics.sub_steps(&self.world, dt).is_none() {
            let span = table.get("diffusivity").map_or(name.span, Entry::span);
            self.error::<()>(span, Overflow::SubSteps.to_string(), Overflow::SubSteps.hint());
        }
        if let (Some(initial), None) = (table.get("initial"), self.world.size) {
            self.error::<()>(
                initial.span(),
                "a world without bounds cannot be filled with scent",
                "give the world a `size`",
            );
        }
        Scent {
            name: name.clone(),
            physics,
            tracked: self.flag(table.get("track")).unwrap_or(false),
            initial: self.number(table.get("initial"), Rule::NotNegative).unwrap_or(0.0),
            colour: self.colour_or_next(&table, index + 1),
        }
    }

    pub fn sources(&mut self, top: &Table<'_>) -> Vec<Source> {
        self.list(top.get("sources")).into_iter().filter_map(|entry| self.source(entry)).collect()
    }

    fn source(&mut self, entry: Entry<'_>) -> Option<Source> {
        let table =
            self.table(Some(entry), &["name", "scent", "at", "carried_by", "rate", "amount"]);
        self.text(table.get("name"));
        self.exclusive(&table, "at", "carried_by");
        if table.get("amount").is_none() {
            self.required(&table, "rate");
        }
        let [rate, amount] = ["rate", "amount"]
            .map(|key| self.number(table.get(key), Rule::NotNegative).unwrap_or(0.0));
        let from = match table.get("carried_by") {
            Some(carriers) => self.kind_or_tag(Some(carriers)).map(Emitter::Carriers),
            None => self.point(&table).map(|(point, span)| Emitter::Point(point, span)),
        };
        Some(Source { scent: self.scent_of(&table)?, from: from?, rate, amount })
    }

    pub fn probes(&mut self, top: &Table<'_>) -> Vec<Probe> {
        let entries = self.named(top.get("probes"));
        let probe = |(name, entry): (&Name, Entry<'_>)| {
            let table = self.table(Some(entry), &["scent", "at"]);
            let (scent, at) = (self.scent_of(&table), self.point(&table));
            Some(Probe { name: name.clone(), scent: scent?, at: at?.0 })
        };
        entries.into_iter().filter_map(probe).collect()
    }

    fn scent_of(&mut self, table: &Table<'_>) -> Option<usize> {
        let (entry, scents) = (self.required(table, "scent"), self.vocabulary.scents.clone());
        self.choice(entry, "scent", &scents)
    }

    fn point(&mut self, table: &Table<'_>) -> Option<(DVec3, Span)> {
        let at = self.required(table, "at")?;
        Some((self.vector(Some(at), Rule::Position(self.world))?, at.span()))
    }
}
