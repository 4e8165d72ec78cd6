//! One box, from the origin to (2, 3, 4), written in every format.

use crate::space::{Triangle, tests::meshes::box_faces};
use base64::Engine;
use serde_json::{Value, json};

fn triangles() -> Vec<Triangle> {
    box_faces([1.0, 1.5, 2.0], [2.0, 3.0, 4.0])
}

fn corners() -> impl Iterator<Item = [f32; 3]> {
    triangles().into_iter().flatten().map(|corner| corner.as_vec3().into())
}

pub fn words(numbers: &[u32]) -> Vec<u8> {
    numbers.iter().flat_map(|number| number.to_le_bytes()).collect()
}

pub fn all() -> Vec<(&'static str, Vec<u8>)> {
    let cubes: Vec<_> = (0..24).map(|cube| [cube % 2, cube / 2 % 3, cube / 6]).collect();
    vec![
        ("box.obj", obj().into()),
        ("text.STL", text_stl().into()),
        ("binary.stl", binary_stl()),
        ("text.ply", ply("ascii", None)),
        ("little.ply", ply("binary_little_endian", Some(u32::to_le_bytes))),
        ("big.Ply", ply("binary_big_endian", Some(u32::to_be_bytes))),
        ("box.gltf", gltf().to_string().into()),
        ("box.GLB", glb()),
        ("box.vox", vox(&[model([2, 3, 4], &cubes), shift(0, 1, "_t", "1 1 2"), shape(1)])),
    ]
}

pub fn obj() -> String {
    let points = corners().map(|[x, y, z]| format!("v {x} {y} {z}\n"));
    let faces =
        (0..12).map(|face| format!("f {}/1 {}/1 {}/1\n", 3 * face + 1, 3 * face + 2, 3 * face + 3));
    ["mtllib absent.mtl\nusemtl none\nvt 0\n".into()]
        .into_iter()
        .chain(points)
        .chain(faces)
        .collect()
}

pub fn text_stl() -> String {
    let facet = |triangle: Triangle| {
        let corners =
            triangle.map(|corner| format!("  vertex {} {} {}\n", corner.x, corner.y, corner.z));
        format!("facet normal nan nan nan\n outer loop\n{} endloop\nendfacet\n", corners.concat())
    };
    format!("solid\n{}endsolid", triangles().into_iter().map(facet).collect::<String>())
}

pub fn binary_stl() -> Vec<u8> {
    let mut bytes = [format!("{:79}\n", "solid in name only").as_bytes(), &words(&[12])].concat();
    for triangle in positions().chunks(36) {
        bytes.extend([&[0; 12], triangle, &[0; 2]].concat());
    }
    bytes
}

pub fn ply(format: &str, word: Option<fn(u32) -> [u8; 4]>) -> Vec<u8> {
    let mut bytes = format!(
        "ply\nformat {format} 1.0\nelement vertex 36\nproperty float x\nproperty float y\nproperty float z\n\
         element face 12\nproperty list int int vertex_indices\nend_header\n"
    )
    .into_bytes();
    for [x, y, z] in corners() {
        let binary = word.map(|word| [x, y, z].map(f32::to_bits).map(word).concat());
        bytes.extend(binary.unwrap_or(format!("{x} {y} {z}\n").into()));
    }
    for first in (0..36).step_by(3) {
        let binary = word.map(|word| [3, first, first + 1, first + 2].map(word).concat());
        bytes.extend(binary.unwrap_or(format!("3 {first} {} {}\n", first + 1, first + 2).into()));
    }
    bytes
}

pub fn positions() -> Vec<u8> {
    corners().flatten().flat_map(f32::to_le_bytes).collect()
}

pub fn gltf() -> Value {
    let data =
        base64::engine::general_purpose::STANDARD.encode([positions(), (0..36).collect()].concat());
    json!({
        "asset": { "version": "2.0" },
        "scenes": [{ "nodes": [0] }],
        "nodes": [{ "children": [1] }, { "mesh": 0 }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 }, "indices": 1, "material": 7 }] }],
        "accessors": [
            { "bufferView": 0, "componentType": 5126, "count": 36, "type": "VEC3" },
            { "bufferView": 1, "componentType": 5121, "count": 36, "type": "SCALAR" },
        ],
        "bufferViews": [
            { "buffer": 0, "byteLength": 432, "byteStride": 12 },
            { "buffer": 0, "byteOffset": 432, "byteLength": 36 },
        ],
        "buffers": [{ "byteLength": 468, "uri": format!("data:application/octet-stream;base64,{data}") }],
        "images": [{ "uri": "absent.png" }],
    })
}

pub fn glb() -> Vec<u8> {
    let mut json = gltf();
    json["buffers"] = json!([{ "byteLength": 468 }]);
    let text = format!("{:800}", json.to_string());
    let header = words(&[2, 28 + 800 + 468, 800]);
    let parts: [&[u8]; 7] =
        [b"glTF", &header, b"JSON", text.as_bytes(), &words(&[468]), b"BIN\0", &positions()];
    parts.concat().into_iter().chain(0..36).collect()
}

pub fn chunk(name: &str, content: &[u8]) -> Vec<u8> {
    [name.as_bytes(), &words(&[content.len() as u32, 0]), content].concat()
}

pub fn vox(chunks: &[Vec<u8>]) -> Vec<u8> {
    let chunks = chunks.concat();
    [&b"VOX "[..], &words(&[150]), b"MAIN", &words(&[0, chunks.len() as u32]), &chunks].concat()
}

pub fn model(size: [u32; 3], cubes: &[[u8; 3]]) -> Vec<u8> {
    let mut content = words(&[cubes.len() as u32]);
    content.extend(cubes.iter().flat_map(|[x, y, z]| [*x, *y, *z, 1]));
    [chunk("SIZE", &words(&size)), chunk("XYZI", &content)].concat()
}

/// A transform node whose one frame has one entry.
pub fn shift(number: u32, child: u32, key: &str, value: &str) -> Vec<u8> {
    let text = |text: &str| [&words(&[text.len() as u32]), text.as_bytes()].concat();
    chunk("nTRN", &[words(&[number, 0, child, u32::MAX, 0, 1, 1]), text(key), text(value)].concat())
}

pub fn group(number: u32, children: &[u32]) -> Vec<u8> {
    chunk("nGRP", &[words(&[number, 0, children.len() as u32]), words(children)].concat())
}

/// A node that shows the first model.
pub fn shape(number: u32) -> Vec<u8> {
    chunk("nSHP", &words(&[number, 0, 1, 0, 0]))
}
