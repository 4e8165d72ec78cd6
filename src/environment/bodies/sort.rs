//! Putting the populations back in order after moves, deaths and births.

use super::column::Column;
use super::population::{Handle, Population};
use super::reorder::Reorderer;
use crate::base::math::Key;
use crate::base::pool::Pool;
use crate::environment::Environment;

use crate::space::World;
use crate::space::neighbours::{Sorter, Unsorted};
use fearless_simd::Level;
use std::sync::OnceLock;

/// Working memory, kept from one sort to the next.
#[derive(Default)]
pub struct SortScratch {
    sorter: Sorter,
    reorderer: Reorderer,
    layout: Layout,
}

/// How bodies lie in memory. Tests change it, to show that no result depends on it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Layout {
    /// A factor on the side of the neighbour search's cells.
    pub cell_scale: f64,
    /// Whether the rows of a cell are shuffled at each sort.
    pub shuffles_rows: bool,
}

impl Default for Layout {
    fn default() -> Self {
        Self { cell_scale: 1.0, shuffles_rows: false }
    }
}

/// How a sort moved the rows. Whoever keeps rows or handles of their own follows it.
#[derive(Default)]
pub struct Permutation {
    populations: Vec<RowOrder>,
}

#[derive(Default)]
struct RowOrder {
    happened: bool,
    old_len: usize,
    /// The old row of each new one.
    order: Vec<u32>,
    /// The new row of each old one. Only a run that keeps references needs it.
    inverse: OnceLock<Vec<u32>>,
}

impl Permutation {
    /// The old row of each new one, unless the population was left as it was.
    pub fn order(&self, kind: usize) -> Option<&[u32]> {
        self.populations.get(kind).filter(|moved| moved.happened).map(|moved| &moved.order[..])
    }

    /// Where an actor is now.
    pub fn follow(&self, actor: Handle) -> Handle {
        let Some(moved) = self.populations.get(actor.kind()).filter(|moved| moved.happened) else {
            return actor;
        };
        let inverse = moved.inverse.get_or_init(|| {
            let mut inverse = vec![Handle::NOBODY.0; moved.old_len];
            for (new, old) in moved.order.iter().enumerate() {
                inverse[*old as usize] = Handle::new(actor.kind(), new).0;
            }
            inverse
        });
        inverse.get(actor.row()).map_or(Handle::NOBODY, |handle| Handle(*handle))
    }
}

impl Environment {
    pub fn set_layout(&mut self, layout: Layout) {
        self.sort_scratch.layout = layout;
    }

    /// Sorts each population that has changed, and rewrites every handle that the environment holds.
    pub fn sort_bodies(&mut self, permutation: &mut Permutation, pool: &Pool) {
        self.farthest_step = 0.0;
        permutation.populations.resize_with(self.populations.len(), RowOrder::default);
        for (population, moved) in self.populations.iter_mut().zip(&mut permutation.populations) {
            let has_newcomers = population.ids.len() > population.living + population.remains;
            let drops_remains = population.remains > 0 && !population.keeps_remains;
            moved.happened = population.has_moved
                || has_newcomers
                || drops_remains
                || !population.dying.is_empty()
                || !population.leaving.is_empty();
            moved.old_len = population.ids.len();
            moved.inverse = OnceLock::new();
            if moved.happened {
                self.sort_scratch.sort(population, &mut moved.order, &self.world, pool, self.level);
            }
            population.keeps_remains = true;
            population.debug_assert_sorted();
        }
        self.rename(|actor| permutation.follow(actor));
        self.catches.sort_unstable();
        self.inboxes.follow(permutation);
    }
}

impl SortScratch {
    fn sort(
        &mut self,
        population: &mut Population,
        order: &mut Vec<u32>,
        world: &World,
        pool: &Pool,
        level: Level,
    ) {
        let leaving = std::mem::take(&mut population.leaving);
        let stays = |row: &u32| leaving.binary_search(row).is_err();
        let mut left_out = std::mem::take(&mut population.dying);
        left_out.retain(stays);
        let newly_dead = left_out.len();
        left_out.extend((population.living as u32..population.own_rows() as u32).filter(stays));
        let remains = if population.keeps_remains { left_out.len() } else { newly_dead };
        left_out.extend(&leaving);
        let radii = population.radii_searched();
        let staying = population.ids.len() - left_out.len();
        population.grid.elsewhere = population.everywhere.map_or(0, |all| all - staying);
        population.grid.scale = self.layout.cell_scale;
        let unsorted =
            Unsorted { world, points: &population.positions, left_out: &left_out, radii: &radii };
        self.sorter.sort(&unsorted, &mut population.grid, order, pool, level);
        if self.layout.shuffles_rows {
            let drawn = |row: &u32| Key::from_bits(0).with((*row).into());
            population
                .grid
                .rows_of_buckets()
                .for_each(|rows| order[rows].sort_unstable_by_key(drawn));
        }

        population.living = order.len();
        order.extend(&left_out[..remains]);
        population.remains = order.len() - population.living;
        population.has_moved = false;
        let lanes = population
            .columns
            .iter_mut()
            .filter_map(Column::differing)
            .chain([&mut population.ids]);
        self.reorderer.reorder(order, lanes, &mut population.positions.0[..world.axes()], pool);
    }
}
