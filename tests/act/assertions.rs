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
    let spec = "var x = uniform(0, 9)\nP = touch?.push!([1, 0]).tick.P else when (x > 5) move!([0, 1]).tick.P else tick.P";
    assert_verdicts(
        spec,
        &[
            ("possible push!", "depends"),
            ("always possible move!", "depends"),
            ("always possible tick", "proved"),
            ("never push!", "fails"),
            ("never move!", "depends"),
            ("never move! while offered touch", "proved"),
            ("never move! while not (x > 5)", "proved"),
            ("never push! while (x > 5)", "depends"),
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
    assert_eq!(ask(folder.path(), &["check", "a.toml"]).0, 3);
    let once = "var old = false\nP = when (old) die!.0 else tick.0\nassert never die!";
    let folder = folder_with(&[("a.act", once), ("a.toml", &scene.replace("at = 3", "at = 0"))]);
    assert_eq!(ask(folder.path(), &["check", "a.toml"]).0, 3);
}

#[test]
fn two_fields_of_an_unknown_scene_are_not_taken_for_one() {
    let spec = "P = when (field(heat, position) > 1) Warm else tick.P\n\
        Warm = when (field(salt, position) > 1) tick.P else Q\nQ = die!.0";
    assert_verdicts(spec, &[("never die!", "depends")]);
}

#[test]
fn a_component_is_in_each_process_that_its_step_passes_through() {
    let spec = "P = Flee else tick.P\nFlee = when (chance(0.5)) Run\nRun = die!.Gone\nGone = 0";
    assert_verdicts(
        spec,
        &[("never in Flee", "depends"), ("never die! while not in Flee", "proved")],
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
    for (rows, status) in [("x,y\n1,1", 0), ("x,y,old\n1,1,true", 3)] {
        let folder = folder_with(&[("a.act", spec), ("a.toml", scene), ("a.csv", rows)]);
        assert_eq!(ask(folder.path(), &["check", "a.toml"]).0, status);
    }
}

#[test]
fn a_number_is_followed_between_the_constants_that_it_is_compared_with() {
    let spec = "var fuel = 30\nvar heat = 20.0\n\
        Car = when (fuel < 1) die!.0 else when (heat > 90) move!([0, 0]).set(heat: heat / 2).tick.Car\n\
        else move!([1, 0]).set(fuel: fuel - 1, heat: heat + 7).tick.Car";
    assert_verdicts(
        spec,
        &[
            ("always (fuel >= 0 and fuel <= 30)", "proved"),
            ("always (heat > 0 and heat <= 97)", "proved"),
            ("never move!([1, 0]) while (heat >= 95)", "proved"),
            ("always (heat < 96)", "fails"),
            ("always (heat > 25)", "fails"),
            ("possible die!", "proved"),
        ],
    );
    let unknown = spec.replace("30", "id").replace("20.0", "uniform(10, 30)");
    assert_verdicts(
        &unknown,
        &[
            ("always (fuel >= 0 and heat > 0 and heat <= 97)", "proved"),
            ("always (heat < 96)", "depends"),
            ("possible die!", "depends"),
        ],
    );
    let halves = "P = when (mass < 2) tick.P else when (mass >= 2) tick.P else die!.0";
    assert_verdicts(halves, &[("never die!", "proved")]);
    let pair = "P = when (mass < radius) tick.P else when (mass >= radius) tick.P else die!.0";
    assert_verdicts(pair, &[("never die!", "proved")]);
}

#[test]
fn an_id_and_a_kind_stay_the_same_for_life() {
    for test in ["id < 3", "id % 2 == 0", "kind == wolf"] {
        let spec = format!("P = when ({test}) push!([1, 0]).tick.P else steer!([0, 1]).tick.P");
        assert_verdicts(&spec, &[("after push! then push! before steer!", "proved")]);
    }
    let spec = "P = when (mass < 3) push!([1, 0]).tick.P else steer!([0, 1]).tick.P";
    assert_verdicts(spec, &[("after push! then push! before steer!", "depends")]);
}

#[test]
fn a_sensor_is_offered_at_a_longer_range_whenever_it_is_at_a_shorter() {
    let spec = "sensor far = vision(range: 9)\nsensor close = vision(range: 2)\nsensor slit = vision(range: 2, angle: 1)\n\
        P = near(cat, 6, closest: 1)?.tick.P else see(far, dog)?.tick.P else die!.0";
    assert_verdicts(
        spec,
        &[
            ("never die! while offered near(cat, 5.5)", "proved"),
            ("never die! while offered see(close, dog)", "proved"),
            ("never die! while offered near(cat, 7)", "fails"),
            ("never die! while offered near(dog, 1)", "fails"),
            ("never near? while not offered near(cat, 8)", "proved"),
        ],
    );
}

#[test]
fn a_bound_in_ticks_is_exact_and_death_ends_it() {
    let spec = "signal bell\nP = bell?.tick.tick.steer!([1, 0]).tick.P else tick.P";
    assert_verdicts(
        spec,
        &[
            ("after bell? then steer! within 2 ticks", "proved"),
            ("after bell? then steer! within 1 tick", "fails"),
            ("after steer! then bell? within 40 ticks", "fails"),
            ("after steer! then tick within 0 ticks", "proved"),
            ("never tick while offered bell and in P", "fails"),
        ],
    );
    let mortal = "signal bell\nP = bell?.(die!.0 + steer!([1, 0]).tick.P) else tick.P";
    assert_verdicts(mortal, &[("after bell? then steer! within 1 tick", "proved")]);
}

#[test]
fn what_can_happen_must_do_so_in_the_order_of_a_run_too() {
    let spec = "P = (Hen | Big | Runt) \\ {worm}\nHen = worm!.tick.Hen\nBig = worm?.Big else tick.Big\n\
        Runt = worm?.push!([1, 0]).tick.Runt else tick.Runt";
    assert_verdicts(spec, &[("possible push!", "fails")]);
    assert_verdicts(
        &spec.replace("Big | Runt", "Runt | Big"),
        &[("always possible push!", "proved")],
    );
    let two = "P = push!([1, 0]).0 | steer!([0, 1]).0\nQ = steer!([0, 1]).0 | push!([1, 0]).0";
    assert_verdicts(two, &[("P is equivalent to Q", "fails")]);
    let masked = "var n: 0..1 = 0\nP = tau.set(n: 1).die!.0 | when (1 % n == 0) tick.0";
    assert_verdicts(masked, &[("never die!", "fails")]);
}

#[test]
fn an_equivalence_sees_the_vars_that_others_can_read_and_changes_no_other_verdict() {
    let spec = "var lit = false\nP = set(lit: true).tick.P\nQ = set(lit: false).set(lit: true).tick.Q\nR = set(lit: false).tick.R\n\
        S = touch?.tick.S else tick.S\nT = touch?.tau.tick.T else tick.T\n\
        U = when (mass > 1) die!.0 else tick.U\nV = when (mass > 2) die!.0 else tick.V\nW = when (mass > 1) tick.W else tick.W";
    assert_verdicts(
        spec,
        &[
            ("P is equivalent to Q", "proved"),
            ("P is equivalent to R", "fails"),
            ("S is equivalent to T", "proved"),
            ("U is equivalent to V", "depends"),
            ("U is equivalent to W", "depends"),
        ],
    );
    let (_, data) =
        check("P = go?.die!.0\nQ = go?.die!.0\nassert possible die!\nassert P is equivalent to Q");
    assert_eq!(column(&data["assertions"], "verdict"), ["fails", "proved"]);
}

#[test]
fn an_input_may_take_any_value_of_its_range_in_every_tick() {
    let spec = "input gear: 0..3 = 0
        Car = when (gear == 3) die!.0 else set(gear: 0).tick.Car
        assert always (gear <= 3)
        assert always (gear == 0)
        assert never die!";
    assert_eq!(super::verdicts(&check(spec).1), ["proved", "depends", "depends"]);
    assert_eq!(super::verdicts(&check(&spec.replace("input", "var")).1), ["proved"; 3]);
    let scene = "actors.car = { spec = 'a.act', count = 2 }";
    let together = super::on_scene(scene, spec, "check", &["--together", "car=2"]).1;
    assert_eq!(super::verdicts(&together), ["proved", "depends", "depends"]);
}
