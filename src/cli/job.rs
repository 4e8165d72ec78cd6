//! Whether this process is one of the ranks of an MPI job.

use super::output::Output;
use crate::base::diagnostic::{Error, Problem};
#[cfg(feature = "mpi")]
use crate::base::ranks::MpiJob;
use crate::base::ranks::Ranks;
use crate::runtime::Options;
use std::ffi::OsString;

/// The processes that a command shares its run with.
#[derive(Default)]
pub struct Job {
    pub ranks: Ranks,
    /// This rank's share of its machine's cores.
    threads: Option<usize>,
    /// No rank ends before all have dropped this, so the leader has time to print.
    #[cfg(feature = "mpi")]
    _mpi: Option<MpiJob>,
}

/// Whether `mpirun` or `srun` started this process as one of several ranks.
pub fn is_one_of_several_ranks() -> bool {
    let size = ["OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"]
        .into_iter()
        .find_map(|name| std::env::var(name).ok());
    size.is_some_and(|size| size != "1")
}

impl Job {
    /// Ranks that are given the same command share one run. Any others each do their own.
    pub fn join(arguments: &[OsString], output: &Output) -> Result<Self, Error> {
        if !is_one_of_several_ranks() {
            return Ok(Self::default());
        }
        let job = Self::of_mpi()?;
        if job.ranks.is_alone() {
            output.warning(&Problem {
                message: "this is one of several ranks, but it has no MPI, so it does the whole run by itself".into(),
                hint: "to share one run, build Sillage with `--features mpi`, and start it with that MPI's `mpirun`".into(),
                location: None,
            });
        }
        let own: Vec<_> =
            arguments.iter().skip(1).map(|it| it.as_encoded_bytes().to_vec()).collect();
        let are_alike = !job.ranks.any(job.ranks.by_leader(|| own.clone()) != own);
        Ok(if are_alike { job } else { Self { ranks: Ranks::default(), ..job } })
    }

    #[cfg(feature = "mpi")]
    fn of_mpi() -> Result<Self, Error> {
        let mpi = MpiJob::join()?;
        Ok(Self { ranks: mpi.ranks.clone(), threads: Some(mpi.threads), _mpi: Some(mpi) })
    }

    #[cfg(not(feature = "mpi"))]
    fn of_mpi() -> Result<Self, Error> {
        Ok(Self::default())
    }

    /// For a run of this job. `threads` are those that the user has asked for.
    pub fn options(&self, options: Options, threads: Option<usize>) -> Options {
        threads.or(self.threads).into_iter().fold(options, Options::threads).on(self.ranks.clone())
    }
}
