//! The results of finished runs: a file for each process, and in it a checksummed line for each run.
//!
//! A line that a crash has torn fails its checksum, and its run counts as missing.

use crate::diagnostic::Error;
use crate::record::disk::{self, Claim, Outlet};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use xxhash_rust::xxh3::xxh3_64_with_seed;

const JOURNALS: &str = "journals";
const EXTENSION: &str = "journal";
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
    /// Metrics, then probes.
    pub measures: Map<String, Value>,
}

/// All the journals of one sweep. The checksums are keyed, so that another sweep's lines do not count.
pub struct Journals {
    pub folder: PathBuf,
    pub fingerprint: u64,
}

pub struct Journal {
    path: PathBuf,
    file: Outlet,
    fingerprint: u64,
    synced: Instant,
}

pub fn files(folder: &Path) -> Vec<PathBuf> {
    let is_journal = |path: &PathBuf| path.extension() == Some(EXTENSION.as_ref());
    disk::entries(&folder.join(JOURNALS)).filter(is_journal).collect()
}

/// A journal, and its length at one moment. Other shards add to theirs while it is being read.
pub struct Extent(PathBuf, u64);

pub fn extents(folder: &Path) -> Result<Vec<Extent>, Error> {
    let extent = |path: PathBuf| {
        let length = path.metadata().map_err(|cause| unreadable(&path, &cause))?.len();
        Ok(Extent(path, length))
    };
    files(folder).into_iter().map(extent).collect()
}

impl Journals {
    pub fn open(&self, name: &str) -> Result<Journal, Error> {
        disk::make_folder(&self.folder.join(JOURNALS))?;
        let path = self.folder.join(JOURNALS).join(format!("{name}.{EXTENSION}"));
        let file = Outlet(disk::lock(&path, Claim::Sole)?);
        Ok(Journal { path, file, fingerprint: self.fingerprint, synced: Instant::now() })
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
    /// A line starts with its line break, so that one torn before it cannot spoil it.
    pub fn add(&mut self, entry: &Entry) -> Result<(), Error> {
        let json = serde_json::json!(entry).to_string();
        let line = format!("\n{} {json}", checksum(&json, self.fingerprint));
        self.file
            .write_all(line.as_bytes())
            .map_err(|cause| Error::unwritable(&self.path, cause))?;
        if self.synced.elapsed() > SYNC_EVERY { self.sync() } else { Ok(()) }
    }

    pub fn sync(&mut self) -> Result<(), Error> {
        self.synced = Instant::now();
        self.file.sync().map_err(|cause| Error::unwritable(&self.path, cause))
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
