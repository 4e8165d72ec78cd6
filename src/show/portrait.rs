//! The picture of one run: its last state, with the trails of a few actors.

use super::picture::{Dot, Paint, Picture, Trail, draw};
use crate::diagnostic::Error;
use crate::runtime::Simulation;
use std::path::Path;

/// Points in a trail, at most.
const POINTS: u64 = 4000;

pub struct Portrait {
    /// Ticks between two points.
    interval: u64,
    /// For each kind: the first id that leaves a trail, and the trails of it and those after it.
    trails: Vec<(u32, Vec<Trail>)>,
}

impl Portrait {
    pub fn begin(simulation: &Simulation) -> Self {
        let kinds = simulation.model.scene.kinds.iter().zip(&simulation.environment.herds);
        let trails = kinds.map(|(kind, herd)| {
            let blank = (0..kind.trails.min(herd.living()))
                .map(|_| Trail { points: Vec::new(), colour: kind.colour });
            (herd.ids.iter().copied().min().unwrap_or(0), blank.collect())
        });
        let mut portrait = Self {
            interval: simulation.ticks_left().div_ceil(POINTS).max(1),
            trails: trails.collect(),
        };
        portrait.watch(simulation);
        portrait
    }

    /// To be called after each tick.
    pub fn watch(&mut self, simulation: &Simulation) {
        if !simulation.now().is_multiple_of(self.interval) && simulation.ticks_left() > 0 {
            return;
        }
        for ((first, trails), herd) in self.trails.iter_mut().zip(&simulation.environment.herds) {
            for (row, id) in herd.ids[..herd.living()].iter().enumerate() {
                if let Some(trail) = trails.get_mut(id.wrapping_sub(*first) as usize) {
                    trail.points.push(herd.positions.get(row));
                }
            }
        }
    }

    pub fn draw(self, simulation: &Simulation, path: &Path) -> Result<(), Error> {
        let (scene, environment) = (&simulation.model.scene, &simulation.environment);
        let dots = scene.kinds.iter().zip(&environment.herds).flat_map(|(kind, herd)| {
            let dot = |row| Dot {
                position: herd.positions.get(row),
                heading: herd.heading(row),
                radius: herd.radius(row),
                colour: kind.colour,
            };
            (0..herd.living()).map(dot)
        });
        let picture = Picture {
            world: scene.world,
            solids: &environment.solids,
            paints: scene
                .materials
                .iter()
                .map(|material| Paint { colour: material.colour, glass: material.glass })
                .collect(),
            scents: environment
                .air
                .fields
                .iter()
                .zip(scene.scents.iter().map(|scent| scent.colour))
                .collect(),
            bodies: dots.collect(),
            trails: self.trails.into_iter().flat_map(|(_, trails)| trails).collect(),
        };
        draw(&picture, path, &simulation.pool)
    }
}
