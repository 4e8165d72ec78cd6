//! Winds that come from files.

use super::{FEEL, concentration, ledger};
use crate::support::*;
use base64::prelude::{BASE64_STANDARD, Engine as _};
use flate2::{Compression, read::ZlibEncoder};
use sillage::{Error, Options, Simulation};
use std::f64::consts::PI;
use std::fs;
use std::io::Read;
use std::path::Path;
use tempfile::TempDir;

fn npy(header: &str, data: impl IntoIterator<Item = u8>) -> Vec<u8> {
    let length = (header.len() as u16 + 1).to_le_bytes();
    [b"\x93NUMPY\x01\x00", &length[..], header.as_bytes(), b"\n", &Vec::from_iter(data)].concat()
}

fn singles(shape: &str, numbers: &[f32]) -> Vec<u8> {
    let header = format!("{{'descr': '<f4', 'fortran_order': False, 'shape': {shape}, }}");
    npy(&header, numbers.iter().flat_map(|number| number.to_le_bytes()))
}

/// The files are gone by the time that the scene runs.
fn with_files(files: &[(&str, &[u8])], scene: &str) -> Result<Simulation, Error> {
    let folder = TempDir::new().unwrap();
    let own = [("scene.toml", scene.as_bytes()), ("spec.act", FEEL.as_bytes())];
    for (name, bytes) in files.iter().chain(&own) {
        fs::write(folder.path().join(name), bytes).unwrap();
    }
    Simulation::load(folder.path().join("scene.toml"), &Options::new().threads(1))
}

fn with_field(file: &[u8], scene: &str) -> Result<Simulation, Error> {
    with_files(&[("wind.npy", file)], &format!("[wind]\nfield = 'wind.npy'\n{scene}"))
}

#[test]
fn a_field_is_read_once_in_either_order_and_precision_and_stretched_over_the_world() {
    // Each part of the velocity is the cell's place along that axis.
    let part = |[x, y, z, axis]: [usize; 4]| [x, y, z][axis] as f32;
    let by_rows: Vec<_> =
        (0..72).map(|at| part([at / 36, at / 12 % 3, at / 3 % 4, at % 3])).collect();
    let by_columns = (0..72).map(|at| f64::from(part([at % 2, at / 2 % 3, at / 6 % 4, at / 24])));
    let header = "{'descr': '>f8', 'fortran_order': True, 'shape': (2, 3, 4, 3), }";
    let scene =
        "[world]\nsize = [20, 30, 40]\n[[events]]\nat = 1\nset = { wind.velocity = [0, 0, 10] }\n"
            .to_owned()
            + &kind("vane", "Feel", "at = [7.5, 29, 20]");
    for file in
        [singles("(2, 3, 4, 3)", &by_rows), npy(header, by_columns.flat_map(f64::to_be_bytes))]
    {
        let mut simulation = with_field(&file, &scene).unwrap();
        simulation.advance(2).unwrap();
        assert_near(vector(&simulation, "felt"), [0.25, 2.0, 11.5]);
    }
}

#[test]
fn a_whirl_carries_a_puff_round_and_back() {
    let turning = 2.0 * PI as f32 / 200.0;
    let cell =
        |at: usize| [31.5 - (at % 64) as f32, (at / 64) as f32 - 31.5].map(|it| it * turning);
    let file = singles("(64, 64, 2)", &(0..64 * 64).flat_map(cell).collect::<Vec<_>>());
    let scene = "[world]\nsize = [64, 64]\n[scents.musk]\ndiffusivity = 0.15\n[[sources]]\nscent = 'musk'\nat = [48, 32]\namount = 1";
    let mut simulation = with_field(&file, scene).unwrap();
    for (ticks, place) in
        [(100, [15.5, 31.5, 0.0]), (50, [32.5, 15.5, 0.0]), (50, [48.5, 32.5, 0.0])]
    {
        simulation.advance(ticks).unwrap();
        let peak = 1.0 / (4.0 * PI * 0.15 * simulation.now() as f64);
        let found = concentration(&simulation, place) / peak;
        assert!((found - 1.0).abs() < 0.1 && ledger(&simulation).drift() < 1e-5, "{found}");
    }
}

#[test]
fn a_bad_field_is_refused_with_its_name_and_the_cause() {
    let refusal = |file: &[u8]| {
        with_field(file, "[world]\nsize = [9, 9]").err().unwrap().problems()[0].message.clone()
    };
    let whole = singles("(1, 2, 2)", &[1.0; 4]);
    for length in 0..whole.len() {
        assert!(refusal(&whole[..length]).contains("wind.npy"));
    }
    let integers = npy("{'descr': '<i4', 'fortran_order': False, 'shape': (1, 1, 2)}", [0; 8]);
    for (file, cause) in [
        (singles("(2, 2)", &[0.0; 4]), "shape is [2, 2]"),
        (singles("(0, 2, 2)", &[]), "shape is [0, 2, 2]"),
        (singles("(1, 1, 2)", &[0.0, f32::NAN]), "not finite"),
        (singles("(99999999, 99999999, 2)", &[0.0; 4]), "cut short"),
        (singles("(4294967296, 4294967296, 2)", &[]), "not a .npy file"),
        (singles(&"(".repeat(30_000), &[]), "not a .npy file"),
        (integers, "neither float32 nor float64"),
    ] {
        assert!(refusal(&file).contains(cause), "{}", refusal(&file));
    }
}

#[test]
fn even_air_stays_even_round_a_pier_in_the_exact_flow_past_it() {
    let cell = |at: usize| {
        let [x, y] = [(at / 40) as f32 - 69.5, (at % 40) as f32 - 19.5];
        let square = x * x + y * y;
        let share = 25.0 / (square * square);
        if square > 25.0 { [1.0 - share * (x * x - y * y), -share * 2.0 * x * y] } else { [0.0; 2] }
    };
    let file = singles("(100, 40, 2)", &(0..100 * 40).flat_map(cell).collect::<Vec<_>>());
    let scene = "[world]\nsize = [100, 40]\nboundary = 'open'\n[scents.musk]\ninitial = 1\n\
                 [[solids]]\nshape = 'circle'\nradius = 5\nat = [70, 20]";
    let mut simulation = with_field(&file, scene).unwrap();
    simulation.advance(30).unwrap();
    for angle in (0..36).map(|step| f64::from(step) * PI / 18.0) {
        let beside = [70.0 + 6.0 * angle.cos(), 20.0 + 6.0 * angle.sin(), 0.0];
        assert!((concentration(&simulation, beside) - 1.0).abs() < 1e-4, "{beside:?}");
    }
}

const HALL: &str = "[world]\nsize = [8, 4, 2]\nvoxel = 0.25\nboundary = 'open'\n";

/// The edges of cells that grow along an axis.
fn graded(side: f64) -> Vec<f64> {
    (0..=16).map(|step| side * (f64::from(step) / 16.0).powf(1.3)).collect()
}

/// The corners of each cell of the hall, in VTK's order.
fn cells() -> Vec<[[f64; 3]; 8]> {
    let [x, y, z] = [8.0, 4.0, 2.0].map(graded);
    let corners = [0b000, 0b001, 0b011, 0b010, 0b100, 0b101, 0b111, 0b110];
    let cell = |at: usize| {
        corners.map(|it| [x[at % 16 + it % 2], y[at / 16 % 16 + it / 2 % 2], z[at / 256 + it / 4]])
    };
    (0..16 * 16 * 16).map(cell).collect()
}

/// A cell's centre, and a wind there that shears.
fn sample(corners: &[[f64; 3]; 8]) -> [f64; 6] {
    let [x, y, z] = [0, 1, 2].map(|axis| (corners[0][axis] + corners[6][axis]) / 2.0);
    [x, y, z, 0.2 + 0.1 * y + 0.3 * z, 0.0, 0.0]
}

fn table(header: &str, order: [usize; 6]) -> String {
    let row = |corners| order.map(|at| sample(corners)[at].to_string()).join(",") + "\n";
    format!("{header}\n{}", cells().iter().map(row).collect::<String>())
}

fn mesh() -> String {
    fn array(head: &str, numbers: impl Iterator<Item = f64>) -> String {
        let numbers: Vec<_> = numbers.map(|number| number.to_string()).collect();
        format!("<DataArray {head} format='ascii'>{}</DataArray>", numbers.join(" "))
    }
    let cells = cells();
    let count = cells.len() as u32;
    let vector = "type='Float64' NumberOfComponents='3'";
    let winds = cells.iter().flat_map(|cell| sample(cell).into_iter().skip(3));
    format!(
        "<?xml version='1.0'?><VTKFile type='UnstructuredGrid' version='1.0' byte_order='LittleEndian'>\
         <UnstructuredGrid><Piece NumberOfPoints='{}' NumberOfCells='{count}'><Points>{}</Points>\
         <Cells>{}{}{}</Cells><CellData>{}</CellData></Piece></UnstructuredGrid></VTKFile>",
        8 * count,
        array(vector, cells.iter().flatten().flatten().copied()),
        array("type='Int64' Name='connectivity'", (0..8 * count).map(f64::from)),
        array("type='Int64' Name='offsets'", (1..=count).map(|cell| f64::from(8 * cell))),
        array("type='UInt8' Name='types'", (0..count).map(|_| 12.0)),
        array(&format!("{vector} Name='U'"), winds),
    )
}

fn in_the_hall(name: &str, text: &str, more: &str) -> Result<Simulation, Error> {
    let vane = kind("vane", "Feel", "at = [5, 2, 1]");
    let scene =
        format!("{HALL}[wind]\nfield = {{ files = '{name}'{more} }}\n[scents.musk]\n{vane}");
    with_files(&[(name, text.as_bytes())], &scene)
}

#[test]
fn a_graded_mesh_gives_one_wind_as_a_table_in_any_order_and_as_a_vtu() {
    let plain = [0, 1, 2, 3, 4, 5];
    let paraview = r#""U:0","U:1","U:2","Points:0","Points:1","Points:2""#;
    let fluent = "x-coordinate, y-coordinate, z-coordinate, x-velocity, y-velocity, z-velocity";
    let felt = [
        ("a.csv", table("x,y,z,u,v,w", plain)),
        ("a.csv", table(paraview, [3, 4, 5, 0, 1, 2])),
        ("a.csv", table("Uz,Points_1,Ux,Points_2,Points_0,Uy", [5, 1, 3, 2, 0, 4])),
        ("a.txt", table(fluent, plain).replace('\n', "\r\n")),
        ("A.VTU", mesh()),
    ]
    .map(|(name, text)| {
        let mut simulation = in_the_hall(name, &text, "").unwrap();
        simulation.step().unwrap();
        vector(&simulation, "felt")
    });
    assert!(distance(felt[0], [0.7, 0.0, 0.0]) < 0.02, "{felt:?}");
    felt.into_iter().for_each(|each| assert_near(each, felt[0]));
}

#[test]
fn a_table_or_a_mesh_that_cannot_be_the_wind_is_refused_with_the_cause() {
    let good = table("x,y,z,u,v,w", [0, 1, 2, 3, 4, 5]);
    let whole = mesh();
    for (name, text, more, cause) in [
        ("a.csv", good.replacen("u,v,w", "p,k,T", 1), "", "columns of a velocity"),
        ("a.csv", good.replacen("x,y,z", "a,b,d", 1), "", "columns of its points"),
        ("a.csv", good.clone() + "1,1,1,0.5\n", "", "in line 4098"),
        ("a.csv", good.clone(), ", scale = 0.001", "its points lie from"),
        ("a.csv", good.clone(), ", offset = [-20, 0, 0]", "its points lie from"),
        ("a.vtu", whole.clone(), ", array = 'UMean'", "no vector `UMean`"),
        ("a.vtu", whole[..whole.len() / 2].into(), "", "cannot read"),
    ] {
        let error = in_the_hall(name, &text, more).err().expect(cause);
        assert!(error.problems()[0].message.contains(cause), "{error}");
    }
}

#[test]
fn a_series_of_files_or_of_arrays_is_linear_in_time_and_is_held_or_looped() {
    let frames = [1.0, 3.0, 5.0].map(|speed| singles("(1, 1, 2)", &[speed, 0.0]));
    let together = singles("(3, 1, 1, 2)", &[1.0, 0.0, 3.0, 0.0, 5.0, 0.0]);
    let files: [(_, &[u8]); 4] = [
        ("u_2.npy", &frames[0]),
        ("u_9.5.npy", &frames[1]),
        ("u_10.npy", &frames[2]),
        ("all.npy", &together),
    ];
    for named in ["'u_*.npy'", "['u_2.npy', 'u_9.5.npy', 'u_10.npy']", "'all.npy'"] {
        for (repeat, expected) in [(false, [1.5, 3.5, 5.0, 5.0]), (true, [1.5, 3.5, 4.0, 1.5])] {
            let scene = format!(
                "[world]\nsize = [9, 9]\n[wind]\nfield = {{ files = {named}, interval = 4, repeat = {repeat} }}\n{}",
                kind("vane", "Feel", "")
            );
            let mut simulation = with_files(&files, &scene).unwrap();
            let felt = [2, 4, 4, 4].map(|ticks| {
                simulation.advance(ticks).unwrap();
                vector(&simulation, "felt")[0]
            });
            assert!(felt.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-4), "{felt:?}");
        }
    }
}

#[test]
fn in_the_room_that_openfoam_solved_the_scent_is_within_a_fifth_of_its_own() {
    let Ok(folder) = Path::new("../shared/air").canonicalize() else {
        return println!("skipped: ../shared/air is absent");
    };
    let probes = [
        ([2.25, 1.375, 0.875], 6.816),
        ([3.0, 0.5, 0.75], 2.918),
        ([3.0, 1.75, 2.0], 1.566),
        ([3.0, 3.25, 0.75], 1.725),
        ([4.0, 1.75, 0.75], 2.005),
        ([5.0, 0.75, 1.25], 2.338),
        ([5.0, 2.0, 2.0], 1.825),
        ([5.75, 3.0, 1.5], 1.877),
        ([1.0, 3.25, 1.25], 1.407),
    ];
    for file in ["room.csv", "room.vtu"] {
        let scene = format!(
            "world = {{ size = [6, 4, 2.5], voxel = 0.125 }}\nwind.field = '{file}'\nscents.musk.diffusivity = 0.02\n\
             solids = [{{ shape = 'box', size = [1, 1.5, 1.5], at = [3, 1.75, 0.75] }}]\n\
             inlets = [{{ at = [0, 1.5, 1], size = [0.1, 1, 1], speed = 0.5 }}]\n\
             outlets = [{{ at = [6, 3, 1.5], size = [0.1, 1, 1] }}]\n\
             sources = [{{ scent = 'musk', at = [1.625, 1.375, 0.875], size = [0.25, 0.25, 0.25], rate = 1 }}]"
        );
        let bytes = fs::read(folder.join(file)).unwrap();
        let mut simulation = with_files(&[(file, &bytes)], &scene).unwrap();
        simulation.advance(400).unwrap();
        for (at, expected) in probes {
            // Each probe is at a corner of eight voxels.
            let voxel =
                |corner: usize| [0, 1, 2].map(|axis| at[axis] + [-0.06, 0.06][corner >> axis & 1]);
            let found =
                (0..8).map(|corner| concentration(&simulation, voxel(corner))).sum::<f64>() / 8.0;
            println!("{file} {at:?}: {found:.3} for {expected}");
            assert!((found / expected - 1.0).abs() < 0.2, "{file}: {found} at {at:?}");
        }
    }
}

#[test]
fn a_drifting_body_keeps_its_distance_from_the_middle_of_an_eddy() {
    let centre = |cell: usize| (cell as f32 + 0.5) / 4.0 - 5.0;
    let eddy: Vec<_> = (0..1600).flat_map(|cell| [-centre(cell % 40), centre(cell / 40)]).collect();
    for (dt, radius) in [(0.1, 0.0), (0.1, 0.2), (1.0, 0.0)] {
        let scene = format!(
            "[world]\nsize = [10, 10]\nvoxel = 0.25\ndt = {dt}\n\
             [actors.seed]\nat = [7, 5]\ndrift = 1\nradius = {radius}"
        );
        let mut simulation = with_field(&singles("(40, 40, 2)", &eddy), &scene).unwrap();
        simulation.advance((20.0 / dt) as u64).unwrap();
        let found = simulation.actors().next().unwrap().position();
        let exact = [5.0 + 2.0 * libm::cos(20.0), 5.0 + 2.0 * libm::sin(20.0), 0.0];
        assert!(distance(found, exact) < 0.15, "{found:?} at {dt}");
        assert!((distance(found, [5.0, 5.0, 0.0]) - 2.0).abs() < 0.02, "{found:?} at {dt}");
    }
}

#[test]
fn a_velocity_is_read_in_the_unit_that_its_heading_names() {
    let felt = |unit: &str| {
        let text = table(&format!("x,y,z,u {unit},v {unit},w {unit}"), [0, 1, 2, 3, 4, 5]);
        let mut simulation = in_the_hall("a.csv", &text, "")?;
        simulation.step().map(|()| vector(&simulation, "felt")[0])
    };
    let plain = felt("").unwrap();
    for (unit, share) in
        [("[ m s^-1 ]", 1.0), ("(m/s)", 1.0), ("[mm/s]", 0.001), ("(km/h)", 1.0 / 3.6)]
    {
        assert!((felt(unit).unwrap() / plain / share - 1.0).abs() < 1e-4, "{unit}");
    }
    assert!(felt("[px/frame]").unwrap_err().problems()[0].message.contains("`u [px/frame]`"));
}

/// The same mesh with each array in compressed blocks, of which the last is full, as VTK marks that.
fn in_full_blocks(ascii: &str, word: usize, is_appended: bool) -> String {
    let mut appended = String::new();
    let array = |part: &str| {
        let Some((head, rest)) = part.split_once(" format='ascii'>") else {
            return part.to_owned();
        };
        let (numbers, rest) = rest.split_once('<').unwrap();
        let bytes_of = |number: &str| match head.split('\'').nth(1).unwrap() {
            "Float64" => number.parse::<f64>().unwrap().to_le_bytes().to_vec(),
            "Int64" => number.parse::<i64>().unwrap().to_le_bytes().to_vec(),
            _ => vec![number.parse().unwrap()],
        };
        let bytes: Vec<_> = numbers.split(' ').flat_map(bytes_of).collect();
        let mut block = Vec::new();
        ZlibEncoder::new(&bytes[..], Compression::fast()).read_to_end(&mut block).unwrap();
        let header = [1, bytes.len(), 0, block.len()].map(|it| (it as u64).to_le_bytes());
        let header: Vec<_> = header.iter().flat_map(|it| &it[..word]).copied().collect();
        let letters = BASE64_STANDARD.encode(header) + &BASE64_STANDARD.encode(block);
        if !is_appended {
            return format!("{head} format='binary'>\n  {letters}<{rest}");
        }
        let offset = appended.len();
        appended += &letters;
        format!("{head} format='appended' offset='{offset}'><{rest}")
    };
    let text = ascii.split("<DataArray").map(array).collect::<Vec<_>>().join("<DataArray");
    let head =
        format!("header_type='UInt{}' compressor='vtkZLibDataCompressor' byte_order", 8 * word);
    let tail = format!("<AppendedData encoding='base64'>_{appended}</AppendedData></VTKFile>");
    text.replace("byte_order", &head)
        .replace("</VTKFile>", if is_appended { &tail } else { "</VTKFile>" })
}

#[test]
fn a_compressed_mesh_whose_last_blocks_are_full_is_read_whole() {
    let felt = |text: &str| {
        let mut simulation = in_the_hall("a.vtu", text, "").unwrap();
        simulation.step().unwrap();
        vector(&simulation, "felt")
    };
    for (word, is_appended) in [(4, false), (8, false), (4, true), (8, true)] {
        assert_eq!(felt(&in_full_blocks(&mesh(), word, is_appended)), felt(&mesh()));
    }
}
