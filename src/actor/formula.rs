//! Expressions compiled to be worked out for every actor of a kind, or for every voxel of a tile.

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

/// In its expressions `Me` is the actor, and a cell is an input: a var in 64 bits, or sensed in 32.
pub struct Formula(Kernel);

fn place(cell: Cell, lane: usize) -> usize {
    match cell {
        Cell::Var(input) | Cell::Sensed(input) => input * MOST_LANES + lane,
        Cell::Kept(..) => unreachable!("{cell:?} is not an input"),
    }
}

impl Formula {
    pub fn compile(exprs: impl IntoIterator<Item = (Arc<Expr>, Precision)>, planar: bool) -> Self {
        Self(Compiler::new(&place, planar).compile(exprs))
    }

    /// It can be run as for the first rows of any kind.
    pub fn for_voxels(exprs: &[Arc<Expr>], planar: bool) -> Self {
        let mut compiler = Compiler::new(&place, planar);
        compiler.is_for_voxels = true;
        Self(compiler.compile(exprs.iter().map(|expr| (expr.clone(), Precision::Single))))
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
