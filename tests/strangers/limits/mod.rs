//! Both sides of the limits, under the cap on memory and time that `Home` sets.

use super::{Home, RUN};
use serde_json::json;
use std::fs;

/// Rewrites the table when `UPDATE_LIMITS` is set.
#[test]
fn the_manuals_table_is_the_one_in_the_code() {
    let (code, page) =
        ["src/limits.rs", "docs/limits.md"].map(fs::read_to_string).map(Result::unwrap).into();
    let mut table = String::from("| limit | on | in the code |\n|---|---|---|\n");
    for (above, line) in code.lines().zip(code.lines().skip(1)) {
        let Some((name, rest)) = line.strip_prefix("pub const ").and_then(|it| it.split_once(':'))
        else {
            continue;
        };
        let value = spelt(rest.split_once(" = ").unwrap().1.trim_end_matches(';'), name);
        table += &format!("| {value} | {} | `{name}` |\n", above.strip_prefix("/// ").expect(name));
    }
    let page = page.replace("\r\n", "\n");
    let expected = format!("{}{table}", &page[..page.find("| limit |").unwrap()]);
    if std::env::var_os("UPDATE_LIMITS").is_some() {
        return fs::write("docs/limits.md", expected).unwrap();
    }
    assert!(page == expected, "run `UPDATE_LIMITS=1 cargo test --test strangers table`");
}

fn spelt(code: &str, name: &str) -> String {
    let code = code.split(" as ").next().unwrap().trim_matches(['(', ')']).replace('_', "");
    let number = |text: &str| text.parse::<f64>().expect(name);
    let value = match code.split_once(" << ") {
        Some((base, shift)) => number(base) * number(shift).exp2(),
        None if code == "i32::MAX" => i32::MAX.into(),
        None => number(&code),
    };
    let unit =
        [(30, "GiB"), (20, "MiB"), (10, "KiB")].into_iter().find(|it| value >= (1 << it.0) as f64);
    match unit {
        Some((shift, unit)) if name.ends_with("_BYTES") => {
            format!("{} {unit}", value / (1 << shift) as f64)
        }
        _ if value >= 1e12 => code,
        _ => {
            let digits = value.to_string();
            let groups = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy);
            groups.collect::<Vec<_>>().join(",")
        }
    }
}

/// `within` must be accepted, and `past` refused with `words`. `prepare` gives the command.
#[track_caller]
fn both_sides(within: u64, past: u64, words: &str, prepare: impl Fn(&Home, u64) -> String) {
    let home = Home::new();
    let (status, said) = home.ask(&prepare(&home, within));
    assert_eq!(status, 0, "{within}: {said:.900}");
    let (status, said) = home.ask(&prepare(&home, past));
    assert!((1..=3).contains(&status) && said.contains(words), "{past}: {status}: {said:.900}");
}

fn scene(text: impl Fn(u64) -> String) -> impl Fn(&Home, u64) -> String {
    move |home, size| {
        home.write("a.toml", text(size));
        format!("{RUN} --ticks 1")
    }
}

fn spec(text: impl Fn(u64) -> String) -> impl Fn(&Home, u64) -> String {
    move |home, size| {
        home.write("a.act", text(size));
        scene(|_| "world.size = [9, 9]\nactors.ant.spec = 'a.act'".into())(home, size)
    }
}

fn file(name: &str, command: &str, text: impl Fn(u64) -> String) -> impl Fn(&Home, u64) -> String {
    move |home, size| {
        home.write(name, text(size));
        format!("{command} {name}")
    }
}

fn each(count: u64, text: impl Fn(u64) -> String) -> String {
    (0..count).map(text).collect()
}

fn nested(depth: u64, open: &str, inner: &str, close: &str) -> String {
    format!("{}{inner}{}", open.repeat(depth as usize), close.repeat(depth as usize))
}

#[test]
fn the_sizes_of_files() {
    both_sides(16 << 20, (16 << 20) + 1, "over 16 MiB", scene(|bytes| "#".repeat(bytes as usize)));
    let line = |bytes| format!("des (0,1,1)\n(0,\"{}\",0)\n", "a".repeat(bytes as usize));
    both_sides(65_000, 66_000, "line 2", file("a.aut", "check", line));
    let home = Home::new();
    fs::File::create(home.path("vast.stl")).unwrap().set_len((1 << 30) + 1).unwrap();
    assert!(home.ask("voxelize vast.stl --voxel 1").1.contains("over 1024 MiB"));
}

#[test]
fn nesting() {
    let deep = "more than 200 deep";
    for past in [201, 200_000] {
        both_sides(190, past, deep, spec(|n| format!("A = {}", nested(n, "(", "tick.A", ")"))));
        both_sides(
            190,
            past,
            deep,
            spec(|n| format!("var x = {}\nA = 0", nested(n, "(", "1", ")"))),
        );
        both_sides(
            190,
            past,
            deep,
            spec(|n| format!("var x = {}\nA = 0", nested(n, "-", "1", ""))),
        );
        let process = |n| format!("A = {};", nested(n, "(", "a.A", ")"));
        both_sides(200, past, deep, file("a.ccs", "check", process));
    }
    let chain = |n| {
        let groups = each(n, |i| format!("groups.g{}.children = [{{ group = 'g{i}' }}]\n", i + 1));
        format!(
            "{groups}groups.g0 = {{ shape = 'sphere', radius = 1 }}\nsolids = [{{ group = 'g{n}' }}]"
        )
    };
    both_sides(90, 5_000, "200", scene(chain));
    let list = |n| format!("params.v = {}", nested(n, "[", "1, 2, 3", "]"));
    both_sides(1, 200_000, "a.toml:1", scene(list));
    let metrics = |n| {
        each(n, |i| format!("metrics.m{i} = 'm{} + 1'\n", i + 1)) + &format!("metrics.m{n} = '1'")
    };
    both_sides(30, 40, "32", scene(metrics));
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
    both_sides(8, 60, "hint", spec(functions));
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

/// Ten million triangles take more than the cap, so the limit's near side is tested in `scene::mesh`.
#[test]
fn triangles_with_their_instances_written_out() {
    let copies = |triangles_each: u64| {
        move |home: &Home, triangles: u64| {
            let (corners, copies) = (3 * triangles_each, triangles / triangles_each);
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
    both_sides(100_000, 10_000_001, over, copies(11));
    both_sides(1_000, 20_000_000, over, copies(2));
}

#[test]
fn actors_and_what_one_of_them_does() {
    both_sides(127, 128, "127", scene(|n| each(n, |i| format!("[actors.k{i}]\n"))));
    let crowd =
        |n| format!("world.size = [999, 999]\nactors.ant.count = {n}\nrecord.trajectories = false");
    both_sides(100_000, (1 << 25) + 1, "33554432", scene(crowd));
    both_sides(
        64,
        65,
        "64",
        spec(|n| format!("A = {}B\nB = tick.B", "B | ".repeat(n as usize - 1))),
    );
    let steps = |n| format!("var n = 0\nA = when (n < {n}) set(n: n + 1).A else tick.A");
    both_sides(99_000, 101_000, "100000", spec(steps));
    let eye = |n| format!("sensor eye = vision(range: 3, cells: {n})\nA = look(eye)?image.tick.A");
    both_sides(255, 257, "255", spec(eye));
}

#[test]
fn sub_steps_ticks_and_states() {
    let quick = |n| {
        format!("world.size = [4, 4]\nscents.musk = {{ initial = 1, diffusivity = {} }}", n / 4)
    };
    // A sub-step takes a load of 0.9.
    both_sides(89_000, 91_000, "sub-steps", scene(quick));
    let long = |n| format!("run.ticks = {n}");
    both_sides((1 << 31) - 1, 1 << 31, "2147483647", file("a.toml", "check", long));
    let ring = |n| each(n, |i| format!("P{i} = a{i}.P{};\n", (i + 1) % n));
    both_sides(500, 501, "--max-states", file("a.ccs", "check --max-states 500", ring));
}

#[test]
fn a_run_that_grows_without_bound_stops_with_a_checkpoint_that_goes_on() {
    let rabbits = "world.size = [99, 99]\nactors.rabbit.spec = 'a.act'";
    let fumes = "scents.fume = { diffusivity = 0.15, floor = 1e-30 }\n\
                 sources = [{ scent = 'fume', at = [0, 0, 0], rate = 1 }]";
    for (scene, key, bound) in [(rabbits, "max_actors", 1_000), (fumes, "max_scent_voxels", 10_000)]
    {
        let home = Home::new();
        home.write("a.toml", format!("run.ticks = 14\n{scene}"));
        home.write("a.act", "Breed = spawn!(rabbit).tick.Breed");
        let (status, said) = home.ask(&format!("{RUN} --set run.{key}={bound}"));
        assert!(status == 1 && said.contains(&format!("raise `run.{key}`")), "{said}");
        assert!(said.contains("sillage fork out"), "{said}");
        home.ok("render out -o stopped.png --width 64 --height 64 --threads 1");
        let fork = home.ok(&format!("fork out --no-picture --threads 1 --set run.{key}=9000000"));
        assert!((2..14).contains(&fork["resumed_from"].as_u64().unwrap()));
        assert_eq!(fork["state_hash"], home.ok(RUN)["state_hash"]);
    }
}
