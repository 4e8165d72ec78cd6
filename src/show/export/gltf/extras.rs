//! What drives an actor, as the `extras` of its node: for each thing, a list with a value a frame.

use crate::show::export::animation::{Animation, stood_on_y};
use crate::show::export::drivers::{Channel, Drivers, Sort};
use crate::show::poses::Pose;
use glam::DVec3;
use serde::Serialize;
use serde_json::{Map, Value, json};
use std::collections::BTreeMap;

/// One frame of an actor's life.
#[derive(Clone, Copy)]
pub struct Sighting<'a> {
    pub frame: usize,
    pub pose: &'a Pose,
    pub drivers: &'a Drivers,
}

/// As JSON values these would take many times the memory.
#[derive(Serialize)]
pub struct Extras {
    id: u32,
    first_frame: usize,
    state: Vec<u32>,
    phase: Vec<f32>,
    vars: BTreeMap<String, Series>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Series {
    Numbers(Vec<f32>),
    Integers(Vec<i64>),
    Vectors(Vec<[f32; 3]>),
}

impl Extras {
    pub fn of(animation: &Animation, life: &[Sighting<'_>]) -> Self {
        // Through frames that a table lacks, the last values hold.
        let held = life.iter().enumerate().flat_map(|(place, it)| {
            let frames = life.get(place + 1).map_or(1, |next| next.frame - it.frame);
            std::iter::repeat_n(it.drivers, frames)
        });
        let series = |channel: &Channel| {
            let values = held.clone().map(|drivers| channel.of(drivers));
            let vector = |it| stood_on_y(DVec3::from_slice(it).as_vec3()).into();
            match channel.sort {
                Sort::Number => Series::Numbers(values.map(|it| it[0] as f32).collect()),
                Sort::Vector => Series::Vectors(values.map(vector).collect()),
                _ => Series::Integers(values.map(|it| it[0] as i64).collect()),
            }
        };
        let channels = animation.channels.of_kind(life[0].pose.kind.into());
        Self {
            id: life[0].pose.id,
            first_frame: life[0].frame,
            state: held.clone().map(|it| it.state).collect(),
            phase: held.clone().map(|it| it.phase as f32).collect(),
            vars: channels.map(|channel| (channel.name.clone(), series(channel))).collect(),
        }
    }
}

/// Those of the scene: each frame's time, and the names that states and vars are numbers of.
pub fn of_scene(animation: &Animation) -> Value {
    let frames = &animation.frames;
    let times: Vec<_> = (0..frames.count()).map(|it| frames.time(it) / animation.fps).collect();
    let named = |channel: &Channel| match &channel.sort {
        Sort::Named(names) => Some((channel.name.clone(), json!(names))),
        _ => None,
    };
    let kinds = animation.kinds.iter().enumerate().map(|(index, kind)| {
        (
            kind.name.clone(),
            Value::Object(animation.channels.of_kind(index).filter_map(named).collect()),
        )
    });
    json!({ "times": times, "states": animation.channels.states, "names": kinds.collect::<Map<_, _>>() })
}
