//! Seeing a run: pictures, films, exports and the viewer.

mod cast;
pub mod export;
mod figures;
pub mod film;
mod frames;
mod picture;
mod playhead;
mod portrait;
mod preview;
mod tableau;
pub mod viewer;

pub use frames::Selection;
pub use playhead::Playhead;
pub use portrait::Portrait;
pub use preview::preview;
