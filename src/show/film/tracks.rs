//! The recent paths of the actors that leave trails.

use crate::runtime::Simulation;
use crate::show::picture::Trail;
use glam::DVec3;
use std::collections::{BTreeMap, VecDeque};

/// Points in a trail, at most.
const POINTS: u64 = 2000;

pub struct Tracks {
    /// Ticks between two points.
    interval: u64,
    points: usize,
    /// By kind and id.
    paths: BTreeMap<(usize, u32), VecDeque<DVec3>>,
}

impl Tracks {
    /// `reach` is in ticks.
    pub fn new(reach: u64) -> Self {
        let interval = reach.div_ceil(POINTS).max(1);
        Self { interval, points: (reach / interval) as usize + 1, paths: BTreeMap::new() }
    }

    /// To be called at each tick. The oldest of each kind leave the trails.
    pub fn watch(&mut self, simulation: &Simulation) {
        if !simulation.now().is_multiple_of(self.interval) {
            return;
        }
        let mut old = std::mem::take(&mut self.paths);
        let kinds = simulation.model.scene.kinds.iter().zip(&simulation.environment.herds);
        for (kind, herd) in kinds.filter(|(kind, _)| kind.trails > 0) {
            let mut oldest: Vec<_> = herd.ids[..herd.living()].iter().copied().zip(0..).collect();
            if oldest.len() > kind.trails {
                oldest.select_nth_unstable(kind.trails);
                oldest.truncate(kind.trails);
            }
            for (id, row) in oldest {
                let mut path = old.remove(&(herd.kind, id)).unwrap_or_default();
                path.push_back(herd.positions.get(row));
                path.drain(..path.len().saturating_sub(self.points));
                self.paths.insert((herd.kind, id), path);
            }
        }
    }

    pub fn trails(&self, simulation: &Simulation) -> Vec<Trail> {
        let kinds = &simulation.model.scene.kinds;
        let trail = |((kind, _), path): (&(usize, u32), &VecDeque<DVec3>)| Trail {
            points: path.iter().copied().collect(),
            colour: kinds[*kind].colour,
        };
        self.paths.iter().map(trail).collect()
    }
}
