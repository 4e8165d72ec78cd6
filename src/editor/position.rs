//! Between bytes and the protocol's positions, whose columns count units of UTF-16.

use crate::base::diagnostic::Location;
use gen_lsp_types::{Position, Range};

fn line_starts(text: &str) -> impl Iterator<Item = usize> {
    let breaks = text.match_indices(['\n', '\r']).map(|(at, _)| at);
    [0].into_iter().chain(breaks.filter(|at| !text[*at..].starts_with("\r\n")).map(|at| at + 1))
}

fn width(text: &str) -> u32 {
    text.encode_utf16().count() as u32
}

/// A position past the end of its line stands for that end.
pub fn to_byte(text: &str, position: Position) -> usize {
    let start = line_starts(text).nth(position.line as usize).unwrap_or(text.len());
    let mut column = 0;
    let past = text[start..].find(|letter: char| {
        column += letter.len_utf16();
        column > position.character as usize || matches!(letter, '\n' | '\r')
    });
    past.map_or(text.len(), |length| start + length)
}

pub fn of_bytes(text: &str, bytes: &std::ops::Range<usize>) -> Range {
    let position = |byte: usize| {
        let lines = line_starts(text).take_while(|start| *start <= byte);
        let (line, start) = lines.enumerate().last().unwrap_or_default();
        Position::new(line as u32, width(&text[start..byte]))
    };
    Range::new(position(bytes.start), position(bytes.end))
}

pub fn of_location(place: &Location) -> Range {
    let position = |byte: usize| Position::new(place.line as u32 - 1, width(&place.text[..byte]));
    Range::new(position(place.marked.start), position(place.marked.end))
}
