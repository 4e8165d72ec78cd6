use super::*;
use crate::base::diagnostic::{Error, Sources};
use crate::base::pool::Pool;
use crate::scene::{Change, Document, Scene};

/// A scene in a folder that holds `box.obj`, the same with no lid, and a glTF with its buffer.
fn scene(text: &str) -> (TempDir, Result<Scene, Error>) {
    let folder = TempDir::new().unwrap();
    let mut gltf = samples::gltf();
    gltf["buffers"][0]["uri"] = "box%20data.bin".into();
    let files = [
        ("box.obj", samples::obj().into_bytes()),
        ("open.obj", samples::obj().replace("f 3", "# 3").into()),
        ("box.gltf", gltf.to_string().into()),
        ("box data.bin", [samples::positions(), (0..36).collect()].concat()),
    ];
    files.iter().for_each(|(name, bytes)| fs::write(folder.path().join(name), bytes).unwrap());
    let mut sources = Sources::default();
    let file = sources.add(folder.path().join("scene.toml").display().to_string(), text);
    let document = Document::parse(&sources, file).unwrap();
    (folder, Scene::read(sources, document))
}

fn scanned(size: &str, solid: &str) -> Result<Solids, Error> {
    let groups = "groups.crate = { mesh = 'box.obj', up = 'z' }";
    let text = format!("world.size = {size}\n{groups}\nsolids = [{{ {solid} }}]");
    scene(&text).1?.scan_solids(&Pool::serial())
}

#[test]
fn a_mesh_is_placed_cut_and_nested_like_any_shape() {
    for (solid, voxels, low, high) in [
        ("mesh = 'box.obj', fill = true, at = [9, 9, 9]", 24, [9, 5, 9], [11, 9, 12]),
        ("mesh = 'box.gltf', fill = true, up = 'z', scale = 2", 192, [0; 3], [4, 6, 8]),
        ("mesh = 'box.obj', fill = true, scale = [1, 1, 2], rotate = 90", 48, [0; 3], [4, 2, 6]),
        ("group = 'crate', at = [0.25, 0.25, 0.25]", 24 - 6 + 12 + 8 + 6, [0; 3], [3, 4, 5]),
        (
            "shape = 'box', size = [8, 8, 8], children = [{ group = 'crate', cut = true }]",
            40,
            [0; 3],
            [4; 3],
        ),
        (
            "shape = 'box', size = [8, 8, 8], children = [{ mesh = 'box.obj', up = 'z', cut = true }]",
            40,
            [0; 3],
            [4; 3],
        ),
        // A child is in the scene's axes, whichever is up in its parent's file.
        (
            "mesh = 'box.obj', fill = true, at = [0, 4, 0], children = [{ shape = 'box', size = [9, 9, 2], cut = true }]",
            16,
            [0, 0, 1],
            [2, 4, 3],
        ),
    ] {
        let solids = scanned("[20, 20, 20]", solid).unwrap();
        let corners =
            [solids.extent().low, solids.extent().high].map(|corner| corner.as_ivec3().to_array());
        assert_eq!((solids.voxel_count(), corners), (voxels, [low, high]), "{solid}");
    }
}

#[test]
fn a_mesh_that_yields_no_voxel_names_the_likely_cause() {
    for (size, keys, cause) in [
        ("[20, 20, 20]", "scale = 0.001, at = [5, 5, 5]", "the scale is"),
        ("[20, 20, 20]", "scale = 1000, up = 'z', at = [-50, -50, -50]", "the scale is"),
        ("[20, 20, 20]", "at = [5, -1, 5]", "the up axis is"),
        ("[20, 20, 20]", "at = [50, 5, 5]", "the position is"),
        ("[20, 20]", "at = [5, 50]", "slice at z = 0"),
    ] {
        let error = scanned(size, &format!("mesh = 'box.obj', {keys}")).err().unwrap().to_string();
        assert!(error.contains("box.obj yields no voxel") && error.contains(cause), "{error}");
    }
}

#[test]
fn a_misused_mesh_is_refused_at_its_line() {
    for (solid, cause) in [
        ("mesh = 'open.obj', fill = true", "too open to fill"),
        ("mesh = 'absent.obj'", "absent.obj"),
        ("mesh = 'box.obj', up = 'x'", "no up axis `x`"),
        ("mesh = 'box.obj', shape = 'sphere', radius = 1", "do not go together"),
        (
            "mesh = 'box.obj', children = [{ mesh = 'box.obj', cut = true, fill = false }]",
            "cut nothing",
        ),
    ] {
        let error = scanned("[20, 20, 20]", solid).err().unwrap().to_string();
        assert!(error.contains(cause) && error.contains("scene.toml:3:"), "{error}");
    }
}

#[test]
fn a_scene_lists_its_files_and_never_reads_them_again() {
    let (folder, scene) =
        scene("solids = [{ mesh = 'box.obj' }, { mesh = 'box.gltf' }, { mesh = './box.obj' }]");
    let mut scene = scene.unwrap();
    assert_eq!(
        scene.data_files,
        ["box data.bin", "box.gltf", "box.obj"].map(|name| folder.path().join(name))
    );
    assert_eq!(scene.solids[0].shape, scene.solids[2].shape, "one file is one mesh");
    scene.data_files.iter().for_each(|path| fs::remove_file(path).unwrap());

    let [harmless, new_mesh] = ["run.ticks=5", "solids=[{ mesh = 'open.obj' }]"]
        .map(|change| Change::parse(&mut scene.sources, "--set", change).unwrap());
    assert_eq!(scene.changed(&[harmless]).unwrap().solids, scene.solids);
    assert!(scene.changed(&[new_mesh]).err().unwrap().to_string().contains("new mesh"));
}
