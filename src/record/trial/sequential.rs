//! Whether a chance is at least some share, from as few runs as will do.

use crate::scene::Likelihood;
use libm::{lgamma, log};

/// Wald's sequential probability ratio test.
#[derive(Clone, Copy, Debug)]
pub struct SequentialTest {
    pub asked: Likelihood,
    pub runs: u64,
    pub successes: u64,
}

impl SequentialTest {
    pub fn new(asked: Likelihood) -> Self {
        Self { asked, runs: 0, successes: 0 }
    }

    /// Once there is a verdict, further runs do not count.
    pub fn add(&mut self, is_success: bool) {
        if self.verdict().is_none() {
            self.runs += 1;
            self.successes += u64::from(is_success);
        }
    }

    /// The ratio must pass 1 / `error`, and not Wald's (1 - `error`) / `error`, so the rates are bounds.
    pub fn verdict(&self) -> Option<bool> {
        let Likelihood { chance, margin, error } = self.asked;
        let evidence = self.log_likelihood(chance + margin) - self.log_likelihood(chance - margin);
        (evidence.abs() >= -log(error)).then_some(evidence > 0.0)
    }

    pub fn estimate(&self) -> f64 {
        self.successes as f64 / self.runs.max(1) as f64
    }

    /// It holds the true chance with a confidence of 1 - `error`, whenever the runs were stopped.
    /// This is Robbins's confidence sequence, with a flat prior.
    pub fn interval(&self) -> [f64; 2] {
        let [runs, successes] = [self.runs, self.successes].map(|count| count as f64);
        let mean = lgamma(successes + 1.0) + lgamma(runs - successes + 1.0) - lgamma(runs + 2.0);
        let is_plausible = |chance: f64| self.log_likelihood(chance) - mean > log(self.asked.error);
        [0.0, 1.0].map(|mut outside| {
            let mut inside = self.estimate();
            for _ in 0..50 {
                let middle = 0.5 * (inside + outside);
                *(if is_plausible(middle) { &mut inside } else { &mut outside }) = middle;
            }
            outside
        })
    }

    fn log_likelihood(&self, chance: f64) -> f64 {
        let term =
            |count: u64, chance: f64| if count == 0 { 0.0 } else { count as f64 * log(chance) };
        term(self.successes, chance) + term(self.runs - self.successes, 1.0 - chance)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::math::{Key, Stream};

    #[test]
    fn on_a_coin_of_known_bias_the_error_rates_and_the_interval_hold() {
        const TESTS: u32 = 4000;
        for (chance, margin, error) in [(0.9, 0.05, 0.01), (0.5, 0.05, 0.05), (0.2, 0.02, 0.1)] {
            for (bias, right) in [(chance + margin, true), (chance - margin, false)] {
                let (mut wrong, mut missed) = (0, 0);
                for seed in 0..TESTS {
                    let mut test = SequentialTest::new(Likelihood { chance, margin, error });
                    while test.verdict().is_none() {
                        test.add(
                            Key::new(seed.into(), Stream::Scene).with(test.runs).open_unit() < bias,
                        );
                    }
                    let [low, high] = test.interval();
                    wrong += u32::from(test.verdict() != Some(right));
                    missed += u32::from(bias < low || bias > high);
                }
                println!(
                    "bias {bias:.2}, error {error}: {wrong} wrong and {missed} missed, of {TESTS}"
                );
                let expected = error * f64::from(TESTS);
                let spread = 3.0 * expected.sqrt();
                assert!(
                    (0.4 * expected..expected + spread).contains(&f64::from(wrong))
                        && f64::from(missed) < expected
                );
            }
        }
    }
}
