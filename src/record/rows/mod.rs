//! Typed rows, and the two formats that they are written in.

mod csv;
mod parquet;

pub use csv::CsvWriter;
pub use parquet::{ParquetReader, ParquetWriter};

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Cell<'a> {
    Missing,
    Integer(i64),
    Unsigned(u64),
    Single(f32),
    Double(f64),
    Truth(bool),
    Text(&'a str),
}

/// The type of a column.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Sort {
    Integer,
    Unsigned,
    Single,
    Double,
    Truth,
    Text,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Heading {
    pub name: String,
    pub sort: Sort,
    pub may_be_missing: bool,
}

/// Rows that wait to be written, a column at a time.
#[derive(Serialize, Deserialize)]
pub struct Rows {
    pub headings: Vec<Heading>,
    columns: Vec<Column>,
    len: usize,
}

/// Only the list for its sort is used.
#[derive(Default, Serialize, Deserialize)]
struct Column {
    /// 1 for each row that has a value and 0 for the others, if any may be missing.
    present: Vec<i16>,
    integers: Vec<i64>,
    singles: Vec<f32>,
    doubles: Vec<f64>,
    truths: Vec<bool>,
    /// Each as its number in `words`.
    texts: Vec<u32>,
    words: FxHashMap<String, u32>,
}

impl Sort {
    /// The sort that holds the values of both.
    pub fn join(self, other: Self) -> Self {
        let is_number = |sort| matches!(sort, Self::Integer | Self::Single | Self::Double);
        match () {
            () if self == other => self,
            () if is_number(self) && is_number(other) => Self::Double,
            () => Self::Text,
        }
    }
}

impl Heading {
    pub fn always(name: &str, sort: Sort) -> Self {
        Self { name: name.into(), sort, may_be_missing: false }
    }

    pub fn optional(name: &str, sort: Sort) -> Self {
        Self { may_be_missing: true, ..Self::always(name, sort) }
    }
}

/// Adds columns that a user has named. SQL makes no difference between capitals and small letters,
/// so this does not either. A name that is taken becomes `PREFIX.NAME`. Names that differ from each
/// other in nothing else become `PREFIX.1.NAME` and so on: if one kept its name, a query for the
/// other would get that one.
pub fn add_headings(
    headings: &mut Vec<Heading>,
    prefix: &str,
    columns: impl IntoIterator<Item = (String, Sort)>,
) {
    let columns: Vec<_> = columns.into_iter().collect();
    let mut spellings = FxHashMap::<_, Vec<&str>>::default();
    for (name, _) in &columns {
        let alike = spellings.entry(name.to_ascii_lowercase()).or_default();
        if !alike.contains(&name.as_str()) {
            alike.push(name);
        }
    }
    let mut taken: FxHashSet<_> = headings.iter().map(|it| it.name.to_ascii_lowercase()).collect();
    for (given, sort) in &columns {
        let alike = &spellings[&given.to_ascii_lowercase()];
        let mut name = match alike.iter().position(|spelling| spelling == given) {
            Some(place) if alike.len() > 1 => format!("{prefix}.{}.{given}", place + 1),
            _ => given.clone(),
        };
        while name.is_empty() || !taken.insert(name.to_ascii_lowercase()) {
            name = format!("{prefix}.{name}");
        }
        headings.push(Heading::optional(&name, *sort));
    }
}

/// A number reads back to the same bits.
impl fmt::Display for Cell<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Missing => Ok(()),
            Self::Integer(integer) => integer.fmt(formatter),
            Self::Unsigned(integer) => integer.fmt(formatter),
            Self::Single(number) => fmt::Debug::fmt(number, formatter),
            Self::Double(number) => fmt::Debug::fmt(number, formatter),
            Self::Truth(truth) => truth.fmt(formatter),
            Self::Text(text) => text.fmt(formatter),
        }
    }
}

impl Rows {
    pub fn new(headings: Vec<Heading>) -> Self {
        Self { columns: headings.iter().map(|_| Column::default()).collect(), headings, len: 0 }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether rows that are made for these headings go in. Names and widths of numbers may differ.
    pub fn can_take(&self, headings: &[Heading]) -> bool {
        let fits = |(own, other): (&Heading, &Heading)| {
            let is_narrower = own.sort == Sort::Single && other.sort == Sort::Double;
            (own.sort == other.sort || is_narrower) && own.may_be_missing == other.may_be_missing
        };
        self.headings.len() == headings.len() && self.headings.iter().zip(headings).all(fits)
    }

    /// Takes a cell for each column.
    pub fn push(&mut self, cells: &[Cell<'_>]) {
        assert_eq!(cells.len(), self.columns.len());
        for ((column, heading), cell) in self.columns.iter_mut().zip(&self.headings).zip(cells) {
            if heading.may_be_missing {
                column.present.push(i16::from(!matches!(cell, Cell::Missing)));
            }
            match (heading.sort, *cell) {
                (_, Cell::Missing) => {}
                (Sort::Integer, Cell::Integer(integer)) => column.integers.push(integer),
                (Sort::Unsigned, Cell::Unsigned(integer)) => column.integers.push(integer as i64),
                (Sort::Single, Cell::Single(number)) => column.singles.push(number),
                (Sort::Single, Cell::Double(number)) => column.singles.push(number as f32),
                (Sort::Double, Cell::Double(number)) => column.doubles.push(number),
                (Sort::Double, Cell::Single(number)) => column.doubles.push(number.into()),
                (Sort::Double, Cell::Integer(integer)) => column.doubles.push(integer as f64),
                (Sort::Truth, Cell::Truth(truth)) => column.truths.push(truth),
                (Sort::Text, Cell::Text(text)) => column.push_text(text),
                (Sort::Text, other) => column.push_text(&other.to_string()),
                (sort, cell) => unreachable!("{cell:?} does not go in a column of {sort:?}"),
            }
        }
        self.len += 1;
    }

    /// Keeps its memory.
    pub fn clear(&mut self) {
        for Column { present, integers, singles, doubles, truths, texts, words } in
            &mut self.columns
        {
            present.clear();
            integers.clear();
            singles.clear();
            doubles.clear();
            truths.clear();
            texts.clear();
            words.clear();
        }
        self.len = 0;
    }
}

impl Column {
    fn push_text(&mut self, text: &str) {
        let number = self.words.get(text).copied().unwrap_or_else(|| {
            self.words.insert(text.into(), self.words.len() as u32);
            self.words.len() as u32 - 1
        });
        self.texts.push(number);
    }
}
