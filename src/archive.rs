//! State to bytes and back, as a sequence of `postcard` values.
//!
//! Each part saves itself in a `saving.rs` of its own, and takes itself apart there without `..`,
//! so that a field added later does not compile until it is either saved or named as not needed.

use crate::diagnostic::Error;
use serde::Serialize;
use serde::de::DeserializeOwned;

/// Must go up whenever anything is saved differently.
pub const FORMAT: u32 = 1;

#[derive(Default)]
pub struct Saver(pub Vec<u8>);

/// Takes values in the order in which they were put.
pub struct Restorer<'a>(pub &'a [u8]);

/// The bytes are not a state of this scene.
#[derive(Debug)]
pub(crate) struct Misfit;

impl From<Misfit> for Error {
    fn from(_: Misfit) -> Self {
        Self::input(
            "the checkpoint does not fit its scene",
            "use the version of Sillage that wrote it",
        )
    }
}

impl Saver {
    pub fn put<T: Serialize>(&mut self, value: &T) {
        let bytes = std::mem::take(&mut self.0);
        self.0 = postcard::to_extend(value, bytes).expect("every sequence knows its length");
    }
}

impl Restorer<'_> {
    pub fn take<T: DeserializeOwned>(&mut self) -> Result<T, Misfit> {
        let (value, rest) = postcard::take_from_bytes(self.0).map_err(|_| Misfit)?;
        self.0 = rest;
        Ok(value)
    }
}

pub fn fits(condition: bool) -> Result<(), Misfit> {
    if condition { Ok(()) } else { Err(Misfit) }
}
