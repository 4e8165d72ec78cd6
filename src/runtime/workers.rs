//! The actors' part of a tick: views out to the workers, requests back, and the barrier.

use crate::base::interrupt::Interrupt;
use crate::base::pool::Pool;
use crossbeam_channel::bounded;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// Stops a run from outside, also in the middle of a tick.
#[derive(Default)]
pub struct StopFlag {
    pub raised: Interrupt,
    /// On several ranks, what asks this one to stop. All stop together, after a whole tick.
    pub(super) request: Option<Interrupt>,
    /// The actors' turn was broken off. They only read the world, so it is as before that tick.
    pub(super) has_cut_a_tick: bool,
}

impl StopFlag {
    pub(super) fn is_raised(&self) -> bool {
        self.raised.is_raised()
    }
}

/// Sends each worker a run of the jobs, and returns when every worker has stopped. One that is free
/// takes another's. The other phases part the rows in runs too, so they tend to stay in one cache.
///
/// That return is the barrier. No worker ever waits for another, so one that fails or panics
/// cannot hold up the rest. The failure is that of the first job in order, whoever ran it.
pub fn run_batches<Job: Send, Memory: Send, Failure: Send>(
    pool: &Pool,
    scratches: &mut [Memory],
    jobs: Vec<Job>,
    is_long: impl Fn(&Job) -> bool,
    work: impl Fn(Job, &mut Memory) -> Result<Job, Failure> + Sync,
) -> Result<Vec<Job>, Failure> {
    let count = jobs.len();
    let workers = scratches.len().min(jobs.len());
    if workers == 1 {
        // The channels would cost a small world more than its actors do.
        return jobs.into_iter().map(|job| work(job, &mut scratches[0])).collect();
    }
    let share = count.div_ceil(workers.max(1));
    // All empty the common inbox first. A long job goes there, lest it begin last and keep the rest idle.
    let (to_anyone, common) = bounded(count);
    let (to_environment, outbox) = bounded(count);
    let runs = if share > 1 { workers } else { 0 };
    let inboxes: Vec<_> = (0..runs).map(|_| bounded(share)).collect();
    for (index, job) in jobs.into_iter().enumerate() {
        let own = inboxes.get(index / share).filter(|_| !is_long(&job));
        own.map_or(&to_anyone, |(inbox, _)| inbox).send((index, job)).expect("the inbox is open");
    }
    let first_failure = AtomicUsize::new(usize::MAX);
    pool.map(scratches[..workers].iter_mut().enumerate(), |(worker, scratch)| {
        let in_turn = inboxes.iter().cycle().skip(worker).take(runs);
        let jobs = common.try_iter().chain(in_turn.flat_map(|(_, inbox)| inbox.try_iter()));
        for (index, job) in jobs.filter(|(index, _)| *index < first_failure.load(Relaxed)) {
            let done =
                work(job, scratch).inspect_err(|_| _ = first_failure.fetch_min(index, Relaxed));
            to_environment.send((index, done)).expect("the outbox is open");
        }
    });
    let mut done: Vec<_> = outbox.try_iter().collect();
    done.sort_unstable_by_key(|(index, _)| *index);
    done.into_iter().map(|(_, job)| job).collect()
}
