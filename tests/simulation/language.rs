//! What a spec means.

use crate::support::*;
use sillage::{Engine, Options, Simulation, Value};

const ONE: &str = "[actors.one]\nspec = 'spec.act'\nat = [0, 0, 0]\nheading = [1, 0, 0]";
const MANY: &str = "[world]\nsize = [50, 50]\n[actors.one]\nspec = 'spec.act'\ncount = 4000";

/// The digits that one actor has noted, in order. In `processes`, `#n` is a `set` that notes n.
fn log(ticks: u64, processes: &str) -> f64 {
    let noted = (1..10).fold(processes.to_owned(), |text, n| {
        text.replace(&format!("#{n}"), &format!("set(log: 10 * log + {n})"))
    });
    let [compiled, reference] = [Engine::Compiled, Engine::Reference].map(|engine| {
        let mut simulation = try_load(
            ONE,
            &format!("var log = 0\n{noted}"),
            &Options::new().threads(1).engine(engine),
        )
        .unwrap();
        simulation.advance(ticks).unwrap();
        numbers(&simulation, "log")[0]
    });
    assert_eq!(compiled, reference);
    compiled
}

#[test]
fn the_first_branch_that_can_begin_is_taken() {
    assert_eq!(
        log(1, "A = when (false) #1.0 else near(one, 1)?.#2.0 else c?.#3.0 else #4.0 else #5.0"),
        4.0
    );
}

#[test]
fn a_pending_set_runs_before_any_choice_and_then_the_leftmost_moves() {
    assert_eq!(log(1, "A = (when (log == 0) #1.0 else #2.0) | #3.0"), 32.0);
    assert_eq!(log(1, "A = tau.#1.tau.#2.0 | tau.#3.0"), 123.0);
}

#[test]
fn a_partner_must_hold_its_half_above_what_it_could_do_alone() {
    assert_eq!(log(1, "A = (c!.#1.0 else #2.0) | (c?.#3.0 else tau.#4.0)"), 13.0);
    assert_eq!(log(1, "A = (c!.#1.0 else #2.0) | (tau.#4.0 else c?.#3.0)"), 24.0);
    assert_eq!(log(1, "A = (c!.#1.0 else #2.0) | (tick.0 else c?.#3.0)"), 2.0);
}

#[test]
fn branches_above_a_tick_stay_open_until_the_clock_ticks() {
    assert_eq!(log(1, "A = (c?.#1.0 else tick.#2.0) | tau.tau.c!.0"), 1.0);
    assert_eq!(log(2, "A = (c?.#1.0 else tick.#2.0) | tick.c!.0"), 2.0);
}

#[test]
fn a_component_that_waits_lets_ticks_pass() {
    let spec = "A = c?n.when (now == n) #1.0 | tick.tick.c!(5).0";
    assert_eq!((log(5, spec), log(6, spec)), (0.0, 1.0));
}

#[test]
fn an_input_takes_only_a_value_that_passes() {
    assert_eq!(log(1, "A = c?n if (n > 3).set(log: n).0 | c!(2).0 | c!(7).0"), 7.0);
}

#[test]
fn restriction_hides_and_relabelling_joins() {
    assert_eq!(log(1, "A = (c!.0) \\ {c} | c?.#1.0"), 0.0);
    assert_eq!(log(1, "A = (d!.0)[c/d] | c?.#1.0"), 1.0);
    assert_eq!(log(1, "A = (d!.0 | c?.#1.0)[c/d]"), 0.0);
}

#[test]
fn a_composition_can_begin_when_one_of_its_components_can() {
    assert_eq!(log(1, "A = (c?.#1.0 | d?.#2.0) else #3.0"), 3.0);
    assert_eq!(log(1, "A = when (true) (c?.#1.0 | c!.#2.0) else #3.0"), 12.0);
}

#[test]
fn a_subroutine_can_be_called_for_ever() {
    let spec = "use timing\nvar naps = 0\nA = (Sleep(2) | awake?.set(naps: naps + 1).A) \\ {awake}";
    assert_eq!(numbers(&after(1001, ONE, spec), "naps"), [500.0]);
}

#[test]
fn assignment_is_simultaneous_and_an_argument_is_fixed_when_it_is_passed() {
    let swapped = after(
        1,
        ONE,
        "var a = 1\nvar b = 2\nA = set(a: b, b: a).B(a)\nB(old) = set(a: 9).set(b: 10 * b + old).0",
    );
    assert_eq!(numbers(&swapped, "b"), [12.0]);
}

#[test]
fn types_widen_to_hold_every_value() {
    let simulation = after(
        2,
        ONE,
        "var x = 1\nvar n = 1\nA = B(1)\nB(step) = set(x: x + step, n: n + 1).tick.B(0.5)",
    );
    let actor = simulation.actors().next().unwrap();
    assert_eq!(
        (actor.var("x"), actor.var("n")),
        (Some(Value::Number(2.5)), Some(Value::Integer(3)))
    );
}

#[test]
fn words_and_functions_have_their_usual_values() {
    let truths = [
        "7 / 2 == 3.5",
        "-7 % 3 == 2",
        "-2 ^ 2 == -4",
        "2 ^ 3 ^ 2 == 512",
        "round(-2.5) == -3",
        "ceil(1.2) == 2",
        "floor(-0.5) == -1",
        "clamp(5, 0, 3) == 3",
        "mix(2, 4, 0.25) == 2.5",
        "sign(-3) == -1",
        "unit([0, 0, 0]) == [0, 0, 0]",
        "length([3, 4]) == 5",
        "cross([1, 0, 0], [0, 1, 0]) == [0, 0, 1]",
        "length(rotate(heading, 90deg) - [0, 1, 0]) < 1e-6",
        "length(rotate([0, 1, 0], 90deg, [2, 0, 0]) - [0, 0, 1]) < 1e-6",
        "abs(angle([1, 0], [0, 3]) - pi / 2) < 1e-6",
        "length(limit([3, 4], 1) - [0.6, 0.8]) < 1e-6",
        "abs(length(random_direction()) - 1) < 1e-6",
        "angle(wander(), heading) < 20.1deg",
        "now == 0 and time == 0 and dt == 1 and id == 0 and kind == one and mass == 1 and radius == 0",
        "not alive(nobody) and alive(self)",
        "false and 1 / 0 > 1 or true",
    ];
    for truth in truths {
        assert_eq!(log(1, &format!("A = when ({truth}) #1.0")), 1.0, "{truth}");
    }
}

#[test]
fn groups_are_summed_counted_and_ranked() {
    let scene = kind("one", "A", "at = [0, 0, 0]; mass = 2.5")
        + "[actors.rock]\ntags = 'wood'\nat = [3, 0, 0]\nmass = 2\n[actors.log]\nat = [0, 1, 0]\nmass = 4\ntags = 'wood'";
    let truths = [
        "count(g) == 2",
        "sum(o.mass for o in g) == 6",
        "mean(o.offset for o in g) == [1.5, 0.5]",
        "min(o.distance for o in g) == 1",
        "max(o.mass for o in g if o.kind == rock) == 2",
        "nearest(g).kind == log",
        "nearest(o for o in g if o.mass < 3).kind == rock",
        "argmax(o.distance for o in g).kind == rock",
        "mean(o.mass for o in g if false) == 0",
        "all(o.kind == wood for o in g)",
        "not any(o == self for o in g)",
        "rank(o.mass for o in g) == 1",
        "sum(rank(o, g) * o.mass for o in g) == 2",
    ];
    for truth in truths {
        assert_eq!(
            numbers(
                &after(
                    1,
                    &scene,
                    &format!("var ok = false\nA = near(wood, 5)?g.set(ok: {truth}).0")
                ),
                "ok"
            ),
            [1.0],
            "{truth}"
        );
    }
}

#[test]
fn others_see_a_var_as_of_the_last_tick() {
    let scene = kind("one", "A", "count = 2; at = [0, 0, 0]");
    let spec =
        "var n = 0\nvar seen = 0\nA = set(n: n + 1).near(one, 1)?g.set(seen: nearest(g).n).tick.A";
    assert_eq!(numbers(&after(3, &scene, spec), "seen"), [2.0, 2.0]);
}

#[test]
fn a_file_hides_what_it_uses_and_each_file_is_read_once() {
    let files = [
        ("scene.toml", ONE),
        (
            "spec.act",
            "use \"a.act\"\nuse \"b.act\"\nfn twice(x) = 3 * x\nMain = set(total: twice(1) + four()).0",
        ),
        ("a.act", "use \"b.act\"\nfn four() = twice(2)"),
        ("b.act", "var total = 0\nfn twice(x) = 2 * x"),
    ];
    let mut simulation = Simulation::from_texts(&files, &Options::new()).unwrap();
    simulation.step().unwrap();
    assert_eq!(numbers(&simulation, "total"), [7.0]);
}

#[test]
fn a_choice_is_fair_among_the_branches_that_can_begin() {
    let picks = numbers(
        &after(
            1,
            MANY,
            "var n = 0\nA = set(n: 1).0 + when (false) set(n: 2).0 + set(n: 3).0 + set(n: 4).0",
        ),
        "n",
    );
    let shares = [1.0, 2.0, 3.0, 4.0]
        .map(|n| picks.iter().filter(|pick| **pick == n).count() as f64 / 4000.0);
    assert!(
        shares[1] == 0.0 && [0, 2, 3].iter().all(|way| (shares[*way] - 1.0 / 3.0).abs() < 0.03),
        "{shares:?}"
    );
}

/// Two columns of uniform draws are unrelated, to four standard errors.
#[track_caller]
fn assert_independent(first: &[f64], second: &[f64]) {
    let centred: Vec<_> =
        first.iter().zip(second).map(|(a, b)| 12.0 * (a - 0.5) * (b - 0.5)).collect();
    let close = first.iter().zip(second).filter(|(a, b)| (**a - **b).abs() < 0.05).count() as f64
        / centred.len() as f64;
    let error = 4.0 / (centred.len() as f64).sqrt();
    assert!(
        mean(&centred).abs() < error
            && (mean(first) - 0.5).abs() < 0.3 * error
            && (close - 0.0975).abs() < 0.3 * error
    );
}

#[test]
fn draws_are_independent_across_actors_ticks_sites_visits_components_and_members() {
    let draw = "fn u() = uniform(0, 1)\nvar a = 0.0\nvar b = 0.0\n";
    let specs = [
        "A = set(b: a, a: u()).tick.A",
        "A = set(a: u(), b: u()).0",
        "A = Loop(2)\nLoop(n) = when (n > 0) set(b: a, a: u()).Loop(n - 1)",
        "A = Draw | Draw\nDraw = set(b: a, a: u()).0",
        "A = near(one, 9, closest: 2)?g.set(a: max(u() for o in g if rank(o, g) == 0), b: max(u() for o in g if rank(o, g) == 1)).0",
    ];
    for spec in specs {
        let simulation = after(2, MANY, &format!("{draw}{spec}"));
        let a = numbers(&simulation, "a");
        let b = numbers(&simulation, "b");
        assert_independent(&a, &b);
        assert_independent(&a, &a[1..]);
    }
    // At one site, the spread of a mean of 16 is a quarter of one draw's only if each member has its own.
    let means = numbers(
        &after(
            1,
            MANY,
            &format!("{draw}A = near(one, 9, closest: 16)?g.set(a: mean(u() for o in g)).0"),
        ),
        "a",
    );
    let variance = mean(&means.iter().map(|value| (value - 0.5).powi(2)).collect::<Vec<_>>());
    assert!((variance * 12.0 * 16.0 - 1.0).abs() < 0.1, "{variance}");
}

#[test]
fn testing_a_guard_again_does_not_draw_again_but_calling_it_twice_does() {
    let share = |spec: &str| {
        mean(&numbers(
            &after(
                1,
                MANY,
                &format!("var won = false\n{spec}\nTry = when (chance(0.5)) set(won: true).0"),
            ),
            "won",
        ))
    };
    assert!((share("A = Try | tau.tau.tau.tau.0") - 0.5).abs() < 0.03);
    assert!((share("A = Try else Try") - 0.75).abs() < 0.03);
}

#[test]
fn layout_and_comments_change_no_draw() {
    let [plain, spread] = [
        "A = move!(random_direction()).tick.A",
        "\u{feff}# é\r\nA =\r\n\tmove! ( random_direction( ) ) # x\r\n.tick.A",
    ];
    assert_eq!(after(3, MANY, plain).state_hash(), after(3, MANY, spread).state_hash());
}
