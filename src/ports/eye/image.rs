//! An eye's whole image, misses included, for people to look at.

use super::Gaze;
use crate::environment::Handle;
use crate::lang::{Action, Actuator, Expr, Sensor, Takes};
use crate::ports::{Call, PORTS, Reports};
use glam::DVec3;
use std::sync::Arc;

pub struct Image {
    pub range: f64,
    pub half_angle: f64,
    /// Between two cells, in radians.
    pub pitch: f64,
    pub cells: Vec<Pixel>,
}

pub struct Pixel {
    /// With x ahead, y to the left and z up.
    pub direction: DVec3,
    /// How far its ray gets, and what stops it.
    pub hit: Option<(f64, Obstruction)>,
}

pub enum Obstruction {
    Body(Handle),
    /// The world's edge has no material.
    Solid(Option<u16>),
}

/// The arguments of an action whose first is an eye.
pub fn eye_arguments(action: &Action) -> Option<&[Arc<Expr>]> {
    let (Action::Sense { sensor: Sensor::Port(port), arguments, .. }
    | Action::Act { actuator: Actuator::Port(port), arguments }) = action
    else {
        return None;
    };
    let takes_an_eye = PORTS[*port].signature.parameters.first()?.takes == Takes::Device("vision");
    arguments.get(..super::EYE_LANES).filter(|_| takes_an_eye)
}

impl Call<'_> {
    /// The same rays as `look` casts. `None` for an eye whose range is too long for rays.
    pub fn image(self, reports: &mut Reports) -> Option<Image> {
        let mut gaze = Gaze::new(self).ok()?;
        gaze.notice_bodies(self.me, gaze.range, &[], reports);
        let pixel = |&direction: &DVec3| {
            let way = gaze.frame * direction;
            let solid = gaze.first_solid(way, gaze.range);
            let body = gaze.first_body(way, solid.unwrap_or(gaze.range), 0.0);
            let wall = solid.map(|distance| {
                let within = gaze.position + way * (distance + 1e-3 * self.view.world.voxel);
                let material = self.view.solids.material_at(self.view.world.voxel_at(within));
                (distance, Obstruction::Solid(material))
            });
            let hit = body.map(|(distance, other)| (distance, Obstruction::Body(other))).or(wall);
            Pixel { direction, hit }
        };
        Some(Image {
            range: gaze.range,
            half_angle: gaze.eye.half_angle,
            pitch: 2.0 * gaze.eye.half_angle / f64::from(gaze.eye.cells - 1),
            cells: reports.retina.directions(&gaze).iter().map(pixel).collect(),
        })
    }
}
