//! A kind's `atlas`: the saved memory that its actors start with.

use super::reader::{Reader, Table};
use crate::atlas::Atlas;
use crate::base::diagnostic::Sources;
use crate::lang::syntax::Name;
use std::collections::BTreeMap;
use std::{path::PathBuf, sync::Arc};

/// The scene's atlas files, each of which is read once.
#[derive(Clone, Default)]
pub struct AtlasFiles {
    read: BTreeMap<PathBuf, Arc<Atlas>>,
    is_closed: bool,
}

impl AtlasFiles {
    /// The same atlases, and no other: this one never touches the disk.
    pub fn closed(&self) -> Self {
        Self { is_closed: true, ..self.clone() }
    }

    pub fn paths(&self) -> impl Iterator<Item = PathBuf> {
        self.read.keys().cloned()
    }
}

impl Reader<'_> {
    /// For each kind, its atlas and where the scene names it.
    pub fn atlases(
        &mut self,
        top: &Table<'_>,
        sources: &Sources,
        files: &mut AtlasFiles,
    ) -> Vec<Option<(Name, Arc<Atlas>)>> {
        let kinds = top.get("actors").map_or(&[][..], |actors| actors.item.entries());
        let mut atlas = |name: Name, reader: &mut Self| {
            let path = sources.beside(top.span().file, &name.text);
            let found = match files.read.get(&path) {
                Some(atlas) => Ok(atlas.clone()),
                None if files.is_closed => {
                    Err(("a run cannot take on a new atlas".into(), "name it from the start"))
                }
                None => Atlas::read(&path).map(Arc::new),
            };
            match found {
                Ok(atlas) => Some((name, files.read.entry(path).or_insert(atlas).clone())),
                Err((message, hint)) => reader.error(name.span, message, hint),
            }
        };
        (kinds.iter())
            .map(|(_, kind)| atlas(self.text(kind.get("atlas").map(Into::into))?, self))
            .collect()
    }
}
