//! Files as people really save them give what the clean file gives, or a message with the cause.

use super::{Home, RUN};

const SPEC: &str = "# Käfer, 甲虫
param pace = 2.0
var size = 1.0
Roam = when (size > 9.0) tick.Roam else set(size: size + 0.25).move!(pace / 4.0 * wander()).tick.Roam
";

const SCENE: &str = r#"# Käfer, 甲虫
[world]
size = [20.0, 20.0]
[run]
ticks = 3
[scents.musk]
diffusivity = 0.5
[[solids]]
shape = "box"
size = [4, 4]
at = [10, 10]
[[solids]]
mesh = "wedge.obj"
up = "z"
[[sources]]
scent = "musk"
at = [18, 2]
rate = 1.0
[actors.bug]
spec = "bug.act"
count = 25
radius = 0.25
"#;

const MESH: &str = "# Keil, 楔
v 0.0 0.0 -1.0\nv 9.0 0.0 -1.0\nv 0.0 9.0 -1.0\nv 0.0 0.0 9.0\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n";

fn saved(save: impl Fn(&str) -> Vec<u8>) -> Home {
    let home = Home::new();
    for (name, text) in [("a.toml", SCENE), ("bug.act", SPEC), ("wedge.obj", MESH)] {
        home.write(name, save(text));
    }
    home
}

fn edited(from: &str, to: &str) -> Home {
    assert!([SCENE, SPEC].iter().any(|text| text.contains(from)), "{from}");
    saved(|text| text.replace(from, to).into())
}

/// The final table, which must also come from the run's own copy of the files.
fn outcome(home: &Home) -> String {
    home.ok(&format!("{RUN} --ticks 1"));
    home.ok("resume out --ticks 3 --threads 1");
    home.read("out/final.csv")
}

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.replace('\n', "\r\n").encode_utf16().flat_map(bytes).collect()
}

#[test]
fn encodings_line_ends_and_spacing_change_nothing() {
    type Way = fn(&str) -> Vec<u8>;
    let ways: [(&str, Way); 9] = [
        ("a byte-order mark", |text| format!("\u{feff}{text}").into()),
        ("CRLF", |text| text.replace('\n', "\r\n").into()),
        ("CR", |text| text.replace('\n', "\r").into()),
        ("tabs", |text| text.replace(' ', "\t").into()),
        ("no final newline", |text| text.trim_end().into()),
        ("1 for 1.0", |text| text.replace(".0", "").into()),
        ("no-break spaces", |text| text.replace(" = ", "\u{a0}=\u{a0}").into()),
        ("UTF-16", |text| utf16(&format!("\u{feff}{text}"), u16::to_le_bytes)),
        ("UTF-16, big end first", |text| utf16(&format!("\u{feff}{text}"), u16::to_be_bytes)),
    ];
    let clean = outcome(&saved(|text| text.into()));
    for (name, way) in ways {
        assert_eq!(outcome(&saved(way)), clean, "{name}");
    }
}

#[test]
fn an_old_encoding_is_harmless_in_a_comment_and_named_elsewhere() {
    let latin =
        |text: &str| text.chars().filter_map(|it| u8::try_from(it).ok()).collect::<Vec<_>>();
    let home = saved(latin);
    assert_eq!(outcome(&home), outcome(&saved(|text| text.into())));
    for (bytes, place) in [
        (latin(&SPEC.replace("size", "größe")), "bug.act:3"),
        (utf16(SPEC, u16::to_le_bytes), "line 1 of bug.act"),
    ] {
        home.write("bug.act", bytes);
        let (status, said) = home.ask(RUN);
        assert!(status == 2 && said.contains(place) && said.contains("as UTF-8"), "{said}");
    }
}

#[test]
fn a_name_may_be_in_any_script() {
    let clean = outcome(&saved(|text| text.into()));
    for name in ["größe", "gro\u{308}ße", "размер", "मात्रा", "น้ำ", "大きさ"]
    {
        let home = saved(|text| match text {
            SPEC => text.replace("size", name).into(),
            _ => text.replace("actors.bug", &format!("actors.{name}_2")).into(),
        });
        assert_eq!(
            outcome(&home).replace(&format!("{name}_2"), "bug").replace(name, "size"),
            clean
        );
    }
}

#[test]
fn a_path_may_have_spaces_backslashes_and_capitals() {
    let clean = outcome(&saved(|text| text.into()));
    for way in ["\"my files/_\"", r#""my files\_""#, r#""my files\\_""#, r"'.\my files\_'"] {
        let home = saved(|text| {
            let text = text.replace("\"bug.act\"", &way.replace('_', "new käfer.ACT"));
            text.replace("\"wedge.obj\"", &way.replace('_', "Wedge.OBJ")).into()
        });
        home.write("my files/new käfer.ACT", SPEC);
        home.write("my files/Wedge.OBJ", MESH);
        assert_eq!(outcome(&home), clean, "{way}");
    }
}

#[test]
fn a_mistake_is_located_and_its_cause_is_named() {
    for (from, to, place, cause) in [
        ("\"box\"", "“box”", "a.toml:9", "smart quote"),
        ("param", "use “b.act”\nparam", "bug.act:2", "smart quote"),
        ("= 0.5", "= 0,5", "a.toml:7", "decimal point"),
        ("= 2.0", "= 2,5", "bug.act:2", "decimal point"),
        ("[18, 2]", "[18,5, 2,5]", "a.toml:17", "decimal point"),
        ("= 0.5", "= .5", "a.toml:7", "a zero before the point"),
        ("[18, 2]", "[18, −2]", "a.toml:17", "plain minus"),
        ("= 0.5", "=\u{200b}0.5", "a.toml:7", "invisible"),
        ("= 2.0", "=\u{200b}2.0", "bug.act:2", "invisible"),
        ("radius", "raduis", "a.toml:22", "did you mean `radius`"),
        ("[run]", "[Run]", "a.toml:4", "did you mean `run`"),
        ("count =", "params.pase =", "a.toml:21", "did you mean `pace`"),
        ("radius = 0.25", "radius = nan", "a.toml:22", "not a finite number"),
        ("radius = 0.25", "radius = inf", "a.toml:22", "not a finite number"),
        ("[20.0, 20.0]", "[0, 20]", "a.toml:3", "not above zero"),
        ("[4, 4]", "[4, -4]", "a.toml:10", "negative"),
        ("[18, 2]", "[10, 10]", "a.toml:17", "inside a solid"),
        ("count = 25", "at = [30, 3]", "a.toml:21", "outside the world"),
        ("param", "use \"bug.act\"\nparam", "bug.act:2", "uses this file in turn"),
        ("[run]", "[groups.a]\nchildren = [{ group = 'a' }]\n[run]", "a.toml:5", "contains itself"),
    ] {
        let (status, said) = edited(from, to).ask(RUN);
        assert!(status == 2 && said.contains(place) && said.contains(cause), "{to}: {said}");
    }
}

#[test]
fn an_aut_file_may_end_its_lines_with_crlf_and_is_told_of_a_lone_cr() {
    let home = Home::new();
    home.write("a.aut", "des (0,1,1)\r\n(0,a,0)\r\n");
    assert_eq!(home.ask("check a.aut").0, 0);
    home.write("a.aut", "des (0,1,1)\r(0,a,0)\r");
    let (status, said) = home.ask("check a.aut");
    assert!(status == 2 && said.contains("save it with LF or CRLF"), "{said}");
}
