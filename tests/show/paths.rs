//! Paths that are smooth, or come from a file.

use super::Home;
use serde_json::Value;

const SPEC: &str = "
var gap = 0.0
var left = 0.0
var way = [0.0, 0.0]
Read = path(p)?it.set(gap: it.distance, left: it.remaining, way: it.direction).tick.Read
";
const CORNERS: &str = "[[10, 10], [30, 10], [30, 30], [10, 30]]";

fn write(home: &Home, world: &str, path: &str, at: &str) {
    home.write("p.act", SPEC);
    let metrics = ["gap", "left", "way.x"]
        .map(|it| format!("{} = 'max(a.{it} for a in reader)'\n", &it[..3]));
    let rest =
        format!("actors.reader = {{ spec = 'p.act', {at} }}\n[metrics]\n{}", metrics.concat());
    home.write(
        "p.toml",
        &format!(
            "world = {{ size = [40, 40]{world} }}\nrun.ticks = 1\npaths.p = {{ {path} }}\n{rest}"
        ),
    );
}

fn metrics(home: &Home, world: &str, path: &str, at: &str) -> Value {
    write(home, world, path, at);
    home.ok("run p.toml --out run --force --no-picture")["metrics"].take()
}

#[test]
fn a_smooth_path_goes_through_its_points_without_a_corner() {
    let home = Home::new();
    let path = format!("points = {CORNERS}, closed = true, smooth = true");
    let corner = metrics(&home, "", &path, "at = [30, 10]");
    assert!(corner["gap"].as_f64().unwrap() < 1e-6, "{corner}");
    assert!((corner["way"].as_f64().unwrap() - 0.5f64.sqrt()).abs() < 0.03, "{corner}");
    // Midway along a side, the spline round a square is out by an eighth of the side.
    let side = metrics(&home, "", &path, "at = [20, 10]");
    assert!((side["gap"].as_f64().unwrap() - 2.5).abs() < 0.02, "{side}");
    let wrapped = "points = [[32, 30], [8, 30], [8, 14], [32, 14]], closed = true, smooth = true";
    let seam = metrics(&home, ", boundary = 'wrap'", wrapped, "at = [0, 30]");
    assert!((seam["gap"].as_f64().unwrap() - 2.0).abs() < 0.02, "{seam}");
}

#[test]
fn the_nearest_point_of_a_long_path_is_found_from_anywhere() {
    let home = Home::new();
    let rows = (0..1000).map(|step| libm::sincos(f64::from(step) * std::f64::consts::TAU / 1000.0));
    let rows: String = rows.map(|(y, x)| format!("{x},{y}\n")).collect();
    home.write("ring.csv", &format!("x,y\n{rows}"));
    write(&home, "", "file = 'ring.csv', closed = true, at = [20, 20], scale = 10", "count = 500");
    let miss = "max(abs(a.gap-abs(length(a.position-[20,20])-10)) for a in reader)";
    let scene = String::from_utf8(home.read("p.toml")).unwrap();
    home.write("p.toml", &format!("{scene}miss = '{miss}'"));
    let said = home.ok("run p.toml --out run --no-picture");
    assert!(said["metrics"]["miss"].as_f64().unwrap() < 1e-3, "{said}");
}

#[test]
fn a_file_gives_the_same_path_as_a_list_and_a_run_keeps_it() {
    let home = Home::new();
    let listed = metrics(&home, "", &format!("points = {CORNERS}, closed = true"), "at = [8, 15]");
    let vertices = "v 10 0 -10\nv 30 0 -10\nv 30 0 -30\nv 10 0 -30\n";
    for (name, text) in [
        ("a.csv", "x,y\n10,10\n30,10\n30,30\n10,30\n10,10\n".to_owned()),
        (
            "b.csv",
            "\u{feff}Nr;Y;X\r\n1;10,0;10\r\n2;10;30,0\r\n3;30;30\r\n4;30;10\r\n5;10;10\r\n".into(),
        ),
        ("a.obj", format!("o Curve\n{vertices}l 1 2 3 4 1\n")),
        ("b.obj", format!("{vertices}l 1 2\nl 4 3\nl 1 4\nl 2 3\n")),
    ] {
        home.write(name, &text);
        assert_eq!(
            metrics(&home, "", &format!("file = '{name}'"), "at = [8, 15]"),
            listed,
            "{name}"
        );
        assert_eq!(home.read(&format!("run/inputs/{name}")), text.as_bytes());
    }
}

#[test]
fn a_file_that_is_no_path_is_refused() {
    let home = Home::new();
    for (name, text, words) in [
        ("a.csv", "x,height\n1,2\n", "no column `y`"),
        ("a.csv", "x,y\n1,2\n3,four\n", "in line 3"),
        ("a.csv", "x,y\n1,2\n3,4,5\n", "there are 3 cells"),
        ("a.csv", "x,y\n1,2\n", "has no length"),
        ("a.csv", "x,y\n1,2\n300,4\n", "point 2 of this path"),
        ("a.obj", "v 1 0 0\nv 2 0 0\nv 3 0 0\nv 4 0 0\nl 1 2\nl 3 4\n", "several pieces"),
        ("a.obj", "v 1 0 0\nl 1 2\n", "line 2"),
        ("a.obj", "v 1 0 0\nf 1 1 1\n", "holds no line"),
    ] {
        home.write(name, text);
        write(&home, "", &format!("file = '{name}'"), "at = [8, 15]");
        home.refused("run p.toml --out run", words);
    }
}
