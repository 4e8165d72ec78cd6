//! The meaning of a process: which step an actor takes next.
//!
//! A [`Config`] is an actor's control state. Its [`Unfolded`] lists every action that it might begin
//! with. [`Unfolded::options`] picks among them by putting [`Question`]s about data to an [`Oracle`],
//! and [`Unfolded::step`] spells out what a move does. Nothing here holds a value, so the reference
//! interpreter, the compiler and the checker share one set of rules and differ only in their answers.

mod choose;
mod config;
mod frame;
mod outline;
mod step;
mod unfolded;

pub use choose::{Move, Oracle, Order, Question};
pub use config::Config;
pub use step::{PILES_UP, Step};
pub use unfolded::{Reading, Unfolded};
