use super::{concentration, ledger};
use crate::support::*;
use sillage::{Error, Options, Simulation};
use std::f64::consts::PI;
use std::fs;
use tempfile::TempDir;

const FEEL: &str = "var felt = [0, 0, 0]\nFeel = wind?breeze.set(felt: breeze).tick.Feel";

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
fn scent_leaves_by_the_open_faces_alone() {
    let faces = ["west", "east", "south", "north", "bottom", "top"];
    for (open, blown) in (0..6).flat_map(|open| (0..6).map(move |blown| (open, blown))) {
        let mut wind = [0.0; 3];
        wind[blown / 2] = if blown % 2 == 0 { -0.7 } else { 0.7 };
        let scene = format!(
            "[world]\nsize = [9, 8, 5]\n[scents.musk]\ndiffusivity = 0\nwind = {wind:?}\ninitial = 1\nboundary = {{ {} = 'open' }}",
            faces[open]
        );
        let ledger = ledger(&after(40, &scene, ""));
        let expected = if open == blown { 360.0 } else { 0.0 };
        assert!((ledger.escaped - expected).abs() < 1e-3 && ledger.drift() < 1e-5, "{ledger:?}");
    }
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

fn npy(header: &str, data: impl IntoIterator<Item = u8>) -> Vec<u8> {
    let length = (header.len() as u16 + 1).to_le_bytes();
    [b"\x93NUMPY\x01\x00", &length[..], header.as_bytes(), b"\n", &Vec::from_iter(data)].concat()
}

fn singles(shape: &str, numbers: &[f32]) -> Vec<u8> {
    let header = format!("{{'descr': '<f4', 'fortran_order': False, 'shape': {shape}, }}");
    npy(&header, numbers.iter().flat_map(|number| number.to_le_bytes()))
}

/// The file is gone by the time that the scene runs.
fn with_field(file: &[u8], scene: &str) -> Result<Simulation, Error> {
    let folder = TempDir::new().unwrap();
    let scene = format!("[wind]\nfield = 'wind.npy'\n{scene}");
    for (name, bytes) in
        [("wind.npy", file), ("scene.toml", scene.as_bytes()), ("spec.act", FEEL.as_bytes())]
    {
        fs::write(folder.path().join(name), bytes).unwrap();
    }
    Simulation::load(folder.path().join("scene.toml"), &Options::new().threads(1))
}

#[test]
fn a_field_is_read_once_in_either_order_and_precision_and_stretched_over_the_world() {
    // Each part of the velocity is the cell's place along that axis.
    let part = |[x, y, z, axis]: [usize; 4]| [x, y, z][axis] as f32;
    let by_rows: Vec<_> =
        (0..72).map(|at| part([at / 36, at / 12 % 3, at / 3 % 4, at % 3])).collect();
    let by_columns = (0..72).map(|at| f64::from(part([at % 2, at / 2 % 3, at / 6 % 4, at / 24])));
    let header = "{'descr': '>f8', 'fortran_order': True, 'shape': (2, 3, 4, 3), }";
    let scene =
        "[world]\nsize = [20, 30, 40]\n[[events]]\nat = 1\nset = { wind.velocity = [0, 0, 10] }\n"
            .to_owned()
            + &kind("vane", "Feel", "at = [7.5, 29, 20]");
    for file in
        [singles("(2, 3, 4, 3)", &by_rows), npy(header, by_columns.flat_map(f64::to_be_bytes))]
    {
        let mut simulation = with_field(&file, &scene).unwrap();
        simulation.advance(2).unwrap();
        assert_near(vector(&simulation, "felt"), [0.25, 2.0, 11.5]);
    }
}

#[test]
fn a_whirl_carries_a_puff_round_and_back() {
    let turning = 2.0 * PI as f32 / 200.0;
    let cell =
        |at: usize| [31.5 - (at % 64) as f32, (at / 64) as f32 - 31.5].map(|it| it * turning);
    let file = singles("(64, 64, 2)", &(0..64 * 64).flat_map(cell).collect::<Vec<_>>());
    let scene = "[world]\nsize = [64, 64]\n[scents.musk]\ndiffusivity = 0.15\n[[sources]]\nscent = 'musk'\nat = [48, 32]\namount = 1";
    let mut simulation = with_field(&file, scene).unwrap();
    for (ticks, place) in
        [(100, [15.5, 31.5, 0.0]), (50, [32.5, 15.5, 0.0]), (50, [48.5, 32.5, 0.0])]
    {
        simulation.advance(ticks).unwrap();
        let peak = 1.0 / (4.0 * PI * 0.15 * simulation.now() as f64);
        let found = concentration(&simulation, place) / peak;
        assert!((found - 1.0).abs() < 0.1 && ledger(&simulation).drift() < 1e-5, "{found}");
    }
}

#[test]
fn a_bad_field_is_refused_with_its_name_and_the_cause() {
    let refusal = |file: &[u8]| {
        with_field(file, "[world]\nsize = [9, 9]").err().unwrap().problems()[0].message.clone()
    };
    let whole = singles("(1, 2, 2)", &[1.0; 4]);
    for length in 0..whole.len() {
        assert!(refusal(&whole[..length]).contains("wind.npy"));
    }
    let integers = npy("{'descr': '<i4', 'fortran_order': False, 'shape': (1, 1, 2)}", [0; 8]);
    for (file, cause) in [
        (singles("(2, 2)", &[0.0; 4]), "shape is [2, 2]"),
        (singles("(0, 2, 2)", &[]), "shape is [0, 2, 2]"),
        (singles("(1, 1, 2)", &[0.0, f32::NAN]), "not finite"),
        (singles("(99999999, 99999999, 2)", &[0.0; 4]), "cut short"),
        (singles("(4294967296, 4294967296, 2)", &[]), "not a .npy file"),
        (singles(&"(".repeat(30_000), &[]), "not a .npy file"),
        (integers, "neither float32 nor float64"),
    ] {
        assert!(refusal(&file).contains(cause), "{}", refusal(&file));
    }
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
        (format!("{source}\namount = 1\npuffs.interval = 2"), "`rate` is missing"),
        (format!("{source}\nrate = 1\npuffs = {{ interval = 2, duration = 3 }}"), "3 is over 2"),
    ] {
        let error = try_load(&scene, "", &Options::new()).err().unwrap();
        assert!(error.problems()[0].message.contains(cause), "{error}");
    }
}
