//! Ticks to seconds, as arithmetic on paper gives them.

/// A product of this and any tick is exact.
const EXACT_NUMERATOR: f64 = (1 << 22) as f64;

/// A tick's length as a fraction, so that three ticks of 0.3 s are 0.9 s and not a hair less.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Clock {
    seconds: f64,
    ticks: f64,
}

impl Clock {
    /// It takes the simplest fraction that rounds to `dt`, by continued fractions.
    pub fn new(dt: f64) -> Self {
        let mut earlier = Self { seconds: 0.0, ticks: 1.0 };
        let mut later = Self { seconds: 1.0, ticks: 0.0 };
        let mut dividend = dt;
        let mut divisor = 1.0;
        while divisor > 0.0 && later.seconds <= EXACT_NUMERATOR {
            let remainder = dividend % divisor;
            let times = ((dividend - remainder) / divisor).round();
            let next = Self {
                seconds: times * later.seconds + earlier.seconds,
                ticks: times * later.ticks + earlier.ticks,
            };
            if next.seconds <= EXACT_NUMERATOR && next.at(1) == dt {
                return next;
            }
            earlier = std::mem::replace(&mut later, next);
            dividend = std::mem::replace(&mut divisor, remainder);
        }
        Self { seconds: dt, ticks: 1.0 }
    }

    /// So many seconds in so many ticks.
    pub fn fraction(self) -> [f64; 2] {
        [self.seconds, self.ticks]
    }

    /// The seconds that so many ticks take.
    pub fn at(self, tick: u64) -> f64 {
        tick as f64 * self.seconds / self.ticks
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_time_is_the_number_that_its_decimal_would_be() {
        for (digits, power) in (1..400u64).flat_map(|it| [-9, -3, -1, 2].map(|power| (it, power))) {
            let decimal = |tick: u64| format!("{}e{power}", tick * digits).parse::<f64>().unwrap();
            let clock = Clock::new(decimal(1));
            for tick in [0, 1, 3, 7, 1001, 2_000_000_011] {
                assert_eq!(clock.at(tick), decimal(tick), "{tick} ticks of {}", decimal(1));
            }
        }
    }

    #[test]
    fn a_tick_need_not_be_a_decimal() {
        assert_eq!(Clock::new(1.0 / 49.0).at(49), 1.0);
        for dt in [std::f64::consts::PI, 0.1 * 3.0, 1e30, 1e-37] {
            assert_eq!(Clock::new(dt).at(1), dt);
        }
    }
}
