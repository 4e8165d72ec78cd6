//! The scene's cameras at any tick. One that follows may depend on every tick before, so its past
//! is kept at a bounded number of them.

use crate::base::diagnostic::Error;
use crate::show::poses::Stage;
use crate::show::rig::{Lens, Rig};
use crate::show::{Moment, Playhead};
use serde_json::{Value, json};
use std::collections::BTreeMap;

const TICKS_KEPT: u64 = 1 << 14;

pub struct Cameras {
    /// Before they have watched any tick.
    fresh: Vec<Rig>,
    /// For each, whether it has been found to need the ticks before the one that shows.
    need_the_past: Vec<bool>,
    /// By tick, as they are once they have watched it and all before it.
    known: BTreeMap<u64, Vec<Rig>>,
}

impl Cameras {
    pub fn new(playhead: &Playhead) -> Self {
        let fresh = Rig::all(playhead.model());
        let need_the_past = fresh.iter().map(|rig| rig.has_limits(playhead.model())).collect();
        Self { fresh, need_the_past, known: BTreeMap::new() }
    }

    /// Learns from a tick that is passed. `before` is the one before it, unless it is the first.
    pub fn watch(&mut self, moment: &Moment<'_>, before: Option<u64>) {
        let any_follows = moment.model.scene.cameras.iter().any(|it| it.follow.is_some());
        if !any_follows || self.known.contains_key(&moment.tick) {
            return;
        }
        let earlier = before.map_or(Some(&self.fresh), |tick| self.known.get(&tick));
        let Some(mut rigs) = earlier.cloned() else { return };
        rigs.iter_mut().for_each(|rig| rig.watch(moment));
        if self.known.len() as u64 >= TICKS_KEPT {
            let newest = self.known.keys().next_back().map_or(0, |tick| *tick);
            let every = (2 * newest).div_ceil(TICKS_KEPT).next_power_of_two();
            self.known.retain(|tick, _| tick.is_multiple_of(every));
        }
        self.known.insert(moment.tick, rigs);
    }

    /// Says whether this moment is the first to show that a camera needs its past.
    pub fn finds_need(&mut self, camera: usize, moment: &Moment<'_>) -> bool {
        let is_news = self.need_the_past.get(camera) == Some(&false)
            && self.fresh[camera].needs_the_past(moment);
        if is_news {
            self.need_the_past[camera] = true;
        }
        is_news
    }

    /// Runs through the ticks that a camera has yet to watch, to be known at this one. It says
    /// whether it got there before `has_time` said no.
    pub fn catch_up(
        &mut self,
        camera: usize,
        playhead: &mut Playhead,
        tick: u64,
        mut has_time: impl FnMut(&Moment<'_>) -> bool,
    ) -> Result<bool, Error> {
        let tick = playhead.at_or_after(tick).unwrap_or(playhead.last());
        if self.need_the_past.get(camera) != Some(&true) || self.known.contains_key(&tick) {
            return Ok(true);
        }
        let nearest = self.known.range(..tick).next_back().map(|(known, _)| *known);
        let start = nearest.unwrap_or(playhead.first());
        playhead.seek_while(start, &mut has_time)?;
        if playhead.now() < start {
            return Ok(false);
        }
        self.watch(&playhead.moment(), None);
        while playhead.now() < tick.min(playhead.last()) {
            let before = playhead.now();
            playhead.step()?;
            self.watch(&playhead.moment(), Some(before));
            if !has_time(&playhead.moment()) {
                break;
            }
        }
        Ok(playhead.now() >= tick.min(playhead.last()))
    }

    pub fn forget_from(&mut self, tick: u64) {
        self.known.split_off(&tick);
    }

    /// One for each camera, which is null if it needs a past that is not known.
    pub fn lenses(&self, moment: &Moment<'_>, stage: &Stage) -> Value {
        if let Some(rigs) = self.known.get(&moment.tick) {
            return rigs.iter().map(|rig| lens(rig, moment, stage)).collect();
        }
        let without_past = |mut rig: Rig| {
            rig.watch(moment);
            (!rig.needs_the_past(moment)).then(|| lens(&rig, moment, stage))
        };
        self.fresh.iter().copied().map(without_past).collect()
    }
}

/// From the stage's low corner, for a rig that has watched this moment.
pub fn lens(rig: &Rig, moment: &Moment<'_>, stage: &Stage) -> Value {
    let Lens { at, towards, angle } = rig.lens(moment, stage.bounds.centre());
    json!({ "at": at - stage.bounds.low, "towards": towards - stage.bounds.low, "angle": angle })
}
