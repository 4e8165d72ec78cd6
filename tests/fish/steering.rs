//! The library's functions, each on a case that can be worked out by hand.

use super::*;
use crate::support::*;
use glam::DVec3;

/// A value, as worked out by a body at the origin that faces along x.
fn value(expression: &str) -> DVec3 {
    let scene = kind("one", "A", "at = [0, 0, 0]; heading = [1, 0, 0]; speed = 1");
    let spec = format!("use steering\nvar v = [0, 0, 0]\nA = set(v: {expression}).0");
    vector(&after(1, &scene, &spec), "v").into()
}

/// The gap after each tick between a chaser at the origin and a runner that crosses its bow.
fn chase(chaser: &str, runner: &str) -> Vec<f64> {
    let scene = "[world]\ndimensions = 2\ndt = 0.1\n".to_owned()
        + &kind("chaser", "A", "at = [0, 0]; heading = [1, 0]; speed = 2")
        + &kind("runner", "B", "at = [20, -10]; heading = [0, 1]; speed = 1.5");
    let process = |name, other, urge| {
        format!(
            "{name} = near({other}, 999)?all.let (it: nearest(all)) push!(4 * ({urge})).tick.{name}\n"
        )
    };
    let spec = "use steering\n".to_owned()
        + &process("A", "runner", chaser)
        + &process("B", "chaser", runner);
    series(after(0, &scene, &spec), 400, |now| {
        distance(first(now).position(), now.actors().nth(1).unwrap().position())
    })
}

#[test]
fn pursuing_catches_sooner_than_seeking_and_evading_or_fleeing_puts_it_off() {
    let caught =
        |chaser, runner| chase(chaser, runner).iter().position(|gap| *gap < 0.5).unwrap_or(999);
    let seeks = "seek(it.offset, 2)";
    let pursues = "pursue(it, 2)";
    let idles = "[0, 0]";
    assert_eq!(caught(idles, idles), 999);
    assert!(caught(pursues, idles) + 15 < caught(seeks, idles) && caught(seeks, idles) < 200);
    for runner in ["evade(it, 1.5)", "flee(it.offset, 1.5)"] {
        assert!(caught(pursues, runner) > 3 * caught(pursues, idles));
    }
}

#[test]
fn arriving_stops_at_the_goal_where_seeking_overshoots() {
    let track = |urge: &str| {
        let scene = "[world]\ndt = 0.1\n".to_owned() + &kind("one", "A", "at = [0, 0, 0]");
        let spec =
            format!("use steering\nA = let (to: [10, 0, 0] - position) push!(2 * {urge}).tick.A");
        series(after(0, &scene, &spec), 250, |now| place(now).x)
    };
    let arrives = track("arrive(to, 2, 4)");
    let seeks = track("seek(to, 2)");
    assert!(arrives.iter().all(|x| *x < 10.001) && arrives[250] > 9.999);
    assert!(seeks.iter().any(|x| *x > 10.1));
}

#[test]
fn each_urge_gets_what_those_before_it_leave_of_the_budget() {
    for (budget, expected) in
        [(2, [2.0, 0.0, 0.0]), (5, [3.0, 2.0, 0.0]), (8, [3.0, 4.0, 1.0]), (99, [2.0, 4.0, 5.0])]
    {
        let urges = format!("prioritise({budget}, [3, 0, 0], [0, 4, 0], [0, 0, 5], [-1, 0, 0])");
        assert_near(value(&urges).into(), expected);
    }
}

#[test]
fn skirting_aims_at_a_tangent_even_head_on_and_leads_out_from_inside() {
    for centre in [[5.0, 1.0, 0.0], [5.0, 0.3, -0.8], [5.0, 0.0, 0.0], [0.0, 0.0, 5.0]] {
        let point = value(&format!("skirt({centre:?}, 2)"));
        let centre = DVec3::from(centre);
        assert_close(point.distance(centre), 2.0, 1e-5);
        assert!(point.dot(point - centre).abs() < 1e-4);
        assert!(
            point.angle_between(DVec3::X)
                <= (centre.angle_between(DVec3::X) - (2.0 / centre.length()).asin()).abs() + 1e-4
        );
    }
    assert!(value("skirt([1, 0, 0], 2)").x < 0.0 && value("skirt([0, 0, 0], 2)").length() > 1.0);
    let hits = |centre| value(&format!("[if collides({centre}, 2, heading) then 1 else 0, 0]")).x;
    assert_eq!(["[9, 1.9]", "[9, 2.1]", "[-9, 0]", "[-1, 0]"].map(hits), [1.0, 0.0, 0.0, 1.0]);
}

#[test]
fn separation_parts_a_hundred_that_start_at_one_point() {
    let scene = "[world]\ndt = 0.1\n".to_owned() + &kind("one", "A", "count = 100; at = [0, 0, 0]");
    let spec = "use steering\nA = near(kind, 1)?g.move!(separate(g, 1, 2)).tick.A else move!([0, 0, 0]).tick.A";
    let simulation = after(150, &scene, spec);
    let places: Vec<_> = simulation.actors().map(|actor| actor.position()).collect();
    assert!((0..100).all(|a| (0..a).all(|b| distance(places[a], places[b]) > 0.7)));
}

/// The least gap between the centres of a body that heads east and a ball that lies nearly in its way.
fn closest_to_a_ball(negotiated: &str) -> f64 {
    let scene = "[world]\ndt = 0.1\n".to_owned()
        + &kind("one", "A", "at = [0, 0, 0]; heading = [1, 0, 0]; speed = 2")
        + "[actors.ball]\nat = [12, 0, 0]\nradius = 2";
    let spec = format!(
        "use steering\nA = near(ball, 99)?balls\n\
         .let (swerve: 9 * avoid(balls, 0.5, 2), onward: 30 * seek([30, 0, 0] - position, 2))\n\
         push!({negotiated}).tick.A"
    );
    let track = series(after(0, &scene, &spec), 130, place);
    assert!(track[130].x > 18.0);
    track.iter().map(|at| at.distance(DVec3::X * 12.0)).fold(f64::MAX, f64::min)
}

#[test]
fn avoiding_clears_a_sphere_by_priority_even_where_a_stronger_urge_outweighs_it() {
    let gaps = ["limit(onward, 4)", "limit(swerve + onward, 4)", "prioritise(4, swerve, onward)"];
    let [ignoring, weighing, ranking] = gaps.map(closest_to_a_ball);
    println!("ignoring {ignoring:.2}, weighing {weighing:.2}, ranking {ranking:.2}");
    assert!(ignoring < 0.2 && weighing < 2.0 && ranking > 2.0);
}
