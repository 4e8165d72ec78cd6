//! A run's tables: what goes in each, how often, and its files.

pub mod bodies;
pub mod columns;
pub mod links;
pub mod recorder;
pub mod sample;
pub mod schedule;
pub mod series;
pub mod thinning;
pub mod topics;
