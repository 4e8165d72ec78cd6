//! Ranks as the threads of one process, so that tests need no MPI.

use super::{Comm, Ranks, hold};
use crate::base::diagnostic::Error;
use crate::base::pool::STACK_BYTES;
use std::sync::{Arc, Condvar, Mutex, PoisonError};

type Parcels = Vec<Vec<u8>>;

struct Thread {
    rank: usize,
    count: usize,
    shared: Arc<(Mutex<Mailboxes>, Condvar)>,
}

struct Mailboxes {
    /// By sender, until all have sent.
    sent: Vec<Option<Parcels>>,
    /// By recipient, until it takes them.
    delivered: Vec<Option<Parcels>>,
    gone: Option<usize>,
}

/// Does the work as each of so many ranks, and gives what each came to.
pub fn on_ranks<T: Send>(count: usize, work: impl Fn(Ranks) -> T + Sync) -> Vec<T> {
    let empty = vec![None; count];
    let mailboxes = Mailboxes { sent: empty.clone(), delivered: empty, gone: None };
    let shared = Arc::new((Mutex::new(mailboxes), Condvar::new()));
    std::thread::scope(|scope| {
        let start = |rank| {
            let ranks = Ranks::new(Thread { rank, count, shared: shared.clone() });
            let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
            thread.spawn_scoped(scope, || work(ranks)).expect("a thread can start")
        };
        let threads: Vec<_> = (0..count).map(start).collect();
        let joined = threads.into_iter().map(|thread| thread.join());
        joined.map(|it| it.unwrap_or_else(|panic| std::panic::resume_unwind(panic))).collect()
    })
}

impl Comm for Thread {
    fn rank(&self) -> usize {
        self.rank
    }

    fn count(&self) -> usize {
        self.count
    }

    fn exchange(&self, parcels: Parcels) -> Result<Parcels, Error> {
        let (mailboxes, change) = &*self.shared;
        let mut mailboxes = hold(mailboxes);
        mailboxes.sent[self.rank] = Some(parcels);
        if mailboxes.gone.is_none() && mailboxes.sent.iter().all(Option::is_some) {
            let mut sent: Vec<_> = mailboxes.sent.iter_mut().filter_map(Option::take).collect();
            for (to, delivered) in mailboxes.delivered.iter_mut().enumerate() {
                *delivered =
                    Some(sent.iter_mut().map(|from| std::mem::take(&mut from[to])).collect());
            }
            change.notify_all();
        }
        let waits = |it: &mut Mailboxes| it.delivered[self.rank].is_none() && it.gone.is_none();
        let mut mailboxes =
            change.wait_while(mailboxes, waits).unwrap_or_else(PoisonError::into_inner);
        let gone = |rank| Error::fault(format!("rank {rank} has gone"), "");
        mailboxes.delivered[self.rank].take().ok_or_else(|| gone(mailboxes.gone.unwrap_or(0)))
    }
}

impl Drop for Thread {
    fn drop(&mut self) {
        hold(&self.shared.0).gone.get_or_insert(self.rank);
        self.shared.1.notify_all();
    }
}
