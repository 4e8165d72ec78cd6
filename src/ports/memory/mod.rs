//! Spatial memory as a device.

pub mod occupancy;
mod recall;
mod remember;

use super::arguments::{Between, Positive, arguments};
use super::device::{Budget, Device, Owner};
use super::port::Port;
use crate::base::limits;
use crate::environment::View;
use occupancy::{OccupancyMap, Retention};
use remember::Remember;

pub static PORTS: &[Port] = &[
    Port::device::<Memory>(),
    Port::actuator::<Remember>(),
    Port::sensor::<recall::Recall>(),
    Port::sensor::<recall::Unexplored>(),
];

arguments! {
    #[derive(Clone, Copy)]
    pub struct Memory {
        cell: Positive = 0.0,
        short_term: Positive = 100.0,
        long_term: Positive = 10_000.0,
        sightings: Between<1, { i32::MAX }> = 3,
        capacity: Between<1, { limits::STORE_PLACES }> = 4096,
    }
}

impl Device for Memory {
    const NAME: &str = "memory";
    const BUDGET: Option<Budget<OccupancyMap>> = Some(Budget {
        most: limits::REMEMBERED_PLACES,
        unit: "places",
        size: OccupancyMap::size,
        hint: "lower a memory's `capacity`, or widen its `cell`",
    });

    type State = OccupancyMap;
    type Request = Remember;
    type Cache = ();

    fn settle(map: &mut Option<OccupancyMap>, requests: &[Remember], owner: &mut Owner<'_>) {
        requests.iter().for_each(|request| request.take_in(map.get_or_insert_default(), owner));
    }
}

impl Memory {
    fn retention(&self, view: View<'_>) -> Retention {
        let voxels = (f64::from(self.cell) / view.world().voxel).round();
        let dt = view.vocabulary().dt;
        Retention {
            grain: (voxels as i32).clamp(1, limits::VOXEL_COORDINATE),
            short_term_ticks: f64::from(self.short_term) / dt,
            long_term_ticks: f64::from(self.long_term) / dt,
            sightings: self.sightings,
            capacity: self.capacity as usize,
        }
    }
}
