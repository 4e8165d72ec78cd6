//! What a batch of actors asks of the environment in one tick.

use super::air::exchange::Exchange;
use super::bodies::column::Patches;
use super::bodies::population::Handle;
use super::motion::requests::Motions;
use crate::lang::Datum;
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
    pub vars: Box<[(usize, Datum)]>,
}

#[derive(Clone, Copy, Debug, serde::Serialize, serde::Deserialize)]
pub enum Recipients {
    Within(f32),
    Hearing(super::Sound),
    One(Handle),
}

#[derive(Clone, Copy, Debug, serde::Serialize, serde::Deserialize)]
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
    pub marks: Vec<super::Mark>,
    pub hops: Vec<super::Hop>,
    /// The voxels that those hops name.
    pub ranked: Vec<glam::IVec3>,
    pub linkings: Vec<super::Linking>,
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
        self.marks.clear();
        self.hops.clear();
        self.ranked.clear();
        self.linkings.clear();
    }

    /// How many there are of the sorts that one actor can make without bound.
    #[inline]
    pub fn count(&self) -> usize {
        let listed =
            self.sendings.len() + self.spawns.len() + self.takes.len() + self.exchanges.len();
        // A voxel takes a fraction of the memory of any other request.
        let on_voxels = self.marks.len() + self.hops.len() + self.ranked.len() / 8;
        listed + self.vars_given + on_voxels + self.linkings.len()
    }
}
