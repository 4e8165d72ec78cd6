//! The choices of a writer of random specs.

use crate::base::math::{Key, Stream};

/// Its first choices are given, so that a small change to them is one to the spec.
pub struct Dice<'a> {
    key: Key,
    choices: std::slice::Iter<'a, u8>,
}

impl<'a> Dice<'a> {
    pub fn new(seed: u64, choices: &'a [u8]) -> Self {
        Self { key: Key::new(seed, Stream::Scene), choices: choices.iter() }
    }

    pub fn below(&mut self, count: usize) -> usize {
        self.key = self.key.with(0);
        self.choices.next().map_or_else(|| self.key.below(count), |byte| usize::from(*byte) % count)
    }

    pub fn one_of<'b>(&mut self, choices: &[&'b str]) -> &'b str {
        choices[self.below(choices.len())]
    }
}
