//! `take`: many may claim one target, and one wins.

use crate::base::math::{Key, Stream};
use crate::environment::{Environment, Handle, Requests};
use rustc_hash::FxHashSet;

/// Each winner and its prey. Claims are heard in an order drawn afresh each tick, and one fails if
/// either party has been taken already. So of two that take each other, just one does.
pub fn settle(environment: &Environment, requests: &[&Requests]) -> Vec<(Handle, Handle)> {
    let view = environment.view();
    let mut claims: Vec<_> = requests.iter().flat_map(|batch| &batch.takes).copied().collect();
    // An actor's last claim stands.
    claims.reverse();
    claims.sort_by_key(|(taker, _)| *taker);
    claims.dedup_by_key(|(taker, _)| *taker);
    claims.retain(|(taker, target)| taker != target && view.is_alive(*target));

    let key = Key::new(environment.seed, Stream::Contest).with(environment.now);
    claims.sort_by_cached_key(|(taker, _)| key.with(view.id(*taker).into()));
    let mut taken = FxHashSet::default();
    claims.retain(|(taker, target)| !taken.contains(&taker.0) && taken.insert(target.0));
    claims
}
