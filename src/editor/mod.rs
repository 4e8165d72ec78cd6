//! The language server.
//!
//! Diagnostics come from the real checker. Hover, completion and definitions go by tokens, so that they
//! work in a text that is half written.

mod answers;
mod check;
mod diagnostics;
mod manual;
mod names;
mod position;
mod scene_outline;
mod server;
mod spec_outline;
mod uri;
mod workspace;

pub use server::serve;
