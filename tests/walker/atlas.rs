//! Matching, route maps, survey maps, and how an atlas fills up and fades.

use super::{after, assert_near, assert_refused, seer, vars};

/// Looks at one wall of two colours, and then at another, which is moved `shift` metres sideways.
fn score(second: [&str; 2], shift: f64, settings: &str) -> f64 {
    let wall = |x: i32, shift: f64, [wall, panes]: [&str; 2]| {
        format!(
            "[[solids]]\nshape = 'box'\nsize = [2, 40, 32]\nat = [{x}, 0, 0]\ncolour = '{wall}'
            pattern = {{ style = 'windows', colour = '{panes}', size = [1, 4], spacing = [2, 4], offset = [{shift}, 0] }}\n"
        )
    };
    let scene = seer("[0, 0, 0]", "[1, 0, 0]")
        + &wall(9, 0.0, ["#808080", "#404040"])
        + &wall(-9, shift, second);
    let spec = format!(
        "sensor eye = camera(range: 40)\nsensor map = atlas()\nvar score = 0.0
        A = add_crossing!(map).add_view!(map, eye).end_route!(map).steer!(-heading).tick.
            recognise(map, eye, 0{settings})?place.set(score: place.score).0"
    );
    vars(&after(2, &scene, &spec), ["score"])[0]
}

#[test]
fn the_papers_score_is_its_equation_and_is_high_for_unlike_images() {
    assert_near([score(["#808080", "#404040"], 0.0, "")], [1.0], 1e-6);
    // Half of the pixels are 2 and half are 1, against all 1, and against the two swapped.
    assert_near([score(["#808080", "#808080"], 0.0, "")], [3.0 / 10f64.sqrt()], 1e-3);
    assert_near([score(["#404040", "#808080"], 0.0, "")], [0.8], 1e-3);
}

#[test]
fn each_improvement_tells_apart_or_finds_what_the_paper_cannot() {
    let zero_mean = ", zero_mean: true";
    assert_eq!(score(["#404040", "#808080"], 0.0, zero_mean), 0.0);
    assert_near([score(["#f0f0f0", "#c0c0c0"], 0.0, zero_mean)], [1.0], 1e-6);

    let red = ["#ff4040", "#c00000"];
    assert_near([score(red, 0.0, zero_mean)], [1.0], 1e-6);
    assert!(score(red, 0.0, ", zero_mean: true, colour: true") < 0.4);

    // Half a metre is two pixels, and a quarter of the pattern.
    let grey = ["#808080", "#404040"];
    assert_near([score(grey, 0.5, zero_mean)], [0.0], 1e-6);
    assert_near([score(grey, 0.5, ", zero_mean: true, slide: 2")], [1.0], 1e-6);
}

/// Crossings 1, 2 and 3, with a left turn at 2. Then from 4 into 2 from its right, and left to 5.
const ROUTES: &str = "add_crossing!(map).add_crossing!(map, long: true).add_turn!(map, 1).
    add_crossing!(map).end_route!(map).tick.
    add_crossing!(map).add_crossing!(map).same_crossing!(map, 2, 1).add_turn!(map, -1).
    add_crossing!(map, long: true).end_route!(map).tick";

/// The turn, whether the street is long, and whether it has arrived.
fn way(settings: &str, then: &str, question: &str) -> Option<[f64; 3]> {
    let spec = format!(
        "sensor map = atlas({settings})\nvar turn = 9\nvar long = false\nvar arrived = false
        A = {ROUTES}{then}.(directions(map, {question})?way.set(turn: way.turn, long: way.long, arrived: way.arrived).0 else 0)"
    );
    let found =
        vars(&after(9, &seer("[0, 0, 0]", "[1, 0, 0]"), &spec), ["turn", "long", "arrived"]);
    Some(found).filter(|found| found[0] != 9.0)
}

#[test]
fn two_routes_that_share_a_crossing_make_one_survey_map() {
    let ask = |question| way("", "", question);
    // The crossing that was joined to 2 had the number 5, so the last is 6.
    assert_eq!(ask("4, 0"), Some([0.0, 0.0, 0.0]));
    assert_eq!(ask("2, 1"), Some([-1.0, 1.0, 0.0]));
    assert_eq!(ask("2, 2"), Some([2.0, 1.0, 0.0]));
    assert_eq!(ask("6, 0"), Some([0.0, 0.0, 1.0]));
    assert_eq!(ask("3, 0"), Some([2.0, 0.0, 0.0]), "back toward the last route");
    assert_eq!(ask("2, 1, to: 1"), Some([1.0, 1.0, 0.0]), "a turn that no route took");
    assert_eq!(ask("2, 0, to: 4"), Some([-1.0, 0.0, 0.0]));
    assert_eq!([ask("5, 0"), ask("2, 0, to: 7"), ask("-1, 0")], [None; 3]);
}

#[test]
fn an_atlas_loses_what_is_oldest_fades_and_can_be_wiped() {
    let known = |settings, then| {
        [1, 2, 3, 4, 6].map(|it| way(settings, then, &format!("{it}, 0, to: {it}")).is_some())
    };
    assert_eq!(known("", ""), [true; 5]);
    assert_eq!(known("crossings: 4", ""), [false, true, true, true, true]);
    // Crossing 2 was seen again in the second route.
    assert_eq!(known("lasts: 1.5", ""), [false, true, false, true, true]);
    assert_eq!(known("lasts: 1.5", ".tick"), [false; 5]);
    assert_eq!(known("", ".wipe!(map).tick"), [false; 5]);
    assert_eq!(way("routes: 1", "", "2, 1, to: 1"), None);
}

#[test]
fn a_crossing_keeps_its_latest_views_and_each_says_which_way_it_faces() {
    let facings = |views: u32| {
        [0, 1, 2, 3].map(|turned| {
            let spec = format!(
                "sensor eye = camera(range: 80)\nsensor map = atlas(views: {views}, lasts: 10)
                var facing = 9\nvar strength = 0.0
                A = add_crossing!(map).Round(0)
                Round(n) = when (n < 4) add_view!(map, eye, turned: n).steer!(rotate(heading, 90deg)).tick.Round(n + 1)
                    else end_route!(map).steer!(rotate(heading, {turned} * 90deg)).tick.Ask
                Ask = recognise(map, eye, 0.999)?it.set(facing: it.facing, strength: it.strength).0 else 0"
            );
            let scene = seer("[0, 0, 1.5]", "[1, 0, 0]") + "[[solids]]\nshape = 'town'\ncrossings = 3";
            vars(&after(6, &scene, &spec), ["facing", "strength"])
        })
    };
    assert_eq!(facings(4), [[0.0, 0.5], [1.0, 0.5], [2.0, 0.5], [-1.0, 0.5]]);
    assert_eq!(facings(2).map(|found| found[0]), [9.0, 9.0, 2.0, -1.0]);
}

#[test]
fn a_loop_of_notes_and_a_wild_threshold_are_faults() {
    let scene = seer("[0, 0, 0]", "[1, 0, 0]");
    let devices = "sensor eye = camera(range: 9)\nsensor map = atlas()\nvar least = 2\n";
    assert_refused(&scene, &format!("{devices}A = add_view!(map, eye).A"), "notes in an atlas");
    assert_refused(&scene, &format!("{devices}A = recognise(map, eye, least)?.0"), "cannot be 2");
}
