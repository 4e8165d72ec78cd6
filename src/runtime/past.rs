//! What a simulation knows of its own past.

use super::Simulation;

impl Simulation {
    /// Every id below this has been born.
    pub(crate) fn ids_used(&self) -> u32 {
        self.environment.ids_used
    }

    /// By their places in the scene. A state that has just been restored has none.
    pub(crate) fn events_just_fired(&self) -> &[usize] {
        self.script.just_fired()
    }
}
