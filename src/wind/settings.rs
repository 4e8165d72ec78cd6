//! The wind that a scene asks for, as a weighted sum of terms that do not change with time.
//!
//! Making a wind conserve air is linear. So each term is solved once, and gusts, meander and a
//! series of fields change only the weights.

use super::background::Wave;
use super::{Openings, Series};
use crate::base::math::{Key, Stream};
use crate::space::World;
use glam::{DVec3, IVec3};
use serde::{Deserialize, Serialize};

/// For each wave of a meander that varies from place to place: its length as a share of the
/// meander's, and its angle to the wind in radians. None is a multiple of another.
const WAVES: [(f64, f64); 4] = [(0.61, 0.6), (0.89, -0.45), (1.31, 0.25), (1.97, -0.85)];
/// The wind is held still for at most this share of the time in which it changes.
const SPELL: f64 = 0.25;

#[derive(Clone, Debug, Default)]
pub struct Wind {
    /// In m/s, the same everywhere until solids turn it.
    pub velocity: DVec3,
    /// Added to `velocity`.
    pub field: Option<Series>,
    /// The share by which the speed rises and falls.
    pub gusts: Option<Swing>,
    pub meander: Option<Meander>,
    pub openings: Openings,
    /// If not, nothing can pile up in it.
    pub carries_scent: bool,
}

/// A number that eases from one random value to the next.
#[derive(Clone, Copy, Debug)]
pub struct Swing {
    /// The values are uniform between minus this and this.
    pub most: f64,
    /// Seconds from one to the next.
    pub interval: f64,
}

#[derive(Clone, Copy, Debug)]
pub struct Meander {
    /// By which `velocity` turns about z.
    pub angle: Swing,
    /// Of a bend, in metres, if the angle differs from place to place.
    pub length: Option<f64>,
}

/// A steady wind, before solids have turned it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Term {
    pub velocity: DVec3,
    /// The signs of the whole wind, which decide the faces that it blows at.
    pub towards: IVec3,
    /// Of the field.
    pub frame: Option<usize>,
    pub has_fans: bool,
    pub wave: Option<Wave>,
}

impl Wind {
    pub fn steady(velocity: DVec3, openings: Openings) -> Self {
        Self { velocity, openings, carries_scent: true, ..Self::default() }
    }

    /// A speed that is typical of it, in m/s.
    pub fn usual_speed(&self) -> f64 {
        let of_field = self.field.as_ref().map_or(0.0, Series::mean_speed);
        self.velocity.length() + of_field.max(0.5 * self.openings.fastest_fan())
    }

    /// Whether it blows along one axis, and always the same way, unless solids turn it.
    pub fn follows_an_axis(&self) -> bool {
        self.velocity.abs().max_element() == self.velocity.abs().element_sum()
            && self.field.is_none()
            && self.meander.is_none()
            && self.openings.fastest_fan() == 0.0
    }

    /// Into how many spells of steady wind so many seconds are cut.
    pub fn spells(&self, seconds: f64) -> f64 {
        let intervals = [
            self.gusts.map(|gusts| gusts.interval),
            self.meander.map(|meander| meander.angle.interval),
            self.field.as_ref().and_then(|series| series.interval),
        ];
        let shortest = intervals.into_iter().flatten().fold(f64::INFINITY, f64::min);
        (seconds / (SPELL * shortest)).ceil().max(1.0)
    }

    /// The terms at one moment, each with its weight.
    pub(super) fn terms(&self, world: &World, seed: u64, seconds: f64) -> Vec<(f64, Term)> {
        let key = Key::new(seed, Stream::Wind);
        let mut terms = Vec::new();
        let mut steady = self.velocity;
        match self.meander {
            Some(Meander { angle, length: None }) => {
                terms.extend(by_axis(turned(self.velocity, angle.at(key.with(1), seconds))));
                steady = DVec3::ZERO;
            }
            Some(Meander { angle, length: Some(length) }) => {
                let swing = |number| angle.at(key.with(2).with(number), seconds);
                terms.extend(self.waves(world, length, swing));
            }
            None => {}
        }
        let has_fans = self.openings.fastest_fan() > 0.0;
        let whole = Term { velocity: steady, towards: signs(steady), has_fans, ..Term::default() };
        match &self.field {
            Some(series) => {
                let of_frame = |(share, frame)| (share, Term { frame: Some(frame), ..whole });
                terms.extend(series.frames_at(seconds).map(of_frame));
            }
            None if has_fans => terms.push((1.0, whole)),
            None => {
                // So scaled, one solve serves for every speed.
                let speed = steady.abs().max_element();
                terms.push((speed, Term { velocity: steady / speed, ..whole }));
            }
        }
        let strength = 1.0 + self.gusts.map_or(0.0, |gusts| gusts.at(key.with(0), seconds));
        terms.retain(|(weight, _)| *weight != 0.0);
        terms.into_iter().map(|(weight, term)| (weight * strength, term)).collect()
    }

    /// Together they turn the wind about as much as one swing of the whole would.
    fn waves(&self, world: &World, length: f64, swing: impl Fn(u64) -> f64) -> Vec<(f64, Term)> {
        let level = self.velocity.with_z(0.0);
        let Some(heading) = level.try_normalize() else { return Vec::new() };
        let speed = level.length() / (WAVES.len() as f64).sqrt();
        let waves = WAVES.into_iter().flat_map(|(share, angle)| {
            [false, true].map(|lags| Wave::new(world, turned(heading, angle), share * length, lags))
        });
        let term =
            |wave| Term { wave: Some(wave), towards: signs(self.velocity), ..Term::default() };
        (0..).zip(waves).map(|(number, wave)| (speed * swing(number), term(wave))).collect()
    }
}

impl Swing {
    fn at(self, key: Key, seconds: f64) -> f64 {
        let turns = seconds / self.interval;
        let last = turns.floor() as i64 as u64;
        let share = turns - turns.floor();
        let [from, to] = [last, last.wrapping_add(1)].map(|turn| key.with(turn).fine_unit());
        let eased = share * share * (3.0 - 2.0 * share);
        self.most * (2.0 * (from + (to - from) * eased) - 1.0)
    }
}

fn by_axis(velocity: DVec3) -> [(f64, Term); 3] {
    let towards = signs(velocity);
    [0, 1, 2].map(|axis| {
        let unit = (IVec3::AXES[axis] * towards).as_dvec3();
        (velocity[axis].abs(), Term { velocity: unit, towards, ..Term::default() })
    })
}

fn turned(vector: DVec3, angle: f64) -> DVec3 {
    let (sin, cos) = libm::sincos(angle);
    DVec3::new(cos * vector.x - sin * vector.y, sin * vector.x + cos * vector.y, vector.z)
}

pub(super) fn signs(vector: DVec3) -> IVec3 {
    IVec3::from_array(vector.to_array().map(|part| i32::from(part > 0.0) - i32::from(part < 0.0)))
}
