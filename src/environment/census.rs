//! Putting the herds back in order after moves, deaths and births.

use super::Environment;
use super::column::Column;
use super::herd::{Handle, Herd, VARS};
use super::reorder::Reorderer;
use crate::lang::Type;
use crate::math::Key;
use crate::pool::Pool;
use crate::space::World;
use crate::space::neighbours::Sorter;
use fearless_simd::Level;
use std::sync::OnceLock;

/// Working memory, kept from one census to the next.
#[derive(Default)]
pub struct Census {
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

/// How a census moved the rows. Whoever keeps rows or handles of their own follows it.
#[derive(Default)]
pub struct Reordering {
    herds: Vec<Shuffle>,
}

#[derive(Default)]
struct Shuffle {
    happened: bool,
    old_len: usize,
    /// The old row of each new one.
    order: Vec<u32>,
    /// The new row of each old one. Only a run that keeps references needs it.
    inverse: OnceLock<Vec<u32>>,
}

impl Reordering {
    /// The old row of each new one, unless the herd was left as it was.
    pub fn order(&self, kind: usize) -> Option<&[u32]> {
        self.herds.get(kind).filter(|shuffle| shuffle.happened).map(|shuffle| &shuffle.order[..])
    }

    /// Where an actor is now.
    pub fn follow(&self, actor: Handle) -> Handle {
        let Some(shuffle) = self.herds.get(actor.kind()).filter(|shuffle| shuffle.happened) else {
            return actor;
        };
        let inverse = shuffle.inverse.get_or_init(|| {
            let mut inverse = vec![Handle::NOBODY.0; shuffle.old_len];
            for (new, old) in shuffle.order.iter().enumerate() {
                inverse[*old as usize] = Handle::new(actor.kind(), new).0;
            }
            inverse
        });
        inverse.get(actor.row()).map_or(Handle::NOBODY, |handle| Handle(*handle))
    }
}

impl Environment {
    pub fn set_layout(&mut self, layout: Layout) {
        self.census.layout = layout;
    }

    /// Sorts each herd that has changed, and rewrites every handle that the environment holds.
    pub fn take_census(&mut self, reordering: &mut Reordering, pool: &Pool) {
        self.farthest_step = 0.0;
        reordering.herds.resize_with(self.herds.len(), Shuffle::default);
        for (herd, shuffle) in self.herds.iter_mut().zip(&mut reordering.herds) {
            let has_newcomers = herd.ids.len() > herd.living + herd.remains;
            let drops_remains = herd.remains > 0 && !herd.keeps_remains;
            shuffle.happened =
                herd.has_moved || has_newcomers || drops_remains || !herd.dying.is_empty();
            (shuffle.old_len, shuffle.inverse) = (herd.ids.len(), OnceLock::new());
            if shuffle.happened {
                self.census.sort(herd, &mut shuffle.order, (&self.world, pool, self.level));
            }
            herd.keeps_remains = true;
        }
        for herd in &mut self.herds {
            for var in (0..herd.breed.vars.len())
                .filter(|var| herd.breed.vars[*var].0 == Type::Actor)
                .collect::<Vec<_>>()
            {
                let column = VARS + herd.var_lane(var);
                herd.columns[column].update(|actor| reordering.follow(Handle(actor)).0);
            }
        }
        self.catches
            .iter_mut()
            .for_each(|catch| *catch = (reordering.follow(catch.0), reordering.follow(catch.1)));
        self.catches.sort_unstable();
        self.mail.follow(reordering, &self.vocabulary);
    }
}

impl Census {
    fn sort(
        &mut self,
        herd: &mut Herd,
        order: &mut Vec<u32>,
        (world, pool, level): (&World, &Pool, Level),
    ) {
        let mut left_out = std::mem::take(&mut herd.dying);
        let newly_dead = left_out.len();
        left_out.extend(herd.living as u32..(herd.living + herd.remains) as u32);
        let contact = (herd.widest > 0.0).then(|| 3.0 * f64::from(herd.widest));
        let radii: Vec<_> = herd.breed.sensed_within.iter().copied().chain(contact).collect();
        herd.grid.scale = self.layout.cell_scale;
        self.sorter.sort(
            (&mut herd.grid, order),
            &herd.positions,
            &left_out,
            &radii,
            (world, pool, level),
        );
        if self.layout.shuffles_rows {
            let drawn = |row: &u32| Key::from_bits(0).with((*row).into());
            herd.grid.rows_of_buckets().for_each(|rows| order[rows].sort_unstable_by_key(drawn));
        }

        herd.living = order.len();
        order.extend(if herd.keeps_remains { &left_out[..] } else { &left_out[..newly_dead] });
        herd.remains = order.len() - herd.living;
        herd.has_moved = false;
        let lanes = herd.columns.iter_mut().filter_map(Column::differing).chain([&mut herd.ids]);
        self.reorderer.reorder(order, lanes, &mut herd.positions.0[..world.axes()], pool);
    }
}
