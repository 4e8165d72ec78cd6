//! Columns of one length in one allocation, laid out for vectors.

/// The words of a cache line. Each column starts on one, so that a vector's load never touches two.
const LINE: usize = 16;

#[derive(Default)]
pub struct AlignedColumns<T> {
    /// One column after another, from `start` on.
    lanes: Vec<T>,
    start: usize,
    columns: usize,
    /// The length of a column.
    room: usize,
}

impl<T: Copy + Default> AlignedColumns<T> {
    #[inline(always)]
    pub fn column(&self, place: usize) -> &[T] {
        &self.lanes[self.start_of(place)..][..self.room]
    }

    #[inline(always)]
    pub fn all(&self) -> &[T] {
        &self.lanes
    }

    #[inline(always)]
    pub fn start_of(&self, place: usize) -> usize {
        self.start + place * self.room
    }

    /// Makes room for so many columns of at least this length. Each call of the result gives the next.
    #[inline(always)]
    pub fn open<'a>(&'a mut self, columns: usize, length: usize) -> impl FnMut() -> &'a mut [T] {
        if (length > self.room) | (columns > self.columns) {
            self.grow(columns, length);
        }
        let room = self.room;
        let mut rest = &mut self.lanes[self.start..];
        move || {
            let column;
            (column, rest) = std::mem::take(&mut rest).split_at_mut(room);
            column
        }
    }

    #[cold]
    fn grow(&mut self, columns: usize, length: usize) {
        // An odd number of lines apart, the columns do not compete for places in the cache.
        let room =
            if length > self.room { (length.div_ceil(LINE) * 2 + 1) * LINE } else { self.room };
        let columns = columns.max(self.columns);
        let mut lanes = vec![T::default(); columns * room + LINE];
        let start = lanes.as_ptr().align_offset(4 * LINE).min(LINE);
        for (index, column) in lanes[start..].chunks_mut(room).take(self.columns).enumerate() {
            column[..self.room].copy_from_slice(self.column(index));
        }
        *self = Self { lanes, start, columns, room };
    }
}
