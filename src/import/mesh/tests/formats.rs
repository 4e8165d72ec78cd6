use super::samples::{self, group, model, shape, shift, vox};
use super::*;
use serde_json::json;

#[test]
fn every_format_gives_the_same_box_and_knows_its_own_up() {
    for (name, bytes) in samples::all() {
        let mesh = read(name, bytes).unwrap();
        assert_eq!(filled(&mesh), THE_BOX, "{name}");
        assert_eq!(mesh.triangle_count(), if name == "box.vox" { 0 } else { 12 }, "{name}");
        assert_eq!(mesh.up == Up::Y, ["box.obj", "box.gltf", "box.GLB"].contains(&name), "{name}");
    }
}

#[test]
fn text_reads_the_same_however_an_editor_saved_it() {
    for (name, bytes) in samples::all() {
        let Some(text) = String::from_utf8(bytes).ok().filter(|text| !text.contains('\0')) else {
            continue;
        };
        let wide = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        let respelt = [
            format!("\u{feff}{text}"),
            text.replace('\n', "\r\n"),
            text.replace('\n', "\r"),
            text.replace('\n', " \n\n  "),
            text.replace(' ', "\t"),
            text.trim_end().into(),
        ];
        for bytes in respelt.map(String::into_bytes).into_iter().chain([wide]) {
            assert_eq!(filled(&read(name, bytes).unwrap()), THE_BOX, "{name}");
        }
    }
}

#[test]
fn an_obj_face_may_be_concave_continued_and_counted_from_the_end() {
    let ell = b"# caf\xe9\nv 12 4 0\nv 4 4 0 # inner\nv 4 12 0 1 0 0\nv -4 12 0\nv -4 -4 0\nv 12 -4 0\nl 1 3\nf -6 -5 -4 \\\n -3 -2 -1\n";
    let mesh = read("ell.obj", ell).unwrap();
    assert_eq!((mesh.triangle_count(), solids(&mesh, false).voxel_count()), (4, 192));
}

#[test]
fn every_solid_of_a_text_stl_is_read() {
    let second = samples::text_stl().replace("vertex ", "vertex 1").to_uppercase();
    let mesh = read("two.stl", format!("{}\n{second}", samples::text_stl())).unwrap();
    assert_eq!(filled(&mesh), (48, [0; 3], [12, 3, 4]));
}

#[test]
fn gltf_nodes_nest_and_share_a_mesh() {
    let mut gltf = samples::gltf();
    let half = std::f64::consts::FRAC_1_SQRT_2;
    gltf["nodes"] = json!([
        { "children": [1, 2], "translation": [100, 0, 0], "rotation": [0, 0, half, half] },
        { "mesh": 0, "translation": [10, 0, 0], "scale": [2, 1, 1] },
        { "mesh": 0, "matrix": [-1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 5, 1] },
        { "mesh": 0, "name": "in no scene" },
    ]);
    let mesh = read("nested.gltf", gltf.to_string()).unwrap();
    assert_eq!((mesh.triangle_count(), filled(&mesh)), (24, (72, [97, -2, 0], [100, 14, 9])));
}

#[test]
fn gltf_instances_and_sparse_accessors_are_written_out() {
    let mut gltf = samples::gltf();
    // Two shifts, both zero but for the first, which is the box's far corner.
    let far = samples::positions()
        .chunks(12)
        .position(|corner| corner == [2f32, 3.0, 4.0].map(f32::to_le_bytes).concat());
    let sparse = json!({
        "count": 1,
        "indices": { "bufferView": 1, "componentType": 5121 },
        "values": { "bufferView": 0, "byteOffset": 12 * far.unwrap() },
    });
    let shifts = json!({ "componentType": 5126, "count": 2, "type": "VEC3", "sparse": sparse });
    gltf["accessors"].as_array_mut().unwrap().push(shifts);
    gltf["nodes"][1]["extensions"] =
        json!({ "EXT_mesh_gpu_instancing": { "attributes": { "TRANSLATION": 2 } } });
    assert_eq!(filled(&read("copies.gltf", gltf.to_string()).unwrap()), (48, [0; 3], [4, 6, 8]));
}

#[test]
fn gltf_strips_and_fans_are_triangles_and_lines_are_not() {
    let count = |mode: u32| {
        let mut gltf = samples::gltf();
        gltf["meshes"][0]["primitives"][0]["mode"] = mode.into();
        read("modes.gltf", gltf.to_string()).ok().map(|mesh| mesh.triangle_count())
    };
    assert_eq!([1, 4, 5, 6].map(count), [None, Some(12), Some(34), Some(34)]);
}

#[test]
fn vox_models_are_placed_and_turned_and_merge_where_they_overlap() {
    let bar = model([4, 1, 1], &[[0, 0, 0], [1, 0, 0], [2, 0, 0], [3, 0, 0]]);
    assert_eq!(
        filled(&read("bare.vox", vox(std::slice::from_ref(&bar))).unwrap()),
        (4, [0; 3], [4, 1, 1])
    );
    // 17 is a quarter turn about z.
    let nodes = [shift(0, 1, "_t", "8 0 5"), group(1, &[2, 3]), shift(2, 3, "_r", "17"), shape(3)];
    let cross = read("cross.vox", vox(&[bar, nodes.concat()])).unwrap();
    assert_eq!(filled(&cross), (7, [6, -2, 5], [10, 2, 6]));
}
