//! What actors' devices keep from tick to tick. An actor whose devices keep nothing has no entry.

use super::{Memory, Population, Route};
use crate::atlas::Atlas;
use crate::base::archive::Saver;
use crate::base::math::Key;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

/// One device of one actor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct DeviceKey {
    /// By its id, which unlike its row never changes.
    pub actor: u32,
    pub serial: u32,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Impressions {
    /// What each cell of a lagging nose held in the last tick.
    pub noses: BTreeMap<DeviceKey, Vec<f32>>,
    pub memories: BTreeMap<DeviceKey, Memory>,
    pub routes: BTreeMap<DeviceKey, Route>,
    pub atlases: BTreeMap<DeviceKey, Atlas>,
}

impl Impressions {
    pub fn is_empty(&self) -> bool {
        self.noses.is_empty()
            && self.memories.is_empty()
            && self.routes.is_empty()
            && self.atlases.is_empty()
    }

    /// Must come before the sort, which removes them.
    pub fn forget_the_dying(&mut self, populations: &[Population]) {
        if self.is_empty() {
            return;
        }
        for population in populations {
            for actor in population.dying.iter().map(|row| population.ids[*row as usize]) {
                let own = DeviceKey { actor, serial: 0 }..=DeviceKey { actor, serial: u32::MAX };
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

fn hashes<T: Serialize>(
    device: &str,
    states: &BTreeMap<DeviceKey, T>,
) -> impl Iterator<Item = Key> {
    let seed = xxh3_64(device.as_bytes());
    states.iter().map(move |entry| {
        let mut saver = Saver::default();
        saver.put(&entry);
        Key::from_bits(xxh3_64_with_seed(&saver.0, seed))
    })
}
