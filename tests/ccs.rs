//! `check`, `equiv` and `lts` on `.ccs` and `.aut` files, as a user runs them.

use serde_json::{Value, json};
use std::path::Path;
use std::{fs, process::Command};
use tempfile::TempDir;

struct Outcome {
    status: i32,
    stdout: String,
    stderr: String,
}

fn sillage(folder: &Path, arguments: &[&str]) -> Outcome {
    let mut command = Command::new(env!("CARGO_BIN_EXE_sillage"));
    let output = command.current_dir(folder).args(arguments).output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
    Outcome { status: output.status.code().unwrap(), stdout, stderr }
}

fn ask(folder: &Path, arguments: &[&str]) -> (i32, Value) {
    let outcome = sillage(folder, &[arguments, &["--json"]].concat());
    (outcome.status, serde_json::from_str(&outcome.stdout).expect(&outcome.stderr))
}

fn folder_with(files: &[(&str, &str)]) -> TempDir {
    let folder = TempDir::new().unwrap();
    files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
    folder
}

fn assert_known_answers(folder: &Path) {
    let table = fs::read_to_string(folder.join("expected.tsv")).unwrap();
    assert!(table.lines().count() > 50);
    for row in table.lines().skip(1) {
        match row.split(['\t', ' ']).collect::<Vec<_>>()[..] {
            [file, "deadlock", process, expected] => {
                let (status, data) = ask(folder, &["check", file, "--process", process]);
                assert_eq!(data["deadlock"].to_string(), expected, "{row}");
                assert_eq!(status, i32::from(expected == "true"), "{row}");
            }
            [file, "minstates", process, expected] => {
                let arguments = ["lts", file, "--process", process, "--minimize", "strong"];
                assert_eq!(ask(folder, &arguments).1["states"].to_string(), expected, "{row}");
            }
            [file, by, first, second, expected] => {
                let (status, data) = ask(folder, &["equiv", file, first, second, "--by", by]);
                assert_eq!(data["equivalent"].to_string(), expected, "{row}");
                assert_eq!(status, i32::from(expected == "false"), "{row}");
                if expected == "false" {
                    let formula = data["formula"].as_str().unwrap();
                    let statuses = [first, second].map(|process| {
                        ask(folder, &["check", file, "--process", process, "--formula", formula]).0
                    });
                    assert_eq!(statuses, [0, 1], "{row}: {formula}");
                }
            }
            _ => panic!("cannot read the row {row}"),
        }
    }
}

#[test]
fn every_classic_answer_is_right_and_every_no_has_its_formula() {
    assert_known_answers(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data/ccs"));
}

#[test]
fn every_answer_on_other_peoples_files_is_right() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/ccs/public");
    if folder.is_dir() {
        assert_known_answers(&folder);
    } else {
        eprintln!("skipped: there is no {}", folder.display());
    }
}

#[test]
fn a_deadlock_comes_with_a_shortest_trace_in_the_files_own_words() {
    // `'out.0` is written twice, and the trace must name the one that ran.
    let text = "Other = never.'out.0;\n\
                Left = far.far.far.far.far.0\n  + go.'out.0;\n\
                Right = wire.done.0;\n\
                Main = (Left[wire/out] | Right)[tau/done] \\ {wire};";
    let folder = folder_with(&[("a.ccs", text)]);
    let outcome = sillage(folder.path(), &["check", "a.ccs"]);
    assert_eq!(outcome.status, 1);
    assert!(outcome.stderr.contains("looking only at `Main`"), "{}", outcome.stderr);
    insta::assert_snapshot!(outcome.stdout, @r"
    Main (9 states, 8 transitions): deadlock after 3 steps
      1. go          go in Left, line 3
      2. tau (wire)  'out in Left, line 3; wire in Right, line 4
      3. tau (done)  done in Right, line 4
    ");
}

#[test]
fn a_formula_decides_the_status_and_shows_a_run() {
    let folder = folder_with(&[("a.ccs", "P = start.Wait; Wait = tau.Wait + stop.0;")]);
    let check = |formula| ask(folder.path(), &["check", "a.ccs", "--formula", formula]);
    let actions = |data: &Value| -> Vec<Value> {
        data["trace"].as_array().unwrap().iter().map(|step| step["action"].clone()).collect()
    };
    let (status, data) = check("D min= [-]ff or <->D;");
    assert_eq!((status, &data["deadlock"]), (0, &json!(true)));
    assert_eq!(actions(&data), ["start", "stop"]);

    let (status, data) = check("X max= <->T and [-]X");
    assert_eq!((status, &data["settled_by"]), (1, &json!("<->T")));
    assert_eq!(actions(&data), ["start", "stop"]);

    let (status, data) = check("[start]Soon; Soon min= <->tt and [start,tau]Soon");
    assert_eq!((status, &data["loop_from"]), (1, &json!(1)));
    assert_eq!(actions(&data), ["start", "tau"]);

    // No one run shows that something holds in every state.
    let (status, data) = check("X max= <<stop,start>>tt and [start,tau]X");
    assert_eq!((status, data.get("trace")), (0, None));

    assert_eq!(check("tt or ff and ff").0, 0);
}

#[test]
fn a_wrong_formula_or_argument_says_what_to_change() {
    let folder = folder_with(&[("a.ccs", "Clock = tick.Clock;")]);
    let deep = "(".repeat(1000);
    let cases: [(&[&str], i32, &str); 10] = [
        (&["check", "a.ccs", "--formula", "<tick>"], 2, "--formula:1:7"),
        (&["check", "a.ccs", "--formula", "X max= [-]Y"], 2, "there is no variable `Y`"),
        (&["check", "a.ccs", "--formula", "X max= Y; Y min= <->X"], 2, "depend on each other"),
        (&["check", "a.ccs", "--formula", &deep], 2, "nest more than 200 deep"),
        (&["check", "a.ccs", "--formula", "[tikc]ff"], 0, "did you mean `tick`?"),
        (&["check", "a.ccs", "--process", "Clok"], 2, "did you mean `Clock`?"),
        (&["check", "missing.ccs"], 2, "cannot read missing.ccs"),
        (&["lts", "a.ccs", "-o", "a.ccs"], 2, "must end in `.aut` or `.dot`"),
        (&["lts", "a.ccs", "-o", "nowhere/a.aut"], 1, "cannot write"),
        (&["equiv", "a.ccs", "Clock", "--by", "weak"], 2, "name another"),
    ];
    for (arguments, status, words) in cases {
        let outcome = sillage(folder.path(), arguments);
        assert!(outcome.status == status && outcome.stderr.contains(words), "{}", outcome.stderr);
    }
}

#[test]
fn written_files_say_what_the_process_does() {
    let folder = folder_with(&[("a.ccs", "P = i.tau.'o.0;")]);
    let written = |arguments: &[&str], name| {
        assert_eq!(ask(folder.path(), &[arguments, &["-o", name]].concat()).0, 0);
        fs::read_to_string(folder.path().join(name)).unwrap()
    };
    let minimal = written(&["lts", "a.ccs", "--minimize", "branching"], "a.aut");
    assert_eq!(minimal, "des (0,2,3)\n(0,\"i()\",1)\n(1,\"'o\",2)\n");
    let equiv = |by| ask(folder.path(), &["equiv", "a.ccs", "P", "a.aut", "--by", by]).0;
    assert_eq!([equiv("branching"), equiv("strong")], [0, 1]);
    assert!(written(&["lts", "a.ccs"], "a.dot").contains("1 -> 2 [label=\"tau\", style=dashed];"));
}

#[test]
fn aut_files_of_other_tools_are_read_with_any_label() {
    let cadp = "des (2, 2, 4)\r\n(2, i, 0)\r\n\r\n(0, \"PUT !\"a\\\", (1, 2)\", 1)\r\n";
    let folder = folder_with(&[("cadp.aut", cadp), ("stop.aut", "des (0,0,1)")]);
    let folder = folder.path();
    assert_eq!(ask(folder, &["equiv", "cadp.aut", "2", "0", "--by", "branching"]).0, 0);
    let (status, data) = ask(folder, &["equiv", "cadp.aut", "stop.aut", "--by", "weak-trace"]);
    assert_eq!((status, &data["trace"]), (1, &json!(["PUT !\"a\\\", (1, 2)"])));
    let formula = data["formula"].as_str().unwrap();
    let check = |file| ask(folder, &["check", file, "--formula", formula]).0;
    assert_eq!([check("cadp.aut"), check("stop.aut")], [0, 1]);
    assert_eq!(ask(folder, &["lts", "cadp.aut", "-o", "a.dot"]).1["states"], 3);
    let drawing = fs::read_to_string(folder.join("a.dot")).unwrap();
    assert!(drawing.contains(r#"[label="PUT !\"a\\\", (1, 2)"]"#), "{drawing}");
}

#[test]
fn a_broken_aut_file_is_refused_at_each_place() {
    let cases: [(&str, &[[u64; 2]]); 4] = [
        ("", &[[1, 1]]),
        ("des (3,0,3)", &[[1, 6]]),
        ("des (0,2,2)\n(0,a,1)", &[[1, 1]]),
        ("des (0,4,2)\n(0,a,2)\n(0,a,1)\n(x,a,1)\n(0,\"a,1)", &[[2, 6], [4, 2], [5, 4]]),
    ];
    for (text, expected) in cases {
        let (status, data) = ask(folder_with(&[("a.aut", text)]).path(), &["lts", "a.aut"]);
        let place = |error: &Value| ["line", "column"].map(|key| error[key].as_u64().unwrap());
        let places: Vec<_> = data["errors"].as_array().unwrap().iter().map(place).collect();
        assert_eq!((status, &places[..]), (2, expected), "{text}");
    }
}

/// `line(n)` for each n below `count`.
fn lines(count: usize, line: impl Fn(usize, usize) -> String) -> String {
    (0..count).map(|index| line(index, index + 1) + "\n").collect()
}

#[test]
fn a_system_past_the_limit_is_unknown_and_never_holds() {
    let text = [
        "Grow = a.(Grow | b.0); Fork = a.(Fork | Fork); Deep = a.(Deep | 'x.Tick) \\ {x};",
        "Tick = tick.Tick; Stuck = stop.0 + a.Grow; Wide40 = a.b.Wide40;",
        &lines(40, |this, next| format!("Wide{this} = Wide{next} | Wide{next};")),
        // Small, but with 2^30 sets of states.
        "Guess = a.Guess + b.Guess + a.Count0; Any = a.Any + b.Any; Count30 = 0;",
        &lines(30, |this, next| format!("Count{this} = a.Count{next} + b.Count{next};")),
        // Small, but with millions of weak steps.
        "Slide3000 = 0;",
        &lines(3000, |this, next| format!("Slide{this} = tau.Slide{next} + s{this}.0;")),
    ];
    let folder = folder_with(&[("a.ccs", &text.concat())]);
    let ask =
        |arguments: &[&str]| ask(folder.path(), &[arguments, &["--max-states=5000"]].concat());
    let questions: [(&[&str], &str); 8] = [
        (&["check", "a.ccs", "--process", "Grow"], "deadlock"),
        (&["check", "a.ccs", "--process", "Deep"], "deadlock"),
        (&["check", "a.ccs", "--process", "Wide0"], "deadlock"),
        (&["check", "a.ccs", "--process", "Fork", "--formula", "X max= [-]X"], "holds"),
        (&["lts", "a.ccs", "--process", "Fork"], "states"),
        (&["equiv", "a.ccs", "Grow", "Grow", "--by", "strong"], "equivalent"),
        (&["equiv", "a.ccs", "Guess", "Any", "--by", "trace"], "equivalent"),
        (&["equiv", "a.ccs", "Slide0", "Slide1", "--by", "weak"], "equivalent"),
    ];
    for (arguments, answer) in questions {
        let (status, data) = ask(arguments);
        assert_eq!((status, data.get(answer)), (3, Some(&Value::Null)), "{arguments:?}");
        assert!(data["unknown"].is_string());
    }
    let (status, data) = ask(&["equiv", "a.ccs", "Slide0", "Slide1", "--by", "branching"]);
    assert_eq!((status, &data["formula"]), (1, &json!("<<s0>>tt")));
    assert_eq!(ask(&["check", "a.ccs", "--process", "Stuck"]).1["deadlock"], true);
}

#[test]
fn the_limit_counts_states_exactly() {
    let folder = folder_with(&[("a.ccs", "P = a.b.c.P;")]);
    let status = |limit| ask(folder.path(), &["check", "a.ccs", "--max-states", limit]).0;
    assert_eq!([status("2"), status("3")], [3, 0]);
}

#[test]
fn long_chains_need_no_deep_stack_and_their_formulas_read_back() {
    let text = [
        &format!("Long = {}0; Short = {}0;", "a.".repeat(2001), "a.".repeat(2000)),
        &lines(50_000, |this, next| format!("Name{this} = Name{next} \\ {{b}} + 0;")),
        &format!("Name50000 = {}0;", "a.".repeat(50_000))[..],
    ];
    let folder = folder_with(&[("a.ccs", &text.concat())]);
    let folder = folder.path();
    let (_, data) = ask(folder, &["lts", "a.ccs", "--process=Name0", "--minimize=branching"]);
    assert_eq!(data["states"], 50_001);
    let (_, data) = ask(folder, &["check", "a.ccs", "--process=Name0"]);
    assert_eq!(data["trace"][49_999]["sites"][0]["process"], "Name50000");
    let (_, data) = ask(folder, &["equiv", "a.ccs", "Long", "Short", "--by", "strong"]);
    fs::write(folder.join("why"), data["formula"].as_str().unwrap()).unwrap();
    let check =
        |process| ask(folder, &["check", "a.ccs", "--process", process, "--formula=@why"]).0;
    assert_eq!([check("Long"), check("Short")], [0, 1]);
}
