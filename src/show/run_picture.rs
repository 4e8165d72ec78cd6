//! The picture of one run: its last state, with the trails of a few actors.

use super::moment::Moment;
use super::picture::{Camera, Image, Trail, render};
use super::poses::Stage;
use super::snapshot::snapshot;
use crate::base::archive::{Restorer, Saver};
use crate::base::diagnostic::Error;
use crate::runtime::Simulation;
use glam::DVec3;
use serde::{Deserialize, Serialize};
use std::path::Path;

/// Points in a trail, at most.
const POINTS: u64 = 4000;

#[derive(Serialize, Deserialize)]
pub struct RunPicture {
    /// Ticks between two points.
    interval: u64,
    /// For each kind: the first id that leaves a trail, and the trails of it and those after it.
    trails: Vec<(u32, Vec<Vec<DVec3>>)>,
}

impl RunPicture {
    /// Goes on from what [`Self::save`] gave, or starts afresh if `saved` is empty.
    pub fn begin(simulation: &Simulation, saved: &[u8]) -> Self {
        let interval = simulation.ticks_left().div_ceil(POINTS).max(1);
        if let Ok(Self { interval: old, trails }) = Restorer(saved).take() {
            return Self { interval: interval.max(old), trails };
        }
        let kinds = simulation.scene().kinds.iter().zip(simulation.view().populations());
        let trails = kinds.map(|(kind, population)| {
            let own = population.ids[..population.living()].iter().copied().min();
            let first = simulation.ranks().gather(own).into_iter().flatten().min().unwrap_or(0);
            (first, vec![Vec::new(); kind.trails.min(population.census())])
        });
        let mut run_picture = Self { interval, trails: trails.collect() };
        run_picture.watch(simulation);
        run_picture
    }

    pub fn save(&self) -> Vec<u8> {
        let mut saver = Saver::default();
        saver.put(self);
        saver.0
    }

    /// To be called after each tick.
    pub fn watch(&mut self, simulation: &Simulation) {
        if !simulation.now().is_multiple_of(self.interval) && simulation.ticks_left() > 0 {
            return;
        }
        let populations = self.trails.iter_mut().zip(simulation.view().populations());
        for ((first, trails), population) in
            populations.filter(|((_, trails), _)| !trails.is_empty())
        {
            let places = population.ids[..population.living()]
                .iter()
                .map(|id| id.wrapping_sub(*first) as usize);
            let own = places.enumerate().filter(|(_, place)| *place < trails.len());
            let own = own.map(|(row, place)| (place, population.positions.get(row))).collect();
            // Only the leader draws.
            simulation
                .ranks()
                .route(own, |_| 0)
                .into_iter()
                .for_each(|(place, point): (usize, _)| trails[place].push(point));
        }
    }

    pub fn draw(self, simulation: &Simulation, path: &Path) -> Result<(), Error> {
        let kinds = self.trails.into_iter().zip(&simulation.scene().kinds);
        let trails = kinds.flat_map(|((_, trails), kind)| {
            trails.into_iter().map(|points| Trail { points, colour: kind.colour })
        });
        with_trails(simulation, trails.collect()).write(path)
    }
}

/// The present state alone.
pub fn still(simulation: &Simulation) -> Image {
    with_trails(simulation, Vec::new())
}

fn with_trails(simulation: &Simulation, trails: Vec<Trail>) -> Image {
    let moment = Moment::of(simulation);
    let picture = snapshot(&moment, &Stage::of(&moment), trails, 0.0);
    render(&picture, &Camera::framing(&picture), simulation.pool())
}
