//! Expressions compiled to be worked out for every actor of a kind, as a metric asks.

use super::Scratch;
use super::kernel::{Compiler, Kernel, Machine, WIDTH};
use crate::environment::View;
use crate::lang::precision::MOST_LANES;
use crate::lang::{Cell, Expr, Precision};
use std::ops::Range;
use std::sync::Arc;

pub const ROWS_AT_ONCE: usize = WIDTH;

const IN_ORDER: [u16; WIDTH] = {
    let mut places = [0; WIDTH];
    let mut place = 0;
    while place < WIDTH {
        places[place] = place as u16;
        place += 1;
    }
    places
};

/// In its expressions `Me` is the actor, and `Cell::Var` is an input.
pub struct Formula(Kernel);

impl Formula {
    pub fn compile(exprs: impl IntoIterator<Item = (Arc<Expr>, Precision)>, planar: bool) -> Self {
        let place = |cell, lane| match cell {
            Cell::Var(input) => input * MOST_LANES + lane,
            _ => unreachable!("{cell:?} is not an input"),
        };
        Self(Compiler::new(&place, planar).compile(exprs))
    }

    /// A column for each lane of each expression, unless one of the rows has a fault.
    pub fn run<'a>(
        &self,
        view: View<'_>,
        kind: usize,
        rows: Range<usize>,
        scratch: &'a mut Scratch,
    ) -> Option<Vec<&'a [u32]>> {
        let Scratch { reports, tile, registers, .. } = scratch;
        tile.begin(rows.start);
        let selection = &IN_ORDER[..rows.len()];
        Machine { view, kind, tile, selection, reports, registers }.run(&self.0).ok()?;
        Some(self.0.outputs.iter().map(|output| &registers[*output][..rows.len()]).collect())
    }
}

impl Scratch {
    /// One lane of a [`Formula`]'s input, with a value for each row.
    pub fn input_mut(&mut self, input: usize, lane: usize) -> &mut [u32] {
        &mut self.tile.cell_mut(input * MOST_LANES + lane)[..]
    }
}
