//! Files as large as they may be. Each takes gigabytes to read, so `.ci/run` runs them.

use super::{Home, RUN, both_sides_in, each};
use std::fs::File;
use std::io::{BufWriter, Write};

const GIB: u64 = 1 << 30;
const PLANE: &str = "world.size = [99, 99]\nrecord = false\nrun.max_actors = 33554432";
const CORNERS: &str = "v 0 0 0\nv 4 0 0\nv 0 4 0\n";

/// A file of so many bytes: the head, as many units as fit, the tail, and line feeds.
fn fill(home: &Home, name: &str, bytes: u64, [head, unit, tail]: [&str; 3]) {
    let mut file = BufWriter::new(File::create(home.path(name)).unwrap());
    let room = bytes as usize - head.len() - tail.len();
    let end = tail.to_owned() + &"\n".repeat(room % unit.len());
    let parts = [head].into_iter().chain(std::iter::repeat_n(unit, room / unit.len()));
    parts.chain([&*end]).for_each(|part| file.write_all(part.as_bytes()).unwrap());
    file.flush().unwrap();
}

fn start(home: &Home, scene: &str) -> String {
    home.write("a.toml", format!("{PLANE}\n{scene}"));
    format!("{RUN} --ticks 0")
}

fn voxelize(name: &str) -> String {
    format!("voxelize {name} --threads 2 --voxel 1")
}

#[test]
#[ignore = "takes gigabytes"]
fn the_bytes_of_a_table_a_mesh_and_a_wind_field() {
    let home = Home::roomy();
    let sizes = [GIB, GIB + 1];
    let over = "over 1024 MiB";
    both_sides_in(&home, sizes, over, |home, bytes| {
        fill(home, "a.csv", bytes, ["x,y\n", &format!("{:1000}\n", "1,1"), ""]);
        start(home, "actors.ant.from = 'a.csv'")
    });
    both_sides_in(&home, sizes, over, |home, bytes| {
        // Just under ten million faces.
        fill(home, "a.obj", bytes, [CORNERS, &format!("{:107}\n", "f 1 2 3"), ""]);
        voxelize("a.obj")
    });
    both_sides_in(&home, [11_585, 11_586], over, |home, side| {
        let shape = format!("'shape': ({side}, {side}, 2)");
        let header = format!("{{'descr': '<f4', 'fortran_order': False, {shape}, }}");
        home.write(
            "a.npy",
            [b"\x93NUMPY\x01\0\x76\0", format!("{header:117}\n").as_bytes()].concat(),
        );
        let file = File::options().write(true).open(home.path("a.npy")).unwrap();
        file.set_len(128 + 8 * side * side).unwrap();
        start(home, "wind.field = 'a.npy'")
    });
}

#[test]
#[ignore = "takes gigabytes"]
fn the_fullest_atlas_is_saved_and_read_again() {
    let home = Home::roomy();
    let ant = "actors.ant.spec = 'a.act'";
    let devices = "sensor map = atlas(crossings: 1024)\n\
                   sensor lens = camera(range: 1, width: 1024, height: 1024)";
    home.write("a.act", format!("{devices}\nA = add_crossing!(map).add_view!(map, lens).tick.A"));
    home.write("a.toml", format!("record = false\n{ant}"));
    home.ok(&format!("{RUN} --ticks 512"));
    home.ok("atlas out -o a.atlas");
    assert!(home.path("a.atlas").metadata().unwrap().len() > 3 * GIB / 2);
    let read = format!("{RUN} --ticks 0 --set actors.ant.atlas=a.atlas");
    home.ok(&read);
    // No run saves a larger one, so one at the limit is padded, and fails only at its checksum.
    for (bytes, words) in [(2 * GIB, "it is damaged"), (2 * GIB + 1, "over 2048 MiB")] {
        File::options().write(true).open(home.path("a.atlas")).unwrap().set_len(bytes).unwrap();
        let (status, said) = home.ask(&read);
        assert!(status == 2 && said.contains(words), "{bytes}: {said}");
    }
}

#[test]
#[ignore = "takes gigabytes"]
fn the_rows_of_a_table() {
    both_sides_in(&Home::roomy(), [1 << 25, (1 << 25) + 1], "33554432 actors", |home, rows| {
        home.write("a.csv", "id,x,y\n".to_owned() + &each(rows, |id| format!("{id},1,1\n")));
        start(home, "actors.ant.from = 'a.csv'")
    });
}

#[test]
#[ignore = "takes gigabytes"]
fn the_entries_of_a_mesh() {
    let home = Home::roomy();
    let sizes = [1 << 23, (1 << 23) + 1];
    home.write("a.toml", "solids = [{ shape = 'sphere', radius = 2 }]\nrun.ticks = 0");
    home.ok("export a.toml -o a.glb");
    let glb = std::fs::read(home.path("a.glb")).unwrap();
    let word = |number: usize| (number as u32).to_le_bytes();
    let (json, rest) =
        glb[20..].split_at(u32::from_le_bytes(*glb[12..].first_chunk().unwrap()) as usize);
    let own = json.iter().filter(|byte| b",[{".contains(byte)).count();
    both_sides_in(&home, sizes, "8388608 entries", |home, entries| {
        let unread = format!("{{\"unread\":[{}0],", "0,".repeat(entries as usize - own - 2));
        let mut json = [unread.as_bytes(), &json[1..]].concat();
        json.resize(json.len().next_multiple_of(4), b' ');
        let lengths = [word(20 + json.len() + rest.len()), word(json.len())].concat();
        home.write("b.glb", [&glb[..8], &lengths, b"JSON", &json, rest].concat());
        voxelize("b.glb")
    });
    let chunk = |name: &[u8], words: &[usize]| {
        let body: Vec<_> = words.iter().copied().flat_map(word).collect();
        [name, &word(body.len()), &word(0), &body].concat()
    };
    both_sides_in(&home, sizes, "8388608 chunks", |home, chunks| {
        let others = chunk(b"NOTE", &[]).repeat(chunks as usize - 2);
        let all = [chunk(b"SIZE", &[1; 3]), chunk(b"XYZI", &[1, 1 << 24]), others].concat();
        let header = [*b"VOX ", word(150), *b"MAIN", word(0), word(all.len())].concat();
        home.write("a.vox", [header, all].concat());
        voxelize("a.vox")
    });
}

#[test]
#[ignore = "takes gigabytes"]
fn a_file_of_tiny_parts_is_refused_before_they_fill_the_memory() {
    let home = Home::roomy();
    let face = format!("{CORNERS}f ");
    let table = start(&home, "actors.ant.from = 'a.csv'");
    let one_face = "ply\nformat binary_big_endian 1.0\nelement vertex 1\nproperty uchar x\n\
                    element face 1\nproperty list uint uchar vertex_indices\nend_header\n\0\x3f\x7f\0\0";
    home.write("a.ply", one_face);
    let file = File::options().write(true).open(home.path("a.ply")).unwrap();
    file.set_len(one_face.len() as u64 + 0x3f7f_0000).unwrap();
    let (status, said) = home.ask(&voxelize("a.ply"));
    assert!(status == 2 && said.contains("16384 corners"), "{status}: {said:.900}");
    let facet = "facet\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 1 0\nendfacet\n";
    let continued = format!("{}\\\n", "1 ".repeat(99));
    for (name, parts, words) in [
        ("a.csv", ["x,y\n", "1,1\n", ""], "33554432 actors"),
        ("a.csv", ["x,y\n1,1", ",", ""], "row is over 16 MiB"),
        ("a.obj", [&face, &continued, "1\n"], "16384 corners"),
        ("a.stl", ["solid\n", facet, "endsolid\n"], "10000000 triangles"),
        ("a.gltf", ["{\"extras\":[", "0,", "0]}"], "8388608 entries"),
    ] {
        fill(&home, name, GIB, parts);
        let (status, said) =
            home.ask(&if name == "a.csv" { table.clone() } else { voxelize(name) });
        assert!(status == 2 && said.contains(words), "{name}: {status}: {said:.900}");
    }
}
