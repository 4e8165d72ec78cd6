//! The sensors and actuators: all that an actor can learn of the world, or do to it.
//!
//! A port is a signature and a function. A new one takes a file here and a line in [`PORTS`].

mod air;
mod atlas;
mod camera;
mod devices;
mod eye;
mod frame;
mod glance;
mod image;
mod life;
mod memory;
mod motion;
mod near;
mod nose;
mod notes;
mod path;
mod reports;
mod route;
mod signal;
mod smell;
mod touch;
mod vision;

pub use devices::{Device, devices};
pub use glance::settle_glances;
pub use image::{Image, Obstruction, eye_arguments};
pub use nose::LaggingNoses;
pub use notes::settle_notes;
pub use reports::Reports;

use crate::environment::{Handle, Requests, View};
use crate::lang::operation::Failure;
use crate::lang::{Action, Actuator, Field, Role, Sensor, Signature, Type};
use glam::{DMat3, DVec3, Vec3};

static PORTS: &[&Port] = &[
    &near::NEAR,
    &eye::VISION,
    &vision::SEE,
    &vision::LOOK,
    &vision::BLOCKED,
    &touch::TOUCH,
    &touch::SURFACE,
    &nose::OLFACTION,
    &smell::SMELL,
    &memory::MEMORY,
    &glance::REMEMBER,
    &memory::RECALL,
    &memory::UNEXPLORED,
    &camera::CAMERA,
    &frame::FRAME,
    &frame::CORNERS,
    &atlas::ATLAS,
    &atlas::RECOGNISE,
    &atlas::DIRECTIONS,
    &notes::ADD_CROSSING,
    &notes::ADD_VIEW,
    &notes::SAME_CROSSING,
    &notes::ADD_TURN,
    &notes::END_ROUTE,
    &notes::WIPE,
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
    &route::PLANNER,
    &route::PLAN,
    &route::ROUTE,
    &route::NO_ROUTE,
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

/// One actor's use of one port.
#[derive(Clone, Copy)]
pub struct Call<'a> {
    pub view: View<'a>,
    pub me: Handle,
    /// In the order of the signature.
    pub arguments: &'a [u32],
}

/// The uses of one port by some actors of one kind, of whom there is at least one.
pub struct Calls<'a> {
    pub view: View<'a>,
    pub first: Handle,
    /// Each actor's row, counted from that of `first`.
    pub places: &'a [u16],
    /// A column for each, with a lane for each actor.
    pub arguments: Vec<&'a [u32]>,
}

impl Calls<'_> {
    /// Visits each call with its lane.
    #[inline]
    pub fn each(
        &self,
        mut visit: impl FnMut(usize, Call<'_>) -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        let width = self.arguments.len();
        let mut rows = vec![0; width * self.places.len()];
        for (argument, column) in self.arguments.iter().enumerate() {
            rows.chunks_exact_mut(width).zip(*column).for_each(|(row, lane)| row[argument] = *lane);
        }
        self.places.iter().enumerate().try_for_each(|(lane, place)| {
            let (me, arguments) =
                (Handle(self.first.0 + u32::from(*place)), &rows[lane * width..][..width]);
            visit(lane, Call { view: self.view, me, arguments })
        })
    }

    pub fn act(
        &self,
        actuator: Actuator,
        reports: &Reports,
        requests: &mut Requests,
    ) -> Result<(), Failure> {
        if let Actuator::Port(port) = actuator
            && let Work::ActAll(act) = PORTS[port].work
        {
            return act(self, requests);
        }
        self.each(|_, call| call.act(actuator, reports, requests))
    }

    /// Answers all at once, if the sensor has a faster way to than one by one. `groups` then gets the
    /// start and the length of each. `fields` are what will be read of the members.
    pub fn sense_groups(
        &self,
        sensor: Sensor,
        fields: &[(Field, Type)],
        reports: &mut Reports,
        groups: [&mut [u32]; 2],
    ) -> Result<bool, Failure> {
        let is_near =
            matches!(sensor, Sensor::Port(port) if std::ptr::eq(PORTS[port], &near::NEAR));
        let is_done = is_near && near::in_bulk(self, fields, reports, groups);
        reports.check_size().map(|()| is_done)
    }
}

impl Call<'_> {
    fn number(&self, lane: usize) -> f32 {
        f32::from_bits(self.arguments[lane])
    }

    fn vector(&self, lane: usize) -> Vec3 {
        Vec3::new(self.number(lane), self.number(lane + 1), self.number(lane + 2))
    }

    /// The actor's own axes, as columns: ahead, left and up.
    fn axes(&self) -> DMat3 {
        let ahead = self.view.herd(self.me).heading(self.me.row()).as_dvec3().normalize();
        let left = DVec3::Z.cross(ahead).normalize_or(DVec3::Y);
        DMat3::from_cols(ahead, left, ahead.cross(left))
    }

    /// A setting that may be zero, but no less.
    fn amount(&self, lane: usize, name: &str) -> Result<f32, Failure> {
        let amount = self.number(lane);
        crate::lang::Takes::Amount.refusal(name, amount.into()).map_or(Ok(amount), Err)
    }

    /// A distance over which voxels are walked one by one.
    fn reach(&self, lane: usize) -> Result<f64, Failure> {
        let reach = f64::from(self.number(lane));
        if reach <= crate::limits::REACH_VOXELS * self.view.world.voxel {
            return Ok(reach);
        }
        Err(Failure::new(
            format!("a reach of {reach} m is over {} voxels", crate::limits::REACH_VOXELS),
            "shorten it, or use larger voxels",
        ))
    }

    #[inline]
    pub fn sense(self, sensor: Sensor, reports: &mut Reports) -> Report {
        let report = match sensor {
            Sensor::Signal(signal) => Ok(signal::receive(self, signal, reports)),
            Sensor::Port(port) => match PORTS[port].work {
                Work::Sense { read, .. } => read(self, reports),
                _ => unreachable!("only a sensor is read"),
            },
        };
        reports.check_size().and(report)
    }

    #[inline]
    pub fn act(
        self,
        actuator: Actuator,
        reports: &Reports,
        requests: &mut Requests,
    ) -> Result<(), Failure> {
        match actuator {
            Actuator::Signal(signal, address) => {
                signal::send(self, signal, address, reports, requests)
            }
            Actuator::Port(port) => match PORTS[port].work {
                Work::Act(act) => act(self, requests),
                Work::ActAll(act) => {
                    let arguments = self.arguments.chunks(1).collect();
                    act(
                        &Calls { view: self.view, first: self.me, places: &[0], arguments },
                        requests,
                    )
                }
                _ => unreachable!("only an actuator is written to"),
            },
        }
    }
}

pub fn signatures() -> Vec<&'static Signature> {
    PORTS.iter().map(|port| &port.signature).collect()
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
    matches!(action, Action::Act { actuator: Actuator::Port(port), .. } if std::ptr::eq(PORTS[*port], &route::PLAN))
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
