//! The sensors, actuators and devices: all that an actor can learn of the world, or do to it.
//!
//! A new one takes a file here and a line in [`TABLE`]. docs/architecture.md walks through `odometer.rs`.

mod air;
mod arguments;
mod atlas;
mod call;
mod camera;
mod device;
mod devices;
mod eye;
mod inspect;
mod lattice;
mod life;
mod links;
mod memory;
mod motion;
mod near;
mod nose;
#[cfg(test)]
mod odometer;
mod outbox;
mod path;
mod planner;
mod port;
mod reports;
mod signal;
mod store;
#[cfg(test)]
mod tests;
mod touch;
pub mod uses;

pub use call::{Call, Calls, FEWER_REQUESTS};
pub use device::{DeviceKey, Phase};
pub use devices::Devices;
pub use eye::image::{EyeImage, Obstruction};
pub use inspect::Instruments;
pub use memory::occupancy::OccupancyMap;
pub use outbox::Outbox;
pub use planner::route::{Route, RouteRequest, Traveller};
pub use reports::Reports;
pub use store::section_of;

use crate::lang::{Action, Actuator, Address, Precision, Role, Sensor, Signature, Takes};
use port::{Port, Work};
use std::sync::LazyLock;

static TABLE: &[&[Port]] = &[
    near::PORTS,
    eye::PORTS,
    touch::PORTS,
    nose::PORTS,
    memory::PORTS,
    camera::PORTS,
    atlas::PORTS,
    motion::PORTS,
    life::PORTS,
    air::PORTS,
    path::PORTS,
    planner::PORTS,
    lattice::PORTS,
    links::PORTS,
    #[cfg(test)]
    odometer::PORTS,
];

/// A checked program knows each by its place here.
#[inline]
fn ports() -> &'static [&'static Port] {
    static ALL: LazyLock<Vec<&Port>> = LazyLock::new(|| TABLE.iter().copied().flatten().collect());
    &ALL
}

pub fn signatures() -> Vec<&'static Signature> {
    ports().iter().map(|port| &port.signature).collect()
}

/// That of each argument. A port takes its settings in 32 bits, but passes a signal's value and a
/// newborn's vars on whole.
pub fn precisions(actuator: Actuator) -> impl Iterator<Item = Precision> {
    let settings = match actuator {
        Actuator::Signal(_, Address::Aloud) => 2,
        Actuator::Signal(..) => 1,
        Actuator::Port(port) => {
            let mut parameters = ports()[port].signature.parameters.iter();
            parameters.position(|it| it.takes == Takes::Vars).unwrap_or(usize::MAX)
        }
    };
    (0..).map(move |place| if place < settings { Precision::Single } else { Precision::Double })
}

/// Whether reading it uses it up for the rest of the tick.
pub fn is_consumed(sensor: Sensor) -> bool {
    match sensor {
        Sensor::Port(port) => matches!(ports()[port].signature.role, Role::Notice(_)),
        Sensor::Signal(_) => true,
    }
}

/// Whether it is so slow that a few actors are worth a task of their own.
pub fn casts_rays(sensor: Sensor) -> bool {
    matches!(sensor, Sensor::Port(port) if matches!(ports()[port].work, Work::Sense { casts_rays: true, .. }))
}

/// The name of the port that it gives a request to.
pub fn actuator_of(action: &Action) -> Option<&'static str> {
    let Action::Act { actuator: Actuator::Port(port), .. } = action else { return None };
    Some(ports()[*port].signature.name)
}

/// Whether it asks for a velocity or a force.
pub fn moves(action: &Action) -> bool {
    actuator_of(action)
        .is_some_and(|name| motion::PORTS.iter().any(|port| port.signature.name == name))
}
