//! One actor's occupancy map: the places that it has seen, in a short-term and a long-term store.

use crate::space::Period;
use glam::IVec3;
use serde::{Deserialize, Serialize};
use std::cmp::Reverse;

/// What a ray found in a voxel. Of two findings in one place at one time, the later listed stands.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Content {
    Free,
    /// By its kind.
    Body(u8),
    Solid,
}

/// The settings of a memory.
#[derive(Clone, Copy)]
pub struct Retention {
    /// Voxels along the edge of a place.
    pub grain: i32,
    pub short_term_ticks: f64,
    pub long_term_ticks: f64,
    /// How many take a place to the long-term store.
    pub sightings: u32,
    /// Places in each store.
    pub capacity: usize,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Place {
    coordinate: [i32; 3],
    pub content: Content,
    /// Where the content was found.
    voxel: IVec3,
    /// The tick of the last sighting.
    pub seen: u32,
    sightings: u32,
}

/// Both stores are one list in the order of the coordinates: a place's sightings say which it is in.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct OccupancyMap {
    grain: i32,
    places: Vec<Place>,
}

impl Retention {
    pub fn place_of(&self, voxel: IVec3) -> IVec3 {
        voxel.div_euclid(IVec3::splat(self.grain))
    }

    fn is_long_term(&self, place: &Place) -> bool {
        place.sightings >= self.sightings
    }

    /// It fades from 1 when the place is seen to 0 when it is forgotten.
    pub fn strength(&self, place: &Place, now: u64) -> f64 {
        let longer = self.long_term_ticks.max(self.short_term_ticks);
        let span = if self.is_long_term(place) { longer } else { self.short_term_ticks };
        1.0 - (now as f64 - f64::from(place.seen)) / span
    }
}

impl OccupancyMap {
    pub fn size(&self) -> usize {
        self.places.len()
    }

    /// A place that is not forgotten, with a number for it that is under [`Self::size`].
    pub fn recall(
        &self,
        coordinate: IVec3,
        retention: &Retention,
        now: u64,
    ) -> Option<(usize, &Place)> {
        let found =
            self.places.binary_search_by_key(&coordinate.to_array(), |each| each.coordinate);
        let (index, place) = found.ok().map(|index| (index, &self.places[index]))?;
        (self.grain == retention.grain && retention.strength(place, now) > 0.0)
            .then_some((index, place))
    }

    /// Takes in one glance, made from the voxel `home`.
    pub fn learn(
        &mut self,
        seen: &[(IVec3, Content)],
        home: IVec3,
        retention: &Retention,
        now: u64,
    ) {
        let has_same_grain = std::mem::replace(&mut self.grain, retention.grain) == retention.grain;
        self.places.retain(|place| has_same_grain && retention.strength(place, now) > 0.0);
        let mut findings: Vec<_> = (seen.iter())
            .map(|&(voxel, content)| {
                let coordinate = retention.place_of(voxel).to_array();
                Place { coordinate, content, voxel, seen: now as u32, sightings: 1 }
            })
            .collect();
        findings.sort_by_key(|finding| (finding.coordinate, Reverse(finding.content)));
        let known = self.places.len();
        for findings in findings.chunk_by(|a, b| a.coordinate == b.coordinate) {
            let mut latest = findings[0];
            let found = self.places[..known]
                .binary_search_by_key(&latest.coordinate, |each| each.coordinate);
            let Ok(index) = found else {
                self.places.push(latest);
                continue;
            };
            let before = self.places[index];
            // Air in another part of the place does not show that its solid has gone.
            if before.content == Content::Solid
                && findings.iter().all(|finding| finding.voxel != before.voxel)
            {
                latest.content = before.content;
                latest.voxel = before.voxel;
            }
            self.places[index] = Place { sightings: before.sightings.saturating_add(1), ..latest };
        }
        if self.places.len() > known {
            self.places.sort_by_key(|place| place.coordinate);
        }
        for is_long_term in [false, true] {
            self.make_room(is_long_term, home, retention);
        }
    }

    /// A full store loses what was seen longest ago, and of that the farthest.
    fn make_room(&mut self, is_long_term: bool, home: IVec3, retention: &Retention) {
        if self.places.len() <= retention.capacity {
            return;
        }
        let is_in_store = |place: &Place| retention.is_long_term(place) == is_long_term;
        let rank = |place: &Place| {
            let distance = place.voxel.as_dvec3().distance_squared(home.as_dvec3());
            (Reverse(place.seen), distance.to_bits(), place.coordinate)
        };
        let mut ranks: Vec<_> =
            self.places.iter().filter(|each| is_in_store(each)).map(rank).collect();
        if ranks.len() > retention.capacity {
            let first_lost = *ranks.select_nth_unstable(retention.capacity).1;
            self.places.retain(|place| !is_in_store(place) || rank(place) < first_lost);
            self.places.shrink_to(2 * self.places.len());
        }
    }
}

pub fn wrapped(coordinate: IVec3, period: Option<Period>) -> IVec3 {
    period.map_or(coordinate, |period| period.wrap(coordinate))
}
