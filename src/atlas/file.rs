//! `.atlas` files.
//!
//! Every version starts alike, so that any release can tell a newer file from a damaged one: eight
//! bytes of magic, the XXH3 of all that follows, and the version, both in 64 bits, little-endian.
//! In version 1 the rest is an [`Atlas`] in `postcard`, with its times counted from the saving.
//! To change a type in it, raise the version, and keep the old types here to read the old files.

use super::{Atlas, Crossing, Step};
use crate::base::{files, limits};
use std::path::Path;
use xxhash_rust::xxh3::xxh3_64;

const MAGIC: &[u8; 8] = b"SILATLAS";
const CURRENT: u64 = 1;
/// Where each field after the magic starts.
const CHECKSUM: usize = 8;
const VERSION: usize = 16;
const BODY: usize = 24;

/// A message and a hint.
type Refusal = (String, &'static str);

impl Atlas {
    /// As a file holds it. A route that was being learned is ended.
    pub fn to_bytes(&self, time: f64) -> Vec<u8> {
        let mut saved = Self { is_open: false, ..self.clone() };
        saved.crossings.iter_mut().for_each(|crossing| crossing.seen -= time);
        let header = [*MAGIC, [0; 8], CURRENT.to_le_bytes()].concat();
        let mut bytes = postcard::to_extend(&saved, header).expect("every list knows its length");
        let checksum = xxh3_64(&bytes[VERSION..]);
        bytes[CHECKSUM..VERSION].copy_from_slice(&checksum.to_le_bytes());
        bytes
    }

    pub fn read(path: &Path) -> Result<Self, Refusal> {
        let atlas = contents(path).and_then(|bytes| Self::from_bytes(&bytes));
        atlas.map_err(|(cause, hint)| (format!("cannot read {}: {cause}", path.display()), hint))
    }

    fn from_bytes(bytes: &[u8]) -> Result<Self, Refusal> {
        if !bytes.starts_with(MAGIC) {
            let hint = "make one with `sillage atlas RUN -o FILE.atlas`";
            return Err(("it is not an atlas".into(), hint));
        }
        let damaged =
            || ("it is damaged".to_owned(), "copy it again, or save it again from its run");
        let field = |start: usize| Some(u64::from_le_bytes(*bytes.get(start..)?.first_chunk()?));
        match field(VERSION).filter(|_| field(CHECKSUM) == bytes.get(VERSION..).map(xxh3_64)) {
            Some(CURRENT) => match postcard::take_from_bytes::<Self>(&bytes[BODY..]) {
                Ok((atlas, [])) if atlas.is_sound() => Ok(atlas),
                _ => Err(damaged()),
            },
            Some(newer) if newer > CURRENT => Err((
                format!("it has version {newer}, and this Sillage reads up to {CURRENT}"),
                "use a later Sillage",
            )),
            _ => Err(damaged()),
        }
    }

    /// Whether it is one that a run could have saved.
    fn is_sound(&self) -> bool {
        let is_numbered = |number: u32| (1..=self.numbered).contains(&number);
        let is_sound_crossing = |crossing: &Crossing| {
            is_numbered(crossing.number)
                && (f64::MIN..=0.0).contains(&crossing.seen)
                && crossing.views.len() <= limits::CROSSING_VIEWS as usize
                && crossing.views.iter().all(|(facing, view)| facing.0 < 4 && view.is_sound())
        };
        let is_sound_step =
            |step: &Step| is_numbered(step.crossing) && step.facing.0 < 4 && step.turn.0 < 4;
        !self.is_open
            && i32::try_from(self.numbered).is_ok()
            && self.crossings.len() <= limits::ATLAS_CROSSINGS as usize
            && self.routes.len() <= limits::ATLAS_ROUTES as usize
            && self.crossings.is_sorted_by(|first, second| first.number < second.number)
            && self.crossings.iter().all(is_sound_crossing)
            && self.routes.iter().all(|route| !route.is_empty() && route.iter().all(is_sound_step))
    }
}

fn contents(path: &Path) -> Result<Vec<u8>, Refusal> {
    files::read(path, limits::ATLAS_FILE_BYTES)
        .map_err(|cause| (cause.to_string(), "check the path and the file"))
}
