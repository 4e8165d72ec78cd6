//! Signals on their way: sent in one tick, read in the next.

use super::census::Reordering;
use super::requests::{Payload, Post, Recipients, Requests};
use super::{Environment, Handle, Nearby, View};
use crate::diagnostic::Error;
use crate::lang::{Type, Vocabulary};
use crate::limits;
use crate::pool::Pool;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

const CHUNK: usize = 1024;

#[derive(Clone, Copy)]
pub(super) struct Letter {
    pub to: Handle,
    pub signal: u32,
    pub sender: Handle,
    /// As it arrives. Only a sound has any.
    pub loudness: f32,
    pub value: Payload,
}

/// In the order of recipient, signal, and sender's id.
#[derive(Default)]
pub struct Mail {
    pub(super) letters: Vec<Letter>,
}

impl Letter {
    /// With other names for the actors in it: ids for handles, or handles for ids.
    pub fn renamed(mut self, view: View<'_>, rename: impl Fn(u32) -> u32) -> Self {
        if view.vocabulary.signals[self.signal as usize].1 == Some(Type::Actor) {
            self.value[0] = rename(self.value[0]);
        }
        Self { to: Handle(rename(self.to.0)), sender: Handle(rename(self.sender.0)), ..self }
    }
}

impl Mail {
    pub fn clear(&mut self) {
        self.letters.clear();
    }

    pub fn addressed(
        &self,
        to: Handle,
        signal: u32,
    ) -> impl Iterator<Item = (Handle, f32, Payload)> {
        let first =
            self.letters.partition_point(|letter| (letter.to, letter.signal) < (to, signal));
        let own = self.letters[first..]
            .iter()
            .take_while(move |letter| (letter.to, letter.signal) == (to, signal));
        own.map(|letter| (letter.sender, letter.loudness, letter.value))
    }

    pub fn follow(&mut self, reordering: &Reordering, vocabulary: &Vocabulary) {
        for letter in &mut self.letters {
            (letter.to, letter.sender) =
                (reordering.follow(letter.to), reordering.follow(letter.sender));
            letter.value = followed(letter.value, letter.signal, reordering, vocabulary);
        }
        self.sort();
    }

    fn sort(&mut self) {
        self.letters.sort_by_key(|letter| (letter.to, letter.signal));
    }
}

fn followed(
    mut value: Payload,
    signal: u32,
    reordering: &Reordering,
    vocabulary: &Vocabulary,
) -> Payload {
    if vocabulary.signals[signal as usize].1 == Some(Type::Actor) {
        value[0] = reordering.follow(Handle(value[0])).0;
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
    for herd in view.herds.iter().filter(|herd| herd.breed.hears.contains(&signal)) {
        view.search(herd.kind, view.position(sender), range, sender, nearby);
    }
    let found = std::mem::take(&mut nearby.found.len);
    nearby.found.names()[..found].iter().map(|name| Handle(*name))
}

impl Environment {
    /// Addresses this tick's signals, after the census: a broadcast reaches those then in range.
    pub fn deliver(
        &mut self,
        requests: &[&Requests],
        reordering: &Reordering,
        pool: &Pool,
    ) -> Result<(), Error> {
        let view = self.view();
        let follow = |post: &Post| Post {
            sender: reordering.follow(post.sender),
            to: if let Recipients::One(to) = post.to {
                Recipients::One(reordering.follow(to))
            } else {
                post.to
            },
            value: followed(post.value, post.signal, reordering, &self.vocabulary),
            ..*post
        };
        let mut posts: Vec<_> =
            requests.iter().flat_map(|batch| &batch.posts).map(follow).collect();
        posts.sort_by_key(|post| view.id(post.sender));

        let total = AtomicUsize::new(0);
        let chunks = pool.map(posts.chunks(CHUNK), |posts| {
            let (mut nearby, mut letters) = (Nearby::default(), Vec::new());
            for &Post { sender, signal, to, value } in posts {
                let before = letters.len();
                let mut address =
                    |to, loudness| letters.push(Letter { to, signal, sender, loudness, value });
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
                if total.fetch_add(letters.len() - before, Relaxed) > limits::MESSAGES {
                    break;
                }
            }
            letters
        });
        if total.into_inner() > limits::MESSAGES {
            let message = format!(
                "at tick {}, more than {} signals would arrive at once",
                self.now,
                limits::MESSAGES
            );
            return Err(Error::fault(message, "shorten a signal's `range`, or send it less often"));
        }
        self.mail.letters.extend(chunks.into_iter().flatten());
        self.mail.sort();
        Ok(())
    }
}
