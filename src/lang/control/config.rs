//! An actor's control state: its components, and the channels that they share.

use crate::lang::expr::Cell;
use crate::lang::program::{Channel, Program, Renaming, TermId};
use crate::lang::types::Type;

/// Kept in a normal form, so that a loop through `|` and `\` comes back to the same value.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Config {
    /// A sequential process. Its slot names its locals and keys its draws.
    Component {
        term: TermId,
        slot: u8,
    },
    /// None, or at least two.
    Parallel(Vec<Config>),
    Scope(Renaming, Box<Config>),
}

impl Config {
    pub const FINISHED: Self = Self::Parallel(Vec::new());

    pub(super) fn parallel(parts: Vec<Self>) -> Self {
        let flatten = |part| if let Self::Parallel(inner) = part { inner } else { vec![part] };
        let mut flat: Vec<_> = parts.into_iter().flat_map(flatten).collect();
        if flat.len() == 1 { flat.swap_remove(0) } else { Self::Parallel(flat) }
    }

    pub(super) fn scope(outer: &Renaming, inner: Self) -> Self {
        let (renaming, inner) = match inner {
            Self::Scope(first, inner) => (compose(&first, outer), *inner),
            inner => (outer.clone(), inner),
        };
        if renaming.is_empty() || inner == Self::FINISHED {
            inner
        } else {
            Self::Scope(renaming, Box::new(inner))
        }
    }

    /// Each component's term and slot, from the left.
    pub fn components(&self) -> Vec<(TermId, u8)> {
        match self {
            Self::Component { term, slot } => vec![(*term, *slot)],
            Self::Parallel(parts) => parts.iter().flat_map(Self::components).collect(),
            Self::Scope(_, inner) => inner.components(),
        }
    }

    /// The locals that the components still need.
    pub fn cells(&self, program: &Program) -> Vec<(Cell, Type)> {
        let of_component = |(term, slot)| {
            program
                .info(term)
                .free
                .iter()
                .map(move |local| (Cell::Kept(slot, *local), program.local_type(*local)))
        };
        self.components().into_iter().flat_map(of_component).collect()
    }

    /// The process that each component is in, or is about to call: `Stomach|Sated`.
    pub fn name(&self, program: &Program) -> String {
        let name = |(term, _)| program.definitions[program.whereabouts(term)].name.as_str();
        let names: Vec<_> = self.components().into_iter().map(name).collect();
        if names.is_empty() { "0".into() } else { names.join("|") }
    }
}

/// What a channel is called outside a scope, if it can be seen there.
pub fn rename(renaming: &Renaming, channel: Channel) -> Option<Channel> {
    renaming
        .binary_search_by_key(&channel, |pair| pair.0)
        .map_or(Some(channel), |index| renaming[index].1)
}

fn compose(first: &Renaming, second: &Renaming) -> Renaming {
    let through_both = |&(channel, _): &(Channel, _)| {
        (channel, rename(first, channel).and_then(|new| rename(second, new)))
    };
    let mut pairs: Vec<_> = first.iter().chain(second.iter()).map(through_both).collect();
    pairs.retain(|(old, new)| Some(*old) != *new);
    pairs.sort_unstable();
    pairs.dedup();
    pairs.into()
}
