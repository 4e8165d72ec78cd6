//! Scenes and specs as a user meets them, through the library and the command.

mod air;
mod bodies;
mod command;
mod determinism;
mod errors;
mod ground;
mod hindrance;
mod language;
mod life;
mod metrics;
mod models;
mod moving_solids;
mod newcomers;
mod numbers;
mod overrides;
mod perception;
mod rosters;
mod saved_tables;
mod scenes;
mod senses;
mod steered;
mod walking;
mod walking_routes;
