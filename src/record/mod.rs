//! What runs leave behind: folders, tables, checkpoints, sweeps, and the snapshots that tests compare.

mod disk;
mod export;
mod folder;
mod rows;
mod run;
mod sweep;
mod tables;
#[cfg(test)]
mod tests;
mod trial;

pub use disk::draft::discard_drafts;
pub use disk::{make_folder, remove as remove_file, replace_file, write_file};
pub use export::export_csv;
pub use folder::edit_log::EditLog;
pub use folder::ending::Ending;
pub use folder::guard::Guard;
pub use folder::hash_trail::HashTrail;
pub use run::live::LiveRun;
pub use run::readback::{StoredKind, Tables};
pub use run::replay::{Intervention, Replay};
pub use run::session::{Destination, ForkRequest, RunObserver, Session, last_state};
#[cfg(feature = "mpi")]
pub use sweep::ranks::{follow_sweep, lead_sweep};
pub use sweep::{FailedRun, Plan, Shard, Sweep, Tally};
pub use tables::columns::columns_of_actors;
pub use tables::schedule::LONGEST_ARRAY;
pub use tables::thinning::Thinned;
pub use trial::{Chance, Comparison, Passed, Snapshot, Trial, Verdict};
