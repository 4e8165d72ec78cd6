//! Several actors, checked at once.

use super::{ask, column, folder_with, on_scene, verdicts};
use serde_json::Value;
use std::{fs, path::Path};

const SHOP: &str = "actors.client = { spec = 'a.act', process = 'Client' }\nactors.server = { spec = 'a.act', process = 'Server' }\n\
    expect.always = ['count(c for c in client if c.inside) <= 1']";
const LOCK: &str = "signal ask\nsignal grant\nsignal done\nvar inside = false\n\
    Client = ask!(range: 9).tick.Wait\n\
    Wait = grant?.set(inside: true).tick.set(inside: false).done!(range: 9).tick.Client else Client\n\
    Server = ask?all.grant!(to: nearest(all).sender).tick.done?.tick.Server\n";

fn together(spec: &str, options: &[&str]) -> (i32, Value) {
    on_scene(SHOP, spec, "check", &[&["--together"], options].concat())
}

fn story(of: &Value) -> Vec<&str> {
    let events =
        of["trace"].as_array().unwrap().iter().flat_map(|tick| tick["events"].as_array().unwrap());
    events.map(|event| event.as_str().unwrap()).collect()
}

#[test]
fn a_lock_keeps_all_but_one_out_and_a_trace_says_who_said_what_to_whom() {
    let (status, data) = together(LOCK, &["client=3,server=1"]);
    assert_eq!((status, verdicts(&data)), (0, vec!["proved"]), "{data}");
    let (status, data) =
        together(&LOCK.replace("nearest(all).sender", "all"), &["client=2,server=1"]);
    let story = story(&data["assertions"][0]);
    assert_eq!(status, 1);
    for event in [
        "client 1 says ask to server 2",
        "server 2 says grant to client 0",
        "client 1 sets inside to true",
    ] {
        assert!(story.contains(&event), "{story:?}");
    }
}

#[test]
fn actors_that_read_no_id_are_counted_as_alike() {
    let states = |spec: &str| together(spec, &["client=5,server=1"]).1["states"].as_u64().unwrap();
    let named = states(&format!("{LOCK}var me = id"));
    assert!(3 * states(LOCK) < named, "{named}");
}

#[test]
fn two_that_wait_for_each_other_deadlock_but_a_server_with_no_more_clients_does_not() {
    let spec = |client| {
        format!(
            "signal ask\nsignal grant\nvar inside = false\nServer = ask?all.grant!(to: all).tick.Server\nClient = {client}"
        )
    };
    assert_eq!(
        together(&spec("grant?.ask!(range: 9).0"), &["client=1,server=1"]).1["deadlock"],
        true
    );
    let polite = spec("ask!(range: 9).tick.grant?.0")
        + "\nassert Client: after ask! then grant? within 2 ticks";
    assert_eq!(verdicts(&on_scene(SHOP, &polite, "check", &[]).1), ["fails"]);
    let (status, data) = together(&polite, &["client=2,server=1"]);
    assert_eq!((status, verdicts(&data)), (0, vec!["proved"; 2]));
    let (_, data) = together(&polite, &["client=2,server=1", "--apart"]);
    assert_eq!(
        (verdicts(&data), column(&data["findings"], "sort")),
        (vec!["proved", "fails"], vec!["deadlock"])
    );
}

#[test]
fn a_contest_has_one_winner_and_births_leave_a_claim_in_doubt() {
    let spec = "var inside = false\nServer = 0\nClient = near(server, 9)?all.take!(nearest(all)).tick.Check\nCheck = took?.set(inside: true).0";
    assert_eq!(verdicts(&together(spec, &["client=3,server=1"]).1), ["proved"]);
    assert_eq!(
        verdicts(&together(&spec.replace("took?", "tau"), &["client=3,server=1"]).1),
        ["fails"]
    );
    assert_eq!(
        verdicts(
            &together(
                &spec.replace("Server = 0", "Server = spawn!(kind).0"),
                &["client=3,server=1"]
            )
            .1
        ),
        ["depends"]
    );
    for counts in ["client", "clint=2", "client=9", "client=0"] {
        assert_eq!(together(spec, &[counts]).0, 2);
    }
}

#[test]
fn the_shipped_fish_never_have_two_leaders_but_a_copy_with_a_race_does() {
    let (status, data) =
        ask(Path::new("."), &["check", "scenes/leader.toml", "--together", "fish=3"]);
    assert_eq!((status, column(&data["assertions"], "claim")[0]), (0, "leaders <= 1"), "{data}");
    let spec = fs::read_to_string("specs/leader.act").unwrap();
    let racing =
        spec.replace("any(mate.id < id for mate in mates)", "any(mate.leads for mate in mates)");
    let scene = "world.size = [9, 9]\nactors.fish.spec = 'a.act'\nexpect.always = 'count(f.leads for f in fish) <= 1'";
    let folder = folder_with(&[("a.toml", scene), ("a.act", &racing)]);
    let (status, data) = ask(folder.path(), &["check", "a.toml", "--together", "fish=2"]);
    assert!(
        status == 1 && story(&data["assertions"][0]).contains(&"fish 1 sets leads to true"),
        "{data}"
    );
}
