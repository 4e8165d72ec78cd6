//! The meshes of one scene, each read once.

use super::{Flaw, Mesh};
use crate::base::limits;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

#[derive(Clone, Default)]
pub struct Library {
    meshes: BTreeMap<PathBuf, Result<Arc<Mesh>, Flaw>>,
    triangles: usize,
    is_closed: bool,
}

impl Library {
    /// The same meshes, and no more: this one never touches the disk.
    pub fn closed(&self) -> Self {
        Self { is_closed: true, ..self.clone() }
    }

    pub fn get(&mut self, path: PathBuf) -> Result<Arc<Mesh>, Flaw> {
        let mesh = self.meshes.entry(path).or_insert_with_key(|path| {
            if self.is_closed {
                return Err(Flaw::new(
                    "a run cannot take on a new mesh",
                    "name it in the scene from the start",
                ));
            }
            let mesh = Mesh::read(path)?;
            self.triangles += mesh.triangles.count();
            if self.triangles > limits::TRIANGLES {
                let message =
                    format!("the scene's meshes have over {} triangles", limits::TRIANGLES);
                return Err(Flaw::new(message, "simplify them, or use one file many times"));
            }
            Ok(Arc::new(mesh))
        });
        mesh.clone()
    }

    /// Every file that was read, in order, with those that the meshes name.
    pub fn files(&self) -> Vec<PathBuf> {
        let companions = self.meshes.values().flatten().flat_map(|mesh| &mesh.companions);
        let read = self.meshes.iter().filter(|(_, mesh)| mesh.is_ok()).map(|(path, _)| path);
        let mut files: Vec<_> = read.chain(companions).cloned().collect();
        files.sort();
        files.dedup();
        files
    }
}
