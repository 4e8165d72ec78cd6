//! Help for ports, words and a scene's keys, read from the tables of the manual.
//!
//! A table's first heading says what its rows are about. docs/editor.md lists the headings that count.

use crate::base::diagnostic::Span;
use crate::lang::syntax;
use std::sync::LazyLock;

macro_rules! pages {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("../../docs/", $name)))),*] };
}

const PAGES: &[(&str, &str)] = &pages![
    "language.md",
    "checking.md",
    "scenes.md",
    "air.md",
    "bodies.md",
    "crowds.md",
    "fish.md",
    "lattice.md",
    "meshes.md",
    "places.md",
    "recording.md",
    "routes.md",
    "senses.md",
    "shots.md",
    "steering.md",
    "viewing.md",
    "walker.md",
    "sections.md"
];

/// The titles whose tables of keys do not name their section.
const SECTIONS_OF_TITLES: [(&str, &str); 2] =
    [("Chances", "expect.likely"), ("In a scene", "solids")];

pub struct Row {
    page: &'static str,
    /// That of the part of the page that it is in.
    title: &'static str,
    headings: Vec<&'static str>,
    cells: Vec<&'static str>,
}

/// A key of a scene.
pub struct Key {
    /// The dotted path of its table, with `*` for a name of the user's.
    pub section: String,
    pub name: &'static str,
    pub row: &'static Row,
}

static ROWS: LazyLock<Vec<Row>> = LazyLock::new(|| {
    let mut rows = Vec::new();
    for (page, text) in PAGES {
        let (mut title, mut headings) = ("", Vec::new());
        for line in text.lines() {
            if line.starts_with("##") {
                title = line.trim_start_matches('#').trim();
            }
            if !line.starts_with('|') {
                headings.clear();
            } else if headings.is_empty() {
                headings = cells(line);
            } else if !line.starts_with("|-") {
                rows.push(Row { page, title, headings: headings.clone(), cells: cells(line) });
            }
        }
    }
    rows
});

pub static KEYS: LazyLock<Vec<Key>> = LazyLock::new(|| ROWS.iter().flat_map(Row::keys).collect());

fn cells(line: &str) -> Vec<&str> {
    let bars = line.match_indices('|').map(|(at, _)| at);
    let bars: Vec<_> = bars.filter(|at| !line[..*at].ends_with('\\')).collect();
    bars.windows(2).map(|pair| line[pair[0] + 1..pair[1]].trim()).collect()
}

/// What stands in backticks.
fn code(text: &str) -> impl Iterator<Item = &str> {
    text.split('`').skip(1).step_by(2)
}

/// `actors.*` for `[actors.KIND]`.
fn sections(text: &str) -> Vec<String> {
    let section = |form: &str| {
        let parts = form.trim_matches(['[', ']']).split('.');
        let parts = parts.map(|part| if part.starts_with(char::is_uppercase) { "*" } else { part });
        parts.collect::<Vec<_>>().join(".")
    };
    code(text).filter(|form| form.starts_with('[')).map(section).collect()
}

/// A link leads nowhere from an editor, so its words stand alone.
fn without_links(text: &str) -> String {
    let mut plain = String::new();
    let mut rest = text;
    while let Some((before, after)) = rest.split_once("](") {
        let mut openings = before.rmatch_indices('[').map(|(at, _)| at);
        let is_outside_code = |at: &usize| before[..*at].matches('`').count().is_multiple_of(2);
        let opening = openings.find(is_outside_code).unwrap_or(before.len());
        plain.extend([&before[..opening], before.get(opening + 1..).unwrap_or_default()]);
        rest = after.split_once(')').map_or("", |(_, rest)| rest);
    }
    plain + rest
}

impl Row {
    /// The names of the ports, the words or the settings in its first cell.
    pub fn names(&self) -> impl Iterator<Item = &'static str> {
        code(self.cells[0]).filter_map(|form| form.split(['(', '!', '?']).next())
    }

    /// The cell under a heading.
    pub fn cell(&self, heading: &str) -> &'static str {
        let mut cells = self.headings.iter().zip(&self.cells);
        cells.find(|(own, _)| **own == heading).map_or("", |(_, cell)| cell)
    }

    /// The words in quotes that it gives as values.
    pub fn choices(&self) -> impl Iterator<Item = &'static str> {
        let quoted = self.cells.iter().flat_map(|cell| code(cell));
        let words = quoted.filter_map(|form| form.strip_prefix('"')?.strip_suffix('"'));
        words.filter(|word| syntax::is_name(word))
    }

    /// In Markdown.
    pub fn help(&self) -> String {
        let mut parts = vec![self.cells[0].to_owned()];
        let cells = self.headings.iter().zip(&self.cells).skip(1).filter(|it| !it.1.is_empty());
        for (heading, cell) in cells {
            match *heading {
                "sort" => parts[0] += &format!(" ({cell})"),
                "meaning" => parts.push((*cell).into()),
                _ => parts.push(format!("{heading}: {cell}")),
            }
        }
        parts.push(format!("From docs/{}", self.page));
        without_links(&parts.join("\n\n")).replace("\\|", "|")
    }

    fn keys(&'static self) -> Vec<Key> {
        let (sections, names): (Vec<_>, Vec<_>) = match self.headings[0] {
            // A row that ends in "…" only points to another table.
            _ if !self.cells[0].starts_with('`') || self.cells[0].ends_with('…') => {
                return Vec::new();
            }
            "section" => {
                let first = |form: &'static str| form.trim_matches(['[', ']']).split('.').next();
                (vec![String::new()], code(self.cells[0]).filter_map(first).collect())
            }
            "table" => (sections(self.cells[0]), code(self.cell("keys")).collect()),
            "key" | "any node" => {
                let listed = SECTIONS_OF_TITLES.iter().filter(|(title, _)| *title == self.title);
                let listed = listed.map(|(_, section)| (*section).to_owned());
                (listed.chain(sections(self.title)).collect(), self.names().collect())
            }
            heading => (sections(heading), self.names().collect()),
        };
        let keys = |name: &'static str| match name.rsplit_once('.') {
            Some((section, name)) if self.headings[0] == "key" => {
                vec![Key { section: section.into(), name, row: self }]
            }
            _ => sections.iter().map(|it| Key { section: it.clone(), name, row: self }).collect(),
        };
        names.into_iter().flat_map(keys).collect()
    }
}

/// The language's table of ports, words and functions.
pub fn built_in() -> impl Iterator<Item = &'static Row> {
    ROWS.iter().filter(|row| row.title == "Ports, words and functions")
}

/// The row of a port, a word or a function. A library's own page says more than the language's.
pub fn named(name: &str) -> Option<&'static Row> {
    let of_libraries = ROWS.iter().filter(|row| row.headings[0] == "function");
    of_libraries.chain(built_in()).find(|row| row.names().any(|own| own == name))
}

/// The row of one of a port's arguments, if it has its own.
pub fn setting(port: &str, name: &str) -> Option<&'static Row> {
    let heading = format!("setting of `{port}`");
    ROWS.iter().find(|row| row.headings[0] == heading && row.names().any(|own| own == name))
}

/// The first row under a title that has this word in a form, or best at the start of one.
pub fn form_with(title: &str, word: &str) -> Option<&'static Row> {
    let place = |row: &Row| {
        let within =
            |form| syntax::tokens(form, Span::default()).iter().position(|it| it.text == word);
        code(row.cells[0]).filter_map(within).min()
    };
    let rows = ROWS.iter().filter(|row| row.title == title);
    let places = rows.filter_map(|row| Some((place(row)? > 0, row)));
    places.min_by_key(|(is_later, _)| *is_later).map(|(_, row)| row)
}
