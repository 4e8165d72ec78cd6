use super::samples::{self, group, model, shift, vox};
use super::*;
use crate::base::math::{Key, Stream};
use serde_json::json;

#[test]
fn a_file_cut_anywhere_is_refused_by_name_unless_it_is_still_whole() {
    for (name, bytes) in samples::all() {
        for length in (0..bytes.len()).rev().step_by(3) {
            // An OBJ that is cut between two lines is a sound file of fewer faces.
            if name == "box.obj" && bytes[..length].ends_with(b"\n") {
                continue;
            }
            match read(name, &bytes[..length]) {
                Ok(_) => assert!(bytes[length..].trim_ascii().is_empty(), "{name} cut at {length}"),
                Err(flaw) => assert!(flaw.message.contains(name), "{}", flaw.message),
            }
        }
    }
}

#[test]
fn changed_bytes_give_a_mesh_or_an_error_and_never_a_panic() {
    for (name, bytes) in samples::all() {
        let is_refused = |trial: &u64| {
            let mut bytes = bytes.clone();
            let key = Key::new(*trial, Stream::Scene);
            let draw =
                |number: u64, below: usize| (key.with(number).fine_unit() * below as f64) as usize;
            for change in 0..=trial % 3 {
                let place = draw(2 * change, bytes.len());
                bytes[place] = b"\x00\x01\x7f\xff09- \n"[draw(2 * change + 1, 9)];
            }
            read(name, bytes).is_err_and(|flaw| flaw.message.contains(name))
        };
        assert!((0..500).filter(is_refused).count() > 5, "{name}");
    }
}

#[test]
fn an_error_names_the_cause() {
    let ply = |counts: &str, body: &str| {
        format!(
            "ply\nformat ascii 1.0\nelement vertex {counts}\nproperty float x\nproperty float y\nproperty float z\nelement face 1\nproperty list uint int vertex_indices\nend_header\n0 0 0\n1 0 0\n0 1 0\n{body}\n"
        )
    };
    let cube = model([1; 3], &[[0; 3]]);
    let cases: [(&str, Vec<u8>, &str); 15] = [
        ("empty.obj", vec![], "it is empty"),
        ("model.fbx", vec![1], "extension"),
        ("pointer.glb", "version https://git-lfs.github.com/spec/v1".into(), "Git LFS"),
        ("comma.obj", "v 0 0 0\n\nv 1,5 0 0\nv 0 1 0\nf 1 2 3\n".into(), "line 3"),
        ("index.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 9\n".into(), "not among its 3"),
        ("nan.obj", "v 0 0 0\nv nan 0 0\nv 0 1 0\nf 1 2 3\n".into(), "NaN"),
        ("cloud.obj", "v 0 0 0\n".into(), "no surface"),
        (
            "vast.stl",
            [vec![0; 80], vec![255; 54]].concat(),
            "promises 4294967295 triangles but holds 1",
        ),
        (
            "word.stl",
            samples::text_stl().replacen("vertex 2", "vertex two", 1).into(),
            "`vertex two",
        ),
        ("vast.ply", ply("4000000000", "3 0 1 2").into(), "too short"),
        ("list.ply", ply("3", "4000000000 0 1 2").into(), "line 13"),
        ("index.ply", ply("3", "3 0 1 3").into(), "face 1"),
        ("more.ply", ply("3", "3 0 1 2\n3 2 1 0").into(), "more than its header"),
        ("loop.vox", vox(&[cube.clone(), group(0, &[0])]), "contain themselves"),
        ("turn.vox", vox(&[cube, shift(0, 0, "_r", "0")]), "no turn"),
    ];
    for (name, bytes, cause) in cases {
        let message = complaint(name, bytes);
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn the_last_triangle_within_the_limit_has_room_and_the_next_has_none() {
    let mut soup = crate::import::mesh::Soup::default();
    soup.add([DVec3::X, DVec3::Y, DVec3::Z]).unwrap();
    assert!(soup.reserve(crate::base::limits::TRIANGLES).is_err());
    assert!(soup.reserve(crate::base::limits::TRIANGLES - 1).is_ok());
}

#[test]
fn a_gltf_that_points_astray_says_where() {
    for (pointer, value, cause) in [
        ("/nodes/1", json!({ "children": [0] }), "contains itself"),
        ("/nodes/1/mesh", json!(5), "no mesh 5"),
        ("/meshes/0/primitives/0/attributes/POSITION", json!(9), "no accessor 9"),
        ("/accessors/0/count", json!(37), "past the end"),
        ("/accessors/0/count", json!(4_000_000_000u64), "over 10000000 triangles"),
        ("/accessors/0/count", json!(30), "vertex 30 of 30"),
        ("/accessors/1/count", json!(35), "35 corners"),
        ("/buffers/0/uri", json!("absent.bin"), "absent.bin"),
        ("/buffers/0/uri", json!("../other.bin"), "outside the mesh's folder"),
        ("/extensionsRequired", json!(["KHR_draco_mesh_compression"]), "KHR_draco"),
    ] {
        let mut gltf = samples::gltf();
        gltf["extensionsRequired"] = json!(["KHR_texture_transform"]);
        *gltf.pointer_mut(pointer).unwrap() = value;
        let message = complaint("astray.gltf", gltf.to_string());
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
#[ignore = "takes a quarter of a billion cubes"]
fn a_vox_file_is_refused_for_too_many_cubes() {
    let block: Vec<_> =
        (0..1u32 << 18).map(|i| [i, i >> 6, i >> 12].map(|it| it as u8 & 63)).collect();
    let copies =
        |count| vox(&[model([64; 3], &block), group(0, &vec![1; count]), samples::shape(1)]);
    assert!(read("few.vox", copies(1024)).is_ok());
    assert!(complaint("many.vox", copies(1025)).contains("268435456 cubes"));
}

#[test]
fn a_vox_file_is_refused_for_a_cube_too_far() {
    let at = |x: u32| {
        vox(&[model([1; 3], &[[0; 3]]), shift(0, 1, "_t", &format!("{x} 0 0")), samples::shape(1)])
    };
    assert!(read("near.vox", at(1 << 30)).is_ok());
    assert!(complaint("far.vox", at((1 << 30) + 1)).contains("a cube is at"));
}
