//! Signals on their way: sent in one tick, read in the next.

use super::order::sort_stably;
use crate::environment::bodies::sort::Permutation;
use crate::environment::requests::{Payload, Recipients, Sending};
use crate::environment::{Handle, View};
use crate::lang::{Type, Vocabulary};
use fearless_simd::{Level, dispatch};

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
pub(super) struct Arrival {
    /// Its place among the sendings.
    pub sending: u32,
    pub loudness: f32,
}

/// Arrivals that are in no inbox yet, each with its recipient.
pub(super) type Unsorted = Vec<(Handle, Arrival)>;

#[derive(Default)]
pub struct Inboxes {
    sendings: Vec<Sending>,
    /// For each of those, how many it has reached.
    reached: Vec<u32>,
    /// In the order of recipient, signal, and sender's id.
    arrivals: Vec<Arrival>,
    /// Where each actor's arrivals begin, kind after kind, and then where the last one's end.
    starts: Vec<u32>,
    /// For each kind, the place of its first row among those, and then the number of all rows. A kind
    /// that gets nothing may have none.
    firsts: Vec<usize>,
    restored: Unsorted,
}

impl Message {
    /// With other names for the actors in it: ids for handles, or handles for ids.
    pub fn renamed(mut self, view: View<'_>, mut rename: impl FnMut(u32) -> u32) -> Self {
        if view.vocabulary().signals[self.signal as usize].1 == Some(Type::Actor) {
            self.value[0] = rename(self.value[0]);
        }
        Self { to: Handle(rename(self.to.0)), sender: Handle(rename(self.sender.0)), ..self }
    }
}

impl Sending {
    /// With other names for its actors.
    #[inline]
    pub(in crate::environment) fn renamed(
        mut self,
        vocabulary: &Vocabulary,
        mut rename: impl FnMut(Handle) -> Handle,
    ) -> Self {
        self.sender = rename(self.sender);
        if let Recipients::One(to) = &mut self.to {
            *to = rename(*to);
        }
        if vocabulary.signals[self.signal as usize].1 == Some(Type::Actor) {
            self.value[0] = rename(Handle(self.value[0])).0;
        }
        self
    }
}

impl Inboxes {
    pub fn clear(&mut self) {
        // The memory is kept for the next tick, unless this one had no use for it.
        if self.arrivals.is_empty() {
            *self = Self::default();
        }
        self.sendings.clear();
        self.reached.clear();
        self.arrivals.clear();
        self.firsts.clear();
    }

    /// [`Self::follow`] must come before any is read.
    pub fn restore(&mut self, message: Message) {
        let Message { to, signal, sender, loudness, value } = message;
        self.restored.push((to, Arrival { sending: self.sendings.len() as u32, loudness }));
        self.sendings.push(Sending { sender, signal, to: Recipients::One(to), value });
    }

    #[inline]
    fn message(&self, to: Handle, arrival: &Arrival) -> Message {
        let Sending { sender, signal, value, .. } = self.sendings[arrival.sending as usize];
        Message { to, signal, sender, loudness: arrival.loudness, value }
    }

    /// Those that are not empty.
    fn inboxes(&self) -> impl Iterator<Item = (Handle, &[Arrival])> {
        let kinds = self.firsts.windows(2).enumerate();
        let all = kinds
            .flat_map(|(kind, ends)| (0..ends[1] - ends[0]).map(move |row| Handle::new(kind, row)));
        all.map(|to| (to, self.inbox(to))).filter(|(_, inbox)| !inbox.is_empty())
    }

    #[inline]
    fn inbox(&self, to: Handle) -> &[Arrival] {
        match self.firsts.get(to.kind()..) {
            Some(&[first, end, ..]) if first + to.row() < end => {
                let starts = &self.starts[first + to.row()..];
                &self.arrivals[starts[0] as usize..starts[1] as usize]
            }
            _ => &[],
        }
    }

    pub fn by_recipient(&self) -> impl Iterator<Item = impl Iterator<Item = Message>> {
        self.inboxes().map(move |(to, inbox)| inbox.iter().map(move |it| self.message(to, it)))
    }

    /// The signal of each sending, and how many it has reached.
    pub fn reach(&self) -> impl Iterator<Item = (u32, u32)> {
        self.sendings.iter().map(|sending| sending.signal).zip(self.reached.iter().copied())
    }

    #[inline]
    pub fn addressed(&self, to: Handle, signal: u32) -> impl ExactSizeIterator<Item = Message> {
        let inbox = self.inbox(to);
        let signal_of = |arrival: &Arrival| self.sendings[arrival.sending as usize].signal;
        let is_own = |arrival: &Arrival| signal_of(arrival) == signal;
        let own = match inbox.first().is_none_or(is_own) && inbox.last().is_none_or(is_own) {
            true => inbox,
            false => {
                &inbox[inbox.partition_point(|it| signal_of(it) < signal)
                    ..inbox.partition_point(|it| signal_of(it) <= signal)]
            }
        };
        own.iter().map(move |arrival| self.message(to, arrival))
    }

    pub(in crate::environment) fn sendings_mut(&mut self) -> &mut [Sending] {
        &mut self.sendings
    }

    /// In the order in which it reads them.
    pub fn all_to(&self, to: Handle) -> impl Iterator<Item = Message> {
        self.inbox(to).iter().map(move |arrival| self.message(to, arrival))
    }

    /// Moves each inbox to its actor's new row.
    pub fn follow(&mut self, permutation: &Permutation) {
        if self.sendings.is_empty() {
            return;
        }

        let mut all = std::mem::take(&mut self.restored);
        all.extend(self.inboxes().flat_map(|(to, inbox)| inbox.iter().map(move |it| (to, *it))));
        all.iter_mut().for_each(|(to, _)| *to = permutation.follow(*to));
        all.retain(|(to, _)| *to != Handle::NOBODY);
        all.sort_by_key(|(_, arrival)| self.sendings[arrival.sending as usize].signal);
        let mut rows = Vec::new();
        for (to, _) in &all {
            rows.resize(rows.len().max(to.kind() + 1), 0);
            rows[to.kind()] = rows[to.kind()].max(to.row() + 1);
        }
        self.sort_by_recipient(&[all], &rows);
    }

    /// Takes a tick's sendings, and their arrivals in the same order. `turns` says how an inbox lists
    /// the sendings, where they are not level. No recipient's row is past its kind's `rows`.
    pub(super) fn fill(
        &mut self,
        sendings: Vec<Sending>,
        parts: &[Unsorted],
        turns: &[u64],
        rows: &[usize],
        level: Level,
    ) {
        self.sendings = sendings;
        self.sort_by_recipient(parts, rows);
        let arrivals = &mut self.arrivals[..];
        dispatch!(level, _ => for ends in self.starts.windows(2) {
            let inbox = &mut arrivals[ends[0] as usize..ends[1] as usize];
            sort_stably(inbox, |arrival| turns[arrival.sending as usize]);
        });
    }

    /// A counting sort, which keeps the order of each one's arrivals.
    fn sort_by_recipient(&mut self, parts: &[Unsorted], rows: &[usize]) {
        self.firsts = vec![0];
        rows.iter().for_each(|rows| self.firsts.push(self.firsts[self.firsts.len() - 1] + rows));
        self.starts.clear();
        self.starts.resize(self.firsts[rows.len()] + 1, 0);
        self.arrivals.resize(parts.iter().map(Vec::len).sum(), Arrival::default());
        self.reached.clear();
        self.reached.resize(self.sendings.len(), 0);
        let firsts = &self.firsts[..];
        let place = |to: &Handle| firsts[to.kind()] + to.row();
        let arrivals = &mut self.arrivals[..];
        let reached = &mut self.reached[..];
        // Each row is counted in the place of the next, where the second pass leaves its end.
        let nexts = &mut self.starts[1..];
        for part in parts {
            for (to, arrival) in part {
                nexts[place(to)] += 1;
                reached[arrival.sending as usize] += 1;
            }
        }
        let mut total = 0;
        nexts.iter_mut().for_each(|count| total += std::mem::replace(count, total));
        for part in parts {
            for (to, arrival) in part {
                let next = &mut nexts[place(to)];
                arrivals[*next as usize] = *arrival;
                *next += 1;
            }
        }
    }
}
