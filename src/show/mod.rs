//! Pictures of a run.

mod picture;
mod portrait;

pub use portrait::Portrait;
