//! What a user is told when something is wrong.

use crate::support::*;
use sillage::{ErrorKind, Options};

const SCENE: &str =
    "[world]\nsize = [9, 9]\n[scents.nectar]\n[actors.bird]\nspec = 'spec.act'\ncount = 3\n";

/// Every problem is bad input, found before tick 0, with a place and a hint.
fn refusal(scene: &str, spec: &str, options: &Options) -> String {
    let error = try_load(scene, spec, options)
        .err()
        .unwrap_or_else(|| panic!("this was accepted:\n{scene}\n{spec}"));
    assert_eq!(error.kind(), ErrorKind::Input);
    assert!(
        error
            .problems()
            .iter()
            .all(|problem| problem.location.is_some() && !problem.hint.is_empty()),
        "{error}"
    );
    error.to_string()
}

fn spec_errors(specs: &[&str]) -> String {
    specs.iter().map(|spec| refusal(SCENE, spec, &Options::new())).collect::<Vec<_>>().join("\n\n")
}

#[test]
fn syntax_errors_come_several_in_a_pass() {
    insta::assert_snapshot!(spec_errors(&[
        "param pace = 1,5\nvar n = 3 metres\nA = move!([1, 0]).tick\nB = when (n = 1) tick.B\nwalk = tick.A\nC = tik.C\nfn f(x) = 1 < x < 2\nuse “a.act”",
    ]));
}

#[test]
fn misspelt_names_get_suggestions() {
    insta::assert_snapshot!(spec_errors(&[
        "param sight = 1.0\nvar energy = 1\nsensor nose = olfaction(nectr)\nBoid = neer(bird, 1)?g.Boyd\n  else near(brid, sihgt)?g.set(enrgy: 1).move!(unt(nearest(g).ofset)).0",
        "use flock\nA = 0",
    ]));
}

#[test]
fn type_errors_come_before_the_first_tick() {
    insta::assert_snapshot!(spec_errors(&[
        "var n: 0..3 = 5\nvar x = 1.0\nA = move!(1).set(x: [1, 1], n: 0.5).when (x) steer!(unit(3) + 1).0\nB = near(bird, 1)?g.move!(g.offset).tick.move!(mean(g)).0",
        "signal cry: number\nsensor eye = vision(range: 0, angle: 240)\nA = cry!(1).near!(1).move?.see(bird)?.0",
        "A = tick.A + B\nB = when (true) B",
    ]));
}

#[test]
fn scene_errors_say_where_and_what_to_change() {
    let scenes = [
        "[wrold]\n[world]\nsize = [9, -1]\nboundary = 'warp'\ndt = nan",
        "[world]\ndt = 0,5",
        "[world]\nsize = [9, 9, 9]\n[actors.bird]\ncuont = 3\nat = [1, 2, 30]\nspeed = 'fats'\nheading = [1, 0]\n[[sources]]\nscent = 'musk'\nrate = 1",
        "[groups.a]\ngroup = 'a'\n[[solids]]\nshape = 'sphere'\nsize = 2",
        "[scents.musk]\n[[solids]]\nshape = 'sphere'\nradius = 2\n[[sources]]\nscent = 'musk'\nat = [0, 0, 0]\nrate = 1",
        "[actors.bird]\n[metrics]\nall = 'bird'\nloop = 'loop + 1'\nspeed = 'mean(b.velocty for b in bird)'\n[expect]\nalways = 'count(bird)'",
        "[params]\nside = 9\n[world]\nsize = ['side', 9]\n[[events]]\nat = 1\nset = { params.side = 5 }",
    ];
    insta::assert_snapshot!(scenes.map(|scene| refusal(scene, "", &Options::new())).join("\n\n"));
}

#[test]
fn a_bad_override_is_shown_with_a_caret() {
    let changes = [
        "actors.bird.count=-4",
        "actors.bird.params.pcae=2",
        "actors.bird.params.pace=[1, 2]",
        "world.size=[1,",
        "run.tick=5",
        "params.n=1",
        "oops",
    ];
    insta::assert_snapshot!(
        changes
            .map(|change| refusal(SCENE, "param pace = 1\nA = 0", &Options::new().set(change)))
            .join("\n\n")
    );
}

#[test]
fn more_bodies_than_fit_are_refused_with_the_region_and_the_count() {
    let crowd = |count: u32| {
        format!("[actors.ball]\ncount = {count}\nradius = 0.5\nregion = {{ size = [4, 4, 4] }}")
    };
    insta::assert_snapshot!(
        [1_000_000, 200].map(|count| refusal(&crowd(count), "", &Options::new())).join("\n\n")
    );
}

#[test]
fn a_fault_names_the_actor_the_tick_and_the_line_and_ends_the_run() {
    let specs = [
        "A = tick.tick.Spin\nSpin = tau.Spin",
        "var x = 0.0\nA = set(x: 1 / (now + id - 5)).tick.A",
        "var lives: 0..3 = 3\nA = set(lives: lives - 1).tick.A",
        "A = near(bird, 20)?g.move!(nearest(o for o in g if o.distance > 99).offset).0",
        "A = near(bird, 20)?g.when (now > 0) move!(nearest(g).offset).0",
        "A = move!(1e30 * (velocity + [1, 0])).tick.A",
    ];
    let fault = |spec: &str| {
        let [one, many] = [1, 8].map(|threads| {
            let mut simulation = try_load(
                &SCENE.replace("9]\n", "9]\nboundary = 'wrap'\n"),
                spec,
                &Options::new().threads(threads),
            )
            .unwrap();
            let error = simulation.advance(20).unwrap_err();
            assert_eq!((error.kind(), simulation.step()), (ErrorKind::Fault, Err(error.clone())));
            error
        });
        assert_eq!(one, many);
        one.to_string()
    };
    insta::assert_snapshot!(specs.map(fault).join("\n\n"));
}

#[test]
fn deep_or_exploding_input_is_refused_without_a_crash() {
    let doubling: String =
        (1..60).map(|n| format!("fn f{n}(x) = f{0}(x) + f{0}(x)\n", n - 1)).collect();
    let chain: String = (1..3000).map(|n| format!("fn f{n}(x) = f{}(x)\n", n - 1)).collect();
    let choices: String = (1..60).map(|n| format!("P{n} = P{0} else P{0}\n", n - 1)).collect();
    let specs = [
        format!("A = {}0{}", "(".repeat(50_000), ")".repeat(50_000)),
        format!("A = {}0", "tau.".repeat(50_000)),
        format!("param x = 1{}\nA = 0", " + 1".repeat(50_000)),
        format!("param x = {}1\nA = 0", "-".repeat(50_000)),
        format!("A = move!([f59(now), 0]).0\nfn f0(x) = x\n{doubling}"),
        format!("A = move!([f2999(now), 0]).0\nfn f0(x) = x\n{chain}"),
        format!("A = P59\nP0 = tau.0\n{choices}"),
        "fn f(x) = g(x)\nfn g(x) = f(x)\nA = 0".into(),
        "use \"spec.act\"\nA = 0".into(),
    ];
    for spec in specs {
        assert!(refusal(SCENE, &spec, &Options::new()).len() < 20_000);
    }
}
