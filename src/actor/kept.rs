//! The components of an actor that rests between two ticks, and the locals that they keep.

use super::Batch;
use crate::lang::{Cell, Datum, Local, TermId};

pub struct Component {
    pub term: TermId,
    /// Those that it still needs.
    pub locals: Vec<(Local, Datum)>,
}

impl Batch<'_> {
    /// From the left.
    pub fn components(&self, row: usize) -> Vec<Component> {
        let program = &self.automaton.program;
        let component = |(term, slot)| {
            let kept = |local: &Local| {
                let cell = Cell::Kept(slot, *local);
                let lane = |lane| self.controls.lane(cell, lane, row);
                (*local, Datum::from_lanes(program.local_type(*local), lane))
            };
            Component { term, locals: program.info(term).free.iter().map(kept).collect() }
        };
        let state = self.automaton.state(self.controls.state(row));
        state.unfolded.config.components().into_iter().map(component).collect()
    }
}
