//! What `check` finds with no assertion written.

use super::{ask, check, column, folder_with, on_spec, sillage};
use serde_json::json;

fn assert_finds(spec: &str, status: i32, sorts: &[&str]) {
    let (found, data) = check(spec);
    assert_eq!(
        (found, column(&data["findings"], "sort")),
        (status, sorts.to_vec()),
        "{spec}\n{data}"
    );
    assert_eq!(data["deadlock"] == true, sorts.contains(&"deadlock"), "{spec}");
}

#[test]
fn a_deadlock_is_a_component_that_can_never_pass_its_channel() {
    assert_finds("P = (a?.b!.0 | b?.a!.0) \\ {a, b}", 1, &["deadlock"]);
    assert_finds("P = (a!.W | a?.a?.0) \\ {a}\nW = tick.W", 1, &["deadlock"]);
    assert_finds("P = (tick.tick.a!.0 | a?.P) \\ {a}", 0, &[]);
    assert_finds("P = 0", 0, &[]);
    assert_finds("P = touch?.0", 0, &[]);
    assert_finds("P = (when (false) a!.0 | when (false) a?.0) \\ {a}", 0, &[]);
    assert_finds("P = (die!.a!.0 | a?.a?.0) \\ {a}", 0, &[]);
}

#[test]
fn a_wait_that_ends_only_in_some_worlds_is_said_to() {
    let (status, data) = check("P = (touch?.a!.0 | a?.tick.P) \\ {a}");
    assert_eq!((status, &data["waits_on"]["sensors"]), (0, &json!(["touch"])));
}

#[test]
fn a_counterexample_is_a_shortest_trace_with_lines() {
    let spec = "var n: 0..2 = 0\nP = (Q | R) \\ {a}\nR = a?.R\n\
        Q = when (n < 2) set(n: n + 1).a!.Q\nelse tau.0";
    let finding = &check(spec).1["findings"][0];
    assert_eq!(column(&finding["trace"], "action"), ["set", "tau", "set", "tau", "tau"]);
    assert_eq!(
        finding["trace"][4]["sites"],
        json!([{ "action": "tau", "process": "Q", "line": 5 }])
    );
    assert_eq!((&finding["line"], &finding["leans_on"]["untracked"]), (&json!(3), &json!([])));
}

#[test]
fn a_counterexample_that_leans_on_untracked_data_says_so() {
    let spec = "var x = normal(0, 1)\nP = (Q | a?.0) \\ {a}\nQ = when (x > 0) tau.a!.0 else tau.0";
    let (status, words) = sillage(folder_with(&[("a.act", spec)]).path(), &["check", "a.act"]);
    assert!(status == 3 && words.contains("leans on untracked data: `x > 0` (line 3)"), "{words}");
}

#[test]
fn a_loop_that_never_ticks_is_found() {
    assert_finds("P = move!([1, 0]).P", 1, &["never-ticks"]);
    assert_finds("P = touch?.P else tick.P", 1, &["never-ticks"]);
    assert_finds("P = took?.P else tick.P", 0, &[]);
    assert_finds("P = Q(5)\nQ(n) = when (n > 0) tau.Q(n - 1) else tick.P", 0, &[]);
    assert_finds(
        "var x = mass\nP = when (x > 0) set(x: x - 1).P else tick.P",
        0,
        &["may-not-tick"],
    );
}

#[test]
fn a_branch_that_priority_shuts_is_found() {
    for spec in [
        "P = tick.P else move!([1, 0]).tick.P",
        "P = near(ant, 2)?.tick.P else near(ant, 2.0)?.die!.0 else tick.P",
        "var n: 0..9 = 0\nP = when (n < 5) Q else when (n < 3) die!.0 else Q\nQ = tick.set(n: (n + 1) % 10).P",
    ] {
        assert_finds(spec, 0, &["unreachable-branch"]);
    }
    assert_finds("P = near(ant, 2)?.tick.P else near(ant, 3)?.die!.0 else tick.P", 0, &[]);
    assert_finds("param bold = true\nP = when (bold) tau.tick.P else tick.P", 0, &[]);
}

#[test]
fn a_channel_with_no_partner_and_an_unused_definition_are_found() {
    assert_finds("P = a!.P else tick.P", 0, &["no-partner"]);
    assert_finds("P = (a!.0)[b/a] | b?.0", 0, &[]);
    assert_finds("param p = 1\nfn f(x) = x\nP = tick.P\nQ(n) = tick.Q(n)", 0, &["unused"; 3]);
    assert_eq!(check("P = tick.P\nQ = tick.R\nR = tick.Q").1["unused_processes"], json!(["Q"]));
}

#[test]
fn piling_up_and_other_faults_are_found() {
    assert_finds("P = tick.(W | P)\nW = tick.W", 1, &["piles-up"]);
    assert_finds(
        "P = when (chance(0.5)) tau.(W | tick.P) else tick.P\nW = tick.W",
        1,
        &["piles-up"],
    );
    assert_finds("var n: 0..3 = 0\nP = tick.set(n: n + 1).P", 1, &["fault"]);
    assert_finds("P = near(ant, 1)?all.touch?.take!(nearest(all)).tick.P", 1, &["fault"]);
}

#[test]
fn a_scene_is_checked_with_its_params_and_for_what_it_lacks() {
    let spec = "param most = 3\nsignal alarm\nvar n: 0..3 = 0\n\
        P = alarm?.near(bee, 1)?.tick.P else tick.set(n: min(n + 1, most)).P";
    let scene = "[world]\ndimensions = 2\n[actors.ant]\nspec = 'a.act'\n[actors.bee]";
    let folder = folder_with(&[
        ("a.act", spec),
        ("a.toml", scene),
        ("b.toml", &scene.replace("bee", "fly")),
    ]);
    let (status, data) = ask(folder.path(), &["check", "a.toml"]);
    assert_eq!(
        column(&data["findings"], "message"),
        ["no kind in the scene sends the signal `alarm`"]
    );
    assert_eq!((status, &data["deadlock"]), (0, &json!(false)));
    let (status, data) =
        ask(folder.path(), &["check", "a.toml", "--set", "actors.ant.params.most=4"]);
    assert_eq!((status, column(&data["findings"], "sort")[0]), (1, "fault"));
    let (status, data) = ask(folder.path(), &["check", "b.toml"]);
    assert_eq!(
        (status, column(&data["errors"], "message")),
        (2, vec!["the scene has no kind `bee`"])
    );
}

#[test]
fn a_huge_system_is_unknown_and_never_proved() {
    let spec = "var n: 0..1000000000 = 0\nP = tick.set(n: n + 1).P\nassert always (n < 5000)";
    let (status, data) = on_spec(spec, "check", &["--max-states", "1000"]);
    assert_eq!((status, column(&data["assertions"], "verdict")), (3, vec!["unknown"]));
    assert!(data["deadlock"].is_null() && data["holds"].is_null() && data["unknown"].is_string());
    assert_eq!(on_spec(spec, "check", &["--max-states", "20000"]).0, 1);
    assert_eq!(on_spec(spec, "lts", &["--max-states", "1000"]).0, 3);
}

#[test]
fn a_choice_with_too_many_handshakes_is_a_fault() {
    let double = |i| format!("A{0} = A{i} + A{i}\nB{0} = B{i} + B{i}\n", i + 1);
    let doubled: String = (0..11).map(double).collect();
    let (status, data) = check(&format!("P = A11 | B11\nA0 = a!.0\nB0 = a?.0\n{doubled}"));
    assert!(
        status == 1 && column(&data["findings"], "message")[0].contains("too many to pair"),
        "{data}"
    );
}

#[test]
fn types_are_inferred_in_a_bounded_number_of_passes() {
    let backward = |length: usize| {
        let links: String =
            (0..length).map(|i| format!("P{}(x) = tick.P{i}(x)\n", i + 1)).collect();
        check(&format!("Start = P{length}(1)\nP0(x) = 0\n{links}"))
    };
    assert_eq!(backward(50).0, 0);
    let (status, data) = backward(510);
    assert!(status == 2 && column(&data["errors"], "message")[0].contains("passes"), "{data}");
}
