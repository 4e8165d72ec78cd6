//! How many signals nobody read.

use super::Simulation;
use crate::actor::Outcome;
use crate::base::diagnostic::Error;
use crate::base::pool::Pool;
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

    /// It follows the sort, so a broadcast reaches those who are in range once all have moved.
    pub(super) fn deliver_signals(&mut self, pool: &Pool) -> Result<(), Error> {
        if self.signal_counts.is_empty() {
            return Ok(());
        }
        let addressed = self.reading(pool, |it| it.environment.address(pool))?;
        for signal in self.environment.deliver(addressed) {
            self.signal_counts[signal as usize].reached_nobody += 1;
        }
        self.renew_ghosts(pool)
    }

    /// By name, for all ranks.
    pub(super) fn named_signal_counts(&self) -> Vec<(String, SignalCounts)> {
        let names = self.model.vocabulary.signals.iter().map(|signal| signal.0.clone());
        let of_all = |&SignalCounts { arrived, unread, reached_nobody }: &SignalCounts| {
            let [arrived, unread, reached_nobody] =
                [arrived, unread, reached_nobody].map(|it| self.ranks().sum(it));
            SignalCounts { arrived, unread, reached_nobody }
        };
        names.zip(self.signal_counts.iter().map(of_all)).collect()
    }
}
