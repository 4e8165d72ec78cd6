//! Devices: what `sensor name = sort(…)` declares, and what an actor keeps in one from tick to tick.

use super::Reports;
use super::arguments::{Arguments, Sort, next_lane};
use crate::base::diagnostic::Span;
use crate::base::pool::Pool;
use crate::environment::{Handle, View};
use crate::lang::Takes;
use crate::lang::operation::Failure;
use crate::scene::Scene;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// A sort of device. The type itself holds its settings.
///
/// Ports read its state and make requests of it, and the state changes only when a tick is settled.
/// Saving it, hashing it and dropping it at death are done for every sort alike.
pub trait Device: Arguments + Send + Sync + 'static {
    /// In specs, and in the name of its section of a checkpoint.
    const NAME: &'static str;
    const PHASE: Phase = Phase::BeforeMotion;
    const SETTLES: Settles<Self> = Settles::OnRequest;
    /// A state that can grow needs one.
    const BUDGET: Option<Budget<Self::State>> = None;

    /// `()` if it keeps nothing. This is a stored format.
    type State: Clone + Serialize + DeserializeOwned + Send + Sync;
    /// `()` if no port asks anything of it.
    type Request: Send + Sync;
    /// What [`Self::settle_together`] keeps from tick to tick, or `()`. It is not saved, so it must
    /// change no result.
    type Cache: Default + Send + Sync;

    /// Takes in one actor's requests of this tick, in the order that it made them.
    fn settle(_state: &mut Option<Self::State>, _requests: &[Self::Request], _: &mut Owner<'_>) {}

    /// Follows [`Self::settle`], for work that devices can share. They come in no particular order.
    /// On several ranks, all call it together.
    fn settle_together<'a>(
        _states: impl Iterator<Item = (Handle, &'a mut Self::State)>,
        _: &mut Self::Cache,
        _: View<'_>,
        _: &Pool,
    ) {
    }

    /// What a request counts for against the limit on requests.
    fn weight(_: &Self::Request) -> usize {
        1
    }

    /// The state that the scene has a kind's actors start with, and where it says so.
    fn first_state(_: &Scene, _kind: usize) -> Option<(Span, Arc<Self::State>)> {
        None
    }

    /// How far from its actor it senses, in metres.
    fn reach(&self) -> f32 {
        0.0
    }

    /// Its reach, for a use that walks the voxels one by one.
    fn walkable_reach(&self, view: View<'_>) -> Result<f64, Failure> {
        view.walkable(self.reach())
    }
}

/// When in a tick a device is settled.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Phase {
    /// The world is as the actors sensed it.
    BeforeMotion,
    /// Bodies and solids have moved. It may read its own actor and the solids, and nothing else.
    AfterMotion,
}

/// In which ticks a device is settled.
pub enum Settles<D: Device> {
    /// Those in which its actor makes a request.
    OnRequest,
    /// Those too, and every one in which it has a state.
    WhileItHasState,
    /// Every one, for every actor whose spec uses it. Its settings must then be constants.
    EveryTick {
        /// A setting that turns this off when it is zero.
        unless_zero: Option<&'static str>,
        /// It follows any requests.
        step: fn(&D, &mut Option<D::State>, &mut Owner<'_>),
    },
}

/// A limit on what all devices of one sort hold together.
pub struct Budget<State> {
    pub most: usize,
    /// What is counted, in the plural.
    pub unit: &'static str,
    pub size: fn(&State) -> usize,
    pub hint: &'static str,
}

/// The actor whose device is being settled.
pub struct Owner<'a> {
    pub view: View<'a>,
    pub me: Handle,
    /// Working memory for searches and rays.
    pub scratch: &'a mut Reports,
}

/// A device as a port's argument.
#[derive(Clone, Copy)]
pub struct Declared<D> {
    pub settings: D,
    /// Its place among the devices that the spec declares.
    pub serial: u32,
}

/// One device of one actor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct DeviceKey {
    /// By its id, which unlike its row never changes.
    pub actor: u32,
    pub serial: u32,
}

impl<D: Device> Sort for Declared<D> {
    type Value = Self;
    const TAKES: Takes = Takes::Device(D::NAME);

    #[inline]
    fn decode(_: &str, lanes: &mut &[u32]) -> Result<Self, Failure> {
        Ok(Self { settings: D::decode(lanes)?, serial: next_lane(lanes) })
    }
}

impl<D: Device> Declared<D> {
    pub fn from_lanes(mut lanes: &[u32]) -> Result<Self, Failure> {
        Self::decode(D::NAME, &mut lanes)
    }

    pub fn key(&self, view: View<'_>, actor: Handle) -> DeviceKey {
        DeviceKey { actor: view.id(actor), serial: self.serial }
    }
}
