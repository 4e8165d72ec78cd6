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
#[derive(Clone, Copy, Default)]
struct Arrival {
    to: u32,
    /// Its place among the sendings.
    sending: u32,
    loudness: f32,
}

#[derive(Default)]
pub struct Inboxes {
    sendings: Vec<Sending>,
    /// In the order of recipient, signal, and sender's id.
    arrivals: Vec<Arrival>,
    /// For each kind, where each row's arrivals end, up to the last row that has any.
    ends: Vec<Vec<u32>>,
    /// For each kind, where its first row's begin.
    firsts: Vec<u32>,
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
        // The memory is kept for the next tick, unless this one had no use for it.
        if self.arrivals.is_empty() {
            *self = Self::default();
        }
        self.sendings.clear();
        self.arrivals.clear();
        self.ends.clear();
    }

    /// [`Self::follow`] must come before any is read.
    pub fn push(&mut self, message: Message) {
        let Message { to, signal, sender, loudness, value } = message;
        self.arrivals.push(Arrival { to: to.0, sending: self.sendings.len() as u32, loudness });
        self.sendings.push(Sending { sender, signal, to: Recipients::One(to), value });
    }

    #[inline]
    fn message(&self, arrival: &Arrival) -> Message {
        let Sending { sender, signal, value, .. } = self.sendings[arrival.sending as usize];
        Message { to: Handle(arrival.to), signal, sender, loudness: arrival.loudness, value }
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

    #[inline]
    pub fn addressed(&self, to: Handle, signal: u32) -> impl ExactSizeIterator<Item = Message> {
        let ends = self.ends.get(to.kind()).filter(|ends| to.row() < ends.len());
        let inbox = ends.map_or(&[][..], |ends| {
            let first = to.row().checked_sub(1).map_or(self.firsts[to.kind()], |row| ends[row]);
            &self.arrivals[first as usize..ends[to.row()] as usize]
        });
        let signal_of = |arrival: &Arrival| self.sendings[arrival.sending as usize].signal;
        let is_all_own =
            [inbox.first(), inbox.last()].iter().flatten().all(|it| signal_of(it) == signal);
        let own = match is_all_own {
            true => inbox,
            false => {
                &inbox[inbox.partition_point(|it| signal_of(it) < signal)
                    ..inbox.partition_point(|it| signal_of(it) <= signal)]
            }
        };
        own.iter().map(|arrival| self.message(arrival))
    }

    pub fn follow(&mut self, permutation: &Permutation, vocabulary: &Vocabulary) {
        if self.sendings.is_empty() {
            return;
        }
        for sending in &mut self.sendings {
            sending.sender = permutation.follow(sending.sender);
            sending.value = followed(sending.value, sending.signal, permutation, vocabulary);
        }
        let mut arrivals = std::mem::take(&mut self.arrivals);
        arrivals
            .iter_mut()
            .for_each(|arrival| arrival.to = permutation.follow(Handle(arrival.to)).0);
        arrivals.retain(|arrival| Handle(arrival.to) != Handle::NOBODY);
        arrivals.sort_by_key(|arrival| self.sendings[arrival.sending as usize].signal);
        self.sort([&arrivals[..]].into_iter(), [&arrivals[..]].into_iter());
    }

    /// A counting sort by recipient. Both are the same arrivals: in any order, and in that of each inbox.
    fn sort<'a>(
        &mut self,
        all: impl Iterator<Item = &'a [Arrival]>,
        in_order: impl Iterator<Item = &'a [Arrival]>,
    ) {
        self.ends.clear();
        for to in all.flatten().map(|arrival| Handle(arrival.to)) {
            if self.ends.len() <= to.kind() {
                self.ends.resize(to.kind() + 1, Vec::new());
            }
            let counts = &mut self.ends[to.kind()];
            if counts.len() <= to.row() {
                counts.resize(to.row() + 1, 0);
            }
            counts[to.row()] += 1;
        }
        let mut total = 0;
        self.firsts.clear();
        for counts in &mut self.ends {
            self.firsts.push(total);
            counts.iter_mut().for_each(|count| total += std::mem::replace(count, total));
        }
        self.arrivals.resize(total as usize, Arrival::default());
        for arrival in in_order.flatten() {
            let next = &mut self.ends[Handle(arrival.to).kind()][Handle(arrival.to).row()];
            self.arrivals[*next as usize] = *arrival;
            *next += 1;
        }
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
        // They stay in the order of their senders' old rows, so that each search is near the last.
        let sendings: Vec<_> =
            requests.iter().flat_map(|batch| &batch.sendings).map(follow).collect();
        let total = AtomicUsize::new(0);
        let chunks =
            pool.map((0..).step_by(CHUNK).zip(sendings.chunks(CHUNK)), |(first, sendings)| {
                let mut nearby = Nearby::default();
                let mut arrivals = Vec::new();
                let mut ends = vec![0];
                for (sending, &Sending { sender, signal, to, .. }) in (first..).zip(sendings) {
                    let before = arrivals.len();
                    let arrival = |Handle(to), loudness| Arrival { to, sending, loudness };
                    match to {
                        Recipients::One(to) => {
                            arrivals.extend(view.is_alive(to).then(|| arrival(to, 0.0)))
                        }
                        Recipients::Within(range) => arrivals.extend(
                            listeners(view, signal, sender, range, &mut nearby)
                                .map(|to| arrival(to, 0.0)),
                        ),
                        Recipients::Hearing(sound) => arrivals.extend(
                            listeners(view, signal, sender, sound.range(), &mut nearby)
                                .filter_map(|to| Some(arrival(to, sound.heard(view, sender, to)?))),
                        ),
                    }
                    ends.push(arrivals.len());
                    if total.fetch_add(arrivals.len() - before, Relaxed) > limits::MESSAGES {
                        break;
                    }
                }
                (arrivals, ends)
            });
        if total.into_inner() > limits::MESSAGES {
            let message = format!(
                "at tick {}, more than {} signals would arrive at once",
                self.now,
                limits::MESSAGES
            );
            return Err(Error::fault(message, "shorten a signal's `range`, or send it less often"));
        }
        let turn = |(place, it): (u32, &Sending)| {
            (u64::from(it.signal) << 32 | u64::from(view.id(it.sender)), place)
        };
        let mut turns: Vec<_> = (0..).zip(&sendings).map(turn).collect();
        turns.sort_unstable();
        let of_sending = |(_, place): &(u64, u32)| {
            let (arrivals, ends) = &chunks[*place as usize / CHUNK];
            let within = *place as usize % CHUNK;
            &arrivals[ends[within]..ends[within + 1]]
        };
        self.inboxes.sendings = sendings;
        self.inboxes.sort(chunks.iter().map(|chunk| &chunk.0[..]), turns.iter().map(of_sending));
        Ok(())
    }
}
