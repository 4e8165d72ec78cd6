//! A table as a tracker writes it: under comments, perhaps with no header, in spaces and tabs.

use super::header::{self, Header, is_number, uncommented};
use super::numbers::{self, Reading};
use super::{CsvTable, Row};
use crate::base::diagnostic::{Diagnostic, FileId, Sources};
use crate::base::limits::TITLE_LINES;
use std::io::{self, Read};

/// In the order in which they are tried. A comma may be a decimal mark between any of the others.
const DELIMITERS: [u8; 5] = [b'\t', b';', b'|', b',', b' '];

type Opened<'a> = Result<Option<(CsvTable<'a>, Row<'a>)>, Diagnostic>;

impl<'a> CsvTable<'a> {
    /// Gives it with its header, which has these headings for x and y.
    pub fn open_tracks(sources: &'a Sources, file: FileId, axes: [&str; 2]) -> Opened<'a> {
        let text = sources.text(file);
        let mut header =
            header::find(text, &|it| axes.iter().position(|own| it.eq_ignore_ascii_case(own)));
        let first_row = uncommented(text, header.start).nth(1);
        if header.delimiter == b'\t' && first_row.is_some_and(|(_, row)| !row.contains('\t')) {
            header = Header { delimiter: b' ', is_aligned: true, ..header };
        }
        Self { is_of_tracks: true, ..Self::new(sources, file, header) }.with_first_row()
    }

    /// Gives it with its first row, which is the first line with a number for x or y in these columns.
    pub fn open_numbered_tracks(
        sources: &'a Sources,
        file: FileId,
        axes: [usize; 2],
    ) -> Opened<'a> {
        let mut lines = uncommented(sources.text(file), 0).take(TITLE_LINES + 1);
        let found = lines.find_map(|(start, line)| {
            let delimiter = DELIMITERS.into_iter().find(|it| has_position(line, *it, axes))?;
            Some(Header { start, delimiter, is_aligned: delimiter == b' ' })
        });
        let Some(header) = found else { return Ok(None) };
        let table =
            Self { is_of_tracks: true, has_header: false, ..Self::new(sources, file, header) };
        let opened = table.with_first_row()?;
        opened.iter().try_for_each(|(_, first)| expect_no_numbering(first))?;
        Ok(opened)
    }

    /// All that stands above the header, or above the first row.
    pub fn preamble(&self) -> &'a str {
        &self.text[..self.header.start]
    }

    #[inline]
    pub(super) fn as_read(&self, byte: u8) -> u8 {
        if byte == b'\t' && self.is_of_tracks && self.header.is_aligned { b' ' } else { byte }
    }

    /// A cell too many or too few may have shifted the others.
    pub(super) fn check_width(&self, row: &Row<'_>) -> Result<(), Diagnostic> {
        let (own, width) = (row.width(), self.width);
        if (width..own).all(|it| row.is_missing(it)) && (own == width || !self.header.is_aligned) {
            return Ok(());
        }
        let (first, hint) = match self.has_header {
            true => ("header", "give each column one heading, or give the `columns` by number"),
            false => ("first", "give each row every cell, with NaN for no value"),
        };
        let hint = format!("{hint}. A comment starts with `#`");
        Err(row.error(0, format!("this row has {own} cells, and the {first} {width}"), hint))
    }
}

/// A table's bytes, with the tabs that stand for spaces turned into them.
pub(super) struct Blanks<'a> {
    pub rest: &'a [u8],
    pub csv_table: CsvTable<'a>,
}

impl Read for Blanks<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.rest.read(buffer)?;
        buffer[..count].iter_mut().for_each(|byte| *byte = self.csv_table.as_read(*byte));
        Ok(count)
    }
}

/// Whether this way of parting a line gives it a number in one of the columns, and no cell that is
/// still several numbers.
fn has_position(line: &str, delimiter: u8, axes: [usize; 2]) -> bool {
    let cells: Vec<_> = match delimiter {
        b' ' => line.split_whitespace().collect(),
        _ => line.split(char::from(delimiter)).collect(),
    };
    let cells: Vec<_> = cells.iter().map(|cell| cell.trim().trim_matches('"')).collect();
    let is_one = |cell: &&str| !matches!(numbers::read(cell), Reading::Nothing);
    let is_several = |cell: &&str| {
        cell.contains([' ', '\t']) && cell.split_whitespace().all(|it| is_number(&it))
    };
    axes.iter().all(|column| *column < cells.len())
        && axes.iter().any(|column| is_one(&cells[*column]))
        && !cells.iter().any(|cell| is_several(cell) && !is_one(cell))
}

/// Pandas heads columns that have no names 0, 1, 2 and on.
fn expect_no_numbering(first: &Row<'_>) -> Result<(), Diagnostic> {
    let cells = (0..first.width()).map(|column| first.text(column)).skip_while(|it| it.is_empty());
    if first.width() < 4
        || !cells.zip(0..).all(|(cell, number): (_, usize)| cell == number.to_string())
    {
        return Ok(());
    }
    Err(first.error(
        0,
        "this may be a row, or the numbers of the columns",
        "if it is a header, put `#` before it; if it is a row, write its first cell as 0.0",
    ))
}
