//! Finding whom each signal reaches.

use super::inboxes::{Arrival, Unsorted};
use crate::base::diagnostic::Error;
use crate::base::limits;
use crate::base::pool::Pool;
use crate::environment::bodies::queries::Queries;
use crate::environment::bodies::sort::Permutation;
use crate::environment::requests::{Recipients, Requests, Sending};
use crate::environment::{Environment, Handle, Population, View};
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

const CHUNK: usize = 1024;
/// A chunk adds its arrivals to the total once it has so many new ones, so that threads seldom meet there.
const COUNTED_TOGETHER: usize = 4096;

impl Environment {
    /// Addresses this tick's signals, after the sort: a broadcast reaches those then in range.
    pub fn deliver(
        &mut self,
        requests: &[&Requests],
        permutation: &Permutation,
        pool: &Pool,
    ) -> Result<(), Error> {
        let view = self.view();
        // They stay in the order of their senders' old rows, so that each search is near the last.
        let mut sendings = Vec::with_capacity(requests.iter().map(|it| it.sendings.len()).sum());
        for batch in requests {
            let own = batch.sendings.iter();
            sendings.extend(own.map(|sending| sending.followed(permutation, &self.vocabulary)));
        }
        let total = AtomicUsize::new(0);
        let parts = pool.map((0..).step_by(CHUNK).zip(sendings.chunks(CHUNK)), |(first, own)| {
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
        let turn = |it: &Sending| u64::from(it.signal) << 32 | u64::from(view.id(it.sender));
        let turns: Vec<_> = sendings.iter().map(turn).collect();
        let rows = possible_recipients(view, &sendings);
        self.inboxes.fill(sendings, &parts, &turns, &rows, self.level);
        Ok(())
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
        if hearers.try_for_each(|hearer| queries.run(view, hearer.kind, &mut note)).is_break() {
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
