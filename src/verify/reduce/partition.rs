//! A partition of the states that remembers when each block split off, and from which.

use crate::verify::graph::State;

struct Block {
    /// Where its states are in `members`.
    start: u32,
    size: u32,
    parent: u32,
    round: u32,
}

pub struct Partition {
    block_of: Vec<u32>,
    blocks: Vec<Block>,
    members: Vec<State>,
    /// Where each state is in `members`.
    places: Vec<u32>,
}

impl Partition {
    /// One block, as of round 0.
    pub(super) fn new(states: usize) -> Self {
        let all: Vec<State> = (0..states as State).collect();
        let whole = Block { start: 0, size: states as u32, parent: 0, round: 0 };
        Self { block_of: vec![0; states], blocks: vec![whole], members: all.clone(), places: all }
    }

    pub fn block(&self, state: State) -> u32 {
        self.block_of[state as usize]
    }

    pub(super) fn into_blocks(self) -> Vec<u32> {
        self.block_of
    }

    pub(super) fn members(&self, block: u32) -> &[State] {
        let Block { start, size, .. } = self.blocks[block as usize];
        &self.members[start as usize..(start + size) as usize]
    }

    /// Makes a new block of `states`, which are some of those in `parent`.
    pub(super) fn split_off(&mut self, parent: u32, states: &[State], round: u32) {
        let number = self.blocks.len() as u32;
        let old = &mut self.blocks[parent as usize];
        for &state in states {
            old.size -= 1;
            let last = old.start + old.size;
            let place = self.places[state as usize];
            self.places[self.members[last as usize] as usize] = place;
            self.places[state as usize] = last;
            self.members.swap(place as usize, last as usize);
            self.block_of[state as usize] = number;
        }
        let start = old.start + old.size;
        self.blocks.push(Block { start, size: states.len() as u32, parent, round });
    }

    /// A block is at most half of its parent, so the way up is short.
    pub fn block_after(&self, round: u32, state: State) -> u32 {
        let mut block = self.block(state);
        while self.blocks[block as usize].round > round {
            block = self.blocks[block as usize].parent;
        }
        block
    }

    /// The round that parted two states, which are in different blocks.
    pub fn parting_round(&self, one: State, other: State) -> u32 {
        let mut older = self.block(one);
        let mut newer = self.block(other);
        let mut round = 0;
        while older != newer {
            let child = &self.blocks[older.max(newer) as usize];
            older = older.min(newer);
            newer = child.parent;
            round = child.round;
        }
        round
    }
}
