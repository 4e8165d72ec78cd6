//! A folder is shown as the run that it stored, or not at all.

use super::Home;
use super::files::{Page, glb};
use super::viewer::Viewer;
use serde_json::{Value, json};
use std::fs;

const POND: &str = r#"
world.size = [12, 12]
run.ticks = 9
record = { every = 1, rows_per_file = 7, scents.every = 1 }
scents.ink.diffusivity = 0.1
sources = [{ scent = "ink", carried_by = "newt", rate = 1 }]
solids = [{ shape = "box", size = [1, 2], at = [1.5, 10], keyframes = [{ time = 0 }, { time = 9, at = [7.5, 10] }] }]
probes.bank = { scent = "ink", at = [5, 5] }
metrics = { middle = "mean(n.position for n in newt)", newts = "count(newt)", spread = "histogram(0, 12, 2, n.position.x for n in newt)" }
actors.reed = { spec = "reed.act", at = [9, 2], radius = 0.4 }

[actors.newt]
spec = "newt.act"
count = 4
region = { at = [5, 4], radius = 2 }
swimming = { drag = 0.1 }
"#;

const NEWT: &str = "
enum Stage = {young, grown}
var stage = young
var x = 0.5
var Time = 0
var goal = [0, 0]
var mate = nobody
var is_wet = false
var marks = array(i + 10 * id for i in 0..2)
var ways = array([i, id] for i in 0..1)
Swim = when (now == 3 and id == 2) spawn!(newt).die!.0 else near(newt, 30)?all.set(
    stage: if now > 4 then grown else young, x: x * 1.5, Time: Time + id, goal: position,
    mate: nearest(all), is_wet: now % 2 == 0
).move!(0.3 * wander()).tick.Rest
Rest = tick.Drift
Drift = when (now == 2) tick.Swim else Swim
";

fn pond(changes: &str) -> Home {
    let home = Home::new();
    home.write("pond.toml", POND);
    home.write("newt.act", NEWT);
    // Its vars share their columns with vars of other types.
    home.write("reed.act", "var stage = 7\nvar is_wet = 0.25\nSway = tick.Sway");
    home.ok(&format!("run pond.toml --no-picture --threads 1 --out run {changes}"));
    home
}

/// As if a later Sillage had made it.
fn estrange(home: &Home) {
    home.edit_json("run/manifest.json", |manifest| manifest["semantics"] = 77.into());
}

fn notes(said: &Value) -> String {
    said["notes"].to_string()
}

#[test]
fn whole_tables_play_as_the_run_itself_does() {
    let home = pond("");
    let show = |name: &str| {
        fs::create_dir(home.path(name)).unwrap();
        home.ok(&format!("render run -o {name}/#.png --width 48 --every 3 --threads 1"));
        let formats = ["usda", "glb", "pvd", "html"];
        formats.map(|format| home.ok(&format!("export run -o {name}/a.{format} --threads 1")))
    };
    assert_eq!(notes(&show("again")[0]), "[]");
    estrange(&home);
    assert!(notes(&show("played")[0]).contains("not shown except at tick 9: senses, decisions\""));
    let frames = home.list("again/a_frames").into_iter().map(|name| format!("a_frames/{name}"));
    let others = ["0.png", "1.png", "2.png", "3.png", "a.usda", "a.glb"].map(String::from);
    for name in frames.chain(others) {
        assert!(
            home.read(&format!("again/{name}")) == home.read(&format!("played/{name}")),
            "{name}"
        );
    }
    let [again, played] = ["again", "played"].map(|it| Page::open(&home, &format!("{it}/a.html")));
    assert_eq!(
        again.contents()["status"]["charts"]["lines"],
        played.contents()["status"]["charts"]["lines"]
    );
    assert!(notes(&played.contents()["status"]).contains("has semantics 77"));
    for number in 0..10 {
        let [again, played] = [again.frame(number), played.frame(number)];
        assert_eq!(again.head["measures"], played.head["measures"]);
        for var in ["0/vars/stage", "0/vars/is_wet", "1/vars/stage", "1/vars/goal", "1/vars/mate"] {
            let values = [&again, &played]
                .map(|it| format!("{:?}", it.doubles(&format!("/populations/{var}"))));
            assert_eq!(values[0], values[1], "{var} at {number}");
        }
    }
}

#[test]
fn it_says_what_the_tables_cannot_show() {
    let home = pond("--set record={trajectories={every=4,kinds=['newt'],vars=['x'],one_in=2}}");
    estrange(&home);
    let said = home.ok("export run -o a.html --every 1");
    assert_eq!(Page::open(&home, "a.html").contents()["ticks"], json!([0, 4, 8, 9]));
    for words in ["one tick in 4", "multiples of 2", "kind `reed`", "vars of `newt`", "scent `ink`"]
    {
        assert!(notes(&said).contains(words), "{words}: {said}");
    }
    home.ends_with(0, "render run -o a.png --width 32", "is played from what it recorded");
    let said = home.ok("export run -o a.glb --from 1 --to 7");
    assert_eq!([&said["first"], &said["last"]], [4, 4]);
    home.refused("render run -o a.png --at 5", "the nearest ticks are 4 and 8");
    home.refused("export run -o a.usda --from 1 --to 3", "no actors from tick 1 to 3");
    home.refused("export run -o a.npy --at 4", "no scent at tick 4");

    let viewer = Viewer::start(&home, "run");
    let frame = viewer.ask(json!({ "ask": "frame", "tick": 1, "actor": 2 }));
    assert_eq!([&frame["previous"], &frame["tick"], &frame["next"]], [0, 4, 8]);
    assert!(frame["actor"].is_null() && frame["plumes"] == json!([null]));
    assert_eq!(
        frame["populations"][1]["vars"].as_object().unwrap().keys().collect::<Vec<_>>(),
        ["x"]
    );
    assert_eq!(viewer.status()["notes"], said["notes"]);
    let end = viewer.frame(9);
    assert!(
        end["actor"]["state"] == "Sway" && end["hash"].is_null() && !end["plumes"][0].is_null()
    );
}

#[test]
fn a_solid_that_a_body_held_up_is_left_out_where_its_place_is_unknown() {
    let home = Home::new();
    home.write(
        "b.toml",
        "world.size = [6, 1]\nrun.ticks = 8\nrecord.every = 1\nactors.jam = { at = [4, 0.5], radius = 0.45 }\n\
         solids = [{ shape = 'box', size = [1, 3], at = [0.5, 0.5], \
         keyframes = [{ time = 0 }, { time = 6, at = [6.5, 0.5] }] }]",
    );
    assert_ne!(home.ok("run b.toml --no-picture --out run")["held_up"], 0);
    estrange(&home);
    assert!(notes(&home.ok("export run -o a.glb --at 7")).contains("the solids that move"));
    assert_eq!(glb(&home, "a.glb")["nodes"].as_array().unwrap().len(), 1);
    home.ok("export run -o a.glb --at 8");
    assert_eq!(glb(&home, "a.glb")["nodes"].as_array().unwrap().len(), 2);
}

#[test]
fn a_tick_with_nobody_alive_is_a_frame_too() {
    let home = Home::new();
    home.write("b.act", "Live = tick.tick.die!.0");
    home.write("b.toml", "run.ticks = 7\nrecord.every = 2\nactors.mayfly.spec = 'b.act'");
    home.ok("run b.toml --no-picture --out run");
    estrange(&home);
    home.ok("export run -o a.html");
    let page = Page::open(&home, "a.html");
    assert_eq!(page.contents()["ticks"], json!([0, 2, 4, 6, 7]));
    assert_eq!([1, 2].map(|at| page.frame(at).head["populations"][0]["living"].clone()), [1, 0]);
}

#[test]
fn a_tick_of_which_only_some_rows_are_there_is_never_shown() {
    // Five actors to a tick, and seven rows to a file.
    let home = pond("");
    estrange(&home);
    let file = |number: u32| home.path(&format!("run/trajectories/{number:010}.parquet"));
    let ticks = || {
        let said = home.ok("export run -o a.html");
        (Page::open(&home, "a.html").contents()["ticks"].take(), notes(&said))
    };
    fs::remove_file(file(1)).unwrap();
    let (shown, said) = ticks();
    assert_eq!(shown, json!([0, 3, 4, 5, 6, 7, 8, 9]));
    assert!(said.contains("0000000001.parquet is missing"), "{said}");

    fs::remove_dir_all(home.path("run/checkpoints")).unwrap();
    (4..8).for_each(|number| fs::remove_file(file(number)).unwrap());
    assert_eq!(ticks().0, json!([0, 3, 4]));

    fs::write(file(2), &fs::read(file(2)).unwrap()[..300]).unwrap();
    home.refused("export run -o a.html", "0000000002.parquet");
    fs::remove_dir_all(home.path("run/trajectories")).unwrap();
    home.refused("render run -o a.png", "neither trajectories nor a checkpoint");
}

#[test]
fn a_replay_that_leaves_the_trail_of_hashes_shows_nothing_since_the_last_that_agreed() {
    let home = Home::new();
    home.ok("run a.toml --set record=false --no-picture --out run");
    home.edit_json("run/hashes.json", |trail| {
        assert!(trail["12"].is_null() && trail["8"].is_string());
        trail["16"] = "0123456789abcdef".into();
    });
    let before = home.list("");
    for line in [
        "render run -o a.png --at 12",
        "render run -o a.gif --to 12",
        "render run -o #.png --to 12",
        "export run -o a.html --to 12",
        "export run -o a.usda --from 9 --to 12",
        "export run -o a.glb",
        "export run -o a.vti --at 12",
    ] {
        home.ends_with(1, line, "by tick 16, the replay is not the run that the folder recorded");
    }
    assert_eq!(home.list(""), before);
    home.ends_with(1, "export run -o a.pvd --to 12", "by tick 16");
    assert!(home.list("a_frames").is_empty());
    assert_eq!(home.ok("render run -o a.png --at 7 --width 32")["last"], 7);

    let viewer = Viewer::start(&home, "run");
    assert_eq!(viewer.frame(20)["tick"], 8);
    assert!(viewer.status()["problem"].as_str().unwrap().contains("by tick 16"));

    home.edit_json("run/hashes.json", |trail| trail["0"] = "0123456789abcdef".into());
    home.ends_with(1, "render run -o a.png --at 0", "by tick 0");
    home.ends_with(1, "view run --port 0", "by tick 0");
}

#[test]
fn a_run_that_hit_a_fault_is_shown_up_to_it_and_says_so() {
    let home = Home::new();
    home.write("walker.act", &super::SPEC.replace("[pace, 0]", "[1 / (12 - steps), 0]"));
    home.ends_with(1, "run a.toml --no-picture --out run", "zero");
    for line in ["render run -o a.gif --width 32", "export run -o a.html"] {
        let said = home.ok(line);
        assert!(said["last"] == 11 && said["ending"]["status"] == "fault", "{said}");
        home.ends_with(0, line, "hit a fault");
    }
    assert!(notes(&Page::open(&home, "a.html").contents()["status"]).contains("hit a fault"));
    assert!(notes(&Viewer::start(&home, "run").status()).contains("hit a fault"));
}

#[test]
fn a_run_that_was_killed_is_shown_no_further_than_it_is_known_to_have_got() {
    let home = Home::new();
    home.ok("run a.toml --no-picture --out run");
    fs::remove_dir_all(home.path("run/checkpoints")).unwrap();
    home.edit_json("run/hashes.json", |trail| *trail = json!({ "0": trail["0"], "4": trail["4"] }));
    for (ending, words) in [
        (json!({ "status": "unfinished" }), "was killed"),
        (json!({ "status": "stopped", "tick": 4 }), "was stopped at tick 4"),
    ] {
        home.edit_json("run/manifest.json", |manifest| manifest["ending"] = ending);
        let said = home.ok("export run -o a.glb");
        assert!(said["last"] == 4 && notes(&said).contains(words), "{said}");
    }
}
