//! Finding whom each signal reaches.

use super::inboxes::{Arrival, Unsorted};
use crate::base::diagnostic::Error;
use crate::base::limits;
use crate::base::pool::Pool;
use crate::environment::bodies::queries::Queries;
use crate::environment::requests::{Recipients, Requests, Sending};
use crate::environment::{Environment, Handle, Population, View};
use rustc_hash::FxHashSet;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

const CHUNK: usize = 1024;
/// A chunk adds its arrivals to the total once it has so many new ones, so that threads seldom meet there.
const COUNTED_TOGETHER: usize = 4096;

/// Whom this tick's signals reach.
pub struct Addressed(Vec<Unsorted>);

impl Environment {
    /// Takes this tick's signals. They stay in the order of their senders' rows, so that each search is near the last.
    pub(in crate::environment) fn post(&mut self, requests: &[&Requests]) {
        self.outgoing.reserve_exact(requests.iter().map(|batch| batch.sendings.len()).sum());
        requests.iter().for_each(|batch| self.outgoing.extend(&batch.sendings));
    }

    /// Follows the sort: a broadcast reaches those then in range.
    pub fn address(&self, pool: &Pool) -> Result<Addressed, Error> {
        let view = self.view();
        let total = AtomicUsize::new(0);
        let parts = pool
            .map((0..).step_by(CHUNK).zip(self.outgoing.chunks(CHUNK)), |(first, own)| {
                arrivals_of(view, first, own, &total)
            });
        if parts.iter().map(Vec::len).sum::<usize>() > limits::MESSAGES {
            let message = format!(
                "at tick {}, more than {} signals would arrive at once",
                self.now,
                limits::MESSAGES
            );
            return Err(Error::fault(message, "shorten a signal's `range`, or send it less often"));
        }
        Ok(Addressed(parts))
    }

    /// Fills the inboxes. It gives the signal of each sending that has reached nobody.
    pub fn deliver(&mut self, Addressed(mut parts): Addressed) -> Vec<u32> {
        let mut rows = possible_recipients(self.view(), &self.outgoing);
        let own = self.outgoing.len();
        let forwarded = self.forward(&mut parts, &mut rows);
        let sendings = std::mem::take(&mut self.outgoing);
        let view = self.view();
        let turn =
            |it: &Sending| u64::from(it.signal) << 32 | u64::from(view.id_or_nobody(it.sender));
        let turns: Vec<_> = sendings.iter().map(turn).collect();
        self.inboxes.fill(sendings, &parts, &turns, &rows, self.level);
        let reach = (0..own as u32).zip(self.inboxes.reach());
        let lost =
            reach.filter(|(place, (_, reached))| *reached == 0 && !forwarded.contains(place));
        lost.map(|(_, (signal, _))| signal).collect()
    }

    /// Hands what has reached a ghost to the rank that owns it, and adds what others hand to this one.
    /// It gives the places of the sendings that have gone to others.
    fn forward(&mut self, parts: &mut Vec<Unsorted>, rows: &mut [usize]) -> FxHashSet<u32> {
        let mut forwarded = FxHashSet::default();
        if self.ranks.is_alone() {
            return forwarded;
        }
        let view = self.view();
        let mut lists = self.ranks.lists();
        for part in parts.iter_mut() {
            part.retain(|&(to, Arrival { sending, loudness })| {
                let Some(owner) = view.population(to).owner(to.row()) else { return true };
                let sent = Sending { to: Recipients::One(to), ..self.outgoing[sending as usize] };
                lists[owner].push((
                    sent.renamed(view.vocabulary(), |it| Handle(view.id_or_nobody(it))),
                    view.id(to),
                    loudness,
                ));
                forwarded.insert(sending);
                false
            });
        }
        let received = self.ranks.send(lists).concat();
        let own = view.handles_of(&received.iter().map(|(_, to, _)| *to).collect());
        let mut arrivals = Unsorted::new();
        for (sending, to, loudness) in received {
            let to = own[&to];
            rows[to.kind()] = self.populations[to.kind()].living();
            arrivals.push((to, Arrival { sending: self.outgoing.len() as u32, loudness }));
            self.outgoing.push(sending.renamed(&self.vocabulary, |id| self.distant.handle(id.0)));
        }
        parts.push(arrivals);
        forwarded
    }
}

/// Those of any one recipient are in the order of the sendings, the first of which is at this place
/// among all. It stops early once `total` is past the limit.
fn arrivals_of(view: View<'_>, first: u32, sendings: &[Sending], total: &AtomicUsize) -> Unsorted {
    let mut arrivals = Unsorted::new();
    let mut counted = 0;
    let mut queries = Queries::default();
    let mut next = first;
    for alike in sendings.chunk_by(are_alike) {
        let first = next;
        next += alike.len() as u32;
        queries.clear();
        for (place, sending) in (first..).zip(alike) {
            if let Some(range) = range(sending) {
                queries.add(view, view.position(sending.sender), range, sending.sender);
            } else if let Some(to) = addressee(view, sending) {
                arrivals.push((to, Arrival { sending: place, loudness: 0.0 }));
            }
        }
        let mut note = |query: usize, found: &[u32]| {
            let listeners = found.iter().map(|name| Handle(*name));
            let arrival = |to, loudness| (to, Arrival { sending: first + query as u32, loudness });
            match alike[query] {
                Sending { sender, to: Recipients::Hearing(sound), .. } => arrivals.extend(
                    listeners.filter_map(|to| Some(arrival(to, sound.heard(view, sender, to)?))),
                ),
                _ => arrivals.extend(listeners.map(|to| arrival(to, 0.0))),
            }
            let new = arrivals.len() - counted;
            if new >= COUNTED_TOGETHER {
                counted += new;
                if total.fetch_add(new, Relaxed) > limits::MESSAGES {
                    return ControlFlow::Break(());
                }
            }
            ControlFlow::Continue(())
        };
        let mut hearers = hearers(view, alike[0].signal);
        let mut search =
            |it: &Population| queries.run(view, &queries.sources(view, it.kind), &mut note);
        if hearers.try_for_each(&mut search).is_break() {
            break;
        }
    }
    arrivals
}

/// By kind, the number of the living, or 0 if these sendings cannot reach any of them.
fn possible_recipients(view: View<'_>, sendings: &[Sending]) -> Vec<usize> {
    let mut rows = vec![0; view.populations().len()];
    let mut admit = |population: &Population| rows[population.kind] = population.living();
    for alike in sendings.chunk_by(are_alike) {
        if range(&alike[0]).is_some() {
            hearers(view, alike[0].signal).for_each(&mut admit);
        } else {
            alike
                .iter()
                .filter_map(|it| addressee(view, it))
                .for_each(|to| admit(view.population(to)));
        }
    }
    rows
}

/// Whether both are broadcasts of one signal, or both send it to one actor.
#[inline]
fn are_alike(one: &Sending, other: &Sending) -> bool {
    one.signal == other.signal && range(one).is_some() == range(other).is_some()
}

fn hearers(view: View<'_>, signal: u32) -> impl Iterator<Item = &Population> {
    view.populations().iter().filter(move |population| population.info.hears.contains(&signal))
}

/// The one actor that it is for, if that is alive.
#[inline]
fn addressee(view: View<'_>, sending: &Sending) -> Option<Handle> {
    match sending.to {
        Recipients::One(to) if view.is_alive(to) => Some(to),
        _ => None,
    }
}

/// How far it carries, unless it is for one actor.
#[inline]
fn range(sending: &Sending) -> Option<f32> {
    match sending.to {
        Recipients::Within(range) => Some(range),
        Recipients::Hearing(sound) => Some(sound.range()),
        Recipients::One(_) => None,
    }
}
