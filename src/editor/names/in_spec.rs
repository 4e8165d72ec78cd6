//! The names that can stand at a place in a spec.

use super::expression::{Site, keywords, of_sorts};
use super::{Choices, Sort, Symbol, declared};
use crate::editor::manual;
use crate::editor::spec_outline::{self, Phrase, Slot, bytes};
use crate::editor::workspace::{File, Project, Workspace};
use crate::lang::Role;
use crate::lang::syntax::OPENINGS;
use crate::ports;
use std::collections::BTreeSet;

const PROCESS_WORDS: [&str; 7] = ["tick", "else", "when", "let", "set", "tau", "if"];

const CLAIM_WORDS: [&str; 13] = [
    "never",
    "always",
    "possible",
    "after",
    "then",
    "before",
    "within",
    "while",
    "offered",
    "in",
    "is",
    "equivalent",
    "by",
];

const PAYLOADS: [&str; 6] = ["number", "integer", "boolean", "vector", "kind", "actor"];

pub fn choices(workspace: &Workspace, file: &File, byte: usize) -> Option<Choices> {
    if let Some(bytes) = file.named_specs().into_iter().find(|it| it.contains(&byte)) {
        let name = &file.text[bytes.clone()];
        let symbols = vec![Symbol::file(name, workspace.file(&file.beside(name))?)];
        return Some(Choices { bytes, symbols });
    }
    let phrases = spec_outline::declarations(&file.text);
    let (phrase, at) = phrases.iter().find_map(|it| Some((it, it.word_at(byte)?)))?;
    let project = workspace.project(file);
    let own = declared::in_sight_of(&project);
    let symbols = match phrase.slot(at) {
        Slot::Opening if phrase.tokens[0].starts_line => {
            [keywords("Declarations", &OPENINGS), keywords("Processes", &["else"])].concat()
        }
        // The declaration before it was whole without this word.
        Slot::Opening => [
            keywords("Processes", &["else"]),
            keywords("Values", &["and", "or"]),
            keywords("Assertions", &["while", "by"]),
        ]
        .concat(),
        Slot::Declared => declared::of_declaration(file, phrase),
        Slot::Library => {
            File::built_in().skip(1).map(|(name, it)| Symbol::file(name, it)).collect()
        }
        Slot::Device => ports_that(|role| role == Role::Device),
        Slot::Payload => {
            let row = manual::form_with("Declarations", "signal");
            let types = PAYLOADS.map(|name| Symbol::from_manual(name, Sort::Keyword, row));
            [of_sorts(&own, &[Sort::Enumeration]), types.into()].concat()
        }
        Slot::Process => [actions(&project, &own), keywords("Processes", &PROCESS_WORDS)].concat(),
        Slot::Claim => [
            keywords("Assertions", &CLAIM_WORDS),
            actions(&project, &own),
            keywords("Processes", &["tick", "tau", "set"]),
            keywords("Values", &["and", "or", "not"]),
        ]
        .concat(),
        Slot::Value | Slot::Field => in_expression(workspace, file, phrase, at, own),
    };
    Some(Choices { bytes: bytes(&phrase.tokens[at]), symbols })
}

fn in_expression(
    workspace: &Workspace,
    file: &File,
    phrase: &Phrase<'_>,
    at: usize,
    mut declared: Vec<Symbol>,
) -> Vec<Symbol> {
    let mut vars = of_sorts(&declared, &[Sort::Var]);
    for scene in workspace.scenes_with(file) {
        let names = declared::of_scene(&scene.root).into_iter().map(|(_, symbol)| symbol);
        // A spec does not see the scene's params.
        declared.extend(names.filter(|symbol| symbol.sort != Sort::Param));
        vars.extend(of_sorts(&declared::in_sight_of(&scene), &[Sort::Var]));
    }
    let site = Site { file, phrase, at, declared: &declared, vars: &vars };
    if phrase.slot(at) == Slot::Field { site.fields() } else { site.values() }
}

fn ports_that(passes: impl Fn(Role) -> bool) -> Vec<Symbol> {
    let ports = ports::signatures().into_iter().filter(|port| passes(port.role));
    ports.map(|port| Symbol::from_manual(port.name, Sort::Port, manual::named(port.name))).collect()
}

/// The processes, signals, ports and channels. A channel's place is where it is first received.
fn actions(project: &Project, own: &[Symbol]) -> Vec<Symbol> {
    let mut symbols = of_sorts(own, &[Sort::Process, Sort::Signal]);
    symbols.extend(ports_that(|role| role != Role::Device));
    let mut seen: BTreeSet<_> = symbols.iter().map(|symbol| symbol.name.clone()).collect();
    for wanted in ["?", "!"] {
        for file in project.files() {
            for phrase in spec_outline::declarations(&file.text) {
                for (at, _) in phrase.actions().filter(|(_, sign)| *sign == wanted) {
                    let (name, bytes) = (phrase.text(at), bytes(&phrase.tokens[at]));
                    if phrase.text(0) == "assert" || !seen.insert(name.into()) {
                        continue;
                    }
                    let line = declared::excerpt(file, bytes.clone());
                    symbols.push(Symbol {
                        name: name.into(),
                        sort: Sort::Channel,
                        help: format!("A channel between the components of one actor\n\n{line}"),
                        place: Some((file.clone(), bytes)),
                    });
                }
            }
        }
    }
    symbols
}
