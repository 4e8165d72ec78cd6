//! The shipped scenes, each against a control.

use super::*;
use crate::support::*;

/// A metric's mean over the second half of a run, at every twentieth tick.
fn settled(mut simulation: Simulation, ticks: u64, name: &str) -> f64 {
    simulation.advance(ticks / 2).unwrap();
    let sample = |_| {
        simulation.advance(20).unwrap();
        metric(&simulation, name)
    };
    mean(&(0..ticks / 40).map(sample).collect::<Vec<_>>())
}

/// With a param of the fish at 1 and at 0, one measure must be `factor` times the other, or beyond.
fn compare(behaviour: &str, param: &str, measure: &str, factor: f64) -> bool {
    let [on, off] = [1, 0].map(|value| {
        let chosen =
            format!("actors.fish.params={{ behaviour = '{behaviour}', {param} = {value} }}");
        let sharks = format!("actors.shark.count={}", u8::from(behaviour == "flee"));
        // One stray fish can double a run's mean, so the median of five seeds is taken.
        let mut runs = [1, 2, 3, 4, 5].map(|seed| {
            let seed = format!("run.seed={seed}");
            settled(
                shipped("schooling", &[&chosen, &sharks, &seed, "actors.fish.count=40"]),
                600,
                measure,
            )
        });
        runs.sort_by(f64::total_cmp);
        runs[2]
    });
    println!("{behaviour}, {param}: {measure} is {on:.3}, and {off:.3} in the control");
    if factor > 1.0 { on > factor * off } else { on < factor * off }
}

#[test]
fn each_behaviour_moves_its_measure() {
    let rows = [
        ("wander", "banking", 2.0),
        ("separation", "crowding", 0.5),
        ("alignment", "agreement", 2.0),
        ("cohesion", "company", 2.0),
        ("hunt", "eaten", 3.0),
        ("flee", "to_shark", 1.5),
        ("collision_avoidance", "bumps", 0.1),
        ("path_following", "off_path", 0.2),
        ("leader_following", "to_leader", 0.3),
        ("seek", "spread", 2.0),
        ("pursuit", "eaten", 1.2),
        ("migration", "east", 1.4),
    ];
    let unmoved =
        rows.iter().filter(|(name, measure, factor)| !compare(name, "strength", measure, *factor));
    assert_eq!(unmoved.collect::<Vec<_>>(), [&rows[0]; 0]);
}

#[test]
fn each_term_of_a_school_controls_its_own_measure() {
    let rows = [
        ("separating", "spacing", 1.5),
        ("aligning", "agreement", 1.2),
        ("cohering", "company", 1.5),
    ];
    assert_eq!(
        rows.map(|(term, measure, factor)| compare("schooling", term, measure, factor)),
        [true; 3]
    );
}

#[test]
fn a_flock_splits_round_a_pillar_and_rejoins() {
    let flown = |param: &str| {
        let simulation = shipped("pillars", &[&format!("actors.bird.params.{param}")]);
        let rows = series(simulation, 500, |now| {
            ["width", "passed_left", "bumps"].map(|name| metric(now, name))
        });
        let widest = rows[60..].iter().map(|row| row[0]).fold(0.0, f64::max);
        println!("{param}: widest {widest:.2}; at the end {:.2?}", rows[500]);
        (widest, rows[500])
    };
    let (widest, [width, left, bumps]) = flown("avoiding=1");
    assert!((15.0..45.0).contains(&left) && widest > 2.0 * width && bumps == 0.0);
    assert!(flown("avoiding=0").1[2] > 100.0);
    assert!(flown("cohering=0").1[0] > 2.0 * width);
}

#[test]
fn followers_hold_places_on_an_ellipse_and_the_next_takes_over() {
    let leaders = |now: &Simulation| {
        let leads =
            |actor: &sillage::Actor<'_>| actor.var("leads").unwrap().as_number() == Some(1.0);
        now.actors().filter(leads).map(|actor| actor.id()).collect::<Vec<_>>()
    };
    let mut simulation = shipped("leader", &["solids=[]"]);
    simulation.advance(120).unwrap();
    let centre = place(&simulation);
    let ahead = velocity(&simulation).normalize();
    for follower in simulation.actors().skip(1) {
        let offset = glam::DVec3::from(follower.position()) - centre;
        assert_close((offset.dot(ahead) / 1.4).hypot(offset.cross(ahead).z / 0.8), 1.0, 0.05);
    }
    let mut succession = series(shipped("leader", &[]), 900, leaders);
    succession.dedup();
    assert_eq!(succession, [vec![], vec![0], vec![], vec![1]]);
}

#[test]
fn a_leader_waits_while_there_is_no_route() {
    let mut simulation = shipped("leader", &["actors.fish.params.goal=[0.3, 0.3]"]);
    simulation.advance(30).unwrap();
    assert!(numbers(&simulation, "waits")[0] == 1.0 && velocity(&simulation).length() == 0.0);
}

#[test]
fn each_scene_reaches_one_hash_on_any_threads_and_engine() {
    let runs = [
        ("schooling", "actors.fish.params.behaviour=path_following", 10),
        ("porgy", "actors.porgy.count=1100", 5),
        ("leader", "run.seed=2", 170),
        ("reef", "run.seed=2", 40),
    ];
    for (scene, change, ticks) in runs {
        let hash = |options: Options| {
            let path = format!("scenes/{scene}.toml");
            let mut simulation = Simulation::load(path, &options.set(change)).unwrap();
            simulation.advance(ticks).unwrap();
            simulation.state_hash()
        };
        let reference = Options::new().threads(1).engine(sillage::Engine::Reference);
        assert_eq!(hash(Options::new().threads(3)), hash(reference), "{scene}");
    }
}
