//! A scene's TOML as a tree that remembers where each value came from, and changes to it.

use super::leniency::{self, not_toml};
use crate::diagnostic::{Diagnostic, FileId, Sources, Span};
use crate::lang::Value;
use crate::lang::syntax::Name;
use crate::limits;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

#[derive(Clone, Debug)]
pub struct Item {
    pub data: Data,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Data {
    Integer(i128),
    Number(f64),
    Boolean(bool),
    /// The text, and where it stands without its quotes.
    Text(String, Span),
    List(Vec<Item>),
    Table(Vec<(Name, Item)>),
    Date,
}

#[derive(Clone, Debug)]
pub struct Document(Item);

/// A new value for a dotted key.
#[derive(Clone, Debug)]
pub struct Change {
    pub path: Vec<Name>,
    pub value: Item,
}

impl Document {
    pub fn parse(sources: &Sources, file: FileId) -> Result<Self, Diagnostic> {
        let text = &*leniency::mended(sources.text(file));
        let table = leniency::parse(text).map_err(|error| not_toml(&error, text, file, 0))?;
        let place = Place { text, file, shift: 0 };
        Ok(Self(Item { data: place.table(table.get_ref()), span: Span::new(file, 0..0) }))
    }

    pub(super) fn root(&self) -> &Item {
        &self.0
    }

    /// Tables on the way are made as needed. In a list, a key is a place from 0, or an entry's `name`.
    pub fn change(&mut self, change: &Change) -> Result<(), Diagnostic> {
        let mut item = &mut self.0;
        for key in &change.path {
            item = match &mut item.data {
                Data::Table(entries) => {
                    let index = entries
                        .iter()
                        .position(|(known, _)| known.text == key.text)
                        .unwrap_or_else(|| {
                            entries.push((
                                key.clone(),
                                Item { data: Data::Table(Vec::new()), span: key.span },
                            ));
                            entries.len() - 1
                        });
                    &mut entries[index].1
                }
                Data::List(items) => {
                    let is_named =
                        |item: &Item| item.get("name").and_then(Item::text) == Some(&key.text);
                    let index = key.text.parse().ok().or_else(|| items.iter().position(is_named));
                    let hint = format!(
                        "give an entry's `name`, or its place from 0; there are {}",
                        items.len()
                    );
                    let missing = || {
                        Diagnostic::new(
                            key.span,
                            format!("this list has no entry `{}`", key.text),
                            hint,
                        )
                    };
                    index.and_then(|index| items.get_mut(index)).ok_or_else(missing)?
                }
                _ => {
                    return Err(Diagnostic::new(
                        key.span,
                        format!("`{}` is looked for in a plain value", key.text),
                        "shorten the key",
                    ));
                }
            };
        }
        *item = change.value.clone();
        Ok(())
    }
}

impl Change {
    /// Reads `KEY=VALUE`. A value that is not TOML is taken as text, since a shell removes quotes.
    pub fn parse(sources: &mut Sources, origin: &str, text: &str) -> Result<Self, Diagnostic> {
        let file = sources.add(origin, text);
        let text = &**sources.text(file);
        let Some((key, value)) = text
            .split_once('=')
            .filter(|(key, value)| !key.trim().is_empty() && !value.trim().is_empty())
        else {
            return Err(Diagnostic::new(
                Span::new(file, 0..text.len()),
                "expected `KEY=VALUE`",
                "for example, `actors.bird.count=100`",
            ));
        };
        let (shift, value) = (text.len() - value.trim_start().len(), value.trim());
        let span = Span::new(file, shift..shift + value.len());
        let value = match DeValue::parse(value) {
            Ok(parsed) => Place { text: value, file, shift }.item(&parsed),
            Err(error) if value.starts_with(['"', '\'', '[', '{']) => {
                return Err(not_toml(&error, value, file, shift));
            }
            Err(_) => Item { data: Data::Text(value.into(), span), span },
        };
        Ok(Self { path: split_key(key, Span::new(file, 0..key.len()))?, value })
    }

    /// The same change, to a value that was worked out.
    #[must_use]
    pub fn to(&self, value: Value) -> Self {
        let item = |data| Item { data, span: self.value.span };
        let data = match value {
            Value::Integer(integer) => Data::Integer(integer.into()),
            Value::Number(number) => Data::Number(number),
            Value::Boolean(truth) => Data::Boolean(truth),
            Value::Vector(vector) => {
                Data::List(vector.to_array().map(|part| item(Data::Number(part))).into())
            }
            _ => self.value.data.clone(),
        };
        Self { path: self.path.clone(), value: item(data) }
    }

    pub fn keys(&self) -> Vec<&str> {
        self.path.iter().map(|key| key.text.as_str()).collect()
    }
}

/// `a.b[0].c` to its parts.
pub(super) fn split_key(key: &str, place: Span) -> Result<Vec<Name>, Diagnostic> {
    let mut start = place.start;
    let part = |text: &str| {
        let span = Span {
            start: start.min(place.end),
            end: (start + text.len() as u32).min(place.end),
            ..place
        };
        start += text.len() as u32 + 1;
        Name { text: text.trim_matches([' ', '"', ']']).into(), span }
    };
    let path: Vec<_> = key.split(['.', '[']).map(part).collect();
    if path.len() > limits::NESTING || path.iter().any(|part| part.text.is_empty()) {
        return Err(Diagnostic::new(
            place,
            "this is not a dotted key",
            "for example, `actors.bird.count`",
        ));
    }
    Ok(path)
}

impl Item {
    pub fn get(&self, key: &str) -> Option<&Self> {
        self.entries().iter().find(|(name, _)| name.text == key).map(|(_, item)| item)
    }

    pub fn entries(&self) -> &[(Name, Self)] {
        if let Data::Table(entries) = &self.data { entries } else { &[] }
    }

    pub fn items(&self) -> &[Self] {
        if let Data::List(items) = &self.data { items } else { &[] }
    }

    pub fn text(&self) -> Option<&str> {
        if let Data::Text(text, _) = &self.data { Some(text) } else { None }
    }

    /// Visits it and everything in it.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Self)) {
        visit(self);
        self.items()
            .iter()
            .chain(self.entries().iter().map(|(_, item)| item))
            .for_each(|item| item.walk(visit));
    }

    pub fn describe(&self) -> &'static str {
        match self.data {
            Data::Integer(_) | Data::Number(_) => "a number",
            Data::Boolean(_) => "a boolean",
            Data::Text(..) => "text",
            Data::List(_) => "a list",
            Data::Table(_) => "a table",
            Data::Date => "a date",
        }
    }
}

/// A piece of TOML, and where it starts in its source.
struct Place<'a> {
    text: &'a str,
    file: FileId,
    shift: usize,
}

impl Place<'_> {
    fn span(&self, bytes: std::ops::Range<usize>) -> Span {
        Span::new(self.file, self.shift + bytes.start..self.shift + bytes.end)
    }

    fn table(&self, table: &DeTable<'_>) -> Data {
        let entry = |(key, value): (&Spanned<toml::de::DeString<'_>>, _)| {
            (
                Name { text: key.get_ref().to_string(), span: self.span(key.span()) },
                self.item(value),
            )
        };
        Data::Table(table.iter().map(entry).collect())
    }

    fn item(&self, value: &Spanned<DeValue<'_>>) -> Item {
        let bytes = value.span();
        let data = match value.get_ref() {
            DeValue::Integer(integer) => i128::from_str_radix(integer.as_str(), integer.radix())
                .map_or(Data::Number(f64::INFINITY), Data::Integer),
            DeValue::Float(number) => Data::Number(number.as_str().parse().unwrap_or(f64::NAN)),
            DeValue::Boolean(truth) => Data::Boolean(*truth),
            DeValue::String(text) => {
                // With an escape in it, the text is not found as it stands, and carets are a little off.
                let quotes = self
                    .text
                    .get(bytes.start + 1..bytes.end)
                    .and_then(|raw| raw.find(&**text))
                    .unwrap_or(0)
                    + 1;
                Data::Text(text.to_string(), self.span(bytes.start + quotes..bytes.end - 1))
            }
            DeValue::Array(items) => Data::List(items.iter().map(|item| self.item(item)).collect()),
            DeValue::Table(table) => self.table(table),
            DeValue::Datetime(_) => Data::Date,
        };
        Item { data, span: self.span(bytes) }
    }
}
