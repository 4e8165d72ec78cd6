//! Walls from pictures and MovingAI's maps.

use super::{assert_refused, load, png};
use png::{BitDepth, ColorType};
use sillage::Simulation;

const MAP: &str = "type octile\nheight 3\nwidth 4\nmap\n@T.G\nS.W.\n...O\n";
const WALLS: [&str; 3] = ["##..", "..#.", "...#"];
/// A layer reads as zero in a solid.
const PLANE: &str = "world.size = [4, 3]\nlayers.air.initial = true\n[[solids]]\n";

/// From the north, with a mark for each solid voxel at this height.
fn drawn(simulation: &Simulation, [width, depth]: [u32; 2], z: f64) -> Vec<String> {
    let mark = |x: u32, y: u32| {
        let air = simulation.layer("air", [f64::from(x) + 0.5, f64::from(y) + 0.5, z]).unwrap();
        if air == sillage::Value::Boolean(true) { '.' } else { '#' }
    };
    (0..depth).rev().map(|y| (0..width).map(|x| mark(x, y)).collect()).collect()
}

fn plan(name: &str, bytes: &[u8], keys: &str) -> Vec<String> {
    drawn(&load(&format!("{PLANE}plan = '{name}'\n{keys}"), &[(name, bytes)]).unwrap(), [4, 3], 0.0)
}

fn picture(colour: ColorType, depth: BitDepth, wall: &[u8], floor: &[u8]) -> Vec<u8> {
    let pixels: Vec<_> =
        WALLS.concat().bytes().map(|it| if it == b'#' { wall } else { floor }).collect();
    png([4, 3], colour, depth, &pixels.concat())
}

#[test]
fn a_map_has_its_first_row_in_the_north_however_its_lines_end() {
    let shuffled = MAP.replace("height 3\nwidth 4", "# a cave\nWidth  4\nheight 3");
    for map in [
        MAP.into(),
        MAP.replace('\n', " \r\n"),
        MAP.replace('\n', "\r"),
        format!("\u{feff}{shuffled}\n"),
    ] {
        assert_eq!(plan("a.map", map.as_bytes(), ""), WALLS, "{map:?}");
    }
}

#[test]
fn a_map_of_512_cells_a_side_is_its_voxels() {
    let is_wall =
        |x: u64, y: u64| xxhash_rust::xxh3::xxh3_64(&(512 * y + x).to_le_bytes()).is_multiple_of(3);
    let row = |y| (0..512).map(|x| if is_wall(x, y) { '#' } else { '.' }).collect::<String>();
    let rows: Vec<_> = (0..512).map(row).collect();
    let map =
        format!("type octile\nheight 512\nwidth 512\nmap\n{}", rows.join("\n").replace('#', "@"));
    let scene = format!("{}plan = 'a.map'", PLANE.replace("4, 3", "512, 512"));
    assert!(drawn(&load(&scene, &[("a.map", map.as_bytes())]).unwrap(), [512, 512], 0.0) == rows);
}

#[test]
fn the_walls_of_a_picture_are_its_dark_pixels_and_what_is_transparent_is_floor() {
    use {BitDepth::*, ColorType::*};
    let cases: [(_, _, &[u8], &[u8], _); 6] = [
        (Grayscale, Eight, &[127], &[128], ""),
        (Grayscale, Sixteen, &[100, 255], &[200, 0], ""),
        (Rgb, Eight, &[0, 0, 255], &[255, 255, 0], ""),
        (Rgba, Eight, &[0, 0, 0, 255], &[0, 0, 0, 0], ""),
        (GrayscaleAlpha, Eight, &[255, 255], &[255, 0], "walls = 'light'"),
        (Grayscale, Eight, &[205], &[254], "threshold = 0.9"),
    ];
    for (colour, depth, wall, floor, keys) in cases {
        assert_eq!(plan("a.png", &picture(colour, depth, wall, floor), keys), WALLS, "{colour:?}");
    }
}

#[test]
fn in_a_volume_a_plan_has_a_place_a_scale_and_a_height() {
    let volume = |keys: &str| {
        let scene = format!("{}plan = 'a.map'\n{keys}", PLANE.replace("4, 3", "9, 4, 6"));
        load(&scene, &[("a.map", MAP.as_bytes())]).unwrap()
    };
    let placed = volume("at = [1, 0, 2]\ncell = [2, 1]\nheight = 3");
    let [open, walled] = [["........."; 4], [".........", ".####....", ".....##..", ".......##"]];
    for (z, expected) in [(1.5, open), (2.5, walled), (4.5, walled), (5.5, open)] {
        assert_eq!(drawn(&placed, [9, 4], z), expected, "at {z}");
    }
    assert_eq!(drawn(&volume(""), [4, 3], 5.5), WALLS, "with no height, they reach the top");
}

#[test]
fn a_bad_plan_is_refused_with_its_cause() {
    for (old, new, keys, words) in [
        ("S.W.", "S.W", "", "line 6: this row has 3 cells, not 4"),
        ("S.W.", "S.x.", "", "line 6: `x` is no sort of cell"),
        ("height 3", "height 4", "", "ends after 3 rows of 4"),
        ("height 3", "height 2", "", "line 7: it goes on"),
        ("height 3\n", "", "", "`width` and `height` must come"),
        ("height 3", "height 99999999999", "", "over 134217728 cells"),
        ("map\n", "", "", "line 4: this is no part"),
        ("@T.G\nS.W.\n...O", "....\n....\n....", "", "it has no wall"),
        ("", "", "threshold = 0.3", "only a picture"),
        ("", "", "at = [-50, 0]", "from x = -50 to -46"),
        ("", "", "mesh = 'a.obj'", "do not go together"),
    ] {
        let map = MAP.replacen(old, new, 1);
        assert_refused(
            load(&format!("{PLANE}plan = 'a.map'\n{keys}"), &[("a.map", map.as_bytes())]),
            words,
        );
    }
    let pale = picture(ColorType::Grayscale, BitDepth::Eight, &[150], &[255]);
    assert_refused(
        load(&format!("{PLANE}plan = 'a.png'"), &[("a.png", &pale)]),
        "darker than `threshold`",
    );
    assert_refused(
        load("solids = [{ plan = 'a.map' }]", &[("a.map", MAP.as_bytes())]),
        "`height` is missing",
    );
}
