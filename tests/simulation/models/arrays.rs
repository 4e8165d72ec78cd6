use super::*;
use crate::support::*;

fn var(simulation: &Simulation, name: &str) -> Vec<f64> {
    elements(simulation.actors().next().unwrap().var(name))
}

#[test]
fn arrays_are_made_read_and_changed() {
    let spec = "param weights = array(1, 2, 3, 4, 5, 6)
        var out = array(0, 0)\nvar ring = array(0 for i in 1..3)\nvar facts = array(0.0, 0, 0, 0)
        fn times(w, x) = array(sum(w[count(x) * row + k] * x[k] for k in 0..count(x) - 1) for row in 0..1)
        A = set(out: times(weights, array(1, 0.5, -1))).B(array(7, 9, 8))
        B(kept) = set(ring[now % 3]: now + 1).tick
            .set(facts[0]: argmax(x for x in kept), facts[1]: argmax(kept[i] for i in 0..2), facts[2]: mean(kept), facts[3]: median(kept))
            .B(kept)";
    let ran = run(5, &ants(9, ""), spec);
    assert_eq!(var(&ran, "out"), [-1.0, 0.5]);
    assert_eq!(var(&ran, "ring"), [4.0, 5.0, 3.0]);
    assert_eq!(var(&ran, "facts"), [9.0, 1.0, 8.0, 8.0]);
    let given =
        run(1, &ants(1, "").replace("count", "params.weights = [0, 0, 1, 1, 0, 0.5], count"), spec);
    assert_eq!(var(&given, "out"), [-1.0, 0.5]);
}

#[test]
fn a_child_inherits_an_array_and_each_element_draws_apart() {
    let spec = "var genes = array(random(1000000) for i in -2..2)
                A = when (id == 0) spawn!(kind, genes: array(g + 0.5 for g in genes)).0";
    let ran = run(1, &ants(1, "metrics.third = 'max(a.genes[2] for a in ant)'"), spec);
    let [parent, child] = [0, 1].map(|at| elements(ran.actors().nth(at).unwrap().var("genes")));
    assert_eq!(child, parent.iter().map(|gene| gene + 0.5).collect::<Vec<_>>());
    assert!((1..5).all(|at| !parent[..at].contains(&parent[at])));
    assert_eq!(metric(&ran, "third"), child[2]);
}

#[test]
fn a_belief_of_a_hundred_thousand_numbers_is_normalised_in_one_pass() {
    let spec = "var belief = array(1.0 + i % 2 for i in 0..99999)
                fn normalised(w) = array(x / sum(w) for x in w)
                A = let (sharper: array(p * p for p in belief)) set(belief: normalised(array(sharper[i] for i in 0..99999))).0";
    let ran = after(1, &ants(1, "metrics.second = 'sum(a.belief[1] for a in ant)'"), spec);
    assert_eq!(metric(&ran, "second"), 4.0 / 250_000.0);
}

#[test]
fn an_array_goes_over_a_channel_and_is_read_of_others() {
    let spec = "var own = array(id, 10 * id)\nvar seen = 0
                A = (c!(own).0 | c?w.near(ant, 99)?all.set(seen: w[1] + sum(sum(a.own) for a in all)).0) \\ {c}";
    assert_eq!(numbers(&run(1, &ants(3, ""), spec), "seen"), [33.0, 32.0, 31.0]);
}

#[test]
fn actors_start_with_arrays_from_a_file() {
    let load = |table| {
        let scene = "world.size = [4, 4]\nactors.ant = { spec = 'spec.act', from = 'a.csv' }";
        Simulation::from_texts(
            &[
                ("scene.toml", scene),
                ("spec.act", "var w = array(0.0, 0)\nA = 0"),
                ("a.csv", table),
            ],
            &Options::new(),
        )
    };
    assert_eq!(var(&load("x,y,w[1],w[0]\n1,1,2.5,7").unwrap(), "w"), [7.0, 2.5]);
    let said = load("x,y,w[0]\n1,1,2").err().unwrap().to_string();
    assert!(said.contains("no value for `w[1]`"), "{said}");
}

#[test]
fn mistakes_with_arrays_are_located() {
    for (rest, words) in [
        ("A = set(w[3]: 1).0", "3 is outside this array, whose indices are 0..2"),
        ("A = set(x: w[now]).tick.A", "3 is outside this array"),
        ("A = set(x: w[-1]).0", "-1 is outside"),
        ("A = set(x: w[0.5]).0", "expected an integer"),
        ("A = set(w: array(1, 2)).0", "keeps its length"),
        ("A = set(w: 2 * w).0", "work on each element"),
        ("A = set(w: w + w).0", "work on each element"),
        ("A = when (w == w) tick.A", "cannot compare"),
        ("A = set(x: position[0]).0", "read `.x`"),
        ("A = set(x: sum(i for i in 0..now)).0", "known before the run"),
        ("A = set(w: array(y for y in w if y > 1)).0", "length must be known"),
        ("var m = array(w, w)\nA = 0", "cannot hold an array"),
        ("var m = array(0 for i in 0..1048576)\nA = 0", "at most 1048576"),
        ("A = set(x: w[x, x]).0", "one index"),
    ] {
        assert_refused(&ants(1, ""), &format!("var x = 0\nvar w = array(1, 2, 3)\n{rest}"), words);
    }
    assert_refused("params.w = 'array(1, 2)'", "", "give it to a kind");
}

#[test]
fn an_array_that_is_a_param_follows_an_event() {
    let scene = ants(1, "params.gain = 1\nevents = [{ at = 2, set.params.gain = 5 }]")
        .replace("count", "params.gain = 'gain', count");
    let spec = "param gain = 0\nparam w = array(gain * i for i in 1..3)\nparam all = sum(w)\nparam own = array(random(999), gain)
                var seen = array(0, 0, 0)\nA = set(seen: array(w[2], all, own[1])).tick.A";
    assert_eq!(var(&run(3, &scene, spec), "seen"), [15.0, 30.0, 1.0]);
}
