//! The names in an expression, whether a spec or a scene has it.

use super::{Sort, Symbol, declared};
use crate::base::limits;
use crate::editor::manual;
use crate::editor::spec_outline::{self, Binding, Phrase, bytes};
use crate::editor::workspace::File;
use crate::lang::{BODY_FIELDS, Member, Record, Role, Signature, Takes, Type};
use crate::ports;

const KEYWORDS: [&str; 11] =
    ["if", "then", "else", "let", "for", "in", "and", "or", "not", "true", "false"];

const SIGNAL_LABELS: [&str; 4] = ["range", "loudness", "muffling", "to"];

/// A place in an expression, and the names that are declared around it.
pub struct Site<'a> {
    pub file: &'a File,
    pub phrase: &'a Phrase<'a>,
    pub at: usize,
    /// Those of the spec, then those of its scenes. For a scene, the other way round.
    pub declared: &'a [Symbol],
    /// Those of every kind.
    pub vars: &'a [Symbol],
}

pub fn keywords(title: &str, words: &[&str]) -> Vec<Symbol> {
    let keyword =
        |word: &&str| Symbol::from_manual(word, Sort::Keyword, manual::form_with(title, word));
    words.iter().map(keyword).collect()
}

pub fn of_sorts(symbols: &[Symbol], sorts: &[Sort]) -> Vec<Symbol> {
    symbols.iter().filter(|symbol| sorts.contains(&symbol.sort)).cloned().collect()
}

fn port(name: &str) -> Option<&'static Signature> {
    ports::signatures().into_iter().find(|port| port.name == name)
}

/// The words and the functions that need no `use`.
fn built_in() -> Vec<Symbol> {
    let mut symbols = Vec::new();
    for row in manual::built_in() {
        let sort = match row.cell("sort") {
            "word" => Sort::Value,
            "group" | "function" | "draw" => Sort::Function,
            _ => continue,
        };
        symbols.extend(row.names().map(|name| Symbol::from_manual(name, sort, Some(row))));
    }
    for (_, prelude) in File::built_in().take(1) {
        for phrase in spec_outline::declarations(&prelude.text) {
            if let Some(symbol) = symbols.iter_mut().find(|it| it.name == phrase.text(1)) {
                symbol.place.get_or_insert((prelude.clone(), bytes(&phrase.tokens[1])));
            }
        }
    }
    symbols
}

impl Site<'_> {
    pub fn values(&self) -> Vec<Symbol> {
        use Sort::{Entity, Function, Metric, Param, Value, Var, Variant};
        let sorts: &[_] = match self.file.is_toml() {
            true => &[Param, Entity, Metric, Variant, Sort::Process],
            false => &[Param, Var, Value, Variant, Function, Entity],
        };
        let locals = self.phrase.locals(self.at).into_iter().map(|(at, _)| self.local(at));
        let keywords = keywords("Values", &KEYWORDS);
        [self.labels(), locals.collect(), of_sorts(self.declared, sorts), built_in(), keywords]
            .concat()
    }

    fn local(&self, at: usize) -> Symbol {
        let name = bytes(&self.phrase.tokens[at]);
        let line = declared::excerpt(self.file, name.clone());
        let report = self.source(at).and_then(|(sensor, _)| manual::named(port(sensor)?.name));
        Symbol {
            name: self.phrase.text(at).into(),
            sort: Sort::Value,
            help: format!(
                "A local name\n\n{line}\n\n{}",
                report.map(|it| it.help()).unwrap_or_default()
            ),
            place: Some((self.file.clone(), name)),
        }
    }

    fn labels(&self) -> Vec<Symbol> {
        let Some(callee) = self.phrase.callee(self.at) else { return Vec::new() };
        if self.is_signal(callee) {
            let label =
                |name| Symbol::from_manual(name, Sort::Label, manual::form_with("Signals", name));
            return SIGNAL_LABELS.map(label).into();
        }
        let mut labels = Vec::new();
        for parameter in port(callee).map_or(&[][..], |port| port.parameters) {
            if parameter.takes == Takes::Vars {
                labels.extend(
                    self.vars.iter().map(|var| Symbol { sort: Sort::Label, ..var.clone() }),
                );
            } else if parameter.default.is_some() || self.phrase.text(0) == "sensor" {
                let row = manual::setting(callee, parameter.name).or_else(|| manual::named(callee));
                labels.push(Symbol::from_manual(parameter.name, Sort::Label, row));
            }
        }
        labels
    }

    fn is_signal(&self, name: &str) -> bool {
        self.declared.iter().any(|it| it.sort == Sort::Signal && it.name == name)
    }

    /// What can follow the dot before this place. If the type is not plain to see, it is what an
    /// actor or a vector has.
    pub fn fields(&self) -> Vec<Symbol> {
        if self.phrase.before(self.at, 2) == "last" {
            return of_sorts(self.declared, &[Sort::Metric]);
        }
        let field = |name: &str, row| Symbol::from_manual(name, Sort::Field, row);
        let explained = |name| field(name, manual::form_with("Values", name));
        let of_actor = || {
            let own = BODY_FIELDS.map(|(name, ..)| field(name, manual::named(name)));
            let relative = ["offset", "distance"].map(explained);
            let state =
                self.file.is_toml().then(|| field("state", manual::form_with("Metrics", "state")));
            [&relative, &own[..], state.as_slice(), self.vars].concat()
        };
        let of_vector = || Vec::from(["x", "y", "z"].map(explained));
        match self.at.checked_sub(2).and_then(|owner| self.type_ending_at(owner)) {
            Some((sensor, Type::Record(record))) => {
                let row = |name| match record {
                    Record::Report(_) => manual::named(sensor),
                    Record::Message(_) => manual::form_with("Signals", name),
                };
                fields_of(record).into_iter().map(|(name, _)| field(name, row(name))).collect()
            }
            Some((_, Type::Actor)) => of_actor(),
            Some((_, Type::Vector)) => of_vector(),
            Some((_, Type::Unknown)) | None => [of_actor(), of_vector()].concat(),
            Some(_) => Vec::new(),
        }
    }

    /// The sensor or the signal that the value ending here comes from, and that value's type.
    fn type_ending_at(&self, end: usize) -> Option<(&str, Type)> {
        let name = self.phrase.text(end);
        if name == ")" {
            return self.picked_member(end);
        }
        let of_body = BODY_FIELDS.iter().find(|field| field.0 == name).map(|field| ("", field.2));
        if self.phrase.before(end, 1) != "." {
            let locals = self.phrase.locals(end);
            let local = locals.iter().find(|(at, _)| self.phrase.text(*at) == name);
            return local.map_or(of_body, |(at, _)| self.source(*at));
        }
        let owner = end.checked_sub(2).filter(|_| self.at - end < 2 * limits::NESTING)?;
        let Some((sensor, Type::Record(record))) = self.type_ending_at(owner) else {
            return of_body.or((name == "offset").then_some(("", Type::Vector)));
        };
        Some((sensor, fields_of(record).into_iter().find(|field| field.0 == name)?.1))
    }

    /// The same for a call that picks a member of a group, and closes here.
    fn picked_member(&self, close: usize) -> Option<(&str, Type)> {
        let open = self.phrase.bracket(close)?;
        if !matches!(self.phrase.before(open, 1), "nearest" | "argmin" | "argmax" | "one_of") {
            return None;
        }
        let is_own =
            |at: &usize| self.phrase.text(*at) == "in" && self.phrase.bracket(*at) == Some(open);
        self.member_of((open..close).find(is_own).unwrap_or(open) + 1)
    }

    /// The same for the local name that is bound here.
    fn source(&self, local: usize) -> Option<(&str, Type)> {
        match self.phrase.binding(local)?.0 {
            Binding::Input(action) => {
                let name = self.phrase.text(action);
                if self.is_signal(name) {
                    return Some((name, Type::Group(Member::Record(Record::Message(0)))));
                }
                let (Role::Sensor(report) | Role::Notice(report)) = port(name)?.role else {
                    return None;
                };
                Some((name, report))
            }
            Binding::Member(group) => self.member_of(group),
            Binding::Parameter | Binding::Let => None,
        }
    }

    /// The same for a member of the group that starts here: a report, or a field of one.
    fn member_of(&self, start: usize) -> Option<(&str, Type)> {
        let name = self.phrase.text(start);
        let locals = self.phrase.locals(start).into_iter();
        let mut inputs = locals.filter(|(_, binding)| matches!(binding, Binding::Input(_)));
        let (sensor, mut ty) =
            self.source(inputs.find(|(at, _)| self.phrase.text(*at) == name)?.0)?;
        if let (Type::Record(record), ".") = (ty, self.phrase.text(start + 1)) {
            ty = fields_of(record).into_iter().find(|it| it.0 == self.phrase.text(start + 2))?.1;
        }
        if let Type::Group(member) = ty { Some((sensor, member.ty())) } else { None }
    }
}

fn fields_of(record: Record) -> Vec<(&'static str, Type)> {
    match record {
        Record::Report(report) => report.fields.into(),
        Record::Message(_) => [&[("value", Type::Unknown)][..], &Record::MESSAGE].concat(),
    }
}
