//! Sillage, a behavioural simulator.

pub mod cli;
mod diagnostic;
mod lang;
mod limits;
mod math;
mod pool;
mod scent;
mod show;
mod space;
mod verify;

pub use diagnostic::{Error, ErrorKind, Location, Problem};
