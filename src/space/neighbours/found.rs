//! What searches have found, a column for each thing that is known of it.

use super::SLACK;
use super::aligned_columns::AlignedColumns;
use glam::Vec3;

/// The columns that come before the fields.
const FIRST_FIELD: usize = 4;

/// A column by its place: the handles, then the three parts of the offsets, then any fields.
#[derive(Clone, Copy)]
pub struct ColumnIndex(usize);

impl ColumnIndex {
    /// It holds the bits of each `f32`.
    pub fn offset(axis: usize) -> Self {
        Self(1 + axis)
    }

    /// Values of the points that were picked out along with them, by [`super::Searches::run`].
    pub fn field(index: usize) -> Self {
        Self(FIRST_FIELD + index)
    }
}

#[derive(Default)]
pub struct Found {
    aligned: AlignedColumns<u32>,
    pub len: usize,
}

/// The columns that a search writes, all of one length.
pub(super) struct Columns<'a, const AXES: usize, const FIELDS: usize> {
    pub handles: &'a mut [u32],
    pub offsets: [&'a mut [u32]; AXES],
    pub fields: [&'a mut [u32]; FIELDS],
}

impl Found {
    #[inline]
    pub fn column(&self, ColumnIndex(place): ColumnIndex) -> &[u32] {
        self.aligned.column(place)
    }

    /// All the columns, end to end.
    #[inline(always)]
    pub fn lanes(&self) -> &[u32] {
        self.aligned.all()
    }

    /// Where a column begins among [`Self::lanes`], until there are more finds.
    pub fn start_of(&self, ColumnIndex(place): ColumnIndex) -> usize {
        self.aligned.start_of(place)
    }

    pub fn handles(&self) -> &[u32] {
        self.column(ColumnIndex(0))
    }

    pub fn push(&mut self, handle: u32, offset: Vec3) {
        let mut next = self.aligned.open(FIRST_FIELD, self.len + 1 + SLACK);
        for value in [handle, offset.x.to_bits(), offset.y.to_bits(), offset.z.to_bits()] {
            next()[self.len] = value;
        }
        self.len += 1;
    }

    /// Adds so many handles that rise evenly, each with no offset.
    #[inline]
    pub fn push_evenly(&mut self, first: u32, step: u32, count: usize) {
        let places = self.len..self.len + count;
        let mut next = self.aligned.open(FIRST_FIELD, places.end + SLACK);
        next()[places.clone()]
            .iter_mut()
            .zip(0..)
            .for_each(|(handle, n)| *handle = first + n * step);
        (0..3).for_each(|_| next()[places.clone()].fill(0));
        self.len = places.end;
    }

    /// Takes out everything from `start` on.
    pub fn split_off(&mut self, start: usize) -> Vec<(u32, Vec3)> {
        self.drain(start).collect()
    }

    #[inline]
    pub fn drain(&mut self, start: usize) -> impl ExactSizeIterator<Item = (u32, Vec3)> {
        let places = start..std::mem::replace(&mut self.len, start);
        let [handles, x, y, z] =
            [0, 1, 2, 3].map(|it| &self.column(ColumnIndex(it))[places.clone()]);
        let number = f32::from_bits;
        let offsets = x
            .iter()
            .zip(y)
            .zip(z)
            .map(move |((x, y), z)| Vec3::new(number(*x), number(*y), number(*z)));
        handles.iter().copied().zip(offsets)
    }

    /// With room for `more` finds.
    #[inline(always)]
    pub(super) fn columns_mut<const AXES: usize, const FIELDS: usize>(
        &mut self,
        more: usize,
    ) -> Columns<'_, AXES, FIELDS> {
        let mut next = self.aligned.open(FIRST_FIELD + FIELDS, self.len + more + SLACK);
        let handles = next();
        let offsets = std::array::from_fn(|_| next());
        (AXES..3).for_each(|_| _ = next());
        Columns { handles, offsets, fields: std::array::from_fn(|_| next()) }
    }
}
