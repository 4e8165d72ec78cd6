use super::{Home, SCENE, SPEC};
use serde_json::{Value, json};
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};

pub struct Viewer {
    process: Child,
    host: String,
    secret: String,
}

impl Viewer {
    pub fn start(home: &Home, what: &str) -> Self {
        let mut command = home.command(&format!("view {what} --port 0"));
        let mut process = command.stdout(Stdio::piped()).spawn().unwrap();
        let mut line = String::new();
        BufReader::new(process.stdout.take().unwrap()).read_line(&mut line).unwrap();
        let [host, secret] =
            [2, 3].map(|part| line.split('/').nth(part).unwrap_or_default().into());
        Self { process, host, secret }
    }

    /// The status and the body of the answer.
    fn send(&self, request: &str) -> (u16, Vec<u8>) {
        let mut stream = TcpStream::connect(&self.host).unwrap();
        let mut answer = Vec::new();
        stream.write_all(request.as_bytes()).unwrap();
        stream.read_to_end(&mut answer).unwrap();
        let start = answer.windows(4).position(|four| four == b"\r\n\r\n").unwrap() + 4;
        (str::from_utf8(&answer[9..12]).unwrap().parse().unwrap(), answer[start..].into())
    }

    pub fn ask(&self, question: Value) -> Value {
        let host = &self.host;
        let body = question.to_string();
        let head =
            format!("Host: {host}\r\nOrigin: http://{host}\r\nContent-Length: {}", body.len());
        let secret = &self.secret;
        let (status, answer) =
            self.send(&format!("POST /{secret}/ask HTTP/1.1\r\n{head}\r\n\r\n{body}"));
        assert_eq!(status, 200, "{}", String::from_utf8_lossy(&answer));
        let length = u32::from_le_bytes(*answer.first_chunk().unwrap()) as usize;
        serde_json::from_slice(&answer[4..][..length]).unwrap()
    }

    pub fn status(&self) -> Value {
        self.ask(json!({ "ask": "status" }))
    }

    /// With a look into actor 0. It asks until the tick, or the last, is reached.
    pub fn frame(&self, tick: u64) -> Value {
        let frames =
            (0..1000).map(|_| self.ask(json!({ "ask": "frame", "tick": tick, "actor": 0 })));
        { frames }.find(|frame| frame["tick"] == tick.min(frame["last"].as_u64().unwrap())).unwrap()
    }
}

impl Drop for Viewer {
    fn drop(&mut self) {
        self.process.kill().and_then(|()| self.process.wait()).unwrap();
    }
}

pub fn position(frame: &Value) -> &str {
    frame["actor"]["vars"][1][1].as_str().unwrap()
}

#[test]
fn it_serves_only_its_own_page_and_only_to_that_page() {
    let home = Home::new();
    let viewer = Viewer::start(&home, "a.toml");
    let own = &*viewer.host;
    let status = |request: String| viewer.send(&request).0;
    assert!(own.starts_with("127.0.0.1:"));
    let secret = &viewer.secret;
    let get = |path: &str, host: &str| {
        status(format!("GET /{secret}{path} HTTP/1.1\r\nHost: {host}\r\n\r\n"))
    };
    assert_eq!([get("/", own), get("/main.js", own), get("/", "localhost:9000")], [200; 3]);
    for host in ["other.example", "localhost.example", "127.0.0.1:80.example", ""] {
        assert_eq!(get("/", host), 403, "{host}");
    }
    for path in ["/a.toml", "/../walker.act", "/%2e%2e/a.toml", "/./main.js", "/ask"] {
        assert_eq!(get(path, own), 404, "{path}");
    }
    let post = |more: &str| {
        status(format!("POST /{secret}/ask HTTP/1.1\r\nHost: {own}\r\n{more}\r\n\r\n"))
    };
    for origin in ["http://other.example", "null", "http://127.0.0.1:1"] {
        assert_eq!(post(&format!("Origin: {origin}")), 403, "{origin}");
    }
    assert_eq!([post("Content-Length: 0"), post("Content-Length: 99999999")], [400, 413]);
    assert_eq!(status("hello there\r\n\r\n".into()), 400);
    assert_eq!(viewer.status()["mode"], "live");
    home.refused(&format!("view a.toml --port {}", &own[10..]), "cannot listen on port");
}

#[test]
fn nothing_is_shown_or_changed_without_the_secret_of_its_address() {
    let home = Home::new();
    let [viewer, other] = [(); 2].map(|()| Viewer::start(&home, "a.toml"));
    assert!(viewer.secret.len() == 32 && viewer.secret != other.secret);
    let question = r#"{"ask":"set","tick":0,"key":"actors.walker.params.pace","value":3}"#;
    let head = format!("HTTP/1.1\r\nHost: {}\r\nContent-Length: {}", viewer.host, question.len());
    let send = |start: String| viewer.send(&format!("{start} {head}\r\n\r\n{question}"));
    for wrong in ["", "/", &format!("/{}", other.secret), &format!("/{}", &viewer.secret[..31])] {
        for start in [format!("GET {wrong}/"), format!("POST {wrong}/ask")] {
            let (status, words) = send(start);
            let words = String::from_utf8(words).unwrap();
            assert!(status == 403 && words.contains("the whole address"), "{wrong}: {words}");
        }
    }
    assert_eq!(viewer.status()["changes"], json!([]));
    assert_eq!(send(format!("GET /{}", viewer.secret)).0, 303);
    assert_eq!(send(format!("POST /{}/ask", viewer.secret)).0, 200);
    assert_eq!(viewer.status()["changes"].as_array().unwrap().len(), 1);
}

#[test]
fn each_frame_has_the_numbers_of_its_own_tick_and_the_charts_end_with_the_last() {
    let home = Home::new();
    let viewer = Viewer::start(&home, "a.toml --ticks 1009 --set metrics.walked='now*now'");
    for tick in [700, 1009, 2] {
        assert_eq!(viewer.frame(tick)["measures"], json!([(tick * tick) as f64]));
    }
    let charts = &viewer.status()["charts"];
    assert_eq!(charts["every"], 3);
    assert_eq!(charts["ticks"].as_array().unwrap().last().unwrap(), 1009);
}

#[test]
fn the_charts_suit_a_run_that_ends_long_before_its_total() {
    let home = Home::new();
    let viewer = Viewer::start(&home, "a.toml --ticks 9000000 --set run.until='now==1203'");
    assert_eq!(viewer.frame(9_000_000)["tick"], 1203);
    let ticks: Vec<_> = (0..1203).step_by(4).chain([1203]).collect();
    assert_eq!(viewer.status()["charts"]["ticks"], json!(ticks));
}

#[test]
fn watching_scrubbing_and_picking_change_no_result() {
    let home = Home::new();
    home.ok("new p --from digiflies");
    let scene = "p/scenes/digiflies.toml --ticks 120 --set run.warmup=60";
    let hash = home.ok(&format!("run {scene} --out run --no-picture"))["state_hash"].clone();
    for viewer in [scene, "run"].map(|what| Viewer::start(&home, what)) {
        let first = viewer.frame(70);
        for tick in [20, 110, 0, 71] {
            viewer.ask(json!({ "ask": "frame", "tick": tick, "actor": 7 }));
        }
        assert_eq!(viewer.frame(70), first);
        viewer.frame(119);
        assert_eq!(viewer.frame(500)["hash"], hash);
        assert_eq!(viewer.status()["problem"], "");
    }
}

#[test]
fn a_fork_replays_from_tick_0_through_its_parent() {
    let home = Home::new();
    home.ok("run a.toml --ticks 6 --out parent --no-picture");
    let fork = home
        .ok("fork parent --ticks 10 --set actors.walker.params.pace=0.5 --out child --no-picture");
    std::fs::remove_dir_all(home.path("parent")).unwrap();
    let viewer = Viewer::start(&home, "child");
    assert_eq!(position(&viewer.frame(4)), "[9, 10, 0]");
    assert_eq!(position(&viewer.frame(9)), "[12.5, 10, 0]");
    assert_eq!(viewer.frame(10)["hash"], fork["state_hash"]);
    let status = viewer.ask(json!({ "ask": "set", "tick": 0, "key": "params.width", "value": 50 }));
    assert_eq!(status["changes"], json!(["actors.walker.params.pace=0.5 from tick 6"]));
    assert!(status["problem"].as_str().unwrap().contains("no sliders"));
}

#[test]
fn an_actor_shows_its_senses_and_the_branch_that_it_takes() {
    let home = Home::new();
    let viewer = Viewer::start(&home, "a.toml");
    let marked = |actor: &Value, verb: &str| -> Vec<Value> {
        let pieces = actor["specs"][0]["pieces"].as_array().unwrap();
        assert_eq!(pieces.iter().map(|piece| piece[0].as_str().unwrap()).collect::<String>(), SPEC);
        pieces.iter().filter(|piece| piece[1] == verb).map(|piece| piece[0].clone()).collect()
    };
    let [far, near] = [3, 25].map(|tick| viewer.frame(tick)["actor"].take());
    assert_eq!(far["vars"][0], json!(["steps", "3"]));
    assert_eq!(marked(&far, "skip"), ["see(eye, post)?posts"]);
    assert_eq!(marked(&far, "take"), ["set(steps: steps + 1)", "move!([pace, 0])", "tick"]);
    assert_eq!(marked(&near, "take"), ["see(eye, post)?posts", "move!([0, 0])", "tick"]);
    assert_eq!(far["sensors"][0]["offered"], false);
    assert_eq!(near["sensors"][0]["report"], "post 1 at 9 m");
    assert_eq!(far["eyes"][0]["cells"][0], json!([0.0, 0.0, null]));
    let hit = &near["eyes"][0]["cells"][0][2];
    assert!((hit[0].as_f64().unwrap() - 8.0).abs() < 1e-4 && hit[1] == json!([0, 255, 0]), "{hit}");
}

#[test]
fn a_slider_acts_from_its_tick_and_says_so_or_else_starts_the_run_again() {
    let home = Home::new();
    let viewer = Viewer::start(&home, "a.toml");
    let hash = viewer.frame(30)["hash"].clone();
    let set = |tick, key, value| {
        viewer.ask(json!({ "ask": "set", "tick": tick, "key": key, "value": value }))
    };
    let status = set(4, "actors.walker.params.pace", 2);
    assert_eq!(status["changes"], json!(["actors.walker.params.pace=2.0 from tick 4"]));
    assert_eq!(status["charts"]["lines"][0]["values"], json!([0.0, 1.0, 2.0, 3.0]));
    for (tick, place) in [(6, "[13, 10, 0]"), (2, "[7, 10, 0]"), (7, "[15, 10, 0]")] {
        assert_eq!(position(&viewer.frame(tick)), place);
    }
    assert!(set(7, "params.width", 1)["problem"].as_str().unwrap().contains("outside the world"));
    assert_eq!(position(&viewer.frame(7)), "[15, 10, 0]");
    assert_eq!(set(7, "params.width", 60)["changes"][1], "params.width=60 from the start");
    assert_eq!(position(&viewer.frame(2)), "[9, 10, 0]");
    assert_eq!(viewer.ask(json!({ "ask": "reset" }))["changes"], json!([]));
    assert_eq!(viewer.frame(30)["hash"], hash);
}

#[test]
fn a_save_restarts_it_and_an_error_leaves_the_old_run_to_look_at() {
    let home = Home::new();
    let viewer = Viewer::start(&home, "a.toml");
    let problem = || viewer.status()["problem"].as_str().unwrap().to_owned();
    home.write("a.toml", &SCENE.replace("walker.act", "late.act"));
    assert!(problem().contains("cannot read late.act"));
    assert_eq!(position(&viewer.frame(2)), "[7, 10, 0]");
    home.write("late.act", "Walk = move!([2, 0]).tick.Wlak");
    assert!(problem().contains("late.act:1:27"), "{}", problem());
    home.write("late.act", &SPEC.replace("[pace, 0]", "[3, 0]"));
    assert_eq!((problem(), &viewer.status()["edition"]), (String::new(), &json!(1)));
    assert_eq!(position(&viewer.frame(2)), "[11, 10, 0]");
}

#[test]
fn a_fault_ends_the_run_at_the_tick_before_it() {
    let home = Home::new();
    home.write("walker.act", &SPEC.replace("[pace, 0]", "[1 / (4 - steps), 0]"));
    let viewer = Viewer::start(&home, "a.toml");
    let end = viewer.frame(30);
    assert_eq!((&end["tick"], &end["last"]), (&json!(3), &json!(3)));
    assert!(end["actor"]["fault"].as_str().unwrap().contains("zero"));
    assert!(viewer.status()["problem"].as_str().unwrap().contains("walker 0 at tick 3"));
}

#[test]
fn it_bounds_a_request_and_the_connections_at_once() {
    let home = Home::new();
    let viewer = Viewer::start(&home, "a.toml");
    let idle: Vec<_> = (0..64).map(|_| TcpStream::connect(&viewer.host).unwrap()).collect();
    let answer = |mut stream: &TcpStream| {
        let mut answer = Vec::new();
        // A connection that is turned away may fail at either step.
        _ = write!(stream, "GET /{}/ HTTP/1.1\r\nHost: {}\r\n\r\n", viewer.secret, viewer.host);
        _ = stream.read_to_end(&mut answer);
        answer
    };
    assert!(answer(&TcpStream::connect(&viewer.host).unwrap()).is_empty());
    assert!(idle.iter().all(|stream| answer(stream).starts_with(b"HTTP/1.1 200")));

    let viewer = Viewer::start(&home, "a.toml");
    let head = |bytes| {
        let Viewer { host, secret, .. } = &viewer;
        format!("POST /{secret}/ask HTTP/1.1\r\nHost: {host}\r\nContent-Length: {bytes}\r\n\r\n")
    };
    let question = r#"{"ask":"status"}"#;
    let padded = head(65_536) + question + &" ".repeat(65_536 - question.len());
    assert_eq!([viewer.send(&padded).0, viewer.send(&head(65_537)).0], [200, 413]);
}

#[test]
fn it_thins_a_vast_crowd_and_leaves_vast_glass_without_outlines() {
    let asked = |scene: String, question: Value| {
        let home = Home::new();
        home.write("a.toml", &scene);
        Viewer::start(&home, "a.toml").ask(question)
    };
    let shown = |count: u32| {
        let scene = format!("world.size = [999, 999]\nactors.ant.count = {count}");
        let frame = asked(scene, json!({ "ask": "frame", "tick": 0 }));
        [&frame["oneIn"], &frame["populations"][0]["ids"][1]].map(|it| it.as_u64().unwrap())
    };
    assert_eq!([250_000, 250_001].map(shown), [[1, 4 * 250_000], [2, 4 * 125_001]]);
    // Two faces meet at each of a rod's four long edges, and an edge takes 36 bytes.
    let edges = |length: u32| {
        let at = f64::from(length) / 2.0;
        let rod =
            format!("shape = 'box', size = [{length}, 2, 2], at = [{at}, 0, 0], glass = true");
        let question = json!({ "ask": "frame", "tick": 0, "solids": "" });
        asked(format!("solids = [{{ {rod} }}]"), question)["scenery"]["edges"][1].as_u64().unwrap()
            / 36
    };
    assert_eq!([24_996, 24_997].map(edges), [200_000, 0]);
}
