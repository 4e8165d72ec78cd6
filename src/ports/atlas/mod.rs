//! The atlas as a device, and what is read from it: `recognise` and `directions`.

pub mod write;

use super::camera::{CAMERA_LANES, Camera, LENS};
use super::reports::{number_lane, truth_lane};
use super::{Call, Port, Report, Reports, Work};
use crate::atlas::{Atlas, Capacity, Quarters, Survey};
use crate::base::limits;
use crate::base::math::Clock;
use crate::environment::DeviceKey;
use crate::image::Matcher;
use crate::lang::operation::Failure;
use crate::lang::{Parameter, Record, RecordType, Role, Signature, Takes, Type, Value};

/// The lanes of an atlas's settings and its serial number, which come first among a port's arguments.
pub(super) const ATLAS_LANES: usize = 5;
pub(super) const MAP: Parameter = Parameter::required("map", Takes::Device("atlas"));
pub(super) const INTEGER: Takes = Takes::Value(Type::Integer);
pub(super) const BOOLEAN: Takes = Takes::Value(Type::Boolean);

static PLACE: RecordType = RecordType {
    name: "recognised crossing",
    fields: &[
        ("crossing", Type::Integer),
        ("facing", Type::Integer),
        ("score", Type::Number),
        ("strength", Type::Number),
        ("on_route", Type::Boolean),
    ],
};

static WAY: RecordType = RecordType {
    name: "way on from a crossing",
    fields: &[("turn", Type::Integer), ("long", Type::Boolean), ("arrived", Type::Boolean)],
};

const fn at_most(name: &'static str, most: i32, default: i64) -> Parameter {
    Parameter::optional(name, Takes::Integer(1, most), Value::Integer(default))
}

pub(super) static ATLAS: Port = Port {
    signature: Signature {
        name: "atlas",
        role: Role::Device,
        parameters: &[
            at_most("crossings", limits::ATLAS_CROSSINGS, 64),
            at_most("views", limits::CROSSING_VIEWS, 10),
            at_most("routes", limits::ATLAS_ROUTES, 16),
            Parameter::optional("lasts", Takes::Positive, Value::Number(f32::MAX as f64)),
        ],
    },
    work: Work::None,
};

pub(super) static RECOGNISE: Port = Port {
    signature: Signature {
        name: "recognise",
        role: Role::Sensor(Type::Record(Record::Report(&PLACE))),
        parameters: &[
            MAP,
            LENS,
            Parameter::required("threshold", Takes::Share),
            Parameter::optional("zero_mean", BOOLEAN, Value::Boolean(false)),
            Parameter::optional("colour", BOOLEAN, Value::Boolean(false)),
            Parameter::optional("slide", Takes::Integer(0, limits::SLIDE), Value::Integer(0)),
        ],
    },
    work: Work::Sense { read: recognise, casts_rays: true, searches: None },
};

pub(super) static DIRECTIONS: Port = Port {
    signature: Signature {
        name: "directions",
        role: Role::Sensor(Type::Record(Record::Report(&WAY))),
        parameters: &[
            MAP,
            Parameter::required("crossing", INTEGER),
            Parameter::required("facing", INTEGER),
            Parameter::optional("to", INTEGER, Value::Integer(0)),
        ],
    },
    work: Work::Sense { read: directions, casts_rays: false, searches: None },
};

pub(super) fn organ(call: Call<'_>) -> DeviceKey {
    DeviceKey { actor: call.view.id(call.me), serial: call.arguments[ATLAS_LANES - 1] }
}

pub(super) fn capacity(call: Call<'_>) -> Capacity {
    let [crossings, views, routes] = [0, 1, 2].map(|lane| call.arguments[lane] as usize);
    Capacity { crossings, views, routes, lasts: call.number(3).into() }
}

/// The actor's own, or until it has learned something, the one that its kind starts with.
pub(super) fn atlas<'a>(call: &'a Call<'_>) -> Option<&'a Atlas> {
    let own = call.view.impressions.atlases.get(&organ(*call));
    own.or(call.view.first_atlases[call.me.kind()].as_deref())
}

pub(super) fn time(call: Call<'_>) -> f64 {
    Clock::new(call.view.vocabulary.dt).at(call.view.now)
}

/// The camera that follows the atlas among the arguments.
pub(super) fn camera(call: Call<'_>) -> Result<Camera<'_>, Failure> {
    Camera::new(Call { arguments: &call.arguments[ATLAS_LANES..], ..call })
}

fn recognise(call: Call<'_>, reports: &mut Reports) -> Report {
    let camera = camera(call)?;
    let own = ATLAS_LANES + CAMERA_LANES;
    let threshold = f64::from(call.number(own));
    Takes::Share.refusal("threshold", threshold).map_or(Ok(()), Err)?;
    let matcher = Matcher {
        is_zero_mean: call.arguments[own + 1] != 0,
        is_in_colour: call.arguments[own + 2] != 0,
        slide: call.arguments[own + 3] as i32,
    };
    let Some(atlas) = atlas(&call) else { return Ok(None) };
    let frame = camera.shoot(&mut reports.nearby);
    let capacity = capacity(call);
    let time = time(call);
    Ok(atlas.recognise(&frame, matcher, threshold, (capacity, time)).map(|found| {
        let number = found.crossing.number;
        let strength = capacity.strength(found.crossing, time);
        let is_on_route = atlas.open_route().iter().any(|step| step.crossing == number);
        let lanes = [number, found.facing.signed() as u32].into_iter();
        let lanes = lanes.chain([found.score, strength].map(|share| number_lane(share as f32)));
        [reports.record(lanes.chain([truth_lane(is_on_route)])), 0, 0]
    }))
}

fn directions(call: Call<'_>, reports: &mut Reports) -> Report {
    let [from, facing, to] = [0, 1, 2].map(|lane| call.arguments[ATLAS_LANES + lane]);
    let Some(atlas) = atlas(&call) else { return Ok(None) };
    let survey = Survey::new(atlas, atlas.known(capacity(call), time(call)));
    let way = if to == 0 { survey.along_route(from) } else { survey.toward(from, |it| it == to) };
    Ok(way.map(|street| {
        let turn = street.map_or(0, |it| (it.leaving - Quarters::new(facing as i32)).signed());
        let truths = [street.is_some_and(|street| street.is_long), street.is_none()];
        let truths = truths.into_iter().map(truth_lane);
        [reports.record([turn as u32].into_iter().chain(truths)), 0, 0]
    }))
}
