//! Births, deaths, contests and signals.

use crate::support::*;
use sillage::{Options, Value};

const HERE: &str = "at = [0, 0, 0]";

#[test]
fn a_newborn_starts_at_its_parent_with_its_kinds_speed_and_the_vars_given() {
    let scene =
        kind("hen", "Hen", "at = [1, 2, 3]") + &kind("chick", "Chick", "count = 0; speed = 2");
    let spec = "var size = 1\nvar double = 2 * size\nvar mother = nobody\nHen = move!([1, 0, 0]).spawn!(chick, size: 2.5, mother: self).0\nChick = 0";
    let simulation = after(1, &scene, spec);
    let chick = simulation.actors().nth(1).unwrap();
    assert_eq!((chick.id(), chick.kind(), chick.position()), (1, "chick", [2.0, 2.0, 3.0]));
    assert!((distance(chick.velocity().map(f64::from), [0.0; 3]) - 2.0).abs() < 1e-6);
    assert_eq!(
        (chick.var("double"), chick.var("mother")),
        (Some(Value::Number(5.0)), Some(Value::Actor(Some(0))))
    );
}

#[test]
fn a_newborn_that_does_not_fit_is_not_born_and_is_counted() {
    let scene = "[world]\nsize = [6, 6]\n[run]\nticks = 30\n".to_owned()
        + &kind("cell", "Cell", "radius = 0.5");
    let mut simulation =
        try_load(&scene, "Cell = spawn!(cell).tick.Cell", &Options::new()).unwrap();
    simulation.run_checked().unwrap();
    let summary = simulation.summary();
    assert!((15..=36).contains(&summary.actors), "{summary:?}");
    assert_eq!(summary.actor_steps, summary.unborn + summary.actors as u64 - 1);
}

#[test]
fn nothing_is_born_beyond_a_wall() {
    let scene =
        "[world]\nsize = [9, 9]\n[[solids]]\nshape = 'box'\nsize = [1, 9]\nat = [4.5, 4.5]\n"
            .to_owned()
            + &kind("hen", "Hen", "at = [3, 3]");
    let summary =
        after(1, &scene, "Hen = spawn!(hen, offset: [4, 0]).spawn!(hen, offset: [0, 4]).0")
            .summary();
    assert_eq!((summary.actors, summary.unborn), (2, 1));
}

const HUNT: &str = "var meals = 0\nvar fat = 7\nHunt = near(prey, 1)?g.take!(nearest(g)).tick.Eat\nEat = took?p.set(meals: meals + p.fat).Eat";

#[test]
fn two_predators_on_one_prey_make_one_meal_and_reading_took_uses_it_up() {
    let scene = kind("wolf", "Hunt", &format!("count = 2; {HERE}")) + &kind("prey", "Eat", HERE);
    let simulation = after(3, &scene, HUNT);
    assert_eq!(
        (simulation.actors().len(), numbers(&simulation, "meals").iter().sum::<f64>()),
        (2, 7.0)
    );
}

#[test]
fn of_two_that_take_each_other_one_lives() {
    assert_eq!(
        numbers(&after(2, &kind("prey", "Hunt", &format!("count = 2; {HERE}")), HUNT), "meals"),
        [7.0]
    );
}

#[test]
fn contests_are_fair_between_low_and_high_ids() {
    let spec = "var wins = 0\nHunt = took?.set(wins: wins + 1).Grab else Grab\nGrab = near(prey, 1)?g.take!(nearest(g)).tick.Hunt else tick.Hunt\n\
                Lay = spawn!(prey).tick.Lay";
    let scene = kind("wolf", "Hunt", &format!("count = 4; {HERE}"))
        + &kind("hen", "Lay", HERE)
        + "[actors.prey]\ncount = 0";
    let wins = &numbers(&after(8002, &scene, spec), "wins")[..4];
    assert_eq!(wins.iter().sum::<f64>(), 8000.0);
    assert!(wins.iter().all(|wins| (wins - 2000.0).abs() < 4.0 * 38.7), "{wins:?}");
}

#[test]
fn one_that_is_taken_does_not_move_but_still_gives_birth_and_signals() {
    let spec = "signal cry\nvar heard = [0, 0, 0]\nHunt = near(prey, 2)?g.take!(nearest(g)).tick.cry?c.set(heard: nearest(c).offset).0\n\
                Flee = move!([5, 0, 0]).spawn!(egg).cry!(range: 3).0";
    let simulation = after(
        2,
        &(kind("wolf", "Hunt", HERE)
            + &kind("prey", "Flee", "at = [1, 0, 0]")
            + "[actors.egg]\ncount = 0"),
        spec,
    );
    let kinds: Vec<_> = simulation.actors().map(|actor| (actor.kind(), actor.position())).collect();
    assert_eq!(kinds, [("wolf", [0.0; 3]), ("egg", [1.0, 0.0, 0.0])]);
    assert_eq!(vector(&simulation, "heard"), [1.0, 0.0, 0.0]);
}

#[test]
fn a_reference_follows_its_actor_and_is_readable_for_one_tick_after_death() {
    let spec = "var seen = 0.0\nvar living = true\nWatch = near(mayfly, 1)?g.Follow(nearest(g))\n\
                Follow(it) = set(seen: it.position.x, living: alive(it)).tick.Follow(it)\nFly = move!([9, 0, 0]).tick.tick.tick.die!.0";
    let scene = kind("watcher", "Watch", HERE)
        + &kind("mayfly", "Fly", HERE)
        + &kind("noise", "Fly", "count = 50");
    let mut simulation = after(5, &scene, spec);
    assert_eq!(
        (numbers(&simulation, "seen"), numbers(&simulation, "living")),
        (vec![27.0], vec![0.0])
    );
    assert!(
        simulation
            .step()
            .unwrap_err()
            .to_string()
            .contains("watcher 0 at tick 5: this reads a field of `nobody`")
    );
}

#[test]
fn each_living_actor_steps_once_a_tick_amid_births_and_deaths() {
    let spec = "var born = now\nvar steps = 0\nLive = set(steps: steps + 1).move!(random_direction()).Fate\n\
                Fate = when (chance(0.1)) die!.0 else when (chance(0.12)) spawn!(kind, born: now + 1).tick.Live else tick.Live";
    let scene = "[world]\nsize = [40, 40]\n[run]\nticks = 60\n[expect]\nalways = 'all(a.steps == now - a.born for a in ant)'\n".to_owned();
    let mut simulation =
        try_load(&(scene + &kind("ant", "Live", "count = 3000")), spec, &Options::new().threads(3))
            .unwrap();
    simulation.run_checked().unwrap();
    assert!(
        simulation.actors().len() > 1000
            && simulation.actors().filter(|actor| actor.id() < 3000).count() < 30
    );
}

const ROW: &str = "[world]\ndimensions = 2\n";

fn row(spec: &str, ticks: u64) -> Vec<f64> {
    let ears = (1..=3)
        .map(|x| kind(&format!("ear{x}"), "Hear", &format!("at = [{x}, 0]; tags = 'ear'")))
        .collect::<String>();
    let hear = "\nvar heard = 0.0\nsignal word: number\nHear = word?calls.set(heard: heard + sum(c.value for c in calls)).Hear";
    numbers(
        &after(
            ticks,
            &(ROW.to_owned() + &kind("mouth", "Speak", "at = [0, 0]") + &ears),
            &(spec.to_owned() + hear),
        ),
        "heard",
    )
}

#[test]
fn a_broadcast_arrives_next_tick_within_its_range_and_not_at_its_sender() {
    let spec = "Speak = word!(5, range: 2).word!(1, range: 1).Hear";
    assert_eq!(row(spec, 1), [0.0; 4]);
    assert_eq!(row(spec, 4), [0.0, 6.0, 5.0, 0.0]);
}

#[test]
fn a_signal_goes_to_one_to_a_group_or_to_each_with_its_own_value() {
    assert_eq!(
        row("Speak = near(ear, 9)?g.word!(5, to: nearest(g)).word!(9, to: nobody).0", 2),
        [0.0, 5.0, 0.0, 0.0]
    );
    assert_eq!(row("Speak = near(ear, 2)?g.word!(5, to: g).0", 2), [0.0, 5.0, 5.0, 0.0]);
    assert_eq!(
        row("Speak = near(ear, 9)?g.word!(10 * e.distance for e in g if e.kind != ear2).0", 2),
        [0.0, 10.0, 0.0, 30.0]
    );
}

#[test]
fn a_signal_that_is_not_read_in_its_tick_is_gone() {
    let spec = "signal word\nvar heard = false\nSpeak = word!(range: 1).tick.tick.word?.set(heard: true).0";
    assert_eq!(
        numbers(&after(5, &kind("one", "Speak", &format!("count = 2; {HERE}")), spec), "heard"),
        [0.0, 0.0]
    );
}
