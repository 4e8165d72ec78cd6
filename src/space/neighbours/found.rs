//! What searches have found, a column for each thing that is known of it.

use super::BLOCK;
use glam::Vec3;

/// The lanes of a cache line. Each column starts on one, so that a vector's load never touches two.
const LINE: usize = 16;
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

/// The columns run at least a block past `len`.
#[derive(Default)]
pub struct Found {
    /// One column after another, from `start` on.
    lanes: Vec<u32>,
    start: usize,
    columns: usize,
    /// The length of a column.
    room: usize,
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
        &self.lanes[self.start + place * self.room..][..self.room]
    }

    pub fn names(&self) -> &[u32] {
        self.column(Column(0))
    }

    pub fn push(&mut self, name: u32, offset: Vec3) {
        self.make_room(1, 0);
        let values = [name, offset.x.to_bits(), offset.y.to_bits(), offset.z.to_bits()].into_iter();
        for (column, value) in values.enumerate() {
            self.lanes[self.start + column * self.room + self.len] = value;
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
        self.make_room(more, LADEN);
        let (room, mut rest) = (self.room, &mut self.lanes[self.start..]);
        let mut next = || {
            let column;
            (column, rest) = std::mem::take(&mut rest).split_at_mut(room);
            column
        };
        let (names, offsets) = (next(), std::array::from_fn(|_| next()));
        (AXES..3).for_each(|_| _ = next());
        Columns { names, offsets, cargo: std::array::from_fn(|_| next()) }
    }

    #[inline(always)]
    fn make_room(&mut self, more: usize, cargo: usize) {
        if (self.len + more + BLOCK > self.room) | (CARGO + cargo > self.columns) {
            self.grow(self.len + more + BLOCK, CARGO + cargo);
        }
    }

    #[cold]
    fn grow(&mut self, needed: usize, columns: usize) {
        // An odd number of lines apart, the columns do not compete for places in the cache.
        let room =
            if needed > self.room { (needed.div_ceil(LINE) * 2 + 1) * LINE } else { self.room };
        let columns = columns.max(self.columns);
        let mut lanes = vec![0; columns * room + LINE];
        let start = lanes.as_ptr().align_offset(4 * LINE).min(LINE);
        for (index, column) in lanes[start..].chunks_mut(room).take(self.columns).enumerate() {
            column[..self.room].copy_from_slice(self.column(Column(index)));
        }
        *self = Self { lanes, start, columns, room, len: self.len };
    }
}
