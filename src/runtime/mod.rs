//! The clock, the channels, and [`Simulation`], the library's front door.

mod access;
mod fault;
mod growth;
mod inspect;
mod monitoring;
mod options;
mod profile;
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
pub use inspect::{Actor, Summary, Value};
pub use options::Options;
pub use profile::{Phase, Profile};
pub use senses::Sensation;
pub use signal_counts::SignalCounts;
pub use simulation::Simulation;
pub use trace::{Quote, Remark, Trace};
