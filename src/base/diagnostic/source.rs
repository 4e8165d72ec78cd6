//! The texts that were read, and places in them.

use super::{Diagnostic, Error, ErrorKind, Location, Problem};
use crate::base::{files, limits};
use serde::{Deserialize, Serialize};
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::{borrow::Cow, collections::BTreeMap, ops::Range};

/// Bytes of a line. It is more than a terminal shows, and a line may hold a whole file.
const SHOWN_PAST_A_MARK: usize = 1024;

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct FileId(u32);

/// A range of bytes in a source.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct Span {
    pub file: FileId,
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn new(file: FileId, bytes: Range<usize>) -> Self {
        Self { file, start: bytes.start as u32, end: bytes.end as u32 }
    }

    /// From the start of this span to the end of `last`.
    #[must_use]
    pub fn to(self, last: Self) -> Self {
        Self { end: last.end.max(self.end), ..self }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Source {
    name: String,
    text: Arc<str>,
    is_file: bool,
    /// Where each line break is, once a line has been asked for.
    #[serde(skip)]
    breaks: OnceLock<Arc<[u32]>>,
}

/// Every text that a command has read: files, and arguments such as `--set`.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Sources {
    files: Vec<Source>,
    /// A folder that has been copied, and the copy, which is read in its place.
    moved: Option<(PathBuf, PathBuf)>,
    /// Parts of the standard library as a run began with them, which take the place of today's.
    kept: BTreeMap<String, Arc<str>>,
    /// Whether a stored run began with these files. It must open whatever is refused today.
    pub were_admitted: bool,
}

impl Sources {
    /// For reading a copy of a folder: no path leads back to the original, even an absolute one.
    pub fn moved(original: &Path, copy: &Path) -> Self {
        Self { moved: Some((original.into(), copy.into())), ..Self::default() }
    }

    /// The name and text of each that was read from disk.
    pub fn files(&self) -> impl Iterator<Item = (&str, &str)> {
        self.files.iter().filter(|file| file.is_file).map(|file| (&*file.name, &*file.text))
    }

    /// The name and text of each that is part of the standard library.
    pub fn built_in(&self) -> impl Iterator<Item = (&str, &str)> {
        let library =
            self.files.iter().filter(|file| !file.is_file && file.name.starts_with("std/"));
        library.map(|file| (&*file.name, &*file.text))
    }

    /// From now on, `copy` stands for the part of the standard library of this name.
    pub fn keep_built_in(&mut self, name: &str, copy: FileId) {
        self.kept.insert(name.into(), self.text(copy).clone());
    }

    pub fn add_built_in(&mut self, name: &str, text: &str) -> FileId {
        let kept = self.kept.get(name).cloned();
        self.add(name, kept.as_deref().unwrap_or(text))
    }

    pub fn add(&mut self, name: impl Into<String>, text: &str) -> FileId {
        let text = text.strip_prefix('\u{feff}').unwrap_or(text);
        let text = without_lone_returns(text).into();
        self.files.push(Source {
            name: name.into(),
            text,
            is_file: false,
            breaks: OnceLock::new(),
        });
        FileId(self.files.len() as u32 - 1)
    }

    /// A text that stands for the file of this name.
    pub fn add_file(&mut self, name: impl Into<String>, text: &str) -> FileId {
        let file = self.add(name, text);
        self.files[file.0 as usize].is_file = true;
        file
    }

    /// The same as [`Self::add`], in the place of an earlier text of this name that `is_stale`.
    pub fn replace(&mut self, name: &str, text: &str, is_stale: impl Fn(&str) -> bool) -> FileId {
        let stale = self.files.iter().position(|it| it.name == name && is_stale(&it.text));
        let file = self.add(name, text);
        stale.map_or(file, |place| {
            self.files.swap_remove(place);
            FileId(place as u32)
        })
    }

    /// Only the files, so that a scene can be read again without the disk. Their names start from `folder`.
    #[must_use]
    pub fn files_within(&self, folder: &Path) -> Self {
        let within = |file: &Source| Source {
            name: folder.join(&file.name).display().to_string(),
            ..file.clone()
        };
        Self {
            files: self.files.iter().filter(|file| file.is_file).map(within).collect(),
            moved: self
                .moved
                .as_ref()
                .map(|(original, copy)| (original.clone(), folder.join(copy))),
            ..self.clone()
        }
    }

    /// Reads a text file. The error is a sentence that names the file and the cause.
    pub fn read(&mut self, path: &Path) -> Result<FileId, String> {
        self.read_up_to(path, limits::TEXT_FILE_BYTES)
    }

    pub fn read_up_to(&mut self, path: &Path, most_bytes: u64) -> Result<FileId, String> {
        let name = path.display().to_string();
        if let Some(index) = self.files.iter().position(|file| file.name == name) {
            return Ok(FileId(index as u32));
        }
        let bytes = files::read_file_or_pipe(path, most_bytes)
            .map_err(|cause| format!("cannot read {name}: {cause}"))?;
        // A byte that is not UTF-8 does no harm in a comment. Elsewhere it makes an error that names it.
        let text = files::text(&bytes);
        if let Some((before, _)) = text.split_once('\0') {
            let line = before.matches('\n').count() + 1;
            return Err(format!(
                "line {line} of {name} has a zero byte, so it is not text, or is UTF-16 without a \
                 byte-order mark; save it as UTF-8"
            ));
        }
        Ok(self.add_file(name, &text))
    }

    /// Reads a file that was named on the command line.
    pub fn open(&mut self, path: &Path) -> Result<FileId, Error> {
        self.read(path).map_err(|message| Error::input(message, "check the path and the file"))
    }

    /// A path written in `file`, which starts from that file's folder. Either slash will do.
    pub fn beside(&self, file: FileId, path: &str) -> PathBuf {
        let path = PathBuf::from(path.replace('\\', "/"));
        let joined = Path::new(self.name(file)).parent().unwrap_or(Path::new("")).join(&path);
        let Some((original, copy)) = &self.moved else { return joined };
        // The copy has no folder that a path only passes through.
        match (tidy_path(&path).strip_prefix(original), joined.strip_prefix(copy)) {
            (Ok(within), _) => copy.join(within),
            (_, Ok(within)) => copy.join(tidy_path(within)),
            _ => joined,
        }
    }

    pub fn name(&self, file: FileId) -> &str {
        &self.files[file.0 as usize].name
    }

    pub fn text(&self, file: FileId) -> &Arc<str> {
        &self.files[file.0 as usize].text
    }

    pub fn excerpt(&self, span: Span) -> &str {
        self.text(span.file).get(span.start as usize..span.end as usize).unwrap_or("")
    }

    /// From 1.
    pub fn line(&self, span: Span) -> usize {
        let Source { text, breaks, .. } = &self.files[span.file.0 as usize];
        let breaks =
            breaks.get_or_init(|| text.match_indices('\n').map(|(at, _)| at as u32).collect());
        breaks.partition_point(|at| *at < span.start) + 1
    }

    pub fn locate(&self, span: Span) -> Location {
        let text = self.text(span.file);
        let start = text.floor_char_boundary(span.start as usize);
        let line_start = text[..start].rfind('\n').map_or(0, |at| at + 1);
        let line = text[line_start..].lines().next().unwrap_or("");
        let first = (start - line_start).min(line.len());
        let last = line.ceil_char_boundary((span.end as usize).saturating_sub(line_start));
        Location {
            file: self.name(span.file).to_owned(),
            line: self.line(span),
            column: line[..first].chars().count() + 1,
            text: line[..line.floor_char_boundary(last.max(first) + SHOWN_PAST_A_MARK)].to_owned(),
            marked: first..last.max(first),
        }
    }

    pub fn problem(&self, diagnostic: Diagnostic) -> Problem {
        let Diagnostic { span, message, mut hint } = diagnostic;
        let location = self.locate(span);
        // What a byte that is not UTF-8 is decoded as. A comment further on is not to blame.
        let near = location.text[location.marked.end..].split('#').next().unwrap_or_default();
        if [&location.text[..location.marked.end], near].concat().contains('\u{fffd}') {
            hint =
                format!("this line has letters that are not UTF-8; save the file as UTF-8\n{hint}");
        }
        Problem { message, hint, location: Some(location) }
    }

    /// Bad input: the diagnostics in the order of the text, each once.
    pub fn error(&self, mut diagnostics: Vec<Diagnostic>) -> Error {
        diagnostics.sort_by(|a, b| (a.span, &a.message).cmp(&(b.span, &b.message)));
        diagnostics.dedup_by(|a, b| a.span == b.span);
        let unshown = diagnostics.len().saturating_sub(limits::PROBLEMS_SHOWN);
        diagnostics.truncate(limits::PROBLEMS_SHOWN);
        let problems = diagnostics.into_iter().map(|each| self.problem(each)).collect();
        Error { kind: ErrorKind::Input, problems, unshown }
    }

    /// A run that cannot go on.
    pub fn fault(&self, diagnostic: Diagnostic) -> Error {
        Error { kind: ErrorKind::Fault, problems: vec![self.problem(diagnostic)], unshown: 0 }
    }
}

/// The path with each `..` worked out from its text alone.
pub fn tidy_path(path: &Path) -> PathBuf {
    let mut tidy = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if tidy.file_name().is_some() || tidy.has_root() => _ = tidy.pop(),
            other => tidy.push(other),
        }
    }
    tidy
}

/// Old Mac programs end a line with a carriage return alone.
fn without_lone_returns(text: &str) -> Cow<'_, str> {
    if text.contains('\n') || !text.contains('\r') {
        text.into()
    } else {
        text.replace('\r', "\n").into()
    }
}
