//! One Parquet file of a recorded table, a column at a time.

use crate::base::diagnostic::Error;
use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::DataType;
use parquet::errors::{ParquetError, Result as Parquet};
use parquet::file::reader::{FileReader, SerializedFileReader};
use rustc_hash::FxHashMap;
use std::fs::File;
use std::panic::catch_unwind;
use std::path::Path;

/// Every cell is a number here. One that is missing is NaN, a truth is 0 or 1, and a text is its
/// place in `words`.
pub struct Column {
    pub name: String,
    pub cells: Vec<f64>,
    /// `None` unless the column is of texts.
    pub words: Option<Vec<String>>,
}

impl Column {
    pub fn text(&self, row: usize) -> Option<&str> {
        let place = Some(self.cells[row]).filter(|cell| !cell.is_nan())?;
        Some(&self.words.as_ref()?[place as usize])
    }
}

/// The first columns, up to `most`. All are of one length, and the first holds the ticks, in order.
pub fn read_columns(path: &Path, most: usize) -> Result<Vec<Column>, Error> {
    // The Parquet crate meets some sorts of damage with a panic.
    let columns = catch_unwind(|| decode(path, most))
        .map_err(|_| damaged(path, "its data are not valid"))?
        .map_err(|cause| damaged(path, &cause.to_string()))?;
    let is_sound = columns.first().is_some_and(|ticks| {
        ticks.name == "tick"
            && ticks.cells.is_sorted()
            && columns.iter().all(|column| column.cells.len() == ticks.cells.len())
    });
    if is_sound { Ok(columns) } else { Err(damaged(path, "its rows are not in order of `tick`")) }
}

pub fn damaged(path: &Path, why: &str) -> Error {
    let hint = "put it back as the run wrote it, or move it away to go without its rows";
    Error::input(format!("cannot read {}: {why}", path.display()), hint)
}

fn decode(path: &Path, most: usize) -> Parquet<Vec<Column>> {
    let file = SerializedFileReader::new(File::open(path)?)?;
    let schema = file.metadata().file_metadata().schema_descr();
    let mut columns = Vec::new();
    for (place, heading) in schema.columns().iter().enumerate().take(most) {
        let mut column = Column { name: heading.name().into(), cells: Vec::new(), words: None };
        for group in 0..file.num_row_groups() {
            extend(&mut column, file.get_row_group(group)?.get_column_reader(place)?)?;
        }
        columns.push(column);
    }
    Ok(columns)
}

fn extend(column: &mut Column, reader: ColumnReader) -> Parquet<()> {
    let cells = &mut column.cells;
    match reader {
        ColumnReader::Int64ColumnReader(reader) => read(reader, cells, |it| *it as f64),
        ColumnReader::FloatColumnReader(reader) => read(reader, cells, |it| f64::from(*it)),
        ColumnReader::DoubleColumnReader(reader) => read(reader, cells, |it| *it),
        ColumnReader::BoolColumnReader(reader) => read(reader, cells, |it| f64::from(*it)),
        ColumnReader::ByteArrayColumnReader(reader) => {
            let words = column.words.get_or_insert_default();
            let mut places = FxHashMap::<Vec<u8>, f64>::default();
            read(reader, cells, |text| {
                places.get(text.data()).copied().unwrap_or_else(|| {
                    let place = words.len() as f64;
                    words.push(String::from_utf8_lossy(text.data()).into());
                    places.insert(text.data().into(), place);
                    place
                })
            })
        }
        _ => Err(ParquetError::General("a column has a type that Sillage does not write".into())),
    }
}

fn read<T: DataType>(
    mut reader: ColumnReaderImpl<T>,
    cells: &mut Vec<f64>,
    number: impl FnMut(&T::T) -> f64,
) -> Parquet<()> {
    // A column in which no cell may be missing has no levels.
    let mut levels = Vec::new();
    let mut values = Vec::new();
    let (rows, _, _) = reader.read_records(usize::MAX, Some(&mut levels), None, &mut values)?;
    let mut numbers = values.iter().map(number);
    cells.extend((0..rows).map(|row| match levels.get(row) {
        Some(0) => f64::NAN,
        _ => numbers.next().unwrap_or(f64::NAN),
    }));
    Ok(())
}
