//! Using a port, by one actor or by many at once.

use super::port::{Report, Work};
use super::{Devices, Outbox, Reports, ports, signal};
use crate::base::limits;
use crate::environment::{Handle, View};
use crate::lang::operation::Failure;
use crate::lang::{Actuator, Field, Sensor, Type};

pub const FEWER_REQUESTS: &str =
    "check that each loop reaches `tick`, signal to fewer actors, or store smaller views";

/// An actor that uses a port, and what it may read.
#[derive(Clone, Copy)]
pub struct Call<'a> {
    pub view: View<'a>,
    pub devices: &'a Devices,
    pub me: Handle,
}

/// The uses of one port by some actors of one kind, of whom there is at least one.
pub struct Calls<'a> {
    pub view: View<'a>,
    pub devices: &'a Devices,
    pub first: Handle,
    /// Each actor's row, counted from that of `first`.
    pub places: &'a [u16],
    /// A column for each lane of the arguments, with a value for each actor.
    pub arguments: Vec<&'a [u32]>,
}

impl Calls<'_> {
    /// Visits each call with its place among them and the lanes of its arguments.
    #[inline]
    pub fn each(
        &self,
        mut visit: impl FnMut(usize, Call<'_>, &[u32]) -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        let width = self.arguments.len();
        let mut rows = vec![0; width * self.places.len()];
        for (argument, column) in self.arguments.iter().enumerate() {
            rows.chunks_exact_mut(width).zip(*column).for_each(|(row, lane)| row[argument] = *lane);
        }
        self.places.iter().enumerate().try_for_each(|(index, place)| {
            let me = Handle(self.first.0 + u32::from(*place));
            let call = Call { view: self.view, devices: self.devices, me };
            visit(index, call, &rows[index * width..][..width])
        })
    }

    pub fn act(
        &self,
        actuator: Actuator,
        reports: &Reports,
        outbox: &mut Outbox,
    ) -> Result<(), Failure> {
        if let Actuator::Port(port) = actuator
            && let Work::ActAll(act) = ports()[port].work
        {
            return act(self, &mut outbox.requests).and_then(|()| check_count(outbox));
        }
        self.each(|_, call, arguments| call.act(actuator, arguments, reports, outbox))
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
        let Sensor::Port(port) = sensor else { return Ok(false) };
        let Work::Sense { read_all: Some(read_all), .. } = ports()[port].work else {
            return Ok(false);
        };
        let is_done = read_all(self, fields, reports, groups);
        reports.check_size().map(|()| is_done)
    }
}

impl Call<'_> {
    #[inline]
    pub fn sense(self, sensor: Sensor, arguments: &[u32], reports: &mut Reports) -> Report {
        let report = match sensor {
            Sensor::Signal(signal) => Ok(signal::receive(self, signal, reports)),
            Sensor::Port(port) => match ports()[port].work {
                Work::Sense { read, .. } => read(self, arguments, reports),
                _ => unreachable!("only a sensor is read"),
            },
        };
        reports.check_size().and(report)
    }

    #[inline]
    pub fn act(
        self,
        actuator: Actuator,
        arguments: &[u32],
        reports: &Reports,
        outbox: &mut Outbox,
    ) -> Result<(), Failure> {
        match actuator {
            Actuator::Signal(signal, address) => {
                signal::send(self, signal, address, arguments, reports, &mut outbox.requests)
            }
            Actuator::Port(port) => match ports()[port].work {
                Work::Act(act) => act(self, arguments, outbox),
                Work::ActOnGroup(act) => act(self, arguments, reports, &mut outbox.requests),
                Work::ActAll(act) => {
                    let Self { view, devices, me } = self;
                    let arguments = arguments.chunks(1).collect();
                    let alone = Calls { view, devices, first: me, places: &[0], arguments };
                    act(&alone, &mut outbox.requests)
                }
                _ => unreachable!("only an actuator is written to"),
            },
        }?;
        check_count(outbox)
    }
}

#[inline]
fn check_count(outbox: &Outbox) -> Result<(), Failure> {
    if outbox.count() <= limits::BATCH_REQUESTS {
        return Ok(());
    }
    let most = limits::BATCH_REQUESTS;
    let what = format!("it and the actors near it have made over {most} requests in one tick");
    Err(Failure::new(what, FEWER_REQUESTS))
}
