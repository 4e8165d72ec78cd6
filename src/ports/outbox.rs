//! All that a batch of actors asks for in one tick: of the environment, and of their own devices.

use super::Call;
use super::device::{Declared, Device, DeviceKey};
use crate::environment::{Handle, Requests};
use std::any::Any;
use std::collections::BTreeMap;
use std::ops::Range;

#[derive(Default)]
pub struct Outbox {
    pub requests: Requests,
    /// A [`Pending`] for each sort of device that has been asked something.
    devices: Vec<Box<dyn Any + Send + Sync>>,
    /// Of those requests together.
    weight: usize,
}

/// Each device's actor and its requests, in order.
struct Pending<D: Device>(BTreeMap<DeviceKey, (Handle, Vec<D::Request>)>);

impl Outbox {
    /// Empties it for another batch.
    pub fn reset(&mut self, kind: usize, rows: Range<usize>) {
        self.requests.reset(kind, rows);
        self.devices.clear();
        self.weight = 0;
    }

    /// How many requests there are of the sorts that one actor can make without bound.
    #[inline]
    pub fn count(&self) -> usize {
        self.requests.count() + self.weight
    }

    /// Adds a request, and gives how many that device now has.
    pub fn ask<D: Device>(
        &mut self,
        call: Call<'_>,
        device: &Declared<D>,
        request: D::Request,
    ) -> usize {
        self.weight += D::weight(&request);
        let requests = self.requests_of(call, device);
        requests.push(request);
        requests.len()
    }

    /// For a device whose last request stands alone.
    pub fn ask_instead<D: Device>(
        &mut self,
        call: Call<'_>,
        device: &Declared<D>,
        request: D::Request,
    ) {
        *self.requests_of(call, device) = vec![request];
    }

    fn requests_of<D: Device>(
        &mut self,
        call: Call<'_>,
        device: &Declared<D>,
    ) -> &mut Vec<D::Request> {
        if !self.devices.iter().any(|pending| pending.is::<Pending<D>>()) {
            self.devices.push(Box::new(Pending::<D>(BTreeMap::new())));
        }
        let found = self.devices.iter_mut().find_map(|pending| pending.downcast_mut());
        let Pending::<D>(pending) = found.expect("it has just been added");
        &mut pending.entry(device.key(call.view, call.me)).or_insert((call.me, Vec::new())).1
    }

    pub(super) fn pending<D: Device>(
        &self,
    ) -> impl Iterator<Item = (DeviceKey, Handle, &[D::Request])> {
        let found = self.devices.iter().find_map(|pending| pending.downcast_ref::<Pending<D>>());
        let entries = found.into_iter().flat_map(|pending| &pending.0);
        entries.map(|(key, (actor, requests))| (*key, *actor, &requests[..]))
    }
}
