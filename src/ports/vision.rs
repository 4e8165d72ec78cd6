//! The eye: a latitude-longitude image made by rays, and what is read from it.

use super::near::{CLOSEST, report_closest, search};
use super::reports::{place_lanes, vector_lanes};
use super::{Call, Port, Report, Reports, Searches, Work};
use crate::environment::{Handle, View, meeting};
use crate::lang::operation::Failure;
use crate::lang::{
    Member, NOBODY, Parameter, Record, RecordType, Role, Signature, Takes, Type, Value,
};
use crate::limits;
use glam::{DMat3, DVec3};
use std::f64::consts::{FRAC_PI_2, PI, TAU};

/// How many ticks ahead `blocked` looks, unless it is told a distance.
const TICKS_AHEAD: f64 = 4.0;
/// The lanes of an eye's settings, which come first among a sensor's arguments.
const EYE_LANES: usize = 3;
const EYE: Parameter = Parameter::required("eye", Takes::Device("vision"));

static PIXEL: RecordType = RecordType {
    name: "cell of an image",
    fields: &[("offset", Type::Vector), ("distance", Type::Number), ("actor", Type::Actor)],
};

pub(super) static VISION: Port = Port {
    signature: Signature {
        name: "vision",
        role: Role::Device,
        parameters: &[
            Parameter::required("range", Takes::Positive),
            Parameter::optional("angle", Takes::Angle, Value::Number(TAU)),
            Parameter::optional("cells", Takes::Integer(2, limits::EYE_CELLS), Value::Integer(13)),
        ],
    },
    work: Work::None,
};

pub(super) static SEE: Port = Port {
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

pub(super) static LOOK: Port = Port {
    signature: Signature {
        name: "look",
        role: Role::Sensor(Type::Group(Member::Record(Record::Report(&PIXEL)))),
        parameters: &[EYE],
    },
    work: Work::Sense { read: look, casts_rays: true, searches: None },
};

pub(super) static BLOCKED: Port = Port {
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

/// The directions of an image's cells, with x ahead, nearest the middle first. The last is kept.
#[derive(Default)]
pub struct Retina {
    settings: [u32; 2],
    directions: Vec<DVec3>,
}

impl Retina {
    fn directions(&mut self, call: Call<'_>) -> &[DVec3] {
        let settings = [call.arguments[1], call.arguments[2]];
        if self.settings != settings {
            let (half, cells) = (half_angle(call), call.arguments[2] as i32);
            let pitch = 2.0 * half / f64::from(cells - 1);
            let rows = if call.view.world.planar {
                0
            } else {
                (half.min(FRAC_PI_2) / pitch + 1e-6) as i32
            };
            let cell = |row: i32, column: i32| {
                let (up, level) = libm::sincos(pitch * f64::from(row));
                let (left, ahead) = libm::sincos(pitch * f64::from(column) - half);
                DVec3::new(level * ahead, level * left, up)
            };
            self.directions = (-rows..=rows)
                .flat_map(|row| (0..cells).map(move |column| cell(row, column)))
                .collect();
            self.directions.retain(|direction| direction.x >= libm::cos(half) - 1e-9);
            self.directions.sort_by(|a, b| b.x.total_cmp(&a.x));
            self.settings = settings;
        }
        &self.directions
    }
}

fn half_angle(call: Call<'_>) -> f64 {
    (f64::from(call.number(1)) / 2.0).min(PI)
}

/// An eye in the world, with the bodies that could be in its way.
struct Gaze<'a> {
    view: View<'a>,
    position: DVec3,
    /// Columns: ahead, left and up.
    frame: DMat3,
    range: f64,
    see_through: &'a [u16],
    /// Each with its offset and its radius.
    bodies: Vec<(Handle, DVec3, f64)>,
}

impl<'a> Gaze<'a> {
    fn new(call: Call<'a>) -> Result<Self, Failure> {
        let ahead = call.view.herd(call.me).heading(call.me.row()).as_dvec3().normalize();
        let left = DVec3::Z.cross(ahead).normalize_or(DVec3::Y);
        let (frame, position) =
            (DMat3::from_cols(ahead, left, ahead.cross(left)), call.view.position(call.me));
        Ok(Self {
            view: call.view,
            position,
            frame,
            range: call.reach(0)?,
            see_through: &[],
            bodies: Vec::new(),
        })
    }

    fn notice_bodies(&mut self, me: Handle, reach: f64, except: &[u32], reports: &mut Reports) {
        let found = self.view.obstacles(self.position, reach, me, &mut reports.nearby);
        let counted =
            found.into_iter().filter(|(other, _)| !except.contains(&(other.kind() as u32)));
        self.bodies = counted
            .map(|(other, offset)| (other, offset.as_dvec3(), self.view.radius(other)))
            .collect();
    }

    /// How far a sphere gets before it meets a body, and which.
    fn first_body(&self, direction: DVec3, length: f64, radius: f64) -> Option<(f64, Handle)> {
        let meets = |(other, offset, theirs): &(Handle, DVec3, f64)| {
            Some((length * meeting(*offset, direction * length, radius + theirs)?, *other))
        };
        self.bodies.iter().filter_map(meets).min_by(|a, b| a.0.total_cmp(&b.0))
    }

    fn first_solid(&self, direction: DVec3, length: f64) -> Option<f64> {
        self.view
            .solids
            .cast(self.position, direction, length, self.see_through)
            .map(|hit| hit.distance)
    }

    /// How far the whole body could go, up to `length`.
    fn clearance(&self, direction: DVec3, length: f64, radius: f64) -> f64 {
        let length =
            self.first_body(direction, length, radius).map_or(length, |(distance, _)| distance);
        let contact =
            self.view.solids.sweep(self.position, direction * length, radius, self.see_through);
        contact.map_or(length, |contact| length * contact.fraction)
    }
}

/// The test is a cone about the heading and a ray to the centre, so no way up is special.
fn see(call: Call<'_>, reports: &mut Reports) -> Report {
    let (mut gaze, start) = (Gaze::new(call)?, reports.mark());
    search(call, call.arguments[EYE_LANES], call.number(0), reports);
    let mut actors = reports.nearby.found.split_off(start);
    if half_angle(call) < PI {
        let edge = libm::cos(half_angle(call));
        actors.retain(|(_, offset)| {
            offset.as_dvec3().dot(gaze.frame.x_axis) >= edge * offset.as_dvec3().length()
        });
    }
    if !actors.is_empty() {
        gaze.notice_bodies(call.me, gaze.range, &[], reports);
    }
    actors.retain(|&(name, offset)| {
        let (way, distance) = (offset.as_dvec3(), offset.as_dvec3().length());
        let hides = |(other, offset, radius): &(Handle, DVec3, f64)| {
            let holds_an_end = offset.length().min(offset.distance(way)) < *radius;
            other.0 != name && meeting(*offset, way, *radius).is_some() && !holds_an_end
        };
        distance == 0.0
            || !gaze.bodies.iter().any(hides)
                && gaze.first_solid(way / distance, distance * (1.0 - 1e-6)).is_none()
    });
    Ok(report_closest(call, actors, call.arguments[EYE_LANES + 1] as usize, reports))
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
    let hits: Vec<_> = reports.retina.directions(call).iter().filter_map(hit).collect();
    let start = reports.mark();
    hits.into_iter()
        .for_each(|(offset, actor)| reports.add_member(place_lanes(offset).chain([actor.0])));
    Ok(reports.group_since(start))
}

fn blocked(call: Call<'_>, reports: &mut Reports) -> Report {
    let (view, except, radius) = (call.view, call.arguments[EYE_LANES], call.view.radius(call.me));
    let mut gaze = Gaze { see_through: view.vocabulary.materials_of(except), ..Gaze::new(call)? };
    let usual =
        (TICKS_AHEAD * f64::from(view.herd(call.me).pace(call.me.row())) * view.vocabulary.dt)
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
    let (mut deepest, mut way) = (-1.0, gaze.frame.x_axis);
    for direction in reports.retina.directions(call).iter().map(|direction| gaze.frame * *direction)
    {
        // The body gets no further than the ray down its middle, which costs less to try.
        let depth = gaze.first_solid(direction, range).unwrap_or(range);
        let depth = if depth > deepest { gaze.clearance(direction, depth, radius) } else { depth };
        if depth > deepest {
            (deepest, way) = (depth, direction);
        }
        if deepest >= range {
            break;
        }
    }
    Ok(Some(vector_lanes(way.as_vec3())))
}
