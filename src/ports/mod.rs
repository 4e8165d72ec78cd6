//! The sensors and actuators: all that an actor can learn of the world, or do to it.
//!
//! A port is a signature and a function. A new one takes a file here and a line in [`PORTS`].

mod air;
mod atlas;
mod call;
mod camera;
mod eye;
mod inspect;
mod life;
mod memory;
mod motion;
mod near;
mod nose;
mod path;
mod planner;
mod reports;
mod signal;
mod touch;

pub use atlas::write::settle_notes;
pub use call::{Call, Calls, FEWER_REQUESTS};
pub use eye::image::{Image, Obstruction, eye_arguments};
pub use inspect::{Device, devices};
pub use memory::remember::settle_glances;
pub use nose::LaggingNoses;
pub use reports::Reports;

use crate::environment::Requests;
use crate::lang::operation::Failure;
use crate::lang::{Action, Actuator, Address, Precision, Role, Sensor, Signature, Takes};

static PORTS: &[&Port] = &[
    &near::NEAR,
    &eye::VISION,
    &eye::sight::SEE,
    &eye::sight::LOOK,
    &eye::sight::BLOCKED,
    &touch::TOUCH,
    &touch::SURFACE,
    &nose::OLFACTION,
    &nose::smell::SMELL,
    &memory::MEMORY,
    &memory::remember::REMEMBER,
    &memory::RECALL,
    &memory::UNEXPLORED,
    &camera::CAMERA,
    &camera::frame::FRAME,
    &camera::frame::CORNERS,
    &atlas::ATLAS,
    &atlas::RECOGNISE,
    &atlas::DIRECTIONS,
    &atlas::write::ADD_CROSSING,
    &atlas::write::ADD_VIEW,
    &atlas::write::SAME_CROSSING,
    &atlas::write::ADD_TURN,
    &atlas::write::END_ROUTE,
    &atlas::write::WIPE,
    &motion::MOVE,
    &motion::STEER,
    &motion::PUSH,
    &life::SPAWN,
    &life::DIE,
    &life::TAKE,
    &life::TOOK,
    &air::WIND,
    &air::EMIT,
    &air::LAY,
    &air::ABSORB,
    &air::ABSORBED,
    &path::PATH,
    &planner::PLANNER,
    &planner::PLAN,
    &planner::ROUTE,
    &planner::NO_ROUTE,
];

struct Port {
    signature: Signature,
    work: Work,
}

/// A sensor's value in lanes, if it has anything to report.
pub type Report = Result<Option<[u32; 3]>, Failure>;

enum Work {
    /// A device only holds settings.
    None,
    Sense {
        read: fn(Call<'_>, &mut Reports) -> Report,
        casts_rays: bool,
        searches: Option<Searches>,
    },
    Act(fn(Call<'_>, &mut Requests) -> Result<(), Failure>),
    /// Nearly every actor makes one in every tick, so many are made at once.
    ActAll(fn(&Calls<'_>, &mut Requests) -> Result<(), Failure>),
}

/// The places, among a sensor's arguments, of the kind that it searches for and of its reach.
#[derive(Clone, Copy)]
pub struct Searches {
    pub kind: usize,
    pub reach: usize,
}

pub fn signatures() -> Vec<&'static Signature> {
    PORTS.iter().map(|port| &port.signature).collect()
}

/// That of each argument. A port takes its settings in 32 bits, but passes a signal's value and a
/// newborn's vars on whole.
pub fn precisions(actuator: Actuator) -> impl Iterator<Item = Precision> {
    let settings = match actuator {
        Actuator::Signal(_, Address::Aloud) => 2,
        Actuator::Signal(..) => 1,
        Actuator::Port(port) => {
            let mut parameters = PORTS[port].signature.parameters.iter();
            parameters.position(|it| it.takes == Takes::Vars).unwrap_or(usize::MAX)
        }
    };
    (0..).map(move |place| if place < settings { Precision::Single } else { Precision::Double })
}

/// Whether reading it uses it up for the rest of the tick.
pub fn is_consumed(sensor: Sensor) -> bool {
    match sensor {
        Sensor::Port(port) => matches!(PORTS[port].signature.role, Role::Notice(_)),
        Sensor::Signal(_) => true,
    }
}

/// Whether it is so slow that a few actors are worth a task of their own.
pub fn casts_rays(sensor: Sensor) -> bool {
    matches!(sensor, Sensor::Port(port) if matches!(PORTS[port].work, Work::Sense { casts_rays: true, .. }))
}

pub fn plans(action: &Action) -> bool {
    matches!(action, Action::Act { actuator: Actuator::Port(port), .. } if std::ptr::eq(PORTS[*port], &planner::PLAN))
}

/// What it asks of the neighbour search, from which the cells get their size.
pub fn searches(sensor: Sensor) -> Option<Searches> {
    match sensor {
        Sensor::Port(port) if let Work::Sense { searches, .. } = PORTS[port].work => searches,
        _ => None,
    }
}

#[cfg(test)]
mod tests;
