//! Cutting searches into query groups: those in a row that reach the same cells of every source.

use super::grid::Window;
use super::{PointSet, Searches};

/// Working memory, kept from one use to the next.
#[derive(Default)]
pub struct QueryGroups {
    /// The search after each query group's last.
    pub ends: Vec<u32>,
    /// For each source and each axis, the first cell of every search and then the last.
    spans: Vec<f64>,
    searches: usize,
}

impl QueryGroups {
    /// None of its loops has a branch to guess wrongly.
    #[inline(always)]
    pub fn cut<const AXES: usize>(&mut self, sources: &[PointSet<'_>], searches: &Searches<'_>) {
        let count = searches.radii.len();
        self.searches = count;
        self.spans.resize(self.spans.len().max(2 * AXES * sources.len() * count), 0.0);
        // At first it holds, for each search, whether the next one differs.
        self.ends.clear();
        self.ends.resize(count, 0);
        let ends = &mut self.ends[..];
        let mut spans = self.spans.chunks_exact_mut(2 * count);
        for source in sources {
            for (axis, spans) in (0..AXES).zip(&mut spans) {
                let ruler = source.grid.ruler(axis);
                let (firsts, lasts) = spans.split_at_mut(count);
                let asked = searches.centres[axis].iter().zip(searches.radii);
                for ((first, last), (centre, radius)) in
                    firsts.iter_mut().zip(&mut *lasts).zip(asked)
                {
                    [*first, *last] = ruler.span(*centre, f32::from_bits(*radius));
                }
                let own = firsts.iter().zip(&*lasts);
                let next = firsts[1..].iter().zip(&lasts[1..]);
                for (differs, (own, next)) in ends.iter_mut().zip(own.zip(next)) {
                    *differs |= u32::from((own.0 != next.0) | (own.1 != next.1));
                }
            }
        }
        ends[count - 1] = 1;
        let mut query_groups = 0;
        for index in 0..count {
            let is_last = ends[index];
            ends[query_groups] = index as u32 + 1;
            query_groups += is_last as usize;
        }
        self.ends.truncate(query_groups);
    }

    #[inline(always)]
    pub fn window<const AXES: usize>(&self, source: usize, search: usize) -> Window {
        let mut window = Window::default();
        for (index, end) in window.as_flattened_mut()[..2 * AXES].iter_mut().enumerate() {
            *end = self.spans[(2 * AXES * source + index) * self.searches + search];
        }
        window
    }
}
