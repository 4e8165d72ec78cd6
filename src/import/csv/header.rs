//! Finding a table's header under any title, and with it what parts the cells.

use crate::base::limits::TITLE_LINES;

const DELIMITERS: [u8; 5] = [b',', b';', b'\t', b'|', b' '];

#[derive(Clone, Copy)]
pub struct Header {
    /// Past any `#`, which NumPy puts before it.
    pub start: usize,
    pub delimiter: u8,
    /// Whether a run of spaces parts two cells.
    pub is_aligned: bool,
}

/// The axis of a position that a heading names, if any.
pub type AxisOf<'a> = &'a dyn Fn(&str) -> Option<usize>;

/// The last line before the numbers that names x and y. Failing that it is the likeliest line,
/// so that an error can say what is wrong with it.
pub fn find(text: &str, axis_of: AxisOf<'_>) -> Header {
    // Excel's way to name the delimiter is a first line of `sep=;`.
    let (start, delimiters) = match text.as_bytes() {
        [b's', b'e', b'p', b'=', rest @ ..] if rest.first().is_some_and(u8::is_ascii) => {
            (5, &rest[..1])
        }
        _ => (0, &DELIMITERS[..]),
    };
    let mut best: Option<(usize, Header)> = None;
    for (start, line) in lines(text, start).take(TITLE_LINES + 1) {
        let (axes, header) = reading(start, line, delimiters, axis_of);
        let is_data = match best {
            Some((2, found)) => cells(line, found.delimiter).filter(is_number).count() > 1,
            Some(_) => is_all_numbers(line, header.delimiter),
            None => false,
        };
        if is_data {
            break;
        }
        if axes == 2 || best.is_none_or(|(most, _)| axes > most) {
            best = Some((axes, header));
        }
        if is_all_numbers(line, header.delimiter) {
            break;
        }
    }
    best.map_or(Header { start, delimiter: b',', is_aligned: false }, |(_, header)| header)
}

/// Those that are not blank, each with its start.
fn lines(text: &str, mut start: usize) -> impl Iterator<Item = (usize, &str)> {
    let all = text[start..].split(['\r', '\n']).map(move |line| {
        let words = line.strip_prefix('#').map_or(line, |rest| rest.trim_start_matches(' '));
        let found = (start + line.len() - words.len(), words);
        start += line.len() + 1;
        found
    });
    all.filter(|(_, line)| !line.trim().is_empty())
}

/// The lines from `start` on that are neither blank nor comments, each with its start.
pub fn uncommented(text: &str, start: usize) -> impl Iterator<Item = (usize, &str)> {
    lines(text, start).filter(move |(own, line)| {
        let has_lost_its_mark = text[start..*own].trim_end_matches(' ').ends_with('#');
        !has_lost_its_mark && !line.trim_start().starts_with('#')
    })
}

/// The best way to take a line for the header, and how many of `x` and `y` it then names.
fn reading(start: usize, line: &str, delimiters: &[u8], axis_of: AxisOf<'_>) -> (usize, Header) {
    let axes = |delimiter| {
        let has = |axis: &usize| cells(line, delimiter).any(|cell| axis_of(cell) == Some(*axis));
        (0..2).filter(has).count()
    };
    // Headings have spaces in them too, so a space is the last choice.
    let uses = |delimiter| match line.bytes().filter(|byte| *byte == delimiter).count() {
        count if delimiter == b' ' => (false, count),
        count => (count > 0, count),
    };
    let choices = delimiters.iter().copied().rev();
    let delimiter = choices.max_by_key(|it| (axes(*it) == 2, uses(*it))).unwrap_or(b',');
    // With `sep=" "`, pandas starts the header with one space, for its index.
    let has_index = line.starts_with(' ') && !line.contains("  ");
    (axes(delimiter), Header { start, delimiter, is_aligned: delimiter == b' ' && !has_index })
}

fn cells(line: &str, delimiter: u8) -> impl Iterator<Item = &str> {
    let all = line.split(char::from(delimiter)).map(|cell| cell.trim().trim_matches('"'));
    all.filter(|cell| !cell.is_empty())
}

fn is_all_numbers(line: &str, delimiter: u8) -> bool {
    cells(line, delimiter).nth(1).is_some() && cells(line, delimiter).all(|cell| is_number(&cell))
}

pub fn is_number(cell: &&str) -> bool {
    let is_part = |letter: char| letter.is_ascii_digit() || "+-−.,eE ".contains(letter);
    cell.chars().all(is_part) && cell.bytes().any(|byte| byte.is_ascii_digit())
}
