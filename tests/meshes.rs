//! `voxelize`, and scenes built from meshes, as a user runs them.

use serde_json::{Value, json};
use sillage::{Options, Simulation};
use std::path::{Path, PathBuf};
use std::{fs, process::Command};
use tempfile::TempDir;

const MAZE: &str = "scenes/maze.obj";

fn voxelize(mesh: impl AsRef<Path>, options: &[&str]) -> (i32, Value) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_sillage"));
    let output =
        command.arg("voxelize").arg(mesh.as_ref()).arg("--json").args(options).output().unwrap();
    (output.status.code().unwrap(), serde_json::from_slice(&output.stdout).unwrap_or_default())
}

/// Cubes, each from its lowest coordinate to its highest on every axis.
fn cubes(folder: &TempDir, cubes: &[(i32, i32)]) -> PathBuf {
    let faces = "f -8 -7 -5 -6\nf -4 -3 -1 -2\nf -8 -7 -3 -4\nf -6 -5 -1 -2\nf -8 -6 -2 -4\nf -7 -5 -1 -3\n";
    let cube = |(low, high): &(i32, i32)| {
        let corner = |bits: u8| {
            let [x, y, z] = [1, 2, 4].map(|bit| if bits & bit == 0 { low } else { high });
            format!("v {x} {y} {z}\n")
        };
        (0..8).map(corner).collect::<String>() + faces
    };
    let path = folder.path().join("cubes.obj");
    fs::write(&path, cubes.iter().map(cube).collect::<String>()).unwrap();
    path
}

#[test]
fn voxelize_reports_a_filled_mesh_with_its_cavity_and_draws_it() {
    let folder = TempDir::new().unwrap();
    let mesh = cubes(&folder, &[(0, 5), (1, 3)]);
    let picture = folder.path().join("preview.png");
    let (status, report) = voxelize(
        mesh,
        &["--voxel", "1", "--scale", "2", "--fill", "-o", picture.to_str().unwrap()],
    );
    assert_eq!((status, &report["bounds"]), (0, &json!([[0.0, -10.0, 0.0], [10.0, 0.0, 10.0]])));
    assert_eq!(
        ["triangles", "solid_voxels", "air_regions"].map(|key| report[key].clone()),
        [24, 1000 - 64, 2]
    );
    assert!(fs::read(picture).unwrap().starts_with(b"\x89PNG"));
}

#[test]
fn two_objects_a_million_voxels_apart_take_little_memory() {
    let folder = TempDir::new().unwrap();
    let mesh = cubes(&folder, &[(0, 10), (1_000_000, 1_000_010)]);
    let (_, filled) = voxelize(&mesh, &["--voxel", "1", "--fill"]);
    let (_, hollow) = voxelize(&mesh, &["--voxel", "1"]);
    assert_eq!((&filled["solid_voxels"], &hollow["air_regions"]), (&json!(2000), &json!(3)));
    assert!(filled["memory_bytes"].as_u64().unwrap() < 10_000);
    if cfg!(target_os = "linux") {
        assert!(filled["peak_memory_bytes"].as_u64().unwrap() < 50_000_000);
    }
}

#[test]
fn voxelize_refuses_what_it_cannot_do_and_says_why() {
    for (mesh, options, cause) in [
        (MAZE, &["--voxel", "0.1", "--fill"][..], "too open to fill"),
        (MAZE, &["--voxel", "100"], "the scale is the likely cause"),
        (MAZE, &["--voxel", "1e-12"], "use larger voxels"),
        ("absent.stl", &["--voxel", "1"], "cannot read absent.stl"),
    ] {
        let (status, report) = voxelize(mesh, options);
        assert!(status == 2 && report["errors"].to_string().contains(cause), "{report}");
    }
    for size in ["0", "-1", "nan", "inf"] {
        assert_eq!(voxelize(MAZE, &["--voxel", size]).0, 2);
    }
}

#[test]
fn other_peoples_meshes_match_their_manifest() {
    let folder = Path::new("../shared/meshes");
    let Ok(manifest) = fs::read_to_string(folder.join("MANIFEST.tsv")) else {
        return println!("skipped: ../shared/meshes is absent");
    };
    let rows: Vec<Vec<_>> = manifest.lines().map(|line| line.split('\t').collect()).collect();
    assert!(rows.len() > 1);
    for row in &rows[1..] {
        let field = |name| row[rows[0].iter().position(|heading| *heading == name).unwrap()];
        let corner =
            |name| field(name).split(',').map(|part| part.parse().unwrap()).collect::<Vec<f64>>();
        let name = field("file");
        let bounds = [corner("bounds_min"), corner("bounds_max")];
        let longest = (0..3).map(|axis| bounds[1][axis] - bounds[0][axis]).fold(0.0, f64::max);
        let is_cubes = field("triangles") == "n/a";
        let voxel = if is_cubes { 1.0 } else { longest / 200.0 };
        let report = |more: &[&str]| {
            let (status, report) = voxelize(
                folder.join(name),
                &[&["--up", "z", "--voxel", &voxel.to_string()], more].concat(),
            );
            assert_eq!(status, 0, "{report}");
            report
        };
        let count = |report: &Value| report["solid_voxels"].as_f64().unwrap();
        let surface = report(&[]);
        let volume = field("volume").parse::<f64>().unwrap() / voxel.powi(3);
        for (end, axis) in (0..2).flat_map(|end| [(end, 0), (end, 1), (end, 2)]) {
            let found = surface["bounds"][end][axis].as_f64().unwrap();
            assert!((found - bounds[end][axis]).abs() < 1e-5 * longest, "{name}: {surface}");
        }
        if is_cubes {
            assert_eq!(count(&surface), volume, "{name}");
            continue;
        }
        assert_eq!(surface["triangles"].to_string(), field("triangles"), "{name}");
        // The parts of this one overlap, so its signed volume counts some twice.
        if field("watertight") == "True" && name != "OrientationTest.glb" {
            let shells = (count(&report(&["--fill"])) - volume).abs() / count(&surface);
            println!("{name}: off by {shells:.3} of a shell");
            assert!(shells < 1.0 && surface["air_regions"].as_u64() > Some(1), "{name}");
        }
    }
}

/// Whether two segments in a plane cross, each passing strictly between the other's ends.
fn cross(first: [[f64; 2]; 2], second: [[f64; 2]; 2]) -> bool {
    let splits = |[from, to]: [[f64; 2]; 2], ends: [[f64; 2]; 2]| {
        let sides = ends.map(|end| {
            (to[0] - from[0]) * (end[1] - from[1]) - (to[1] - from[1]) * (end[0] - from[0])
        });
        sides[0] * sides[1] < 0.0
    };
    splits(first, second) && splits(second, first)
}

#[test]
fn no_actor_crosses_a_maze_of_no_thickness_at_ten_voxels_a_tick() {
    // Half turn every tick; the rest hold their course for a while, and slide into corners.
    let spec = "Dash = move!(10 * unit(if id < 100 or chance(0.3) then random_direction() else heading)).tick.Dash";
    let text = fs::read_to_string(MAZE).unwrap();
    let numbers =
        |line: &str| line.split(' ').map(|part| part.parse().unwrap()).collect::<Vec<f64>>();
    let corners: Vec<_> =
        text.lines().filter_map(|line| line.strip_prefix("v ")).map(numbers).collect();
    for (degrees, radius, height) in [
        (0.0, 0.0, ""),
        (45.0, 0.0, ""),
        (17.0, 0.3, ""),
        (0.0, 0.0, ", 8"),
        (45.0, 0.0, ", 8"),
        (17.0, 0.3, ", 8"),
    ] {
        let (sin, cos) = libm::sincos(f64::to_radians(degrees));
        let place = |x: f64, y: f64| {
            [150.0 + 24.0 * (cos * x - sin * y), 10.0 + 24.0 * (sin * x + cos * y)]
        };
        let [x, y] = place(2.5, 2.5);
        let z = height.replace('8', "4");
        let scene = format!(
            "world = {{ size = [300, 300{height}], dt = 1 }}
             solids = [{{ mesh = '{MAZE}', scale = 24, rotate = {degrees}, at = [150, 10{}] }}]
             actors.dasher = {{ spec = 'dash.act', count = 200, radius = {radius}, region = {{ at = [{x}, {y}{z}], size = [14, 14{z}] }} }}",
            height.replace('8', "-1")
        );
        let mut simulation =
            Simulation::from_texts(&[("scene.toml", &scene), ("dash.act", spec)], &Options::new())
                .unwrap();
        let walls: Vec<_> = corners
            .chunks(4)
            .map(|wall| [0, 1].map(|end| place(wall[end][0], -wall[end][2])))
            .collect();
        let places = |simulation: &Simulation| -> Vec<_> {
            simulation.actors().map(|actor| [actor.position()[0], actor.position()[1]]).collect()
        };
        let mut farthest = 0.0;
        let mut stopped = 0;
        for _ in 0..200 {
            let before = places(&simulation);
            simulation.step().unwrap();
            for (from, to) in before.into_iter().zip(places(&simulation)) {
                let length = libm::hypot(to[0] - from[0], to[1] - from[1]);
                (farthest, stopped) = (length.max(farthest), stopped + usize::from(length < 1.0));
                // Walls are rounded to voxels, so a body is on the side that its voxel's centre is on.
                let [from, to] = [from, to].map(|at| at.map(|part| part.floor() + 0.5));
                // A slide round a wall's end bends the step, so its chord may clip the last stretch.
                let is_near_end = |end: &[f64; 2]| {
                    [from, to]
                        .iter()
                        .map(|at| libm::hypot(at[0] - end[0], at[1] - end[1]))
                        .sum::<f64>()
                        <= 12.0
                };
                let is_crossed = |wall: &[[f64; 2]; 2]| {
                    cross(*wall, [from, to]) && !wall.iter().any(is_near_end)
                };
                assert!(!walls.iter().any(is_crossed), "{from:?} to {to:?} in\n{scene}");
            }
        }
        assert!(farthest > 9.99 && stopped > 100, "{farthest} and {stopped} in\n{scene}");
        let is_within = |at: &[f64; 2]| {
            !walls.iter().any(|wall| {
                let is_outer =
                    libm::hypot(wall[0][0] - wall[1][0], wall[0][1] - wall[1][1]) > 143.0;
                is_outer && cross(*wall, [[x, y], at.map(|part| part.floor() + 0.5)])
            })
        };
        assert!(places(&simulation).iter().all(is_within), "one has left the maze in\n{scene}");
    }
}

#[test]
fn runners_find_the_goal_by_its_scent_and_not_without_it() {
    let arrived = |seed: u64, strength: u32| {
        let options = Options::new().seed(seed).set(format!("params.strength={strength}"));
        let mut simulation = Simulation::load("scenes/maze.toml", &options).unwrap();
        simulation.run().unwrap();
        assert_eq!(simulation.unmet_expectations().is_empty(), strength > 0);
        simulation.metric("arrived_share").unwrap().as_number().unwrap()
    };
    for seed in 1..=3 {
        let with_scent = arrived(seed, 1);
        let without = arrived(seed, 0);
        assert!(with_scent >= 0.9 && without <= 0.3, "{with_scent} against {without}");
    }
}
