//! Saved atlases and pictures, as a user of the command meets them.

use serde_json::Value;
use std::fs;
use std::path::PathBuf;
use std::process::Command;
use tempfile::TempDir;
use xxhash_rust::xxh3::xxh3_64;

const SCENE: &str = "scenes/walker-other-start.toml";
/// Goes straight to the second walk.
const RECALL: &str =
    "--set actors.walker.process=Recall --set actors.walker.vars.walks=1 --no-picture";

/// A folder to work in, with a copy of the walker.
struct Home(TempDir);

impl Home {
    fn new() -> Self {
        let home = Self(TempDir::new().unwrap());
        for file in [SCENE, "specs/walker.act"] {
            fs::create_dir(home.path(file).parent().unwrap()).unwrap();
            fs::copy(file, home.path(file)).unwrap();
        }
        home
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn ask(&self, line: &str) -> (Option<i32>, Value) {
        let mut command = Command::new(env!("CARGO_BIN_EXE_sillage"));
        command.current_dir(self.0.path()).args(line.split_whitespace()).arg("--json");
        let output = command.output().unwrap();
        (output.status.code(), serde_json::from_slice(&output.stdout).expect(line))
    }

    fn ok(&self, line: &str) -> Value {
        let (status, data) = self.ask(line);
        assert_eq!(status, Some(0), "{line}: {data}");
        data
    }

    fn refused(&self, line: &str, words: &str) -> Value {
        let (status, data) = self.ask(line);
        let message = data["errors"][0]["message"].as_str().unwrap_or_default();
        assert!(status == Some(2) && message.contains(words), "{line}: {data}");
        data["errors"][0].clone()
    }

    /// The width, and the pixels.
    fn picture(&self, name: &str) -> (usize, Vec<[u8; 3]>) {
        let file = std::io::Cursor::new(fs::read(self.path(name)).unwrap());
        let mut reader = png::Decoder::new(file).read_info().unwrap();
        let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
        let width = reader.next_frame(&mut bytes).unwrap().width;
        (width as usize, bytes.as_chunks().0.to_vec())
    }
}

#[test]
fn a_memory_saved_from_one_run_leads_the_walker_of_another_which_keeps_a_copy() {
    let home = Home::new();
    let first = home.ok(&format!("run {SCENE} --set run.until='walks==1' --no-picture --out a"));
    let saved = home.ok("atlas a -o learned.atlas");
    assert_eq!([&saved["crossings"], &saved["views"]], [5, 25]);

    let load = format!("run {SCENE} {RECALL} --set actors.walker.atlas=../learned.atlas");
    let second = home.ok(&format!("{load} --out b"));
    assert_eq!(second["metrics"]["second_walk"], first["metrics"]["first_walk"]);
    assert_eq!(second["metrics"]["recognised"], 5);
    assert_eq!(home.ok(&format!("run {SCENE} {RECALL} --out c"))["metrics"]["recognised"], 0);

    home.ok(&format!("{load} --ticks 80 --out d"));
    fs::remove_file(home.path("learned.atlas")).unwrap();
    assert_eq!(home.ok("resume d --ticks 1500")["state_hash"], second["state_hash"]);
}

#[test]
fn a_second_route_joins_the_first_where_the_walker_knows_the_crossing() {
    let home = Home::new();
    let learn = format!("atlas {SCENE} --set run.until='walks==1'");
    home.ok(&format!("{learn} -o scenes/one.atlas"));
    let from_the_west = "--set actors.walker.at=[-14,0,1] --set actors.walker.heading=[1,0,0]";
    let both =
        home.ok(&format!("{learn} {from_the_west} --set actors.walker.atlas=one.atlas -o two.png"));
    let [first, second] = [0, 1].map(|route| both["routes"][route].as_array().unwrap());
    assert_eq!([first.len(), second.len()], [5, 5]);
    assert_eq!(first[0]["crossing"], second[0]["crossing"]);
    assert!(both["crossings"].as_u64().unwrap() < 10);
}

#[test]
fn an_atlas_of_version_1_still_opens_and_still_recognises() {
    let home = Home::new();
    fs::copy("tests/data/atlas/version-1.atlas", home.path("old.atlas")).unwrap();
    let steps = home.ok("atlas old.atlas -o map.png")["routes"].to_string();
    let expected =
        r#"[[{"crossing":1,"long":false,"turn":1},{"crossing":2,"long":true,"turn":0}]]"#;
    assert_eq!(steps, expected);
    let scene = fs::canonicalize("tests/data/atlas/scene.toml").unwrap();
    fs::copy(&scene, home.path("scene.toml")).unwrap();
    fs::copy(scene.with_file_name("spec.act"), home.path("spec.act")).unwrap();
    let run = "run scene.toml --set actors.seer.process=Ask --set actors.seer.atlas=old.atlas";
    assert_eq!(home.ok(&format!("{run} --no-picture"))["metrics"]["known"], 1);
}

#[test]
fn a_damaged_or_newer_atlas_is_refused_with_the_line_that_names_it() {
    let home = Home::new();
    let sound = fs::read("tests/data/atlas/version-1.atlas").unwrap();
    let refused = |bytes: &[u8], words: &str| {
        fs::write(home.path("bad.atlas"), bytes).unwrap();
        let error =
            home.refused(&format!("run {SCENE} --set actors.walker.atlas=../bad.atlas"), words);
        assert_eq!(error["line"], 1);
    };
    let sealed = |mut bytes: Vec<u8>| {
        let checksum = xxh3_64(&bytes[16..]);
        bytes[8..16].copy_from_slice(&checksum.to_le_bytes());
        bytes
    };
    let with = |place: usize, byte: u8| [&sound[..place], &[byte], &sound[place + 1..]].concat();
    refused(b"", "not an atlas");
    for length in [8, 20, 24, sound.len() - 1] {
        refused(&sound[..length], "damaged");
    }
    for place in [9, 16, 60, sound.len() - 1] {
        refused(&with(place, sound[place] ^ 2), "damaged");
    }
    refused(&sealed(with(16, 2)), "version 2");
    refused(&sealed([&sound[..], &[0]].concat()), "damaged");
    // The last byte is how many numbers were given out, and the crossings have 1 and 2.
    refused(&sealed(with(sound.len() - 1, 1)), "damaged");

    fs::write(home.path("sound.atlas"), &sound).unwrap();
    let idle = "--set +actors.stone.atlas=../sound.atlas";
    home.refused(&format!("run {SCENE} {idle}"), "uses no atlas");
    home.refused(&format!("run {SCENE} --set actors.walker.atlas=none.atlas"), "cannot read");
}

#[test]
fn both_buffers_and_the_survey_map_are_saved_as_pictures() {
    let home = Home::new();
    home.ok(&format!("photo {SCENE} --ticks 0 -o frame.png --depth depth.png"));
    let (width, frame) = home.picture("frame.png");
    let (_, depth) = home.picture("depth.png");
    assert_eq!((width, frame.len(), depth.len()), (64, 3072, 3072));
    let sky = 32;
    let ground = 47 * 64 + 32;
    assert_eq!([frame[sky], frame[ground]], [[165, 200, 235], [105, 105, 110]]);
    // The ground there is 1.6 m × 32 / 23.5 ahead, of a range of 80 m.
    assert_eq!([depth[sky], depth[ground]], [[0; 3], [248; 3]]);

    home.ok(&format!("atlas {SCENE} --ticks 100 -o map.png"));
    let colours: std::collections::BTreeSet<_> = home.picture("map.png").1.into_iter().collect();
    assert!(colours.contains(&[213, 94, 0]) && colours.len() > 20, "a route, and landmarks");

    home.refused(&format!("photo {SCENE} -o frame.jpg"), "cannot tell what to write");
    home.refused(&format!("photo {SCENE} --ticks 0 --actor 7 -o a.png"), "has the id 7");
    home.refused(&format!("photo {SCENE} --ticks 0 --nth 2 -o a.png"), "no camera number 2");
    home.refused("atlas specs --ticks 3 -o a.png", "last checkpoint");
}
