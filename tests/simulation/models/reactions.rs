use super::*;
use crate::support::*;

/// The concentrations in a still, even world of one voxel.
fn stirred(ticks: u64, scents: &[(&str, f64, &str)]) -> Vec<f64> {
    let mut scene = String::from("world.size = [1, 1]\n");
    for (name, initial, reaction) in scents {
        scene += &format!("scents.{name} = {{ initial = {initial:?}, reaction = '{reaction}' }}\n");
    }
    run(ticks, &scene, "").summary().scents.iter().map(|(_, ledger)| ledger.present).collect()
}

#[track_caller]
fn assert_close(found: &[f64], expected: &[f64], share: f64) {
    let is_close =
        found.iter().zip(expected).all(|(found, it)| (found - it).abs() <= share * it + 1e-6);
    assert!(is_close, "{found:?} is not {expected:?}");
}

#[test]
fn a_reaction_that_is_fast_for_its_tick_follows_the_exact_curve() {
    for rate in [0.3, 2.0, 5.0] {
        let found =
            stirred(2, &[("a", 1.0, &format!("-{rate} * a")), ("b", 0.0, &format!("{rate} * a"))]);
        let left = f64::exp(-2.0 * rate);
        assert_close(&found, &[left, 1.0 - left], 0.01);
    }
    assert_close(&stirred(3, &[("a", 2.0, "-4 * a * a")]), &[2.0 / 25.0], 0.005);
    assert_close(
        &stirred(3, &[("a", 0.01, "2 * a * (1 - a)")]),
        &[1.0 / (1.0 + 99.0 * f64::exp(-6.0))],
        0.005,
    );
}

#[test]
fn a_stiff_balance_is_found_and_kept() {
    let found = stirred(4, &[("a", 1.0, "300 * b - 900 * a"), ("b", 0.0, "900 * a - 300 * b")]);
    assert_close(&found, &[0.25, 0.75], 0.01);
    assert_close(&stirred(1, &[("a", 1.0, "-1e9 * a"), ("b", 0.0, "1e9 * a")]), &[0.0, 1.0], 1e-4);
}

/// What one voxel holds of a scent, with a source of so many mol/s in it.
fn fed(ticks: u64, scent: &str, rate: f64) -> Simulation {
    let scene = format!(
        "world.size = [1, 1]
         scents.a = {{ {scent} }}
         sources = [{{ scent = 'a', at = [0.5, 0.5], rate = {rate:?} }}]
         metrics.held = 'total(a)'"
    );
    run(ticks, &scene, "")
}

#[test]
fn what_is_made_and_what_is_lost_balance_however_each_is_written() {
    for (ticks, scent, rate, expected) in [
        (9, "decay = 2, reaction = '1'", 0.0, 0.5),
        (1, "decay = 40, reaction = '1'", 0.0, 0.025),
        (9, "decay = 2", 1.0, 0.5),
        (2, "decay = 1e4", 1e3, 0.1),
        (9, "reaction = '-2 * a'", 1.0, 0.5),
        (1, "reaction = '-2 * a'", 1.0, 0.5 * (1.0 - f64::exp(-2.0))),
        (3, "reaction = '-20 * a'", 1.0, 0.05),
        (9, "reaction = '-4 * a * a'", 1.0, 0.5),
        (9, "decay = 1, reaction = '1 - 3 * a'", 1.0, 0.5),
    ] {
        let ran = fed(ticks, scent, rate);
        assert_close(&[metric(&ran, "held")], &[expected], 0.01);
        assert!(ran.warnings().is_empty(), "{scent}");
    }
}

#[test]
fn a_source_that_starts_late_or_puffs_is_kept_in_step_too() {
    let opens = "rate = 0.0 }]\nevents = [{ at = 3, set = { sources.0.rate = 1 } }]";
    for (ticks, uptake, source, expected) in [
        (4, 20, opens, 0.05),
        (4, 2, opens, 0.5 * (1.0 - f64::exp(-2.0))),
        (11, 10, "rate = 0.1, puffs = { interval = 10, duration = 1 } }]", 0.1),
        (21, 2, "rate = 0.05, puffs = { interval = 20 } }]", f64::exp(-2.0)),
    ] {
        let scene = format!(
            "world.size = [1, 1]
             scents.a.reaction = '-{uptake} * a'
             metrics.held = 'total(a)'
             sources = [{{ scent = 'a', at = [0.5, 0.5], {source}"
        );
        assert_close(&[metric(&run(ticks, &scene, ""), "held")], &[expected], 0.02);
    }
}

#[test]
fn a_puff_decays_from_its_own_moment_within_the_tick() {
    let scene = "world.size = [1, 1]
        scents.a = { diffusivity = 0, decay = 2 }
        sources = [{ scent = 'a', at = [0.5, 0.5], rate = '1 / 9.5', puffs = { interval = 9.5 } }]
        metrics.held = 'total(a)'";
    assert_close(&[metric(&run(10, scene, ""), "held")], &[f64::exp(-1.0)], 0.03);
}

#[test]
fn a_reaction_too_fast_to_keep_in_step_is_warned_of() {
    let warnings = fed(2, "reaction = '-200 * a'", 1.0).warnings();
    assert!(warnings.len() == 1 && warnings[0].message.contains("too fast"), "{warnings:?}");
}

#[test]
fn slow_growth_keeps_its_rate_over_many_ticks() {
    for scent in ["reaction = '0.05 * a'", "reaction = '0.1 * a', decay = 0.05"] {
        let grown = metric(&fed(200, &format!("initial = 1e-3, {scent}"), 0.0), "held");
        assert_close(&[grown], &[1e-3 * f64::exp(10.0)], 0.01);
    }
}

#[test]
fn a_puff_reacts_with_a_filter_that_it_crosses_within_a_tick() {
    let scene = "world = { size = [80, 1], boundary = 'wrap' }
        wind.velocity = [10, 0]
        layers.filter.initial = 'if abs(position.x - 35) < 1 then 0.5 else 0'
        scents.smoke = { diffusivity = 0, reaction = '-filter * smoke' }
        sources = [{ scent = 'smoke', at = [10.5, 0.5], amount = 1 }]";
    assert_close(&[run(5, scene, "").summary().scents[0].1.present], &[f64::exp(-0.1)], 0.002);
}

#[test]
fn oxygen_reaches_as_far_into_tissue_as_its_uptake_lets_it() {
    let (diffusivity, uptake) = (2.0_f64, 0.25);
    let scene = format!(
        "world.size = [40, 1]
         scents.oxygen = {{ diffusivity = {diffusivity}, reaction = '-{uptake} * oxygen' }}
         sources = [{{ scent = 'oxygen', at = [0.5, 0.5], concentration = 1 }}]
         metrics = {{ vessel = 'field(oxygen, [0.5, 0.5])', deep = 'field(oxygen, [4.5, 0.5])' }}"
    );
    let ran = run(40, &scene, "");
    let deep = f64::exp(-4.0 * (uptake / diffusivity).sqrt());
    assert_close(&[metric(&ran, "vessel"), metric(&ran, "deep")], &[1.0, deep], 0.01);
}

#[test]
fn a_steady_source_gives_the_steady_field_however_long_the_tick_is() {
    for dt in [0.05, 1.0, 5.0] {
        let scene = format!(
            "world = {{ size = [20.25, 0.25], voxel = 0.25, dt = {dt:?} }}
             scents.gas = {{ diffusivity = 1, decay = 0.25 }}
             sources = [{{ scent = 'gas', at = [10.125, 0.1], rate = 0.0625 }}]
             metrics = {{ close = 'field(gas, [10.625, 0.1])', far = 'field(gas, [14.125, 0.1])' }}"
        );
        let ran = run((40.0 / dt) as u64, &scene, "");
        let exact = [0.5, 4.0].map(|metres| f64::exp(-0.5 * metres));
        assert_close(&[metric(&ran, "close"), metric(&ran, "far")], &exact, 0.01);
    }
}

#[test]
fn what_is_used_at_a_fixed_rate_stops_at_zero() {
    assert_close(&stirred(3, &[("a", 1.0, "-0.3")]), &[0.1], 1e-5);
    assert_eq!(stirred(5, &[("a", 1.0, "-0.3")]), [0.0]);
}

#[test]
fn two_plumes_react_in_a_wind_among_solids_and_no_mole_is_lost() {
    let scene = "world = { size = [20, 9, 5], boundary = ['wrap', 'wall', 'wall'] }
        run.warmup = 3
        wind.velocity = [0.7, 0, 0]
        solids = [{ shape = 'sphere', at = [10, 4, 2], radius = 2 }]
        scents.acid = { reaction = '-8 * acid * base' }
        scents.base = { reaction = '-8 * acid * base', initial = 'if position.y > 4 then uniform(0, 0.2) else 0' }
        scents.salt = { reaction = '8 * acid * base' }
        sources = [{ scent = 'acid', at = [3, 4, 2], rate = 2 }]";
    let ledgers = run(6, scene, "").summary().scents;
    let [acid, base, salt] = [0, 1, 2].map(|at| ledgers[at].1.reacted);
    assert!(salt > 1.0, "{ledgers:?}");
    assert_close(&[-acid, -base, ledgers[2].1.present], &[salt; 3], 1e-4);
}

#[test]
fn a_reaction_reads_layers_and_costs_only_where_there_is_scent() {
    let scene = "world.dimensions = 2
        layers.enzyme.initial = 0.01
        scents.sugar = { diffusivity = 0.2, reaction = '-enzyme * sugar' }
        sources = [{ scent = 'sugar', at = [0, 0], amount = 1 }]";
    assert_close(&[run(20, scene, "").summary().scents[0].1.present], &[f64::exp(-0.2)], 0.002);
}

#[test]
fn mistakes_with_reactions_are_located() {
    for (scent, words) in [
        ("initial = 1, reaction = 'a * a * 9'", "grew too large"),
        ("reaction = 'a > 0'", "expected a number"),
        ("reaction = '1 / a'", "division by zero"),
        ("initial = 'position.x - 2'", "would be -1.5"),
        ("reaction = '1', track = true", "do not go together"),
    ] {
        assert_refused(&format!("world.size = [4, 1]\nscents.a = {{ {scent} }}"), "", words);
    }
}

#[test]
fn a_first_concentration_is_drawn_for_each_voxel() {
    let scene = "world.size = [30, 30]\nscents.a.initial = 'uniform(0, 2)'
                 metrics = { all = 'total(a)', apart = 'field(a, [1, 1]) != field(a, [2, 1])' }";
    let ran = run(0, scene, "");
    assert!((metric(&ran, "all") - 900.0).abs() < 70.0 && metric(&ran, "apart") == 1.0);
}
