//! What has come to pass in a run, of the things that its scene lays down.

use super::{Model, Script};

impl Script {
    /// The events that fired in the latest tick, by their places in the scene.
    pub fn just_fired(&self) -> &[usize] {
        &self.just_fired
    }
}

impl Model {
    /// Whether this id is that of a replayed track which has not ended by this tick.
    pub fn is_still_replayed(&self, id: u32, tick: u64) -> bool {
        self.tracks.iter().flatten().any(|tracks| {
            let track = id.checked_sub(tracks.first_id).and_then(|at| tracks.all.get(at as usize));
            track.is_some_and(|track| !track.is_over(tracks.moment(tick)))
        })
    }
}
