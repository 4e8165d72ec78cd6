//! Transition systems, equivalences and properties. It knows no voxel.
//!
//! A front end ([`act`], [`ccs`], [`aut`]) hands its moves to [`explore::explore`] and returns a
//! [`StateSpace`]. Everything else works on the [`Lts`] inside, wherever it came from.

pub mod act;
pub mod aut;
mod budget;
pub mod ccs;
mod components;
pub mod dot;
pub mod equivalence;
mod explore;
pub mod formula;
mod graph;
mod lts;
pub mod reduce;
mod state_space;
#[cfg(test)]
mod tests;

pub use budget::{Budget, Exceeded};
pub use graph::Edge;
pub use lts::Lts;
pub use state_space::{Reliance, StateSpace, Step};
