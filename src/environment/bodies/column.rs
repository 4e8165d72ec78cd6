//! One 32-bit value for each actor of a kind.

/// A column whose rows all hold one value takes no memory, and no time to reorder.
#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
pub struct Column {
    /// Empty, or a value for every row.
    values: Vec<u32>,
    common: u32,
}

impl Column {
    pub fn filled(common: u32) -> Self {
        Self { values: Vec::new(), common }
    }

    /// With these rows, of which there is at least one.
    pub fn of(values: &[u32]) -> Self {
        match values.iter().all(|value| *value == values[0]) {
            true => Self::filled(values[0]),
            false => Self { values: values.to_vec(), common: 0 },
        }
    }

    #[inline(always)]
    pub fn get(&self, row: usize) -> u32 {
        self.values.get(row).copied().unwrap_or(self.common)
    }

    #[inline(always)]
    pub fn number(&self, row: usize) -> f32 {
        f32::from_bits(self.get(row))
    }

    /// The value of every row, if the column is known to have only one.
    pub fn common(&self) -> Option<u32> {
        self.values.is_empty().then_some(self.common)
    }

    /// The values, and what stands for any row beyond them.
    pub fn parts(&self) -> (&[u32], u32) {
        (&self.values, self.common)
    }

    pub fn copy_to(&self, first_row: usize, out: &mut [u32]) {
        match self.values.get(first_row..first_row + out.len()) {
            Some(values) => out.copy_from_slice(values),
            None => out.fill(self.common),
        }
    }

    /// A value for each of the `rows`, to write to.
    pub fn spread(&mut self, rows: usize) -> &mut [u32] {
        self.values.resize(rows, self.common);
        &mut self.values
    }

    pub fn write(&mut self, first_row: usize, values: &[u32], rows: usize) {
        if !self.values.is_empty() || values.iter().any(|value| *value != self.common) {
            self.spread(rows)[first_row..first_row + values.len()].copy_from_slice(values);
        }
    }

    /// Adds rows to a column of `rows`.
    pub fn extend(&mut self, values: impl Iterator<Item = u32> + Clone, rows: usize) {
        if let (0, Some(first)) = (rows, values.clone().next()) {
            *self = Self::filled(first);
        }
        if !self.values.is_empty() || values.clone().any(|value| value != self.common) {
            self.spread(rows);
            self.values.extend(values);
        }
    }

    /// Adds so many rows of another column likewise.
    pub fn append(&mut self, other: &Self, more: usize, rows: usize) {
        if rows == 0 || other.common().is_none() || other.common() != self.common() {
            self.extend((0..more).map(|row| other.get(row)), rows);
        }
    }

    pub fn remove(&mut self, rows: std::ops::Range<usize>) {
        if !self.values.is_empty() {
            self.values.drain(rows);
        }
    }

    /// With these rows alone, of which there is at least one.
    pub fn picked(&self, rows: &[u32]) -> Self {
        if self.values.is_empty() {
            return self.clone();
        }
        let mut picked =
            Self { values: rows.iter().map(|row| self.values[*row as usize]).collect(), common: 0 };
        picked.collapse();
        picked
    }

    /// The values, if it keeps one for each row.
    pub fn varying(&mut self) -> Option<&mut [u32]> {
        Some(&mut self.values[..]).filter(|values| !values.is_empty())
    }

    pub fn update(&mut self, mut change: impl FnMut(u32) -> u32) {
        if self.values.is_empty() {
            self.common = change(self.common);
        }
        self.values.iter_mut().for_each(|value| *value = change(*value));
    }

    /// Whether it can be a column of so many rows.
    pub fn fits(&self, rows: usize) -> bool {
        self.values.is_empty() || self.values.len() == rows
    }

    pub fn mapped(&self, change: impl FnMut(u32) -> u32) -> Self {
        let mut mapped = self.clone();
        mapped.update(change);
        mapped
    }

    /// The values to reorder, unless all rows hold the same.
    pub fn differing(&mut self) -> Option<&mut Vec<u32>> {
        self.collapse();
        Some(&mut self.values).filter(|values| !values.is_empty())
    }

    /// Notices if all rows have come to hold one value.
    pub fn collapse(&mut self) {
        if let Some(&first) = self.values.first()
            && self.values.iter().all(|value| *value == first)
        {
            self.common = first;
            self.values.clear();
        }
    }
}

/// New values for runs of rows, in columns that a `Target` names.
#[derive(Debug)]
pub struct Patches<Target> {
    /// A column, a first row, and where the values end.
    heads: Vec<(Target, usize, usize)>,
    values: Vec<u32>,
}

impl<Target> Default for Patches<Target> {
    fn default() -> Self {
        Self { heads: Vec::new(), values: Vec::new() }
    }
}

impl<Target: Copy> Patches<Target> {
    pub fn clear(&mut self) {
        self.heads.clear();
        self.values.clear();
    }

    pub fn push(&mut self, target: Target, first_row: usize, values: &[u32]) {
        self.values.extend_from_slice(values);
        self.heads.push((target, first_row, self.values.len()));
    }

    pub fn iter(&self) -> impl Iterator<Item = (Target, usize, &[u32])> {
        let mut start = 0;
        self.heads.iter().map(move |&(target, row, end)| {
            (target, row, &self.values[std::mem::replace(&mut start, end)..end])
        })
    }
}
