//! `[scents]`, `[[sources]]` and `[probes]`.

use super::quantity::Rule;
use super::reader::{Entry, Reader, Table};
use crate::base::diagnostic::{Diagnostic, Span};
use crate::base::limits;
use crate::lang::syntax::Name;
use crate::scent::{Overflow, Physics, Puffs, Shedding};
use crate::space::{Bounds, World};
use crate::wind::{Openings, Wind};
use glam::DVec3;

/// The faces of the world, in the order of a field's sides.
const FACES: [&str; 6] = ["west", "east", "south", "north", "bottom", "top"];
/// A wind that crosses the voxels at a slant smears a plume as would a diffusivity of about this
/// share of its speed times a voxel.
const BLUR: f64 = 0.02;
/// A blur of so many times the scent's own diffusivity is told of.
const TOO_BLURRED: f64 = 2.0;

pub struct Scent {
    pub name: Name,
    pub physics: Physics,
    /// Its own, if the world's does not carry it.
    pub wind: Option<Wind>,
    /// Through which it spreads out of the world.
    pub openings: Openings,
    /// If it is carried in filaments.
    pub shedding: Option<Shedding>,
    /// Whether each voxel knows which carriers' scent it holds.
    pub tracked: bool,
    /// The concentration in all the air at the start.
    pub initial: f64,
    /// In its place, if that differs from voxel to voxel.
    pub uneven: Option<super::Initial>,
    /// In mol/m³/s.
    pub reaction: Option<super::Formula>,
    pub colour: [u8; 3],
}

impl Scent {
    /// In one tick, if no solid speeds its wind up. `None` is past the limit.
    pub fn sub_steps(&self, wind: &Wind, world: &World, dt: f64) -> Option<u32> {
        let legs = legs(wind, world, dt)?;
        let count = self.physics.sub_steps(world, dt / f64::from(legs))?.checked_mul(legs);
        count.filter(|count| *count <= limits::SUB_STEPS)
    }

    pub(super) fn blur(&self, wind: &Wind, world: &World) -> Option<Diagnostic> {
        let diffusivity = self.physics.diffusivity;
        let blur = BLUR * wind.usual_speed() * world.voxel;
        let brief = |number: f64| format!("{number:.0e}").parse().unwrap_or(number);
        let message = format!(
            "the voxels blur `{}` as would a diffusivity of about {} m²/s, and its own is {diffusivity}",
            self.name.text,
            brief(blur)
        );
        let filaments = "carry it in filaments: `filaments = { per_second = 10, width = 0.03, growth = 0.001 }`";
        let hint = match diffusivity > 0.0 {
            true => format!(
                "use voxels of {} m, or {filaments}",
                brief(0.5 * world.voxel * diffusivity / blur)
            ),
            false => filaments.into(),
        };
        let is_blurred = self.shedding.is_none() && blur > TOO_BLURRED * diffusivity;
        is_blurred.then(|| Diagnostic::new(self.name.span, message, hint))
    }
}

fn legs(wind: &Wind, world: &World, dt: f64) -> Option<u32> {
    let fastest = wind.usual_speed() * (1.0 + wind.gusts.map_or(0.0, |gusts| gusts.most));
    let count = (fastest * dt / world.voxel - 1e-9).ceil().max(wind.spells(dt));
    (count <= f64::from(limits::SUB_STEPS)).then_some(count as u32)
}

pub struct Source {
    pub scent: usize,
    pub from: Emitter,
    /// Moles a second.
    pub rate: f64,
    /// Moles, once, before the first tick.
    pub amount: f64,
    pub puffs: Option<Puffs>,
    /// In mol/m³, at which it holds its voxels.
    pub concentration: Option<f64>,
}

pub enum Emitter {
    /// A point, or a box about it. The box is in voxels.
    Place { at: DVec3, size: Option<Bounds>, span: Span },
    /// Every actor of a kind or a tag.
    Carriers(u32),
}

pub struct Probe {
    pub name: Name,
    pub scent: usize,
    pub at: DVec3,
}

impl Reader<'_> {
    /// A face is to the world's wind as any scent that it carries makes it, and otherwise the world's.
    pub fn scents(&mut self, top: &Table<'_>, wind: &mut Wind, dt: f64) -> Vec<Scent> {
        let entries = self.named(top.get("scents")).into_iter().enumerate();
        let scents: Vec<_> = entries
            .map(|(index, (name, entry))| self.scent(name, entry, index, wind, dt))
            .collect();
        let carried = || scents.iter().filter(|scent| scent.wind.is_none());
        let open = self.world.open_sides();
        let differs = |side: usize| carried().any(|scent| scent.openings.sides[side] != open[side]);
        wind.openings.sides = std::array::from_fn(|side| open[side] != differs(side));
        wind.carries_scent = carried().next().is_some();
        scents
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
            &[
                "diffusivity",
                "decay",
                "wind",
                "boundary",
                "floor",
                "initial",
                "track",
                "colour",
                "filaments",
                "reaction",
            ],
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
        self.exclusive(&table, "filaments", "initial");
        self.exclusive(&table, "filaments", "reaction");
        self.exclusive(&table, "track", "reaction");
        let even = table.get("initial").filter(|entry| self.is_even(*entry));
        let sides = self.open_sides(table.get("boundary"));
        let own_wind = self.vector(table.get("wind"), Rule::Vector);
        let scent = Scent {
            name: name.clone(),
            physics,
            wind: own_wind.map(|velocity| Wind::steady(velocity, Openings::of_sides(sides))),
            openings: Openings { sides, ..wind.openings.without_fans() },
            shedding: table.get("filaments").and_then(|entry| self.shedding(entry, dt)),
            tracked: self.flag(table.get("track")).unwrap_or(false),
            initial: self.number(even, Rule::NotNegative).unwrap_or(0.0),
            uneven: None,
            reaction: table.get("reaction").and_then(|entry| self.formula(entry)),
            colour: self.colour_or_next(&table, index + 1),
        };
        let wind = scent.wind.as_ref().unwrap_or(wind);
        if scent.sub_steps(wind, &self.world, dt).is_none() {
            let culprit =
                if legs(wind, &self.world, dt).is_none() { "wind" } else { "diffusivity" };
            let span = table.get(culprit).map_or(name.span, Entry::span);
            self.error::<()>(span, Overflow::SubSteps.to_string(), Overflow::SubSteps.hint());
        }
        scent
    }

    fn shedding(&mut self, entry: Entry<'_>, dt: f64) -> Option<Shedding> {
        let table = self.table(Some(entry), &["per_second", "width", "growth"]);
        let [per_second, width] = ["per_second", "width"].map(|key| {
            let entry = self.required(&table, key);
            self.number(entry, Rule::Positive)
        });
        let growth = self.number(table.get("growth"), Rule::NotNegative).unwrap_or(0.0);
        if per_second? * dt > limits::FILAMENTS as f64 {
            let message = format!("that is over {} filaments in a tick", limits::FILAMENTS);
            return self.error(table.get("per_second")?.span(), message, "give fewer");
        }
        Some(Shedding { per_second: per_second?, width: width?, growth })
    }

    /// One word for every face, or a table of those that differ from the world's.
    fn open_sides(&mut self, boundary: Option<Entry<'_>>) -> [bool; 6] {
        let mut sides = self.world.open_sides();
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
        for (side, face) in faces.iter().enumerate() {
            let is_seam = self.world.walls().is_some() && self.world.wraps(side / 2);
            if let Some(entry) = table.get(face).filter(|_| is_seam) {
                let message = format!("the world wraps there, so it has no {face} face");
                self.error::<()>(entry.span(), message, "remove this, or change `world.boundary`");
            }
            sides[side] = is_open(self, table.get(face)).unwrap_or(sides[side]);
        }
        sides
    }

    pub fn sources(&mut self, top: &Table<'_>, scents: &[Scent]) -> Vec<Source> {
        let entries = self.list(top.get("sources")).into_iter();
        entries.filter_map(|entry| self.source(entry, scents)).collect()
    }

    fn source(&mut self, entry: Entry<'_>, scents: &[Scent]) -> Option<Source> {
        let keys = [
            "name",
            "scent",
            "at",
            "size",
            "carried_by",
            "rate",
            "amount",
            "puffs",
            "concentration",
        ];
        let table = self.table(Some(entry), &keys);
        self.text(table.get("name"));
        self.exclusive(&table, "at", "carried_by");
        self.exclusive(&table, "carried_by", "size");
        ["rate", "amount", "puffs"]
            .into_iter()
            .for_each(|key| self.exclusive(&table, "concentration", key));
        let held = table.get("concentration");
        if held.is_none() && (table.get("amount").is_none() || table.get("puffs").is_some()) {
            self.required(&table, "rate");
        }
        let [rate, amount] = ["rate", "amount"]
            .map(|key| self.number(table.get(key), Rule::NotNegative).unwrap_or(0.0));
        let concentration = self.number(held, Rule::NotNegative);
        let from = match table.get("carried_by") {
            Some(carriers) => self.kind_or_tag(Some(carriers)).map(Emitter::Carriers),
            None => self.point(&table).map(|(at, span)| {
                let size = table.get("size").and_then(|size| self.voxel_box(at, size));
                Emitter::Place { at, size, span }
            }),
        };
        let puffs = table.get("puffs").and_then(|entry| self.puffs(entry));
        let scent = self.scent_of(&table)?;
        if let Some(held) = held.filter(|_| scents[scent].shedding.is_some()) {
            let message = "filaments cannot be held at a concentration";
            return self.error(held.span(), message, "give a `rate`, or carry the scent in voxels");
        }
        Some(Source { scent, from: from?, rate, amount, puffs, concentration })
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
