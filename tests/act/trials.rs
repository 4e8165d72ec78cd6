//! Chances, and tests over settings.

use super::{column, on_scene};
use serde_json::json;

const COIN: &str = "param bias = 0.5\nvar heads = chance(bias)\nP = 0";

fn toss(bias: f64, likely: &str, threads: &str) -> (i32, serde_json::Value) {
    let scene = format!(
        "run.ticks = 1\nactors.coin = {{ spec = 'a.act', params.bias = {bias} }}\n\
         expect.likely = {{ that = 'any(c.heads for c in coin)', {likely} }}"
    );
    on_scene(&scene, COIN, "test", &["--threads", threads])
}

#[test]
fn a_chance_takes_as_many_seeds_as_it_needs_and_the_same_on_any_threads() {
    for (bias, status) in [(0.85, 0), (0.55, 1)] {
        let found = toss(bias, "chance = 0.7", "1");
        assert_eq!(found, toss(bias, "chance = 0.7", "3"));
        let test = &found.1["scenes"][0]["likely"][0];
        let [low, high] = [0, 1].map(|end| test["interval"][end].as_f64().unwrap());
        assert!(
            found.0 == status && test["runs"].as_u64() > Some(10) && low < bias && bias < high,
            "{test}"
        );
    }
    for likely in
        ["chance = 1", "chance = 0.9, margin = 0.2", "chance = 0.5, error = 0.7", "margin = 0.1"]
    {
        assert_eq!(toss(0.5, likely, "1").0, 2, "{likely}");
    }
}

#[test]
fn a_failure_is_shrunk_to_a_simple_setting_a_seed_and_a_tick() {
    let scene = |ranges: &str| {
        format!(
            "params = {{ pace = 1.0, tint = 0.5 }}\nrun.ticks = 10\nactors.hare = {{ spec = 'a.act', at = [0, 0, 0], params.pace = 'pace', mass = 'tint' }}\n\
             [expect]\nalways = ['count(h for h in hare if h.position.x > 36.5) < 3']\n[expect.ranges]\n{ranges}"
        )
    };
    let spec = "param pace = 1.0\nP = move!([pace, 0, 0]).tick.P";
    let ranges =
        "params.pace = [0.0, 9.0]\nparams.tint = [0.1, 0.9]\n'actors.hare.count' = [1, 50]";
    let (status, data) = on_scene(&scene(ranges), spec, "test", &[]);
    let failed = &data["scenes"][0];
    assert_eq!((status, &failed["seed"], &failed["tick"]), (1, &json!(1), &json!(10)), "{data}");
    assert_eq!(failed["setting"], json!(["params.pace=3.7", "actors.hare.count=3"]));
    assert!(
        failed["replay"]
            .as_str()
            .unwrap()
            .ends_with("--set params.pace=3.7 --set actors.hare.count=3")
    );
    assert_eq!(on_scene(&scene(&ranges.replace("9.0", "3.6")), spec, "test", &[]).0, 0);
    for (ranges, words) in [
        ("params.pace = [2, 1]", "not a range"),
        ("params.pase = [1, 2]", "pase"),
        ("params.tint = [-1, 1]", "-1"),
    ] {
        let (status, data) = on_scene(&scene(ranges), spec, "test", &[]);
        assert!(status == 2 && column(&data["errors"], "message")[0].contains(words), "{data}");
    }
}
