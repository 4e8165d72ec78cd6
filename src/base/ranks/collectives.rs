//! What ranks do together, each built on exchanges. One process goes straight to the result.

use super::{Ranks, Wire, decode, encode};
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::hash::{BuildHasher, Hash};

/// About so many items of a merged list are held at once.
const LOT: usize = if cfg!(test) { 1 << 9 } else { 1 << 16 };
/// The ranks that send a block to the leader in one exchange.
const SENDERS: usize = if cfg!(test) { 2 } else { 16 };

/// Who is shown a merged list.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Audience {
    Everyone,
    Leader,
}

impl Ranks {
    /// That of each rank.
    pub fn gather<T: Wire>(&self, own: T) -> Vec<T> {
        if self.is_alone() {
            return vec![own];
        }
        self.exchange(vec![encode(&own); self.count()]).iter().map(|it| decode(it)).collect()
    }

    #[inline]
    pub fn reduce<T: Wire>(&self, own: T, join: impl FnMut(T, T) -> T) -> T {
        if self.is_alone() {
            return own;
        }
        self.gather(own).into_iter().reduce(join).expect("there is a rank")
    }

    #[inline]
    pub fn any(&self, holds: bool) -> bool {
        if self.is_alone() {
            return holds;
        }
        let parcel = Vec::from_iter(holds.then_some(1));
        self.exchange(vec![parcel; self.count()]).iter().any(|parcel| !parcel.is_empty())
    }

    #[inline]
    pub fn sum(&self, own: u64) -> u64 {
        self.reduce(own, u64::wrapping_add)
    }

    /// Place by place.
    pub fn sums(&self, own: Vec<u64>) -> Vec<u64> {
        self.reduce(own, |all, more| {
            all.iter().zip(more).map(|it| it.0.wrapping_add(it.1)).collect()
        })
    }

    /// What the leader makes of it. No other rank calls `work`.
    pub fn by_leader<T: Wire>(&self, work: impl FnOnce() -> T) -> T {
        self.reduce(self.is_leader().then(work), Option::or).expect("there is a leader")
    }

    /// An empty list for each rank.
    pub fn lists<T>(&self) -> Vec<Vec<T>> {
        (0..self.count()).map(|_| Vec::new()).collect()
    }

    /// Takes a list for each rank, and gives the one from each.
    pub fn send<T: Wire>(&self, mut lists: Vec<Vec<T>>) -> Vec<Vec<T>> {
        let own = std::mem::take(&mut lists[self.rank()]);
        let parcels =
            lists.into_iter().map(|it| if it.is_empty() { Vec::new() } else { encode(&it) });
        let parcels = self.exchange(parcels.collect()).into_iter();
        let mut lists: Vec<_> =
            parcels.map(|it| if it.is_empty() { Vec::new() } else { decode(&it) }).collect();
        lists[self.rank()] = own;
        lists
    }

    /// Sends each item to a rank, and gives those that have come here. One sender's keep their order.
    pub fn route<T: Wire>(&self, items: Vec<T>, to: impl Fn(&T) -> usize) -> Vec<T> {
        if self.is_alone() {
            return items;
        }
        let mut lists = self.lists();
        items.into_iter().for_each(|item| lists[to(&item)].push(item));
        self.send(lists).into_iter().flatten().collect()
    }

    /// Routes questions likewise. `answer` has an answer for each that has come here, and those to this
    /// rank's own are given in their order.
    pub fn ask<Question: Wire, Answer: Wire>(
        &self,
        questions: Vec<Question>,
        to: impl Fn(&Question) -> usize,
        answer: impl FnOnce(Vec<Question>) -> Vec<Answer>,
    ) -> Vec<Answer> {
        if self.is_alone() {
            return answer(questions);
        }
        let asked: Vec<_> = questions.iter().map(to).collect();
        let mut lists = self.lists();
        questions.into_iter().zip(&asked).for_each(|(question, to)| lists[*to].push(question));
        let lists = self.send(lists);
        let counts: Vec<_> = lists.iter().map(Vec::len).collect();
        let mut answers = answer(lists.into_iter().flatten().collect()).into_iter();
        let lists = counts.into_iter().map(|count| answers.by_ref().take(count).collect());
        let mut lists: Vec<_> =
            self.send(lists.collect()).into_iter().map(Vec::into_iter).collect();
        asked.into_iter().map(|to| lists[to].next().expect("each has its answer")).collect()
    }

    /// For each entry, its value joined with those that other ranks have under its key.
    pub fn combine<Key: Wire + Hash + Eq, Value: Wire + Copy>(
        &self,
        entries: Vec<(Key, Value)>,
        join: impl Fn(Value, Value) -> Value,
    ) -> Vec<Value> {
        if self.is_alone() {
            return entries.into_iter().map(|(_, value)| value).collect();
        }
        let home = |(key, _): &(Key, Value)| self.dealt(FxBuildHasher.hash_one(key));
        self.ask(entries, home, |entries| {
            let mut joined = FxHashMap::default();
            for (key, value) in &entries {
                joined.entry(key).and_modify(|all| *all = join(*all, *value)).or_insert(*value);
            }
            entries.iter().map(|(key, _)| joined[key]).collect()
        })
    }

    /// Merges lists that are each in the order of a key, and visits the whole a lot at a time. One rank's
    /// items with one key keep their order. No lot is empty.
    pub fn in_order<T: Wire, Key: Wire + Ord, E>(
        &self,
        own: impl IntoIterator<Item = T>,
        key: impl Fn(&T) -> Key,
        audience: Audience,
        mut visit: impl FnMut(Vec<T>) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut own = own.into_iter().peekable();
        let mut held = Vec::new();
        loop {
            held.extend(own.by_ref().take(LOT.div_ceil(self.count()) - held.len()));
            let (lot, is_last) = match self.is_alone() {
                true => (std::mem::take(&mut held), own.peek().is_none()),
                false => self.next_lot(&mut held, own.peek().is_some(), &key, audience),
            };
            if !lot.is_empty() {
                visit(lot)?;
            }
            if is_last {
                return Ok(());
            }
        }
    }

    /// It reaches as far as the least key after which some rank has more than it holds ready.
    fn next_lot<T: Wire, Key: Wire + Ord>(
        &self,
        held: &mut Vec<T>,
        has_more: bool,
        key: impl Fn(&T) -> Key,
        audience: Audience,
    ) -> (Vec<T>, bool) {
        if !self.any(!held.is_empty()) {
            return (Vec::new(), true);
        }
        let bound =
            self.gather(held.last().filter(|_| has_more).map(&key)).into_iter().flatten().min();
        let due = held.partition_point(|item| bound.as_ref().is_none_or(|it| key(item) <= *it));
        let due: Vec<_> = held.drain(..due).collect();
        let mut lot: Vec<_> = match audience {
            Audience::Everyone => self.gather(due).into_iter().flatten().collect(),
            Audience::Leader => self.route(due, |_| 0),
        };
        lot.sort_by_key(key);
        (lot, bound.is_none())
    }

    /// Shows the leader every rank's blocks, of which none is empty. It holds only a few at once.
    pub fn to_leader(&self, own: impl Iterator<Item = Vec<u8>>, mut visit: impl FnMut(&[u8])) {
        let mut own = own.peekable();
        loop {
            let have_more = self.gather(own.peek().is_some()).into_iter().enumerate();
            let senders: Vec<_> =
                have_more.filter(|it| it.1).map(|it| it.0).take(SENDERS).collect();
            if senders.is_empty() {
                return;
            }
            let mut parcels = self.lists();
            if senders.contains(&self.rank()) {
                parcels[0] = own.next().unwrap_or_default();
            }
            self.exchange(parcels).iter().filter(|it| !it.is_empty()).for_each(|it| visit(it));
        }
    }
}
