//! What a camera sees, and what its depth buffer says of a street.

use super::{after, assert_near, assert_refused, seer, try_load, vars};
use sillage::{Options, Simulation};

/// Its near face is at x = 10, and stands on z = 0. A pixel of `EYE` covers 0.25 m of it.
const WALL: &str =
    "[[solids]]\nshape = 'box'\nsize = [2, 24, 12]\nat = [11, 0, 6]\ncolour = '#0000ff'\n";
const EYE: &str = "sensor eye = camera(range: 40, width: 80, height: 48)\n";
const RED: &str = "var n = 0\nvar column = 0.0\nvar row = 0.0
fn is_red(p) = p.colour.x > 0.5 and p.colour.z == 0
A = frame(eye)?all.set(n: count(p for p in all if is_red(p)),
    column: mean(p.column for p in all if is_red(p)), row: mean(p.row for p in all if is_red(p))).tick.A";

/// The count of the red pixels, and their mean column and row.
fn red(ticks: u64, solids: &str) -> [f64; 3] {
    let scene = seer("[0, 0, 6]", "[1, 0, 0]") + solids;
    vars(&after(ticks, &scene, &format!("{EYE}{RED}")), ["n", "column", "row"])
}

#[test]
fn depth_is_along_the_axis_and_the_range_where_nothing_is() {
    let spec = "sensor eye = camera(range: 40, width: 80, height: 60)
        var wall = 0\nvar sky = 0
        A = frame(eye)?all.set(wall: count(p for p in all if abs(p.depth - 10) < 1e-4),
                               sky: count(p for p in all if p.depth == 40)).0";
    let run = after(1, &(seer("[0, 0, 6]", "[1, 0, 0]") + WALL), spec);
    assert_eq!(vars(&run, ["wall", "sky"]), [80.0 * 48.0, 80.0 * 12.0]);
    assert_eq!(run.cast([0.0, 0.0, 6.0], [2.0, 0.0, 0.0], 40.0), Some(10.0));
    assert_eq!(run.cast([0.0, 0.0, 6.0], [1.0, 0.0, 0.0], 9.0), None);
}

#[test]
fn each_pattern_covers_what_its_sizes_say_and_is_not_mirrored() {
    let with =
        |pattern: &str| red(1, &format!("{WALL}pattern = {{ colour = '#ff0000', {pattern} }}"));
    // To one who looks along x, y is to the left.
    assert_eq!(with("style = 'door', size = [1, 2], offset = [3, 0]"), [32.0, 27.5, 43.5]);
    let windows = with("style = 'windows', size = [1, 2], spacing = [2, 4]");
    assert_eq!(windows, [80.0 * 48.0 / 4.0, 39.5, 23.5]);
    // Mortar of 0.5 m: the courses start at 0, 2.5, 5, 7.5 and 10 m, and there is a joint every 5 m.
    assert_eq!(with("style = 'brick', size = [5, 2.5]")[0], 10.0 * 80.0 + 38.0 * 8.0);
    assert_eq!(red(1, WALL)[0], 0.0);
}

#[test]
fn a_pattern_turns_and_moves_with_its_solid_and_passes_to_children() {
    let door = "pattern = { style = 'door', colour = '#ff0000', size = [1, 2], offset = [3, 0] }\n";
    let child = "children = [{ shape = 'box', size = [24, 2, 12], at = [0, 0, 6] }]\n";
    let turned = format!("[[solids]]\nat = [11, 0, 0]\nrotate = -90\n{door}{child}");
    assert_eq!(red(1, &turned), [32.0, 51.5, 43.5]);
    assert_eq!(red(1, &turned.replace("6] }", "6], pattern = [] }"))[0], 0.0);
    let moving =
        format!("{WALL}{door}keyframes = [{{ time = 0 }}, {{ time = 1, at = [11, 2, 6] }}]");
    assert_eq!([red(1, &moving)[1], red(2, &moving)[1]], [27.5, 19.5]);
}

#[test]
fn a_body_shows_in_its_colour_unless_a_solid_hides_it() {
    let ball = |at: &str| {
        red(1, &format!("[actors.ball]\nat = {at}\nradius = 1\ncolour = '#ff0000'\n{WALL}"))
    };
    // Its outline has a radius of 40 / √24 pixels.
    assert_near(ball("[5, 0, 6]"), [std::f64::consts::PI * 1600.0 / 24.0, 39.5, 23.5], 5.0);
    let [_, column, row] = ball("[8, 4, 8]");
    assert_near([column, row], [19.5, 13.5], 0.6);
    assert!(ball("[0.5, 1.1, 6]")[0] > 0.0, "one that reaches behind the camera");
    assert_eq!([ball("[14, 0, 6]")[0], ball("[-5, 0, 6]")[0]], [0.0; 2]);
}

#[test]
fn a_raised_camera_stays_under_the_ceiling_and_a_plane_gives_one_row() {
    let spec = "sensor eye = camera(range: 40, above: 5)\nvar n = 0\nvar sky = 0
        A = frame(eye)?all.set(n: count(all), sky: count(p for p in all if p.depth == 40 and p.row < 24)).0";
    let ceiling = "[[solids]]\nshape = 'box'\nsize = [90, 90, 1]\nat = [0, 0, 2.5]";
    let room = after(1, &(seer("[0, 0, 0]", "[1, 0, 0]") + ceiling), spec);
    assert_eq!(vars(&room, ["n", "sky"]), [3072.0, 0.0]);
    let plane = after(1, &format!("world.size = [20, 20]\n{}", seer("[5, 5]", "[1, 0]")), spec);
    assert_eq!(vars(&plane, ["n", "sky"]), [64.0, 0.0]);
}

const STREET: &str = "sensor eye = camera(range: 80)
var left = false\nvar right = false\nvar corner = 0.0\nvar ahead = 0.0\nvar bearing = 0.0
var left_wall = 0.0\nvar right_wall = 0.0
A = corners(eye)?it.set(left: it.left, right: it.right, corner: min(it.left_corner, it.right_corner),
    ahead: it.ahead, bearing: it.bearing, left_wall: it.left_wall, right_wall: it.right_wall).0";

/// A street 8 m wide along y up to `end`, and another across it at y = 0 from one x to another.
fn junction(end: i32, [west, east]: [i32; 2], heading: &str) -> Simulation {
    let cut = |[x0, x1, y0, y1]: [i32; 4]| {
        let size = [x1 - x0, y1 - y0];
        let at = [(x0 + x1) / 2, (y0 + y1) / 2];
        format!("{{ shape = 'box', size = {size:?}, at = {at:?}, cut = true }}")
    };
    let cuts = [[-4, 4, -20, end], [west, east, -4, 4]].map(cut).join(", ");
    let solids = format!("[[solids]]\nshape = 'box'\nsize = [120, 120]\nchildren = [{cuts}]");
    after(1, &format!("world.dimensions = 2\n{}{solids}", seer("[1, -12]", heading)), STREET)
}

#[test]
fn corners_and_the_open_way_come_from_depth_at_any_slight_angle() {
    for degrees in [-9, 0, 7] {
        let heading = format!("'rotate([0, 1], {degrees}deg)'");
        for (end, across, sides) in [
            (50, [-40, 40], [1.0, 1.0]),
            (4, [-40, 40], [1.0, 1.0]),
            (50, [-40, 4], [1.0, 0.0]),
            (4, [-4, 40], [0.0, 1.0]),
            (50, [-4, 4], [0.0, 0.0]),
            (4, [-4, 4], [0.0, 0.0]),
        ] {
            let run = junction(end, across, &heading);
            assert_eq!(vars(&run, ["left", "right"]), sides, "{end}, {across:?}, {degrees}");
            let expected = [f64::from(end) + 12.0, -f64::from(degrees).to_radians(), 5.0, 3.0];
            assert_near(
                vars(&run, ["ahead", "bearing", "left_wall", "right_wall"]),
                expected,
                0.02,
            );
            assert_near(vars(&run, ["corner"]), [if sides == [0.0; 2] { 80.0 } else { 8.0 }], 0.5);
        }
    }
}

#[test]
fn a_wall_that_runs_out_of_range_has_no_corner_but_one_that_ends_in_the_open_has() {
    let sides = |length: i32, range: i32| {
        let wall = |x| format!("[[solids]]\nshape = 'box'\nsize = [2, {length}]\nat = [{x}, 0]\n");
        let scene =
            format!("world.dimensions = 2\n{}{}{}", seer("[0, 0]", "[0, 1]"), wall(-5), wall(5));
        vars(&after(1, &scene, &STREET.replace("80", &range.to_string())), ["left", "right"])
    };
    for range in [12, 30, 45, 80] {
        assert_eq!(sides(400, range), [0.0; 2], "{range}");
    }
    assert_eq!(sides(20, 80), [1.0; 2]);
}

#[test]
fn a_town_follows_its_seed_and_its_streets_are_open_from_rim_to_rim() {
    let spec = "sensor eye = camera(range: 80)\nvar tint = 0.0
        A = frame(eye)?all.set(tint: mean(p.colour.x for p in all)).0";
    let town = |seed, keys: &str| {
        let scene = seer("[0, 0, 1.5]", "[1, 1, 0]") + "[[solids]]\nshape = 'town'\n" + keys;
        let files = [("scene.toml", &*scene), ("spec.act", spec)];
        let mut run =
            Simulation::from_texts(&files, &Options::new().threads(1).seed(seed)).unwrap();
        run.step().unwrap();
        for way in [[1.0, 0.0, 0.0], [-1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, -1.0, 0.0]] {
            let rim = run.cast([0.0, 0.0, 1.5], way, 200.0).unwrap();
            assert!([60.0, 68.0, 76.0].contains(&rim), "{rim}");
        }
        vars(&run, ["tint"])
    };
    assert_ne!(town(1, ""), town(2, ""));
    assert_eq!(town(1, "seed = 2"), town(2, ""));
    assert_ne!(town(1, "alike = true"), town(1, ""));
}

#[test]
fn bad_settings_are_refused_where_they_stand() {
    let scene = seer("[0, 0, 6]", "[1, 0, 0]");
    let spec = format!("{EYE}{RED}");
    assert!(
        try_load(&format!("{scene}{WALL}pattern = ['brick', 'windows', 'door']"), &spec).is_ok()
    );
    for (pattern, words) in [
        ("'bricks'", "no pattern `bricks`"),
        ("{ size = [1, 1] }", "`style` is missing"),
        ("{ style = 'door', size = [1, 0] }", "not above zero"),
        ("{ style = 'door', size = [1, 2, 3] }", "two numbers"),
        ("{ style = 'brick', spacing = [1, 1] }", "only windows"),
    ] {
        assert_refused(&format!("{scene}{WALL}pattern = {pattern}"), &spec, words);
    }
    for (keys, words) in [("crossings = 0", "at least 1"), ("crossings = 51", "too many")] {
        assert_refused(&format!("[[solids]]\nshape = 'town'\n{keys}"), "", words);
    }
    assert_refused("world.dimensions = 2\n[[solids]]\nshape = 'town'", "", "in a plane");
    assert_refused(&scene, &spec.replace("range: 40", "range: 40, angle: 180deg"), "half a turn");
    assert_refused(&scene, &spec.replace("range: 40", "range: 1e9"), "voxels");
    assert_refused(&scene, &spec.replace("width: 80", "width: 5000"), "5000");
}
