//! Moving the rows of columns into a new order.

use crate::base::pool::Pool;

const CHUNK: usize = 8192;
/// Columns of lanes that move together with one of coordinates. More take more spare memory, and
/// fewer make the workers meet more often.
const TOGETHER: usize = 3;

/// Working memory, kept from one use to the next.
#[derive(Default)]
pub struct Reorderer {
    lanes: [Vec<u32>; TOGETHER],
    coordinates: Vec<f64>,
}

impl Reorderer {
    /// In each column, row `i` becomes what row `order[i]` was.
    pub fn reorder<'a>(
        &mut self,
        order: &[u32],
        lanes: impl IntoIterator<Item = &'a mut Vec<u32>>,
        coordinates: &mut [Vec<f64>],
        pool: &Pool,
    ) {
        if order.len() <= CHUNK {
            lanes.into_iter().for_each(|column| reorder_whole(order, &mut self.lanes[0], column));
            coordinates.iter_mut().for_each(|it| reorder_whole(order, &mut self.coordinates, it));
            return;
        }
        let mut lanes = lanes.into_iter();
        let mut coordinates = coordinates.iter_mut();
        loop {
            let mut narrow: Vec<_> = self.lanes.iter_mut().zip(lanes.by_ref()).collect();
            let mut wide = coordinates.next().map(|column| (&mut self.coordinates, column));
            if narrow.is_empty() && wide.is_none() {
                return;
            }
            let mut narrow_parts: Vec<_> = narrow.iter_mut().map(|it| parts(it, order)).collect();
            let mut wide_parts = wide.as_mut().map(|pair| parts(pair, order));
            let tasks = order.chunks(CHUNK).map(|order| {
                let narrow: Vec<_> = narrow_parts.iter_mut().filter_map(Iterator::next).collect();
                (order, narrow, wide_parts.as_mut().and_then(Iterator::next))
            });
            pool.map(tasks, |(order, narrow, wide)| {
                narrow.into_iter().for_each(|part| gather(order, part));
                wide.into_iter().for_each(|part| gather(order, part));
            });
            drop((narrow_parts, wide_parts));
            narrow.into_iter().for_each(|(new, old)| std::mem::swap(new, old));
            wide.into_iter().for_each(|(new, old)| std::mem::swap(new, old));
        }
    }
}

/// A column that is too short to share out.
fn reorder_whole<T: Copy + Default>(order: &[u32], spare: &mut Vec<T>, column: &mut Vec<T>) {
    spare.resize(order.len(), T::default());
    gather(order, (spare, column));
    std::mem::swap(spare, column);
}

/// A chunk of a new column, and the whole of the old one.
type Part<'a, T> = (&'a mut [T], &'a [T]);

fn parts<'a, T: Copy + Default>(
    (new, old): &'a mut (&mut Vec<T>, &mut Vec<T>),
    order: &[u32],
) -> impl Iterator<Item = Part<'a, T>> + use<'a, T> {
    new.resize(order.len(), T::default());
    let old = &old[..];
    new.chunks_mut(CHUNK).map(move |chunk| (chunk, old))
}

fn gather<T: Copy>(order: &[u32], (new, old): Part<'_, T>) {
    let (blocks, rest) = new.as_chunks_mut::<4>();
    let (rows, other_rows) = order.as_chunks::<4>();
    blocks.iter_mut().zip(rows).for_each(|(block, rows)| *block = rows.map(|it| old[it as usize]));
    rest.iter_mut().zip(other_rows).for_each(|(value, row)| *value = old[*row as usize]);
}
