//! A scene's TOML as a tree that remembers where each value came from, and changes to it.

use super::toml_repair;
use super::toml_repair::not_toml;
use crate::base::diagnostic::{Diagnostic, FileId, Sources, Span, suggest, suggest_or_list};
use crate::base::limits;
use crate::lang::Value;
use crate::lang::syntax::Name;
use std::collections::BTreeSet;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

/// The sections whose keys are the user's own names, and what each calls an entry.
const NAMED: [(&str, &str); 11] = [
    ("layers", "layer"),
    ("links", "link"),
    ("actors", "kind"),
    ("scents", "scent"),
    ("groups", "group"),
    ("probes", "probe"),
    ("metrics", "metric"),
    ("fields", "field"),
    ("paths", "path"),
    ("regions", "region"),
    ("cameras", "camera"),
];
/// Here no key is needed, so one value under a wrong name would make a valid entry.
const ALL_DEFAULTS: [&str; 3] = ["actors", "scents", "groups"];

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
pub struct Document {
    root: Item,
    /// The keys of params and vars that are numbers, even if they are written as integers.
    pub(super) fractional: BTreeSet<Vec<String>>,
}

/// A new value for a dotted key.
#[derive(Clone, Debug)]
pub struct Change {
    pub path: Vec<Name>,
    pub value: Item,
    /// Whether a name in it that the scene lacks is meant to be new.
    pub adds: bool,
}

impl Document {
    pub fn parse(sources: &Sources, file: FileId) -> Result<Self, Diagnostic> {
        let text = &*toml_repair::mended(sources.text(file));
        let table = toml_repair::parse(text).map_err(|error| not_toml(&error, text, file, 0))?;
        let place = Place { text, file, shift: 0 };
        let root = Item { data: place.table(table.get_ref()), span: Span::new(file, 0..0) };
        Ok(Self { root, fractional: BTreeSet::new() })
    }

    pub(super) fn root(&self) -> &Item {
        &self.root
    }

    pub fn entries_in(&self, section: &str) -> &[(Name, Item)] {
        self.root.get(section).map_or(&[], Item::entries)
    }

    pub fn names_in(&self, section: &str) -> impl Iterator<Item = &str> {
        self.entries_in(section).iter().map(|(name, _)| &*name.text)
    }

    pub fn param_added_by(&self, change: &Change) -> Option<Name> {
        let [section, name] = &change.path[..] else { return None };
        let is_new = section.text == "params" && self.names_in("params").all(|it| it != name.text);
        is_new.then(|| name.clone())
    }

    #[must_use]
    pub fn without_param(&self, param: &str) -> Self {
        let mut copy = self.clone();
        if let Data::Table(sections) = &mut copy.root.data
            && let Some((_, params)) = sections.iter_mut().find(|(name, _)| name.text == "params")
            && let Data::Table(params) = &mut params.data
        {
            params.retain(|(name, _)| name.text != param);
        }
        copy
    }

    /// Without the events that read no param, other than in the values that they set.
    #[must_use]
    pub fn without_fixed_events(&self) -> Self {
        let params: Vec<_> = self.names_in("params").collect();
        let reads_a_param = |event: &Item| {
            let mut parts = event.entries().iter().filter(|(key, _)| key.text != "set");
            parts.any(|(_, part)| params.iter().any(|param| part.mentions(param)))
        };
        let mut copy = self.clone();
        if let Data::Table(sections) = &mut copy.root.data
            && let Some((_, events)) = sections.iter_mut().find(|(name, _)| name.text == "events")
            && let Data::List(events) = &mut events.data
        {
            events.retain(reads_a_param);
        }
        copy
    }

    /// Refuses a name that the scene lacks, unless the change can only mean to add it.
    fn check_name(&self, change: &Change) -> Result<(), Diagnostic> {
        let [section, name, within @ ..] = &change.path[..] else { return Ok(()) };
        let Some((section, what)) = NAMED.into_iter().find(|named| named.0 == section.text) else {
            return Ok(());
        };
        let known = || self.names_in(section);
        let is_doubtful = suggest(&name.text, known()).is_some()
            || (!within.is_empty() && ALL_DEFAULTS.contains(&section));
        if change.adds || !is_doubtful || known().any(|known| known == name.text) {
            return Ok(());
        }
        let others = known().next().map(|_| suggest_or_list(&name.text, known()) + "\n");
        let hint = format!("to add a {what}, write `+{}`", change.keys().join("."));
        let message = format!("the scene has no {what} `{}`", name.text);
        Err(Diagnostic::new(name.span, message, others.unwrap_or_default() + &hint))
    }

    /// The name and the keys of the event that `+events.NAME={ … }` adds, if the scene lacks it.
    fn new_event<'a>(&self, change: &'a Change) -> Option<(&'a Name, &'a Item)> {
        let [section, name] = &change.path[..] else { return None };
        let is_known = place_in(self.root.get("events").map_or(&[], Item::items), name).is_ok();
        (change.adds && section.text == "events" && !is_known).then_some((name, &change.value))
    }

    fn add_event(&mut self, name: &Name, event: &Item) -> Result<(), Diagnostic> {
        let key = |text: &str| Name { text: text.into(), span: name.span };
        let mut event = event.clone();
        if let Data::Table(entries) = &mut event.data {
            let data = Data::Text(name.text.clone(), name.span);
            entries.push((key("name"), Item { data, span: name.span }));
        }
        let events = [self.root.get("events").map_or(&[][..], Item::items), &[event]].concat();
        let value = Item { data: Data::List(events), span: name.span };
        self.change(&Change { path: vec![key("events")], value, adds: false })
    }

    /// Tables on the way are made as needed. In a list, a key is a place from 0, or an entry's `name`.
    pub fn change(&mut self, change: &Change) -> Result<(), Diagnostic> {
        self.check_name(change)?;
        if let Some((name, event)) = self.new_event(change) {
            return self.add_event(name, event);
        }
        let mut item = &mut self.root;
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
                    let index = place_in(items, key)?;
                    &mut items[index]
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

fn place_in(list: &[Item], key: &Name) -> Result<usize, Diagnostic> {
    let names = || list.iter().map(|item| item.get("name").and_then(Item::text));
    let index = key.text.parse().ok().or_else(|| names().position(|it| it == Some(&key.text)));
    index.filter(|index| *index < list.len()).ok_or_else(|| {
        let hint = suggest(&key.text, names().flatten()).unwrap_or_else(|| {
            format!("give an entry's `name`, or its place from 0; there are {}", list.len())
        });
        Diagnostic::new(key.span, format!("this list has no entry `{}`", key.text), hint)
    })
}

impl Change {
    /// Reads `KEY=VALUE` or `+KEY=VALUE`. A value that is not TOML is taken as text, since a shell
    /// removes quotes.
    pub fn parse(sources: &mut Sources, origin: &str, text: &str) -> Result<Self, Diagnostic> {
        let file = sources.add(origin, text);
        Self::read(sources, file)
    }

    /// The same during a run, where one key may be set any number of times. Only its last text is kept.
    pub fn parse_again(sources: &mut Sources, text: &str) -> Result<Self, Diagnostic> {
        let file = sources.replace("--set", text, |old| Self::have_one_key(old, text));
        Self::read(sources, file)
    }

    /// Of two texts, each `KEY=VALUE`.
    pub fn have_one_key(one: &str, other: &str) -> bool {
        one.split('=').next() == other.split('=').next()
    }

    pub fn of_seed(seed: u64) -> Self {
        let span = Span::default();
        let path = ["run", "seed"].map(|key| Name { text: key.into(), span }).into();
        Self { path, value: Item { data: Data::Integer(seed.into()), span }, adds: false }
    }

    fn read(sources: &Sources, file: FileId) -> Result<Self, Diagnostic> {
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
        let shift = text.len() - value.trim_start().len();
        let value = value.trim();
        let span = Span::new(file, shift..shift + value.len());
        let value = match DeValue::parse(value) {
            Ok(parsed) => Place { text: value, file, shift }.item(&parsed),
            Err(error) if value.starts_with(['"', '\'', '[', '{']) => {
                return Err(not_toml(&error, value, file, shift));
            }
            Err(_) => Item { data: Data::Text(value.into(), span), span },
        };
        let adds = key.starts_with('+');
        let bytes = usize::from(adds)..key.len();
        Ok(Self { path: split_key(&key[bytes.clone()], Span::new(file, bytes))?, value, adds })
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
        Self { path: self.path.clone(), value: item(data), adds: self.adds }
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

    /// Whether any text in it has this word.
    pub fn mentions(&self, name: &str) -> bool {
        let has_it = |text: &str| {
            text.split(|it| !unicode_ident::is_xid_continue(it)).any(|word| word == name)
        };
        let mut is_found = false;
        self.walk(&mut |item| is_found |= item.text().is_some_and(has_it));
        is_found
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
