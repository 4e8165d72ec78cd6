//! CSV in which no text can act as a spreadsheet's formula.

use super::Cell;
use std::fmt::Write as _;
use std::io::{self, Write};

const FORMULA_SIGNS: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];

pub struct CsvWriter<W: Write> {
    out: csv::Writer<W>,
    field: String,
}

impl<W: Write> CsvWriter<W> {
    pub fn new<'a>(out: W, names: impl IntoIterator<Item = &'a str>) -> io::Result<Self> {
        let mut writer = Self::without_header(out);
        writer.row(names.into_iter().map(Cell::Text)).map(|()| writer)
    }

    pub fn without_header(out: W) -> Self {
        Self { out: csv::Writer::from_writer(out), field: String::new() }
    }

    pub fn row<'a>(&mut self, cells: impl IntoIterator<Item = Cell<'a>>) -> io::Result<()> {
        for cell in cells {
            self.field.clear();
            match cell {
                Cell::Text(text) => defuse(text, &mut self.field),
                other => _ = write!(self.field, "{other}"),
            }
            self.out.write_field(&self.field)?;
        }
        Ok(self.out.write_record(None::<&[u8]>)?)
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.out.flush()
    }
}

/// Puts `'` before a sign that would start a formula. A spreadsheet that splits at `;` or at a tab
/// does not see our quotes as quotes, so a cell may start after those too.
fn defuse(text: &str, out: &mut String) {
    let mut starts_cell = true;
    for letter in text.chars() {
        if starts_cell && FORMULA_SIGNS.contains(&letter) {
            out.push('\'');
        }
        let is_skipped = letter.is_whitespace() || letter.is_control() || letter == '"';
        starts_cell = matches!(letter, ';' | '\t' | '\n' | '\r') || starts_cell && is_skipped;
        out.push(letter);
    }
}
