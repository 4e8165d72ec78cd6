//! glTF 2 and GLB: the default scene in its rest pose, with every instance written out.
//!
//! The crate parses the container and the JSON. Its own accessors panic on some damaged files, so
//! each reference is followed here, with a check.

mod buffers;

use super::{Flaw, Soup, file};
use crate::limits;
use crate::space::Triangle;
use ::gltf::json::mesh::{Mode, Primitive, Semantic};
use ::gltf::json::validation::Checked::{Invalid, Valid};
use ::gltf::json::{Index, Node, Root};
use buffers::Buffers;
use glam::{DAffine3, DQuat, DVec3, Mat4, Quat, Vec3};
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value;
use std::collections::hash_map::Entry;
use std::path::{Path, PathBuf};

/// The parts of a file that bear on shape. A fault in any other does not matter.
const SHAPE_KEYS: [&str; 9] = [
    "asset",
    "scene",
    "scenes",
    "nodes",
    "meshes",
    "accessors",
    "bufferViews",
    "buffers",
    "extensionsRequired",
];
const INSTANCING: &str = "EXT_mesh_gpu_instancing";
/// Words in the names of extensions that are read, or that leave shape alone.
const HARMLESS: [&str; 6] =
    [INSTANCING, "KHR_mesh_quantization", "material", "texture", "light", "technique"];

/// Returns the other files that it read.
pub fn read(bytes: &[u8], path: &Path, soup: &mut Soup) -> Result<Vec<PathBuf>, Flaw> {
    let (json, embedded) = unpack(bytes)?;
    let root: Root = serde::Deserialize::deserialize(&json)
        .map_err(|cause| Flaw::damaged(format!("its JSON is not glTF 2: {cause}")))?;
    let is_harmless = |name: &&String| HARMLESS.iter().any(|word| name.contains(word));
    if let Some(name) = root.extensions_required.iter().find(|name| !is_harmless(name)) {
        let message = format!("it needs the extension {}", file::excerpt(name));
        return Err(Flaw::new(message, "export it again without compression"));
    }

    let mut buffers = Buffers::new(&root, path, embedded);
    let mut open: Vec<_> =
        roots(&root)?.into_iter().map(|node| (node, DAffine3::IDENTITY)).collect();
    let (mut seen, mut meshes) = (FxHashSet::default(), FxHashMap::default());
    while let Some((index, parent)) = open.pop() {
        let node = find(&root.nodes, index, "node")?;
        if !seen.insert(index.value()) {
            return Err(Flaw::damaged(format!("node {index} contains itself, or has two parents")));
        }
        let placed = parent * transform(node);
        open.extend(node.children.iter().flatten().map(|child| (*child, placed)));
        let Some(mesh) = node.mesh else { continue };
        let triangles = match meshes.entry(mesh.value()) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                let mut own = Soup::default();
                for primitive in &find(&root.meshes, mesh, "mesh")?.primitives {
                    add_primitive(primitive, &mut buffers, &mut own)?;
                }
                // A mesh of lines or points has no surface, but the next may.
                new.insert(own.finish().unwrap_or_default())
            }
        };
        if triangles.is_empty() {
            continue;
        }
        let copies = &json["nodes"][index.value()]["extensions"][INSTANCING]["attributes"];
        let copies = instances(copies, &mut buffers)?;
        soup.reserve(copies.len().saturating_mul(triangles.len()))?;
        for placed in copies.map(|copy| placed * copy) {
            let place =
                |triangle: &Triangle| triangle.map(|corner| placed.transform_point3(corner));
            triangles.iter().try_for_each(|triangle| soup.add(place(triangle)))?;
        }
    }
    Ok(buffers.files)
}

/// The JSON, and a GLB's own buffer.
fn unpack(bytes: &[u8]) -> Result<(Value, Option<Vec<u8>>), Flaw> {
    let parse = |text: &[u8]| {
        // A value takes up to hundreds of bytes once it is parsed.
        if text.iter().filter(|byte| matches!(byte, b',' | b'[' | b'{')).count()
            > limits::MESH_ENTRIES
        {
            return Err(Flaw::too_many(limits::MESH_ENTRIES, "entries in its JSON"));
        }
        let mut json: serde_json::Map<_, _> = serde_json::from_str(&file::text(text))
            .map_err(|cause| Flaw::damaged(format!("its JSON is broken: {cause}")))?;
        json.retain(|key, _| SHAPE_KEYS.contains(&key.as_str()));
        Ok(Value::Object(json))
    };
    if !bytes.starts_with(b"glTF") {
        return Ok((parse(bytes)?, None));
    }
    let promised =
        bytes.get(8..).and_then(<[u8]>::first_chunk).map(|word| u32::from_le_bytes(*word));
    let Some(whole) =
        promised.filter(|length| *length >= 20).and_then(|length| bytes.get(..length as usize))
    else {
        let message = format!("its {} bytes are not the length that its header gives", bytes.len());
        return Err(Flaw::damaged(message));
    };
    let glb = ::gltf::Glb::from_slice(whole).map_err(|cause| Flaw::damaged(cause.to_string()))?;
    Ok((parse(&glb.json)?, glb.bin.map(Into::into)))
}

fn find<'a, T>(list: &'a [T], index: Index<T>, what: &str) -> Result<&'a T, Flaw> {
    list.get(index.value()).ok_or_else(|| Flaw::damaged(format!("it has no {what} {index}")))
}

/// The nodes of the default scene, or of the first, or else all that have no parent.
fn roots(root: &Root) -> Result<Vec<Index<Node>>, Flaw> {
    if !root.scenes.is_empty() {
        return Ok(find(&root.scenes, root.scene.unwrap_or(Index::new(0)), "scene")?.nodes.clone());
    }
    let children = root.nodes.iter().flat_map(|node| node.children.iter().flatten());
    let children: FxHashSet<_> = children.map(Index::value).collect();
    let orphans = (0..root.nodes.len()).filter(|node| !children.contains(node));
    Ok(orphans.map(|node| Index::new(node as u32)).collect())
}

fn transform(node: &Node) -> DAffine3 {
    match node.matrix {
        Some(matrix) => DAffine3::from_mat4(Mat4::from_cols_array(&matrix).as_dmat4()),
        None => DAffine3::from_scale_rotation_translation(
            node.scale.map_or(Vec3::ONE, Vec3::from).as_dvec3(),
            node.rotation
                .map_or(Quat::IDENTITY, |turn| Quat::from_array(turn.0))
                .as_dquat()
                .normalize(),
            node.translation.map_or(Vec3::ZERO, Vec3::from).as_dvec3(),
        ),
    }
}

/// The copies of a node's mesh, in the node's frame: one, unless it has instancing `attributes`.
/// They are made one at a time, so that too many are refused before they take any memory.
fn instances(
    attributes: &Value,
    buffers: &mut Buffers,
) -> Result<impl ExactSizeIterator<Item = DAffine3> + use<>, Flaw> {
    let mut column = |name: &str, width| {
        let index = attributes[name].as_u64().map(|index| index.try_into().unwrap_or(u32::MAX));
        index.map_or(Ok([].into()), |index| buffers.numbers(Index::new(index), width))
    };
    let (shifts, turns, scales) =
        (column("TRANSLATION", 3)?, column("ROTATION", 4)?, column("SCALE", 3)?);
    let count = (shifts.len() / 3).max(turns.len() / 4).max(scales.len() / 3).max(1);
    if count > limits::TRIANGLES {
        return Err(Flaw::too_many(limits::TRIANGLES, "instances"));
    }
    let copy = move |number: usize| {
        let (shifts, turns, scales) =
            (shifts.as_chunks().0, turns.as_chunks().0, scales.as_chunks().0);
        DAffine3::from_scale_rotation_translation(
            scales.get(number).map_or(DVec3::ONE, |scale| DVec3::from_array(*scale)),
            turns.get(number).map_or(DQuat::IDENTITY, |turn| DQuat::from_array(*turn).normalize()),
            shifts.get(number).map_or(DVec3::ZERO, |shift| DVec3::from_array(*shift)),
        )
    };
    Ok((0..count).map(copy))
}

fn add_primitive(
    primitive: &Primitive,
    buffers: &mut Buffers,
    soup: &mut Soup,
) -> Result<(), Flaw> {
    let (step, is_fan) = match primitive.mode {
        Valid(Mode::Triangles) => (3, false),
        Valid(Mode::TriangleStrip) => (1, false),
        Valid(Mode::TriangleFan) => (1, true),
        Valid(_) => return Ok(()),
        Invalid => return Err(Flaw::damaged("a primitive has an unknown mode")),
    };
    let positions = (primitive.attributes.get(&Valid(Semantic::Positions)))
        .ok_or_else(|| Flaw::damaged("a primitive has no POSITION"))?;
    let points = buffers.numbers(*positions, 3)?;
    let points = points.as_chunks::<3>().0;
    let indices = primitive.indices.map(|indices| buffers.numbers(indices, 1)).transpose()?;
    let count = indices.as_ref().map_or(points.len(), |indices| indices.len());
    if !count.is_multiple_of(step) {
        return Err(Flaw::damaged(format!("a list of triangles has {count} corners")));
    }
    let corner = |place: usize| {
        let index = indices.as_ref().map_or(place, |indices| indices[place] as usize);
        points.get(index).map(|point| DVec3::from(*point)).ok_or_else(|| {
            Flaw::damaged(format!("a triangle uses vertex {index} of {}", points.len()))
        })
    };
    (2..count).step_by(step).try_for_each(|last| {
        soup.add([corner(if is_fan { 0 } else { last - 2 })?, corner(last - 1)?, corner(last)?])
    })
}
