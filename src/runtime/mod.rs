//! The clock, the channels, and [`Simulation`], the library's front door.

mod access;
mod array;
mod copies;
mod edits;
mod fault;
mod growth;
mod hidden_routes;
mod inspect;
mod monitoring;
mod options;
mod past;
mod processes;
mod profile;
mod quantity;
mod ranks;
mod saving;
mod senses;
mod signal_counts;
mod simulation;
#[cfg(test)]
mod tests;
mod tick;
mod trace;
mod workers;

pub(crate) use access::LayerVoxels;
pub use array::{Array, Values};
pub(crate) use copies::Workspace;
pub(crate) use edits::{Closing, Edit, Witness};
pub(crate) use inspect::place_among;
pub use inspect::{Actor, Summary, Value};
pub use options::Options;
pub use profile::{Phase, Profile};
pub(crate) use quantity::Quantity;
pub use quantity::VarInfo;
pub(crate) use ranks::Sharing;
pub use senses::Sensation;
pub use signal_counts::SignalCounts;
pub use simulation::Simulation;
pub(crate) use simulation::contained;
pub use trace::{Quote, Remark, Trace};
