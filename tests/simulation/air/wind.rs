use super::{FEEL, concentration, ledger};
use crate::support::*;
use sillage::Options;
use std::f64::consts::PI;

/// The worst error against the exact plume, from 20 to 45 m downwind of the source and out to
/// where it is a fifth as strong as on its axis.
fn plume_error(wind: [f64; 3], diffusivity: f64) -> f64 {
    let speed = distance(wind, [0.0; 3]);
    let scene = format!(
        "[wind]\nvelocity = {wind:?}\n[scents.musk]\ndiffusivity = {diffusivity}\nfloor = 1e-7\n\
         [[sources]]\nscent = 'musk'\nat = [0.5, 0.5, 0.5]\nrate = 1"
    );
    let simulation = after((85.0 / speed) as u64, &scene, "");
    let exact = |range: f64, downwind: f64| {
        (speed * (downwind - range) / (2.0 * diffusivity)).exp() / (4.0 * PI * diffusivity * range)
    };
    let mut errors = Vec::new();
    for [x, y, z] in
        (0..45).flat_map(|x| (-15..45).flat_map(move |y| (-15..30).map(move |z| [x, y, z])))
    {
        let offset = [x, y, z].map(f64::from);
        let downwind = (0..3).map(|axis| offset[axis] * wind[axis] / speed).sum::<f64>();
        let expected = exact(distance(offset, [0.0; 3]), downwind);
        if (20.0..45.0).contains(&downwind) && expected > 0.2 * exact(downwind, downwind) {
            errors.push(concentration(&simulation, offset.map(|part| part + 0.5)) / expected - 1.0);
        }
    }
    assert!(errors.len() > 1000);
    errors.into_iter().map(f64::abs).fold(0.0, f64::max)
}

#[test]
fn the_steady_plume_is_within_five_percent_of_the_exact_one() {
    for (wind, diffusivity) in [
        ([0.5, 0.0, 0.0], 0.15),
        ([0.4, 0.3, 0.0], 0.15),
        ([0.4, 0.4, 0.2], 0.2),
        ([3.5, 0.0, 0.0], 1.0),
    ] {
        let error = plume_error(wind, diffusivity);
        println!("{wind:?}, {diffusivity}: {error}");
        assert!(error < 0.05, "{error} in a wind of {wind:?}");
    }
}

#[test]
fn scent_goes_where_the_sensor_says_that_the_wind_blows() {
    let scene = "[world]\ndimensions = 2\ndt = 0.5\n[wind]\nvelocity = [0.5, 0]\n\
                 gusts = { strength = 0.5, interval = 20 }\nmeander = { angle = '170deg', interval = 40 }\n\
                 [scents.musk]\n[[sources]]\nscent = 'musk'\nat = [0.5, 0.5]\namount = 1\n"
        .to_owned()
        + &kind("leaf", "Ride", "at = [0.5, 0.5]");
    let simulation = after(160, &scene, "Ride = wind?breeze.move!(breeze).tick.Ride");
    let leaf = simulation.actors().next().unwrap().position();
    assert!(distance(leaf, [40.5, 0.5, 0.0]) > 8.0, "{leaf:?}");
    let peak = 1.0 / (4.0 * PI * 0.1 * 80.0);
    assert!((concentration(&simulation, leaf) / peak - 1.0).abs() < 0.08);
}

#[test]
fn a_scent_with_a_wind_of_its_own_ignores_the_worlds_and_an_event_changes_either() {
    let scene = |own: &str| {
        format!(
            "[world]\ndimensions = 2\n[wind]\nvelocity = [1, 0]\n[scents.musk]\ndiffusivity = 0\n{own}\n\
             [[sources]]\nscent = 'musk'\nat = [0, 0]\namount = 1\n\
             [[events]]\nat = 3\nset = {{ wind.velocity = [0, 2] }}\n{}",
            kind("vane", "Feel", "")
        )
    };
    let [carried, apart] = ["", "wind = [-1, 0]"].map(|own| after(5, &scene(own), FEEL));
    assert!(concentration(&carried, [3.0, 4.0, 0.0]) > 0.999);
    assert!(concentration(&apart, [-5.0, 0.0, 0.0]) > 0.999);
    assert_eq!(vector(&apart, "felt"), [0.0, 2.0, 0.0]);
}

#[test]
fn a_wind_flushes_a_world_whichever_of_its_faces_is_open() {
    let faces = ["west", "east", "south", "north", "bottom", "top"];
    for (open, blown) in (0..6).flat_map(|open| (0..6).map(move |blown| (open, blown))) {
        let mut wind = [0.0; 3];
        wind[blown / 2] = if blown % 2 == 0 { -0.7 } else { 0.7 };
        let scene = format!(
            "[world]\nsize = [9, 8, 5]\n[scents.musk]\ndiffusivity = 0\nwind = {wind:?}\ninitial = 1\nboundary = {{ {} = 'open' }}",
            faces[open]
        );
        let ledger = ledger(&after(40, &scene, ""));
        assert!((ledger.escaped - 360.0).abs() < 1e-3 && ledger.drift() < 1e-5, "{ledger:?}");
    }
}

#[test]
fn in_still_air_scent_leaves_by_the_open_faces_alone() {
    let escaped = |boundary: &str| {
        let scene = "[world]\nsize = [6, 6]\nboundary = 'open'\n[scents.musk]\ninitial = 1\n";
        (ledger(&after(1, &format!("{scene}{boundary}"), "")).escaped * 10.0).round()
    };
    assert_eq!(
        ["", "boundary.south = 'wall'", "boundary = 'wall'"].map(escaped),
        [24.0, 18.0, 0.0]
    );
}

#[test]
fn downwind_of_puffs_a_nose_meets_whiffs_and_blanks() {
    let history = |puffs: &str| {
        let scene = format!(
            "[world]\nsize = [60, 20]\nboundary = 'open'\n[run]\nwarmup = 100\n[wind]\nvelocity = [0.7, 0]\n\
             [scents.musk]\ndiffusivity = 0.02\n[[sources]]\nscent = 'musk'\nat = [5, 10]\nrate = 1\n{puffs}"
        );
        let mut simulation = after(0, &scene, "");
        let mut sniff = |_| {
            simulation.step().unwrap();
            concentration(&simulation, [45.0, 10.0, 0.0])
        };
        let history: Vec<_> = (0..400).map(&mut sniff).collect();
        assert!((ledger(&simulation).emitted - 500.0).abs() < 1e-6);
        history
    };
    let steady = history("");
    let puffed = history("puffs = { interval = 25, jitter = 0.5 }");
    let level = mean(&steady);
    assert!(steady.iter().all(|found| (found / level - 1.0).abs() < 0.01));
    let whiffs = puffed.windows(2).filter(|pair| pair[0] < 2.0 * level && pair[1] >= 2.0 * level);
    assert!((15..=17).contains(&whiffs.count()));
    assert!(puffed.iter().filter(|found| **found < 0.05 * level).count() > 130);
}

#[test]
fn air_that_makes_no_sense_is_refused() {
    let source = "[scents.musk]\n[[sources]]\nscent = 'musk'\nat = [1, 1, 1]";
    for (scene, cause) in [
        ("[wind]\ngusts = { strength = 0.1, interval = 2 }".into(), "`velocity` is missing"),
        ("[wind]\nvelocity = [1, 0, 0]\nmeander = { angle = 30, interval = 2 }".into(), "too much"),
        ("[wind]\nvelocity = [1, 0, 0]\ngusts = { strength = 2, interval = 2 }".into(), "too much"),
        ("[wind]\nvelocity = [1e9, 0, 0]\n[scents.musk]".into(), "sub-steps"),
        ("[wind]\nfield = 'wind.npy'".into(), "no bounds"),
        ("[scents.musk]\nboundary = 'open'".into(), "no faces"),
        (
            "[world]\nsize = [5, 5]\n[scents.musk]\nboundary.top = 'open'".into(),
            "unknown key `top`",
        ),
        ("[world]\nsize = [9, 9]\n[[inlets]]\nspeed = 1".into(), "does not say where it is"),
        (
            "[world]\nsize = [9, 9]\n[[inlets]]\nat = [4, 4]\nsize = [1, 1]\nspeed = 1".into(),
            "lies on no wall",
        ),
        (
            "[wind]\nvelocity = [1, 0, 0]\nmeander = { angle = 1, interval = 2, length = 3 }"
                .into(),
            "at least 4 voxels",
        ),
        ("[scents.musk]\nfilaments = { per_second = 1 }".into(), "`width` is missing"),
        (
            format!("{source}\nconcentration = 1")
                .replace("]\n[[", "]\nfilaments = { per_second = 1, width = 1 }\n[["),
            "cannot be held",
        ),
        (format!("{source}\namount = 1\npuffs.interval = 2"), "`rate` is missing"),
        (format!("{source}\nrate = 1\npuffs = {{ interval = 2, duration = 3 }}"), "3 is over 2"),
    ] {
        let error = try_load(&scene, "", &Options::new()).err().unwrap();
        assert!(error.problems()[0].message.contains(cause), "{error}");
    }
}
