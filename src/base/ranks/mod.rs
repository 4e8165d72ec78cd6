//! The processes that share one run, and how they stay in step.
//!
//! All that passes between them is an exchange: each rank hands over a parcel for each other, and gets
//! one from each. So any exchange fits any other, and a rank that cannot go on need only join the next
//! one with word of that. The others then unwind from wherever they are to [`Ranks::together`].

mod collectives;
#[cfg(any(test, feature = "mpi"))]
mod cores;
#[cfg(feature = "mpi")]
mod mpi;
#[cfg(test)]
mod tests;
#[cfg(test)]
pub mod threads;

#[cfg(feature = "mpi")]
pub use self::mpi::MpiJob;
pub use collectives::Audience;

use super::diagnostic::{Error, SentError};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicBool, AtomicU8, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// The last byte of a parcel that is not empty.
const DATA: u8 = 0;
const MISSED: u8 = 1;
const FAILED: u8 = 2;

/// The means by which ranks talk.
pub trait Comm: Send + Sync {
    fn rank(&self) -> usize;

    fn count(&self) -> usize;

    /// Takes a parcel for each rank, and gives the one from each.
    fn exchange(&self, parcels: Vec<Vec<u8>>) -> Result<Vec<Vec<u8>>, Error>;
}

/// What can be sent.
pub trait Wire: Serialize + DeserializeOwned {}

impl<T: Serialize + DeserializeOwned> Wire for T {}

/// The default is one process on its own, for which nothing is encoded or sent. With more, all must make
/// the same exchanges in the same order, and none from within a pool's task.
#[derive(Clone, Default)]
pub struct Ranks(Option<Arc<Member>>);

struct Member {
    comm: Box<dyn Comm>,
    /// Since the last exchange, something was read that only another rank has.
    has_missed: AtomicBool,
    /// How many calls of `unless_missed` this rank is within.
    depth: AtomicU8,
    /// Where a fault would now come among those of one process: a stage, and a place in it.
    precedence: Mutex<(u32, [i64; 3])>,
    traffic: Mutex<Traffic>,
}

/// What one rank has sent to others.
#[derive(Clone, Copy, Debug, Default)]
pub struct Traffic {
    pub exchanges: u64,
    /// Parcels that were not empty.
    pub messages: u64,
    pub bytes: u64,
}

impl Traffic {
    /// Adds what was sent between two readings.
    pub fn add_since(&mut self, before: Self, after: Self) {
        self.exchanges += after.exchanges - before.exchanges;
        self.messages += after.messages - before.messages;
        self.bytes += after.bytes - before.bytes;
    }
}

/// Why all ranks leave their work. It unwinds as a panic does, and only [`Ranks`] may catch it.
pub struct Stop {
    /// One rank may fail before it comes to inner work that the rest have begun. They leave that too.
    depth: u8,
    /// With none, it was a miss.
    fault: Option<Error>,
}

impl std::fmt::Debug for Ranks {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "rank {} of {}", self.rank(), self.count())
    }
}

impl Ranks {
    #[cfg(any(test, feature = "mpi"))]
    pub fn new(comm: impl Comm + 'static) -> Self {
        Self((comm.count() > 1).then(|| {
            Arc::new(Member {
                comm: Box::new(comm),
                has_missed: false.into(),
                depth: 0.into(),
                precedence: Mutex::default(),
                traffic: Mutex::default(),
            })
        }))
    }

    #[inline]
    pub fn is_alone(&self) -> bool {
        self.0.is_none()
    }

    #[inline]
    pub fn rank(&self) -> usize {
        self.0.as_ref().map_or(0, |member| member.comm.rank())
    }

    #[inline]
    pub fn count(&self) -> usize {
        self.0.as_ref().map_or(1, |member| member.comm.count())
    }

    /// The one that writes and prints.
    pub fn is_leader(&self) -> bool {
        self.rank() == 0
    }

    /// The rank that a number falls to, if numbers are dealt out in turn.
    #[inline]
    pub fn dealt(&self, number: u64) -> usize {
        self.0.as_ref().map_or(0, |member| (number % member.comm.count() as u64) as usize)
    }

    #[inline]
    pub fn is_dealt(&self, number: u64) -> bool {
        self.dealt(number) == self.rank()
    }

    pub fn traffic(&self) -> Traffic {
        self.0.as_ref().map_or_else(Traffic::default, |member| *hold(&member.traffic))
    }

    /// Notes that something was read which only another rank has. Whatever came of it is void: the
    /// next exchange sends none of it, and ends the work on all ranks. Any thread may call it.
    pub fn miss(&self) {
        self.0.iter().for_each(|member| member.has_missed.store(true, Relaxed));
    }

    /// From here on, a fault would come later in one process than any so far.
    #[inline]
    pub fn next_stage(&self) {
        self.0.iter().for_each(|member| hold(&member.precedence).0 += 1);
    }

    /// Says where the fault that this rank is about to return comes in its stage. The least is told.
    pub fn order_fault(&self, place: [i64; 3]) {
        self.0.iter().for_each(|member| hold(&member.precedence).1 = place);
    }

    /// The same, for the fault of an actor.
    pub fn blame(&self, id: u32) {
        self.order_fault([id.into(), 0, 0]);
    }

    /// Does work in which there are exchanges. If it fails on any rank, it gives one error on all,
    /// and they are in step again.
    pub fn together<T>(&self, work: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
        self.unless_missed(work)?.ok_or_else(|| Error::bug("a rank read what only another has"))
    }

    /// The same, but it gives `None` on all if any has had a [miss](Self::miss).
    pub fn unless_missed<T>(
        &self,
        work: impl FnOnce() -> Result<T, Error>,
    ) -> Result<Option<T>, Error> {
        let Some(member) = &self.0 else { return work().map(Some) };
        let depth = member.depth.fetch_add(1, Relaxed) + 1;
        let done = match catch_unwind(AssertUnwindSafe(work)) {
            Ok(Ok(value)) => member.send(vec![Vec::new(); self.count()], DATA).map(|_| value),
            Ok(Err(error)) => Err(member.fail(error)),
            Err(panic) => match panic.downcast::<Stop>() {
                Ok(stop) => Err(*stop),
                Err(panic) => Err(member.fail(Error::of_panic(&*panic))),
            },
        };
        member.depth.fetch_sub(1, Relaxed);
        match done {
            Ok(value) => Ok(Some(value)),
            Err(stop) if stop.depth < depth => resume_unwind(Box::new(stop)),
            Err(stop) => stop.fault.map_or(Ok(None), Err),
        }
    }

    /// Whether any rank has had a miss since the last exchange. It is for work that makes no exchange.
    pub fn has_any_missed(&self) -> bool {
        self.0.as_ref().is_some_and(|member| self.any(member.has_missed.swap(false, Relaxed)))
    }

    /// Takes a parcel for each rank, and gives the one from each.
    pub fn exchange(&self, parcels: Vec<Vec<u8>>) -> Vec<Vec<u8>> {
        let Some(member) = &self.0 else { return parcels };
        member.send(parcels, DATA).unwrap_or_else(|stop| resume_unwind(Box::new(stop)))
    }
}

impl Member {
    fn send(&self, mut parcels: Vec<Vec<u8>>, tag: u8) -> Result<Vec<Vec<u8>>, Stop> {
        *hold(&self.precedence) = Default::default();
        let depth = self.depth.load(Relaxed);
        match self.has_missed.swap(false, Relaxed) {
            true => parcels.fill(vec![depth, MISSED]),
            false => parcels
                .iter_mut()
                .filter(|it| !it.is_empty())
                .for_each(|it| it.extend([depth, tag])),
        }
        self.count(&parcels);
        let mut received =
            self.comm.exchange(parcels).map_err(|error| Stop { depth, fault: Some(error) })?;
        let mut stopped = Vec::new();
        for parcel in &mut received {
            if let (Some(tag @ (MISSED | FAILED)), Some(depth)) = (parcel.pop(), parcel.pop()) {
                let fault = (tag == FAILED).then(|| decode::<((u32, [i64; 3]), SentError)>(parcel));
                stopped.push((depth, fault));
            }
        }
        // A miss comes before any fault, since that rank may yet come to an earlier one.
        match stopped
            .into_iter()
            .min_by_key(|(depth, fault)| (*depth, fault.as_ref().map(|it| it.0)))
        {
            Some((depth, fault)) => Err(Stop { depth, fault: fault.map(|it| it.1.into()) }),
            None => Ok(received),
        }
    }

    fn fail(&self, error: Error) -> Stop {
        let parcel = encode(&(*hold(&self.precedence), SentError::from(error)));
        self.send(vec![parcel; self.comm.count()], FAILED).expect_err("this rank has failed")
    }

    fn count(&self, parcels: &[Vec<u8>]) {
        let mut traffic = hold(&self.traffic);
        traffic.exchanges += 1;
        for (_, parcel) in parcels.iter().enumerate().filter(|it| it.0 != self.comm.rank()) {
            traffic.messages += u64::from(!parcel.is_empty());
            traffic.bytes += parcel.len() as u64;
        }
    }
}

fn hold<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn encode<T: Serialize + ?Sized>(value: &T) -> Vec<u8> {
    postcard::to_stdvec(value).expect("every sequence knows its length")
}

pub fn decode<'a, T: Deserialize<'a>>(bytes: &'a [u8]) -> T {
    postcard::from_bytes(bytes).expect("all ranks make the same exchange")
}
