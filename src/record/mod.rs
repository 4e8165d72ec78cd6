//! What runs leave behind: folders, tables, checkpoints, sweeps, and the snapshots that tests compare.

mod bodies;
mod checkpoint;
mod disk;
mod ending;
mod export;
mod folder;
mod inputs;
mod keeper;
mod manifest;
mod recorder;
mod replay;
mod schedule;
mod series;
mod session;
mod sweep;
mod table;
#[cfg(test)]
mod tests;
mod topics;
mod trail;
mod trial;

pub use disk::{make_folder, replace as replace_file, write as write_file};
pub use ending::Ending;
pub use export::export_csv;
pub use manifest::Seam;
pub use replay::{Detour, Replay};
pub use session::{Destination, Fork, Onlooker, Session, last_state};
#[cfg(feature = "mpi")]
pub use sweep::ranks::Ranks;
pub use sweep::{Plan, Setback, Shard, Sweep, Tally};
pub use trail::Trail;
pub use trial::{Comparison, Snapshot, Trial, Verdict};
