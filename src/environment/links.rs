//! Links between actors. They are kept by id, so a sort leaves them as they are.

use super::{Environment, Handle, Population, Requests, View};
use crate::base::diagnostic::Error;
use crate::base::limits;
use std::collections::BTreeSet;

/// All the links of one name.
pub struct Links {
    pub is_directed: bool,
    /// From one id to another. A link with no direction stands both ways.
    forward: BTreeSet<(u32, u32)>,
    /// The directed ones turned round, to find those that end at the dead.
    backward: BTreeSet<(u32, u32)>,
}

/// A `link!` or an `unlink!`.
#[derive(Clone, Copy, Debug)]
pub struct Linking {
    pub link: u32,
    pub from: u32,
    pub to: u32,
    pub is_made: bool,
}

impl Links {
    pub(super) fn new(is_directed: bool) -> Self {
        Self { is_directed, forward: BTreeSet::new(), backward: BTreeSet::new() }
    }

    /// Each link once, in order.
    pub fn pairs(&self) -> impl Iterator<Item = (u32, u32)> {
        self.forward.iter().copied().filter(|(from, to)| self.is_directed || from < to)
    }

    pub fn count(&self) -> usize {
        self.forward.len() / if self.is_directed { 1 } else { 2 }
    }

    pub fn set(&mut self, from: u32, to: u32, is_made: bool) {
        let apply = |pairs: &mut BTreeSet<_>, pair| {
            _ = if is_made { pairs.insert(pair) } else { pairs.remove(&pair) }
        };
        apply(&mut self.forward, (from, to));
        apply(if self.is_directed { &mut self.backward } else { &mut self.forward }, (to, from));
    }

    /// Removes every link that starts or ends at an actor.
    pub(super) fn cut(&mut self, id: u32) {
        let incoming = ends(&self.backward, id).map(|from| (from, id));
        let own: Vec<_> = ends(&self.forward, id).map(|to| (id, to)).chain(incoming).collect();
        own.into_iter().for_each(|(from, to)| self.set(from, to, false));
    }
}

fn ends(pairs: &BTreeSet<(u32, u32)>, id: u32) -> impl Iterator<Item = u32> {
    pairs.range((id, 0)..=(id, u32::MAX)).map(|pair| pair.1)
}

impl Environment {
    /// In the order of the askers' ids.
    pub(super) fn relink(&mut self, requests: &[&Requests]) -> Result<(), Error> {
        let mut all: Vec<_> = requests.iter().flat_map(|batch| &batch.linkings).collect();
        all.sort_by_key(|linking| linking.from);
        for &Linking { link, from, to, is_made } in all {
            let links = &mut self.links[link as usize];
            links.set(from, to, is_made);
            if links.count() > limits::LINKS {
                let name = &self.vocabulary.links[link as usize];
                let message = format!(
                    "at tick {}, there are over {} links of `{name}`",
                    self.now,
                    limits::LINKS
                );
                return Err(Error::fault(message, "link fewer actors, or `unlink!` some"));
            }
        }
        Ok(())
    }
}

impl<'a> View<'a> {
    /// One of the living, by its id.
    pub fn handle_of(self, id: u32) -> Option<Handle> {
        let of_kind = |population: &'a Population| {
            let ids = population.ids[..population.living()].iter().enumerate();
            ids.map(|(row, id)| (*id, Handle::new(population.kind, row)))
        };
        let all = || self.populations().iter().flat_map(of_kind).collect();
        self.0.lookups.handles.get_or_init(all).get(&id).copied()
    }

    /// Those to whom an actor's links lead, in the order of their ids.
    pub fn linked(self, link: u32, actor: Handle) -> impl Iterator<Item = Handle> + 'a {
        ends(&self.0.links[link as usize].forward, self.id(actor))
            .filter_map(move |id| self.handle_of(id))
    }
}
