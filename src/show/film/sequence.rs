//! Numbered frames: the files that a name with a run of `#` stands for.

use crate::base::diagnostic::Error;
use crate::record::{make_folder, remove_file};
use std::path::{Path, PathBuf};

pub struct Sequence<'a> {
    pattern: &'a Path,
    count: usize,
    /// Its last frame was there before, so what follows that is the rest of an earlier film.
    replaces_another: bool,
}

impl<'a> Sequence<'a> {
    pub fn begin(pattern: &'a Path, count: usize) -> Result<Self, Error> {
        pattern.parent().filter(|it| *it != Path::new("")).map_or(Ok(()), make_folder)?;
        let replaces_another = numbered(pattern, count - 1).is_file();
        Ok(Self { pattern, count, replaces_another })
    }

    pub fn file(&self, frame: usize) -> PathBuf {
        numbered(self.pattern, frame)
    }

    /// Removes the frames of an earlier, longer film, which a video would otherwise end with.
    pub fn finish(self) -> Result<(), Error> {
        let later = (self.count..).map(|frame| self.file(frame));
        let mut stale = later.take_while(|file| self.replaces_another && file.is_file());
        stale.try_for_each(|file| remove_file(&file))
    }
}

/// The last run of `#` in the file's name stands for the number.
fn numbered(pattern: &Path, frame: usize) -> PathBuf {
    let name = pattern.file_name().unwrap_or_default().to_string_lossy();
    let (before, after) = name.rsplit_once('#').unwrap_or((&name, ""));
    let stem = before.trim_end_matches('#');
    let width = before.len() - stem.len() + 1;
    pattern.with_file_name(format!("{stem}{frame:0width$}{after}"))
}
