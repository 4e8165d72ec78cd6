//! Sillage is a behavioural simulator. You write what a creature does as a process in a small
//! language, and run from one to millions of them in a voxel world that they see, smell and touch.
//! The same seed gives the same bits on any number of cores.
//!
//! Start at [`Simulation`].

mod actor;
mod archive;
mod atlas;
#[doc(hidden)]
pub mod cli;
mod diagnostic;
mod environment;
#[cfg(any(test, feature = "fuzzing"))]
#[doc(hidden)]
pub mod fuzzing;
mod image;
mod lang;
mod limits;
mod math;
mod model;
mod pool;
mod ports;
mod record;
mod runtime;
mod scene;
mod scent;
mod show;
mod space;
mod verify;

pub use actor::Engine;
pub use diagnostic::{Error, ErrorKind, Location, Problem};
pub use environment::{Parcel, ParcelKind};
pub use math::Vectors;
pub use runtime::{Actor, Options, Simulation, Summary, Value};
pub use scent::Ledger;
