//! What actors' devices keep from tick to tick. An actor whose devices keep nothing has no entry.

use super::{Herd, Itinerary, Memory};
use crate::archive::Saver;
use crate::atlas::Atlas;
use crate::math::Key;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

/// One device of one actor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Organ {
    /// By its id, which unlike its row never changes.
    pub actor: u32,
    pub serial: u32,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Impressions {
    /// What each cell of a lagging nose held in the last tick.
    pub noses: BTreeMap<Organ, Vec<f32>>,
    pub memories: BTreeMap<Organ, Memory>,
    pub routes: BTreeMap<Organ, Itinerary>,
    pub atlases: BTreeMap<Organ, Atlas>,
}

impl Impressions {
    pub fn is_empty(&self) -> bool {
        self.noses.is_empty()
            && self.memories.is_empty()
            && self.routes.is_empty()
            && self.atlases.is_empty()
    }

    /// Must come before the census, which removes them.
    pub fn forget_the_dying(&mut self, herds: &[Herd]) {
        if self.is_empty() {
            return;
        }
        for herd in herds {
            for actor in herd.dying.iter().map(|row| herd.ids[*row as usize]) {
                let own = Organ { actor, serial: 0 }..=Organ { actor, serial: u32::MAX };
                self.noses.extract_if(own.clone(), |_, _| true).for_each(drop);
                self.routes.extract_if(own.clone(), |_, _| true).for_each(drop);
                self.atlases.extract_if(own.clone(), |_, _| true).for_each(drop);
                self.memories.extract_if(own, |_, _| true).for_each(drop);
            }
        }
    }

    /// Their part of the state hash.
    pub fn digest(&self) -> [u8; 8] {
        let hashes = hashes("olfaction", &self.noses)
            .chain(hashes("memory", &self.memories))
            .chain(hashes("planner", &self.routes))
            .chain(hashes("atlas", &self.atlases));
        super::sum_of_hashes(hashes)
    }
}

fn hashes<T: Serialize>(device: &str, states: &BTreeMap<Organ, T>) -> impl Iterator<Item = Key> {
    let seed = xxh3_64(device.as_bytes());
    states.iter().map(move |entry| {
        let mut saver = Saver::default();
        saver.put(&entry);
        Key::from_bits(xxh3_64_with_seed(&saver.0, seed))
    })
}
