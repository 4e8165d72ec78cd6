//! Taking typed values from a scene's tree, and collecting what is wrong with them.

use super::document::{Data, Item};
use crate::base::diagnostic::{Diagnostic, Span, suggest_or_list};
use crate::lang::syntax::{self, Name};
use crate::lang::{Spec, Vocabulary};
use crate::space::{Boundary, World};
use std::collections::BTreeSet;
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// Colours for kinds and scents that name none, in turn. They differ to colour-blind eyes too.
const PALETTE: [[u8; 3]; 6] =
    [[86, 180, 233], [230, 159, 0], [0, 158, 115], [204, 121, 167], [240, 228, 66], [213, 94, 0]];

pub struct Reader<'a> {
    pub prelude: &'a Spec,
    pub vocabulary: Vocabulary,
    pub world: World,
    pub seed: u64,
    /// Whether any value has been drawn from the seed.
    pub has_drawn: bool,
    /// Those of the scene's params that are, as `params.NAME`, and `world` if any of its values is.
    pub drawn: Vec<String>,
    /// As in the document.
    pub fractional: BTreeSet<Vec<String>>,
    /// The scene's params that are written with `deg`, and so hold radians.
    pub angles: Vec<String>,
    pub errors: Vec<Diagnostic>,
    /// The warning, if the world's size had to be rounded.
    pub rounded: Option<Diagnostic>,
}

/// An item, and a hash of its dotted key. The hash keys the item's draws, so that a change
/// elsewhere in the scene disturbs none of them.
#[derive(Clone, Copy)]
pub struct Entry<'a> {
    pub item: &'a Item,
    pub site: u64,
}

/// A table whose keys have been checked. One that is left out is empty.
#[derive(Clone, Copy)]
pub struct Table<'a>(Option<Entry<'a>>);

impl<'a> Entry<'a> {
    pub fn child(self, key: &str, item: &'a Item) -> Self {
        Self { item, site: xxh3_64_with_seed(key.as_bytes(), self.site) }
    }

    pub fn span(self) -> Span {
        self.item.span
    }
}

impl<'a> From<&'a Item> for Entry<'a> {
    fn from(item: &'a Item) -> Self {
        Self { item, site: 0 }
    }
}

impl<'a> Table<'a> {
    pub fn get(&self, key: &str) -> Option<Entry<'a>> {
        self.0.and_then(|table| Some(table.child(key, table.item.get(key)?)))
    }

    pub fn span(&self) -> Span {
        self.0.map(Entry::span).unwrap_or_default()
    }

    pub fn item(&self) -> Option<&'a Item> {
        self.0.map(|table| table.item)
    }
}

impl<'a> Reader<'a> {
    pub fn new(prelude: &'a Spec) -> Self {
        let world = World { planar: false, size: None, boundary: [Boundary::Wall; 3], voxel: 1.0 };
        Self {
            prelude,
            vocabulary: Vocabulary::default(),
            world,
            seed: 1,
            has_drawn: false,
            drawn: Vec::new(),
            fractional: BTreeSet::new(),
            angles: Vec::new(),
            errors: Vec::new(),
            rounded: None,
        }
    }

    /// Reports a problem. Reading goes on with a default, and the scene is refused at the end.
    pub fn error<T>(
        &mut self,
        span: Span,
        message: impl Into<String>,
        hint: impl Into<String>,
    ) -> Option<T> {
        self.errors.push(Diagnostic::new(span, message, hint));
        None
    }

    pub fn mistyped<T>(&mut self, item: &Item, wanted: &str, hint: &str) -> Option<T> {
        self.error(item.span, format!("expected {wanted}, found {}", item.describe()), hint)
    }

    /// The entries of a table whose keys are the user's own.
    pub fn named<'e>(&mut self, entry: Option<Entry<'e>>) -> Vec<(&'e Name, Entry<'e>)> {
        let Some(table) = entry else { return Vec::new() };
        if !matches!(table.item.data, Data::Table(_)) {
            self.mistyped::<()>(
                table.item,
                "a table",
                "write a heading in single brackets, or `{ key = value }`",
            );
        }
        table
            .item
            .entries()
            .iter()
            .map(|(name, item)| (name, table.child(&name.text, item)))
            .collect()
    }

    pub fn table<'e>(&mut self, entry: Option<impl Into<Entry<'e>>>, keys: &[&str]) -> Table<'e> {
        let entry = entry.map(Into::into);
        for (key, _) in
            self.named(entry).into_iter().filter(|(key, _)| !keys.contains(&key.text.as_str()))
        {
            self.error::<()>(
                key.span,
                format!("unknown key `{}`", key.text),
                suggest_or_list(&key.text, keys.iter().copied()),
            );
        }
        Table(entry)
    }

    pub fn list<'e>(&mut self, entry: Option<Entry<'e>>) -> Vec<Entry<'e>> {
        let Some(list) = entry else { return Vec::new() };
        if !matches!(list.item.data, Data::List(_)) {
            self.mistyped::<()>(
                list.item,
                "a list",
                "write `[a, b]`, or for a list of tables a heading in double brackets",
            );
        }
        list.item
            .items()
            .iter()
            .enumerate()
            .map(|(index, item)| list.child(&index.to_string(), item))
            .collect()
    }

    /// A list, or one thing standing for a list of it.
    pub fn one_or_more<'e>(&mut self, entry: Option<Entry<'e>>) -> Vec<Entry<'e>> {
        match entry {
            Some(one) if !matches!(one.item.data, Data::List(_)) => vec![one],
            _ => self.list(entry),
        }
    }

    pub fn required<'e>(&mut self, table: &Table<'e>, key: &str) -> Option<Entry<'e>> {
        table.get(key).or_else(|| {
            self.error(table.span(), format!("`{key}` is missing"), format!("add `{key} = …` here"))
        })
    }

    /// Reports the second of two keys that exclude each other.
    pub fn exclusive(&mut self, table: &Table<'_>, first: &str, second: &str) {
        if let (Some(_), Some(extra)) = (table.get(first), table.get(second)) {
            self.error::<()>(
                extra.span(),
                format!("`{first}` and `{second}` do not go together"),
                "remove one",
            );
        }
    }

    pub fn text(&mut self, entry: Option<Entry<'_>>) -> Option<Name> {
        match &entry?.item.data {
            Data::Text(text, _) => Some(Name { text: text.clone(), span: entry?.span() }),
            _ => self.mistyped(entry?.item, "text", "put it in quotes"),
        }
    }

    /// The place of a text among `choices`.
    pub fn choice<S: AsRef<str>>(
        &mut self,
        entry: Option<Entry<'_>>,
        what: &str,
        choices: &[S],
    ) -> Option<usize> {
        let Name { text, span } = self.text(entry)?;
        choices.iter().position(|known| known.as_ref() == text).or_else(|| {
            self.error(
                span,
                format!("there is no {what} `{text}`"),
                suggest_or_list(&text, choices.iter().map(S::as_ref)),
            )
        })
    }

    /// Checks that specs and expressions could write this name.
    pub fn identifier(&mut self, name: &Name) {
        if !syntax::is_name(&name.text) {
            let hint = "start with a letter, go on with letters, digits and `_`, and avoid the language's keywords";
            self.error::<()>(name.span, format!("`{}` cannot be a name", name.text), hint);
        }
    }

    pub fn colour(&mut self, table: &Table<'_>) -> Option<[u8; 3]> {
        let Name { text, span } = self.text(table.get("colour"))?;
        let digits = text.strip_prefix('#').filter(|digits| {
            digits.len() == 6 && digits.bytes().all(|digit| digit.is_ascii_hexdigit())
        });
        match digits.and_then(|digits| u32::from_str_radix(digits, 16).ok()).map(u32::to_be_bytes) {
            Some([_, red, green, blue]) => Some([red, green, blue]),
            None => self.error(span, "this is not a colour", "write it as `\"#ffaa00\"`"),
        }
    }

    pub fn colour_or_next(&mut self, table: &Table<'_>, index: usize) -> [u8; 3] {
        self.colour(table).unwrap_or(PALETTE[index % PALETTE.len()])
    }
}
