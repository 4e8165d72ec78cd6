//! Handles of actors that have no row here: those of another rank, or of a state that is being restored.

use super::{Environment, Handle, Population, View};
use crate::base::limits;
use crate::lang::NOBODY;
use rustc_hash::{FxHashMap, FxHashSet};

/// Such a handle has a kind that no scene has, and for a row its place among these ids.
#[derive(Default)]
pub struct Distant {
    ids: Vec<u32>,
    handles: FxHashMap<u32, Handle>,
}

impl Distant {
    pub fn handle(&mut self, id: u32) -> Handle {
        if id == NOBODY {
            return Handle::NOBODY;
        }
        *self.handles.entry(id).or_insert_with(|| {
            assert!(self.ids.len() < Handle::NOBODY.row(), "too many actors are referred to");
            self.ids.push(id);
            Handle::new(limits::KINDS, self.ids.len() - 1)
        })
    }

    #[inline]
    pub fn id(&self, actor: Handle) -> Option<u32> {
        self.ids.get(actor.row()).filter(|_| actor.kind() == limits::KINDS).copied()
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.ids.is_empty()
    }

    pub fn ids(&self) -> FxHashSet<u32> {
        self.ids.iter().copied().collect()
    }
}

impl Environment {
    /// Rewrites every handle that the environment holds.
    pub fn rename(&mut self, mut rename: impl FnMut(Handle) -> Handle) {
        self.populations.iter_mut().for_each(|population| population.rename(&mut rename));
        self.catches.iter_mut().for_each(|catch| *catch = (rename(catch.0), rename(catch.1)));
        for sending in self.outgoing.iter_mut().chain(self.inboxes.sendings_mut()) {
            *sending = sending.renamed(&self.vocabulary, &mut rename);
        }
    }
}

impl View<'_> {
    /// By id, those of these actors that have a row here.
    pub fn handles_of(self, ids: &FxHashSet<u32>) -> FxHashMap<u32, Handle> {
        let populations = self.populations().iter().filter(|_| !ids.is_empty());
        populations.flat_map(Population::handles_by_id).filter(|(id, _)| ids.contains(id)).collect()
    }
}
