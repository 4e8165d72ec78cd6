//! Actions as labels, and what restriction and relabelling do to them.

use crate::base::intern::Interner;
use crate::lang::ccs::{Action, Channel, Program};
use crate::verify::graph::{Label, TAU};
use crate::verify::lts::Labels;
use rustc_hash::FxHashMap;

/// After `tau` come each channel's input and output, side by side.
pub fn labels(program: &Program) -> Labels {
    let halves = |channel: &String| [channel.clone(), ["'", channel].concat()];
    Labels::of(program.channels.iter().flat_map(halves).collect())
}

pub fn label(action: Action) -> Label {
    match action {
        Action::Tau => TAU,
        Action::Input(channel) => 2 * channel + 1,
        Action::Output(channel) => 2 * channel + 2,
    }
}

pub fn channel(label: Label) -> Option<Channel> {
    label.checked_sub(1).map(|visible| visible / 2)
}

/// The other half of a handshake, for a label that is not `tau`.
pub fn complement(label: Label) -> Label {
    ((label - 1) ^ 1) + 1
}

/// A number for a filter: any stack of restrictions and relabellings, as one function on labels.
/// There are finitely many, which keeps recursion through those operators finite.
pub type Filter = u32;

pub const IDENTITY: Filter = 0;
const BLOCKED: Label = Label::MAX;

/// What becomes of the labels from `first` on. Those outside the table stay as they are.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Table {
    first: Label,
    images: Vec<Label>,
}

impl Table {
    fn new(mut changes: Vec<(Label, Label)>) -> Self {
        changes.retain(|(old, new)| old != new);
        let olds = changes.iter().map(|&(old, _)| old);
        let (Some(first), Some(last)) = (olds.clone().min(), olds.max()) else {
            return Self::default();
        };
        let mut images: Vec<Label> = (first..=last).collect();
        changes.into_iter().for_each(|(old, new)| images[(old - first) as usize] = new);
        Self { first, images }
    }

    pub fn restriction(channels: &[Channel]) -> Self {
        let halves = channels.iter().flat_map(|&each| [Action::Input(each), Action::Output(each)]);
        Self::new(halves.map(|half| (label(half), BLOCKED)).collect())
    }

    pub fn relabelling(pairs: &[(Channel, Option<Channel>)]) -> Self {
        let changes = pairs.iter().flat_map(|&(old, new)| {
            [Action::Input, Action::Output]
                .map(|half| (label(half(old)), label(new.map_or(Action::Tau, half))))
        });
        Self::new(changes.collect())
    }

    fn image(&self, label: Label) -> Label {
        self.images.get(label.wrapping_sub(self.first) as usize).copied().unwrap_or(label)
    }

    fn domain(&self) -> std::ops::Range<Label> {
        self.first..self.first + self.images.len() as Label
    }
}

pub struct Filters {
    tables: Interner<Table>,
    composed: FxHashMap<(Filter, Filter), Filter>,
    /// Of every table that was built, kept or not, so that this bounds the work too.
    bytes: usize,
}

impl Default for Filters {
    fn default() -> Self {
        let mut tables = Interner::default();
        tables.intern(Table::default());
        Self { tables, composed: FxHashMap::default(), bytes: 0 }
    }
}

impl Filters {
    pub fn intern(&mut self, table: Table) -> Filter {
        self.bytes += 2 * size_of::<Table>() + size_of_val(&table.images[..]);
        self.tables.intern(table)
    }

    pub fn tables(&self) -> &[Table] {
        self.tables.values()
    }

    /// `None` if the filter blocks the label.
    pub fn apply(&self, filter: Filter, label: Label) -> Option<Label> {
        Some(self.tables[filter].image(label)).filter(|&image| image != BLOCKED)
    }

    /// `inner`, and then `outer`.
    pub fn compose(&mut self, inner: Filter, outer: Filter) -> Filter {
        if inner == IDENTITY {
            return outer;
        }
        if let Some(&known) = self.composed.get(&(inner, outer)) {
            return known;
        }
        let first = &self.tables[inner];
        let second = &self.tables[outer];
        let touched = first.domain().chain(second.domain());
        let table = Table::new(touched.map(|old| (old, second.image(first.image(old)))).collect());
        let both = self.intern(table);
        self.composed.insert((inner, outer), both);
        both
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }
}
