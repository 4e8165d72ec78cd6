//! A row of a table, and the values in its cells.

use super::CsvTable;
use super::numbers::{self, Reading};
use crate::base::diagnostic::{Diagnostic, Span};
use csv::StringRecord;
use std::ops::Range;

/// How R, NumPy, pandas, databases and spreadsheets write that there is no value.
const MISSING: [&str; 12] =
    ["", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NAN", "NULL", "null", "None"];

pub struct Row<'a> {
    pub(super) csv_table: CsvTable<'a>,
    pub(super) cells: StringRecord,
    /// In the table's text.
    pub(super) bytes: Range<usize>,
}

impl Row<'_> {
    pub fn width(&self) -> usize {
        self.cells.len().saturating_sub(self.csv_table.row_names())
    }

    /// Empty if the row ends before it.
    pub fn text(&self, column: usize) -> &str {
        let text = self.cells.get(column + self.csv_table.row_names()).unwrap_or("");
        // The reader keeps quotes that come after a space.
        text.strip_prefix('"').and_then(|text| text.strip_suffix('"')).unwrap_or(text)
    }

    pub fn is_missing(&self, column: usize) -> bool {
        MISSING.contains(&self.text(column))
    }

    pub fn error(
        &self,
        column: usize,
        message: impl Into<String>,
        hint: impl Into<String>,
    ) -> Diagnostic {
        let cell = self.places().take(column + self.csv_table.row_names() + 1).last();
        let bytes = cell.unwrap_or(self.bytes.clone());
        Diagnostic::new(Span::new(self.csv_table.file, bytes), message, hint)
    }

    /// Where each cell is written, with its quotes.
    fn places(&self) -> impl Iterator<Item = Range<usize>> {
        let csv_table @ CsvTable { text, header, .. } = self.csv_table;
        let line = text[self.bytes.clone()].trim_end_matches(['\r', '\n']);
        let mut start = self.bytes.start;
        let mut quoting = Quoting::Before;
        let cells = line.as_bytes().split(move |byte| {
            quoting = quoting.after(csv_table.as_read(*byte), header.delimiter);
            quoting == Quoting::Before
        });
        let places = cells.map(move |cell| {
            let place = start..start + cell.len();
            start = place.end + 1;
            place
        });
        places.filter(move |place| !(header.is_aligned && place.is_empty()))
    }

    pub(super) fn is_quoted(&self) -> impl Iterator<Item = bool> {
        self.places().map(|place| self.csv_table.text[place].starts_with('"'))
    }

    /// A quote that is left open takes the rows after it for part of its cell.
    pub(super) fn check_quotes(&self) -> Result<(), Diagnostic> {
        let text = self.csv_table.text;
        let is_open = |place: &Range<usize>| {
            let rest = text[place.clone()].strip_prefix('"');
            rest.is_some_and(|rest| {
                !rest.trim_end().ends_with('"') || rest.matches('"').count().is_multiple_of(2)
            })
        };
        if !text[self.bytes.clone()].contains('"') {
            return Ok(());
        }
        self.places().find(is_open).map_or(Ok(()), |place| {
            Err(Diagnostic::new(
                Span::new(self.csv_table.file, place.start..place.start + 1),
                "this quote is not closed at the end of its cell",
                "close it, or remove it",
            ))
        })
    }

    pub fn number(&self, column: usize) -> Result<f64, Diagnostic> {
        let text = self.text(column);
        let hint = match numbers::read(text) {
            Reading::Number(number) if (number as f32).is_finite() => return Ok(number),
            Reading::Either { mark, thousands, fraction } => {
                return match self.csv_table.usage.is_decimal(mark) {
                    Some(false) => Ok(thousands),
                    None if !self.csv_table.was_admitted => Err(self.error(
                        column,
                        format!(
                            "`{text}` may be thousands or a fraction: {thousands} or {fraction}"
                        ),
                        "give the kind `decimal_mark = \".\"` or `decimal_mark = \",\"`, whichever \
                         the file has",
                    )),
                    _ => Ok(fraction),
                };
            }
            _ if text.is_empty() => {
                return Err(self.error(column, "this cell is empty", "give a number"));
            }
            _ if self.is_missing(column) => "this cell needs a value; give one, or remove the row",
            Reading::Number(_) => "give a finite one, under 3e38",
            Reading::Nothing => "write digits and a decimal mark, with no unit",
        };
        Err(self.error(column, format!("`{text}` is not a number"), hint))
    }

    /// The digits of a whole number, if its thousands are parted as in `1,200`.
    pub fn ungrouped(&self, column: usize) -> Result<Option<String>, Diagnostic> {
        let text = self.text(column);
        let is_grouped = match numbers::read(text) {
            Reading::Either { fraction, .. } if fraction.fract() != 0.0 => true,
            Reading::Either { mark, thousands, fraction } => {
                match self.csv_table.usage.is_decimal(mark) {
                    None if !self.csv_table.was_admitted => {
                        let message = format!("the id `{text}` may be {thousands} or {fraction}");
                        return Err(self.error(column, message, "write ids with digits alone"));
                    }
                    known => known == Some(false),
                }
            }
            Reading::Number(_) => numbers::is_grouped(text),
            Reading::Nothing => false,
        };
        Ok(is_grouped.then(|| text.replace(|it: char| !it.is_ascii_digit() && it != '-', "")))
    }

    pub fn truth(&self, column: usize) -> Result<bool, Diagnostic> {
        let text = self.text(column);
        match (&*text.to_lowercase(), self.number(column).ok()) {
            ("true" | "t" | "yes", _) | (_, Some(1.0)) => Ok(true),
            ("false" | "f" | "no", _) | (_, Some(0.0)) => Ok(false),
            _ => {
                Err(self.error(column, format!("`{text}` is not a boolean"), "write true or false"))
            }
        }
    }
}

/// Where a byte of a row stands, as the reader sees it.
#[derive(Clone, Copy, PartialEq)]
enum Quoting {
    Before,
    Bare,
    Inside,
    /// Just past a quote that either closes the cell or is doubled.
    Closed,
}

impl Quoting {
    fn after(self, byte: u8, delimiter: u8) -> Self {
        match (self, byte) {
            (Self::Inside, b'"') => Self::Closed,
            (Self::Inside, _) | (Self::Before | Self::Closed, b'"') => Self::Inside,
            _ if byte == delimiter => Self::Before,
            _ => Self::Bare,
        }
    }
}
