//! MagicaVoxel: the outer faces of the visible cubes in the first frame, each cube one unit wide.

use super::{Flaw, Soup, file};
use crate::base::limits;
use crate::space::chunk::{self, EDGE, Mask};
use dot_vox::{Dict, DotVoxData, Model, SceneNode, Voxel};
use glam::{DAffine3, DMat3, DVec3, IVec3, UVec3};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

/// Chunks of cubes, by their coordinates. Models that overlap merge here.
type Cubes = BTreeMap<[i32; 3], Mask>;

/// What the chunks hold. Nodes and layers go by their ids, which the crate does not keep.
#[derive(Default)]
struct Contents {
    models: usize,
    /// By id, the place of each among the crate's.
    nodes: FxHashMap<u32, usize>,
    layers: FxHashMap<u32, usize>,
    layer_chunks: usize,
}

struct Face {
    cube: IVec3,
    axis: usize,
    /// -1 or 1.
    side: i32,
}

pub fn read(bytes: &[u8], soup: &mut Soup) -> Result<(), Flaw> {
    let contents = contents(bytes)?;
    let data = dot_vox::load_bytes(bytes).map_err(Flaw::damaged)?;
    if contents.models != data.models.len()
        || contents.nodes.len() != data.scenes.len()
        || contents.layer_chunks != data.layers.len()
    {
        return Err(Flaw::damaged("a model, a node or a layer is incomplete"));
    }
    let mut cubes = Cubes::new();
    let placements = placements(&data, &contents)?;
    for (model, placed) in &placements {
        for voxel in &model.voxels {
            let cube = place(voxel, placed);
            if cube.abs().max_element() > f64::from(limits::VOXEL_COORDINATE) {
                return Err(Flaw::damaged(format!("a cube is at {cube}")));
            }
            let cube = cube.as_ivec3();
            cubes.entry(chunk::holding(cube).into()).or_default().insert(chunk::index_of(cube));
        }
        if cubes.len() > limits::SOLID_CHUNKS {
            return Err(Flaw::too_many(limits::SOLID_CHUNKS, "chunks of cubes"));
        }
    }
    let faces = outer_faces(&cubes)?;
    let mut colours: FxHashMap<_, _> = faces.iter().map(|face| (face.cube, None)).collect();
    for (model, placed) in &placements {
        for voxel in &model.voxels {
            let colour = data.palette.get(usize::from(voxel.i)).map(|it| [it.r, it.g, it.b]);
            colours.entry(place(voxel, placed).as_ivec3()).and_modify(|known| *known = colour);
        }
    }
    faces.into_iter().try_for_each(|Face { cube, axis, side }| {
        let [next, last] = [1, 2].map(|turn| DVec3::AXES[(axis + turn) % 3]);
        let corner = (cube + side.max(0) * IVec3::AXES[axis]).as_dvec3();
        soup.colour = colours[&cube];
        soup.add_face(&[corner, corner + next, corner + next + last, corner + last])
    })
}

/// The low corner of a cube.
fn place(voxel: &Voxel, placed: &DAffine3) -> DVec3 {
    placed.transform_point3(DVec3::from([voxel.x, voxel.y, voxel.z].map(f64::from)) + 0.5).floor()
}

/// Walks the file's chunks, since the crate passes over a damaged one in silence.
fn contents(bytes: &[u8]) -> Result<Contents, Flaw> {
    let word = |at: usize| {
        let word = bytes.get(at..).and_then(<[u8]>::first_chunk);
        word.map(|word| u32::from_le_bytes(*word) as usize)
    };
    if !bytes.starts_with(b"VOX ") || bytes.get(8..12) != Some(b"MAIN") || word(12) != Some(0) {
        return Err(Flaw::damaged("it does not start as a MagicaVoxel file does"));
    }
    if word(16) != bytes.len().checked_sub(20) {
        let message = format!("its {} bytes are not the length that its header gives", bytes.len());
        return Err(Flaw::damaged(message));
    }
    let mut found = Contents::default();
    let mut at = 20;
    let mut sizes = 0;
    for _ in 0..=limits::MESH_ENTRIES {
        if at >= bytes.len() {
            return Ok(Contents { models: found.models.max(sizes), ..found });
        }
        let unsound = || Flaw::damaged(format!("the chunk at byte {at} is malformed"));
        let length = word(at + 4)
            .filter(|length| word(at + 8) == Some(0) && *length <= bytes.len() - at - 12)
            .ok_or_else(unsound)?;
        match (&bytes[at..at + 4], word(at + 12)) {
            (b"SIZE", _) => sizes += 1,
            (b"XYZI", Some(count)) if length / 4 == count + 1 => found.models += 1,
            (b"nTRN" | b"nGRP" | b"nSHP", Some(id)) if !found.nodes.contains_key(&(id as u32)) => {
                found.nodes.insert(id as u32, found.nodes.len());
            }
            (b"LAYR", Some(id)) => {
                found.layers.insert(id as u32, found.layer_chunks);
                found.layer_chunks += 1;
            }
            (b"XYZI" | b"nTRN" | b"nGRP" | b"nSHP", _) => return Err(unsound()),
            (name, _) if !name.is_ascii() => return Err(unsound()),
            _ => {}
        }
        at += 12 + length;
    }
    Err(Flaw::too_many(limits::MESH_ENTRIES, "chunks"))
}

fn placements<'a>(
    data: &'a DotVoxData,
    contents: &Contents,
) -> Result<Vec<(&'a Model, DAffine3)>, Flaw> {
    // Without a scene, further models are the frames of an animation.
    if data.scenes.is_empty() {
        return Ok(data.models.iter().take(1).map(|model| (model, DAffine3::IDENTITY)).collect());
    }
    let missing = |what, number| Flaw::damaged(format!("it has no {what} {number}"));
    let mut found = Vec::new();
    let mut open = vec![(0, DAffine3::IDENTITY)];
    let mut visits = 0;
    let mut cubes = 0;
    while let Some((number, placed)) = open.pop() {
        visits += 1;
        if visits + open.len() > limits::SHAPES {
            return Err(Flaw::damaged("its nodes contain themselves, or are too many"));
        }
        match &data.scenes[*contents.nodes.get(&number).ok_or_else(|| missing("node", number))?] {
            SceneNode::Transform { attributes, frames, child, layer_id } => {
                let is_hidden = attributes.get("_hidden").is_some_and(|flag| flag == "1")
                    || contents
                        .layers
                        .get(layer_id)
                        .is_some_and(|place| data.layers[*place].hidden());
                let own = frames
                    .first()
                    .map_or(Ok(DAffine3::IDENTITY), |frame| transform(&frame.attributes))?;
                open.extend((!is_hidden).then_some((*child, placed * own)));
            }
            SceneNode::Group { children, .. } => {
                open.extend(children.iter().map(|child| (*child, placed)))
            }
            SceneNode::Shape { models, .. } => {
                let Some(number) = models.first().map(|first| first.model_id) else { continue };
                let model =
                    data.models.get(number as usize).ok_or_else(|| missing("model", number))?;
                let pivot = UVec3::new(model.size.x, model.size.y, model.size.z) / 2;
                found.push((model, placed * DAffine3::from_translation(-pivot.as_dvec3())));
                cubes += model.voxels.len();
                if cubes > limits::VOX_CUBES {
                    return Err(Flaw::too_many(limits::VOX_CUBES, "cubes"));
                }
            }
        }
    }
    Ok(found)
}

/// From a frame's `_r` and `_t`. The crate's own reading panics on a bad `_r`.
fn transform(frame: &Dict) -> Result<DAffine3, Flaw> {
    let unsound =
        |text: &str| Flaw::damaged(format!("`{}` is no turn or shift", file::excerpt(text)));
    let mut placed = DAffine3::IDENTITY;
    if let Some(text) = frame.get("_t") {
        let parts: Option<Vec<i32>> =
            text.split_whitespace().map(|part| part.parse().ok()).collect();
        let parts = parts.and_then(|parts| parts.try_into().ok()).ok_or_else(|| unsound(text))?;
        placed.translation = IVec3::from_array(parts).as_dvec3();
    }
    if let Some(text) = frame.get("_r") {
        // Two bits for the column of each of the first two rows, then a sign for each row.
        let bits: usize = text.parse().map_err(|_| unsound(text))?;
        let first = bits & 3;
        let second = bits >> 2 & 3;
        if first == second || first.max(second) == 3 {
            return Err(unsound(text));
        }
        let row = |row: usize, column: usize| {
            if bits >> (4 + row) & 1 == 0 { DVec3::AXES[column] } else { -DVec3::AXES[column] }
        };
        placed.matrix3 =
            DMat3::from_cols(row(0, first), row(1, second), row(2, 3 - first - second)).transpose();
    }
    Ok(placed)
}

fn outer_faces(cubes: &Cubes) -> Result<Vec<Face>, Flaw> {
    let mut faces = Vec::new();
    for (coordinate, mask) in
        cubes.iter().map(|(coordinate, mask)| (IVec3::from(*coordinate), *mask))
    {
        for (axis, side) in (0..3).flat_map(|axis| [(axis, -1), (axis, 1)]) {
            let beyond = cubes.get(&(coordinate + side * IVec3::AXES[axis]).to_array());
            let beyond =
                beyond.map_or(Mask::EMPTY, |beyond| beyond.shifted(axis, side * (EDGE - 1)));
            mask.without(mask.shifted(axis, -side).or(beyond)).for_each(|index| {
                faces.push(Face { cube: coordinate * EDGE + chunk::offset_of(index), axis, side });
            });
        }
        if 2 * faces.len() > limits::TRIANGLES {
            return Err(Flaw::too_many(limits::TRIANGLES, "triangles"));
        }
    }
    Ok(faces)
}
