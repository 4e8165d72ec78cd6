//! Parquet files of flat rows.

use super::{Cell, Column, Heading, Rows, Sort};
use parquet::basic::{Compression, ConvertedType, Repetition, Type as Physical};
use parquet::column::writer::ColumnWriter;
use parquet::data_type::ByteArray;
use parquet::errors::ParquetError;
use parquet::file::properties::{EnabledStatistics, WriterProperties};
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::file::writer::SerializedFileWriter;
use parquet::record::Field;
use parquet::schema::types::{ColumnPath, Type};
use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;

pub struct ParquetWriter<W: Write + Send>(SerializedFileWriter<W>);

pub struct ParquetReader(SerializedFileReader<File>);

impl<W: Write + Send> ParquetWriter<W> {
    pub fn new(out: W, headings: &[Heading]) -> io::Result<Self> {
        let fields = headings.iter().map(field).collect::<Result<_, _>>().map_err(plain)?;
        let schema =
            Type::group_type_builder("schema").with_fields(fields).build().map_err(plain)?;
        // Measured numbers hardly repeat, so a dictionary or compression would only cost time. The
        // first column is the one that rows are sorted by, and its bounds let a query skip a file.
        let path = |heading: &Heading| ColumnPath::new(vec![heading.name.clone()]);
        let mut properties = WriterProperties::builder()
            .set_dictionary_enabled(false)
            .set_compression(Compression::SNAPPY)
            .set_statistics_enabled(EnabledStatistics::None)
            .set_column_statistics_enabled(path(&headings[0]), EnabledStatistics::Chunk);
        for heading in headings.iter().filter(|heading| heading.sort == Sort::Text) {
            properties = properties.set_column_dictionary_enabled(path(heading), true);
        }
        let writer = SerializedFileWriter::new(out, Arc::new(schema), Arc::new(properties.build()));
        writer.map(Self).map_err(plain)
    }

    /// Adds the rows as one row group.
    pub fn write(&mut self, rows: &Rows) -> io::Result<()> {
        if rows.len == 0 {
            return Ok(());
        }
        let mut group = self.0.next_row_group().map_err(plain)?;
        for (column, heading) in rows.columns.iter().zip(&rows.headings) {
            let mut writer =
                group.next_column().map_err(plain)?.expect("the schema has each column");
            let levels = heading.may_be_missing.then_some(&column.present[..]);
            write_column(writer.untyped(), column, levels)
                .and_then(|_| writer.close())
                .map_err(plain)?;
        }
        group.close().map(drop).map_err(plain)
    }

    pub fn finish(self) -> io::Result<()> {
        self.0.close().map(drop).map_err(plain)
    }
}

fn field(heading: &Heading) -> Result<Arc<Type>, ParquetError> {
    let (physical, meaning) = match heading.sort {
        Sort::Integer => (Physical::INT64, ConvertedType::NONE),
        Sort::Unsigned => (Physical::INT64, ConvertedType::UINT_64),
        Sort::Single => (Physical::FLOAT, ConvertedType::NONE),
        Sort::Double => (Physical::DOUBLE, ConvertedType::NONE),
        Sort::Truth => (Physical::BOOLEAN, ConvertedType::NONE),
        Sort::Text => (Physical::BYTE_ARRAY, ConvertedType::UTF8),
    };
    let repetition =
        if heading.may_be_missing { Repetition::OPTIONAL } else { Repetition::REQUIRED };
    let builder = Type::primitive_type_builder(&heading.name, physical);
    builder.with_converted_type(meaning).with_repetition(repetition).build().map(Arc::new)
}

fn write_column(
    writer: &mut ColumnWriter<'_>,
    column: &Column,
    levels: Option<&[i16]>,
) -> Result<usize, ParquetError> {
    match writer {
        ColumnWriter::Int64ColumnWriter(writer) => {
            writer.write_batch(&column.integers, levels, None)
        }
        ColumnWriter::FloatColumnWriter(writer) => {
            writer.write_batch(&column.singles, levels, None)
        }
        ColumnWriter::DoubleColumnWriter(writer) => {
            writer.write_batch(&column.doubles, levels, None)
        }
        ColumnWriter::BoolColumnWriter(writer) => writer.write_batch(&column.truths, levels, None),
        ColumnWriter::ByteArrayColumnWriter(writer) => {
            let mut words = vec![ByteArray::new(); column.words.len()];
            for (word, number) in &column.words {
                words[*number as usize] = word.as_str().into();
            }
            let texts: Vec<_> =
                column.texts.iter().map(|text| words[*text as usize].clone()).collect();
            writer.write_batch(&texts, levels, None)
        }
        _ => unreachable!("no sort is stored so"),
    }
}

/// Keeps the system's own words for a failed write.
fn plain(error: ParquetError) -> io::Error {
    match error {
        ParquetError::External(cause) => io::Error::other(cause),
        other => io::Error::other(other),
    }
}

impl ParquetReader {
    pub fn open(path: &Path) -> io::Result<Self> {
        SerializedFileReader::new(File::open(path)?).map(Self).map_err(plain)
    }

    pub fn names(&self) -> Vec<String> {
        let fields = self.0.metadata().file_metadata().schema().get_fields();
        fields.iter().map(|field| field.name().to_owned()).collect()
    }

    /// Visits each row. The outer error is the file's, and the inner one is the visitor's.
    pub fn for_each<E>(
        &self,
        mut visit: impl FnMut(&[Cell<'_>]) -> Result<(), E>,
    ) -> io::Result<Result<(), E>> {
        for row in self.0.get_row_iter(None).map_err(plain)? {
            let row = row.map_err(plain)?;
            let cells = row.get_column_iter().map(|(_, field)| cell(field));
            if let Err(error) = visit(&cells.collect::<io::Result<Vec<_>>>()?) {
                return Ok(Err(error));
            }
        }
        Ok(Ok(()))
    }
}

fn cell(field: &Field) -> io::Result<Cell<'_>> {
    Ok(match field {
        Field::Null => Cell::Missing,
        Field::Long(integer) => Cell::Integer(*integer),
        Field::ULong(integer) => Cell::Unsigned(*integer),
        Field::Float(number) => Cell::Single(*number),
        Field::Double(number) => Cell::Double(*number),
        Field::Bool(truth) => Cell::Truth(*truth),
        Field::Str(text) => Cell::Text(text),
        _ => return Err(io::Error::other("it has a column of a type that Sillage does not write")),
    })
}
