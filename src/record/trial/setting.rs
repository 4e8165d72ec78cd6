//! Values drawn from `expect.ranges`, and the search for simpler ones that fail too.

use crate::base::math::{Key, Stream};
use crate::scene::Range;

/// Shrinking stops when it is within this share of a range from a value that passes.
const CLOSE_ENOUGH: f64 = 0.02;

/// For each range, a value, or `None` for the scene's own.
#[derive(Clone)]
pub struct Setting<'a> {
    ranges: &'a [Range],
    values: Vec<Option<f64>>,
}

impl<'a> Setting<'a> {
    /// The first two runs take the low ends and the high ends.
    pub fn draw(ranges: &'a [Range], index: u64, seed: u64) -> Self {
        let value = |(place, range): (u64, &Range)| {
            let share = Key::new(seed, Stream::Scene).with(place).open_unit();
            let width = range.high - range.low;
            Some(match index {
                0 => range.low,
                1 => range.high,
                _ if range.is_whole => range.low + ((width + 1.0) * share).floor(),
                _ => {
                    let drawn = range.low + width * share;
                    roundest(drawn, (drawn + 1e-4 * width).min(range.high))
                }
            })
        };
        Self { ranges, values: (0..).zip(ranges).map(value).collect() }
    }

    /// Each as `KEY=VALUE`.
    pub fn changes(&self) -> Vec<String> {
        let change = |(range, value): (&Range, &Option<f64>)| match range.is_whole {
            true => Some(format!("{}={}", range.key, (*value)?)),
            false => Some(format!("{}={:?}", range.key, (*value)?)),
        };
        self.ranges.iter().zip(&self.values).filter_map(change).collect()
    }

    /// Each value goes back to the scene's own if the run `fails` without it, and otherwise as near its
    /// low end as still fails.
    pub fn shrink(&mut self, mut fails: impl FnMut(&Self) -> bool) {
        let mut take = |setting: &mut Self, place: usize, value: Option<f64>| {
            let old = std::mem::replace(&mut setting.values[place], value);
            let is_taken = old == value || fails(setting);
            setting.values[place] = if is_taken { value } else { old };
            is_taken
        };
        (0..self.values.len()).for_each(|place| _ = take(self, place, None));
        for (place, range) in self.ranges.iter().enumerate() {
            if self.values[place].is_none() || take(self, place, Some(range.low)) {
                continue;
            }
            let least_gap =
                if range.is_whole { 1.0 } else { CLOSE_ENOUGH * (range.high - range.low) };
            let mut passing = range.low;
            while let Some(gap) =
                self.values[place].map(|it| it - passing).filter(|it| *it > least_gap)
            {
                let middle = match range.is_whole {
                    true => passing + (0.5 * gap).floor(),
                    false => roundest(passing + 0.25 * gap, passing + 0.75 * gap),
                };
                if middle == passing || Some(middle) == self.values[place] {
                    break;
                }
                passing = if take(self, place, Some(middle)) { passing } else { middle };
            }
        }
    }
}

/// The number with the fewest digits between two.
fn roundest(low: f64, high: f64) -> f64 {
    let middle = 0.5 * (low + high);
    let rounded = (0..17).filter_map(|digits| format!("{middle:.digits$e}").parse().ok());
    [0.0].into_iter().chain(rounded).find(|it| (low..=high).contains(it)).unwrap_or(middle)
}
