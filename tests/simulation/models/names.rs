//! Names that a spec has for its own things, and names from other simulators.

use super::*;
use crate::support::*;

#[test]
fn a_spec_keeps_its_own_meaning_of_a_name() {
    let spec = "signal link\nsignal mark: number\nenum Mood = {Calm, Wild}
        var state = Wild\nvar last = [1, 2]\nvar total = 0.0\nparam random = 100
        fn median(a) = 10 * a\nfn slope(a, b) = a + b\nfn array(a) = a\nfn exponential(a) = 1000 * a
        Calm = (hop!.vacant!(2).0 | hop?.vacant?n.Send(n)) \\ {hop, vacant}
        Send(n) = link!(range: 99).mark!(n, range: 99).tick.link?.mark?all
            .set(total: sum(m.value for m in all) + median(3) + slope(1, array(2)) + last.y + random + exponential(1)).0";
    let ran = run(
        2,
        &ants(
            2,
            "metrics = { wild = 'count(a.state == Wild for a in ant)', period = '7', twice = '2 * period' }",
        ),
        spec,
    );
    assert_eq!(numbers(&ran, "total"), [1137.0; 2]);
    assert_eq!([metric(&ran, "wild"), metric(&ran, "twice")], [2.0, 14.0]);
}

#[test]
fn habits_from_netlogo_and_mesa_get_a_hint() {
    for (process, hint) in [
        ("set(position: [1, 1]).0", "`hop!`"),
        ("set(heading: [1, 0]).0", "`steer!(direction)`"),
        ("set(grass: 0).0", "`mark!(grass, value)`"),
        ("set(x: grass).0", "`field(name, position)`"),
        ("set(x: ticks).0", "`now`"),
        ("set(x: herd).0", "`last.herd`"),
        ("set(x: random_float(1)).0", "`uniform(0, x)`"),
        ("near(ant, 1)?g.set(x: len(g)).0", "`count(…)`"),
        ("near(ant, 1)?g.set(x: std(a.x for a in g)).0", "`sqrt(variance(…))`"),
        ("near(ant, 1)?g.set(x: g[0].x).0", "`one_of`"),
        ("near(ant, 1)?g.set(x: nearest(g).unique_id).0", "`id`"),
        ("neighbors(1)?g.0", "`near(kind, range)?group`"),
    ] {
        let scene = ants(1, "layers.grass.initial = 1\nmetrics.herd = 'count(ant)'");
        assert_refused(&scene, &format!("var x = 0\nA = {process}"), hint);
    }
}
