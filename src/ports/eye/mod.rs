//! The eye as a device: its settings, its latitude-longitude image, and its rays.

pub mod image;
pub mod occluders;
pub mod sight;

use super::Reports;
use super::arguments::{Amount, Angle, Between, Boolean, Positive, arguments};
use super::device::Device;
use super::port::Port;
use crate::base::limits;
use crate::environment::{Handle, View, meeting};
use crate::lang::operation::Failure;
use crate::space::Viewpoint;
use glam::{DMat3, DVec3};
use std::f64::consts::{FRAC_PI_2, PI, TAU};

pub static PORTS: &[Port] = &[
    Port::device::<Vision>(),
    Port::sensor::<sight::See>(),
    Port::sensor::<sight::Look>(),
    Port::sensor::<sight::Blocked>(),
];

/// Room for so many is made at once, to spare growing the list.
const USUAL_BODIES: usize = 24;

arguments! {
    #[derive(Clone, Copy)]
    pub struct Vision {
        range: Positive,
        angle: Angle = TAU,
        cells: Between<2, { limits::EYE_CELLS }> = 13,
        occluded: Boolean = true,
        samples: Between<1, { limits::EYE_SAMPLES }> = 1,
        narrowing: Amount = 0.0,
        min_speed: Amount = 0.0,
    }
}

impl Device for Vision {
    const NAME: &str = "vision";

    type State = ();
    type Request = ();
    type Cache = ();

    fn reach(&self) -> f32 {
        self.range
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
        let half = gaze.half_angle;
        let cells = gaze.eye.cells as i32;
        if self.settings != (half, cells) {
            let pitch = 2.0 * half / f64::from(cells - 1);
            let rows = if gaze.view.world().planar {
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
    me: Handle,
    pub eye: Vision,
    /// As narrowed by the actor's speed.
    pub half_angle: f64,
    pub position: DVec3,
    /// Columns: ahead, left and up.
    pub frame: DMat3,
    pub range: f64,
    pub see_through: &'a [u16],
    /// Each with its offset and its radius.
    pub bodies: Vec<(Handle, DVec3, f64)>,
}

impl<'a> Gaze<'a> {
    pub fn new(view: View<'a>, me: Handle, eye: Vision) -> Result<Self, Failure> {
        eye.walkable_reach(view)?;
        Ok(Self::without_rays(view, me, eye))
    }

    /// Its range has no limit.
    pub fn without_rays(view: View<'a>, me: Handle, eye: Vision) -> Self {
        let speed = view.population(me).velocity(me.row()).as_dvec3().length();
        let narrowed = 1.0 + f64::from(eye.narrowing) * speed;
        Self {
            view,
            me,
            eye,
            half_angle: (f64::from(eye.angle) / 2.0).min(PI) / narrowed,
            position: view.position(me),
            frame: view.axes(me),
            range: eye.range.into(),
            see_through: &[],
            bodies: Vec::new(),
        }
    }

    pub fn notice_bodies(&mut self, reach: f64, except: &[u32], reports: &mut Reports) {
        self.bodies.clear();
        self.view.each_obstacle(
            self.position,
            reach,
            self.me,
            &mut reports.nearby,
            |body, offset, radius| {
                if !except.contains(&(body.kind() as u32)) {
                    self.bodies.reserve(USUAL_BODIES.saturating_sub(self.bodies.len()));
                    self.bodies.push((body, offset.as_dvec3(), radius.into()));
                }
            },
        );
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

    pub fn viewpoint(&self) -> Viewpoint<'a> {
        self.view.solids().viewpoint(self.position)
    }

    pub fn first_voxel(&self, direction: DVec3, length: f64) -> Option<f64> {
        self.view
            .solids()
            .cast(self.position, direction, length, self.see_through)
            .map(|hit| hit.distance)
    }

    /// How far the whole body could go, up to `length`.
    pub fn clearance(&self, direction: DVec3, length: f64, radius: f64) -> f64 {
        let length =
            self.first_body(direction, length, radius).map_or(length, |(distance, _)| distance);
        let contact =
            self.view.solids().sweep(self.position, direction * length, radius, self.see_through);
        contact.map_or(length, |contact| length * contact.fraction)
    }
}
