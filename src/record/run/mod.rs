//! One run and its folder: recording it, going on with it, and reading it back.

pub mod live;
pub mod readback;
pub mod replay;
pub mod session;
pub mod writer;
