//! Seeing a run: pictures, films, exports and the viewer.

mod bitmap;
mod cast;
pub mod export;
mod figures;
pub mod film;
mod frames;
mod moment;
mod picture;
mod playhead;
mod plottable;
mod portrait;
mod preview;
mod survey;
mod tableau;
pub mod viewer;
mod written;

pub use bitmap::Bitmap;
pub use frames::Selection;
pub use playhead::Playhead;
pub use portrait::Portrait;
pub use preview::preview;
pub use survey::survey_map;
pub use written::{Placement, Written};
