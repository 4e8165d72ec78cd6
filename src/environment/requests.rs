//! What a batch of actors asks of the environment in one tick.

use super::air::exchange::Exchange;
use super::bodies::column::Patches;
use super::bodies::population::Handle;
use super::motion::requests::Motions;
use crate::lang::Value;
use crate::lang::precision::MOST_LANES;
use glam::Vec3;
use std::ops::Range;

/// The lanes of a signal's value, then zeros.
pub type Payload = [u32; MOST_LANES];

#[derive(Clone, Debug)]
pub struct Birth {
    pub parent: Handle,
    pub kind: usize,
    pub offset: Vec3,
    /// Zero leaves it to the kind.
    pub heading: Vec3,
    /// By the var's place in the newborn's program.
    pub vars: Box<[(usize, Value)]>,
}

#[derive(Clone, Copy, Debug)]
pub enum Recipients {
    Within(f32),
    Hearing(super::Sound),
    One(Handle),
}

#[derive(Clone, Copy, Debug)]
pub struct Sending {
    pub sender: Handle,
    pub signal: u32,
    pub to: Recipients,
    pub value: Payload,
}

/// One actor's requests are in the order that it made them. Between actors there is no order.
#[derive(Debug, Default)]
pub struct Requests {
    pub kind: usize,
    pub rows: Range<usize>,
    /// By the lane of the population's var columns.
    pub vars: Patches<usize>,
    pub motions: Motions,
    /// A taker and its target.
    pub takes: Vec<(Handle, Handle)>,
    pub deaths: Vec<u32>,
    pub spawns: Vec<Birth>,
    /// By those spawns.
    pub vars_given: usize,
    pub sendings: Vec<Sending>,
    pub exchanges: Vec<Exchange>,
}

impl Requests {
    /// Empties it for another batch, and keeps its memory.
    pub fn reset(&mut self, kind: usize, rows: Range<usize>) {
        self.kind = kind;
        self.rows = rows;
        self.vars.clear();
        self.motions.clear();
        self.takes.clear();
        self.deaths.clear();
        self.spawns.clear();
        self.vars_given = 0;
        self.sendings.clear();
        self.exchanges.clear();
    }

    /// How many there are of the sorts that one actor can make without bound.
    #[inline]
    pub fn count(&self) -> usize {
        let listed =
            self.sendings.len() + self.spawns.len() + self.takes.len() + self.exchanges.len();
        listed + self.vars_given
    }
}
