//! Cameras that move, and videos.

use super::Home;
use super::files::samples;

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
