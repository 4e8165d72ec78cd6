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
