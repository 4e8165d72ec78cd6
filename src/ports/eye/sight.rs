//! What is read from an eye: `see`, `look` and `blocked`.

use super::{EYE, EYE_LANES, Eye, Gaze};
use crate::environment::{Handle, meeting};
use crate::lang::{
    Member, NOBODY, Parameter, Record, RecordType, Role, Signature, Takes, Type, Value,
};
use crate::ports::near::{CLOSEST, report_closest, search};
use crate::ports::reports::{place_lanes, vector_lanes};
use crate::ports::{Call, Port, Report, Reports, Searches, Work};
use glam::DVec3;
use std::f64::consts::{PI, TAU};

/// How many ticks ahead `blocked` looks, unless it is told a distance.
const TICKS_AHEAD: f64 = 4.0;
/// How far out a target's outer sample points are, in radii. They stay clear of what it rests on.
const RIM: f64 = 0.99;

static PIXEL: RecordType = RecordType {
    name: "cell of an image",
    fields: &[("offset", Type::Vector), ("distance", Type::Number), ("actor", Type::Actor)],
};

pub(in crate::ports) static SEE: Port = Port {
    signature: Signature {
        name: "see",
        role: Role::Sensor(Type::Group(Member::Actor)),
        parameters: &[EYE, Parameter::required("kind", Takes::Actors), CLOSEST],
    },
    work: Work::Sense {
        read: see,
        casts_rays: true,
        searches: Some(Searches { kind: EYE_LANES, reach: 0 }),
    },
};

pub(in crate::ports) static LOOK: Port = Port {
    signature: Signature {
        name: "look",
        role: Role::Sensor(Type::Group(Member::Record(Record::Report(&PIXEL)))),
        parameters: &[EYE],
    },
    work: Work::Sense { read: look, casts_rays: true, searches: None },
};

pub(in crate::ports) static BLOCKED: Port = Port {
    signature: Signature {
        name: "blocked",
        role: Role::Sensor(Type::Vector),
        parameters: &[
            EYE,
            Parameter::optional("except", Takes::Value(Type::Kind), Value::Index(NOBODY)),
            Parameter::optional("ahead", Takes::Positive, Value::Number(0.0)),
        ],
    },
    work: Work::Sense { read: blocked, casts_rays: true, searches: None },
};

/// The test is a cone about the heading and a ray to each sample point, so no way up is special.
fn see(call: Call<'_>, reports: &mut Reports) -> Report {
    let view = call.view;
    let eye = Eye::of(call)?;
    let start = reports.mark();
    let mut gaze = if eye.is_occluded { Gaze::new(call)? } else { Gaze::without_rays(call)? };
    search(call, call.arguments[EYE_LANES], eye.range, reports);
    let mut actors = reports.nearby.found.split_off(start);
    if eye.min_speed > 0.0 {
        // A velocity is rounded part by part, so a body at just this speed may be a hair short of it.
        let speed = |other: Handle| view.population(other).velocity(other.row()).length();
        actors.retain(|(name, _)| speed(Handle(*name)) >= eye.min_speed * (1.0 - 1e-6));
    }
    let ahead = gaze.frame.x_axis;
    let edge = libm::cos(eye.half_angle);
    let is_in_field = |way: &DVec3| eye.half_angle >= PI || way.dot(ahead) >= edge * way.length();
    actors.retain(|&(name, offset)| {
        sample_points(&gaze, Handle(name), offset.as_dvec3()).any(|way| is_in_field(&way))
    });
    if eye.is_occluded && !actors.is_empty() {
        gaze.notice_bodies(call.me, gaze.range, &[], reports);
        actors.retain(|&(name, offset)| {
            let points = sample_points(&gaze, Handle(name), offset.as_dvec3());
            points.filter(is_in_field).any(|way| is_in_sight(&gaze, Handle(name), way))
        });
    }
    Ok(report_closest(call, actors, call.arguments[EYE_LANES + 1] as usize, reports))
}

/// The offsets of a target's centre, then of points round its outline, or in a plane across it.
fn sample_points(gaze: &Gaze<'_>, target: Handle, centre: DVec3) -> impl Iterator<Item = DVec3> {
    let outer = Some(gaze.eye.samples - 1).filter(|_| gaze.view.radius(target) > 0.0).unwrap_or(0);
    let point = move |index: u32| {
        let toward = centre.normalize_or(gaze.frame.x_axis);
        let radius = RIM * gaze.view.radius(target);
        if gaze.view.world.planar {
            let pairs = outer.div_ceil(2);
            let side = if index.is_multiple_of(2) { 1.0 } else { -1.0 };
            let out = radius * f64::from(pairs - index / 2) / f64::from(pairs);
            return centre + DVec3::Z.cross(toward) * side * out;
        }
        let across = toward.cross(gaze.frame.x_axis);
        let across = if across.length() > 1e-6 { across.normalize() } else { gaze.frame.y_axis };
        let (sin, cos) = libm::sincos(TAU * f64::from(index) / f64::from(outer));
        centre + (across.cross(toward) * cos + across * sin) * radius
    };
    [centre].into_iter().chain((0..outer).map(point))
}

/// Whether no solid and no other body lies on the way to a point of the target.
fn is_in_sight(gaze: &Gaze<'_>, target: Handle, way: DVec3) -> bool {
    let distance = way.length();
    let hides = |(other, offset, radius): &(Handle, DVec3, f64)| {
        let holds_an_end = offset.length().min(offset.distance(way)) < *radius;
        *other != target && meeting(*offset, way, *radius).is_some() && !holds_an_end
    };
    distance == 0.0
        || !gaze.bodies.iter().any(hides)
            && gaze.first_solid(way / distance, distance * (1.0 - 1e-6)).is_none()
}

fn look(call: Call<'_>, reports: &mut Reports) -> Report {
    let mut gaze = Gaze::new(call)?;
    gaze.notice_bodies(call.me, gaze.range, &[], reports);
    let hit = |direction: &DVec3| {
        let direction = gaze.frame * *direction;
        let solid = gaze.first_solid(direction, gaze.range);
        let (distance, actor) = gaze
            .first_body(direction, solid.unwrap_or(gaze.range), 0.0)
            .or(solid.map(|distance| (distance, Handle::NOBODY)))?;
        Some(((direction * distance).as_vec3(), actor))
    };
    let hits: Vec<_> = reports.retina.directions(&gaze).iter().filter_map(hit).collect();
    let start = reports.mark();
    hits.into_iter()
        .for_each(|(offset, actor)| reports.add_member(place_lanes(offset).chain([actor.0])));
    Ok(reports.group_since(start))
}

fn blocked(call: Call<'_>, reports: &mut Reports) -> Report {
    let view = call.view;
    let except = call.arguments[EYE_LANES];
    let radius = call.view.radius(call.me);
    let mut gaze = Gaze { see_through: view.vocabulary.materials_of(except), ..Gaze::new(call)? };
    let usual = (TICKS_AHEAD
        * f64::from(view.population(call.me).pace(call.me.row()))
        * view.vocabulary.dt)
        .max(view.world.voxel);
    let ahead = Some(call.reach(EYE_LANES + 1)?)
        .filter(|given| *given > 0.0)
        .unwrap_or(usual)
        .min(gaze.range);
    // A point passes through bodies, so they do not block it.
    let mut notice_bodies = |gaze: &mut Gaze<'_>, length: f64| {
        if radius > 0.0 {
            gaze.notice_bodies(call.me, length + radius, view.vocabulary.kinds_of(except), reports);
        }
    };
    notice_bodies(&mut gaze, ahead);
    if gaze.clearance(gaze.frame.x_axis, ahead, radius) >= ahead {
        return Ok(None);
    }
    let range = gaze.range;
    notice_bodies(&mut gaze, range);
    let mut deepest = -1.0;
    let mut way = gaze.frame.x_axis;
    for direction in
        reports.retina.directions(&gaze).iter().map(|direction| gaze.frame * *direction)
    {
        // The body gets no further than the ray down its middle, which costs less to try.
        let depth = gaze.first_solid(direction, range).unwrap_or(range);
        let depth = if depth > deepest { gaze.clearance(direction, depth, radius) } else { depth };
        if depth > deepest {
            deepest = depth;
            way = direction;
        }
        if deepest >= range {
            break;
        }
    }
    Ok(Some(vector_lanes(way.as_vec3())))
}
