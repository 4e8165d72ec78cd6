//! Scent: diffusion, decay, wind and the ledger.

mod cloud;
mod field;
mod kernel;
mod ledger;
mod physics;
mod prefetch;
mod saving;
mod site;
#[cfg(test)]
mod tests;
mod transport;

pub use field::Field;
pub use ledger::{Ledger, Overflow};
pub use physics::Physics;
