//! The migration from format 1, whose state was one run of values in a fixed order.
//!
//! That format held references as rows, control states as the type checker's numbers, and vars in
//! 32 bits. The types here are as it had them, and must not change.

use super::COUNTS;
use crate::actor::saving::{SavedConfig, SavedControl, control_of};
use crate::atlas::Atlas;
use crate::base::archive::{CorruptState, Restorer, Saver, Sections, fits};
use crate::environment::saving::{self as sections, SavedBodies, SavedMessage};
use crate::environment::{Column, Payload};
use crate::lang::precision::halves;
use crate::lang::{NOBODY, Precision, Program, Type, Value};
use crate::model::Model;
use crate::model::metrics::saving::{METRICS, SavedMetrics};
use crate::model::saving::EVENTS;
use crate::ports::{DeviceKey, OccupancyMap, Route, RouteRequest, section_of};
use crate::space::neighbours::Points;
use crate::space::{Goal, NoRoute};
use glam::DVec3;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

const ROW_BITS: u32 = 25;
/// The columns that came before the vars, with their lanes.
const BODY: [(&str, usize); 11] = [
    ("velocity", 3),
    ("heading", 3),
    ("pace", 1),
    ("mass", 1),
    ("radius", 1),
    ("max_speed", 1),
    ("max_turn", 1),
    ("spin", 3),
    ("bank", 1),
    ("tail_beat", 1),
    ("tail_phase", 1),
];

#[derive(Deserialize)]
enum Setting {
    Event { _event: usize, _change: usize, _value: Option<Value> },
    Fork { _change: String },
}

#[derive(Deserialize)]
struct Message {
    to: u32,
    signal: u32,
    sender: u32,
    loudness: f32,
    value: [u32; 3],
}

#[derive(Deserialize)]
struct Population {
    ids: Vec<u32>,
    positions: Points,
    columns: Vec<Column>,
    _grid: ([f64; 3], [f64; 3], [i64; 3], Vec<u32>),
    living: usize,
    _between_ticks: (usize, bool, Vec<u32>, bool),
    widest: f32,
}

#[derive(Deserialize)]
struct PlannedRoute {
    goal: DVec3,
    clearance: f64,
    leg: Option<f64>,
    budget: u32,
    points: Vec<(DVec3, f64)>,
    next: usize,
    failure: Option<NoRoute>,
    searched: u32,
    searches: u32,
}

#[derive(Deserialize)]
enum Config {
    Component { term: u32, slot: u8 },
    Parallel(Vec<Config>),
    Scope(Vec<(u32, Option<u32>)>, Box<Config>),
}

#[derive(Deserialize, PartialEq, Eq, PartialOrd, Ord)]
enum Cell {
    Var(usize),
    Kept(u8, u32),
}

#[derive(Deserialize)]
struct ControlColumns {
    configs: Vec<Config>,
    _rows: usize,
    states: Column,
    kept: BTreeMap<(Cell, usize), Column>,
}

#[derive(Deserialize)]
struct Observer {
    last: BTreeMap<u64, Value>,
    current: BTreeMap<u64, Result<Value, String>>,
    /// -1 stands for no actor.
    ever: BTreeSet<(u64, i64)>,
    broken: Vec<(usize, u64, Option<String>)>,
}

/// The ids of each kind's rows.
struct Ids(Vec<Vec<u32>>);

/// Today's sections, if the state is of format 1.
pub fn migrate(saved: &Sections<'_>, model: &Model) -> Result<Option<Vec<u8>>, CorruptState> {
    saved.open("format-1", 1, |old| {
        let mut new = Saver::default();
        copy::<(Vec<(u32, u64)>, Vec<usize>, Vec<Setting>)>(old, &mut new, EVENTS)?;
        let mut actors = Saver::default();
        let ids = environment(old, &mut new, &mut actors, model)?;
        for (program, kind) in model.programs.iter().zip(&model.scene.kinds) {
            actors.value(&control_of(&kind.name.text), 1, &control(old.take()?, program, &ids)?);
        }
        new.block(0, &actors.0);
        new.value(METRICS, 1, &metrics(old.take()?));
        copy::<(u64, u64, u64, Duration)>(old, &mut new, COUNTS)?;
        Ok(new.0)
    })
}

/// For a value that the first version of its section holds just as format 1 did.
fn copy<T: DeserializeOwned>(
    old: &mut Restorer<'_>,
    new: &mut Saver,
    name: &str,
) -> Result<(), CorruptState> {
    copy_as_far_as(old, new, name, |old| old.take::<T>().map(drop))
}

fn copy_as_far_as(
    old: &mut Restorer<'_>,
    new: &mut Saver,
    name: &str,
    skip: impl FnOnce(&mut Restorer<'_>) -> Result<(), CorruptState>,
) -> Result<(), CorruptState> {
    let from = old.0;
    skip(old)?;
    new.section(name, 1, |new| new.put_bytes(&from[..from.len() - old.0.len()]));
    Ok(())
}

/// What is any one actor's goes to `actors`.
fn environment(
    old: &mut Restorer<'_>,
    new: &mut Saver,
    actors: &mut Saver,
    model: &Model,
) -> Result<Ids, CorruptState> {
    let voxel_updates: u64 = old.take()?;
    copy::<(u64, u64, u32)>(old, new, sections::CLOCK)?;
    let messages: Vec<Message> = old.take()?;
    let catches: Vec<[u32; 2]> = old.take()?;
    copy::<BTreeMap<DeviceKey, Vec<f32>>>(old, actors, &section_of("olfaction"))?;
    copy::<BTreeMap<DeviceKey, OccupancyMap>>(old, actors, &section_of("memory"))?;
    let routes: BTreeMap<DeviceKey, PlannedRoute> = old.take()?;
    let routes: BTreeMap<_, _> = routes.into_iter().map(|(key, old)| (key, route(old))).collect();
    actors.value(&section_of("planner"), 1, &routes);
    copy::<BTreeMap<DeviceKey, Atlas>>(old, actors, &section_of("atlas"))?;
    let intakes: Vec<((u32, u32), f32)> = old.take()?;
    new.value(sections::VOXEL_UPDATES, 1, &voxel_updates);
    actors.value(sections::INTAKES, 1, &intakes);
    copy::<(Vec<u64>, u64)>(old, new, sections::MOVING_SOLIDS)?;

    let populations: Vec<Population> =
        model.programs.iter().map(|_| old.take()).collect::<Result<_, _>>()?;
    let ids = Ids(populations.iter().map(|population| population.ids.clone()).collect());
    for ((population, program), kind) in
        populations.into_iter().zip(&model.programs).zip(&model.scene.kinds)
    {
        actors.value(&sections::bodies_of(&kind.name.text), 1, &bodies(population, program, &ids)?);
    }
    let messages =
        messages.iter().map(|old| message(old, model, &ids)).collect::<Result<Vec<_>, _>>()?;
    actors
        .section(sections::SIGNALS, 1, |new| messages.iter().for_each(|message| new.put(message)));
    let catches: Vec<_> = catches.iter().map(|pair| pair.map(|actor| ids.of(actor))).collect();
    actors.value(sections::CATCHES, 1, &catches);
    let layers_in_a_chunk = if model.scene.world.planar { 1 } else { 8 };
    for scent in &model.vocabulary.scents {
        let skip = |old: &mut Restorer<'_>| skip_scent(old, layers_in_a_chunk);
        copy_as_far_as(old, new, &sections::scent_of(scent), skip)?;
    }
    Ok(ids)
}

fn route(old: PlannedRoute) -> Route {
    let PlannedRoute { goal, clearance, leg, budget, points, next, failure, searched, searches } =
        old;
    let new = Route::new(RouteRequest { goal: Goal::Point(goal), clearance, leg, budget });
    let length = points.first().map_or(0.0, |(_, beyond)| *beyond);
    Route { points, next, length, failure, searched, searches, ..new }
}

fn skip_scent(old: &mut Restorer<'_>, layers_in_a_chunk: usize) -> Result<(), CorruptState> {
    let skip_cloud = |old: &mut Restorer<'_>| {
        let (chunks, ..): (Vec<[i32; 3]>, Vec<bool>, Vec<u32>) = old.take()?;
        (0..layers_in_a_chunk * chunks.len())
            .try_for_each(|_| old.take::<Option<[[f32; 16]; 4]>>().map(drop))
    };
    old.take::<(usize, u64, [f64; 5])>()?;
    skip_cloud(old)?;
    old.take::<Vec<u32>>()?.iter().try_for_each(|_| skip_cloud(old))
}

fn bodies(
    population: Population,
    program: &Program,
    ids: &Ids,
) -> Result<SavedBodies<'static>, CorruptState> {
    let mut columns = population.columns.into_iter();
    let mut next = |lanes| columns.by_ref().take(lanes).collect::<Vec<_>>();
    let body = BODY.map(|(name, lanes)| (name.to_owned(), Cow::from(next(lanes))));
    let mut vars = BTreeMap::new();
    for var in &program.vars {
        let old = next(var.ty.lanes(Precision::Single));
        vars.insert(var.name.clone(), old.iter().flat_map(|it| ids.column(it, var.ty)).collect());
    }
    fits(columns.next().is_none())?;
    Ok(SavedBodies {
        ids: population.ids.into(),
        living: population.living,
        widest: population.widest,
        positions: Cow::Owned(population.positions),
        body: body.into(),
        vars,
    })
}

fn message<'a>(
    old: &Message,
    model: &'a Model,
    ids: &Ids,
) -> Result<SavedMessage<'a>, CorruptState> {
    let (name, ty) = model.vocabulary.signals.get(old.signal as usize).ok_or(CorruptState)?;
    let mut value = Payload::default();
    match ty {
        Some(Type::Actor) => value[0] = ids.of(old.value[0]),
        Some(Type::Number | Type::Vector) => {
            value.copy_from_slice(old.value.map(widened).as_flattened())
        }
        _ => value[0] = old.value[0],
    }
    let to = ids.of(old.to);
    let sender = ids.of(old.sender);
    Ok(SavedMessage { to, signal: name.into(), sender, loudness: old.loudness, value })
}

/// It takes the checker to number terms, locals and channels as it did, which the fixtures test.
fn control(
    old: ControlColumns,
    program: &Program,
    ids: &Ids,
) -> Result<SavedControl<'static>, CorruptState> {
    let mut kept = BTreeMap::new();
    for ((cell, lane), column) in old.kept {
        let Cell::Kept(slot, local) = cell else { return Err(CorruptState) };
        let address = program.addresses().locals.get(local as usize).ok_or(CorruptState)?;
        let columns = ids.column(&column, program.locals[local as usize].1);
        let lanes = lane.saturating_mul(columns.len())..;
        kept.extend(
            columns
                .into_iter()
                .zip(lanes)
                .map(|(it, lane)| ((slot, address.clone(), lane), Cow::Owned(it))),
        );
    }
    let configs = old.configs.iter().map(|old| config(old, program)).collect::<Option<_>>();
    Ok(SavedControl { configs: configs.ok_or(CorruptState)?, states: Cow::Owned(old.states), kept })
}

fn config(old: &Config, program: &Program) -> Option<SavedConfig> {
    let name = |channel: u32| program.channels.get(channel as usize).cloned();
    Some(match old {
        Config::Component { term, slot } => SavedConfig::Component {
            term: program.addresses().terms.get(*term as usize)?.clone(),
            slot: *slot,
        },
        Config::Parallel(parts) => SavedConfig::Parallel(
            parts.iter().map(|it| config(it, program)).collect::<Option<_>>()?,
        ),
        Config::Scope(renaming, inner) => {
            let pair = |(old, new): &(u32, Option<u32>)| Some((name(*old)?, new.and_then(name)));
            let renaming = renaming.iter().map(pair).collect::<Option<_>>()?;
            SavedConfig::Scope(renaming, Box::new(config(inner, program)?))
        }
    })
}

fn metrics(old: Observer) -> SavedMetrics {
    SavedMetrics {
        last: old.last.into_iter().map(|(index, value)| (index, Ok(value))).collect(),
        current: old.current,
        held: old.ever.into_iter().map(|(site, id)| (site, id.try_into().ok())).collect(),
        broken: old.broken,
        gaps: BTreeMap::new(),
    }
}

impl Ids {
    fn of(&self, actor: u32) -> u32 {
        let rows = self.0.get((actor >> ROW_BITS) as usize);
        let id = rows.and_then(|rows| rows.get((actor & ((1 << ROW_BITS) - 1)) as usize));
        id.copied().unwrap_or(NOBODY)
    }

    /// The columns that take the place of one lane of a value.
    fn column(&self, old: &Column, ty: Type) -> Vec<Column> {
        match ty {
            Type::Actor => vec![old.mapped(|actor| self.of(actor))],
            Type::Number | Type::Vector => {
                [0, 1].map(|half| old.mapped(|it| widened(it)[half])).into()
            }
            _ => vec![old.clone()],
        }
    }
}

/// By way of its shortest decimal, so that a var that was 0.1 still equals 0.1.
fn widened(bits: u32) -> [u32; 2] {
    let single = f32::from_bits(bits);
    halves(format!("{single:e}").parse().unwrap_or(single.into()))
}
