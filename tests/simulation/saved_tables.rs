//! Start tables as pandas, R, NumPy and spreadsheets save them.

use crate::support::*;
use sillage::{Error, Options, Simulation, Value};

const SCENE: &str = "world = { size = [5000, 5000], boundary = 'wrap' }\n\
    [actors.gull]\nspec = 'spec.act'\nfrom = 'start.csv'\n";
const SPEC: &str = "enum Prey = {fish, None}\nvar fat = 9.0\nvar wet = false\nvar prey = fish\n\
    var mate = nobody\nRest = tick.Rest";
const CLEAN: &str = "x,y,fat,wet\n1250.5,40,,true\n7,2300,0.75,false\n";

fn load(keys: &str, table: &str) -> Result<Simulation, Error> {
    let scene = format!("{SCENE}{keys}");
    let files = [("scene.toml", &*scene), ("spec.act", SPEC), ("start.csv", table)];
    Simulation::from_texts(&files, &Options::new().threads(1))
}

fn xs(keys: &str, table: &str) -> Vec<f64> {
    load(keys, table).unwrap().actors().map(|actor| actor.position()[0]).collect()
}

#[test]
fn each_tools_table_is_read_with_or_without_a_title() {
    let expected = load("", CLEAN).unwrap().state_hash();
    let titles = [
        "",
        "Gulls; north pier, \"day 2\n\n",
        "# site,pier\n# count,2\n,,,\n",
        "Places x y\n",
        "columns\tx\ty\n",
    ];
    for table in [
        ",x,y,fat,wet\n0,1250.5,40.0,,True\n1,7.0,2300.0,0.75,False\n",
        ",Unnamed: 0,x,y,fat,wet\n0,4,1250.5,40,<NA>,True\n1,9,7,2300,0.75,False\n",
        " x y fat wet\n0 1250.5 40.0  True\n1 7.0 2300.0 0.75 False\n",
        "     x    y  fat   wet\n1250.5   40  NaN  True\n   7.0 2300 0.75 False\n",
        "\"\",\"x\",\"y\",\"fat\",\"wet\"\n\"1\",1250.5,40,NA,TRUE\n\"2\",7,2300,0.75,FALSE\n",
        "\"\";\"x\";\"y\";\"fat\";\"wet\"\n\"a\";1250,5;40;NA;T\n\"b\";7;2300;0,75;F\n",
        "\"x\" \"y\" \"fat\" \"wet\"\n\"1\" 1250.5 40 NA TRUE\n\"2\" 7 2300 0.75 FALSE\n",
        "# x y fat wet\n1.2505e+03 4.0e+01 nan 1.0e+00\n7.0e+00 2.3e+03 7.5e-01 0.0e+00\n# end\n",
        "# x,y,fat,wet\n1250.500,40.000,nan,1.000\n7.000,2300.000,0.750,0.000\n",
        "x,y,fat,wet\r\n\"1,250.5\",40,#N/A,TRUE\r\n7,\"2,300\",0.75,FALSE\r\n",
        "x;y;fat;wet\n1.250,5;40;;true\n7;2.300;0,75;false\n",
        "x\ty\tfat\twet\n1\u{202f}250,5\t40\t\ttrue\n7\t2 300\t0,75\tfalse\n",
        "x,y,fat,wet\n1250.5,40,,true,\n7,2300,0.75,false,\n",
    ] {
        for title in titles {
            let found = load("", &format!("{title}{table}")).unwrap().state_hash();
            assert_eq!(found, expected, "{title}{table}");
        }
    }
}

#[test]
fn a_doubtful_mark_is_settled_by_the_file_or_by_the_scene() {
    assert_eq!(xs("", "x,y\n2.125,1"), [2.125]);
    assert_eq!(xs("", "x;y\n2.125;0.5"), [2.125]);
    assert_eq!(xs("", "x\ty\n2,125\t10,25"), [2.125]);
    for (table, keys) in [("x;y\n2.125;7", [".", ","]), ("x\ty\n2,125\t7", [",", "."])] {
        let read = keys.map(|mark| xs(&format!("decimal_mark = '{mark}'"), table)[0]);
        assert_eq!(read, [2.125, 2125.0]);
    }
}

#[test]
fn what_is_ambiguous_is_refused_by_name() {
    for (table, complaint, hint, place) in [
        ("x;y\n30;4.100", "4100 or 4.1", "decimal_mark", (2, 4)),
        ("Trial 1.5\nx\ty\n2,750\t4", "thousands or a fraction", "decimal_mark", (3, 1)),
        ("id;x;y\n1.5;2.750;4", "thousands or a fraction", "decimal_mark", (2, 5)),
        ("x,state,y\n1,Rest,1\n2,\"Rest,2\n3,Rest,3", "not closed", "close it", (3, 3)),
        ("x,y,state\n1,1,\"Rest\n2,2,\"Rest\n3,3,Rest", "not closed", "close it", (2, 5)),
        (
            "\"x\";\"y\";\"fat\"\n\"a\";5;6;\n\"b\";7;8;",
            "row's name or its `x`",
            "row.names",
            (2, 1),
        ),
        ("x,y,fat\n1,5,6,\n2,7,8,", "row's name or its `x`", "row.names", (2, 1)),
        ("x,y\n1,5,6\n2,7,8", "no heading", "their names", (2, 5)),
        ("x y fat\n1 2 3\n4 5", "has 2 cells", "NA", (3, 1)),
        ("x,y\n1,1\n4,61000", "far outside", "0 to 5000", (3, 3)),
        ("id,x,y\na,1,1\nb,2,2\nb,2,3\na,1,2", "ids repeat", "one time", (4, 1)),
        ("id,x,y\n1,1,1\n2,2,2\nTotal,3,3\nMean,1,1", "may be a total", "remove the row", (4, 1)),
        ("x,y,f\n1,1,0", "unknown column `f`", "`skip_columns = [\"f\"]`", (1, 5)),
        ("x,y,diet\n1,1,\n2,2,fish", "unknown column `diet`", "skip_columns", (1, 5)),
        ("x,y,weight\n1,1,3 kg", "unknown column `weight`", "skip_columns", (1, 5)),
        ("kind,x,y\n,m,m\ngull,1,1", "no `kind`", "units", (2, 1)),
        ("Gulls\nx,north\n1,1", "unknown column `north`", "skip_columns", (2, 3)),
        ("1,2\n3,4\nx,y\n5,6", "unknown column `1`", "`x`, `y`", (1, 1)),
        ("x,y\n1,1\nx,y\n2,2", "`x` is not a number", "digits", (3, 1)),
        ("x,y\nNA,1", "`NA` is not a number", "needs a value", (2, 1)),
    ] {
        let error = load("", table).err().expect(table);
        let problem = &error.problems()[0];
        let at = problem.location.as_ref().unwrap();
        assert!(problem.message.contains(complaint) && problem.hint.contains(hint), "{error}");
        assert_eq!((at.line, at.column), place, "{error}");
        assert!(!problem.hint.contains("did you mean"), "{error}");
    }
}

#[test]
fn columns_can_be_left_out() {
    let table = "frame,x,y,notes,fat\n0,3,4,\"two\nlines, \"\"quoted\"\"\",1\n0,5,6,,1\n";
    let simulation = load("skip_columns = ['frame', 'notes', 'fat']", table).unwrap();
    assert_eq!(numbers(&simulation, "fat"), [9.0, 9.0]);
    let error = load("skip_columns = 'frames'", table).err().unwrap();
    assert!(error.to_string().contains("did you mean `frame`?"), "{error}");
}

#[test]
fn a_wrapped_world_takes_in_places_about_its_origin() {
    assert_eq!(xs("", "x,y\n-2400,0\n5000,5000"), [2600.0, 0.0]);
}

#[test]
fn a_variant_may_look_like_a_missing_value_and_an_id_like_a_measure() {
    let table = "id,x,y,prey,mate\n1e+05,1,1,None,NA\n2.0e+00,2,2,NA,100000\n";
    let simulation = load("", table).unwrap();
    let vars = |name| simulation.actors().map(|it| it.var(name).unwrap()).collect::<Vec<_>>();
    assert_eq!(vars("mate"), [Value::Actor(None), Value::Actor(Some(0))]);
    assert_eq!(vars("prey").iter().map(Value::to_string).collect::<Vec<_>>(), ["None", "fish"]);
}

#[test]
fn a_velocity_at_the_top_speed_keeps_its_bits() {
    let table = "x,y,vx,vy\n1,1,0.6000001,0.8000001\n2,2,3,4";
    let simulation = load("max_speed = 1", table).unwrap();
    let velocities: Vec<_> = simulation.actors().map(|actor| actor.velocity()).collect();
    assert_eq!(velocities[0], [0.600_000_1f32, 0.800_000_1f32, 0.0]);
    assert_near(velocities[1].map(f64::from), [0.6, 0.8, 0.0]);
}
