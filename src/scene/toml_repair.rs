//! What people type for TOML. It is accepted where it can mean only one thing, and explained elsewhere.

use crate::base::diagnostic::{Diagnostic, FileId, Span, lookalike};
use toml::Spanned;
use toml::de::{DeTable, Error};

const EXTENSIONS: [&str; 10] =
    ["act", "atlas", "csv", "glb", "gltf", "npy", "obj", "ply", "stl", "vox"];

/// With slashes for a path's backslashes, and spaces for no-break ones outside quotes. Every byte
/// keeps its place.
pub fn mended(text: &str) -> String {
    let mut mended = String::with_capacity(text.len());
    for line in text.split_inclusive('\n') {
        for (index, part) in line.split_inclusive('"').enumerate() {
            match part.strip_suffix('"') {
                Some(quoted) if index % 2 == 1 && is_windows_path(quoted) => {
                    mended += &part.replace('\\', "/");
                }
                _ if index % 2 == 0 && !part.contains('\'') => {
                    mended += &part.replace('\u{a0}', "  ")
                }
                _ => mended += part,
            }
        }
    }
    mended
}

/// A program that writes TOML doubles a backslash, and may spell a letter as `\u00e4`.
fn is_windows_path(text: &str) -> bool {
    let is_escape = |rest: &str| match rest.as_bytes() {
        [b'u' | b'U', digits @ ..] => {
            digits.first_chunk::<4>().is_some_and(|four| four.iter().all(u8::is_ascii_hexdigit))
        }
        other => other.is_empty(),
    };
    let extension = text.rsplit_once('.').map_or("", |(_, extension)| extension);
    EXTENSIONS.iter().any(|known| known.eq_ignore_ascii_case(extension))
        && !text.split('\\').skip(1).any(is_escape)
}

/// A key needs no quotes for the letters of any script.
pub fn parse(text: &str) -> Result<Spanned<DeTable<'_>>, Error> {
    let is_letter_of_key = |error: &Error| {
        let letter = error
            .span()
            .and_then(|bytes| text[text.floor_char_boundary(bytes.start)..].chars().next());
        error.message().starts_with("invalid unquoted key")
            && letter.is_some_and(|it| !it.is_ascii() && unicode_ident::is_xid_continue(it))
    };
    let (table, errors) = DeTable::parse_recoverable(text);
    errors.into_iter().find(|error| !is_letter_of_key(error)).map_or(Ok(table), Err)
}

/// `text` starts `shift` bytes into `file`.
pub fn not_toml(error: &Error, text: &str, file: FileId, shift: usize) -> Diagnostic {
    let bytes = error.span().unwrap_or(0..0);
    let at = text.floor_char_boundary(bytes.start);
    let line =
        text[text[..at].rfind('\n').map_or(0, |start| start + 1)..].lines().next().unwrap_or("");
    let line = line.split(" #").next().unwrap_or(line);
    let has = |test: fn(&[u8]) -> bool| line.as_bytes().windows(3).any(test);
    let hint = line.chars().find_map(lookalike).unwrap_or_else(|| match () {
        () if !line.contains('[') && has(|it| matches!(it, [b'0'..=b'9', b',', b'0'..=b'9'])) => {
            "write a decimal point, not a comma"
        }
        () if has(|it| matches!(it, [b' ' | b'=' | b'[' | b'-', b'.', b'0'..=b'9'])) => {
            "put a zero before the point, as in `0.5`"
        }
        () if line.contains('\\') => "in a path write `/`, or put it in single quotes",
        () => "a scene is TOML: `key = value`, with text and expressions in quotes",
    });
    Diagnostic::new(Span::new(file, shift + bytes.start..shift + bytes.end), error.message(), hint)
}
