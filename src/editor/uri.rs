//! Between paths and the `file:` addresses by which editors name them.

use crate::base::diagnostic::tidy_path;
use gen_lsp_types::Uri;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use std::path::{Path, PathBuf};

const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b':').remove(b'.').remove(b'-').remove(b'_');

/// A text that is in no file gets its address as a relative path.
pub fn to_path(uri: &Uri) -> PathBuf {
    let Some(rest) = uri.0.strip_prefix("file://") else { return PathBuf::from(&uri.0) };
    let rest = percent_decode_str(rest).decode_utf8_lossy();
    match rest.strip_prefix('/') {
        Some(from_drive) if cfg!(windows) => from_drive.into(),
        Some(_) => rest.as_ref().into(),
        None => format!("//{rest}").into(),
    }
}

pub fn from_path(path: &Path) -> Uri {
    let text = tidy_path(path).to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    let rest = match text.strip_prefix("//") {
        Some(from_host) => from_host.to_owned(),
        None => format!("/{}", text.trim_start_matches('/')),
    };
    Uri(format!("file://{}", utf8_percent_encode(&rest, ESCAPED)))
}
