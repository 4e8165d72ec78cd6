//! Ground from height maps.

use super::{assert_refused, load, png};
use crate::support::metric;
use png::{BitDepth, ColorType};
use sillage::{Error, Simulation};

const GRID: &str = "ncols 3\nnrows 2\nxllcorner 512000\nyllcorner 4100000\ncellsize 1\nNODATA_value -9999\n\
                    1 2 3\n4 5 6\n";
const HEIGHTS: [f64; 6] = [1.0, 2.0, 3.0, 4.0, 5.0, 6.0];

fn terrain(name: &str, bytes: &[u8], keys: &str) -> Result<Simulation, Error> {
    let scene = format!(
        "world.size = [3, 2, 12]\nlayers.air.initial = true\nmetrics.air = 'total(air)'\n\
         [[solids]]\nterrain = '{name}'\n{keys}"
    );
    load(&scene, &[(name, bytes)])
}

/// At the centre of each cell, from the north-west. It checks that there is no air under them.
fn heights(name: &str, bytes: &[u8], keys: &str) -> Vec<f64> {
    let ground = terrain(name, bytes, keys).unwrap();
    let centres = [1.5, 0.5].into_iter().flat_map(|y| [0.5, 1.5, 2.5].map(|x| [x, y, 11.5]));
    let found = centres.map(|top| 11.5 - ground.cast(top, [0.0, 0.0, -1.0], 20.0).unwrap());
    let found: Vec<_> = found.map(|height| (height * 100.0).round() / 100.0).collect();
    assert_eq!(metric(&ground, "air"), 72.0 - found.iter().sum::<f64>());
    found
}

fn npy(values: [f32; 6]) -> Vec<u8> {
    let header = "{'descr': '<f4', 'fortran_order': False, 'shape': (3, 2), }\n";
    let data = values.map(f32::to_le_bytes).concat();
    [b"\x93NUMPY\x01\x00", &[header.len() as u8, 0][..], header.as_bytes(), &data].concat()
}

#[test]
fn each_format_gives_the_same_ground() {
    assert_eq!(heights("a.asc", GRID.as_bytes(), ""), HEIGHTS);
    assert_eq!(heights("a.npy", &npy([4.0, 1.0, 5.0, 2.0, 6.0, 3.0]), ""), HEIGHTS);
    let greys = HEIGHTS.map(|height| (height as u16 * 10_000).to_be_bytes()).concat();
    let picture = png([3, 2], ColorType::Grayscale, BitDepth::Sixteen, &greys);
    assert_eq!(heights("a.png", &picture, "z_scale = 0.0001"), HEIGHTS);
    assert_refused(terrain("a.png", &picture, ""), "how high its greys are");
}

#[test]
fn raised_ground_is_solid_down_to_the_floor() {
    assert_eq!(heights("a.asc", GRID.as_bytes(), "at = [0, 0, 4]"), HEIGHTS.map(|it| it + 4.0));
}

#[test]
fn a_grid_gives_the_size_of_its_cells_unless_the_scene_does() {
    let wide = "ncols 1\nnrows 1\ndx 2\ndy 1\n5";
    assert_eq!(heights("a.asc", wide.as_bytes(), ""), [0.0, 0.0, 0.0, 5.0, 5.0, 0.0]);
    assert_eq!(heights("a.asc", wide.as_bytes(), "cell = [1, 2]"), [5.0, 0.0, 0.0, 5.0, 0.0, 0.0]);
}

#[test]
fn a_gap_takes_the_heights_of_its_rim_or_the_one_that_is_given() {
    let holed = GRID.replace("1 2 3\n4 5 6", "2 -9999 -9999\n4 -9999 -9999");
    assert_eq!(heights("a.asc", holed.as_bytes(), ""), [2.0, 3.0, 3.0, 4.0, 3.0, 3.0]);
    assert_eq!(heights("a.asc", holed.as_bytes(), "fill = 1"), [2.0, 1.0, 1.0, 4.0, 1.0, 1.0]);
    for (gap, keys) in
        [(f32::NAN, ""), (f32::MIN, ""), (-32768.0, "no_data = -32768"), (0.1, "no_data = 0.1")]
    {
        let found = heights("a.npy", &npy([4.0, 2.0, gap, gap, gap, gap]), keys);
        assert_eq!(found, [2.0, 3.0, 3.0, 4.0, 3.0, 3.0], "{gap}");
    }
}

#[test]
fn a_map_that_would_be_misread_is_refused() {
    for (old, new, words) in [
        ("1 2 3\n4 5 6", "901 902 903\n904 905 906", "add -901 to the z of `at`"),
        ("cellsize 1", "cellsize 0.000277", "may be in degrees"),
        ("NODATA_value -9999\n1", "-9999", "add `no_data = -9999`"),
        ("1 2 3\n4 5 6", &"-9999 ".repeat(6), "none of its cells has a height"),
    ] {
        assert_refused(terrain("a.asc", GRID.replace(old, new).as_bytes(), ""), words);
    }
}

#[test]
fn a_plane_holds_the_land_that_is_above_its_level() {
    let scene = "world.size = [3, 2]\nlayers.air.initial = true\nmetrics.sea = 'total(air)'\n\
                 solids = [{ terrain = 'a.asc' }]";
    let coast = GRID.replace("1 2 3\n4 5 6", "-5 -4 3\n-1 -2 6");
    assert_eq!(metric(&load(scene, &[("a.asc", coast.as_bytes())]).unwrap(), "sea"), 4.0);
}

#[test]
fn an_event_leaves_the_ground_alone() {
    let scene = |set: &str| {
        format!(
            "params = {{ other = 1.0, steep = 1.0 }}\nworld.size = [3, 2, 12]\n\
             solids = [{{ terrain = 'a.asc', z_scale = 'steep' }}]\nevents = [{{ at = 1, set = {set} }}]"
        )
    };
    let files = [("a.asc", GRID.as_bytes())];
    load(&scene("{ params.other = 2.0 }"), &files).unwrap().advance(2).unwrap();
    assert_refused(load(&scene("{ params.steep = 2.0 }"), &files), "read one in a new way");
}
