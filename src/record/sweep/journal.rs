//! The results of finished runs: a file for each process, and in it a checksummed line for each run.
//!
//! A line that a crash has torn fails its checksum, and its run counts as missing. No two
//! processes write to one journal, and none is ever locked, since a lock may keep readers out.

use super::Shard;
use crate::base::diagnostic::{Error, ErrorKind};
use crate::record::disk::{self, Claim, Outlet};
use crate::record::folder::names::{
    JOURNAL, JOURNAL_CLOSED, JOURNAL_LOCK, JOURNALS, journal_files,
};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use xxhash_rust::xxh3::xxh3_64_with_seed;

const SYNC_EVERY: Duration = Duration::from_secs(5);
/// Runs whose places are held in memory at once.
const WINDOW: u64 = 1 << 18;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Entry {
    pub point: u64,
    pub replicate: u64,
    pub error: Option<String>,
    pub ticks: u64,
    pub actors: Option<u32>,
    pub state_hash: Option<String>,
    pub expectations_met: Option<bool>,
    /// The first expectation that was not.
    pub unmet: Option<String>,
    /// The first that the ticks gave cause for.
    pub warning: Option<String>,
    /// Metrics, then probes.
    pub measures: Map<String, Value>,
}

/// All the journals of one sweep. The checksums are keyed, so that another sweep's lines do not count.
pub struct Journals {
    pub folder: PathBuf,
    pub fingerprint: u64,
}

pub struct Journal {
    /// Without a number or an extension.
    stem: PathBuf,
    /// It is made for the first entry.
    file: Option<(PathBuf, Outlet)>,
    fingerprint: u64,
    synced: Instant,
    _lock: File,
}

impl Entry {
    /// The number of its run, in a sweep with so many replicates.
    pub fn run(&self, replicates: u64) -> Option<u64> {
        let first = self.point.checked_mul(replicates).filter(|_| self.replicate < replicates)?;
        first.checked_add(self.replicate)
    }
}

/// How many processes have done all their runs.
pub fn closed(folder: &Path) -> usize {
    journal_files(folder, JOURNAL_CLOSED).count()
}

/// A journal, and its length at one moment. Other shards add to theirs while it is being read.
pub struct Extent(PathBuf, u64);

pub fn extents(folder: &Path) -> Result<Vec<Extent>, Error> {
    let extent = |path: PathBuf| {
        let length = path.metadata().map_err(|cause| unreadable(&path, &cause))?.len();
        Ok(Extent(path, length))
    };
    journal_files(folder, JOURNAL).map(extent).collect()
}

impl Journals {
    /// Where locks work, it keeps a second process from doing the same runs.
    pub fn claim(&self, shard: Shard) -> Result<Journal, Error> {
        let Shard { index, count } = shard;
        disk::make_folder(&self.folder.join(JOURNALS))?;
        let stem = self.folder.join(JOURNALS).join(format!("{index}-of-{count}"));
        let lock =
            disk::lock(&stem.with_extension(JOURNAL_LOCK), Claim::Sole).map_err(|error| {
                if error.kind() != ErrorKind::Input {
                    return error;
                }
                Error::input(
                    format!("another process is doing shard {index}/{count} of this sweep"),
                    format!("wait for it to end; {count}/{count} is the same shard as 0/{count}"),
                )
            })?;
        let fingerprint = self.fingerprint;
        Ok(Journal { stem, file: None, fingerprint, synced: Instant::now(), _lock: lock })
    }

    /// Visits each entry, in no order, with its file and where it starts there.
    pub fn scan(
        &self,
        files: &[Extent],
        mut visit: impl FnMut(Entry, (usize, u64)),
    ) -> Result<(), Error> {
        for (index, Extent(path, length)) in files.iter().enumerate() {
            let mut read = || {
                let mut start = 0;
                for line in BufReader::new(File::open(path)?.take(*length)).split(b'\n') {
                    let line = line?;
                    self.parse(&line).into_iter().for_each(|entry| visit(entry, (index, start)));
                    start += line.len() as u64 + 1;
                }
                Ok(())
            };
            read().map_err(|cause| unreadable(path, &cause))?;
        }
        Ok(())
    }

    pub fn runs_done(&self) -> Result<usize, Error> {
        let mut runs = Vec::new();
        self.scan(&extents(&self.folder)?, |entry, _| runs.push((entry.point, entry.replicate)))?;
        runs.sort_unstable();
        runs.dedup();
        Ok(runs.len())
    }

    /// Visits one entry for each run that has any, in the order of the runs.
    pub fn in_order(
        &self,
        files: &[Extent],
        runs: u64,
        run_of: impl Fn(&Entry) -> Option<u64>,
        mut visit: impl FnMut(u64, Entry) -> io::Result<()>,
    ) -> io::Result<()> {
        let mut line = Vec::new();
        for first in (0..runs).step_by(WINDOW as usize) {
            let mut places = vec![None; WINDOW.min(runs - first) as usize];
            let note = |entry, place| {
                let within = run_of(&entry).and_then(|run| run.checked_sub(first));
                if let Some(slot) = within.and_then(|within| places.get_mut(within as usize)) {
                    *slot = Some(place);
                }
            };
            self.scan(files, note)
                .map_err(|error| io::Error::other(error.problems()[0].message.clone()))?;
            for (run, (index, start)) in
                (first..).zip(places).filter_map(|(run, place)| Some((run, place?)))
            {
                let mut file = File::open(&files[index].0)?;
                file.seek(SeekFrom::Start(start))?;
                line.clear();
                BufReader::with_capacity(1024, file).read_until(b'\n', &mut line)?;
                visit(run, self.parse(line.trim_ascii_end()).ok_or(io::ErrorKind::InvalidData)?)?;
            }
        }
        Ok(())
    }

    fn parse(&self, line: &[u8]) -> Option<Entry> {
        let (sum, json) = str::from_utf8(line).ok()?.split_once(' ')?;
        (sum == checksum(json, self.fingerprint)).then(|| serde_json::from_str(json).ok())?
    }
}

impl Journal {
    pub fn add(&mut self, entry: &Entry) -> Result<(), Error> {
        let json = serde_json::json!(entry).to_string();
        let line = format!("\n{} {json}", checksum(&json, self.fingerprint));
        let (path, file) = match &mut self.file {
            Some(open) => open,
            unmade => unmade.insert(create(&self.stem)?),
        };
        file.write_all(line.as_bytes()).map_err(|cause| Error::unwritable(path, cause))?;
        if self.synced.elapsed() > SYNC_EVERY { self.sync() } else { Ok(()) }
    }

    fn sync(&mut self) -> Result<(), Error> {
        self.synced = Instant::now();
        let Some((path, file)) = &self.file else { return Ok(()) };
        file.sync().map_err(|cause| Error::unwritable(path, cause))
    }

    pub fn close(&mut self) -> Result<(), Error> {
        self.sync()?;
        // On NFS, others are sure to see all of a file only once it is closed.
        let path = self.file.take().map(|(path, _)| path);
        path.map_or(Ok(()), |path| disk::write(&path.with_extension(JOURNAL_CLOSED), &[]))
    }
}

/// The first of `STEM.journal`, `STEM.2.journal` and so on that nobody has made.
fn create(stem: &Path) -> Result<(PathBuf, Outlet), Error> {
    let mut path = stem.with_extension(JOURNAL);
    let mut number = 1u64;
    loop {
        match File::create_new(&path) {
            Ok(file) => return Ok((path, Outlet(file))),
            Err(cause) if cause.kind() == io::ErrorKind::AlreadyExists => number += 1,
            Err(cause) => return Err(Error::unwritable(&path, cause)),
        }
        path = stem.with_extension(format!("{number}.{JOURNAL}"));
    }
}

fn checksum(json: &str, fingerprint: u64) -> String {
    format!("{:016x}", xxh3_64_with_seed(json.as_bytes(), fingerprint))
}

fn unreadable(path: &Path, cause: &io::Error) -> Error {
    Error::fault(
        format!("cannot read {}: {cause}", path.display()),
        "check the file, or remove it to run its part again",
    )
}
