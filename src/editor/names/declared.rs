//! The names that the user's files declare.

use super::{Sort, Symbol, plain};
use crate::editor::manual;
use crate::editor::scene_outline::{self, Role};
use crate::editor::spec_outline::{self, Phrase, bytes};
use crate::editor::workspace::{File, Project};
use std::collections::BTreeSet;
use std::ops::Range;

const LINES_SHOWN: usize = 12;

/// The sections whose keys are the user's own names, and what each calls an entry.
pub const NAMING_SECTIONS: [(&str, &str, Sort); 12] = [
    ("params", "param", Sort::Param),
    ("actors", "kind", Sort::Entity),
    ("scents", "scent", Sort::Entity),
    ("layers", "layer", Sort::Entity),
    ("links", "sort of link", Sort::Entity),
    ("fields", "field", Sort::Entity),
    ("paths", "path", Sort::Entity),
    ("regions", "region", Sort::Entity),
    ("metrics", "metric", Sort::Metric),
    ("probes", "probe", Sort::Metric),
    ("groups", "group of solids", Sort::Key),
    ("cameras", "camera", Sort::Key),
];

/// Whole lines of a file in a block of code, and the comment above them.
pub fn excerpt(file: &File, bytes: Range<usize>) -> String {
    let (before, after) = (&file.text[..bytes.start], &file.text[bytes.end..]);
    let start = before.rfind('\n').map_or(0, |at| at + 1);
    let end = bytes.end + after.find(['\r', '\n']).unwrap_or(after.len());
    let mut lines: Vec<_> = file.text[start..end].lines().take(LINES_SHOWN + 1).collect();
    if let Some(beyond) = lines.get_mut(LINES_SHOWN) {
        *beyond = "…";
    }
    let code = lines.join("\n");
    let longest_run = code.split(|letter| letter != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run.max(2) + 1);
    let language = if file.is_toml() { "toml" } else { "sillage" };
    let mut comments: Vec<_> =
        file.text[..start].lines().rev().map_while(|line| line.strip_prefix('#')).collect();
    comments.reverse();
    format!("{fence}{language}\n{code}\n{fence}\n\n{}", plain(&comments.concat())).trim_end().into()
}

/// What the specs of a project declare, from its root on, and then the libraries that they use.
pub fn in_sight_of(project: &Project) -> Vec<Symbol> {
    let mut files: Vec<_> = project.files().filter(|file| !file.is_toml()).cloned().collect();
    let mut libraries: Vec<_> = File::built_in().skip(1).collect();
    let mut symbols = Vec::new();
    let mut next = 0;
    while let Some(file) = files.get(next).cloned() {
        for phrase in spec_outline::declarations(&file.text) {
            let is_used =
                |(name, _): &mut (&str, File)| [phrase.text(0), phrase.text(1)] == ["use", name];
            files.extend(libraries.extract_if(.., is_used).map(|(_, library)| library));
            symbols.extend(of_declaration(&file, &phrase));
        }
        next += 1;
    }
    symbols
}

pub fn of_declaration(file: &File, phrase: &Phrase<'_>) -> Vec<Symbol> {
    let (Some(declared), [first, .., last]) = (phrase.declared(), &phrase.tokens[..]) else {
        return Vec::new();
    };
    let sort = match first.text {
        "param" => Sort::Param,
        "var" | "input" => Sort::Var,
        "sensor" => Sort::Value,
        "signal" => Sort::Signal,
        "enum" => Sort::Enumeration,
        "fn" => Sort::Function,
        _ => Sort::Process,
    };
    let mut help = excerpt(file, bytes(first).start..bytes(last).end);
    if let Some(row) = manual::named(phrase.text(declared)).filter(|_| file.is_built_in()) {
        help = format!("{}\n\n{help}", row.help());
    }
    let symbol = |at: usize, sort| Symbol {
        name: phrase.text(at).into(),
        sort,
        help: help.clone(),
        place: Some((file.clone(), bytes(&phrase.tokens[at]))),
    };
    let variants = phrase.variants().map(|at| symbol(at, Sort::Variant));
    [symbol(declared, sort)].into_iter().chain(variants).collect()
}

/// Each name that a scene gives, with the section that it is in. A tag is in `tags`.
pub fn of_scene(scene: &File) -> Vec<(&'static str, Symbol)> {
    let words = scene_outline::words(&scene.text);
    let mut seen = BTreeSet::new();
    let mut symbols = Vec::new();
    for (at, word) in words.iter().enumerate() {
        let naming = NAMING_SECTIONS.into_iter().find(|(section, ..)| word.within == [*section]);
        let (section, noun, sort) = match (word.role, &word.within[..], naming) {
            (Role::Heading | Role::Key, _, Some(naming)) => naming,
            (Role::Text, ["actors", _, "tags"], _) => ("tags", "tag", Sort::Entity),
            (Role::Text, ["solids" | "groups", .., "name"], _) => ("solids", "solid", Sort::Entity),
            _ => continue,
        };
        if !seen.insert((section, word.text)) {
            continue;
        }
        let own =
            words[at + 1..].iter().take_while(|it| it.within.starts_with(&[section, word.text]));
        let end = own.last().unwrap_or(word).bytes.end;
        let lines = excerpt(scene, word.bytes.start..end);
        let help = format!("A {noun} of {}\n\n{lines}", plain(&scene.name()));
        let place = Some((scene.clone(), word.bytes.clone()));
        symbols.push((section, Symbol { name: word.text.into(), sort, help, place }));
    }
    symbols
}
