//! How many signals nobody read.

use super::Simulation;
use crate::actor::Outcome;
use serde::{Deserialize, Serialize};

/// What became of one signal, up to the last tick. Those sent in that tick are still on their way.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SignalCounts {
    /// Messages that came to an actor. A broadcast makes one for each who hears it.
    pub arrived: u64,
    /// Those of them that the actor did not read in their tick.
    pub unread: u64,
    /// Sendings that came to no actor at all.
    pub reached_nobody: u64,
}

impl Simulation {
    /// After the actors' turn, while the inboxes are still as they saw them.
    pub(super) fn count_messages(&mut self, outcomes: &[Outcome]) {
        for (signal, reached) in self.environment.inboxes.reach() {
            let counts = &mut self.signal_counts[signal as usize];
            counts.arrived += u64::from(reached);
            counts.unread += u64::from(reached);
        }
        for (signal, read) in outcomes.iter().flat_map(|outcome| &outcome.messages_read) {
            self.signal_counts[*signal as usize].unread -= read;
        }
    }

    /// After this tick's signals have been delivered.
    pub(super) fn count_lost_sendings(&mut self) {
        for (signal, reached) in self.environment.inboxes.reach() {
            self.signal_counts[signal as usize].reached_nobody += u64::from(reached == 0);
        }
    }

    /// By name.
    pub(super) fn named_signal_counts(&self) -> Vec<(String, SignalCounts)> {
        let names = self.model.vocabulary.signals.iter().map(|signal| signal.0.clone());
        names.zip(self.signal_counts.iter().copied()).collect()
    }
}
