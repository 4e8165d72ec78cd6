//! One tick of a run, as films, exports and the viewer take it: from a simulation, or from tables.

use super::plottable::plotted;
use crate::base::pool::Pool;
use crate::environment::{Handle, Population};
use crate::lang::{Type, Value};
use crate::model::Model;
use crate::record::StoredKind;
use crate::runtime::{self, LayerVoxels, Simulation};
use crate::scent::{Airborne, ScentField};
use crate::space::{Solids, World};
use glam::{DVec3, Vec3};

pub struct Moment<'a> {
    pub tick: u64,
    /// That of the draws in the next tick. A fork changes it.
    pub seed: u64,
    pub model: &'a Model,
    pub pool: &'a Pool,
    pub solids: &'a Solids,
    /// `None` for one that was not recorded at this tick.
    pub scents: Vec<Option<&'a Airborne>>,
    /// By kind.
    pub groups: Vec<Group<'a>>,
    /// The whole state, where there is one.
    pub simulation: Option<&'a Simulation>,
    /// The measures, if they come from tables.
    pub readings: Option<&'a [Option<f64>]>,
}

/// The living of one kind, by row.
#[derive(Clone, Copy)]
pub struct Group<'a> {
    pub kind: usize,
    source: Source<'a>,
}

#[derive(Clone, Copy)]
enum Source<'a> {
    Simulated(&'a Simulation, &'a Population),
    Stored(&'a StoredKind),
}

impl<'a> Moment<'a> {
    pub fn of(simulation: &'a Simulation) -> Self {
        let view = simulation.view();
        let group = |population: &'a Population| Group {
            kind: population.kind,
            source: Source::Simulated(simulation, population),
        };
        Self {
            tick: simulation.now(),
            seed: view.seed(),
            model: simulation.model(),
            pool: simulation.pool(),
            solids: view.solids(),
            scents: view.scents().iter().map(Some).collect(),
            groups: view.populations().iter().map(group).collect(),
            simulation: Some(simulation),
            readings: None,
        }
    }

    pub fn world(&self) -> World {
        self.model.scene.world
    }

    /// A scent in voxels, if it is known at this tick.
    pub fn scent(&self, index: usize) -> Option<&'a ScentField> {
        Some(self.scents[index]?.voxels(self.solids))
    }

    /// Each layer, or none at a tick that is played from tables.
    pub fn layers(&self) -> impl Iterator<Item = LayerVoxels<'a>> + use<'a> {
        let count = self.model.scene.layers.len();
        self.simulation.into_iter().flat_map(move |it| (0..count).map(|at| it.layer_voxels(at)))
    }

    pub fn living(&self) -> usize {
        self.groups.iter().map(|group| group.ids().len()).sum()
    }

    /// A metric or a probe that is one number, by its place among the measures, if it has a value.
    pub fn measure(&self, index: usize) -> Option<f64> {
        match self.readings {
            Some(readings) => readings[index],
            None => self.simulation?.measure(index).map(|it| plotted(it.one())),
        }
    }

    /// For each kind, the name of each control state, by [`Group::state`].
    pub fn state_names(&self) -> Vec<Vec<String>> {
        let stored = |group: &Group<'_>| match group.source {
            Source::Stored(kind) => kind.state_names.clone(),
            Source::Simulated(..) => Vec::new(),
        };
        let all_stored = || self.groups.iter().map(stored).collect();
        self.simulation.map_or_else(all_stored, Simulation::state_names)
    }
}

impl<'a> Group<'a> {
    pub fn stored(kind: usize, actors: &'a StoredKind) -> Self {
        Self { kind, source: Source::Stored(actors) }
    }

    pub fn ids(self) -> &'a [u32] {
        match self.source {
            Source::Simulated(_, population) => &population.ids[..population.living()],
            Source::Stored(kind) => &kind.ids,
        }
    }

    /// The rows of those whose id is a multiple of `one_in`, in the order of their ids.
    pub fn rows_by_id(self, one_in: u32) -> Vec<usize> {
        let ids = self.ids().iter().copied().zip(0u32..);
        let mut rows: Vec<_> = ids.filter(|(id, _)| id.is_multiple_of(one_in)).collect();
        rows.sort_unstable();
        rows.into_iter().map(|(_, row)| row as usize).collect()
    }

    pub fn position(self, row: usize) -> DVec3 {
        match self.source {
            Source::Simulated(_, population) => population.positions.get(row),
            Source::Stored(kind) => kind.bodies[row].position,
        }
    }

    pub fn positions(self) -> impl Iterator<Item = DVec3> {
        (0..self.ids().len()).map(move |row| self.position(row))
    }

    pub fn velocity(self, row: usize) -> Vec3 {
        match self.source {
            Source::Simulated(_, population) => population.velocity(row),
            Source::Stored(kind) => kind.bodies[row].velocity,
        }
    }

    pub fn heading(self, row: usize) -> Vec3 {
        match self.source {
            Source::Simulated(_, population) => population.heading(row),
            Source::Stored(kind) => kind.bodies[row].heading,
        }
    }

    pub fn radius(self, row: usize) -> f32 {
        match self.source {
            Source::Simulated(_, population) => population.radius(row),
            Source::Stored(kind) => kind.bodies[row].radius,
        }
    }

    /// Its bank, its tail's beat and its tail's phase.
    pub fn pose(self, row: usize) -> [f32; 3] {
        match self.source {
            Source::Simulated(_, population) => population.pose(row),
            Source::Stored(kind) => kind.bodies[row].pose,
        }
    }

    pub fn state(self, row: usize) -> usize {
        match self.source {
            Source::Simulated(simulation, _) => {
                simulation.state_number(Handle::new(self.kind, row))
            }
            Source::Stored(kind) => kind.bodies[row].state,
        }
    }

    /// Whether its values are known. A table may have left it out.
    pub fn has_var(self, var: usize) -> bool {
        match self.source {
            Source::Simulated(..) => true,
            Source::Stored(kind) => kind.vars.contains_key(&(var, 0)),
        }
    }

    /// As [`plotted`] gives it. An actor is its id. Nobody is NaN, and so is what is not known.
    /// `part` counts through the axes of a vector and the elements of an array.
    pub fn var(self, var: usize, part: usize, row: usize) -> f64 {
        let (simulation, population) = match self.source {
            Source::Simulated(simulation, population) => (simulation, population),
            Source::Stored(kind) => {
                return kind.vars.get(&(var, part)).map_or(f64::NAN, |values| values[row]);
            }
        };
        let ty = simulation.model().programs[self.kind].vars[var].ty.elements().0;
        let element = if ty == Type::Vector { part / 3 } else { part };
        match (population.element(var, element, row), ty) {
            (Value::Vector(vector), _) => vector[part % 3],
            (actor, Type::Actor) => match simulation.publish(actor, Type::Actor) {
                runtime::Value::Actor(Some(id)) => id.into(),
                _ => f64::NAN,
            },
            (value, _) => plotted(value),
        }
    }
}
