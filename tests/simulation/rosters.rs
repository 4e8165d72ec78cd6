//! Starting from a CSV file.

use crate::support::*;
use sillage::{Error, Options, Simulation, Value};
use std::{fs, process::Command};

const SCENE: &str = "[world]\nsize = [20, 20]\n\
    [actors.ant]\nspec = 'a.act'\nradius = 0.5\nfrom = 'start.csv'\n\
    [actors.seed]\nfrom = 'start.csv'";
const SPEC: &str = "enum Mood = {calm, angry}\nvar load = 0.5\nvar trips: 0..99 = 0\nvar fed = false\n\
    var mood = calm\nvar home = position\nvar friend = nobody\nvar hx = 0.0\n\
    A = near(ant, 30)?g.set(load: uniform(0, 1), hx: 7, trips: trips + 1, fed: true, mood: angry, friend: nearest(g))\
    .move!(0.3 * nearest(g).offset).tick.A";
const CLEAN: &str =
    "kind,x,y,vx,load,fed\nant,1.5,2,-0.25,1e-3,true\nseed,9,9,,,\nant,7,8.25,0,,false\n";

fn load(start: impl AsRef<[u8]>) -> Result<Simulation, Error> {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in
        [("s.toml", SCENE.as_bytes()), ("a.act", SPEC.as_bytes()), ("start.csv", start.as_ref())]
    {
        fs::write(folder.path().join(name), bytes).unwrap();
    }
    Simulation::load(folder.path().join("s.toml"), &Options::new().threads(1))
}

#[test]
fn each_kind_reads_its_own_rows_and_an_empty_cell_leaves_the_default() {
    let simulation = load(CLEAN).unwrap();
    let found: Vec<_> =
        simulation.actors().map(|it| (it.kind(), it.position(), it.velocity()[0])).collect();
    let ants = [("ant", [1.5, 2.0, 0.0], -0.25), ("ant", [7.0, 8.25, 0.0], 0.0)];
    assert_eq!(found, [&ants[..], &[("seed", [9.0, 9.0, 0.0], 0.0)]].concat());
    assert_eq!(numbers(&simulation, "load"), [1e-3, 0.5]);
    assert_eq!(simulation.actors().next().unwrap().var("fed"), Some(Value::Boolean(true)));
    assert_eq!(vector(&simulation, "home"), [1.5, 2.0, 0.0]);
}

#[test]
fn the_file_reads_alike_however_a_spreadsheet_saves_it() {
    let local = CLEAN.replace(',', ";").replace('.', ",");
    let wide = format!("\u{feff}{}", CLEAN.replace(',', "\t"));
    let quoted = CLEAN.lines().map(|line| format!("\"{}\"\n", line.replace(',', "\",\"")));
    let texts = [
        format!("\u{feff}{}", CLEAN.trim_end().replace('\n', "\r\n")),
        format!("sep=;\r\n{local}"),
        local,
        quoted.collect(),
        CLEAN.replace('\n', ",,\n,,,\n").replace("true", "TRUE").replace("x,y", " X , Y "),
        CLEAN.replace('\n', "\r").replace("-0", "−0"),
    ];
    let utf16 = wide.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let expected = load(CLEAN).unwrap().state_hash();
    for bytes in texts.map(String::into_bytes).into_iter().chain([utf16]) {
        assert_eq!(
            load(&bytes).unwrap().state_hash(),
            expected,
            "{}",
            String::from_utf8_lossy(&bytes)
        );
    }
}

#[test]
fn a_runs_final_state_is_read_back_to_the_same_bits() {
    let folder = tempfile::tempdir().unwrap();
    let crowd = SCENE.replace("from = 'start.csv'", "count = 12");
    for (name, text) in [("first.toml", &*crowd), ("s.toml", SCENE), ("a.act", SPEC)] {
        fs::write(folder.path().join(name), text).unwrap();
    }
    let run = |scene: &str, ticks: &str| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_sillage"));
        command.current_dir(&folder).args([
            "run",
            scene,
            "--ticks",
            ticks,
            "--no-picture",
            "--out",
            ticks,
        ]);
        let output = command.output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        fs::read_to_string(folder.path().join(ticks).join("final.csv")).unwrap()
    };
    let first = run("first.toml", "30");
    fs::write(folder.path().join("start.csv"), &first).unwrap();
    assert!(first.contains("angry"));
    assert_eq!(run("s.toml", "0"), first);
}

#[test]
fn an_id_may_be_written_with_a_point() {
    let simulation = load("kind,id,x,y,friend\nant,10,1,1,\nant,20,5,5,10.0").unwrap();
    assert_eq!(simulation.actors().last().unwrap().var("friend"), Some(Value::Actor(Some(0))));
}

#[test]
fn a_bad_cell_is_an_error_at_its_line_and_column() {
    for (text, complaint, place) in [
        ("x,y,lode\n1,1,1", "unknown column `lode`", (1, 5)),
        ("x,y,x\n1,1,1", "two columns", (1, 5)),
        ("x\n1", "no column `y`", (1, 1)),
        ("x,y\r\n1,1\r\n\r\n5,\"2,5,1\"", "`2,5,1` is not a number", (4, 3)),
        ("x,y\n1,5,2,5", "no heading", (2, 5)),
        ("x;y\n1,5;1.500", "thousands or a fraction", (2, 5)),
        ("x\ty\n1.5\t1,500", "thousands or a fraction", (2, 5)),
        ("x,y\n1,NaN", "not a number", (2, 3)),
        ("x,y\n1,", "empty", (2, 3)),
        ("x,y,z\n1,1,4", "a plane", (2, 5)),
        ("x,y\n1,99", "outside the world", (2, 1)),
        ("x,y\n1,1\n1.2,1", "overlaps", (3, 1)),
        ("x,y,mass\n1,1,0", "mass cannot be 0", (2, 5)),
        ("kind,x,y\nanta,1,1", "no kind `anta`", (2, 1)),
        ("kind,x,y,load\nseed,1,1,3", "`seed` has no var `load`", (2, 10)),
        ("kind,x,y,trips\nant,1,1,100", "cannot be 100", (2, 9)),
        ("kind,x,y,mood\nant,1,1,sad", "cannot be `sad`", (2, 9)),
        ("kind,x,y,friend\nant,1,1,7", "with the id 7", (2, 9)),
        ("kind,id,x,y,friend\nant,7,1,1,7\nant,7,5,5,", "ids repeat", (3, 5)),
        ("kind,id,x,y,friend\nant,7,1,1,7\nseed,7,5,5,", "several actors", (2, 11)),
    ] {
        let error = load(text).err().expect(text);
        let problem = &error.problems()[0];
        let at = problem.location.as_ref().unwrap();
        assert!(problem.message.contains(complaint) && (at.line, at.column) == place, "{error}");
    }
}
