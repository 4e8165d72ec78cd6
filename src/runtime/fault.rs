//! Which actor a tick's fault is laid to: of all that have one, that with the lowest id.

use super::Simulation;
use crate::actor::{Batch, Outcome, Scratch};
use crate::base::diagnostic::{Diagnostic, Error};
use crate::environment::Handle;
use crate::lang::eval::Fault;

impl Simulation {
    /// The workers stopped at the first fault in the order of the rows, which means nothing.
    pub(super) fn blame(&self, actor: Handle, fault: Fault) -> Error {
        let alone = self.batch(actor.kind(), actor.row()..actor.row() + 1);
        // A limit on what a batch does together is no one actor's fault, so there is no lower id to find.
        let (actor, fault) = match alone.fault_of(actor, &mut Scratch::default()) {
            Some(_) => self.lowest_with_a_fault(actor, fault),
            None => (actor, fault),
        };
        let view = self.view();
        self.ranks().blame(view.id(actor));
        let message =
            format!("{} at tick {}: {}", view.describe(actor), view.now(), fault.failure.what);
        self.model.scene.sources.fault(Diagnostic::new(fault.span, message, fault.failure.hint))
    }

    /// The given one, unless an actor with a lower id has a fault too.
    fn lowest_with_a_fault(&self, mut actor: Handle, mut fault: Fault) -> (Handle, Fault) {
        let view = self.environment.view();
        let lowest_id = |batch: &Batch<'_>| {
            view.populations()[batch.kind].ids[batch.rows.clone()].iter().copied().min()
        };
        let batch = |(kind, rows)| self.batch(kind, rows);
        let mut batches: Vec<_> = self.batches().into_iter().map(batch).collect();
        batches.sort_by_cached_key(lowest_id);
        let mut scratch = Scratch::default();
        let mut outcome = Outcome::default();
        for batch in batches {
            if lowest_id(&batch) >= Some(view.id(actor)) || self.stop_flag.is_raised() {
                break;
            }
            if batch.is_sound(&mut scratch, &mut outcome) {
                continue;
            }
            let mut older: Vec<_> =
                batch.rows.clone().map(|row| Handle::new(batch.kind, row)).collect();
            older.retain(|other| view.id(*other) < view.id(actor));
            older.sort_unstable_by_key(|other| view.id(*other));
            let first = older
                .into_iter()
                .find_map(|other| Some((other, batch.fault_of(other, &mut scratch)?)));
            (actor, fault) = first.unwrap_or((actor, fault));
        }
        (actor, fault)
    }
}
