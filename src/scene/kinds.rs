//! `[actors]`: each kind's spec, body and starting place.

use super::physique::{self, Physique};
use super::quantity::{Quantity, Rule};
use super::reader::{Entry, Reader, Table};
use super::tracking::Tracking;
use super::wind_field::Beside;
use crate::base::diagnostic::Span;
use crate::base::limits;
use crate::import::csv::Mark;
use crate::import::mesh::Library;
use crate::lang::Instance;
use crate::lang::syntax::{Expression, Name};
use crate::space::{Hull, Legs};
use glam::DVec3;

const KEYS: &[&str] = &[
    "spec",
    "process",
    "params",
    "vars",
    "atlas",
    "tags",
    "from",
    "replay",
    "skip_columns",
    "decimal_mark",
    "count",
    "region",
    "at",
    "heading",
    "speed",
    "mass",
    "radius",
    "max_speed",
    "max_turn",
    "walks",
    "step_height",
    "height",
    "drift",
    "colour",
    "trails",
    "shape",
    "length",
    "lattice",
    "layout",
];

/// Each quantity is drawn for each actor, and has a default if it is left out.
pub struct Kind {
    pub name: Name,
    /// Without one, an actor does nothing.
    pub spec: Option<Name>,
    pub instance: Instance,
    /// A CSV file of the first actors or of tracks, in place of `count`.
    pub from: Option<Name>,
    /// How to read that file, unless each row is an actor as it stands.
    pub tracking: Option<Tracking>,
    /// The headings of that file's columns that are not read.
    pub skip_columns: Vec<Name>,
    pub decimal_mark: Option<Mark>,
    pub count: usize,
    pub place: Place,
    /// Whether it keeps to the centres of voxels, one actor in each.
    pub is_on_lattice: bool,
    /// Whether it is placed in rows, and not at random.
    pub is_in_rows: bool,
    pub heading: Option<Quantity>,
    pub speed: Option<Quantity>,
    pub mass: Option<Quantity>,
    pub radius: Option<Quantity>,
    pub max_speed: Option<Quantity>,
    pub max_turn: Option<Quantity>,
    pub gait: Gait,
    pub physique: Option<Physique>,
    pub colour: [u8; 3],
    /// How many of its actors leave a trail in the picture.
    pub trails: usize,
    pub look: super::Look,
}

impl Kind {
    pub fn swims(&self) -> bool {
        self.physique.is_some_and(|it| matches!(it.medium, physique::Medium::Water { .. }))
    }

    /// How its tracks are read, if its actors follow them.
    pub fn replay(&self) -> Option<&Tracking> {
        self.tracking.as_ref().filter(|tracking| tracking.is_replayed)
    }
}

/// How the bodies of a kind get about.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Gait {
    /// In metres, if they walk.
    pub step_height: Option<f64>,
    /// Of a walker, in metres. None is shorter than it is wide.
    pub height: f64,
    /// The share of the wind that carries them.
    pub drift: f64,
}

impl Gait {
    #[inline]
    pub fn hull(self, radius: f64) -> Hull {
        let height = self.height.max(2.0 * radius);
        Hull { radius, legs: self.step_height.map(|step_height| Legs { step_height, height }) }
    }

    /// The part of a vector that such a body can follow.
    #[inline]
    pub fn level(self, vector: DVec3) -> DVec3 {
        if self.step_height.is_some() { vector.with_z(0.0) } else { vector }
    }

    /// A body's velocity with its share of the wind.
    #[inline]
    pub fn over_ground(self, velocity: DVec3, wind: impl FnOnce() -> DVec3) -> DVec3 {
        if self.drift > 0.0 { velocity + self.level(wind()) * self.drift } else { velocity }
    }
}

/// Where actors are put.
#[derive(Clone, Debug)]
pub struct Place {
    pub region: Region,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Region {
    Anywhere,
    Box { centre: DVec3, size: DVec3 },
    Ball { centre: DVec3, radius: f64 },
    At(Quantity),
}

impl Reader<'_> {
    pub fn kinds(
        &mut self,
        top: &Table<'_>,
        beside: Beside<'_>,
        library: &mut Library,
    ) -> Vec<Kind> {
        let entries = self.named(top.get("actors")).into_iter().enumerate();
        entries
            .map(|(index, (name, entry))| self.kind(name, entry, index, beside, library))
            .collect()
    }

    fn kind(
        &mut self,
        name: &Name,
        entry: Entry<'_>,
        index: usize,
        beside: Beside<'_>,
        library: &mut Library,
    ) -> Kind {
        let table = self.table(Some(entry), &[KEYS, &physique::KEYS].concat());
        let own = self.fractional.iter().filter(|key| key.len() == 4 && key[1] == name.text);
        let instance = Instance {
            fractional: own.map(|key| key[3].clone()).collect(),
            later_params: Vec::new(),
            ranged: Vec::new(),
            process: self.text(table.get("process")),
            params: self.overrides(table.get("params")),
            vars: self.overrides(table.get("vars")),
        };
        if instance.process.is_some() || !instance.params.is_empty() || !instance.vars.is_empty() {
            self.required(&table, "spec");
        }
        self.exclusive(&table, "from", "count");
        self.exclusive(&table, "from", "layout");
        self.exclusive(&table, "at", "layout");
        let (from, tracking) = self.roster(&table).unzip();
        if table.get("skip_columns").or(table.get("decimal_mark")).is_some()
            && table.get("replay").is_none()
        {
            self.required(&table, "from");
        }
        let skipped = self.one_or_more(table.get("skip_columns"));
        let mark = self.choice(table.get("decimal_mark"), "decimal mark", &[".", ","]);
        Kind {
            name: name.clone(),
            spec: self.text(table.get("spec")),
            instance,
            count: if from.is_some() { 0 } else { self.headcount(&table) },
            from,
            tracking: tracking.flatten(),
            skip_columns: skipped.into_iter().filter_map(|it| self.text(Some(it))).collect(),
            decimal_mark: mark.map(|mark| [Mark::Point, Mark::Comma][mark]),
            place: self.place(&table).unwrap_or(Place {
                region: Region::Anywhere,
                span: table.get("count").map_or(name.span, Entry::span),
            }),
            is_on_lattice: self.is_on_lattice(&table),
            is_in_rows: self.choice(table.get("layout"), "layout", &["random", "grid"]) == Some(1),
            heading: self.quantity(table.get("heading"), Rule::Vector),
            speed: self.quantity(table.get("speed"), Rule::NotNegative),
            mass: self.quantity(table.get("mass"), Rule::Positive),
            radius: self.quantity(table.get("radius"), Rule::NotNegative),
            max_speed: self.quantity(table.get("max_speed"), Rule::NotNegative),
            max_turn: self.quantity(table.get("max_turn"), Rule::NotNegative),
            gait: self.gait(&table),
            physique: self.physique(&table),
            colour: self.colour_or_next(&table, index),
            trails: self
                .count(table.get("trails"), limits::TRAILS)
                .unwrap_or(if super::looks::is_on_lattice(&table) { 0 } else { 3 })
                as usize,
            look: self.look(&table, beside, library),
        }
    }

    fn is_on_lattice(&mut self, table: &Table<'_>) -> bool {
        let is_on_lattice = self.flag(table.get("lattice")).unwrap_or(false);
        let keys = ["speed", "radius", "walks", "drift"].into_iter().chain(physique::KEYS);
        for (key, entry) in
            keys.filter_map(|key| Some((key, table.get(key)?))).filter(|_| is_on_lattice)
        {
            let message = format!("a kind on the lattice has no `{key}`");
            self.error::<()>(
                entry.span(),
                message,
                "remove it: each actor has a voxel, and moves by `hop!`",
            );
        }
        is_on_lattice
    }

    fn gait(&mut self, table: &Table<'_>) -> Gait {
        let walks = self.flag(table.get("walks")).unwrap_or(false);
        let step_height = self.number(table.get("step_height"), Rule::NotNegative);
        if let Some(entry) = table.get("walks").filter(|_| walks && self.world.planar) {
            let hint = "remove `walks`, or give `world.size` three numbers";
            self.error::<()>(entry.span(), "a plane has no ground to walk on", hint);
        }
        if let Some(entry) = table.get("step_height").filter(|_| table.get("walks").is_none()) {
            self.error::<()>(
                entry.span(),
                "only a body that walks takes steps",
                "add `walks = true`",
            );
        }
        let height = self.number(table.get("height"), Rule::Positive).unwrap_or(0.0);
        if let Some(entry) = table.get("height").filter(|_| table.get("walks").is_none()) {
            let hint = "add `walks = true`, or give its `radius`";
            self.error::<()>(entry.span(), "only a body that walks has a height", hint);
        }
        let drift = self.number(table.get("drift"), Rule::NotNegative).unwrap_or(0.0);
        if let Some(entry) = table.get("drift").filter(|_| drift > 1.0) {
            self.error::<()>(
                entry.span(),
                "a share is at most 1",
                "1 goes with the wind, and 0 ignores it",
            );
        }
        Gait { step_height: walks.then(|| step_height.unwrap_or(self.world.voxel)), height, drift }
    }

    pub fn headcount(&mut self, table: &Table<'_>) -> usize {
        self.count(table.get("count"), limits::IDS.into()).unwrap_or(1) as usize
    }

    fn overrides(&mut self, entry: Option<Entry<'_>>) -> Vec<(Name, Expression)> {
        self.named(entry)
            .into_iter()
            .filter_map(|(name, value)| Some((name.clone(), self.expression(value.item)?)))
            .collect()
    }

    /// A table's `at` or `region`, if it has one.
    pub fn place(&mut self, table: &Table<'_>) -> Option<Place> {
        self.exclusive(table, "region", "at");
        if let Some(at) = table.get("at") {
            return Some(Place {
                region: Region::At(self.quantity(Some(at), Rule::Position(self.world))?),
                span: at.span(),
            });
        }
        let table = self.table(Some(table.get("region")?), &["at", "size", "radius"]);
        self.exclusive(&table, "size", "radius");
        let middle = self.world.size.unwrap_or_default() / 2.0;
        let centre = self.vector(table.get("at"), Rule::Position(self.world)).unwrap_or(middle);
        let region = if table.get("radius").is_some() {
            Region::Ball { centre, radius: self.number(table.get("radius"), Rule::NotNegative)? }
        } else {
            let size = self.required(&table, "size");
            Region::Box { centre, size: self.vector(size, Rule::Size)? }
        };
        Some(Place { region, span: table.span() })
    }

    pub fn kind_or_tag(&mut self, entry: Option<Entry<'_>>) -> Option<u32> {
        let targets = self.vocabulary.targets.iter().take_while(|target| !target.kinds.is_empty());
        let names: Vec<_> = targets.map(|target| target.name.clone()).collect();
        self.choice(entry, "kind", &names).map(|index| index as u32)
    }
}
