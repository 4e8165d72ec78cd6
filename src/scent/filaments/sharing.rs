//! Filaments on several ranks. They are dealt out by their serial numbers, and stay where they are.
//! Each rank gets copies of those that reach the places where it smells.

use super::{Filament, Filaments};
use crate::space::{Bounds, Copies, World, chunk};
use glam::{BVec3, DVec3};

impl Filaments {
    /// Those that are smelt on this rank, the oldest first.
    pub(super) fn in_reach(&self) -> &[Filament] {
        if self.ranks.is_alone() { &self.all } else { &self.copied }
    }

    #[inline]
    pub(super) fn note_read(&self, world: &World, point: DVec3) {
        if !self.ranks.is_alone() {
            self.copies.note(world.voxel_at(world.wrap(point)), &self.ranks);
        }
    }

    pub fn copies(&mut self) -> &mut Copies {
        &mut self.copies
    }

    pub fn fetch_copies(&mut self, world: &World) {
        let own = self.windows(world);
        let windows = self.ranks.gather(own);
        let reaching = |windows: &Vec<Bounds>| {
            let reaches = |filament: &&Filament| {
                let gap = |window: &Bounds| world.gap(*window, Bounds::at(filament.position));
                windows.iter().any(|window| gap(window) <= 1.001 * filament.reach())
            };
            self.all.iter().filter(reaches).copied().collect()
        };
        self.copied = self.ranks.send(windows.iter().map(reaching).collect()).concat();
        self.copied.sort_unstable_by_key(|filament| filament.serial);
        self.index.take();
    }

    /// Boxes that hold every chunk where this rank smells. One box would span a wrapped world from seam to seam.
    fn windows(&mut self, world: &World) -> Vec<Bounds> {
        let edge = f64::from(chunk::EDGE) * world.voxel;
        let middle = 0.5 * world.size.unwrap_or_default();
        let mut windows = [Bounds::EMPTY; 8];
        for chunk in self.copies.renew(world) {
            let low = chunk.as_dvec3() * edge;
            let half: BVec3 = low.cmpgt(middle) & world.wrapping();
            let window = &mut windows[half.bitmask() as usize];
            *window =
                window.union(Bounds { low, high: low + edge }.grown(DVec3::splat(1e-6 * edge)));
        }
        windows.into_iter().filter(|window| !window.is_empty()).collect()
    }

    /// Sends those of a restored state to the ranks that they are dealt to.
    pub fn deal_out(&mut self) {
        self.all =
            self.ranks.route(std::mem::take(&mut self.all), |it| self.ranks.dealt(it.serial));
        self.all.sort_unstable_by_key(|filament| filament.serial);
    }
}
