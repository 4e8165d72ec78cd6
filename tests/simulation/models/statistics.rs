use super::*;
use crate::support::*;
use proptest::prelude::*;

fn quantile(sorted: &[f64], share: f64) -> f64 {
    let place = share * (sorted.len() - 1) as f64;
    let [low, high] = [place.floor(), place.ceil()].map(|at| sorted[at as usize]);
    low + (high - low) * place.fract()
}

fn variance(values: &[f64]) -> f64 {
    let middle = mean(values);
    values.iter().map(|it| (it - middle).powi(2)).sum::<f64>() / (values.len() - 1).max(1) as f64
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn statistics_equal_a_plain_sorts(count in 2..700usize, seed in 0..999u64, share in 0.0..=1.0f64) {
        let all = |each: &str| format!("array(median({each}), quantile({share:?}, {each}), variance({each}))");
        let scene = ants(count, &format!(
            "run.seed = {seed}\nmetrics.all = '{}'\nmetrics.bins = 'histogram(1e6 - 2, 1e6 + 2, 8, a.x for a in ant)'",
            all("a.x for a in ant")
        ));
        let spec = format!(
            "var x = 1e6 + round(normal(0, 6)) / 4\nvar others = array(0.0, 0, 0)
             A = when (id == 0) near(ant, 99)?rest.set(others: {}).0",
            all("a.x for a in rest")
        );
        let ran = run(1, &scene, &spec);
        let xs = numbers(&ran, "x");
        for (values, found) in [(&xs[..], ran.metric("all").ok()), (&xs[1..], ran.actors().next().unwrap().var("others"))] {
            let mut sorted = values.to_vec();
            sorted.sort_by(f64::total_cmp);
            let expected = [quantile(&sorted, 0.5), quantile(&sorted, share), variance(values)];
            prop_assert!(elements(found).iter().zip(expected).all(|(found, it)| (found - it).abs() < 1e-8));
        }
        let inside = xs.iter().map(|x| 2.0 * (x - 1e6 + 2.0)).filter(|it| (0.0..=8.0).contains(it));
        let bins: Vec<_> = (0..8).map(|bin| inside.clone().filter(|it| (*it as usize).min(7) == bin).count() as f64).collect();
        prop_assert_eq!(elements(ran.metric("bins").ok()), bins);
    }

    #[test]
    fn neighbours_and_clusters_equal_a_search_of_all_pairs(count in 2..150usize, seed in 0..999u64) {
        let scene = format!(
            "world = {{ size = [12, 10], boundary = ['wrap', 'wall'] }}\nrun.seed = {seed}\nactors.ant.count = {count}
             metrics.gap = 'mean(nearest(near(a, ant, 1e9, closest: 1)).distance for a in ant)'
             metrics.pairs = 'sum(count(near(a, ant, 1)) for a in ant)'
             metrics.groups = 'clusters(ant, 1)'"
        );
        let ran = run(0, &scene, "");
        let places: Vec<_> = ran.actors().map(|it| it.position()).collect();
        let apart = |one: usize, other: usize| {
            let along = (places[one][0] - places[other][0]).abs();
            along.min(12.0 - along).hypot(places[one][1] - places[other][1])
        };
        let others = |one| (0..count).filter(move |other| *other != one);
        let gaps: Vec<_> = (0..count).map(|one| others(one).map(|it| apart(one, it)).fold(99.0, f64::min)).collect();
        prop_assert!((metric(&ran, "gap") - mean(&gaps)).abs() < 1e-5);
        let pairs: Vec<_> = (0..count).flat_map(|one| others(one).map(move |it| (one, it))).filter(|it| apart(it.0, it.1) <= 1.0).collect();
        prop_assert_eq!(metric(&ran, "pairs"), pairs.len() as f64);
        let mut labels: Vec<_> = (0..count).collect();
        for (one, other) in pairs {
            let (from, to) = (labels[one], labels[other]);
            labels.iter_mut().filter(|it| **it == from).for_each(|it| *it = to);
        }
        prop_assert_eq!(metric(&ran, "groups"), (0..count).filter(|it| labels.contains(it)).count() as f64);
    }
}

#[test]
fn draws_have_their_distributions_means_and_variances() {
    for (draw, middle, spread) in [
        ("random(6)", 2.5, 35.0 / 12.0),
        ("exponential(3)", 3.0, 9.0),
        ("poisson(0.3)", 0.3, 0.3),
        ("poisson(7)", 7.0, 7.0),
        ("poisson(2500.5)", 2500.5, 2500.5),
        ("one_of(array(1, 2, 6))", 3.0, 14.0 / 3.0),
    ] {
        let drawn =
            numbers(&after(1, &ants(20_000, ""), &format!("var x = 0\nA = set(x: {draw}).0")), "x");
        assert!((mean(&drawn) - middle).abs() < 4.0 * f64::sqrt(spread / 2e4), "{draw}");
        assert!((variance(&drawn) / spread - 1.0).abs() < 0.08, "{draw}");
    }
    for (draw, words) in [
        ("random(0)", "not above zero"),
        ("random(2.5)", "uniform(0, x)"),
        ("poisson(-1)", "no finite value"),
    ] {
        assert_refused(&ants(1, ""), &format!("var x = {draw}\nA = 0"), words);
    }
}

#[test]
fn a_metric_knows_each_components_process() {
    let spec = "A = when (id < 3) (Eat | Walk) else tau.Walk\nEat = tick.Eat\nWalk = tick.Walk";
    let metrics = "metrics.states = 'array(count(a.state == Eat for a in ant), count(a.state == Walk for a in ant), count(Eat != a.state for a in ant))'";
    assert_eq!(elements(run(1, &ants(10, metrics), spec).metric("states").ok()), [3.0, 10.0, 7.0]);
    assert_refused(&ants(1, "metrics.n = 'count(a.state == Eats for a in ant)'"), spec, "`Eat`");
}

#[test]
fn a_metric_with_no_value_is_a_fault_of_the_actor_that_reads_it() {
    assert_refused(
        &ants(1, "metrics.m = 'max(a.n for a in ant if a.n > 9)'"),
        "var n = 0\nA = set(n: last.m).0",
        "`m` has no value",
    );
    assert_refused(&ants(1, "metrics.m = 'now'"), "var n = last.m\nA = 0", "first measured");
}
