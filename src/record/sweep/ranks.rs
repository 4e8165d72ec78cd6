//! A sweep over MPI. Rank 0 deals out runs one at a time and does all the writing; every rank runs them.

use super::journal::Entry;
use super::runner::{Job, Runner};
use super::{Sweep, work};
use crate::base::diagnostic::Error;
use crate::record::folder::manifest::Manifest;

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

/// For rank 0 of a job that has been joined. `None` tells the other ranks that there is nothing to do. Gives the runs that each rank did.
pub fn lead_sweep(sweep: Option<&Sweep>, progress: &(impl Fn() + Sync)) -> Result<Vec<u64>, Error> {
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

/// For every other rank. One that cannot read the folder leaves its share to the others.
pub fn follow_sweep(folder: &Path, threads: Result<usize, Error>) -> Result<(), Error> {
    let world = SimpleCommunicator::world();
    let mut is_on = false;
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

fn runner(folder: &Path) -> Result<Runner, Error> {
    let manifest = Manifest::read(folder)?;
    manifest.inputs.read(folder)?;
    Runner::new(folder, &manifest)
}

fn deal(sweep: &Sweep, progress: &impl Fn()) -> Vec<u64> {
    let world = SimpleCommunicator::world();
    let mut followers = world.size() - 1;
    let mut dealt = vec![0; world.size() as usize];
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
        let answer = job.map_or(Vec::new(), |job| vec![job.point, job.replicate]);
        world.process_at_rank(status.source_rank()).send(&answer[..]);
    }
    dealt
}

fn ask(result: Option<&Entry>) -> Option<Job> {
    let world = SimpleCommunicator::world();
    let leader = world.process_at_rank(0);
    leader.send_with_tag(serde_json::json!(result).to_string().as_bytes(), EXCHANGE);
    let (answer, _) = leader.receive_vec::<u64>();
    answer.first_chunk().map(|&[point, replicate]| Job { point, replicate })
}
