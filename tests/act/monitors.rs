//! Claims that are judged on real runs, and signals that nobody reads.

use super::{ask, column, folder_with, on_scene, sillage};
use serde_json::json;

const HERD: &str =
    "world.size = [30, 30]\nrun.ticks = 40\n[actors.cow]\nspec = 'a.act'\ncount = 700\n";
/// Cow 3 is the first to be empty, at tick 7, and it is slow to lie down.
const COW: &str = "var grass = if id == 3 then 7 else 20 + id % 2\n\
    Cow = when (grass > 0) set(grass: grass - 1).move!(wander()).tick.Cow else tau.tick.tick.steer!([1, 0]).0\n";

#[test]
fn a_breach_names_the_claim_the_actor_and_the_tick_and_its_command_replays_it() {
    for (claim, tick) in [
        ("always (grass > 0)", 6),
        ("never steer! while (id > 2)", 9),
        ("after tau then steer! within 1 tick", 8),
        ("after tau then steer! before tick", 7),
        ("never tau while offered near(cow, 25)", 7),
    ] {
        let folder = folder_with(&[("a.toml", HERD), ("a.act", &format!("{COW}assert {claim}"))]);
        let (status, data) = ask(folder.path(), &["test", "a.toml"]);
        let failed = &data["scenes"][0];
        let expected = format!("cow 3 breaks the claim `{claim}` at tick {tick}");
        assert_eq!((status, column(&failed["errors"], "message")), (1, vec![&*expected]));
        let replay: Vec<_> = failed["replay"].as_str().unwrap().split(' ').skip(1).collect();
        let (status, printed) = sillage(folder.path(), &replay);
        assert!(
            status == 1
                && printed.contains(&expected)
                && printed.contains(&format!("tick {tick}: cow 3")),
            "{printed}"
        );
    }
}

#[test]
fn a_claim_that_depends_can_hold_on_a_scene_and_monitors_change_no_result() {
    let spec = format!(
        "{COW}assert never tau while (now < 7)\nassert after tau then steer! within 2 ticks"
    );
    assert_eq!(on_scene(HERD, &spec, "check", &[]).0, 3);
    let (status, data) = on_scene(HERD, &spec, "test", &["--seeds", "2"]);
    assert_eq!((status, &data["scenes"][0]["claims"]), (0, &json!(2)));
    let broken = spec + "\nassert never move!\nassert always (1 / grass > 0)";
    let [plain, watched] = [&[][..], &["--monitor"]]
        .map(|more| on_scene(HERD, &broken, "run", &[more, &["--no-picture"]].concat()));
    assert_eq!((plain.0, watched.0, &plain.1["state_hash"]), (0, 1, &watched.1["state_hash"]));
    let breaches = column(&watched.1["breaches"], "message");
    assert!(
        breaches.len() == 2 && breaches[1].contains("has no value: division by zero"),
        "{breaches:?}"
    );
}

#[test]
fn a_run_counts_the_signals_that_nobody_read_also_across_a_resume() {
    let spec = "signal moo\nsignal sigh\nCow = moo!(range: 99).sigh!(to: nobody).tick.Cow\nCalf = when (now % 2 == 1) moo?.tick.Calf else tick.Calf";
    let scene = "world.size = [9, 9]\nactors.cow.spec = 'a.act'\nactors.calf = { spec = 'a.act', process = 'Calf', count = 3 }";
    let folder = folder_with(&[("a.toml", scene), ("a.act", spec)]);
    let (_, printed) =
        sillage(folder.path(), &["run", "a.toml", "--ticks", "4", "--out", "o", "--no-picture"]);
    assert!(printed.contains("moo: 3 of 9 that arrived"), "{printed}");
    let (_, data) = ask(folder.path(), &["resume", "o", "--ticks", "11"]);
    assert_eq!(data["signals"]["moo"], json!({ "arrived": 30, "unread": 15, "reached_nobody": 0 }));
    assert_eq!(data["signals"]["sigh"]["reached_nobody"], 11);
}
