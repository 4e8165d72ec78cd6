//! The limits on what is shown or followed. Past one, the command goes on with less.

use super::{Home, RUN, each};
use serde_json::{Value, json};

/// What `check` says of a file, whatever its status.
fn checked(name: &str, text: String) -> Value {
    let home = Home::new();
    home.write(name, text);
    let printed = home.ask(&format!("check {name} --json")).1;
    serde_json::from_str(printed.lines().last().unwrap()).expect(&printed)
}

fn count(list: &Value) -> usize {
    list.as_array().unwrap().len()
}

/// A folder in which one ant follows the spec in the scene.
fn ant(scene: &str, spec: &str) -> Home {
    let home = Home::new();
    home.write("a.toml", format!("actors.ant.spec = 'a.act'\n{scene}"));
    home.write("a.act", spec);
    home
}

#[test]
fn problems_choices_and_the_steps_of_a_trace() {
    let problems =
        |n| count(&checked("a.act", each(n, |i| format!("P{i} = tick.Q{i}\n")))["errors"]);
    assert_eq!([19, 20, 21].map(problems), [19, 20, 20]);
    let hint = |n| {
        let spec = each(n, |i| format!("P{i} = tick.P0\n")) + "Last = tick.Elsewhere";
        checked("a.act", spec)["errors"][0]["hint"].as_str().unwrap().to_owned()
    };
    assert!(hint(49).ends_with("`P8`, `P9`") && hint(50).ends_with("`P8` and 1 more"));
    for length in [100_000, 100_001] {
        let data = checked("a.ccs", format!("P = {}0;", "a.".repeat(length)));
        assert_eq!((count(&data["trace"]), &data["trace_length"]), (100_000, &json!(length)));
    }
    let is_cut = |sets| {
        let spec = format!("var n = 0\nA = when (n < {sets}) set(n: n + 1).A else tick.A");
        let (status, said) = ant("", &spec).ask(&format!("{RUN} --ticks 1 --trace 0"));
        assert_eq!(status, 0, "{said:.900}");
        said.contains("and 1 more step")
    };
    assert_eq!([999, 1000].map(is_cut), [false, true]);
}

#[test]
fn the_data_that_the_checker_follows() {
    let countdown = |n| {
        let spec = format!("P = Q({n})\nQ(n) = when (n % 1000 != 0) tau.Q(n - 1) else tick.P");
        checked("a.act", spec)["findings"][0]["sort"].clone()
    };
    assert_eq!([64, 65].map(countdown), [Value::Null, json!("may-not-tick")]);
    // Only by trying each value does it learn that no value passes both guards.
    let verdict = |values: u32| {
        let spec = format!(
            "var x = 0.0\nvar n: 1..{values} = 1\nP = set(n: floor(x)).Q\n\
             Q = when (n * 2 < 10) tau.R else tick.Q\nR = when (n * 2 > 10) die!.0 else tick.R\n\
             assert never die!"
        );
        checked("a.act", spec)["assertions"][0]["verdict"].clone()
    };
    assert_eq!([1024, 1025].map(verdict), ["proved", "depends"]);
}

#[test]
fn components_that_pile_up_too_slowly_to_foresee_are_a_fault_of_the_run() {
    for (pause, status, words) in [(50, 2, "piles up components here"), (400, 1, "at tick 25664")] {
        let spec = format!(
            "var n: 0..{pause} = 0\nW = tick.W\n\
             P = when (n < {pause}) tick.set(n: n + 1).P else tick.set(n: 0).(W | P)"
        );
        let found = ant("actors.ant.process = 'P'", &spec).ask(&format!("{RUN} --ticks 30000"));
        assert!(found.0 == status && found.1.contains(words), "{found:?}");
    }
}

#[test]
#[ignore = "takes the whole of the search's budget"]
fn components_that_take_too_much_work_to_foresee_are_a_fault_of_the_run() {
    for (doublings, status, words) in [(13, 2, "piles up components here"), (14, 1, "at tick")] {
        let functions = each(doublings, |i| format!("fn f{}(x) = max(f{i}(x), f{i}(x))\n", i + 1));
        let spec = format!(
            "fn f0(x) = x\n{functions}var n: 0..150 = 0\nW = tick.W\n\
             P = when (f{doublings}(n) < 150) tick.set(n: n + 1).P else tick.set(n: 0).(W | P)"
        );
        let found = ant("actors.ant.process = 'P'", &spec).ask(&format!("{RUN} --ticks 30000"));
        assert!(found.0 == status && found.1.contains(words), "{doublings}: {found:?}");
    }
}

#[test]
fn laps_of_a_wrapped_world() {
    let scene = "world = { size = [8, 8], boundary = 'wrap' }\nactors.ant.at = [1, 1]\n\
                 solids = [{ shape = 'sphere', radius = 1, at = [5, 5] }]\n\
                 metrics.x = 'sum(ant.position.x for ant in ant)'";
    let end = |step| {
        let home = ant(scene, &format!("A = move!([{step}, 0]).tick.A"));
        home.ok(&format!("{RUN} --ticks 1"))["metrics"]["x"].as_f64().unwrap().round()
    };
    assert_eq!([2046, 2048, 2051].map(end), [7.0, 1.0, 1.0]);
}

#[test]
fn routes_far_from_the_origin() {
    let spec = "param goal = [0, 0]\nvar found = 0\nsensor pilot = planner()\n\
                A = plan!(pilot, goal).tick.B\nB = route(pilot)?.set(found: 1).0 else no_route(pilot)?.0";
    let found = |x: u32| {
        let scene = format!(
            "world.dimensions = 2\nmetrics.found = 'sum(ant.found for ant in ant)'\n\
             actors.ant.at = [{}, 0]\nactors.ant.params.goal = [{x}, 0]",
            x - 64
        );
        ant(&scene, spec).ok(&format!("{RUN} --ticks 2"))["metrics"]["found"].as_f64().unwrap()
    };
    assert_eq!([1 << 28, (1 << 28) + 32].map(found), [1.0, 0.0]);
}

#[test]
fn a_long_survey_map_is_drawn_smaller() {
    let longest_side = |crossings| {
        let spec =
            "sensor map = atlas(crossings: 1024)\nA = add_crossing!(map).add_turn!(map, 0).tick.A";
        let home = ant("", spec);
        home.ok(&format!("{RUN} --ticks {crossings}"));
        home.ok("atlas out -o map.png");
        let png = std::fs::read(home.path("map.png")).unwrap();
        let side = |at: usize| u32::from_be_bytes(*png[at..].first_chunk().unwrap());
        side(16).max(side(20))
    };
    let [short, longer, longest] = [10, 20, 1024].map(longest_side);
    assert_eq!(longer, 2 * short);
    assert!((2048..=4096).contains(&longest), "{longest}");
}
