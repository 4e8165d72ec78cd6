//! What the sensors report, and what a voxel holds.

use crate::support::*;
use sillage::ParcelKind;

const WATCH: &str = "sensor eye = vision(range: 8, angle: 100deg)\nvar seen = 0\nWatch = see(eye, mark)?g.set(seen: count(g)).0";

#[test]
fn what_is_seen_does_not_change_with_pitch() {
    for pitch in [0, 30, 89, 90, 135, -60, -90] {
        // Marks at 49° and at 51° from the heading, all the way round it.
        let heading = format!("rotate([1, 0, 0], {pitch}deg, [0, -1, 0])");
        let ring = |name: &str, off: u32| {
            format!(
                "[actors.{name}]\ntags = 'mark'\ncount = 40\nat = '5 * rotate(rotate({heading}, {off}deg, [0, 1, 0]), uniform(0, 7), {heading})'\n"
            )
        };
        let scene = kind("one", "Watch", &format!("at = [0, 0, 0]; heading = '{heading}'"))
            + &ring("within", 49)
            + &ring("beyond", 51);
        assert_eq!(numbers(&after(1, &scene, WATCH), "seen"), [40.0], "at {pitch}°");
    }
}

#[test]
fn nothing_is_seen_through_a_thin_wall_at_any_angle() {
    for degrees in [0, 17, 45, 60] {
        let at = |side: i32| {
            format!(
                "at = 'rotate([{side} * uniform(2, 3), uniform(-2, 2), uniform(-2, 2)], {degrees}deg)'"
            )
        };
        let wall = format!(
            "[[solids]]\nshape = 'polygon'\npoints = [[0, -9, -9], [0, 9, -9], [0, 9, 9], [0, -9, 9]]\nrotate = {degrees}\n"
        );
        let actors = kind("one", "Watch", &format!("count = 60; {}", at(-1)))
            + &format!("[actors.mark]\ncount = 60\n{}\n", at(1));
        let seen = |scene: &str| {
            numbers(&after(1, scene, &WATCH.replace("100deg", "360deg")), "seen")
                .iter()
                .sum::<f64>()
        };
        assert_eq!(seen(&(wall + &actors)), 0.0);
        assert!(seen(&actors) > 3500.0);
    }
}

#[test]
fn a_body_hides_what_is_behind_it() {
    let scene = kind("one", "Watch", "at = [0, 0, 0]; heading = [1, 0, 0]")
        + "[actors.mark]\nat = [6, 0, 0]\n[actors.rock]\nradius = 1\n";
    assert_eq!(numbers(&after(1, &format!("{scene}at = [3, 0.9, 0]"), WATCH), "seen"), [0.0]);
    assert_eq!(numbers(&after(1, &format!("{scene}at = [3, 1.1, 0]"), WATCH), "seen"), [1.0]);
}

/// A wall across a plane, with a narrow gap near an actor's heading and a wide one further off.
fn way_through(radius: f64, except: &str) -> [f64; 3] {
    let scene = "[world]\ndimensions = 2\nvoxel = 0.25\n[[solids]]\nname = 'fence'\nshape = 'box'\nsize = [0.5, 60]\nat = [4.25, 0]\n\
                 children = [{ shape = 'box', size = [2, 1], at = [0, 1.5], cut = true }, { shape = 'box', size = [2, 4], at = [0, -4], cut = true }]\n";
    let spec = format!(
        "sensor eye = vision(range: 8, angle: 100deg, cells: 21)\nvar way = [0, 0]\nA = blocked(eye, ahead: 5{except})?gap.set(way: gap).0"
    );
    vector(
        &after(
            1,
            &(scene.to_owned()
                + &kind("one", "A", &format!("at = [0, 0]; heading = [1, 0]; radius = {radius}"))),
            &spec,
        ),
        "way",
    )
}

#[test]
fn blocked_gives_the_nearest_gap_that_the_whole_body_fits() {
    let [small, large] =
        [0.1, 0.6].map(|radius| way_through(radius, "")).map(|way| 4.25 * way[1] / way[0]);
    assert!((1.0..2.0).contains(&small) && (-6.0..-2.0).contains(&large), "{small} {large}");
    assert_eq!(way_through(0.6, ", except: fence"), [0.0; 3]);
}

#[test]
fn with_no_clear_way_blocked_gives_the_deepest() {
    let scene = "[world]\nsize = [4, 9]\n".to_owned()
        + &kind("one", "A", "at = [3.5, 2]; heading = [1, 0]");
    let way = vector(
        &after(
            1,
            &scene,
            "sensor eye = vision(range: 20, cells: 5)\nvar way = [0, 0]\nA = blocked(eye)?gap.set(way: gap).0",
        ),
        "way",
    );
    assert_near(way, [0.0, 1.0, 0.0]);
}

#[test]
fn an_image_holds_the_depth_of_each_cell_that_hits() {
    let scene = "[world]\nsize = [10, 100]\n".to_owned()
        + &kind("one", "A", "at = [7, 50]; heading = [1, 0]")
        + "[actors.rock]\nat = [7, 52]\nradius = 1";
    let spec = "sensor eye = vision(range: 5, angle: 180deg, cells: 3)\nvar depths = [0, 0]\n\
                A = look(eye)?image.set(depths: [count(image), sum(c.distance for c in image if alive(c.actor)), max(c.distance for c in image)]).0";
    assert_near(vector(&after(1, &scene, spec), "depths"), [2.0, 1.0, 3.0]);
}

#[test]
fn touch_is_contact_with_the_thing_named() {
    let scene = "[world]\nsize = [20, 20]\n[[solids]]\nname = 'post'\nshape = 'box'\nsize = [2, 2]\nat = [15, 10]\n".to_owned();
    let touched = |target: &str, heading: &str| {
        let scene = scene.clone()
            + &kind(
                "one",
                "A",
                &format!("at = [10, 10]; radius = 0.5; speed = 1; heading = {heading}"),
            )
            + "[actors.rock]\nat = [5, 10]\nradius = 1";
        let simulation = after(
            15,
            &scene,
            &format!(
                "var place = [0, 0]\nA = touch({target})?contact.set(place: position + 0.1 * contact.normal).0"
            ),
        );
        vector(&simulation, "place")
    };
    assert_near(touched("post", "[1, 0]"), [13.4, 10.0, 0.0]);
    assert_near(touched("rock", "[-1, 0]"), [6.6, 10.0, 0.0]);
    assert_near(touched("", "[0, 1]"), [10.0, 19.4, 0.0]);
    assert_near(touched("rock", "[1, 0]"), [0.0; 3]);
}

#[test]
fn surface_gives_the_nearest_point_of_a_solid() {
    let scene = "[[solids]]\nshape = 'box'\nsize = [2, 2, 2]\n".to_owned()
        + &kind("one", "A", "at = [4, 5, 0.5]");
    let found = |range: f64| {
        vector(
            &after(
                1,
                &scene,
                &format!("var to = [0, 0]\nA = surface({range})?it.set(to: it.offset).0"),
            ),
            "to",
        )
    };
    assert_near(found(5.1), [-3.0, -4.0, 0.0]);
    assert_near(found(4.9), [0.0; 3]);
}

#[test]
fn the_closest_few_equal_the_head_of_all() {
    let spec = "var same = false\nA = near(one, 30)?all.near(one, 30, closest: 5)?few.\n\
                set(same: count(few) == 5 and sum(o.id for o in few) == sum(o.id for o in all if rank(o, all) < 5)).0";
    let scene = "[world]\nsize = [60, 40]\nboundary = 'wrap'\n".to_owned()
        + &kind("one", "A", "count = 200");
    assert_eq!(mean(&numbers(&after(1, &scene, spec), "same")), 1.0);
}

#[test]
fn a_groups_centre_is_right_across_the_seam() {
    let scene = "[world]\nsize = [100, 100]\nboundary = 'wrap'\n".to_owned()
        + &kind("one", "A", "at = [99.5, 0.5]");
    let scene = scene
        + "[actors.left]\nat = [98, 99]\ntags = 'kin'\n[actors.right]\nat = [3, 1]\ntags = 'kin'";
    assert_near(
        vector(
            &after(
                1,
                &scene,
                "use flocking\nvar to = [0, 0]\nA = near(kin, 9)?g.set(to: centre(g)).0",
            ),
            "to",
        ),
        [1.0, -0.5, 0.0],
    );
}

/// A source of 1 mol/s stands in the first of three voxels, and an eighth of each difference crosses
/// a face in a tick. On paper, emitting and then spreading gives [7, 1, 0]/8, then [106, 21, 1]/64,
/// then 297/512 in the middle. A nose reads what the tick before has left.
#[test]
fn scent_is_emitted_through_a_tick_and_sensed_in_the_next() {
    let scene = "[world]\nsize = [3, 1]\n[scents.musk]\ndiffusivity = 0.125\n[[sources]]\nscent = 'musk'\nat = [0.5, 0.5]\nrate = 1\n\
                 [probes.middle]\nscent = 'musk'\nat = [1.5, 0.5]\n".to_owned() + &kind("one", "A", "at = [1.5, 0.5]");
    let mut simulation = after(
        0,
        &scene,
        "sensor nose = olfaction(musk)\nvar smelt = -1.0\nA = smell(nose)?air.set(smelt: air.intensity).tick.A",
    );
    // Half of each tick's mole is given off before that tick's diffusion, and half after.
    for (smelt, probe) in
        [(-1.0, 1.0 / 16.0), (1.0 / 16.0, 29.0 / 128.0), (29.0 / 128.0, 465.0 / 1024.0)]
    {
        simulation.step().unwrap();
        assert!(
            (numbers(&simulation, "smelt")[0] - smelt).abs() < 1e-6
                && (metric(&simulation, "middle") - probe).abs() < 1e-6
        );
    }
}

#[test]
fn a_nose_points_to_its_strongest_cell_on_its_own_side_of_a_wall() {
    let scene = "[world]\nsize = [20, 20]\n[run]\nwarmup = 300\n[scents.musk]\n[[sources]]\nscent = 'musk'\nat = [12.5, 5.5]\nrate = 1\n".to_owned();
    let wall = "[[solids]]\nshape = 'box'\nsize = [1, 10]\nat = [10.5, 5]\n";
    let spec = "sensor nose = olfaction(musk, reach: 2)\nvar way = [0, 0]\nvar cells = 0\nA = smell(nose)?air.set(way: air.gradient, cells: count(air.cells)).0";
    let [open, walled] = ["", wall]
        .map(|wall| after(1, &(scene.clone() + wall + &kind("one", "A", "at = [9.5, 5.5]")), spec));
    assert_eq!((vector(&open, "way"), numbers(&open, "cells")), ([2.0, 0.0, 0.0], vec![13.0]));
    assert_eq!((vector(&walled, "way"), numbers(&walled, "cells")), ([0.0, 2.0, 0.0], vec![9.0]));
}

#[test]
fn a_voxel_answers_with_a_parcel_for_each_thing_in_it() {
    let scene = "[world]\nsize = [9, 9, 9]\n[scents.musk]\ntrack = true\n[scents.rose]\n\
                 [[sources]]\nscent = 'musk'\ncarried_by = 'deer'\nrate = 1\n[[sources]]\nscent = 'rose'\ncarried_by = 'deer'\nrate = 1\n\
                 [[solids]]\nshape = 'box'\nsize = [1, 1, 1]\nat = [0.5, 0.5, 0.5]\n[[solids]]\nshape = 'box'\nsize = [1, 1, 1]\nat = [8.5, 0.5, 0.5]\n\
                 [actors.doe]\ntags = 'deer'\nat = [4.5, 4.5, 4.5]\nradius = 0.6\n[actors.stag]\ntags = 'deer'\nat = [6.5, 4.5, 4.5]";
    let simulation = after(1, scene, "");
    let at = |point| {
        simulation
            .parcels(point)
            .into_iter()
            .map(|parcel| (parcel.kind, (parcel.intensity * 100.0).round(), parcel.ids))
            .collect::<Vec<_>>()
    };
    assert_eq!(at([f64::NAN, 0.2, 0.2]), []);
    let scent = |name: &str| ParcelKind::Scent(name.into());
    assert_eq!(at([8.2, 0.2, 0.2]), [(ParcelKind::Solid, 100.0, vec![1])]);
    assert_eq!(
        at([5.5, 4.5, 4.5]),
        [
            (ParcelKind::Body, 100.0, vec![0]),
            (scent("musk"), 10.0, vec![0, 1]),
            (scent("rose"), 10.0, vec![])
        ]
    );
    assert_eq!(at([1.5, 7.5, 7.5]), []);
}
