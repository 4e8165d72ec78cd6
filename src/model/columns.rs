//! What each column of a kind's `from` stands for.

use super::Model;
use crate::base::diagnostic::{Diagnostic, suggest, suggest_or_list};
use crate::import::csv::{CsvTable, Row};
use crate::lang::syntax::Name;
use crate::lang::{Type, Var};
use glam::DVec3;
use rustc_hash::{FxHashMap, FxHashSet};

/// The columns that are no var's. `id` serves only references, and every actor starts at its process.
pub(super) const OWN: [&str; 14] =
    ["id", "kind", "state", "x", "y", "z", "vx", "vy", "vz", "hx", "hy", "hz", "mass", "radius"];
pub const AXES: [&str; 3] = ["x", "y", "z"];

/// Places in the file.
pub(super) struct Columns {
    pub by_name: FxHashMap<String, usize>,
    /// The parts of each vector, by what comes before the axis in their names.
    vectors: FxHashMap<String, [Option<usize>; 3]>,
    /// Those that the kind leaves out, and the index of pandas or R.
    skipped: FxHashSet<usize>,
    /// Those of an unknown name that hold only words.
    pub remarks: Vec<usize>,
}

impl Model {
    pub(super) fn columns(
        &self,
        csv_table: CsvTable<'_>,
        header: &Row<'_>,
        kind: usize,
    ) -> Result<Columns, Diagnostic> {
        let skipped = skipped(header, &self.scene.kinds[kind].skip_columns)?;
        let vars = self.programs.iter().flat_map(|program| &program.vars);
        let known: Vec<_> =
            OWN.map(String::from).into_iter().chain(vars.flat_map(headings)).collect();
        let names = || known.iter().map(String::as_str);
        let is_known: FxHashSet<_> = names().collect();
        let refuse = |column| {
            let text = header.text(column);
            let mut hint = format!(
                "{}\nto leave it out, give the kind `skip_columns = [{text:?}]`",
                suggest_or_list(text, names())
            );
            if (0..header.width()).all(|column| !header.text(column).eq_ignore_ascii_case("x")) {
                hint += "\nif the file has other headings or none, say which column is which: \
                         `from = { file = \"t.csv\", columns = { x = 2, y = 3 } }`";
            }
            header.error(column, format!("unknown column `{text}`"), hint)
        };
        let mut by_name = FxHashMap::default();
        let mut remarks = Vec::new();
        for column in (0..header.width()).filter(|column| !skipped.contains(column)) {
            let text = header.text(column);
            let lower = text.to_lowercase();
            let name = [text, &lower].into_iter().find(|name| is_known.contains(name));
            match name.map(String::from).or_else(|| unprefixed(text, &known)) {
                Some(name) if by_name.contains_key(&name) => {
                    let message = format!("there are two columns `{text}`");
                    return Err(header.error(column, message, "remove one"));
                }
                Some(name) => _ = by_name.insert(name, column),
                None if text.is_empty() => {}
                None if suggest(text, names()).is_some() => return Err(refuse(column)),
                None => remarks.push(column),
            }
        }
        if let Some(column) = self.first_with_a_value(csv_table, &remarks) {
            return Err(refuse(column));
        }
        match AXES[..self.scene.world.axes()].iter().find(|axis| !by_name.contains_key(**axis)) {
            Some(axis) => {
                Err(header.error(0, format!("there is no column `{axis}`"), "add it to the header"))
            }
            None => Ok(Columns::new(by_name, skipped, remarks)),
        }
    }

    /// One of these columns that holds what an actor could take, and so may have the wrong heading.
    fn first_with_a_value(&self, csv_table: CsvTable<'_>, columns: &[usize]) -> Option<usize> {
        columns.first()?;
        let words = &self.vocabulary;
        let variants = words.enums.iter().flat_map(|it| &it.variants).map(|it| &**it);
        let targets = words.targets.iter().map(|target| &*target.name);
        let scents = words.scents.iter().map(|it| &**it);
        let names: FxHashSet<&str> = variants.chain(targets).chain(scents).collect();
        csv_table.rows().map_while(Result::ok).find_map(|row| {
            let is_a_value = |column: &usize| {
                let text = row.text(*column);
                text.trim_start_matches(['-', '−', '+', '.']).starts_with(char::is_numeric)
                    || row.truth(*column).is_ok()
                    || names.contains(text)
            };
            columns.iter().copied().take_while(|column| *column < row.width()).find(is_a_value)
        })
    }
}

impl Columns {
    pub fn new(
        by_name: FxHashMap<String, usize>,
        skipped: FxHashSet<usize>,
        remarks: Vec<usize>,
    ) -> Self {
        let prefixes = by_name.keys().filter_map(|name| name.strip_suffix(['x', 'y', 'z']));
        let parts = |prefix| AXES.map(|axis| by_name.get(&format!("{prefix}{axis}")).copied());
        let vectors = prefixes.map(|prefix| (prefix.into(), parts(prefix))).collect();
        Self { by_name, vectors, skipped, remarks }
    }

    /// All but the ids, in order.
    pub fn of_values(&self) -> Vec<usize> {
        let named = self.by_name.iter().filter(|(name, _)| *name != "id");
        let mut columns: Vec<_> = named.map(|(_, column)| *column).collect();
        columns.sort_unstable();
        columns
    }

    pub fn read_by(&self, vars: &[Var]) -> FxHashSet<usize> {
        let names = OWN.map(String::from).into_iter().chain(vars.iter().flat_map(headings));
        let named = names.filter_map(|name| self.by_name.get(&name));
        named.chain(&self.skipped).chain(&self.remarks).copied().collect()
    }

    pub fn of(&self, name: &str) -> Option<usize> {
        self.by_name.get(name).copied()
    }

    pub fn filled(&self, row: &Row<'_>, name: &str) -> Option<usize> {
        self.of(name).filter(|column| !row.is_missing(*column))
    }

    /// `None` if all its cells are empty. A part that has no column is zero.
    pub fn vector(&self, row: &Row<'_>, prefix: &str) -> Result<Option<DVec3>, Diagnostic> {
        let parts = self.vectors.get(prefix).copied().unwrap_or_default();
        if parts.iter().flatten().all(|column| row.is_missing(*column)) {
            return Ok(None);
        }
        let [x, y, z] = parts.map(|part| part.map_or(Ok(0.0), |column| row.number(column)));
        Ok(Some(DVec3::new(x?, y?, z?)))
    }
}

/// The columns with these headings, and those that pandas and R put first for their index.
pub(super) fn skipped(header: &Row<'_>, headings: &[Name]) -> Result<FxHashSet<usize>, Diagnostic> {
    let all = || (0..header.width()).map(|column| header.text(column));
    if let Some(Name { text, span }) = headings.iter().find(|it| all().all(|own| own != it.text)) {
        let message = format!("the file has no column `{text}`");
        return Err(Diagnostic::new(*span, message, suggest_or_list(text, all())));
    }
    let is_index = |text: &&str| ["", "...1"].contains(text) || text.starts_with("Unnamed: ");
    let indices = all().take_while(is_index).count();
    let is_listed = |column: &usize| headings.iter().any(|it| it.text == header.text(*column));
    Ok((0..header.width()).filter(|column| *column < indices || is_listed(column)).collect())
}

/// Each element of an array, as if it were a var called `name[index]`.
pub(super) fn elements(var: &Var) -> impl Iterator<Item = Var> {
    let (ty, len) = var.ty.elements();
    (0..len).map(move |index| Var {
        name: format!("{}[{index}]", var.name),
        ty,
        initial: var.initial.clone(),
        ..*var
    })
}

/// As a recorded table names a var's columns. A drawn param has none.
pub(super) fn headings(var: &Var) -> Vec<String> {
    match var.ty {
        _ if var.field.is_none() => Vec::new(),
        Type::Array(..) => elements(var).flat_map(|element| headings(&element)).collect(),
        Type::Vector => AXES.map(|axis| format!("{}.{axis}", var.name)).into(),
        _ if OWN.contains(&&*var.name) => vec![format!("var.{}", var.name)],
        _ => vec![var.name.clone()],
    }
}

/// The known column that `var.NAME` or `var.2.NAME` stands for. A recorded table has these for a
/// name that differs from another in its capitals alone.
fn unprefixed(text: &str, known: &[String]) -> Option<String> {
    let rest = text.strip_prefix("var.")?;
    let numbered = rest.split_once('.').filter(|(number, _)| number.parse::<u32>().is_ok());
    let name = numbered.map_or(rest, |(_, name)| name);
    let name = if OWN.contains(&name) { format!("var.{name}") } else { name.into() };
    known.contains(&name).then_some(name)
}
