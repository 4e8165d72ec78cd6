//! Cameras that move, and videos.

use super::Home;
use super::files::samples;
use super::viewer::Viewer;
use serde_json::json;

/// The camera's x in each frame. The walker goes at 1 m/s from x = 5, and stops at 25.
fn course(home: &Home, camera: &str, options: &str) -> Vec<f64> {
    home.ok(&format!("export a.toml -o a.usda --set cameras.c={camera} {options}"));
    samples(home, "a.usda", "xformOp:translate").into_iter().map(|(_, place)| place[0]).collect()
}

fn differences(values: &[f64]) -> Vec<f64> {
    values.array_windows().map(|[before, after]| after - before).collect()
}

fn greatest(values: &[f64]) -> f64 {
    values.iter().fold(0.0, |most, value| value.abs().max(most))
}

#[test]
fn a_camera_meets_its_keyframes_smoothly_and_pauses_between_two_that_are_alike() {
    let frames = "{time=2,at=[0,0,9]},{time=10,at=[8,0,9]},{time=18,at=[24,0,9]},{time=24}";
    let xs = course(&Home::new(), &format!("{{keyframes=[{frames}]}}"), "");
    assert_eq!([xs[0], xs[2], xs[10]], [0.0, 0.0, 8.0]);
    assert!(xs[18..].iter().all(|x| *x == 24.0) && xs.is_sorted(), "{xs:?}");
    let speeds = differences(&xs);
    assert!(
        speeds[2] < 0.3 && (speeds[9] - speeds[10]).abs() < 0.5 && speeds[9] > 1.0,
        "{speeds:?}"
    );
}

#[test]
fn a_follower_keeps_to_its_limits_and_arrives() {
    let home = Home::new();
    let follower =
        |limits: &str| course(&home, &format!("{{follow=0,at=[0,0,9]{limits}}}"), "--ticks 90");
    let rigid = follower("");
    let end = rigid[90];
    assert_eq!(greatest(&differences(&differences(&rigid))), 1.0);
    let slow = follower(",max_speed=0.5");
    assert_eq!((greatest(&differences(&slow)), slow[90]), (0.5, end));
    let heavy = follower(",max_acceleration=0.1");
    assert!(greatest(&differences(&differences(&heavy))) < 0.1001, "{heavy:?}");
    assert!(heavy[10] == rigid[10] && greatest(&heavy) > end + 3.0, "{heavy:?}");
    assert!(heavy[60..].iter().all(|x| (x - end).abs() < 1e-4), "{heavy:?}");
}

#[test]
fn a_shot_is_the_same_wherever_it_is_cut() {
    let home = Home::new();
    let camera = "{follow=0,at=[0,0,19],max_speed=0.7,max_acceleration=0.1}";
    let whole = course(&home, camera, "");
    assert_eq!(course(&home, camera, "--from 20 --every 5"), [whole[20], whole[25], whole[30]]);
    let render = format!("render a.toml --width 100 --set cameras.c={camera}");
    home.ok(&format!("{render} -o #.png --every 10"));
    home.ok(&format!("{render} -o late#.png --from 20 --every 10"));
    assert!(
        home.read("3.png") == home.read("late1.png") && home.read("3.png") != home.read("2.png")
    );
}

/// The x of the viewer's first camera, once it has got to this tick.
fn viewed(viewer: &Viewer, tick: usize) -> f64 {
    let frames =
        (0..1000).map(|_| viewer.ask(json!({ "ask": "frame", "tick": tick, "camera": 0 })));
    let frame = { frames }.find(|frame| frame["tick"] == tick).unwrap();
    frame["lenses"][0]["at"][0].as_f64().unwrap() + frame["origin"][0].as_f64().unwrap()
}

#[track_caller]
fn assert_viewed(viewer: &Viewer, course: &[f64], ticks: &[usize]) {
    for tick in ticks {
        let (seen, exported) = (viewed(viewer, *tick), course[*tick]);
        assert!((seen - exported).abs() < 1e-3, "tick {tick}: {seen}, not {exported}");
    }
}

#[test]
fn the_viewer_has_a_followers_pose_however_it_comes_to_a_tick() {
    let home = Home::new();
    home.write("walker.act", "var steps = 0\nWalk = move!([sin(now / 7), 0]).tick.Walk");
    let camera = "{follow=0,at=[0,0,9],max_speed=0.4,max_acceleration=0.05}";
    // This is more ticks than the viewer keeps a pose for.
    let whole = course(&home, camera, "--ticks 40000 --every 1");
    home.ok(&format!("run a.toml --ticks 40000 --set cameras.c={camera} --out run --no-picture"));
    let viewer = Viewer::start(&home, "run");
    assert_viewed(&viewer, &whole, &[40_000, 17, 16, 20_001, 39_999, 0, 3]);
}

#[test]
fn a_slider_changes_the_course_of_a_follower_and_undo_brings_it_back() {
    let home = Home::new();
    let camera = "{follow=0,at=[0,0,9],max_acceleration=0.1}";
    let own = course(&home, camera, "");
    let event = "+events.slow={at=4,set={actors.walker.params.pace=0.25}}";
    let slowed = course(&home, camera, &format!("--set {event}"));
    assert!(own[15] > slowed[15] + 1.0);
    let viewer = Viewer::start(&home, &format!("a.toml --set cameras.c={camera}"));
    assert_viewed(&viewer, &own, &[30, 15]);
    viewer
        .ask(json!({ "ask": "set", "tick": 4, "key": "actors.walker.params.pace", "value": 0.25 }));
    assert_viewed(&viewer, &slowed, &[15, 4, 30]);
    viewer.ask(json!({ "ask": "undo" }));
    assert_viewed(&viewer, &own, &[15]);
}

#[test]
fn a_follower_stays_where_its_subject_died_whichever_ticks_are_drawn() {
    let home = Home::new();
    home.write(
        "walker.act",
        "var steps = 0\nWalk = when (now < 7) move!([1, 0]).tick.Walk else die!.0",
    );
    let camera = "{follow=0,at=[0,0,9]}";
    let whole = course(&home, camera, "");
    assert_eq!(whole[30], 12.0);
    assert_eq!(course(&home, camera, "--every 10"), [5.0, 12.0, 12.0, 12.0]);
    assert!(course(&home, camera, "--from 20").iter().all(|x| *x == 12.0));
    home.ok(&format!("run a.toml --set cameras.c={camera} --out run --no-picture"));
    assert_viewed(&Viewer::start(&home, "run"), &whole, &[30, 3, 20]);
}

#[test]
fn a_camera_follows_a_param_that_an_event_sets() {
    let home = Home::new();
    let changes = "--set +params.x=1 --set +events.cut={at=10,set={params.x=7}}";
    let camera = "{at=['x',0,9]}";
    let whole = course(&home, camera, changes);
    assert_eq!([whole[9], whole[10]], [1.0, 7.0]);
    home.ok(&format!("run a.toml --set cameras.c={camera} {changes} --out run --no-picture"));
    assert_viewed(&Viewer::start(&home, "run"), &whole, &[30, 9, 10]);
}

#[test]
fn the_viewer_follows_through_a_run_that_is_played_from_its_tables() {
    let home = Home::new();
    let camera = "{follow=0,at=[0,0,9],max_speed=0.4}";
    let whole = course(&home, camera, "");
    let run = "run a.toml --out run --no-picture --set record.trajectories.every=1";
    home.ok(&format!("{run} --set cameras.c={camera}"));
    home.edit_json("run/manifest.json", |manifest| manifest["semantics"] = 77.into());
    let viewer = Viewer::start(&home, "run");
    assert!(viewer.status()["notes"].to_string().contains("played from what it recorded"));
    assert_viewed(&viewer, &whole, &[12, 30, 5]);
}

#[test]
fn a_camera_that_makes_no_sense_is_refused() {
    let home = Home::new();
    for (camera, words) in [
        ("{at=[0,0,9],max_speed=1}", "is for a camera that follows"),
        ("{keyframes=[{time=1,at=[0,0,9]},{time=1}]}", "not after 1 s"),
        ("{keyframes=[{time=1}]}", "`at` is missing"),
        ("{at=[0,0,9],keyframes=[{time=0},{time=1,towards=[0,0,9]}]}", "stands where it looks"),
    ] {
        home.refused(&format!("render a.toml -o a.png --set cameras.c={camera}"), words);
    }
}

#[test]
fn without_ffmpeg_a_video_is_refused_and_the_old_one_kept() {
    let home = Home::new();
    home.write("a.mp4", "old");
    let output =
        home.command("render a.toml -o a.mp4").env("PATH", home.path("")).output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&output.stderr).contains("needs the program ffmpeg"));
    assert_eq!(home.read("a.mp4"), b"old");
}
