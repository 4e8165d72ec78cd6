//! What a simulation knows of its own past.

use super::Simulation;

impl Simulation {
    /// Every id below this has been born.
    pub(crate) fn ids_used(&self) -> u32 {
        self.environment.ids_used
    }

    /// By their places in the scene, in the order of their first times.
    pub(crate) fn fired_events(&self) -> &[usize] {
        self.script.fired()
    }
}
