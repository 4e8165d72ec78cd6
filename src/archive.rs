//! State to bytes and back, as a sequence of `postcard` values.
//!
//! Each part saves itself in a `saving.rs` of its own, and takes itself apart there without `..`,
//! so that a field added later does not compile until it is either saved or named as not needed.

use crate::diagnostic::Error;
use serde::Serialize;
use serde::de::DeserializeOwned;

/// Must go up whenever anything is saved differently.
pub const FORMAT: u32 = 1;

/// A saver with an outlet holds about this many bytes.
const PORTION: usize = 1 << 20;

type Outlet<'a> = &'a mut dyn FnMut(&[u8]);

/// It keeps all that is put, unless it has an outlet.
#[derive(Default)]
pub(crate) struct Saver<'a>(pub Vec<u8>, Option<Outlet<'a>>);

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

impl<'a> Saver<'a> {
    /// Hands what `save` puts to `outlet` in portions, so that a large state is not held twice.
    pub fn stream(outlet: Outlet<'a>, save: impl FnOnce(&mut Self)) {
        let mut saver = Self(Vec::new(), Some(outlet));
        save(&mut saver);
        saver.drain();
    }

    pub fn put<T: Serialize>(&mut self, value: &T) {
        postcard::serialize_with_flavor(value, self).expect("every sequence knows its length");
    }

    fn drain(&mut self) {
        if let Some(outlet) = &mut self.1 {
            outlet(&self.0);
            self.0.clear();
        }
    }
}

impl postcard::ser_flavors::Flavor for &mut Saver<'_> {
    type Output = ();

    #[inline]
    fn try_extend(&mut self, bytes: &[u8]) -> postcard::Result<()> {
        self.0.extend_from_slice(bytes);
        if self.0.len() >= PORTION {
            self.drain();
        }
        Ok(())
    }

    #[inline]
    fn try_push(&mut self, byte: u8) -> postcard::Result<()> {
        self.try_extend(&[byte])
    }

    fn finalize(self) -> postcard::Result<()> {
        Ok(())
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn streaming_gives_the_same_bytes_in_portions() {
        let (values, mut whole) = (vec![0.5f64; PORTION / 3], Saver::default());
        whole.put(&values);
        let mut portions = Vec::new();
        Saver::stream(&mut |bytes| portions.push(bytes.to_vec()), |saver| saver.put(&values));
        assert_eq!(portions.len(), 3);
        assert!(portions.concat() == whole.0);
    }
}
