//! The transition system of a `.act` process, and all that is checked on it.
//!
//! The rules are those of [`control`](crate::lang::control). Where they ask what only a world or
//! untracked data could tell, `guess` tries every answer. So the system has every run that can
//! happen, and each transition records what it leans on.

mod answers;
mod assertions;
mod behaviour;
mod births;
mod company;
mod controls;
mod explorer;
mod facts;
mod faults;
mod findings;
#[cfg(test)]
mod follower;
mod guess;
mod interval;
mod likeness;
mod lint;
mod observed;
mod piling;
mod situation;
mod story;
mod system;
pub mod together;
mod tracking;
mod transition;
mod values;

pub use assertions::{Verdict, judge};
pub use behaviour::Behaviour;
pub use births::{with_births, with_own_births};
pub use findings::{Finding, Severity, Sort, Survey, survey};
#[cfg(test)]
pub use follower::Follower;
pub use likeness::{Likeness, compare_processes};
pub use lint::{is_compared, lint, other_starts, unheard_signals, unused};
pub use observed::{Viewpoint, observe};
pub use piling::{piles_up, recurs_through_parallel};
pub use story::Story;
