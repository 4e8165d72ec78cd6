//! A mesh file's bytes, and its text.

use super::Flaw;
use crate::base::files;
use crate::base::limits::LINE_BYTES;
use std::{borrow::Cow, io::ErrorKind, path::Path};

/// Refuses a file of more than `room` bytes before it reads any.
pub fn read(path: &Path, room: u64) -> Result<Vec<u8>, Flaw> {
    let unreadable = |cause: std::io::Error| match cause.kind() {
        ErrorKind::FileTooLarge => Flaw::too_many((room >> 20) as usize, "MiB"),
        _ => Flaw::new(cause.to_string(), "check the path and the file"),
    };
    match files::read(path, room).map_err(unreadable)? {
        bytes if bytes.is_empty() => Err(Flaw::damaged("it is empty")),
        bytes if bytes.starts_with(b"version https://git-lfs") => {
            Err(Flaw::new("it is a Git LFS pointer", "fetch the mesh with `git lfs pull`"))
        }
        bytes => Ok(bytes),
    }
}

/// The text, with a line feed at the end of each line. Only names and comments can be other than
/// ASCII, and neither is used, so an unknown encoding does no harm.
pub fn text(bytes: &[u8]) -> Cow<'_, str> {
    let text = files::text(bytes);
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n").into() } else { text }
}

pub fn check_lines(text: &str) -> Result<(), Flaw> {
    text.lines().position(|line| line.len() > LINE_BYTES).map_or(Ok(()), |index| {
        let message = format!("line {} is over {} MiB", index + 1, LINE_BYTES >> 20);
        Err(Flaw::new(message, "export it with a line for each vertex and face, or as binary"))
    })
}

/// The start of a piece of a file, on one line, to show in a message.
pub fn excerpt(text: &str) -> String {
    let letters = text.split_whitespace().flat_map(|word| word.chars().chain([' ']));
    letters.take(200).collect::<String>().trim_end().to_owned()
}
