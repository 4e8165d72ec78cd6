//! The eye as a device: its settings, its latitude-longitude image, and its rays.

pub mod image;
pub mod sight;

use super::{Call, Port, Reports, Work};
use crate::base::limits;
use crate::environment::{Handle, View, meeting};
use crate::lang::operation::Failure;
use crate::lang::{Parameter, Role, Signature, Takes, Type, Value};
use glam::{DMat3, DVec3};
use std::f64::consts::{FRAC_PI_2, PI, TAU};

/// The lanes of an eye's settings and its serial number, which come first among a port's arguments.
pub(super) const EYE_LANES: usize = 8;
pub(super) const EYE: Parameter = Parameter::required("eye", Takes::Device("vision"));

pub(super) static VISION: Port = Port {
    signature: Signature {
        name: "vision",
        role: Role::Device,
        parameters: &[
            Parameter::required("range", Takes::Positive),
            Parameter::optional("angle", Takes::Angle, Value::Number(TAU)),
            Parameter::optional("cells", Takes::Integer(2, limits::EYE_CELLS), Value::Integer(13)),
            Parameter::optional("occluded", Takes::Value(Type::Boolean), Value::Boolean(true)),
            Parameter::optional(
                "samples",
                Takes::Integer(1, limits::EYE_SAMPLES),
                Value::Integer(1),
            ),
            Parameter::optional("narrowing", Takes::Amount, Value::Number(0.0)),
            Parameter::optional("min_speed", Takes::Amount, Value::Number(0.0)),
        ],
    },
    work: Work::None,
};

/// The settings of one actor's eye at this instant.
#[derive(Clone, Copy)]
pub(super) struct Eye {
    pub range: f32,
    /// As narrowed by the actor's speed.
    pub half_angle: f64,
    pub cells: i32,
    pub is_occluded: bool,
    pub samples: u32,
    pub min_speed: f32,
}

impl Eye {
    pub fn of(call: Call<'_>) -> Result<Self, Failure> {
        let speed = call.view.population(call.me).velocity(call.me.row()).as_dvec3().length();
        let narrowed = 1.0 + f64::from(call.amount(5, "narrowing")?) * speed;
        Ok(Self {
            range: call.number(0),
            half_angle: (f64::from(call.number(1)) / 2.0).min(PI) / narrowed,
            cells: call.arguments[2] as i32,
            is_occluded: call.arguments[3] != 0,
            samples: call.arguments[4],
            min_speed: call.amount(6, "min_speed")?,
        })
    }
}

/// The directions of an image's cells, with x ahead, nearest the middle first. The last is kept.
#[derive(Default)]
pub struct Retina {
    settings: (f64, i32),
    directions: Vec<DVec3>,
}

impl Retina {
    pub(super) fn directions(&mut self, gaze: &Gaze<'_>) -> &[DVec3] {
        let Eye { half_angle: half, cells, .. } = gaze.eye;
        if self.settings != (half, cells) {
            let pitch = 2.0 * half / f64::from(cells - 1);
            let rows = if gaze.view.world.planar {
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
            self.settings = (half, cells);
        }
        &self.directions
    }
}

/// An eye in the world, with the bodies that could be in its way.
pub(super) struct Gaze<'a> {
    pub view: View<'a>,
    pub eye: Eye,
    pub position: DVec3,
    /// Columns: ahead, left and up.
    pub frame: DMat3,
    pub range: f64,
    pub see_through: &'a [u16],
    /// Each with its offset and its radius.
    pub bodies: Vec<(Handle, DVec3, f64)>,
}

impl<'a> Gaze<'a> {
    pub fn new(call: Call<'a>) -> Result<Self, Failure> {
        call.reach(0)?;
        Self::without_rays(call)
    }

    /// Its range has no limit.
    pub fn without_rays(call: Call<'a>) -> Result<Self, Failure> {
        let eye = Eye::of(call)?;
        Ok(Self {
            view: call.view,
            eye,
            position: call.view.position(call.me),
            frame: call.axes(),
            range: eye.range.into(),
            see_through: &[],
            bodies: Vec::new(),
        })
    }

    pub fn notice_bodies(&mut self, me: Handle, reach: f64, except: &[u32], reports: &mut Reports) {
        let found = self.view.obstacles(self.position, reach, me, &mut reports.nearby);
        let counted =
            found.into_iter().filter(|(other, _)| !except.contains(&(other.kind() as u32)));
        self.bodies = counted
            .map(|(other, offset)| (other, offset.as_dvec3(), self.view.radius(other)))
            .collect();
    }

    /// How far a sphere gets before it meets a body, and which.
    pub fn first_body(&self, direction: DVec3, length: f64, radius: f64) -> Option<(f64, Handle)> {
        let meets = |(other, offset, theirs): &(Handle, DVec3, f64)| {
            Some((length * meeting(*offset, direction * length, radius + theirs)?, *other))
        };
        self.bodies
            .iter()
            .filter_map(meets)
            .min_by_key(|(distance, body)| (distance.abs().to_bits(), self.view.id(*body)))
    }

    pub fn first_solid(&self, direction: DVec3, length: f64) -> Option<f64> {
        self.view
            .solids
            .cast(self.position, direction, length, self.see_through)
            .map(|hit| hit.distance)
    }

    /// How far the whole body could go, up to `length`.
    pub fn clearance(&self, direction: DVec3, length: f64, radius: f64) -> f64 {
        let length =
            self.first_body(direction, length, radius).map_or(length, |(distance, _)| distance);
        let contact =
            self.view.solids.sweep(self.position, direction * length, radius, self.see_through);
        contact.map_or(length, |contact| length * contact.fraction)
    }
}
