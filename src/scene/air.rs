//! `[scents]`, `[[sources]]` and `[probes]`.

use super::quantity::Rule;
use super::reader::{Entry, Reader, Table};
use crate::base::diagnostic::Span;
use crate::base::limits;
use crate::lang::syntax::Name;
use crate::scent::{Overflow, Physics, Puffs, Wind};
use crate::space::{Boundary, World};
use glam::DVec3;

/// The faces of the world, in the order of a field's sides.
const FACES: [&str; 6] = ["west", "east", "south", "north", "bottom", "top"];

pub struct Scent {
    pub name: Name,
    pub physics: Physics,
    /// Its own, or else the world's.
    pub wind: Wind,
    /// Whether it escapes through each of the world's faces.
    pub open_sides: [bool; 6],
    /// Whether each voxel knows which carriers' scent it holds.
    pub tracked: bool,
    /// The concentration in all the air at the start.
    pub initial: f64,
    pub colour: [u8; 3],
}

impl Scent {
    /// In one tick. `None` is past the limit.
    pub fn sub_steps(&self, world: &World, dt: f64) -> Option<u32> {
        let legs = self.wind.legs(world, dt)?;
        let count = self.physics.sub_steps(world, dt / f64::from(legs))?.checked_mul(legs);
        count.filter(|count| *count <= limits::SUB_STEPS)
    }
}

pub struct Source {
    pub scent: usize,
    pub from: Emitter,
    /// Moles a second.
    pub rate: f64,
    /// Moles, once, before the first tick.
    pub amount: f64,
    pub puffs: Option<Puffs>,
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
    pub fn scents(&mut self, top: &Table<'_>, wind: &Wind, dt: f64) -> Vec<Scent> {
        let entries = self.named(top.get("scents")).into_iter().enumerate();
        entries.map(|(index, (name, entry))| self.scent(name, entry, index, wind, dt)).collect()
    }

    fn scent(
        &mut self,
        name: &Name,
        entry: Entry<'_>,
        index: usize,
        wind: &Wind,
        dt: f64,
    ) -> Scent {
        let table = self.table(
            Some(entry),
            &["diffusivity", "decay", "wind", "boundary", "floor", "initial", "track", "colour"],
        );
        let physics = Physics {
            diffusivity: self.number(table.get("diffusivity"), Rule::NotNegative).unwrap_or(0.1),
            decay: self.number(table.get("decay"), Rule::NotNegative).unwrap_or(0.0),
            floor: self
                .number(table.get("floor"), Rule::NotNegative)
                .unwrap_or(Physics::DEFAULT_FLOOR),
        };
        if let (Some(initial), None) = (table.get("initial"), self.world.size) {
            self.error::<()>(
                initial.span(),
                "a world without bounds cannot be filled with scent",
                "give the world a `size`",
            );
        }
        let scent = Scent {
            name: name.clone(),
            physics,
            wind: self
                .vector(table.get("wind"), Rule::Vector)
                .map_or_else(|| wind.clone(), Wind::steady),
            open_sides: self.open_sides(table.get("boundary")),
            tracked: self.flag(table.get("track")).unwrap_or(false),
            initial: self.number(table.get("initial"), Rule::NotNegative).unwrap_or(0.0),
            colour: self.colour_or_next(&table, index + 1),
        };
        if scent.sub_steps(&self.world, dt).is_none() {
            let culprit =
                if scent.wind.legs(&self.world, dt).is_none() { "wind" } else { "diffusivity" };
            let span = table.get(culprit).map_or(name.span, Entry::span);
            self.error::<()>(span, Overflow::SubSteps.to_string(), Overflow::SubSteps.hint());
        }
        scent
    }

    /// One word for every face, or a table of those that differ from the world's.
    fn open_sides(&mut self, boundary: Option<Entry<'_>>) -> [bool; 6] {
        let mut sides = [self.world.boundary == Boundary::Open; 6];
        let Some(boundary) = boundary else { return sides };
        if self.world.walls().is_none() {
            let hint =
                "give the world a `size` and a `boundary` other than \"wrap\", or remove this";
            self.error::<()>(boundary.span(), "this world has no faces", hint);
        }
        let faces = &FACES[..2 * self.world.axes()];
        let is_open = |reader: &mut Self, entry: Option<Entry<'_>>| {
            reader.choice(entry, "boundary", &["wall", "open"]).map(|choice| choice == 1)
        };
        if boundary.item.text().is_some() {
            return is_open(self, Some(boundary)).map_or(sides, |open| [open; 6]);
        }
        let table = self.table(Some(boundary), faces);
        for (side, face) in sides.iter_mut().zip(faces) {
            *side = is_open(self, table.get(face)).unwrap_or(*side);
        }
        sides
    }

    pub fn sources(&mut self, top: &Table<'_>) -> Vec<Source> {
        self.list(top.get("sources")).into_iter().filter_map(|entry| self.source(entry)).collect()
    }

    fn source(&mut self, entry: Entry<'_>) -> Option<Source> {
        let table = self
            .table(Some(entry), &["name", "scent", "at", "carried_by", "rate", "amount", "puffs"]);
        self.text(table.get("name"));
        self.exclusive(&table, "at", "carried_by");
        if table.get("amount").is_none() || table.get("puffs").is_some() {
            self.required(&table, "rate");
        }
        let [rate, amount] = ["rate", "amount"]
            .map(|key| self.number(table.get(key), Rule::NotNegative).unwrap_or(0.0));
        let from = match table.get("carried_by") {
            Some(carriers) => self.kind_or_tag(Some(carriers)).map(Emitter::Carriers),
            None => self.point(&table).map(|(point, span)| Emitter::Point(point, span)),
        };
        let puffs = table.get("puffs").and_then(|entry| self.puffs(entry));
        Some(Source { scent: self.scent_of(&table)?, from: from?, rate, amount, puffs })
    }

    fn puffs(&mut self, entry: Entry<'_>) -> Option<Puffs> {
        let table = self.table(Some(entry), &["interval", "duration", "jitter"]);
        let interval = self.required(&table, "interval");
        let interval = self.number(interval, Rule::Positive)?;
        let mut at_most = |key: &str, most: f64, hint: &str| {
            let value = self.number(table.get(key), Rule::NotNegative)?;
            if value > most {
                return self.error(table.get(key)?.span(), format!("{value} is over {most}"), hint);
            }
            Some(value)
        };
        let duration = at_most("duration", interval, "a puff lasts no longer than its `interval`");
        let jitter = at_most("jitter", 1.0, "give a share from 0 to 1");
        Some(Puffs { interval, duration: duration.unwrap_or(0.0), jitter: jitter.unwrap_or(0.0) })
    }

    pub fn probes(&mut self, top: &Table<'_>) -> Vec<Probe> {
        let entries = self.named(top.get("probes"));
        let probe = |(name, entry): (&Name, Entry<'_>)| {
            let table = self.table(Some(entry), &["scent", "at"]);
            let scent = self.scent_of(&table);
            let at = self.point(&table);
            Some(Probe { name: name.clone(), scent: scent?, at: at?.0 })
        };
        entries.into_iter().filter_map(probe).collect()
    }

    fn scent_of(&mut self, table: &Table<'_>) -> Option<usize> {
        let entry = self.required(table, "scent");
        let scents = self.vocabulary.scents.clone();
        self.choice(entry, "scent", &scents)
    }

    fn point(&mut self, table: &Table<'_>) -> Option<(DVec3, Span)> {
        let at = self.required(table, "at")?;
        Some((self.vector(Some(at), Rule::Position(self.world))?, at.span()))
    }
}
