//! `take`: many may claim one target, and one wins.

use crate::base::math::{Key, Stream};
use crate::base::ranks::Audience;
use crate::environment::{Environment, Handle, Requests};
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use std::convert::Infallible;

#[derive(Serialize, Deserialize)]
struct Claim {
    turn: Key,
    /// These three are for the taker and its target. The handles are those of the taker's rank.
    ids: [u32; 2],
    ranks: [u32; 2],
    handles: (Handle, Handle),
}

/// Where a taker's claim is heard among those of this tick.
pub fn turn(environment: &Environment, taker: u32) -> Key {
    Key::new(environment.seed, Stream::Contest).with(environment.now).with(taker.into())
}

/// Each winner with its prey, and then those of this rank's that are taken. Claims are heard in an order
/// drawn afresh each tick, and one fails if either party has been taken already. So of two that take
/// each other, just one does.
pub fn settle(
    environment: &Environment,
    requests: &[&Requests],
) -> (Vec<(Handle, Handle)>, Vec<Handle>) {
    let view = environment.view();
    let here = view.ranks().rank();
    let mut takes: Vec<_> = requests.iter().flat_map(|batch| &batch.takes).copied().collect();
    // An actor's last claim stands.
    takes.reverse();
    takes.sort_by_key(|(taker, _)| *taker);
    takes.dedup_by_key(|(taker, _)| *taker);
    takes.retain(|(taker, target)| taker != target && view.is_alive(*target));
    let claim = |(taker, target): (Handle, Handle)| Claim {
        turn: turn(environment, view.id(taker)),
        ids: [view.id(taker), view.id(target)],
        ranks: [here, view.population(target).owner(target.row()).unwrap_or(here)]
            .map(|it| it as u32),
        handles: (taker, target),
    };
    let mut claims: Vec<_> = takes.into_iter().map(claim).collect();
    claims.sort_unstable_by_key(|claim| claim.turn);

    let (mut catches, mut prey) = (Vec::new(), Vec::new());
    let mut taken = FxHashSet::default();
    let mut taken_from_afar = FxHashSet::default();
    let Ok(()) = view.ranks().in_order(
        claims,
        |claim| claim.turn,
        Audience::Everyone,
        |lot| {
            for claim in
                lot.iter().filter(|it| !taken.contains(&it.ids[0]) && taken.insert(it.ids[1]))
            {
                let [is_taker_here, is_prey_here] = claim.ranks.map(|rank| rank as usize == here);
                catches.extend(is_taker_here.then_some(claim.handles));
                prey.extend((is_taker_here && is_prey_here).then_some(claim.handles.1));
                taken_from_afar.extend((!is_taker_here && is_prey_here).then_some(claim.ids[1]));
            }
            Ok::<_, Infallible>(())
        },
    );
    prey.extend(view.handles_of(&taken_from_afar).into_values());
    (catches, prey)
}
