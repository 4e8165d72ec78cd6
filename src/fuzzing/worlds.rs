//! Scenes and meshes.

use super::{NOWHERE, located, shown};
use crate::base::diagnostic::Sources;
use crate::base::pool::Pool;
use crate::import::mesh::Mesh;
use crate::space::{Boundary, Node, Shape, Solids, World};
use crate::{Options, Simulation};
use glam::DAffine3;
use std::path::Path;
use std::sync::Arc;

const SPEC: &str = "param pace = 0.5\nvar meals = 0\n\
    Roam = touch?.set(meals: meals + 1).tick.Roam else move!(pace * wander()).tick.Roam";

/// A scene is refused with its place, or is read. If it is small it also runs.
pub fn scene(bytes: &[u8]) -> bool {
    // The fuzzer must not open files of its own choosing.
    let Some(text) = str::from_utf8(bytes).ok().filter(|it| !it.contains(['/', '\\'])) else {
        return false;
    };
    let mut sources = Sources::default();
    let options = Options::new().threads(1);
    let file = sources.add(format!("{NOWHERE}/scene.toml"), text);
    sources.add(Path::new(NOWHERE).join("spec.act").display().to_string(), SPEC);
    let Some(model) = located(options.model(sources, file)) else { return false };
    let scene = &model.scene;
    let sub_steps = (scene.scents.iter().enumerate())
        .filter_map(|(at, it)| it.sub_steps(scene.wind_of(at), &scene.world, scene.dt));
    let additions = scene.events.iter().flat_map(|event| &event.adds).map(|add| add.1);
    let is_small = scene.world.size.is_some_and(|it| it.max_element() <= 64.0 * scene.world.voxel)
        && scene.kinds.iter().map(|kind| kind.count).chain(additions).sum::<usize>() <= 100
        && u64::from(sub_steps.max().unwrap_or(0)) * (1 + scene.run.warmup) <= 20;
    if is_small {
        shown(Simulation::start(model, &options).and_then(|mut simulation| simulation.advance(3)));
    }
    true
}

/// In each format, a file is refused or can be scan-converted.
pub fn mesh(bytes: &[u8]) -> bool {
    let read = |extension: &str| {
        let path = Path::new(NOWHERE).join("mesh").with_extension(extension);
        Mesh::parse(&path, || Ok(bytes.to_vec())).ok()
    };
    let meshes: Vec<_> = ["obj", "stl", "ply", "glb", "vox"].into_iter().filter_map(read).collect();
    for shape in meshes.iter().flat_map(|mesh| mesh.shape(None, true).or(mesh.shape(None, false))) {
        let Shape::Mesh { triangles, .. } = &shape else { unreachable!("a mesh is a mesh") };
        let voxel = (triangles.bounds().size().max_element() / 6.0).max(1e-6);
        let world = World { planar: false, size: None, boundary: [Boundary::Wall; 3], voxel };
        let transform = DAffine3::IDENTITY;
        let children = Vec::new();
        let node = Node { shape, wall: None, transform, cut: false, material: 0, children };
        _ = Solids::build(world, &[Arc::new(node)], &Pool::new(1).expect("a thread can start"));
    }
    !meshes.is_empty()
}
