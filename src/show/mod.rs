//! Seeing a run: pictures, films, exports and the viewer.

mod bitmap;
pub mod export;
mod figures;
pub mod film;
mod frames;
mod layer_cells;
mod links;
mod moment;
mod picture;
mod playhead;
mod plottable;
mod poses;
mod preview;
mod rig;
mod run_picture;
mod set;
mod snapshot;
mod streaks;
mod survey;
pub mod viewer;
mod waves;
mod written;

pub use bitmap::{Bitmap, encode_png};
pub use frames::Selection;
pub use moment::Moment;
pub use playhead::Playhead;
pub use preview::preview;
pub use run_picture::{RunPicture, still};
pub use survey::survey_map;
pub use written::{Placement, Written};
