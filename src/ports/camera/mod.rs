//! The camera as a device: its settings, and the rays that fill its buffers.

pub mod frame;

use super::arguments::{Amount, Angle, Between, Positive, arguments};
use super::device::Device;
use super::port::Port;
use crate::base::limits;
use crate::environment::{Handle, Nearby, View, meeting};
use crate::image::{Frame, Lens};
use crate::lang::operation::Failure;
use crate::space::Sighting;
use glam::{DAffine3, DMat3, DVec3};
use std::f64::consts::{FRAC_PI_2, PI};
use std::ops::Range;

pub static PORTS: &[Port] =
    &[Port::device::<Camera>(), Port::sensor::<frame::Pixels>(), Port::sensor::<frame::Corners>()];

const SKY: [u8; 3] = [165, 200, 235];
const WORLDS_EDGE: [u8; 3] = [130, 130, 135];
/// The light on a face that is square to x, y or z, in 256ths.
const FACE_LIGHT: DVec3 = DVec3::new(200.0, 230.0, 256.0);
/// The share of `above` that is kept clear under a ceiling.
const HEADROOM: f64 = 1e-3;

arguments! {
    #[derive(Clone, Copy)]
    pub struct Camera {
        range: Positive,
        angle: Angle = FRAC_PI_2,
        width: Between<4, { limits::PIXELS }> = 64,
        height: Between<1, { limits::PIXELS }> = 48,
        above: Amount = 0.0,
        gap: Positive = 2.0,
    }
}

impl Device for Camera {
    const NAME: &str = "camera";

    type State = ();
    type Request = ();
    type Cache = ();

    fn reach(&self) -> f32 {
        self.range
    }
}

/// One actor's camera at this instant.
pub struct Shot<'a> {
    view: View<'a>,
    me: Handle,
    pub lens: Lens,
    /// The least leap in depth that is a corner.
    pub gap: f32,
    position: DVec3,
    /// Columns: ahead, left and up.
    axes: DMat3,
    ways_home: Vec<(u32, DAffine3)>,
}

impl<'a> Shot<'a> {
    pub fn new(view: View<'a>, me: Handle, camera: Camera) -> Result<Self, Failure> {
        let angle = f64::from(camera.angle);
        if angle >= PI {
            let hint = "give an `angle` under 180deg; `vision` can be wider";
            return Err(Failure::new("a camera cannot take in half a turn", hint));
        }
        let width = camera.width as usize;
        let height = if view.world().planar { 1 } else { camera.height as usize };
        let centre = view.position(me);
        let above = view.walkable(camera.above)?;
        let above = if view.world().planar { 0.0 } else { above };
        let ceiling = view.solids().viewpoint(centre).cast(DVec3::Z, above);
        let above = ceiling.map_or(above, |hit| hit.distance * (1.0 - HEADROOM));
        let pitch = 2.0 * libm::tan(angle / 2.0) / width as f64;
        Ok(Self {
            view,
            me,
            lens: Lens { width, height, pitch, range: camera.walkable_reach(view)? },
            gap: camera.gap,
            position: view.world().wrap(centre + DVec3::Z * above),
            axes: view.axes(me),
            ways_home: view.ways_home(),
        })
    }

    pub fn frame(&self, nearby: &mut Nearby) -> Frame {
        self.expose(0..self.lens.height, nearby)
    }

    pub fn middle_depths(&self, nearby: &mut Nearby) -> Vec<f32> {
        self.expose(self.lens.middle_row()..self.lens.middle_row() + 1, nearby).depths
    }

    /// The buffers hold these rows alone.
    fn expose(&self, rows: Range<usize>, nearby: &mut Nearby) -> Frame {
        let lens = self.lens;
        let pixels = rows.len() * self.lens.width;
        let mut frame =
            Frame { lens, colours: vec![SKY; pixels], depths: vec![f32::INFINITY; pixels] };
        let viewpoint = self.view.solids().viewpoint(self.position);
        let places = rows.clone().flat_map(|row| (0..lens.width).map(move |column| (column, row)));
        for (index, (column, row)) in places.enumerate() {
            let (direction, forward) = self.ray(column, row);
            if let Some(hit) = viewpoint.cast_with_normal(direction, lens.range) {
                frame.depths[index] = (hit.distance * forward) as f32;
                frame.colours[index] =
                    self.colour_of(hit, self.position + direction * hit.distance);
            }
        }
        let mut bodies = self.view.obstacles(self.position, lens.range, self.me, nearby);
        // Of two at one depth, the first is seen.
        bodies.sort_by_cached_key(|(body, _)| self.view.id(*body));
        for (other, offset) in bodies {
            self.paint_body(other, offset.as_dvec3(), rows.clone(), &mut frame);
        }
        frame
    }

    /// Its direction, and how much of that is straight ahead.
    #[inline]
    fn ray(&self, column: usize, row: usize) -> (DVec3, f64) {
        let way = DVec3::new(1.0, self.lens.leftward(column as f64), self.lens.upward(row as f64));
        let forward = way.length_recip();
        (self.axes * way * forward, forward)
    }

    #[inline]
    fn colour_of(&self, Sighting { material, normal, .. }: Sighting, point: DVec3) -> [u8; 3] {
        let point = self.view.world().wrap(point);
        let colour = material.map_or(WORLDS_EDGE, |material| {
            let material = &self.view.colours().materials[usize::from(material)];
            match self.ways_home.iter().find(|(solid, _)| *solid == material.solid) {
                Some((_, home)) => {
                    material.colour_at(home.transform_point3(point), home.transform_vector3(normal))
                }
                None => material.colour_at(point, normal),
            }
        });
        let light = ((normal * normal).dot(FACE_LIGHT) + 0.5) as u16;
        colour.map(|channel| ((u16::from(channel) * light) >> 8) as u8)
    }

    /// Tries only the pixels of a box round the body.
    fn paint_body(&self, body: Handle, offset: DVec3, rows: Range<usize>, frame: &mut Frame) {
        let radius = self.view.radius(body);
        let centre = self.axes.transpose() * offset;
        // Bodies meet a hair before they touch.
        let reach = 1.01 * radius;
        let lens = self.lens;
        if centre.x + reach <= 0.0 {
            return;
        }
        let covered = |aside: f64, pixels: usize| {
            let depths = [(centre.x - reach).max(1e-9), centre.x + reach];
            let slopes = |edge: f64| depths.map(|depth| edge / depth / lens.pitch);
            let [a, b] = slopes(aside + reach);
            let [c, d] = slopes(aside - reach);
            let middle = (pixels - 1) as f64 / 2.0;
            (middle - a.max(b)) as usize..((middle - c.min(d) + 1.0) as usize).min(pixels)
        };
        let columns = covered(centre.y, lens.width);
        let own_rows = covered(centre.z, lens.height);
        for row in own_rows.filter(|row| rows.contains(row)) {
            for column in columns.clone() {
                let (direction, forward) = self.ray(column, row);
                let Some(share) = meeting(offset, direction * lens.range, radius) else { continue };
                let index = (row - rows.start) * lens.width + column;
                let depth = (share * lens.range * forward) as f32;
                if depth < frame.depths[index] {
                    frame.depths[index] = depth;
                    frame.colours[index] = self.view.colours().kinds[body.kind()];
                }
            }
        }
    }
}
