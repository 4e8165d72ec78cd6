//! Pushing scent aside when solids move.

use super::cloud::Cloud;
use super::kernel::value_mut;
use super::site::Site;
use super::{Overflow, ScentField};
use crate::base::limits;
use crate::space::chunk::{self, EDGE};
use crate::space::{Solids, World};
use glam::IVec3;
use rustc_hash::{FxHashMap, FxHashSet};

impl ScentField {
    /// Goes on among the `new` solids. Scent in a voxel that has turned solid is squeezed, through
    /// other such voxels, to the nearest air. Where there is no way out, it is counted as pruned.
    pub fn displace(&mut self, old: &Solids, new: &Solids) -> Result<(), Overflow> {
        let change = Change { world: self.whole.world, old, new };
        let crushed = change.apply(&mut self.whole, limits::SCENT_CHUNKS, self.sub_steps)?;
        self.ledger.pruned += crushed * self.voxel_volume();
        for share in self.shares.iter_mut().flat_map(|shares| shares.values_mut()) {
            let others = self.chunks_in_shares - share.len();
            let outcome = change.apply(share, limits::SCENT_CHUNKS - others, self.sub_steps);
            self.chunks_in_shares = others + share.len();
            outcome.map_err(Overflow::of_shares)?;
        }
        Ok(())
    }
}

pub(super) struct Change<'a> {
    pub world: World,
    pub old: &'a Solids,
    pub new: &'a Solids,
}

/// The voxels through which scent is squeezed, and the air at the ends of them.
#[derive(Default)]
pub(super) struct Ways {
    steps_to_air: FxHashMap<IVec3, u32>,
    /// Each voxel comes after those that it leads to.
    order: Vec<IVec3>,
}

impl Change<'_> {
    /// Returns the sum of the concentrations that had no way out.
    fn apply(&self, cloud: &mut Cloud, room: usize, sub_step: u64) -> Result<f64, Overflow> {
        let buried = self.lift(cloud);
        let ways = self.ways_out(buried.iter().map(|(voxel, _)| *voxel));
        let (free, crushed): (Vec<_>, Vec<_>) =
            buried.into_iter().partition(|(voxel, _)| ways.steps_to_air.contains_key(voxel));
        let mut loads: FxHashMap<_, _> = free.into_iter().collect();
        for &voxel in ways.order.iter().rev() {
            let Some(load) = loads.remove(&voxel) else { continue };
            let Some(nearer) = ways.steps_to_air[&voxel].checked_sub(1) else {
                let place = cloud.reach(self.new, chunk::holding(voxel), room)?;
                cloud.add(place, chunk::index_of(voxel), load, sub_step)?;
                continue;
            };
            let onward =
                || self.beside(voxel).filter(|next| ways.steps_to_air.get(next) == Some(&nearer));
            let part = load / onward().count() as f64;
            onward().for_each(|next| *loads.entry(next).or_default() += part);
        }
        Ok(crushed.iter().fold(0.0, |sum, (_, load)| sum + load))
    }

    /// Fits the cloud's faces to the new solids, and takes out the scent that they cover.
    fn lift(&self, cloud: &mut Cloud) -> Vec<(IVec3, f64)> {
        let differs = |coordinate| {
            self.old.may_differ(self.new, coordinate)
                && self.old.air_in(coordinate) != self.new.air_in(coordinate)
        };
        let mut buried = Vec::new();
        for place in 0..cloud.len() {
            let coordinate = cloud.sites[place].coordinate;
            let mut around =
                (0..2 * self.world.axes()).map(|side| self.world.chunk_across(coordinate, side));
            if !differs(coordinate) && !around.any(differs) {
                continue;
            }
            let site = Site::new(&self.world, &cloud.openings, self.new, coordinate);
            let layers = &mut cloud.layers[place * cloud.depth..][..cloud.depth];
            cloud.sites[place].air.without(site.air).for_each(|index| {
                let held = std::mem::take(value_mut(layers, index));
                if held > 0.0 {
                    buried.push((coordinate * EDGE + chunk::offset_of(index), f64::from(held)));
                }
            });
            cloud.is_scented[place] =
                layers.iter().flat_map(|layer| layer.0.as_flattened()).any(|held| *held > 0.0);
            cloud.sites[place] = site;
            cloud.frontier.push(place as u32);
        }
        cloud.frontier.sort_unstable();
        cloud.frontier.dedup();
        buried
    }

    /// The air that a covered voxel leads to, if any.
    pub fn way_out(&self, ways: &Ways, mut voxel: IVec3) -> Option<IVec3> {
        for nearer in (0..*ways.steps_to_air.get(&voxel)?).rev() {
            voxel = self.beside(voxel).find(|next| ways.steps_to_air.get(next) == Some(&nearer))?;
        }
        Some(voxel)
    }

    pub fn ways_out(&self, buried: impl Iterator<Item = IVec3>) -> Ways {
        let mut covered: Vec<_> = buried.collect();
        let mut is_covered: FxHashSet<_> = covered.iter().copied().collect();
        let mut visited = 0;
        while let Some(&voxel) = covered.get(visited) {
            let has_turned = |next: &IVec3| self.old.is_air(*next) && !self.new.is_air(*next);
            covered.extend(
                self.beside(voxel).filter(has_turned).filter(|next| is_covered.insert(*next)),
            );
            visited += 1;
        }
        // The air that a solid has just left is behind it, so that is the last resort.
        let mut ways = Ways::default();
        for was_air in [true, false] {
            let mut visited = ways.order.len();
            for &voxel in &covered {
                if ways.steps_to_air.contains_key(&voxel) {
                    continue;
                }
                self.beside(voxel)
                    .filter(|next| self.new.is_air(*next) && self.old.is_air(*next) == was_air)
                    .for_each(|next| ways.add(next, 0));
            }
            while let Some(&voxel) = ways.order.get(visited) {
                let steps = ways.steps_to_air[&voxel] + 1;
                self.beside(voxel)
                    .filter(|next| is_covered.contains(next))
                    .for_each(|next| ways.add(next, steps));
                visited += 1;
            }
        }
        ways
    }

    fn beside(&self, voxel: IVec3) -> impl Iterator<Item = IVec3> + use<> {
        let period = self.world.voxel_period();
        (IVec3::AXES.into_iter().take(self.world.axes()))
            .flat_map(move |step| [voxel - step, voxel + step])
            .map(move |next| period.map_or(next, |period| period.wrap(next)))
    }
}

impl Ways {
    fn add(&mut self, voxel: IVec3, steps: u32) {
        self.steps_to_air.entry(voxel).or_insert_with(|| {
            self.order.push(voxel);
            steps
        });
    }
}
