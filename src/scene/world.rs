//! What the rest of a scene builds on: its names, `[params]`, `[world]` and `[run]`.

use super::document::{Data, Item};
use super::quantity::Rule;
use super::reader::{Entry, Reader, Table};
use super::script::Formula;
use crate::base::diagnostic::{Diagnostic, Span, suggest_or_list};
use crate::base::limits;
use crate::lang::{Target, Type, Value};
use crate::space::{Boundary, World};
use glam::DVec3;

const BOUNDARIES: [(&str, Boundary); 3] =
    [("wall", Boundary::Wall), ("open", Boundary::Open), ("wrap", Boundary::Wrap)];

#[derive(Clone, Copy, Debug)]
pub struct Run {
    pub ticks: u64,
    pub seed: u64,
    /// Ticks for which scent spreads before tick 0.
    pub warmup: u64,
    /// Ticks.
    pub checkpoint_every: Option<u64>,
    /// The longest that a run goes without a checkpoint, by the wall clock.
    pub checkpoint_seconds: f64,
    /// A run that grows past any of these stops, between two ticks.
    pub max_actors: u64,
    pub max_values: u64,
    pub max_scent_voxels: u64,
}

impl Run {
    pub const FEWER_VALUES: &str = "use fewer actors or vars, or raise `run.max_values`";

    /// The changes to a scene that let it grow as far as the fixed limits.
    pub fn without_bounds() -> [String; 3] {
        let actors = format!("run.max_actors={}", limits::IDS);
        [actors, "run.max_values=1e12".into(), "run.max_scent_voxels=1e12".into()]
    }

    /// Why the actors cannot hold so many values, if they cannot. Twice the bound leaves a population
    /// that doubles the room to finish its tick, and to stop with a checkpoint.
    pub fn overload(&self, values: u64, now: u64) -> Option<String> {
        let bound = self.max_values;
        (values > bound.saturating_mul(2)).then(|| {
            format!(
                "at tick {now}, the actors would hold over twice `run.max_values`, which is {bound}"
            )
        })
    }
}

impl Reader<'_> {
    /// Gathers the kinds, tags and scents, which any expression may name.
    pub fn learn_names(&mut self, top: &Table<'_>) {
        let kinds = self.named(top.get("actors"));
        if let Some((name, _)) = kinds.get(limits::KINDS) {
            self.error::<()>(
                name.span,
                format!("a scene has at most {} kinds", limits::KINDS),
                "tell actors apart by a `var`",
            );
        }
        for (index, (name, _)) in (0..).zip(&kinds) {
            self.identifier(name);
            self.vocabulary.targets.push(Target {
                name: name.text.clone(),
                kinds: vec![index],
                materials: Vec::new(),
            });
        }
        for (index, (_, kind)) in (0..).zip(&kinds) {
            for tag in self.one_or_more(kind.item.get("tags").map(Into::into)) {
                let Some(tag) = self.text(Some(tag)) else { continue };
                self.identifier(&tag);
                if kinds.iter().any(|(name, _)| name.text == tag.text) {
                    self.error::<()>(
                        tag.span,
                        format!("`{}` is a kind already", tag.text),
                        "give the tag another name",
                    );
                }
                let members = &mut self.vocabulary.target_named(&tag.text).kinds;
                members.extend((!members.contains(&index)).then_some(index));
            }
        }
        for (name, _) in self.named(top.get("scents")) {
            self.identifier(name);
            self.vocabulary.scents.push(name.text.clone());
        }
        match top.get("run").and_then(|run| run.item.get("seed")) {
            Some(Item { data: Data::Integer(seed), .. }) if u64::try_from(*seed).is_ok() => {
                self.seed = *seed as u64
            }
            Some(other) => {
                _ = self.error::<()>(
                    other.span,
                    "this is not a seed",
                    "give a whole number from 0 to 2⁶⁴ − 1",
                )
            }
            None => {}
        }
    }

    /// A param may use any other, so they are read over and over until no more can be.
    pub fn params(&mut self, top: &Table<'_>) {
        let mut waiting = self.named(top.get("params"));
        for (name, _) in &waiting {
            self.identifier(name);
            if name.span.file != top.span().file
                && !top.item().is_some_and(|scene| mentions(scene, &name.text))
            {
                let own = waiting.iter().filter(|(other, _)| other.span.file == top.span().file);
                let hint = suggest_or_list(&name.text, own.map(|(other, _)| other.text.as_str()));
                self.error::<()>(
                    name.span,
                    format!("nothing in the scene uses a param `{}`", name.text),
                    hint,
                );
            }
        }
        let errors = self.errors.len();
        loop {
            let before = waiting.len();
            self.errors.truncate(errors);
            waiting.retain(|(name, entry)| {
                let key = format!("params.{}", name.text);
                let value = self.noting_draws(&key, |reader| reader.value(Some(*entry), Rule::Any));
                let Some((mut value, mut ty)) = value else { return true };
                if ty == Type::Integer
                    && self.fractional.iter().any(|it| it[..] == ["params", &name.text])
                {
                    (value, ty) = (Value::Number(value.number()), Type::Number);
                }
                if self.is_in_radians(&entry.item.data) {
                    self.angles.push(name.text.clone());
                }
                self.vocabulary.settings.push((name.text.clone(), ty, value));
                false
            });
            if waiting.len() == before {
                break;
            }
        }
    }

    /// A stored run keeps the size that it had.
    pub fn world(&mut self, top: &Table<'_>, is_stored: bool) -> (World, f64) {
        let table =
            self.table(top.get("world"), &["size", "dimensions", "boundary", "voxel", "dt"]);
        let sides = self.list(table.get("size"));
        let mut size = DVec3::ZERO;
        for (axis, side) in sides.iter().enumerate().take(3) {
            size[axis] = self.number(Some(*side), Rule::Positive).unwrap_or(1.0);
        }
        if let Some(size) = table.get("size").filter(|_| !matches!(sides.len(), 2 | 3)) {
            self.error::<()>(
                size.span(),
                "a world's size has two or three numbers",
                "leave it out for a world without bounds",
            );
        }
        let dimensions = self.count(table.get("dimensions"), 3).map(|count| count as usize);
        if let Some(entry) = table.get("dimensions").filter(|_| {
            dimensions.is_some_and(|count| count < 2 || !sides.is_empty() && count != sides.len())
        }) {
            self.error::<()>(
                entry.span(),
                "this does not fit the world",
                "give 2 or 3, as many as `size` has numbers",
            );
        }
        if let (Some(boundary), None) = (table.get("boundary"), table.get("size")) {
            self.error::<()>(
                boundary.span(),
                "a world without bounds has no boundary",
                "give it a `size`, or remove this",
            );
        }
        let boundary = self.boundary(table.get("boundary"), sides.len());
        self.world = World {
            planar: dimensions.unwrap_or(sides.len()) == 2,
            size: table.get("size").map(|_| size),
            boundary,
            voxel: self.number(table.get("voxel"), Rule::Positive).unwrap_or(1.0),
        }
        .bounded_by(boundary);
        if let Some(entry) = table.get("size").filter(|_| !is_stored && has_voxels(top)) {
            self.round_to_voxels(entry.span());
        }
        let dt = self.number(table.get("dt"), Rule::Positive).unwrap_or(1.0);
        let words = &mut self.vocabulary;
        words.knows_world = true;
        words.planar = self.world.planar;
        words.dt = dt;
        words.extent = self.world.size.unwrap_or_default();
        words.period = self.world.period().unwrap_or_default();
        words.voxel = self.world.voxel;
        (self.world, dt)
    }

    /// One word for every axis, or a list with one for each of so many.
    fn boundary(&mut self, entry: Option<Entry<'_>>, axes: usize) -> [Boundary; 3] {
        let words: Vec<_> = (self.one_or_more(entry).into_iter())
            .map(|word| self.choice(Some(word), "boundary", &BOUNDARIES.map(|pair| pair.0)))
            .map(|choice| BOUNDARIES[choice.unwrap_or(0)].1)
            .collect();
        if let Some(list) = entry.filter(|entry| matches!(entry.item.data, Data::List(_)))
            && matches!(axes, 2 | 3)
            && words.len() != axes
        {
            self.error::<()>(
                list.span(),
                format!("the world has {axes} axes, and this list has {}", words.len()),
                "give a word for each number of `size`, or one word without brackets",
            );
        }
        [0, 1, 2].map(|axis| words.get(axis).or(words.first()).copied().unwrap_or(Boundary::Wall))
    }

    /// A part of a voxel would hold the scent of a whole one, and leave a gap beside a solid that
    /// spans the world. So the sides are rounded as shapes are.
    fn round_to_voxels(&mut self, span: Span) {
        let Some(asked) = self.world.walls() else { return };
        let voxel = self.world.voxel;
        let mut size = asked;
        for axis in self.world.walled_axes() {
            let voxels = asked[axis] / voxel;
            // At a tie it goes down, where a solid of the same size is sure to reach.
            let whole = (voxels - 0.5).ceil().max(1.0);
            if (voxels - whole).abs() > 1e-12 * whole {
                // Twelve digits make 3 × 0.1 into 0.3.
                size[axis] = format!("{:.12e}", whole * voxel).parse().unwrap_or(whole * voxel);
            }
        }
        if size != asked {
            self.world.size = Some(size);
            self.rounded = Some(Diagnostic::new(
                span,
                format!(
                    "the world's size is rounded to whole voxels: {}",
                    written_size(self.world)
                ),
                format!("make each side a multiple of `world.voxel`, which is {voxel}"),
            ));
        }
    }

    pub fn run(&mut self, top: &Table<'_>) -> (Run, Option<Formula>) {
        let table = self.table(
            top.get("run"),
            &[
                "ticks",
                "seed",
                "warmup",
                "until",
                "checkpoint_every",
                "checkpoint_seconds",
                "max_actors",
                "max_values",
                "max_scent_voxels",
            ],
        );
        let ticks = self.count(table.get("ticks"), limits::TICKS).unwrap_or(1000);
        let warmup = self.count(table.get("warmup"), limits::TICKS).unwrap_or(0);
        let until = table.get("until").and_then(|entry| self.formula(entry));
        let checkpoint_every = self.interval(table.get("checkpoint_every"), limits::TICKS);
        let checkpoint_seconds =
            self.number(table.get("checkpoint_seconds"), Rule::Positive).unwrap_or(300.0);
        let max_actors =
            self.count(table.get("max_actors"), limits::IDS.into()).unwrap_or(limits::POPULATION);
        let max_values = self.count(table.get("max_values"), u64::MAX).unwrap_or(limits::VALUES);
        let max_scent_voxels =
            self.count(table.get("max_scent_voxels"), u64::MAX).unwrap_or(limits::SCENT_VOXELS);
        let seed = self.seed;
        (
            Run {
                ticks,
                seed,
                warmup,
                checkpoint_every,
                checkpoint_seconds,
                max_actors,
                max_values,
                max_scent_voxels,
            },
            until,
        )
    }

    /// Solids and scent need a world that voxels can number, and that wraps at a voxel's face.
    pub fn fits_voxels(&mut self, top: &Table<'_>) {
        let (Some(size), Some(item)) =
            (self.world.size, top.get("world").and_then(|world| world.item.get("size")))
        else {
            return;
        };
        let voxels = size / self.world.voxel;
        if voxels.max_element() > f64::from(limits::VOXEL_COORDINATE) {
            self.error::<()>(
                item.span,
                format!("this is over {} voxels across", limits::VOXEL_COORDINATE),
                "use larger voxels",
            );
        } else if let Some(lap) = self.world.period().map(|period| period / self.world.voxel)
            && !lap.abs_diff_eq(lap.round(), 1e-9 * lap.max_element())
        {
            let message =
                "a wrapped world with solids or scent must be a whole number of voxels across";
            self.error::<()>(
                item.span,
                message,
                format!("make each side a multiple of `voxel`, which is {}", self.world.voxel),
            );
        }
    }
}

/// As a scene writes it.
pub fn written_size(world: World) -> String {
    format!("{:?}", &world.size.unwrap_or_default().to_array()[..world.axes()])
}

fn has_voxels(top: &Table<'_>) -> bool {
    top.get("solids").is_some_and(|solids| !solids.item.items().is_empty())
        || top.get("inlets").or(top.get("outlets")).is_some()
        || top.get("scents").is_some_and(|scents| !scents.item.entries().is_empty())
}

fn mentions(scene: &Item, name: &str) -> bool {
    let mut found = false;
    let is_in = |text: &str| {
        text.split(|letter: char| !letter.is_alphanumeric() && letter != '_')
            .any(|word| word == name)
    };
    scene.walk(&mut |item| found |= item.text().is_some_and(is_in));
    found
}
