//! One beat of the global clock: views out to the workers, requests back, and the barrier.

use crate::pool::Pool;
use crossbeam_channel::unbounded;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// Sends each job to whichever worker is free, and returns when every worker has stopped.
///
/// That return is the barrier. No worker ever waits for another, so one that fails or panics
/// cannot hold up the rest. The failure is that of the first job in order, whoever ran it.
pub fn beat<Job: Send, Bench: Send, Failure: Send>(
    pool: &Pool,
    benches: &mut [Bench],
    jobs: Vec<Job>,
    is_long: impl Fn(&Job) -> bool,
    work: impl Fn(Job, &mut Bench) -> Result<Job, Failure> + Sync,
) -> Result<Vec<Job>, Failure> {
    let ((to_workers, inbox), (to_environment, outbox)) = (unbounded(), unbounded());
    let workers = benches.len().min(jobs.len());
    let mut jobs: Vec<_> = jobs.into_iter().enumerate().collect();
    // A long job that began last would leave the other workers idle.
    jobs.sort_by_key(|(_, job)| !is_long(job));
    jobs.into_iter().for_each(|job| to_workers.send(job).expect("the inbox is open"));
    drop(to_workers);
    let first_failure = AtomicUsize::new(usize::MAX);
    pool.map(&mut benches[..workers], |bench| {
        for (index, job) in inbox.iter().filter(|(index, _)| *index < first_failure.load(Relaxed)) {
            let done =
                work(job, bench).inspect_err(|_| _ = first_failure.fetch_min(index, Relaxed));
            to_environment.send((index, done)).expect("the outbox is open");
        }
    });
    let mut done: Vec<_> = outbox.try_iter().collect();
    done.sort_unstable_by_key(|(index, _)| *index);
    done.into_iter().map(|(_, job)| job).collect()
}
