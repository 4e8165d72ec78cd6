mod damage;
mod exporters;
mod formats;
mod samples;
mod scenes;

use super::{Flaw, Mesh};
use crate::space::tests::{UNBOUNDED, build, node};
use crate::space::{Solids, Up};
use glam::DVec3;
use std::fs;
use tempfile::TempDir;

fn read(name: &str, bytes: impl AsRef<[u8]>) -> Result<Mesh, Flaw> {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join(name), bytes).unwrap();
    Mesh::read(&folder.path().join(name))
}

fn complaint(name: &str, bytes: impl AsRef<[u8]>) -> String {
    let Err(flaw) = read(name, bytes) else { panic!("{name} was accepted") };
    assert!(flaw.message.contains(name), "{}", flaw.message);
    flaw.message
}

/// In the file's own axes.
fn solids(mesh: &Mesh, fill: bool) -> Solids {
    build(UNBOUNDED, [node(mesh.shape(Some(Up::Z), fill).unwrap(), DVec3::ZERO, DVec3::ZERO)])
}

/// The filled voxels: their number, and the corners of their box.
fn filled(mesh: &Mesh) -> (u64, [i32; 3], [i32; 3]) {
    let solids = solids(mesh, true);
    (
        solids.voxel_count(),
        solids.extent().low.as_ivec3().into(),
        solids.extent().high.as_ivec3().into(),
    )
}

const THE_BOX: (u64, [i32; 3], [i32; 3]) = (24, [0; 3], [2, 3, 4]);
