//! Metrics, probes, expectations and the conditions of events. Working them out changes no actor.
//!
//! `measures` checks them, `look` works them out for one instant, and `observer` keeps what `last`
//! and `ever` remember. A run over a kind is split by `plan` and done on all threads by `scan`.

mod context;
mod evaluation;
mod ever;
mod measures;
mod observer;
mod plan;
mod price;
mod quantile;
pub mod saving;
mod scan;

pub use context::MetricContext;
pub use measures::{Measures, type_of};
pub use observer::{Observer, Valued};
