//! Kinds that follow recorded tracks, and those that meet them.

use super::{assert_refused, load, positions};
use crate::support::{assert_near, distance, numbers, seeded};
use proptest::prelude::*;
use sillage::{Error, Layout, Options, Simulation};

/// At 2 frames a second. `b` lacks a frame, and the rows are in no order.
const TRACKS: &str = "id,frame,x,y\nb,12,5,5\na,10,1,1\na,12,3,3\na,11,2,1\nb,14,5,9\nb,13,,\n";
const SPEC: &str = "var seen = 0\nLook = near(real, 3)?all.set(seen: count(all)).tick.Look else tick.Look\n\
                    Go = move!([1, 0, 0]).tick.Go\nRoam = move!(random_direction()).tick.Roam\n\
                    Eat = near(real, 9)?all.take!(nearest(all)).tick.Eat else tick.Eat\nBear = spawn!(real).0";

fn replay(keys: &str, rest: &str, tracks: &str) -> Result<Simulation, Error> {
    let world = if rest.contains("[world]") { "" } else { "[world]\nsize = [10, 10]\ndt = 0.25" };
    let scene = format!("[actors.real]\nreplay = {{ file = 't.csv', {keys} }}\n{rest}\n{world}");
    load(&scene, &[("t.csv", tracks.as_bytes()), ("a.act", SPEC.as_bytes())])
}

/// At each tick, each actor's id, place and velocity.
fn story(mut simulation: Simulation, ticks: usize) -> Vec<String> {
    let tell = |_| {
        let actors = simulation
            .actors()
            .map(|it| format!("{} {:?} {:?}", it.id(), &it.position()[..2], &it.velocity()[..2]));
        let told = actors.collect::<Vec<_>>().join("; ").replace(".0,", ",").replace(".0]", "]");
        simulation.step().unwrap();
        told
    };
    (0..ticks).map(tell).collect()
}

#[test]
fn an_actor_comes_with_its_track_moves_between_its_frames_and_goes_with_it() {
    let expected = [
        "1 [1, 1] [2, 0]",
        "1 [1.5, 1] [2, 0]",
        "1 [2, 1] [2, 0]",
        "1 [2.5, 2] [2, 4]",
        "0 [5, 5] [0, 4]; 1 [3, 3] [2, 4]",
        "0 [5, 6] [0, 4]",
        "0 [5, 7] [0, 4]",
        "0 [5, 8] [0, 4]",
        "0 [5, 9] [0, 4]",
        "",
    ];
    assert_eq!(story(replay("frame_rate = 2", "", TRACKS).unwrap(), 10), expected);
    assert_eq!(
        story(replay("", "", &format!("# framerate: 2 fps\n{TRACKS}")).unwrap(), 10),
        expected
    );
    let timed = "ID Time X Y\nb 6 5 5\na 5 1 1\na 6 3 3\na 5.5 2 1\nb 7 5 9";
    assert_eq!(story(replay("", "", timed).unwrap(), 10), expected);
    assert_eq!(story(replay("frame_rate = 2, frame = 13", "", TRACKS).unwrap(), 4), expected[6..]);
    assert_eq!(story(replay("frame_rate = 2, frame = 9", "", TRACKS).unwrap(), 12)[2..], expected);
}

#[test]
fn a_track_crosses_a_wrapped_edge_the_short_way() {
    let world = "[world]\nsize = [10, 10]\nboundary = 'wrap'\ndt = 0.5";
    let told =
        story(replay("frame_rate = 1", world, "id,frame,x,y\n1,0,9.5,1\n1,1,1.5,1").unwrap(), 3);
    assert_eq!(told, ["0 [9.5, 1] [2, 0]", "0 [0.5, 1] [2, 0]", "0 [1.5, 1] [2, 0]"]);
}

#[test]
fn simulated_actors_sense_real_ones_and_one_that_is_taken_stays_away() {
    let kind =
        |process| format!("[actors.robot]\nspec = 'a.act'\nprocess = '{process}'\nat = [4, 4]");
    let mut watching = replay("frame_rate = 2", &kind("Look"), TRACKS).unwrap();
    watching.advance(5).unwrap();
    assert_eq!(numbers(&watching, "seen"), [2.0]);
    let told = story(replay("frame_rate = 2", &kind("Eat"), TRACKS).unwrap(), 7);
    assert_eq!(
        told.iter().map(|it| it.split("; ").count() - 1).collect::<Vec<_>>(),
        [1, 0, 0, 0, 1, 0, 0]
    );
}

#[test]
fn a_real_body_stops_a_simulated_one() {
    let rest =
        "radius = 0.5\n[actors.robot]\nspec = 'a.act'\nprocess = 'Go'\nradius = 0.5\nat = [2, 5]";
    let mut meeting = replay("frame_rate = 1", rest, "id,frame,x,y\n1,0,5,5\n1,9,5,5").unwrap();
    meeting.advance(30).unwrap();
    assert_eq!(positions(&meeting)[0], [5.0, 5.0, 0.0]);
    assert_near(positions(&meeting)[1], [4.0, 5.0, 0.0]);
}

#[test]
fn a_real_body_shoves_a_row_of_simulated_ones_however_fast_it_goes() {
    for frames in [1, 8] {
        let stone = |x| format!("[actors.stone{x}]\nradius = 0.5\nat = [{x}, 5]\n");
        let rest = format!("radius = 0.5\n{}{}", stone(3), stone(4));
        let tracks = format!("id,frame,x,y\n1,0,1,5\n1,{frames},6,5");
        let mut pushing = replay("frame_rate = 4", &rest, &tracks).unwrap();
        pushing.advance(frames).unwrap();
        for (found, x) in positions(&pushing).into_iter().zip([6.0, 7.0, 8.0]) {
            assert_near(found, [x, 5.0, 0.0]);
        }
    }
}

#[test]
fn no_solid_turns_a_real_body_from_its_track_and_a_walker_keeps_to_the_ground() {
    let tracks = "id,frame,x,y\n1,0,0.5,5\n1,9,9.5,5";
    let heights = |solids: &str| {
        let rest = format!("walks = true\nradius = 0.25\n[world]\nsize = [10, 10, 9]\n{solids}");
        let mut walking = replay("frame_rate = 1", &rest, tracks).unwrap();
        let height = |tick: u32| {
            walking.step().unwrap();
            let [x, y, z] = positions(&walking)[0];
            assert_eq!([x, y], [f64::from(tick) + 0.5, 5.0]);
            (z - 0.25).round() as i32
        };
        (1..10).map(height).collect::<Vec<_>>()
    };
    let block = |size: &str| format!("[[solids]]\nshape = 'box'\nsize = {size}\nat = [5, 5, 0]\n");
    assert_eq!(heights(&(block("[6, 10, 2]") + &block("[2, 10, 4]"))), [0, 1, 1, 2, 2, 1, 1, 0, 0]);
    assert_eq!(heights(&block("[2, 10, 16]")), [0; 9], "through a wall, and not over it");
    let sliding = block("[2, 10, 16]") + "keyframes = [{ time = 0 }, { time = 9, at = [2, 5, 0] }]";
    assert_eq!(heights(&sliding), [0; 9]);
}

proptest! {
    #![proptest_config(seeded(6))]

    #[test]
    fn a_throng_stays_apart_and_out_of_the_walls_whatever_the_layout(
        points in proptest::collection::vec([0.0..6.0, 0.0..6.0], 24),
        seed in 0..99u64,
    ) {
        let row = |(at, [x, y]): (usize, &[f64; 2])| format!("{},{},{x},{y}\n", at / 4, at % 4 * 10 + at / 4);
        let tracks: String = points.iter().enumerate().map(row).collect();
        let scene = "world = { size = [6, 6], dt = 0.1 }\nsolids = [{ shape = 'box', size = [2, 2], at = [3, 3] }]\n\
            actors.robot = { spec = 'a.act', process = 'Roam', count = 40, radius = 0.25 }\n[actors.real]\n\
            replay = { file = 't.csv', columns = { id = 0, frame = 1, x = 2, y = 3 }, frame_rate = 10 }\nradius = 0.3";
        let run = |options: Options| {
            let files = [("scene.toml", scene), ("t.csv", &tracks), ("a.act", SPEC)];
            let mut throng = Simulation::from_texts(&files, &options.seed(seed).ticks(30)).unwrap();
            throng.run_checked().unwrap();
            throng
        };
        let plain = run(Options::new().threads(1));
        let shuffled = run(Options::new().threads(2).layout(Layout { cell_scale: 2.0, shuffles_rows: true }));
        prop_assert_eq!(plain.state_hash(), shuffled.state_hash());
        prop_assert!(distance(positions(&plain)[0], [points[3][0], points[3][1], 0.0]) < 1e-12);
    }
}

#[test]
fn a_replay_that_cannot_be_right_is_refused() {
    let event = |what: &str| format!("[params]\nrate = 2.0\n[[events]]\nat = 1\n{what}");
    for (keys, rest, tracks, words) in [
        ("", "", TRACKS, "how many frames there are in a second"),
        ("frame_rate = 2, frame = 15", "", TRACKS, "run from 10 to 14"),
        ("frame_rate = 2, scale = 100", "", TRACKS, "`scale = 0.01` for centimetres"),
        ("frame_rate = 2, offset = [-2, 0]", "", TRACKS, "from x = -1 to 3 m"),
        ("frame_rate = 2", "", &TRACKS.replace("a,11", "a,12"), "the id a at this frame too"),
        ("frame_rate = 2", "", &TRACKS.replace("a,11", ",11"), "this row has no id"),
        ("frame_rate = 2", "", &TRACKS.replace("id,", "who,"), "read as the `id`"),
        ("frame_rate = 2", "", &TRACKS.replace("frame", "time"), "has no frame rate"),
        ("frame_rate = 2", "", "id,frame,x,y\n", "no row with a position"),
        ("frame_rate = 2", "max_speed = 1", TRACKS, "has no `max_speed`"),
        ("frame_rate = 2", "spec = 'a.act'\nprocess = 'Go'", TRACKS, "cannot move itself"),
        ("frame_rate = 2", &event("add = { kind = 'real' }"), TRACKS, "adds or places"),
        (
            "frame_rate = 'rate'",
            &event("set = { params.rate = 4.0 }"),
            TRACKS,
            "how tracks are replayed",
        ),
    ] {
        assert_refused(replay(keys, rest, tracks), words);
    }
    let mut bearing = replay("frame_rate = 2", "spec = 'a.act'\nprocess = 'Bear'", TRACKS).unwrap();
    assert!(bearing.step().unwrap_err().to_string().contains("spawns a `real`"));
}
