//! Valid files that are not written in the plainest way.

use super::samples::{self, chunk, group, model, shape, shift, vox, words};
use super::*;
use crate::import::mesh::span_in_words;
use base64::Engine;
use serde_json::{Value, json};

fn text_ply() -> String {
    String::from_utf8(samples::ply("ascii", None)).unwrap()
}

/// Adds an accessor with a buffer of its own, and gives its place.
fn add_accessor(gltf: &mut Value, shape: &str, width: usize, numbers: &[f32]) -> usize {
    let bytes: Vec<_> = numbers.iter().flat_map(|number| number.to_le_bytes()).collect();
    let uri = format!("data:;base64,{}", base64::engine::general_purpose::STANDARD.encode(&bytes));
    let mut push = |key: &str, value| {
        let list = gltf[key].as_array_mut().unwrap();
        list.push(value);
        list.len() - 1
    };
    let buffer = push("buffers", json!({ "uri": uri, "byteLength": bytes.len() }));
    let view = push("bufferViews", json!({ "buffer": buffer, "byteLength": bytes.len() }));
    let count = numbers.len() / width;
    push(
        "accessors",
        json!({ "bufferView": view, "componentType": 5126, "count": count, "type": shape }),
    )
}

#[test]
fn a_mesh_far_from_the_origin_keeps_every_digit() {
    let corners = ["7654321.01 0 0", "7654323.01 0 0", "7654321.01 3 4"];
    let lines = |start: &str| corners.map(|corner| format!("{start}{corner}\n")).concat();
    let header = text_ply().split_inclusive("end_header\n").next().unwrap().to_owned();
    let mut moved = samples::gltf();
    moved["nodes"][0]["translation"] = json!([7_654_321.01, 0, 0]);
    let mut by_matrix = samples::gltf();
    by_matrix["nodes"][1]["matrix"] =
        json!([1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 7_654_321.01, 0, 0, 1]);
    for (name, text) in [
        ("a.obj", lines("v ") + "f 1 2 3\n"),
        (
            "a.stl",
            format!("solid\nfacet\nouter loop\n{}endloop\nendfacet\nendsolid", lines("vertex ")),
        ),
        ("a.ply", header.replace(" 36", " 3").replace(" 12", " 1") + &lines("") + "3 0 1 2\n"),
        ("a.gltf", moved.to_string()),
        ("b.gltf", by_matrix.to_string()),
    ] {
        let bounds = read(name, text).unwrap().triangles.bounds();
        assert_eq!(bounds.low.x, 7_654_321.01, "{name}");
        assert_eq!(span_in_words(bounds), "[7654321.01, 0, 0] to [7654323.01, 3, 4]", "{name}");
    }
}

#[test]
fn a_gltf_may_hold_what_adds_no_surface() {
    let changes: [fn(&mut Value); 6] = [
        |gltf| gltf["scenes"] = json!([{ "nodes": [0] }, {}]),
        |gltf| gltf["nodes"][0]["extras"] = json!(7),
        |gltf| gltf["meshes"][0]["extras"] = json!(["a"]),
        |gltf| gltf["bufferViews"][1]["byteOffset"] = json!(4.32e2),
        |gltf| gltf["nodes"][1]["mesh"] = json!(0.0),
        |gltf| {
            let primitives = gltf["meshes"][0]["primitives"].as_array_mut().unwrap();
            primitives.insert(0, json!({ "attributes": { "COLOR_0": 0 } }));
        },
    ];
    for change in changes {
        let mut gltf = samples::gltf();
        change(&mut gltf);
        assert_eq!(filled(&read("a.gltf", gltf.to_string()).unwrap()), THE_BOX, "{gltf}");
    }
    let mut glb = [samples::glb(), words(&[4]), b"XTRAnote".into()].concat();
    let length = words(&[glb.len() as u32]);
    glb[8..12].copy_from_slice(&length);
    assert_eq!(filled(&read("a.glb", glb).unwrap()), THE_BOX);
}

#[test]
fn a_skinned_mesh_is_placed_by_its_joints_and_not_by_its_node() {
    let mut gltf = samples::gltf();
    let mut inverses = [glam::Mat4::IDENTITY; 2];
    inverses[1].w_axis.y = -4.0;
    let inverses =
        add_accessor(&mut gltf, "MAT4", 16, &inverses.map(|it| it.to_cols_array()).concat());
    let which = add_accessor(&mut gltf, "VEC4", 4, &[0.0, 1.0, 0.0, 0.0].repeat(36));
    let weights = add_accessor(&mut gltf, "VEC4", 4, &[0.5, 0.5, 0.0, 0.0].repeat(36));
    gltf["meshes"][0]["primitives"][0]["attributes"] =
        json!({ "POSITION": 0, "JOINTS_0": which, "WEIGHTS_0": weights });
    gltf["skins"] = json!([{ "joints": [2, 3], "inverseBindMatrices": inverses }]);
    gltf["nodes"] = json!([
        { "children": [1, 2], "translation": [0, 0, 7] },
        { "mesh": 0, "skin": 0, "translation": [-50, 0, 0], "scale": [3, 3, 3] },
        { "children": [3] },
        { "translation": [0, 10, 0] },
    ]);
    assert_eq!(filled(&read("a.gltf", gltf.to_string()).unwrap()), (24, [0, 3, 7], [2, 6, 11]));
}

#[test]
fn what_a_ply_does_not_need_may_be_anything() {
    let with_property = |name: &str, value: &str| {
        let text =
            text_ply().replace("element face", &format!("property float {name}\nelement face"));
        let is_vertex =
            |line: &str| line.split(' ').filter_map(|it| it.parse::<u8>().ok()).count() == 3;
        let lines =
            text.lines().map(|it| format!("{it} {}\n", if is_vertex(it) { value } else { "" }));
        lines.collect::<String>()
    };
    for text in [
        with_property("ny", "-nan(ind)"),
        with_property("confidence", "+Inf"),
        with_property("C2M signed distance (m)", "1.#QNAN"),
        text_ply().replace("\n2 ", "\n2. ").replace("\n0 ", "\n.0 "),
        text_ply().replace("element vertex", "Made with Scanner 2\nobj_info 7\nelement vertex"),
        text_ply().replace("face 12", "face 13") + "2 0 1\n",
    ] {
        assert_eq!(filled(&read("a.ply", &text).unwrap()), THE_BOX, "{text}");
    }
}

#[test]
fn a_ply_may_hold_triangle_strips() {
    let header = "ply\nformat binary_little_endian 1.0\nelement tristrips 1\n\
        property list int short vertex_indices\nelement vertex 6\nproperty char x\nproperty char y\n\
        property char z\nend_header\n";
    let strips = [0i16, 1, 2, 3, -1, 2, 3, 4, 4, 3, 5].map(i16::to_le_bytes).concat();
    let vertices = [-4i8, 0, 0, -4, 4, 0, 0, 0, 0, 0, 4, 0, 4, 0, 0, 4, 4, 0].map(|it| it as u8);
    let mesh =
        read("a.ply", [header.as_bytes(), &words(&[11]), &strips, &vertices].concat()).unwrap();
    assert_eq!((mesh.triangle_count(), solids(&mesh, false).voxel_count()), (4, 32));
}

#[test]
fn a_binary_stl_may_be_padded() {
    assert_eq!(
        filled(&read("a.stl", [samples::binary_stl(), vec![0; 340]].concat()).unwrap()),
        THE_BOX
    );
}

#[test]
fn vox_layers_and_nodes_go_by_their_ids() {
    let layer = |id, hidden: &str| {
        let parts =
            [&words(&[id, 1, 7])[..], b"_hidden", &words(&[1]), hidden.as_bytes(), &[255; 4]];
        chunk("LAYR", &parts.concat())
    };
    let on_layer = |mut node: Vec<u8>, layer: u8| {
        // After the chunk's header, the id, the attributes, the child and a reserved word.
        node[28] = layer;
        node
    };
    let file = vox(&[
        model([1; 3], &[[0; 3]]),
        shape(40),
        on_layer(shift(30, 40, "_t", "9 0 0"), 0),
        on_layer(shift(20, 40, "_t", "5 0 0"), 3),
        group(0, &[20, 30]),
        layer(3, "0"),
        layer(0, "1"),
    ]);
    assert_eq!(filled(&read("a.vox", file).unwrap()), (1, [5, 0, 0], [6, 1, 1]));
}

#[test]
fn a_whole_file_that_cannot_be_used_is_not_called_damaged() {
    let cloud = "ply\nformat ascii 1.0\nelement vertex 1\nproperty float x\nproperty float y\n\
        property float z\nend_header\n1 2 3";
    for (name, text, cause) in [
        (
            "a.gltf",
            r#"{ "asset": { "version": "2.0" }, "scenes": [{ "name": "A" }] }"#.into(),
            "no surface",
        ),
        ("a.gltf", r#"{ "asset": { "version": "1.0" }, "nodes": {} }"#.into(), "glTF 1"),
        ("a.ply", cloud.into(), "no surface"),
        ("a.ply", text_ply().replace("float z", "float height"), "no property `z`"),
        ("a.stl", samples::text_stl().replace("vertex 2", "vertex 2,5"), "decimal commas"),
    ] {
        let Err(Flaw { message, hint }) = read(name, text) else { panic!("{cause}") };
        let said = format!("{message}: {hint}");
        assert!(said.contains(cause) && !said.contains("damaged"), "{said}");
    }
}
