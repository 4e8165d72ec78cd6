//! Mesh files: OBJ, STL, PLY, glTF and MagicaVoxel, each read to triangles.

mod colour;
mod companions;
mod errors;
mod file;
mod gltf;
mod library;
mod mtl;
mod obj;
mod ply;
mod soup;
mod stl;
#[cfg(test)]
mod tests;
mod vox;

pub use colour::linear_of_bytes;
pub use errors::{explain, span_in_words};
pub use library::Library;

use crate::base::diagnostic::Error;
use crate::base::limits;
use crate::space::{Shape, Triangles, Up};
use companions::Companions;
use soup::Soup;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// A mesh is filled while no more than this share of the lines through it find a hole.
const MOST_OPEN: f64 = 0.05;

/// A mesh file, read.
pub struct Mesh {
    triangles: Arc<Triangles>,
    /// What the format takes for up.
    up: Up,
    /// Whether the file holds cubes, of which `triangles` are the outer faces.
    is_voxels: bool,
    /// Other files that it read: buffers, materials and textures.
    companions: Vec<PathBuf>,
}

/// What is wrong with a mesh, and what to change.
#[derive(Clone, Debug)]
pub(crate) struct Flaw {
    pub message: String,
    pub hint: String,
}

impl Flaw {
    fn new(message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self { message: message.into(), hint: hint.into() }
    }

    fn damaged(cause: impl Into<String>) -> Self {
        Self::new(cause, "the file is cut short or damaged; copy or export it again")
    }

    fn at_line(number: usize, fault: &str, line: &str) -> Self {
        Self::damaged(format!("line {number} {fault}: `{}`", file::excerpt(line)))
    }

    fn not_a_number(number: usize, line: &str) -> Self {
        let flaw = Self::at_line(number, "has a word where a number should be", line);
        if !line.contains(',') {
            return flaw;
        }
        Self::new(flaw.message, "it seems to have decimal commas; export it with decimal points")
    }

    fn unfinished() -> Self {
        Self::new(
            "it stops within a line, before its faces are complete",
            "it seems cut short; if it is whole, end its last line",
        )
    }

    fn too_many(limit: usize, things: &str) -> Self {
        Self::new(
            format!("it has over {limit} {things}"),
            "simplify it; detail finer than a voxel is lost anyway",
        )
    }
}

impl From<Flaw> for Error {
    fn from(flaw: Flaw) -> Self {
        Self::input(flaw.message, flaw.hint)
    }
}

impl Mesh {
    /// The extension says the format.
    pub fn read(path: &Path) -> Result<Self, Flaw> {
        Self::parse(path, || file::read(path, limits::MESH_FILE_BYTES)).map_err(|flaw| Flaw {
            message: format!("cannot read {}: {}", path.display(), flaw.message),
            ..flaw
        })
    }

    /// `bytes` gives those of the file at `path`.
    pub fn parse(path: &Path, bytes: impl FnOnce() -> Result<Vec<u8>, Flaw>) -> Result<Self, Flaw> {
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let mut soup = Soup::default();
        let mut companions = Companions::of(path);
        match extension.as_str() {
            "obj" => obj::read(&bytes()?, &mut companions, &mut soup)?,
            "stl" => stl::read(bytes()?, &mut soup)?,
            "ply" => ply::read(&bytes()?, &mut soup)?,
            "gltf" | "glb" => gltf::read(&bytes()?, &mut companions, &mut soup)?,
            "vox" => vox::read(&bytes()?, &mut soup)?,
            _ => {
                return Err(Flaw::new(
                    "its extension is not that of a known mesh format",
                    "export it as .obj, .stl, .ply, .gltf, .glb or .vox",
                ));
            }
        }
        Ok(Self {
            triangles: Arc::new(soup.finish(path.display().to_string())?),
            up: if matches!(extension.as_str(), "obj" | "gltf" | "glb") { Up::Y } else { Up::Z },
            is_voxels: extension == "vox",
            companions: companions.files,
        })
    }

    pub fn triangles(&self) -> &Arc<Triangles> {
        &self.triangles
    }

    /// What its format takes for up.
    pub fn up(&self) -> Up {
        self.up
    }

    /// Those of the file, with its instances written out. A file of cubes has none.
    pub fn triangle_count(&self) -> usize {
        if self.is_voxels { 0 } else { self.triangles.count() }
    }

    /// Without `up`, the format decides. Cubes are solid whatever `fill` says.
    pub fn shape(&self, up: Option<Up>, fill: bool) -> Result<Shape, Flaw> {
        if fill && !self.is_voxels && self.triangles.openness() > MOST_OPEN {
            return Err(Flaw::new(
                format!(
                    "{} is too open to fill: {:.0}% of the lines through it go in and never come out",
                    self.triangles.name,
                    100.0 * self.triangles.openness()
                ),
                "close its holes and remove loose sheets, or use its surface without filling it",
            ));
        }
        Ok(Shape::Mesh {
            triangles: Arc::clone(&self.triangles),
            up: up.unwrap_or(self.up),
            filled: fill || self.is_voxels,
        })
    }
}
