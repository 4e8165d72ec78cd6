//! The limits on what is read.

use super::{Home, RUN, both_sides, both_sides_in, each, file, nested, scene, spec, up_to};
use serde_json::json;
use std::fs;

#[test]
fn the_sizes_of_files() {
    both_sides(16 << 20, (16 << 20) + 1, "over 16 MiB", scene(|bytes| "#".repeat(bytes as usize)));
    let line = |bytes| format!("des (0,1,1)\n(0,\"{}\",0)\n", "a".repeat(bytes as usize - 9));
    both_sides(65_536, 65_537, "line 2", file("a.aut", "check", line));
    let home = Home::new();
    fs::File::create(home.path("vast.stl")).unwrap().set_len((1 << 30) + 1).unwrap();
    assert!(home.ask("voxelize vast.stl --voxel 1").1.contains("over 1024 MiB"));
}

#[test]
fn nesting() {
    let deep = "more than 200 deep";
    for beyond in [1, 200_000] {
        // What stands within the parentheses has levels of its own.
        let process = spec(|n| format!("A = {}", nested(n, "(", "tick.A", ")")));
        both_sides(198, 198 + beyond, deep, process);
        for (open, close) in [("(", ")"), ("-", "")] {
            let value = spec(|n| format!("var x = {}\nA = 0", nested(n, open, "1", close)));
            both_sides(199, 199 + beyond, deep, value);
        }
        let process = |n| format!("A = {};", nested(n, "(", "a.A", ")"));
        both_sides(200, 200 + beyond, deep, file("a.ccs", "check", process));
        both_sides(200, 200 + beyond, deep, |home, n| {
            home.write("a.ccs", "A = a.A;");
            home.write("a.hml", nested(n, "(", "tt", ")"));
            "check a.ccs --formula @a.hml".into()
        });
    }
    let names = |n| format!("A = 0\nB(x{}) = 0", each(n - 1, |i| format!(", x{i}")));
    both_sides(199, 201, "each name in this list", spec(names));
    both_sides(200, 201, "go too deep", |home, files| {
        (1..files - 1)
            .for_each(|i| home.write(&format!("{i}.act"), format!("use \"{}.act\"", i + 1)));
        home.write(&format!("{}.act", files - 1), "B = 0");
        spec(|_| "use \"1.act\"\nA = B".into())(home, files)
    });
    let chain = |n| {
        let groups = each(n, |i| format!("groups.g{}.children = [{{ group = 'g{i}' }}]\n", i + 1));
        format!(
            "{groups}groups.g0 = {{ shape = 'sphere', radius = 1 }}\nsolids = [{{ group = 'g{n}' }}]"
        )
    };
    for past in [100, 5_000] {
        both_sides(99, past, "200 levels", scene(chain));
    }
    let list = |n| format!("params.v = {}", nested(n, "[", "1, 2, 3", "]"));
    both_sides(1, 200_000, "a.toml:1", scene(list));
    let metrics = |n| {
        each(n, |i| format!("metrics.m{i} = 'm{} + 1'\n", i + 1)) + &format!("metrics.m{n} = '1'")
    };
    both_sides(31, 32, "`m0` heads a chain of more than 32", scene(metrics));
    let ring = |n| format!("metrics = {{ a = 'b', b = '{}' }}", ["1", "b"][n as usize]);
    both_sides(0, 1, "`b` needs its own value", scene(ring));
}

#[test]
fn what_doubles_as_it_is_written_out() {
    let functions = |n| {
        let doubling = each(n, |i| format!("fn f{}(x) = f{i}(x + 1) + f{i}(x + 2)\n", i + 1));
        format!("fn f0(x) = x\n{doubling}var y = 0.0\nA = set(y: f{n}(y)).tick.A")
    };
    for past in [14, 60] {
        both_sides(13, past, "too large", spec(functions));
    }
    let choice = |n| format!("A = tau.B{}\nB = tick.B", " + tau.B".repeat(n as usize - 2));
    both_sides(100_000, 100_001, "too large", spec(choice));
    let groups = |n| {
        let twice = |i| {
            format!("groups.g{}.children = [{{ group = 'g{i}' }}, {{ group = 'g{i}' }}]\n", i + 1)
        };
        format!(
            "groups.g0 = {{ shape = 'sphere', radius = 1 }}\n{}solids = [{{ group = 'g{n}' }}]",
            each(n, twice)
        )
    };
    both_sides(10, 60, "1000000", scene(groups));
}

#[test]
fn voxels_and_triangles() {
    let ball = "solids = [{ shape = 'sphere', radius = 2, at = [5, 5] }]";
    both_sides(
        1 << 30,
        (1 << 30) + 1,
        "voxels across",
        scene(|n| format!("world.size = [{n}, 9]\n{ball}")),
    );
    let block = |n| format!("solids = [{{ shape = 'box', size = [{n}, {n}, {n}] }}]");
    both_sides(200, 1_000_000, "larger voxels", scene(block));
    let air = |n| {
        format!("world.size = [{n}, {n}, {n}]\nscents.musk = {{ initial = 1, diffusivity = 0 }}")
    };
    both_sides(64, 100_000, "chunks", scene(air));
    let polygon = |n: u64| {
        let corner = |i| (i as f64 / n as f64 * std::f64::consts::TAU).sin_cos();
        let corners = each(n, |i| format!("v {} {} 0\n", corner(i).0, corner(i).1));
        format!("{corners}f{}\n", each(n, |i| format!(" {}", i + 1)))
    };
    both_sides(
        1 << 14,
        (1 << 14) + 1,
        "16384",
        file("a.obj", "voxelize --threads 1 --voxel 1", polygon),
    );
}

#[test]
#[ignore = "takes gigabytes"]
fn triangles_with_their_instances_written_out() {
    let copies = |triangles_each: u64| {
        move |home: &Home, triangles: u64| {
            let corners = 3 * triangles_each;
            let copies = triangles / triangles_each;
            let points = [0.0f32, 0.0, 0.0, 4.0, 0.0, 0.0, 0.0, 4.0, 0.0].map(f32::to_le_bytes);
            let bytes = [points.concat(), [0, 1, 2].repeat(triangles_each as usize)].concat();
            let view = json!({ "buffer": 0, "byteLength": bytes.len() });
            // A sparse accessor is zero wherever it says nothing, so its copies take no room.
            let sparse = json!({
                "count": 1,
                "indices": { "bufferView": 0, "componentType": 5121 },
                "values": { "bufferView": 0 },
            });
            let gltf = json!({
                "asset": { "version": "2.0" },
                "nodes": [{
                    "mesh": 0,
                    "extensions": { "EXT_mesh_gpu_instancing": { "attributes": { "TRANSLATION": 2 } } },
                }],
                "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 }, "indices": 1 }] }],
                "accessors": [
                    { "bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3" },
                    { "bufferView": 0, "byteOffset": 36, "componentType": 5121, "count": corners, "type": "SCALAR" },
                    { "componentType": 5126, "count": copies, "type": "VEC3", "sparse": sparse },
                ],
                "bufferViews": [view],
                "buffers": [{ "uri": "a.bin", "byteLength": bytes.len() }],
            });
            home.write("a.bin", bytes);
            home.write("a.gltf", gltf.to_string());
            "voxelize a.gltf --threads 1 --voxel 1".to_owned()
        }
    };
    let over = "over 10000000 triangles";
    // 11 × 909,091 is one over the limit.
    both_sides_in(&Home::roomy(), [9_999_990, 10_000_001], over, copies(11));
    both_sides(1_000, 20_000_000, over, copies(2));
}

#[test]
fn a_vast_file_that_a_scene_names_is_refused_unread() {
    for (name, key, mebibytes) in [
        ("a.csv", "actors.ant.from", 1024),
        ("a.npy", "wind.field", 1024),
        ("a.atlas", "actors.ant.spec = 'a.act'\nactors.ant.atlas", 2048),
    ] {
        let home = Home::new();
        home.write("a.act", "sensor map = atlas()\nA = wipe!(map).tick.A");
        home.write("a.toml", format!("world.size = [9, 9]\n{key} = '{name}'"));
        fs::File::create(home.path(name)).unwrap().set_len((mebibytes << 20) + 1).unwrap();
        let (status, said) = home.ask(RUN);
        assert!(status == 2 && said.contains(&format!("over {mebibytes} MiB")), "{said}");
    }
}

#[test]
fn what_solids_are_made_of_and_how_fast_they_move() {
    let ball = |more: &str| format!("[[solids]]\nshape = 'sphere'\nradius = 1\n{more}\n");
    up_to(1 << 16, scene(|n| each(n, |i| ball(&format!("at = [{}, {}, 0]", i % 256, i / 256)))));
    up_to(16, scene(|n| ball(&format!("pattern = [{}]", "'brick', ".repeat(n as usize)))));
    let dash = |n| format!("keyframes = [{{ time = 0 }}, {{ time = 1, at = [{n}, 0, 0] }}]");
    up_to(512, scene(|n| ball(&dash(n))));
    let town = |n| format!("world.voxel = 4\nsolids = [{{ shape = 'town', crossings = {n} }}]");
    up_to(50, scene(town));
    let far = |power| format!("v 1e{power} 0 0\nv 0 1e15 0\nv 0 0 1e15\nf 1 2 3\n");
    both_sides(15, 16, "a corner is at", file("a.obj", "voxelize --threads 1 --voxel 1e14", far));
}

#[test]
fn calls_within_calls_and_types_passed_upwards() {
    let calls = |n| {
        let chain = each(n, |i| format!("fn f{}(x) = f{i}(x) + 1\n", i + 1));
        format!("fn f0(x) = x\n{chain}var y = 0.0\nA = set(y: f{n}(y)).tick.A")
    };
    both_sides(132, 133, "written out", spec(calls));
    let upwards = |n| {
        let chain = each(n, |i| format!("P{}(x) = tick.P{i}(x)\n", i + 1));
        format!("A = B\nP0(x) = move!(x).tick.A\n{chain}B = P{n}([1, 0])")
    };
    both_sides(498, 499, "500 passes", spec(upwards));
}

#[test]
fn triangles_of_a_mesh_that_is_placed_many_times() {
    both_sides(5_000, 5_001, "over 500000000 triangles", |home, copies| {
        // All but one lie outside the world, where they take no time.
        let corners = "v 0 0 0\nv 4 0 0\nv 0 4 0\nv 90 0 0\nv 94 0 0\nv 90 4 0";
        home.write("a.obj", format!("{corners}\nf 1 2 3\n{}", "f 4 5 6\n".repeat(99_999)));
        let solids = |n| "[[solids]]\nmesh = 'a.obj'\n".repeat(n as usize);
        scene(|n| format!("world.size = [8, 8, 8]\n{}", solids(n)))(home, copies)
    });
}

#[test]
#[ignore = "takes gigabytes"]
fn shapes_and_chunks() {
    let home = Home::roomy();
    let shapes = |n| {
        // Each use of the group is itself, the group and 998 balls.
        let ball = "{ shape = 'sphere', radius = 1, at = [4, 4, 4] }, ";
        let uses = "{ group = 'g' }, ";
        let solids = uses.repeat(n as usize / 1000) + &ball.repeat(n as usize % 1000);
        format!("groups.g.children = [{}]\nsolids = [{solids}]", ball.repeat(998))
    };
    both_sides_in(&home, [1_000_000, 1_000_001], "1000000 shapes", scene(shapes));
    let rock = "solids = [{ shape = 'box', size = [9999, 9999, 9999] }]";
    let filled = |n| format!("world.size = [{n}, 1024, 1024]\n{rock}");
    both_sides_in(&home, [2048, 2049], "4194304 chunks", scene(filled));
    let musk = "record = false\nscents.musk = { initial = 1, diffusivity = 0 }";
    let scented = |n| format!("world.size = [{n}, 1024, 1024]\n{musk}");
    both_sides_in(&home, [512, 513], "1048576 chunks", scene(scented));
}

#[test]
#[ignore = "takes the whole of the search's budget"]
fn the_search_for_a_solids_chunks() {
    // Nearly every lap of the small world lies within the ring, and holds none of it.
    let ring = |n| {
        format!(
            "world = {{ size = [8, 8], boundary = 'wrap' }}\nsolids = [{{ shape = 'sphere', radius = {n}, wall = 1 }}]"
        )
    };
    both_sides(23_100, 23_200, "67108864 tests", scene(ring));
}

#[test]
fn the_search_for_a_free_place() {
    let gap = |n| {
        let block = format!("{{ shape = 'box', size = [{n}, 8], at = [{}, 4] }}", n as f64 / 2.0);
        format!("world.size = [100, 8]\nactors.ant.count = 50\nsolids = [{block}]")
    };
    both_sides(99, 100, "no free space", scene(gap));
}

#[test]
fn long_lines() {
    let padded =
        |text: &str, bytes: u64| text.to_owned() + &" ".repeat(bytes as usize - text.len());
    let most = 16 << 20;
    let voxelize = "voxelize --threads 1 --voxel 1";
    both_sides(most, most + 1, "a.csv:3:1", |home, bytes| {
        home.write("a.csv", format!("x,y\n1,1\n{}\n3,3\n", padded("2,2", bytes - 1)));
        scene(|_| "world.size = [9, 9]\nactors.ant.from = 'a.csv'".into())(home, bytes)
    });
    let facet = "facet\nouter loop\nvertex 0 0 0\nvertex 4 0 0\nvertex 0 4 0\nendloop\nendfacet";
    let stl = |bytes| format!("{}\n{facet}\nendsolid\n", padded("solid", bytes));
    both_sides(most, most + 1, "line 1 is over 16 MiB", file("a.stl", voxelize, stl));
    let ply = |comments: &str, face: &str| {
        let vertex = "element vertex 3\nproperty float x\nproperty float y\nproperty float z";
        let faces = "element face 1\nproperty list uchar int vertex_indices";
        let header = format!("ply\nformat ascii 1.0\n{comments}{vertex}\n{faces}\nend_header");
        format!("{header}\n0 0 0\n4 0 0\n0 4 0\n{face}\n")
    };
    let long_face = |bytes| ply("", &padded("3 0 1 2", bytes));
    both_sides(most, most + 1, "line 13 is over 16 MiB", file("a.ply", voxelize, long_face));
    let comment = format!("comment {}\n", "a".repeat(1015));
    let long_header = |kibibytes| ply(&comment.repeat(kibibytes as usize), "3 0 1 2");
    both_sides(16_383, 16_384, "header does not end", file("a.ply", voxelize, long_header));
    both_sides(16_383, 16_384, "header does not end", |home, kibibytes| {
        let text = long_header(kibibytes).replace("ascii", "binary_little_endian");
        let corners = [0f32, 0.0, 0.0, 4.0, 0.0, 0.0, 0.0, 4.0, 0.0].map(f32::to_le_bytes).concat();
        let face = [0u32, 1, 2].map(u32::to_le_bytes).concat();
        let header = &text.as_bytes()[..text.find("0 0 0").unwrap()];
        home.write("a.ply", [header, &corners, &[3], &face].concat());
        format!("{voxelize} a.ply")
    });
}

#[test]
fn the_points_of_a_path() {
    let table = |n| format!("x,y,z\n{}", each(n, |i| format!("{i},1,1\n")));
    let curve = |n| {
        let corners = each(n, |i| format!("v {i} 1 1\n"));
        format!("{corners}l{}\n", each(n, |i| format!(" {}", i + 1)))
    };
    for (name, text) in [("a.csv", &table as &dyn Fn(u64) -> String), ("a.obj", &curve)] {
        both_sides(100_000, 100_001, "it has over 100000 points", |home, points| {
            home.write(name, text(points));
            scene(|_| format!("paths.road.file = '{name}'"))(home, points)
        });
    }
}
