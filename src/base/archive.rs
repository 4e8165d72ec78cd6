//! State to bytes and back, as named sections of `postcard` values.
//!
//! A section has a version of its own, and one that is missing is empty. So new state takes a new
//! section, and breaks no stored run.
//!
//! What grows with a run is cut into numbered blocks, each a set of sections of its own. So ranks can
//! write and read a state without any holding the whole.
//!
//! Each part saves itself in a `saving.rs` of its own, and takes itself apart there without `..`,
//! so that a field added later does not compile until it is either saved or named as not needed.

use super::diagnostic::Error;
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io::{self, BufRead, Read, Seek};

/// How a checkpoint is cut into sections. What one section holds goes by that section's version.
pub const FORMAT: u32 = 2;

/// What a scene means. It must go up whenever the same scene, specs and seed give other bits.
pub const SEMANTICS: u32 = 2;

/// A saver with an outlet holds about this many bytes.
const PORTION: usize = 1 << 20;

/// The name of a block's section is this and its number.
const BLOCK: &str = "block/";

type Outlet<'a> = &'a mut dyn FnMut(&[u8]);

/// It keeps all that is put, unless it has an outlet.
#[derive(Default)]
pub(crate) struct Saver<'a>(pub Vec<u8>, Option<Outlet<'a>>);

/// Takes values in the order in which they were put.
pub struct Restorer<'a>(pub &'a [u8]);

/// The bytes are not a state of this scene.
#[derive(Debug)]
pub(crate) struct CorruptState;

impl From<CorruptState> for Error {
    fn from(_: CorruptState) -> Self {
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

    /// Adds all that `save` puts as one section, in as many pieces as it takes.
    pub fn section(&mut self, name: &str, version: u32, save: impl FnOnce(&mut Saver<'_>)) {
        let mut outlet = |piece: &[u8]| {
            self.put(&(name, version, piece.len()));
            self.put_bytes(piece);
        };
        Saver::stream(&mut outlet, save);
    }

    /// Adds a section that holds one value.
    pub fn value<T: Serialize>(&mut self, name: &str, version: u32, value: &T) {
        self.section(name, version, |saver| saver.put(value));
    }

    /// Adds a section that holds a list, unless that is empty.
    pub fn list<T: Serialize>(&mut self, name: &str, items: impl Iterator<Item = T>) {
        let items: Vec<_> = items.collect();
        if !items.is_empty() {
            self.value(name, 1, &items);
        }
    }

    pub fn block(&mut self, number: u64, sections: &[u8]) {
        self.section(&format!("{BLOCK}{number:012}"), 1, |saver| saver.put_bytes(sections));
    }

    /// Adds bytes as they are, without their length.
    #[inline]
    pub fn put_bytes(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
        if self.0.len() >= PORTION {
            self.drain();
        }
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
        self.put_bytes(bytes);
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
    pub fn take<T: DeserializeOwned>(&mut self) -> Result<T, CorruptState> {
        let (value, rest) = postcard::take_from_bytes(self.0).map_err(|_| CorruptState)?;
        self.0 = rest;
        Ok(value)
    }
}

/// The sections of a saved state, by name.
pub(crate) struct Sections<'a>(BTreeMap<&'a str, (u32, Vec<&'a [u8]>)>);

impl<'a> Sections<'a> {
    pub fn read(mut bytes: &'a [u8]) -> Result<Self, CorruptState> {
        let mut sections = BTreeMap::new();
        while !bytes.is_empty() {
            let ((name, version, piece), rest) =
                postcard::take_from_bytes::<(&str, u32, &[u8])>(bytes).map_err(|_| CorruptState)?;
            sections.entry(name).or_insert((version, Vec::new())).1.push(piece);
            bytes = rest;
        }
        Ok(Self(sections))
    }

    /// What `restore` makes of a section, if there is one. It must be of this version, and be used up.
    pub fn open<T>(
        &self,
        name: &str,
        version: u32,
        restore: impl FnOnce(&mut Restorer<'_>) -> Result<T, CorruptState>,
    ) -> Result<Option<T>, CorruptState> {
        let Some((found, pieces)) = self.0.get(name) else { return Ok(None) };
        fits(*found == version)?;
        let bytes =
            if let [whole] = pieces[..] { Cow::from(whole) } else { pieces.concat().into() };
        let mut restorer = Restorer(&bytes);
        let restored = restore(&mut restorer)?;
        fits(restorer.0.is_empty()).map(|()| Some(restored))
    }

    /// Visits the blocks whose numbers pass a test, in order.
    pub fn each_block(
        &self,
        is_wanted: impl Fn(u64) -> bool,
        mut visit: impl FnMut(&Sections<'_>) -> Result<(), CorruptState>,
    ) -> Result<(), CorruptState> {
        for name in self.0.keys().filter(|name| block_number(name).is_some_and(&is_wanted)) {
            self.open(name, 1, |block| visit(&Sections::read(std::mem::take(&mut block.0))?))?;
        }
        Ok(())
    }

    /// A section that holds one value.
    pub fn get<T: DeserializeOwned>(
        &self,
        name: &str,
        version: u32,
    ) -> Result<Option<T>, CorruptState> {
        self.open(name, version, |restorer| restorer.take())
    }
}

fn block_number(section: &str) -> Option<u64> {
    section.strip_prefix(BLOCK)?.parse().ok()
}

/// Adds the sections of a saved state to `bytes`, but for the blocks whose numbers fail a test.
pub fn read_without_blocks(
    from: &mut (impl BufRead + Seek),
    is_wanted: impl Fn(u64) -> bool,
    bytes: &mut Vec<u8>,
) -> io::Result<()> {
    let mut room = vec![0; PORTION];
    while !from.fill_buf()?.is_empty() {
        let (head, _): ((String, u32, u32), _) =
            postcard::from_io((&mut *from, &mut room)).map_err(io::Error::other)?;
        if block_number(&head.0).is_none_or(&is_wanted) {
            bytes.extend(postcard::to_stdvec(&head).map_err(io::Error::other)?);
            from.take(head.2.into()).read_to_end(bytes)?;
        } else {
            from.seek_relative(head.2.into())?;
        }
    }
    Ok(())
}

pub fn fits(condition: bool) -> Result<(), CorruptState> {
    if condition { Ok(()) } else { Err(CorruptState) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn streaming_gives_the_same_bytes_in_portions() {
        let values = vec![0.5f64; PORTION / 3];
        let mut whole = Saver::default();
        whole.put(&values);
        let mut portions = Vec::new();
        Saver::stream(&mut |bytes| portions.push(bytes.to_vec()), |saver| saver.put(&values));
        assert_eq!(portions.len(), 3);
        assert!(portions.concat() == whole.0);
    }

    #[test]
    fn sections_are_found_by_name_and_checked_by_version() {
        let long = vec![0.5f64; PORTION / 3];
        let mut saver = Saver::default();
        saver.section("long", 1, |saver| saver.put(&long));
        saver.section("short", 3, |saver| saver.put(&(7u32, 8u32)));
        let sections = Sections::read(&saver.0).unwrap();
        assert_eq!(sections.get("short", 3).unwrap(), Some((7u32, 8u32)));
        assert!(sections.get("long", 1).unwrap() == Some(long));
        assert_eq!(sections.get::<u32>("missing", 1).unwrap(), None);
        assert!(sections.get::<(u32, u32)>("short", 2).is_err());
        assert!(sections.get::<u32>("short", 3).is_err(), "half of it is left over");
    }
}
