//! What the viewer's server does for sliders, deaths, charts and commands.

use super::viewer::{Viewer, position};
use super::{Home, SCENE};
use serde_json::{Value, json};

const PACE: &str = "actors.walker.params.pace";

fn set(viewer: &Viewer, tick: u64, key: &str, value: f64) -> Value {
    viewer.ask(json!({ "ask": "set", "tick": tick, "key": key, "value": value }))
}

/// Each slider's key, with its ends.
fn sliders(status: &Value) -> Value {
    let all = status["sliders"].as_array().unwrap().iter();
    Value::Object(all.map(|it| (it["key"].as_str().unwrap().into(), it["ends"].clone())).collect())
}

#[test]
fn only_a_param_that_something_reads_has_a_slider() {
    let home = Home::new();
    home.write(
        "b.act",
        "use steering\nparam spare = 1.0\nparam base = 0.002\nparam pace = 2 * base\nparam bulk = 40\n\
         param shy = -3.0\nparam claimed = 1.0\nvar size = bulk\nvar noise = spare\n\
         Walk = move!([pace, 0]).tick.Walk\nFlee = near(ant, 2)?all.move!([shy * mean(a.size for a in all), 0]).tick.Flee\n\
         assert always (claimed > 0)",
    );
    home.write(
        "a.toml",
        "params = { side = 'half * 2', half = 10, idle = 'lost', lost = 1 }\nworld.size = ['side', 9]\n\
         actors.ant = { spec = 'b.act', process = 'Walk' }\nactors.bee = { spec = 'b.act', process = 'Flee' }\n\
         actors.fly = { spec = 'b.act', process = 'Walk', params.pace = 0.1, params.bulk = 0 }",
    );
    let expected = json!({
        "params.half": [0.0, 50.0],
        "params.side": [0.0, 100.0],
        "actors.ant.params.base": [0.0, 0.01],
        "actors.ant.params.pace": [0.0, 0.02],
        "actors.ant.params.bulk": [0.0, 200.0],
        "actors.bee.params.bulk": [0.0, 200.0],
        "actors.bee.params.shy": [-10.0, 10.0],
        "actors.fly.params.pace": [0.0, 1.0],
        "actors.fly.params.bulk": [0.0, 10.0],
    });
    assert_eq!(sliders(&Viewer::start(&home, "a.toml").status()), expected);
}

#[test]
fn a_range_for_what_is_no_param_is_refused() {
    let home = Home::new();
    home.ok("check a.toml");
    home.write("a.toml", &format!("{SCENE}[sliders]\nactors.walker.params.paec = [0, 1]"));
    home.refused("check a.toml", "there is no param `actors.walker.params.paec`");
    home.write("a.toml", &format!("{SCENE}[sliders]\nparams.width = [9, 1]"));
    home.refused("check a.toml", "this is not a range");
}

#[test]
fn undo_goes_back_one_change_at_a_time_to_the_same_states() {
    let home = Home::new();
    let viewer = Viewer::start(&home, "a.toml");
    let now = || (viewer.status()["changes"].take(), viewer.frame(30)["hash"].take());
    let questions = [
        json!({ "ask": "set", "tick": 4, "key": PACE, "value": 0.5 }),
        json!({ "ask": "set", "tick": 9, "key": PACE, "value": 0.25 }),
        json!({ "ask": "set", "tick": 2, "key": PACE, "value": 0.125 }),
        json!({ "ask": "restart", "seed": "7" }),
        json!({ "ask": "set", "tick": 5, "key": PACE, "value": 0.75 }),
        json!({ "ask": "reset" }),
    ];
    let mut past = Vec::new();
    for question in questions {
        past.push(now());
        viewer.ask(question);
        assert_ne!(now().1, past.last().unwrap().1);
    }
    while let Some(before) = past.pop() {
        assert_eq!(viewer.ask(json!({ "ask": "undo" }))["canUndo"], !past.is_empty());
        assert_eq!(now(), before);
    }
}

#[test]
fn a_slider_may_carry_a_run_past_the_end_that_it_had() {
    let home = Home::new();
    let viewer = Viewer::start(&home, "a.toml --set params.goal=6 --set run.until='walked>=goal'");
    assert_eq!(viewer.frame(30)["tick"], 6);
    assert_eq!(
        set(&viewer, 6, "params.goal", 9.0)["changes"],
        json!(["params.goal=9 from tick 6"])
    );
    assert_eq!(position(&viewer.frame(30)), "[14, 10, 0]");
    viewer.ask(json!({ "ask": "undo" }));
    assert_eq!(viewer.frame(30)["tick"], 6);
}

#[test]
fn a_bad_seed_is_refused_and_the_run_stays() {
    let home = Home::new();
    let viewer = Viewer::start(&home, "a.toml");
    let status = viewer.ask(json!({ "ask": "restart", "seed": "-1" }));
    assert!(status["problem"].as_str().unwrap().contains("`-1` is not a seed"));
    assert_eq!((&status["edition"], &status["canUndo"]), (&json!(0), &json!(false)));
}

#[test]
fn an_event_can_be_added_from_the_command_line_and_stays_in_the_folder() {
    let home = Home::new();
    let add =
        |name, tick, pace| format!("--set +events.{name}={{at={tick},set={{{PACE}={pace}}}}}");
    let both = [add("slow", 2, "0.5"), add("stop", 6, "0.0")].join(" ");
    home.ok(&format!("run a.toml {both} --set events.stop.at=8 --out run --no-picture"));
    let viewer = Viewer::start(&home, "run");
    assert_eq!(position(&viewer.frame(29)), "[10, 10, 0]");
    assert_eq!(viewer.status()["marks"][1], json!({ "tick": 8, "sort": "event", "label": "stop" }));
    home.refused("run a.toml --set +events.late={at=3}", "this event does nothing");
    home.refused("run a.toml --set +events.late=3", "expected a table");
}

#[test]
fn a_process_shows_its_arguments_at_a_call_and_partway_through() {
    let home = Home::new();
    let spec = "Start = tick.Count(3, [1, 2])\n\
        Count(left, way) = when (left > 1) tick.Count(left - 1, 2 * way) else tick.move!(way).tick.Rest(uniform(0, 1))\n\
        Rest(ease) = tick.Rest(ease)\nvar steps = 0";
    home.write("walker.act", spec);
    let viewer = Viewer::start(&home, "a.toml");
    let arguments = |tick| viewer.frame(tick)["actor"]["processes"][0]["arguments"].take();
    assert_eq!(arguments(1), json!([["left", "3"], ["way", "[1, 2, 0]"]]));
    assert_eq!(arguments(3), json!([["left", "1"], ["way", "[4, 8, 0]"]]));
    assert_eq!(arguments(4), json!([["way", "[4, 8, 0]"]]));
    assert_eq!(arguments(5), json!([["ease", "uniform(0, 1)"]]));
}

#[test]
fn a_replayed_actor_is_dead_only_once_its_track_has_ended() {
    let home = Home::new();
    home.write("t.csv", "id,frame,x,y\n1,0,1,1\n1,9,2,2\n2,4,3,3\n2,6,4,4\n");
    home.write(
        "a.toml",
        "world.size = [9, 9]\nrun.ticks = 9\nactors.ant.replay = { file = 't.csv', frame_rate = 1 }",
    );
    let viewer = Viewer::start(&home, "a.toml");
    let death = |tick| {
        let frames =
            (0..100).map(|_| viewer.ask(json!({ "ask": "frame", "tick": tick, "actor": 1 })));
        { frames }.find(|frame| frame["tick"] == tick).unwrap()["death"].take()
    };
    assert_eq!(death(2), Value::Null);
    assert_eq!(death(9), json!({ "tick": 7, "kind": 0, "cause": { "sort": "track" } }));
    assert_eq!(death(2), Value::Null);
}

#[test]
fn a_damaged_table_leaves_the_replay_to_fill_the_charts() {
    let home = Home::new();
    home.ok("run a.toml --out run --no-picture");
    home.write(&format!("run/metrics/{}", home.list("run/metrics")[0]), "not a table");
    let viewer = Viewer::start(&home, "run");
    assert!(viewer.status()["notes"][0].as_str().unwrap().contains("the charts fill in"));
    viewer.frame(3);
    assert_eq!(viewer.status()["charts"]["ticks"], json!([0, 1, 2, 3]));
}

#[test]
fn an_event_that_fires_very_often_has_a_bounded_number_of_marks() {
    let home = Home::new();
    let event = "{when='now%3==1',repeat=true,place={kind='post'}}";
    let viewer = Viewer::start(&home, &format!("a.toml --ticks 900 --set +events.often={event}"));
    let marks = |tick| {
        viewer.frame(tick);
        viewer.status()["marks"].as_array().unwrap().clone()
    };
    let ticks: Vec<_> = marks(300).iter().map(|mark| mark["tick"].as_u64().unwrap()).collect();
    assert_eq!(ticks, (1..300).step_by(3).collect::<Vec<_>>());
    let stretch = json!({ "last": 898, "isUnbroken": false });
    let joined = [json!({ "tick": 1, "sort": "event", "label": "often", "stretch": stretch })];
    assert_eq!(marks(900), joined);
    assert_eq!(marks(5), joined);
    set(&viewer, 100, "actors.walker.params.pace", 0.5);
    assert_eq!(viewer.status()["marks"][0]["stretch"]["last"], 100);
}
