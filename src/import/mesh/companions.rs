//! The files that a mesh names: a glTF's buffers, an OBJ's materials, and textures.

use super::colour::Texture;
use super::{Flaw, file};
use crate::base::limits;
use std::path::{Component, Path, PathBuf};

pub struct Companions<'a> {
    /// Those that were read.
    pub files: Vec<PathBuf>,
    mesh: &'a Path,
    bytes_left: u64,
    textures_left: usize,
}

impl<'a> Companions<'a> {
    pub fn of(mesh: &'a Path) -> Self {
        Self {
            files: Vec::new(),
            mesh,
            bytes_left: limits::MESH_FILE_BYTES,
            textures_left: limits::TEXTURES,
        }
    }

    /// `what` says what sort of file it is.
    pub fn read(&mut self, what: &str, name: &str) -> Result<Vec<u8>, Flaw> {
        let name = name.replace('\\', "/");
        // A downloaded model must not pull other files into a run's folder.
        let is_beside = |part| matches!(part, Component::Normal(_) | Component::CurDir);
        if name.contains(':') || !Path::new(&name).components().all(is_beside) {
            let message =
                format!("the {what} `{}` is outside the mesh's folder", file::excerpt(&name));
            return Err(Flaw::new(message, "put it beside the mesh, or export one .glb"));
        }
        let path = self.mesh.with_file_name(name);
        let bytes = file::read(&path, self.bytes_left).map_err(|flaw| Flaw {
            message: format!("the {what} {}: {}", path.display(), flaw.message),
            ..flaw
        })?;
        self.bytes_left = self.bytes_left.saturating_sub(bytes.len() as u64);
        self.files.push(path);
        Ok(bytes)
    }

    /// A file that turns out to be no picture is not counted among those that were read.
    pub fn texture(&mut self, name: &str) -> Option<Texture> {
        let bytes = self.read("texture", name).ok()?;
        let texture = self.decode(&bytes);
        self.files.pop_if(|_| texture.is_none());
        texture
    }

    pub fn decode(&mut self, bytes: &[u8]) -> Option<Texture> {
        self.textures_left = self.textures_left.checked_sub(1)?;
        Texture::decode(bytes)
    }
}
