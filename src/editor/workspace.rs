//! The texts that the editor has open, the files around them, and which of them uses which.

use super::scene_outline::{self, Role};
use super::{spec_outline, uri};
use crate::base::diagnostic::tidy_path;
use crate::base::{files, limits};
use crate::lang::syntax::Class;
use crate::lang::{LIBRARY, PRELUDE};
use gen_lsp_types::Uri;
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// These hold many files, and no scene of the user's.
const FOREIGN_FOLDERS: [&str; 4] = ["node_modules", "runs", "target", "venv"];

/// A spec or a scene, as the editor has it or else as it is on disk.
#[derive(Clone, PartialEq, Eq)]
pub struct File {
    /// As the command would spell it, since the checker knows a text by that.
    pub path: PathBuf,
    /// The same for every path to one file.
    pub identity: PathBuf,
    pub text: Arc<str>,
}

#[derive(Clone)]
pub struct Document {
    pub file: File,
    pub version: i32,
}

/// A `spec = "…"` or a `use "…"`.
#[derive(Clone, PartialEq, Eq)]
pub struct Reference {
    pub from: File,
    pub bytes: Range<usize>,
    pub to: File,
}

/// A scene or a spec, with all the specs that it comes to.
#[derive(Clone, PartialEq, Eq)]
pub struct Project {
    pub root: File,
    pub references: Vec<Reference>,
}

#[derive(Clone, Default)]
pub struct Workspace {
    pub documents: BTreeMap<String, Document>,
    /// Those that the editor has open.
    pub folders: Vec<PathBuf>,
    /// The specs and the TOML files that may use an open spec.
    nearby: BTreeSet<PathBuf>,
    /// How often the disk may have changed.
    pub disk_version: u64,
}

fn identity(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| tidy_path(path))
}

fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
}

impl File {
    pub fn new(path: PathBuf, text: &str) -> Self {
        Self { identity: identity(&path), path, text: text.into() }
    }

    /// The prelude and each library, under their names alone.
    pub fn built_in() -> impl Iterator<Item = (&'static str, Self)> {
        [("prelude", PRELUDE)].into_iter().chain(LIBRARY).map(|(name, text)| {
            let path = PathBuf::from(format!("std/{name}.act"));
            (name, Self { identity: path.clone(), path, text: text.into() })
        })
    }

    pub fn is_built_in(&self) -> bool {
        *self.text == *PRELUDE || LIBRARY.iter().any(|(_, text)| *self.text == **text)
    }

    pub fn is_toml(&self) -> bool {
        has_extension(&self.path, "toml")
    }

    /// An editor sends every TOML file, and most are not scenes.
    pub fn is_ours(&self) -> bool {
        !self.is_toml() || scene_outline::is_scene(&self.text)
    }

    pub fn name(&self) -> String {
        self.path.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    /// Where a path leads that is written in this file.
    pub fn beside(&self, path: &str) -> PathBuf {
        self.path.parent().unwrap_or(Path::new("")).join(path.replace('\\', "/"))
    }

    /// Where it names specs, without the quotes.
    pub fn named_specs(&self) -> Vec<Range<usize>> {
        if self.is_toml() {
            let words = scene_outline::words(&self.text).into_iter();
            let specs = words.filter(|word| matches!(word.within[..], ["actors", _, "spec"]));
            return specs.filter(|word| word.role == Role::Text).map(|word| word.bytes).collect();
        }
        let uses = spec_outline::declarations(&self.text).into_iter();
        let names =
            uses.filter(|it| it.text(0) == "use").filter_map(|it| it.tokens.get(1).copied());
        let quoted = names.filter(|name| name.class == Class::Quoted);
        quoted.map(|name| name.span.start as usize + 1..name.span.end as usize - 1).collect()
    }
}

impl Project {
    /// The root first. A file comes once for each reference to it.
    pub fn files(&self) -> impl Iterator<Item = &File> {
        [&self.root].into_iter().chain(self.references.iter().map(|it| &it.to))
    }

    pub fn has(&self, file: &File) -> bool {
        self.files().any(|own| own.identity == file.identity)
    }
}

impl Workspace {
    pub fn file(&self, path: &Path) -> Option<File> {
        let (path, identity) = (path.to_owned(), identity(path));
        let text = match self.document(&identity) {
            Some((_, document)) => document.file.text.clone(),
            None => files::text(&files::read(&path, limits::TEXT_FILE_BYTES).ok()?).into(),
        };
        Some(File { path, identity, text })
    }

    fn document(&self, identity: &Path) -> Option<(&String, &Document)> {
        self.documents.iter().find(|(_, document)| document.file.identity == identity)
    }

    pub fn is_open(&self, file: &File) -> bool {
        self.document(&file.identity).is_some()
    }

    /// An open file goes by the editor's own spelling.
    pub fn uri(&self, path: &Path) -> Uri {
        self.document(&identity(path)).map_or_else(|| uri::from_path(path), |it| Uri(it.0.clone()))
    }

    pub fn project(&self, root: &File) -> Project {
        let mut project = Project { root: root.clone(), references: Vec::new() };
        let mut unread = vec![root.clone()];
        while let Some(from) = unread.pop() {
            for bytes in from.named_specs() {
                let Some(to) = self.file(&from.beside(&from.text[bytes.clone()])) else { continue };
                if !project.has(&to) {
                    unread.push(to.clone());
                }
                project.references.push(Reference { from: from.clone(), bytes, to });
            }
        }
        project
    }

    /// The scenes that come to this spec.
    pub fn scenes_with(&self, spec: &File) -> Vec<Project> {
        self.users(spec, true)
    }

    /// The specs that come to this one.
    pub fn specs_with(&self, spec: &File) -> Vec<Project> {
        self.users(spec, false)
    }

    fn users(&self, spec: &File, are_scenes: bool) -> Vec<Project> {
        let open = self.documents.values().map(|document| &document.file.path);
        let paths = open.chain(&self.nearby).filter(|it| has_extension(it, "toml") == are_scenes);
        let mut seen = BTreeSet::from([spec.identity.clone()]);
        let files =
            paths.filter_map(|it| self.file(it)).filter(|it| seen.insert(it.identity.clone()));
        files.map(|file| self.project(&file)).filter(|project| project.has(spec)).collect()
    }

    /// Lists the files anew: those beside an open spec, in the folder above it and in that folder's
    /// `scenes`, and then all in the editor's folders, the shallowest first.
    pub fn look_at_disk(&mut self) {
        self.disk_version += 1;
        self.nearby.clear();
        let mut unread = VecDeque::new();
        for Document { file, .. } in self.documents.values_mut() {
            file.identity = identity(&file.path);
            if file.path.is_absolute() && !file.is_toml() {
                let near = [".", "..", "../scenes"].map(|folder| tidy_path(&file.beside(folder)));
                unread.extend(near.map(|folder| (folder, false)));
            }
        }
        unread.extend(self.folders.iter().map(|folder| (folder.clone(), true)));
        for _ in 0..limits::EDITOR_FOLDERS {
            let Some((folder, goes_deeper)) = unread.pop_front() else { break };
            for entry in folder.read_dir().into_iter().flatten().flatten() {
                let (name, path) = (entry.file_name().to_string_lossy().into_owned(), entry.path());
                if name.starts_with('.') || FOREIGN_FOLDERS.contains(&&*name) {
                    continue;
                }
                if has_extension(&path, "toml") || has_extension(&path, "act") {
                    self.nearby.insert(path);
                } else if goes_deeper && entry.file_type().is_ok_and(|it| it.is_dir()) {
                    unread.push_back((path, true));
                }
            }
        }
    }
}
