//! Opening a table of tracks, and finding the columns that a kind reads from it.

use super::Model;
use super::columns::{AXES, Columns, OWN, headings, skipped};
use crate::base::diagnostic::{Diagnostic, FileId, Span, suggest_or_list};
use crate::import::csv::{CsvTable, Row};
use crate::scene::{Heading, Tracking};
use rustc_hash::FxHashMap;

/// The columns that may say when a row holds. The first counts if there are both.
pub(super) const CLOCKS: [&str; 2] = ["frame", "time"];
/// What of a body a replay reads. Its velocity and its heading follow from the track.
const REPLAYED: [&str; 7] = ["id", "kind", "x", "y", "z", "mass", "radius"];
const HOW_TO_NAME: &str = "give each column by its heading or by its number from 0, as in \
                           `columns = { id = 0, frame = 1, x = 2, y = 3 }`";

impl Model {
    /// Gives it with its header, or with its first row if the columns go by number.
    pub(super) fn open_tracks(
        &self,
        file: FileId,
        kind: usize,
        tracking: &Tracking,
    ) -> Result<(CsvTable<'_>, Row<'_>, Columns), Diagnostic> {
        let readable = self.readable(kind, tracking);
        self.check_names(tracking, &readable)?;
        let sources = &self.scene.sources;
        let given =
            |axis: &str| tracking.columns.iter().find(|it| it.0.text == axis).map(|it| &it.1);
        let opened = match [given("x"), given("y")] {
            [Some(Heading::Number(x)), Some(Heading::Number(y))] => {
                CsvTable::open_numbered_tracks(sources, file, [*x, *y])?.ok_or_else(|| {
                    let name = sources.name(file);
                    let message =
                        format!("no row of {name} has numbers in the columns {x} and {y}");
                    Diagnostic::new(tracking.span, message, HOW_TO_NAME)
                })
            }
            [x, y] => {
                let names = [(x, "x"), (y, "y")].map(|(given, usual)| match given {
                    Some(Heading::Text(text)) => text,
                    _ => usual,
                });
                CsvTable::open_tracks(sources, file, names)?.ok_or_else(|| {
                    let message = format!("{} is empty", sources.name(file));
                    Diagnostic::new(tracking.span, message, "start it with `id,frame,x,y`")
                })
            }
        };
        let (csv_table, header) = opened?;
        let by_name = if tracking.columns.is_empty() {
            self.by_their_headings(&header, kind, tracking, readable)?
        } else {
            let found = tracking.columns.iter().map(|(name, heading, span)| {
                Ok((name.text.clone(), find(&header, heading, *span)?))
            });
            found.collect::<Result<_, Diagnostic>>()?
        };
        let columns = Columns::new(by_name, (0..header.width()).collect(), Vec::new());
        Ok((csv_table, header, columns))
    }

    fn readable(&self, kind: usize, tracking: &Tracking) -> Vec<String> {
        let own = if tracking.is_replayed { &REPLAYED[..] } else { &OWN };
        let in_this_world = |name: &&&str| !(self.scene.world.planar && name.ends_with('z'));
        let own = own.iter().chain(&CLOCKS).filter(in_this_world).map(|name| name.to_string());
        own.chain(self.programs[kind].vars.iter().flat_map(headings)).collect()
    }

    fn check_names(&self, tracking: &Tracking, readable: &[String]) -> Result<(), Diagnostic> {
        let Some((_, first, _)) = tracking.columns.first() else { return Ok(()) };
        for (name, heading, span) in &tracking.columns {
            if name.text == "z" && self.scene.world.planar {
                let hint = "remove it, or make the world a volume";
                return Err(Diagnostic::new(name.span, "a plane has no `z`", hint));
            }
            if !readable.contains(&name.text) {
                let message = format!("this kind cannot read `{}` from a table", name.text);
                let hint = suggest_or_list(&name.text, readable.iter().map(String::as_str));
                return Err(Diagnostic::new(name.span, message, hint));
            }
            if std::mem::discriminant(heading) != std::mem::discriminant(first) {
                let message = "some columns go by heading, and some by number";
                return Err(Diagnostic::new(*span, message, "give them all in one way"));
            }
        }
        let is_lacking = |axis: &&&str| tracking.columns.iter().all(|it| it.0.text != **axis);
        AXES[..2].iter().find(is_lacking).map_or(Ok(()), |axis| {
            Err(Diagnostic::new(tracking.span, format!("`columns` has no `{axis}`"), HOW_TO_NAME))
        })
    }

    fn by_their_headings(
        &self,
        header: &Row<'_>,
        kind: usize,
        tracking: &Tracking,
        readable: Vec<String>,
    ) -> Result<FxHashMap<String, usize>, Diagnostic> {
        let skipped = skipped(header, &self.scene.kinds[kind].skip_columns)?;
        let mut by_name = FxHashMap::default();
        for name in readable {
            let column = headed(header, &name)?.filter(|column| !skipped.contains(column));
            by_name.extend(column.map(|column| (name, column)));
        }
        AXES[..2].iter().find(|axis| !by_name.contains_key(**axis)).map_or(Ok(by_name), |axis| {
            let message = format!("the file has no column headed `{axis}`");
            Err(Diagnostic::new(tracking.span, message, HOW_TO_NAME))
        })
    }
}

fn find(header: &Row<'_>, heading: &Heading, span: Span) -> Result<usize, Diagnostic> {
    let width = header.width();
    match heading {
        Heading::Number(number) if *number < width => Ok(*number),
        Heading::Number(_) => Err(Diagnostic::new(
            span,
            format!("the file's first row has only {width} columns"),
            format!("they count from 0, so the last is {}", width - 1),
        )),
        Heading::Text(text) => headed(header, text)?.ok_or_else(|| {
            let others = suggest_or_list(text, (0..width).map(|column| header.text(column)));
            let hint = format!("{others}\nin a file with no header, give its number from 0");
            Diagnostic::new(span, format!("the file has no column headed `{text}`"), hint)
        }),
    }
}

/// Capitals count only where they tell two columns apart.
fn headed(header: &Row<'_>, text: &str) -> Result<Option<usize>, Diagnostic> {
    let alike = (0..header.width()).filter(|it| header.text(*it).eq_ignore_ascii_case(text));
    let (same, others): (Vec<_>, Vec<_>) = alike.partition(|it| header.text(*it) == text);
    match (if same.is_empty() { others } else { same })[..] {
        [] => Ok(None),
        [column] => Ok(Some(column)),
        [_, second, ..] => Err(header.error(
            second,
            format!("there are two columns `{text}`"),
            "rename one, or give the `columns` by number",
        )),
    }
}
