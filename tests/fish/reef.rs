//! Each trait of the reef's creatures, against a control. `.ci/reef.py` makes the long runs.

use super::*;
use crate::support::*;

const KINDS: [&str; 6] = ["plankton", "coral", "angler", "damsel", "sardine", "shark"];
const NEVER_HUNGRY: &str = "actors.sardine.params.fast=1e9";
const FULL: &str = "actors.sardine.vars.hunger=0.0";

/// The reef with only these kinds.
fn reef_of(kinds: &[&str], changes: &[&str]) -> Simulation {
    let absent = KINDS.iter().filter(|kind| !kinds.contains(kind));
    let emptied: Vec<_> = absent.map(|kind| format!("actors.{kind}.count=0")).collect();
    let all: Vec<_> = emptied.iter().map(String::as_str).chain(changes.iter().copied()).collect();
    shipped("reef", &all)
}

fn finally(ticks: u64, kinds: &[&str], changes: &[&str], measure: &str) -> f64 {
    let measure = format!("metrics.measure='{measure}'");
    let mut simulation = reef_of(kinds, &[changes, &[&measure]].concat());
    simulation.advance(ticks).unwrap();
    let value = metric(&simulation, "measure");
    println!("{changes:?}: {value:.3}");
    value
}

/// A mean over well-fed sardines and over time.
fn of_sardines(changes: &[&str], value: &str) -> f64 {
    let measure =
        format!("last.measure + (if now > 200 then mean({value} for s in sardine) / 400 else 0)");
    finally(600, &["sardine"], &[changes, &[NEVER_HUNGRY, FULL]].concat(), &measure)
}

#[test]
fn a_fish_keeps_to_the_depth_the_temperature_and_the_place_that_it_likes() {
    let depth = |liked: &str| of_sardines(&[liked], "field(below, s.position)");
    assert!(depth("actors.sardine.params.depth=2") + 2.0 < depth("actors.sardine.params.depth=6"));
    let warmth = |liked: &str| of_sardines(&[liked], "field(temperature, s.position)");
    assert!(
        warmth("actors.sardine.params.warmth=21") + 2.0 < warmth("actors.sardine.params.warmth=27")
    );
    let stray = |range: &str| {
        of_sardines(
            &["actors.sardine.params.home=[8, 20, 5]", range],
            "length(s.position - [8, 20, 5])",
        )
    };
    assert!(
        2.0 * stray("actors.sardine.params.range=3") < stray("actors.sardine.params.range=100")
    );
}

#[test]
fn in_water_that_it_likes_a_fish_swims_faster_and_breeds_sooner() {
    let waters = ["fields.temperature=22.5", "fields.temperature=2"];
    let [brisk, sluggish] = waters.map(|water| of_sardines(&[water], "length(s.velocity)"));
    assert!(brisk > 1.3 * sluggish);
    let [many, few] = waters.map(|water| births(120, &[water, FULL]));
    assert!(many > 1.5 * few);
}

/// To 40 sardines with nothing to eat.
fn births(ticks: u64, changes: &[&str]) -> f64 {
    let changes = [changes, &[NEVER_HUNGRY, "actors.sardine.count=40"]].concat();
    finally(ticks, &["sardine"], &changes, "sardines - 40")
}

#[test]
fn a_birth_is_paid_for_from_the_parents_reserves_and_a_cap_can_forbid_it() {
    let reserves = "sum(1 - s.hunger for s in sardine)";
    let changes = [NEVER_HUNGRY, FULL, "actors.sardine.count=40"];
    assert_close(finally(400, &["sardine"], &changes, reserves), 40.0, 1e-4);
    assert!(births(400, &[FULL]) > 30.0);
    assert_eq!(births(400, &["actors.sardine.vars.hunger=0.6"]), 0.0);
    let cap = ["actors.sardine.params.territory=50", "actors.sardine.params.crowd=39"];
    assert_eq!(births(400, &[FULL, cap[0], cap[1]]), 0.0);
}

#[test]
fn the_strongest_of_fear_hunger_and_libido_chooses_what_a_fish_does() {
    // Food lies to the east, a mate to the north, and a hungry shark below or far off.
    let choice = |hunger: f64, libido: f64, shark: &str| {
        let fish = |at: &str| {
            format!(
                "tags = 'smallfry'; at = {at}; vars = {{ hunger = {hunger:?}, libido = {libido:?} }}"
            )
        };
        let scene = "[world]\nsize = [40, 40, 10]\ndt = 0.1\n\
                     [fields]\nbelow = 5\ntemperature = 24\nlight = 1\nshelter = 0\n"
            .to_owned()
            + &kind(
                "fish",
                "Swimmer",
                &(fish("[20, 20, 5]") + "; heading = [-1, 0, 0]; count = 1"),
            )
            + "[[events]]\nat = 0\nadd = { kind = 'fish', at = [20, 29, 5] }\n\
               [actors.plankton]\nat = [23, 20, 5]\n"
            + &kind(
                "shark",
                "Fixed",
                &format!(
                    "at = {shark}; vars = {{ mood = 'hungry', hunger = 0.9 }}; params = {{ reach = 0.01 }}"
                ),
            );
        let now = after(8, &scene, include_str!("../../specs/reef.act"));
        let way = velocity(&now).normalize();
        println!("{hunger}, {libido}, {shark}: {way}");
        way
    };
    let far = "[1, 1, 1]";
    let below = "[20, 20, 3]";
    assert!(choice(0.1, 0.0, far).x < -0.7);
    assert!(choice(0.6, 1.0, far).x > 0.9);
    assert!(choice(0.1, 1.0, far).y > 0.9);
    assert!(choice(0.6, 1.0, below).z > 0.9);
}

/// What a hunter that never has enough catches of one kind, so that only its skill limits it.
fn caught(ticks: u64, [hunter, prey]: [&str; 2], changes: &[&str]) -> f64 {
    let greedy = ["params.meal=0", "params.keenness=100", "vars.hunger=0.6"]
        .map(|it| format!("actors.{hunter}.{it}"));
    let changes = [changes, &greedy.each_ref().map(String::as_str)].concat();
    finally(ticks, &[hunter, prey], &changes, &format!("sum(h.meals for h in {hunter})"))
}

#[test]
fn luring_and_chasing_bring_meals_and_fear_saves_lives() {
    let [hungry, many] = ["actors.damsel.vars.hunger=0.6", "actors.damsel.count=40"];
    let lured = |lures| caught(30, ["angler", "damsel"], &[hungry, many, lures]);
    assert!(
        lured("actors.angler.params.lures=true") > lured("actors.angler.params.lures=false") + 8.0
    );
    let chased = |change| caught(40, ["shark", "sardine"], &[change]);
    let usual = chased("actors.sardine.params.wary=true");
    assert!(chased("actors.shark.params.sight=1") + 4.0 < usual);
    assert!(chased("actors.sardine.params.wary=false") > usual + 4.0);
}

#[test]
fn plankton_regrows_in_the_light_and_without_it_the_whole_chain_starves() {
    let regrown =
        |light| finally(400, &["plankton"], &["actors.plankton.count=2", light], "planktons");
    assert!(regrown("fields.light=1") > 30.0 && regrown("fields.light=0") == 2.0);
    let mut barren = reef_of(&KINDS[1..], &[]);
    barren.advance(10_000).unwrap();
    assert_eq!(barren.actors().len(), 0);
}
