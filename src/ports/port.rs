//! What it takes to be a port.

use super::arguments::Arguments;
use super::device::Device;
use super::store::{AnyStore, Store};
use super::{Call, Calls, Outbox, Reports};
use crate::environment::Requests;
use crate::lang::operation::Failure;
use crate::lang::{Field, Parameter, Role, Signature, Type};

/// A sensor's value in lanes, if it has anything to report.
pub type Report = Result<Option<[u32; 3]>, Failure>;

/// Answers many calls at once, and says whether it could. It is given the fields that will be read of
/// the members, and fills in the start and the length of each call's group. A record that is offered has a length of 1.
pub type ReadAll = fn(&Calls<'_>, &[(Field, Type)], &mut Reports, [&mut [u32]; 2]) -> bool;

pub type ActAll = fn(&Calls<'_>, &mut Requests) -> Result<(), Failure>;

pub type ActOnGroup = fn(Call<'_>, &[u32], &Reports, &mut Requests) -> Result<(), Failure>;

/// A sensor. The type itself holds its arguments.
pub trait Sense: Arguments {
    const NAME: &'static str;
    const REPORTS: Type;
    /// Whether reading it uses it up for the rest of the tick.
    const IS_CONSUMED: bool = false;
    /// Whether it is so slow that a few actors are worth a task of their own.
    const CASTS_RAYS: bool = false;
    /// Whether it is offered at a longer `range` whenever it is at a shorter one.
    const GROWS_WITH_RANGE: bool = false;
    /// The neighbour search's cells get their size from these.
    const SEARCH: Option<NeighbourSearch> = None;
    /// A faster way than one by one, if it reports a group or a record.
    const READ_ALL: Option<ReadAll> = None;

    fn read(self, call: Call<'_>, reports: &mut Reports) -> Report;
}

/// An actuator. The type itself holds its arguments.
pub trait Act: Arguments {
    const NAME: &'static str;

    fn act(self, call: Call<'_>, outbox: &mut Outbox) -> Result<(), Failure>;
}

/// The names of the arguments that say what a sensor searches for, and how far.
#[derive(Clone, Copy)]
pub struct NeighbourSearch {
    pub kind: &'static str,
    pub reach: &'static str,
}

/// An entry of the table of ports.
pub struct Port {
    pub signature: Signature,
    pub work: Work,
}

pub enum Work {
    Device {
        new_store: fn() -> Box<dyn AnyStore>,
    },
    Sense {
        read: fn(Call<'_>, &[u32], &mut Reports) -> Report,
        read_all: Option<ReadAll>,
        casts_rays: bool,
        search: Option<NeighbourSearch>,
    },
    Act(fn(Call<'_>, &[u32], &mut Outbox) -> Result<(), Failure>),
    ActAll(ActAll),
    ActOnGroup(ActOnGroup),
}

impl Port {
    pub const fn device<D: Device>() -> Self {
        Self {
            signature: Signature {
                name: D::NAME,
                role: Role::Device,
                parameters: D::PARAMETERS,
                grows_with_range: false,
                yields: false,
            },
            work: Work::Device { new_store: Store::<D>::boxed },
        }
    }

    pub const fn sensor<S: Sense>() -> Self {
        let role = if S::IS_CONSUMED { Role::Notice(S::REPORTS) } else { Role::Sensor(S::REPORTS) };
        Self {
            signature: Signature {
                name: S::NAME,
                role,
                parameters: S::PARAMETERS,
                grows_with_range: S::GROWS_WITH_RANGE,
                yields: false,
            },
            work: Work::Sense {
                read: |call, mut lanes, reports| S::decode(&mut lanes)?.read(call, reports),
                read_all: S::READ_ALL,
                casts_rays: S::CASTS_RAYS,
                search: S::SEARCH,
            },
        }
    }

    pub const fn actuator<A: Act>() -> Self {
        Self {
            signature: Signature {
                name: A::NAME,
                role: Role::Actuator,
                parameters: A::PARAMETERS,
                grows_with_range: false,
                yields: false,
            },
            work: Work::Act(|call, mut lanes, outbox| A::decode(&mut lanes)?.act(call, outbox)),
        }
    }

    /// Lets a spec give its name to a signal or a channel.
    pub const fn yielding(mut self) -> Self {
        self.signature.yields = true;
        self
    }

    /// For one that reads the members of a group.
    pub const fn group_actuator(
        name: &'static str,
        parameters: &'static [Parameter],
        act: ActOnGroup,
    ) -> Self {
        let signature = Signature {
            name,
            role: Role::Actuator,
            parameters,
            grows_with_range: false,
            yields: false,
        };
        Self { signature, work: Work::ActOnGroup(act) }
    }

    /// For one that nearly every actor uses in every tick. It takes its arguments as whole columns.
    pub const fn bulk_actuator(
        name: &'static str,
        parameters: &'static [Parameter],
        act: ActAll,
    ) -> Self {
        Self {
            signature: Signature {
                name,
                role: Role::Actuator,
                parameters,
                grows_with_range: false,
                yields: false,
            },
            work: Work::ActAll(act),
        }
    }
}
