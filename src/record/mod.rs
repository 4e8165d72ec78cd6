//! What a run leaves behind: its folder, its tables, and the snapshots that tests compare.

mod final_state;
mod folder;
mod trial;

pub use final_state::write_final_state;
pub use folder::Folder;
pub use trial::{Snapshot, Trial, Verdict};
