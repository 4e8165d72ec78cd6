//! Signals on their way: sent in one tick, read in the next.

use crate::base::diagnostic::Error;
use crate::base::limits;
use crate::base::pool::Pool;
use crate::environment::bodies::sort::Permutation;
use crate::environment::requests::{Payload, Recipients, Requests, Sending};
use crate::environment::{Environment, Handle, Nearby, View};
use crate::lang::{Type, Vocabulary};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

const CHUNK: usize = 1024;

#[derive(Clone, Copy)]
pub struct Message {
    pub to: Handle,
    pub signal: u32,
    pub sender: Handle,
    /// As it arrives. Only a sound has any.
    pub loudness: f32,
    pub value: Payload,
}

/// A sending that has reached one actor. Many share one, so they do not hold its value.
#[derive(Clone, Copy)]
struct Arrival {
    to: Handle,
    signal: u32,
    /// Its place among the sendings.
    sending: u32,
    loudness: f32,
}

#[derive(Default)]
pub struct Inboxes {
    sendings: Vec<Sending>,
    /// In the order of recipient, signal, and sender's id.
    arrivals: Vec<Arrival>,
}

impl Message {
    /// With other names for the actors in it: ids for handles, or handles for ids.
    pub fn renamed(mut self, view: View<'_>, rename: impl Fn(u32) -> u32) -> Self {
        if view.vocabulary().signals[self.signal as usize].1 == Some(Type::Actor) {
            self.value[0] = rename(self.value[0]);
        }
        Self { to: Handle(rename(self.to.0)), sender: Handle(rename(self.sender.0)), ..self }
    }
}

impl Inboxes {
    pub fn clear(&mut self) {
        *self = Self::default();
    }

    /// [`Self::follow`] must come before any is read.
    pub fn push(&mut self, message: Message) {
        let Message { to, signal, sender, loudness, value } = message;
        self.arrivals.push(Arrival { to, signal, sending: self.sendings.len() as u32, loudness });
        self.sendings.push(Sending { sender, signal, to: Recipients::One(to), value });
    }

    #[inline]
    fn message(&self, arrival: &Arrival) -> Message {
        let Sending { sender, signal, value, .. } = self.sendings[arrival.sending as usize];
        Message { to: arrival.to, signal, sender, loudness: arrival.loudness, value }
    }

    pub fn messages(&self) -> impl Iterator<Item = Message> {
        self.arrivals.iter().map(|arrival| self.message(arrival))
    }

    /// The signal of each sending that came to nobody.
    pub fn lost(&self) -> impl Iterator<Item = u32> {
        let mut is_lost = vec![true; self.sendings.len()];
        self.arrivals.iter().for_each(|arrival| is_lost[arrival.sending as usize] = false);
        self.sendings.iter().zip(is_lost).filter(|it| it.1).map(|it| it.0.signal)
    }

    pub fn by_recipient(&self) -> impl Iterator<Item = impl Iterator<Item = Message>> {
        let inboxes = self.arrivals.chunk_by(|first, second| first.to == second.to);
        inboxes.map(|inbox| inbox.iter().map(|arrival| self.message(arrival)))
    }

    pub fn addressed(&self, to: Handle, signal: u32) -> impl Iterator<Item = Message> {
        let first = self.arrivals.partition_point(|it| (it.to, it.signal) < (to, signal));
        let own =
            self.arrivals[first..].iter().take_while(move |it| (it.to, it.signal) == (to, signal));
        own.map(|arrival| self.message(arrival))
    }

    pub fn follow(&mut self, permutation: &Permutation, vocabulary: &Vocabulary) {
        for sending in &mut self.sendings {
            sending.sender = permutation.follow(sending.sender);
            sending.value = followed(sending.value, sending.signal, permutation, vocabulary);
        }
        self.arrivals.iter_mut().for_each(|arrival| arrival.to = permutation.follow(arrival.to));
        self.sort();
    }

    fn sort(&mut self) {
        self.arrivals.sort_by_key(|arrival| (arrival.to, arrival.signal));
    }
}

fn followed(
    mut value: Payload,
    signal: u32,
    permutation: &Permutation,
    vocabulary: &Vocabulary,
) -> Payload {
    if vocabulary.signals[signal as usize].1 == Some(Type::Actor) {
        value[0] = permutation.follow(Handle(value[0])).0;
    }
    value
}

/// Those within `range` of a sender whose kind reads the signal.
fn listeners(
    view: View<'_>,
    signal: u32,
    sender: Handle,
    range: f32,
    nearby: &mut Nearby,
) -> impl Iterator<Item = Handle> {
    for population in
        view.populations().iter().filter(|population| population.info.hears.contains(&signal))
    {
        view.search(population.kind, view.position(sender), range, sender, nearby);
    }
    let found = std::mem::take(&mut nearby.found.len);
    nearby.found.handles()[..found].iter().map(|name| Handle(*name))
}

impl Environment {
    /// Addresses this tick's signals, after the sort: a broadcast reaches those then in range.
    pub fn deliver(
        &mut self,
        requests: &[&Requests],
        permutation: &Permutation,
        pool: &Pool,
    ) -> Result<(), Error> {
        let view = self.view();
        let follow = |sending: &Sending| Sending {
            sender: permutation.follow(sending.sender),
            to: if let Recipients::One(to) = sending.to {
                Recipients::One(permutation.follow(to))
            } else {
                sending.to
            },
            value: followed(sending.value, sending.signal, permutation, &self.vocabulary),
            ..*sending
        };
        let mut sendings: Vec<_> =
            requests.iter().flat_map(|batch| &batch.sendings).map(follow).collect();
        sendings.sort_by_key(|sending| view.id(sending.sender));

        let total = AtomicUsize::new(0);
        let chunks =
            pool.map((0..).step_by(CHUNK).zip(sendings.chunks(CHUNK)), |(first, sendings)| {
                let mut nearby = Nearby::default();
                let mut arrivals = Vec::new();
                for (sending, &Sending { sender, signal, to, .. }) in (first..).zip(sendings) {
                    let before = arrivals.len();
                    let mut address =
                        |to, loudness| arrivals.push(Arrival { to, signal, sending, loudness });
                    match to {
                        Recipients::One(to) if view.is_alive(to) => address(to, 0.0),
                        Recipients::One(_) => {}
                        Recipients::Within(range) => {
                            listeners(view, signal, sender, range, &mut nearby)
                                .for_each(|to| address(to, 0.0));
                        }
                        Recipients::Hearing(sound) => {
                            listeners(view, signal, sender, sound.range(), &mut nearby)
                                .filter_map(|to| Some((to, sound.heard(view, sender, to)?)))
                                .for_each(|(to, loudness)| address(to, loudness));
                        }
                    }
                    if total.fetch_add(arrivals.len() - before, Relaxed) > limits::MESSAGES {
                        break;
                    }
                }
                arrivals
            });
        if total.into_inner() > limits::MESSAGES {
            let message = format!(
                "at tick {}, more than {} signals would arrive at once",
                self.now,
                limits::MESSAGES
            );
            return Err(Error::fault(message, "shorten a signal's `range`, or send it less often"));
        }
        self.inboxes = Inboxes { sendings, arrivals: chunks.into_iter().flatten().collect() };
        self.inboxes.sort();
        Ok(())
    }
}
