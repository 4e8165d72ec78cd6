//! Checkpoint files: `checkpoints/TICK.checkpoint`, of which the last two are kept.
//!
//! Every format starts alike, so that any version can tell a newer file from a damaged one: eight
//! bytes of magic, the XXH3 of all that follows, and the format's number, both little-endian.

use super::manifest;
use crate::base::archive::{
    CorruptState, FORMAT, Restorer, SEMANTICS, Saver, Sections, read_without_blocks,
};
use crate::base::diagnostic::{Error, Problem};
use crate::base::files::{self, ANY_SIZE};
use crate::base::ranks::Ranks;
use crate::record::disk;
use crate::record::disk::Outlet;
use crate::record::tables::series::Progress;
use std::fs::File;
use std::io::{self, BufReader, BufWriter, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

pub const CHECKPOINTS: &str = "checkpoints";
pub const EXTENSION: &str = "checkpoint";
const MAGIC: &[u8; 8] = b"SILLAGE\n";
/// Where each field after the magic starts. `RUN` is the manifest's fingerprint.
const CHECKSUM: usize = 8;
const VERSION: usize = 16;
const RUN: usize = 24;
const MEANING: usize = 32;
const BODY: usize = 40;

/// The sections that belong to the run's folder. The others are the simulation's.
pub const TABLES: &str = "tables";
pub const THINNED: &str = "thinned";
pub const SECONDS: &str = "seconds";
pub const HASH_TRAIL: &str = "hashes";
pub const PICTURE_TRAILS: &str = "picture";

pub struct Checkpoint {
    /// Of the Sillage that wrote it.
    pub semantics: u32,
    /// Its sections.
    pub body: Vec<u8>,
}

pub enum Unusable {
    /// Why.
    Damaged(String),
    Refused(Error),
}

impl Checkpoint {
    pub fn sections(&self) -> Result<Sections<'_>, CorruptState> {
        Sections::read(&self.body)
    }

    /// Format 1 had no sections, and no word of its semantics. The simulation's part of it can
    /// only be taken apart with the scene at hand, so it stays whole for now.
    fn of_format_1(body: &[u8]) -> Result<Self, CorruptState> {
        let mut restorer = Restorer(body);
        let mut saver = Saver::default();
        let (tables, trails): (Vec<Progress>, Vec<u8>) = restorer.take()?;
        saver.section(TABLES, 1, |saver| saver.put(&tables));
        saver.section(PICTURE_TRAILS, 1, |saver| saver.put(&trails));
        saver.section("format-1", 1, |saver| saver.put_bytes(restorer.0));
        Ok(Self { semantics: 1, body: saver.0 })
    }

    /// Only once it is safely on disk are all but it and the one before removed.
    pub fn write(
        folder: &Path,
        tick: u64,
        run: u64,
        save: impl FnOnce(&mut Saver),
    ) -> Result<(), Error> {
        let folder = folder.join(CHECKPOINTS);
        disk::make_folder(&folder)?;
        disk::replace(&disk::number_in(&folder, tick, EXTENSION), |out| encode(out, run, save))?;
        let ticks = disk::numbered(&folder, EXTENSION).into_iter().map(|file| file.0);
        let before = ticks.filter(|other| *other < tick).max();
        disk::prune(&folder, EXTENSION, |other| other == tick || Some(other) == before)
    }

    /// On several ranks, each gets only its own share of the blocks.
    pub fn read(path: &Path, run: u64, ranks: &Ranks) -> Result<Self, Unusable> {
        let damaged = |why: &str| Unusable::Damaged(format!("{} {why}", path.display()));
        // A file that cannot be read now may be sound, so it is not given up.
        let (mut bytes, checksum) = read_share(path, ranks).map_err(|cause| {
            let message = format!("cannot read {}: {cause}", path.display());
            Unusable::Refused(Error::input(
                message,
                "check the file, or move it away to use the one before",
            ))
        })?;
        let field = |start: usize| Some(u64::from_le_bytes(*bytes.get(start..)?.first_chunk()?));

        match field(VERSION).filter(|_| bytes.starts_with(MAGIC) && field(CHECKSUM) == checksum) {
            None => Err(damaged("is damaged")),
            Some(format) if format > FORMAT.into() => {
                Err(Unusable::Refused(manifest::newer(path, format, FORMAT.into())))
            }
            Some(_) if field(RUN) != Some(run) => Err(Unusable::Refused(Error::input(
                format!("{} is not of the run that manifest.json describes", path.display()),
                "undo any edit to the manifest; to change a run, use `sillage fork`",
            ))),
            Some(1) => Self::of_format_1(&bytes[MEANING..]).map_err(|_| damaged("is damaged")),
            Some(_) => {
                let semantics = field(MEANING).and_then(|number| number.try_into().ok());
                let semantics = semantics.ok_or_else(|| damaged("is damaged"))?;
                bytes.drain(..BODY);
                Ok(Self { semantics, body: bytes })
            }
        }
    }

    /// The last sound one, with a warning for each that is passed over. `None` if there never was any.
    pub fn latest(
        folder: &Path,
        run: u64,
        ranks: &Ranks,
        warnings: &mut Vec<Problem>,
    ) -> Result<Option<Self>, Error> {
        let mut damaged = Vec::new();
        for (tick, path) in list(folder).into_iter().rev() {
            match Self::read(&path, run, ranks) {
                Ok(checkpoint) => {
                    warnings.extend(damaged.into_iter().map(|why| Problem {
                        message: format!("{why}; falling back to the checkpoint of tick {tick}"),
                        hint: String::new(),
                        location: None,
                    }));
                    return Ok(Some(checkpoint));
                }
                Err(Unusable::Damaged(why)) => damaged.push(why),
                Err(Unusable::Refused(error)) => return Err(error),
            }
        }
        if damaged.is_empty() {
            return Ok(None);
        }
        let message = format!("no checkpoint is sound: {}", damaged.join("; "));
        Err(Error::input(message, "remove them, and `resume` will start again from tick 0"))
    }
}

/// The file without other ranks' blocks, and the checksum of the whole.
fn read_share(path: &Path, ranks: &Ranks) -> io::Result<(Vec<u8>, Option<u64>)> {
    if ranks.is_alone() {
        let bytes = files::read(path, ANY_SIZE)?;
        let checksum = bytes.get(VERSION..).map(xxh3_64);
        return Ok((bytes, checksum));
    }
    let mut file = BufReader::new(File::open(path)?);
    let mut hasher = Xxh3::new();
    if ranks.is_leader() {
        file.seek(SeekFrom::Start(VERSION as u64))?;
        io::copy(&mut file, &mut hasher)?;
        file.rewind()?;
    }
    let checksum = ranks.by_leader(|| hasher.digest());
    let mut bytes = Vec::new();
    file.by_ref().take(BODY as u64).read_to_end(&mut bytes)?;
    let holds =
        |start: usize, value: u64| bytes.get(start..start + 8) == Some(&value.to_le_bytes());
    if holds(CHECKSUM, checksum) && holds(VERSION, FORMAT.into()) {
        read_without_blocks(&mut file, |number| ranks.is_dealt(number), &mut bytes)?;
    } else if holds(CHECKSUM, checksum) {
        file.read_to_end(&mut bytes)?;
    }
    Ok((bytes, Some(checksum)))
}

fn encode(out: &mut BufWriter<Outlet>, run: u64, save: impl FnOnce(&mut Saver)) -> io::Result<()> {
    let fields = [0, FORMAT.into(), run, SEMANTICS.into()].map(u64::to_le_bytes);
    let header = [MAGIC, fields.as_flattened()].concat();
    let mut hasher = Xxh3::new();
    let mut written = out.write_all(&header);
    hasher.update(&header[VERSION..]);
    let mut outlet = |bytes: &[u8]| {
        if written.is_ok() {
            hasher.update(bytes);
            written = out.write_all(bytes);
        }
    };
    Saver::stream(&mut outlet, save);
    written.and_then(|()| out.flush())?;
    out.get_mut().0.seek(SeekFrom::Start(CHECKSUM as u64))?;
    out.write_all(&hasher.digest().to_le_bytes())
}

fn list(folder: &Path) -> Vec<(u64, PathBuf)> {
    disk::numbered(&folder.join(CHECKPOINTS), EXTENSION)
}

pub fn remove_after(folder: &Path, tick: u64) -> Result<(), Error> {
    disk::prune(&folder.join(CHECKPOINTS), EXTENSION, |other| other <= tick)
}
