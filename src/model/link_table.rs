//! The `from` of `[links]`: the first links, a row of a CSV file each.

use super::Model;
use super::references::{Directory, name, name_in};
use crate::base::diagnostic::{Diagnostic, Error, FileId, Span};
use crate::environment::{Environment, Links};
use crate::import::csv::{CsvTable, Row};

/// The headings of the two ends, as NetworkX, igraph, Gephi and NetLogo write them.
const ENDS: [&[&str]; 2] = [&["source", "from", "src", "end1"], &["target", "to", "dst", "end2"]];

fn end_of(heading: &str) -> Option<usize> {
    ENDS.iter().position(|names| names.iter().any(|name| heading.eq_ignore_ascii_case(name)))
}

impl Model {
    /// Follows the placing of every kind, whose first ids these are.
    pub fn add_links(&self, environment: &mut Environment, first_ids: &[u32]) -> Result<(), Error> {
        let fail = |error| self.scene.sources.error(vec![error]);
        if self.link_tables.iter().all(Option::is_none) {
            return Ok(());
        }
        let directory = self.everyone_by_name(first_ids, environment.ids_used).map_err(fail)?;
        for (links, file) in environment.links.iter_mut().zip(&self.link_tables) {
            file.map_or(Ok(()), |file| self.read_links(file, &directory, links)).map_err(fail)?;
        }
        Ok(())
    }

    /// An actor goes by the `id` in its own file if that has the column, and otherwise by the run's.
    fn everyone_by_name(&self, first_ids: &[u32], ids_used: u32) -> Result<Directory, Diagnostic> {
        let mut directory = Directory::default();
        let mut add = |text: &str, id| {
            _ = directory.entry(name(text)).and_modify(|it| *it = None).or_insert(Some(id))
        };
        let is_placed = |(kind, _): &(usize, _)| self.scene.kinds[*kind].replay().is_none();
        for (kind, first) in first_ids.iter().enumerate().filter(is_placed) {
            let table = self.start_table(kind)?;
            let Some((table, column)) =
                table.as_ref().and_then(|it| Some((it, it.columns.of("id")?)))
            else {
                (*first..*first_ids.get(kind + 1).unwrap_or(&ids_used))
                    .for_each(|id| add(&id.to_string(), id));
                continue;
            };
            for (row, id) in table.rows().zip(*first..) {
                add(row?.text(column), id);
            }
        }
        Ok(directory)
    }

    /// A list of edges from SNAP or NetworkX has no header, and may have comments in its place.
    fn open_links(&self, file: FileId) -> Result<Option<(CsvTable<'_>, Row<'_>)>, Diagnostic> {
        let sources = &self.scene.sources;
        let opened = CsvTable::open_by(sources, file, end_of)?;
        let is_headed = |(_, header): &(_, Row<'_>)| {
            (0..2).all(|end| (0..header.width()).any(|it| end_of(header.text(it)) == Some(end)))
        };
        if opened.as_ref().is_some_and(is_headed) || !sources.text(file).starts_with('#') {
            return Ok(opened);
        }
        Ok(CsvTable::open_uncommented(sources, file, end_of)?.or(opened))
    }

    fn read_links(
        &self,
        file: FileId,
        directory: &Directory,
        links: &mut Links,
    ) -> Result<(), Diagnostic> {
        let Some((mut table, header)) = self.open_links(file)? else {
            let hint = "export it again; for no links at all, it needs the header `source,target`";
            let empty = Diagnostic::new(Span::new(file, 0..0), "this file of links is empty", hint);
            return if self.scene.sources.were_admitted { Ok(()) } else { Err(empty) };
        };
        let headed =
            [0, 1].map(|end| (0..header.width()).find(|it| end_of(header.text(*it)) == Some(end)));
        let is_an_id = |column| {
            let text = header.text(column);
            text.parse::<f64>().is_ok() || directory.contains_key(&name(text))
        };
        let first = usize::from(header.text(0).is_empty());
        let (columns, has_header) = match headed {
            [Some(from), Some(to)] => ([from, to], true),
            _ if header.width() >= 2 && is_an_id(0) && is_an_id(1) => ([0, 1], false),
            _ if header.width() == first + 2 && !(is_an_id(first) || is_an_id(first + 1)) => {
                ([first, first + 1], true)
            }
            _ => {
                let hint =
                    "start the file with `source,target`, and give a pair of ids in each row";
                return Err(header.error(
                    0,
                    "it is not clear which columns hold the ends of the links",
                    hint,
                ));
            }
        };
        table.settle_marks(None, &Vec::from_iter(0..header.width()));
        for row in
            (!has_header).then(|| table.first_row()).into_iter().flatten().chain(table.rows())
        {
            let row = row?;
            let (from, to) = (end(&row, columns[0], directory)?, end(&row, columns[1], directory)?);
            if from == to {
                return Err(row.error(
                    columns[1],
                    "this links an actor to itself",
                    "remove the row",
                ));
            }
            links.set(from, to, true);
        }
        Ok(())
    }
}

fn end(row: &Row<'_>, column: usize, directory: &Directory) -> Result<u32, Diagnostic> {
    let text = row.text(column);
    // An actor's own file may have the id written in just the same way.
    let as_written = || directory.get(&name(text)).filter(|_| !text.ends_with("000"));
    match directory.get(&name_in(row, column)?).or_else(as_written) {
        _ if text.is_empty() => {
            Err(row.error(column, "this link has an end missing", "give an id, or remove the row"))
        }
        Some(Some(id)) => Ok(*id),
        Some(None) => Err(row.error(
            column,
            format!("several actors have the id {text}"),
            "read each kind from a file, with ids that no other kind has",
        )),
        None => Err(row.error(
            column,
            format!("this links to nobody: no actor has the id {text}"),
            "use the `id`s of the actors' own file; without one, ids count from 0",
        )),
    }
}
