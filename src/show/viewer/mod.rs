//! The viewer: a page, and a server on loopback that runs the simulation as the page asks for ticks.
//!
//! The page keeps the time and holds three frames. Neither side's memory grows with the length of a run.

mod cameras;
mod charts;
mod command;
mod deaths;
mod description;
mod firings;
mod histograms;
mod http;
mod inspection;
mod live;
mod packet;
mod run;
mod scent_texture;
mod secret;
mod sliders;
mod solids;
mod state;
mod watcher;

pub use command::Invocation;
pub use http::Server;
pub use state::ViewerState;

pub(super) use cameras::lens;
pub(super) use charts::Charts;
pub(super) use deaths::deaths;
pub(super) use description::{describe, status};
pub(super) use packet::{Packet, Wanted, frame_packet};
pub(super) use solids::{add_fixed_meshes, add_solids};

/// The files of `src/show/page`, by name.
pub(super) static PAGE: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/page.rs"));
