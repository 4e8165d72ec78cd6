//! A source that saves its scent up and lets it go in puffs.

use crate::base::math::Key;

/// A puff that is due this close to the end of a span, as a share of the interval, falls in the
/// next span, whichever way the times were rounded.
const ROUNDING: f64 = 1e-9;

#[derive(Clone, Copy, Debug)]
pub struct Puffs {
    /// Seconds. There is one puff in each interval.
    pub interval: f64,
    /// Seconds that a puff lasts, from zero to the interval.
    pub duration: f64,
    /// A puff is late by a random share, up to this, of the time that it leaves free.
    pub jitter: f64,
}

impl Puffs {
    /// How many seconds' worth of the source's rate it gives off between two times.
    pub fn released(self, key: Key, from: f64, to: f64) -> f64 {
        let [(first, gone), (last, going)] = [from, to].map(|time| self.progress(key, time));
        (self.interval * (last - first + (going - gone))).max(0.0)
    }

    /// The number of the interval that holds a time, and the share of its puff that is out by then.
    fn progress(self, key: Key, seconds: f64) -> (f64, f64) {
        let turns = seconds / self.interval - if self.duration == 0.0 { ROUNDING } else { 0.0 };
        let number = turns.floor();
        let length = self.duration / self.interval;
        let start = self.jitter * (1.0 - length) * key.with(number as i64 as u64).fine_unit();
        let since = turns - number - start;
        (number, if since >= length { 1.0 } else { (since / length).max(0.0) })
    }
}
