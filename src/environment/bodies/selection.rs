//! Some of the actors of a tile, by their places in it.

use std::ops::Range;

/// The places, if they have no gap and are in order, as most do.
#[inline]
pub fn as_run(places: &[u16]) -> Option<Range<usize>> {
    let first = *places.first()?;
    if usize::from(places.last()?.wrapping_sub(first)) != places.len() - 1 {
        return None;
    }
    let (odd, _) = places
        .iter()
        .fold((0, first), |(odd, next), place| (odd | (place ^ next), next.wrapping_add(1)));
    (odd == 0).then(|| usize::from(first)..usize::from(first) + places.len())
}

pub fn fill(value: u32, places: &[u16], column: &mut [u32]) {
    match as_run(places) {
        Some(run) => column[run].fill(value),
        None => places.iter().for_each(|at| column[usize::from(*at)] = value),
    }
}

/// Gives the k-th of the places the k-th value.
pub fn scatter(values: &[u32], places: &[u16], column: &mut [u32]) {
    match as_run(places) {
        Some(run) => column[run].copy_from_slice(&values[..places.len()]),
        None => places.iter().zip(values).for_each(|(at, it)| column[usize::from(*at)] = *it),
    }
}
