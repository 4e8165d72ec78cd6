//! The environment's part of the state hash.
//!
//! Each actor, chunk, tile and filament is hashed apart, with references as ids, and those hashes are
//! added up. So neither their order nor the way that they are shared out can change the whole.

use super::bodies::population::{BODY_COLUMNS, VARS};
use super::{Column, Environment, Handle, Population, View};
use crate::base::math::Key;
use crate::lang::Type;
use crate::scent::Airborne;
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

/// The sum of a hash for each of many things.
pub fn sum_of_hashes(hashes: impl IntoIterator<Item = Key>) -> u64 {
    hashes.into_iter().map(Key::bits).fold(0, u64::wrapping_add)
}

fn hash_of(parts: impl IntoIterator<Item = u32>) -> Key {
    parts.into_iter().fold(Key::from_bits(0), |hash, part| hash.with(part.into()))
}

impl Environment {
    /// Gives this rank's part of each sum. What is no sum goes to the hasher.
    pub fn digest(&self, hasher: &mut Xxh3) -> Vec<u64> {
        let view = self.view();
        hasher.update(&self.now.to_le_bytes());
        hasher.update(&self.ids_used.to_le_bytes());
        self.moving_solids.digest(hasher);
        for links in &self.links {
            let hashes = links.pairs().map(|pair| hash_of(<[u32; 2]>::from(pair)));
            hasher.update(&sum_of_hashes(hashes).to_le_bytes());
        }
        let mut sums: Vec<_> = self.populations.iter().map(|it| it.digest(view)).collect();
        sums.extend(self.air.scents.iter().map(Airborne::digest));
        sums.extend(self.layers.iter().map(|layer| layer.digest(hasher)));
        let intakes = self.air.intakes.iter().map(|&((id, scent), it)| [id, scent, it.to_bits()]);
        sums.push(sum_of_hashes(intakes.map(hash_of)));
        let catches = self.catches.iter().map(|(winner, prey)| [*winner, *prey]);
        sums.push(sum_of_hashes(catches.map(|pair| hash_of(pair.map(|it| view.id_or_nobody(it))))));
        // The order of one actor's messages is part of the state.
        sums.push(sum_of_hashes(self.inboxes.by_recipient().map(|inbox| {
            let messages =
                inbox.map(|message| message.renamed(view, |it| view.id_or_nobody(Handle(it))));
            hash_of(messages.flat_map(|message| {
                [message.to.0, message.signal, message.sender.0, message.loudness.to_bits()]
                    .into_iter()
                    .chain(message.value)
            }))
        })));
        sums
    }
}

impl Population {
    fn digest(&self, view: View<'_>) -> u64 {
        let start = |(row, id): (usize, &u32)| hash_of([*id, u32::from(row < self.living)]);
        let mut hashes: Vec<_> =
            self.ids[..self.own_rows()].iter().enumerate().map(start).collect();
        for axis in &self.positions.0 {
            for (hash, coordinate) in hashes.iter_mut().zip(axis) {
                *hash = hash.with(coordinate.to_bits());
            }
        }
        for (name, columns) in BODY_COLUMNS {
            for (lane, column) in (0..).zip(&self.columns[columns]) {
                mix_in(&mut hashes, xxh3_64(name.as_bytes()) ^ lane, column, |bits| bits);
            }
        }
        for (var, (ty, _)) in self.info.vars.iter().enumerate() {
            for lane in self.var_lanes[var]..self.var_lanes[var + 1] {
                let column = &self.columns[VARS + lane];
                match ty {
                    Type::Actor => {
                        mix_in(&mut hashes, lane as u64, column, |it| view.id_or_nobody(Handle(it)))
                    }
                    _ => mix_in(&mut hashes, lane as u64, column, |bits| bits),
                }
            }
        }
        sum_of_hashes(hashes)
    }
}

/// A zero leaves a hash as it is. So an unused column costs nothing, and adding one changes no hash.
fn mix_in(hashes: &mut [Key], label: u64, column: &Column, read: impl Fn(u32) -> u32) {
    if column.common().map(&read) == Some(0) {
        return;
    }
    for (row, hash) in hashes.iter_mut().enumerate() {
        let bits = read(column.get(row));
        *hash = if bits == 0 { *hash } else { hash.with(label << 32 | u64::from(bits)) };
    }
}
