//! The table of `--points`: a column for each key, and a row for each point.

use crate::base::diagnostic::{Diagnostic, Error, FileId, Sources};
use crate::base::limits;
use crate::import::csv::{CsvTable, Row};
use crate::record::folder::design::{Axis, Design};
use std::path::Path;

/// Adds the table's rows to a design that has no samples.
pub fn add_points(design: &mut Design, path: &Path) -> Result<(), Error> {
    let mut sources = Sources::default();
    let file = sources.read_up_to(path, limits::CSV_FILE_BYTES);
    let file = file.map_err(|message| Error::input(message, "check the path and the file"))?;
    let axes = read(&sources, file, design).map_err(|problem| sources.error(vec![problem]))?;
    if axes.first().is_none_or(|axis| axis.values.is_empty()) {
        let hint = "give it a header of keys, such as `params.noise`, and a row for each point";
        return Err(Error::input(format!("{} has no points", path.display()), hint));
    }
    design.set_samples(axes);
    Ok(())
}

/// Tells the header from a title above it.
fn is_dotted_key(heading: &str) -> Option<usize> {
    let is_part = |part: &str| !part.is_empty() && !part.contains(' ');
    let starts_well = heading.starts_with(|it: char| it.is_lowercase() || it == '+');
    (starts_well && heading.contains('.') && heading.split('.').all(is_part)).then_some(0)
}

fn read(sources: &Sources, file: FileId, design: &Design) -> Result<Vec<Axis>, Diagnostic> {
    let Some((mut table, header)) = CsvTable::open_by(sources, file, is_dotted_key)? else {
        return Ok(Vec::new());
    };
    let is_index = |text: &str| ["", "...1"].contains(&text) || text.starts_with("Unnamed: ");
    let first = (0..header.width()).take_while(|it| is_index(header.text(*it))).count();
    let columns: Vec<_> =
        (first..header.width()).filter(|it| !header.text(*it).is_empty()).collect();
    let mut axes = Vec::new();
    for &column in &columns {
        axes.push(axis(&header, column, design, &axes)?);
    }
    table.settle_marks(None, &columns);
    for (count, row) in (1..).zip(table.rows()) {
        let row = row?;
        if count > limits::SWEEP_VALUES {
            let message = format!("this is more than {} points", limits::SWEEP_VALUES);
            return Err(row.error(0, message, "split the table"));
        }
        let is_stray = |it: &usize| !columns.contains(it) && !row.text(*it).is_empty();
        if let Some(stray) = (first..row.width()).find(is_stray) {
            let hint = "name its column; a value with a comma in it needs quotes";
            return Err(row.error(stray, "this cell has no key above it", hint));
        }
        for (axis, &column) in axes.iter_mut().zip(&columns) {
            axis.values.push(value(&row, column)?);
        }
    }
    axes.iter_mut().for_each(|axis| keep_one_type(&mut axis.values));
    Ok(axes)
}

/// A heading without a dot names one of the scene's params.
fn axis(
    header: &Row<'_>,
    column: usize,
    design: &Design,
    earlier: &[Axis],
) -> Result<Axis, Diagnostic> {
    let text = header.text(column);
    if looks_like_a_number(text) {
        let hint = "start the file with a header of keys, such as `params.noise`";
        return Err(header.error(column, format!("`{text}` is not a key"), hint));
    }
    let key = if text.contains('.') { text.into() } else { format!("params.{text}") };
    design.axis(&key, earlier).map_err(|(message, hint)| header.error(column, message, hint))
}

fn looks_like_a_number(text: &str) -> bool {
    text.contains(|it: char| it.is_ascii_digit())
        && text
            .chars()
            .all(|it| it.is_ascii_digit() || it.is_whitespace() || "+-−.,'’eE".contains(it))
        && !text.starts_with(['e', 'E'])
}

/// As `--set` would take it.
fn value(row: &Row<'_>, column: usize) -> Result<String, Diagnostic> {
    let text = row.text(column);
    match row.number(column) {
        _ if row.is_missing(column) => {
            Err(row.error(column, "this cell has no value", "give one, or remove the row"))
        }
        _ if let Ok(integer) = text.parse::<i64>() => Ok(integer.to_string()),
        Ok(number) => Ok(format!("{number:?}")),
        Err(problem) if looks_like_a_number(text) => Err(Diagnostic {
            hint: "save the table with commas between cells, a decimal point, and no mark for thousands".into(),
            ..problem
        }),
        Err(_) if ["true", "false"].contains(&&*text.to_lowercase()) => Ok(text.to_lowercase()),
        Err(_) => Ok(text.into()),
    }
}

/// A spreadsheet saves 1.0 as 1, which a scene would take for an integer.
fn keep_one_type(values: &mut [String]) {
    let is_integer = |text: &String| text.parse::<i64>().is_ok();
    if values.iter().any(|it| !is_integer(it) && it.parse::<f64>().is_ok()) {
        values.iter_mut().filter(|it| is_integer(it)).for_each(|it| *it += ".0");
    }
}
