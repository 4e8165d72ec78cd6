//! What actors send each other.

pub mod delivery;
pub mod inboxes;
mod order;
pub mod sound;
