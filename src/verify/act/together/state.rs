//! All the actors between two ticks.

use crate::lang::{Cell, NOBODY, Type};
use crate::verify::act::company::{Message, Peer};
use crate::verify::act::explorer::Explorer;
use crate::verify::act::interval::Interval;
use crate::verify::explore::Key;
use std::hash::BuildHasher;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Actor {
    pub kind: usize,
    /// Its situation, as its kind's explorer numbers them. One that has been dead for a tick has none.
    pub key: Option<Key>,
    pub is_alive: bool,
    /// In the order of their senders.
    pub inbox: Vec<Message>,
    pub catch: Option<u32>,
    /// Under the claim that is watched.
    pub owed: u32,
}

impl Actor {
    pub fn born(kind: usize, key: Key) -> Self {
        Self { kind, key: Some(key), is_alive: true, inbox: Vec::new(), catch: None, owed: 0 }
    }

    /// What the others can read of it.
    pub fn as_peer(&self, explorer: &Explorer) -> Peer {
        let mut vars = Vec::new();
        if let Some(now) = self.key.and_then(|key| explorer.situation(key)) {
            for ((cell, _), value) in explorer.control(now.control).cells.iter().zip(now.values) {
                if let Cell::Var(var) = cell {
                    vars.extend(
                        explorer.behaviour.program.vars[*var].field.map(|field| (field, value)),
                    );
                }
            }
        }
        Peer {
            kind: self.kind as u32,
            is_alive: self.is_alive,
            vars,
            inbox: self.inbox.clone(),
            catch: self.catch,
        }
    }

    /// With another name for each actor that it refers to.
    pub fn renamed(&self, explorer: &mut Explorer, rename: impl Fn(u32) -> u32) -> Self {
        let rename = |actor: u32| if actor == NOBODY { actor } else { rename(actor) };
        let follow = |value: Option<Interval>| value.map(|it| Interval::at(rename(it.low as u32)));
        let signals = &explorer.behaviour.vocabulary.signals;
        let message = |it: &Message| Message {
            sender: rename(it.sender),
            value: if signals[it.signal as usize].1 == Some(Type::Actor) {
                follow(it.value)
            } else {
                it.value
            },
            ..*it
        };
        let mut inbox: Vec<_> = self.inbox.iter().map(message).collect();
        inbox.sort_by_key(|message| message.sender);
        let key = self.key.and_then(|key| explorer.situation(key)).map(|mut now| {
            for ((_, ty), value) in explorer.control(now.control).cells.iter().zip(&mut now.values)
            {
                *value = if *ty == Type::Actor { follow(*value) } else { *value };
            }
            explorer.key(&now)
        });
        Self { key, inbox, catch: self.catch.map(rename), ..*self }
    }
}

/// Sorts the actors of each kind by what they are apart from their names, so that states which differ
/// only in those become one. It gives the place that each has come from.
pub fn sort_alike(actors: &mut Vec<Actor>, explorers: &mut [Explorer]) -> Vec<usize> {
    let mut order: Vec<_> = (0..actors.len()).collect();
    order.sort_by_cached_key(|place| {
        let actor = &actors[*place];
        let nameless =
            actor.renamed(&mut explorers[actor.kind], |other| u32::from(other as usize == *place));
        (actor.kind, rustc_hash::FxBuildHasher.hash_one(nameless))
    });
    let new_place =
        |old: u32| order.iter().position(|it| *it == old as usize).map_or(NOBODY, |it| it as u32);
    let moved = |old: &usize| actors[*old].renamed(&mut explorers[actors[*old].kind], new_place);
    *actors = order.iter().map(moved).collect();
    order
}
