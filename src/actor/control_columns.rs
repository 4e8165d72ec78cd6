//! What the actors of a kind keep to themselves: a control state, and the locals that it needs.

use super::{Automaton, Outcome};
use crate::base::pool::Pool;
use crate::environment::{Column, Handle, Permutation, Reorderer};
use crate::lang::{Cell, Type};
use std::collections::BTreeMap;

/// The column that a patch is for.
#[derive(Clone, Copy, Debug)]
pub enum ControlPatch {
    State,
    /// A lane of a cell.
    Kept(Cell, usize),
    Owed(usize),
}

/// Its rows are those of the kind's population.
#[derive(Default)]
pub struct ControlColumns {
    pub(super) rows: usize,
    pub(super) states: Column,
    /// Only the locals that some actor has kept over a tick. A row means nothing if its state has no need of it.
    pub(super) kept: BTreeMap<(Cell, usize), Column>,
    /// By monitor, what each actor owes. It is no part of a run's state, so it is neither hashed nor saved.
    pub(super) owed: BTreeMap<usize, Column>,
}

impl ControlColumns {
    /// Adds a row for each newborn, up to `rows` in all.
    pub fn grow(&mut self, rows: usize) {
        let new = |value: u32| std::iter::repeat_n(value, rows.saturating_sub(self.rows));
        self.states.extend(new(Automaton::START), self.rows);
        for column in self.kept.values_mut() {
            column.extend(new(column.common().unwrap_or(0)), self.rows);
        }
        self.owed.values_mut().for_each(|column| column.extend(new(0), self.rows));
        self.rows = rows;
    }

    pub fn state(&self, row: usize) -> u32 {
        self.states.get(row)
    }

    /// The one state that all are in, if that is known.
    pub fn common_state(&self) -> Option<u32> {
        self.states.common()
    }

    pub(super) fn lane(&self, cell: Cell, lane: usize, row: usize) -> u32 {
        self.kept.get(&(cell, lane)).map_or(0, |column| column.get(row))
    }

    pub(super) fn owed(&self, monitor: usize, row: usize) -> u32 {
        self.owed.get(&monitor).map_or(0, |column| column.get(row))
    }

    /// The values that each actor keeps. A vector is three.
    pub fn values(&self, automaton: &Automaton) -> usize {
        self.kept.keys().filter(|(cell, lane)| automaton.begins_value(*cell, *lane)).count()
    }

    /// Adds the columns that an outcome needs. They take no memory until it is applied.
    pub fn widen(&mut self, outcome: &Outcome) {
        for (patch, ..) in outcome.control_patches.iter() {
            if let ControlPatch::Kept(cell, lane) = patch {
                self.kept.entry((cell, lane)).or_default();
            }
        }
    }

    pub fn apply(&mut self, outcome: &Outcome) {
        for (patch, first_row, values) in outcome.control_patches.iter() {
            let column = match patch {
                ControlPatch::State => &mut self.states,
                ControlPatch::Kept(cell, lane) => self.kept.entry((cell, lane)).or_default(),
                ControlPatch::Owed(monitor) => self.owed.entry(monitor).or_default(),
            };
            column.write(first_row, values, self.rows);
        }
    }

    pub fn follow(
        &mut self,
        kind: usize,
        permutation: &Permutation,
        automaton: &Automaton,
        reorderer: &mut Reorderer,
        pool: &Pool,
    ) {
        self.states.collapse();
        if let Some(order) = permutation.order(kind) {
            self.rows = order.len();
            reorderer.reorder(order, self.columns().filter_map(Column::differing), &mut [], pool);
        }
        self.rename(automaton, |actor| permutation.follow(actor));
    }

    /// Drops the rows from this one on.
    pub fn truncate(&mut self, rows: usize) {
        let dropped = rows..std::mem::replace(&mut self.rows, rows);
        self.columns().for_each(|column| column.remove(dropped.clone()));
    }

    /// The last rows, which are ghosts, get the order that their bodies have been given.
    pub fn follow_ghosts(&mut self, order: &[u32]) {
        self.columns().for_each(|column| column.reorder_tail(order));
    }

    fn columns(&mut self) -> impl Iterator<Item = &mut Column> {
        self.kept.values_mut().chain(self.owed.values_mut()).chain([&mut self.states])
    }

    /// Rewrites the handles that the actors keep.
    pub fn rename(&mut self, automaton: &Automaton, mut rename: impl FnMut(Handle) -> Handle) {
        for ((cell, _), column) in &mut self.kept {
            if matches!(cell, Cell::Kept(_, local) if automaton.program.local_type(*local) == Type::Actor)
            {
                column.update(|actor| rename(Handle(actor)).0);
            }
        }
    }
}
