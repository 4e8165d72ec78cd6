//! Walkers stand on the shapes themselves and not on their voxels, and eyes see those shapes.

use crate::support::*;
use sillage::{Options, Simulation};

/// It rises by 1 in 3 from x = 3, in voxels that are coarse beside a body.
const HILLSIDE: &str = "[world]\nsize = [16, 8, 8]\ndt = 0.25\n[[solids]]\nshape = 'polyhedron'
points = [[3,0,0],[16,0,0],[16,8,0],[3,8,0],'[16,0,13/3]','[16,8,13/3]']
faces = [[0,1,2,3],[0,4,5,3],[1,2,5,4],[0,1,4],[3,2,5]]\n";
/// The same slope, as a sheet over all of the world.
const SHEET: &str = "v 0 0 2\nv 18 0 8\nv 18 9 8\nv 0 9 2\nf 1 2 3 4\n";

fn hillside(x: f64) -> f64 {
    (x - 3.0).max(0.0) / 3.0
}

fn on_the_sheet(rest: &str, spec: &str) -> Simulation {
    let folder = tempfile::tempdir().unwrap();
    let scene =
        "[world]\nsize = [18, 9, 12]\n[[solids]]\nmesh = 'land.obj'\nup = 'z'\n".to_owned() + rest;
    for (name, text) in [("land.obj", SHEET), ("spec.act", spec), ("scene.toml", &scene)] {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    Simulation::load(folder.path().join("scene.toml"), &Options::new().threads(1).ticks(60))
        .unwrap()
}

#[test]
fn a_walker_follows_a_slope_without_a_jump_and_its_velocity_has_the_climb() {
    for (radius, step) in [(0.0, 1.0), (0.2, 1.0), (0.2, 0.05), (1.3, 1.0)] {
        let body =
            format!("at = [1.4, 4, 0]; walks = true; radius = {radius}; step_height = {step}");
        let scene = HILLSIDE.to_owned() + &kind("one", "A", &body);
        let mut simulation = after(0, &scene, "A = move!([1.2, 0.1, 0]).tick.A");
        for _ in 0..40 {
            simulation.step().unwrap();
            let [x, _, z] = simulation.actors().next().unwrap().position();
            assert!((z - radius - hillside(x)).abs() < 1e-4, "{z} at {x}, with {body}");
        }
        let actor = simulation.actors().next().unwrap();
        assert_near(actor.position(), [13.4, 5.0, hillside(13.4) + radius]);
        assert_near(actor.velocity().map(f64::from), [1.2, 0.1, 0.4]);
    }
}

#[test]
fn a_step_is_as_high_as_its_shape_and_not_as_its_voxels() {
    let end = |height: f64, thickness: f64| {
        let scene =
            format!(
                "[world]\nsize = [12, 4, 6]\nvoxel = 0.5\n[[solids]]\nshape = 'box'
            size = [{thickness}, 4, {height}]\nat = '[6.1 + {thickness} / 2, 2, {height} / 2]'\n"
            ) + &kind("one", "A", "at = [2, 2, 0]; walks = true; radius = 0.2; step_height = 0.3");
        after(60, &scene, "A = move!([0.1, 0, 0]).tick.A").actors().next().unwrap().position()
    };
    assert_near(end(0.28, 5.0), [8.0, 2.0, 0.48]);
    assert_near(end(0.33, 5.0), [5.8, 2.0, 0.2]);
    // This rail lies between the centres of two voxels.
    assert_near(end(0.28, 0.05), [8.0, 2.0, 0.2]);
    assert_near(end(0.33, 0.05), [5.8, 2.0, 0.2]);
}

#[test]
fn a_beam_stops_a_walker_that_is_too_tall_for_it() {
    let end = |height: &str| {
        let scene = "[world]\nsize = [12, 4, 4]\nvoxel = 0.25\n[[solids]]\nshape = 'box'
            size = [1, 4, 0.5]\nat = [6.5, 2, 1.75]\n"
            .to_owned()
            + &kind("one", "A", &format!("at = [2, 2, 0]; walks = true; radius = 0.3; {height}"));
        after(8, &scene, "A = move!([1, 0, 0]).tick.A").actors().next().unwrap().position()
    };
    assert_near(end("height = 1.55"), [5.7, 2.0, 0.3]);
    for short in ["height = 1.5", ""] {
        assert_near(end(short), [10.0, 2.0, 0.3]);
    }
}

#[test]
fn nobody_starts_under_a_sheet_of_terrain() {
    let kinds = kind("goat", "A", "count = 50; walks = true")
        + &kind("hiker", "A", "at = [9, 4, 0]; walks = true")
        + &kind("crow", "A", "count = 50");
    let mut simulation = on_the_sheet(&kinds, "A = move!(0.3 * wander()).tick.A");
    let height = |[x, _, z]: [f64; 3]| z - (2.0 + x / 3.0);
    assert!(simulation.actors().all(|actor| height(actor.position()) > 0.0));
    simulation.run_checked().unwrap();
    assert!(simulation.actors().take(51).all(|actor| height(actor.position()).abs() < 1e-4));
}

#[test]
fn a_storey_under_a_sheet_and_a_region_that_is_put_there_are_kept() {
    let cellar = "[[solids]]\nshape = 'box'\nsize = [6, 9, 1]\nat = [15, 4.5, 0.5]\n".to_owned()
        + &kind("miner", "A", "at = [15, 4, 2]; walks = true")
        + &kind("bat", "A", "region = { at = [9, 4, 1], radius = 0.5 }");
    let heights: Vec<_> =
        on_the_sheet(&cellar, "A = 0").actors().map(|it| it.position()[2]).collect();
    assert!(heights.iter().all(|z| (0.5..=1.5).contains(z)), "{heights:?}");
}

#[test]
fn a_walker_within_the_voxels_of_the_ground_smells_marks_and_is_seen() {
    let rest = "[scents.musk]\ndiffusivity = 0\n[layers.path]\ninitial = 0\n".to_owned()
        + &kind("ant", "A", "count = 40; walks = true");
    let spec = "sensor nose = olfaction(musk)  sensor eye = vision(range: 30)
        var smelt = 0.0  var marked = 0  var seen = 0  var touches = false
        A = emit!(musk, 1).mark!(path, 7).tick.smell(nose)?air.see(eye, ant)?others.touch?.
            set(smelt: air.intensity, marked: field(path, position), seen: count(others), touches: true).0";
    let mut simulation = on_the_sheet(&rest, spec);
    simulation.advance(2).unwrap();
    assert!(numbers(&simulation, "smelt").iter().all(|smelt| *smelt >= 1.0));
    assert_eq!(numbers(&simulation, "marked"), [7.0; 40]);
    assert_eq!(numbers(&simulation, "seen"), [39.0; 40]);
}

#[test]
fn eyes_and_cameras_see_the_depth_of_the_true_surface() {
    let spec = "sensor eye = vision(range: 9, angle: 20deg, cells: 3)
        sensor lens = camera(range: 9, angle: 20deg, width: 5, height: 5)
        var by_eye = 0.0  var by_camera = 0.0
        A = look(eye)?cells.frame(lens)?pixels.set(
            by_eye: argmax(dot(unit(c.offset), heading) for c in cells).distance,
            by_camera: sum(p.depth for p in pixels if p.row == 2 and p.column == 2)).0";
    let ball = "[[solids]]\nshape = 'sphere'\nradius = 2.3\nat = [9, 4, 4]\n";
    let turned = "[[solids]]\nshape = 'box'\nsize = [2, 7, 7]\nat = [9, 4, 4]\nrotate = 30\n";
    let niche = "[[solids]]\nshape = 'box'\nsize = [6, 6, 6]\nat = [10, 4, 4]
        children = [{ shape = 'sphere', radius = 1.7, at = [-3, 0, 0], cut = true }]\n";
    for (world, solid, from, depth) in [
        ("", ball, "[2, 4, 4]", 4.7),
        ("", turned, "[2, 4, 4]", 7.0 - 2.0 / 3f64.sqrt()),
        ("", niche, "[2, 4, 4]", 6.7),
        ("[world]\nsize = [14, 8, 8]\nboundary = 'wrap'\n", ball, "[13, 4, 4]", 7.7),
        (HILLSIDE, "", "[2, 4, 1.4]", 5.2),
    ] {
        let scene = format!("{world}{solid}")
            + &kind("one", "A", &format!("at = {from}; heading = [1, 0, 0]"));
        let simulation = after(1, &scene, spec);
        let seen = ["by_eye", "by_camera"].map(|var| numbers(&simulation, var)[0]);
        assert_near([seen[0], seen[1], 0.0], [depth, depth, 0.0]);
    }
    let mut meshed = on_the_sheet(&kind("one", "A", "at = [1, 4, 4.4]; heading = [1, 0, 0]"), spec);
    meshed.step().unwrap();
    assert!((numbers(&meshed, "by_camera")[0] - 6.2).abs() < 1e-4);
}
