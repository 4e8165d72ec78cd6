//! Scent, in voxels or in filaments: how it spreads, fades and is carried, and its ledger.

mod airborne;
mod carry;
mod carry_around;
mod cloud;
mod displace;
mod field;
mod filaments;
mod kernel;
mod ledger;
mod physics;
mod prefetch;
mod puffs;
mod reaction;
mod saving;
mod sharing;
mod site;
#[cfg(test)]
mod tests;
mod transport;

pub use airborne::Airborne;
pub use field::ScentField;
pub use filaments::{Filaments, Release, Shedding, Step};
pub use ledger::{Ledger, Overflow};
pub use physics::Physics;
pub use puffs::Puffs;
