//! Text to a typed program.

pub mod ccs;
