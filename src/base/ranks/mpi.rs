//! Ranks as the processes of an MPI job.

use super::{Comm, Ranks, cores};
use crate::base::diagnostic::Error;
use mpi::Threading;
use mpi::environment::Universe;
use mpi::topology::SimpleCommunicator;
use mpi::traits::{Communicator, CommunicatorCollectives, Destination, Source};

/// Every rank first tells every other the length of its parcel. A short parcel comes along with that.
const LENGTH: usize = 8;
const SHORT: usize = 56;
/// MPI counts a message's bytes in 31 bits.
const PIECE: usize = 1 << 30;

/// This process's part in an MPI job, which ends when this is dropped.
pub struct MpiJob {
    _universe: Universe,
    pub ranks: Ranks,
    /// Its share of this machine's cores.
    pub threads: usize,
}

struct Mpi {
    rank: usize,
    count: usize,
}

impl MpiJob {
    pub fn join() -> Result<Self, Error> {
        let joined = mpi::initialize_with_threading(Threading::Serialized);
        let Some((universe, _)) = joined.filter(|it| it.1 >= Threading::Serialized) else {
            let hint = "use another MPI, or give each process of a sweep its own --shard I/N";
            return Err(Error::input("this MPI cannot be called from threads", hint));
        };
        let world = universe.world();
        let machine = world.split_shared(0);
        let mut bindings = vec![0u64; machine.size() as usize];
        machine.all_gather_into(&cores::binding(), &mut bindings[..]);
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let threads = cores::threads_of(machine.rank() as usize, &bindings, cores);
        let ranks = Ranks::new(Mpi { rank: world.rank() as usize, count: world.size() as usize });
        Ok(Self { _universe: universe, ranks, threads })
    }
}

impl Comm for Mpi {
    fn rank(&self) -> usize {
        self.rank
    }

    fn count(&self) -> usize {
        self.count
    }

    /// If a process is lost, MPI ends all the others.
    fn exchange(&self, mut parcels: Vec<Vec<u8>>) -> Result<Vec<Vec<u8>>, Error> {
        let world = SimpleCommunicator::world();
        let own = std::mem::take(&mut parcels[self.rank]);
        let heads: Vec<_> = parcels.iter().flat_map(|parcel| head_of(parcel)).collect();
        let mut theirs = vec![0u8; heads.len()];
        world.all_to_all_into(&heads[..], &mut theirs[..]);
        let mut received: Vec<_> = theirs.chunks(LENGTH + SHORT).map(room_for).collect();
        mpi::request::scope(|scope| {
            let mut sending = Vec::new();
            for (to, parcel) in (0..).zip(&parcels).filter(|it| it.1.len() > SHORT) {
                let send = |piece| world.process_at_rank(to).immediate_send(scope, piece);
                sending.extend(parcel.chunks(PIECE).map(send));
            }
            for (from, parcel) in (0..).zip(&mut received).filter(|it| it.1.len() > SHORT) {
                for piece in parcel.chunks_mut(PIECE) {
                    world.process_at_rank(from).receive_into(piece);
                }
            }
            sending.into_iter().for_each(|request| _ = request.wait());
        });
        received[self.rank] = own;
        Ok(received)
    }
}

fn head_of(parcel: &[u8]) -> [u8; LENGTH + SHORT] {
    let mut head = [0; LENGTH + SHORT];
    head[..LENGTH].copy_from_slice(&(parcel.len() as u64).to_le_bytes());
    if parcel.len() <= SHORT {
        head[LENGTH..][..parcel.len()].copy_from_slice(parcel);
    }
    head
}

/// The parcel itself, if it is short.
fn room_for(head: &[u8]) -> Vec<u8> {
    let (length, short) = head.split_first_chunk().expect("a head begins with a length");
    let length = u64::from_le_bytes(*length) as usize;
    short.get(..length).map_or_else(|| vec![0; length], <[u8]>::to_vec)
}
