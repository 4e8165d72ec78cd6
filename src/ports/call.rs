//! Using a port, by one actor or by many at once.

use super::{PORTS, Report, Reports, Work, near, signal};
use crate::base::limits;
use crate::environment::{Handle, Requests, View};
use crate::lang::operation::Failure;
use crate::lang::{Actuator, Field, Sensor, Type};
use glam::{DMat3, DVec3, Vec3};

pub const FEWER_REQUESTS: &str =
    "check that each loop reaches `tick`, signal to fewer actors, or store smaller views";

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
            let me = Handle(self.first.0 + u32::from(*place));
            let arguments = &rows[lane * width..][..width];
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
            return act(self, requests).and_then(|()| check_count(requests));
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
    pub(super) fn number(&self, lane: usize) -> f32 {
        f32::from_bits(self.arguments[lane])
    }

    pub(super) fn vector(&self, lane: usize) -> Vec3 {
        Vec3::new(self.number(lane), self.number(lane + 1), self.number(lane + 2))
    }

    /// The actor's own axes, as columns: ahead, left and up.
    pub(super) fn axes(&self) -> DMat3 {
        let ahead = self.view.population(self.me).heading(self.me.row()).as_dvec3().normalize();
        let left = DVec3::Z.cross(ahead).normalize_or(DVec3::Y);
        DMat3::from_cols(ahead, left, ahead.cross(left))
    }

    /// A setting that may be zero, but no less.
    pub(super) fn amount(&self, lane: usize, name: &str) -> Result<f32, Failure> {
        let amount = self.number(lane);
        crate::lang::Takes::Amount.refusal(name, amount.into()).map_or(Ok(amount), Err)
    }

    /// A distance over which voxels are walked one by one.
    pub(super) fn reach(&self, lane: usize) -> Result<f64, Failure> {
        let reach = f64::from(self.number(lane));
        if reach <= crate::base::limits::REACH_VOXELS * self.view.world.voxel {
            return Ok(reach);
        }
        Err(Failure::new(
            format!("a reach of {reach} m is over {} voxels", crate::base::limits::REACH_VOXELS),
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
        }?;
        check_count(requests)
    }
}

#[inline]
fn check_count(requests: &Requests) -> Result<(), Failure> {
    if requests.count() <= limits::BATCH_REQUESTS {
        return Ok(());
    }
    let most = limits::BATCH_REQUESTS;
    let what = format!("it and the actors near it have made over {most} requests in one tick");
    Err(Failure::new(what, FEWER_REQUESTS))
}
