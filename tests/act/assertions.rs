//! `assert` lines.

use super::{ask, check, column, folder_with};

fn assert_verdicts(spec: &str, claims: &[(&str, &str)]) {
    for (claim, verdict) in claims {
        let (status, data) = check(&format!("{spec}\nassert {claim}"));
        assert_eq!(column(&data["assertions"], "verdict"), [*verdict], "{claim}\n{data}");
        let expected = [("proved", 0), ("fails", 1), ("depends", 3)];
        assert!(expected.contains(&(verdict, status)), "{claim}\n{data}");
    }
}

#[test]
fn booleans_enumerations_and_ranges_are_exact() {
    let spec = "enum Mood = {calm, angry}\nvar mood = calm\nvar odd = false\nvar n: 0..3 = 0\n\
        P = tick.set(n: (n + 1) % 4, odd: not odd, mood: if n == 2 then angry else calm).P";
    assert_verdicts(
        spec,
        &[
            ("always (odd == (n % 2 == 1))", "proved"),
            ("never (mood == angry and n != 3)", "proved"),
            ("never (mood == angry)", "fails"),
            ("always possible (mood == angry)", "proved"),
            ("possible (odd and n == 2)", "fails"),
            ("after (n == 1) then (n == 2) before (n == 3)", "proved"),
            ("after (n == 1) then (n == 3) before (n == 2)", "fails"),
        ],
    );
}

#[test]
fn what_leans_on_a_sensor_or_on_data_is_never_proved_possible() {
    let spec = "var x = 1.0\nP = touch?.push!([1, 0]).tick.P else when (x > 5) move!([0, 1]).tick.P else tick.P";
    assert_verdicts(
        spec,
        &[
            ("possible push!", "depends"),
            ("always possible move!", "depends"),
            ("always possible tick", "proved"),
            ("never move!", "fails"),
            ("never move! while offered touch", "proved"),
            ("never move! while not (x > 5)", "proved"),
            ("never push! while (x > 5)", "fails"),
        ],
    );
}

#[test]
fn a_sensor_stays_the_same_within_a_tick_and_no_longer() {
    let spec = |pause| format!("P = touch?.{pause}.(touch?.tick.P else die!.0) else tick.P");
    assert_verdicts(&spec("tau"), &[("never die!", "proved")]);
    assert_verdicts(&spec("tick"), &[("never die!", "fails"), ("always possible touch?", "fails")]);
    let spec = "var r = 1.0\nP = near(ant, r)?.set(r: r / 2).(near(ant, r)?.tick.P else die!.0)";
    assert_verdicts(spec, &[("never die!", "fails")]);
}

#[test]
fn a_var_that_a_parent_or_an_event_sets_is_not_taken_for_granted() {
    let spec = "var old = false\nP = tick.P\nassert never (old)";
    assert_eq!(check(spec).0, 0);
    assert_eq!(check(&spec.replace("tick.P", "spawn!(kind, old: true).tick.P")).0, 1);
    let scene = "[world]\ndimensions = 2\n[actors.ant]\nspec = 'a.act'\n\
        [[events]]\nat = 3\nset = { 'actors.ant.vars.old' = true }";
    let folder = folder_with(&[("a.act", spec), ("a.toml", scene)]);
    assert_eq!(ask(folder.path(), &["check", "a.toml"]).0, 1);
    let once = "var old = false\nP = when (old) die!.0 else tick.0\nassert never die!";
    let folder = folder_with(&[("a.act", once), ("a.toml", &scene.replace("at = 3", "at = 0"))]);
    assert_eq!(ask(folder.path(), &["check", "a.toml"]).0, 1);
}

#[test]
fn two_fields_of_an_unknown_scene_are_not_taken_for_one() {
    let spec = "P = when (field(heat, position) > 1) Warm else tick.P\n\
        Warm = when (field(salt, position) > 1) tick.P else Q\nQ = die!.0";
    assert_verdicts(spec, &[("never die!", "fails")]);
}

#[test]
fn a_component_is_in_each_process_that_its_step_passes_through() {
    let spec = "P = Flee else tick.P\nFlee = when (chance(0.5)) Run\nRun = die!.Gone\nGone = 0";
    assert_verdicts(
        spec,
        &[("never in Flee", "fails"), ("never die! while not in Flee", "proved")],
    );
    let (status, data) = check(&format!("{spec}\nassert never in Gone"));
    assert!(status == 2 && column(&data["errors"], "message")[0].contains("no step"), "{data}");
}

#[test]
fn an_assertion_can_name_its_process_or_compare_two() {
    let spec = "Two = (Cell[link/get] | Cell[link/put]) \\ {link}\nCell = put?.get!.Cell\n\
        Empty = put?.Half\nHalf = put?.get!.Half + get!.Empty\nLate = tick.die!.0";
    assert_verdicts(
        spec,
        &[
            ("Two is equivalent to Empty by weak-trace", "proved"),
            ("Two is equivalent to Empty by strong", "fails"),
            ("Two is equivalent to Cell", "fails"),
        ],
    );
    assert_verdicts("P = tick.P\nLate = tick.die!.0", &[("Late: never die!", "fails")]);
}

#[test]
fn a_mistaken_assertion_is_an_error_and_not_a_proof() {
    for (claim, words) in [
        ("never mvoe!", "has no action `mvoe!`"),
        ("never move!([0, 2])", "has no action"),
        ("never move! while offered tuch", "not a sensor"),
        ("never move! while in Q", "no process `Q`"),
        ("never move! while (3)", "expected a boolean"),
        ("after move! then tick", "expected `before`"),
        ("sometimes move!", "expected a claim"),
        ("P is equivalent to P by weka", "no equivalence"),
        (&format!("never {}", "(".repeat(5000)), "deep"),
    ] {
        let (status, data) = check(&format!("P = move!([0, 1]).tick.P\nassert {claim}"));
        assert!(status == 2 && column(&data["errors"], "message")[0].contains(words), "{data}");
    }
}

#[test]
fn a_var_that_a_file_of_actors_gives_is_not_taken_for_granted() {
    let spec = "var old = false\nP = tick.P\nassert never (old)";
    let scene = "[world]\ndimensions = 2\n[actors.ant]\nspec = 'a.act'\nfrom = 'a.csv'";
    for (rows, status) in [("x,y\n1,1", 0), ("x,y,old\n1,1,true", 1)] {
        let folder = folder_with(&[("a.act", spec), ("a.toml", scene), ("a.csv", rows)]);
        assert_eq!(ask(folder.path(), &["check", "a.toml"]).0, status);
    }
}
