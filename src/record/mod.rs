//! What runs leave behind: folders, tables, checkpoints, sweeps, and the snapshots that tests compare.

mod bodies;
mod checkpoint;
mod disk;
mod draft;
mod ending;
mod export;
mod folder;
mod guard;
mod inputs;
mod keeper;
mod manifest;
mod readback;
mod recorder;
mod replay;
mod sample;
mod schedule;
mod series;
mod session;
mod sweep;
mod table;
#[cfg(test)]
mod tests;
mod thinning;
mod topics;
mod trail;
mod trial;

pub use disk::{make_folder, remove as remove_file, replace_file, write_file};
pub use draft::discard_drafts;
pub use ending::Ending;
pub use export::export_csv;
pub use guard::Guard;
pub use readback::{StoredKind, Tables};
pub use replay::{Detour, Replay};
pub use session::{Destination, Fork, Onlooker, Session, last_state};
#[cfg(feature = "mpi")]
pub use sweep::ranks::Ranks;
pub use sweep::{Plan, Setback, Shard, Sweep, Tally};
pub use thinning::Thinned;
pub use trail::Trail;
pub use trial::{Comparison, Snapshot, Trial, Verdict};
