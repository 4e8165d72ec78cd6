//! A table as pandas, R, NumPy or a spreadsheet saves it, in any locale.

mod header;
mod numbers;
mod row;
mod tracks;

pub use numbers::Mark;
pub use row::Row;

use crate::base::diagnostic::{Diagnostic, FileId, Sources, Span};
use crate::base::limits::LINE_BYTES;
use csv::{ReaderBuilder, StringRecord};
use header::Header;
use numbers::Usage;
use std::io::Read;
use tracks::Blanks;

#[derive(Clone, Copy)]
pub struct CsvTable<'a> {
    text: &'a str,
    file: FileId,
    header: Header,
    /// That of the header.
    width: usize,
    /// Whether each row starts with a cell that the header has none for, as R's `write.table` does.
    has_row_names: bool,
    /// Without one, `header` tells where the first row starts.
    has_header: bool,
    /// In a table of tracks, any line that starts with `#` is a comment, and tabs may stand for spaces.
    is_of_tracks: bool,
    usage: Usage,
    /// A stored run began with it, so what is doubtful in it is let pass.
    was_admitted: bool,
}

impl<'a> CsvTable<'a> {
    /// Gives it with its header. `None` if it has no row at all.
    pub fn open(sources: &'a Sources, file: FileId) -> Result<Option<(Self, Row<'a>)>, Diagnostic> {
        let axis_of =
            |heading: &str| ["x", "y"].iter().position(|it| heading.eq_ignore_ascii_case(it));
        Self::open_by(sources, file, axis_of)
    }

    /// The same, for one whose positions are not headed `x` and `y`.
    pub fn open_by(
        sources: &'a Sources,
        file: FileId,
        axis_of: impl Fn(&str) -> Option<usize>,
    ) -> Result<Option<(Self, Row<'a>)>, Diagnostic> {
        Self::new(sources, file, header::find(sources.text(file), &axis_of)).with_first_row()
    }

    /// The same, from the first line that is no comment.
    pub fn open_uncommented(
        sources: &'a Sources,
        file: FileId,
        axis_of: impl Fn(&str) -> Option<usize>,
    ) -> Result<Option<(Self, Row<'a>)>, Diagnostic> {
        let text = sources.text(file);
        let Some((start, _)) = header::uncommented(text, 0).next() else { return Ok(None) };
        let header = header::find(&text[start..], &axis_of);
        Self::new(sources, file, Header { start: start + header.start, ..header }).with_first_row()
    }

    fn new(sources: &'a Sources, file: FileId, header: Header) -> Self {
        Self {
            text: sources.text(file),
            file,
            header,
            width: 0,
            has_row_names: false,
            has_header: true,
            is_of_tracks: false,
            usage: Usage::default(),
            was_admitted: sources.were_admitted,
        }
    }

    fn with_first_row(self) -> Result<Option<(Self, Row<'a>)>, Diagnostic> {
        let Some(first) = self.records().next().transpose()? else { return Ok(None) };
        let csv_table = Self { width: first.width(), ..self };
        let has_row_names = self.has_header && csv_table.find_row_names(&first)?;
        Ok(Some((Self { has_row_names, ..csv_table }, first)))
    }

    /// Settles what points and commas mean: by `given`, or else by the cells of these columns.
    pub fn settle_marks(&mut self, given: Option<Mark>, columns: &[usize]) {
        if let Some(mark) = given {
            self.usage = Usage::with_decimal(mark);
            return;
        }
        let mut usage = Usage::default();
        if self.header.delimiter != b',' || self.text.contains('"') {
            for row in self.rows().map_while(Result::ok) {
                let own = columns.iter().take_while(|column| **column < row.width());
                own.for_each(|column| usage.learn(row.text(*column)));
            }
        }
        // No spreadsheet with a decimal comma parts its cells with these.
        if matches!(self.header.delimiter, b',' | b' ') {
            usage.presume_point();
        }
        self.usage = usage;
    }

    /// The one that was taken for the header.
    pub fn first_row(self) -> Option<Result<Row<'a>, Diagnostic>> {
        self.records().next()
    }

    /// Those under the header.
    pub fn rows(self) -> impl Iterator<Item = Result<Row<'a>, Diagnostic>> {
        self.records().skip(self.has_header.into()).map(move |row| {
            let row = row?;
            if self.is_of_tracks {
                self.check_width(&row)?;
            }
            if self.header.is_aligned && row.width() != self.width {
                return Err(row.error(
                    0,
                    format!("this row has {} cells, and the header {}", row.width(), self.width),
                    "where spaces part the cells, name each column, and write NA for no value",
                ));
            }
            Ok(row)
        })
    }

    /// The header and then the rest, without blank rows and comments.
    fn records(self) -> impl Iterator<Item = Result<Row<'a>, Diagnostic>> {
        let Header { start, delimiter, is_aligned } = self.header;
        let mut builder = ReaderBuilder::new();
        builder.delimiter(delimiter).has_headers(false).flexible(true).trim(csv::Trim::All);
        let bytes = Blanks { rest: &self.text.as_bytes()[start..], csv_table: self };
        let mut reader = builder.from_reader(bytes.take(0));
        let next = move || {
            // A cell takes eight bytes of memory, so a vast row must be cut off as it is read.
            reader.get_mut().set_limit(LINE_BYTES as u64 + 1);
            let before = start + reader.position().byte() as usize;
            let mut cells = StringRecord::new();
            let outcome = reader.read_record(&mut cells);
            let end = start + reader.position().byte() as usize;
            if end - before > LINE_BYTES {
                return Some(Err(self.too_long(before)));
            }
            if is_aligned {
                cells = cells.iter().filter(|cell| !cell.is_empty()).collect();
            }
            // Text in memory fails to read only where it was cut off.
            outcome.ok().filter(|found| *found)?;
            let row = Row { csv_table: self, cells, bytes: self.past_line_ends(before)..end };
            Some(if self.was_admitted { Ok(row) } else { row.check_quotes().map(|()| row) })
        };
        let says_nothing = move |row: &Row<'_>| {
            let line = &self.text[row.bytes.clone()];
            let is_comment =
                line.starts_with("# ") || self.is_of_tracks && line.trim_start().starts_with('#');
            row.cells.iter().all(str::is_empty) || is_comment
        };
        std::iter::from_fn(next).filter(move |row| !row.as_ref().is_ok_and(says_nothing))
    }

    fn row_names(self) -> usize {
        self.has_row_names.into()
    }

    /// R quotes its row names. Without that, a row with one cell more than the header may as well
    /// end with a delimiter.
    fn find_row_names(self, header: &Row<'_>) -> Result<bool, Diagnostic> {
        let rows = || self.records().skip(1).map_while(Result::ok);
        let Some(first) = rows().next() else { return Ok(false) };
        if !rows().all(|row| row.width() == self.width + 1) {
            return Ok(false);
        }
        let is_quoted_as_by_r = header.is_quoted().all(|quoted| quoted)
            && first.is_quoted().next() == Some(true)
            && first.is_quoted().any(|quoted| !quoted);
        if rows().any(|row| !row.text(self.width).is_empty()) {
            return Ok(is_quoted_as_by_r);
        }
        let heading = |column| header.text(column).to_lowercase();
        let are_counted = heading(0) != "id"
            && rows().zip(1u64..).all(|(row, number)| row.text(0).parse() == Ok(number));
        let may_end_empty = !["", "x", "y", "z"].contains(&&*heading(self.width - 1));
        if self.was_admitted || !may_end_empty || !(is_quoted_as_by_r || are_counted) {
            return Ok(false);
        }
        Err(first.error(
            0,
            format!("this may be the row's name or its `{}`", header.text(0)),
            "each row has one cell more than the header. In R, save it with `row.names = FALSE`; or \
             else end the header with a delimiter too",
        ))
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
            "put each row on a line of its own, and close every quote",
        )
    }
}
