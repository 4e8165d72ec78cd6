//! The names that can stand at a place. Completion lists them, and hover and definitions pick one.

mod declared;
mod expression;
mod in_scene;
mod in_spec;

use super::manual::Row;
use super::workspace::{File, Workspace};
use crate::lang::syntax::continues_name;
use std::collections::BTreeSet;
use std::ops::Range;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sort {
    Keyword,
    File,
    Process,
    /// A sensor, an actuator or a device.
    Port,
    Signal,
    Channel,
    Function,
    Param,
    Var,
    /// A local name, a declared device, or a word of the language.
    Value,
    Enumeration,
    Variant,
    /// A kind, a scent or another name that a scene gives.
    Entity,
    Metric,
    Field,
    /// The name of an argument.
    Label,
    /// Of a scene.
    Key,
}

#[derive(Clone)]
pub struct Symbol {
    pub name: String,
    pub sort: Sort,
    /// In Markdown.
    pub help: String,
    /// Where it is defined.
    pub place: Option<(File, Range<usize>)>,
}

/// A word, and all that could stand in its place, the nearest in scope first.
struct Choices {
    bytes: Range<usize>,
    symbols: Vec<Symbol>,
}

impl Symbol {
    fn from_manual(name: &str, sort: Sort, row: Option<&Row>) -> Self {
        Self { name: name.into(), sort, help: row.map(Row::help).unwrap_or_default(), place: None }
    }

    /// A file, under the name by which another refers to it.
    fn file(name: &str, file: File) -> Self {
        let comments = file.text.lines().map_while(|line| line.strip_prefix('#'));
        let help = plain(&comments.collect::<String>());
        Self { name: name.into(), sort: Sort::File, help, place: Some((file, 0..0)) }
    }
}

/// A user's words, as Markdown that shows them as they are. Only code in backticks keeps its meaning.
fn plain(text: &str) -> String {
    let escape = |letter: char| {
        let is_special = "\\[]<>*_#&~|!".contains(letter);
        is_special.then_some('\\').into_iter().chain([letter])
    };
    let is_paired = text.matches('`').count().is_multiple_of(2) && !text.contains("``");
    let parts = text.trim().split('`').enumerate().map(|(at, part)| match at % 2 {
        1 if is_paired => part.to_owned(),
        _ => part.chars().flat_map(escape).collect(),
    });
    parts.collect::<Vec<_>>().join(if is_paired { "`" } else { "\\`" })
}

fn choices(workspace: &Workspace, file: &File, byte: usize) -> Option<Choices> {
    if file.is_toml() {
        in_scene::choices(workspace, file, byte)
    } else {
        in_spec::choices(workspace, file, byte)
    }
}

/// The word at a byte, and what it stands for.
pub fn meaning(workspace: &Workspace, file: &File, byte: usize) -> Option<(Range<usize>, Symbol)> {
    let Choices { bytes, symbols } = choices(workspace, file, byte)?;
    let next = file.text[bytes.end..].trim_start().chars().next();
    let fits = |symbol: &Symbol| match symbol.sort {
        Sort::Label => next == Some(':'),
        Sort::Function => next == Some('('),
        Sort::Keyword | Sort::Process | Sort::Port | Sort::Signal | Sort::Channel => true,
        _ => next != Some('('),
    };
    let named = symbols.into_iter().filter(|symbol| symbol.name == file.text[bytes.clone()]);
    let best = named.min_by_key(|symbol| !fits(symbol))?;
    Some((bytes, best))
}

/// All that could be typed at a byte, each once.
pub fn completions(workspace: &Workspace, file: &File, byte: usize) -> Vec<Symbol> {
    // With one more letter there is a word at the cursor, which is no keyword and no other name.
    let (before, after) = file.text.split_at(byte);
    let text = format!("{before}ǂ{after}");
    let file = File { text: text.into(), ..file.clone() };
    let start = before.trim_end_matches(continues_name).len();
    let end = file.text.len() - after.trim_start_matches(continues_name).len();
    let mut symbols = choices(workspace, &file, byte).map_or(Vec::new(), |it| it.symbols);
    let mut seen = BTreeSet::new();
    symbols.retain(|symbol| {
        !symbol.name.contains(&file.text[start..end])
            && seen.insert((symbol.name.clone(), symbol.sort))
    });
    for symbol in &mut symbols {
        symbol.help = symbol.help.replace(&file.text[start..end], &file.text[start..byte]);
    }
    symbols
}
