//! `[metrics]` and `[[events]]`. Their expressions are typed once the specs are known.

use super::document::{Change, Data, split_key};
use super::kinds::Place;
use super::quantity::{Quantity, Rule};
use super::reader::{Entry, Reader, Table};
use crate::base::diagnostic::{Diagnostic, Span};
use crate::base::limits;
use crate::lang::syntax::{Expression, Name};

/// The keys that an event or a fork may set. A part in capitals stands for any name.
const SETTABLE: [&str; 15] = [
    "params.NAME",
    "actors.KIND.params.NAME",
    "actors.KIND.vars.NAME",
    "actors.KIND.max_speed",
    "actors.KIND.max_turn",
    "sources.NAME.rate",
    "sources.NAME.at",
    "sources.NAME.concentration",
    "wind.velocity",
    "inlets.NAME.speed",
    "inlets.NAME.velocity",
    "outlets.NAME.speed",
    "scents.NAME.diffusivity",
    "scents.NAME.decay",
    "scents.NAME.wind",
];

#[derive(Clone, Debug)]
pub struct Formula {
    pub expression: Expression,
    /// Keys its draws and its `ever`s.
    pub site: u64,
}

#[derive(Clone, Debug)]
pub enum Trigger {
    At(u64),
    When { condition: Formula, repeat: bool },
}

#[derive(Clone, Debug)]
pub struct Event {
    pub name: Option<String>,
    pub trigger: Trigger,
    /// Each with its value as a formula if it is one of `[params]`, which may read the world.
    pub changes: Vec<(Change, Option<Formula>)>,
    /// A kind, a count, and a place other than the kind's own.
    pub adds: Vec<(usize, usize, Option<Place>)>,
    /// A kind or a tag, a place other than each kind's own, and a heading.
    pub moves: Vec<(u32, Option<Place>, Option<Quantity>)>,
    pub span: Span,
}

impl Change {
    /// Refuses, at `span`, what neither an event nor a fork may set.
    pub fn check_settable(&self, span: Span) -> Result<(), Diagnostic> {
        let keys = self.keys();
        let fits = |settable: &&str| {
            let parts = || settable.split('.');
            parts().count() == keys.len()
                && parts()
                    .zip(&keys)
                    .all(|(part, key)| part == *key || ["KIND", "NAME"].contains(&part))
        };
        if SETTABLE.iter().any(fits) {
            return Ok(());
        }
        let message = format!("`{}` cannot change during a run", keys.join("."));
        Err(Diagnostic::new(span, message, format!("these can: `{}`", SETTABLE.join("`, `"))))
    }

    /// Whether it sets this var, or this drawn param, of this kind.
    pub fn sets_var(&self, kind: &str, var: &str) -> bool {
        matches!(self.keys()[..], ["actors", own, _, name] if own == kind && name == var)
    }
}

impl Reader<'_> {
    pub fn formula(&mut self, entry: Entry<'_>) -> Option<Formula> {
        Some(Formula { expression: self.expression(entry.item)?, site: entry.site })
    }

    pub fn metrics(&mut self, top: &Table<'_>) -> Vec<(Name, Formula)> {
        self.named(top.get("metrics"))
            .into_iter()
            .filter_map(|(name, entry)| Some((name.clone(), self.formula(entry)?)))
            .collect()
    }

    pub fn events(&mut self, top: &Table<'_>) -> Vec<Event> {
        self.list(top.get("events")).into_iter().filter_map(|entry| self.event(entry)).collect()
    }

    fn event(&mut self, entry: Entry<'_>) -> Option<Event> {
        let table =
            self.table(Some(entry), &["name", "at", "when", "repeat", "set", "add", "place"]);
        let name = self.text(table.get("name")).map(|name| name.text);
        self.exclusive(&table, "at", "when");
        self.exclusive(&table, "at", "repeat");
        if ["set", "add", "place"].iter().all(|key| table.get(key).is_none()) {
            self.error::<()>(
                entry.span(),
                "this event does nothing",
                "give it `set`, `add` or `place`",
            );
        }
        let mut changes = Vec::new();
        self.changes(table.get("set"), &[], &mut changes);
        let adds = self
            .one_or_more(table.get("add"))
            .into_iter()
            .filter_map(|add| self.addition(add))
            .collect();
        let moves = self
            .one_or_more(table.get("place"))
            .into_iter()
            .filter_map(|place| self.relocation(place))
            .collect();
        let trigger = match (table.get("at"), table.get("when")) {
            (Some(at), _) => Trigger::At(self.count(Some(at), limits::TICKS)?),
            (_, Some(when)) => Trigger::When {
                condition: self.formula(when)?,
                repeat: self.flag(table.get("repeat")).unwrap_or(false),
            },
            _ => {
                return self.error(
                    entry.span(),
                    "this event never fires",
                    "give it a tick with `at`, or a condition with `when`",
                );
            }
        };
        Some(Event { name, trigger, changes, adds, moves, span: entry.span() })
    }

    /// A key may be dotted in quotes or without, and TOML makes nested tables of the second.
    fn changes(
        &mut self,
        table: Option<Entry<'_>>,
        above: &[Name],
        changes: &mut Vec<(Change, Option<Formula>)>,
    ) {
        for (key, entry) in self.named(table) {
            let Ok(parts) = split_key(&key.text, key.span).map_err(|error| self.errors.push(error))
            else {
                continue;
            };
            let path = [above, &parts].concat();
            if matches!(entry.item.data, Data::Table(_)) {
                self.changes(Some(entry), &path, changes);
                continue;
            }
            let change = Change { path, value: entry.item.clone(), adds: false };
            if let Err(error) = change.check_settable(key.span) {
                self.errors.push(error);
            } else if change.path[0].text == "params" {
                changes.extend(self.formula(entry).map(|formula| (change, Some(formula))));
            } else {
                changes.push((change, None));
            }
        }
    }

    fn addition(&mut self, entry: Entry<'_>) -> Option<(usize, usize, Option<Place>)> {
        let table = self.table(Some(entry), &["kind", "count", "region", "at"]);
        let kind = self.required(&table, "kind")?;
        let count = self.headcount(&table);
        let place = self.place(&table);
        let target = self.kind_or_tag(Some(kind))?;
        match self.vocabulary.kinds_of(target) {
            [kind] => Some((*kind as usize, count, place)),
            _ => self.error(kind.span(), "this tag stands for several kinds", "name one of them"),
        }
    }

    fn relocation(&mut self, entry: Entry<'_>) -> Option<(u32, Option<Place>, Option<Quantity>)> {
        let table = self.table(Some(entry), &["kind", "region", "at", "heading"]);
        let heading = self.quantity(table.get("heading"), Rule::Vector);
        let kind = self.required(&table, "kind");
        Some((self.kind_or_tag(kind)?, self.place(&table), heading))
    }
}
