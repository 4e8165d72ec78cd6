//! An eye's whole image, misses included, for people to look at.

use super::{Gaze, Vision};
use crate::environment::{Handle, View};
use crate::ports::Reports;
use crate::ports::device::Declared;
use glam::DVec3;

pub struct EyeImage {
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

impl EyeImage {
    /// The same rays as `look` casts, by an eye with these lanes for its settings. `None` if they are
    /// bad, or its range is too long for rays.
    pub fn new(view: View<'_>, me: Handle, settings: &[u32]) -> Option<Self> {
        let eye = Declared::<Vision>::from_lanes(settings).ok()?.settings;
        let mut reports = Reports::default();
        let mut gaze = Gaze::new(view, me, eye).ok()?;
        gaze.notice_bodies(gaze.range, &[], &mut reports);
        let viewpoint = gaze.viewpoint();
        let pixel = |&direction: &DVec3| {
            let way = gaze.frame * direction;
            let wall = viewpoint.cast(way, gaze.range);
            let body = gaze.first_body(way, wall.map_or(gaze.range, |it| it.distance), 0.0);
            let wall = wall.map(|it| (it.distance, Obstruction::Solid(it.material)));
            let hit = body.map(|(distance, other)| (distance, Obstruction::Body(other))).or(wall);
            Pixel { direction, hit }
        };
        Some(Self {
            range: gaze.range,
            half_angle: gaze.half_angle,
            pitch: 2.0 * gaze.half_angle / f64::from(gaze.eye.cells - 1),
            cells: reports.retina.directions(&gaze).iter().map(pixel).collect(),
        })
    }
}
