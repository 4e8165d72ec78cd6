use super::*;
use crate::support::*;
use proptest::prelude::*;
use std::collections::BTreeSet;

const RESTLESS: &str = "
Live = when (chance(0.03)) die!.0
  else when (chance(0.05)) spawn!(kind).tick.Live
  else when (chance(0.3)) hop!.tick.Live
  else vacant(2)?cells.hop!(c.offset.x + uniform(0, 1) for c in cells).tick.Live";

fn voxels(simulation: &Simulation) -> Vec<[i64; 3]> {
    simulation.actors().map(|it| it.position().map(|part| (2.0 * part).floor() as i64)).collect()
}

proptest! {
    #![proptest_config(seeded(16))]

    #[test]
    fn no_two_ever_share_a_voxel(seed in 0..999u64, is_volume: bool, wraps: bool, count in 5..40usize) {
        let (size, at) = if is_volume { ("[3, 3, 2]", "[1, 1, 1]") } else { ("[6, 5]", "[1, 1]") };
        let scene = format!(
            "world = {{ size = {size}, voxel = 0.5, boundary = '{}' }}\nrun.seed = {seed}
             solids = [{{ shape = 'sphere', radius = 0.6, at = {at} }}]
             actors.red = {{ spec = 'spec.act', lattice = true, count = {count} }}
             actors.blue = {{ spec = 'spec.act', lattice = true, count = 20, layout = 'grid' }}
             events = [{{ at = 3, add = {{ kind = 'red', count = 4 }} }}, {{ at = 5, place.kind = 'blue' }}]",
            if wraps { "wrap" } else { "wall" }
        );
        let mut simulation = run(0, &scene, RESTLESS);
        for _ in 0..10 {
            simulation.step().unwrap();
            let all = voxels(&simulation);
            prop_assert_eq!(all.iter().collect::<BTreeSet<_>>().len(), all.len());
        }
        prop_assert_eq!(run(10, &scene, RESTLESS).state_hash(), simulation.state_hash());
    }
}

#[test]
fn low_and_high_ids_win_a_contested_voxel_equally_often() {
    let scene = "world.size = [3, 1]
        actors.low = { spec = 'spec.act', lattice = true, at = [0.5, 0.5] }
        actors.high = { spec = 'spec.act', lattice = true, at = [2.5, 0.5] }";
    let spec = "var wins = 0\nparam home = position.x
        Dash = vacant(1)?cells.hop!(c.distance for c in cells).tick.Back
        Back = set(wins: wins + if position.x == 1.5 then 1 else 0)
               .vacant(1)?cells.hop!(-abs(position.x + c.offset.x - home) for c in cells).tick.Dash";
    let wins = numbers(&after(4000, scene, spec), "wins");
    assert!(wins[0] + wins[1] == 2000.0 && (wins[0] - 1000.0).abs() < 80.0, "{wins:?}");
}

#[test]
fn those_who_lose_their_first_choice_get_their_next() {
    let scene = "world.size = [40, 1]\nactors.ant = { spec = 'spec.act', lattice = true, count = 10, region = { at = [5, 0.5], size = [10, 1] } }";
    let ran = run(1, scene, "A = vacant(99)?cells.hop!(c.offset.x for c in cells).0");
    assert!(ran.actors().all(|it| it.position()[0] > 30.0));
}

#[test]
fn the_last_free_voxel_is_found_and_a_full_world_stands_still() {
    let scene = |count| {
        format!(
            "world.size = [30, 30]\nactors.ant = {{ spec = 'spec.act', lattice = true, count = {count} }}"
        )
    };
    let moved = |count| {
        let [before, later] =
            [0, 1].map(|ticks| voxels(&after(ticks, &scene(count), "A = hop!.0")));
        before.iter().zip(later).filter(|(before, later)| *before != later).count()
    };
    assert_eq!([899, 900].map(moved), [899, 0]);
    assert_refused(&scene(901), "A = 0", "there were free voxels for 900");
}

#[test]
fn vacant_gives_each_free_voxel_once() {
    let count = |world: &str, range: f64| {
        let scene = format!(
            "world = {{ {world} }}
            actors.ant = {{ spec = 'spec.act', lattice = true, at = [0.05, 0.05] }}
            actors.rock = {{ lattice = true, at = [0.15, 0.05] }}"
        );
        numbers(
            &run(
                1,
                &scene,
                &format!("var n = 0\nA = vacant({range})?cells.set(n: count(cells)).0"),
            ),
            "n",
        )[0]
    };
    assert_eq!(count("dimensions = 2, voxel = 0.1", 0.3), 28.0);
    assert_eq!(count("size = [1, 1], voxel = 0.1", 0.1), 2.0);
    assert_eq!(count("size = [0.4, 0.3], voxel = 0.1, boundary = 'wrap'", 1e9), 11.0);
    assert_eq!(count("size = [1, 1], voxel = 0.1, boundary = ['wrap', 'wall']", 0.15), 5.0);
}

#[test]
fn a_moving_solid_leaves_each_actor_a_voxel() {
    let scene = "world.size = [20, 9]\nactors.ant = { lattice = true, count = 50 }
        solids = [{ shape = 'box', size = [2, 4], at = [2, 4], keyframes = [{ time = 0 }, { time = 14, at = [16, 4] }] }]";
    assert_ne!(voxels(&run(14, scene, "")), voxels(&run(0, scene, "")));
}

#[test]
fn a_grid_is_even_and_goes_round_solids() {
    let places = |rest: &str| -> Vec<_> {
        let ran = run(
            0,
            &format!(
                "world.size = [8, 6]\nactors.ant = {{ count = 12, layout = 'grid', radius = 0.2 }}\n{rest}"
            ),
            "",
        );
        ran.actors().map(|it| it.position()).collect()
    };
    let even: Vec<_> =
        (0..12).map(|at| [f64::from(at % 4 * 2 + 1), f64::from(at / 4 * 2 + 1), 0.0]).collect();
    assert_eq!(places(""), even);
    assert!(
        places("solids = [{ shape = 'box', at = [2, 3], size = [4, 6] }]")
            .iter()
            .all(|it| it[0] > 4.0)
    );
}

#[test]
fn mistakes_on_the_lattice_are_located() {
    let scene =
        |keys: &str| format!("world.size = [5, 5]\nactors.ant = {{ spec = 'spec.act', {keys} }}");
    assert_refused(&scene("lattice = true"), "A = move!([1, 0]).tick.A", "moves only by `hop!`");
    assert_refused(&scene("lattice = true, speed = 1"), "A = 0", "has no `speed`");
    assert_refused(&scene("lattice = true, count = 2, at = [1, 1]"), "A = 0", "free voxels for 1");
    assert_refused(&scene("radius = 0.3"), "A = hop!.0", "cannot hop");
    assert_refused("actors.ant.spec = 'spec.act'", "A = hop!.0", "without bounds");
    let files = [
        ("scene.toml", &*scene("lattice = true, from = 'a.csv'")),
        ("spec.act", "A = 0"),
        ("a.csv", "x,y\n1.2,1\n1.7,1.9"),
    ];
    let said = Simulation::from_texts(&files, &Options::new()).err().unwrap().to_string();
    assert!(said.contains("a.csv:3") && said.contains("not free"), "{said}");
}

#[test]
fn an_actor_that_is_put_on_a_face_takes_the_voxel_above_it() {
    for tenth in 0..=10 {
        let at = format!("lattice = true; at = [{:?}, 0]", f64::from(tenth) / 10.0);
        let scene = format!("world = {{ size = [1, 1], voxel = 0.1 }}\n{}", kind("peg", "A", &at));
        let found = after(0, &scene, "A = 0").actors().next().unwrap().position();
        assert_near(found, [f64::from(tenth.min(9)) / 10.0 + 0.05, 0.05, 0.0]);
    }
}
