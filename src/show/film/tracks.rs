//! The recent paths of the actors that leave trails.

use crate::show::moment::Moment;
use crate::show::picture::Trail;
use glam::DVec3;
use std::collections::{BTreeMap, VecDeque};

/// Points in a trail, at most.
const POINTS: u64 = 2000;

pub struct Tracks {
    /// In ticks.
    reach: u64,
    /// Ticks between two points.
    interval: u64,
    /// The tick from which the next points are due.
    due: u64,
    /// By kind and id. Each point has its tick.
    paths: BTreeMap<(usize, u32), VecDeque<(u64, DVec3)>>,
}

impl Tracks {
    pub fn new(reach: u64) -> Self {
        Self { reach, interval: reach.div_ceil(POINTS).max(1), due: 0, paths: BTreeMap::new() }
    }

    /// To be called at each tick. One that is drawn always gets points, so that trails reach their
    /// actors. The oldest of each kind leave the trails.
    pub fn watch(&mut self, moment: &Moment<'_>, is_drawn: bool) {
        if moment.tick < self.due && !is_drawn {
            return;
        }
        self.due = (moment.tick + 1).next_multiple_of(self.interval);
        let mut old = std::mem::take(&mut self.paths);
        let kinds = moment.model.scene.kinds.iter().zip(&moment.groups);
        for (kind, group) in kinds.filter(|(kind, _)| kind.trails > 0) {
            let mut oldest: Vec<_> = group.ids().iter().copied().zip(0..).collect();
            if oldest.len() > kind.trails {
                oldest.select_nth_unstable(kind.trails);
                oldest.truncate(kind.trails);
            }
            for (id, row) in oldest {
                let mut path = old.remove(&(group.kind, id)).unwrap_or_default();
                path.push_back((moment.tick, group.position(row)));
                path.drain(..path.partition_point(|(tick, _)| moment.tick - tick > self.reach));
                self.paths.insert((group.kind, id), path);
            }
        }
    }

    pub fn trails(&self, moment: &Moment<'_>) -> Vec<Trail> {
        let trails = self.paths.iter().map(|((kind, _), path)| Trail {
            points: path.iter().map(|(_, point)| *point).collect(),
            colour: moment.model.scene.kinds[*kind].colour,
        });
        trails.collect()
    }
}
