//! `[wind]`, `[[inlets]]` and `[[outlets]]`.

use super::quantity::Rule;
use super::reader::{Entry, Reader, Table};
use super::wind_field::{Beside, WindFiles};
use crate::base::diagnostic::Span;
use crate::base::limits;
use crate::space::Bounds;
use crate::wind::{Draught, Meander, Patch, Swing, Vent, Wind};
use glam::DVec3;
use std::f64::consts::PI;

/// Voxels along a meander's bend, at least.
const SHORTEST_BEND: f64 = 4.0;

/// Where a scene speaks of its wind.
#[derive(Clone, Default)]
pub struct WindSpans {
    pub whole: Span,
    pub field: Span,
    /// For each vent.
    pub vents: Vec<Span>,
}

impl Reader<'_> {
    /// It follows the solids. The faces that are open to it are for the scents to say.
    pub fn wind(
        &mut self,
        top: &Table<'_>,
        beside: Beside<'_>,
        files: &mut WindFiles,
    ) -> (Wind, WindSpans) {
        let table = self.table(top.get("wind"), &["velocity", "field", "gusts", "meander"]);
        let has_source = table.get("field").or(top.get("inlets")).or(top.get("outlets")).is_some();
        if table.item().is_some() && (!has_source || table.get("meander").is_some()) {
            self.required(&table, "velocity");
        }
        let gusts = self.table(table.get("gusts"), &["strength", "interval"]);
        let mut wind = Wind {
            velocity: self.vector(table.get("velocity"), Rule::Vector).unwrap_or_default(),
            field: table.get("field").and_then(|entry| self.wind_field(entry, beside, files)),
            gusts: self.swing(&gusts, "strength", 1.0, "give a share from 0 to 1"),
            meander: self.meander(table.get("meander")),
            ..Wind::default()
        };
        let (vents, spans): (Vec<_>, Vec<_>) = self.vents(top).into_iter().unzip();
        wind.openings.vents = vents.into();
        let whole =
            table.item().map(|item| item.span).or(spans.first().copied()).unwrap_or(top.span());
        (
            wind,
            WindSpans { whole, field: table.get("field").map_or(whole, Entry::span), vents: spans },
        )
    }

    fn swing(&mut self, table: &Table<'_>, key: &str, limit: f64, hint: &str) -> Option<Swing> {
        table.item()?;
        let size = self.required(table, key);
        let interval = self.required(table, "interval");
        let interval = self.number(interval, Rule::Positive);
        let most = self.number(size, Rule::NotNegative)?;
        if most as f32 > limit as f32 {
            return self.error(size?.span(), format!("{most} is too much for `{key}`"), hint);
        }
        Some(Swing { most, interval: interval? })
    }

    fn meander(&mut self, entry: Option<Entry<'_>>) -> Option<Meander> {
        let table = self.table(entry, &["angle", "interval", "length"]);
        let length = self.number(table.get("length"), Rule::Positive);
        let least = SHORTEST_BEND * self.world.voxel;
        if length.is_some_and(|length| length < least) {
            let message = format!("a bend must be at least {SHORTEST_BEND} voxels long");
            let hint = format!("give {least} or more, or use smaller voxels");
            self.error::<()>(table.get("length")?.span(), message, hint);
        }
        let hint = "give at most half a turn, in radians or as in `\"30deg\"`";
        Some(Meander { angle: self.swing(&table, "angle", PI, hint)?, length })
    }

    fn vents(&mut self, top: &Table<'_>) -> Vec<(Vent, Span)> {
        let mut vents = Vec::new();
        for entry in self.list(top.get("inlets")) {
            let table =
                self.table(Some(entry), &["name", "solid", "at", "size", "speed", "velocity"]);
            self.exclusive(&table, "speed", "velocity");
            let draught = match table.get("velocity") {
                Some(velocity) => self.vector(Some(velocity), Rule::Vector).map(Draught::Velocity),
                None => {
                    let speed = self.required(&table, "speed");
                    self.number(speed, Rule::NotNegative).map(Draught::Speed)
                }
            };
            vents.extend(
                self.patch(&table)
                    .zip(draught)
                    .map(|(patch, draught)| (Vent { patch, draught }, entry.span())),
            );
        }
        for entry in self.list(top.get("outlets")) {
            let table = self.table(Some(entry), &["name", "solid", "at", "size", "speed"]);
            let speed = self.number(table.get("speed"), Rule::NotNegative);
            let draught = speed.map_or(Draught::Free, |speed| Draught::Speed(-speed));
            vents.extend(self.patch(&table).map(|patch| (Vent { patch, draught }, entry.span())));
        }
        vents
    }

    fn patch(&mut self, table: &Table<'_>) -> Option<Patch> {
        self.text(table.get("name"));
        self.exclusive(table, "solid", "at");
        self.exclusive(table, "solid", "size");
        if table.get("solid").is_some() {
            let targets = self.vocabulary.targets.iter().filter(|it| !it.materials.is_empty());
            let (names, materials): (Vec<_>, Vec<_>) =
                targets.map(|target| (target.name.clone(), target.materials.clone())).unzip();
            return Some(Patch::Solid(
                materials[self.choice(table.get("solid"), "solid", &names)?].clone(),
            ));
        }
        if table.get("at").is_none() {
            let hint = "name a `solid`, or give a patch of a wall by `at` and `size`";
            return self.error(table.span(), "this does not say where it is", hint);
        }
        let at = self.vector(table.get("at"), Rule::Vector);
        let size = self.required(table, "size");
        Some(Patch::Box(self.voxel_box(at?, size?)?))
    }

    /// A box about a point, in voxels. An end that is a voxel's centre but for rounding is made so.
    pub fn voxel_box(&mut self, at: DVec3, size: Entry<'_>) -> Option<Bounds> {
        let half = 0.5 * self.vector(Some(size), Rule::Size)?;
        let [low, high] =
            [at - half, at + half].map(|end| (end / self.world.voxel * 1e6).round() / 1e6);
        let sides =
            (high - low + 8.0).with_z(if self.world.planar { 1.0 } else { high.z - low.z + 8.0 });
        let farthest = low.abs().max(high.abs()).max_element();
        if sides.element_product() > limits::WIND_VOXELS as f64
            || farthest > limits::VOXEL_COORDINATE.into()
        {
            let message =
                format!("this box has over {} voxels, or lies too far out", limits::WIND_VOXELS);
            return self.error(size.span(), message, "make it smaller, or use larger voxels");
        }
        Some(Bounds { low, high })
    }
}
