//! Reading a whole file, and turning its bytes into text.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::path::Path;

/// For a file that Sillage wrote itself.
pub const ANY_SIZE: u64 = u64::MAX;

/// Refuses what is not a plain file: a run reads its data once more, to copy it.
pub fn read(path: &Path, most_bytes: u64) -> io::Result<Vec<u8>> {
    if !path.metadata()?.is_file() {
        return Err(io::Error::other("it is not a plain file"));
    }
    read_file_or_pipe(path, most_bytes)
}

/// One of more than `most_bytes` gives [`ErrorKind::FileTooLarge`].
pub fn read_file_or_pipe(path: &Path, most_bytes: u64) -> io::Result<Vec<u8>> {
    let file = File::open(path)?;
    // A pipe says nothing of its size until it has been read.
    let size = file.metadata()?.len();
    if size <= most_bytes {
        let mut bytes = Vec::new();
        bytes.try_reserve_exact(usize::try_from(size).map_err(io::Error::other)?)?;
        file.take(most_bytes.saturating_add(1)).read_to_end(&mut bytes)?;
        if bytes.len() as u64 <= most_bytes {
            return Ok(bytes);
        }
    }
    Err(io::Error::new(ErrorKind::FileTooLarge, format!("it is over {} MiB", most_bytes >> 20)))
}

/// UTF-8, unless a byte-order mark says otherwise. A byte that does not fit becomes U+FFFD.
pub fn text(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}
