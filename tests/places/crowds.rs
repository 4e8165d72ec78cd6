//! Two experiments from Jülich, in the files that their authors wrote.

use super::{load, positions};
use crate::support::assert_near;
use sillage::Simulation;

const COLUMNS: &str =
    "file = 't.txt', columns = { id = 0, frame = 1, x = 2, y = 3 }, offset = [4, 8]";

fn experiment(name: &str, key: &str, rest: &str) -> Option<Simulation> {
    let Ok(bytes) = std::fs::read(format!("../shared/crowds/{name}")) else {
        println!("skipped: ../shared/crowds is absent");
        return None;
    };
    let scene = format!(
        "world = {{ size = [8, 18], dt = 0.1 }}\nactors.person.{key} = {{ {COLUMNS}, {rest} }}"
    );
    Some(load(&scene, &[("t.txt", &bytes)]).unwrap())
}

/// How many cross the experiment's y = 0, and the times of the first and the last.
fn crossings(mut crowd: Simulation) -> (usize, [f64; 2]) {
    let mut times = std::collections::BTreeMap::new();
    while crowd.now() < 700 {
        crowd.step().unwrap();
        for person in crowd.actors().filter(|it| it.position()[1] < 8.0) {
            times.entry(person.id()).or_insert(crowd.now() as f64 / 10.0);
        }
    }
    (times.len(), [f64::min, f64::max].map(|pick| times.values().copied().reduce(pick).unwrap()))
}

#[test]
fn everybody_stands_before_the_gate_in_its_first_frame() {
    let Some(crowd) = experiment("040_c_56_h-.txt", "from", "frame = 0") else { return };
    assert_eq!(crowd.actors().len(), 75);
    assert_near(positions(&crowd)[0], [6.1569, 10.659, 0.0]);
}

#[test]
fn replayed_people_cross_the_line_when_pedpy_says_that_they_do() {
    for (name, rest, people, times) in [
        ("040_c_56_h-.txt", "", 75, [0.52, 65.0]),
        ("uo-050-180-180.txt", "scale = 0.01, frame_rate = 16, frame = 0", 61, [6.94, 58.94]),
    ] {
        let Some(crowd) = experiment(name, "replay", rest) else { return };
        let (count, found) = crossings(crowd);
        assert!(
            count == people && (0..2).all(|it| (found[it] - times[it]).abs() < 0.11),
            "{count} {found:?}"
        );
    }
}
