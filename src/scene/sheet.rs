//! A CSV file as a spreadsheet saves it, in any locale.

use crate::diagnostic::{Diagnostic, FileId, Span};
use crate::limits::LINE_BYTES;
use csv::{ReaderBuilder, StringRecord};
use std::io::Read;

const DELIMITERS: [u8; 3] = [b',', b';', b'\t'];

#[derive(Clone, Copy)]
pub struct Sheet<'a> {
    text: &'a str,
    file: FileId,
    /// Where the header starts.
    start: usize,
    delimiter: u8,
    /// Whether its numbers have both points and commas, so that one of them may part thousands.
    mixes_marks: bool,
}

pub struct Row<'a> {
    sheet: Sheet<'a>,
    cells: StringRecord,
    start: usize,
}

impl<'a> Sheet<'a> {
    pub fn new(text: &'a str, file: FileId) -> Self {
        // Excel's way to name the delimiter is a first line of `sep=;`.
        let (start, named) = match text.as_bytes() {
            [b's', b'e', b'p', b'=', delimiter, ..] if delimiter.is_ascii() => {
                (5, Some(*delimiter))
            }
            _ => (0, None),
        };
        let header = text[start..].split(['\r', '\n']).find(|line| !line.trim().is_empty());
        let uses = |sign: &u8| header.unwrap_or("").bytes().filter(|byte| byte == sign).count();
        let commonest = DELIMITERS.into_iter().rev().max_by_key(uses);
        let delimiter = named.or(commonest).unwrap_or(b',');
        let is_in_a_number = |mark: u8| {
            let mut triples = text.as_bytes().array_windows();
            triples.any(|triple| matches!(triple, [b'0'..=b'9', it, b'0'..=b'9'] if *it == mark))
        };
        let mixes_marks = delimiter != b',' && is_in_a_number(b',') && is_in_a_number(b'.');
        Self { text, file, start, delimiter, mixes_marks }
    }

    /// The header and then the rest, without the rows that are blank.
    pub fn rows(self) -> impl Iterator<Item = Result<Row<'a>, Diagnostic>> {
        let mut builder = ReaderBuilder::new();
        builder.delimiter(self.delimiter).has_headers(false).flexible(true).trim(csv::Trim::All);
        let mut reader = builder.from_reader(self.text.as_bytes()[self.start..].take(0));
        let next = move || {
            // A cell takes eight bytes of memory, so a vast row must be cut off as it is read.
            reader.get_mut().set_limit(LINE_BYTES as u64 + 1);
            let (before, mut cells) = (reader.position().byte() as usize, StringRecord::new());
            let (outcome, start) = (reader.read_record(&mut cells), self.start + before);
            if reader.position().byte() as usize - before > LINE_BYTES {
                return Some(Err(self.too_long(start)));
            }
            // Text in memory fails to read only where it was cut off.
            outcome.is_ok_and(|found| found).then_some(Ok(Row { sheet: self, cells, start }))
        };
        let is_blank = |row: &Row<'_>| row.cells.iter().all(str::is_empty);
        std::iter::from_fn(next).filter(move |row| !row.as_ref().is_ok_and(is_blank))
    }

    /// The reader counts the line ends before a row as part of it.
    fn past_line_ends(self, start: usize) -> usize {
        self.text.len() - self.text[start..].trim_start_matches(['\r', '\n']).len()
    }

    fn too_long(self, start: usize) -> Diagnostic {
        let start = self.past_line_ends(start);
        Diagnostic::new(
            Span::new(self.file, start..start),
            format!("this row is over {} MiB", LINE_BYTES >> 20),
            "put each actor on a line of its own, and close every quote",
        )
    }
}

impl Row<'_> {
    pub fn width(&self) -> usize {
        self.cells.len()
    }

    /// Empty if the row ends before it.
    pub fn text(&self, column: usize) -> &str {
        self.cells.get(column).unwrap_or("")
    }

    pub fn error(
        &self,
        column: usize,
        message: impl Into<String>,
        hint: impl Into<String>,
    ) -> Diagnostic {
        let Sheet { text, file, delimiter, .. } = &self.sheet;
        let (mut start, mut is_quoted) = (self.sheet.past_line_ends(self.start), false);
        let line = text[start..].split(['\r', '\n']).next().unwrap_or("");
        let cells = line.as_bytes().split(|byte| {
            is_quoted ^= *byte == b'"';
            byte == delimiter && !is_quoted
        });
        let mut bytes = start..start;
        for cell in cells.take(column + 1) {
            bytes = start..start + cell.len();
            start = bytes.end + 1;
        }
        Diagnostic::new(Span::new(*file, bytes), message, hint)
    }

    pub fn number(&self, column: usize) -> Result<f64, Diagnostic> {
        let text = self.text(column);
        if self.sheet.mixes_marks && may_be_thousands(text) {
            let hint = "this file has both points and commas in numbers; save it with no mark between thousands";
            return Err(self.error(
                column,
                format!("`{text}` may be thousands or a fraction"),
                hint,
            ));
        }
        // Where commas do not part the cells, one stands for the decimal point.
        let is_local = self.sheet.delimiter != b',' && !text.contains('.');
        let respelt = |_| {
            let plain = text.replace('−', "-");
            if is_local { plain.replacen(',', ".", 1) } else { plain }.parse()
        };
        let hint = match text.parse::<f64>().or_else(respelt) {
            Ok(number) if (number as f32).is_finite() => return Ok(number),
            Ok(_) => "give a finite one, under 3e38",
            Err(_) if text.is_empty() => {
                return Err(self.error(column, "this cell is empty", "give a number"));
            }
            Err(_) if text.contains(',') => "write a decimal point, and no comma between thousands",
            Err(_) => "write digits and a decimal point, with no unit",
        };
        Err(self.error(column, format!("`{text}` is not a number"), hint))
    }

    pub fn truth(&self, column: usize) -> Result<bool, Diagnostic> {
        match &*self.text(column).to_lowercase() {
            "true" | "1" => Ok(true),
            "false" | "0" => Ok(false),
            text => {
                Err(self.error(column, format!("`{text}` is not a boolean"), "write true or false"))
            }
        }
    }
}

/// As `1.500` and `12,000` may.
fn may_be_thousands(text: &str) -> bool {
    let parts = text.trim_start_matches(['-', '−', '+']).split_once(['.', ',']);
    parts.is_some_and(|(before, after)| {
        matches!((before.len(), after.len()), (1..=3, 3))
            && !before.starts_with('0')
            && before.bytes().chain(after.bytes()).all(|byte| byte.is_ascii_digit())
    })
}
