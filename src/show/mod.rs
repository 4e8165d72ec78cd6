//! Pictures of a run.

mod picture;
mod portrait;
mod preview;

pub use portrait::Portrait;
pub use preview::preview;
