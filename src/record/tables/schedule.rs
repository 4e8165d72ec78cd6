//! How often each table gets rows, where the scene does not say.
//!
//! The choice is made once, from a rough price of a tick and of a row. It reads no clock, so the
//! same scene gives the same tables on any machine.

use crate::lang::{Action, Type};
use crate::runtime::Simulation;
use crate::scene::{Scene, Topic, Wanted};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

/// The share of a run's time that one table may take.
const SHARE: f64 = 0.025;
/// The nanoseconds that it may take in any case, so that a small run is recorded whole.
const UNNOTICED: f64 = 2e7;
/// Nanoseconds: a tick with nobody in it, and the step of an actor of each sort.
const TICK: f64 = 2000.0;
const PLAIN_STEP: f64 = 10.0;
const SENSING_STEP: f64 = 80.0;
const SEEING_STEP: f64 = 2000.0;
/// Nanoseconds: a row of an actor or a voxel, a probe, and a voxel in a ledger.
const ROW: f64 = 200.0;
const PROBE: f64 = 150.0;
const LEDGER_VOXEL: f64 = 1.0;
/// Nanoseconds: each column of an array in a row.
const ARRAY_CELL: f64 = 10.0;
/// The trajectories leave out a longer array, unless the scene names it.
pub const LONGEST_ARRAY: usize = 64;
/// A metric is thinned only if it costs this many ticks, and this many nanoseconds.
const DEAR_TICKS: f64 = 10.0;
const DEAR: f64 = 1e5;
/// A scent grows as it spreads, so the tables that read all of it have these intervals at most.
/// They come more often only if that would go unnoticed with every voxel full.
const LEDGERS_EVERY: u64 = 200;
const SCENTS_EVERY: u64 = 100;
/// Actors in a frame of the trajectories, and rows of them and of probes in a whole run.
const ACTORS: usize = 10_000;
const TRAJECTORY_ROWS: f64 = 1e7;
const PROBE_ROWS: f64 = 1e6;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rate {
    /// Ticks.
    pub every: u64,
    /// Ids.
    pub one_in: u32,
    /// In a frame.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub most_actors: Option<usize>,
    /// The rows that there is room for in `every` ticks. Larger frames come less often.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub room: Option<u64>,
    /// The ticks between two values of each metric that is too dear to be in every row.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub metrics: BTreeMap<String, u64>,
    /// The vars that are left out for their length.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub arrays: BTreeSet<String>,
}

impl Rate {
    /// The ticks between frames of so many rows. It doubles, so fewer frames are some of the more.
    pub fn interval(&self, rows: usize) -> u64 {
        let crowding = self.room.map_or(1, |room| (rows as u64).div_ceil(room.max(1)));
        self.every.saturating_mul(crowding.next_power_of_two())
    }
}

/// By the table's name.
pub type Schedule = BTreeMap<String, Rate>;

pub fn schedule(simulation: &Simulation) -> Schedule {
    let tables = simulation.scene().recording.tables.iter();
    tables.map(|wanted| (wanted.topic.name().into(), rate(simulation, wanted))).collect()
}

fn rate(simulation: &Simulation, wanted: &Wanted) -> Rate {
    let scene = simulation.scene();
    let ticks = scene.run.ticks as f64;
    let unnoticed = UNNOTICED / ticks.max(1.0);
    let budget = unnoticed.max(SHARE * price_of_tick(simulation));
    let for_voxels = |fields: usize, price: f64| {
        round_up(fields as f64 * most_voxels(scene) * price / unnoticed)
    };
    let populations = simulation.view().populations().iter();
    let is_chosen = |kind| wanted.kinds.as_ref().is_none_or(|kinds| kinds.contains(&(kind as u32)));
    let actors: f64 = populations
        .filter(|population| is_chosen(population.kind))
        .map(|population| population.census() as f64)
        .sum();
    let programs = simulation.model().programs.iter().enumerate();
    let vars = programs.filter(|(kind, _)| is_chosen(*kind)).flat_map(|(_, program)| &program.vars);
    let mut arrays = BTreeSet::new();
    let mut widths = BTreeMap::new();
    for var in vars.filter(|var| wanted.topic == Topic::Trajectories && var.field.is_some()) {
        match &wanted.names {
            None if var.ty.elements().1 > LONGEST_ARRAY => _ = arrays.insert(var.name.clone()),
            Some(names) if names.iter().all(|name| name.text != var.name) => {}
            _ => {
                let width = widths.entry(&var.name).or_insert(0.0);
                *width = array_cells(var.ty).max(*width);
            }
        }
    }
    // A row with arrays counts as several.
    let weight = 1.0 + widths.values().sum::<f64>() * ARRAY_CELL / ROW;
    // Whoever asks for an interval or for kinds gets every actor of them.
    let is_open = wanted.topic == Topic::Trajectories && wanted.every.is_none();
    let most_actors =
        (is_open && wanted.kinds.is_none() && wanted.one_in.is_none()).then_some(ACTORS);
    let one_in = wanted.one_in.unwrap_or(1);
    let every = match (wanted.topic, wanted.every) {
        (Topic::Events, _) => 1,
        (_, Some(every)) => every,
        (Topic::Trajectories, _) => {
            let most = most_actors.map_or(f64::INFINITY, |most| most as f64);
            let rows = (actors / one_in as f64).clamp(1.0, most) * weight;
            round_up(((rows * ROW + actors) / budget).max(rows * ticks / TRAJECTORY_ROWS))
        }
        (Topic::Metrics, _) => 1,
        (Topic::Probes, _) => {
            round_up((scene.probes.len() as f64 * PROBE / budget).max(ticks / PROBE_ROWS))
        }
        (Topic::Ledgers, _) => {
            let for_rows = round_up(scene.scents.len() as f64 * ROW / budget);
            for_voxels(scene.scents.len(), LEDGER_VOXEL).max(for_rows).min(LEDGERS_EVERY)
        }
        (Topic::Scents, _) => for_voxels(scene.scents.len(), ROW).min(SCENTS_EVERY),
        (Topic::Layers, _) => for_voxels(scene.layers.len(), ROW).min(SCENTS_EVERY),
    };
    let room = is_open
        .then(|| (TRAJECTORY_ROWS / weight * every as f64 / ticks.max(every as f64)).ceil() as u64);
    let is_left_to_us = wanted.topic == Topic::Metrics && wanted.every.is_none();
    let metrics = if is_left_to_us { dear_metrics(simulation, wanted) } else { BTreeMap::new() };
    Rate { every, one_in: one_in as u32, most_actors, room, metrics, arrays }
}

/// In a world without bounds, those that a scent reaches at a voxel in each tick.
fn most_voxels(scene: &Scene) -> f64 {
    let across = 2.0 * (scene.run.warmup + scene.run.ticks) as f64 + 1.0;
    let unbounded = (0..scene.world.axes()).map(|_| across).product();
    scene.world.voxels().map_or(unbounded, |voxels| voxels.as_dvec3().element_product())
}

/// The columns of an array, and 0 for anything else.
fn array_cells(ty: Type) -> f64 {
    match ty.elements() {
        _ if !ty.is_array() => 0.0,
        (Type::Vector, len) => 3.0 * len as f64,
        (_, len) => len as f64,
    }
}

/// Each with an interval at which it costs about as much as the ticks do.
fn dear_metrics(simulation: &Simulation, wanted: &Wanted) -> BTreeMap<String, u64> {
    let tick = price_of_tick(simulation);
    let prices = simulation.model().measures.prices(simulation.view());
    let is_recorded = |name: &String| {
        wanted.names.as_ref().is_none_or(|names| names.iter().any(|it| it.text == *name))
    };
    let names = simulation.scene().metrics.iter().map(|(name, _)| name.text.clone());
    let dear = names
        .zip(prices)
        .zip(simulation.model().vocabulary.measures.iter())
        .map(|((name, price), (_, ty))| (name, price + array_cells(*ty) * ARRAY_CELL))
        .filter(|(name, price)| is_recorded(name) && *price > DEAR.max(DEAR_TICKS * tick));
    dear.map(|(name, price)| (name, round_up(price / tick))).collect()
}

fn price_of_tick(simulation: &Simulation) -> f64 {
    let model = simulation.model();
    let price = |kind: usize| {
        let mut actions = model.programs[kind].actions();
        match () {
            () if model.scene.kinds[kind].spec.is_none() => 0.0,
            () if model.casts_rays(kind) => SEEING_STEP,
            () if actions.any(|(action, _)| matches!(action, Action::Sense { .. })) => SENSING_STEP,
            () => PLAIN_STEP,
        }
    };
    let populations = simulation.view().populations().iter();
    let air = if model.scene.scents.is_empty() { 0.0 } else { 10.0 * TICK };
    TICK + air
        + populations
            .map(|population| population.census() as f64 * price(population.kind))
            .sum::<f64>()
}

/// The first of 1, 2, 5, 10, 20 and so on that is no less.
fn round_up(least: f64) -> u64 {
    let mut round = (0..10).flat_map(|power| [1, 2, 5].map(|digit| digit * 10u64.pow(power)));
    round.find(|number| *number as f64 >= least).unwrap_or(crate::base::limits::TICKS)
}
