//! Vars that name an actor by its `id` in a CSV file. They are set once everybody is there.

use super::Model;
use super::columns::headings;
use super::start_table::StartTable;
use crate::base::diagnostic::{Diagnostic, Error, FileId};
use crate::environment::{Environment, Handle, Patches};
use crate::import::csv::Row;
use crate::lang::Type;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::hash_map::Entry;
use xxhash_rust::xxh3::xxh3_128;

/// The hash of an `id` as a file writes it, which takes far less memory than a string.
pub(super) type Name = [u8; 16];
/// By an id in one file, the id in this run. `None` if several actors had that one.
pub(super) type Directory = FxHashMap<Name, Option<u32>>;

impl Model {
    /// `first_ids` has, for each kind, the id of the actor of its first row.
    pub fn settle_references(
        &self,
        environment: &mut Environment,
        first_ids: &[u32],
    ) -> Result<(), Error> {
        let mut directories = FxHashMap::default();
        (0..first_ids.len())
            .filter(|kind| self.scene.kinds[*kind].replay().is_none())
            .try_for_each(|kind| self.refer(environment, kind, first_ids, &mut directories))
            .map_err(|error| self.scene.sources.error(vec![error]))
    }

    fn refer(
        &self,
        environment: &mut Environment,
        kind: usize,
        first_ids: &[u32],
        directories: &mut FxHashMap<FileId, Directory>,
    ) -> Result<(), Diagnostic> {
        let Some((file, start_table)) = self.start_tables[kind].zip(self.start_table(kind)?) else {
            return Ok(());
        };
        let listed = start_table.listed_vars().into_iter();
        let vars = &self.programs[kind].vars;
        let referring: Vec<_> = (listed.filter(|var| vars[*var].ty == Type::Actor))
            .map(|var| (var, headings(&vars[var]).concat()))
            .collect();
        if referring.is_empty() {
            return Ok(());
        }
        let directory = match directories.entry(file) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(self.directory(file, first_ids)?),
        };
        let handles = handles_by_id(environment);
        for (row, id) in start_table.rows().zip(first_ids[kind]..) {
            let row = row?;
            let me = handles[id as usize];
            for (var, heading) in &referring {
                let Some(column) = start_table.columns.filled(&row, heading) else { continue };
                let other = look_up(directory, &row, column)?;
                if me == Handle::NOBODY {
                    continue;
                }
                let other = match handles[other as usize] {
                    Handle::NOBODY => environment.distant.handle(other),
                    own => own,
                };
                let population = &mut environment.populations[kind];
                let mut patch = Patches::default();
                patch.push(population.var_lane(*var), me.row(), &[other.0]);
                population.publish(&patch);
            }
        }
        Ok(())
    }

    fn directory(&self, file: FileId, first_ids: &[u32]) -> Result<Directory, Diagnostic> {
        let mut directory = Directory::default();
        let reads_it = |kind: &usize| {
            self.start_tables[*kind] == Some(file) && self.scene.kinds[*kind].replay().is_none()
        };
        for kind in (0..first_ids.len()).filter(reads_it) {
            let Some(start_table) = self.start_table(kind)? else { continue };
            for (row, id) in start_table.rows().zip(first_ids[kind]..) {
                let row = row?;
                let Some(column) = start_table.columns.filled(&row, "id") else { continue };
                let entry = directory.entry(name(row.text(column)));
                entry.and_modify(|known| *known = None).or_insert(Some(id));
            }
        }
        Ok(directory)
    }
}

/// A table of tracks has a row for each actor at each time, and would make an actor of every row.
pub(super) fn expect_distinct_ids(start_table: &StartTable<'_>) -> Result<(), Diagnostic> {
    let Some(column) = start_table.columns.of("id") else { return Ok(()) };
    let rows = || start_table.rows().map_while(Result::ok).filter(|row| !row.is_missing(column));
    expect_no_total(rows(), column)?;
    let mut names: Vec<_> = rows().map(|row| name(row.text(column))).collect();
    names.sort_unstable();
    let repeated: FxHashSet<_> =
        names.array_windows().filter(|[one, next]| one == next).map(|[one, _]| *one).collect();
    if repeated.is_empty() {
        return Ok(());
    }
    let mut seen = FxHashSet::default();
    let again = rows().find(|row| {
        let name = name(row.text(column));
        repeated.contains(&name) && !seen.insert(name)
    });
    again.map_or(Ok(()), |row| {
        Err(row.error(
            column,
            format!("the ids repeat: an earlier row has the id {} too", row.text(column)),
            "each row makes an actor. Of a table of tracks, take the rows of one time, as in \
             `from = { file = \"t.csv\", frame = 0 }`",
        ))
    })
}

/// Under a spreadsheet's numbered rows may stand one of sums or means, with a word for its id.
fn expect_no_total<'a>(
    rows: impl Iterator<Item = Row<'a>>,
    column: usize,
) -> Result<(), Diagnostic> {
    let has_number = |row: &Row<'_>| row.text(column).contains(|it: char| it.is_ascii_digit());
    let mut rows = rows.peekable();
    let numbered = std::iter::from_fn(|| rows.next_if(has_number)).count();
    match rows.next() {
        Some(first) if numbered > 1 && !rows.any(|row| has_number(&row)) => Err(first.error(
            column,
            format!(
                "`{}` follows numbered rows, so this may be a total and no actor",
                first.text(column)
            ),
            "remove the row, or give it a number too",
        )),
        _ => Ok(()),
    }
}

/// Nobody for an actor of another rank's.
fn handles_by_id(environment: &Environment) -> Vec<Handle> {
    let mut handles = vec![Handle::NOBODY; environment.ids_used as usize];
    for population in &environment.populations {
        for (row, id) in population.ids[..population.living()].iter().enumerate() {
            handles[*id as usize] = Handle::new(population.kind, row);
        }
    }
    handles
}

fn look_up(directory: &Directory, row: &Row<'_>, column: usize) -> Result<u32, Diagnostic> {
    let text = row.text(column);
    match directory.get(&name(text)) {
        Some(Some(id)) => Ok(*id),
        Some(None) => Err(row.error(
            column,
            format!("several actors were read with the id {text}"),
            "give each row an `id` of its own, and a `kind` if several kinds read the file",
        )),
        None => Err(row.error(
            column,
            format!("no actor was read with the id {text}"),
            "give its kind this file as `from`, or clear the cell",
        )),
    }
}

/// That of the id in a cell, where a spreadsheet may have parted the thousands.
pub(super) fn name_in(row: &Row<'_>, column: usize) -> Result<Name, Diagnostic> {
    Ok(name(row.ungrouped(column)?.as_deref().unwrap_or(row.text(column))))
}

/// Pandas writes 3 as 3.0 in a column that has empty cells, NumPy as 3.000e+00, and R 100000 as 1e+05.
pub(super) fn name(text: &str) -> Name {
    let whole = text.split_once(['.', ',']).filter(|(_, rest)| rest.bytes().all(|it| it == b'0'));
    let plain = text.contains("e+").then(|| text.parse::<f64>().ok()).flatten();
    let plain = plain.map(|number| number.to_string());
    let text = plain.as_deref().or(whole.map(|(whole, _)| whole)).unwrap_or(text);
    xxh3_128(text.as_bytes()).to_le_bytes()
}
