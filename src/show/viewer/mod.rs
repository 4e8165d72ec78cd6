//! The viewer: a page, and a server on loopback that runs the simulation as the page asks for ticks.
//!
//! The page keeps the time and holds three frames. Neither side's memory grows with the length of a run.

mod charts;
mod description;
mod http;
mod inspection;
mod packet;
mod scent_texture;
mod secret;
mod sliders;
mod state;
mod watcher;

pub use http::Server;
pub use state::ViewerState;

pub(super) use charts::Charts;
pub(super) use description::{describe, status};
pub(super) use packet::{Wanted, frame_packet, solids_packet};

/// The files of `src/show/page`, by name.
pub(super) static PAGE: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/page.rs"));
