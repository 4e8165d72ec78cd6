//! Sillage is a behavioural simulator. You write what a creature does as a process in a small
//! language, and run from one to millions of them in a voxel world that they see, smell and touch.
//! The same seed gives the same bits on any number of cores.
//!
//! Start at [`Simulation`]: load a scene with some [`Options`], run it, and read its [`Actor`]s, its
//! metrics, its [layers](Simulation::layer), its [links](Simulation::links) or its [`Summary`].
//! Between ticks, [`get`](Simulation::get) reads a kind as an [`Array`], [`put`](Simulation::put)
//! writes its inputs, and [`set`](Simulation::set) changes what an event can. [`Worlds`] steps many
//! small worlds for a learner. Sweeps, checks and films belong to the `sillage` command.
//!
//! Later releases keep all that these pages show. What they hide serves Sillage's own command, tests
//! and benchmarks, and may change.

#![warn(unnameable_types)]

mod actor;
mod api;
mod atlas;
mod base;
#[doc(hidden)]
pub mod cli;
mod editor;
mod environment;
#[cfg(any(test, feature = "fuzzing"))]
#[doc(hidden)]
pub mod fuzzing;
mod image;
mod import;
mod lang;
mod model;
mod ports;
mod record;
mod runtime;
mod scene;
mod scent;
mod show;
mod space;
mod verify;
mod wind;

pub use api::{Field, Picture, Step, Task, Worlds};
pub use base::diagnostic::{Error, ErrorKind, Location, Problem};
pub use environment::{Parcel, ParcelKind};
pub use runtime::{
    Actor, Array, Options, SignalCounts, Simulation, Summary, Value, Values, VarInfo,
};
pub use scent::Ledger;
#[doc(hidden)]
pub use {
    actor::Engine, base::archive::SEMANTICS, base::interrupt::Interrupt, base::math::Vectors,
    base::pool::STACK_BYTES, environment::Layout,
};
