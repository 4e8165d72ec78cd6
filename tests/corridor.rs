//! A corridor 20 m long, which wraps along x and has walls on its other sides.

use crate::support::*;
use sillage::{Options, ParcelKind, Simulation};

/// A plane, or a volume 4 m high in which everything happens halfway up.
#[derive(Clone, Copy)]
struct Corridor {
    is_volume: bool,
}

const CORRIDORS: [Corridor; 2] = [Corridor { is_volume: false }, Corridor { is_volume: true }];

impl Corridor {
    fn world(self, sides: &str) -> String {
        match self.is_volume {
            false => format!("[world]\nsize = [20, 6]\nboundary = ['wrap', '{sides}']\n"),
            true => format!("[world]\nsize = [20, 6, 4]\nboundary = ['wrap', '{sides}', 'wall']\n"),
        }
    }

    fn point(self, x: f64, y: f64) -> [f64; 3] {
        [x, y, if self.is_volume { 2.5 } else { 0.0 }]
    }

    fn at(self, x: f64, y: f64) -> String {
        format!("at = {:?}", &self.point(x, y)[..2 + usize::from(self.is_volume)])
    }

    /// From floor to ceiling.
    fn block(self, [x, y]: [f64; 2], [length, width]: [f64; 2]) -> String {
        let height = if self.is_volume { ", 9" } else { "" };
        format!(
            "[[solids]]\nshape = 'box'\nsize = [{length}, {width}{height}]\n{}\n",
            self.at(x, y)
        )
    }

    /// One mole, beside both the seam and the south side.
    fn puff(self, sides: &str, scent: &str) -> String {
        let at = self.at(19.5, 0.5);
        self.world(sides)
            + &format!("[scents.musk]\n{scent}\n[[sources]]\nscent = 'musk'\namount = 1\n{at}\n")
    }

    fn musk(self, simulation: &Simulation, x: f64, y: f64) -> f64 {
        let mut parcels = simulation.parcels(self.point(x, y)).into_iter();
        let found = parcels.find(|it| it.kind == ParcelKind::Scent("musk".into()));
        found.map_or(0.0, |it| it.intensity)
    }
}

const IN_VOXELS_OR_FILAMENTS: [&str; 2] =
    ["diffusivity = 0.05", "diffusivity = 0\nfilaments = { per_second = 1, width = 0.7 }"];

#[track_caller]
fn assert_all_kept(simulation: &Simulation) {
    let ledger = simulation.summary().scents[0].1;
    assert!(ledger.escaped == 0.0 && (ledger.present - 1.0).abs() < 1e-4, "{ledger:?}");
}

#[test]
fn a_walker_comes_round_again_and_slides_along_the_wall() {
    for corridor in CORRIDORS {
        // The wider is over an eighth of the width, which matters only along an axis that wraps.
        for radius in [0.0, 1.0] {
            let body = format!("radius = {radius}; {}", corridor.at(15.0, 3.0));
            let scene = corridor.world("wall") + &kind("walker", "Walk", &body);
            let simulation = after(30, &scene, "Walk = move!([1, 0.5, 0]).tick.Walk");
            let walker = simulation.actors().next().unwrap();
            assert_near(walker.position(), corridor.point(5.0, 6.0 - radius));
        }
    }
}

#[test]
fn two_streams_pass_each_other_and_a_post_on_the_seam_alike_on_any_threads() {
    let spec = "var laps = 0\n\
        Walk = let (x: position.x) move!([if id % 2 == 0 then 0.6 else -0.6, 0, 0] + 0.5 * random_direction())\
               .tick.set(laps: laps + (if abs(position.x - x) > 10 then 1 else 0)).Walk";
    for corridor in CORRIDORS {
        let scene = corridor.world("wall")
            + &corridor.block([0.0, 3.0], [2.0, 2.0])
            + &kind("walker", "Walk", "count = 40; radius = 0.25");
        let [one, three] = [1, 3].map(|threads| {
            let mut simulation = try_load(&scene, spec, &Options::new().threads(threads)).unwrap();
            for _ in 0..100 {
                simulation.step().unwrap();
                let places: Vec<_> = simulation.actors().map(|it| it.position()).collect();
                for (index, &[x, y, z]) in places.iter().enumerate() {
                    assert!((0.0..20.0).contains(&x) && (0.2499..5.7501).contains(&y));
                    assert!((1.0..19.0).contains(&x) || (y - 3.0).abs() > 1.0, "{x}, {y}");
                    for (other, lap) in places[..index]
                        .iter()
                        .flat_map(|it| [-20.0, 0.0, 20.0].map(|lap| (it, lap)))
                    {
                        assert!(distance([x + lap, y, z], *other) >= 0.5);
                    }
                }
            }
            assert!(mean(&numbers(&simulation, "laps")) > 1.0);
            simulation.state_hash()
        });
        assert_eq!(one, three);
    }
}

#[test]
fn neighbours_are_felt_and_seen_across_the_seam_but_not_across_the_wall() {
    let spec = "sensor eye = vision(range: 2)\nvar felt = 0\nvar seen = 0\nvar way = [0, 0, 0]\n\
        Look = near(mark, 2)?all.see(eye, mark)?some\
               .set(felt: count(all), seen: count(some), way: sum(it.offset for it in all)).0";
    for corridor in CORRIDORS {
        let marks = [("behind", 19.5, 0.75), ("opposite", 0.5, 5.75), ("askew", 19.5, 5.75)]
            .map(|(name, x, y)| format!("[actors.{name}]\ntags = 'mark'\n{}\n", corridor.at(x, y)));
        let scene = corridor.world("wall")
            + &kind("one", "Look", &corridor.at(0.5, 0.25))
            + &marks.concat();
        let past_a_post = scene.clone() + &corridor.block([0.5, 1.5], [1.0, 1.0]);
        for scene in [scene, past_a_post] {
            let simulation = after(1, &scene, spec);
            assert_eq!([numbers(&simulation, "felt"), numbers(&simulation, "seen")], [[1.0]; 2]);
            assert_near(vector(&simulation, "way"), [-1.0, 0.5, 0.0]);
        }
    }
}

#[test]
fn a_ray_passes_the_seam_and_stops_at_the_wall() {
    for corridor in CORRIDORS {
        // What sticks out through the wall is cut off, and does not come in by the other.
        let scene = corridor.world("wall") + &corridor.block([22.5, 0.0], [1.0, 4.0]);
        let simulation = after(0, &scene, "");
        let cast = |y, direction| simulation.cast(corridor.point(18.0, y), direction, 100.0);
        assert_eq!(cast(1.5, [1.0, 0.0, 0.0]), Some(4.0));
        assert_eq!(cast(5.5, [1.0, 0.0, 0.0]), None);
        assert_eq!(cast(1.5, [0.0, 1.0, 0.0]), Some(4.5));
    }
}

#[test]
fn a_memory_holds_air_beyond_the_seam_and_a_wall_beyond_the_side() {
    let spec = "sensor eye = vision(range: 3, cells: 31)\nsensor map = memory()\nvar solid = 0\n\
        Live = remember!(map, eye).tick.recall(map, [-1, 0, 0])?back.recall(map, [0, -1, 0])?side\
               .set(solid: (if back.solid then 1 else 0) + (if side.solid then 2 else 0)).0";
    for corridor in CORRIDORS {
        let scene = corridor.world("wall") + &kind("one", "Live", &corridor.at(0.5, 0.5));
        assert_eq!(numbers(&after(2, &scene, spec), "solid"), [2.0]);
    }
}

#[test]
fn scent_crosses_the_seam_and_is_kept_by_the_wall() {
    for corridor in CORRIDORS {
        for scent in IN_VOXELS_OR_FILAMENTS {
            let simulation = after(10, &corridor.puff("wall", scent), "");
            let [before, beyond, opposite] = [(18.5, 0.5), (0.5, 0.5), (19.5, 5.5)]
                .map(|(x, y)| corridor.musk(&simulation, x, y));
            assert!(beyond > 0.01 && (beyond / before - 1.0).abs() < 1e-4, "{before}, {beyond}");
            assert!(opposite < 1e-3 * beyond, "{opposite}");
            assert_all_kept(&simulation);
        }
    }
}

#[test]
fn scent_leaves_by_open_sides_unless_it_has_walls_of_its_own() {
    for corridor in CORRIDORS {
        let leaking = after(10, &corridor.puff("open", ""), "");
        assert!(leaking.summary().scents[0].1.escaped > 0.3);
        assert_all_kept(&after(10, &corridor.puff("open", "boundary = 'wall'"), ""));
    }
}

#[test]
fn a_slanting_wind_carries_scent_round_the_corridor_and_loses_none() {
    for corridor in CORRIDORS {
        for scent in IN_VOXELS_OR_FILAMENTS {
            let rise = if corridor.is_volume { ", 0.2" } else { "" };
            let scene =
                corridor.puff("wall", scent) + &format!("[wind]\nvelocity = [1, -0.3{rise}]\n");
            let simulation = after(25, &scene, "");
            let musk = |x| corridor.musk(&simulation, x, 0.5);
            assert!(musk(4.5) > musk(3.5).max(musk(5.5)) && musk(4.5) > 100.0 * musk(14.5));
            assert_all_kept(&simulation);
            for length in ["", ", length = 8"] {
                let meander = format!("meander = {{ angle = '40deg', interval = 5{length} }}\n");
                let post = corridor.block([0.0, 3.0], [2.0, 2.0]);
                assert_all_kept(&after(25, &format!("{scene}{meander}{post}"), ""));
            }
        }
    }
}

#[test]
fn only_the_sides_with_walls_are_rounded_to_voxels() {
    let scene =
        |size| format!("[world]\nsize = {size}\nboundary = ['wrap', 'wall']\n[scents.musk]");
    let simulation = after(0, &scene("[20, 6.3]"), "");
    assert_eq!(simulation.cast([1.0, 1.0, 0.0], [0.0, 1.0, 0.0], 9.0), Some(5.0));
    assert_refused(&scene("[20.3, 6]"), "whole number of voxels", [2, 8]);
}

#[track_caller]
fn assert_refused(scene: &str, message: &str, line_and_column: [usize; 2]) {
    let error = try_load(scene, "", &Options::new().threads(1)).err().expect("it is refused");
    let [problem] = error.problems() else { panic!("{error}") };
    let place = problem.location.as_ref().map(|it| [it.line, it.column]);
    assert!(problem.message.contains(message) && place == Some(line_and_column), "{error}");
}

#[test]
fn a_wrong_boundary_is_refused_where_it_is_written() {
    for (size, boundary, message, place) in [
        ("[9, 9]", "['wrap']", "2 axes, and this list has 1", [3, 12]),
        ("[9, 9]", "[]", "2 axes, and this list has 0", [3, 12]),
        ("[9, 9]", "['wrap', 'wall', 'wall']", "2 axes, and this list has 3", [3, 12]),
        ("[9, 9, 9]", "['wrap', 'wall']", "3 axes, and this list has 2", [3, 12]),
        ("[9, 9]", "['wrap', 'wal']", "no boundary `wal`", [3, 21]),
        ("[9, 9]", "['wrap', true]", "", [3, 21]),
        (
            "[9, 9]",
            "['wrap', 'wall']\n[scents.musk]\nboundary.east = 'open'",
            "no east face",
            [5, 17],
        ),
    ] {
        assert_refused(&format!("[world]\nsize = {size}\nboundary = {boundary}"), message, place);
    }
}
