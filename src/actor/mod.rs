//! Runs processes against the ports.
//!
//! `columns` is the fast way: it runs compiled `kernel`s over many actors at once. `reference`
//! walks the program for one actor at a time. They give the same bits. The fast way only notices
//! that a batch has a fault; the reference then runs that batch again, and says what it is.

mod automaton;
mod columns;
mod control_columns;
mod formula;
mod kept;
mod kernel;
mod plan;
mod reference;
pub mod saving;
mod selection;
mod trace;
mod watch;

pub use automaton::Automaton;
pub use control_columns::ControlColumns;
pub use formula::{Formula, ROWS_AT_ONCE};
pub use trace::{Obstacle, TakenStep};
pub use watch::{Breach, Monitors};

use crate::base::diagnostic::Span;
use crate::base::math::{Key, Stream};
use crate::environment::{Handle, Patches, View};
use crate::lang::eval::Fault;
use crate::lang::{Draw, Sensor};
use crate::ports::{Call, Devices, Outbox, Reports};
use control_columns::ControlPatch;
use std::collections::BTreeMap;
use std::ops::Range;
use std::time::{Duration, Instant};

/// How processes are run. Results are the same for each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Engine {
    /// Compiled, and many actors at a time.
    #[default]
    Compiled,
    /// A plain interpreter, an actor at a time. It is slow, and serves to test the other.
    Reference,
}

/// Some rows of one kind, and all that they need for a tick.
#[derive(Clone)]
pub struct Batch<'a> {
    pub view: View<'a>,
    pub devices: &'a Devices,
    pub automaton: &'a Automaton,
    pub controls: &'a ControlColumns,
    pub kind: usize,
    pub rows: Range<usize>,
}

/// What came of a batch.
#[derive(Default)]
pub struct Outcome {
    pub outbox: Outbox,
    /// Changes to the actors' own state.
    control_patches: Patches<ControlPatch>,
    pub breaches: Vec<Breach>,
    /// By signal, the messages that were read.
    pub messages_read: BTreeMap<u32, u64>,
    /// The compiled code gave up, and the reference interpreter ran the batch.
    pub fell_back: bool,
    /// Wall time. No result depends on it.
    pub took: Duration,
}

impl Outcome {
    fn note_reading(
        &mut self,
        view: View<'_>,
        sensor: Sensor,
        readers: impl Iterator<Item = Handle>,
    ) {
        if let Sensor::Signal(signal) = sensor {
            let count: usize = readers.map(|reader| view.messages(reader, signal).len()).sum();
            *self.messages_read.entry(signal).or_default() += count as u64;
        }
    }

    /// The new values that it holds for vars and for kept names.
    pub fn values(&self, automaton: &Automaton) -> u64 {
        let kept = self.control_patches.iter().filter_map(|(patch, _, values)| match patch {
            ControlPatch::Kept(cell, lane) => Some(((cell, lane), values)),
            ControlPatch::State | ControlPatch::Owed(_) => None,
        });
        let vars = self
            .outbox
            .requests
            .vars
            .iter()
            .map(|(place, _, values)| (automaton.var_lanes[place], values));
        let counted =
            kept.chain(vars).filter(|((cell, lane), _)| automaton.begins_value(*cell, *lane));
        counted.map(|(_, values)| values.len() as u64).sum()
    }
}

/// One worker's memory, kept from batch to batch.
#[derive(Default)]
pub struct Scratch {
    reports: Reports,
    tile: kernel::Tile,
    registers: Vec<kernel::Lanes>,
    /// By kind, the size that suited its last batch.
    tile_sizes: rustc_hash::FxHashMap<usize, usize>,
    /// The kinds whose rules have asked who the members of a group are.
    need_handles: rustc_hash::FxHashSet<usize>,
    /// The time of each question and step, if the run is being profiled.
    pub times: Option<BTreeMap<Span, Duration>>,
}

impl<'a> Batch<'a> {
    fn call(&self, me: Handle) -> Call<'a> {
        Call { view: self.view, devices: self.devices, me }
    }

    /// Runs each actor until it can only wait for the clock.
    pub fn run(
        &self,
        engine: Engine,
        scratch: &mut Scratch,
        outcome: &mut Outcome,
    ) -> Result<(), (Handle, Fault)> {
        let start = Instant::now();
        self.begin(outcome);
        scratch.reports.hurry(Some(&self.automaton.program));
        let engine = if self.automaton.has_long_arrays { Engine::Reference } else { engine };
        outcome.fell_back =
            engine == Engine::Compiled && columns::run(self, scratch, outcome).is_err();
        scratch.reports.hurry(None);
        if engine == Engine::Reference || outcome.fell_back {
            self.begin(outcome);
            for me in self.rows.clone().map(|row| Handle::new(self.kind, row)) {
                reference::run(self, me, &mut scratch.reports, outcome, None)
                    .map_err(|fault| (me, fault))?;
            }
        }
        outcome.took = start.elapsed();
        Ok(())
    }

    /// Whether the compiled code gets through it. If so, none of its actors has a fault.
    pub fn is_sound(&self, scratch: &mut Scratch, outcome: &mut Outcome) -> bool {
        self.begin(outcome);
        !self.automaton.has_long_arrays && columns::run(self, scratch, outcome).is_ok()
    }

    pub fn fault_of(&self, me: Handle, scratch: &mut Scratch) -> Option<Fault> {
        let mut outcome = Outcome::default();
        self.begin(&mut outcome);
        reference::run(self, me, &mut scratch.reports, &mut outcome, None).err()
    }

    /// Readies an outcome, which stands as it is for actors that do nothing.
    pub fn begin(&self, outcome: &mut Outcome) {
        outcome.outbox.reset(self.kind, self.rows.clone());
        outcome.control_patches.clear();
        outcome.breaches.clear();
        outcome.messages_read.clear();
        outcome.took = Duration::ZERO;
    }
}

/// The part of a draw's key that all actors share.
fn site_key(view: View<'_>, stream: Stream, draw: Draw) -> Key {
    Key::new(view.seed(), stream).with(view.now()).with(draw.site).with(draw.slot.into())
}

/// The part of a draw's key that all voxels share.
pub fn voxel_key(view: View<'_>, draw: Draw) -> Key {
    site_key(view, Stream::Voxel, draw)
}

/// The key of one actor's draw, when its component has moved `visit` times in this tick.
#[inline]
fn own_key(site: Key, id: u32, visit: u32) -> Key {
    site.with(u64::from(id) << 32 | u64::from(visit))
}
