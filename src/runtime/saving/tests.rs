//! A run that is saved and restored ends as an unbroken one does.

use crate::base::archive::Saver;
use crate::base::diagnostic::Sources;
use crate::runtime::{Options, Simulation};
use serde_json::json;

fn restored(simulation: &Simulation, options: &Options) -> Simulation {
    let scene = &simulation.model.scene;
    let mut saver = Saver::default();
    simulation.save(&mut saver);
    let sources: Sources = scene.sources.clone();
    let model = options.model(sources, scene.file()).unwrap();
    Simulation::restore(model, options, &saver.0).unwrap()
}

fn results(simulation: &Simulation) -> serde_json::Value {
    let mut summary = simulation.summary();
    summary.step_seconds = 0.0;
    let unmet = simulation.unmet_expectations().into_iter().map(|problem| problem.message);
    json!([summary, unmet.collect::<Vec<_>>()])
}

#[test]
fn every_shipped_scene_resumes_midway_to_the_same_results() {
    let paths = std::fs::read_dir("scenes").unwrap().map(|entry| entry.unwrap().path());
    let scenes: Vec<_> = paths.filter(|path| path.extension() == Some("toml".as_ref())).collect();
    assert!(scenes.len() >= 2);
    for scene in scenes {
        let options = Options::new().ticks(120).set("run.warmup=20");
        let mut unbroken = Simulation::load(&scene, &options.clone().threads(1)).unwrap();
        unbroken.advance(61).unwrap();
        let mut resumed = restored(&unbroken, &options.threads(2));
        assert_eq!(results(&resumed), results(&unbroken), "{scene:?} as restored");
        unbroken.run().unwrap();
        resumed.run().unwrap();
        assert_eq!(results(&resumed), results(&unbroken), "{scene:?} at its end");
    }
}

#[test]
fn a_crowd_that_shares_a_field_resumes_without_it_to_the_same_results() {
    let scene = "world = { size = [90, 30], voxel = 0.5 }
        solids = [{ shape = 'box', size = [1, 24], at = [50, 12] }]
        regions.exit = { at = [88, 4], size = [2, 6] }
        actors.person = { spec = 'a.act', count = 300, radius = 'uniform(0.1, 0.2)' }
        events = [{ at = 50, add = { kind = 'person', count = 3 } }]";
    let spec = "sensor pilot = planner()  var searched = 0
        A = plan!(pilot, exit).tick.B
        B = route(pilot)?way.set(searched: way.searched).move!(0.4 * unit(way.offset)).tick.B";
    let options = Options::new().ticks(110).threads(1);
    let mut unbroken =
        Simulation::from_texts(&[("a.toml", scene), ("a.act", spec)], &options).unwrap();
    unbroken.advance(30).unwrap();
    let mut resumed = restored(&unbroken, &options.threads(2));
    unbroken.run().unwrap();
    resumed.run().unwrap();
    assert_eq!(results(&resumed), results(&unbroken));
}

const SPEC: &str = "
param pace = 0.5
var heard = 0
signal call: number
Life = Walk | Listen | Hunt
Walk = move!(pace * random_direction()).call!(uniform(0, 1), range: 3).tick.Walk
Listen = call?calls.set(heard: heard + count(calls)).tick.Listen
Hunt = near(critter, 1.5)?others.let (prey: nearest(others)) tick.take!(prey).tick.Fed else tick.Hunt
Fed = took?prey.spawn!(critter).tick.Hunt else tick.Hunt
";

const SCENE: &str = r#"
params.pace = 0.5
world = { size = [24, 24], boundary = "wrap" }
run.ticks = 40
scents.musk = { diffusivity = 0.3, decay = 0.2, track = true }
sources = [{ scent = "musk", carried_by = "critter", rate = 1 }]
actors.critter = { spec = "critter.act", count = 40, radius = "uniform(0.1, 0.3)", params.pace = "pace" }
events = [
    { when = "now % 7 == 3", repeat = true, set = { "params.pace" = "pace + 0.05" } },
    { at = 12, set = { "scents.musk.decay" = 0.5 }, add = { kind = "critter", count = 5 } },
    { when = "total > 300", place = { kind = "critter" } },
]
expect.always = ["now != 5", "1 / (now - 9) != 0"]

[metrics]
total = "last.total + count(critter)"
strayed = "count(c for c in critter if ever(c.position.x < 2))"
"#;

fn critters(options: &Options) -> Simulation {
    Simulation::from_texts(&[("scene.toml", SCENE), ("critter.act", SPEC)], options).unwrap()
}

#[test]
fn a_run_restored_at_every_tick_keeps_its_mail_meals_events_and_memories() {
    let options = Options::new().threads(1);
    let mut unbroken = critters(&options);
    let mut broken = critters(&options);
    let mut life_events = 0;
    for _ in 0..40 {
        broken = restored(&broken, &options);
        unbroken.step().unwrap();
        broken.step().unwrap();
        assert_eq!(results(&broken), results(&unbroken));
        life_events += unbroken.environment.life_events.len();
    }
    assert!(life_events > 30, "only {life_events} births, deaths and meals");
}

#[test]
fn a_fork_goes_its_own_way_and_can_itself_be_restored() {
    let options = Options::new().threads(1);
    let mut parent = critters(&options);
    parent.advance(15).unwrap();
    let end_of = |seed, changes: &[String], is_broken| {
        let mut fork = restored(&parent, &options);
        fork.fork(seed, changes).unwrap();
        let mut fork = if is_broken { restored(&fork, &options) } else { fork };
        fork.run().unwrap();
        fork.state_hash()
    };
    let same = end_of(None, &[], false);
    let faster = ["params.pace=2.0".to_owned()];
    for (seed, changes) in [(Some(9), &[][..]), (None, &faster)] {
        assert_ne!(end_of(seed, changes, false), same);
        assert_eq!(end_of(seed, changes, false), end_of(seed, changes, true));
    }
    parent.run().unwrap();
    assert_eq!(parent.state_hash(), same);
}

#[test]
fn a_state_that_is_cut_short_is_refused() {
    let options = Options::new().threads(1);
    let mut saver = Saver::default();
    let simulation = critters(&options);
    simulation.save(&mut saver);
    for length in (0..saver.0.len()).step_by(97) {
        let scene = &simulation.model.scene;
        let model = options.model(scene.sources.clone(), scene.file()).unwrap();
        assert!(Simulation::restore(model, &options, &saver.0[..length]).is_err());
    }
}

#[test]
fn a_run_ends_at_the_first_tick_at_which_its_condition_holds() {
    let mut simulation = critters(&Options::new().set("run.until=last.total >= 80"));
    simulation.run().unwrap();
    assert_eq!((simulation.now(), simulation.ticks_left()), (2, 0));
}
