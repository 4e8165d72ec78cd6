//! Users' meshes, as figures and as sets.

use super::Home;
use super::files::glb;
use super::pictures::{blob, png};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;
use std::fs;

/// A triangle that stands across the view of [`CAMERA`], with z up.
const CORNERS: [[f32; 3]; 3] = [[2.0, 5.0, 2.0], [8.0, 5.0, 2.0], [5.0, 5.0, 8.0]];
/// From 10 m, with 90° to 200 pixels, a metre is 10 pixels.
const CAMERA: &str = "cameras.c = { at = [5, -5, 5], towards = [5, 5, 5], angle = '90deg' }";
const MATERIALS: &str = "newmtl red\nKd 1 0 0\nnewmtl green\nKd 0 1 0\n";

fn picture(home: &Home, rest: &str) -> (usize, Vec<[u8; 3]>) {
    home.write("m.toml", &format!("world.size = [10, 10, 10]\nrun.ticks = 4\n{CAMERA}\n{rest}"));
    home.ok("render m.toml -o m.png --width 200 --height 200");
    png(home.read("m.png"))
}

/// The colour that an export gives the one mesh of a set, if its faces are alike.
fn exported_colour(home: &Home, file: &str) -> Vec<i64> {
    home.write("m.toml", &format!("run.ticks = 1\nsolids = [{{ mesh = '{file}', up = 'z' }}]"));
    home.ok("export m.toml -o m.glb");
    let root = glb(home, "m.glb");
    let material = root["materials"].as_array().unwrap().iter().find(|it| it["name"] == "mesh_0");
    let colour = material.unwrap()["pbrMetallicRoughness"]["baseColorFactor"].as_array().unwrap();
    colour[..3].iter().map(|light| (100.0 * light.as_f64().unwrap()).round() as i64).collect()
}

fn vertices(prefix: &str, suffix: &str) -> String {
    CORNERS.map(|[x, y, z]| format!("{prefix}{x} {y} {z} {suffix}\n")).concat()
}

/// Its top row is red, and its bottom row blue.
fn texture() -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, 1, 2);
    encoder.set_color(png::ColorType::Rgb);
    encoder.write_header().unwrap().write_image_data(&[255, 0, 0, 0, 0, 255]).unwrap();
    bytes
}

fn gltf(material: serde_json::Value, image: &str) -> String {
    let numbers = [CORNERS.as_flattened(), &[0.1; 6]].concat();
    let bytes: Vec<_> = numbers.iter().flat_map(|number| number.to_le_bytes()).collect();
    let accessor = |shape: &str, start: u8| json!({ "bufferView": 0, "byteOffset": start, "componentType": 5126, "count": 3, "type": shape });
    let primitive = json!({ "attributes": { "POSITION": 0, "TEXCOORD_0": 1 }, "material": 0 });
    let root = json!({
        "asset": { "version": "2.0" },
        "nodes": [{ "mesh": 0 }],
        "meshes": [{ "primitives": [primitive] }],
        "materials": [{ "pbrMetallicRoughness": material }],
        "textures": [{ "source": 0 }],
        "images": [{ "uri": image }],
        "accessors": [accessor("VEC3", 0), accessor("VEC2", 36)],
        "bufferViews": [{ "buffer": 0, "byteLength": 60 }],
        "buffers": [{ "uri": format!("data:;base64,{}", BASE64_STANDARD.encode(bytes)) }],
    });
    root.to_string()
}

#[test]
fn each_format_gives_its_colours_and_a_fault_in_those_is_no_error() {
    let home = Home::new();
    fs::write(home.path("a b.png"), texture()).unwrap();
    home.write("a b.mtl", &format!("{MATERIALS}newmtl skin\nKd 0.6 0.6 0.6\nmap_Kd a b.png\n"));
    let obj = |material: &str| {
        let head = format!("mtllib a b.mtl\nusemtl {material}\nvt 0.1 0.1\n");
        head + &vertices("v ", "") + "f 1/1 2/1 3/1\n"
    };
    let ply = |of_vertex: &str, of_face: &str, body: String| {
        format!(
            "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\n\
             property float z\n{of_vertex}element face 1\nproperty list uchar int vertex_indices\n\
             {of_face}end_header\n{body}"
        )
    };
    let rgb = "property uchar red\nproperty uchar green\nproperty uchar blue\n";
    let textured = json!({ "baseColorFactor": [0.5, 1, 1, 1], "baseColorTexture": { "index": 0 } });
    let inline = format!("data:image/png;base64,{}", BASE64_STANDARD.encode(texture()));
    let grey = [40, 40, 43];
    for (name, text, colour) in [
        ("a.obj", obj("green"), [0, 100, 0]),
        ("b.obj", obj("skin"), [0, 0, 100]),
        ("c.obj", obj("absent"), grey),
        ("d.obj", vertices("v ", "1 0.5 0") + "f 1 2 3\n", [100, 22, 0]),
        ("a.ply", ply(rgb, "", vertices("", "0 255 128") + "3 0 1 2\n"), [0, 100, 22]),
        ("b.ply", ply("", rgb, vertices("", "") + "3 0 1 2 255 0 255\n"), [100, 0, 100]),
        ("a.gltf", gltf(textured.clone(), "a%20b.png"), [50, 0, 0]),
        ("b.gltf", gltf(textured.clone(), &inline), [50, 0, 0]),
        ("c.gltf", gltf(textured, "absent.png"), [50, 100, 100]),
        ("d.gltf", gltf(json!({ "baseColorFactor": "red" }), ""), grey),
    ] {
        home.write(name, &text);
        assert_eq!(exported_colour(&home, name), colour, "{name}");
    }
}

/// All of it is blue.
fn blue_texture(width: u32, height: u32) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width, height);
    encoder.set_color(png::ColorType::Rgb);
    let pixels = [0, 0, 255].repeat((width * height) as usize);
    encoder.write_header().unwrap().write_image_data(&pixels).unwrap();
    bytes
}

#[test]
fn a_texture_past_the_limit_on_its_sides_gives_no_colour() {
    let home = Home::new();
    home.write("a.gltf", &gltf(json!({ "baseColorTexture": { "index": 0 } }), "a.png"));
    let colour = |(width, height)| {
        fs::write(home.path("a.png"), blue_texture(width, height)).unwrap();
        exported_colour(&home, "a.gltf")
    };
    assert_eq!([(8192, 1), (1, 8192)].map(colour), [[0, 0, 100]; 2]);
    assert_eq!([(8193, 1), (1, 8193)].map(colour), [[40, 40, 43]; 2]);
}

#[test]
fn a_texture_past_the_limit_on_their_number_gives_no_colour() {
    let home = Home::new();
    let colours = |count: usize| {
        let (mut materials, mut faces) = (String::new(), String::new());
        for at in 0..count {
            fs::write(home.path(&format!("{at}.png")), blue_texture(1, 1)).unwrap();
            materials += &format!("newmtl m{at}\nKd 1 0 0\nmap_Kd {at}.png\n");
            faces += &format!("usemtl m{at}\nf 1/1 2/1 3/1\n");
        }
        home.write("a.mtl", &materials);
        home.write("a.obj", &format!("mtllib a.mtl\nvt 0 0\n{}{faces}", vertices("v ", "")));
        home.write("m.toml", "run.ticks = 1\nsolids = [{ mesh = 'a.obj' }]");
        home.ok("export m.toml -o m.glb");
        // A mesh has a colour for each corner only if its faces differ.
        glb(&home, "m.glb")["meshes"].to_string().contains("COLOR_0")
    };
    assert_eq!([256, 257].map(colours), [false, true]);
}

#[test]
fn a_cube_has_the_colour_of_its_place_in_the_palette() {
    let home = Home::new();
    let chunk = |name: &[u8], own: &[u8], children: &[u8]| {
        let lengths = [own, children].map(|part| (part.len() as u32).to_le_bytes());
        [name, lengths.as_flattened(), own, children].concat()
    };
    let mut palette = [[255, 0, 0, 255]; 256];
    palette[6] = [0, 0, 255, 255];
    let parts = [
        chunk(b"SIZE", [[1, 0, 0, 0]; 3].as_flattened(), &[]),
        chunk(b"XYZI", &[1, 0, 0, 0, 0, 0, 0, 7], &[]),
        chunk(b"RGBA", palette.as_flattened(), &[]),
    ];
    let file = [&b"VOX \x96\0\0\0"[..], &chunk(b"MAIN", &[], &parts.concat())].concat();
    fs::write(home.path("a.vox"), file).unwrap();
    assert_eq!(exported_colour(&home, "a.vox"), [0, 0, 100]);
}

#[test]
fn a_set_is_drawn_as_its_triangles_unless_it_is_cut() {
    let home = Home::new();
    home.write("a.mtl", MATERIALS);
    home.write("a.obj", &format!("mtllib a.mtl\nusemtl red\n{}f 1 2 3\n", vertices("v ", "")));
    let solid =
        |rest: &str| picture(&home, &format!("[[solids]]\nmesh = 'a.obj'\nup = 'z'\n{rest}"));
    let (middle, area) = blob(&solid(""), 0);
    assert!((middle - 100.0).abs() < 0.5 && area.abs_diff(1800) < 60, "{middle} {area}");
    let painted = solid("colour = '#00ff00'");
    assert!(blob(&painted, 0).1 == 0 && blob(&painted, 1).1.abs_diff(1800) < 60);
    let moved = solid("keyframes = [{ time = 0 }, { time = 8, at = [3, 0, 0] }]");
    assert!((blob(&moved, 0).0 - 115.0).abs() < 0.5, "{:?}", blob(&moved, 0));
    let cut = "children = [{ shape = 'box', size = [10, 30, 30], cut = true }]";
    let cut = blob(&solid(&format!("colour = '#00ff00'\n{cut}")), 1);
    assert!(cut.0 > 107.0 && cut.1 > 500, "{cut:?}");
}

#[test]
fn a_mesh_leaves_no_hole_in_the_voxels_that_it_overlaps() {
    let home = Home::new();
    home.write("a.obj", &(vertices("v ", "") + "f 1 2 3\n"));
    let wall = "{ shape = 'box', size = [10, 1, 10], at = [5, 5.5, 5], colour = '#00ff00' }";
    let mesh = "{ mesh = 'a.obj', up = 'z', at = [0, 0.5, 0], colour = '#ff0000' }";
    let both = picture(&home, &format!("solids = [{wall}, {mesh}]"));
    assert!(both == picture(&home, &format!("solids = [{wall}]")));
}

#[test]
fn terrain_is_drawn_with_its_own_slope() {
    let home = Home::new();
    let row = (0..10).map(|x| format!("{} ", 1.0 + 0.25 * f64::from(x))).collect::<String>() + "\n";
    let header = "ncols 10\nnrows 10\nxllcorner 0\nyllcorner 0\ncellsize 1\n";
    home.write("a.asc", &(header.to_owned() + &row.repeat(10)));
    let (width, pixels) = picture(&home, "solids = [{ terrain = 'a.asc', colour = '#00ff00' }]");
    let skyline = |x: usize| (0..200).position(|y: usize| pixels[y * width + x][1] > 100).unwrap();
    let heights: Vec<_> = (75..125).step_by(5).map(skyline).collect();
    assert!(heights.is_sorted_by(|left, right| left > right), "{heights:?}");
}

/// An arrow 2 long and 2 tall, with y up and its red point toward z.
const ARROW: &str = "mtllib a.mtl\nv 0 0 1\nv 0 1 0\nv 0 -1 0\nv 0 0 -1\n\
                     usemtl red\nf 1 2 3\nusemtl green\nf 2 3 4\n";

#[test]
fn a_figure_faces_its_way_at_its_own_size_and_a_run_keeps_its_files() {
    let home = Home::new();
    home.write("a.mtl", MATERIALS);
    home.write("a.obj", ARROW);
    let kind = |rest: &str| {
        picture(&home, &format!("[actors.a]\nat = [5, 5, 5]\nheading = [1, 0, 0]\n{rest}"))
    };
    let near = |(middle, area): (f64, usize), wanted: (f64, usize)| {
        assert!(
            (middle - wanted.0).abs() < 1.0 && area.abs_diff(wanted.1) < wanted.1 / 7,
            "{middle} {area}"
        );
    };
    near(blob(&kind("shape = { mesh = 'a.obj', ahead = '-z' }\nlength = 6"), 0), (90.0, 900));
    near(blob(&kind("shape = 'a.obj'\ncolour = '#00ff00'"), 1), (100.0, 200));
    let own = kind("shape = 'a.obj'");
    near(blob(&own, 0), (103.3, 100));
    near(blob(&own, 1), (96.7, 100));

    home.ok("run m.toml --out run --no-picture");
    ["a.obj", "a.mtl"].iter().for_each(|name| fs::remove_file(home.path(name)).unwrap());
    home.ok("render run -o again.png --width 200 --height 200");
    assert!(png(home.read("again.png")) == own);
}

#[test]
fn a_finished_run_takes_a_mesh_from_the_present_folder() {
    let home = Home::new();
    let ball = picture(&home, "[actors.a]\nat = [5, 5, 5]\nheading = [1, 0, 0]");
    home.ok("run m.toml --out run --no-picture");
    home.write("a.mtl", MATERIALS);
    home.write("a.obj", ARROW);
    for shape in ["a.obj", "{mesh='a.obj',up='y'}"] {
        home.ok(&format!(
            "render run -o a.png --width 200 --height 200 --set actors.a.shape={shape}"
        ));
        assert!(blob(&ball, 0).1 == 0 && blob(&png(home.read("a.png")), 0).1.abs_diff(100) < 15);
    }
}

#[test]
fn a_figure_that_cannot_be_used_is_refused() {
    let home = Home::new();
    home.write("a.obj", ARROW);
    home.write("point.obj", "v 1 1 1\nf 1 1 1\n");
    for (shape, words) in [
        ("absent.glb", "cannot read absent.glb"),
        ("a.fbx", "export it as .obj"),
        ("point.obj", "has no size"),
        ("{mesh='a.obj',ahead='-y'}", "straight up or down"),
        ("{mesh='a.obj',ahead='north'}", "there is no axis `north`"),
        ("{up='z'}", "`mesh` is missing"),
    ] {
        home.refused(&format!("render a.toml -o a.png --set actors.post.shape={shape}"), words);
    }
}
