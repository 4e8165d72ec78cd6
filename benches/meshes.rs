//! Times `sillage voxelize` on a million triangles, and weighs two objects far apart.
//!
//! Set `SILLAGE_PYTHON` to a Python that has trimesh to time that too. It fails if a target is missed.

use glam::{DVec3, Vec3};
use serde_json::Value;
use std::path::Path;
use std::process::{Command, ExitCode};
use std::{env, fs, time::Instant};

/// Squares along each edge of the cube that is blown up into a sphere: 1,002,252 triangles.
const DIVISIONS: u32 = 289;
const RUNS: usize = 5;
const LEAST_SPEED_UP: f64 = 10.0;
const MOST_MEGABYTES: f64 = 50.0;

fn main() -> ExitCode {
    let folder = tempfile::tempdir().expect("a scratch folder");
    let large = folder.path().join("large.stl");
    let apart = folder.path().join("apart.stl");
    write_stl(&large, sphere(DVec3::splat(256.0), 255.9, DIVISIONS));
    write_stl(
        &apart,
        [0.0, 1e6].into_iter().flat_map(|at| sphere(DVec3::splat(at), 10.0, 8)).collect(),
    );

    let mut is_met = true;
    let times = [(&[][..], RUNS), (&["--fill"], 1)].map(|(options, runs)| {
        let before = children_cpu_seconds();
        let (seconds, report) = voxelize(&large, options, runs);
        let cpu = (children_cpu_seconds() - before) / runs as f64;
        println!(
            "{} triangles into {} {options:?}: {seconds:.2} s, {cpu:.2} s of CPU, {} voxels, peak {:.0} MB",
            report["triangles"], report["grid"], report["solid_voxels"], peak_megabytes(&report)
        );
        seconds
    });
    match env::var_os("SILLAGE_PYTHON") {
        Some(python) => {
            let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/meshes_trimesh.py");
            let report = json_of(Command::new(python).arg(script).arg(&large));
            let speed_up = report["seconds"].as_f64().expect("a time") / times[0];
            println!(
                "trimesh: {report}\nsillage is {speed_up:.1} times as fast (target: {LEAST_SPEED_UP})"
            );
            is_met &= speed_up >= LEAST_SPEED_UP;
        }
        None => println!("trimesh: skipped; set SILLAGE_PYTHON to a Python that has it"),
    }
    for options in [&[][..], &["--fill"]] {
        let (seconds, report) = voxelize(&apart, options, RUNS);
        let peak = peak_megabytes(&report);
        println!(
            "two objects in {} {options:?}: {seconds:.3} s, {} bytes of voxels, peak {peak:.1} MB (target: under {MOST_MEGABYTES})",
            report["grid"], report["memory_bytes"]
        );
        is_met &= peak.is_nan() || peak < MOST_MEGABYTES;
    }
    if is_met { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

/// The median time of the whole process, and its report.
fn voxelize(mesh: &Path, options: &[&str], count: usize) -> (f64, Value) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_sillage"));
    command.arg("voxelize").arg(mesh).args(["--voxel", "1", "--json"]).args(options);
    let timed = |_| {
        let start = Instant::now();
        let report = json_of(&mut command);
        (start.elapsed().as_secs_f64(), report)
    };
    let mut runs: Vec<_> = (0..count).map(timed).collect();
    runs.sort_by(|first, second| first.0.total_cmp(&second.0));
    runs.swap_remove(count / 2)
}

/// User and system time of the programs run so far, which a busy machine disturbs less than the
/// clock. NaN where the system does not tell.
fn children_cpu_seconds() -> f64 {
    let status = fs::read_to_string("/proc/self/stat").unwrap_or_default();
    let Some((_, fields)) = status.rsplit_once(") ") else { return f64::NAN };
    let hundredths =
        fields.split(' ').skip(13).take(2).map(|field| field.parse().unwrap_or(f64::NAN));
    hundredths.sum::<f64>() / 100.0
}

/// NaN where the system does not tell.
fn peak_megabytes(report: &Value) -> f64 {
    report["peak_memory_bytes"].as_f64().map_or(f64::NAN, |bytes| bytes / 1e6)
}

fn json_of(command: &mut Command) -> Value {
    let output = command.output().expect("the program starts");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).expect("JSON")
}

fn sphere(centre: DVec3, radius: f64, divisions: u32) -> Vec<[Vec3; 3]> {
    let mut triangles = Vec::new();
    for (axis, side) in (0..3).flat_map(|axis| [(axis, -1.0), (axis, 1.0)]) {
        let [out, next, last] = [0, 1, 2].map(|turn| DVec3::AXES[(axis + turn) % 3]);
        let across =
            |step: u32| (2.0 * f64::from(step) - f64::from(divisions)) / f64::from(divisions);
        let corner = |(row, column)| {
            let on_cube = side * (out + next * across(row)) + last * across(column);
            (centre + radius * on_cube.normalize()).as_vec3()
        };
        for (row, column) in
            (0..divisions * divisions).map(|square| (square / divisions, square % divisions))
        {
            triangles.push([(row, column), (row + 1, column), (row + 1, column + 1)].map(corner));
            triangles.push([(row, column), (row + 1, column + 1), (row, column + 1)].map(corner));
        }
    }
    triangles
}

fn write_stl(path: &Path, triangles: Vec<[Vec3; 3]>) {
    let triangles = triangles.into_iter().map(|corners| stl_io::Triangle {
        normal: stl_io::Normal::default(),
        vertices: corners.map(|corner| stl_io::Vertex::new(corner.into())),
    });
    let mut bytes = Vec::new();
    stl_io::write_stl(&mut bytes, triangles)
        .and_then(|()| fs::write(path, bytes))
        .expect("the mesh is written");
}
