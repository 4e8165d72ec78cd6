//! Runs that do not reach their end.

use super::resuming::{BUSY, checkpoints};
use super::{Home, outcome, until};
use crate::support::block_of_page;
use serde_json::json;
use std::io::{BufRead, BufReader};
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, Stdio};

const ENDLESS: &str = "--ticks 100000000 --threads 1 --no-picture";

fn send(signal: &str, child: &Child) {
    let kill = format!("kill -s {signal} {}", child.id());
    assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
}

fn ending(home: &Home, folder: &str) -> serde_json::Value {
    home.json(&format!("{folder}/manifest.json"))["ending"].clone()
}

/// Every command that reads the folder says this of it.
fn assert_shown(home: &Home, folder: &str, words: &str) {
    for rest in ["export _ -o a.csv", "export _ -o a.html --to 1", "render _ -o a.png --at 0"] {
        let (_, _, said) = home.ask(&rest.replace('_', folder));
        assert!(said.contains(words), "{rest}: {said}");
    }
    let contents = block_of_page(str::from_utf8(&home.read("a.html")).unwrap(), "contents");
    assert!(str::from_utf8(&contents).unwrap().contains(words));
    let mut viewer = home.start(&format!("view {folder} --port 0 --no-open"));
    let address = BufReader::new(viewer.stdout.take().unwrap()).lines().next();
    viewer.kill().unwrap();
    let (_, _, said) = outcome(viewer);
    assert!(address.is_some() && said.contains(words), "view: {said}");
}

#[test]
fn each_signal_leaves_a_checkpoint_and_ctrl_c_is_passed_on_to_the_shell() {
    let home = Home::new();
    for (signal, code) in [("INT", None), ("TERM", Some(143)), ("HUP", Some(129))] {
        // The tests themselves may be running under `nohup`.
        let probe = Command::new("sh").args(["-c", "kill -s HUP $$"]).status().unwrap();
        if signal == "HUP" && probe.success() {
            continue;
        }
        let mut child = home.start(&format!("run scenes/a.toml {BUSY} {ENDLESS} --out {signal}"));
        until(&mut child, || home.path(signal).join("trajectories").exists());
        send(signal, &child);
        let status = child.wait().unwrap();
        assert_eq!((status.code(), status.signal()), (code, code.is_none().then_some(2)));
        let (_, report, _) = outcome(child);
        let tick = report["ticks"].as_u64().unwrap();
        assert_eq!(checkpoints(&home, signal).last(), Some(&tick));
        assert!(report["interrupted"] == true && !home.path(signal).join("final.csv").exists());
        assert_eq!(ending(&home, signal), json!({ "status": "stopped", "tick": tick }));
        assert_shown(&home, signal, &format!("was stopped at tick {tick}"));

        let resumed = home.ok(&format!("resume {signal} --ticks {}", tick + 9));
        let whole = home.run(&format!("{BUSY} --ticks {} --out whole --force", tick + 9));
        assert!(resumed["resumed_from"] == tick && resumed["actor_steps"] == whole["actor_steps"]);
        assert!(home.results(signal) == home.results("whole"));
        assert_eq!(ending(&home, signal), json!({ "status": "finished" }));
    }
}

#[test]
fn under_nohup_a_run_outlives_its_terminal() {
    let home = Home::new();
    let line = format!("run scenes/a.toml {BUSY} {ENDLESS} --out a");
    let mut command = Command::new("nohup");
    command.arg(env!("CARGO_BIN_EXE_sillage")).args(line.split(' ')).current_dir(home.path(""));
    let mut child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    let files = || std::fs::read_dir(home.path("a/trajectories")).map_or(0, Iterator::count);
    until(&mut child, || files() > 0);
    send("HUP", &child);
    let before = files();
    until(&mut child, || files() > before + 3);
    send("TERM", &child);
    assert_eq!(child.wait().unwrap().code(), Some(143));
}

/// Its third tick takes far longer than any test, and not in the actors' turn.
fn start_slow(home: &Home) -> Child {
    let of_pair = "count(length(a.position - b.position - c.position) > 7 for c in moth)";
    let scene = format!(
        "world.size = [99, 99]\nactors.moth.count = 1\n\
         events = [{{ at = 3, add = {{ kind = 'moth', count = 9000 }} }}]\n\
         run.until = 'sum(sum({of_pair} for b in moth) for a in moth) < 0'"
    );
    home.write("b.toml", scene);
    let each_tick = "--set run.checkpoint_every=1 --set record=false";
    let mut child = home.start(&format!("run b.toml {ENDLESS} {each_tick} --out a"));
    // The trail is the last that is written between two ticks.
    let trail = || std::fs::read_to_string(home.path("a/hashes.json")).unwrap_or_default();
    until(&mut child, || trail().contains("\"2\""));
    std::thread::sleep(std::time::Duration::from_millis(300));
    child
}

#[test]
fn one_ctrl_c_ends_a_long_tick_from_the_state_before_it() {
    let home = Home::new();
    let child = start_slow(&home);
    send("INT", &child);
    let (_, report, said) = outcome(child);
    assert!(report["ticks"] == 2 && report["interrupted"] == true, "{report} {said}");
    assert_eq!(ending(&home, "a"), json!({ "status": "stopped", "tick": 2 }));
    assert_eq!(home.ok("resume a --ticks 2")["resumed_from"], 2);
}

#[test]
fn a_second_ctrl_c_ends_the_process_at_once() {
    let home = Home::new();
    let mut child = start_slow(&home);
    send("INT", &child);
    let mut lines = BufReader::new(child.stderr.take().unwrap()).lines();
    assert!(lines.any(|line| line.unwrap().contains("Press Ctrl-C")));
    send("INT", &child);
    assert_eq!(child.wait().unwrap().signal(), Some(2));
    assert_eq!(ending(&home, "a"), json!({ "status": "unfinished" }));
}

#[test]
fn a_run_that_is_going_on_or_was_killed_or_hit_a_fault_is_shown_as_such() {
    let home = Home::new();
    let often = "--set run.checkpoint_every=50";
    let mut child = home.start(&format!("run scenes/a.toml {ENDLESS} {often} --out a"));
    until(&mut child, || home.path("a/trajectories/0000000000.parquet").exists());
    let (_, live, _) = home.ask("export a -o a.csv");
    child.kill().and_then(|()| child.wait()).unwrap();
    assert_eq!(live["ending"]["status"], "running");
    assert_shown(&home, "a", "was killed before its end");
    let fork = home.ask("fork a --no-picture --set run.until=true");
    assert!(fork.0 == 0 && fork.2.contains("was killed"), "{}", fork.2);

    home.write("b.act", "var x = 0.0\nBad = set(x: 1 / (4 - now)).tick.Bad");
    home.write("b.toml", "actors.fly = { spec = 'b.act' }");
    assert_eq!(home.ask("run b.toml --out b").0, 1);
    assert!(ending(&home, "b")["status"] == "fault" && ending(&home, "b")["tick"] == 4);
    assert_shown(&home, "b", "hit a fault: fly 0 at tick 4");
}

#[test]
fn an_export_that_is_stopped_leaves_the_old_file_and_no_draft() {
    let home = Home::new();
    home.write("films/a.gif", "old");
    let film = "--ticks 900 --every 1 --threads 1 -o films/a.gif";
    let mut child = home.start(&format!("render scenes/a.toml {film}"));
    let files = || std::fs::read_dir(home.path("films")).unwrap().count();
    until(&mut child, || files() == 2);
    send("INT", &child);
    assert_eq!(child.wait().unwrap().signal(), Some(2));
    assert_eq!((files(), home.read("films/a.gif")), (1, b"old".into()));
}
