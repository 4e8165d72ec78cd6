//! Registers that are read where a search left their values, which spares a copy.

use super::{Lanes, ROOM, Register};
use crate::space::neighbours::{ColumnIndex, Found, SLACK};

const _: () = assert!(ROOM <= SLACK);

const NO_ALIAS: usize = usize::MAX;

/// They hold for as long as nothing is added to the finds.
#[derive(Default)]
pub struct Aliases {
    /// For each register from `first` on, where its column begins among the finds' lanes, if it is an alias.
    starts: Vec<usize>,
    first: Register,
    /// The find that is in lane 0.
    pub find: usize,
}

impl Aliases {
    pub fn new(aliased: &[(Register, ColumnIndex)], found: &Found) -> Self {
        let registers = || aliased.iter().map(|(register, _)| *register);
        let Some((first, last)) = registers().min().zip(registers().max()) else {
            return Self::default();
        };
        let mut starts = vec![NO_ALIAS; last + 1 - first];
        for (register, column) in aliased {
            starts[register - first] = found.start_of(*column);
        }
        Self { starts, first, find: 0 }
    }

    #[inline(always)]
    pub fn read<'a>(
        &self,
        register: Register,
        registers: &'a [Lanes],
        finds: &'a [u32],
    ) -> &'a [u32; ROOM] {
        match self.starts.get(register.wrapping_sub(self.first)) {
            None | Some(&NO_ALIAS) => &registers[register].0,
            Some(start) => finds[start + self.find..].first_chunk().expect("the finds have slack"),
        }
    }
}
