//! What every other part builds on. It knows nothing of simulation.

pub mod archive;
pub mod diagnostic;
pub mod files;
pub mod intern;
pub mod interrupt;
pub mod limits;
pub mod math;
pub mod pool;
pub mod ranks;
