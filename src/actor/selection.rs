//! Parting a tile's actors, and writing back what was worked out for some of them.

use super::kernel::{Selection, WIDTH, as_run};

/// The actors whose value is the one wanted.
pub fn those_with(values: &[u32], wanted: u32, actors: impl Iterator<Item = u16>) -> Selection {
    if values.iter().fold(0, |odd, value| odd | (value ^ wanted)) == 0 {
        return actors.take(values.len()).collect();
    }
    let (mut chosen, mut len) = ([0; WIDTH], 0);
    for (value, actor) in values.iter().zip(actors) {
        chosen[len % WIDTH] = actor;
        len += usize::from(*value == wanted);
    }
    chosen[..len].to_vec()
}

pub fn keep_others(values: &mut Vec<u32>, unwanted: u32) {
    let mut len = 0;
    if values.iter().fold(0, |odd, value| odd | (value ^ unwanted)) != 0 {
        for index in 0..values.len() {
            values[len] = values[index];
            len += usize::from(values[len] != unwanted);
        }
    }
    values.truncate(len);
}

/// Gives the selection's k-th actor the k-th value.
pub fn scatter(values: &[u32; WIDTH], selection: &[u16], cell: &mut [u32; WIDTH]) {
    match as_run(selection) {
        Some(run) => cell[run].copy_from_slice(&values[..selection.len()]),
        None => selection
            .iter()
            .zip(values)
            .for_each(|(actor, it)| cell[usize::from(*actor) % WIDTH] = *it),
    }
}
