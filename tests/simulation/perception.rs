//! The settings of eyes and noses, hearing, and spatial memory, each against a control.

use crate::support::*;
use sillage::{Engine, Options, Simulation};

const AT_ORIGIN: &str = "at = [0.5, 0.5, 0.5]; heading = [1, 0, 0]";

fn slab(size: &str, at: &str) -> String {
    format!("[[solids]]\nshape = 'box'\nsize = {size}\nat = {at}\n")
}

/// How many marks the first actor sees.
fn seen(scene: &str, settings: &str) -> f64 {
    let spec = format!(
        "sensor eye = vision({settings})\nvar seen = 0\nWatch = see(eye, mark)?g.set(seen: count(g)).0"
    );
    numbers(&after(1, scene, &spec), "seen")[0]
}

#[test]
fn an_eye_that_is_not_occluded_sees_through_walls_and_at_any_range() {
    let scene = kind("one", "Watch", AT_ORIGIN)
        + "[actors.ahead]\ntags = 'mark'\nat = [6, 0.5, 0.5]\n"
        + "[actors.behind]\ntags = 'mark'\nat = [-1e6, 0.5, 0.5]\n"
        + &slab("[1, 9, 9]", "[3.5, 0.5, 0.5]");
    assert_eq!(seen(&scene, "range: 9"), 0.0);
    assert_eq!(seen(&scene, "range: 2e6, angle: 90deg, occluded: false"), 1.0);
    assert_eq!(seen(&scene, "range: 2e6, occluded: false"), 2.0);
}

#[test]
fn sample_points_show_a_body_whose_centre_is_hidden_but_not_one_that_is_wholly_so() {
    for world in ["", "world.dimensions = 2\n"] {
        let place = |x: f64, y: f64| {
            if world.is_empty() { format!("[{x}, {y}, {y}]") } else { format!("[{x}, {y}]") }
        };
        let scene = |width: f64| {
            let heading = place(1.0, 0.0);
            world.to_owned()
                + &kind("one", "Watch", &format!("at = {}; heading = {heading}", place(0.5, 0.5)))
                + &format!("[actors.mark]\nat = {}\nradius = 2\n", place(8.5, 0.5))
                + &slab(&place(1.0, width), &place(5.5, 0.5))
        };
        assert_eq!(seen(&scene(1.0), "range: 12"), 0.0);
        assert_eq!(seen(&scene(1.0), "range: 12, samples: 5"), 1.0);
        assert_eq!(seen(&scene(3.0), "range: 12, samples: 25"), 0.0);
    }
    let half_in_field =
        kind("one", "Watch", AT_ORIGIN) + "[actors.mark]\nat = [5, 4, 4]\nradius = 1\n";
    assert_eq!(seen(&half_in_field, "range: 12, angle: 90deg"), 0.0);
    assert_eq!(seen(&half_in_field, "range: 12, angle: 90deg, samples: 5"), 1.0);
}

#[test]
fn a_field_of_view_narrows_with_speed() {
    let scene = |speed: u32| {
        let mark = |off: u32| {
            format!("[actors.at{off}]\ntags = 'mark'\nat = 'rotate([5, 0, 0], {off}deg)'\n")
        };
        kind("one", "Watch", &format!("at = [0, 0, 0]; heading = [1, 0, 0]; speed = {speed}"))
            + &[19, 21, 29, 31, 59].map(mark).concat()
    };
    let narrowing = "range: 9, angle: 120deg, narrowing: 0.5";
    assert_eq!([0, 2, 4].map(|speed| seen(&scene(speed), narrowing)), [5.0, 3.0, 1.0]);
    assert_eq!(seen(&scene(4), "range: 9, angle: 120deg"), 5.0);
}

#[test]
fn an_eye_for_motion_misses_what_is_still_or_slow() {
    let mark = |(name, speed): (&str, f64)| {
        format!("[actors.{name}]\ntags = 'mark'\ncount = 10\nat = [3, 0, 0]\nspeed = {speed}\n")
    };
    let marks = [("still", 0.0), ("slow", 0.2), ("brisk", 0.3)].map(mark).concat();
    let scene = kind("one", "Watch", AT_ORIGIN) + &marks;
    assert_eq!(seen(&scene, "range: 9"), 30.0);
    assert_eq!(seen(&scene, "range: 9, min_speed: 0.3"), 10.0);
}

/// What each nose reads in the last of some ticks, or -1 if it is offered nothing.
fn smelt(ticks: u64, scene: &str, settings: &str) -> Vec<f64> {
    let spec = format!(
        "sensor nose = olfaction(musk{settings})\nvar level = 0.0
         Sniff = smell(nose)?air.set(level: air.intensity).tick.Sniff else set(level: -1).tick.Sniff
         Twice = smell(nose)?a.smell(nose)?b.set(level: a.intensity - b.intensity + 7).0
         Late = when (now == 3) Sniff else tick.Late"
    );
    numbers(&after(ticks, scene, &spec), "level")
}

const EVEN_AIR: &str = "world.size = [4, 4, 4]\nscents.musk = { diffusivity = 0, initial = 2 }\n";

/// One mole that stays in the voxel at the origin.
const ONE_VOXEL: &str = "scents.musk = { diffusivity = 0 }
sources = [{ scent = 'musk', at = [0.5, 0.5, 0.5], amount = 1 }]\n";

#[test]
fn a_nose_interpolates_between_voxels_but_not_through_walls() {
    let nose = |at: &str| ONE_VOXEL.to_owned() + &kind("one", "Sniff", &format!("at = {at}"));
    assert_eq!(smelt(1, &nose("[0.75, 0.5, 0.25]"), ""), [1.0]);
    assert_eq!(smelt(1, &nose("[0.75, 0.5, 0.25]"), ", interpolate: true"), [0.5625]);

    let beside = slab("[1, 1, 9]", "[1.5, 0.5, 0.5]");
    assert_eq!(smelt(1, &(nose("[0.75, 0.5, 0.5]") + &beside), ", interpolate: true"), [1.0]);
    let corner = nose("[1.25, 1.25, 0.5]");
    let diagonal = beside + &slab("[1, 1, 9]", "[0.5, 1.5, 0.5]");
    assert_eq!(smelt(1, &corner, ", interpolate: true"), [0.0625]);
    assert_eq!(smelt(1, &(corner + &diagonal), ", interpolate: true"), [-1.0]);
}

#[test]
fn a_nose_is_offered_nothing_under_its_threshold() {
    let scene = EVEN_AIR.to_owned() + &kind("one", "Sniff", "count = 1");
    assert_eq!(smelt(1, &scene, ", threshold: 2"), [2.0]);
    assert_eq!(smelt(1, &scene, ", threshold: 2.1"), [-1.0]);
}

#[test]
fn noise_has_its_spread_and_is_drawn_once_a_tick() {
    let scene = |process| EVEN_AIR.to_owned() + &kind("one", process, "count = 2000");
    let levels = smelt(1, &scene("Sniff"), ", noise: 0.1");
    let squares: Vec<_> = levels.iter().map(|level| (level - 2.0).powi(2)).collect();
    assert!((mean(&levels) - 2.0).abs() < 0.02 && (mean(&squares).sqrt() - 0.2).abs() < 0.015);
    assert_ne!(levels, smelt(2, &scene("Sniff"), ", noise: 0.1"));
    assert_eq!(smelt(1, &scene("Twice"), ", noise: 0.1, lag: 3"), [7.0; 2000]);
    assert_eq!(smelt(1, &scene("Sniff"), ", noise: 0"), [2.0; 2000]);
}

#[test]
fn a_lagging_nose_rises_and_falls_exponentially_whether_read_or_not() {
    let scene =
        |process| "world.dt = 0.5\n".to_owned() + EVEN_AIR + &kind("one", process, "count = 1");
    let risen = 2.0 * (1.0 - (-4.0 * 0.5 / 3.0f64).exp());
    for process in ["Sniff", "Late"] {
        assert!((smelt(4, &scene(process), ", lag: 3")[0] - risen).abs() < 1e-6, "{process}");
    }
    assert_eq!(smelt(4, &scene("Sniff"), ""), [2.0]);

    let leaving = ONE_VOXEL.to_owned() + &kind("one", "Sniff", &format!("{AT_ORIGIN}; speed = 5"));
    let left = (1.0 - (-0.5f64).exp()) * (-1.0f64).exp();
    assert!((smelt(3, &leaving, ", lag: 2")[0] - left).abs() < 1e-6);
    assert_eq!(smelt(3, &leaving, ""), [-1.0]);
    assert_eq!(smelt(300, &leaving, ", lag: 2"), [-1.0]);
}

/// The loudness and the direction of a cry at the first actor.
fn heard(scene: &str, sent: &str) -> (f64, [f64; 3]) {
    let spec = format!(
        "signal cry: number\nvar level = -1.0\nvar way = [0, 0, 0]\nCry = cry!(7, {sent}).0
         Listen = cry?cries if (nearest(cries).value == 7)
            .set(level: nearest(cries).loudness, way: unit(nearest(cries).offset)).0"
    );
    let simulation = after(2, scene, &spec);
    (numbers(&simulation, "level")[0], vector(&simulation, "way"))
}

fn cry_from(at: &str) -> String {
    kind("ear", "Listen", AT_ORIGIN) + &kind("crier", "Cry", &format!("at = {at}"))
}

#[test]
fn a_sound_fades_with_distance_and_gives_its_direction() {
    let (level, way) = heard(&cry_from("[3.5, 4.5, 0.5]"), "loudness: 100");
    assert_eq!(level, 4.0);
    assert_near(way, [0.6, 0.8, 0.0]);
    assert_eq!(heard(&cry_from("[10.5, 0.5, 0.5]"), "loudness: 100").0, 1.0);
    assert_eq!(heard(&cry_from("[10.505, 0.5, 0.5]"), "loudness: 100").0, -1.0);
    assert_eq!(heard(&cry_from("[0.5, 0.5, 0.5]"), "loudness: 100").0, 1e8);
    assert_eq!(heard(&cry_from("[3.5, 4.5, 0.5]"), "range: 9").0, 0.0);
}

#[test]
fn a_sound_is_muffled_by_each_metre_of_solid_on_its_way() {
    let wall = slab("[2, 20, 20]", "[3, 0, 0]");
    let straight = cry_from("[5.5, 0.5, 0.5]") + &wall;
    let slanting = cry_from("[4.5, 3.5, 0.5]") + &wall;
    let wrapped = "world = { size = [20, 20, 20], boundary = 'wrap' }\n".to_owned()
        + &cry_from("[15.5, 0.5, 0.5]")
        + &slab("[2, 4, 4]", "[18, 2, 2]");
    for (scene, muffling, expected) in [
        (&straight, ", muffling: 0", 400.0),
        (&straight, ", muffling: 0.5", 100.0),
        (&straight, "", 4.0),
        (&straight, ", muffling: 1", -1.0),
        (&slanting, ", muffling: 0.5", 400.0 * 0.5f64.powf(2.5)),
        (&wrapped, ", muffling: 0.5", 100.0),
    ] {
        let level = heard(scene, &format!("loudness: 10000{muffling}")).0;
        assert!((level - expected).abs() < 1e-3, "{level} is not {expected}");
    }
}

/// A spec that glances ahead in its first ticks, and at every tick recalls a place at an offset.
fn recaller(settings: &str, glances: u32, offset: &str) -> String {
    format!(
        "sensor eye = vision(range: 9, angle: 1deg, cells: 3)
         sensor map = memory({settings})\nsensor other = memory({settings})
         var holds = 0\nvar age = 0.0\nvar strength = 0.0
         Live = when (now < {glances}) remember!(map, eye).Ask else Ask
         Ask = recall(other, {offset})?.set(holds: -1).0
           else recall(map, {offset})?place.set(age: place.age, strength: place.strength,
                    holds: if place.solid then 2 else if place.kind == ball then 3 else 1).tick.Live
           else set(holds: 0).tick.Live"
    )
}

const UNKNOWN: f64 = 0.0;
const FREE: f64 = 1.0;
const SOLID: f64 = 2.0;
const BALL: f64 = 3.0;

fn before_a_wall() -> String {
    kind("one", "Live", AT_ORIGIN)
        + "[actors.ball]\ncount = 0\n"
        + &slab("[1, 9, 9]", "[6.5, 0, 0]")
}

fn recalled(ticks: u64, scene: &str, spec: &str) -> f64 {
    numbers(&after(ticks, scene, spec), "holds")[0]
}

#[test]
fn a_memory_holds_what_was_seen_and_nothing_else() {
    let at = |offset| recalled(2, &before_a_wall(), &recaller("", 1, offset));
    let offsets = ["[5, 0, 0]", "[6, 0, 0]", "[7, 0, 0]", "[-1, 0, 0]"];
    assert_eq!(offsets.map(at), [FREE, SOLID, UNKNOWN, UNKNOWN]);
    assert_eq!(recalled(2, &before_a_wall(), &recaller("", 0, "[6, 0, 0]")), UNKNOWN);
    assert_eq!(recalled(2, &before_a_wall(), &recaller("cell: 4", 1, "[4, 3, 3]")), SOLID);

    let bounded = |edge: &str| {
        format!("world = {{ size = [8, 8, 8], boundary = '{edge}' }}\n[actors.ball]\ncount = 0\n")
            + &kind("one", "Live", "at = [0.5, 0.5, 0.5]; heading = [-1, 0, 0]")
    };
    assert_eq!(recalled(2, &bounded("wall"), &recaller("", 1, "[-1, 0, 0]")), SOLID);
    assert_eq!(recalled(2, &bounded("wrap"), &recaller("", 1, "[-1, 0, 0]")), FREE);
}

#[test]
fn a_body_is_remembered_where_it_was_until_the_place_is_seen_again() {
    let scene = kind("one", "Live", AT_ORIGIN)
        + "[actors.ball]\nat = [4.5, 0.5, 0.5]\nradius = 0.4\nheading = [0, 1, 0]\nspeed = 3\n";
    assert_eq!(recalled(5, &scene, &recaller("", 1, "[4, 0, 0]")), BALL);
    assert_eq!(recalled(5, &scene, &recaller("", 1, "[6, 0, 0]")), UNKNOWN);
    assert_eq!(recalled(5, &scene, &recaller("", 2, "[4, 0, 0]")), FREE);
}

#[test]
fn a_glimpse_fades_soon_and_a_place_seen_often_lasts() {
    let spec = |glances| recaller("short_term: 10, long_term: 40", glances, "[6, 0, 0]");
    let glimpsed = after(6, &before_a_wall(), &spec(1));
    assert_eq!([numbers(&glimpsed, "age"), numbers(&glimpsed, "strength")], [[5.0], [0.5]]);
    let at = |glances, ticks| recalled(ticks, &before_a_wall(), &spec(glances));
    assert_eq!([at(2, 11), at(2, 12)], [SOLID, UNKNOWN]);
    assert_eq!([at(3, 42), at(3, 43)], [SOLID, UNKNOWN]);
}

#[test]
fn a_full_store_loses_its_oldest_and_farthest_and_spares_the_other_store() {
    let at = |offset| recalled(2, &before_a_wall(), &recaller("capacity: 4", 1, offset));
    assert_eq!(["[3, 0, 0]", "[4, 0, 0]"].map(at), [FREE, UNKNOWN]);

    // It looks ahead for some ticks, then once the other way.
    let turning = |settings, glances: u32| {
        let turn = format!(
            "Live = when (now == {}) remember!(map, eye).steer!(-heading).Ask else ",
            glances - 1
        );
        recaller(settings, glances + 1, "[6, 0, 0]").replace("Live = ", &turn)
    };
    assert_eq!(recalled(6, &before_a_wall(), &turning("capacity: 20", 1)), SOLID);
    assert_eq!(recalled(6, &before_a_wall(), &turning("capacity: 8", 1)), UNKNOWN);
    assert_eq!(recalled(6, &before_a_wall(), &turning("capacity: 8", 3)), SOLID);
}

#[test]
fn unexplored_leads_through_a_whole_volume_and_is_then_offered_no_more() {
    let spec = "sensor eye = vision(range: 3, angle: 120deg, cells: 7)\nvar done = false
        sensor map = memory(short_term: 1e4)
        Live = remember!(map, eye).(unexplored(map)?way.steer!(way.direction).tick.Live else set(done: true).0)";
    let scene = "world.size = [9, 5, 5]\n".to_owned()
        + &kind("one", "Live", &format!("{AT_ORIGIN}; speed = 0.5; radius = 0.2"))
        + "[metrics]\nfar = 'ever(any(o.position.x > 6 for o in one))'\n"
        + &slab("[1, 5, 4]", "[4.5, 2.5, 2]");
    assert_eq!(numbers(&after(20, &scene, spec), "done"), [0.0]);
    let finished = after(600, &scene, spec);
    assert_eq!((numbers(&finished, "done")[0], metric(&finished, "far")), (1.0, 1.0));
}

#[test]
fn explorers_with_memory_cover_the_rooms_sooner_than_those_without() {
    let ticks_to_cover = |remembers: bool| {
        let ticks = |seed| {
            let options = Options::new().threads(1).seed(seed).ticks(5000);
            let options = options.set(format!("actors.explorer.params.remembers={remembers}"));
            let options = options.set("run.until='covered >= 0.95'");
            let mut simulation = Simulation::load("scenes/explorer.toml", &options).unwrap();
            simulation.run().unwrap();
            simulation.now() as f64
        };
        mean(&(1..=10).map(ticks).collect::<Vec<_>>())
    };
    let with = ticks_to_cover(true);
    let without = ticks_to_cover(false);
    println!("{with} ticks with memory, {without} without");
    assert!(with < 0.6 * without);
}

#[test]
fn bad_settings_are_refused_by_name() {
    let scene = EVEN_AIR.to_owned() + &kind("one", "Live", "count = 1");
    let sniff = "\nLive = smell(nose)?.0";
    for (spec, expected) in [
        ("sensor eye = vision(range: 3, narrowing: -1)\nLive = 0", "`narrowing` cannot be -1"),
        (&format!("sensor nose = olfaction(musk, noise: now - 2){sniff}"), "`noise` cannot be -2"),
        (&format!("sensor nose = olfaction(musk, lag: mass){sniff}"), "the same for every actor"),
        ("signal cry\nLive = cry!(loudness: 9, muffling: 2).0", "`muffling` cannot be 2"),
        ("signal cry\nLive = cry!(loudness: 9, muffling: now + 3).0", "`muffling` cannot be 3"),
        ("signal cry\nLive = cry!(range: 9, muffling: 0).0", "cannot be sent like this"),
        (
            "sensor eye = vision(range: 9e4)\nsensor map = memory()\nLive = remember!(map, eye).0",
            "one glance of this eye",
        ),
    ] {
        let run = try_load(&scene, spec, &Options::new()).and_then(|mut loaded| loaded.step());
        let error = run.unwrap_err().to_string();
        assert!(error.contains(expected) && error.contains("spec.act"), "{error}");
    }
}

#[test]
fn all_the_senses_give_one_hash_on_both_engines_and_any_number_of_threads() {
    let hash = |options: Options| {
        let mut simulation = Simulation::load("tests/data/senses/scene.toml", &options).unwrap();
        simulation.run().unwrap();
        assert_eq!(simulation.unmet_expectations().len(), 0, "every sense must have reported");
        simulation.state_hash()
    };
    let reference = hash(Options::new().threads(1).engine(Engine::Reference));
    for threads in [1, 2, 3, 8] {
        assert_eq!(hash(Options::new().threads(threads)), reference, "on {threads} threads");
    }
}
