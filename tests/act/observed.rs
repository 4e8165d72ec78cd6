//! `equiv`, `lts` and `--formula`.

use super::{ask, column, folder_with, on_spec};

fn equiv(spec: &str, by: &str) -> i32 {
    on_spec(spec, "equiv", &["P", "Q", "--by", by]).0
}

#[test]
fn two_orders_of_priority_differ_by_every_relation() {
    let spec = "P = touch?.tick.P else took?.tick.P else tick.P\nQ = took?.tick.Q else touch?.tick.Q else tick.Q";
    for by in ["strong", "branching", "weak", "trace", "weak-trace"] {
        assert_eq!(equiv(spec, by), 1, "{by}");
    }
}

#[test]
fn an_equivalence_is_proved_only_if_it_leans_on_nothing() {
    assert_eq!(equiv("P = move!([1, 0]).tick.P\nQ = tau.move!([1, 0]).tick.Q", "weak"), 0);
    assert_eq!(equiv("P = move!([1, 0]).tick.P\nQ = move!([0, 1]).tick.Q", "weak"), 1);
    let either = "P = touch?.tick.P + took?.tick.P\nQ = took?.tick.Q + touch?.tick.Q";
    assert_eq!(equiv(either, "strong"), 0);
    for spec in [
        "P = move!(heading).tick.P\nQ = move!(-heading).tick.Q",
        "P = when (chance(0.1)) die!.0 else tick.P\nQ = when (chance(0.9)) die!.0 else tick.Q",
        "P = a?.P else b?.P\nQ = b?.Q else a?.Q",
    ] {
        let (status, data) = on_spec(spec, "equiv", &["P", "Q", "--by", "strong"]);
        assert!(status == 3 && data["equivalent"].is_null(), "{spec}");
    }
}

#[test]
fn a_distinguishing_formula_does_distinguish() {
    let spec = "P = a?.(b!(1).0 + b!(2).0)\nQ = a?.b!(1).0 + a?.b!(2).0";
    assert_eq!(equiv(spec, "weak-trace"), 0);
    let data = on_spec(spec, "equiv", &["P", "Q", "--by", "strong"]).1;
    let formula = data["formula"].as_str().unwrap();
    let status = |process| on_spec(spec, "check", &["--process", process, "--formula", formula]).0;
    assert_eq!((status("P"), status("Q")), (0, 1));
}

#[test]
fn a_formula_about_every_run_is_proved_and_one_about_some_run_depends() {
    let spec = "P = near(ant, 1)?.steer!(heading).tick.P\nelse tick.P";
    let status = |formula| on_spec(spec, "check", &["--formula", formula]).0;
    assert_eq!(status("X max= [near?][tick]ff and [-]X"), 0);
    assert_eq!(status("X max= [\"absent near(ant, 1)\"][near?]ff and [-]X"), 0);
    assert_eq!(status("X min= <steer!>tt or <->X"), 3);
    let (status, data) = on_spec(spec, "check", &["--formula", "X max= [steer!]ff and [-]X"]);
    assert_eq!(
        column(&data["trace"], "action"),
        ["offered near(ant, 1)", "near(ant, 1)?", "steer!(_)"]
    );
    assert!(status == 1 && data["trace"][2]["sites"][0]["line"] == 1 && data["deadlock"] == false);
}

#[test]
fn a_system_is_written_and_read_back() {
    let folder = folder_with(&[("a.act", "var n: 0..2 = 0\nP = out!(n).set(n: (n + 1) % 3).P")]);
    let data = ask(folder.path(), &["lts", "a.act", "-o", "a.aut"]).1;
    assert!(data["states"] == 6 && data["transitions"] == 9, "{data}");
    assert_eq!(ask(folder.path(), &["equiv", "a.act", "a.aut", "--by", "strong"]).0, 0);
}

#[test]
fn an_untracked_value_may_be_the_one_that_a_formula_forbids() {
    let status = |spec, formula| on_spec(spec, "check", &["--formula", formula]).0;
    assert_eq!(status("var n = 3\nP = put!(n).0", "[\"put!(3)\"]ff"), 3);
    assert_eq!(status("var n = 3\nP = put!(2).get!(n).0", "[\"put!(3)\"]ff"), 0);
}
