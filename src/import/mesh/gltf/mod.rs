//! glTF 2 and GLB: the default scene in its rest pose, with every instance written out.

mod buffers;
mod container;
mod paint;
mod schema;
mod skin;

use super::{Companions, Flaw, Soup, file};
use crate::base::limits;
use buffers::Buffers;
use glam::{DAffine3, DQuat, DVec3};
use paint::{Paint, Textures};
use rustc_hash::{FxHashMap, FxHashSet};
use schema::{Node, Primitive, Root, Whole};
use skin::{Skins, Weights};
use std::collections::hash_map::Entry;

/// Words in the names of extensions that are read, or that leave shape alone.
const HARMLESS: [&str; 6] = [
    "EXT_mesh_gpu_instancing",
    "KHR_mesh_quantization",
    "material",
    "texture",
    "light",
    "technique",
];
/// The modes of a primitive. Those below these are points and lines.
const TRIANGLES: usize = 4;
const STRIP: usize = 5;
const FAN: usize = 6;

pub fn read(bytes: &[u8], companions: &mut Companions, soup: &mut Soup) -> Result<(), Flaw> {
    let (root, embedded) = container::unpack(bytes)?;
    let is_harmless = |name: &&String| HARMLESS.iter().any(|word| name.contains(word));
    if let Some(name) = root.extensions_required.iter().find(|name| !is_harmless(name)) {
        let message = format!("it needs the extension {}", file::excerpt(name));
        return Err(Flaw::new(message, "export it again without compression"));
    }

    let mut buffers = Buffers::new(&root, companions, embedded);
    let mut skins = Skins::default();
    let mut textures = Textures::default();
    let mut surfaces = FxHashMap::default();
    for (index, placed) in placements(&root, &roots(&root)?)? {
        let node = &root.nodes[index];
        let Some(mesh) = node.mesh else { continue };
        let surface = match surfaces.entry((mesh.0, node.skin.map(|skin| skin.0))) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                let joints =
                    node.skin.map(|it| skins.joints(&root, it, &mut buffers)).transpose()?;
                let surface = new.insert(Soup::default());
                for primitive in &find(&root.meshes, mesh, "mesh")?.primitives {
                    let paint = Paint::of(primitive, &root, &mut textures, &mut buffers);
                    add_primitive(primitive, &paint, joints.as_deref(), &mut buffers, surface)?;
                }
                surface
            }
        };
        // A mesh of lines or points has none.
        if surface.count() == 0 {
            continue;
        }
        let placed = if node.skin.is_some() { DAffine3::IDENTITY } else { placed };
        let copies = instances(node, &mut buffers)?;
        soup.reserve(copies.len().saturating_mul(surface.count()))?;
        for placed in copies.map(|copy| placed * copy) {
            soup.add_placed(surface, placed)?;
        }
    }
    Ok(())
}

fn find<'a, T>(list: &'a [T], index: Whole, what: &str) -> Result<&'a T, Flaw> {
    list.get(index.0).ok_or_else(|| Flaw::damaged(format!("it has no {what} {}", index.0)))
}

/// The nodes of the default scene, or of the first, or else all that have no parent.
fn roots(root: &Root) -> Result<Vec<Whole>, Flaw> {
    if root.scenes.is_empty() {
        return Ok(orphans(root));
    }
    Ok(find(&root.scenes, root.scene, "scene")?.nodes.clone())
}

fn orphans(root: &Root) -> Vec<Whole> {
    let children = root.nodes.iter().flat_map(|node| &node.children);
    let children: FxHashSet<_> = children.map(|child| child.0).collect();
    (0..root.nodes.len()).filter(|node| !children.contains(node)).map(Whole).collect()
}

/// These nodes and all below them, each with its place in the world.
fn placements(root: &Root, tops: &[Whole]) -> Result<Vec<(usize, DAffine3)>, Flaw> {
    let mut open: Vec<_> = tops.iter().map(|node| (*node, DAffine3::IDENTITY)).collect();
    let mut seen = FxHashSet::default();
    let mut found = Vec::new();
    while let Some((index, parent)) = open.pop() {
        let node = find(&root.nodes, index, "node")?;
        if !seen.insert(index.0) {
            let message = format!("node {} contains itself, or has two parents", index.0);
            return Err(Flaw::damaged(message));
        }
        let placed = parent * node.transform();
        open.extend(node.children.iter().map(|child| (*child, placed)));
        found.push((index.0, placed));
    }
    Ok(found)
}

/// The copies of a node's mesh, in the node's frame: one, unless it is instanced.
/// They are made one at a time, so that too many are refused before they take any memory.
fn instances(
    node: &Node,
    buffers: &mut Buffers,
) -> Result<impl ExactSizeIterator<Item = DAffine3> + use<>, Flaw> {
    let instancing = node.extensions.as_ref().and_then(|all| all.instancing.as_ref());
    let mut column = |name: &str, width| {
        let index = instancing.and_then(|instancing| instancing.attributes.get(name));
        index.map_or(Ok([].into()), |index| buffers.numbers(*index, width))
    };
    let shifts = column("TRANSLATION", 3)?;
    let turns = column("ROTATION", 4)?;
    let scales = column("SCALE", 3)?;
    let count = (shifts.len() / 3).max(turns.len() / 4).max(scales.len() / 3).max(1);
    if count > limits::TRIANGLES {
        return Err(Flaw::too_many(limits::TRIANGLES, "instances"));
    }
    let copy = move |number: usize| {
        let turn = turns.as_chunks().0.get(number).map(|turn| DQuat::from_array(*turn));
        let vector = |all: &[f64]| all.as_chunks().0.get(number).copied().map(DVec3::from_array);
        DAffine3::from_scale_rotation_translation(
            vector(&scales).unwrap_or(DVec3::ONE),
            turn.map_or(DQuat::IDENTITY, DQuat::normalize),
            vector(&shifts).unwrap_or(DVec3::ZERO),
        )
    };
    Ok((0..count).map(copy))
}

fn add_primitive(
    primitive: &Primitive,
    paint: &Paint,
    joints: Option<&[DAffine3]>,
    buffers: &mut Buffers,
    soup: &mut Soup,
) -> Result<(), Flaw> {
    let mode = primitive.mode.map_or(TRIANGLES, |mode| mode.0);
    let step = match mode {
        TRIANGLES => 3,
        STRIP | FAN => 1,
        ..TRIANGLES => return Ok(()),
        _ => return Err(Flaw::damaged("a primitive has an unknown mode")),
    };
    // The format says that one without positions is not drawn.
    let Some(positions) = primitive.attributes.get("POSITION") else { return Ok(()) };
    let points = buffers.numbers(*positions, 3)?;
    let points = points.as_chunks::<3>().0;
    let weights = joints.map(|it| Weights::read(it, &primitive.attributes, buffers)).transpose()?;
    let indices = primitive.indices.map(|indices| buffers.numbers(indices, 1)).transpose()?;
    let count = indices.as_ref().map_or(points.len(), |indices| indices.len());
    if !count.is_multiple_of(step) {
        return Err(Flaw::damaged(format!("a list of triangles has {count} corners")));
    }
    let vertex = |place: usize| indices.as_ref().map_or(place, |indices| indices[place] as usize);
    let corner = |index: usize| {
        let point = points.get(index).map(|point| DVec3::from(*point)).ok_or_else(|| {
            Flaw::damaged(format!("a triangle uses vertex {index} of {}", points.len()))
        })?;
        weights.as_ref().map_or(Ok(point), |weights| weights.place(index, point))
    };
    (2..count).step_by(step).try_for_each(|last| {
        let first = if mode == FAN { 0 } else { last - 2 };
        let vertices = [first, last - 1, last].map(vertex);
        let [first, second, third] = vertices.map(corner);
        soup.colour = paint.colour(vertices);
        soup.add([first?, second?, third?])
    })
}
