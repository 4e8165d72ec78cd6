use super::{Home, column};
use serde_json::json;
use sillage::{Options, Simulation, Value};

const LAYERS: &str = r#"
world = { size = [40, 20] }
run = { ticks = 2 }
record.layers = { every = 1 }
solids = [{ shape = "box", size = [2, 2], at = [1, 1] }]
layers.dent = { initial = "if floor(position.x) == 35 and floor(position.y) == 17 then -3 else 0", next = "2 * dent" }
layers.level = { initial = "1.5" }
"#;

const LINKS: &str = r#"
world = { size = [10, 10] }
run = { ticks = 2 }
actors.person = { spec = "person.act", from = "people.csv" }
links.friend = { from = "pairs.csv" }
links.owes = { from = "pairs.csv", directed = true }
"#;

fn home() -> Home {
    let home = Home::new();
    home.write("layers.toml", LAYERS);
    home.write("links.toml", LINKS);
    home.write("person.act", "Live = when (id == 0) die!.0 else tick.Idle\nIdle = tick.Idle");
    home.write("people.csv", "x,y\n1,1\n2,2\n3,3\n4,4\n");
    home.write("pairs.csv", "source,target\n0,1\n2,1\n2,3\n");
    home
}

#[test]
fn layers_are_in_their_table_and_in_the_summary() {
    let home = home();
    let said = home.ok("run layers.toml --out run --no-picture");
    assert_eq!(said["layers"], json!({ "dent": -12, "level": 1194.0 }));
    let rows = home.table("run", "layers");
    let last = rows.iter().filter(|row| row["tick"] == "2");
    let last: Vec<_> = last.map(|row| ["layer", "x", "y", "value"].map(|it| &*row[it])).collect();
    assert_eq!(last, [["dent", "35.5", "17.5", "-12.0"], ["level", "", "", "1.5"]]);
    home.ok("run layers.toml --out parts --no-picture --ticks 1");
    assert!(home.words("resume parts --ticks 2").contains("-12 in all"));
    assert_eq!(home.table("parts", "layers"), rows);
    home.refused("run layers.toml --set record.layers.names=['dint']", "no layer `dint`");
}

#[test]
fn only_a_scene_with_a_reaction_tells_of_one() {
    let home = home();
    home.run("--out plain --ticks 1");
    assert!(!home.table("plain", "ledgers")[0].contains_key("reacted"));
    home.write("b.toml", "world.size = [2, 2]\nrun.ticks = 3\nscents.u = { reaction = '0.5' }");
    let said = home.words("run b.toml --out run --no-picture");
    assert!(said.contains("its reaction made 6"), "{said}");
    assert_eq!(column(&home.table("run", "ledgers"), "reacted"), ["0.0", "2.0", "4.0", "6.0"]);
}

#[test]
fn the_last_links_read_back_with_the_final_state() {
    let home = home();
    let said = home.ok("run links.toml --out run --no-picture");
    assert_eq!(said["links"], json!({ "friend": 2, "owes": 2 }));
    assert_eq!(home.read("run/links/friend.csv"), b"source,target\n1,2\n2,3\n");
    assert_eq!(home.read("run/links/owes.csv"), b"source,target\n2,1\n2,3\n");
    let next =
        LINKS.replace("people.csv", "run/final.csv").replace("pairs.csv", "run/links/owes.csv");
    home.write("next.toml", next);
    home.ok("run next.toml --out next --no-picture --ticks 0");
    assert_eq!(home.read("next/links/owes.csv"), b"source,target\n1,0\n1,2\n");
    home.refused("export run -o run/links/owes.csv", "belongs to the results");
    home.ok("run layers.toml --out run --no-picture --force");
    assert!(!home.path("run/links").exists());
}

#[test]
fn the_library_reads_layers_and_links() {
    let home = home();
    let load = |name| Simulation::load(home.path(name), &Options::new()).unwrap();
    let layers = load("layers.toml");
    assert_eq!(layers.layer("dent", [35.2, 17.9, 0.0]).unwrap(), Value::Integer(-3));
    let level = |x| layers.layer("level", [x, 1.0, 0.0]).unwrap().as_number().unwrap();
    assert_eq!([5.0, 1.0, -4.0, 1e300, f64::NAN].map(level), [1.5, 0.0, 0.0, 0.0, 0.0]);
    assert!(layers.layer("dint", [0.0; 3]).unwrap_err().to_string().contains("no layer `dint`"));
    let links = load("links.toml");
    assert_eq!(links.links("owes").unwrap(), [(0, 1), (2, 1), (2, 3)]);
    assert!(links.links("foe").is_err());
}
