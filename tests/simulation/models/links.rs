use super::*;
use crate::support::*;

const PEOPLE: &str = "id,x,y\nann,1,1\nbo,2,1\ncy,3,1\ndee,9,1\n";
const COUNT: &str =
    "var degree = 0\nA = linked(pal)?all.set(degree: count(all)).tick.A else set(degree: 0).tick.A";

fn town<'a>(scene: &'a str, spec: &'a str, pairs: &'a str) -> [(&'a str, &'a str); 4] {
    [("scene.toml", scene), ("spec.act", spec), ("people.csv", PEOPLE), ("pairs.csv", pairs)]
}

fn scene(is_directed: bool) -> String {
    format!(
        "world = {{ size = [10, 2], boundary = 'wrap' }}
         actors.person = {{ spec = 'spec.act', from = 'people.csv' }}
         links.pal = {{ from = 'pairs.csv', directed = {is_directed} }}
         metrics.ends = 'sum(count(linked(p, pal)) for p in person)'
         metrics.longest = 'max(sum(o.distance for o in linked(p, pal)) for p in person)'"
    )
}

#[test]
fn a_file_of_pairs_is_read_however_it_was_saved() {
    for pairs in [
        "source,target\nann,bo\nann,cy\ndee,ann\nbo,ann\n",
        "ann,bo\nann,cy\ndee,ann",
        "ann bo\nann cy\ndee ann\n",
        ",Source,Target,weight\r\n0,ann,bo,1\r\n1,ann,cy,2\r\n2,dee,ann,0.5\r\n",
        "a;b\nann;bo\nann;cy\ndee;ann\n",
        "\"\",\"from\",\"to\"\n\"1\",\"ann\",\"bo\"\n\"2\",\"ann\",\"cy\"\n\"3\",\"dee\",\"ann\"\n",
    ] {
        let ran = run_files(1, &town(&scene(false), COUNT, pairs));
        assert_eq!(numbers(&ran, "degree"), [3.0, 1.0, 1.0, 1.0], "{pairs}");
        assert_eq!(metric(&ran, "longest"), 5.0);
    }
    let directed = run_files(1, &town(&scene(true), COUNT, "to,from\nbo,ann\ncy,ann\nann,dee"));
    assert_eq!(numbers(&directed, "degree"), [2.0, 0.0, 0.0, 1.0]);
}

#[test]
fn without_a_file_of_actors_the_ids_are_the_runs() {
    let scene = ants(3, "links.pal.from = 'pairs.csv'");
    for pairs in [
        "0,1\n1,2\n",
        "0 1\n1 2\n",
        "0.000000000000000000e+00 1.000000000000000000e+00\n1.0 2.0\n",
        "# FromNodeId\tToNodeId\n0\t1\n1\t2",
        "# Directed graph: roads.txt\n# Nodes: 3 Edges: 2\n# FromNodeId\tToNodeId\n0\t1\n1\t2",
        "#make.py\n# GMT Mon Jan 4\n# \n0 1 {}\n1 2 {}\n",
    ] {
        assert_eq!(
            numbers(&run_files(1, &town(&scene, COUNT, pairs)), "degree"),
            [1.0, 2.0, 1.0],
            "{pairs}"
        );
    }
}

#[test]
fn an_id_may_have_its_thousands_parted() {
    let scene = ants(1201, "links.pal.from = 'pairs.csv'");
    for (pairs, expected) in [
        ("source;target\n1.200;3", (3, 1200)),
        ("source,target\n\"1,200\",3", (3, 1200)),
        ("source;target\n1\u{a0}000;3", (3, 1000)),
        ("source;target;metres\n1.000;3;1.234,5", (3, 1000)),
        ("1.000 3.000", (1, 3)),
    ] {
        assert_eq!(run_files(0, &town(&scene, COUNT, pairs)).links("pal").unwrap(), [expected]);
    }
}

#[test]
fn a_death_cuts_links_in_both_directions() {
    for (is_directed, ends) in [(true, 1.0), (false, 2.0)] {
        let pairs = "ann,bo\ncy,ann\nbo,dee";
        let ran = run_files(1, &town(&scene(is_directed), "A = when (id == 0) die!.0", pairs));
        assert_eq!(metric(&ran, "ends"), ends);
    }
}

#[test]
fn mistakes_with_links_are_located() {
    for (pairs, words) in [
        ("source,target\nann,bo\nann,zed", "pairs.csv:3"),
        ("source,target\nann,zed", "links to nobody"),
        ("\n", "is empty"),
        ("source;target\nann;1.000", "may be 1000 or 1"),
        ("source,target\nann,", "an end missing"),
        ("source,target\nann,ann", "to itself"),
        ("ann,zed\nann,bo", "not clear which columns"),
        ("a,b,c\nann,bo,cy", "not clear which columns"),
    ] {
        let said = Simulation::from_texts(&town(&scene(false), COUNT, pairs), &Options::new())
            .err()
            .unwrap()
            .to_string();
        assert!(said.contains(words), "{said}");
    }
    assert_refused(&ants(1, "links.pal = {}"), "A = link!(pal, nobody).0", "links to `nobody`");
    assert_refused(&ants(1, "links.pal = {}"), "A = linked(pals)?x.0", "no links called `pals`");
}

#[test]
fn a_signal_with_no_value_goes_to_some_of_a_group() {
    let spec = "signal hello\nvar heard = false
                A = linked(pal)?all.hello!(to: p for p in all if p.distance > 1.5).tick.hello?.set(heard: true).0";
    let ran = run_files(2, &town(&scene(false), spec, "ann,bo\nann,cy"));
    assert_eq!(numbers(&ran, "heard"), [1.0, 0.0, 1.0, 0.0]);
}
