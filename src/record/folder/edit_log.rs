//! `edits.log`: each input that a program wrote and each change that it made, so that a replay can too.
//!
//! An entry is its tick, its length and its checksum, eight bytes each, and then the edit. A
//! simulation counts its edits, so any saved state says where in the log to go on.

use crate::base::archive::{Restorer, Saver};
use crate::base::diagnostic::Error;
use crate::record::disk::{self, Outlet};
use crate::runtime::{Edit, Simulation};
use std::fs::File;
use std::io::{self, BufReader, ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use xxhash_rust::xxh3::xxh3_64_with_seed;

pub const EDITS: &str = "edits.log";
const HEAD: u64 = 24;

/// The default is that of a run without a folder, and is empty.
#[derive(Default)]
pub struct EditLog {
    path: PathBuf,
    /// The tick and the start of each entry that was there when it was opened.
    entries: Vec<(u64, u64)>,
    /// Where those end. A crash may have left a part of one more.
    end: u64,
    reader: Option<File>,
    writer: Option<Outlet>,
}

/// `None` at the end, and at an entry that is torn or damaged.
fn read_entry(from: &mut impl Read) -> io::Result<Option<(u64, Vec<u8>)>> {
    let mut head = Vec::new();
    from.take(HEAD).read_to_end(&mut head)?;
    let &[tick, length, checksum] = head.as_chunks().0 else { return Ok(None) };
    let [tick, length, checksum] = [tick, length, checksum].map(u64::from_le_bytes);
    let mut body = Vec::new();
    from.take(length).read_to_end(&mut body)?;
    Ok((!body.is_empty() && xxh3_64_with_seed(&body, tick) == checksum).then_some((tick, body)))
}

impl EditLog {
    /// One that is missing is empty.
    pub fn open(folder: &Path) -> Result<Self, Error> {
        let mut log = Self { path: folder.join(EDITS), ..Self::default() };
        let file = match File::open(&log.path) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(log),
            opened => opened.map_err(|cause| log.unreadable(&cause))?,
        };
        let mut reader = BufReader::new(&file);
        while let Some((tick, body)) = read_entry(&mut reader).map_err(|it| log.unreadable(&it))? {
            log.entries.push((tick, log.end));
            log.end += HEAD + body.len() as u64;
        }
        Ok(Self { reader: Some(file), ..log })
    }

    /// Refuses a state that has had more edits than the log holds.
    pub fn expect_past_of(&self, simulation: &Simulation) -> Result<(), Error> {
        let (held, made) = (self.entries.len() as u64, simulation.edits_made());
        if held >= made {
            return Ok(());
        }
        let path = self.path.display();
        Err(Error::input(
            format!("{path} is missing or damaged: it has {held} of the run's {made} edits"),
            "put it back; the tables can be read without it",
        ))
    }

    /// The tick of the first edit that the simulation has not had.
    pub fn next_tick(&self, simulation: &Simulation) -> Option<u64> {
        self.entries.get(simulation.edits_made() as usize).map(|(tick, _)| *tick)
    }

    /// Makes that edit if it is of this tick, and says whether it was.
    pub fn make_next(&self, simulation: &mut Simulation) -> Result<bool, Error> {
        let is_due = self.next_tick(simulation) == Some(simulation.now());
        let Some(mut file) = self.reader.as_ref().filter(|_| is_due) else { return Ok(false) };
        let start = SeekFrom::Start(self.entries[simulation.edits_made() as usize].1);
        let entry = file.seek(start).and_then(|_| read_entry(&mut file));
        let entry = entry.and_then(|it| it.ok_or(ErrorKind::InvalidData.into()));
        let (_, body) = entry.map_err(|cause| self.unreadable(&cause))?;
        simulation.edit(&Restorer(&body).take()?).map(|()| true)
    }

    /// Makes those of this tick, until the simulation has had `most` in all.
    pub fn make_due(&self, simulation: &mut Simulation, most: u64) -> Result<(), Error> {
        while simulation.edits_made() < most && self.make_next(simulation)? {}
        Ok(())
    }

    /// Writes the edits that a simulation has had, for a fork of it.
    pub fn copy_past_of(&self, simulation: &Simulation, folder: &Path) -> Result<(), Error> {
        let made = simulation.edits_made() as usize;
        let Some(mut file) = self.reader.as_ref().filter(|_| made > 0) else { return Ok(()) };
        let length = self.entries.get(made).map_or(self.end, |(_, start)| *start);
        disk::replace(&folder.join(EDITS), |out| {
            file.rewind().and_then(|()| io::copy(&mut file.take(length), out)).map(drop)
        })
    }

    /// The simulation must have had every edit before this one.
    pub fn add(&mut self, tick: u64, edit: &Edit) -> Result<(), Error> {
        let mut body = Saver::default();
        body.put(edit);
        let head =
            [tick, body.0.len() as u64, xxh3_64_with_seed(&body.0, tick)].map(u64::to_le_bytes);
        let mut write = || {
            let writer = match &mut self.writer {
                Some(open) => open,
                closed => {
                    let mut file = File::options()
                        .write(true)
                        .create(true)
                        .truncate(false)
                        .open(&self.path)?;
                    file.set_len(self.end)?;
                    file.seek(SeekFrom::End(0))?;
                    closed.insert(Outlet(file))
                }
            };
            writer.write_all(&[head.as_flattened(), &body.0].concat())
        };
        write().map_err(|cause| Error::unwritable(&self.path, cause))
    }

    /// Must come before anything is written that the edits led to.
    pub fn sync(&self) -> Result<(), Error> {
        let synced = self.writer.as_ref().map_or(Ok(()), Outlet::sync);
        synced.map_err(|cause| Error::unwritable(&self.path, cause))
    }

    fn unreadable(&self, cause: &io::Error) -> Error {
        Error::input(format!("cannot read {}: {cause}", self.path.display()), "check the file")
    }
}
