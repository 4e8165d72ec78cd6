//! The names that can stand at a place in a scene.

use super::declared::{self, NAMING_SECTIONS};
use super::expression::{Site, of_sorts};
use super::{Choices, Sort, Symbol};
use crate::editor::manual::{self, Key};
use crate::editor::scene_outline::{self, Role, Word};
use crate::editor::spec_outline::{Phrase, bytes};
use crate::editor::workspace::{File, Workspace};

/// The keys whose values are the names of files.
const FILE_KEYS: [&str; 9] =
    ["spec", "from", "replay", "file", "files", "mesh", "plan", "terrain", "atlas"];

/// The keys whose values are names that the scene gives, and the sections that give them.
const NAME_KEYS: [(&[&str], &[&str]); 5] = [
    (&["scent"], &["scents"]),
    (&["kind", "kinds", "carried_by", "follow"], &["actors", "tags"]),
    (&["tags"], &["tags"]),
    (&["solid"], &["solids"]),
    (&["group"], &["groups"]),
];

struct Scene<'a> {
    workspace: &'a Workspace,
    file: &'a File,
    words: &'a [Word<'a>],
}

pub fn choices(workspace: &Workspace, file: &File, byte: usize) -> Option<Choices> {
    let words = scene_outline::words(&file.text);
    let word = words.iter().find(|word| (word.bytes.start..=word.bytes.end).contains(&byte))?;
    let scene = Scene { workspace, file, words: &words };
    // These hold keys of the scene itself.
    let within = match &word.within[..] {
        ["events", "set", rest @ ..] | ["expect", "ranges", rest @ ..] => rest,
        ["sliders", rest @ ..] => rest,
        all => all,
    };
    let symbols = match word.role {
        Role::Heading | Role::Key => scene.keys(within),
        Role::Text => match scene.names_for(within, word) {
            Some(names) => names,
            None => return scene.in_expression(within, word, byte),
        },
    };
    Some(Choices { bytes: word.bytes.clone(), symbols })
}

/// The manual's keys for the table that these keys lead to.
fn documented(within: &[&str]) -> impl Iterator<Item = &'static Key> + use<> {
    let mut parts = match within {
        ["groups", _, rest @ ..] | ["solids", rest @ ..] => [&["solids"], rest].concat(),
        [section, _, rest @ ..] if NAMING_SECTIONS.iter().any(|it| it.0 == *section) => {
            [&[*section, "*"], rest].concat()
        }
        all => all.into(),
    };
    parts.retain(|part| *part != "children");
    let section = parts.join(".");
    manual::KEYS.iter().filter(move |key| key.section == section)
}

impl Scene<'_> {
    fn names_in(&self, sections: &[&str]) -> Vec<Symbol> {
        let all = declared::of_scene(self.file).into_iter();
        all.filter(|(section, _)| sections.contains(section)).map(|(_, symbol)| symbol).collect()
    }

    /// What the spec of a kind declares.
    fn of_kind(&self, kind: &str, sorts: &[Sort]) -> Vec<Symbol> {
        let named = self.words.iter().find(|word| word.within == ["actors", kind, "spec"]);
        let spec = named.and_then(|word| self.workspace.file(&self.file.beside(word.text)));
        let declared = spec.map(|spec| declared::in_sight_of(&self.workspace.project(&spec)));
        of_sorts(&declared.unwrap_or_default(), sorts)
    }

    fn keys(&self, within: &[&str]) -> Vec<Symbol> {
        match within {
            ["actors", kind, "params"] => return self.of_kind(kind, &[Sort::Param]),
            ["actors", kind, "vars"] => return self.of_kind(kind, &[Sort::Var]),
            [section] if NAMING_SECTIONS.iter().any(|it| it.0 == *section) => {
                return self.names_in(within);
            }
            _ => {}
        }
        let mut keys: Vec<Symbol> = Vec::new();
        for Key { name, row, .. } in documented(within) {
            match keys.iter_mut().find(|known| known.name == *name) {
                Some(known) => known.help += &format!("\n\n---\n\n{}", row.help()),
                None => keys.push(Symbol::from_manual(name, Sort::Key, Some(row))),
            }
        }
        keys
    }

    /// What a text can be, if it is one name and no expression.
    fn names_for(&self, within: &[&str], word: &Word<'_>) -> Option<Vec<Symbol>> {
        let (key, table) = within.split_last()?;
        match table {
            ["params" | "metrics" | "fields"] | ["actors", _, "params" | "vars"] => return None,
            ["actors", kind] if *key == "process" => {
                return Some(self.of_kind(kind, &[Sort::Process]));
            }
            _ => {}
        }
        if let Some((_, sections)) = NAME_KEYS.iter().find(|(keys, _)| keys.contains(key)) {
            return Some(self.names_in(sections));
        }
        if FILE_KEYS.contains(key) {
            let file = self.workspace.file(&self.file.beside(word.text));
            return Some(file.map(|file| Symbol::file(word.text, file)).into_iter().collect());
        }
        let rows = documented(table).filter(|it| it.name == *key).map(|it| it.row);
        let choices = rows.flat_map(|row| row.choices().map(move |choice| (choice, row)));
        let choices: Vec<_> = choices
            .map(|(name, row)| Symbol::from_manual(name, Sort::Variant, Some(row)))
            .collect();
        (!choices.is_empty() || matches!(*key, "name" | "colour")).then_some(choices)
    }

    fn in_expression(&self, within: &[&str], word: &Word<'_>, byte: usize) -> Option<Choices> {
        let phrase = Phrase::expression(&self.file.text, word.bytes.clone());
        let at = phrase.word_at(byte)?;
        let of_specs = declared::in_sight_of(&self.workspace.project(self.file));
        let vars = of_sorts(&of_specs, &[Sort::Var]);
        let mut declared: Vec<_> =
            declared::of_scene(self.file).into_iter().map(|it| it.1).collect();
        // A kind and a param may share a name. What is measured means the kind.
        if matches!(within, ["metrics" | "expect", ..] | [.., "when" | "until"]) {
            declared.sort_by_key(|symbol| symbol.sort != Sort::Entity);
        } else {
            declared.sort_by_key(|symbol| symbol.sort != Sort::Param);
        }
        declared.extend(of_sorts(&of_specs, &[Sort::Variant, Sort::Process]));
        let site = Site { file: self.file, phrase: &phrase, at, declared: &declared, vars: &vars };
        let symbols = if phrase.before(at, 1) == "." { site.fields() } else { site.values() };
        Some(Choices { bytes: bytes(&phrase.tokens[at]), symbols })
    }
}
