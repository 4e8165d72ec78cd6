//! The chunks that a piece may reach, found by halving its box, so the cost follows its surface.

use super::flatten::{Piece, Pieces};
use super::paint::{TRIM, block};
use crate::base::limits;
use crate::space::chunk::{self, EDGE};
use crate::space::{Bounds, World};
use glam::{DVec3, IVec3};

pub struct Survey<'a> {
    world: World,
    pieces: &'a Pieces,
    chunks: usize,
    tests: usize,
}

impl<'a> Survey<'a> {
    pub fn new(world: World, pieces: &'a Pieces) -> Self {
        Self { world, pieces, chunks: 0, tests: 0 }
    }

    /// Reports each chunk, with the whole periods that lead from it to the piece in a wrapped
    /// world. `None` is past a limit, counting the pieces before this one.
    pub fn chunks_of(
        &mut self,
        piece: &Piece,
        report: &mut impl FnMut(IVec3, DVec3),
    ) -> Option<()> {
        let mut bounds = piece.primitive.bounds.grown(DVec3::splat(TRIM));
        if self.world.planar {
            bounds.low.z = bounds.low.z.max(0.0);
            bounds.high.z = bounds.high.z.min(0.0);
        }
        let Some(period) = self.world.voxel_period() else {
            return self.copy(piece, bounds, DVec3::ZERO, report);
        };
        let first = period.laps(bounds.low).floor();
        let last = period.laps(bounds.high).floor();
        for lap in chunk::coordinates(IVec3::ZERO, (last - first).as_ivec3()) {
            let shift = (first + lap.as_dvec3()) * period.cells().as_dvec3();
            self.copy(piece, bounds.moved(-shift), shift, report)?;
        }
        Some(())
    }

    fn copy(
        &mut self,
        piece: &Piece,
        mut bounds: Bounds,
        shift: DVec3,
        report: &mut impl FnMut(IVec3, DVec3),
    ) -> Option<()> {
        self.spend(1)?;
        bounds = Bounds { low: bounds.low.floor(), high: bounds.high.floor() };
        if let Some(voxels) = self.world.voxels() {
            bounds =
                bounds.intersection(Bounds { low: DVec3::ZERO, high: voxels.as_dvec3() - 1.0 });
        }
        if bounds.is_empty() {
            return Some(());
        }
        if bounds.low.abs().max(bounds.high.abs()).max_element()
            > f64::from(limits::VOXEL_COORDINATE)
        {
            return None;
        }
        let mut blocks = vec![(
            chunk::holding(bounds.low.as_ivec3()),
            chunk::holding(bounds.high.as_ivec3()),
            false,
        )];
        while let Some((low, high, is_in_solid)) = blocks.pop() {
            // The parts of a block that is all solid need no test, which for a mesh is a costly one.
            let block = self.block(low, high).moved(shift);
            let is_solid = is_in_solid || (piece.is_whole() && piece.primitive.swallows(block));
            if is_solid {
                self.spend(1)?;
            } else if !self.reaches(piece, block)? {
                continue;
            }
            if low == high {
                self.chunks += 1;
                report(low, shift);
                continue;
            }
            let axis = (high - low).max_position();
            let mut lower_end = high;
            let mut upper_start = low;
            lower_end[axis] = (low[axis] + high[axis]) >> 1;
            upper_start[axis] = lower_end[axis] + 1;
            blocks.extend([(upper_start, high, is_solid), (low, lower_end, is_solid)]);
        }
        Some(())
    }

    fn block(&self, low: IVec3, high: IVec3) -> Bounds {
        let mut top = high * EDGE + (EDGE - 1);
        if self.world.planar {
            top.z = 0;
        }
        block((low * EDGE).as_dvec3(), top.as_dvec3(), self.world.planar)
    }

    fn reaches(&mut self, piece: &Piece, block: Bounds) -> Option<bool> {
        let mut tests = 1;
        let mut cutters = self.pieces.cutters_of(piece).inspect(|_| tests += 1);
        let reaches = piece.primitive.meets(block)
            && !cutters.any(|cutter| cutter.is_whole() && cutter.primitive.swallows(block));
        drop(cutters);
        self.spend(tests).map(|()| reaches)
    }

    fn spend(&mut self, tests: usize) -> Option<()> {
        self.tests += tests;
        (self.chunks <= limits::SOLID_CHUNKS && !self.is_spent()).then_some(())
    }

    pub fn is_spent(&self) -> bool {
        self.tests > limits::SCAN_TESTS
    }
}
