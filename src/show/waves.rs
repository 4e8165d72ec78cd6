//! The surface of the water, as pictures, exports and the viewer show it.

use crate::scene::Water;
use glam::{DVec2, dvec2};
use std::f64::consts::TAU;

const GRAVITY: f64 = 9.81;
/// The longest wave is this many times as long as the waves are high.
const STEEPNESS: f64 = 30.0;
/// Each train's direction, its length as a share of the longest, and its share of the height.
const TRAINS: [(DVec2, f64, f64); 4] = [
    (dvec2(0.96, 0.28), 1.0, 0.4),
    (dvec2(0.6, -0.8), 0.61, 0.28),
    (dvec2(-0.28, 0.96), 0.43, 0.2),
    (dvec2(-0.8, -0.6), 0.27, 0.12),
];

/// One of the sines that add up to the surface.
#[derive(serde::Serialize)]
pub struct Train {
    way: DVec2,
    /// In radians a metre, and in radians a second.
    number: f64,
    pace: f64,
    share: f64,
}

/// Each goes at the speed of a wave in deep water. Calm water has none.
pub fn trains(water: &Water) -> impl Iterator<Item = Train> {
    TRAINS.into_iter().filter(|_| water.waves > 0.0).map(|(way, length, share)| {
        let number = TAU / (STEEPNESS * water.waves * length);
        Train { way, number, pace: (GRAVITY * number).sqrt(), share }
    })
}

/// How far the surface is above its level, from -1 in the deepest trough to 1.
pub fn swell(water: &Water, place: DVec2, time: f64) -> f64 {
    let height = |it: Train| it.share * libm::sin(it.number * it.way.dot(place) - it.pace * time);
    trains(water).map(height).fold(0.0, |sum, height| sum + height)
}
