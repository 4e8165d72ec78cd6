//! The state of every actor's devices, a store for each sort.

use super::device::{Declared, Device, Phase};
use super::planner::route::{RouteRequest, Traveller};
use super::planner::{Planner, traveller};
use super::port::Work;
use super::ports;
use super::store::{AnyStore, Store};
use super::{Call, Outbox};
use crate::base::archive::{CorruptState, Saver, Sections};
use crate::base::diagnostic::{Diagnostic, Error};
use crate::base::pool::Pool;
use crate::environment::{Population, View};
use crate::lang::Program;
use crate::scene::Scene;
use crate::space::NoRoute;
use std::any::Any;
use std::sync::Arc;

pub struct Devices(Vec<Box<dyn AnyStore>>);

impl Devices {
    /// With no state yet. `programs` has one for each kind.
    pub fn new(scene: &Scene, programs: &[Arc<Program>]) -> Result<Self, Diagnostic> {
        let stores = ports().iter().filter_map(|port| match port.work {
            Work::Device { new_store } => Some(new_store()),
            _ => None,
        });
        let mut devices = Self(stores.collect());
        devices.fit(scene, programs).map(|()| devices)
    }

    /// Must be called when params have changed, since settings may have too.
    pub fn fit(&mut self, scene: &Scene, programs: &[Arc<Program>]) -> Result<(), Diagnostic> {
        self.0.iter_mut().try_for_each(|store| store.fit(scene, programs))
    }

    pub(super) fn store<D: Device>(&self) -> &Store<D> {
        let found = self.0.iter().find_map(|store| (&**store as &dyn Any).downcast_ref());
        found.expect("every device is in the table of ports")
    }

    pub fn settle(
        &mut self,
        phase: Phase,
        view: View<'_>,
        outboxes: &[&Outbox],
        pool: &Pool,
    ) -> Result<(), Error> {
        self.0.iter_mut().try_for_each(|store| store.settle(phase, view, outboxes, pool))
    }

    /// Must come before the sort, which removes them.
    pub fn forget_the_dying(&mut self, populations: &[Population]) {
        self.0.iter_mut().for_each(|store| {
            store.forget(&mut populations.iter().flat_map(Population::dying_ids))
        });
    }

    /// The actor of the lowest id whose search has found that there is no way, and what it asked for.
    pub fn first_without_a_route<'a>(
        &'a self,
        view: View<'a>,
    ) -> Option<(Traveller<'a>, &'a RouteRequest)> {
        let mut routes = self.store::<Planner>().states.iter();
        let (key, route) = routes.find(|(_, route)| route.failure == Some(NoRoute::Unreachable))?;
        Some((traveller(view, view.handle_of(key.actor)?), &route.request))
    }

    pub fn are_empty(&self) -> bool {
        self.0.iter().all(|store| store.is_empty())
    }

    /// Their part of the state hash.
    pub fn digest(&self) -> u64 {
        self.0.iter().map(|store| store.digest()).fold(0, u64::wrapping_add)
    }

    /// Reads all that settling them before the motion will, so that ranks find out what they lack.
    pub fn rehearse(&self, view: View<'_>, outboxes: &[&Outbox], pool: &Pool) {
        self.0.iter().for_each(|store| store.rehearse(view, outboxes, pool));
    }

    /// Those of the actors with these ids.
    pub fn save(&self, ids: &[u32], saver: &mut Saver) {
        self.0.iter().for_each(|store| store.save(ids, saver));
    }

    pub fn add_saved(&mut self, sections: &Sections<'_>) -> Result<(), CorruptState> {
        self.0.iter_mut().try_for_each(|store| store.add_saved(sections))
    }

    pub fn forget(&mut self, ids: &[u32]) {
        self.0.iter_mut().for_each(|store| store.forget(&mut ids.iter().copied()));
    }
}

impl<'a> Call<'a> {
    /// What the caller's device holds, if anything.
    pub fn state<D: Device>(self, device: &Declared<D>) -> Option<&'a D::State> {
        self.devices.store::<D>().state(device.key(self.view, self.me), self.me.kind())
    }
}
