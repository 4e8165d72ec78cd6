use super::{Home, column};

const SPEC: &str = "
var genes = array(normal(0, 1) for i in 0..2)
var past = array([i, id] for i in 0..1)
var long = array(i + id for i in 0..64)
Live = set(genes[1]: genes[1] + 1).tick.Live
";

const SCENE: &str = r#"
params = { shift = 0 }
world = { size = [10, 10] }
run = { ticks = 4 }
record.every = 1
actors.bug = { spec = "bug.act", count = 3 }
metrics = { shape = "histogram(0, 3, 3, b.long[0] / 2 + shift for b in bug)" }
"#;

fn home() -> Home {
    let home = Home::new();
    home.write("bug.act", SPEC);
    home.write("a.toml", SCENE);
    home
}

#[test]
fn each_element_has_a_column_and_the_final_state_reads_back() {
    let home = home();
    let said = home.ok("run a.toml --out run --no-picture");
    assert_eq!(said["metrics"]["shape"], serde_json::json!([2, 1, 0]));
    let metrics = home.table("run", "metrics");
    assert_eq!(["shape[0]", "shape[1]", "shape[2]"].map(|it| &*metrics[4][it]), ["2", "1", "0"]);
    let end = home.rows("run/final.csv");
    assert_eq!(column(&end, "long[64]"), ["64", "65", "66"]);
    assert_eq!(column(&end, "past[1].y"), ["0.0", "1.0", "2.0"]);
    assert_eq!(
        column(&home.table("run", "trajectories")[12..], "genes[1]"),
        column(&end, "genes[1]")
    );
    home.write("b.toml", SCENE.replace("count = 3", "from = 'run/final.csv'"));
    home.ok("run b.toml --out again --no-picture --ticks 0 --seed 9");
    assert_eq!(home.rows("again/final.csv"), end);
}

#[test]
fn the_trajectories_leave_out_a_long_array_unless_it_is_named() {
    let home = home();
    home.ok("run a.toml --out run --no-picture --ticks 2");
    let said = home.words("resume run --ticks 4");
    assert!(said.contains("trajectories: without `long`, which has over 64 elements"), "{said}");
    assert!(!home.table("run", "trajectories")[0].contains_key("long[0]"));
    let said = home.ok("run a.toml --out all --no-picture --set record.trajectories.vars=['long']");
    assert_eq!(said["thinned"], serde_json::json!({}));
    assert_eq!(home.table("all", "trajectories")[1]["long[64]"], "65");
}

#[test]
fn wide_rows_come_less_often() {
    let home = home();
    home.write("bug.act", SPEC.replace("0..64", "0..9999"));
    let every = |var: &str| {
        home.write("a.toml", SCENE.replace("every = 1", &format!("trajectories.vars = ['{var}']")));
        let said = home
            .ok("run a.toml --out run --force --no-picture --ticks 100000 --set run.until=now==2");
        said["thinned"]["trajectories"]["every"].as_u64().unwrap()
    };
    assert!(every("long") >= 100 * every("genes"));
}

#[test]
fn a_sweep_has_a_column_for_each_element() {
    let home = home();
    home.ok("sweep a.toml --vary params.shift=0,1 --out sweep");
    let results = home.rows("sweep/results.csv");
    assert_eq!(column(&results, "shape[0]"), ["2", "0"]);
    assert_eq!(column(&results, "shape[2]"), ["0", "1"]);
    assert!(!results[0].contains_key("shape"));
}

#[test]
fn a_snapshot_names_the_first_element_that_differs() {
    let home = home();
    home.write("a.toml", SCENE.replace("(0, 3, 3,", "(0, 6, 6,"));
    home.ok("test a.toml --record");
    home.ok("test a.toml");
    home.write("a.toml", SCENE.replace("(0, 3, 3,", "(-1, 5, 6,"));
    let (status, data, complaints) = home.ask("test a.toml");
    let said = format!("{data} {complaints}");
    assert!(status == 1 && said.contains("metrics.shape[0] was 2 and is 0"), "{said}");
}
