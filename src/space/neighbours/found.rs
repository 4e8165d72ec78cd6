//! What searches have found, a column for each thing that is known of it.

use super::SLACK;
use super::shelf::Shelf;
use glam::Vec3;

/// The columns that come before the cargo.
const CARGO: usize = 4;

/// A column by its place: the names, then the three parts of the offsets, then any cargo.
#[derive(Clone, Copy)]
pub struct Column(usize);

impl Column {
    /// It holds the bits of each `f32`.
    pub fn offset(axis: usize) -> Self {
        Self(1 + axis)
    }

    /// Values of the points that were picked out along with them, by [`super::Searches::run`].
    pub fn cargo(index: usize) -> Self {
        Self(CARGO + index)
    }
}

#[derive(Default)]
pub struct Found {
    shelf: Shelf<u32>,
    pub len: usize,
}

/// The columns that a search writes, all of one length.
pub(super) struct Columns<'a, const AXES: usize, const CARGO: usize> {
    pub names: &'a mut [u32],
    pub offsets: [&'a mut [u32]; AXES],
    pub cargo: [&'a mut [u32]; CARGO],
}

impl Found {
    #[inline]
    pub fn column(&self, Column(place): Column) -> &[u32] {
        self.shelf.column(place)
    }

    /// All the columns, end to end.
    #[inline(always)]
    pub fn lanes(&self) -> &[u32] {
        self.shelf.all()
    }

    /// Where a column begins among [`Self::lanes`], until there are more finds.
    pub fn start_of(&self, Column(place): Column) -> usize {
        self.shelf.start_of(place)
    }

    pub fn names(&self) -> &[u32] {
        self.column(Column(0))
    }

    pub fn push(&mut self, name: u32, offset: Vec3) {
        let mut next = self.shelf.open(CARGO, self.len + 1 + SLACK);
        for value in [name, offset.x.to_bits(), offset.y.to_bits(), offset.z.to_bits()] {
            next()[self.len] = value;
        }
        self.len += 1;
    }

    /// Takes out everything from `start` on.
    pub fn split_off(&mut self, start: usize) -> Vec<(u32, Vec3)> {
        let (names, [x, y, z]) =
            (self.names(), [0, 1, 2].map(|axis| self.column(Column::offset(axis))));
        let offset = |at: usize| Vec3::from_array([x[at], y[at], z[at]].map(f32::from_bits));
        let taken = (start..self.len).map(|at| (names[at], offset(at))).collect();
        self.len = start;
        taken
    }

    /// With room for `more` finds.
    #[inline(always)]
    pub(super) fn columns_mut<const AXES: usize, const LADEN: usize>(
        &mut self,
        more: usize,
    ) -> Columns<'_, AXES, LADEN> {
        let mut next = self.shelf.open(CARGO + LADEN, self.len + more + SLACK);
        let (names, offsets) = (next(), std::array::from_fn(|_| next()));
        (AXES..3).for_each(|_| _ = next());
        Columns { names, offsets, cargo: std::array::from_fn(|_| next()) }
    }
}
