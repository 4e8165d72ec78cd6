//! Parting a tile's actors.

use super::kernel::{Selection, WIDTH};

/// The actors whose value is the one wanted.
pub fn those_with(values: &[u32], wanted: u32, actors: impl Iterator<Item = u16>) -> Selection {
    if values.iter().fold(0, |odd, value| odd | (value ^ wanted)) == 0 {
        return actors.take(values.len()).collect();
    }
    let mut chosen = [0; WIDTH];
    let mut len = 0;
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
