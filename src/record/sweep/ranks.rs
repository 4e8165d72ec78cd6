//! A sweep over MPI. Rank 0 deals out runs one at a time and does all the writing; every rank runs them.

use super::journal::Entry;
use super::runner::{Job, Runner};
use super::{Sweep, work};
use crate::diagnostic::Error;
use crate::record::manifest::{Manifest, Work};
use mpi::Threading;
use mpi::environment::Universe;
use mpi::topology::SimpleCommunicator;
use mpi::traits::{Communicator, Destination, Root, Source};
use std::path::Path;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

/// A worker's last result, if it has one. The answer is its next run, if there is one.
const EXCHANGE: i32 = 0;
/// A rank will send no more.
const FAREWELL: i32 = 1;
/// A blocking receive would spin, on a core that a run needs.
const POLL: Duration = Duration::from_millis(1);

/// This process's part in an MPI job. Every rank must call [`Self::lead`] or [`Self::follow`], once.
pub struct Ranks {
    _universe: Universe,
    pub is_leader: bool,
    /// The ranks on this machine.
    pub neighbours: usize,
}

impl Ranks {
    pub fn join() -> Result<Self, Error> {
        match mpi::initialize_with_threading(Threading::Serialized) {
            Some((universe, threading)) if threading >= Threading::Serialized => {
                let world = universe.world();
                let neighbours = world.split_shared(0).size() as usize;
                Ok(Self { _universe: universe, is_leader: world.rank() == 0, neighbours })
            }
            _ => Err(Error::input("this MPI cannot be called from threads", "use --shard I/N")),
        }
    }

    /// `None` tells the other ranks that there is nothing to do. Gives the runs that each rank did.
    pub fn lead(
        &self,
        sweep: Option<&Sweep>,
        progress: &(impl Fn() + Sync),
    ) -> Result<Vec<u64>, Error> {
        let world = SimpleCommunicator::world();
        world.process_at_rank(0).broadcast_into(&mut sweep.is_some());
        let Some(sweep) = sweep else { return Ok(Vec::new()) };
        std::thread::scope(|scope| {
            let dealer = scope.spawn(|| deal(sweep, progress));
            let worked = sweep.work(progress);
            let mut dealt = dealer.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            dealt[0] = sweep.to_do - dealt.iter().sum::<u64>();
            worked.map(|()| dealt)
        })
    }

    /// A rank that cannot read the folder leaves its share to the others.
    pub fn follow(&self, folder: &Path, threads: Result<usize, Error>) -> Result<(), Error> {
        let (world, mut is_on) = (SimpleCommunicator::world(), false);
        world.process_at_rank(0).broadcast_into(&mut is_on);
        if !is_on {
            return Ok(());
        }
        let line = Mutex::new(());
        let worked = runner(folder).and_then(|runner| {
            work(&runner, threads?, 1, |result| {
                let _alone = line.lock().unwrap_or_else(PoisonError::into_inner);
                ask(result.as_ref())
            })
        });
        world.process_at_rank(0).send_with_tag(&[0u8; 0][..], FAREWELL);
        worked
    }
}

fn runner(folder: &Path) -> Result<Runner, Error> {
    let manifest = Manifest::read(folder)?;
    manifest.inputs.read(folder)?;
    match &manifest.work {
        Work::Sweep(design) => Runner::new(folder, &manifest, design.clone()),
        Work::Run(_) => Err(Error::input(
            format!("{} is another folder on this machine", folder.display()),
            "put --out on a file system that all ranks share",
        )),
    }
}

fn deal(sweep: &Sweep, progress: &impl Fn()) -> Vec<u64> {
    let world = SimpleCommunicator::world();
    let (mut followers, mut dealt) = (world.size() - 1, vec![0; world.size() as usize]);
    while followers > 0 {
        let Some(message) = world.any_process().immediate_matched_probe() else {
            std::thread::sleep(POLL);
            continue;
        };
        let (bytes, status) =
            mpi::point_to_point::MatchedReceiveVec::matched_receive_vec::<u8>(message);
        if status.tag() == FAREWELL {
            followers -= 1;
            continue;
        }
        let job = sweep.exchange(serde_json::from_slice(&bytes).ok().flatten(), progress);
        dealt[status.source_rank() as usize] += u64::from(job.is_some());
        let answer = job.map_or(Vec::new(), |(point, replicate)| vec![point, replicate]);
        world.process_at_rank(status.source_rank()).send(&answer[..]);
    }
    dealt
}

fn ask(result: Option<&Entry>) -> Option<Job> {
    let world = SimpleCommunicator::world();
    let leader = world.process_at_rank(0);
    leader.send_with_tag(serde_json::json!(result).to_string().as_bytes(), EXCHANGE);
    let (answer, _) = leader.receive_vec::<u64>();
    answer.first_chunk().map(|[point, replicate]| (*point, *replicate))
}
