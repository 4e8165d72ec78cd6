//! A grid that things can be added to one by one.

use crate::space::World;
use glam::{DVec3, I64Vec3};
use rustc_hash::FxHashMap;
use std::iter::successors;
use std::num::NonZeroU32;

/// Keeps a displaced body clear of the skin at which moving bodies stop.
pub(in crate::environment) const CLEARANCE: f64 = 1.0 + 2e-6;

/// Things at points, in cells so wide that two bodies can overlap only if their cells touch.
pub(in crate::environment) struct PointGrid<T> {
    cell: DVec3,
    planar: bool,
    /// Along each axis, if any wraps. One that does not has more than can be reached.
    cells: Option<I64Vec3>,
    /// A cell's first thing and its last. With a `Vec` for each cell, millions would not fit.
    ends: FxHashMap<I64Vec3, [u32; 2]>,
    pub things: Vec<(DVec3, T)>,
    /// For each thing, the next in its cell.
    next: Vec<Option<NonZeroU32>>,
}

impl<T> PointGrid<T> {
    pub fn new(world: &World, widest: f32) -> Self {
        let side = DVec3::splat(2.0 * f64::from(widest).max(1e-9) * CLEARANCE);
        let period = world.period();
        let cells = period.map(|period| (period / side).floor().max(DVec3::ONE));
        Self {
            cell: period.zip(cells).map_or(side, |(period, cells)| (period / cells).max(side)),
            planar: world.planar,
            cells: cells
                .map(|cells| I64Vec3::select(world.wrapping(), cells.as_i64vec3(), I64Vec3::MAX)),
            ends: FxHashMap::default(),
            things: Vec::new(),
            next: Vec::new(),
        }
    }

    pub fn add(&mut self, point: DVec3, thing: T) {
        let cell = self.cell_of(point, I64Vec3::ZERO);
        let new = self.things.len() as u32;
        let link = |[_, last]: &mut [u32; 2]| {
            self.next[*last as usize] = NonZeroU32::new(new);
            *last = new;
        };
        self.ends.entry(cell).and_modify(link).or_insert([new; 2]);
        self.things.push((point, thing));
        self.next.push(None);
    }

    /// All in the point's cell and in those that touch it. In a small wrapped world some come twice.
    pub fn around(&self, point: DVec3) -> impl Iterator<Item = &(DVec3, T)> {
        let touching = if self.planar { 9..18 } else { 0..27 };
        let shifts = touching.map(|index| I64Vec3::new(index % 3, index / 3 % 3, index / 9) - 1);
        let after = |index: &u32| self.next[*index as usize].map(NonZeroU32::get);
        let first = move |shift| self.ends.get(&self.cell_of(point, shift)).map(|ends| ends[0]);
        let indices = shifts.flat_map(move |shift| successors(first(shift), after));
        indices.map(|index| &self.things[index as usize])
    }

    fn cell_of(&self, point: DVec3, shift: I64Vec3) -> I64Vec3 {
        let cell = (point / self.cell).floor().as_i64vec3().saturating_add(shift);
        self.cells.map_or(cell, |cells| cell.rem_euclid(cells))
    }
}
