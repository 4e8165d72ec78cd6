//! A spec with every file that it uses.

use super::syntax::{self, Declaration, Name};
use crate::base::diagnostic::{Diagnostic, FileId, Sources, suggest_or_list};
use crate::base::limits;
use std::path::{Path, PathBuf};

pub const PRELUDE: &str = include_str!("../../specs/std/prelude.act");

/// The standard library: what `use NAME` can name.
pub const LIBRARY: [(&str, &str); 5] = [
    ("crowd", include_str!("../../specs/std/crowd.act")),
    ("elastic", include_str!("../../specs/std/elastic.act")),
    ("flocking", include_str!("../../specs/std/flocking.act")),
    ("steering", include_str!("../../specs/std/steering.act")),
    ("timing", include_str!("../../specs/std/timing.act")),
];

#[derive(Debug)]
pub struct Module {
    pub file: FileId,
    pub declarations: Vec<Declaration>,
    /// The modules that it uses, directly or not.
    pub uses: Vec<usize>,
}

/// Parsed files, each after those that it uses: the prelude first, and the spec itself last.
#[derive(Debug)]
pub struct Spec {
    pub(super) modules: Vec<Module>,
}

impl Spec {
    /// The prelude alone, for the expressions of a scene.
    pub fn prelude(sources: &mut Sources) -> Self {
        let file = sources.add_built_in("std/prelude.act", PRELUDE);
        let declarations = syntax::parse_file(file, sources.text(file))
            .expect("a test parses the prelude, and a copy was parsed as it was read");
        Self { modules: vec![Module { file, declarations, uses: Vec::new() }] }
    }

    /// Whether any process receives on this name, hides it or renames it.
    pub(super) fn has_channel(&self, name: &str) -> bool {
        let declarations = self.modules.iter().flat_map(|module| &module.declarations);
        declarations
            .into_iter()
            .any(|it| matches!(it, Declaration::Process { body, .. } if body.has_channel(name)))
    }

    /// Parses `file`, and reads what it uses from beside it.
    pub fn load(sources: &mut Sources, file: FileId) -> Result<Self, Vec<Diagnostic>> {
        let spec = Self::prelude(sources);
        let mut loader =
            Loader { sources, spec, origins: vec![None], open: Vec::new(), errors: Vec::new() };
        let origin = Origin::of_file(Path::new(loader.sources.name(file)));
        loader.add(file, origin);
        if loader.errors.is_empty() { Ok(loader.spec) } else { Err(loader.errors) }
    }
}

/// What makes two uses the same, however their paths are spelt.
#[derive(Clone, PartialEq)]
enum Origin {
    File(PathBuf),
    Library(String),
}

impl Origin {
    fn of_file(path: &Path) -> Self {
        Self::File(path.canonicalize().unwrap_or_else(|_| path.into()))
    }
}

struct Loader<'a> {
    sources: &'a mut Sources,
    spec: Spec,
    origins: Vec<Option<Origin>>,
    /// The chain of files being read.
    open: Vec<Origin>,
    errors: Vec<Diagnostic>,
}

impl Loader<'_> {
    fn add(&mut self, file: FileId, origin: Origin) -> usize {
        let declarations =
            syntax::parse_file(file, self.sources.text(file)).unwrap_or_else(|errors| {
                self.errors.extend(errors);
                Vec::new()
            });
        self.open.push(origin);
        let mut uses = Vec::new();
        for declaration in &declarations {
            let used = match declaration {
                Declaration::UseFile(path) => self.use_file(file, path),
                Declaration::UseLibrary(name) => self.use_library(name),
                _ => continue,
            };
            match used {
                Ok(module) => uses.extend(self.spec.modules[module].uses.iter().chain([&module])),
                Err(error) => self.errors.push(error),
            }
        }
        uses.sort_unstable();
        uses.dedup();
        self.origins.push(self.open.pop());
        self.spec.modules.push(Module { file, declarations, uses });
        self.spec.modules.len() - 1
    }

    fn known(&self, origin: &Origin) -> Option<usize> {
        self.origins.iter().position(|other| other.as_ref() == Some(origin))
    }

    fn use_file(&mut self, from: FileId, path: &Name) -> Result<usize, Diagnostic> {
        let full = self.sources.beside(from, &path.text);
        let origin = Origin::of_file(&full);
        if self.open.contains(&origin) || self.open.len() >= limits::NESTING {
            let message =
                format!("`{}` uses this file in turn, or the uses go too deep", path.text);
            return Err(Diagnostic::new(
                path.span,
                message,
                "move what both need into a third file",
            ));
        }
        if let Some(module) = self.known(&origin) {
            return Ok(module);
        }
        let hint = "the path starts from the folder of this file";
        let file = self
            .sources
            .read(&full)
            .map_err(|message| Diagnostic::new(path.span, message, hint))?;
        Ok(self.add(file, origin))
    }

    fn use_library(&mut self, name: &Name) -> Result<usize, Diagnostic> {
        let Some((_, text)) = LIBRARY.iter().find(|(known, _)| *known == name.text) else {
            let choices = suggest_or_list(&name.text, LIBRARY.map(|(known, _)| known));
            let hint = format!("{choices} (a file of your own goes in quotes)");
            return Err(Diagnostic::new(
                name.span,
                format!("the standard library has no `{}`", name.text),
                hint,
            ));
        };
        let origin = Origin::Library(name.text.clone());
        Ok(self.known(&origin).unwrap_or_else(|| {
            let file = self.sources.add_built_in(&format!("std/{}.act", name.text), text);
            self.add(file, origin)
        }))
    }
}
