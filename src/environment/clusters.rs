//! `clusters`: the groups in which each member is within range of some other.

use super::{Handle, Nearby, View};
use rustc_hash::{FxHashMap, FxHashSet};

impl View<'_> {
    /// Each rank floods its own groups in turn, and those that touch across a border are then joined.
    pub(super) fn clusters(self, target: u32, range: f32) -> i64 {
        // A group goes by the id of its first member.
        let mut groups: Vec<_> =
            self.populations().iter().map(|it| vec![None; it.living()]).collect();
        let mut touched = FxHashSet::default();
        let mut nearby = Nearby::default();
        let mut count = 0;
        for kind in self.vocabulary().kinds_of(target).iter().map(|kind| *kind as usize) {
            for first in (0..self.populations()[kind].living()).map(|row| Handle::new(kind, row)) {
                let group = self.id(first);
                let mut reach = |actor: Handle| match groups[actor.kind()].get_mut(actor.row()) {
                    Some(own) => own.is_none() && own.replace(group).is_none(),
                    None => {
                        touched.insert((group, actor));
                        false
                    }
                };
                let mut pending = Vec::from_iter(reach(first).then_some(first));
                count += pending.len() as u64;
                while let Some(actor) = pending.pop() {
                    let found = self.at_least(actor, target, range, 0, &mut nearby).into_iter();
                    pending.extend(found.map(|(other, _)| Handle(other)).filter(|it| reach(*it)));
                }
            }
        }
        (self.ranks().sum(count) - self.joins(touched, &groups)) as i64
    }

    /// How many fewer groups there are for those that touch another rank's actors.
    fn joins(self, touched: FxHashSet<(u32, Handle)>, groups: &[Vec<Option<u32>>]) -> u64 {
        let mut lists = self.ranks().lists();
        for (group, ghost) in touched {
            let owner = self.population(ghost).owner(ghost.row()).expect("it is a ghost");
            lists[owner].push((group, self.id(ghost)));
        }
        let touched = self.ranks().send(lists).concat();
        let own = self.handles_of(&touched.iter().map(|(_, id)| *id).collect());
        let group_of = |id: &u32| groups[own[id].kind()][own[id].row()];
        let pairs: FxHashSet<_> =
            touched.iter().filter_map(|(group, id)| Some((*group, group_of(id)?))).collect();
        let mut joined_to = FxHashMap::default();
        for (one, other) in self.ranks().gather(Vec::from_iter(pairs)).concat() {
            let [one, other] = [one, other].map(|group| root(&mut joined_to, group));
            if one != other {
                joined_to.insert(one, other);
            }
        }
        joined_to.len() as u64
    }
}

/// It shortens the way as it goes.
fn root(joined_to: &mut FxHashMap<u32, u32>, mut group: u32) -> u32 {
    while let Some(next) = joined_to.get(&group).copied() {
        let beyond = joined_to.get(&next).copied().unwrap_or(next);
        joined_to.insert(group, beyond);
        group = beyond;
    }
    group
}
