//! What an animator drives a rig with: each actor's state, its vars, and the phase of its beat.

use crate::lang::{Type, Var, Vocabulary};
use crate::model::Model;
use crate::scene::Shape;
use crate::show::figures::{BEATS_A_SECOND, first_phase};
use crate::show::moment::{Group, Moment};
use crate::show::poses::Pose;
use rustc_hash::FxHashMap;

/// Longer arrays are left out.
const LONGEST_ARRAY: usize = 64;
/// A pair of steps covers this share of a walker's height.
const STRIDE: f64 = 0.83;

/// One actor's, in one frame.
pub struct Drivers {
    /// Its place among [`Channels::states`].
    pub state: u32,
    /// The beats of its wings or its tail so far, or its pairs of steps.
    pub phase: f64,
    values: Box<[f64]>,
}

pub struct Channels {
    /// By kind.
    vars: Vec<Vec<Channel>>,
    /// Those of all kinds, in the order in which they were met.
    pub states: Vec<String>,
    state_numbers: FxHashMap<String, u32>,
}

/// A var, or one element of an array.
pub struct Channel {
    pub name: String,
    pub sort: Sort,
    var: usize,
    element: usize,
    /// Where its numbers start among an actor's.
    start: usize,
    /// A run that is played from its tables may lack it.
    is_known: bool,
}

#[derive(Clone, PartialEq)]
pub enum Sort {
    Number,
    /// A boolean is 0 or 1.
    Integer,
    Vector,
    /// An id, or -1 for nobody.
    Actor,
    /// A place among these names.
    Named(Vec<String>),
}

impl Sort {
    fn of(ty: Type, vocabulary: &Vocabulary) -> Option<Self> {
        Some(match ty {
            Type::Number => Self::Number,
            Type::Integer | Type::Boolean => Self::Integer,
            Type::Vector => Self::Vector,
            Type::Actor => Self::Actor,
            Type::Enum(which) => Self::Named(vocabulary.enums[which as usize].variants.clone()),
            Type::Kind => {
                Self::Named(vocabulary.targets.iter().map(|it| it.name.clone()).collect())
            }
            Type::Scent => Self::Named(vocabulary.scents.clone()),
            Type::Layer => Self::Named(vocabulary.layers.iter().map(|it| it.0.clone()).collect()),
            _ => return None,
        })
    }

    fn width(&self) -> usize {
        if *self == Self::Vector { 3 } else { 1 }
    }
}

impl Channel {
    /// One number, or three for a vector.
    pub fn of<'a>(&self, drivers: &'a Drivers) -> &'a [f64] {
        &drivers.values[self.start..][..self.sort.width()]
    }
}

impl Channels {
    pub fn of(model: &Model) -> Self {
        let vars = model.programs.iter().map(|it| channels(&it.vars, &model.vocabulary));
        Self { vars: vars.collect(), states: Vec::new(), state_numbers: FxHashMap::default() }
    }

    pub fn of_kind(&self, kind: usize) -> impl Iterator<Item = &Channel> {
        self.vars[kind].iter().filter(|channel| channel.is_known)
    }

    /// The numbers that an actor of this kind has.
    pub fn width(&self, kind: usize) -> usize {
        self.vars[kind].iter().map(|it| it.sort.width()).sum()
    }

    /// Those of the kind with the most.
    pub fn widest(&self) -> usize {
        (0..self.vars.len()).map(|kind| self.width(kind)).max().unwrap_or(0)
    }

    /// `states` are the names of its kind's, at this moment.
    pub fn read(&mut self, group: Group<'_>, row: usize, states: &[String], phase: f64) -> Drivers {
        let mut values = Vec::new();
        for channel in &mut self.vars[group.kind] {
            channel.is_known &= group.has_var(channel.var);
            let width = channel.sort.width();
            let parts =
                (0..width).map(|part| group.var(channel.var, channel.element * width + part, row));
            values.extend(parts.map(|value| if value.is_nan() { -1.0 } else { value }));
        }
        let name = states.get(group.state(row)).map_or("", String::as_str);
        let state = self.state_numbers.get(name).copied().unwrap_or_else(|| {
            self.state_numbers.insert(name.into(), self.states.len() as u32);
            self.states.push(name.into());
            self.states.len() as u32 - 1
        });
        Drivers { state, phase, values: values.into() }
    }
}

fn channels(vars: &[Var], vocabulary: &Vocabulary) -> Vec<Channel> {
    let mut channels = Vec::new();
    let mut start = 0;
    for (index, var) in vars.iter().enumerate().filter(|(_, var)| var.field.is_some()) {
        let (ty, length) = var.ty.elements();
        let Some(sort) = Sort::of(ty, vocabulary).filter(|_| length <= LONGEST_ARRAY) else {
            continue;
        };
        for element in 0..length {
            let mut name = var.name.clone();
            if var.ty.is_array() {
                name += &format!("_{element}");
                while vars.iter().any(|other| other.name == name) {
                    name.push('_');
                }
            }
            channels.push(Channel {
                name,
                sort: sort.clone(),
                var: index,
                element,
                start,
                is_known: true,
            });
            start += sort.width();
        }
    }
    channels
}

/// An actor in the frame before.
#[derive(Clone, Copy)]
pub struct Earlier<'a> {
    pub pose: &'a Pose,
    pub phase: f64,
    /// Since then: in the run, and in the animation.
    pub seconds: [f64; 2],
}

/// A tail beats as the run has it, legs keep pace with the ground, and wings beat while their owner moves.
pub fn phase(
    moment: &Moment<'_>,
    pose: &Pose,
    tail_beat: f32,
    earlier: Option<Earlier<'_>>,
) -> f64 {
    let tail = pose.tail.map(f64::from);
    let Some(Earlier { pose: before, phase, seconds: [run, shown] }) = earlier else {
        return tail.unwrap_or(first_phase(pose.id));
    };
    let kind = &moment.model.scene.kinds[usize::from(pose.kind)];
    let way = moment.world().offset(before.position, pose.position);
    match tail {
        // The run keeps only the part of a beat, so the whole ones are reckoned from its rate.
        Some(part) => {
            part + (phase + f64::from(tail_beat) * run - part)
                .round()
                .max((phase - part - 1e-6).ceil())
        }
        None if kind.look.shape == Shape::Walker || kind.gait.step_height.is_some() => {
            phase + way.truncate().length() / (STRIDE * f64::from(pose.length))
        }
        None if way != glam::DVec3::ZERO => phase + BEATS_A_SECOND * shown,
        None => phase,
    }
}
