//! The surface of the water, as pictures and exports show it.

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

/// How far the surface is above its level, from -1 in the deepest trough to 1. Each train goes at
/// the speed of a wave in deep water.
pub fn swell(water: &Water, place: DVec2, time: f64) -> f64 {
    let train = |(way, length, share): (DVec2, f64, f64)| {
        let number = TAU / (STEEPNESS * water.waves * length);
        share * libm::sin(number * way.dot(place) - (GRAVITY * number).sqrt() * time)
    };
    if water.waves > 0.0 { TRAINS.into_iter().map(train).sum() } else { 0.0 }
}
