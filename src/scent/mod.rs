//! Scent: diffusion, decay, wind and the ledger.

mod carry;
mod cloud;
mod displace;
mod field;
mod kernel;
mod ledger;
mod physics;
mod prefetch;
mod puffs;
mod saving;
mod site;
#[cfg(test)]
mod tests;
mod transport;
mod wind;
mod wind_field;

pub use field::ScentField;
pub use ledger::{Ledger, Overflow};
pub use physics::Physics;
pub use puffs::Puffs;
pub use wind::{Flow, Swing, Wind};
pub use wind_field::WindField;
