//! Inertia, banking, flight and swimming, against what mechanics says.

use super::*;
use crate::support::*;
use glam::Vec3;
use std::f64::consts::{PI, TAU};

const DT: f64 = 0.02;
const G: f64 = 9.81;
const WINGS: &str = "mass = 2; flight = { lift = 0.5, drag = 0.02, thrust = 8 }";

fn scene(body: &str) -> String {
    format!("[world]\ndt = {DT}\n")
        + &kind("one", "A", &format!("at = [0, 0, 0]; heading = [1, 0, 0]; {body}"))
        + "[metrics]\nroll = 'sum(o.bank for o in one)'\nbeat = 'sum(o.tail_beat for o in one)'\n\
           phase = 'sum(o.tail_phase for o in one)'"
}

fn lone(ticks: u64, body: &str, spec: &str) -> Simulation {
    after(ticks, &scene(body), spec)
}

#[test]
fn every_request_obeys_all_four_limits_and_reaches_each() {
    let body =
        "mass = 3; max_speed = 2; max_acceleration = 4; max_turn = 2; max_turn_acceleration = 5";
    for request in ["move!(5 * aim)", "steer!(aim)", "push!(900 * aim)"] {
        let spec = format!(
            "var aim = [0, 0, 0]\nA = when (now % 70 == 0) set(aim: random_direction()).B else B\n\
             B = {request}.tick.A"
        );
        let states = series(lone(0, &format!("speed = 2; {body}"), &spec), 1500, |now| {
            (velocity(now), Vec3::from(first(now).heading()).as_dvec3())
        });
        let spins: Vec<_> = states.windows(2).map(|two| two[0].1.cross(two[1].1) / DT).collect();
        let most = |values: &mut dyn Iterator<Item = f64>| values.fold(0.0, f64::max);
        assert_close(most(&mut states.iter().map(|state| state.0.length())), 2.0, 1e-5);
        let mut changes = states.windows(2).map(|two| two[0].0.distance(two[1].0) / DT);
        assert!(most(&mut changes) <= 4.001, "{request}");
        assert_close(most(&mut spins.iter().map(|spin| spin.length())), 2.0, 1e-3);
        assert_close(
            most(&mut spins.windows(2).map(|two| two[0].distance(two[1]) / DT)),
            5.0,
            0.01,
        );
    }
    assert_close(velocity(&lone(10, body, "A = move!([9, 0, 0]).tick.A")).x, 4.0 * 10.0 * DT, 1e-5);
}

#[test]
fn a_turn_eases_off_and_does_not_overshoot() {
    let simulation =
        lone(0, "speed = 1; max_turn_acceleration = 2", "A = steer!([0, 1, 0]).tick.A");
    let angles = series(simulation, 120, |now| velocity(now).y.atan2(velocity(now).x));
    assert!(angles.iter().all(|angle| *angle < PI / 2.0 + 1e-5));
    let ticks = angles.iter().position(|angle| *angle > PI / 2.0 - 1e-5).unwrap();
    assert_close(ticks as f64 * DT, 2.0 * (PI / 2.0 / 2.0).sqrt(), 0.02);
}

#[test]
fn a_body_banks_into_a_turn_by_the_angle_that_balances_it() {
    let bank = |ticks, body: &str, rate: f64| {
        let spec = format!("A = steer!(rotate(heading, {rate} * dt)).tick.A");
        metric(&lone(ticks, &format!("speed = 5; {body}"), &spec), "roll")
    };
    assert_close(bank(9, "max_bank = 1", 1.0), -(5.0 / G).atan(), 1e-3);
    assert_close(bank(9, "max_bank = 1", -1.0), (5.0 / G).atan(), 1e-3);
    assert_close(bank(9, "max_bank = 0.2", -1.0), 0.2, 1e-6);
    assert_close(bank(9, "max_bank = 1; max_roll = 0.5", -1.0), 0.5 * 9.0 * DT, 1e-5);
    assert_eq!((bank(9, "max_bank = 1", 0.0), bank(9, "", 1.0)), (0.0, 0.0));
}

#[test]
fn a_flyer_holds_its_height_only_above_the_speed_of_stall() {
    let stall = (2.0 * G / 0.5).sqrt();
    let height = |speed: f64| {
        let spec = format!("A = move!([{speed}, 0, 0]).tick.A");
        let wings = WINGS.replace("thrust", "min_speed = 0, thrust");
        place(&lone(200, &format!("{wings}; speed = {speed}"), &spec)).z
    };
    assert!(height(1.01 * stall).abs() < 1e-3 && height(0.9 * stall) < -1.0);
}

#[test]
fn a_flyer_that_is_asked_to_stop_or_to_climb_straight_up_keeps_its_airspeed() {
    let stall = (2.0 * G / 0.5).sqrt();
    for request in [
        "move!([0, 0, 0])",
        "move!([1, 0, 30])",
        "push!(-0.9 * mass * velocity)",
        "push!([0, 0, 9])",
    ] {
        let flyer = lone(0, &format!("{WINGS}; speed = 10"), &format!("A = {request}.tick.A"));
        for (speed, height) in series(flyer, 1000, |now| (velocity(now).length(), place(now).z)) {
            assert!(speed > 1.1 * stall && height > -0.01, "{request}: {speed} m/s at {height} m");
        }
    }
}

#[test]
fn a_flyer_that_is_sent_back_rolls_smoothly_into_a_level_turn_and_out_of_it() {
    for request in ["move!([-10, 0, 0.001])", "push!(mass * ([-10, 0, 0] - velocity))"] {
        let flyer = lone(0, &format!("{WINGS}; speed = 10"), &format!("A = {request}.tick.A"));
        let flight = series(flyer, 600, |now| (place(now), velocity(now), metric(now, "roll")));
        for two in flight.windows(2) {
            let [(_, before, banked), (place, velocity, bank)] = [two[0], two[1]];
            assert!(
                place.z.abs() < 0.2 && (bank - banked).abs() < 1.001 * PI * DT,
                "{request}: {two:?}"
            );
            let leftward = before.normalize().cross(velocity).z / DT;
            assert!((leftward + G * bank.tan()).abs() < 0.1, "{request}: {two:?}");
        }
        let (_, velocity, bank) = flight[600];
        assert!(
            velocity.normalize().x < -0.999 && bank.abs() < 0.01,
            "{request}: {velocity}, {bank}"
        );
    }
}

#[test]
fn a_flock_that_steers_by_pushes_stays_up() {
    let scene = "[world]\ndt = '1 / 24'\n".to_owned()
        + &kind(
            "one",
            "A",
            "count = 20; region = { at = [0, 0, 0], size = [30, 30, 10] }; speed = 12; \
            heading = 'rotate([1, 0, 0], uniform(0, 2 * pi))'; mass = 0.08; flight = { lift = 0.02, drag = 0.001 }",
        );
    let spec = "use steering
        A = near(kind, 15)?mates.B(prioritise(20, 8 * separate(mates, 1.5, 12), 2 * align(mates) + cohere(mates, 12), cruise(12)))
            else B(roam(12, 40deg))
        B(urge) = push!(mass * urge).tick.A";
    // Nothing in the spec holds a height, so each flock wanders up or down in its 600 m of flight.
    let height = |seed| {
        let mut flock = try_load(&scene, spec, &Options::new().seed(seed).threads(1)).unwrap();
        flock.advance(1440).unwrap();
        mean(&flock.actors().map(|bird| bird.position()[2]).collect::<Vec<_>>())
    };
    let heights: Vec<_> = (1..=6).map(height).collect();
    assert!(heights.iter().all(|z| z.abs() < 60.0) && mean(&heights).abs() < 25.0, "{heights:?}");
}

#[test]
fn a_swimmer_rises_with_its_body_near_level_unless_it_is_told_otherwise() {
    for (keys, pitch) in [
        ("swimming = {}", PI / 6.0),
        ("max_turn = 2; swimming = {}", PI / 6.0),
        ("swimming = { max_pitch = '90deg' }", 1f64.atan2(0.1)),
    ] {
        let simulation = lone(200, keys, "A = move!([-0.1, 0, 1]).tick.A");
        assert_near(velocity(&simulation).into(), [-0.1, 0.0, 1.0]);
        assert_near(first(&simulation).heading().map(f64::from), [-pitch.cos(), 0.0, pitch.sin()]);
    }
}

#[test]
fn thrust_and_drag_set_a_top_speed_and_without_thrust_a_flyer_glides_down() {
    let flat_out = lone(3000, &format!("{WINGS}; speed = 10"), "A = move!([99, 0, 0]).tick.A");
    assert_close(velocity(&flat_out).x, (8.0f64 / 0.02).sqrt(), 1e-3);
    let glide = velocity(&lone(9000, &format!("{WINGS}; speed = 10"), "A = 0"));
    assert_close(glide.x / -glide.z, 0.5 / 0.02, 0.02);
    let dropped = lone(50, "flight = { lift = 0 }", "A = 0");
    assert_close(velocity(&dropped).z, -G * 50.0 * DT, 1e-5);
}

#[test]
fn a_flyer_turns_no_tighter_than_its_bank_allows() {
    let body = format!("{WINGS}; speed = 12; max_bank = '45deg'");
    let circle = series(lone(0, &body, "A = steer!(-heading).tick.A"), 400, |now| {
        (place(now), metric(now, "roll"))
    });
    let diameter = circle.iter().map(|(at, _)| at.y).fold(0.0, f64::max);
    assert_close(diameter / 2.0, 12.0 * 12.0 / G, 0.01);
    assert_close(circle[400].1, -PI / 4.0, 0.01);
    assert!(circle[400].0.z.abs() < 0.01);
}

#[test]
fn a_swimmer_sinks_or_rises_at_the_speed_where_drag_balances_its_weight() {
    let body = |buoyancy| {
        format!("mass = 3; swimming = {{ buoyancy = {buoyancy}, drag = 6, thrust = 24 }}")
    };
    let drift = |buoyancy| velocity(&lone(900, &body(buoyancy), "A = 0")).z;
    let terminal = (0.1 * 3.0 * G / 6.0).sqrt();
    assert_close(drift(0.9), -terminal, 1e-4);
    assert_close(drift(1.1), terminal, 1e-4);
    assert_eq!(drift(1.0), 0.0);
    let swims = |spec| velocity(&lone(900, &body(0.9), spec));
    assert_near(swims("A = move!([1, 0, 0]).tick.A").into(), [1.0, 0.0, 0.0]);
    assert_close(swims("A = move!([99, 0, 0]).tick.A").length(), 2.0, 0.01);
    assert_close(velocity(&lone(900, &body(1.0), "A = push!([6, 0, 0]).tick.A")).x, 1.0, 1e-4);
}

#[test]
fn the_tail_beats_by_grays_equation() {
    for (keys, first, second) in [("", TAU, 2.0 * TAU), (", gray = [19.74, 39.48]", 19.74, 39.48)] {
        for speed in [0.0, 0.3, 0.9] {
            let body =
                format!("speed = {speed}; swimming = {{ wavelength = 2, amplitude = 0.3{keys} }}");
            let simulation = lone(7, &body, "A = 0");
            let squared = 0.15 * 0.15;
            let beat = speed / (first * squared / (1.0 + second * squared)) / 2.0;
            assert_close(metric(&simulation, "beat"), beat, 1e-5);
            assert_close(metric(&simulation, "phase"), (TAU * beat * 7.0 * DT) % TAU, 1e-4);
        }
    }
}

#[test]
fn a_current_carries_a_swimmer_without_drag_or_a_beat_of_its_tail() {
    let scene = scene("drift = 1; swimming = { drag = 5 }") + "\n[wind]\nvelocity = [0, 2, 0]";
    let simulation = after(50, &scene, "A = 0");
    assert_near(first(&simulation).position(), [0.0, 2.0, 0.0]);
    assert_eq!(metric(&simulation, "beat"), 0.0);
}

#[test]
fn a_wrong_physique_is_refused() {
    for (body, words) in [
        ("flight = { drag = 1 }", "`lift` is missing"),
        ("flight = { lift = 1 }; swimming = {}", "do not go together"),
        ("swimming = { lift = 1 }", "unknown key `lift`"),
        ("swimming = { gray = [1] }", "two constants"),
        ("max_bank = 60", "no body banks this far"),
        ("max_roll = 1", "`max_bank` is missing"),
        ("max_acceleration = -1", "negative"),
        ("max_acceleration = 'uniform(1, 2)'", "cannot be drawn"),
    ] {
        assert_refused(&scene(body), "A = 0", words);
    }
    let plane = |body| "[world]\ndimensions = 2\n".to_owned() + &kind("one", "A", body);
    assert_refused(&plane("flight = { lift = 1 }"), "A = 0", "no height to fly in");
    assert_refused(&plane("swimming = { buoyancy = 2 }"), "A = 0", "rises or sinks");
    let mut runaway = lone(0, "mass = 1e-30; swimming = {}", "A = push!([1e30, 0, 0]).tick.A");
    assert!(runaway.step().unwrap_err().to_string().contains("too large to hold"));
}

#[test]
fn a_light_swimmer_never_passes_its_top_speed_however_long_a_tick_is() {
    for (mass, dt) in [(0.1, 1.0), (0.0005, 0.1), (0.1, 0.02)] {
        for request in ["move!([5, 0, 0])", "push!([9, 0, 0])"] {
            let body = format!("mass = {mass}; swimming = {{ drag = 0.5, thrust = 0.5 }}");
            let scene = scene(&body).replace(&format!("dt = {DT}"), &format!("dt = {dt}"));
            let simulation = after(0, &scene, &format!("A = {request}.tick.A"));
            let speeds = series(simulation, 100, |now| velocity(now).x);
            assert!(speeds.iter().all(|speed| *speed < 1.000_01), "{speeds:?}");
            assert_close(speeds[100], 1.0, 1e-3);
        }
    }
}

#[test]
fn a_glide_and_the_tightest_circle_do_not_depend_on_the_tick() {
    for dt in [0.1, 0.5, 1.0] {
        let flown = |body: &str, spec: &str| {
            let scene = scene(body).replace(&format!("dt = {DT}"), &format!("dt = {dt}"));
            after((300.0 / dt) as u64, &scene, spec)
        };
        let gliding = velocity(&flown("speed = 10; flight = { lift = 0.2, drag = 0.02 }", "A = 0"));
        assert_close(gliding.x / -gliding.z, 10.0, 0.02);

        let body = "speed = 10; max_bank = '30deg'; flight = { lift = 0.5, drag = 0.02 }";
        let mut circling = flown(body, "A = move!(10 * unit([-heading.y, heading.x, 0])).tick.A");
        let before = velocity(&circling);
        circling.step().unwrap();
        let radius = before.length() * dt / before.angle_between(velocity(&circling));
        assert_close(radius, 100.0 / (G * libm::tan(PI / 6.0)), 0.6);
    }
}
