//! The worker threads.

use super::diagnostic::Error;
use rayon::prelude::*;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

/// For any thread that reads specs or runs ticks, which recurse as deep as the limits on nesting.
pub const STACK_BYTES: usize = 16 << 20;

/// How long a worker looks for more work before it may sleep. Waking it takes about as long.
const VIGIL: Duration = Duration::from_micros(100);

/// A fixed set of threads. Results come back in the order of the tasks, whichever thread ran them.
pub struct Pool {
    /// A pool of one has no thread of its own: the caller does the work.
    threads: Option<rayon::ThreadPool>,
    /// The process that has the threads. A child of `fork` has none of them, and does the work itself.
    process: u32,
    is_sharing: AtomicBool,
    nanoseconds_shared: AtomicU64,
    /// Whether a worker keeps a vigil. `None` with more threads than cores, where it would be in the way.
    is_watched: Option<Arc<AtomicBool>>,
}

impl Pool {
    pub fn new(threads: usize) -> Result<Self, Error> {
        if threads <= 1 {
            return Ok(Self::serial());
        }
        let builder = rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_BYTES);
        match builder.thread_name(|index| format!("sillage-{index}")).build() {
            Ok(pool) => {
                let fits = std::thread::available_parallelism().is_ok_and(|it| threads <= it.get());
                Ok(Self {
                    threads: Some(pool),
                    process: std::process::id(),
                    is_sharing: false.into(),
                    nanoseconds_shared: 0.into(),
                    is_watched: fits.then(Arc::default),
                })
            }
            Err(cause) => Err(Error::input(
                format!("cannot start {threads} threads: {cause}"),
                "ask for fewer with --threads",
            )),
        }
    }

    pub fn serial() -> Self {
        Self {
            threads: None,
            process: 0,
            is_sharing: false.into(),
            nanoseconds_shared: 0.into(),
            is_watched: None,
        }
    }

    fn threads(&self) -> Option<&rayon::ThreadPool> {
        let are_here =
            || rayon::current_thread_index().is_some() || self.process == std::process::id();
        self.threads.as_ref().filter(|_| are_here())
    }

    pub fn size(&self) -> usize {
        self.threads.as_ref().map_or(1, rayon::ThreadPool::current_num_threads)
    }

    /// For how long so far there have been tasks for several threads.
    pub fn time_shared(&self) -> Duration {
        Duration::from_nanos(self.nanoseconds_shared.load(Relaxed))
    }

    /// Runs `work` on one of the pool's threads, from where sharing out tasks costs least.
    pub fn enter<R: Send>(&self, work: impl FnOnce() -> R + Send) -> R {
        match self.threads() {
            Some(pool) => pool.install(work),
            None => work(),
        }
    }

    /// Keeps one other worker awake for as long as tasks come soon after each other.
    pub fn keep_awake(&self) {
        let (Some(pool), Some(is_watched)) = (self.threads(), &self.is_watched) else { return };
        if is_watched.swap(true, Relaxed) {
            return;
        }
        let is_watched = is_watched.clone();
        let caller = pool.current_thread_index();
        pool.spawn(move || {
            let mut since = Instant::now();
            // The caller may come upon this task itself, and has better things to do.
            while rayon::current_thread_index() != caller && since.elapsed() < VIGIL {
                match rayon::yield_now() {
                    Some(rayon::Yield::Executed) => since = Instant::now(),
                    _ => std::thread::yield_now(),
                }
            }
            is_watched.store(false, Relaxed);
        });
    }

    /// Runs every task and returns when all are done. A lone task runs on the calling thread.
    pub fn map<T: Send, R: Send>(
        &self,
        tasks: impl IntoIterator<Item = T>,
        work: impl Fn(T) -> R + Sync,
    ) -> Vec<R> {
        if self.threads.is_none() {
            // A small world would spend more on the lists below than on its tasks.
            let work: &dyn Fn(T) -> R = &work;
            return tasks.into_iter().map(work).collect();
        }
        let mut slots: Vec<_> = tasks.into_iter().map(|task| (Some(task), None)).collect();
        let mut jobs: Vec<_> =
            (slots.iter_mut()).map(|(task, result)| || *result = task.take().map(&work)).collect();
        self.run(jobs.iter_mut().map(|job| job as &mut (dyn FnMut() + Send)).collect());
        slots.into_iter().filter_map(|(_, result)| result).collect()
    }

    /// Not generic, so that rayon's machinery is compiled once.
    fn run(&self, jobs: Vec<&mut (dyn FnMut() + Send)>) {
        match self.threads() {
            Some(pool) if jobs.len() > 1 => {
                // Tasks that a task shares out are timed with it.
                let start = (!self.is_sharing.swap(true, Relaxed)).then(Instant::now);
                pool.install(|| jobs.into_par_iter().with_max_len(1).for_each(|job| job()));
                if let Some(start) = start {
                    self.nanoseconds_shared.fetch_add(start.elapsed().as_nanos() as u64, Relaxed);
                    self.is_sharing.store(false, Relaxed);
                }
            }
            _ => jobs.into_iter().for_each(|job| job()),
        }
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        // Ending the threads takes locks, which one of them may have held at the `fork`.
        if self.threads().is_none() {
            std::mem::forget(self.threads.take());
        }
    }
}
