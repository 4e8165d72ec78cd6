//! What actors send each other.

pub mod delivery;
pub mod sound;
