//! Reading a simulation's state. Nothing here changes it.

use super::{SignalCounts, Simulation};
use crate::actor::Automaton;
use crate::base::diagnostic::{Diagnostic, Error, Problem, suggest_or_list};
use crate::environment::{Handle, Parcel, Population};
use crate::lang::{self, Type};
use crate::scent::Ledger;
use glam::DVec3;
use serde::{Serialize, Serializer};
use std::fmt;

/// The value of a var or a metric.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
#[non_exhaustive]
pub enum Value {
    /// Any number that is not an integer.
    Number(f64),
    /// A whole number.
    Integer(i64),
    /// True or false.
    Boolean(bool),
    /// x, y and z.
    Vector([f64; 3]),
    /// A variant, a kind or a scent.
    Name(String),
    /// An actor's id, or `None` for nobody.
    Actor(Option<u32>),
    /// An array's elements.
    Array(Vec<Value>),
}

/// One living actor.
#[derive(Clone, Copy)]
pub struct Actor<'a> {
    simulation: &'a Simulation,
    handle: Handle,
}

/// The results so far, as `sillage run --json` prints them. Each list is in the scene's order.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// The ticks so far.
    pub ticks: u64,
    /// The run's seed.
    pub seed: u64,
    /// The living.
    pub actors: usize,
    /// The living of each kind.
    #[serde(serialize_with = "as_map")]
    pub kinds: Vec<(String, usize)>,
    /// The `spawn`s that found no room.
    pub unborn: u64,
    /// The times that a body with nowhere to go held a moving solid up for a tick.
    pub held_up: u64,
    /// The living that have asked to move for the last five seconds or so, and could not.
    pub stuck: usize,
    /// The living at each tick, added up.
    pub actor_steps: u64,
    /// Voxels of scent at each sub-step, added up.
    pub voxel_updates: u64,
    /// Wall time spent in ticks, without set-up or recording.
    pub step_seconds: f64,
    /// The same as [`Simulation::state_hash`].
    pub state_hash: String,
    /// `None` for one that has no value, such as a share of nobody.
    #[serde(serialize_with = "as_map")]
    pub metrics: Vec<(String, Option<Value>)>,
    /// In mol/m³.
    #[serde(serialize_with = "as_map")]
    pub probes: Vec<(String, Option<Value>)>,
    /// Where each scent has gone.
    #[serde(serialize_with = "as_map")]
    pub scents: Vec<(String, Ledger)>,
    /// What became of each signal.
    #[serde(serialize_with = "as_map")]
    pub signals: Vec<(String, SignalCounts)>,
    /// Each layer's sum over all air, with true as 1. `None` if it has no finite sum.
    #[serde(serialize_with = "as_map", skip_serializing_if = "Vec::is_empty")]
    pub layers: Vec<(String, Option<Value>)>,
    /// How many links there are of each name.
    #[serde(serialize_with = "as_map", skip_serializing_if = "Vec::is_empty")]
    pub links: Vec<(String, usize)>,
}

fn as_map<S: Serializer, T: Serialize>(
    pairs: &[(String, T)],
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.collect_map(pairs.iter().map(|(name, value)| (name, value)))
}

pub(crate) fn place_among<'a>(
    names: impl Iterator<Item = &'a str> + Clone,
    what: &str,
    name: &str,
) -> Result<usize, Error> {
    names.clone().position(|known| known == name).ok_or_else(|| {
        Error::input(format!("there is no {what} `{name}`"), suggest_or_list(name, names))
    })
}

impl Simulation {
    /// The ticks so far.
    pub fn now(&self) -> u64 {
        self.environment.now
    }

    /// Those in which `run` ends: none once the scene's total is reached, or `run.until` holds.
    pub fn ticks_left(&self) -> u64 {
        if self.observer.has_ended { 0 } else { self.scene().run.ticks.saturating_sub(self.now()) }
    }

    /// In seconds.
    pub fn time(&self) -> f64 {
        self.view().time()
    }

    /// The one that its draws follow.
    pub fn seed(&self) -> u64 {
        self.environment.seed
    }

    /// 2 in a plane, and 3 in a volume.
    pub fn dimensions(&self) -> usize {
        self.environment.world.axes()
    }

    /// Each kind's name with the number of its living, in the scene's order.
    pub fn kinds(&self) -> Vec<(String, usize)> {
        let kinds = self.scene().kinds.iter().zip(&self.environment.populations);
        kinds.map(|(kind, population)| (kind.name.text.clone(), population.census())).collect()
    }

    /// The names of the metrics, and then those of the probes.
    pub fn metric_names(&self) -> impl Iterator<Item = &str> + Clone {
        self.model.vocabulary.measures.iter().map(|measure| &*measure.0)
    }

    /// What the command warns of in the scene, its specs, and the ticks so far.
    pub fn warnings(&self) -> Vec<Problem> {
        [self.model.warnings(), self.wind_warnings(), self.late_warnings()].concat()
    }

    /// The living, in the order of their ids.
    pub fn actors(&self) -> impl ExactSizeIterator<Item = Actor<'_>> {
        let of_population = |population: &'_ Population| {
            (0..population.living())
                .map(|row| (population.ids[row], Handle::new(population.kind, row)))
                .collect::<Vec<_>>()
        };
        let mut living: Vec<_> =
            self.environment.populations.iter().flat_map(of_population).collect();
        living.sort_unstable();
        living.into_iter().map(|(_, handle)| Actor { simulation: self, handle })
    }

    /// The present value of a metric or a probe. It is an error if there is none of this name, or
    /// if it has no value, such as a share of nobody.
    pub fn metric(&self, name: &str) -> Result<Value, Error> {
        let measures = &self.model.vocabulary.measures;
        let Some(index) = measures.iter().position(|measure| measure.0 == name) else {
            return Err(Error::input(
                format!("there is no metric `{name}`"),
                suggest_or_list(name, measures.iter().map(|each| &*each.0)),
            ));
        };
        match self.observer.measure(index, self.context()) {
            Ok(value) => Ok(self.publish_datum(&value, measures[index].1)),
            Err(fault) => {
                let message =
                    format!("`{name}` has no value at tick {}: {}", self.now(), fault.failure.what);
                Err(self.model.scene.sources.fault(Diagnostic { message, ..fault.into() }))
            }
        }
    }

    /// A metric or a probe by its place among the measures, if it has a value.
    pub(crate) fn measure(&self, index: usize) -> Option<lang::Datum> {
        self.observer.measure(index, self.context()).ok()
    }

    /// For each kind, the name of each control state, by its [`Self::state_number`].
    pub(crate) fn state_names(&self) -> Vec<Vec<String>> {
        let names = |automaton: &Automaton| {
            automaton
                .states()
                .iter()
                .map(|state| state.unfolded.config.name(&automaton.program))
                .collect()
        };
        self.automata.iter().map(names).collect()
    }

    pub(super) fn state_name(&self, actor: Handle) -> String {
        let automaton = &self.automata[actor.kind()];
        let state = automaton.state(self.controls[actor.kind()].state(actor.row()));
        state.unfolded.config.name(&automaton.program)
    }

    pub(crate) fn state_number(&self, actor: Handle) -> usize {
        self.controls[actor.kind()].state(actor.row()) as usize
    }

    /// What the voxel that holds a point has in it. A point that is not finite is in no voxel.
    pub fn parcels(&self, point: [f64; 3]) -> Vec<Parcel> {
        let point = DVec3::from(point);
        if point.is_finite() { self.environment.view().parcels(point) } else { Vec::new() }
    }

    /// A layer's value in the voxel that holds a point. In a solid, beyond the world's edge, and at a
    /// point that is not finite, it is zero or false. It is an error if there is no layer of this name.
    pub fn layer(&self, name: &str, point: [f64; 3]) -> Result<Value, Error> {
        let names = self.scene().layers.iter().map(|layer| &*layer.name.text);
        let view = self.view();
        let layer = &view.layers()[place_among(names, "layer", name)?];
        let world = view.world();
        let point = DVec3::from(point);
        let point = Some(if world.planar { point.with_z(0.0) } else { point });
        let voxel = point.filter(|it| it.is_finite()).map(|it| world.voxel_at(world.wrap(it)));
        let lane = voxel.map_or(0, |voxel| layer.lane(view.solids(), voxel));
        Ok(self.publish(layer.value_of(lane), layer.ty))
    }

    /// The links of a name, as the ids of their sources and targets, in order. One with no direction
    /// comes once, with the lower id first. It is an error if there are no links of this name.
    pub fn links(&self, name: &str) -> Result<Vec<(u32, u32)>, Error> {
        let names = self.scene().links.iter().map(|link| &*link.name.text);
        Ok(self.view().links()[place_among(names, "link", name)?].pairs().collect())
    }

    /// How far a ray goes before it meets a solid or the world's edge, if it does within `range`.
    /// A direction of zero meets nothing.
    #[doc(hidden)]
    pub fn cast(&self, from: [f64; 3], direction: [f64; 3], range: f64) -> Option<f64> {
        let (from, direction) = ray(from, direction)?;
        self.environment.solids.cast(from, direction, range, &[]).map(|hit| hit.distance)
    }

    /// As [`Self::cast`], but to the true surface that a camera sees, and not to its voxels.
    #[doc(hidden)]
    pub fn look(&self, from: [f64; 3], direction: [f64; 3], range: f64) -> Option<f64> {
        let (from, direction) = ray(from, direction)?;
        self.environment.solids.viewpoint(from).cast(direction, range).map(|hit| hit.distance)
    }

    /// The conditions of `[expect]` that have failed: `always` so far, and `finally` once the run is over.
    pub fn unmet_expectations(&self) -> Vec<Problem> {
        let unmet = self.observer.unmet(self.context());
        unmet.into_iter().map(|each| self.model.scene.sources.problem(each)).collect()
    }

    /// Each metric, `when` or `run.until` that has been found without a value so far, once.
    pub fn missing_values(&self) -> Vec<Problem> {
        let gaps = self.observer.gaps(self.context());
        gaps.into_iter().map(|each| self.model.scene.sources.problem(each)).collect()
    }

    /// A fingerprint of the whole state. It depends on the scene, the specs and the seed alone.
    pub fn state_hash(&self) -> String {
        let mut hasher = xxhash_rust::xxh3::Xxh3::new();
        let mut sums = self.environment.digest(&mut hasher);
        sums.push(self.devices.digest());
        for ((controls, automaton), population) in
            self.controls.iter().zip(&*self.automata).zip(&self.environment.populations)
        {
            sums.push(controls.digest(population, automaton, self.environment.view()));
        }
        self.ranks().sums(sums).iter().for_each(|sum| hasher.update(&sum.to_le_bytes()));
        format!("{:016x}", hasher.digest())
    }

    /// The results so far.
    pub fn summary(&self) -> Summary {
        let scene = &self.model.scene;
        let environment = &self.environment;
        let measured = |name: &String| (name.clone(), self.metric(name).ok());
        Summary {
            ticks: self.now(),
            seed: environment.seed,
            actors: environment.living(),
            kinds: self.kinds(),
            unborn: self.ranks().sum(self.unborn),
            signals: self.named_signal_counts(),
            held_up: self.environment.moving_solids.held_up,
            stuck: self.ranks().sum(environment.stuck() as u64) as usize,
            actor_steps: self.actor_steps,
            voxel_updates: self.ranks().sum(environment.air.voxel_updates),
            step_seconds: self.stepping.as_secs_f64(),
            state_hash: self.state_hash(),
            metrics: scene.metrics.iter().map(|(name, _)| measured(&name.text)).collect(),
            probes: scene.probes.iter().map(|probe| measured(&probe.name.text)).collect(),
            scents: scene
                .scents
                .iter()
                .zip(&environment.air.scents)
                .map(|(scent, field)| (scent.name.text.clone(), field.ledger()))
                .collect(),
            layers: (scene.layers.iter().zip(self.view().layers()))
                .map(|(named, layer)| {
                    let total = layer.total(&environment.solids).ok().filter(|it| it.is_finite());
                    (named.name.text.clone(), total.map(|total| self.publish(total, layer.ty)))
                })
                .collect(),
            links: (scene.links.iter().zip(self.view().links()))
                .map(|(named, links)| (named.name.text.clone(), links.count()))
                .collect(),
        }
    }

    pub(crate) fn publish_datum(&self, datum: &lang::Datum, ty: Type) -> Value {
        match datum {
            lang::Datum::One(value) => self.publish(*value, ty),
            lang::Datum::Array(all) => {
                Value::Array(all.iter().map(|it| self.publish(*it, ty.elements().0)).collect())
            }
        }
    }

    pub(crate) fn publish(&self, value: lang::Value, ty: Type) -> Value {
        let view = self.environment.view();
        match value {
            lang::Value::Number(number) => Value::Number(number),
            lang::Value::Integer(integer) => Value::Integer(integer),
            lang::Value::Boolean(truth) => Value::Boolean(truth),
            lang::Value::Vector(vector) => Value::Vector(vector.into()),
            _ if ty == Type::Actor => Value::Actor(
                Some(Handle(value.index()))
                    .filter(|actor| view.is_alive(*actor))
                    .map(|actor| view.id(actor)),
            ),
            _ => {
                Value::Name(view.vocabulary().name_of(ty, value.index()).unwrap_or_default().into())
            }
        }
    }
}

impl<'a> Actor<'a> {
    fn population(&self) -> &'a Population {
        &self.simulation.environment.populations[self.handle.kind()]
    }

    /// Ids count up from 0 in the order of birth, and none is used twice.
    pub fn id(&self) -> u32 {
        self.population().ids[self.handle.row()]
    }

    /// The name of its kind.
    pub fn kind(&self) -> &'a str {
        &self.simulation.model.scene.kinds[self.handle.kind()].name.text
    }

    /// In metres.
    pub fn position(&self) -> [f64; 3] {
        self.population().positions.get(self.handle.row()).into()
    }

    /// In metres a second.
    pub fn velocity(&self) -> [f32; 3] {
        self.population().velocity(self.handle.row()).into()
    }

    /// The way that it faces, of length 1.
    pub fn heading(&self) -> [f32; 3] {
        self.population().heading(self.handle.row()).into()
    }

    /// In metres.
    pub fn radius(&self) -> f32 {
        self.population().radius(self.handle.row())
    }

    /// The process that each of its components is in, such as `Stomach|Sated`, or `0`.
    pub fn state(&self) -> String {
        self.simulation.state_name(self.handle)
    }

    /// Its var of this name, if it has one.
    pub fn var(&self, name: &str) -> Option<Value> {
        let vars = &self.simulation.model.programs[self.handle.kind()].vars;
        let index = vars.iter().position(|var| var.name == name && var.field.is_some())?;
        Some(
            self.simulation
                .publish_datum(&self.population().datum(index, self.handle.row()), vars[index].ty),
        )
    }
}

impl Value {
    /// A number or an integer as it is, and a boolean as 1 or 0.
    pub fn as_number(&self) -> Option<f64> {
        match self {
            Self::Number(number) => Some(*number),
            Self::Integer(integer) => Some(*integer as f64),
            Self::Boolean(truth) => Some(f64::from(*truth)),
            _ => None,
        }
    }
}

const SHOWN_ELEMENTS: usize = 24;

/// For people: a number has six significant digits, and a long array is cut short.
impl fmt::Display for Value {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => {
                let rounded: f64 = format!("{number:.5e}").parse().unwrap_or(*number);
                if rounded == 0.0 || (1e-4..1e9).contains(&rounded.abs()) {
                    write!(formatter, "{rounded}")
                } else {
                    write!(formatter, "{rounded:e}")
                }
            }
            Self::Integer(integer) => write!(formatter, "{integer}"),
            Self::Boolean(truth) => write!(formatter, "{truth}"),
            Self::Vector([x, y, z]) => write!(
                formatter,
                "[{}, {}, {}]",
                Self::Number(*x),
                Self::Number(*y),
                Self::Number(*z)
            ),
            Self::Name(name) => write!(formatter, "{name}"),
            Self::Actor(Some(id)) => write!(formatter, "{id}"),
            Self::Array(all) => {
                let elements: Vec<_> =
                    all.iter().take(SHOWN_ELEMENTS).map(Self::to_string).collect();
                let rest = if all.len() > SHOWN_ELEMENTS {
                    format!(", … of {}", all.len())
                } else {
                    String::new()
                };
                write!(formatter, "array({}{rest})", elements.join(", "))
            }
            Self::Actor(None) => write!(formatter, "nobody"),
        }
    }
}

/// Its start and its unit direction, if it has both.
fn ray(from: [f64; 3], direction: [f64; 3]) -> Option<(DVec3, DVec3)> {
    let from = Some(DVec3::from(from)).filter(|from| from.is_finite())?;
    Some((from, DVec3::from(direction).try_normalize()?))
}
