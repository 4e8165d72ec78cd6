//! Each sense against the last release, and costs that must not grow. All are on one thread.

use crate::Bench;
use crate::ours::{run, scratch, start};
use crate::release::{self, released};
use std::path::Path;
use std::time::Instant;

pub fn compare(bench: &mut Bench) {
    let ours = Path::new(env!("CARGO_BIN_EXE_sillage"));
    let mut against_the_release = |title: &str, unit, least, rate: &dyn Fn(&Path) -> f64| {
        bench.compare(
            &format!("senses, {title}"),
            unit,
            ("this build", &|| Some(rate(ours))),
            &[(("released", &|| released().as_deref().map(rate)), Some(least))],
        );
    };
    for (scene, least) in [
        ("digiflies", 3.0),
        ("seeing", 4.0),
        ("closest", 30.0),
        ("calling", 5.0),
        ("sniffing", 5.0),
        ("pressing", 2.0),
    ] {
        let path = format!("scenes/bench/{scene}.toml");
        let rate = |program: &Path| release::run(program, &path, 1).rate("actor_steps");
        against_the_release(scene, "M actor-steps/s", least, &rate);
    }
    against_the_release("a GIF of 100 birds", "films/s", 4.0, &films_a_second);
    cliffs(bench);
}

fn films_a_second(program: &Path) -> f64 {
    let (_kept, folder) = scratch();
    let [run, film] = ["run", "film.gif"].map(|name| format!("{folder}/{name}"));
    let birds = ["--set", "params.birds=100", "--ticks", "300", "--no-picture"];
    start(program, &[&["run", "scenes/flocking.toml", "--out", &run], &birds[..]].concat());
    let began = Instant::now();
    start(program, &["render", &run, "-o", &film, "--threads", "1"]);
    1.0 / began.elapsed().as_secs_f64()
}

fn cliffs(bench: &mut Bench) {
    let mut flat =
        |title: &str, unit, [large, small]: [u32; 2], least, rate: &dyn Fn(u32) -> f64| {
            bench.compare(
                &format!("senses, {title}"),
                unit,
                (&large.to_string(), &|| Some(rate(large))),
                &[((&small.to_string(), &|| Some(rate(small))), Some(least))],
            );
        };
    let with =
        |scene: &str, change: String| run(&format!("scenes/bench/{scene}.toml"), 1, &[change]);
    flat("the closest seven, by range", "M actor-steps/s", [1_000_000, 30], 0.8, &|range| {
        with("closest", format!("actors.bird.params.range={range}.0")).rate("actor_steps")
    });
    flat("kinds that share a tag", "M actor-steps/s", [120, 12], 0.5, &|kinds| {
        let kind = |kind| {
            format!(
                "[actors.k{kind}]\nspec = 'senses.act'\ntags = 'bird'\nspeed = 1\ncount = {}\n",
                24_000 / kinds
            )
        };
        let world =
            "world = { size = [1162, 1162], boundary = 'wrap' }\nrun.ticks = 20\n[scents.musk]\n";
        written(&(world.to_owned() + &(0..kinds).map(kind).collect::<String>())).rate("actor_steps")
    });
    flat("setting up timed events", "events/s", [1000, 100], 0.5, &|events| {
        let event =
            |at| format!("[[events]]\nat = {at}\nset = {{ actors.bird.params.range = {at}.5 }}\n");
        let world =
            "world.size = [9, 9]\nrun.ticks = 0\nactors.bird.spec = 'senses.act'\n[scents.musk]\n";
        let scene = world.to_owned() + &(1..=events).map(event).collect::<String>();
        f64::from(events) / written(&scene).number("seconds")
    });
    flat("a tracked scent, by ticks", "thousand ticks/s", [2000, 400], 0.8, &|ticks| {
        1e3 * with("footprints", format!("run.ticks={ticks}")).rate("ticks")
    });
    flat("a door, by the floor's side", "thousand ticks/s", [2048, 64], 0.8, &|side| {
        1e3 * with("door", format!("params.side={side}")).rate("ticks")
    });
}

/// Runs a scene that stands beside a copy of the senses' spec.
fn written(scene: &str) -> crate::ours::Report {
    let (_kept, folder) = scratch();
    let path = format!("{folder}/scene.toml");
    std::fs::copy("scenes/bench/senses.act", format!("{folder}/senses.act"))
        .expect("the spec is there");
    std::fs::write(&path, scene).expect("a scratch folder takes a file");
    run(&path, 1, &[])
}
