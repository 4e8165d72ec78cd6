//! What a scene can do to a spec, and the faults that the checker finds or fears.

use super::{ask, check, column, folder_with, on_scene, sillage, verdicts};

const ANT: &str = "[actors.ant]\nspec = 'a.act'\n";

#[test]
fn a_param_is_each_value_that_an_event_can_give_it_however_that_reaches_it() {
    let spec = "param pace = 1.0\nparam haste = 2 * pace\nP = when (haste > 5) die!.0 else tick.P\nassert never die!";
    for (own, event, verdict) in [
        ("1.0", "at = 2, set = { 'actors.ant.params.pace' = 2.0 }", "proved"),
        ("1.0", "at = 2, set = { 'actors.ant.params.pace' = 3.0 }", "depends"),
        ("'base'", "at = 2, set = { 'params.base' = 2.0 }", "proved"),
        ("'base'", "at = 2, set = { 'params.base' = 3.0 }", "depends"),
        ("'more'", "at = 2, set = { 'params.base' = 3.0 }", "depends"),
        (
            "'base'",
            "when = 'true', repeat = true, set = { 'params.base' = 'base + 0.1' }",
            "depends",
        ),
        ("3.0", "at = 2, set = { 'actors.ant.params.pace' = 1.0 }", "fails"),
    ] {
        let scene = format!(
            "params = {{ base = 1.0, more = 'base + 0.5' }}\nevents = [{{ {event} }}]\n{ANT}params.pace = {own}"
        );
        let (_, data) = on_scene(&scene, spec, "check", &[]);
        assert_eq!(verdicts(&data), [verdict], "{scene}");
        assert!(verdict == "fails" || column(&data["findings"], "sort").is_empty(), "{data}");
    }
}

#[test]
fn a_fault_that_tracked_data_decides_is_found_and_a_run_has_it() {
    for (spec, words) in [
        ("var age: 0..5 = 0\nP = spawn!(kind, age: age + 2).die!.0", "6 is outside"),
        ("var a: 0..2 = 0\nvar b: 0..3 = 2 * a\nP = spawn!(kind, a: 2).0", "4 is outside"),
        (
            "var left: 0..4 = 4\nP = push!(velocity / left).set(left: max(left - 1, 0)).tick.P",
            "division by zero",
        ),
        ("var left = 5\nP = push!(velocity / left).set(left: left - 1).tick.P", "division by zero"),
        ("var n: 0..2 = 2\nP = emit!(musk, n - 1).set(n: max(n - 1, 0)).tick.P", "cannot be -1"),
        ("var n: 0..100001 = 0\nP = when (n < 100001) set(n: n + 1).P else 0", "100000 steps"),
    ] {
        let scene = format!("run.ticks = 9\nscents.musk = {{}}\nworld.size = [9, 9]\n{ANT}");
        let (status, data) = on_scene(&scene, spec, "check", &[]);
        assert!(status == 1 && column(&data["findings"], "message")[0].contains(words), "{data}");
        assert_eq!(on_scene(&scene, spec, "test", &["--seeds", "1"]).0, 1, "{spec}");
    }
}

#[test]
fn a_birth_by_another_kind_counts_with_just_the_vars_that_it_gives() {
    let spec = "var rank: 0..9 = 0\nQueen = spawn!(drone, rank: 4).0\nDrone = when (rank == 4) tick.Drone else die!.0\n\
        assert Drone: never die!";
    let scene =
        |count| format!("{ANT}[actors.drone]\nspec = 'a.act'\nprocess = 'Drone'\ncount = {count}");
    assert_eq!(verdicts(&on_scene(&scene(0), spec, "check", &[]).1), ["proved"]);
    assert_eq!(verdicts(&on_scene(&scene(1), spec, "check", &[]).1), ["fails"]);
}

#[test]
fn a_fault_that_may_happen_is_a_warning_unless_the_spec_guards_against_it() {
    for (body, may_fault) in [
        ("set(n: count(all))", true),
        ("set(n: min(count(all), 5))", false),
        ("steer!(nearest(it for it in all if it.mass > 1).offset)", true),
        (
            "steer!(if any(it.mass > 1 for it in all) then nearest(it for it in all if it.mass > 1).offset else heading)",
            false,
        ),
        ("set(k: k - 1).push!([1 / k, 0])", true),
        ("set(k: k - 1).when (k > 0) push!([1 / k, 0])", false),
        ("push!(if mass > 1 then [1 / n, 0] else [0, 0])", true),
    ] {
        let (status, data) =
            check(&format!("var n: 0..5 = 0\nvar k = id\nP = near(kind, 3)?all.{body}.tick.P"));
        assert_eq!(
            (status, column(&data["findings"], "sort") == ["may-fault"]),
            (0, may_fault),
            "{body}: {data}"
        );
    }
}

#[test]
fn a_wait_that_death_ends_is_no_deadlock_and_one_behind_untracked_data_is_in_doubt() {
    let dying = "P = (Heart | Limb) \\ {beat}\nHeart = beat!.tick.tick.die!.0\nLimb = beat?.Limb";
    assert_eq!(check(dying).1["deadlock"], false);
    let (status, data) = check("P = when (mass > 9) tau.stuck?.stuck!.0 else tick.P");
    assert!(
        status == 3
            && data["deadlock"].is_null()
            && column(&data["findings"], "sort") == ["may-deadlock"]
    );
}

#[test]
fn each_claim_is_judged_or_listed() {
    let spec =
        "use 'b.act'\nOld = Rest\nYoung = tick.Old\nassert never tick\nassert Young: never tick"
            .replace('\'', "\"");
    let scene = format!("{ANT}process = 'Young'");
    let folder = folder_with(&[
        ("a.act", &spec),
        ("b.act", "Rest = tick.Rest\nassert possible tick"),
        ("a.toml", &scene),
    ]);
    let (_, data) = ask(folder.path(), &["check", "a.toml"]);
    assert_eq!(column(&data["assertions"], "claim"), ["Young: never tick"]);
    assert_eq!(column(&data["not_judged"], "claim"), ["never tick", "possible tick"]);
    assert!(sillage(folder.path(), &["check", "a.toml"]).1.contains("Each kind was checked alone"));
    let called = folder_with(&[("a.act", "P = tick.Q\nQ = tick.Q\nassert Q: possible tick")]);
    assert!(sillage(called.path(), &["check", "a.act"]).1.contains("Q, as a start"));
}

#[test]
fn a_formula_that_looks_a_few_steps_ahead_is_decided_in_an_infinite_system() {
    let folder = folder_with(&[("a.ccs", "Tree = bud.(Tree | leaf.0);")]);
    for (formula, status) in
        [("<bud><bud><leaf>tt", 0), ("[bud]<leaf><leaf>tt", 1), ("X max= <bud>tt and [-]X", 3)]
    {
        assert_eq!(
            ask(folder.path(), &["check", "a.ccs", "--max-states", "500", "--formula", formula]).0,
            status
        );
    }
}

#[test]
fn what_the_seed_or_a_range_draws_is_not_taken_for_one_value() {
    let spec = |guard: &str| {
        format!(
            "param k = 0\nvar n = 0.0\nP = when ({guard}) die!.0 else tick.P\n\
             assert never die!\nassert after die! then tick before die!"
        )
    };
    let run = "run = { ticks = 2, seed = 1 }\n";
    for (scene, guard) in [
        (format!("params.p = 'uniform(0, 1)'\n{ANT}params.k = 'p'"), "k > 0.8"),
        (format!("params = {{ p = 'random(9)', q = 'p + 1' }}\n{ANT}vars.n = 'q'"), "n == 1"),
        (
            format!("params.p = 0.0\n{ANT}params.k = 'p'\n[expect.ranges]\nparams.p = [0, 9]"),
            "k > 8",
        ),
        (format!("{ANT}[expect.ranges]\nactors.ant.params.k = [0.0, 1.0]"), "k > 0.2 and k < 0.8"),
        (format!("{ANT}[expect.ranges]\nactors.ant.vars.n = [0, 9]"), "n > 8"),
        (format!("{ANT}[expect.ranges]\nworld.dt = [1.0, 3.0]"), "dt > 2"),
        (
            format!(
                "params.p = 9\nworld.size = ['p', 9]\n{ANT}[expect.ranges]\nparams.p = [9, 30]"
            ),
            "extent.x > 20",
        ),
    ] {
        let scene = format!("{run}{scene}");
        let spec = spec(guard);
        assert_eq!(on_scene(&scene, &spec, "test", &["--seeds", "60"]).0, 1, "{scene}");
        for more in [&[][..], &["--together", "ant=1"]] {
            let (_, data) = on_scene(&scene, &spec, "check", more);
            assert!(
                matches!(verdicts(&data)[..], ["depends" | "fails", "proved"]),
                "{scene}\n{data}"
            );
        }
    }
}

#[test]
fn a_value_that_is_set_is_not_drawn_from_its_range() {
    let scene = format!("run.ticks = 2\n{ANT}[expect.ranges]\nactors.ant.params.k = [1, 9]");
    let spec = "param k = 1\nP = when (k > 5) die!.0 else tick.P\nassert never die!";
    for command in ["test", "check"] {
        assert_ne!(on_scene(&scene, spec, command, &[]).0, 0);
        assert_eq!(on_scene(&scene, spec, command, &["--set", "actors.ant.params.k=4"]).0, 0);
    }
}

#[test]
fn several_actors_whose_one_condition_cannot_be_judged_do_not_pass() {
    let scene = format!("{ANT}[expect]\nalways = ['count(a.position.x > 0 for a in ant) <= 1']");
    let (status, data) = on_scene(&scene, "P = tick.P", "check", &["--together", "ant=2"]);
    assert!(status == 3 && data["holds"].is_null(), "{data}");
}
