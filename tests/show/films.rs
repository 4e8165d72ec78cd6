//! Films, pages and exports hold the ticks, the rate and the values that were asked for.

use super::Home;
use super::files::{Page, glb, samples};
use serde_json::json;
use std::io::Cursor;

/// In hundredths of a second.
fn delays(home: &Home, name: &str) -> Vec<u16> {
    let mut decoder = gif::Decoder::new(Cursor::new(home.read(name))).unwrap();
    std::iter::from_fn(|| Some(decoder.read_next_frame().unwrap()?.delay)).collect()
}

#[test]
fn each_ends_at_the_tick_that_run_until_ends_the_run_at() {
    let home = Home::new();
    let scene = "a.toml --ticks 7000000 --set run.until='walked>=13' --threads 1";
    for output in ["a.gif --width 32", "f/#.png --width 32", "a.html", "a.usda", "a.glb", "a.pvd"] {
        let command = if output.contains("width") { "render" } else { "export" };
        let said = home.ok(&format!("{command} {scene} -o {output}"));
        assert_eq!([&said["frames"], &said["first"], &said["last"]], [14, 0, 13], "{output}");
    }
    assert_eq!([delays(&home, "a.gif").len(), home.list("f").len()], [14, 14]);
    assert_eq!(Page::open(&home, "a.html").frame(13).head["tick"], 13);
    assert_eq!(samples(&home, "a.usda", "positions")[13].1[0], 18.0);
    assert_eq!(home.list("a_frames").last().unwrap(), "actors_0000013.vtp");
    assert_eq!(home.ok(&format!("export {scene} -o a.vti"))["last"], 13);
    assert_eq!(home.ok(&format!("export {scene} -o a.glb --to 500"))["last"], 13);
}

#[test]
fn a_picture_of_a_run_that_ends_early_has_its_trails() {
    let home = Home::new();
    let looks = "--set actors.walker.trails=1 --trail 8 --width 80";
    home.ok(&format!("render a.toml --ticks 900 --set run.until='now==13' {looks} -o a.png"));
    home.ok(&format!("render a.toml --ticks 13 {looks} -o b.png"));
    home.ok("render a.toml --ticks 13 --width 80 -o bare.png");
    assert!(
        home.read("a.png") == home.read("b.png") && home.read("a.png") != home.read("bare.png")
    );
}

#[test]
fn the_last_tick_is_a_frame_at_its_own_time_whatever_the_interval() {
    let home = Home::new();
    for format in ["html", "usda", "glb"] {
        let said = home.ok(&format!("export a.toml --ticks 19 --from 2 --every 4 -o a.{format}"));
        assert_eq!([&said["frames"], &said["last"]], [6, 19]);
    }
    let contents = Page::open(&home, "a.html").contents();
    assert_eq!(contents["ticks"], json!([2, 6, 10, 14, 18, 19]));
    assert_eq!(contents["status"]["last"], 19);
    let (time, positions) = samples(&home, "a.usda", "positions").pop().unwrap();
    assert_eq!((time, positions[0]), (4.25, 24.0));
    assert!(String::from_utf8(home.read("a.usda")).unwrap().contains("endTimeCode = 5\n"));
    assert_eq!(samples(&home, "a.usda", "velocities").pop().unwrap().1, [0.0; 6]);
    let asset = glb(&home, "a.glb");
    let times = asset["animations"][0]["samplers"][0]["input"].as_u64().unwrap() as usize;
    assert_eq!(asset["accessors"][times]["max"], json!([17.0]));

    // No interval near the usual one divides a prime.
    assert_eq!(home.ok("export a.toml --ticks 211 -o a.pvd")["last"], 211);
    assert_eq!(home.ok("render a.toml --to 9 --every 50 --width 32 -o a.gif")["frames"], 2);
}

#[test]
fn a_gif_keeps_the_asked_rate_on_average() {
    let home = Home::new();
    for fps in [7.0, 24.0, 30.0, 41.0, 60.0, 144.0] {
        let said = home.ok(&format!("render a.toml --width 16 --fps {fps} -o a.gif --threads 1"));
        let delays = delays(&home, "a.gif");
        let length = f64::from(delays.iter().sum::<u16>());
        assert!((length - 3100.0 / fps).abs() <= 1.0, "{fps}: {delays:?}");
        assert!(delays.iter().all(|delay| *delay >= 2), "browsers would slow it down");
        assert_eq!([&said["frames"], &said["last"]], [delays.len(), 30]);
        assert_eq!(delays.len() == 31, fps <= 50.0);
    }
}

#[test]
fn the_frames_of_an_earlier_longer_film_go_and_nothing_else_does() {
    let home = Home::new();
    home.ok("render a.toml --width 16 --to 11 -o f/shot-#.png");
    for other in ["shot-1999.png", "shot-07.png", "take-5.png", "shot-5.txt"] {
        home.write(&format!("f/{other}"), "mine");
    }
    home.ok("render a.toml --width 16 --to 1 -o f/shot-#.png");
    let left =
        ["shot-0.png", "shot-07.png", "shot-1.png", "shot-1999.png", "shot-5.txt", "take-5.png"];
    assert_eq!(home.list("f"), left);
    home.ok("render a.toml --width 16 --to 4 -o f/take-#.png");
    assert_eq!(home.read("f/take-5.png"), b"mine");

    home.ok("export a.toml --every 6 -o a.pvd");
    home.write("a_frames/actors_mine.vtp", "mine");
    home.ok("export a.toml --to 7 --every 7 -o a.pvd");
    let left = ["actors_0000000.vtp", "actors_0000007.vtp", "actors_mine.vtp"];
    assert_eq!(home.list("a_frames"), left);
}

#[test]
fn a_page_has_exact_values_and_says_that_it_is_a_fork() {
    let home = Home::new();
    home.write(
        "b.act",
        "var serial = 123456789\nvar home = [0.5, -2, 0]\nvar me = nobody\n\
         A = set(serial: serial + 2, me: self).tick.A",
    );
    home.write(
        "b.toml",
        "actors.moth = { spec = 'b.act', at = [70000000.125, 0.1, 3], shape = 'walker' }\n\
         actors.far.at = [0, 0, 0]\nmetrics.third = 'now / 3'\nrun.ticks = 1",
    );
    home.ok("run b.toml --no-picture --out parent");
    home.ok("fork parent --ticks 1007 --seed 9 --no-picture --out child");
    home.ok("export child -o a.html --from 1006");
    let page = Page::open(&home, "a.html");
    let frame = page.frame(1);
    assert_eq!(frame.doubles("/populations/0/vars/serial"), [123_458_803.0]);
    assert_eq!(frame.doubles("/populations/0/vars/home"), [0.5, -2.0, 0.0]);
    assert_eq!(frame.doubles("/populations/0/vars/me"), [0.0]);
    home.ok("export child -o a.csv");
    let table = String::from_utf8(home.read("a.csv")).unwrap();
    let row = table.lines().rfind(|line| line.contains("moth")).unwrap().split(',');
    let position: Vec<f64> = row.skip(4).take(3).map(|cell| cell.parse().unwrap()).collect();
    assert_eq!(frame.doubles("/populations/0/positions"), position);
    assert_eq!(frame.head["measures"], json!([1007.0 / 3.0]));
    assert_eq!(frame.head["seed"], "9");
    assert_eq!(page.contents()["status"]["changes"], json!(["run.seed=9 from tick 1"]));

    home.ok("fork parent --ticks 2 --no-picture --out twin");
    home.ok("export twin -o a.html");
    let changes = &Page::open(&home, "a.html").contents()["status"]["changes"];
    assert_eq!(changes, &json!(["no change from tick 1"]));
}

#[test]
fn usd_gets_names_that_it_takes_and_that_stay_apart() {
    let home = Home::new();
    home.write("b.toml", "run.ticks = 0\n[actors]\n'co₂' = {}\n'co₃' = {}\nco_ = {}\n'ü' = {}");
    home.ok("export b.toml -o a.usda");
    let layer = String::from_utf8(home.read("a.usda")).unwrap();
    let meshes = layer.lines().filter(|line| line.contains("def Mesh"));
    let names: Vec<_> =
        meshes.map(|line| [1, 5].map(|at| line.split('"').nth(at).unwrap())).collect();
    assert_eq!(names, [["co__", "co₂"], ["co___", "co₃"], ["co_", "co_"], ["_", "ü"]]);
    assert!(layer.lines().all(|line| line.is_ascii() || line.contains("displayName")));
}

#[test]
fn a_usd_velocity_leads_to_the_next_frame() {
    let home = Home::new();
    home.write("b.act", "A = steer!(rotate(heading, 30deg)).tick.A");
    home.write(
        "b.toml",
        "world = { size = [12, 12], boundary = 'wrap', dt = 0.5 }\nwind.velocity = [0, -1.5]\n\
         run.ticks = 11\nactors.kite = { spec = 'b.act', at = [6, 2], speed = 1, drift = 0.8 }",
    );
    home.ok("export b.toml -o a.usda --every 3 --fps 10");
    let [positions, velocities, spins] =
        ["positions", "velocities", "angularVelocities"].map(|it| samples(&home, "a.usda", it));
    for (frame, [(since, from), (until, to)]) in positions.array_windows().enumerate() {
        for axis in 0..3 {
            let step = velocities[frame].1[axis] * (until - since) / 10.0;
            let laps = (to[axis] - from[axis] - step) / 12.0;
            assert!(step.abs() < 6.0 && (laps - laps.round()).abs() < 1e-6, "frame {frame}");
        }
        assert!((spins[frame].1[2] - 900.0).abs() < 0.1, "{spins:?}");
    }
    assert_eq!(positions.len(), 5);
}
